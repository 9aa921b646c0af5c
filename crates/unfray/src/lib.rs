//! The layer between a program and a language model: the right value or a clear error.

#![forbid(unsafe_code)]

mod error;
mod locate;
#[cfg(feature = "merge")]
pub mod merge;
#[cfg(feature = "transcript")]
pub mod transcript;

pub use error::{Error, ErrorKind, Result};

/// The most bytes that one reply may have: 256 MiB.
pub const MAX_REPLY_BYTES: usize = 256 << 20;

/// The deepest that lists and objects may nest.
pub const MAX_DEPTH: usize = 256;

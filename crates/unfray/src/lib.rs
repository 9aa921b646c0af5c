//! The layer between a program and a language model: the right value or a clear error.

#![forbid(unsafe_code)]
#![cfg_attr(not(feature = "fit"), allow(unused))]

#[cfg(feature = "ask")]
pub mod ask;
#[cfg(feature = "context")]
pub mod context;
mod error;
mod extract;
mod json;
mod locate;
#[cfg(feature = "merge")]
pub mod merge;
pub mod provider;
mod repair;
mod schema;
mod stream;
mod tape;
mod text;
#[cfg(feature = "transcript")]
pub mod transcript;
mod yaml;

pub use error::{Error, ErrorKind, Result};
#[cfg(feature = "fit")]
pub use extract::extract;
pub use extract::{Extractor, FinishReason, Format, Report};
pub use repair::{Repair, Rule};
pub use schema::Schema;
pub use stream::{Change, Edit, Place, Stream};
pub use tape::{Data, Document, Items, Members, Value};
pub use text::printable;

/// The most bytes that one reply may have: 256 MiB.
pub const MAX_REPLY_BYTES: usize = 256 << 20;

/// The deepest that lists and objects may nest.
pub const MAX_DEPTH: usize = 256;

/// The pages under docs/, whose Rust examples run as tests.
#[cfg(doctest)]
mod docs {
    #[cfg(feature = "context")]
    #[doc = include_str!("../../../docs/context.md")]
    mod context {}
    #[doc = include_str!("../../../docs/extract.md")]
    mod extract {}
    #[doc = include_str!("../../../docs/streams.md")]
    mod streams {}
    #[cfg(feature = "merge")]
    #[doc = include_str!("../../../docs/merge.md")]
    mod merge {}
    #[cfg(feature = "transcript")]
    #[doc = include_str!("../../../docs/transcripts.md")]
    mod transcripts {}
}

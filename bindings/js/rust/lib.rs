//! The WebAssembly side of the npm package. It converts types; all logic is in the core.
//!
//! Each entry point is this crate with one cargo feature.

#[cfg(feature = "ask")]
mod ask;
#[cfg(feature = "context")]
mod context;
pub mod errors;
#[cfg(feature = "extract")]
mod extract;
#[cfg(feature = "extract")]
mod inbox;
#[cfg(any(feature = "markdown-it", feature = "transcript"))]
mod limits;
#[cfg(feature = "markdown-it")]
mod markdown_it;
#[cfg(feature = "merge")]
mod merge;
#[cfg(feature = "main")]
mod response;
#[cfg(feature = "main")]
mod rules;
#[cfg(feature = "schema")]
mod schema;
pub mod spans;
#[cfg(feature = "extract")]
mod stream;
#[cfg(feature = "transcript")]
mod transcript;
pub mod values;

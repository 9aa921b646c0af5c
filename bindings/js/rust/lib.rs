//! The WebAssembly side of the npm package. It converts types; all logic is in the core.
//!
//! Each entry point is this crate with one cargo feature.

#[cfg(feature = "context")]
mod context;
pub mod errors;
#[cfg(feature = "extract")]
mod extract;
#[cfg(feature = "merge")]
mod merge;
#[cfg(feature = "schema")]
mod schema;
pub mod spans;
pub mod values;

//! The layer between a program and a language model: the right value or a clear error.
//!
//! ```
//! #[derive(serde::Deserialize)]
//! struct Invoice { number: String, paid: bool }
//!
//! let invoice: Invoice = unfray::extract("Sure! {number: 'A-7', paid: False,}")?;
//! assert_eq!((invoice.number.as_str(), invoice.paid), ("A-7", false));
//!
//! let cut = unfray::extract::<Vec<u32>>("[3, 5, 12").unwrap_err();
//! assert_eq!(cut.kind(), unfray::ErrorKind::Truncated);
//! # Ok::<(), unfray::Error>(())
//! ```
//!
//! [`Extractor`] has the options, reports of each [`Repair`], and [`Stream`]s. [`provider`] reads
//! the responses of OpenAI, Anthropic, Gemini and Ollama. The rest is behind features:
//!
//! | Feature | Adds |
//! |---|---|
//! | `schema` | JSON Schema, through `Schema::new` |
//! | `arbitrary-precision` | Integers past 64 bits in serde_json's values |
//! | `merge` | The module `merge`: joining a cut reply with its continuations |
//! | `ask` | The module `ask`: continuing and re-asking until a reply is whole and valid |
//! | `transcript` | The module `transcript`: `:::ai` blocks in Markdown |
//! | `context` | The module `context`: a Yjs document as a prompt, and the reply as an edit |
//! | `images`, `tokenizer` | Screenshots and the o200k tokenizer, for `context` |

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

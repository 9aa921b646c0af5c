//! A Yjs document as a prompt that fits a budget, and the model's reply as a safe edit.
//!
//! Everything starts from a [`Document`]: [`serialize`](Document::serialize) shows it,
//! [`assemble`](Document::assemble) builds the prompt, and [`apply`](Document::apply) turns the
//! reply into one Yjs update.
//!
//! ```
//! use unfray::context::{Document, Profile, Reply, Request};
//!
//! # let update = include_bytes!("../../../../tests/cases/yjs/bracket.bin");
//! let document = Document::with_profile(update, &Profile::cad())?;
//! let prompt = document.assemble(&Request::new("Make the plate 20 thick"))?;
//! // Send `prompt.text` to a model, which answers:
//! let reply = r#"{"changes": [{"type": "modify", "featureId": "e1", "attributes": {"distance": 20}}]}"#;
//! let edit = document.apply(Reply::new(reply).view(&prompt.view))?;
//! assert_eq!(edit.preview, "modify extrude e1: distance \"10\" → \"20\"\n");
//! # Ok::<(), unfray::Error>(())
//! ```

mod diff;
mod document;
mod edit;
mod profile;
mod prompt;
mod references;
mod tree;
mod view;
mod xml;
mod yjs;

pub use document::Document;
pub use edit::{Change, ChangeKind, Edit, Reply};
pub use profile::{Profile, RootType};
pub use prompt::{Part, Prompt, Request, Screenshot, Shrunk};
pub use view::View;

use crate::{Error, ErrorKind};

type HashMap<K, V> = std::collections::HashMap<K, V, foldhash::fast::RandomState>;
type HashSet<T> = std::collections::HashSet<T, foldhash::fast::RandomState>;

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

/// `text`, with an ellipsis in place of what follows its first `most` characters.
fn shorten(text: &str, most: usize) -> String {
    text.char_indices()
        .nth(most)
        .map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// The first `most` of `items` with `separator` between them, and a count of the others.
fn list_some(items: impl IntoIterator<Item: ToString>, most: usize, separator: &str) -> String {
    let mut items = items.into_iter();
    let mut listed: Vec<String> = items.by_ref().take(most).map(|item| item.to_string()).collect();
    listed.extend(
        Some(items.count()).filter(|&rest| rest > 0).map(|rest| format!("and {rest} more")),
    );
    listed.join(separator)
}

/// Refuses a stored profile or view that this release cannot read.
fn check_version(what: &str, version: &serde_json::Value) -> crate::Result<()> {
    Err(invalid(match version.as_f64() {
        Some(1.0) => return Ok(()),
        Some(other) => format!(
            "the {what} has format version {other}, and this release of unfray reads version 1"
        ),
        None if version.is_null() => format!("this is no {what}: it has no \"version\": 1"),
        None => format!("the version of the {what} must be the number 1, not {version}"),
    }))
}

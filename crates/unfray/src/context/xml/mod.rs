//! Elements as XML, and back.
//!
//! Beside the document's own names the XML uses a few that start with an underscore. A name of
//! the document that would clash with them, or that XML does not allow, is escaped.

mod names;
mod read;
mod write;

pub(super) use read::{Vocabulary, parse};
pub(super) use write::{
    as_shown, content_fingerprint, fingerprint, mark_tag, size_within, to_xml, to_xml_document,
};

/// The attribute that names an element which has no id of its own.
const KEY: &str = "_key";
/// The attribute that marks a stub.
const STUB: &str = "_stub";
/// The attribute that holds a mark's value, where that is no object.
const VALUE: &str = "_value";
/// The element that stands for what is left out.
const GAP: &str = "_gap";
/// The element that holds a value embedded in a text, as JSON.
const EMBED: &str = "_embed";

//! Yjs documents to prompts, and replies to updates.

#![cfg(all(feature = "images", feature = "tokenizer"))]

mod changes;
mod concurrent;
mod document;
mod profile;
mod prompt;
mod properties;
mod scale;
mod stored;
mod support;
mod xml_edits;

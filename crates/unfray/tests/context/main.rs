//! Yjs documents to prompts, and replies to updates.

#![cfg(all(feature = "images", feature = "tokenizer"))]

mod changes;
mod concurrent;
mod document;
mod first_items;
mod profile;
mod prompt;
mod properties;
mod replies;
mod scale;
mod stored;
mod support;
mod xml_edits;

//! Yjs documents to prompts, and replies to updates.

#![cfg(all(feature = "images", feature = "tokenizer"))]

mod changes;
mod document;
mod profile;
mod prompt;
mod properties;
mod support;
mod xml_edits;

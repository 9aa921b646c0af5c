//! A document as plain, cheaply copied data. Yjs is read into it, prompts are written from it, and
//! an edit is tried on a copy of it.

mod element;
mod index;
mod json;
pub(super) mod layout;
mod value;

pub(super) use element::{Child, Element, Gap, Shape};
pub(super) use index::{Index, Slot};
pub(super) use value::{Fields, Home, Run, Str, Text, Value, attribute_order, sort_fields};

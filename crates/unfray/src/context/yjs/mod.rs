//! The only code that touches yrs: updates are checked, read into a tree, and written from one.

mod check;
mod cost;
mod read;
mod sequence;
mod text;
mod wire;
mod write;

pub(super) use read::{load, read};
pub(super) use write::write;

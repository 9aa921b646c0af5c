//! From a reply to an update. The reply is turned into an edited copy of the outline, the copy is
//! validated, and only then is anything written.

mod changes;
mod draft;
mod fields;
mod gate;
mod habits;
mod merge;
mod order;
mod preview;
mod reply;
mod validate;

use std::sync::Arc;

use serde::Serialize;

use habits::Habits;
use merge::{Merger, data};
pub use preview::{Change, ChangeKind};
use reply::Proposal;

use super::tree::{Element, Index, Value};
use super::{Document, View, yjs};
use crate::{FinishReason, Result};

/// A model's reply, and what is known about it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Reply<'a> {
    text: &'a str,
    view: Option<&'a View>,
    finish_reason: FinishReason,
}

impl<'a> Reply<'a> {
    /// A reply that holds a list of changes or edited XML, with any prose around it.
    pub fn new(text: &'a str) -> Self {
        Self { text, view: None, finish_reason: FinishReason::Unknown }
    }

    /// What the model was shown. Without it, leaving something out of the XML never deletes it,
    /// and a change that someone else made since the prompt cannot be told from the model's.
    pub fn view(self, view: impl Into<Option<&'a View>>) -> Self {
        Self { view: view.into(), ..self }
    }

    /// Why the model stopped. A reply that ran out of tokens is refused, however whole it looks.
    pub fn finish_reason(self, reason: impl Into<FinishReason>) -> Self {
        Self { finish_reason: reason.into(), ..self }
    }
}

impl<'a> From<&'a str> for Reply<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

/// A valid edit, which has not touched the live document yet.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Edit {
    /// The Yjs update (v1) that makes the whole edit, and nothing else.
    #[serde(skip)]
    pub update: Vec<u8>,
    /// What the update does.
    pub changes: Vec<Change>,
    /// What the reply left out but the edit keeps.
    pub notes: Vec<String>,
    /// The changes and the notes for a person to approve, one a line.
    pub preview: String,
}

impl Document {
    /// The edit that `reply` asks for. It is all or nothing.
    ///
    /// # Errors
    ///
    /// `Truncated` if the reply is cut, `NotFound` if it holds no edit, and `Invalid` if the edit
    /// brings a fault that the document did not have, or would undo what someone else changed since
    /// the view. The message is worded for the model, to be asked again with.
    pub fn apply<'a>(&self, reply: impl Into<Reply<'a>>) -> Result<Edit> {
        let reply = reply.into();
        let (layout, old) = (&self.profile.spec.layout, self.outline());
        let habits = Habits::new(&self.profile, old);
        let shown = reply.view.map(|view| view.outline(&habits.vocabulary)).transpose()?;

        let mut merger = Merger::new(&habits);
        let proposal = reply::read(reply, &habits.vocabulary)?;
        let new = match &proposal {
            Proposal::Xml(edited, earlier) => {
                // The document may be quoted as it was, before it is given as it should be.
                let is_quote = |earlier: &Arc<Element>| {
                    let merged = Merger::new(&habits).document(shown.as_deref(), earlier, old);
                    merged.is_ok_and(|merged| preview::changes(old, &merged).is_empty())
                };
                if !earlier.as_ref().is_none_or(is_quote) {
                    return Err(reply::several_documents());
                }
                merger.document(shown.as_deref(), edited, old)?
            }
            Proposal::Fragments(fragments) => merger.fragments(shown.as_ref(), fragments, old)?,
            Proposal::Json(json) => self.edited_by(json, &habits)?,
        };
        let index = Index::new(&new);
        if let (Proposal::Json(_), Some(shown)) = (&proposal, &shown) {
            changes::clash::check(&merger, shown, self.index(), &index)?;
        }
        validate::validate(self, &index)?;

        let mut changes = preview::changes(old, &new);
        let state = self.state().map(|state| self.with_gate_kept(state, &index, &mut changes));
        let update = if changes.is_empty() {
            yrs::Update::EMPTY_V1.into()
        } else {
            yjs::write(
                &self.update,
                &self.roots,
                &layout.roots(&new, state, &self.roots),
                reply.text,
            )?
        };
        Ok(Edit {
            preview: preview::text(&changes, &merger.notes),
            update,
            changes,
            notes: merger.notes,
        })
    }

    /// The outline after a list of changes, or after the document's own JSON, edited.
    fn edited_by(&self, json: &Value, habits: &Habits) -> Result<Arc<Element>> {
        let is_document = json.as_map().is_some_and(|fields| {
            !fields.is_empty()
                && fields.keys().all(|key| &**key != "changes" && self.roots.contains_key(key))
        });
        if !is_document || super::tree::layout::is_xml(&self.roots) {
            return changes::apply(habits, self.outline(), json);
        }
        let roots = Value::map(self.roots.clone());
        let merged = habits.conform(
            &data::merge(None, json, &roots, false, "the document")?,
            Some(&roots),
            None,
        )?;
        Ok(self.profile.spec.layout.outline(merged.as_map().unwrap_or(&self.roots)))
    }
}

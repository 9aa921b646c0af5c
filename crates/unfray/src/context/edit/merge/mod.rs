//! The three-way merge of edited XML. Only what differs between the XML that was shown and the
//! reply is the model's edit, and it is made to the document as that is now. So whatever was
//! abridged, or was changed by someone else since, survives without being treated specially.

mod align;
pub(super) mod atoms;
mod children;
mod content;
pub(super) mod data;
mod fragments;
mod inline;
mod stand_in;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use content::{is_start_of, without_indentation};
use stand_in::{is_stand_in, skipped};

use super::draft::NO_ROOTS;
use super::habits::Habits;
use crate::context::tree::{Child, Element, Home, Shape, Str, Value};
use crate::context::xml::{self, fingerprint};
use crate::context::{invalid, list_some};
use crate::{Error, Result};

/// The refusal of an edit that would undo someone else's.
pub(super) fn conflict(what: &str) -> Error {
    invalid(format!(
        "someone else has changed {what} since you were shown the document; leave it as it was shown"
    ))
}

/// One element in the three states that a merge compares.
#[derive(Clone, Copy)]
struct Versions<'a> {
    /// What the model saw. Without it, whatever differs from `present` is a change.
    shown: Option<&'a Element>,
    edited: &'a Element,
    present: &'a Element,
    /// Whether what `edited` leaves out is deleted.
    deletes: bool,
}

pub(super) struct Merger<'a> {
    pub habits: &'a Habits<'a>,
    pub notes: Vec<String>,
}

impl<'a> Merger<'a> {
    pub fn new(habits: &'a Habits<'a>) -> Self {
        Self { habits, notes: Vec::new() }
    }

    /// The outline after an edit of the whole XML.
    pub fn document(
        &mut self,
        shown: Option<&Element>,
        edited: &Element,
        present: &Arc<Element>,
    ) -> Result<Arc<Element>> {
        // A section that the reply leaves out is one that the model had nothing to say about.
        let mut merged = present.with_children(present.children.clone());
        let places: HashMap<&Str, usize> =
            present.elements().enumerate().map(|(at, section)| (&section.tag, at)).collect();
        let shown_sections: HashMap<&Str, &Element> = shown
            .into_iter()
            .flat_map(Element::elements)
            .map(|section| (&section.tag, &**section))
            .collect();
        let mut seen = HashSet::new();
        for section in edited.elements() {
            if !seen.insert(&section.tag) {
                return Err(invalid(format!("<{}> is given twice", section.tag)));
            }
            match places
                .get(&section.tag)
                .and_then(|&at| Some((at, present.children[at].as_element()?)))
            {
                Some((at, now)) => {
                    let before = shown_sections.get(&section.tag).copied();
                    merged.children[at] =
                        Child::Element(self.element(before, section, now, before.is_some())?);
                }
                None if *section.tag == self.habits.profile.spec.layout.meta => {
                    let empty =
                        Element::new(section.tag.clone(), Shape::Map, Home::New, Vec::new());
                    merged.children.push(Child::Element(self.element(
                        None,
                        section,
                        &empty.into(),
                        false,
                    )?));
                }
                None if present.children.is_empty() => return Err(invalid(NO_ROOTS)),
                None => {
                    let parts = list_some(
                        present.elements().map(|section| format!("<{}>", section.tag)),
                        8,
                        ", ",
                    );
                    return Err(invalid(format!(
                        "{} cannot stand directly in <model>, which holds {parts}",
                        section.label()
                    )));
                }
            }
        }
        Ok(merged.into())
    }

    /// `present`, with the changes that lead from `shown` to `edited`. Without `shown`, whatever
    /// differs from `present` is a change. What `edited` leaves out is deleted only if `deletes`.
    pub fn element(
        &mut self,
        shown: Option<&Element>,
        edited: &Element,
        present: &Arc<Element>,
        deletes: bool,
    ) -> Result<Arc<Element>> {
        if is_unchanged(shown, edited, present) {
            return Ok(present.clone());
        }
        if !edited.is_inline() && edited.elements().next().is_some() {
            // The first elements of an array, which was shown as `[]` or has been emptied since.
            if let Some(list) = present.as_empty_list() {
                return self.element(shown, edited, &list.into(), deletes);
            }
            if let (Some(shown), Shape::List) = (shown, &present.shape)
                && shown.plain_text().as_deref() == Some("[]")
            {
                let shown = shown.with_children(Vec::new());
                return self.element(Some(&shown), edited, present, deletes);
            }
        }
        let is_stub = shown.is_some_and(|shown| shown.stub.is_some());
        let deletes = deletes && !is_stub && edited.stub.is_none();
        let versions = Versions { shown, edited, present, deletes };
        // A stub shows some attributes, and nothing of the content.
        let inside = Versions { shown: shown.filter(|_| !is_stub), ..versions };
        let is_inline = [edited, present].into_iter().chain(inside.shown).any(Element::is_inline);
        let children = if edited.children.is_empty() && !deletes {
            present.children.clone()
        } else if is_inline {
            self.content(inside)?
        } else {
            self.children(inside)?
        };
        self.head(versions, children)
    }

    /// The element with its merged tag and attributes, around `children`.
    fn head(&mut self, versions: Versions, children: Vec<Child>) -> Result<Arc<Element>> {
        let Versions { shown, edited, present, .. } = versions;
        let mut merged = present.with_children(children);
        if edited.tag != shown.unwrap_or(present).tag && edited.tag != present.tag {
            if shown.is_some_and(|shown| fingerprint(shown) != fingerprint(present)) {
                return Err(conflict(&present.label()));
            }
            merged.tag = edited.tag.clone();
        }
        self.attributes(versions, &mut merged)?;
        Ok(merged.into())
    }

    fn attributes(&mut self, versions: Versions, merged: &mut Element) -> Result<()> {
        let Versions { shown, edited, present, deletes } = versions;
        let text = |element: &Element, name: &Str| {
            element.attributes.get(name).map(|value| xml::as_shown(&value.text()).into_owned())
        };
        let omitted = shown
            .into_iter()
            .flat_map(|shown| shown.attributes.keys())
            .filter(|name| deletes && !edited.attributes.contains_key(*name));
        let mut changed = Vec::new();
        for name in edited.attributes.keys().chain(omitted) {
            let (wanted, now, before) =
                (text(edited, name), text(present, name), shown.map(|shown| text(shown, name)));
            let is_clipped = |text: &Option<String>| {
                text.as_deref()
                    .zip(now.as_deref())
                    .is_some_and(|(text, now)| is_start_of(text, now))
            };
            if wanted == now || Some(&wanted) == before.as_ref() || is_clipped(&wanted) {
                continue;
            }
            if now.is_some() && wanted.as_deref().is_some_and(is_stand_in) {
                return Err(skipped(&format!("{name} of {}", present.label())));
            }
            let was_hidden = shown.is_some_and(|shown| shown.stub.is_some())
                && before.as_ref().is_some_and(|before| before.is_none() || is_clipped(before));
            if was_hidden && wanted.as_ref().is_some_and(|wanted| wanted.ends_with('…')) {
                return Err(invalid(format!(
                    "{name} of {} is given only in part; give all of it",
                    present.label()
                )));
            }
            if before.is_some_and(|before| before != now) && !was_hidden {
                return Err(conflict(&format!("{name} of {}", present.label())));
            }
            changed.push((name, edited.attributes.get(name)));
        }
        self.habits.set(merged, changed)
    }

    /// Gives a map or a record the values that `entries` hold under their tags.
    fn set_entries(&self, element: &mut Element, entries: &[&Element]) -> Result<()> {
        let value = |entry: &&Element| {
            let is_bare = entry.stub.is_none() && entry.attributes.is_empty();
            entry.plain_text().filter(|_| is_bare).map(|text| Value::from(&*text)).ok_or_else(
                || {
                    invalid(format!(
                        "{} in {} must hold just text or JSON",
                        entry.label(),
                        element.label()
                    ))
                },
            )
        };
        let values: Vec<Value> = entries.iter().map(value).collect::<Result<_>>()?;
        self.habits
            .set(element, entries.iter().map(|entry| &entry.tag).zip(values.iter().map(Some)))
    }

    /// A new element for `parent`, stored as the document stores its like.
    pub fn create(&mut self, given: &Element, parent: &Element) -> Result<Element> {
        if given.is_abridged() {
            return Err(invalid(format!(
                "{} is abridged, so it cannot be added or moved into another element",
                given.label()
            )));
        }
        if matches!(parent.shape, Shape::Entry) {
            return Err(invalid(format!(
                "{} holds one value, and cannot hold {}",
                parent.label(),
                given.label()
            )));
        }
        let mut element = self.habits.blank(given.tag.clone(), parent);
        self.habits
            .set(&mut element, given.attributes.iter().map(|(name, value)| (name, Some(value))))?;
        if !matches!(element.shape, Shape::Xml) {
            if given.is_inline() {
                return Err(invalid(format!(
                    "{} keeps its values in attributes, and cannot hold text",
                    given.label()
                )));
            }
            self.set_entries(
                &mut element,
                &Vec::from_iter(given.elements().map(|entry| &**entry)),
            )?;
        } else if let Some(text) = given.data().and(given.plain_text()) {
            element = self.habits.with_content(&element, &Value::from(text.trim()))?;
        } else if given.is_inline() {
            let edited = &without_indentation(given, &element);
            element.children =
                self.inline(Versions { shown: None, edited, present: &element, deletes: false })?;
        } else {
            for child in given.elements() {
                let child = self.create(child, &element)?;
                element.children.push(Child::Element(child.into()));
            }
        }
        Ok(element)
    }

    /// What a model that is shown `element` reads.
    pub fn as_shown(&self, element: &Element) -> Result<Arc<Element>> {
        xml::parse(&xml::to_xml(element), 0, &self.habits.vocabulary).map(|(element, _)| element)
    }
}

fn is_unchanged(shown: Option<&Element>, edited: &Element, present: &Element) -> bool {
    let look = fingerprint(edited);
    // A reply may show very little of a very large element.
    let is_comparable = || xml::size_within(present, 0, look.len() * 8).is_some();
    shown.is_some_and(|shown| fingerprint(shown) == look)
        || (is_comparable() && fingerprint(present) == look)
}

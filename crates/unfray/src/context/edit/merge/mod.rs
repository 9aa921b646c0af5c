//! The three-way merge of edited XML. Only what differs between the XML that was shown and the
//! reply is the model's edit, and it is made to the document as that is now. So whatever was
//! abridged, or was changed by someone else since, survives without being treated specially.

mod align;
mod children;
mod content;
pub(super) mod data;
pub(super) mod inline;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use content::{is_start_of, without_indentation};

use super::draft::Draft;
use super::habits::Habits;
use super::patch::Position;
use crate::context::tree::{Child, Element, Home, Index, Shape, Str, Value};
use crate::context::xml::{self, fingerprint};
use crate::context::{invalid, list_some};
use crate::{Error, Result};

/// The refusal of an edit that would undo someone else's.
pub(super) fn conflict(what: &str) -> Error {
    invalid(format!(
        "someone else has changed {what} since you were shown the document; leave it as it was shown"
    ))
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

    /// The outline after single elements are merged into it or added to it. Nothing is deleted.
    pub fn fragments(
        &mut self,
        shown: Option<&Arc<Element>>,
        fragments: &[Arc<Element>],
        present: &Arc<Element>,
    ) -> Result<Arc<Element>> {
        let (mut draft, shown) = (Draft::new(self.habits.profile, present), shown.map(Index::new));
        // Of an element that is given twice, as before and after, the last counts.
        let name = |fragment: &Element| {
            (fragment.id().is_some() || fragment.key.is_some()).then(|| fragment.name())
        };
        let last: HashMap<Str, usize> = fragments
            .iter()
            .enumerate()
            .filter_map(|(at, fragment)| Some((name(fragment)?, at)))
            .collect();
        for (at, fragment) in fragments.iter().enumerate() {
            if name(fragment).is_some_and(|name| last[&name] != at) {
                continue;
            }
            let name = fragment.name();
            let before = shown.as_ref().and_then(|shown| {
                let by_tag = || {
                    shown
                        .elements
                        .iter()
                        .find(|element| element.tag == name && element.id().is_none())
                };
                shown
                    .find(&name)
                    .map(|slot| &shown.elements[slot])
                    .or_else(|| by_tag().filter(|_| fragment.tag == name))
            });
            if draft.contains(&name) {
                let place = draft.find(&name)?;
                let now = draft.element(place);
                if shown.is_some() && before.is_none() && fingerprint(fragment) != fingerprint(&now)
                {
                    return Err(invalid(format!(
                        "the id {name} belongs to something that you were not shown; give a new element another id, or change that one with a list of changes"
                    )));
                }
                let is_section = draft.parent(place) == 0 && before.is_some();
                draft.replace(
                    place,
                    self.element(before.map(|before| &**before), fragment, &now, is_section)?,
                );
            } else if fragment.id().is_none() {
                return Err(invalid(format!(
                    "{} has no id or _key that says where it belongs; reply with the whole <model>",
                    fragment.label()
                )));
            } else if before.is_some() {
                return Err(conflict(&fragment.label()));
            } else {
                let list = draft.main_list()?;
                draft.insert(
                    list,
                    Position::Last,
                    self.create(fragment, draft.head(list))?.into(),
                )?;
            }
        }
        Ok(draft.element(0))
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
        let is_stub = shown.is_some_and(|shown| shown.stub.is_some());
        let deletes = deletes && !is_stub && edited.stub.is_none();
        let seen = shown.filter(|_| !is_stub);
        let children = if edited.children.is_empty() && !deletes {
            present.children.clone()
        } else if edited.is_inline() || present.is_inline() || seen.is_some_and(Element::is_inline)
        {
            self.content(seen, edited, present, deletes)?
        } else {
            self.children(seen, edited, present, deletes)?
        };
        self.head(shown, edited, present, deletes, children)
    }

    /// The element with its merged tag and attributes, around `children`.
    fn head(
        &mut self,
        shown: Option<&Element>,
        edited: &Element,
        present: &Element,
        deletes: bool,
        children: Vec<Child>,
    ) -> Result<Arc<Element>> {
        let mut merged = present.with_children(children);
        if edited.tag != shown.unwrap_or(present).tag && edited.tag != present.tag {
            if shown.is_some_and(|shown| fingerprint(shown) != fingerprint(present)) {
                return Err(conflict(&present.label()));
            }
            merged.tag = edited.tag.clone();
            if let (Shape::Xml, Home::Stored(id)) = (&merged.shape, merged.home) {
                merged.home = Home::Moved(id);
            }
        }
        self.attributes(shown, edited, present, deletes, &mut merged)?;
        Ok(merged.into())
    }

    fn attributes(
        &mut self,
        shown: Option<&Element>,
        edited: &Element,
        present: &Element,
        deletes: bool,
        merged: &mut Element,
    ) -> Result<()> {
        let text = |element: &Element, name: &Str| {
            element.attributes.get(name).map(|value| xml::as_shown(&value.text()).into_owned())
        };
        let omitted = shown
            .into_iter()
            .flat_map(|shown| shown.attributes.keys())
            .filter(|name| deletes && !edited.attributes.contains_key(*name));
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
            match edited.attributes.get(name) {
                Some(value) => self.habits.set(merged, name, Some(value))?,
                None => _ = merged.attributes.shift_remove(name),
            }
        }
        Ok(())
    }

    fn set_entry(&self, element: &mut Element, entry: &Element) -> Result<()> {
        let text =
            entry.plain_text().filter(|_| entry.stub.is_none() && entry.attributes.is_empty());
        let text = text.ok_or_else(|| {
            invalid(format!("{} in {} must hold just text or JSON", entry.label(), element.label()))
        })?;
        self.habits.set(element, &entry.tag, Some(&Value::from(&*text)))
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
        for (name, value) in &given.attributes {
            self.habits.set(&mut element, name, Some(value))?;
        }
        if !matches!(element.shape, Shape::Xml) {
            if given.is_inline() {
                return Err(invalid(format!(
                    "{} keeps its values in attributes, and cannot hold text",
                    given.label()
                )));
            }
            given.elements().try_for_each(|entry| self.set_entry(&mut element, entry))?;
        } else if let Some(text) = given.data().and(given.plain_text()) {
            element = self.habits.with_content(&element, &Value::from(text.trim()))?;
        } else if given.is_inline() {
            element.children =
                self.inline(None, &without_indentation(given, &element), &element, false)?;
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

//! Finding elements by name, and knowing where they stand.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use super::element::LONG_ID;
use super::{Element, Shape, Str, Value};

/// An element's place in an [`Index`]. Places count up in document order, from the root's 0.
pub(crate) type Slot = usize;

/// Every element but those in the flow of a text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub elements: Vec<Arc<Element>>,
    pub parents: Vec<Slot>,
    /// For each slot, the slot just past its last descendant.
    ends: Vec<Slot>,
    /// The first slot that answers to each id, and whether others do too.
    names: HashMap<Str, (Slot, bool), foldhash::fast::RandomState>,
    handles: OnceLock<HashMap<Str, Slot>>,
}

impl Index {
    pub fn new(root: &Arc<Element>) -> Self {
        let mut index = Self::default();
        index.names.reserve(root.elements().map(|section| section.children.len()).sum());
        index.add(root, 0);
        index
    }

    fn add(&mut self, element: &Arc<Element>, parent: Slot) {
        let slot = self.elements.len();
        self.elements.push(element.clone());
        self.parents.push(parent);
        self.ends.push(slot);
        if let Some((_, Value::String(id) | Value::Number(id))) =
            element.attributes.first().filter(|_| element.id().is_some())
        {
            self.names
                .entry(id.clone())
                .and_modify(|known| known.1 = true)
                .or_insert((slot, false));
        }
        element.blocks().for_each(|child| self.add(child, slot));
        self.ends[slot] = self.elements.len();
    }

    /// The first element with this id.
    pub fn by_id(&self, id: &str) -> Option<Slot> {
        self.names.get(id).map(|&(slot, _)| slot)
    }

    /// Whether several elements have this id.
    pub fn is_ambiguous(&self, id: &str) -> bool {
        self.names.get(id).is_some_and(|&(_, repeated)| repeated)
    }

    /// Whether the element has no id that singles it out and is short enough for a gap or a stub.
    fn needs_key(&self, element: &Element) -> bool {
        element.id().is_none_or(|id| id.len() > LONG_ID || self.is_ambiguous(id))
    }

    /// The elements that no id singles out, by their handle or by their key in a map.
    fn handles(&self) -> HashMap<Str, Slot> {
        let mut handles = HashMap::new();
        let parts = (1..self.elements.len()).filter(|&slot| {
            self.elements[slot].is_named()
                && matches!(self.elements[self.parents[slot]].shape, Shape::Map)
        });
        // A section wins its name from an entry of the same name.
        for slot in self.children(0).chain(parts) {
            handles.entry(self.elements[slot].tag.clone()).or_insert(slot);
        }
        for (slot, element) in self.elements.iter().enumerate() {
            if self.needs_key(element) {
                handles.extend(element.handle().map(|handle| (handle, slot)));
            }
        }
        handles
    }

    /// The element with this id, handle or key.
    pub fn find(&self, name: &str) -> Option<Slot> {
        self.by_id(name).or_else(|| self.handles.get_or_init(|| self.handles()).get(name).copied())
    }

    /// The element as a prompt shows it: with its handle, unless an id singles it out.
    pub fn keyed(&self, slot: Slot) -> Arc<Element> {
        let element = &self.elements[slot];
        match self.needs_key(element).then(|| element.handle()).flatten() {
            Some(key) => Element { key: Some(key), ..Element::clone(element) }.into(),
            None => element.clone(),
        }
    }

    pub fn children(&self, parent: Slot) -> impl Iterator<Item = Slot> {
        let within = move |slot: Slot| (slot < self.ends[parent]).then_some(slot);
        std::iter::successors(within(parent + 1), move |&slot| within(self.ends[slot]))
    }

    pub fn later_siblings(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        let end = self.ends[self.parents[slot]];
        let next = move |&slot: &Slot| Some(self.ends[slot]).filter(|&next| next < end);
        std::iter::successors(Some(slot), next).skip(1)
    }

    /// `slot` and all that it holds.
    pub fn subtree(&self, slot: Slot) -> std::ops::Range<Slot> {
        slot..self.ends[slot]
    }

    /// The elements that hold `slot`, from its parent out to the root.
    pub fn ancestors(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |&slot| (slot > 0).then(|| self.parents[slot])).skip(1)
    }

    /// Whether the element stands directly in one of the document's lists.
    pub fn is_top_level(&self, slot: Slot) -> bool {
        !self.elements[slot].is_named() && self.elements[self.parents[slot]].is_named()
    }
}

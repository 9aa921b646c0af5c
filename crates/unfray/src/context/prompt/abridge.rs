//! A shorter document that is still well-formed. Room is measured in bytes here, which is quick;
//! the search in `fit` finds the room that meets a budget in tokens.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::clip::{clip, stub, wide_stub};
use crate::context::Document;
use crate::context::references::{Reference, spelt_in};
use crate::context::tree::{Child, Element, Gap, Index, Slot};
use crate::context::xml::size_within;

/// About the bytes of a gap, with the closing tag that it calls for.
const GAP_BYTES: usize = 50;
/// How many sections get room of their own. Any others compete for it, as elements do.
const MAIN_SECTIONS: usize = 8;
/// How many elements that are too large a search for smaller ones passes over.
const PATIENCE: usize = 8;

/// What matters most in a document.
pub(super) struct Priorities<'a> {
    index: &'a Index,
    /// What is always shown in full: the focus, and what it refers to.
    pub essential: Vec<Slot>,
    is_essential: HashSet<Slot>,
    /// What is always opened: the sections, and all that holds something essential.
    always_open: HashSet<Slot>,
    /// The built-ins, and what the essentials depend on in turn, each with its rank.
    preferred: HashMap<Slot, usize>,
}

impl<'a> Priorities<'a> {
    pub fn new(document: &'a Document, focus: impl Iterator<Item = Slot>) -> Self {
        let index = document.index();
        let mut queue: VecDeque<_> = focus.map(|slot| (slot, 0)).collect();
        let (mut essential, mut seen, mut preferred) = (Vec::new(), HashSet::new(), HashMap::new());
        while let Some((slot, distance)) = queue.pop_front() {
            if !seen.insert(slot) {
                continue;
            }
            if distance <= 1 {
                essential.push(slot);
            } else {
                preferred.insert(slot, preferred.len() + 1);
            }
            for (_, value) in
                index.subtree(slot).flat_map(|at| document.references().of(&index.elements[at]))
            {
                let targets = spelt_in(value)
                    .into_iter()
                    .filter_map(|text| index.by_id(Reference::parse(text).id));
                queue.extend(targets.map(|target| (target, distance + 1)));
            }
        }
        for section in index.children(0) {
            let built_ins = index
                .children(section)
                .take_while(|&slot| document.profile.is_built_in(&index.elements[slot]));
            preferred.extend(built_ins.map(|slot| (slot, 0)));
        }
        let holders = essential.iter().flat_map(|&slot| index.ancestors(slot));
        let sections = index.children(0).take(MAIN_SECTIONS);
        let always_open = holders.chain(sections).collect();
        Self {
            index,
            is_essential: essential.iter().copied().collect(),
            essential,
            always_open,
            preferred,
        }
    }

    /// The document with its essentials, and about `room` more bytes in each list that holds some.
    /// With `split`, an element that is too large is shown in part.
    pub fn abridge(&self, room: usize, split: bool) -> Element {
        Abridger { priorities: self, index: self.index, split }.open(0, 0, room).0
    }
}

struct Abridger<'a> {
    priorities: &'a Priorities<'a>,
    index: &'a Index,
    split: bool,
}

/// How one child is shown, and the room that it takes.
#[derive(Clone, Default)]
struct Shown {
    element: Option<Arc<Element>>,
    cost: usize,
    /// Whether nothing more can or need be done for it.
    is_settled: bool,
}

/// The children of one element, while room is shared out among them.
struct Siblings {
    slots: Vec<Slot>,
    shown: Vec<Shown>,
    depth: usize,
    spent: usize,
}

impl Siblings {
    fn show(&mut self, at: usize, element: Arc<Element>, cost: usize, is_settled: bool) {
        self.spent = self.spent - self.shown[at].cost + cost;
        self.shown[at] = Shown { element: Some(element), cost, is_settled };
    }
}

impl Abridger<'_> {
    /// The element with as much content as `room` allows, and the room that the content takes.
    fn open(&self, slot: Slot, depth: usize, room: usize) -> (Element, usize) {
        let element = self.index.keyed(slot);
        if element.is_inline() {
            let (children, cost) = clip(&element.children, room);
            return (element.with_children(children), cost);
        }
        let slots: Vec<Slot> = self.index.children(slot).collect();
        let count = slots.len();
        let mut siblings =
            Siblings { shown: vec![Shown::default(); count], slots, depth: depth + 1, spent: 0 };
        let inner_cost = self.show_essentials(&mut siblings, room);

        let rank = |at: usize| Some((*self.priorities.preferred.get(&siblings.slots[at])?, at));
        let mut preferred: Vec<_> = (0..count).filter_map(rank).collect();
        preferred.sort_unstable();
        self.fill(&mut siblings, preferred.into_iter().map(|(_, at)| at), room / 3, self.split);
        // The newest come first. A third of what is left is for stubs, as far as they need it.
        let for_stubs = room.saturating_sub(siblings.spent) / 3;
        self.fill(&mut siblings, (0..count).rev(), room - for_stubs, false);
        self.add_stubs(&mut siblings, for_stubs);
        self.fill(&mut siblings, (0..count).rev(), room, self.split);
        (
            element.with_children(self.with_gaps(&siblings)),
            siblings.spent.saturating_add(inner_cost),
        )
    }

    /// Shows what is always shown, and gives the room that the opened children took.
    fn show_essentials(&self, siblings: &mut Siblings, room: usize) -> usize {
        let mut to_open = Vec::new();
        for at in 0..siblings.slots.len() {
            let slot = siblings.slots[at];
            if self.priorities.is_essential.contains(&slot) {
                siblings.show(at, self.index.keyed(slot), 0, true);
            } else if self.priorities.always_open.contains(&slot) {
                to_open.push(at);
            }
        }
        let mut left = room;
        for (done, &at) in to_open.iter().enumerate() {
            let (opened, cost) =
                self.open(siblings.slots[at], siblings.depth, left / (to_open.len() - done));
            siblings.show(at, opened.into(), 0, true);
            left = left.saturating_sub(cost);
        }
        room - left
    }

    /// Shows the children in `order` in full, until `siblings` have spent `limit`.
    fn fill(
        &self,
        siblings: &mut Siblings,
        order: impl Iterator<Item = usize>,
        limit: usize,
        split: bool,
    ) {
        // When elements are split, nothing is passed over, so that more room always shows more.
        let mut patience = if self.split { 0 } else { PATIENCE };
        for at in order {
            let (slot, depth) = (siblings.slots[at], siblings.depth);
            if siblings.shown[at].is_settled {
                continue;
            }
            let left = limit.saturating_sub(siblings.spent - siblings.shown[at].cost);
            let element = self.index.keyed(slot);
            match size_within(&element, depth, if patience > 0 { limit } else { left }) {
                Some(size) if size <= left => siblings.show(at, element, size, true),
                None if patience > 0 => patience -= 1,
                _ => {
                    if let Some(part) = split.then(|| self.part(slot, depth, left)).flatten() {
                        siblings.show(at, part.into(), left, false);
                    }
                    return;
                }
            }
        }
    }

    fn add_stubs(&self, siblings: &mut Siblings, mut room: usize) {
        for at in (0..siblings.slots.len()).rev() {
            if siblings.shown[at].element.is_some() {
                continue;
            }
            let element = self.index.keyed(siblings.slots[at]);
            let stub = stub(&element);
            let Some(size) = size_within(&stub, siblings.depth, room) else { return };
            match size_within(&element, siblings.depth, size) {
                Some(size) => siblings.show(at, element, size, true),
                None => siblings.show(at, stub.into(), size, false),
            }
            room -= siblings.shown[at].cost;
        }
    }

    /// As much of an element as `room` holds: first its attributes, then its content.
    fn part(&self, slot: Slot, depth: usize, room: usize) -> Option<Element> {
        let element = self.index.keyed(slot);
        let head =
            size_within(&element.with_children(Vec::new()), depth, room.checked_sub(GAP_BYTES)?);
        if let Some(head) = head {
            return Some(self.open(slot, depth, room - GAP_BYTES - head).0);
        }
        wide_stub(&element, depth, room)
    }

    fn with_gaps(&self, siblings: &Siblings) -> Vec<Child> {
        let (mut children, mut at) = (Vec::new(), 0);
        let name = |at: usize| self.index.keyed(siblings.slots[at]).name();
        for run in siblings.shown.chunk_by(|a, b| a.element.is_none() && b.element.is_none()) {
            children.push(match &run[0].element {
                Some(element) => Child::Element(element.clone()),
                None => Child::Gap(Gap::Elements {
                    count: run.len(),
                    first: name(at),
                    last: name(at + run.len() - 1),
                }),
            });
            at += run.len();
        }
        children
    }
}

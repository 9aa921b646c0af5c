//! The faults that an edit brings. Those that the document had before are let through, so that a
//! broken document can be mended one step at a time.

mod losses;
mod values;

use std::sync::Arc;

use losses::losses;

use super::fields::fields_of;
use crate::Result;
use crate::context::references::{Reference, spelt_in};
use crate::context::tree::{Element, Fields, Index, Shape, Slot, Value};
use crate::context::{Document, HashMap, HashSet, Profile, invalid, list_some, shorten};

/// The most faults that one refusal lists.
const MOST_LISTED: usize = 10;

/// Refuses `new`, an edited outline of `document`, if it has a fault that the document has not.
pub(super) fn validate(document: &Document, new: &Index) -> Result<()> {
    let old = document.index();
    let mut faults = Checker::run(document, new, old);
    if !faults.is_empty() {
        let mut known = HashMap::<String, usize>::default();
        Checker::run(document, old, new)
            .into_iter()
            .for_each(|fault| *known.entry(fault).or_default() += 1);
        faults.retain(|fault| {
            known.get_mut(fault).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
        });
    }
    faults.splice(0..0, losses(&document.profile, old, new));
    if faults.is_empty() {
        return Ok(());
    }
    let mut message = format!("the edit is not valid: {}", list_some(&faults, MOST_LISTED, "; "));
    let free_ids = document.free_ids();
    if !free_ids.is_empty() && faults.iter().any(|fault| fault.ends_with(REPEATED)) {
        message += &format!("; unused ids start at {}", free_ids.join(", "));
    }
    Err(invalid(message))
}

const REPEATED: &str = "is already used";

struct Checker<'a> {
    document: &'a Document,
    profile: &'a Profile,
    index: &'a Index,
    faults: Vec<String>,
    /// The lists of the elements that others name items of, each filed by id.
    lent: HashMap<Slot, Fields>,
}

impl<'a> Checker<'a> {
    /// The faults of `index`, less those inside elements that it shares with `other`.
    fn run(document: &'a Document, index: &'a Index, other: &Index) -> Vec<String> {
        let mut checker = Self {
            document,
            profile: &document.profile,
            index,
            faults: Vec::new(),
            lent: HashMap::default(),
        };
        let shared: HashSet<*const Element> = other.elements.iter().map(Arc::as_ptr).collect();
        checker.ids();
        for (slot, element) in index.elements.iter().enumerate() {
            checker.references(slot);
            checker.placement(slot);
            if !shared.contains(&Arc::as_ptr(element)) {
                checker.content(slot);
            } else if let Some(kind) = checker.profile.kind(&element.tag) {
                // These depend on another element, which may have changed.
                let borrowed = kind.attributes.iter().filter(|(_, rule)| rule.of.is_some());
                borrowed.for_each(|(name, rule)| {
                    checker.value(
                        &element.label(),
                        name,
                        rule,
                        &fields_of(element),
                        &Fields::default(),
                    )
                });
            }
        }
        checker.faults
    }

    fn fault(&mut self, fault: String) {
        self.faults.push(fault);
    }

    /// An id is unique in the document, but a nested part's need only be so among its siblings.
    fn ids(&mut self) {
        let index = self.index;
        let repeated =
            |&slot: &Slot| index.elements[slot].id().is_some_and(|id| index.is_ambiguous(id));
        let is_global = |&slot: &Slot| {
            index.is_top_level(slot) || self.profile.kind(&index.elements[slot].tag).is_some()
        };
        let (global, nested): (Vec<Slot>, Vec<Slot>) =
            (0..index.elements.len()).filter(repeated).partition(is_global);
        let mut used = HashSet::default();
        let scoped = global
            .into_iter()
            .map(|slot| (slot, None))
            .chain(nested.into_iter().map(|slot| (slot, Some(index.parents[slot]))));
        for (slot, scope) in scoped {
            let id = index.elements[slot].id().unwrap_or_default();
            if used.contains(&(id, None)) || !used.insert((id, scope)) {
                self.fault(format!("the id {id} {REPEATED}"));
            }
        }
    }

    fn references(&mut self, slot: Slot) {
        let (index, element) = (self.index, &self.index.elements[slot]);
        for (name, value) in self.document.references().of(element) {
            let rule = self.profile.rule(&element.tag, name);
            for reference in spelt_in(value).into_iter().map(Reference::parse) {
                let what = match index
                    .by_id(reference.id)
                    .map(|target| (target, &index.elements[target]))
                {
                    None => "does not exist",
                    Some((target, _))
                        if target >= slot
                            && rule.is_some()
                            && !self.profile.spec.forward_references =>
                    {
                        "does not come before it"
                    }
                    Some((_, target))
                        if reference.part.is_none()
                            && rule.is_some_and(|rule| {
                                !rule.to.is_empty() && !rule.to.iter().any(|to| **to == *target.tag)
                            }) =>
                    {
                        &format!(
                            "is no {}",
                            rule.map(|rule| rule.to.join(" or ")).unwrap_or_default()
                        )
                    }
                    Some(_) => continue,
                };
                self.fault(format!(
                    "{name} of {} refers to {}, which {what}",
                    element.label(),
                    shorten(reference.id, 60)
                ));
            }
        }
    }

    fn placement(&mut self, slot: Slot) {
        let (index, element) = (self.index, &self.index.elements[slot]);
        let parent = &index.elements[index.parents[slot]];
        if matches!(parent.shape, Shape::Ordered | Shape::Map)
            && !element.is_named()
            && element.id().is_none()
        {
            self.fault(format!("{} needs an id", element.label()));
        }
        let mut next = index.later_siblings(slot).map(|next| &index.elements[next]);
        if next.next().is_some_and(|next| self.profile.is_built_in(next))
            && !self.profile.is_built_in(element)
        {
            self.fault("the built-ins must come first".into());
        }
    }

    /// The faults that lie wholly inside one element.
    fn content(&mut self, slot: Slot) {
        let (index, profile) = (self.index, self.profile);
        let (element, parent) = (&index.elements[slot], &index.elements[index.parents[slot]]);
        let label = element.label();
        if element.id().is_some_and(|id| !profile.allows_id(id)) {
            let pattern = profile
                .spec
                .id_pattern
                .as_ref()
                .map_or("must not be empty".into(), |pattern| format!("must match {pattern}"));
            self.fault(format!("the id of {label} {pattern}"));
        }
        if let Some(items) = element.data().as_ref().and_then(Value::as_list) {
            self.unique_ids(items, &format!("{label} of {}", parent.label()));
        }
        let is_in_main_list = parent.is_named() && *parent.tag == profile.spec.layout.elements;
        let is_described =
            is_in_main_list || profile.kind(&parent.tag).is_some_and(|kind| kind.content);
        if !(profile.is_strict() && is_described) || element.is_named() {
            return;
        }
        let Some(kind) = profile.kind(&element.tag) else {
            if profile.kind(&parent.tag).is_none_or(|kind| !kind.lists.contains_key(&*element.tag))
            {
                self.fault(format!(
                    "{label} is of no known type; the types are {}",
                    list_some(profile.spec.elements.keys(), 30, ", ")
                ));
            }
            return;
        };
        if element.id().is_none() && profile.spec.id_pattern.is_some() {
            self.fault(format!("{label} needs an id"));
        }
        let mut fields = fields_of(element);
        if matches!(element.shape, Shape::Xml) && !kind.content {
            let is_list = |child: &Element| {
                kind.lists.contains_key(&*child.tag) && fields.contains_key(&child.tag)
            };
            let strays: Vec<_> = element.elements().filter(|child| !is_list(child)).collect();
            self.faults.extend(
                strays.iter().map(|child| format!("{label} cannot hold this {}", child.label())),
            );
            if element.is_inline()
                && element.plain_text().is_none_or(|text| !text.trim().is_empty())
            {
                self.fault(format!("{label} cannot hold text"));
            }
        }
        if matches!(element.shape, Shape::Xml) {
            fields.retain(|name, _| {
                element.attributes.contains_key(name) || kind.lists.contains_key(&**name)
            });
        }
        let common = profile.spec.attributes.iter();
        self.fields(&label, &fields, kind, common.collect(), &fields);
        kind.lists.iter().for_each(|(name, list)| self.list(&label, name, list, &fields));
    }

    fn unique_ids(&mut self, items: &[Value], place: &str) {
        let mut used = HashSet::default();
        let repeated = items.iter().filter_map(Value::id).filter(|id| !used.insert(*id));
        self.faults.extend(repeated.map(|id| format!("the id {id} is used twice in {place}")));
    }
}

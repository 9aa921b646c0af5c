//! The faults that an edit brings. Those that the document had before are let through, so that a
//! broken document can be mended one step at a time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::fields::{BY_ID, fields_of, items_of};
use crate::Result;
use crate::context::profile::{Kind, Rule, Type};
use crate::context::references::{Reference, spelt_in};
use crate::context::tree::{Element, Fields, Index, Shape, Slot, Value};
use crate::context::{Document, Profile, invalid, list_some, shorten};

/// The most faults that one refusal lists.
const MOST_LISTED: usize = 10;

/// Refuses `new`, an edited outline of `document`, if it has a fault that the document has not.
pub(super) fn validate(document: &Document, new: &Index) -> Result<()> {
    let old = document.index();
    let mut faults = Checker::run(document, new, old);
    if !faults.is_empty() {
        let mut known = HashMap::<String, usize>::new();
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

/// What `new` lacks that must stay: the built-ins as they were, and the lists of each element.
fn losses(profile: &Profile, old: &Index, new: &Index) -> Vec<String> {
    let mut faults = Vec::new();
    let is_built_in = |element: &&Arc<Element>| profile.is_built_in(element);
    let before: Vec<_> = old.elements.iter().filter(is_built_in).collect();
    let mut after: Vec<_> = new.elements.iter().filter(is_built_in).collect();
    let definition = |element: &Element| {
        let mut fields = fields_of(element);
        fields.retain(|name, _| !profile.spec.attributes.contains_key(&**name));
        (element.tag.clone(), fields)
    };
    let mut last_place = 0;
    for built_in in before {
        match after.iter().position(|element| element.id() == built_in.id()) {
            // A second copy of a built-in is a fault that may be mended.
            None if built_in
                .id()
                .is_some_and(|id| old.is_ambiguous(id) && new.by_id(id).is_some()) => {}
            Some(at) if definition(after[at]) == definition(built_in) && at >= last_place => {
                after.remove(at);
                last_place = at;
            }
            found => {
                faults.push(format!(
                    "{} is built in, so it cannot be removed, moved or redefined",
                    built_in.label()
                ));
                found.map(|at| after.remove(at));
            }
        }
    }
    faults.extend(
        after.iter().map(|element| format!("{} would be a second built-in", element.label())),
    );

    for element in &new.elements {
        let Some((kind, slot)) =
            profile.kind(&element.tag).zip(element.id().and_then(|id| old.by_id(id)))
        else {
            continue;
        };
        if kind.lists.is_empty() || Arc::ptr_eq(element, &old.elements[slot]) {
            continue;
        }
        let (before, after) = (fields_of(&old.elements[slot]), fields_of(element));
        let lost = kind
            .lists
            .keys()
            .filter(|list| items_of(&before, list).is_some() && items_of(&after, list).is_none());
        faults.extend(lost.map(|list| {
            format!("{} must keep its {list}, if only as an empty list", element.label())
        }));
    }
    faults
}

struct Checker<'a> {
    document: &'a Document,
    profile: &'a Profile,
    index: &'a Index,
    faults: Vec<String>,
}

impl<'a> Checker<'a> {
    /// The faults of `index`, less those inside elements that it shares with `other`.
    fn run(document: &'a Document, index: &'a Index, other: &Index) -> Vec<String> {
        let mut checker = Self { document, profile: &document.profile, index, faults: Vec::new() };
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
        let mut used = HashSet::new();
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
            for reference in spelt_in(&value).into_iter().map(Reference::parse) {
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
        if self.profile.is_built_in(element) {
            let before =
                index.children(index.parents[slot]).take_while(|&sibling| sibling != slot).last();
            if before.is_some_and(|before| !self.profile.is_built_in(&index.elements[before])) {
                self.fault("the built-ins must come first".into());
            }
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
        let mut used = HashSet::new();
        let repeated = items.iter().filter_map(Value::id).filter(|id| !used.insert(*id));
        self.faults.extend(repeated.map(|id| format!("the id {id} is used twice in {place}")));
    }

    fn list(&mut self, owner: &str, name: &str, kind: &'a Kind, lists: &Fields) {
        let items = match items_of(lists, name) {
            None => return,
            Some(Ok(items)) => items,
            Some(Err(())) => {
                return self.fault(format!(
                    "{name} of {owner} must be a JSON list of objects, each with its id"
                ));
            }
        };
        let known = Known::new(lists, kind);
        for item in &items {
            let (Some(id), Some(fields)) = (item.id(), item.as_map()) else {
                self.fault(format!(
                    "{} in {name} of {owner} must be an object with an id",
                    shorten(&item.json(), 60)
                ));
                continue;
            };
            let (label, mut fields) = (format!("{id} in {name} of {owner}"), fields.clone());
            let mut more = Vec::new();
            if !kind.types.is_empty() {
                match fields.shift_remove("type").and_then(|name| kind.types.get(name.as_str()?)) {
                    Some(subtype) => more.extend(&subtype.attributes),
                    None => {
                        self.fault(format!(
                            "the type of {label} must be one of {}",
                            list_some(kind.types.keys(), 30, ", ")
                        ));
                        continue;
                    }
                }
            }
            self.fields(&label, &fields, kind, more, &known.0);
        }
    }

    /// Checks `fields` against the rules of `kind` and `more`. `lists` has what references within
    /// the element may name.
    fn fields(
        &mut self,
        label: &str,
        fields: &Fields,
        kind: &'a Kind,
        more: Vec<(&'a String, &'a Rule)>,
        lists: &Fields,
    ) {
        let rules: Vec<_> = kind.attributes.iter().chain(more).collect();
        let holds_lists = |name: &str, value: &Value| {
            let is_list =
                |name: &str| kind.lists.contains_key(name.strip_suffix(BY_ID).unwrap_or(name));
            is_list(name)
                || (!kind.lists.is_empty()
                    && value.as_map().is_some_and(|inner| {
                        inner.keys().all(|name| name.ends_with(BY_ID) && is_list(name))
                    }))
        };
        for (name, value) in fields.iter().filter(|(name, _)| !kind.open && &***name != "id") {
            if !rules.iter().any(|(known, _)| ***known == **name) && !holds_lists(name, value) {
                let known = list_some(rules.iter().map(|(name, _)| name), 30, ", ");
                self.fault(format!("{label} cannot have {name}; it can have {known}"));
            }
        }
        rules.into_iter().for_each(|(name, rule)| self.value(label, name, rule, fields, lists));
    }

    fn value(&mut self, label: &str, name: &str, rule: &Rule, fields: &Fields, lists: &Fields) {
        let Some(value) = fields.get(name).filter(|value| **value != Value::Null) else {
            let is_excused = rule.unless.iter().any(|(other, value)| {
                fields.get(&**other).is_some_and(|held| held.text() == **value)
            });
            if rule.required && !is_excused {
                self.fault(format!("{label} needs {name} ({})", rule.expectation()));
            }
            return;
        };
        if !(fits(rule, value) && self.is_within(rule, value, fields, lists)) {
            self.fault(format!(
                "{name} of {label} must be {}, not {}",
                rule.expectation(),
                shorten(&value.json(), 80)
            ));
        }
    }

    /// Whether the items that a reference names are in the lists that the rule names.
    fn is_within(&self, rule: &Rule, value: &Value, fields: &Fields, lists: &Fields) -> bool {
        let borrowed;
        let lists = match &rule.of {
            _ if rule.within.is_empty() => return true,
            None => lists,
            Some(of) => {
                let owner =
                    fields.get(&**of).and_then(|owner| self.index.by_id(spelt_in(owner).first()?));
                // A missing owner is a fault of its own.
                let Some(owner) = owner else { return true };
                borrowed = fields_of(&self.index.elements[owner]);
                &borrowed
            }
        };
        spelt_in(value).into_iter().all(|id| {
            let find = |list: &String| match lists.get(&**list).and_then(|filed| filed.as_map()) {
                Some(filed) => filed.get(id).cloned(),
                None => items_of(lists, list)?.ok()?.into_iter().find(|item| item.id() == Some(id)),
            };
            let is_wanted = |item: Value| {
                rule.to.is_empty()
                    || rule.to.iter().any(|to| item.get("type").and_then(Value::as_str) == Some(to))
            };
            rule.within.iter().filter_map(find).any(is_wanted)
        })
    }
}

/// The lists that the items of one list refer to, filed by id so that each look-up is quick.
struct Known(Fields);

impl Known {
    fn new(lists: &Fields, kind: &Kind) -> Self {
        let rules = kind.types.values().chain([kind]).flat_map(|kind| kind.attributes.values());
        let names: HashSet<&String> = rules.flat_map(|rule| &rule.within).collect();
        let filed = names.into_iter().filter_map(|name| {
            let items = items_of(lists, name)?.ok()?.into_iter();
            let items = items.filter_map(|item| Some((item.id()?.into(), item.clone())));
            Some((name.as_str().into(), Value::map(items.collect())))
        });
        Self(filed.collect())
    }
}

/// Whether `value` has the form that `rule` asks for. XML keeps numbers and the like as text.
fn fits(rule: &Rule, value: &Value) -> bool {
    let number = |value: &Value| {
        value.as_id()?.trim().parse::<f64>().ok().filter(|number| number.is_finite())
    };
    match rule.r#type {
        _ if !rule.values.is_empty() => rule.values.iter().any(|allowed| value.text() == **allowed),
        Type::Any => true,
        Type::String => value.is_scalar() || matches!(value, Value::Text(_)),
        Type::Boolean => ["true", "false"].contains(&&*value.text()),
        Type::Number => number(value).is_some_and(|number| {
            rule.above.is_none_or(|bound| number > bound)
                && rule.min.is_none_or(|bound| number >= bound)
                && rule.max.is_none_or(|bound| number <= bound)
        }),
        Type::Vector => {
            let parts = value.as_str().map(|text| text.split(',').map(Value::from).collect());
            let parts: Vec<Value> =
                parts.unwrap_or_else(|| value.as_list().unwrap_or_default().into());
            parts.len() == 3 && parts.iter().all(|part| number(part).is_some())
        }
        Type::Reference => {
            let references = spelt_in(value);
            let has_form = |text: &&str| match Reference::parse(text).part {
                Some(part) if rule.within.is_empty() => {
                    rule.parts.iter().any(|allowed| allowed == part)
                }
                _ => rule.takes_ids(),
            };
            let may_be_empty =
                !rule.required && (value.as_list().is_some() || value.as_str().is_some());
            (references.len() <= 1 || rule.many)
                && (may_be_empty || !references.is_empty())
                && references.iter().all(has_form)
        }
    }
}

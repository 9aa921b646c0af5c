//! What an edit may not take away.

use std::collections::VecDeque;
use std::sync::Arc;

use crate::context::Profile;
use crate::context::edit::fields::{fields_of, items_of};
use crate::context::tree::{Element, Index};

/// What `new` lacks that must stay: the built-ins as they were, and the lists of each element.
pub(super) fn losses(profile: &Profile, old: &Index, new: &Index) -> Vec<String> {
    let mut faults = Vec::new();
    let is_built_in = |element: &&Arc<Element>| profile.is_built_in(element);
    let before: Vec<_> = old.elements.iter().filter(is_built_in).collect();
    let mut after: VecDeque<_> = new.elements.iter().filter(is_built_in).collect();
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

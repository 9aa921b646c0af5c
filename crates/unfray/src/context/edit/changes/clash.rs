//! A list of changes is made to the document as it is now, but was written for the one that was
//! shown. It must not undo what someone else has changed in between, nor drop what the prompt left out.

use std::sync::Arc;

use crate::Result;
use crate::context::edit::fields::fields_of;
use crate::context::edit::merge::{Merger, conflict, data};
use crate::context::invalid;
use crate::context::tree::{Child, Element, Gap, Index, Shape, Value};
use crate::context::xml::{content_fingerprint, fingerprint};

/// Refuses the edit from `old` to `new` if it changes anything that differs from what was `shown`.
pub(in crate::context::edit) fn check(
    merger: &Merger,
    shown: &Arc<Element>,
    old: &Index,
    new: &Index,
) -> Result<()> {
    let shown = Index::new(shown);
    for (slot, seen) in shown.elements.iter().enumerate().skip(1) {
        let (Some(before), after) =
            (counterpart(&shown, slot, old), counterpart(&shown, slot, new))
        else {
            continue;
        };
        let is_list = matches!(before.shape, Shape::Fragment | Shape::List | Shape::Ordered);
        if is_list || after.is_some_and(|after| Arc::ptr_eq(before, after)) {
            continue;
        }
        if !seen.is_abridged() {
            check_whole(merger, seen, before, after)?;
        } else if let Some(after) = after {
            check_abridged(merger, seen, before, after)?;
        }
    }
    Ok(())
}

/// What the element at `slot` of `shown` is in `other`: by its name, or as a field by its tag.
fn counterpart<'a>(shown: &Index, slot: usize, other: &'a Index) -> Option<&'a Arc<Element>> {
    let (seen, parent) = (&shown.elements[slot], shown.parents[slot]);
    if seen.id().is_some() || seen.key.is_some() || parent == 0 {
        return other.find(&seen.name()).map(|slot| &other.elements[slot]);
    }
    // Any other is checked as a field of its parent.
    hidden_characters(seen).and_then(|_| counterpart(shown, parent, other)?.child(&seen.tag))
}

fn check_whole(
    merger: &Merger,
    seen: &Element,
    before: &Element,
    after: Option<&Arc<Element>>,
) -> Result<()> {
    if fingerprint(seen) == fingerprint(before) {
        return Ok(());
    }
    let after = after.ok_or_else(|| conflict(&before.label()))?;
    let values = [seen, &*merger.as_shown(before)?, &*merger.as_shown(after)?].map(as_value);
    clash(values.each_ref().map(Some)).map_or(Ok(()), |path| {
        Err(conflict(&format!("{} of {}", path.trim_end_matches('/'), before.label())))
    })
}

/// Of an abridged element only the attributes can be compared. What was hidden must mostly stay,
/// since a model that gives a whole new text or list has as a rule rewritten just the part it saw.
fn check_abridged(
    merger: &Merger,
    seen: &Element,
    before: &Element,
    after: &Element,
) -> Result<()> {
    let head = |element: &Element| merger.as_shown(&element.with_children(Vec::new()));
    let (old, new) = (head(before)?, head(after)?);
    let changed = seen
        .attributes
        .iter()
        .filter(|(name, _)| old.attributes.get(*name) != new.attributes.get(*name));
    for (name, value) in changed {
        let is_cut = |value: &Value| seen.stub.is_some() && value.text().ends_with('…');
        if is_cut(value) && new.attributes.get(name).is_some_and(is_cut) {
            return Err(invalid(format!(
                "{name} of {} is given only in part; give all of it",
                before.label()
            )));
        }
        if !is_cut(value) && old.attributes.get(name) != Some(value) {
            return Err(conflict(&format!("{name} of {}", before.label())));
        }
    }
    let Some(hidden) = hidden_characters(seen) else { return Ok(()) };
    let [old, new] = [before, after].map(|element| content_fingerprint(element).chars().count());
    let start = content_fingerprint(seen).chars().count();
    // Emptying it is no rewrite of its start.
    if new > "[]".len() && old.saturating_sub(new) > hidden.max(old.saturating_sub(start)) / 2 {
        return Err(invalid(format!(
            "you were shown only the start of {}, and this would delete the rest; edit it as XML and \
             keep the _gap, or change single items by their path",
            before.label()
        )));
    }
    Ok(())
}

fn hidden_characters(seen: &Element) -> Option<usize> {
    if let Some(Child::Gap(Gap::Characters(count))) = seen.children.last() {
        Some(*count)
    } else {
        None
    }
}

fn as_value(element: &Element) -> Value {
    let mut fields = fields_of(element);
    if element.is_inline() {
        fields.insert(
            "the content".into(),
            element.data().unwrap_or_else(|| Value::from(&*content_fingerprint(element))),
        );
    }
    Value::map(fields)
}

/// The path of something that changed from the first value to the second, and again to the third.
fn clash(values: [Option<&Value>; 3]) -> Option<String> {
    if values[0] == values[1] || values[1] == values[2] {
        return None;
    }
    let [Some(shown), Some(old), Some(new)] = values.map(|value| data::members_of(value?)) else {
        return Some(String::new());
    };
    old.keys().chain(new.keys()).find_map(|key| {
        Some(format!("{key}/{}", clash([shown.get(key), old.get(key), new.get(key)])?))
    })
}

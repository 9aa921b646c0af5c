//! A list of changes is made to the document as it is now, but was written for the one that was
//! shown. Where it touches what someone else has changed in between, it would undo their work.

use std::sync::Arc;

use super::fields::fields_of;
use super::merge::{Merger, conflict, data};
use crate::Result;
use crate::context::tree::{Element, Index, Shape, Value};
use crate::context::xml::{content_fingerprint, fingerprint};

/// Refuses the edit from `old` to `new` if it changes anything that differs from what was `shown`.
pub(super) fn check(merger: &Merger, shown: &Arc<Element>, old: &Index, new: &Index) -> Result<()> {
    let shown = Index::new(shown);
    for (slot, seen) in shown.elements.iter().enumerate().skip(1) {
        let has_name = seen.id().is_some() || seen.key.is_some() || shown.parents[slot] == 0;
        let name = seen.name();
        let Some(before) = old
            .find(&name)
            .filter(|_| has_name && !seen.is_abridged())
            .map(|slot| &old.elements[slot])
        else {
            continue;
        };
        let after = new.find(&name).map(|slot| &new.elements[slot]);
        let is_list = matches!(before.shape, Shape::Fragment | Shape::List | Shape::Ordered);
        if is_list
            || after.is_some_and(|after| Arc::ptr_eq(before, after))
            || fingerprint(seen) == fingerprint(before)
        {
            continue;
        }
        let after = after.ok_or_else(|| conflict(&before.label()))?;
        let values = [seen, &merger.as_shown(before)?, &merger.as_shown(after)?]
            .map(|element| as_value(element));
        if let Some(path) = clash(values.each_ref().map(Some)) {
            return Err(conflict(&format!("{} of {}", path.trim_end_matches('/'), before.label())));
        }
    }
    Ok(())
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

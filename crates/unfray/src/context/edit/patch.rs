//! Changes to the JSON inside an element.

use std::sync::Arc;

use super::fields::{BY_ID, locate};
use crate::Result;
use crate::context::tree::{Fields, Str, Value};
use crate::context::{invalid, list_some};

/// Where a new or moved item goes in a list.
#[derive(Clone, Copy)]
pub(super) enum Position<'a> {
    First,
    After(&'a str),
    Last,
}

/// One step into a list or an object.
enum Step {
    Index(usize),
    Key(Str),
}

/// The steps that `name` stands for: a key, a list that is filed elsewhere, an item's id or its index.
fn steps(value: &Value, name: &str) -> Result<Vec<Step>> {
    let found = match value {
        Value::Map(_, fields) => {
            locate(fields, name).map(|keys| keys.into_iter().map(Step::Key).collect())
        }
        Value::List(_, items) => {
            let index = || {
                name.parse()
                    .ok()
                    .filter(|&at: &usize| items.get(at).is_some_and(|item| item.id().is_none()))
            };
            items
                .iter()
                .position(|item| item.id() == Some(name))
                .or_else(index)
                .map(|at| vec![Step::Index(at)])
        }
        _ => None,
    };
    found.ok_or_else(|| {
        let keys = value.as_map().into_iter().flat_map(Fields::keys).map(|key| &**key);
        let known = list_some(
            keys.chain(value.as_list().into_iter().flatten().filter_map(Value::id)),
            12,
            ", ",
        );
        invalid(format!(
            "there is no {name:?} at that path{}{known}",
            if known.is_empty() { "" } else { "; there are " }
        ))
    })
}

fn follow<'v>(value: &'v mut Value, step: &Step) -> &'v mut Value {
    match (value, step) {
        (Value::List(_, items), Step::Index(at)) => &mut Arc::make_mut(items)[*at],
        (Value::Map(_, fields), Step::Key(key)) => &mut Arc::make_mut(fields)[key],
        (other, _) => other,
    }
}

/// Lets a path go on into JSON that is stored as a string.
fn unpack(value: &mut Value) {
    if let Some(parsed) = value.as_str().and_then(Value::parse_container) {
        *value = parsed;
    }
}

/// What `path` leads to.
pub(super) fn reach<'v>(mut value: &'v mut Value, path: &[&str]) -> Result<&'v mut Value> {
    for name in path {
        value = steps(value, name)?.iter().fold(value, follow);
        unpack(value);
    }
    Ok(value)
}

/// Takes the member `name` out of `container`.
pub(super) fn take(container: &mut Value, name: &str) -> Result<Value> {
    let mut steps = steps(container, name)?;
    let last = steps.pop();
    Ok(match (steps.iter().fold(container, follow), last) {
        (Value::List(_, items), Some(Step::Index(at))) => Arc::make_mut(items).remove(at),
        (Value::Map(_, fields), Some(Step::Key(key))) => {
            Arc::make_mut(fields).shift_remove(&key).unwrap_or(Value::Null)
        }
        _ => Value::Null,
    })
}

/// Puts `item` into a list, or into a map that files items by id.
pub(super) fn put(container: &mut Value, item: Value, position: Position) -> Result<()> {
    if let Some(id) = item.id().filter(|id| {
        container.get(id).is_some()
            || container
                .as_list()
                .is_some_and(|items| items.iter().any(|other| other.id() == Some(id)))
    }) {
        return Err(invalid(format!("the id {id} is already used in that list")));
    }
    let after = match position {
        Position::After(name) => steps(container, name)?.pop(),
        _ => None,
    };
    match container {
        Value::List(_, items) => {
            let at = match (position, after) {
                (Position::First, _) => 0,
                (_, Some(Step::Index(at))) => at + 1,
                _ => items.len(),
            };
            Arc::make_mut(items).insert(at, item);
        }
        Value::Map(_, fields) => {
            let id = item.id().ok_or_else(|| invalid("the new item needs an id"))?.into();
            Arc::make_mut(fields).insert(id, item);
        }
        Value::String(text) if text.is_empty() => *container = Value::list(vec![item]),
        _ => return Err(invalid("the path leads to no list")),
    }
    Ok(())
}

/// Sets the members of `target` that `changes` names. Null removes one, an object changes only the
/// members that it names in turn, and a list replaces the whole list.
pub(super) fn patch(target: &mut Value, changes: &Fields) -> Result<()> {
    let Value::Map(_, fields) = target else {
        return Err(invalid(
            "attributes can be set only on an object; give the path of one item, as in \"points/p1\"",
        ));
    };
    let fields = Arc::make_mut(fields);
    for (name, given) in changes {
        let mut given = given.clone();
        let Some(mut keys) = locate(fields, name) else {
            fields.extend((given != Value::Null).then(|| (name.clone(), given)));
            continue;
        };
        let key = keys.pop().unwrap_or_default();
        let holder = match keys.first().map(|outer| &mut fields[outer]) {
            Some(Value::Map(_, inner)) => Arc::make_mut(inner),
            _ => &mut *fields,
        };
        let old = &mut holder[&key];
        if !old.is_scalar() {
            unpack(&mut given);
        }
        match (&given, old.as_map()) {
            (Value::Null, _) => _ = holder.shift_remove(&key),
            (Value::Map(_, inner), Some(_)) => patch(old, inner)?,
            (Value::Map(_, by_id), None) if old.as_list().is_some() => {
                for (id, changes) in by_id.iter() {
                    match changes.as_map() {
                        Some(changes) => patch(reach(old, &[id])?, changes)?,
                        None if *changes == Value::Null => _ = take(old, id)?,
                        None => {
                            return Err(invalid(format!(
                                "{name} must be a list, or an object of changes to its items"
                            )));
                        }
                    }
                }
            }
            (Value::List(_, items), Some(_)) if key.ends_with(BY_ID) => {
                *old = Value::map(Fields::default());
                items.iter().try_for_each(|item| put(old, item.clone(), Position::Last))?;
            }
            _ => *old = given,
        }
    }
    Ok(())
}

//! The three-way merge of JSON: by key in an object, and by id in a list.

use std::collections::HashMap;

use super::align::{Member, arrange};
use super::conflict;
use crate::Result;
use crate::context::diff::hunks;
use crate::context::tree::{Fields, Value};

/// Whether a model would see no difference. Bytes and shared text, for example, are shown as strings.
pub(in crate::context::edit) fn looks_same(stored: &Value, given: &Value) -> bool {
    let is_opaque =
        matches!(stored, Value::Bytes(_) | Value::Subdocument(_) | Value::Text(_) | Value::Xml(_));
    match (stored, given) {
        _ if stored == given => true,
        (Value::Number(_), Value::Null) => stored.json() == "null",
        (Value::List(_, a), Value::List(_, b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| looks_same(a, b))
        }
        (Value::Map(_, a), Value::Map(_, b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| looks_same(a, b)))
        }
        _ => is_opaque && Value::parse(&stored.json()).as_ref() == Some(given),
    }
}

/// `present` with the changes that lead from `shown` to `edited`. What `edited` leaves out is
/// deleted only if `deletes`. `place` says where this is, for a refusal.
pub(in crate::context::edit) fn merge(
    shown: Option<&Value>,
    edited: &Value,
    present: &Value,
    deletes: bool,
    place: &str,
) -> Result<Value> {
    if shown == Some(edited) || looks_same(present, edited) {
        return Ok(present.clone());
    }
    if let (Some(edited), Some(fields)) = (edited.as_map(), present.as_map()) {
        let shown = shown.and_then(Value::as_map);
        return members(shown, edited, fields, deletes, place)
            .map(|merged| Value::map(merged.into_iter().collect()));
    }
    if let (Some(edited), Some(items)) = (by_id(edited), by_id(present)) {
        let shown = shown.and_then(by_id);
        let mut merged = members(shown.as_ref(), &edited, &items, deletes, place)?;
        let member = |(at, id)| items.get_index_of(id).map_or(Member::Added(at), Member::Present);
        let wanted: Vec<Member> = edited.keys().enumerate().map(member).collect();
        let seen: Vec<usize> = shown
            .as_ref()
            .unwrap_or(&items)
            .keys()
            .filter_map(|id| items.get_index_of(id))
            .collect();
        let ordered = arrange(items.len(), &seen, &wanted).into_iter().filter_map(|member| {
            let (id, _) = match member {
                Member::Present(at) => items.get_index(at)?,
                Member::Added(at) => edited.get_index(at)?,
            };
            merged.swap_remove(id)
        });
        return Ok(Value::list(ordered.collect()));
    }
    if shown.is_some_and(|shown| !looks_same(present, shown)) {
        return Err(conflict(place));
    }
    Ok(match (edited.as_list(), present.as_list()) {
        (Some(edited), Some(items)) if !deletes && edited.len() < items.len() => {
            with_omitted(edited, items)
        }
        _ => edited.clone(),
    })
}

fn members(
    shown: Option<&Fields>,
    edited: &Fields,
    present: &Fields,
    deletes: bool,
    place: &str,
) -> Result<Fields> {
    let mut merged = Fields::default();
    for (key, now) in present {
        let (before, place) = (shown.and_then(|shown| shown.get(key)), format!("{key} in {place}"));
        match (before, edited.get(key)) {
            // Someone else has added the same key since.
            (None, Some(value)) if shown.is_some() && !looks_same(now, value) => {
                return Err(conflict(&place));
            }
            (_, Some(value)) => {
                _ = merged.insert(key.clone(), merge(before, value, now, deletes, &place)?)
            }
            (Some(before), None) if deletes && !looks_same(now, before) => {
                return Err(conflict(&place));
            }
            (Some(_), None) if deletes => {}
            (_, None) => _ = merged.insert(key.clone(), now.clone()),
        }
    }
    for (key, value) in edited.iter().filter(|(key, _)| !present.contains_key(*key)) {
        match shown.and_then(|shown| shown.get(key)) {
            None => _ = merged.insert(key.clone(), value.clone()),
            Some(before) if before != value => return Err(conflict(&format!("{key} in {place}"))),
            Some(_) => {}
        }
    }
    Ok(merged)
}

/// The members of an object, or the items of a list by their ids.
pub(in crate::context::edit) fn members_of(value: &Value) -> Option<Fields> {
    value.as_map().cloned().or_else(|| by_id(value))
}

/// The items of a list in which each has an id of its own.
fn by_id(list: &Value) -> Option<Fields> {
    let items = list.as_list()?;
    let filed: Fields =
        items.iter().map(|item| Some((item.id()?.into(), item.clone()))).collect::<Option<_>>()?;
    (filed.len() == items.len()).then_some(filed)
}

/// `edited`, with the items of `present` that it only leaves out put back.
fn with_omitted(edited: &[Value], present: &[Value]) -> Value {
    let hunks = hunks(present.iter().map(Value::json), edited.iter().map(Value::json));
    let omitted: HashMap<usize, &[Value]> = hunks
        .iter()
        .map(|hunk| {
            (
                hunk.new.end,
                &present[(hunk.old.start + hunk.new.len()).min(hunk.old.end)..hunk.old.end],
            )
        })
        .collect();
    let items = (0..=edited.len())
        .flat_map(|at| omitted.get(&at).copied().into_iter().flatten().chain(edited.get(at)));
    Value::list(items.cloned().collect())
}

//! An edit in words. It is worked out from the document before and after, not from the reply, so
//! it says what will really happen.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Serialize;

use super::merge::data::members_of;
use crate::context::diff::staying;
use crate::context::tree::{Element, Fields, Home, Shape, Str, Value};
use crate::context::{shorten, xml};

/// The most characters that are quoted of one value or element.
const QUOTED: usize = 200;
/// The characters that are quoted on either side of a change to a text.
const SURROUNDING: usize = 24;

/// One thing that an edit does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// What kind of change it is.
    #[serde(rename = "type")]
    pub kind: ChangeKind,
    /// The id, `_key` or tag of the element.
    pub id: String,
    /// The change as one line for a person.
    pub description: String,
}

/// The kinds of [`Change`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    /// An element's attributes or content change.
    Modify,
    /// An element is new.
    Add,
    /// An element is deleted.
    Remove,
    /// An element moves among its siblings.
    Reorder,
}

impl Change {
    fn new(kind: ChangeKind, id: &str, what: &str) -> Self {
        let verb = match kind {
            ChangeKind::Modify => "modify",
            ChangeKind::Add => "add",
            ChangeKind::Remove => "remove",
            ChangeKind::Reorder => "reorder",
        };
        Self { kind, id: id.into(), description: one_line(&format!("{verb} {what}")) }
    }

    pub(super) fn of_state(key: &str, old: &Value, new: &Value) -> Self {
        Self::new(
            ChangeKind::Modify,
            "state",
            &format!("the state: {key} {} → {}", old.json(), new.json()),
        )
    }
}

/// Spells out control characters, so that a model's text can neither fake a line nor drive a terminal.
fn one_line(text: &str) -> String {
    crate::printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

pub(super) fn text(changes: &[Change], notes: &[String]) -> String {
    let changed = changes.iter().map(|change| change.description.clone());
    let lines = changed.chain(changes.is_empty().then(|| "no changes".into()));
    lines
        .chain(notes.iter().map(|note| format!("note: {}", one_line(note))))
        .map(|line| line + "\n")
        .collect()
}

pub(super) fn changes(old: &Arc<Element>, new: &Arc<Element>) -> Vec<Change> {
    let mut changes = Vec::new();
    compare(old, new, None, &mut changes);
    changes
}

/// What makes an element the same one before and after.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    Stored(yrs::ID),
    Name(Str),
}

fn identity(element: &Element) -> Identity {
    match element.home {
        Home::Stored(id) | Home::Moved(id) if !element.is_named() => Identity::Stored(id),
        _ => Identity::Name(element.name()),
    }
}

/// `owner` is the nearest element around these that has an id.
fn compare(old: &Arc<Element>, new: &Arc<Element>, owner: Option<&Element>, out: &mut Vec<Change>) {
    if Arc::ptr_eq(old, new) {
        return;
    }
    if let (Some(list), Shape::List) = (old.as_empty_list(), &new.shape) {
        return compare(&list.into(), new, owner, out);
    }
    let mut details =
        Vec::from_iter((old.tag != new.tag).then(|| format!("type {} → {}", old.tag, new.tag)));
    compare_fields("", &old.attributes, &new.attributes, &mut details);
    let is_text = old.is_inline() || new.is_inline();
    if is_text && old.children != new.children {
        match old.data().zip(new.data()).filter(|(old, new)| old != new) {
            Some((old, new)) => compare_values("", Some(&old), Some(&new), &mut details),
            None => details.push(compare_texts(old, new)),
        }
    }
    let owner = Some(&**new).filter(|new| new.id().is_some()).or(owner);
    let id = owner.unwrap_or(new).name();
    out.extend(details.iter().map(|detail| {
        Change::new(ChangeKind::Modify, &id, &format!("{}: {detail}", label(new, owner)))
    }));
    if !is_text {
        compare_children(old, new, owner, out);
    }
}

fn label(element: &Element, owner: Option<&Element>) -> String {
    match owner.filter(|_| element.id().is_none()) {
        Some(owner) => format!("{} of {}", element.label(), owner.label()),
        None => element.label(),
    }
}

fn compare_children(old: &Element, new: &Element, owner: Option<&Element>, out: &mut Vec<Change>) {
    let (before, after): (Vec<_>, Vec<_>) = (old.elements().collect(), new.elements().collect());
    let mut left: HashMap<Identity, Vec<usize>> = HashMap::new();
    before
        .iter()
        .enumerate()
        .rev()
        .for_each(|(at, element)| left.entry(identity(element)).or_default().push(at));
    let sources: Vec<Option<usize>> =
        after.iter().map(|element| left.get_mut(&identity(element))?.pop()).collect();

    let mut removed: Vec<usize> = left.into_values().flatten().collect();
    removed.sort_unstable();
    for element in removed.into_iter().map(|at| before[at]) {
        let what =
            format!("{}: {}", label(element, owner), shorten(&xml::fingerprint(element), QUOTED));
        out.push(Change::new(ChangeKind::Remove, &element.name(), &what));
    }
    let has_order = !matches!(new.shape, Shape::Map | Shape::Record { .. });
    let stays = staying(&sources, |_| 1, |at| matches!(after[at].home, Home::Moved(_)));
    for (at, element) in after.iter().enumerate() {
        let place = || match at.checked_sub(1) {
            Some(previous) if has_order => format!("after {}", after[previous].label()),
            _ => format!("{} {}", if has_order { "first in" } else { "to" }, new.label()),
        };
        let Some(from) = sources[at] else {
            let what = format!(
                "{} {}: {}",
                element.label(),
                place(),
                shorten(&xml::fingerprint(element), QUOTED)
            );
            out.push(Change::new(ChangeKind::Add, &element.name(), &what));
            continue;
        };
        if has_order && !stays[at] {
            out.push(Change::new(
                ChangeKind::Reorder,
                &element.name(),
                &format!("{}: now {}", element.label(), place()),
            ));
        }
        compare(before[from], element, owner, out);
    }
}

fn compare_fields(path: &str, old: &Fields, new: &Fields, out: &mut Vec<String>) {
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        let path = if path.is_empty() { key.to_string() } else { format!("{path}/{key}") };
        compare_values(&path, old.get(key), new.get(key), out);
    }
}

fn compare_values(path: &str, old: Option<&Value>, new: Option<&Value>, out: &mut Vec<String>) {
    if old == new {
        return;
    }

    let count = out.len();
    if let Some((old, new)) = old.and_then(members_of).zip(new.and_then(members_of)) {
        compare_fields(path, &old, &new, out);
    }
    if out.len() == count {
        let quote = |value: Option<&Value>| {
            value.map_or("(none)".into(), |value| shorten(&value.json(), QUOTED))
        };
        out.push(format!("{path} {} → {}", quote(old), quote(new)).trim_start().into());
    }
}

/// The stretch in which two texts differ, with a little of what is around it.
fn compare_texts(old: &Element, new: &Element) -> String {
    let [old, new] =
        [old, new].map(|element| Vec::from_iter(xml::content_fingerprint(element).chars()));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let tail =
        old[head..].iter().rev().zip(new[head..].iter().rev()).take_while(|(a, b)| a == b).count();
    let (head, tail) = (head.saturating_sub(SURROUNDING), tail.saturating_sub(SURROUNDING));
    let quote = |text: &[char]| {
        let middle: String = text[head..text.len() - tail].iter().collect();
        let dots = |count: usize| if count > 0 { "…" } else { "" };
        format!("\"{}{}{}\"", dots(head), shorten(&middle, QUOTED * 2), dots(tail))
    };
    format!("text {} → {}", quote(&old), quote(&new))
}

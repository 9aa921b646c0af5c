//! Finds the container or element at the cut that a chunk of JSON opens again.

use super::json_text::{
    after_value, identity, inside, member, same_value, shape, starts_with, value,
};
use super::{Cut, Splice, number, prose, rows};
use crate::merge::outline::{Expect, Frame, Json};
use crate::merge::{Rule, words};

/// Whether an element that equals one of the latest of `array` must be a repeat of it.
pub fn is_keyed(cut: &Cut, array: &Frame) -> bool {
    let elements = || array.items().map(|start| &cut.text[start..]);
    let keys: Vec<_> = elements().filter_map(|element| identity(element).1).collect();
    let Some(last) = elements().find_map(value) else { return false };
    match last.as_bytes().first() {
        Some(b'{') => rows::tell_apart(identity(last).0, &keys, last),
        Some(b'[') => rows::are_distinct(&keys) && last.contains('"'),
        Some(b'"') => rows::are_distinct(&keys) && (words::count(last) >= 3 || last.len() >= 16),
        _ => false,
    }
}

/// Whether `new` is shaped like the array at `depth` or a container around it, and unlike its elements.
fn is_outer(cut: &Cut, json: &Json, depth: usize, new: &str) -> bool {
    let (array, new) = (&json.frames[depth], shape(new));
    let is_like = |start: usize| shape(&cut.text[start..]) == new;
    array.is_array
        && array.count > 1
        && !array.items().any(is_like)
        && json.frames[..=depth].iter().any(|outer| is_like(outer.start))
}

/// Whether `next` opens a container further out than the one that starts at `start`.
pub fn reopens_outer(cut: &Cut, json: &Json, next: &str, start: usize) -> bool {
    let Some(depth) = json.frames.iter().skip(1).position(|frame| frame.start == start) else {
        return false;
    };
    let new = next.trim_ascii_start();
    let walk = Walk { cut, json };
    is_outer(cut, json, depth, new)
        || stands_alone(new)
            .map_or_else(|| walk.restates(new), |alone| alone && walk.reopen(0, new).is_some())
}

/// Whether the value that `new` starts with is outermost, if it is whole. Nested, it would be
/// followed by more of the outer containers.
fn stands_alone(new: &str) -> Option<bool> {
    after_value(new).map(|rest| !rest.starts_with([',', ']', '}']))
}

/// Follows the start of a chunk down the containers that are open at the cut.
pub struct Walk<'a> {
    pub cut: &'a Cut<'a>,
    pub json: &'a Json,
}

impl Walk<'_> {
    fn text(&self, start: usize) -> &str {
        &self.cut.text[start..]
    }

    fn first_item(&self, frame: &Frame) -> usize {
        self.cut.text.len() - inside(self.text(frame.start)).len()
    }

    /// Where the item starts that is unfinished in the container at `depth`.
    fn open_item(&self, depth: usize) -> Option<usize> {
        let in_number = self.cut.text.ends_with(number::in_number);
        let is_open = depth + 1 < self.json.frames.len() || self.json.in_item() || in_number;
        self.json.frames[depth].items().next().filter(|_| is_open)
    }

    /// Whether `new`, though it may stand at the cut, looks like an outer container and not like
    /// the elements before it.
    pub fn looks_reopened(&self, new: &str) -> bool {
        let frames = &self.json.frames;
        let new_shape @ (brackets, key) = &shape(new);
        let is_like = |start: usize| shape(self.text(start)) == *new_shape;
        let has_key = |frame: &Frame| frame.items().any(|item| self.text(item).starts_with(key));
        let may_be_frame = |frame: &Frame| {
            is_like(frame.start)
                || (!frame.is_array && brackets == b"{" && !key.is_empty() && has_key(frame))
        };
        let array = frames.last().filter(|top| top.is_array && top.count > 0);
        if !frames.iter().any(may_be_frame) || array.is_some_and(|array| array.items().any(is_like))
        {
            return false;
        }
        stands_alone(new).unwrap_or_else(|| {
            array.is_some_and(|array| self.cut.primed || array.count > 2 || !key.is_empty())
                || self.restates(new)
        })
    }

    /// Whether `new`, read as the outermost container, says again exactly what it would replace.
    /// Keys alone prove little, as a tree has the same ones at each depth.
    fn restates(&self, new: &str) -> bool {
        self.reopen(0, new).is_some_and(|splice| {
            let old = self.text(splice.keep);
            (self.cut.primed || old.contains(',')) && starts_with(splice.rest, old)
        })
    }

    /// The join if `new` is the container at `depth`, opened again.
    pub fn reopen<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let frame = self.json.frames.get(depth)?;
        let first = new.strip_prefix(if frame.is_array { '[' } else { '{' })?.trim_ascii_start();
        if frame.count > 0 && starts_with(new, self.text(frame.start)) {
            return Some(Splice::new(frame.start, new, Rule::Restart));
        }
        // An ellipsis may stand for what was given before.
        let first = first
            .strip_prefix("...")
            .map_or(first, |rest| rest.trim_start_matches([',', ' ', '\r', '\n']));
        let splice = match frame.is_array {
            true => self.element(depth, first).or_else(|| self.append(depth, first)),
            false => self.members(depth, first, true),
        };
        splice.map(|splice| splice.by(Rule::ReopenedContainer))
    }

    /// The join if `new` is the one outermost object over again, in other words.
    pub fn whole<'n>(&self, new: &'n str) -> Option<Splice<'n>> {
        let start = self.cut.outline.span.start;
        let old = self.text(start);
        let is_alone = self.json.frames[0].start == start && old.starts_with('{');
        // Another number under the first key would make it another record, or another page.
        let is_numbered = identity(old).1.is_some_and(|key| !key.starts_with('"'))
            && identity(old) != identity(new);
        let is_version =
            is_alone && shape(old) == shape(new) && !is_numbered && new.len() >= old.len();
        is_version.then(|| Splice::new(start, new, Rule::FullRestart))
    }

    /// The join if `new` is a later version of the string that is cut.
    pub fn string<'n>(&self, new: &'n str) -> Option<Splice<'n>> {
        let start = self.json.token_start;
        let is_alike = prose::whole_words(words::shared(self.text(start), new)) > 0;
        (self.json.in_string() && is_alike).then(|| Splice::new(start, new, Rule::Restart))
    }

    /// The join if `new` is a later version of one of the latest elements of the array at `depth`.
    pub fn element<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let array = self.json.frames.get(depth).filter(|frame| frame.is_array)?;
        let open = self.open_item(depth);
        let (name, key) = identity(new);
        let is_version = |&start: &usize| {
            let old = self.text(start);
            let (old_name, old_key) = identity(old);
            let same_key = old_name == name && old_key.is_some() && old_key == key;
            if old.as_bytes().first() != new.as_bytes().first() {
                false
            } else if Some(start) != open {
                let is_known = || self.cut.primed || is_keyed(self.cut, array);
                (same_value(old, new) && (open.is_some() || is_known()))
                    || (same_key && open.is_some() && is_keyed(self.cut, array))
            } else if old_key.is_some() {
                same_key
            } else if old.starts_with('"') {
                new.starts_with(old.trim_ascii_end()) || self.string(new).is_some()
            } else {
                // It was cut in its first value, or before it.
                (old_name == name || old_name.is_empty())
                    && !is_outer(self.cut, self.json, depth, new)
            }
        };
        // Far back, only the first element is known, and a short chunk must not replace them all.
        let first = Some(self.first_item(array)).filter(|&at| 2 * new.len() >= self.text(at).len());
        // An element cut before its first value may be any, so an earlier one that comes again says more.
        let is_vague = open.is_some_and(|open| identity(self.text(open)).1.is_none());
        let is_repeated = |&start: &usize| {
            is_vague && same_value(self.text(start), new) && is_keyed(self.cut, array)
        };
        let starts = || array.items().chain(first);
        let start = starts().find(is_repeated).or_else(|| starts().find(is_version))?;
        // The element may wrap a list that goes on, and then what that list has must stay.
        let extends_list = |splice: &Splice| {
            let mut arrays = self.json.frames[depth + 1..].iter().filter(|frame| frame.is_array);
            arrays.any(|array| splice.keep > self.first_item(array))
        };
        let deeper =
            (Some(start) == open && new.starts_with('{')).then(|| self.reopen(depth + 1, new));
        deeper.flatten().filter(extends_list).or(Some(Splice::new(start, new, Rule::Restart)))
    }

    /// The join if `new` is members of the object at `depth`, of which the first may be known ones.
    pub fn members<'n>(
        &self,
        depth: usize,
        mut new: &'n str,
        mut reopened: bool,
    ) -> Option<Splice<'n>> {
        let object = Some(&self.json.frames[depth]).filter(|frame| !frame.is_array)?;
        let open = self.open_item(depth);
        loop {
            let (key, rest) = member(new)?;
            let has_key = |&start: &usize| {
                let old = self.text(start);
                old.starts_with(key)
                    || (Some(start) == open && key.starts_with(old.trim_ascii_end()))
            };
            let Some(start) = object.items().chain([self.first_item(object)]).find(has_key) else {
                return self.append(depth, new).filter(|_| reopened);
            };
            let restart = Splice::new(start, new, Rule::Restart);
            if Some(start) == open {
                return self.reopen(depth + 1, rest).or(Some(restart));
            }
            // Another value under a known key makes this another object.
            let is_same = member(self.text(start)).is_some_and(|(_, old)| same_value(old, rest));
            if !is_same {
                return None;
            } else if object.items().next() == Some(start) {
                return Some(restart);
            }
            new = after_value(rest)?.strip_prefix(',')?.trim_ascii_start();
            reopened = true;
        }
    }

    /// The join that adds `new` to the container at `depth`, if no item of it is half written.
    fn append<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let frame = &self.json.frames[depth];
        let is_like =
            |start| self.text(start).starts_with(['{', '[']) == new.starts_with(['{', '[']);
        let is_whole = depth + 1 == self.json.frames.len() && !self.json.in_item();
        if !is_whole || new.starts_with([']', '}']) || !frame.items().all(is_like) {
            return None;
        }
        let splice = Splice::new(self.cut.text.len(), new, Rule::ReopenedContainer);
        Some(match self.json.expect {
            Expect::Comma => Splice { keep: self.cut.end, glue: ", ".into(), ..splice },
            _ => splice,
        })
    }
}

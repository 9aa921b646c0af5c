//! Seams in JSON: a restarted element or member, a reopened container, a lost comma.

use super::json_text::{after_value, identity, inside, member, same_value, shape, value};
use super::overlap::solid;
use super::repeat::Verdict;
use super::{Cut, Splice, prose, rows};
use crate::merge::outline::{Body, Expect, Frame, Json};
use crate::merge::{Rule, words};

/// How many bytes of a chunk must be free of faults for it to fit where it is.
const FIT: usize = 256;

/// How many faults there are soon after the seam if `gap` and `rest` follow the text.
pub fn flaws(json: &Json, gap: &str, rest: &str) -> usize {
    json.faults_in([gap, words::head(rest, words::LINE)])
}

/// Whether an element that equals one of the latest of `array` must be a repeat of it.
fn is_keyed(cut: &Cut, array: &Frame) -> bool {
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

/// Whether the latest elements of `array` start with a member such as `id`.
fn has_identifiers(cut: &Cut, array: &Frame) -> bool {
    array.items().any(|start| rows::is_identifier(identity(&cut.text[start..]).0))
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
    is_outer(cut, json, depth, new)
        || stands_alone(new) == Some(true) && Walk { cut, json }.reopen(0, new).is_some()
}

/// Whether the value that `new` starts with is outermost, if it is whole. Nested, it would be
/// followed by more of the outer containers.
fn stands_alone(new: &str) -> Option<bool> {
    after_value(new).map(|rest| !rest.starts_with([',', ']', '}']))
}

/// What an overlap from `start` shows, if it begins with an element or member.
pub fn on_items(cut: &Cut, json: &Json, start: usize) -> Option<Verdict> {
    let piece = cut.content()[start..].trim_start_matches([',', ' ', '\n', '\r']);
    let start = cut.end - piece.len();
    let (depth, frame, repeated) = json.frames.iter().enumerate().find_map(|(depth, frame)| {
        Some((depth, frame, frame.items().position(|item| item == start)? + 1))
    })?;
    let is_cut = depth + 1 < json.frames.len() || json.in_item();
    let is_number = piece.bytes().all(|byte| byte.is_ascii_digit()) && cut.gap().is_empty();
    Some(match repeated {
        _ if !piece.contains(char::is_alphanumeric) => Verdict::Real,
        _ if !frame.is_array || cut.primed => Verdict::Repeat,
        1 if is_cut => Verdict::repeat_if(frame.count > 1 || words::count(piece) >= 2),
        1 if is_number => Verdict::Real,
        1 => Verdict::repeat_if(is_keyed(cut, frame)),
        _ => {
            let all: Vec<_> = frame.items().filter_map(|start| value(&cut.text[start..])).collect();
            let are_many = piece.contains('"') || all.len() >= 4;
            Verdict::repeat_if(are_many && rows::are_distinct(&all))
        }
    })
}

/// The chance that an array really has an element twice running.
pub enum Twins {
    /// Nothing tells its elements apart.
    Likely,
    /// The elements so far differ, though not by an identifier.
    Possible,
}

/// Whether an overlap from `start` may come of like elements: it runs from a place in one to the
/// same place in a later one, so that the plain join is as valid as the shorter one.
pub fn twins(cut: &Cut, next: &str, start: usize) -> Option<Twins> {
    let Body::Json(json) = &cut.outline.body else { return None };
    let quotes = |text| words::head(text, words::LINE).matches('"').count();
    let (_, array) = json.frames.iter().enumerate().find(|&(depth, frame)| {
        let Some(latest) = frame.items().next() else { return false };
        let is_cut = depth + 1 < json.frames.len() || json.in_item();
        let is_same_place = |first: usize| {
            !is_cut
                || (first < latest
                    && quotes(&cut.text[first..start]) == quotes(&cut.text[latest..]))
        };
        frame.is_array
            && start <= latest
            && frame.items().find(|&item| item <= start).is_some_and(is_same_place)
    })?;
    if cut.primed || flaws(json, cut.gap(), next) > 0 {
        return None;
    }
    // Several elements that all differ seldom come twice in the same order.
    let all: Vec<_> = array.items().filter_map(|item| value(&cut.text[item..])).collect();
    let is_run = array.items().nth(1).is_some_and(|item| start <= item) && rows::are_distinct(&all);
    // Nor does a long passage, unless the element around it does too.
    let latest = array.items().next()?;
    let is_passage = start < latest
        && words::count(words::head(&cut.text[start..], 256)) >= 8
        && !cut.text[..start].trim_ascii_end().ends_with(&cut.content()[latest..]);
    if !is_run && !is_passage && !is_keyed(cut, array) {
        return Some(Twins::Likely);
    }
    (!has_identifiers(cut, array)).then_some(Twins::Possible)
}

/// The join for a chunk that does not carry on from the very character of the cut.
pub fn resume<'n>(cut: &Cut, json: &Json, next: &'n str) -> Option<Splice<'n>> {
    let new = next.trim_ascii_start();
    let Some(innermost) = json.frames.len().checked_sub(1) else {
        return after_end(cut, next);
    };
    // The line breaks before a trailer or a fence are no part of a string or a number.
    let in_token = json.in_item() && json.expect != Expect::Value;
    let gap = if cut.loose && in_token && !cut.mid_line() { "" } else { cut.gap() };
    let faults = |gap, len| flaws(json, gap, words::head(next, len));
    let fits = faults(gap, FIT) == 0;
    let walk = Walk { cut, json };
    let found = match new.as_bytes().first()? {
        _ if fits && json.in_string() => prose::resume(cut, next),
        b'{' | b'[' if fits && !walk.looks_reopened(new) => {
            let may_be_twin = !cut.primed && !has_identifiers(cut, &json.frames[innermost]);
            walk.element(innermost, new).map(|splice| splice.doubtful_if(may_be_twin))
        }
        b'{' | b'[' => (0..=innermost)
            .rev()
            .find_map(|depth| walk.element(depth, new))
            .or_else(|| (0..=innermost).find_map(|depth| walk.reopen(depth, new)))
            .or_else(|| walk.whole(new)),
        b'"' if fits && json.expect != Expect::Item => None,
        b'"' if fits => walk.members(innermost, new, false),
        b'"' => (0..=innermost)
            .rev()
            .find_map(|depth| walk.members(depth, new, false))
            .or_else(|| walk.string(new)),
        _ => None,
    };
    if found.is_some() || fits {
        return found.or_else(|| (gap != cut.gap()).then(|| cut.plain_without_gap(next)));
    } else if json.faults > 0 {
        return None;
    }
    let is_whole = json.expect == Expect::Comma && !json.in_item();
    if is_whole && new.starts_with(['{', '[', '"']) && faults(",", FIT) == 0 {
        let glue = format!(",{}", cut.gap());
        return Some(Splice { glue, ..Splice::new(cut.end, next, Rule::LostSeparator) });
    }
    (faults(gap, 16) > 0).then(|| cut.doubt(next))
}

/// The join for another line of JSON Lines.
fn after_end<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    let runs_on = cut.breaks_before(next) == 0 && cut.outline.format.is_data();
    (runs_on && like_whole_value(cut, next).is_some()).then(|| cut.new_line(1, next))
}

/// The whole value that the text ends with, if `next` starts one of the same shape.
fn like_whole_value<'a>(cut: &Cut<'a>, next: &str) -> Option<&'a str> {
    let Body::Json(json) = &cut.outline.body else { return None };
    let old = cut.content().get(cut.outline.span.clone()).filter(|_| json.frames.is_empty())?;
    (json.end == cut.end && shape(old) == shape(next)).then_some(old)
}

/// Where the closing brackets start, if the model closed its list at the cut and `next` has more.
pub fn closed_early(cut: &Cut, next: &str) -> Option<usize> {
    let old = like_whole_value(cut, next)?;
    let is_list = match member(inside(old)) {
        // One object after another may be two records, unless it only wraps the list.
        Some((_, list)) => cut.primed && after_value(list).is_some_and(|rest| rest == "}"),
        None => cut.primed || (cut.breaks_before(next) == 0 && cut.outline.format.is_data()),
    };
    let elements = old.trim_end_matches(['}', ' ', '\n', '\r']).strip_suffix(']')?.trim_ascii_end();
    (is_list && elements.ends_with('}')).then(|| cut.outline.span.start + elements.len())
}

/// Follows the start of a chunk down the containers that are open at the cut.
struct Walk<'a> {
    cut: &'a Cut<'a>,
    json: &'a Json,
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
        let in_number = self.cut.text.ends_with(|c: char| c.is_ascii_digit() || ".-".contains(c));
        let is_open = depth + 1 < self.json.frames.len() || self.json.in_item() || in_number;
        self.json.frames[depth].items().next().filter(|_| is_open)
    }

    /// Whether `new`, though it may stand at the cut, looks like an outer container and not like
    /// the elements before it.
    fn looks_reopened(&self, new: &str) -> bool {
        let frames = &self.json.frames;
        let new_shape @ (brackets, key) = &shape(new);
        let is_like = |start: usize| shape(self.text(start)) == *new_shape;
        let has_key = |frame: &Frame| frame.items().any(|item| self.text(item).starts_with(key));
        let is_outer = |frame: &Frame| {
            is_like(frame.start)
                || (!frame.is_array && brackets == b"{" && !key.is_empty() && has_key(frame))
        };
        let array = frames.last().filter(|top| top.is_array && top.count > 0);
        if !frames.iter().any(is_outer) || array.is_some_and(|array| array.items().any(is_like)) {
            return false;
        }
        stands_alone(new).unwrap_or_else(|| {
            array.is_some_and(|array| self.cut.primed || array.count > 2 || !key.is_empty())
        })
    }

    /// The join if `new` is the container at `depth`, opened again.
    fn reopen<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let frame = self.json.frames.get(depth)?;
        let first = new.strip_prefix(if frame.is_array { '[' } else { '{' })?.trim_ascii_start();
        let (old, mut again) = (self.text(frame.start), solid(new));
        if frame.count > 0
            && old.len() < words::LINE
            && solid(old).all(|it| again.next() == Some(it))
        {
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
    fn whole<'n>(&self, new: &'n str) -> Option<Splice<'n>> {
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
    fn string<'n>(&self, new: &'n str) -> Option<Splice<'n>> {
        let start = self.json.token_start;
        let is_alike = prose::whole_words(words::shared(self.text(start), new)) > 0;
        (self.json.in_string() && is_alike).then(|| Splice::new(start, new, Rule::Restart))
    }

    /// The join if `new` is a later version of one of the latest elements of the array at `depth`.
    fn element<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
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
    fn members<'n>(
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

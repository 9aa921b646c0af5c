//! Seams in JSON: a restarted element or member, a reopened container, a lost comma.

use super::json_text::{after_value, identity, inside, member, shape, value};
use super::json_walk::{Walk, is_keyed};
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

/// Whether the latest elements of `array` start with a member such as `id`.
fn has_identifiers(cut: &Cut, array: &Frame) -> bool {
    array.items().any(|start| rows::is_identifier(identity(&cut.text[start..]).0))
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

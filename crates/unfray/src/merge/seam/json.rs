//! Seams in JSON: a restarted element or member, a reopened container, a lost comma.

use super::overlap::solid;
use super::repeat::Verdict;
use super::{Cut, Splice, rows};
use crate::merge::outline::{Expect, Frame, Json};
use crate::merge::{Rule, words};

/// How many faults there are soon after the seam if `gap` and `rest` follow the text.
pub fn flaws(json: &Json, gap: &str, rest: &str) -> usize {
    json.faults_in([gap, words::head(rest, words::LINE)])
}

/// The length of the value, or key, that `text` starts with; `None` if it is cut.
fn value_len(text: &str) -> Option<usize> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    for (at, byte) in words::head(text, 16 * words::LINE).bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' => depth += 1,
            b',' | b'}' | b']' | b' ' | b'\n' | b'\r' if depth == 0 => return Some(at),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        if depth == 0 && !quoted && matches!(byte, b'"' | b'}' | b']') {
            return Some(at + 1);
        }
    }
    None
}

/// The value that `text` starts with, or `None` if it is cut.
fn value(text: &str) -> Option<&str> {
    value_len(text).map(|len| &text[..len])
}

/// The key that `text` starts with, quotes included, and all that follows its colon.
fn member(text: &str) -> Option<(&str, &str)> {
    let key = value(text).filter(|key| key.starts_with('"'))?;
    let rest = text[key.len()..].trim_ascii_start().strip_prefix(':')?;
    Some((key, rest.trim_ascii_start()))
}

/// What follows the opening bracket that `text` starts with.
fn inside(text: &str) -> &str {
    text[1..].trim_ascii_start()
}

/// What follows the value that `text` starts with, and its comma.
fn after_value(text: &str) -> Option<&str> {
    let rest = text[value_len(text)?..].trim_ascii_start();
    Some(rest.strip_prefix(',').unwrap_or(rest).trim_ascii_start())
}

/// What tells an element from its siblings: the name and value of its first member, the first
/// element of an array, or the scalar itself. The value is `None` if it is cut.
fn identity(element: &str) -> (&str, Option<&str>) {
    match element.as_bytes().first() {
        Some(b'{') => member(inside(element)).map_or(("", None), |(key, rest)| (key, value(rest))),
        Some(b'[') => ("[", value(inside(element))),
        _ => ("", value(element)),
    }
}

fn alike(a: &str, b: &str) -> bool {
    solid(a).eq(solid(b))
}

/// Whether an element that equals one of the latest of `array` must be a repeat of it.
fn is_keyed(cut: &Cut, array: &Frame) -> bool {
    let elements: Vec<_> = array.items().map(|start| &cut.text[start..]).collect();
    let keys: Vec<_> = elements.iter().filter_map(|element| identity(element).1).collect();
    let Some(last) = elements.first() else { return false };
    match last.as_bytes()[0] {
        b'{' => rows::tell_apart(identity(last).0, &keys, value(last).unwrap_or(last)),
        b'[' => rows::are_distinct(&keys) && value(last).is_some_and(|row| row.contains('"')),
        _ => {
            rows::are_distinct(&keys)
                && keys.first().is_some_and(|key| {
                    words::count(key) >= 3 || keys.len() >= 4 && key.starts_with('"')
                })
        }
    }
}

/// What an overlap from `start` shows, if it begins with an element or member.
pub fn on_items(cut: &Cut, json: &Json, start: usize) -> Option<Verdict> {
    let start = cut.end - cut.content()[start..].trim_start_matches([',', ' ', '\n', '\r']).len();
    let (depth, frame, repeated) =
        json.frames.iter().enumerate().rev().find_map(|(depth, frame)| {
            Some((depth, frame, frame.items().position(|item| item == start)? + 1))
        })?;
    let piece = &cut.content()[start..];
    let is_cut = depth + 1 < json.frames.len() || json.in_item();
    let elements: Vec<_> = frame.items().filter_map(|start| value(&cut.text[start..])).collect();
    Some(match repeated {
        _ if !piece.contains(char::is_alphanumeric) => Verdict::Real,
        _ if !frame.is_array || cut.primed => Verdict::Repeat,
        1 if is_cut => Verdict::repeat_if(words::count(piece) >= 2),
        // The digits may be the first half of one number.
        1 if piece.bytes().all(|byte| byte.is_ascii_digit()) && cut.gap().is_empty() => {
            Verdict::Real
        }
        1 => Verdict::repeat_if(is_keyed(cut, frame)),
        _ => Verdict::repeat_if(
            rows::are_distinct(&elements) && (piece.contains('"') || elements.len() >= 4)
                || is_keyed(cut, frame),
        ),
    })
}

/// The join for a chunk that does not carry on from the very character of the cut.
pub fn resume<'n>(cut: &Cut, json: &Json, next: &'n str) -> Option<Splice<'n>> {
    let start = next.trim_ascii_start();
    if json.frames.is_empty() {
        return reopened_after_end(cut, start);
    }
    let gap = if cut.loose && json.in_string() { "" } else { cut.gap() };
    let fits = flaws(json, gap, words::head(next, 256)) == 0;
    let walk = Walk { cut, json };
    let depths = 0..json.frames.len();
    let found = match start.as_bytes().first()? {
        b'{' | b'[' if fits && !walk.breaks_pattern(start) => {
            walk.element(json.frames.len() - 1, start).filter(|_| json.expect == Expect::Item)
        }
        b'{' | b'[' => (depths.clone().rev().find_map(|depth| walk.element(depth, start)))
            .or_else(|| depths.clone().find_map(|depth| walk.reopen(depth, start))),
        b'"' if fits && json.expect != Expect::Item => None,
        b'"' => depths.rev().find_map(|depth| match json.frames[depth].is_array {
            true => walk.element(depth, start).filter(|_| !fits),
            false => walk
                .members(depth, start, false)
                .filter(|_| !fits || depth + 1 == json.frames.len()),
        }),
        _ => None,
    };
    if found.is_some() || fits {
        return found
            .or_else(|| (gap != cut.gap()).then(|| Splice { keep: cut.end, ..cut.plain(next) }));
    }
    let faults = |gap| flaws(json, gap, words::head(next, 256));
    let is_whole = json.expect == Expect::Comma && !json.in_item() && json.faults == 0;
    if is_whole && start.starts_with(['{', '[', '"']) && faults(",") == 0 {
        let glue = format!(",{}", cut.gap());
        return Some(Splice { glue, ..Splice::new(cut.end, next, Rule::LostSeparator) });
    }
    (flaws(json, gap, words::head(next, 16)) > 0 && json.faults == 0).then(|| cut.doubt(next))
}

/// The join for a second array of like elements, when the model had closed the first at the cut.
fn reopened_after_end<'n>(cut: &Cut, start: &'n str) -> Option<Splice<'n>> {
    let old = &cut.content()[cut.outline.span.start..];
    let body = old.strip_suffix(']').filter(|_| old.starts_with('[') && start.starts_with('['))?;
    let (key, new_key) = (identity(inside(old)).0, identity(inside(start)).0);
    // Arrays on lines of their own, with nothing else said, are JSON Lines.
    let is_more = key.starts_with('"')
        && key == new_key
        && (cut.primed
            || cut.mid_line()
                && start.len() == start.trim_start().len()
                && cut.outline.format.is_data());
    let keep = cut.outline.span.start + body.trim_ascii_end().len();
    is_more.then(|| Splice {
        glue: ",".into(),
        ..Splice::new(keep, &start[1..], Rule::ReopenedContainer)
    })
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

    /// Where the item starts that is unfinished in the container at `depth`.
    fn open_item(&self, depth: usize) -> Option<usize> {
        let is_innermost = depth + 1 == self.json.frames.len();
        let in_number =
            self.cut.text.ends_with(|c: char| c.is_ascii_digit() || c == '.' || c == '-');
        let is_open = !is_innermost || self.json.in_item() || in_number;
        self.json.frames[depth].items().next().filter(|_| is_open)
    }

    /// Whether `new`, though it may stand at the cut, looks like an outer container and not like
    /// the elements before it.
    fn breaks_pattern(&self, new: &str) -> bool {
        let shape = |text: &str| -> (Vec<u8>, String) {
            let brackets: Vec<_> =
                solid(words::head(text, 256)).take_while(|byte| b"[{".contains(byte)).collect();
            let rest = text.trim_start_matches(['[', '{', ' ', '\n', '\r', '\t']);
            (brackets, member(rest).map_or("", |(key, _)| key).into())
        };
        let Some(top) = self.json.frames.last() else { return false };
        let new_shape = shape(new);
        let is_like = |start: usize| shape(self.text(start)) == new_shape;
        let names = |frame: &Frame| {
            !frame.is_array
                && new_shape.0 == b"{"
                && frame.items().any(|item| self.text(item).starts_with(&new_shape.1))
        };
        let is_outer = !new_shape.1.is_empty() && self.json.frames.iter().any(names)
            || self.json.frames.iter().any(|frame| is_like(frame.start));
        let has_siblings = top.is_array && top.count > 0;
        // With no sibling to go by, the brackets tell: nested, `new` would leave the outer ones open.
        let stands_alone =
            || after_value(new).is_some_and(|rest| rest.is_empty() || rest.starts_with('`'));
        is_outer
            && !(has_siblings && top.items().any(is_like))
            && (has_siblings && top.count > 1 && new_shape.0[0] == b'['
                || stands_alone()
                || self.cut.primed && has_siblings)
    }

    /// The join if `new` is the container at `depth`, opened again.
    fn reopen<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let frame = self.json.frames.get(depth)?;
        if !new.starts_with(if frame.is_array { '[' } else { '{' }) {
            return None;
        }
        let first = inside(new);
        let splice = match frame.is_array {
            true => self.element(depth, first).or_else(|| self.append(depth, first)),
            false => self.members(depth, first, true),
        };
        splice.map(|splice| splice.by(Rule::ReopenedContainer))
    }

    /// The join if `new` is a later version of one of the latest elements of the array at `depth`.
    fn element<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let array = self.json.frames.get(depth).filter(|frame| frame.is_array)?;
        let (name, key) = identity(new);
        let open = self.open_item(depth);
        let is_version = |start: &usize| {
            let old = self.text(*start);
            match identity(old) {
                _ if old.as_bytes().first() != new.as_bytes().first() => false,
                (old_name, Some(old_key)) if Some(*start) == open => {
                    old_name == name && key.is_some_and(|key| alike(key, old_key))
                }
                // Cut in its first value, or before it.
                (old_name, None) if Some(*start) == open => match old.as_bytes()[0] {
                    b'"' => {
                        words::shared(old, new).contains(' ')
                            || words::shared(old, new).len() + 1 >= old.len()
                    }
                    _ => old_name == name || old_name.is_empty(),
                },
                _ => {
                    value(old).zip(value(new)).is_some_and(|(old, new)| alike(old, new))
                        && (self.cut.primed || open.is_some() || is_keyed(self.cut, array))
                }
            }
        };
        let first = self.cut.text.len() - inside(self.text(array.start)).len();
        let start = array.items().find(is_version).or(Some(first).filter(|first| {
            array.count > 0
                && is_version(first)
                && is_keyed(self.cut, array)
                && 2 * new.len() >= self.text(*first).len()
        }))?;
        // The element may be a wrapper around a list that goes on, and then what it has must stay.
        let deeper = Some(start)
            .filter(|start| Some(*start) == open && new.starts_with('{'))
            .and_then(|_| self.reopen(depth + 1, new));
        let continues_list = deeper.filter(|splice| {
            self.json.frames[depth + 1..].iter().any(|frame| {
                frame.is_array
                    && splice.keep > self.cut.text.len() - inside(self.text(frame.start)).len()
            })
        });
        continues_list.or(Some(Splice::new(start, new, Rule::Restart)))
    }

    /// The join if `new` is members of the object at `depth`, of which the first may be known ones.
    fn members<'n>(&self, depth: usize, mut new: &'n str, reopened: bool) -> Option<Splice<'n>> {
        let object = &self.json.frames[depth];
        let open = self.open_item(depth);
        let first = self.cut.text.len() - inside(self.text(object.start)).len();
        let mut skipped = false;
        loop {
            let (key, rest) = member(new)?;
            let names = |start: &usize| {
                self.text(*start).starts_with(key)
                    || (Some(*start) == open && key.starts_with(self.text(*start).trim_ascii_end()))
            };
            match object.items().chain([first]).find(names) {
                Some(start) if Some(start) == open => {
                    return self.reopen(depth + 1, rest).or(Some(Splice::new(
                        start,
                        new,
                        Rule::Restart,
                    )));
                }
                // A member that comes again is the later version if nothing follows the old one.
                Some(start)
                    if object.items().next() == Some(start)
                        && (skipped
                            || reopened
                            || member(self.text(start))
                                .and_then(|(_, old)| value(old))
                                .zip(value(rest))
                                .is_some_and(|(old, new)| alike(old, new))) =>
                {
                    return Some(Splice::new(start, new, Rule::Restart));
                }
                Some(start) => {
                    let old = member(self.text(start)).and_then(|(_, old)| value(old));
                    // Another value under a known key makes this another object.
                    old.zip(value(rest))
                        .filter(|(old, new)| alike(old, new) || (depth == 0 && reopened))?;
                    (new, skipped) = (after_value(rest)?, true);
                }
                None if skipped || reopened => return self.append(depth, new),
                None => return None,
            }
        }
    }

    /// The join that adds `new` to the container at `depth`, if no item of it is half written.
    fn append<'n>(&self, depth: usize, new: &'n str) -> Option<Splice<'n>> {
        let frame = &self.json.frames[depth];
        let is_like =
            |start| self.text(start).starts_with(['{', '[']) == new.starts_with(['{', '[']);
        let is_whole = depth + 1 == self.json.frames.len() && !self.json.in_item();
        if !is_whole
            || new.starts_with([']', '}'])
            || (frame.is_array && !frame.items().all(is_like))
        {
            return None;
        }
        let splice = Splice::new(self.cut.text.len(), new, Rule::Restart);
        Some(match self.json.expect {
            Expect::Comma => Splice { keep: self.cut.end, glue: ", ".into(), ..splice },
            _ => splice,
        })
    }
}

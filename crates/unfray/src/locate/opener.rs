//! Whether a bracket in prose starts data.

use std::ops::Range;

use crate::json::peek::{self, Mark};
use crate::json::quote::Quote;
use crate::text::Input;
use crate::{MAX_DEPTH, Value};

/// Where a bracket stands, from least to most like the place of an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Place {
    InSentence,
    AfterColon,
    LineStart,
    /// First in the reply, a fence or a tag.
    BlockStart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trust {
    /// It counts only if it reads with no guessing, and a failure is not an error.
    Probation,
    /// It is data, whatever is wrong with it.
    Committed,
}

/// The name of the `<tag>` or `[TAG]` that `before` ends with.
pub(super) fn opening_tag(before: &str) -> Option<Range<usize>> {
    let opener = match before.as_bytes().last()? {
        b'>' => b'<',
        b']' => b'[',
        _ => return None,
    };
    let from = before.len().saturating_sub(128);
    let start = from + memchr::memrchr(opener, &before.as_bytes()[from..])? + 1;
    let inside = &before[start..before.len() - 1];
    let name = inside
        .bytes()
        .take_while(|byte| {
            byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b':' | b'|')
        })
        .count();
    let is_tag = match opener {
        b'<' => name > 0 && !inside.contains(['>', '\n']),
        _ => name > 2 && inside.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_'),
    };
    is_tag.then_some(start..start + name)
}

/// `before` without the gap at its end: white space, commas, a list's marker and a `//` comment.
pub(super) fn before_gap(before: &str) -> &str {
    /// A longer line is prose, which keeps the time linear.
    const REACH: usize = 128;
    let is_gap = |c: char| c.is_whitespace() || matches!(c, ',' | '，' | ';');
    let is_marker = |line: &str| {
        let number = line.strip_suffix(['.', ')']).is_some_and(|it| it.parse::<u32>().is_ok());
        number || matches!(line, "-" | "*" | "+" | "•")
    };
    let text = before.trim_end_matches(is_gap);
    if text.ends_with('}') {
        return text;
    }
    let tail = &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..];
    let line = tail.rsplit('\n').next().unwrap_or_default().trim_start();
    let skipped = match line.as_bytes().array_windows().position(|pair| pair == b"//") {
        Some(comment) => line.len() - comment,
        None => line.len() * usize::from(is_marker(line)),
    };
    text[..text.len() - skipped].trim_end_matches(is_gap)
}

/// How far the bracket at `at` is believed, judged by the first token or two after it.
pub(super) fn trust(input: &Input<'_>, at: usize, place: Place) -> Option<Trust> {
    let next = |from| {
        if place > Place::InSentence {
            peek::next_token(input, from)
        } else {
            peek::past_space(input, from)
        }
    };
    let (mut first, mut lists) = (at, 0);
    while let Some((Mark::OpenList, end)) =
        peek::mark(input, first).filter(|_| input.byte(first) != b'(')
    {
        (first, lists) = (next(end), lists + 1);
        if lists > MAX_DEPTH {
            return Some(Trust::Committed);
        }
    }
    let trust = match peek::mark(input, first) {
        Some((Mark::OpenObject, end)) => {
            let key = next(end);
            let key = if input.byte(key) == b'{' { next(key + 1) } else { key };
            object_trust(input, end, key, place)?
        }
        _ => list_trust(input, at, first, place)?,
    };
    // `row["a"]`, `\[`, `x_{}` and the like belong to what they touch.
    let before = input.char_before(at);
    let is_attached = before.is_ascii_alphanumeric()
        || matches!(before, '_' | '^' | '\\' | ']' | ')' | '}' | '$');
    (!is_attached || trust == Trust::Committed || place == Place::BlockStart).then_some(trust)
}

fn object_trust(input: &Input<'_>, inside: usize, key: usize, place: Place) -> Option<Trust> {
    let set_apart = place > Place::InSentence;
    let on_own_line = || input.text[inside..key].contains('\n');
    if input.is_end(key) || peek::ellipsis(input, key).is_some() && on_own_line() {
        return set_apart.then_some(Trust::Committed);
    } else if input.byte(key) == b'}' {
        return Some(if place >= Place::LineStart { Trust::Committed } else { Trust::Probation });
    }
    if place == Place::BlockStart && input.byte(key) == b'"' {
        return Some(Trust::Committed);
    }
    let value = peek::member(input, key);
    if let Some((quote, body)) = Quote::opening(input, key) {
        // `{"a", "b"}` is a set.
        let is_set = || {
            quote.end_on_line(input, body).is_some_and(|end| matches!(input.byte(end), b',' | b'}'))
        };
        return (value.is_some() || set_apart && !is_set()).then_some(Trust::Committed);
    }
    let words_end = || input.skip_chars(key, |c| peek::in_word(c) || c == ' ');
    let spaced_key = || {
        peek::colon(input, words_end())
            .filter(|&end| peek::starts_value(input, peek::past_space(input, end)))
    };
    match value.or_else(|| spaced_key().filter(|_| place >= Place::LineStart)) {
        Some(value) if input.is_end(value) => {
            (place >= Place::LineStart).then_some(Trust::Committed)
        }
        // `{x: x > 0}` is mathematics.
        Some(value)
            if set_apart && (value > key + 3 || peek::starts_value(input, value))
                || on_own_line() =>
        {
            Some(Trust::Committed)
        }
        Some(_) if place == Place::BlockStart => Some(Trust::Committed),
        Some(value) => Some(if Quote::opening(input, value).is_some() {
            Trust::Committed
        } else {
            Trust::Probation
        }),
        None => None,
    }
}

fn list_trust(input: &Input<'_>, at: usize, first: usize, place: Place) -> Option<Trust> {
    /// A bracket that stays open this long is no citation, link or interval.
    const LONG: usize = 64;
    let is_tuple = input.byte(first) == b'(' && peek::starts_value(input, first + 1);
    let is_value = peek::starts_value(input, first) || is_tuple || input.byte(first) == b']';
    if place == Place::InSentence {
        return (is_value && !input.is_end(first)).then_some(Trust::Probation);
    } else if is_tuple
        || is_value
            && (Quote::opening(input, first).is_some() || first > at + 1)
            && input.byte(first) != b']'
    {
        return Some(Trust::Committed);
    }
    let end = (first..first + LONG)
        .find(|&end| matches!(input.byte(end), b']' | b')' | b'\n' | 0))
        .unwrap_or(first + LONG);
    let after = || input.skip_blanks(end + 1);
    let fills_line = match input.byte(end) {
        b']' => input.is_line_end(after()) || matches!(input.byte(after()), b'`' | b'<'),
        byte => byte != b')',
    };
    let is_words = || {
        let head = &input.bytes()[first..end];
        let is_spread = input.text[at..first].contains('\n');
        let has_items = head.contains(&b',') && !head.contains(&b':') && input.byte(end) == b']';
        place == Place::BlockStart && (has_items || is_spread) && fills_line
    };
    match is_value {
        true if fills_line => Some(Trust::Committed),
        true => Some(Trust::Probation),
        false => is_words().then_some(Trust::Committed),
    }
}

/// Whether `list`, which shares its line with prose, is a citation, a check box or a link's text.
pub(super) fn is_prose(input: &Input<'_>, list: Value<'_>) -> bool {
    let span = list.span();
    if input.byte(span.end) == b'(' || list.source() == "[ ]" {
        return true;
    }
    let mut last = 0;
    let ascends = list
        .items()
        .all(|item| item.as_i64().is_some_and(|n| n < 1000 && n > std::mem::replace(&mut last, n)));
    let before = input.text[..span.start].trim_end_matches([' ', '*', '`']);
    let word = before.rsplit(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let is_stated = before.ends_with([':', '=', '：', '是', '为'])
        || input.char_before(span.start) == '`'
        || matches!(
            word,
            "is" | "are"
                | "was"
                | "were"
                | "be"
                | "get"
                | "gives"
                | "returns"
                | "return"
                | "yields"
                | "list"
                | "array"
        );
    (1..=4).contains(&list.len()) && ascends && !is_stated
}

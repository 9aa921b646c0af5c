//! Lookahead: what the next token or two are. Nothing here writes.

use std::ops::Range;

use super::quote::Quote;
use crate::text::{Input, search};

/// A comment longer than this is not looked past, which keeps lookahead linear.
pub(super) const LONGEST_COMMENT: usize = 512;

/// JSON's punctuation, however it is spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Comma,
    Colon,
    OpenObject,
    OpenList,
    CloseObject,
    CloseList,
}

impl Mark {
    pub fn is_closer(self) -> bool {
        matches!(self, Self::CloseObject | Self::CloseList)
    }

    pub fn is_opener(self) -> bool {
        matches!(self, Self::OpenObject | Self::OpenList)
    }
}

/// The punctuation at `at`, and its end.
#[inline]
pub(crate) fn mark(input: &Input<'_>, at: usize) -> Option<(Mark, usize)> {
    let c = input.char(at);
    let mark = match c {
        ',' | ';' | '，' | '、' | '；' | '،' => Mark::Comma,
        ':' | '：' => Mark::Colon,
        '{' | '｛' => Mark::OpenObject,
        '[' | '［' | '(' => Mark::OpenList,
        '}' | '｝' => Mark::CloseObject,
        ']' | '］' | ')' => Mark::CloseList,
        _ => return None,
    };
    Some((mark, at + c.len_utf8()))
}

/// The end of the colon at `at`, or of the `=` or `=>` that stands for one.
#[inline]
pub(crate) fn colon(input: &Input<'_>, at: usize) -> Option<usize> {
    match mark(input, at) {
        Some((Mark::Colon, end)) => Some(end),
        _ => (input.byte(at) == b'=').then(|| at + 1 + usize::from(input.byte(at + 1) == b'>')),
    }
}

/// White space that JSON does not allow, and characters that take no room.
pub(crate) fn is_invisible(c: char) -> bool {
    c.is_whitespace() && !matches!(c, ' ' | '\t' | '\n' | '\r')
        || matches!(c, '\u{feff}' | '\u{200b}'..='\u{200f}' | '\u{2060}')
}

/// Whether `\n`, `\r` or `\t` is spelt out at `at`, as between the tokens of over-escaped JSON.
pub(crate) fn is_escaped_space(input: &Input<'_>, at: usize) -> bool {
    input.byte(at) == b'\\' && matches!(input.byte(at + 1), b'n' | b'r' | b't')
}

/// The next offset that is not white space of any kind.
#[inline]
pub(crate) fn past_space(input: &Input<'_>, mut at: usize) -> usize {
    loop {
        at = search::past_white_space(input.bytes(), at);
        match input.char(at) {
            '\\' if is_escaped_space(input, at) => at += 2,
            '>' if input.starts_line(at) => at += 1,
            c if !c.is_ascii_graphic() && is_invisible(c) => at += c.len_utf8(),
            _ => return at,
        }
    }
}

/// The text that ends the comment which starts at `at`.
#[inline]
pub(crate) fn comment_closer(input: &Input<'_>, at: usize) -> Option<&'static str> {
    match input.byte(at) {
        b'/' if input.byte(at + 1) == b'/' => Some("\n"),
        b'/' if input.byte(at + 1) == b'*' => Some("*/"),
        b'#' => Some("\n"),
        b'<' if input.has(at, "<!--") => Some("-->"),
        _ => None,
    }
}

/// The end of the comment at `at`, looking at `reach` bytes at most. A line break is no part of it.
pub(crate) fn comment_end(
    input: &Input<'_>,
    at: usize,
    closer: &str,
    reach: usize,
) -> Option<usize> {
    let from = at + if closer == "\n" { 1 } else { 2 };
    let limit = from.saturating_add(reach).min(input.len());
    let bytes = &input.bytes()[..limit];
    let found = memchr::memchr_iter(closer.as_bytes()[0], &bytes[from..])
        .find(|found| bytes[from + found..].starts_with(closer.as_bytes()));
    match found {
        Some(found) if closer == "\n" => Some(from + found),
        Some(found) => Some(from + found + closer.len()),
        None => input.is_end(limit).then_some(limit),
    }
}

/// The next offset that is neither white space nor in a comment.
#[inline]
pub(crate) fn next_token(input: &Input<'_>, from: usize) -> usize {
    let mut at = past_space(input, from);
    while let Some(closer) = comment_closer(input, at) {
        match comment_end(input, at, closer, LONGEST_COMMENT)
            .filter(|_| at - from < 2 * LONGEST_COMMENT)
        {
            Some(end) => at = past_space(input, end),
            None => break,
        }
    }
    at
}

/// The end of the `...` or `…` at `at`.
pub(crate) fn ellipsis(input: &Input<'_>, at: usize) -> Option<usize> {
    (input.has(at, "..") || input.has(at, "…"))
        .then(|| input.skip_chars(at, |c| matches!(c, '.' | '…')))
}

pub(crate) fn is_fence(input: &Input<'_>, at: usize) -> bool {
    input.has(at, "```") || input.has(at, "~~~")
}

/// The name in `</name>`, `[/name]` or a special token such as `<|im_end|>` at `at`.
pub(crate) fn closing_tag(input: &Input<'_>, at: usize) -> Option<Range<usize>> {
    let closer = match input.byte(at) {
        b'<' if matches!(input.byte(at + 1), b'/' | b'|') => b'>',
        b'[' if input.byte(at + 1) == b'/' => b']',
        _ => return None,
    };
    let end = input.skip(at + 2, |byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b':' | b'|' | b'.')
    });
    (end > at + 2 && input.byte(end) == closer).then_some(at + 2..end)
}

/// Whether `word` is `true`, `false` or `null`, or the start of one.
pub(crate) fn may_start_literal(word: &str) -> bool {
    ["true", "false", "null"].iter().any(|whole| whole.starts_with(word))
}

pub(crate) fn in_word(c: char) -> bool {
    // The range holds the accents and signs of most scripts, which are no letters by themselves.
    c.is_alphanumeric() || matches!(c, '_' | '$' | '-' | '.' | '@' | '\u{300}'..='\u{1fff}')
}

/// The end of the key at `at`, if it is a quoted text on one line, or one word.
pub(crate) fn key_end(input: &Input<'_>, at: usize) -> Option<usize> {
    match Quote::opening(input, at) {
        Some((quote, body)) => quote.end_on_line(input, body),
        None => Some(input.skip_chars(at, in_word)).filter(|&end| end > at),
    }
}

/// Where the value starts, if a key and a colon start at `at`. The reply's end fits anywhere.
pub(crate) fn member(input: &Input<'_>, at: usize) -> Option<usize> {
    let mut end = key_end(input, at)?;
    // A word that lost only its opening quote.
    end += usize::from(input.byte(end) == b'"' && input.byte(end + 1) == b':');
    let after = next_token(input, end);
    if input.is_end(after) {
        return Some(after);
    }
    let is_quoted = Quote::opening(input, at).is_some();
    let value = colon(input, after)
        .filter(|&end| !input.has(end, "//") && (is_quoted || input.byte(after) != b'='))?;
    Some(past_space(input, value))
}

/// Whether a value other than bare words starts at `at`.
pub(crate) fn starts_value(input: &Input<'_>, at: usize) -> bool {
    let digit_at = |at| input.byte(at).is_ascii_digit();
    match input.byte(at) {
        b'0'..=b'9' | b'{' | b'[' => true,
        b'-' | b'.' | b'+' => digit_at(at + 1) || input.is_end(at + 1),
        byte if byte.is_ascii_alphabetic() => {
            let end = input.skip_chars(at, in_word);
            let word = &input.text[at..end];
            super::bare::literal(word).is_some() || input.is_end(end) && may_start_literal(word)
        }
        _ => {
            input.is_end(at)
                || Quote::opening(input, at).is_some()
                || matches!(input.char(at), '−' | '｛' | '［')
        }
    }
}

/// Whether a quoted key, a colon and a value start at `at`: hardly ever prose.
pub(crate) fn starts_plain_member(input: &Input<'_>, at: usize) -> bool {
    Quote::opening(input, at).is_some()
        && member(input, at).is_some_and(|value| starts_value(input, value))
}

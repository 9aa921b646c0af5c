//! The plainest forms of the commonest slips, which the strict loop reads without leaving it.
//! Each gives just what the general repair would, and declines whatever needs lookahead.

use std::ops::Range;

use super::{bare, quote};
use crate::Rule;
use crate::tape::Tag;
use crate::text::search;

/// A token that needed a repair: the rule, its text, and its end.
type Slip = (Rule, Range<usize>, usize);

#[inline(always)]
fn word_end(bytes: &[u8], at: usize) -> usize {
    at + bytes[at..]
        .iter()
        .take_while(|byte| byte.is_ascii_alphanumeric() || **byte == b'_')
        .count()
}

/// `'key':` or `key:` at `at`. The end is the colon's offset.
#[inline]
pub(super) fn key(bytes: &[u8], at: usize) -> Option<Slip> {
    let (rule, text, end) = match *bytes.get(at)? {
        b'\'' => single_quoted(bytes, at)?,
        byte if byte.is_ascii_alphabetic() => {
            let end = word_end(bytes, at);
            (Rule::BareKey, at..end, end)
        }
        _ => return None,
    };
    (bytes.get(end) == Some(&b':')).then_some((rule, text, end))
}

/// `'text'`, `True`, `False` or `None` at `at`, with a comma or a line break after it.
#[inline]
pub(super) fn value(text: &str, at: usize) -> Option<(Tag, Slip)> {
    let bytes = text.as_bytes();
    match *bytes.get(at)? {
        b'\'' => single_quoted(bytes, at)
            .filter(|slip| quote::plainly_closes(bytes, slip.2 - 1))
            .map(|slip| (Tag::String, slip)),
        b'A'..=b'Z' => {
            let end = word_end(bytes, at);
            let tag = bare::literal(&text[at..end])
                .filter(|_| matches!(bytes.get(end), Some(b',' | b'\n')))?;
            Some((tag, (Rule::Literal, at..end, end)))
        }
        _ => None,
    }
}

#[inline(always)]
fn single_quoted(bytes: &[u8], at: usize) -> Option<Slip> {
    let end = search::string_stop(bytes, at + 1, b'\'');
    (bytes.get(end) == Some(&b'\'')).then_some((Rule::QuoteStyle, at + 1..end, end + 1))
}

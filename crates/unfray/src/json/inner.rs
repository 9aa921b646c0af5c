//! Quotes inside a string that were not escaped, and closing quotes that are missing.
//!
//! A quote ends its string if what follows continues the container. That alone would end
//! `"Answer "yes", "no": fine"` early, so once a string is known to hold inner quotes, a quote that
//! closes an inner quotation is only a fallback. It is taken if no better end turns up on the same
//! line, within a fixed reach, so no byte is read more than a fixed number of times.

use std::ops::Range;

use super::string::OpenString;
use super::{Run, peek};
use crate::Rule;
use crate::tape::Tag;
use crate::text::{Step, search};

/// How far past a fallback a better end is looked for.
pub(super) const REACH: usize = 512;

pub(super) const UNCLEAR_END: &str =
    "it is unclear where this string ends; escape the quotes inside it";

/// What the inner quotes so far say about the next one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InnerQuotes {
    pub any: bool,
    /// One has opened a quotation that none has closed.
    pub open: bool,
    /// One neither opened nor closed a quotation, so perhaps it did end the string.
    pub stray: bool,
    /// The brackets open within the string, counted up to `counted`.
    pub brackets: usize,
    pub counted: usize,
    /// A closer that nothing in the string opened has come since the last inner quote.
    pub unopened_closer: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Fallback {
    /// Empty if the closing quote is missing.
    pub quote: Range<usize>,
    /// The string has no single reading if it ends here.
    pub ambiguous: bool,
}

impl OpenString {
    /// The brackets open within the string at `at`.
    pub fn brackets_at(&mut self, bytes: &[u8], at: usize) -> usize {
        let inner = &mut self.inner;
        let bracket_from = |from| search::any_of(&bytes[..at], from, *b"[]{}()");
        let mut next = bracket_from(inner.counted);
        while next < at {
            match bytes[next] {
                b'{' | b'[' | b'(' => inner.brackets += 1,
                b'}' | b']' if inner.brackets == 0 => inner.unopened_closer = true,
                _ => inner.brackets = inner.brackets.saturating_sub(1),
            }
            next = bracket_from(next + 1);
        }
        inner.counted = inner.counted.max(at);
        inner.brackets
    }
}

impl Run<'_, '_> {
    pub(super) fn meet_inner_quote(&mut self, quote: Range<usize>, goes_on: bool) -> Step {
        let (input, bytes) = (self.input, self.input.bytes());
        let opens = self.opens_quotation(&quote);
        let is_apostrophe = input.is_apostrophe(quote.start);
        if !self.parser.string.inner.any && !opens && self.offers_another(quote.end) {
            return self.invalid(
                self.parser.string.start..quote.end,
                "wanted one value, found a choice of several",
            );
        }
        let lost_end = if opens && self.parser.string.fallback.is_none() {
            self.end_before_sibling(quote.start)
        } else {
            None
        };
        input.settled()?;
        let string = &mut self.parser.string;
        if string.fallback.is_none() {
            let (ambiguous, end) = match lost_end {
                Some(end) => (string.inner.stray, Some(end..end)),
                None => (false, goes_on.then(|| quote.clone())),
            };
            if let Some(end) = end.filter(|end| string.brackets_at(bytes, end.start) == 0) {
                string.fallback = Some(Fallback { quote: end, ambiguous });
            }
        }
        if !is_apostrophe {
            string.brackets_at(bytes, quote.start);
            let inner = &mut string.inner;
            // Within a quotation, only a quote between a gap and a word opens another.
            let before = input.char_before(quote.start);
            let reopens = before.is_ascii()
                && !before.is_alphanumeric()
                && input.char(quote.end).is_alphanumeric();
            let opens = opens && (!inner.open || reopens);
            inner.stray |= !opens && !inner.open;
            (inner.any, inner.open, inner.unopened_closer) = (true, opens, false);
        }
        self.keep_inner_quote(quote)
    }

    pub(super) fn keep_inner_quote(&mut self, quote: Range<usize>) -> Step {
        self.input.settled()?;
        self.parser.string.cursor = quote.end;
        self.tape.repair(Rule::InnerQuote, quote);
        Ok(())
    }

    /// Whether the text goes on at `at` as after the first string of `"a" or "b"`.
    fn offers_another(&self, at: usize) -> bool {
        [" or \"", " | \"", "|\"", " / \"", " || \""].iter().any(|gap| self.input.has(at, gap))
    }

    /// Whether the characters around an inner quote are those of an opening one.
    pub(super) fn opens_quotation(&self, quote: &Range<usize>) -> bool {
        let (before, after) = (self.input.char_before(quote.start), self.input.char(quote.end));
        quote.start == self.parser.string.body
            || before.is_whitespace()
            || matches!(before, '(' | '[' | '{' | '=' | ':' | ',' | '`')
            || !before.is_ascii_digit()
                && !after.is_whitespace()
                && !matches!(after, ',' | '.' | ';' | ')' | '}' | ']' | ':')
    }

    /// Where the string would end, had it lost its closing quote and run into the sibling at `at`.
    fn end_before_sibling(&self, at: usize) -> Option<usize> {
        let (input, string) = (self.input, &self.parser.string);
        let body = &input.text[string.body..at];
        let before_openers = body.trim_end_matches([' ', '\t', '\r', '\n', '{', '[']);
        let Some(mut text) = before_openers.strip_suffix([',', '，']) else {
            if self.lines_up_with_own_line(at) && peek::starts_plain_member(input, at) {
                return Some(string.body + body.trim_end().len());
            }
            // `"a" or so "key": 1` must not pass as one string either.
            return (string.inner.stray && peek::starts_plain_member(input, at)).then_some(at);
        };
        let closers = text.len() - text.trim_end_matches([' ', '\t', '\r', '\n', '}', ']']).len();
        let mut open = self.tape.open_containers().map(|container| container.tag());
        let tail = &text[text.len() - closers..];
        let closes = |c| open.next() == Some(if c == '}' { Tag::Object } else { Tag::Array });
        let in_object = if tail.chars().filter(|c| !c.is_whitespace()).all(closes) {
            text = &text[..text.len() - closers];
            open.next()? == Tag::Object
        } else {
            self.tape.in_object()
        };
        let openers = body[before_openers.len()..].trim();
        let is_sibling = match openers.chars().next_back() {
            Some(_) if in_object => false,
            Some('{') => peek::starts_plain_member(input, at),
            None if in_object => peek::starts_plain_member(input, at),
            _ => !string.inner.any,
        };
        is_sibling.then_some(string.body + text.len())
    }

    /// Whether `at` starts a line that is indented just like the one on which the string starts.
    fn lines_up_with_own_line(&self, at: usize) -> bool {
        let (text, start) = (self.input.text, self.parser.string.start);
        self.input.starts_line(at) && {
            // Keys are short, so the line's start is near, unless all is on one line.
            let near = &text[text.floor_char_boundary(start.saturating_sub(256))..start];
            let indent = &text[crate::text::line_start(text, at)..at];
            let own_line = near.rsplit_once('\n').and_then(|(_, line)| line.strip_prefix(indent));
            !indent.is_empty() && own_line.is_some_and(|key| key.starts_with('"'))
        }
    }

    pub(super) fn fall_back(&mut self) -> Step {
        self.input.settled()?;
        let Some(Fallback { quote, ambiguous }) = self.parser.string.fallback.take() else {
            return Ok(());
        };
        if ambiguous {
            return self.invalid(self.parser.string.start..quote.end, UNCLEAR_END);
        }
        self.forget_repairs_from(quote.start);
        self.close_string(quote)
    }
}

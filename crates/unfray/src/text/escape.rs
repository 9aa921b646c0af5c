//! Backslash escapes, and the backslashes that only look like them.

use std::ops::Range;

use super::{latex, path};
use crate::{Repair, Rule};

/// How the backslashes of one string are read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    /// Every valid escape is an escape, even in LaTeX or a path.
    pub strict: bool,
    /// YAML's further escapes, such as `\e` and `\x41`, are valid.
    pub yaml: bool,
}

/// Decodes the escapes of one string.
pub(crate) struct Decoder<'a> {
    /// The text between the quotes, which tells what a backslash in it means.
    pub body: &'a str,
    /// Where the body starts in the reply.
    pub offset: usize,
    pub dialect: Dialect,
    pub out: &'a mut String,
    pub repairs: &'a mut Vec<Repair>,
}

impl Decoder<'_> {
    /// Writes out `range` of the body. Gives where it stopped, which an escape may carry further.
    pub fn decode(&mut self, range: Range<usize>) -> usize {
        let mut from = range.start;
        while from < range.end {
            let at = super::search::any_of(&self.body.as_bytes()[..range.end], from, [b'\\'; 3]);
            self.out.push_str(&self.body[from..at]);
            from = if at < range.end { self.backslash(at) } else { at };
        }
        from
    }

    /// Writes out the backslash at `at` with what it governs, and gives the offset after that.
    #[inline]
    pub fn backslash(&mut self, at: usize) -> usize {
        let byte = |at: usize| self.body.as_bytes().get(at).copied().unwrap_or(0);
        match (byte(at + 1), byte(at + 2)) {
            (b'"', _) => self.put('"', at + 2),
            // No command or file name goes on like this, and most line breaks do.
            (b'n', b'A'..=b'Z' | b' ' | b'\\' | b'-' | 0) => self.put('\n', at + 2),
            _ => self.doubtful_backslash(at),
        }
    }

    #[inline(never)]
    fn doubtful_backslash(&mut self, at: usize) -> usize {
        if !self.dialect.strict {
            if let Some(end) = path::end(self.body, at) {
                return self.keep(Rule::WindowsPath, at..end);
            }
            if let Some(end) = latex::end(self.body, at, self.dialect.yaml) {
                return self.keep(Rule::Latex, at..end);
            }
        }
        let letter = self.body.as_bytes().get(at + 1).copied().unwrap_or(0);
        if let Some(c) =
            json_escape(letter).or_else(|| yaml_escape(letter).filter(|_| self.dialect.yaml))
        {
            return self.put(c, at + 2);
        }
        let digits = match letter {
            b'u' => 4,
            b'x' if self.dialect.yaml => 2,
            b'U' if self.dialect.yaml => 8,
            b'\'' | b'_' | b'`' => {
                self.note(Rule::NeedlessEscape, at..at + 1);
                return at + 1;
            }
            _ => 0,
        };
        match self.hex(at + 2, digits) {
            Some(code) => self.code_point(code, at..at + 2 + digits),
            None => self.keep(Rule::InvalidEscape, at..at + 1),
        }
    }

    fn code_point(&mut self, code: u32, span: Range<usize>) -> usize {
        if let Some(c) = char::from_u32(code) {
            return self.put(c, span.end);
        }
        let low =
            self.body[span.end..].starts_with("\\u").then(|| self.hex(span.end + 2, 4)).flatten();
        if let (0xd800..0xdc00, Some(low @ 0xdc00..0xe000)) = (code, low) {
            return self.code_point(
                0x10000 + ((code - 0xd800) << 10) + (low - 0xdc00),
                span.start..span.end + 6,
            );
        }
        self.note(Rule::LoneSurrogate, span.clone());
        self.put(char::REPLACEMENT_CHARACTER, span.end)
    }

    fn hex(&self, at: usize, digits: usize) -> Option<u32> {
        let text = self.body.get(at..at + digits).filter(|text| !text.starts_with('+'))?;
        u32::from_str_radix(text, 16).ok()
    }

    #[inline]
    fn put(&mut self, c: char, next: usize) -> usize {
        self.out.push(c);
        next
    }

    fn keep(&mut self, rule: Rule, span: Range<usize>) -> usize {
        self.out.push_str(&self.body[span.clone()]);
        self.note(rule, span.clone());
        span.end
    }

    fn note(&mut self, rule: Rule, span: Range<usize>) {
        self.repairs.push(Repair::new(rule, self.offset + span.start..self.offset + span.end));
    }
}

fn json_escape(letter: u8) -> Option<char> {
    Some(match letter {
        b'"' | b'\\' | b'/' => char::from(letter),
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        _ => return None,
    })
}

fn yaml_escape(letter: u8) -> Option<char> {
    Some(match letter {
        b' ' | b'\t' => char::from(letter),
        b'0' => '\0',
        b'a' => '\u{7}',
        b'v' => '\u{b}',
        b'e' => '\u{1b}',
        b'N' => '\u{85}',
        b'_' => '\u{a0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        _ => return None,
    })
}

/// How much of `body`, the start of a string, can be decoded without knowing what follows.
pub(crate) fn decided_len(body: &str, from: usize) -> usize {
    /// Longer than any LaTeX command and most paths.
    const LONGEST_DOUBT: usize = 96;
    let bytes = body.as_bytes();
    let word =
        bytes[from..].iter().rev().take(LONGEST_DOUBT).take_while(|byte| **byte != b' ').count();
    let word_start = body.len() - word;
    let mut at = from;
    while let Some(found) = memchr::memchr(b'\\', &bytes[at..]) {
        at += found;
        let rest = &bytes[at + 1..];
        let in_doubt = match rest {
            [] => true,
            [b'"' | b'/' | b'\\', ..] => false,
            // The first half of a surrogate pair waits for the second.
            _ if is_high_half(rest) => rest.len() < 11,
            [b'u', ..] => rest.len() < 5,
            _ => at >= word_start && (latex::may_start(rest) || path::has_root(body, at)),
        };
        if in_doubt {
            return at;
        }
        at += 2;
    }
    body.len()
}

/// The length of `body`, a string that was cut, without an escape that the cut went through.
pub(crate) fn whole_escapes_len(body: &str) -> usize {
    let bytes = body.as_bytes();
    let (mut at, mut high_half) = (0, None);
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let pair_start = high_half.filter(|_| found == 4);
        at += found;
        match &bytes[at + 1..] {
            [] => return pair_start.unwrap_or(at),
            [b'u', digits @ ..] if digits.len() < 4 && digits.iter().all(u8::is_ascii_hexdigit) => {
                return pair_start.unwrap_or(at);
            }
            rest => high_half = is_high_half(rest).then_some(at),
        }
        at += 2;
    }
    high_half.filter(|start| start + 6 == body.len()).unwrap_or(body.len())
}

/// Whether `rest`, after a backslash, spells the first half of a surrogate pair.
fn is_high_half(rest: &[u8]) -> bool {
    matches!(rest, [b'u', b'd' | b'D', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..])
}

/// Whether `body` ends in a Windows path and its last backslash.
pub(crate) fn ends_in_path(body: &str) -> bool {
    let from = body.len().saturating_sub(path::LONGEST);
    let first = memchr::memchr_iter(b'\\', &body.as_bytes()[from..])
        .map(|found| from + found)
        .find(|&at| path::has_root(body, at));
    first.is_some_and(|at| path::end(body, at) == Some(body.len()))
}

//! Backslash escapes, and the backslashes that only look like them.

use std::ops::Range;

use super::{latex, path, search};
use crate::{Repair, Rule};

/// How the backslashes of one string are read.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Dialect {
    /// Every valid escape is an escape, even in LaTeX or a path.
    pub strict: bool,
    /// `\x41` and `\U0001f680` are valid, as in Python and YAML.
    pub codes: bool,
    /// YAML's further escapes, such as `\e`, are valid.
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
        // Most strings have no stray backslash, and then few of the others need a second look.
        let (written, listed) = (self.out.len(), self.repairs.len());
        self.out.reserve(range.len());
        self.each_backslash(range.clone(), Self::among_escapes).unwrap_or_else(|| {
            self.out.truncate(written);
            self.repairs.truncate(listed);
            let among_strays = |decoder: &mut Self, at| Some(decoder.among_strays(at));
            self.each_backslash(range.clone(), among_strays).unwrap_or(range.end)
        })
    }

    /// Copies `range`, but lets `write` deal with each backslash and say where to go on.
    #[inline(always)]
    fn each_backslash(
        &mut self,
        range: Range<usize>,
        write: impl Fn(&mut Self, usize) -> Option<usize>,
    ) -> Option<usize> {
        let (bytes, mut from) = (self.body.as_bytes(), range.start);
        while from < range.end {
            if bytes[from] != b'\\' {
                let at = search::next(&bytes[..range.end], from, b'\\');
                self.out.push_str(&self.body[from..at]);
                from = at;
            }
            if from < range.end {
                from = write(self, from)?;
            }
        }
        Some(from)
    }

    /// Writes out the escape at `at`, and gives its end. `None` if the backslash is a stray.
    #[inline(always)]
    fn among_escapes(&mut self, at: usize) -> Option<usize> {
        let bytes = self.body.as_bytes();
        let letter = *bytes.get(at + 1)?;
        if letter == b'"' {
            return Some(self.put('"', at + 2));
        }
        let may_be_text = path::may_have_root(bytes, at) || latex::may_be_command(bytes, at);
        if may_be_text && let Some(end) = self.keep_text(at, false) {
            return Some(end);
        }
        match json_escape(letter) {
            Some(c) => Some(self.put(c, at + 2)),
            None if letter == b'u' => self.by_code(at, 4),
            None => self.other_code(at).or_else(|| self.yaml_escape(at)),
        }
    }

    /// As [`Self::among_escapes`], for those that only YAML has.
    #[inline(never)]
    fn yaml_escape(&mut self, at: usize) -> Option<usize> {
        if !self.dialect.yaml {
            return None;
        } else if self.is_markdown_underscore(at) {
            return Some(self.drop_needless(at));
        }
        let c = yaml_escape(self.body.as_bytes()[at + 1])?;
        self.keep_text(at, false).or_else(|| Some(self.put(c, at + 2)))
    }

    /// Writes out the `\x` or `\U` escape at `at`, if the dialect has those.
    #[inline(never)]
    fn other_code(&mut self, at: usize) -> Option<usize> {
        match self.body.as_bytes().get(at + 1).filter(|_| self.dialect.codes)? {
            b'x' => self.by_code(at, 2),
            b'U' => self.by_code(at, 8),
            _ => None,
        }
    }

    /// Whether the backslash at `at` is that of `snake\_case`, and not YAML's no-break space.
    fn is_markdown_underscore(&self, at: usize) -> bool {
        let (before, after) = self.body.as_bytes().split_at(at);
        after[1] == b'_'
            && before.last().is_some_and(u8::is_ascii_alphabetic)
            && after.get(2).is_some_and(u8::is_ascii_alphanumeric)
            && !self.dialect.strict
    }

    /// Writes out the backslash at `at` with what it governs, and gives the offset after that. The
    /// writer did not double backslashes, so only the everyday escapes are believed.
    #[inline(never)]
    fn among_strays(&mut self, at: usize) -> usize {
        if let Some(end) = self.keep_text(at, true) {
            return end;
        }
        let letter = self.body.as_bytes().get(at + 1).copied().unwrap_or(0);
        let escaped = match letter {
            b'b' | b'f' if !self.dialect.strict => Some(self.keep(Rule::Regex, at..at + 1)),
            b'u' => self.by_code(at, 4),
            b'x' | b'U' => self.other_code(at),
            b'\'' | b'_' | b'`' => Some(self.drop_needless(at)),
            _ => json_escape(letter).map(|c| self.put(c, at + 2)),
        };
        escaped.unwrap_or_else(|| self.keep(Rule::InvalidEscape, at..at + 1))
    }

    /// Writes out the character that `digits` give after the backslash at `at` and its letter.
    #[inline(always)]
    fn by_code(&mut self, at: usize, digits: usize) -> Option<usize> {
        Some(self.code_point(self.hex(at + 2, digits)?, at..at + 2 + digits))
    }

    /// Writes out the path or LaTeX command that starts at the backslash `at`, and gives its end.
    #[inline(never)]
    fn keep_text(&mut self, at: usize, has_strays: bool) -> Option<usize> {
        // No command or file name goes on like this.
        let is_plain = matches!(
            self.body.as_bytes()[at + 1..],
            [b'"', ..] | [b'n'] | [b'n', b'A'..=b'Z' | b' ' | b'\\' | b'-', ..]
        );
        if is_plain || self.dialect.strict {
            None
        } else if let Some(end) = path::end(self.body, at) {
            Some(self.keep(Rule::WindowsPath, at..end))
        } else {
            let end = latex::end(self.body, at, self.dialect.yaml);
            let end =
                end.or_else(|| has_strays.then(|| latex::end_of_unlisted(self.body, at))?)?;
            Some(self.keep(Rule::Latex, at..end))
        }
    }

    #[inline(always)]
    fn code_point(&mut self, code: u32, span: Range<usize>) -> usize {
        match char::from_u32(code) {
            Some(c) => self.put(c, span.end),
            None => self.surrogate(code, span),
        }
    }

    fn surrogate(&mut self, code: u32, span: Range<usize>) -> usize {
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

    /// Without a branch for each digit, since whether it is a letter cannot be predicted.
    #[inline(always)]
    fn hex(&self, at: usize, digits: usize) -> Option<u32> {
        const VALUES: [u8; 256] = {
            let (mut values, mut byte) = ([u8::MAX; 256], 0);
            while byte < 256 {
                if let Some(value) = (byte as u8 as char).to_digit(16) {
                    values[byte] = value as u8;
                }
                byte += 1;
            }
            values
        };
        let values = self.body.as_bytes().get(at..at + digits)?.iter();
        let (code, all) = values
            .map(|&digit| VALUES[usize::from(digit)])
            .fold((0, 0), |(code, all), value| (code << 4 | u32::from(value), all | value));
        (all < 16).then_some(code)
    }

    #[inline(always)]
    fn put(&mut self, c: char, next: usize) -> usize {
        self.out.push(c);
        next
    }

    fn drop_needless(&mut self, at: usize) -> usize {
        self.note(Rule::NeedlessEscape, at..at + 1);
        at + 1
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

#[inline(always)]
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
            [b'x', ..] if rest.len() < 3 => true,
            [b'U', ..] if rest.len() < 9 => true,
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

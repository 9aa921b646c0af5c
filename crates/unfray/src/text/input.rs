//! The reply so far, and how a reader waits for more of it.
//!
//! Every lookahead reads the text as if it were whole, and [`Input`] notes when one runs into the
//! end. A reader decides first, then calls [`Input::settled`], and only then writes. So a decision
//! never depends on where a stream was split.

use std::cell::Cell;

use crate::error::Fault;

/// Why a reader stopped before the end of its value.
#[derive(Debug)]
pub(crate) enum Stop {
    /// What comes next decides, and it has not arrived.
    More,
    Fault(Box<Fault>),
}

impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

pub(crate) struct Input<'a> {
    pub text: &'a str,
    /// No more text will come.
    pub ended: bool,
    /// The provider says that the model stopped by itself, so the reply was not cut.
    pub stopped: bool,
    saw_end: Cell<bool>,
}

impl<'a> Input<'a> {
    pub fn whole(text: &'a str, stopped: bool) -> Self {
        Self { text, ended: true, stopped, saw_end: Cell::new(false) }
    }

    pub fn so_far(text: &'a str) -> Self {
        Self { ended: false, ..Self::whole(text, false) }
    }

    #[inline]
    pub fn bytes(&self) -> &'a [u8] {
        self.text.as_bytes()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.text.len()
    }

    /// Stops the reader if any lookahead has run into an end that is not final.
    #[inline]
    pub fn settled(&self) -> Step {
        if self.saw_end.get() && !self.ended { Err(Stop::More) } else { Ok(()) }
    }

    /// Stops the reader with `fault`, unless more text might clear it.
    #[cold]
    pub fn fail<T>(&self, fault: Box<Fault>) -> Step<T> {
        self.settled()?;
        Err(Stop::Fault(fault))
    }

    #[inline]
    pub fn is_end(&self, at: usize) -> bool {
        let is_end = at >= self.len();
        if is_end {
            self.saw_end.set(true);
        }
        is_end
    }

    /// The byte at `at`, or 0 past the end.
    #[inline]
    pub fn byte(&self, at: usize) -> u8 {
        if self.is_end(at) { 0 } else { self.bytes()[at] }
    }

    /// The character at `at`, or NUL past the end.
    #[inline]
    pub fn char(&self, at: usize) -> char {
        match self.byte(at) {
            ascii @ ..0x80 => char::from(ascii),
            _ => self.text.get(at..).and_then(|rest| rest.chars().next()).unwrap_or('\0'),
        }
    }

    /// The character before `at`, or a line break at the start.
    pub fn char_before(&self, at: usize) -> char {
        self.text[..at].chars().next_back().unwrap_or('\n')
    }

    /// Whether the quote at `at` stands within a word, as in `don't`.
    pub fn is_apostrophe(&self, at: usize) -> bool {
        let quote = self.char(at);
        matches!(quote, '\'' | '’')
            && self.char_before(at).is_alphanumeric()
            && self.char(at + quote.len_utf8()).is_alphabetic()
    }

    #[inline]
    pub fn has(&self, at: usize, expected: &str) -> bool {
        expected.bytes().enumerate().all(|(n, byte)| self.byte(at + n) == byte)
    }

    /// The offset of the first byte from `at` on that fails `test`, or the end.
    #[inline]
    pub fn skip(&self, mut at: usize, test: impl Fn(u8) -> bool) -> usize {
        while !self.is_end(at) && test(self.bytes()[at]) {
            at += 1;
        }
        at
    }

    /// As [`Self::skip`], by characters.
    #[inline]
    pub fn skip_chars(&self, mut at: usize, test: impl Fn(char) -> bool) -> usize {
        while !self.is_end(at) && test(self.char(at)) {
            at += self.char(at).len_utf8();
        }
        at
    }

    /// Skips spaces and tabs.
    #[inline]
    pub fn skip_blanks(&self, at: usize) -> usize {
        self.skip(at, |byte| matches!(byte, b' ' | b'\t'))
    }

    /// Whether the line ends at `at`.
    #[inline]
    pub fn is_line_end(&self, at: usize) -> bool {
        self.is_end(at) || matches!(self.bytes()[at], b'\n' | b'\r')
    }

    /// The offset of the next line feed, or the end.
    #[inline]
    pub fn line_end(&self, at: usize) -> usize {
        let end = super::search::line_feed(self.bytes(), at);
        self.is_end(end);
        end
    }

    /// Whether only blanks stand between the start of the line and `at`.
    pub fn starts_line(&self, at: usize) -> bool {
        let before = self.text[..at].trim_end_matches([' ', '\t', '\u{feff}']);
        before.is_empty() || before.ends_with('\n')
    }
}

//! Lines and their indentation, as Markdown counts them.

use memchr::memmem::Finder;
use memchr::{memchr_iter, memrchr2};

use crate::text::search;

/// One line, without its line break.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from zero.
    pub number: usize,
    /// The byte at which the line starts.
    pub start: usize,
    /// The byte at which the next line starts.
    pub next: usize,
    /// The whole line.
    pub text: &'a str,
    /// The line after its indentation: empty if the line is blank.
    pub content: &'a str,
    /// The column of `content`.
    pub indent: usize,
}

impl<'a> Line<'a> {
    pub fn is_blank(&self) -> bool {
        self.content.is_empty()
    }

    /// The line without its first `columns` columns of indentation.
    pub fn dedent(&self, columns: usize) -> &'a str {
        if self.indent == columns { self.content } else { skip_blanks(self.text, 0, columns).0 }
    }
}

/// The lines of a text, which may end in LF, CRLF or CR.
#[derive(Clone)]
pub(super) struct Lines<'a> {
    text: &'a str,
    at: usize,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, number: 0 }
    }

    /// The lines of a file, whose byte order mark is no part of its first line.
    pub fn of_file(text: &'a str) -> Self {
        Self { at: text.len() - text.trim_start_matches('\u{feff}').len(), ..Self::new(text) }
    }

    /// The lines that are left, up to the byte `end`.
    pub fn until(&self, end: usize) -> Self {
        Self { text: &self.text[..end], ..*self }
    }

    /// The next line that holds `needle`. The lines before it are counted in bulk, not visited.
    pub fn find_holding(&mut self, needle: &Finder) -> Option<Line<'a>> {
        let rest = self.rest().as_bytes();
        let line_start = |at| memrchr2(b'\n', b'\r', &rest[..at]).map_or(0, |end| end + 1);
        let passed = &rest[..needle.find(rest).map_or(rest.len(), line_start)];
        let lone_returns = memchr_iter(b'\r', passed).filter(|at| rest.get(at + 1) != Some(&b'\n'));
        let is_unended = !matches!(passed.last(), None | Some(b'\n' | b'\r'));
        self.number +=
            memchr_iter(b'\n', passed).count() + lone_returns.count() + usize::from(is_unended);
        self.at += passed.len();
        self.next()
    }

    /// The text of the lines that are left.
    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// The byte at which the next line starts.
    pub fn offset(&self) -> usize {
        self.at
    }

    /// The number of the next line.
    pub fn number(&self) -> usize {
        self.number
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Line<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Line<'a>> {
        let (start, number, bytes) = (self.at, self.number, self.text.as_bytes());
        if start == bytes.len() {
            return None;
        }
        let past_spaces = search::past_spaces(bytes, start);
        let end = search::any_of(bytes, past_spaces, [b'\n', b'\r', b'\r']);
        self.at = (end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 }).min(bytes.len());
        self.number += 1;
        let text = &self.text[start..end];
        let spaces = past_spaces - start;
        let (content, indent) = skip_blanks(&text[spaces..], spaces, usize::MAX);
        Some(Line { number, start, next: self.at, text, content, indent })
    }
}

/// Skips spaces and tabs from `column` up to the column `limit`. Gives the rest and its column.
#[inline]
pub(super) fn skip_blanks(text: &str, mut column: usize, limit: usize) -> (&str, usize) {
    let mut skipped = 0;
    for byte in text.bytes() {
        match byte {
            b' ' if column < limit => column += 1,
            b'\t' if column < limit => column += 4 - column % 4,
            _ => break,
        }
        skipped += 1;
    }
    (&text[skipped..], column)
}

//! Replies coming in, and spans going out.

use std::borrow::Cow;
use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::PyString;

/// The text as UTF-8. Each lone surrogate becomes one U+FFFD, so that indexes still hold.
pub fn utf8<'a>(text: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    text.to_str().map(Cow::Borrowed).or_else(|_| {
        let code_points = text.call_method1("encode", ("utf-32", "surrogatepass"))?;
        code_points.call_method1("decode", ("utf-32", "replace"))?.extract().map(Cow::Owned)
    })
}

/// Turns byte offsets into string indexes. Offsets that come nearly in order cost one pass.
pub struct Indexer<'a> {
    text: &'a str,
    byte: usize,
    index: usize,
}

impl<'a> Indexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, byte: 0, index: 0 }
    }

    pub fn index(&mut self, byte: usize) -> usize {
        let byte = self.text.floor_char_boundary(byte);
        if byte >= self.byte {
            self.index += self.text[self.byte..byte].chars().count();
        } else {
            self.index -= self.text[byte..self.byte].chars().count();
        }
        self.byte = byte;
        self.index
    }

    pub fn span(&mut self, span: Range<usize>) -> (usize, usize) {
        (self.index(span.start), self.index(span.end))
    }
}

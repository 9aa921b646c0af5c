//! Replies coming in, and spans going out.

use std::borrow::Cow;
use std::ops::Range;

use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyString};

/// The text as UTF-8. A pair of surrogates is joined, and a lone one becomes U+FFFD.
pub fn utf8<'a>(text: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
    text.to_str().map(Cow::Borrowed).or_else(|_| Ok(String::from_utf16_lossy(&utf16(text)?).into()))
}

#[cold]
fn utf16(text: &Bound<'_, PyString>) -> PyResult<Vec<u16>> {
    let bytes = text.call_method1("encode", ("utf-16-le", "surrogatepass"))?;
    let (units, _) = bytes.cast::<PyBytes>()?.as_bytes().as_chunks();
    Ok(units.iter().copied().map(u16::from_le_bytes).collect())
}

/// Holds the first half of a surrogate pair that a delta ended in, until the next delta.
#[derive(Default)]
pub struct Half(Option<u16>);

impl Half {
    /// As [`utf8`], for the next delta.
    #[inline]
    pub fn join<'a>(&mut self, delta: &'a Bound<'_, PyString>) -> PyResult<Cow<'a, str>> {
        if let (None, Ok(text)) = (self.0, delta.to_str()) {
            return Ok(text.into());
        }
        let mut units: Vec<_> = self.0.into_iter().chain(utf16(delta)?).collect();
        self.0 = units.pop_if(|last| (0xd800..0xdc00).contains(last));
        Ok(String::from_utf16_lossy(&units).into())
    }

    /// What stands for a half that no delta came to complete.
    pub fn end(&mut self) -> Option<&'static str> {
        self.0.take().map(|_| "\u{fffd}")
    }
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

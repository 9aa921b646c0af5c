//! Byte offsets as indexes of the JavaScript string.

use std::ops::Range;

/// Turns byte offsets into UTF-16 indexes. Offsets that come nearly in order cost one pass.
pub struct Indexer<'a> {
    text: &'a [u8],
    byte: usize,
    index: usize,
}

impl<'a> Indexer<'a> {
    /// An indexer at the start of `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), byte: 0, index: 0 }
    }

    /// The index of the character at `byte`.
    pub fn index(&mut self, byte: usize) -> usize {
        let byte = byte.min(self.text.len());
        if byte >= self.byte {
            self.index += utf16_len(&self.text[self.byte..byte]);
        } else {
            self.index -= utf16_len(&self.text[byte..self.byte]);
        }
        self.byte = byte;
        self.index
    }

    /// The `[start, end]` to slice the string with.
    pub fn span(&mut self, span: Range<usize>) -> [usize; 2] {
        [self.index(span.start), self.index(span.end)]
    }
}

/// How many UTF-16 units the characters that start in `utf8` take.
pub fn utf16_len(utf8: &[u8]) -> usize {
    let units = |byte: &u8| u8::from(byte & 0xC0 != 0x80) + u8::from(*byte >= 0xF0);
    // A chunk's sum fits in a byte, which lets the compiler use vectors.
    utf8.chunks(112).map(|chunk| usize::from(chunk.iter().map(units).sum::<u8>())).sum()
}

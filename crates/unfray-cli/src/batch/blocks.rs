//! Cutting the input into blocks of whole lines.

use std::io::{self, BufRead, BufReader, Read};

use unfray::MAX_REPLY_BYTES;

/// Large enough that handing a block over costs nothing, small enough to stay in a core's cache.
const BLOCK_BYTES: usize = 1 << 18;

/// Whole lines of the input.
pub struct Block {
    /// The number of the first line, from 1.
    pub first_line: usize,
    pub bytes: Vec<u8>,
}

/// Each block is what one read gave, up to its last line end, so a slow pipe is never waited on.
pub struct Blocks<R> {
    source: BufReader<R>,
    next_line: usize,
    /// The last block ended in a carriage return, whose line feed may be yet to come.
    after_return: bool,
    failed: bool,
}

impl<R: Read> Blocks<R> {
    pub fn new(source: R) -> Self {
        let source = BufReader::with_capacity(BLOCK_BYTES, source);
        Self { source, next_line: 1, after_return: false, failed: false }
    }

    fn read(&mut self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.after_return && self.source.fill_buf()?.starts_with(b"\n") {
            self.source.consume(1);
        }
        loop {
            let more = self.source.fill_buf()?;
            let line_end = memchr::memrchr2(b'\n', b'\r', more);
            let taken = line_end.map_or(more.len(), |at| at + 1);
            // Of a line that is past the limit, only enough is kept for it to be refused.
            if bytes.len() <= MAX_REPLY_BYTES || line_end.is_some() {
                bytes.extend_from_slice(&more[..taken]);
            }
            self.source.consume(taken);
            if line_end.is_some() || taken == 0 {
                self.after_return = bytes.ends_with(b"\r");
                return Ok(bytes);
            }
        }
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = io::Result<Block>;

    fn next(&mut self) -> Option<Self::Item> {
        let read = (!self.failed).then(|| self.read())?;
        self.failed = read.is_err();
        let block = read.map(|bytes| {
            let first_line = self.next_line;
            self.next_line += lines(&bytes).count();
            (!bytes.is_empty()).then_some(Block { first_line, bytes })
        });
        block.transpose()
    }
}

/// The lines of `bytes`, which end in LF, CRLF or CR. JSON has none of these inside a string.
pub fn lines(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        bytes.first()?;
        let end = memchr::memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len());
        let (line, rest) = bytes.split_at(end);
        bytes = rest.strip_prefix(b"\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    })
}

//! The text so far, and the seams in it.

use std::ops::Range;

use super::outline::{Outline, Outlines, content_end};
use super::reply::{Reply, view_from};
use super::seam::{self, Join, Memory};
use super::{Format, Merged, Open, Rule, Seam, words};
use crate::{Error, ErrorKind, Extractor, FinishReason, MAX_REPLY_BYTES, Result};

#[derive(Clone, Debug)]
pub(super) struct Draft {
    reply: Reply,
    pub format: Format,
    outlines: Outlines,
    memory: Memory,
    received: usize,
    finish: FinishReason,
    chunk_sizes: Vec<usize>,
    seams: Vec<Seam>,
}

impl Draft {
    pub fn new(format: Format) -> Self {
        Self {
            reply: Reply::default(),
            format,
            outlines: Outlines::new(format),
            memory: Memory::default(),
            received: 0,
            finish: FinishReason::Unknown,
            chunk_sizes: Vec::new(),
            seams: Vec::new(),
        }
    }

    pub fn reply(&self) -> &str {
        &self.reply.text
    }

    /// Counts `len` more bytes against the limit.
    pub fn admit(&mut self, len: usize) -> Result<()> {
        if len > MAX_REPLY_BYTES - self.received {
            let message = format!("the chunks are over the limit of {} MiB", MAX_REPLY_BYTES >> 20);
            return Err(Error::new(ErrorKind::Limit, message));
        }
        self.received += len;
        Ok(())
    }

    /// How `chunk` would join the text.
    pub fn decide(&mut self, chunk: &str) -> Join {
        let view = view_from(chunk, 0);
        let join = seam::decide(self.reply.view(), &view, &mut self.outlines, &self.memory);
        Join { glue: self.reply.own(join.glue, chunk), ..join }
    }

    /// Replaces the text past `keep` with `parts`, and gives what it held.
    pub fn splice(&mut self, keep: usize, parts: &[&str]) -> String {
        self.outlines.truncate(self.reply.unsettled_from(keep));
        self.reply.splice(keep, parts)
    }

    /// Adds a whole chunk, and gives the offset before which nothing changed.
    pub fn push(&mut self, chunk: &str, finish: FinishReason) -> usize {
        if !chunk.is_empty() || finish != FinishReason::Unknown {
            self.finish = finish;
        }
        self.chunk_sizes.push(chunk.len());
        let chunk = without_mark(chunk);
        if chunk.is_empty() {
            return self.reply().len();
        }

        let is_first = self.reply().is_empty();
        let join = self.decide(chunk);
        let (before, after) = (&chunk[join.skip..join.stray.start], &chunk[join.stray.end..]);
        let mut removed = self.splice(join.keep, &[&join.glue, before, &join.closer, after]);
        removed.extend([&chunk[..join.skip], &chunk[join.stray]]);
        for seam in self.seams.iter_mut().rev().take_while(|seam| seam.offset > join.keep) {
            seam.offset = join.keep;
        }
        self.memory = join.memory;
        if !is_first {
            self.seams.push(Seam {
                chunk: self.chunk_sizes.len() - 1,
                offset: join.keep,
                rule: join.rules.last().copied().unwrap_or(Rule::Plain),
                rules: join.rules,
                removed,
                inserted: join.glue + &join.closer,
                doubtful: join.doubtful,
            });
        }
        join.keep
    }

    fn outline(&mut self) -> Outline {
        self.outlines.at_end_of(self.reply.view())
    }

    /// What is unfinished at the end of the reply.
    pub fn open_at_end(&mut self) -> Vec<Open> {
        self.outline().open(self.reply.view())
    }

    /// The part of the reply that is the result so far: `None` while data is wanted and there is none.
    pub fn span(&mut self) -> Option<Range<usize>> {
        if !self.format.is_data() {
            return Some(0..self.reply().len());
        }
        let [largest, _] = self.outline().runs();
        largest.map(|(_, span)| self.with_line_end(span))
    }

    /// The part of the whole reply that is the result, and whether it is one piece of what was wanted.
    pub fn final_span(&mut self) -> (Range<usize>, bool) {
        let Some(span) = self.span() else { return (0..self.reply().len(), false) };
        let [_, rival] = self.outline().runs();
        let is_rival = |(_, other): &(_, Range<usize>)| 8 * other.len() >= span.len();
        let Some((_, other)) = rival.filter(is_rival).filter(|_| self.format.is_data()) else {
            return (span, true);
        };
        // Within a chunk, `extract` tells the answer from an example. Across a seam the two may be
        // halves that could not be joined, and neither must be lost.
        let between = span.end.min(other.end).saturating_sub(1)..=span.start.max(other.start);
        let is_parted = self.seams.iter().any(|seam| between.contains(&seam.offset));
        let notation = self.format.notation().filter(|_| !is_parted);
        match notation.and_then(|it| Extractor::new().format(it).report(self.reply()).ok()) {
            Some(answer) => (self.with_line_end(answer.span()), true),
            None => {
                (self.with_line_end(span.start.min(other.start)..span.end.max(other.end)), false)
            }
        }
    }

    /// `span` with the whitespace that ends the reply, or with the break that ends its last row.
    fn with_line_end(&self, Range { start, end }: Range<usize>) -> Range<usize> {
        let after = &self.reply().as_bytes()[end..];
        let space =
            after.iter().take(words::LINE).take_while(|byte| byte.is_ascii_whitespace()).count();
        if space == after.len() {
            return start..self.reply().len();
        }

        let content = start + content_end(&self.reply.view()[start..end]);
        let line_end =
            self.reply.view()[content..end + space].find('\n').map(|at| content + at + 1);
        start..line_end.filter(|_| self.format != Format::Json).unwrap_or(content)
    }

    /// What is unfinished in the result, which lies at `span`.
    fn open(&mut self, span: &Range<usize>) -> Vec<Open> {
        let mut open = self.open_at_end();
        if span.len() < self.reply().len() {
            // A fence that closes too early does not finish the data in it.
            let text = &self.reply.view()[..span.end];
            open = self.outlines.at_end_of(text).open(text);
            if span.end < self.reply().len() {
                open.retain(|open| open.offset >= span.start);
            }
        }
        open.iter_mut().for_each(|open| open.offset = open.offset.saturating_sub(span.start));
        open
    }

    pub fn finish(mut self) -> Merged {
        let (span, is_one_piece) = self.final_span();
        let format = self.outline().detected(self.reply.view());
        let open = self.open(&span);
        let is_blank = self.reply.view()[span.clone()].trim_start().is_empty();
        let in_pieces = !is_one_piece && self.span().is_some();
        let lacks_more = !is_one_piece || is_blank || seam::promises_more(self.reply.view());
        let Self { reply, finish, chunk_sizes, mut seams, .. } = self;
        for seam in &mut seams {
            seam.offset = seam.offset.clamp(span.start, span.end) - span.start;
        }
        let reply = reply.text;
        Merged { reply, span, format, open, lacks_more, in_pieces, finish, chunk_sizes, seams }
            .with_finish_reason(finish)
    }
}

/// `chunk` without the byte order mark of the file that it was read from.
pub(super) fn without_mark(chunk: &str) -> &str {
    chunk.strip_prefix('\u{FEFF}').unwrap_or(chunk)
}

//! The end of the text as the rules see it, and the ways to join something to it.

use crate::merge::outline::{Outline, Outlines, content_end};
use crate::merge::{Rule, words};

/// The end of the text, as the rules see it.
#[derive(Clone)]
pub struct Cut<'a> {
    pub text: &'a str,
    /// Where the text ends but for its trailing whitespace.
    pub end: usize,
    pub outline: Outline,
    /// Whether the model has shown that it is not resuming at the exact character, so that less
    /// evidence will do.
    pub primed: bool,
    /// Whether the trailing whitespace led up to a trailer, and so says nothing about the text.
    pub loose: bool,
    /// Whether the model has said or shown that it starts over.
    pub starts_over: bool,
}

impl<'a> Cut<'a> {
    pub fn new(text: &'a str, outlines: &mut Outlines) -> Self {
        let outline = outlines.at_end_of(text);
        Self {
            text,
            end: content_end(text),
            outline,
            primed: false,
            loose: false,
            starts_over: false,
        }
    }

    /// The same seam without what follows `len`, which was no part of the reply.
    pub fn back_to(&self, len: usize, outlines: &mut Outlines) -> Self {
        Self { primed: true, loose: true, ..Self::new(&self.text[..len], outlines) }
    }

    /// The same seam, once the model has shown that it is not resuming exactly.
    pub fn primed(&self) -> Self {
        Self { primed: true, ..self.clone() }
    }

    pub fn in_code_or_data(&self) -> bool {
        self.outline.in_code() || self.outline.body_format().is_some()
    }

    /// Whether the last line opens a fenced block.
    pub fn opens_block(&self) -> bool {
        self.outline.block.is_some_and(|block| block.start == self.line_start())
    }

    /// Whether the last line closes a fenced block.
    pub fn closes_block(&self) -> bool {
        self.outline.closed.is_some_and(|(_, line)| line == self.line_start())
    }

    /// How many line breaks part the text from `next`.
    pub fn breaks_before(&self, next: &str) -> usize {
        words::breaks(self.gap()) + words::breaks(words::leading_space(next))
    }

    /// The text without its trailing whitespace.
    pub fn content(&self) -> &'a str {
        &self.text[..self.end]
    }

    /// The trailing whitespace.
    pub fn gap(&self) -> &'a str {
        &self.text[self.end..]
    }

    /// The last line that has text.
    pub fn line(&self) -> &'a str {
        words::last_line(self.content())
    }

    pub fn line_start(&self) -> usize {
        self.end - self.line().len()
    }

    /// Where `part`, a slice of the text, starts.
    pub fn offset_of(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    /// The lines above the last one, nearest first.
    pub fn lines_above(&self) -> impl Iterator<Item = &'a str> {
        words::tail(&self.text[..self.line_start()], words::LINE).lines().rev()
    }

    /// Whether no line break has ended the last line.
    pub fn mid_line(&self) -> bool {
        !self.gap().contains('\n')
    }

    /// Whether the last line may have been cut short.
    pub fn may_be_cut(&self) -> bool {
        self.mid_line() || self.loose
    }

    /// The line break that the text uses.
    pub fn newline(&self) -> &'static str {
        let recent = words::tail(self.text, words::LINE);
        if recent.rfind('\n').is_some_and(|at| recent[..at].ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// `next` takes the place of all from `start`, whose indentation stays.
    pub fn restart<'n>(&self, start: usize, next: &'n str) -> Splice<'n> {
        let start = start + words::indent(&self.text[start..]);
        Splice::new(start, next.trim_ascii_start(), Rule::Restart)
    }

    /// `next` follows after exactly `count` line breaks.
    pub fn new_line<'n>(&self, count: usize, next: &'n str) -> Splice<'n> {
        let mut ends = self.gap().match_indices('\n').map(|(at, _)| self.end + at + 1);
        let had = words::breaks(self.gap()).min(count);
        let keep = ends.nth(had.saturating_sub(1)).unwrap_or(self.end);
        let rule = (had < count).then_some(Rule::LostSeparator);
        let glue = self.newline().repeat(count - had);
        Splice { keep, glue, rest: words::skip_blank_lines(next), rule, doubtful: false }
    }

    pub fn plain<'n>(&self, next: &'n str) -> Splice<'n> {
        Splice { rule: None, ..Splice::new(self.text.len(), next, Rule::Plain) }
    }

    pub fn plain_without_gap<'n>(&self, next: &'n str) -> Splice<'n> {
        Splice { keep: self.end, ..self.plain(next) }
    }

    pub fn doubt<'n>(&self, next: &'n str) -> Splice<'n> {
        Splice { doubtful: true, ..self.plain(next) }
    }
}

/// One way to join: `text[..keep]`, `glue`, `rest`.
pub struct Splice<'n> {
    pub keep: usize,
    pub glue: String,
    /// An end of the chunk.
    pub rest: &'n str,
    pub rule: Option<Rule>,
    pub doubtful: bool,
}

impl<'n> Splice<'n> {
    pub fn new(keep: usize, rest: &'n str, rule: Rule) -> Self {
        Self { keep, glue: String::new(), rest, rule: Some(rule), doubtful: false }
    }

    pub fn by(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    pub fn doubtful_if(self, has_rival: bool) -> Self {
        Self { doubtful: self.doubtful || has_rival, ..self }
    }

    /// Whether this is a plain join for want of evidence, which other rules may yet find.
    pub fn is_undecided(&self) -> bool {
        self.doubtful && self.rule.is_none()
    }
}

//! Decides how one chunk joins the text before it.
//!
//! What the model put around its continuation is peeled off one layer at a time, and after each the
//! rest is tested for a repeat of the text's end. What remains may restart the cut line or element,
//! or lack a separator. With no evidence for any of these, the join is plain.

mod chatter;
mod code;
mod json;
mod markdown;
mod overlap;
mod prose;
mod repeat;
mod rows;
mod yaml;

use std::ops::Range;

pub(super) use chatter::{before_possible_trailer, trailer};
pub(super) use overlap::may_be_repeating;

use super::outline::{Body, Outline, Outlines, content_end};
use super::{Rule, words};
use crate::locate::fence::Fence;

/// The most layers that are peeled off one continuation.
const LAYERS: usize = 12;

/// A decision: the merged text is `text[..keep]`, `glue`, and `chunk[skip..]` less `stray`.
#[derive(Debug)]
pub(super) struct Join {
    pub keep: usize,
    pub glue: String,
    pub skip: usize,
    /// The closing line of a fence whose opening line was dropped; empty if there is none.
    pub stray: Range<usize>,
    pub rules: Vec<Rule>,
    pub doubtful: bool,
    pub memory: Memory,
}

/// What one seam leaves for the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// How far into the text a restart had got when it was itself cut.
    echo: Option<usize>,
    /// A fence whose opening line was dropped, and whose closing line is still to come.
    wrapper: Option<Fence>,
}

/// The end of the text, as the rules see it.
#[derive(Clone)]
struct Cut<'a> {
    text: &'a str,
    /// Where the text ends but for its trailing whitespace.
    end: usize,
    outline: Outline,
    /// Whether the model has shown that it is not resuming at the exact character, so that less
    /// evidence will do.
    primed: bool,
    /// Whether the trailing whitespace led up to a trailer, and so says nothing about the text.
    loose: bool,
}

impl<'a> Cut<'a> {
    fn new(text: &'a str, outlines: &mut Outlines) -> Self {
        let outline = outlines.at_end_of(text);
        Self { text, end: content_end(text), outline, primed: false, loose: false }
    }

    /// The same seam without what follows `len`, which was no part of the reply.
    fn back_to(&self, len: usize, outlines: &mut Outlines) -> Self {
        Self { primed: true, loose: true, ..Self::new(&self.text[..len], outlines) }
    }

    /// The text without its trailing whitespace.
    fn content(&self) -> &'a str {
        &self.text[..self.end]
    }

    /// The trailing whitespace.
    fn gap(&self) -> &'a str {
        &self.text[self.end..]
    }

    /// The last line that has text.
    fn line(&self) -> &'a str {
        words::last_line(self.content())
    }

    fn line_start(&self) -> usize {
        self.end - self.line().len()
    }

    /// The lines above the last one, nearest first.
    fn lines_above(&self) -> impl Iterator<Item = &'a str> {
        words::tail(&self.text[..self.line_start()], words::LINE).lines().rev()
    }

    /// Whether no line break has ended the last line.
    fn mid_line(&self) -> bool {
        !self.gap().contains('\n')
    }

    /// Whether the last line may have been cut short.
    fn may_be_cut(&self) -> bool {
        self.mid_line() || self.loose
    }

    /// The line break that the text uses.
    fn newline(&self) -> &'static str {
        let recent = words::tail(self.text, words::LINE);
        if recent.rfind('\n').is_some_and(|at| recent[..at].ends_with('\r')) {
            "\r\n"
        } else {
            "\n"
        }
    }

    /// `next` takes the place of all from `start`, whose indentation stays.
    fn restart<'n>(&self, start: usize, next: &'n str) -> Splice<'n> {
        let start = start + words::indent(&self.text[start..]);
        Splice::new(start, next.trim_ascii_start(), Rule::Restart)
    }

    /// `next` follows after exactly `count` line breaks.
    fn new_line<'n>(&self, count: usize, next: &'n str) -> Splice<'n> {
        let mut ends = self.gap().match_indices('\n').map(|(at, _)| self.end + at + 1);
        let had = words::breaks(self.gap()).min(count);
        let keep = ends.nth(had.saturating_sub(1)).unwrap_or(self.end);
        let rule = (had < count).then_some(Rule::LostSeparator);
        let glue = self.newline().repeat(count - had);
        Splice { keep, glue, rest: words::skip_blank_lines(next), rule, doubtful: false }
    }

    fn plain<'n>(&self, next: &'n str) -> Splice<'n> {
        Splice { rule: None, ..Splice::new(self.text.len(), next, Rule::Plain) }
    }

    fn doubt<'n>(&self, next: &'n str) -> Splice<'n> {
        Splice { doubtful: true, ..self.plain(next) }
    }
}

/// One way to join: `text[..keep]`, `glue`, `rest`.
struct Splice<'n> {
    keep: usize,
    glue: String,
    /// An end of the chunk.
    rest: &'n str,
    rule: Option<Rule>,
    doubtful: bool,
}

impl<'n> Splice<'n> {
    fn new(keep: usize, rest: &'n str, rule: Rule) -> Self {
        Self { keep, glue: String::new(), rest, rule: Some(rule), doubtful: false }
    }

    fn by(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }
}

/// How `chunk` joins `text`.
pub(super) fn decide(text: &str, chunk: &str, outlines: &mut Outlines, memory: &Memory) -> Join {
    let mut seam = Deciding { outlines, rules: Vec::new(), memory: memory.clone() };
    let next = chunk.strip_prefix('\u{FEFF}').unwrap_or(chunk);
    let splice = match seam.memory.echo.take().and_then(|at| seam.follow_echo(text, at, next)) {
        Some(splice) => splice,
        None if content_end(text) == 0 || next.trim_ascii_start().is_empty() => {
            Splice { rule: None, ..Splice::new(text.len(), next, Rule::Plain) }
        }
        None => seam.splice(text, next),
    };
    let Deciding { mut rules, mut memory, .. } = seam;
    rules.extend(splice.rule);
    let skip = chunk.len() - splice.rest.len();
    let stray = memory.wrapper.and_then(|fence| code::closing_line(fence, splice.rest));
    if stray.is_some() {
        memory.wrapper = None;
        if !rules.contains(&Rule::ReopenedFence) {
            rules.push(Rule::ReopenedFence);
        }
    }
    rules.dedup();
    let stray = stray.map_or(chunk.len()..chunk.len(), |line| skip + line.start..skip + line.end);
    let Splice { keep, glue, doubtful, .. } = splice;
    Join { keep, glue, skip, stray, rules, doubtful, memory }
}

/// A seam while it is being decided.
struct Deciding<'a> {
    outlines: &'a mut Outlines,
    rules: Vec<Rule>,
    memory: Memory,
}

impl Deciding<'_> {
    fn splice<'n>(&mut self, text: &str, mut next: &'n str) -> Splice<'n> {
        let mut cut = Cut::new(text, self.outlines);
        let mut doubtful = false;
        for _ in 0..LAYERS {
            match repeat::find(&cut, next) {
                Some(splice) if splice.doubtful => doubtful = true,
                Some(splice) => return splice,
                None => {}
            }
            if let Some(at) = repeat::echo(&cut, next) {
                self.memory.echo = Some(at);
                return cut.plain("").by(Rule::Restart);
            }
            if let Some(splice) = repeat::reworded(&cut, next) {
                return splice;
            }
            if !self.peel(&mut cut, &mut next) {
                break;
            }
            (cut.primed, doubtful) = (true, false);
        }
        if next.trim_ascii_start().is_empty() {
            return cut.plain("");
        }
        match resume(&cut, next) {
            _ if doubtful => cut.doubt(next),
            Some(splice) => splice,
            None if cut.primed => prose::mend(&cut, next, &self.rules),
            None => cut.plain(next),
        }
    }

    /// Takes one layer that is no part of the reply off the text's end or the chunk's start.
    fn peel(&mut self, cut: &mut Cut, next: &mut &str) -> bool {
        let rule = if let Some(start) = chatter::trailer_at(cut, next) {
            *cut = cut.back_to(start, self.outlines);
            Rule::Trailer
        } else if let Some(start) = code::closed_early(cut, next, self.outlines) {
            *cut = cut.back_to(start, self.outlines);
            Rule::ReopenedFence
        } else if let Some((fence, rest)) = code::reopened(cut, next) {
            self.memory.wrapper = cut.outline.block.is_none().then_some(fence);
            *next = rest;
            Rule::ReopenedFence
        } else if let Some((rule, rest)) = [chatter::lead, rows::header, markdown::heading]
            .into_iter()
            .find_map(|layer| layer(cut, next))
        {
            *next = rest;
            rule
        } else {
            return false;
        };
        self.rules.push(rule);
        true
    }

    /// Goes on with a restart that had repeated the text up to `at`, if `next` is more of it.
    fn follow_echo<'n>(&mut self, text: &str, at: usize, next: &'n str) -> Option<Splice<'n>> {
        let same = words::shared(next, &text[at..]).len();
        if same == next.len() {
            self.memory.echo = Some(at + same);
            return Some(Splice::new(text.len(), "", Rule::Restart));
        }
        let goes_on = at + same == text.len() || next[..same].trim_ascii().len() >= 3;
        goes_on.then(|| Splice::new(at + same, &next[same..], Rule::Restart))
    }
}

/// The join that the format's own structure calls for: a restart, or a separator put back.
fn resume<'n>(cut: &Cut, next: &'n str) -> Option<Splice<'n>> {
    match &cut.outline.body {
        Body::Json(json) => json::resume(cut, json, next),
        Body::Rows(rows) => rows::resume(cut, rows, next),
        Body::Yaml(parents) => yaml::resume(cut, parents, next),
        Body::Lines if cut.outline.in_code() => code::resume(cut, next),
        Body::Lines => markdown::resume(cut, next).or_else(|| prose::resume(cut, next)),
    }
    .or_else(|| code::lost_break_before_fence(cut, next))
}

/// How many faults the format finds near the seam if `rest` follows the text and then `gap`.
fn flaws(cut: &Cut, gap: &str, rest: &str) -> Option<usize> {
    match &cut.outline.body {
        Body::Json(json) => Some(json::flaws(json, gap, rest)),
        Body::Rows(rows) => rows::flaws(cut, rows, gap, rest),
        _ => None,
    }
}

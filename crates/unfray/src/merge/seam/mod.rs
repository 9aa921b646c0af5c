//! Decides how one chunk joins the text before it.
//!
//! What the model put around its continuation is peeled off one layer at a time, and after each the
//! rest is tested for a repeat of the text's end. What remains may restart the cut line or element,
//! or lack a separator. With no evidence for any of these, the join is plain.

mod chatter;
mod code;
mod cues;
mod cut;
mod ellipsis;
mod indent;
mod json;
mod json_text;
mod json_walk;
mod markdown;
mod number;
mod overlap;
mod prose;
mod repeat;
mod restart;
mod rows;
mod trailer;
mod yaml;

use std::ops::Range;

pub(super) use overlap::may_be_repeating;
pub(super) use trailer::{before_possible_trailer, promises_more};

use super::outline::{Body, Outlines, content_end};
use super::{Rule, words};

use cut::{Cut, Splice};

/// The most layers that are peeled off one continuation.
const LAYERS: usize = 12;

/// A decision: the merged text is `text[..keep]`, `glue`, and `chunk[skip..]` with `closer` for `stray`.
#[derive(Debug)]
pub(super) struct Join {
    pub keep: usize,
    pub glue: String,
    pub skip: usize,
    /// The closing line of a fence whose opening line was dropped; empty if there is none.
    pub stray: Range<usize>,
    /// The marks that close the open block, where that fence had others.
    pub closer: String,
    pub rules: Vec<Rule>,
    pub doubtful: bool,
    pub memory: Memory,
}

/// What one seam leaves for the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// How far into the text a restart had got when it was itself cut.
    echo: Option<usize>,
    wrapper: Option<code::Wrapper>,
}

/// How the chunk `next` joins `text`.
pub(super) fn decide(text: &str, next: &str, outlines: &mut Outlines, memory: &Memory) -> Join {
    let mut seam = Deciding { outlines, rules: Vec::new(), memory: memory.clone() };

    let splice = match seam.memory.echo.take().and_then(|at| seam.follow_echo(text, at, next)) {
        Some(splice) => splice,
        None if content_end(text) == 0 || next.trim_ascii_start().is_empty() => {
            Splice { rule: None, ..Splice::new(text.len(), next, Rule::Plain) }
        }
        None => seam.splice(text, next),
    };
    let Deciding { mut rules, mut memory, .. } = seam;
    rules.extend(splice.rule);
    let skip = next.len() - splice.rest.len();
    let end = memory.wrapper.and_then(|wrapper| wrapper.end_in(splice.rest));
    memory.wrapper.take_if(|_| end.is_some());
    let (stray, closer) = end.unwrap_or((splice.rest.len()..splice.rest.len(), String::new()));
    if !stray.is_empty() && !rules.contains(&Rule::ReopenedFence) {
        rules.push(Rule::ReopenedFence);
    }
    rules.dedup();
    let stray = skip + stray.start..skip + stray.end;
    let Splice { keep, glue, doubtful, .. } = splice;
    Join { keep, glue, skip, stray, closer, rules, doubtful, memory }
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
                Some(splice) if splice.is_undecided() => doubtful = true,
                // A header begins as the cut row does, with a pipe.
                Some(splice)
                    if splice.rule == Some(Rule::Restart) && rows::header(&cut, next).is_some() => {
                }
                Some(splice) => return splice,
                None => {}
            }
            if let Some(at) = restart::echo(&cut, next) {
                self.memory.echo = Some(at).filter(|&at| at < cut.text.len());
                return cut.plain("").by(Rule::Restart);
            }
            if let Some(splice) = restart::reworded(&cut, next) {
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
        let splice =
            match rows::resume_column(&cut, next, &self.rules).or_else(|| resume(&cut, next)) {
                _ if doubtful => cut.doubt(next),
                Some(splice) => splice,
                None if cut.primed => prose::mend(&cut, next, &self.rules),
                None => cut.plain(next),
            };
        number::review(&cut, indent::review(&cut, splice), &self.rules)
    }

    /// Takes one layer that is no part of the reply off the text's end or the chunk's start.
    fn peel(&mut self, cut: &mut Cut, next: &mut &str) -> bool {
        let rule = if let Some(start) = trailer::find(cut, next) {
            *cut = cut.back_to(start, self.outlines);
            Rule::Trailer
        } else if let Some(start) = code::closed_early(cut, next, self.outlines) {
            *cut = cut.back_to(start, self.outlines);
            Rule::ReopenedFence
        } else if let Some(start) = json::closed_early(cut, next) {
            *cut = cut.back_to(start, self.outlines);
            Rule::ReopenedContainer
        } else if let Some((fence, rest)) = code::reopened(cut, next) {
            self.memory.wrapper = code::Wrapper::new(cut, fence);
            *next = rest;
            Rule::ReopenedFence
        } else if let Some((rule, rest)) =
            [chatter::lead, ellipsis::leading, rows::header, markdown::heading]
                .into_iter()
                .find_map(|layer| layer(cut, next))
        {
            cut.starts_over |= rule == Rule::Chatter
                && chatter::announces_restart(&next[..next.len() - rest.len()]);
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
            self.memory.echo = Some(at + same).filter(|&at| at < text.len());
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

/// Whether the `peeled` layers show that the model may not have resumed exactly. One that reasons
/// does so before an exact continuation too.
fn is_framed(peeled: &[Rule]) -> bool {
    peeled.iter().any(|&rule| rule != Rule::Reasoning)
}

/// How many faults the format finds near the seam if `rest` follows the text and then `gap`.
fn flaws(cut: &Cut, gap: &str, rest: &str) -> Option<usize> {
    match &cut.outline.body {
        Body::Json(json) => Some(json::flaws(json, gap, rest)),
        Body::Rows(rows) => rows::flaws(cut, rows, gap, rest),
        _ => None,
    }
}

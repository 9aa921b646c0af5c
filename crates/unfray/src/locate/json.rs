//! Starting and finishing JSON candidates.

use super::candidate::read_on;
use super::opener::{self, Place, Trust};
use super::{Candidate, Label, Outcome, Rank, State, Walk};
use crate::error::Fault;
use crate::json::quote::Quote;
use crate::json::{Ending, Parser, Setting, closers, peek};
use crate::tape::{Mark, Tag, Tape};
use crate::text::{Input, Step, number, reasoning, search};
use crate::{Format, Rule};

/// How often the reply may be read again after broken values, which keeps the time linear.
const MOST_READINGS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub candidate: Candidate,
    pub parser: Parser,
    pub trust: Trust,
    start: usize,
    mark: Mark,
    /// The fault of a value whose end is still to be found.
    fault: Option<Box<Fault>>,
}

impl Walk<'_, '_> {
    /// Starts on the bracket at `at` if it opens data, and otherwise passes it.
    pub(super) fn try_json(&mut self, at: usize) -> Step {
        let input = self.input;
        let before =
            input.text[..at].trim_end_matches(|c: char| c.is_whitespace() || peek::is_invisible(c));
        let tag = opener::opening_tag(before);
        let follows_sibling = self.follows_object(at);
        let place = match () {
            () if before.len() <= self.locator.block_start || tag.is_some() || follows_sibling => {
                Place::BlockStart
            }
            () if input.starts_line(at) => Place::LineStart,
            () if before.trim_end_matches(['*', '`', ' ']).ends_with([':', '：']) => {
                Place::AfterColon
            }
            () => Place::InSentence,
        };
        let trust = match self.label() {
            Some(Label::Json)
                if place >= Place::LineStart && peek::closing_tag(input, at).is_none() =>
            {
                Some(Trust::Committed)
            }
            _ => opener::trust(input, at, place),
        };
        let Some(trust) = trust else { return self.advance(at + input.char(at).len_utf8()) };
        let is_fenced = match self.label() {
            Some(Label::Json) => trust == Trust::Committed,
            label => tag.is_some() || label == Some(Label::Nothing) && place == Place::BlockStart,
        };
        let setting = Setting {
            probation: trust == Trust::Probation,
            tag: tag.unwrap_or_default(),
            ..self.setting()
        };
        input.settled()?;
        let mut candidate = match self
            .locator
            .candidates
            .pop_if(|_| follows_sibling && trust == Trust::Committed)
        {
            Some(mut row) => {
                row.extend_row(self.tape, at);
                row
            }
            None => Candidate::begin(
                self.tape,
                at,
                Format::Json,
                if is_fenced { Rank::Fenced } else { Rank::Bare },
            ),
        };
        candidate.inline |= place < Place::LineStart;
        self.start_json(candidate, Parser::new(at, setting), self.tape.mark(), trust);
        Ok(())
    }

    /// Starts on a block that is one scalar, or an object without its first brace.
    pub(super) fn try_unbracketed_json(&mut self, at: usize) -> Step {
        let (input, label) = (self.input, self.label());
        if matches!(input.byte(at), b'{' | b'[') {
            return Ok(());
        }
        let lacks_brace = input.byte(at) == b'"'
            && peek::member(input, at)
                .is_some_and(|value| !input.is_end(value) && peek::starts_value(input, value));
        let fills_block = |end| {
            let next = peek::past_space(input, end);
            input.is_end(next) || label.is_some() && peek::is_fence(input, next)
        };
        let starts = lacks_brace || self.scalar_end(at).is_some_and(fills_block);
        input.settled()?;
        if !starts || self.search.format == Format::Yaml {
            return Ok(());
        }
        let rank = if label == Some(Label::Json) { Rank::Fenced } else { Rank::Fragment };
        let candidate = Candidate::begin(self.tape, at, Format::Json, rank);
        let mark = self.tape.mark();
        let parser = if lacks_brace {
            Parser::without_opener(at, self.setting(), self.tape)?
        } else {
            Parser::new(at, self.setting())
        };
        self.start_json(
            Candidate { inline: lacks_brace && label.is_none(), ..candidate },
            parser,
            mark,
            Trust::Committed,
        );
        Ok(())
    }

    fn scalar_end(&self, at: usize) -> Option<usize> {
        let input = self.input;
        if input.byte(at) == b'"' {
            let mut end = Quote::Double.end_on_line(input, at + 1);
            // Raw line breaks too, where a fence vouches for it.
            let mut from = at;
            while end.is_none() && self.label() == Some(Label::Json) {
                from = search::line_feed(input.bytes(), from) + 1;
                end = Quote::Double.end_on_line(input, from);
            }
            return end;
        }
        let end = input
            .skip(at, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'-' | b'+'));
        let word = &input.text[at..end];
        (matches!(word, "true" | "false" | "null") || number::tag_of(word).is_some()).then_some(end)
    }

    fn setting(&self) -> Setting {
        Setting {
            strict: self.search.strict,
            fenced: self.locator.fence.is_some(),
            ..Setting::default()
        }
    }

    fn start_json(&mut self, candidate: Candidate, parser: Parser, mark: Mark, trust: Trust) {
        self.locator.state =
            State::Json(Reading { candidate, start: parser.pos, parser, trust, mark, fault: None });
    }

    /// Whether the `{` at `at` follows an object with no prose between.
    fn follows_object(&self, at: usize) -> bool {
        let input = self.input;
        self.locator.candidates.last().is_some_and(|last| {
            let is_object = || last.row > 1 || self.tape.nodes[last.root].tag() == Tag::Object;
            let is_next = opener::before_gap(&input.text[..at]).len() == last.span.end
                || self.label() == Some(Label::Json)
                    && last.span.start >= self.locator.block_start
                    && input.starts_line(at);
            input.byte(at) == b'{'
                && is_next
                && last.format == Format::Json
                && last.rank > Rank::Fragment
                && is_object()
                && last.is_last_on(self.tape)
        })
    }

    /// Whether the value at `start` stands as an item or member would, just after a broken value.
    /// That value's quotes may have hidden its true end.
    fn is_debris(&self, start: usize) -> bool {
        self.locator.candidates.last().is_some_and(|last| {
            let is_near = matches!(last.outcome, Outcome::Broken(_))
                && last.span.start >= self.locator.block_start;
            is_near && {
                let before = self.input.text[..start].trim_end();
                let after_item =
                    before.strip_suffix(',').is_some_and(|item| item.ends_with(['}', ']', '"']));
                after_item || before.ends_with("\":")
            }
        })
    }

    pub(super) fn read_json(&mut self) -> Step {
        let input = self.input;
        let State::Json(reading) = &mut self.locator.state else { return Ok(()) };
        let ending = read_on(&mut reading.fault, || reading.parser.run(input, self.tape))?;
        let (start, mut end) = (reading.start, reading.parser.pos);
        let outcome = match ending {
            Ok(Ending::Whole) => {
                reading.parser.left_out.clone().map_or(Outcome::Whole, Outcome::LeftOut)
            }
            Ok(Ending::Cut) => Outcome::Cut,
            Err(fault) => {
                end = end_of_broken(input, self.tape, reading);
                Outcome::Broken(fault)
            }
        };
        // A broken string may have been searched far past the value's end, and so may the next.
        let reached = reading.parser.resumes_at();
        let reread = self.locator.reread.saturating_add(reached.saturating_sub(end));
        if reread > reached.saturating_mul(MOST_READINGS) {
            end = end.max(input.text.floor_char_boundary(reached));
        }
        let has_inner_quotes = || {
            self.tape.repairs[reading.mark.repairs..]
                .iter()
                .any(|repair| repair.rule() == Rule::InnerQuote)
        };
        let may_be_draft = matches!(outcome, Outcome::Broken(_)) || has_inner_quotes();
        let draft_end = may_be_draft.then(|| end_of_reasoning(input.text, start, end)).flatten();
        let is_inline_list = reading.candidate.rank == Rank::Bare
            && input.byte(start) == b'['
            && (reading.candidate.inline || !input.is_line_end(input.skip_blanks(end)));
        input.byte(if is_inline_list { end } else { start });
        input.settled()?;
        let State::Json(Reading { mut candidate, trust, mark, .. }) =
            std::mem::take(&mut self.locator.state)
        else {
            return Ok(());
        };
        (self.locator.pos, self.locator.reread) = (end.max(start + 1), reread);
        candidate.finish(input.text, self.tape, mark, end, outcome);
        if let Some(draft_end) = draft_end {
            return self.retract(draft_end);
        }
        let value = self.tape.value(input.text, candidate.root);
        let is_noise = match candidate.outcome {
            _ if candidate.row == 1 && self.is_debris(start) => true,
            Outcome::Whole => is_inline_list && opener::is_prose(input, value),
            Outcome::Broken(_) => trust == Trust::Probation,
            _ => trust == Trust::Probation && value.is_empty(),
        };
        if is_noise {
            Candidate::discard(self.tape, mark);
            return Ok(());
        }
        if trust == Trust::Probation && value.is_empty()
            || is_inline_list && !value.descendants().any(|part| part.tag() == Tag::Object)
        {
            candidate.rank = Rank::Fragment;
        }
        if self.search.format == Format::Yaml {
            candidate.rank = Rank::Fragment;
        }
        self.locator.candidates.push(candidate);
        Ok(())
    }
}

/// Where a value that failed ends, roughly, so that none of its children passes for the answer.
fn end_of_broken(input: &Input<'_>, tape: &Tape, reading: &Reading) -> usize {
    let (from, mut depth) = (reading.parser.pos, tape.depth());
    // A bracket that failed at its first word was prose.
    let has_child = tape.nodes.len() > reading.mark.nodes + depth;
    if depth == 0
        || reading.trust == Trust::Probation
            && !(has_child && tape.open_containers().any(|open| open.tag() == Tag::Object))
    {
        return from;
    }
    let mut brackets = closers::brackets(input, from);
    // What began within a sentence ends with its paragraph.
    brackets.to_paragraph_end = reading.candidate.inline;
    for (end, opens) in &mut brackets {
        depth = if opens { depth + 1 } else { depth - 1 };
        if depth == 0 {
            return end;
        }
    }
    brackets.pos
}

/// The end of the last closing reasoning tag that a draft's unclosed string ran over.
fn end_of_reasoning(text: &str, start: usize, end: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    memchr::memrchr_iter(b'<', &bytes[start..end]).map(|found| start + found).find_map(|at| {
        let end = at + reasoning::Tag::parse(&bytes[at..]).filter(|tag| tag.closing)?.len;
        text[end..].trim_start_matches(' ').starts_with(['\n', '\r', '{', '[', '`']).then_some(end)
    })
}

//! Starting and finishing YAML candidates.

use super::candidate::read_on;
use super::salvage::starts_any_yaml;
use super::{Candidate, Label, Outcome, Rank, State, Walk, opener};
use crate::Format;
use crate::error::Fault;
use crate::json::{Ending, peek};
use crate::tape::Mark;
use crate::text::fence::Fence;
use crate::text::{Input, Step, turn};
use crate::yaml::line::{self, Line, Token};
use crate::yaml::{Reader, Setting};

/// Documents further apart than this are not in a row, which keeps the time linear.
const LONGEST_GAP: usize = 4096;

#[derive(Clone, Debug)]
pub(crate) struct Reading {
    pub candidate: Candidate,
    pub reader: Reader,
    /// No fence vouches for it.
    pub is_salvaged: bool,
    mark: Mark,
    /// The fault of a document whose end is still to be found.
    fault: Option<Box<Fault>>,
}

/// The first line from `start` on that is not blank, a comment, a directive or a bare marker.
pub(super) fn first_content(input: &Input<'_>, start: usize) -> Line {
    let mut line = Line::first_filled(input, start);
    let is_bare_marker =
        |line: Line| line::marker(input, line).is_some() && line::is_spent(input, line.start + 3);
    while input.byte(line.content) == b'#'
        || line::is_directive(input, line)
        || is_bare_marker(line)
    {
        line = Line::first_filled(input, line::next(input, line.content));
    }
    line
}

impl Walk<'_, '_> {
    /// Starts on the next document of a `yaml` fence, if there is one. Says whether there is.
    pub(super) fn try_fenced_yaml(&mut self) -> Step<bool> {
        let input = self.input;
        let mut line = first_content(input, self.locator.pos);
        if input.char(line.content) == '\u{feff}' {
            line = first_content(input, line.content + '\u{feff}'.len_utf8());
        }
        // The schema shows a sentence that strayed into the fence for what it is.
        if let Some(guide) = self.keyed_guide()
            && let Token::Key(key) = line::token(input, line.content)
            && !guide.knows(key.name(input))
            && line::is_sentence(input, line, key)
        {
            line = first_content(input, line::next(input, key.after));
        }
        let starts = !input.is_end(line.content) && !peek::is_fence(input, line.content);

        self.advance(line.start)?;
        if starts {
            self.start_yaml(line, false);
        }
        Ok(starts)
    }

    /// Refuses the fence at `at` with the rest of its block quote, whose marks YAML would take for text.
    pub(super) fn refuse_quoted_yaml(&mut self, at: usize) -> Step {
        let input = self.input;
        let mut end = line::next(input, at);
        while input.byte(input.skip_blanks(end)) == b'>' {
            end = line::next(input, end);
        }
        self.start_prose(end)?;
        let what = "the YAML is inside a Markdown quote; write it without the > marks";
        let broken = Outcome::Broken(Fault::invalid(at..input.line_end(at), what));
        let mut candidate = Candidate::begin(self.tape, at, Format::Yaml, Rank::Fenced);
        candidate.finish(input.text, self.tape, self.tape.mark(), end, broken);
        self.locator.candidates.push(candidate);
        self.locator.at_line_start = true;
        Ok(())
    }

    pub(super) fn start_yaml(&mut self, line: Line, is_salvaged: bool) {
        let (input, fence) = (self.input, self.locator.fence.map(|(fence, _)| fence));
        let is_closed =
            input.stopped || glued_closer(input, line.content, fence, self.search.strict).is_some();
        let before = input.text[..line.start].trim_end();
        let is_tagged = before.ends_with('>')
            && !before.ends_with("|>")
            && opener::opening_tag(before).is_some_and(|name| input.starts_line(name.start - 1));
        let may_be_cut =
            self.search.is_cut || (fence.is_some() && !is_salvaged || is_tagged) && !is_closed;
        let setting =
            Setting { fence, among_prose: is_salvaged, may_be_cut, strict: self.search.strict };
        // Documents in a row have only markers between them.
        let is_next = |last: &mut Candidate| {
            let gap = input.text.get(last.span.end..line.start).unwrap_or_default();
            last.format == Format::Yaml
                && gap.len() <= LONGEST_GAP
                && last.is_last_on(self.tape)
                && (gap.contains("\n---") || line::marker(input, line).is_some())
                && first_content(input, line::next(input, last.span.end)).start == line.start
        };
        let candidate = match self.locator.candidates.pop_if(is_next) {
            Some(mut row) => {
                row.extend_row(self.tape, line.start);
                row
            }
            None => Candidate::begin(
                self.tape,
                line.content,
                Format::Yaml,
                if is_salvaged { Rank::Bare } else { Rank::Fenced },
            ),
        };
        let reader = Reader::new(line.start, setting, std::mem::take(&mut self.locator.aliased));
        let mark = self.tape.mark();
        self.locator.state =
            State::Yaml(Box::new(Reading { candidate, reader, is_salvaged, mark, fault: None }));
    }

    pub(super) fn read_yaml(&mut self) -> Step {
        let input = self.input;
        let fence = self.locator.fence.map(|(fence, _)| fence);
        let State::Yaml(reading) = &mut self.locator.state else { return Ok(()) };
        let before_closer = glued_closer(input, reading.reader.pos, fence, self.search.strict)
            .map(|end| Input::whole(&input.text[..end], true));
        let text = before_closer.as_ref().unwrap_or(input);
        let run = || reading.reader.run(text, self.tape, self.search.guide);
        let ending = read_on(&mut reading.fault, run)?;
        let (mut next, mut end) = (reading.reader.pos, reading.reader.end);
        let outcome = match ending {
            Ok(Ending::Whole) => {
                reading.reader.left_out.clone().map_or(Outcome::Whole, Outcome::LeftOut)
            }
            Ok(Ending::Cut) => Outcome::Cut,
            Err(fault) => {
                let is_outside = |line: Line| match fence.filter(|_| !reading.is_salvaged) {
                    Some(fence) => {
                        line.spaces <= fence.indent + 1
                            && fence
                                .is_closed_by(&input.text[line.start..input.line_end(line.start)])
                    }
                    None => {
                        line.spaces == 0
                            && (line.follows_blank_line(input) && !starts_any_yaml(input, line)
                                || peek::is_fence(input, line.start))
                    }
                };
                let mut line =
                    Line::first_filled(input, line::next(input, fault.span.start.max(next)));
                while !input.is_end(line.content) && !is_outside(line) {
                    line = Line::first_filled(input, line::next(input, line.content));
                }
                (next, end) = (line.start, line.start);
                Outcome::Broken(fault)
            }
        };
        input.settled()?;
        let State::Yaml(reading) = std::mem::take(&mut self.locator.state) else { return Ok(()) };
        let Reading { mut candidate, reader, is_salvaged, mark, .. } = *reading;
        self.locator.aliased = reader.aliased;
        candidate.finish(input.text, self.tape, mark, end.max(candidate.span.start), outcome);
        (self.locator.pos, self.locator.at_line_start) = (next, true);
        let is_at_closer = before_closer.is_some_and(|text| next >= text.len());
        self.locator.in_block = self.label() != Some(Label::Yaml) || is_at_closer;
        if is_salvaged && candidate.row == 1 {
            let Some(rank) = self.salvaged_rank(&candidate, next) else {
                Candidate::discard(self.tape, mark);
                return Ok(());
            };
            candidate.rank = rank;
        }
        self.locator.candidates.push(candidate);
        Ok(())
    }
}

/// Where the reply's last word ends, past `from`, if a closing fence or tag is stuck to it.
fn glued_closer(
    input: &Input<'_>,
    from: usize,
    fence: Option<Fence>,
    strict: bool,
) -> Option<usize> {
    /// How far before the YAML its opening tag may be, and how long its last line.
    const REACH: usize = 256;
    let text = input.ended.then(|| input.text.trim_end())?;
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(REACH))..];
    let last_line = tail.rsplit('\n').next()?;
    let rest = match fence {
        _ if !strict && let Some(rest) = turn::before_end_token(last_line) => rest,
        Some(_) => last_line.strip_suffix("```").filter(|rest| !rest.contains("``"))?,
        None => {
            let (rest, name) = last_line.strip_suffix('>')?.rsplit_once("</")?;
            let before = text.get(text.floor_char_boundary(from.saturating_sub(REACH))..from)?;
            before
                .trim_end()
                .strip_suffix('>')?
                .strip_suffix(name)?
                .ends_with('<')
                .then_some(rest)?
        }
    };
    let end = text.len() - last_line.len() + rest.len();
    (end > from && rest.ends_with(|c: char| !c.is_whitespace() && c != '`')).then_some(end)
}

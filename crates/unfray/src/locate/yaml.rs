//! Starting and finishing YAML candidates: in a fence, or salvaged from among prose.

use super::{Candidate, Label, Outcome, Rank, State, Walk, opener};
use crate::error::Fault;
use crate::json::{Ending, peek};
use crate::schema::shape::{Guide, types};
use crate::tape::Mark;
use crate::text::fence::Fence;
use crate::text::{Input, Step, Stop};
use crate::yaml::line::{self, Key, Line, Token};
use crate::yaml::{Reader, Setting};
use crate::{ErrorKind, Format};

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
fn first_content(input: &Input<'_>, start: usize) -> Line {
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

impl<'w> Walk<'w, '_> {
    /// The schema, if it names keys by which YAML can be told from prose.
    fn keyed_guide(&self) -> Option<Guide<'w>> {
        let guide = self.search.guide?;
        Some(if guide.allows(types::OBJECT) { guide } else { guide.item(0) })
            .filter(|guide| guide.has_keys())
    }

    /// Whether each line may be the start of YAML.
    pub(super) fn salvages(&self) -> bool {
        let format = self.search.format;
        self.label() != Some(Label::Json)
            && (format == Format::Yaml || format == Format::Auto && self.keyed_guide().is_some())
    }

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

    /// Starts on the line at `start` if it is YAML and not prose. Says whether it is.
    pub(super) fn try_yaml_line(&mut self, start: usize) -> Step<bool> {
        let input = self.input;
        let is_first = start <= self.locator.block_start + '\u{feff}'.len_utf8()
            && input.text[self.locator.block_start.min(start)..start]
                .trim_matches(['\u{feff}', '\r', '\n'])
                .is_empty();
        let takes_all = self.search.format == Format::Yaml
            && self.search.strict
            && is_first
            && self.locator.fence.is_none();
        if takes_all
            && !(input.text[start..].starts_with("```") || input.text[start..].contains("\n```"))
        {
            let line = first_content(input, start);
            let has_marker =
                input.text[start..line.start].lines().any(|line| line.starts_with("---"));
            if input.is_end(line.content) && !has_marker {
                return Ok(false);
            }
            input.settled()?;
            self.start_yaml(line, false);
            return Ok(true);
        }
        let line = Line::at(input, start);
        if start < self.locator.no_yaml_before
            || input.is_line_end(line.content)
            || peek::is_fence(input, line.content)
        {
            return input.settled().map(|()| false);
        }
        let starts = match self.keyed_guide() {
            Some(guide) => self.starts_with_keys(line, guide)?,
            None => starts_any_yaml(input, line),
        };
        input.settled()?;
        if starts {
            let fills_fence = self.locator.fence.is_some()
                && first_content(input, self.locator.block_start).content == line.content;
            self.start_yaml(line, !fills_fence);
        }
        Ok(starts)
    }

    /// Whether `line` has one of the schema's keys, or starts a run of keys that leads to one.
    fn starts_with_keys(&mut self, line: Line, guide: Guide<'_>) -> Step<bool> {
        let input = self.input;
        let wants_list = self.search.guide.is_some_and(|root| !root.allows(types::OBJECT));
        let key_at =
            |at| if let Token::Key(key) = line::token(input, at) { Some(key) } else { None };
        // In `answer: {"answer": 1}` and `"answer": 1,` the data is JSON.
        let is_known = |key: Key| {
            guide.knows(key.name(input))
                && input.byte(key.start.saturating_sub(1)) != b'"'
                && !input.has(input.skip_blanks(key.after), "{\"")
        };
        let key = match line::token(input, line.content) {
            Token::Dash { after } => {
                return Ok(wants_list && key_at(input.skip_blanks(after)).is_some_and(is_known));
            }
            Token::Key(key) if is_known(key) => return Ok(true),
            Token::Key(key)
                if key.is_identifier(input)
                    && key.is_plain
                    && !input.has(input.skip_blanks(key.after), "{\"") =>
            {
                key
            }
            _ => return Ok(self.search.format == Format::Yaml && input.byte(line.content) == b'{'),
        };
        let mut below = Line::at(input, line::next(input, key.after));
        let wrapped = line::is_spent(input, key.after).then(|| below.column());
        while !input.is_line_end(below.content) {
            let (column, token) = (below.column(), line::token(input, below.content));
            let content = if let Token::Dash { after } = token {
                input.skip_blanks(after)
            } else {
                below.content
            };
            let is_entry = content == below.content || wants_list;
            if (column == line.column() || Some(column) == wrapped)
                && is_entry
                && key_at(content).is_some_and(is_known)
            {
                return Ok(true);
            } else if column <= line.column() && matches!(token, Token::Other) {
                break;
            }
            below = Line::at(input, line::next(input, below.content));
        }
        // What is nested in these lines is no start either.
        input.settled()?;
        self.locator.no_yaml_before = below.start;
        Ok(false)
    }

    fn start_yaml(&mut self, line: Line, is_salvaged: bool) {
        let (input, fence) = (self.input, self.locator.fence.map(|(fence, _)| fence));
        let is_closed = input.stopped || glued_closer(input, line.content, fence).is_some();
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
        let (reader, mark) = (Reader::new(line.start, setting), self.tape.mark());
        self.locator.state =
            State::Yaml(Box::new(Reading { candidate, reader, is_salvaged, mark, fault: None }));
    }

    pub(super) fn read_yaml(&mut self) -> Step {
        let input = self.input;
        let fence = self.locator.fence.map(|(fence, _)| fence);
        let State::Yaml(reading) = &mut self.locator.state else { return Ok(()) };
        let before_closer = glued_closer(input, reading.reader.pos, fence)
            .map(|end| Input::whole(&input.text[..end], true));
        let text = before_closer.as_ref().unwrap_or(input);
        let ending = match reading.fault.take().map_or_else(
            || reading.reader.run(text, self.tape, self.search.guide),
            |fault| Err(fault.into()),
        ) {
            Err(Stop::Fault(fault)) if fault.kind != ErrorKind::Limit => Err(fault),
            other => Ok(other?),
        };
        let (mut next, mut end) = (reading.reader.pos, reading.reader.end);
        let outcome = match ending {
            Ok(Ending::Whole) => {
                reading.reader.left_out.clone().map_or(Outcome::Whole, Outcome::LeftOut)
            }
            Ok(Ending::Cut) => Outcome::Cut,
            Err(fault) => {
                reading.fault = Some(fault.clone());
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
        let Reading { mut candidate, is_salvaged, mark, .. } = *reading;
        candidate.finish(input.text, self.tape, mark, end.max(candidate.span.start), outcome);
        (self.locator.pos, self.locator.at_line_start) = (next, true);
        self.locator.in_block = self.label() != Some(Label::Yaml);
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

    /// How far unfenced YAML, which ends at `next`, is believed; `None` if it was prose after all.
    fn salvaged_rank(&mut self, candidate: &Candidate, next: usize) -> Option<Rank> {
        let (input, text) = (self.input, self.input.text);
        let value = self.tape.value(text, candidate.root);
        let is_whole = matches!(candidate.outcome, Outcome::Whole);
        if !value.node().is_container() && is_whole {
            return None;
        }
        // A fault such as a repeated key leaves nothing to judge by, but it is worth telling.
        if !is_whole && value.is_null() && self.keyed_guide().is_some() {
            return Some(Rank::Fragment);
        }
        let is_front_matter = text[..candidate.span.start]
            .trim_start_matches(['\u{feff}', '\r', '\n'])
            .strip_prefix("---")
            .is_some_and(|gap| gap.trim().is_empty())
            && text[next..].starts_with("---");
        let (Some(root), Some(guide)) = (self.search.guide, self.keyed_guide()) else {
            let is_one_line = !text[candidate.span.clone()].contains('\n');
            return Some(if is_one_line && !self.locator.candidates.is_empty() {
                Rank::Fragment
            } else {
                Rank::Bare
            });
        };
        let is_filled = root.is_filled_by(value)
            || guide.is_filled_by(value)
            || value.len() == 1 && value.members().any(|(_, inner)| root.is_filled_by(inner));
        if is_front_matter
            && is_filled
            && !matches!(line::token(input, first_content(input, next).content), Token::Key(key) if guide.knows(key.name(input)))
        {
            self.locator.no_yaml_before = usize::MAX;
            return Some(Rank::Fenced);
        }
        // Prose that explains the fields writes `Name: …`, or follows an answer that was set apart.
        let is_exact = |(key, _): (&str, _)| {
            guide.alternatives(types::OBJECT).any(|object| object.keys.exact(key).is_some())
        };
        let has_exact_key = value.at(0).unwrap_or(value).members().any(is_exact);
        let follows_answer = self.locator.candidates.last().is_some_and(|last| {
            last.format == Format::Json && root.is_filled_by(self.tape.value(text, last.root))
        });
        let is_alone = self.locator.candidates.is_empty();
        (is_filled || has_exact_key).then_some(if follows_answer || !has_exact_key && !is_alone {
            Rank::Fragment
        } else {
            Rank::Bare
        })
    }
}

/// Where the reply's last word ends, past `from`, if a closing fence or tag is stuck to it.
fn glued_closer(input: &Input<'_>, from: usize, fence: Option<Fence>) -> Option<usize> {
    /// How far before the YAML its opening tag may be, and how long its last line.
    const REACH: usize = 256;
    let text = input.ended.then(|| input.text.trim_end())?;
    let tail = &text[text.floor_char_boundary(text.len().saturating_sub(REACH))..];
    let last_line = tail.rsplit('\n').next()?;
    let rest = match fence {
        _ if let Some(rest) = before_end_token(last_line) => rest,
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

/// `line` without the `<|im_end|>`, `</s>` or the like that a server left at its end.
fn before_end_token(line: &str) -> Option<&str> {
    let (rest, name) = line.strip_suffix('>')?.rsplit_once('<')?;
    let is_special = name.starts_with(['|', '｜'])
        && ["end", "eot", "eom", "return"].iter().any(|word| name.contains(word));
    let is_end = is_special
        || matches!(name, "end_of_turn" | "eos")
        || name == "/s" && !rest.contains("<s>");
    is_end.then(|| rest.trim_end()).filter(|rest| !rest.ends_with(':'))
}

fn starts_any_yaml(input: &Input<'_>, line: Line) -> bool {
    match line::token(input, line.content) {
        Token::Key(key) => !line::is_sentence(input, line, key),
        Token::Dash { .. } | Token::ExplicitKey => true,
        _ => {
            matches!(input.byte(line.content), b'[' | b'{' | b'&' | b'!')
                || line::marker(input, line) == Some(b'-') && !line::is_spent(input, line.start + 3)
        }
    }
}

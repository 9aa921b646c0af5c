//! Where the candidates are: fences, tags, reasoning and prose.
//!
//! The locator walks the reply once and hands each candidate to a reader, which finds the
//! candidate's end itself. So a fence or tag inside a string is never taken for structure.

mod candidate;
mod choice;
mod json;
mod live;
mod opener;
mod salvage;
mod yaml;

pub(crate) use candidate::{Candidate, Outcome, Rank};

use crate::Format;
use crate::schema::shape::Guide;
use crate::tape::Tape;
use crate::text::fence::{self, Fence};
use crate::text::reasoning;
use crate::text::{Input, Step, search, turn};

/// What is being looked for.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub format: Format,
    pub strict: bool,
    /// The provider says that the reply was cut.
    pub is_cut: bool,
    pub guide: Option<Guide<'a>>,
}

/// What a fence's label says that it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Label {
    Json,
    Yaml,
    Nothing,
    /// `text` and the like: it may hold data, but does not set it apart as the answer.
    Text,
    Code,
}

impl Label {
    fn of(language: &str) -> Self {
        match language {
            "" => Self::Nothing,
            "json" => Self::Json,
            name if name.bytes().any(|byte| byte.is_ascii_uppercase()) => {
                Self::of(&name.to_ascii_lowercase())
            }
            "text" | "txt" | "plain" | "plaintext" | "output" => Self::Text,
            "tool_call" | "tool" | "tool_use" => Self::Json,
            name if name.contains("json") => Self::Json,
            name if name.ends_with("yaml") || name == "yml" => Self::Yaml,
            _ => Self::Code,
        }
    }
}

#[derive(Clone, Debug, Default)]
#[expect(clippy::large_enum_variant, reason = "a box would cost every call an allocation")]
enum State {
    #[default]
    Prose,
    Reasoning(reasoning::Tag),
    /// In a fence that holds no candidates.
    Code(Fence),
    Json(json::Reading),
    Yaml(Box<yaml::Reading>),
}

/// All that the search remembers between two pieces of a stream.
#[derive(Clone, Debug, Default)]
pub(crate) struct Locator {
    /// The finished candidates, in order.
    pub candidates: Vec<Candidate>,
    /// How many times a lone closing tag has shown all before it to be reasoning.
    pub retractions: usize,
    pos: usize,
    state: State,
    fence: Option<(Fence, Label)>,
    /// Where the reply, the open fence or the text after the reasoning starts.
    block_start: usize,
    /// The block's first token has been looked at.
    in_block: bool,
    /// A line starts at `pos`, and has not been tried as YAML.
    at_line_start: bool,
    no_yaml_before: usize,
    /// Handed from each YAML reader to the next.
    aliased: crate::yaml::Aliased,
    /// How many bytes have been read again after broken values.
    reread: usize,
    /// No reasoning tag is closed in the rest of the reply, so none need be searched for again.
    reasoning_stays_open: bool,
}

/// The locator at work on some text.
struct Walk<'w, 'a> {
    locator: &'w mut Locator,
    input: &'w Input<'a>,
    tape: &'w mut Tape,
    search: Search<'w>,
}

impl Locator {
    /// Reads to the end of the text so far. An error is a limit, or a wait for more text.
    pub fn run(&mut self, input: &Input<'_>, tape: &mut Tape, search: Search<'_>) -> Step {
        let mut walk = Walk { locator: self, input, tape, search };
        loop {
            match walk.locator.state {
                State::Json(_) => walk.read_json()?,
                State::Yaml(_) => walk.read_yaml()?,
                _ if walk.locator.pos >= input.len() => return Ok(()),
                State::Prose if !walk.locator.in_block => walk.enter_block()?,
                State::Prose => walk.read_prose()?,
                State::Reasoning(tag) => walk.skip_reasoning(tag)?,
                State::Code(fence) => walk.skip_code_line(fence)?,
            }
        }
    }

    pub fn is_in_reasoning(&self) -> bool {
        matches!(self.state, State::Reasoning(_))
    }

    /// Where `reply` really ends, if the model's turn holds a candidate and more text follows it.
    #[inline]
    pub fn end_of_turn(&self, reply: &str) -> Option<usize> {
        let is_whole = |it: &Candidate| matches!(it.outcome, Outcome::Whole);
        let first = self.candidates.first()?;
        if self.candidates.len() == 1 && first.format == Format::Json && is_whole(first) {
            return None;
        }
        let end = turn::own_len(reply).filter(|&end| first.span.start < end)?;
        // Within quotes or a fence, the token is data. Bare YAML just runs on over it.
        let holds_token = |it: &Candidate| {
            it.span.contains(&end)
                && (it.format == Format::Json || it.rank == Rank::Fenced && is_whole(it))
        };
        (!self.candidates.iter().any(holds_token)).then_some(end)
    }

    /// Whether a fence for data has opened and holds nothing yet.
    pub fn awaits_data(&self, text: &str) -> bool {
        matches!(self.fence, Some((_, Label::Json | Label::Yaml)))
            && text[self.block_start..].trim().is_empty()
    }
}

impl Walk<'_, '_> {
    /// Moves on to `pos`, once the lookahead that chose to is known to hold.
    fn advance(&mut self, pos: usize) -> Step {
        self.input.settled()?;
        self.locator.pos = pos;
        Ok(())
    }

    fn start_block(&mut self, at: usize, fence: Option<(Fence, Label)>) -> Step {
        self.advance(at)?;
        let locator = &mut *self.locator;
        (locator.block_start, locator.in_block, locator.fence, locator.state) =
            (at, false, fence, State::Prose);
        Ok(())
    }

    fn label(&self) -> Option<Label> {
        self.locator.fence.map(|(_, label)| label)
    }

    /// Looks at a block's first token, the only place for data that no bracket marks.
    fn enter_block(&mut self) -> Step {
        if self.input.char(self.locator.pos) == '\u{feff}' {
            return self.advance(self.locator.pos + '\u{feff}'.len_utf8());
        }
        let is_yaml = match self.label() {
            Some(Label::Yaml) => self.try_fenced_yaml()?,
            _ => self.salvages() && self.try_yaml_line(self.locator.pos)?,
        };
        if !is_yaml {
            // One try for each line, however many blocks start within it.
            let pos = self.locator.pos;
            if self.salvages() && self.locator.no_yaml_before <= pos && !self.input.starts_line(pos)
            {
                self.locator.no_yaml_before = search::line_feed(self.input.bytes(), pos);
            }
            let at = crate::json::peek::past_space(self.input, self.locator.pos);
            if !self.try_choice(at)? {
                self.try_unbracketed_json(at)?;
            }
        }
        self.locator.in_block = true;
        Ok(())
    }

    fn read_prose(&mut self) -> Step {
        let (input, from) = (self.input, self.locator.pos);
        let salvages = self.salvages();
        if self.locator.at_line_start {
            let is_yaml = salvages && self.try_yaml_line(from)?;
            self.locator.at_line_start = false;
            if is_yaml {
                return Ok(());
            }
        }
        let at = search::markup(input.bytes(), from, salvages);
        self.locator.pos = at;
        match input.byte(at) {
            b'\n' => {
                (self.locator.pos, self.locator.at_line_start) = (at + 1, true);
                Ok(())
            }
            b'`' | b'~' => self.read_fence(at),
            b'<' => self.read_tag(at),
            b'[' if input.has(at, "[THINK]") || input.has(at, "[/THINK]") => self.read_tag(at),
            0x97 if input.char(at - 1) == '◁' => self.read_tag(at - 1),
            b'{' | b'[' => self.try_json(at),
            0xef if matches!(input.char(at), '｛' | '［') => self.try_json(at),
            _ => self.advance(input.len().min(at + 1)),
        }
    }

    fn read_fence(&mut self, at: usize) -> Step {
        let input = self.input;
        let marker = input.byte(at);
        let run_end = input.skip(at, |byte| byte == marker);
        let Some((mut fence, _)) = Fence::parse(&input.text[at..run_end]) else {
            return self.advance(run_end);
        };
        let starts_line = input.starts_line(at);
        fence.indent = at - input.text[..at].trim_end_matches([' ', '\t']).len();
        let info = input.skip_blanks(run_end);
        let language =
            fence::language(&input.text[info..input.text.floor_char_boundary(info + 32)]);
        let after = input.skip_blanks(info + language.len());
        let label = Label::of(language);
        let closes = self.locator.fence.is_some_and(|(open, _)| open.admits(fence));
        let is_labelled = !language.is_empty() && (starts_line || info == run_end);
        if closes && !(is_labelled && (starts_line || label != Label::Code)) {
            return self.start_prose(run_end);
        }
        // Within a line, "open a ```json fence" is prose.
        let data_follows = matches!(input.byte(after), b'{' | b'[');
        if !(starts_line || data_follows || input.is_line_end(after) && marker == b'`') {
            return self.advance(run_end);
        }
        let holds_candidates = match label {
            Label::Code => false,
            Label::Yaml => self.search.format != Format::Json,
            _ => true,
        };
        let is_quoted = || {
            let marks = input.text[..at].trim_end_matches([' ', '>']).len();
            !starts_line
                && input.starts_line(marks)
                && input.byte(input.skip_blanks(input.line_end(after) + 1)) == b'>'
        };
        if holds_candidates && label == Label::Yaml && is_quoted() {
            return self.refuse_quoted_yaml(at);
        } else if holds_candidates {
            let has_attributes = label != Label::Nothing
                && input.char(after).is_alphabetic()
                && input.byte(input.skip(after, |byte| byte.is_ascii_alphabetic())) == b'=';
            return self.start_block(
                if has_attributes { input.line_end(after) } else { after },
                Some((fence, label)),
            );
        }
        // A fence that opens and closes on one line.
        let line_end = input.line_end(after);
        if let Some(found) = input.text[after..line_end].find(&input.text[at..run_end]) {
            return self.advance(after + found + fence.width);
        }
        self.advance(line_end)?;
        (self.locator.state, self.locator.fence) = (State::Code(fence), None);
        Ok(())
    }

    fn start_prose(&mut self, at: usize) -> Step {
        self.advance(at)?;
        (self.locator.state, self.locator.fence) = (State::Prose, None);
        Ok(())
    }

    fn skip_code_line(&mut self, fence: Fence) -> Step {
        let (input, start) = (self.input, self.locator.pos + 1);
        let end = input.line_end(start);
        let line = input.text[start..end].trim_end();
        let closes_line = line.trim_end_matches(char::from(fence.marker)).len() + fence.width
            <= line.len()
            && !line.starts_with([' ', '\t']);
        if fence.is_closed_by(line) || closes_line {
            self.start_prose(end)
        } else if reasoning::Tag::parse(line.as_bytes()).is_some_and(|tag| tag.closing) {
            self.start_prose(start)
        } else {
            self.advance(end)
        }
    }

    fn read_tag(&mut self, at: usize) -> Step {
        let input = self.input;
        let name_end =
            input.skip(at + 1, |byte| byte.is_ascii_alphabetic() || matches!(byte, b'/' | b'_'));
        if reasoning::Tag::is_cut(&input.bytes()[at..]) {
            input.is_end(input.len());
        }
        let Some(tag) = reasoning::Tag::parse(&input.bytes()[at..]) else {
            if input.has(at, "<![CDATA[") {
                return self.advance(at + "<![CDATA[".len());
            }
            // YAML may start right after an opening tag.
            let opens =
                input.byte(name_end) == b'>' && input.byte(at + 1) != b'/' && input.starts_line(at);
            self.advance(if opens { name_end + 1 } else { at + input.char(at).len_utf8() })?;
            self.locator.at_line_start = opens;
            return Ok(());
        };
        let (end, before) = (at + tag.len, input.char_before(at));
        if tag.closing {
            let is_mention = before == '`'
                || before == ' ' && input.byte(end) == b' ' && input.char(end + 1).is_lowercase();
            if is_mention {
                return self.advance(end);
            }
            return self.retract(end);
        }
        // Within a line, a tag that never closes is only being talked about.
        let is_special_token = input.byte(at + 1) == b'|' && before != '`';
        if !(input.starts_line(at) || is_special_token)
            && (before == '`'
                || self.locator.reasoning_stays_open
                || tag.end_in(&input.bytes()[end..]).is_none())
        {
            input.is_end(if before == '`' { at } else { input.len() });
            self.advance(end)?;
            self.locator.reasoning_stays_open |= before != '`';
            return Ok(());
        }
        self.advance(end)?;
        self.locator.state = State::Reasoning(tag);
        Ok(())
    }

    /// Starts afresh at `at`, since all before it was reasoning.
    fn retract(&mut self, at: usize) -> Step {
        self.start_block(at, None)?;
        self.locator.candidates.clear();
        self.tape.repairs.clear();
        self.locator.retractions += 1;
        Ok(())
    }

    fn skip_reasoning(&mut self, tag: reasoning::Tag) -> Step {
        let (input, from) = (self.input, self.locator.pos);
        if let Some(found) = tag.end_in(&input.bytes()[from..]) {
            return self.start_block(from + found, None);
        }
        self.locator.pos = from.max(input.len().saturating_sub(reasoning::LONGEST_TAG));
        input.is_end(input.len());
        self.advance(input.len())
    }
}

//! One resumable, tolerant reader of YAML 1.2, guided by the schema where there is one.
//!
//! It goes line by line and keeps the open block collections on a stack, so it needs no recursion
//! and can wait for more text at any step. A repair touches only the value that failed.

mod anchor;
pub(crate) mod block;
mod collection;
mod comma;
mod elision;
mod fallen;
mod flow;
mod indent;
pub(crate) mod line;
pub(crate) mod plain;
pub(crate) mod quoted;
mod value;

use std::borrow::Cow;
use std::ops::Range;

use crate::Rule;
use crate::error::Fault;
use crate::json::Ending;
use crate::schema::shape::{ANY, Guide, Id, ROOT, types};
use crate::tape::Tape;
use crate::text::fence::Fence;
use crate::text::{Input, Step};
pub(crate) use anchor::Aliased;
use anchor::{Anchors, Properties};
use block::OpenBlock;
use line::{Line, Token};

/// What surrounds a document, as far as it bears on reading it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Setting {
    /// The fence that it stands in.
    pub fence: Option<Fence>,
    /// Prose may follow, and ends it.
    pub among_prose: bool,
    /// If it runs to the reply's end, it was cut there.
    pub may_be_cut: bool,
    /// Every valid escape is an escape.
    pub strict: bool,
}

/// An open block list or mapping.
#[derive(Clone, Debug)]
struct Frame {
    /// The column of its dashes or keys.
    indent: isize,
    is_list: bool,
    shape: Id,
    len: usize,
    node: usize,
    anchor: Option<Range<usize>>,
    has_merge_key: bool,
    /// A `?` key has been read, and its `:` has not.
    owes_value: bool,
}

/// A place where a value is due.
#[derive(Clone, Debug)]
struct Slot {
    /// The column of the key or dash that it belongs to; -1 for the root.
    parent: isize,
    shape: Id,
    properties: Properties,
    is_key: bool,
}

#[derive(Clone, Debug)]
enum State {
    LineStart,
    /// Within a line, where a value may start. With a column, so may a list or mapping.
    Value {
        column: Option<isize>,
    },
    Block(OpenBlock),
    Done(Ending),
}

/// All that the reader remembers between two pieces of a stream.
#[derive(Clone, Debug)]
pub(crate) struct Reader {
    /// The first byte that has not been read.
    pub pos: usize,
    /// The end of the last key, dash or value.
    pub end: usize,
    /// The first place where the model left data out.
    pub left_out: Option<Range<usize>>,
    pub aliased: Aliased,
    start: usize,
    setting: Setting,
    state: State,
    frames: Vec<Frame>,
    slot: Slot,
    /// The slot is still empty.
    is_due: bool,
    /// A line has ended in a comma, as in JSON.
    has_commas: bool,
    anchors: Anchors,
}

impl Reader {
    /// A reader of the document whose first line starts at byte `start`.
    pub fn new(start: usize, setting: Setting, aliased: Aliased) -> Self {
        let slot =
            Slot { parent: -1, shape: ROOT, properties: Properties::default(), is_key: false };
        let (state, frames, anchors) =
            (State::LineStart, Vec::with_capacity(8), Anchors::default());
        Self {
            pos: start,
            end: start,
            left_out: None,
            aliased,
            start,
            setting,
            state,
            frames,
            slot,
            is_due: true,
            has_commas: false,
            anchors,
        }
    }

    /// Reads on, to the end of the document or of the text so far.
    pub fn run(
        &mut self,
        input: &Input<'_>,
        tape: &mut Tape,
        guide: Option<Guide<'_>>,
    ) -> Step<Ending> {
        let mut run = Run { reader: self, input, tape, guide };
        loop {
            match run.reader.state {
                State::LineStart => run.read_line()?,
                State::Value { column } => run.read_value(column)?,
                State::Block(_) => run.read_block()?,
                State::Done(ending) => return Ok(ending),
            }
        }
    }

    pub fn awaits_value(&self) -> bool {
        self.is_due && !self.slot.is_key
    }

    /// How far reading has come; all from here on is read again after a wait.
    pub fn resumes_at(&self) -> usize {
        if let State::Block(block) = &self.state { block.cursor } else { self.pos }
    }
}

/// A reader at work on some text.
struct Run<'r, 'a> {
    reader: &'r mut Reader,
    input: &'r Input<'a>,
    tape: &'r mut Tape,
    guide: Option<Guide<'r>>,
}

impl<'r> Run<'r, '_> {
    /// Whether there is a schema. The compiler sees that there is none without the feature.
    #[inline]
    fn is_guided(&self) -> bool {
        cfg!(feature = "fit") && self.guide.is_some()
    }

    /// What the schema says at `id`, if it says anything.
    #[inline]
    fn shape(&self, id: Id) -> Option<Guide<'r>> {
        self.guide.filter(|_| id != ANY).map(|guide| guide.to(id))
    }

    /// The shape of a value of one of `types` at `id`: a lone item may stand for its list.
    #[inline]
    fn shape_for(&self, id: Id, types: u8) -> Option<Guide<'r>> {
        let shape = self.shape(id)?;
        if shape.allows(types) || !shape.allows(types::ARRAY) {
            Some(shape)
        } else {
            self.shape(shape.item(0).id)
        }
    }

    /// Whether the schema wants a string at `id`, and no container.
    #[inline]
    fn wants_text(&self, id: Id) -> bool {
        self.shape(id).is_some_and(wants_text)
    }

    #[inline]
    fn advance(&mut self, pos: usize, state: State) -> Step {
        self.input.settled()?;
        (self.reader.pos, self.reader.state) = (pos, state);
        Ok(())
    }

    fn invalid<T>(&self, span: Range<usize>, what: impl Into<Cow<'static, str>>) -> Step<T> {
        self.input.fail(Fault::invalid(span, what))
    }

    /// Whether the reply was cut at `at`.
    #[inline]
    fn is_cut_at(&self, at: usize) -> bool {
        self.input.is_end(at) && self.reader.setting.may_be_cut
    }

    #[inline]
    fn read_line(&mut self) -> Step {
        let input = self.input;
        let line = Line::at(input, self.reader.pos);
        if !input.byte(line.content).is_ascii_alphanumeric() && self.passes_line(line)? {
            return Ok(());
        }
        let parent = self.reader.slot.parent;
        if self.reader.is_due && line.column() > parent {
            self.advance(line.content, State::Value { column: Some(line.column()) })?;
            if line.has_tab() && !matches!(line::token(input, line.content), Token::Other) {
                self.tape.repair(Rule::Indent, line.start..line.content);
            }
            return Ok(());
        }
        let token = line::token(input, line.content);
        let in_mapping = self.reader.frames.last().is_some_and(|frame| !frame.is_list);
        if self.reader.is_due
            && in_mapping
            && line.column() == parent
            && self.dash(token, line.content, self.reader.slot.shape).is_some()
        {
            return self.advance(line.content, State::Value { column: Some(parent) });
        }
        self.read_entry(line, token)
    }

    /// Deals with a line that holds no entry: a blank, a comment, a marker, or the document's end.
    fn passes_line(&mut self, line: Line) -> Step<bool> {
        let (input, at) = (self.input, line.content);
        let is_first = self.reader.frames.is_empty() && self.reader.is_due;
        if input.is_end(at) {
            self.finish(
                at,
                if self.reader.setting.may_be_cut { Ending::Cut } else { Ending::Whole },
            )?;
        } else if self.is_elided_line(line) {
            let end = input.line_end(at);
            self.advance(line::next(input, at), State::LineStart)?;
            self.leave_out(at..end);
        } else if input.is_line_end(at)
            || input.byte(at) == b'#'
            || is_first && line::is_directive(input, line)
        {
            self.advance(line::next(input, at), State::LineStart)?;
        } else if is_first
            && self.reader.end == self.reader.pos
            && line::marker(input, line) == Some(b'-')
        {
            self.advance(at + 3, State::Value { column: None })?;
        } else if self.is_boundary(line) {
            if line.start == self.reader.start {
                return self.invalid(at..at + 1, "wanted YAML, found the end of its block");
            }
            self.finish(line.start, Ending::Whole)?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Whether `line` is a document marker, a fence or a closing tag.
    fn is_boundary(&self, line: Line) -> bool {
        let (input, at) = (self.input, line.content);
        match input.byte(at) {
            b'-' | b'.' => line::marker(input, line).is_some(),
            b'`' | b'~' => {
                Fence::parse(&input.text[at..input.line_end(at)]).is_some_and(|(found, info)| {
                    self.reader.setting.fence.is_none_or(|fence| {
                        fence.admits(found) && (info.is_empty() || line.spaces <= fence.indent)
                    })
                })
            }
            b'<' | b'[' => at == line.start && crate::json::peek::closing_tag(input, at).is_some(),
            _ => false,
        }
    }

    fn finish(&mut self, at: usize, ending: Ending) -> Step {
        self.input.settled()?;
        if ending == Ending::Cut {
            self.reader.is_due = false;
            self.tape.drop_dangling_key();
            self.reader.frames.last_mut().into_iter().for_each(|frame| frame.owes_value = false);
            self.reader.end = self.input.len();
        }
        self.close_to(0)?;
        self.advance(at, State::Done(ending))
    }
}

fn wants_text(shape: Guide<'_>) -> bool {
    shape.allows(types::STRING) && !shape.allows(types::ARRAY | types::OBJECT)
}

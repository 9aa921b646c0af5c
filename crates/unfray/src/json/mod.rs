//! One resumable, tolerant JSON parser, for whole text, streams and repair.
//!
//! This file is the loop over strict syntax. Wherever a strict parser would fail, it hands over
//! to a repair in one of the other files, so clean text pays nothing for tolerance.

mod bare;
pub(crate) mod closers;
mod inner;
mod mend;
pub(crate) mod peek;
pub(crate) mod quote;
mod shortcut;
mod string;
mod unnest;

use std::ops::Range;

use crate::Rule;
use crate::error::Fault;
use crate::tape::{Tag, Tape};
use crate::text::{Input, Step, number, search};
use string::OpenString;

/// What surrounds a candidate, as far as it bears on reading it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setting {
    /// The text may be prose that happens to hold a bracket, so words and quotes are not repaired.
    pub probation: bool,
    /// Every valid escape is an escape.
    pub strict: bool,
    /// A fence is open, so a fence ends the value.
    pub fenced: bool,
    /// The name of the tag that the value follows; empty if there is none.
    pub tag: Range<usize>,
}

/// How a value ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Whole,
    /// The reply ended first. Containers are left open.
    Cut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Expect {
    Key,
    Colon,
    Value,
    /// A comma or a closer.
    Separator,
    /// The rest of `Parser::string`.
    String,
    Nothing(Ending),
}

/// All that the parser remembers between two pieces of a stream.
#[derive(Clone, Debug)]
pub(crate) struct Parser {
    /// The first byte that has not been read.
    pub pos: usize,
    /// The first place where the model left data out.
    pub left_out: Option<Range<usize>>,
    start: usize,
    setting: Setting,
    expect: Expect,
    last_comma: usize,
    string: OpenString,
    /// The depths of the open objects that began with `{{`.
    doubled: Vec<usize>,
    searches: u8,
    /// A line break between two tokens was spelt `\n`.
    has_escaped_spaces: bool,
}

impl Parser {
    /// A parser for the value that starts at byte `start`.
    pub fn new(start: usize, setting: Setting) -> Self {
        let (expect, string) = (Expect::Value, OpenString::default());
        Self {
            pos: start,
            left_out: None,
            start,
            setting,
            expect,
            last_comma: 0,
            string,
            doubled: Vec::new(),
            searches: closers::SEARCHES,
            has_escaped_spaces: false,
        }
    }

    /// A parser for an object that lacks its `{`, whose first key starts at byte `start`.
    pub fn without_opener(
        start: usize,
        setting: Setting,
        tape: &mut Tape,
    ) -> Result<Self, Box<Fault>> {
        tape.open(Tag::Object, start)?;
        tape.repair(Rule::MissingOpener, start..start);
        Ok(Self { expect: Expect::Key, ..Self::new(start, setting) })
    }

    /// Reads on, to the end of the value or of the text so far.
    pub fn run(&mut self, input: &Input<'_>, tape: &mut Tape) -> Step<Ending> {
        let mut run = Run { parser: self, input, tape };
        loop {
            match run.parser.expect {
                Expect::Nothing(ending) => return Ok(ending),
                Expect::String => run.read_string()?,
                Expect::Separator if run.tape.depth() == 0 => {
                    run.parser.expect = Expect::Nothing(Ending::Whole)
                }
                _ => {
                    run.read_strict()?;
                    run.mend()?;
                }
            }
        }
    }

    /// How far reading has come; all from here on is read again after a wait.
    pub fn resumes_at(&self) -> usize {
        if self.expect == Expect::String { self.string.cursor } else { self.pos }
    }
}

/// Reads `text`, which must be one list or object and nothing more. Its root is node 0.
pub(crate) fn parse_whole(text: &str, strict: bool) -> Option<Tape> {
    let start = search::past_white_space(text.as_bytes(), 0);
    text[start..].starts_with(['{', '[']).then_some(())?;
    let mut tape = Tape::default().with_room_for(text.len());
    let mut parser = Parser::new(start, Setting { probation: true, strict, ..Setting::default() });
    let ending = parser.run(&Input::whole(text, false), &mut tape).ok()?;
    let is_all = text[parser.pos..].trim_ascii().is_empty();
    (ending == Ending::Whole && parser.left_out.is_none() && is_all).then_some(tape)
}

/// A parser at work on some text.
struct Run<'r, 'a> {
    parser: &'r mut Parser,
    input: &'r Input<'a>,
    tape: &'r mut Tape,
}

impl Run<'_, '_> {
    /// Reads for as long as the text is plain JSON, and stops at the first token that needs thought.
    #[inline]
    fn read_strict(&mut self) -> Result<(), Box<Fault>> {
        let (text, bytes, tape) = (self.input.text, self.input.bytes(), &mut *self.tape);
        let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
        let ends_token = |at: usize| matches!(byte(at), b',' | b'\n' | b'}' | b']' | b'\r');
        let (mut pos, mut expect) = (self.parser.pos, self.parser.expect);
        let mut in_object = tape.in_object();
        // The root's closer, and any after doubled braces, may not be what they seem.
        let floor = self.parser.doubled.last().map_or(1, |&depth| depth);
        let outcome = loop {
            pos = search::past_white_space(bytes, pos);
            if expect == Expect::Key && byte(pos) == b'"' {
                let end = search::string_stop(bytes, pos + 1, b'"');
                if bytes.get(end..end + 2) != Some(b"\":") {
                    break Ok(());
                }
                tape.push(Tag::String, pos + 1..end, pos..end + 1);
                (pos, expect) = (search::past_white_space(bytes, end + 2), Expect::Value);
            } else if expect == Expect::Key
                && let Some((rule, name, end)) = shortcut::key(bytes, pos)
            {
                tape.repair(rule, pos..end);
                tape.push(Tag::String, name, pos..end);
                (pos, expect) = (search::past_white_space(bytes, end + 1), Expect::Value);
            }
            if expect == Expect::Value && byte(pos) != b']' {
                let (tag, end) = match byte(pos) {
                    b'"' => {
                        let end = search::string_stop(bytes, pos + 1, b'"');
                        if byte(end) != b'"' || !quote::plainly_closes(bytes, end) {
                            self.parser.string = OpenString::plain_until(pos, end);
                            expect = Expect::String;
                            break Ok(());
                        }
                        (Tag::String, end + 1)
                    }
                    opener @ (b'{' | b'[') => {
                        in_object = opener == b'{';
                        if let Err(fault) =
                            tape.open(if in_object { Tag::Object } else { Tag::Array }, pos)
                        {
                            break Err(fault);
                        }
                        (pos, expect) =
                            (pos + 1, if in_object { Expect::Key } else { Expect::Value });
                        continue;
                    }
                    b't' if bytes[pos..].starts_with(b"true") && ends_token(pos + 4) => {
                        (Tag::True, pos + 4)
                    }
                    b'f' if bytes[pos..].starts_with(b"false") && ends_token(pos + 5) => {
                        (Tag::False, pos + 5)
                    }
                    b'n' if bytes[pos..].starts_with(b"null") && ends_token(pos + 4) => {
                        (Tag::Null, pos + 4)
                    }
                    _ => match number::scan(bytes, pos) {
                        Some((end, tag)) if ends_token(end) => (tag, end),
                        _ => {
                            let Some((tag, (rule, _, end))) = shortcut::value(text, pos) else {
                                break Ok(());
                            };
                            tape.repair(rule, pos..end);
                            (tag, end)
                        }
                    },
                };
                let quotes = usize::from(tag == Tag::String);
                tape.push(tag, pos + quotes..end - quotes, pos..end);
                (pos, expect) = (search::past_white_space(bytes, end), Expect::Separator);
            }
            match (expect, byte(pos)) {
                (Expect::Separator, b',') if tape.depth() > 0 => {
                    self.parser.last_comma = pos;
                    expect = if in_object { Expect::Key } else { Expect::Value };
                }
                (_, closer @ (b'}' | b']'))
                    if (closer == b'}') == in_object
                        && tape.depth() > floor
                        && expect != Expect::Colon =>
                {
                    if expect != Expect::Separator && !tape.top_is_empty() {
                        let comma = self.parser.last_comma;
                        tape.repair_in_order(
                            Rule::TrailingComma,
                            comma..text.ceil_char_boundary(comma + 1),
                        );
                    }
                    if let Err(fault) = tape.close(text, pos + 1) {
                        break Err(fault);
                    }
                    (in_object, expect) = (tape.in_object(), Expect::Separator);
                }
                _ => break Ok(()),
            }
            pos += 1;
        };
        (self.parser.pos, self.parser.expect) = (pos, expect);
        outcome
    }

    /// Moves on to `pos`, once the lookahead that chose to is known to hold.
    #[inline]
    fn advance(&mut self, pos: usize, expect: Expect) -> Step {
        self.input.settled()?;
        (self.parser.pos, self.parser.expect) = (pos, expect);
        Ok(())
    }

    /// Moves past `span`, which `rule` has dealt with.
    #[inline]
    fn repair(&mut self, rule: Rule, span: Range<usize>, expect: Expect) -> Step {
        self.advance(span.end, expect)?;
        self.tape.repair(rule, span);
        Ok(())
    }

    fn invalid<T>(
        &self,
        span: Range<usize>,
        what: impl Into<std::borrow::Cow<'static, str>>,
    ) -> Step<T> {
        self.input.fail(Fault::invalid(span, what))
    }
}

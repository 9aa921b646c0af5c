//! Which lines of a long field are hidden.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::lines::Lines;
use crate::{Error, ErrorKind};

/// The fields that are abridged, each in its own way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Keeps its first lines.
    Prompt,
    /// Keeps its last lines, or some of each part where `**Interrupt:**` lines split it.
    Response,
}

impl FromStr for Field {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name {
            "prompt" => Ok(Self::Prompt),
            "response" => Ok(Self::Response),
            _ => {
                let message = format!("the field must be \"prompt\" or \"response\", not {name:?}");
                Err(Error::new(ErrorKind::Invalid, message))
            }
        }
    }
}

/// How many lines stay in view. `None` turns a limit off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The first lines of a prompt: 10.
    pub prompt_lines: Option<usize>,
    /// The last lines of a response that has no interrupt: 10.
    pub response_lines: Option<usize>,
    /// The first lines of each of the model's parts of an interrupted response: 4.
    pub head_lines: Option<usize>,
    /// The last lines of each of those parts: 8.
    pub tail_lines: Option<usize>,
    /// The first lines of each of the user's parts: 10.
    pub interrupt_lines: Option<usize>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            prompt_lines: Some(10),
            response_lines: Some(10),
            head_lines: Some(4),
            tail_lines: Some(8),
            interrupt_lines: Some(10),
        }
    }
}

impl Limits {
    /// Hides nothing.
    pub const NONE: Self = Self {
        prompt_lines: None,
        response_lines: None,
        head_lines: None,
        tail_lines: None,
        interrupt_lines: None,
    };

    /// `text` with a line such as `*... (3 more lines)*` in place of each run of hidden lines.
    pub fn abridge(&self, text: &str, field: Field) -> String {
        let mut out = String::new();
        let mut lines = Lines::new(text);
        for cut in parts(text, field).iter().filter_map(|part| self.cut(part)) {
            let shown = cut.lines.start - lines.number();
            out.extend(lines.by_ref().take(shown).map(|line| &text[line.start..line.next]));
            let last = lines.by_ref().take(cut.lines.len()).last();
            let line_break = last.map_or("", |line| &text[line.start + line.text.len()..line.next]);
            out.extend([&format!("*{cut}*"), line_break]);
        }
        out + lines.rest()
    }

    /// The lines of `part` that are hidden.
    pub(super) fn cut(&self, part: &Part) -> Option<Cut> {
        let (head, tail, wording) = match part.kind {
            Kind::Prompt => (self.prompt_lines?, 0, "more lines"),
            Kind::Response => (0, self.response_lines?, "lines above"),
            Kind::Model => (self.head_lines?, self.tail_lines?, "lines"),
            Kind::User => (self.interrupt_lines?, 0, "more lines"),
        };
        let lines = part.lines.start.saturating_add(head)..part.lines.end.saturating_sub(tail);
        (!lines.is_empty()).then_some(Cut { lines, wording })
    }
}

/// A run of hidden lines. It displays as its marker, such as `... (3 more lines)`.
pub(super) struct Cut {
    pub lines: Range<usize>,
    wording: &'static str,
}

impl fmt::Display for Cut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "... ({} {})", self.lines.len(), self.wording)
    }
}

/// Lines that are abridged as one. The markers between parts belong to none.
pub(super) struct Part {
    pub kind: Kind,
    pub lines: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Prompt,
    /// A whole response.
    Response,
    /// The model's text before, between or after interrupts.
    Model,
    /// The text under an `**Interrupt:**` line.
    User,
}

pub(super) fn parts(text: &str, field: Field) -> Vec<Part> {
    static MARKER_END: LazyLock<Finder> = LazyLock::new(|| Finder::new(":**"));
    let mut parts = Vec::new();
    let mut kind = if field == Field::Prompt { Kind::Prompt } else { Kind::Response };
    let mut start = 0;
    let mut lines = Lines::new(text);
    while let Some(line) = lines.find_holding(&MARKER_END) {
        let (ended, next) = match (kind, speaker(line.content)) {
            (Kind::Response, Some(Kind::User)) => (Kind::Model, Kind::User),
            (Kind::Model, Some(next @ Kind::User)) | (Kind::User, Some(next)) => (kind, next),
            _ => continue,
        };
        parts.push(Part { kind: ended, lines: start..line.number });
        (kind, start) = (next, line.number + 1);
    }
    parts.push(Part { kind, lines: start..lines.number() });
    parts
}

/// Who speaks from this line on, if it is `**Interrupt:**` alone or starts like `**Thinking:**`.
fn speaker(content: &str) -> Option<Kind> {
    let word = content.strip_prefix("**").filter(|word| word.starts_with(char::is_uppercase))?;
    let after = word.trim_start_matches(char::is_alphanumeric);
    let is_interrupt = word.trim_end() == "Interrupt:**";
    after.starts_with(":**").then_some(if is_interrupt { Kind::User } else { Kind::Model })
}

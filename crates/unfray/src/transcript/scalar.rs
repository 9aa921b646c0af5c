//! A field's value, in any of YAML's scalar styles.

use super::lines::{Line, Lines};
use super::read::Key;
use crate::text::Input;
use crate::yaml::block::{self, Header};
use crate::yaml::{plain, quoted};

/// A field's text, and where it stands in the document. Lines count from zero.
pub(super) struct Text {
    pub text: String,
    pub key_line: usize,
    pub origin: Origin,
}

/// The line of the document on which each line of a text starts.
#[derive(Debug, serde::Serialize)]
#[serde(untagged)]
pub enum Origin {
    /// The lines follow one another from this one.
    From(usize),
    /// One entry a line. The last also stands for any further lines.
    Listed(Vec<usize>),
}

impl Origin {
    /// The document's line for the text's line `index`. Both count from zero.
    pub fn line(&self, index: usize) -> usize {
        match self {
            Self::From(first) => first + index,
            Self::Listed(lines) => lines.get(index).or(lines.last()).copied().unwrap_or(0),
        }
    }
}

/// The value that starts after `key` and takes in the lines `below` it.
pub(super) fn read(key: Key, below: Lines) -> Text {
    let header = Header::parse(key.value);
    let head = if header.is_some() { "" } else { key.value };
    let (text, first) = literal(head, key, header.and_then(|it| it.indent), below.clone());
    let (text, origin) = match header {
        Some(header) if header.is_folded => folded(&text, first, block::fold),
        None if !head.is_empty()
            && let Some(text) = unquoted(&text) =>
        {
            (text, Origin::Listed(vec![first]))
        }
        None if is_wrapped(key, below) => folded(&text, first, plain::fold),
        _ => (text, Origin::From(first)),
    };
    Text { text, key_line: key.line, origin }
}

/// `head` and the lines below it, dedented and trimmed, and the line on which that text starts.
fn literal(head: &str, key: Key, stated_indent: Option<usize>, below: Lines) -> (String, usize) {
    let is_deeper = |line: &Line| line.indent > key.column;
    let indents = below.clone().filter(|line| is_deeper(line) && !line.is_blank());
    let mut indents = indents.map(|line| line.indent);
    let stated = stated_indent.map(|indent| key.column + indent);
    let dedented = |indent: usize| {
        let mut text = String::with_capacity(head.len() + below.rest().len() + 1);
        let mut first = key.line;
        text.push_str(head);
        for line in below.clone() {
            if is_deeper(&line) && line.indent < indent && !line.is_blank() {
                return None;
            } else if !text.is_empty() {
                text.push('\n');
            } else if line.is_blank() {
                continue;
            } else {
                first = line.number;
            }
            text.push_str(if is_deeper(&line) { line.dedent(indent) } else { line.content });
        }
        text.truncate(text.trim_end().len());
        Some((text, first))
    };
    // The first line nearly always has the least indent, which saves a pass to find it.
    let guess = indents.next().into_iter().chain(stated).min().unwrap_or(usize::MAX);
    dedented(guess).or_else(|| dedented(indents.min()?)).unwrap_or_default()
}

/// Whether the value is a plain scalar that YAML would read over several lines. Anything else below
/// a one-line value was pasted there, and keeps its line breaks.
fn is_wrapped(key: Key, below: Lines) -> bool {
    let is_plain = |text: &str| !(text.contains(": ") || text.trim_end().ends_with(':'));
    let mut below = below.filter(|line| !line.is_blank()).peekable();
    below.peek().is_some()
        && !key.value.is_empty()
        && is_plain(key.value)
        && below.all(|line| line.indent > key.column && is_plain(line.content))
}

/// Folds `text`, which starts on the line `first`. Folding changes only white space, so a count of
/// the other bytes finds the line that each new line came from.
fn folded(text: &str, first: usize, fold: fn(&str, &mut String)) -> (String, Origin) {
    let ink = |line: &str| line.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    let mut folded = String::with_capacity(text.len());
    fold(text, &mut folded);
    let mut sources = text.split('\n').map(ink).zip(first..).peekable();
    let origins = folded.split('\n').map(ink).map(|mut left| {
        while left > 0 && sources.next_if(|&(ink, _)| ink == 0).is_some() {}
        let origin = sources.peek().map_or(first, |&(_, line)| line);
        while let Some((ink, _)) = sources.next_if(|_| left > 0) {
            left = left.saturating_sub(ink);
        }
        origin
    });
    let origin = Origin::Listed(origins.collect());
    (folded, origin)
}

/// The text that `value` spells, if all of it is one quoted scalar.
fn unquoted(value: &str) -> Option<String> {
    let quote = value.bytes().next().filter(|byte| matches!(byte, b'"' | b'\''))?;
    let input = Input::whole(value, true);
    let mut end = quoted::next_stop(&input, 1, quote);
    while value.as_bytes().get(end)? != &quote {
        end = quoted::next_stop(&input, end + 1, quote);
    }
    // A comment may follow on that line. A `#` on a later one is a pasted heading.
    let after = &value[end + 1..];
    let is_comment = after.starts_with([' ', '\t']) && after.trim_start().starts_with('#');
    if !after.is_empty() && (!is_comment || after.contains('\n')) {
        return None;
    }
    let decode = |strict| {
        let (mut text, mut faults) = (String::new(), Vec::new());
        quoted::decode(&value[1..end], 0, quote, strict, &mut text, &mut faults);
        (!strict || faults.is_empty()).then_some(text)
    };
    // One invalid escape shows that the backslashes were not meant as escapes, as in `C:\dir\new`.
    decode(true).or_else(|| decode(false))
}

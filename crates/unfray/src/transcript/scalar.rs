//! A field's value, in any of YAML's scalar styles.

use super::lines::{Line, Lines};
use super::read::Key;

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
    let (text, origin) = if let Some(header) = Header::parse(key.value) {
        let (text, first) = literal("", key, header.indent, below);
        if header.folded { folded(&text, first, fold_block) } else { (text, Origin::From(first)) }
    } else if let Some(text) = quoted(key, &below) {
        (text, Origin::Listed(vec![key.line]))
    } else {
        let wrapped = is_wrapped(key, below.clone());
        let (text, first) = literal(key.value, key, None, below);
        if wrapped { folded(&text, first, fold_plain) } else { (text, Origin::From(first)) }
    };
    Text { text, key_line: key.line, origin }
}

/// `head` and the lines below it, dedented and trimmed, and the line on which that text starts.
fn literal(head: &str, key: Key, stated_indent: Option<usize>, below: Lines) -> (String, usize) {
    let is_deeper = |line: &Line| line.indent > key.column;
    let indents = below.clone().filter(|line| is_deeper(line) && !line.is_blank());
    let stated = stated_indent.map(|indent| key.column + indent);
    let indent = indents.map(|line| line.indent).chain(stated).min().unwrap_or(usize::MAX);

    let mut text = String::with_capacity(head.len() + below.rest().len() + 1);
    let mut first = key.line;
    text.push_str(head);
    for line in below {
        if !text.is_empty() {
            text.push('\n');
        } else if line.is_blank() {
            continue;
        } else {
            first = line.number;
        }
        text.push_str(if is_deeper(&line) { line.dedent(indent) } else { line.content });
    }
    text.truncate(text.trim_end().len());
    (text, first)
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
fn folded(text: &str, first: usize, fold: fn(&str) -> String) -> (String, Origin) {
    let ink = |line: &str| line.bytes().filter(|byte| !byte.is_ascii_whitespace()).count();
    let folded = fold(text);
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

struct Header {
    folded: bool,
    indent: Option<usize>,
}

impl Header {
    fn parse(value: &str) -> Option<Self> {
        let (marks, rest) = value.split_once([' ', '\t']).unwrap_or((value, ""));
        let options = marks.strip_prefix(['|', '>'])?;
        let digit = options.trim_matches(['+', '-']);
        let indent = digit.parse().ok().filter(|indent| (1..=9).contains(indent));
        (options.len() <= digit.len() + 1 && (digit.is_empty() || indent.is_some()))
            .then_some(Self { folded: marks.starts_with('>'), indent })
            .filter(|_| is_comment(rest))
    }
}

fn is_comment(rest: &str) -> bool {
    rest.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#'))
}

fn fold_plain(text: &str) -> String {
    fold_block(&text.split('\n').map(str::trim).collect::<Vec<_>>().join("\n"))
}

fn fold_block(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    let (mut breaks, mut after_prose) = (0, false);
    for line in text.split('\n') {
        if !line.is_empty() {
            let is_prose = !line.starts_with([' ', '\t']);
            match (after_prose && is_prose, breaks) {
                (true, 1) => out.push(' '),
                (folds, _) => out.extend(std::iter::repeat_n('\n', breaks - usize::from(folds))),
            }
            out.push_str(line);
            (breaks, after_prose) = (0, is_prose);
        }
        breaks += 1;
    }
    out
}

/// The value, if all of it is one quoted scalar.
fn quoted(key: Key, below: &Lines) -> Option<String> {
    let quote = key.value.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    if !below.rest().trim().is_empty() {
        return None;
    }
    let mut text = String::new();
    let mut chars = key.value[1..].chars();
    loop {
        text.push(match chars.next()? {
            '\'' if quote == '\'' && chars.as_str().starts_with('\'') => chars.next()?,
            c if c == quote => return is_comment(chars.as_str()).then_some(text),
            '\\' if quote == '"' => match chars.next()? {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'u' => {
                    let hex: String = chars.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&hex, 16).ok()?)?
                }
                c @ ('"' | '\\' | '/') => c,
                _ => return None,
            },
            c => c,
        });
    }
}

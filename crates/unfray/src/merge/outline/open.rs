//! What a text leaves unfinished.

use super::{Body, Entry, Item, Outline, content_end, heading_level};
use crate::merge::words;

/// Something that has begun and not ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Open {
    /// What it is.
    pub kind: OpenKind,
    /// The byte at which it starts.
    pub offset: usize,
}

/// The kinds of [`Open`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OpenKind {
    /// A reasoning block, such as `<think>`.
    Reasoning,
    /// A fenced block. Its opening line is at the offset.
    CodeBlock,
    /// A row of a Markdown table that lacks cells or its closing pipe.
    TableRow,
    /// A CSV row that lacks cells or a closing quote.
    CsvRow,
    /// A JSON object.
    JsonObject,
    /// A JSON array.
    JsonArray,
    /// A JSON string.
    JsonString,
    /// A YAML entry that lacks its colon, its value, or a closing quote or bracket.
    YamlEntry,
    /// Prose that stops in mid-sentence, or a heading or list mark with nothing after it. Unlike the
    /// other kinds this is a guess: a whole reply may end without a full stop.
    Sentence,
}

impl OpenKind {
    /// The name that reports use, such as `code-block`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reasoning => "reasoning",
            Self::CodeBlock => "code-block",
            Self::TableRow => "table-row",
            Self::CsvRow => "csv-row",
            Self::JsonObject => "json-object",
            Self::JsonArray => "json-array",
            Self::JsonString => "json-string",
            Self::YamlEntry => "yaml-entry",
            Self::Sentence => "sentence",
        }
    }
}

impl Outline {
    /// What is unfinished in `text`, whose end this is the outline of.
    pub fn open(&self, text: &str) -> Vec<Open> {
        let mut open = Vec::new();
        let mut add = |kind, offset| open.push(Open { kind, offset });
        if let Some((_, start)) = self.reasoning {
            add(OpenKind::Reasoning, start);
            return open;
        }
        if let Some(block) = self.block {
            add(OpenKind::CodeBlock, block.start);
        }
        if let Some(start) = self.abandoned.filter(|_| self.body_format().is_none()) {
            let is_array = text[start..].starts_with('[');
            add(if is_array { OpenKind::JsonArray } else { OpenKind::JsonObject }, start);
        }
        let end = content_end(text);
        let line = words::last_line(&text[..end]);
        let ended = text[end..].contains('\n');
        match &self.body {
            Body::Json(json) => {
                for frame in &json.frames {
                    let kind =
                        if frame.is_array { OpenKind::JsonArray } else { OpenKind::JsonObject };
                    add(kind, frame.start);
                }
                if json.in_string() {
                    add(OpenKind::JsonString, json.token_start);
                }
            }
            Body::Rows(rows) if self.span.end >= end => {
                let row = rows.dialect.row(&text[rows.row..]);
                let long = text.len() - rows.row > row.text.len() && !row.ended;
                let short = !row.closed || row.cells.len() < rows.columns(text);
                if rows.in_quotes() || (short && !long) {
                    add(
                        if rows.is_csv() { OpenKind::CsvRow } else { OpenKind::TableRow },
                        rows.row,
                    );
                }
            }
            Body::Yaml(parents) if self.span.end >= end => {
                let (rank, start) = parents.last().copied().unwrap_or_default();
                let entry = Entry::parse(words::first_line(&text[start..end]));
                let is_cut = if start == self.line {
                    entry.is_some_and(|entry| {
                        entry.is_cut() || entry.value.is_empty() || entry.opens_scalar()
                    })
                } else {
                    let is_key = 2 * words::indent(line) <= rank
                        || entry.is_some_and(|entry| entry.value.is_empty() || entry.dash);
                    !ended && is_key && line.trim_start().starts_with(char::is_alphanumeric)
                };
                if is_cut {
                    add(OpenKind::YamlEntry, self.line);
                }
            }
            Body::Lines if self.block.is_none() && !self.format.is_data() => {
                if line.trim_start().starts_with('|') {
                    add(OpenKind::TableRow, self.line);
                } else if stops_short(line, words::last_line(text[..self.line].trim_end()), ended) {
                    add(OpenKind::Sentence, self.line);
                }
            }
            _ => {}
        }
        open
    }
}

/// Whether `line`, the last of a text, promises more.
fn stops_short(line: &str, above: &str, ended: bool) -> bool {
    let bare_mark = line.trim().trim_start_matches(|c: char| c.is_ascii_digit()) == "."
        || matches!(line.trim(), "-" | "*" | "**" | "`" | "``" | "#" | "##" | "###");
    if bare_mark || line.ends_with([',', ':', '，', '、', '：', '(', '[']) {
        return true;
    }
    if heading_level(line).is_some_and(|level| level <= 6) || line.matches("**").count() % 2 == 1 {
        return true;
    }
    // Items, signatures and short answers often have no full stop.
    let is_prose = match Item::parse(line) {
        Some(_) => Item::parse(above).is_some() && above.ends_with(words::is_stop),
        None => words::count(line) >= 4,
    };
    !ended && is_prose && line.ends_with(char::is_alphanumeric)
}

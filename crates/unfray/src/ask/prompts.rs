//! All that the model is told, beyond the caller's own messages.

use super::sketch::sketch;
use crate::Error;
use crate::merge::{Format, Open, OpenKind};

/// How many bytes of the reply's end a continuation turn quotes.
const TAIL: usize = 240;

fn name(format: Format) -> Option<&'static str> {
    match format {
        Format::Json => Some("JSON"),
        Format::Yaml => Some("YAML"),
        Format::Csv => Some("CSV"),
        _ => None,
    }
}

/// What follows the user's last turn, where data is wanted.
pub fn instruction(format: Format, schema: Option<&str>) -> Option<String> {
    let name = name(format)?;
    Some(match schema {
        Some(schema) => format!("Reply with {name} only, of this type:\n{}", sketch(schema)),
        None => format!("Reply with {name} only."),
    })
}

/// The turn that asks for the rest of `reply`, which leaves `open` unfinished.
pub fn continuation(reply: &str, open: &[Open], format: Format) -> String {
    let tail = &reply[reply.ceil_char_boundary(reply.len().saturating_sub(TAIL))..];
    // Longer than any run of backticks in the tail, so that the quote cannot end early.
    let longest_run = tail.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let mark = "`".repeat(longest_run.max(2) + 1);
    let mut hints: Vec<_> = open.iter().filter_map(|open| hint(open.kind)).collect();
    hints.extend(match format {
        Format::Csv => hint(OpenKind::CsvRow),
        Format::Yaml => hint(OpenKind::YamlEntry),
        _ => None,
    });
    hints.dedup();
    format!(
        "Your reply was cut off. Its last characters were:\n{mark}\n{tail}\n{mark}\n\
         Write only what comes next, from the very next character, even if that is within a word. \
         Repeat nothing, and add no apology or introduction.{}",
        hints.concat()
    )
}

fn hint(open: OpenKind) -> Option<&'static str> {
    Some(match open {
        OpenKind::CodeBlock => " The code block is still open: do not open another.",
        OpenKind::TableRow => " Go on with the table, without its header.",
        OpenKind::CsvRow => " Go on with the CSV rows, without the header.",
        OpenKind::JsonObject | OpenKind::JsonArray => {
            " Go on inside the JSON, without starting it again, and close all that is open."
        }
        OpenKind::JsonString => " You are inside a string.",
        OpenKind::YamlEntry => " Go on with the YAML at the same indentation.",
        OpenKind::Reasoning => " You are still inside your reasoning.",
        OpenKind::Sentence => return None,
    })
}

/// The turn that asks for a reply without `error`.
pub fn correction(error: &Error, format: Format) -> String {
    let what = name(format).map_or("reply".into(), |name| format!("{name}, and nothing else"));
    format!("That reply cannot be used: {error}\nWrite the whole corrected {what}.")
}

//! A block's body as versions and fields.
//!
//! The body only looks like YAML: pasted text breaks its indentation. So the keys alone give it
//! structure, and every other line is text of the field above it.

use super::bounds::check_versions;
use super::lines::{Line, Lines, skip_blanks};
use super::scalar::{self, Text};
use super::scan::Place;
use crate::{Error, ErrorKind, Result};

const KEYS: [&str; 3] = ["prompt:", "model:", "response:"];

/// The prompt, model and response of one version, where the block gives them.
pub(super) type Fields = [Option<Text>; 3];

/// What a block holds.
pub(super) struct Body<'a> {
    /// The text before the first field.
    pub note: String,
    /// The key of the first field, which sets the column of the rest.
    pub first_key: Key<'a>,
    pub versions: Vec<Fields>,
}

/// A line that starts a field.
#[derive(Clone, Copy)]
pub(super) struct Key<'a> {
    /// The index in [`Fields`].
    field: usize,
    pub column: usize,
    /// The column of the `-` that makes this the first field of a version.
    pub dash: Option<usize>,
    /// The byte at which the key's line starts, or the line of its dash.
    pub start: usize,
    pub line: usize,
    /// What follows the key on its line.
    pub value: &'a str,
}

impl<'a> Key<'a> {
    /// The key on `line`. The line `above` may hold its dash.
    fn parse(line: Line<'a>, above: Option<Line>) -> Option<Self> {
        let (content, column, dash) = match line.content.strip_prefix('-') {
            Some(item) if item.starts_with([' ', '\t']) => {
                let (content, column) = skip_blanks(item, line.indent + 1, usize::MAX);
                (content, column, Some(line))
            }
            _ => (line.content, line.indent, None),
        };
        let field = KEYS.iter().position(|key| content.starts_with(key))?;
        let value = &content[KEYS[field].len()..];
        let dash =
            dash.or(above.filter(|above| above.indent < column && above.content.trim_end() == "-"));
        (value.is_empty() || value.starts_with([' ', '\t'])).then(|| Self {
            field,
            column,
            dash: dash.map(|line| line.indent),
            start: dash.unwrap_or(line).start,
            line: line.number,
            value: value.trim_start_matches([' ', '\t']),
        })
    }
}

/// Moves `lines` past the next key, which must stand in `column` if there is one.
fn next_key<'a>(lines: &mut Lines<'a>, column: Option<usize>) -> Option<Key<'a>> {
    let mut above = None;
    lines.find_map(|line| {
        let above = above.replace(line);
        if column.is_some_and(|column| line.indent > column) {
            return None;
        }
        Key::parse(line, above).filter(|key| column.is_none_or(|column| key.column == column))
    })
}

/// Whether `line` is the `versions:` that heads a list of versions.
pub(super) fn is_versions_key(line: &Line) -> bool {
    let rest = line.content.strip_prefix("versions:").map(str::trim);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

pub(super) fn read<'a>(place: &Place<'a>) -> Result<Body<'a>> {
    let mut lines = place.body.clone();
    let first_key = next_key(&mut lines, None).ok_or_else(|| unreadable(place))?;
    let before = place.body.until(first_key.start).filter(|line| !is_versions_key(line));
    let note = before.map(|line| line.text).collect::<Vec<_>>().join("\n").trim().to_owned();

    let mut versions = Vec::new();
    let mut fields = Fields::default();
    let mut next = Some(first_key);
    while let Some(key) = next {
        let below = lines.clone();
        next = next_key(&mut lines, Some(key.column));
        let below = below.until(next.map_or(lines.offset(), |next| next.start));
        fields[key.field] = Some(scalar::read(key, below));
        // A key that comes twice starts a version too, as it must not replace the first.
        if next.is_none_or(|next| next.dash.is_some() || fields[next.field].is_some()) {
            versions.push(std::mem::take(&mut fields));
            check_versions(versions.len())?;
        }
    }
    Ok(Body { note, first_key, versions })
}

fn unreadable(place: &Place) -> Error {
    let line = place.opener.number + 1;
    let fault = if place.body.rest().trim().is_empty() {
        "is empty"
    } else {
        "has no prompt, model or response field"
    };
    Error::new(ErrorKind::Invalid, format!("the :::ai block on line {line} {fault}"))
}

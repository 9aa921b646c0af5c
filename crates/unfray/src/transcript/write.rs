//! Blocks as text that reads back unchanged, here and in any YAML parser.

use std::fmt::Write;

use super::Version;
use super::lines::Lines;
use super::read::{is_versions_key, read};
use super::scan::Scanner;
use crate::{Error, ErrorKind, Result};

/// A whole `:::ai` block that holds `version`, with a final line break.
///
/// ```
/// use unfray::transcript::{self, Version};
///
/// let version = Version::new("Name a moon of Mars.", "atlas-1", "Phobos.");
/// let block = transcript::write(&version);
/// assert_eq!(transcript::parse(&block)?[0].versions.clone()?, [version]);
/// # Ok::<(), unfray::Error>(())
/// ```
pub fn write(version: &Version) -> String {
    let mut block = String::from(":::ai\nversions:\n");
    write_version(&mut block, version, 2, 4);
    block + ":::\n"
}

/// `markdown`, unchanged, and then a new block that holds `version`.
///
/// A block or code fence that the document leaves open is closed first, since it would swallow the
/// new block. Line breaks follow the document's.
pub fn append(markdown: &str, version: &Version) -> String {
    let mut scanner = Scanner::new(markdown);
    let unclosed = scanner.by_ref().any(|place| !place.closed);
    let mut added = String::from(missing_line_break(markdown));
    if unclosed {
        added.push_str(":::\n");
    } else if let Some(fence) = scanner.open_fence() {
        added.extend(std::iter::repeat_n(char::from(fence.marker), fence.width).chain(['\n']));
    }
    let ends_in_blank_line = ["\n\n", "\n\r\n", "\r\r"].iter().any(|end| markdown.ends_with(end));
    if !added.is_empty() || !(is_empty(markdown) || ends_in_blank_line) {
        added.push('\n');
    }
    splice(markdown, markdown.len()..markdown.len(), added + &write(version))
}

/// `markdown` with `version` added to the block that opens on `line`, counted from 1.
///
/// A block whose fields stand directly in it is rewritten with `versions`. All other text stays as
/// it is.
///
/// # Errors
///
/// [`ErrorKind::NotFound`] if no block opens on that line, and [`ErrorKind::Invalid`] if the block
/// is unreadable.
pub fn add_version(markdown: &str, line: usize, version: &Version) -> Result<String> {
    let place = Scanner::new(markdown).find(|place| place.opener.number + 1 == line);
    let place = place.ok_or_else(|| {
        Error::new(ErrorKind::NotFound, format!("no :::ai block opens on line {line}"))
    })?;
    let body = read(&place)?;
    let (margin, key) = (place.opener.indent, body.first_key);
    let end = place.body.offset() + place.body.rest().len();

    let mut added = String::new();
    // Text must stand right of the opener, or a `:::` in it would close the block.
    let start = if let Some(dash) = key.dash.filter(|&dash| margin.max(dash + 2) <= key.column) {
        added.push_str(missing_line_break(&markdown[..end]));
        write_version(&mut added, version, dash, key.column);
        end
    } else {
        if !place.body.until(key.start).any(|line| is_versions_key(&line)) {
            indent(&mut added, margin).push_str("versions:\n");
        }
        let earlier: Vec<_> = body.versions.into_iter().map(Version::from_fields).collect();
        for version in earlier.iter().chain([version]) {
            write_version(&mut added, version, margin + 2, margin + 4);
        }
        key.start
    };
    if !place.closed {
        indent(&mut added, margin).push_str(":::\n");
    }
    Ok(splice(markdown, start..end, added))
}

fn is_empty(markdown: &str) -> bool {
    markdown.trim_start_matches('\u{feff}').is_empty()
}

fn missing_line_break(text: &str) -> &'static str {
    if is_empty(text) || text.ends_with(['\n', '\r']) { "" } else { "\n" }
}

/// `markdown` with `added` in place of `range`, in the line breaks of its first line.
fn splice(markdown: &str, range: std::ops::Range<usize>, added: String) -> String {
    let added = added.replace('\n', line_break(markdown));
    [&markdown[..range.start], &added, &markdown[range.end..]].concat()
}

fn line_break(markdown: &str) -> &str {
    let first = Lines::new(markdown).next();
    let own = first.map(|line| &markdown[line.text.len()..line.next]);
    own.filter(|own| !own.is_empty()).unwrap_or("\n")
}

fn indent(out: &mut String, columns: usize) -> &mut String {
    out.extend(std::iter::repeat_n(' ', columns));
    out
}

/// Writes one item of `versions`, with its `-` in the column `dash` and its keys in `column`.
fn write_version(out: &mut String, version: &Version, dash: usize, column: usize) {
    indent(out, dash).push('-');
    indent(out, column - dash - 1).push_str("prompt: ");
    write_text(out, &version.prompt, column + 2);
    if !version.model.is_empty() {
        indent(out, column).push_str("model: ");
        if is_plain_name(&version.model) {
            out.extend([&version.model, "\n"]);
        } else {
            write_quoted(out, &version.model);
        }
    }
    indent(out, column).push_str("response: ");
    write_text(out, &version.response, column + 2);
}

/// Writes a block scalar in `column`, or a quoted one where a block scalar would alter the text.
fn write_text(out: &mut String, text: &str, column: usize) {
    if text.is_empty() || text.trim() != text || text.contains(needs_escape) {
        return write_quoted(out, text);
    }
    out.push_str("|-\n");
    for line in text.split('\n') {
        indent(out, if line.is_empty() { 0 } else { column }).extend([line, "\n"]);
    }
}

fn write_quoted(out: &mut String, text: &str) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            _ if needs_escape(c) => _ = write!(out, "\\u{:04X}", u32::from(c)),
            _ => out.push(c),
        }
    }
    out.push_str("\"\n");
}

/// Whether YAML forbids `c` in a block scalar, or some version of it reads `c` as a line break.
fn needs_escape(c: char) -> bool {
    (c.is_control() && !matches!(c, '\n' | '\t'))
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether YAML 1.1 and 1.2 both read `name`, unquoted, as that string.
fn is_plain_name(name: &str) -> bool {
    const WORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && !name.ends_with(':')
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./:@+".contains(&byte))
        && !WORDS.iter().any(|word| name.eq_ignore_ascii_case(word))
}

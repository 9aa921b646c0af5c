//! The structure that is open at a point of the text: fence, sections, table, rows, containers.
//!
//! The text is read once, a line at a time. Checkpoints let a restart take text back without
//! reading all that came before it again.

mod json;
mod lines;
mod open;
mod rows;
mod start;

use std::cmp::Reverse;
use std::ops::Range;

pub(super) use json::{Expect, Frame, Json};
pub(super) use lines::{Entry, Item, heading_level, underline_level};
pub use open::{Open, OpenKind};
pub(super) use rows::{Dialect, Row, Rows, is_dashes, names_delimiter};

use super::{Format, words};
use crate::MAX_DEPTH;
use crate::text::fence::{self, Fence};
use crate::text::reasoning::{LONGEST_TAG, Tag};

/// A line longer than this is read in pieces, so that no seam reads all of it again.
const PIECE: usize = 1024;
/// The least distance between two checkpoints.
const STRIDE: usize = 8192;

/// A stretch of data, and its format.
type Run = (Format, Range<usize>);

/// A fenced block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    pub fence: Fence,
    /// Where its opening line starts.
    pub start: usize,
    /// The format that its language names: `Text` for code, and `Auto` if it names no language.
    pub format: Format,
    /// Whether it has held another opening fence, so that fences prove little.
    pub nests: bool,
}

/// What the latest lines are.
#[derive(Clone, Debug)]
pub(super) enum Body {
    /// Prose, or code inside a block.
    Lines,
    Json(Json),
    Rows(Rows),
    /// With the rank and start of each open entry, outermost first.
    Yaml(Vec<(usize, usize)>),
}

/// What is open at one point of the text.
#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub format: Format,
    /// Where the latest line starts.
    pub line: usize,
    pub block: Option<Block>,
    /// The block that was closed last, and where its closing line starts.
    pub closed: Option<(Block, usize)>,
    pub body: Body,
    /// Where the body lies, if it is data.
    pub span: Range<usize>,
    /// The level and start of each heading whose section is open.
    pub headings: Vec<(usize, usize)>,
    pub reasoning: Option<(Tag, usize)>,
    /// How far the text has been read.
    at: usize,
    mid_line: bool,
    /// Where the latest line with text starts, unless a blank line or a fence came after it.
    previous: Option<usize>,
    /// Blocks inside the open block that are still to close.
    nested: usize,
    /// The two largest runs of data that have ended.
    largest: [Option<Run>; 2],
    /// Where JSON starts that the latest block ended in the middle of.
    abandoned: Option<usize>,
    markdown: bool,
}

/// The outlines of a text that grows at its end and is sometimes cut back.
#[derive(Clone, Debug)]
pub(super) struct Outlines {
    checkpoints: Vec<Outline>,
    latest: Outline,
}

impl Outlines {
    pub fn new(format: Format) -> Self {
        let latest = Outline {
            format,
            line: 0,
            block: None,
            closed: None,
            body: Body::Lines,
            span: 0..0,
            headings: Vec::new(),
            reasoning: None,
            at: 0,
            mid_line: false,
            previous: None,
            nested: 0,
            largest: [None, None],
            abandoned: None,
            markdown: false,
        };
        Self { checkpoints: vec![latest.clone()], latest }
    }

    /// Forgets all that was read past `len`.
    pub fn truncate(&mut self, len: usize) {
        if self.latest.at > len {
            self.checkpoints.truncate(self.checkpoints.partition_point(|point| point.at <= len));
            self.latest = self.checkpoints[self.checkpoints.len() - 1].clone();
        }
    }

    /// The outline at the last character of `text` that is not whitespace.
    pub fn at_end_of(&mut self, text: &str) -> Outline {
        let text = &text[..content_end(text)];
        self.truncate(text.len());
        loop {
            let rest = &text[self.latest.at..];
            let piece = words::head(rest, PIECE);
            let len = match memchr::memchr(b'\n', piece.as_bytes()) {
                Some(at) => at + 1,
                None if piece.len() < rest.len() => piece.len(),
                None => break,
            };
            self.latest.read(&text[..self.latest.at + len]);
            if self.latest.at >= self.checkpoints[self.checkpoints.len() - 1].at + STRIDE {
                self.checkpoints.push(self.latest.clone());
            }
        }
        // The last line may yet grow into something else, so it is read on a copy.
        let mut outline = self.latest.clone();
        while outline.at < text.len() {
            outline.read(text);
        }
        outline
    }
}

/// Where `text` ends but for its trailing whitespace.
pub(super) fn content_end(text: &str) -> usize {
    let tail = words::tail(text, words::LINE);
    text.len() - tail.len() + tail.trim_ascii_end().len()
}

impl Outline {
    /// Whether the latest line is inside a block of code or data, where Markdown means nothing.
    pub fn in_code(&self) -> bool {
        self.block.is_some_and(|block| block.format != Format::Markdown)
    }

    /// The format of the body, if it is data.
    pub fn body_format(&self) -> Option<Format> {
        match &self.body {
            Body::Json(_) => Some(Format::Json),
            Body::Rows(rows) if rows.is_csv() => Some(Format::Csv),
            Body::Yaml(_) => Some(Format::Yaml),
            _ => None,
        }
    }

    /// Whether the latest line break is inside a JSON string or a quoted cell.
    pub fn in_quotes(&self) -> bool {
        match &self.body {
            Body::Json(json) => json.in_string(),
            Body::Rows(rows) => rows.in_quotes(),
            _ => false,
        }
    }

    /// The two largest runs of data so far, in the given format if there is one.
    pub fn runs(&self) -> [Option<Run>; 2] {
        let wanted = |format: &Format| !self.format.is_data() || *format == self.format;
        let current = self.body_format().filter(wanted).map(|format| (format, self.span.clone()));
        let [first, second] = self.largest.clone();
        let mut runs = [current, first, second];
        runs.sort_by_key(|run| Reverse(run.as_ref().map(|(_, span)| span.len())));
        let [first, second, _] = runs;
        [first, second]
    }

    /// The format that the text as a whole has.
    pub fn detected(&self, text: &str) -> Format {
        let is_most = |(format, span): &Run| {
            // One bare line proves nothing, unless it is JSON.
            let is_sure = self.markdown || self.line > span.start || *format == Format::Json;
            is_sure && 2 * span.len() > text.len()
        };
        let [largest, _] = self.runs();
        match largest.filter(is_most) {
            _ if self.format != Format::Auto => self.format,
            Some((format, _)) => format,
            None if self.markdown => Format::Markdown,
            None => Format::Text,
        }
    }

    /// Reads on to the end of `text`, which is at most one line further, or to a closing tag.
    fn read(&mut self, text: &str) {
        let mut start = self.at;
        if !self.mid_line {
            self.line = start;
            if start == 0 && text.starts_with('\u{FEFF}') {
                start = '\u{FEFF}'.len_utf8();
            }
            if self.reasoning.is_none() {
                self.start_line(text, start);
            }
        }
        (self.at, self.mid_line) = (text.len(), !text.ends_with('\n'));
        if let Some((tag, opened)) = self.reasoning {
            let from = start.saturating_sub(LONGEST_TAG).max(opened);
            if let Some(len) = tag.end_in(&text.as_bytes()[from..]) {
                (self.at, self.mid_line, self.reasoning) = (from + len, false, None);
            }
            return;
        }
        start = start.max(self.span.start);
        match &mut self.body {
            Body::Lines => {}
            Body::Json(json) => {
                json.feed(&text.as_bytes()[start..], start);
                self.span.end = json.end;
            }
            Body::Rows(rows) => {
                rows.feed(&text[start..]);
                self.extend_span(text, start);
            }
            Body::Yaml(_) => self.extend_span(text, start),
        }
    }

    /// Makes the piece from `start` part of the data, unless its line was found to be prose.
    fn extend_span(&mut self, text: &str, start: usize) {
        if self.span.end >= start {
            self.span.end = text.len();
        }
    }

    fn start_line(&mut self, text: &str, start: usize) {
        let line = &text[start..];
        let content = line.trim_ascii_start();
        let Some(&first) = content.as_bytes().first() else {
            self.previous = None;
            // A blank line is part of the data only if more data follows.
            self.span.end = self.span.end.min(start - usize::from(start > 0)).max(self.span.start);
            return;
        };
        if matches!(first, b'`' | b'~') && self.read_fence(line, start) {
            self.previous = None;
            return;
        }
        if !self.continues_body(text, start) {
            self.end_body();
            if first == b'<' && self.block.is_none() {
                let tag = Tag::parse(content.as_bytes()).filter(|tag| !tag.closing);
                self.reasoning = tag.map(|tag| (tag, start));
            }
            if self.reasoning.is_none() {
                self.start_body(text, start);
            }
        }
        self.previous = Some(start);
    }

    /// Opens or closes a block. False if `line` is content.
    fn read_fence(&mut self, line: &str, start: usize) -> bool {
        let Some((fence, info)) = Fence::parse(line).filter(|(_, info)| !info.contains('`')) else {
            return false;
        };
        let (quoted, yaml) = (self.in_quotes(), matches!(self.body, Body::Yaml(_)));
        match &mut self.block {
            None if quoted || (yaml && fence.indent > 0) => return false,
            None => {
                self.end_body();
                let format = format_of(fence::language(info));
                self.block = Some(Block { fence, start, format, nests: false });
                (self.markdown, self.abandoned) = (true, None);
            }
            Some(block) => {
                let deeper = fence.indent >= block.fence.indent + if yaml { 1 } else { 4 };
                if deeper || !block.fence.admits(fence) {
                    return false;
                } else if !info.is_empty() {
                    block.nests = true;
                    self.nested += usize::from(quoted || block.format == Format::Markdown);
                    return false;
                } else if self.nested > 0 {
                    self.nested -= 1;
                    return false;
                }
                self.closed = Some((*block, start));
                if let Body::Json(json) = &self.body
                    && json.faults == 0
                {
                    self.abandoned = json.frames.first().map(|frame| frame.start);
                }
                self.headings.retain(|&(_, at)| at < block.start);
                self.end_body();
                self.block = None;
            }
        }
        true
    }

    fn end_body(&mut self) {
        if !matches!(self.body, Body::Lines) {
            self.largest = self.runs();
            self.body = Body::Lines;
        }
    }

    /// Whether the line at `start` belongs to the body, which then takes note of it.
    fn continues_body(&mut self, text: &str, start: usize) -> bool {
        let line = &text[start..];
        let declared = self.declared() == self.body_format();
        let fenced = self.block.is_some();
        let after_blank = self.previous.is_none();
        let is_data = match &mut self.body {
            Body::Lines => return false,
            Body::Json(json) if json.frames.is_empty() => {
                let more = line.trim_ascii_start();
                return !json.over
                    && (Json::starts(more) || more.starts_with([',', '"', '}', ']']));
            }
            Body::Json(json) => return declared || fenced || json.faults < 32,
            Body::Rows(rows) if rows.in_quotes() => true,
            Body::Rows(rows) => {
                let is_row = match rows.dialect {
                    Dialect::Table { .. } => !after_blank && line.contains('|'),
                    Dialect::Csv { .. } if declared && (fenced || !after_blank) => true,
                    Dialect::Csv { .. } if declared => !words::is_sentence(line),
                    Dialect::Csv { delimiter } => {
                        let whole = line.ends_with('\n');
                        !after_blank && (!whole || line.as_bytes().contains(&delimiter))
                    }
                };
                if is_row {
                    rows.row = start;
                    rows.count += 1;
                }
                is_row
            }
            Body::Yaml(parents) => {
                let in_scalar = |&(rank, at): &(usize, usize)| {
                    2 * words::indent(line) > rank
                        && Entry::parse(words::first_line(&text[at..]))
                            .is_some_and(|entry| entry.opens_scalar())
                };
                let entry = Entry::parse(line).filter(|_| !parents.last().is_some_and(in_scalar));
                let remark = after_blank && !fenced && words::is_sentence(line);
                match entry.filter(|entry| !remark || !words::ends_sentence(entry.value)) {
                    Some(entry) => {
                        open_entry(parents, entry.rank(), start);
                        true
                    }
                    None if declared || fenced => !remark,
                    None => line.starts_with([' ', '#', '-']) || !line.ends_with('\n'),
                }
            }
        };
        if is_data {
            self.span.end = start;
        } else {
            self.span.end = self.span.end.min(start - 1).max(self.span.start);
        }
        // Data that was asked for goes on past a remark, so that none of it is lost.
        is_data || (declared && self.body_format().is_some())
    }

    /// The data format that the caller or the open fence names.
    fn declared(&self) -> Option<Format> {
        let named = self.block.map(|block| block.format).filter(|format| *format != Format::Auto);
        Some(named.unwrap_or(self.format)).filter(|format| format.is_data())
    }
}

/// Closes the entries that lie as deep as `rank` or deeper, and opens one at `start`.
fn open_entry(open: &mut Vec<(usize, usize)>, rank: usize, start: usize) {
    open.truncate(open.partition_point(|entry| entry.0 < rank).min(MAX_DEPTH));
    open.push((rank, start));
}

/// The format that a fence's language names.
pub(super) fn format_of(language: &str) -> Format {
    match language.to_ascii_lowercase().as_str() {
        "" => Format::Auto,
        "json" | "jsonl" | "ndjson" | "jsonc" | "json5" | "geojson" => Format::Json,
        "csv" | "tsv" => Format::Csv,
        "yaml" | "yml" => Format::Yaml,
        "markdown" | "md" => Format::Markdown,
        _ => Format::Text,
    }
}

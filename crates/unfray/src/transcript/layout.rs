//! All that a rendered block is, short of its Markdown. Our renderer and a host's both fill it in.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Range;

use serde::Serialize;

use super::abridge::{Field, Kind, Limits, parts};
use super::bounds::{MAX_RENDER_BYTES, check_size};
use super::read::{Body, read};
use super::render::escape;
use super::scalar::{Origin, Text};
use super::scan::{Place, Scanner};
use crate::{Error, Result};

/// Room for the usual HTML between two fields.
const FRAME_BYTES: usize = 256;

/// A document taken apart for a Markdown renderer other than ours, such as markdown-it.
#[derive(Debug, Serialize)]
pub struct Layout {
    /// The document with each block blanked out, line for line, but for a `:::ai` that holds its
    /// place. So no text of a model's reaches the host with the rights of the document's author.
    pub document: String,
    /// The blocks, in order.
    pub frames: Vec<Frame>,
}

/// The HTML of one block, around its fields. Lines count from zero.
#[derive(Debug, Serialize)]
pub struct Frame {
    /// The line of [`Layout::document`] that holds the block's place.
    pub line: usize,
    /// The lines of the block, with its markers.
    pub lines: Range<usize>,
    /// Each field, after the HTML that comes before it.
    pub slots: Vec<Slot>,
    /// The HTML after the last field. The block's own lines follow it, escaped, for the copy
    /// button or under an error. The host has them already, so they are not handed over.
    pub after: String,
    /// The HTML after those lines.
    pub end: &'static str,
}

/// A prompt or a response, still Markdown.
#[derive(Debug, Serialize)]
pub struct Slot {
    /// The HTML before it.
    pub before: String,
    /// Its whole text, with LF line breaks.
    pub markdown: String,
    /// Where its lines stand in the document.
    pub origin: Origin,
    /// The HTML to put between its lines, in order.
    pub breaks: Vec<Break>,
}

/// A place where hidden lines or an interrupt start or end. The renderer closes its open elements,
/// writes `html`, and opens them again.
#[derive(Debug, Serialize)]
pub struct Break {
    /// The line of [`Slot::markdown`] before which it stands.
    pub line: usize,
    /// The tags to write.
    pub html: String,
}

impl Layout {
    /// Lays out `markdown`, hiding the lines that are past `limits`.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Limit`](crate::ErrorKind::Limit) past [`MAX_RENDER_BYTES`].
    pub fn new(markdown: &str, limits: &Limits) -> Result<Self> {
        let places = places(markdown)?;
        Ok(Self {
            document: blank_out(markdown, &places, ":::ai"),
            frames: places.iter().map(|place| Frame::new(place, limits)).collect(),
        })
    }
}

/// The blocks of a document that is to be rendered.
pub(super) fn places(markdown: &str) -> Result<Vec<Place<'_>>> {
    check_size("the text to render", markdown, MAX_RENDER_BYTES)?;
    Ok(Scanner::new(markdown).collect())
}

/// `markdown` with LF line breaks, and each block blank but for `holder` on its [`holder_line`].
pub(super) fn blank_out(markdown: &str, places: &[Place], holder: &str) -> String {
    let mut document = String::new();
    let mut copied = markdown.len() - markdown.trim_start_matches('\u{feff}').len();
    for place in places {
        let opener = place.opener;
        let indent = &opener.text[..opener.text.len() - opener.content.len()];
        let notes = with_line_feeds(markdown[copied..place.span.start].into());
        document.extend([&notes, "\n", indent, holder]);
        copied = place.span.end;
        // The blank lines only keep later lines in their places.
        if copied < markdown.len() {
            document.extend(std::iter::repeat_n('\n', place.end_line - holder_line(place)));
        }
    }
    document + &with_line_feeds(markdown[copied..].into())
}

/// The block's second line: the blank first one ends any paragraph, table or HTML above it.
pub(super) fn holder_line(place: &Place) -> usize {
    place.opener.number + 1
}

pub(super) fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text,
    }
}

impl Frame {
    pub(super) fn new(place: &Place, limits: &Limits) -> Self {
        let line = place.opener.number;
        let mut frame = Self {
            line: holder_line(place),
            lines: line..place.end_line,
            slots: Vec::new(),
            after: String::with_capacity(FRAME_BYTES),
            end: "",
        };
        match read(place) {
            Ok(body) => frame.container(body, limits),
            Err(error) => frame.error(&error, place.body.rest().trim().is_empty()),
        }
        frame
    }

    fn error(&mut self, error: &Error, is_empty: bool) {
        self.after.push_str("<div class=\"ai-container ai-error\"");
        self.data_line(self.lines.start);
        let (title, source) =
            if is_empty { ("Empty", "<pre hidden>") } else { ("Unreadable", "<pre>") };
        self.after.extend(["\n<p><strong>", title, " AI container</strong>"]);
        self.text(": ", error.message(), ".</p>\n");
        self.after.push_str(source);
        self.end = "</pre>\n</div>\n";
    }

    fn container(&mut self, body: Body, limits: &Limits) {
        self.after.push_str("<fieldset class=\"ai-container\"");
        self.data_line(self.lines.start);
        self.after.push_str("\n<legend>ai</legend>\n");
        if !body.note.is_empty() {
            self.text("<p class=\"ai-note\">", &body.note, "</p>\n");
        }
        let count = body.versions.len();
        for (number, [prompt, model, response]) in (1..).zip(body.versions) {
            self.after.push_str("<section class=\"ai-version\">\n<div class=\"ai-label\">");
            if count > 1 {
                _ = write!(
                    self.after,
                    "<span class=\"ai-count\">Version {number} of {count}</span>"
                );
            }
            if let Some(model) = model.filter(|model| !model.text.is_empty()) {
                self.text("<span class=\"ai-model\">", &model.text, "</span>");
            }
            self.after.push_str("</div>\n<div class=\"ai-prompt\"");
            self.field(prompt, Field::Prompt, limits);
            self.after.push_str("</div>\n<hr class=\"ai-separator\">\n<div class=\"ai-response\"");
            self.field(response, Field::Response, limits);
            self.after.push_str("</div>\n</section>\n");
        }
        // In an attribute, since a preview that patches its page does not look inside a template.
        self.after.push_str("<template class=\"ai-source\" data-text=\"");
        self.end = "\"></template>\n</fieldset>\n";
    }

    /// Ends the field's opening tag, and leaves a slot for its text.
    fn field(&mut self, text: Option<Text>, field: Field, limits: &Limits) {
        let Some(Text { text, key_line, origin }) = text else {
            return self.after.push('>');
        };
        self.data_line(key_line);
        let markdown = with_line_feeds(text.into()).into_owned();
        let breaks = breaks(&markdown, field, limits);
        let before = std::mem::replace(&mut self.after, String::with_capacity(FRAME_BYTES));
        self.slots.push(Slot { before, markdown, origin, breaks });
    }

    /// Ends an opening tag.
    fn data_line(&mut self, line: usize) {
        self.after.extend([" data-line=\"", itoa::Buffer::new().format(line), "\">"]);
    }

    fn text(&mut self, open: &str, text: &str, close: &str) {
        self.after.push_str(open);
        escape(&mut self.after, text);
        self.after.push_str(close);
    }
}

fn breaks(text: &str, field: Field, limits: &Limits) -> Vec<Break> {
    let mut breaks = Vec::new();
    let mut add = |line, html| breaks.push(Break { line, html });
    for part in parts(text, field) {
        if part.kind == Kind::User {
            add(part.lines.start - 1, "<div class=\"ai-interrupt\">\n".into());
        }
        if let Some(cut) = limits.cut(&part) {
            let summary = format!("<summary class=\"truncation-marker\">{cut}</summary>");
            add(cut.lines.start, format!("<details class=\"ai-hidden\">{summary}\n"));
            add(cut.lines.end, "</details>\n".into());
        }
        if part.kind == Kind::User {
            add(part.lines.end, "</div>\n".into());
        }
    }
    breaks
}

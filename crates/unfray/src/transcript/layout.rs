//! All that a rendered block is, short of its Markdown. Our renderer and a host's both fill it in.

use std::borrow::Cow;
use std::fmt::Write;

use serde::Serialize;

use super::abridge::{Field, Kind, Limits, parts};
use super::read::{Body, read};
use super::render::escape;
use super::scalar::{Origin, Text};
use super::scan::{Place, Scanner};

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
    /// Each field, after the HTML that comes before it.
    pub slots: Vec<Slot>,
    /// The HTML after the last field.
    pub after: String,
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
    pub fn new(markdown: &str, limits: &Limits) -> Self {
        let places: Vec<_> = Scanner::new(markdown).collect();
        Self {
            document: blank_out(markdown, &places, ":::ai"),
            frames: places.iter().map(|place| Frame::new(markdown, place, limits)).collect(),
        }
    }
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
        document.extend(std::iter::repeat_n('\n', place.end_line - holder_line(place)));
        copied = place.span.end;
    }
    document + &with_line_feeds(markdown[copied..].into())
}

/// The block's second line: the blank first one ends any paragraph, table or HTML above it.
pub(super) fn holder_line(place: &Place) -> usize {
    place.opener.number + 1
}

fn with_line_feeds(text: Cow<'_, str>) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

impl Frame {
    pub(super) fn new(markdown: &str, place: &Place, limits: &Limits) -> Self {
        let mut frame = Self { line: holder_line(place), slots: Vec::new(), after: String::new() };
        let line = place.opener.number;
        let source = &with_line_feeds(markdown[place.span.clone()].trim_end().into());
        match read(place) {
            Ok(body) => {
                frame
                    .html(format_args!("<fieldset class=\"ai-container\" data-line=\"{line}\">\n"));
                frame.after.push_str("<legend>ai</legend>\n");
                frame.versions(body, limits);
                frame.text("<template class=\"ai-source\">", source, "</template>\n</fieldset>\n");
            }
            Err(error) => {
                let is_empty = place.body.rest().trim().is_empty();
                let title = if is_empty { "Empty" } else { "Unreadable" };
                frame.html(format_args!(
                    "<div class=\"ai-container ai-error\" data-line=\"{line}\">\n\
                     <p><strong>{title} AI container</strong>"
                ));
                frame.text(": ", error.message(), ".</p>\n");
                if !is_empty {
                    frame.text("<pre>", source, "</pre>\n");
                }
                frame.after.push_str("</div>\n");
            }
        }
        frame
    }

    fn versions(&mut self, body: Body, limits: &Limits) {
        if !body.note.is_empty() {
            self.text("<p class=\"ai-note\">", &body.note, "</p>\n");
        }
        let count = body.versions.len();
        for (number, [prompt, model, response]) in (1..).zip(body.versions) {
            self.after.push_str("<section class=\"ai-version\">\n<div class=\"ai-label\">");
            if count > 1 {
                self.html(format_args!(
                    "<span class=\"ai-count\">Version {number} of {count}</span>"
                ));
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
    }

    /// Ends the field's opening tag, and leaves a slot for its text.
    fn field(&mut self, text: Option<Text>, field: Field, limits: &Limits) {
        let Some(Text { text, key_line, origin }) = text else {
            return self.after.push('>');
        };
        self.html(format_args!(" data-line=\"{key_line}\">"));
        let markdown = with_line_feeds(text.into()).into_owned();
        let breaks = breaks(&markdown, field, limits);
        self.slots.push(Slot { before: std::mem::take(&mut self.after), markdown, origin, breaks });
    }

    fn html(&mut self, html: std::fmt::Arguments) {
        _ = self.after.write_fmt(html);
    }

    fn text(&mut self, open: &str, text: &str, close: &str) {
        self.after.reserve(text.len() + text.len() / 8 + 64);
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

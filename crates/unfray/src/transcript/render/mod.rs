//! A document as HTML.

mod elements;
mod guard;
mod highlight;
mod languages;
mod markdown;
mod plain;
mod url;

pub use highlight::highlight;
pub use url::Target;

use super::Limits;
use super::bounds::{check_size, is_full};
use super::layout::{Frame, blank_out, holder_line, places, with_line_feeds};
use super::lines::Lines;
use super::scan::Place;
use crate::text::search;
use crate::{MAX_REPLY_BYTES, Result};

/// The styles of rendered blocks, for a page that embeds a fragment.
pub const STYLE: &str = include_str!("assets/transcript.css");

/// The script that adds search and the copy buttons, for a page that embeds a fragment.
pub const SCRIPT: &str = include_str!("assets/transcript.js");

const PAGE_STYLE: &str = include_str!("assets/page.css");

/// Turns a Markdown document, with its blocks, into HTML.
///
/// ```
/// use unfray::transcript::Renderer;
///
/// let html = Renderer::new().fragment(true).render(":::ai\nresponse: <b>Hi</b>\n:::")?;
/// assert!(html.contains(r#"<p data-line="1">&lt;b&gt;Hi&lt;/b&gt;</p>"#));
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Renderer {
    limits: Limits,
    fragment: bool,
    highlight: bool,
    remote_images: bool,
    title: String,
}

impl Default for Renderer {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            fragment: false,
            highlight: true,
            remote_images: false,
            title: "Transcript".into(),
        }
    }
}

impl Renderer {
    /// Renders a whole page, abridged and highlighted, that loads no remote image.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets how many lines stay in view.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Renders only the body, without [`STYLE`] and [`SCRIPT`].
    #[must_use]
    pub fn fragment(self, fragment: bool) -> Self {
        Self { fragment, ..self }
    }

    /// Colours fenced code. Its `language-*` class is written either way.
    #[must_use]
    pub fn highlight(self, highlight: bool) -> Self {
        Self { highlight, ..self }
    }

    /// Lets images load from other hosts. Otherwise each becomes a link.
    #[must_use]
    pub fn remote_images(self, remote_images: bool) -> Self {
        Self { remote_images, ..self }
    }

    /// Sets the page's title.
    #[must_use]
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// The HTML of `markdown`. An unreadable block shows an error in its place.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::Limit`](crate::ErrorKind::Limit) if `markdown` is longer than
    /// [`MAX_RENDER_BYTES`](super::MAX_RENDER_BYTES), or its HTML than [`MAX_REPLY_BYTES`].
    pub fn render(&self, markdown: &str) -> Result<String> {
        let places = places(markdown)?;
        let mut out = String::with_capacity(3 * markdown.len());
        if self.fragment {
            self.write_body(&mut out, markdown, &places);
        } else {
            self.write_head(&mut out);
            out.push_str("<body>\n<main>\n");
            self.write_body(&mut out, markdown, &places);
            out.push_str("</main>\n</body>\n</html>\n");
        }
        check_size("the HTML", &out, MAX_REPLY_BYTES)?;
        Ok(out)
    }

    fn write_head(&self, out: &mut String) {
        out.push_str(
            "<!doctype html>\n<html class=\"ai-page\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta name=\"referrer\" content=\"no-referrer\">\n\
             <meta http-equiv=\"x-dns-prefetch-control\" content=\"off\">\n<title>",
        );
        escape(out, &self.title);
        out.extend(["</title>\n<style>\n", PAGE_STYLE, STYLE, "</style>\n"]);
        out.extend(["<script>\n", SCRIPT, "</script>\n"]);
        // A policy binds only what follows it, so the script above is the last that can run.
        out.extend([
            "<meta http-equiv=\"Content-Security-Policy\" content=\"script-src-elem 'none'; \
             script-src-attr 'none'; object-src 'none'; frame-src 'none'; base-uri 'none'; \
             form-action 'none'; img-src 'self' file: data:",
            if self.remote_images { " http: https:" } else { "" },
            "\">\n</head>\n",
        ]);
    }

    fn write_body(&self, out: &mut String, markdown: &str, places: &[Place]) {
        let lines: Vec<_> = places.iter().map(holder_line).collect();
        let document = blank_out(markdown, places, "___");
        let notes = write_front_matter(out, &document, lines.first().copied());
        markdown::write_document(out, self, notes.rest(), notes.number(), &lines, |index, out| {
            if is_full(out) {
                return;
            }
            let frame = Frame::new(&places[index], &self.limits);
            for slot in &frame.slots {
                out.push_str(&slot.before);
                markdown::write_field(out, self, slot);
            }
            out.push_str(&frame.after);
            escape(out, &with_line_feeds(markdown[places[index].span.clone()].trim_end().into()));
            out.push_str(frame.end);
        });
    }
}

/// Shows YAML front matter as it is, which Markdown would make a heading. Gives the lines after it.
fn write_front_matter<'a>(out: &mut String, document: &'a str, block: Option<usize>) -> Lines<'a> {
    let mut lines = Lines::new(document);
    if let Some(matter) = document.strip_prefix("---\n").filter(|rest| !rest.starts_with('\n'))
        && let Some(end) = lines.by_ref().skip(1).find(|line| line.text.trim_end() == "---")
        && block.is_none_or(|block| end.number < block)
    {
        out.push_str("<pre class=\"ai-front-matter\" data-line=\"0\">");
        escape(out, &matter[..end.start - "---\n".len()]);
        out.push_str("</pre>\n");
        return lines;
    }
    Lines::new(document)
}

/// Writes `text` so that it stays text, between tags or in a double-quoted attribute.
#[inline]
pub(super) fn escape(out: &mut String, text: &str) {
    let mut copied = 0;
    loop {
        let at = search::html_special(text.as_bytes(), copied);
        out.push_str(&text[copied..at]);
        out.push_str(match text.as_bytes().get(at) {
            None => return,
            Some(b'<') => "&lt;",
            Some(b'>') => "&gt;",
            Some(b'&') => "&amp;",
            Some(_) => "&quot;",
        });
        copied = at + 1;
    }
}

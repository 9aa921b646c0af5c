//! Markdown as HTML in which all that the writer typed stays text.

use std::fmt::Write;
use std::ops::Range;

use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, OffsetIter, Options, Parser};
use pulldown_cmark::{Tag, TagEnd};
use pulldown_cmark_escape::escape_href;

use super::elements::{Element, Elements};
use super::guard::guarded;
use super::highlight::{Language, write_span};
use super::{Renderer, Target, escape, plain};
use crate::text::fence::language;
use crate::text::search::line_feed;
use crate::transcript::{Origin, Slot};

const SYNTAX: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES);

/// Writes the notes around the blocks. `block(index, out)` writes the block on `lines[index]`.
pub(super) fn write_document(
    out: &mut String,
    options: &Renderer,
    document: &str,
    first_line: usize,
    lines: &[usize],
    mut block: impl FnMut(usize, &mut String),
) {
    guarded(out, document, |out, document| {
        let origin = Origin::From(first_line);
        let mut writer = Writer::new(options, document, None, Elements::new(out, &origin, &[]));
        let mut blocks = lines.iter().enumerate().peekable();
        while let Some((event, range)) = writer.next() {
            let line = first_line + writer.line;
            let mut is_holder = false;
            while let Some((index, &holder)) = blocks.next_if(|&(_, &holder)| holder <= line) {
                block(index, writer.out());
                is_holder = holder == line && event == Event::Rule;
            }
            if !is_holder {
                writer.write(event, range);
            }
        }
        blocks.for_each(|(index, _)| block(index, out));
    });
}

/// Writes a prompt or a response.
pub(super) fn write_field(out: &mut String, options: &Renderer, slot: &Slot) {
    if plain::is_plain(&slot.markdown) {
        return plain::write(Elements::new(out, &slot.origin, &slot.breaks), &slot.markdown);
    }
    guarded(out, &slot.markdown, |out, markdown| {
        let elements = Elements::new(out, &slot.origin, &slot.breaks);
        let mut writer = Writer::new(options, markdown, Some(slot.origin.line(0)), elements);
        while let Some((event, range)) = writer.next() {
            writer.write(event, range);
        }
        writer.elements.finish();
    });
}

struct Writer<'a> {
    options: &'a Renderer,
    source: &'a str,
    /// For a field, its first line, which keeps its footnotes apart from those of other fields.
    field: Option<usize>,
    events: OffsetIter<'a>,
    elements: Elements<'a>,
    /// The line of the latest event, and the byte at which that line ends.
    line: usize,
    line_end: usize,
    table: Table,
}

#[derive(Default)]
struct Table {
    alignments: Vec<Alignment>,
    column: usize,
    /// While in the head, the byte of the output at which it starts.
    head: Option<usize>,
}

impl<'a> Writer<'a> {
    fn new(options: &'a Renderer, source: &'a str, field: Option<usize>, to: Elements<'a>) -> Self {
        Self {
            options,
            source,
            field,
            events: Parser::new_ext(source, SYNTAX).into_offset_iter(),
            elements: to,
            line: 0,
            line_end: line_feed(source.as_bytes(), 0),
            table: Table::default(),
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<(Event<'a>, Range<usize>)> {
        let (event, range) = self.events.next().filter(|_| !self.elements.is_full())?;
        // A cell that pads a row is placed after its row's line break.
        while range.start > self.line_end
            && !matches!(event, Event::Start(Tag::TableCell) | Event::End(_))
        {
            self.line += 1;
            self.line_end = line_feed(self.source.as_bytes(), self.line_end + 1);
        }
        Some((event, range))
    }

    fn out(&mut self) -> &mut String {
        self.elements.at(self.line)
    }

    #[inline(always)]
    fn write(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::InlineMath(text) | Event::DisplayMath(text) => {
                escape(self.out(), &text);
            }
            Event::Html(html) | Event::InlineHtml(html) => self.text(&html),
            Event::Code(code) => {
                self.out().push_str("<code>");
                escape(self.out(), &code);
                self.out().push_str("</code>");
            }
            Event::SoftBreak if self.field.is_none() => self.out().push('\n'),
            Event::SoftBreak | Event::HardBreak => self.elements.line_break(self.line),
            Event::Rule => {
                let line = self.elements.source_line(self.line);
                _ = writeln!(self.out(), "<hr data-line=\"{line}\">");
            }
            Event::TaskListMarker(done) => {
                let state = if done { " checked" } else { "" };
                self.out().extend(["<input type=\"checkbox\" disabled", state, "> "]);
            }
            Event::FootnoteReference(label) => {
                let id = self.footnote_id(&label);
                _ = write!(self.out(), "<sup><a href=\"#{id}\">{}</a></sup>", escaped(&label));
            }
        }
    }

    /// Writes source that may span lines, from the current line on, as text.
    fn text(&mut self, source: &str) {
        for (line, text) in (self.line..).zip(source.split('\n')) {
            if line > self.line {
                self.elements.line_break(line - 1);
            }
            escape(self.elements.at(line), text);
        }
    }

    fn start(&mut self, tag: Tag, range: Range<usize>) {
        let line = self.line;
        let block = |name| Element::block(name, line);
        let element = match tag {
            Tag::Paragraph | Tag::HtmlBlock => block("p"),
            Tag::Heading { level, .. } => {
                let heading = block(["h1", "h2", "h3", "h4", "h5", "h6"][level as usize - 1]);
                match self.field {
                    None => heading.with(format!(" id=\"{}\"", slug(&self.source[range]))),
                    Some(_) => heading,
                }
            }
            Tag::BlockQuote(_) => block("blockquote"),
            Tag::CodeBlock(CodeBlockKind::Fenced(info)) => return self.code(language(&info)),
            Tag::CodeBlock(CodeBlockKind::Indented) => return self.code(""),
            Tag::List(None) => block("ul"),
            // Each item adds one.
            Tag::List(Some(first)) => {
                Element { number: Some(first.wrapping_sub(1)), ..block("ol") }
            }
            Tag::Item => {
                if let Some(Element { number: Some(number), .. }) = self.elements.innermost() {
                    *number = number.wrapping_add(1);
                }
                block("li")
            }
            Tag::FootnoteDefinition(label) => Element {
                inner: format!("<sup>{}</sup>", escaped(&label)),
                ..block("aside").with(format!(" id=\"{}\"", self.footnote_id(&label)))
            },
            Tag::Table(alignments) => {
                self.table.alignments = alignments;
                block("table")
            }
            Tag::TableHead => {
                (self.table.head, self.table.column) = (Some(self.out().len()), 0);
                self.elements.start(Element::inline("thead"));
                Element::inline("tr")
            }
            Tag::TableRow => {
                self.table.column = 0;
                block("tr")
            }
            Tag::TableCell => self.table.cell(),
            Tag::Emphasis => Element::inline("em"),
            Tag::Strong => Element::inline("strong"),
            Tag::Strikethrough => Element::inline("s"),
            Tag::Link { link_type: LinkType::Email, dest_url, .. } => {
                Element::inline("a").with(address("href", &format!("mailto:{dest_url}"), ""))
            }
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }
                if Target::of(&dest_url) == Target::Refused =>
            {
                self.text(&self.source[range]);
                self.skip_element();
                return;
            }
            Tag::Link { dest_url, title, .. } => {
                Element::inline("a").with(address("href", &dest_url, &title))
            }
            Tag::Image { dest_url, title, .. } => return self.image(&dest_url, &title),
            // The rest are outside `SYNTAX`.
            _ => Element::inline("span"),
        };
        self.elements.start(element);
    }

    fn end(&mut self, tag: TagEnd) {
        self.elements.end(self.line);
        if matches!(tag, TagEnd::TableHead | TagEnd::Table) {
            self.elements.end(self.line);
        }
        if let Some(head) = self.table.head.take_if(|_| tag == TagEnd::TableHead) {
            self.elements.repeat_from(head);
            self.elements.start(Element::inline("tbody"));
        }
    }

    /// Skips to the end of the element that has just started. Gives its text, and the line of that.
    fn skip_element(&mut self) -> (String, usize) {
        let (mut text, mut line, mut depth) = (String::new(), None, 1);
        while depth > 0
            && let Some((event, _)) = self.next()
        {
            line.get_or_insert(self.line);
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                Event::Text(more) | Event::Code(more) | Event::InlineHtml(more) => text += &more,
                _ => text.push(' '),
            }
        }
        (text, line.unwrap_or(self.line))
    }

    fn code(&mut self, name: &str) {
        let inner = match name.len() {
            1..=32 => format!("<code class=\"language-{name}\">"),
            _ => "<code>".into(),
        };
        self.elements.start(Element { inner, ..Element::block("pre", self.line) });
        let (code, mut line) = self.skip_element();
        let is_cut =
            self.elements.breaks_before(line + memchr::memchr_iter(b'\n', code.as_bytes()).count());
        let mut write = |class, text: &str| {
            if !is_cut {
                return write_span(self.elements.at(line), class, text);
            }
            for piece in text.split_inclusive('\n') {
                write_span(self.elements.at(line), class, piece);
                line += usize::from(piece.ends_with('\n'));
            }
        };
        match Language::named(name).filter(|_| self.options.highlight) {
            Some(language) => language.tokenize(&code, write),
            None => write(None, &code),
        }
        self.elements.end(self.line);
    }

    fn image(&mut self, url: &str, title: &str) {
        let line = self.line;
        let (description, _) = self.skip_element();
        let out = self.elements.at(line);
        _ = if self.options.remote_images || Target::of(url) == Target::Local {
            write!(out, "<img{} alt=\"{}\">", address("src", url, title), escaped(&description))
        } else {
            let label = escaped(if description.is_empty() { url } else { &description });
            write!(out, "<a class=\"ai-image\"{}>{label}</a>", address("href", url, title))
        };
    }

    fn footnote_id(&self, label: &str) -> String {
        let mut id = format!("note-{}-", self.field.map_or(0, |line| line + 1));
        _ = escape_href(&mut id, &label.to_lowercase());
        id
    }
}

impl Table {
    fn cell(&mut self) -> Element {
        let style = match self.alignments.get(self.column) {
            Some(Alignment::Left) => " style=\"text-align:left\"",
            Some(Alignment::Center) => " style=\"text-align:center\"",
            Some(Alignment::Right) => " style=\"text-align:right\"",
            _ => "",
        };
        self.column += 1;
        Element::inline(if self.head.is_some() { "th" } else { "td" }).with(style)
    }
}

fn escaped(text: &str) -> String {
    let mut html = String::new();
    escape(&mut html, text);
    html
}

/// The attributes that hold a link's or an image's address and title.
fn address(attribute: &str, url: &str, title: &str) -> String {
    let mut html = [" ", attribute, "=\""].concat();
    _ = escape_href(&mut html, url);
    if !title.is_empty() {
        html.push_str("\" title=\"");
        escape(&mut html, title);
    }
    html + "\""
}

/// The `id` that a link such as `[…](#next-steps)` expects of the heading in `source`.
fn slug(source: &str) -> String {
    let heading = source.lines().next().unwrap_or("").trim_matches(['#', ' ']);
    let is_kept =
        |&c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_' | '\u{300}'..='\u{36f}');
    let kept = heading.chars().filter(is_kept);
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

//! HTML elements that can be closed at a cut and opened again after it.
//!
//! A field is parsed whole, so a cut cannot change what its lines mean. An element is written only
//! once it has content, so a cut leaves no empty shell on either side.

use std::fmt::Write;

use crate::transcript::bounds::is_full;
use crate::transcript::{Break, Origin};

/// Deeper elements are left out and their text kept. With [`LONGEST_REPEAT`], this bounds what
/// one cut can cost.
const DEEPEST: usize = 48;

/// The most bytes of attributes, or of a table's head, that are repeated after a cut.
const LONGEST_REPEAT: usize = 2048;

#[derive(Default)]
pub(super) struct Element {
    pub name: &'static str,
    /// Escaped, each after a space.
    pub attributes: String,
    /// What follows the opening tag: a table's head, or the `code` tag in a `pre`.
    pub inner: String,
    /// For a block, the line of the Markdown on which it starts.
    pub line: Option<usize>,
    /// For an ordered list, the number of its current item.
    pub number: Option<u64>,
    /// Whether an earlier part of it has been written.
    pub resumed: bool,
}

impl Element {
    pub fn inline(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn block(name: &'static str, line: usize) -> Self {
        Self { line: Some(line), ..Self::inline(name) }
    }

    pub fn with(self, attributes: impl Into<String>) -> Self {
        Self { attributes: attributes.into(), ..self }
    }

    fn open(&self, out: &mut String, source_line: Option<usize>) {
        out.push('<');
        out.push_str(self.name);
        out.push_str(&self.attributes);
        if let Some(number) = self.number.filter(|&number| number != 1) {
            _ = write!(out, " start=\"{number}\"");
        }
        if let Some(line) = source_line {
            out.push_str(" data-line=\"");
            out.push_str(itoa::Buffer::new().format(line));
            out.push('"');
        }
        out.push('>');
        out.push_str(&self.inner);
    }

    fn close(&self, out: &mut String) {
        out.push_str(if self.name == "pre" { "</code></" } else { "</" });
        out.push_str(self.name);
        out.push('>');
        out.extend(self.line.map(|_| '\n'));
    }

    /// Makes this the element that carries on after a cut.
    fn resume(&mut self) {
        self.resumed = true;
        match self.name {
            "li" => self.attributes = " class=\"ai-continued\"".into(),
            // A footnote's label and `id` stand once.
            "aside" => (self.attributes, self.inner) = Default::default(),
            _ => {}
        }
        if self.attributes.len() > LONGEST_REPEAT {
            self.attributes.clear();
        }
    }
}

pub(super) struct Elements<'a> {
    out: &'a mut String,
    origin: &'a Origin,
    breaks: &'a [Break],
    stack: Vec<Element>,
    /// How many of `stack` are open in `out`.
    written: usize,
    /// How many open elements are past [`DEEPEST`].
    too_deep: usize,
    /// The line of the last break.
    piece_start: usize,
}

impl<'a> Elements<'a> {
    pub fn new(out: &'a mut String, origin: &'a Origin, breaks: &'a [Break]) -> Self {
        Self { out, origin, breaks, stack: Vec::new(), written: 0, too_deep: 0, piece_start: 0 }
    }

    pub fn start(&mut self, element: Element) {
        if self.stack.len() < DEEPEST {
            self.stack.push(element);
        } else {
            self.too_deep += 1;
        }
    }

    /// Ends the innermost element. If it never had content, it is written empty on `line`.
    pub fn end(&mut self, line: usize) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
            return;
        }
        if self.written < self.stack.len() && self.stack.last().is_some_and(|last| !last.resumed) {
            self.at(line);
        }
        if let Some(element) = self.stack.pop().filter(|_| self.written > self.stack.len()) {
            element.close(self.out);
            self.written -= 1;
        }
    }

    pub fn innermost(&mut self) -> Option<&mut Element> {
        self.stack.last_mut().filter(|_| self.too_deep == 0)
    }

    /// Has the innermost element start with the HTML from the byte `start` on, after each cut.
    pub fn repeat_from(&mut self, start: usize) {
        let html = Some(&self.out[start..]).filter(|html| html.len() <= LONGEST_REPEAT);
        if let (Some(html), Some(element)) = (html.map(String::from), self.innermost()) {
            element.inner = html;
        }
    }

    /// Whether the output has passed its limit.
    pub fn is_full(&self) -> bool {
        is_full(self.out)
    }

    /// Whether a break comes before `line`.
    pub fn breaks_before(&self, line: usize) -> bool {
        self.breaks.first().is_some_and(|next| next.line <= line)
    }

    /// The document's line for `line` of the Markdown.
    pub fn source_line(&self, line: usize) -> usize {
        self.origin.line(line)
    }

    /// The output, made ready for content that stands on `line`.
    #[inline]
    pub fn at(&mut self, line: usize) -> &mut String {
        if self.breaks_before(line) {
            self.cut(line);
        }
        if self.written < self.stack.len() {
            self.open_the_rest(line);
        }
        self.out
    }

    fn open_the_rest(&mut self, line: usize) {
        for element in &self.stack[self.written..] {
            let start = element.line.map(|own| if own < self.piece_start { line } else { own });
            element.open(self.out, start.map(|line| self.origin.line(line)));
        }
        self.written = self.stack.len();
    }

    fn cut(&mut self, line: usize) {
        if self.is_full() {
            self.breaks = &[];
        }
        for element in self.stack[..self.written].iter_mut().rev() {
            element.close(self.out);
            element.resume();
        }
        self.written = 0;
        while let [next, rest @ ..] = self.breaks
            && next.line <= line
        {
            self.out.push_str(&next.html);
            (self.breaks, self.piece_start) = (rest, next.line);
        }
    }

    /// Ends `line`, unless a cut does.
    #[inline]
    pub fn line_break(&mut self, line: usize) {
        if !self.breaks_before(line + 1) {
            self.at(line).push_str("<br>\n");
        }
    }

    /// Writes the breaks that come after the last content.
    pub fn finish(mut self) {
        self.cut(usize::MAX);
    }
}

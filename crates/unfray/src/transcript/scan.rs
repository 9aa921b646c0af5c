//! Where the blocks of a document are.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::lines::{Line, Lines, skip_blanks};
use crate::text::fence::Fence;

/// Markdown reads a line as code when it stands this far right of its list item or the margin.
const CODE_INDENT: usize = 4;

/// One block's place in its document.
pub(super) struct Place<'a> {
    pub opener: Line<'a>,
    /// The lines between the markers.
    pub body: Lines<'a>,
    /// Whether the block has its closing marker.
    pub closed: bool,
    /// The block's bytes, with the markers and the last line break.
    pub span: Range<usize>,
    /// The number of the line after the block.
    pub end_line: usize,
}

/// Finds each `:::ai` outside code. It follows only as much Markdown as decides what is code, since
/// a Markdown parser would be led astray by the bodies.
pub(super) struct Scanner<'a> {
    lines: Lines<'a>,
    /// The column of the content of each open list item.
    items: Vec<usize>,
    /// The open code fence, and the column of the content that holds it.
    fence: Option<(Fence, usize)>,
}

impl<'a> Scanner<'a> {
    pub fn new(markdown: &'a str) -> Self {
        Self { lines: Lines::of_file(markdown), items: Vec::new(), fence: None }
    }

    /// The fence that would swallow a line added at the margin, after the lines scanned so far.
    pub fn open_fence(&self) -> Option<Fence> {
        self.fence.filter(|&(_, margin)| margin == 0).map(|(fence, _)| fence)
    }

    fn margin(&self) -> usize {
        self.items.last().copied().unwrap_or(0)
    }

    fn opens_block(&mut self, line: Line) -> bool {
        while line.indent < self.margin() {
            self.items.pop();
        }
        let is_code = line.indent - self.margin() >= CODE_INDENT;
        // A fence ends with the list item that holds it.
        self.fence.take_if(|&mut (_, margin)| line.indent < margin);
        if let Some((fence, _)) = self.fence {
            self.fence.take_if(|_| !is_code && fence.is_closed_by(line.content));
            return false;
        }
        if is_code {
            return false;
        }
        let (mut content, mut column) = (line.content, line.indent);
        if !is_rule(content) {
            while let Some(item) = list_item(content, column) {
                (content, column) = item;
                self.items.push(column);
            }
        }
        self.fence = Fence::parse(content)
            .filter(|(fence, info)| fence.marker == b'~' || !info.contains('`'))
            .map(|(fence, _)| (fence, self.margin()));
        marker_name(line) == Some("ai")
    }

    fn block(&mut self, opener: Line<'a>) -> Place<'a> {
        static MARKER: LazyLock<Finder> = LazyLock::new(|| Finder::new(":::"));
        let body = self.lines.clone();
        let closer = std::iter::from_fn(|| self.lines.find_holding(&MARKER))
            .find(|line| line.indent <= opener.indent && marker_name(*line) == Some(""));
        let end = self.lines.offset();
        Place {
            opener,
            body: body.until(closer.map_or(end, |line| line.start)),
            closed: closer.is_some(),
            span: opener.start..end,
            end_line: self.lines.number(),
        }
    }
}

impl<'a> Iterator for Scanner<'a> {
    type Item = Place<'a>;

    fn next(&mut self) -> Option<Place<'a>> {
        loop {
            let line = self.lines.next()?;
            if !line.is_blank() && self.opens_block(line) {
                return Some(self.block(line));
            }
        }
    }
}

/// What follows `:::` on a line that starts with it.
fn marker_name(line: Line<'_>) -> Option<&str> {
    line.content.strip_prefix(":::").map(str::trim)
}

/// Whether `content` is a thematic break that could pass for list markers, such as `* * *`.
fn is_rule(content: &str) -> bool {
    [b'-', b'*'].into_iter().any(|mark| {
        content.bytes().all(|byte| byte == mark || matches!(byte, b' ' | b'\t'))
            && content.bytes().filter(|&byte| byte == mark).count() >= 3
    })
}

/// What follows the list marker that starts `content` in `column`, and the item's own margin.
fn list_item(content: &str, column: usize) -> Option<(&str, usize)> {
    let digits = content.bytes().take_while(u8::is_ascii_digit).count();
    let marks: &[char] = if digits == 0 { &['-', '*', '+'] } else { &['.', ')'] };
    let after = content[digits..].strip_prefix(marks).filter(|_| digits <= 9)?;
    let marker_end = column + digits + 1;
    match skip_blanks(after, marker_end, usize::MAX) {
        (rest, at) if rest.is_empty() || at - marker_end > CODE_INDENT => {
            Some(("", marker_end + 1))
        }
        (rest, at) => (at > marker_end).then_some((rest, at)),
    }
}

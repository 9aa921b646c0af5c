//! Block scalars (`|` and `>`).

use super::line::{self, Line};
use super::{Run, State, plain};
use crate::Rule;
use crate::tape::Tag;
use crate::text::fence::Fence;
use crate::text::{Step, search};

/// `|` or `>` with its indicators.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Header {
    pub is_folded: bool,
    /// `-` drops the last line break, and `+` keeps the blank lines after it.
    pub chomping: Option<u8>,
    /// How far the text is indented from its key, if that is stated.
    pub indent: Option<usize>,
}

impl Header {
    /// The header that `rest`, the rest of a line, consists of.
    pub fn parse(rest: &str) -> Option<Self> {
        let is_folded = rest.strip_prefix(['|', '>']).map(|_| rest.starts_with('>'))?;
        let (indicators, after) =
            rest[1..].split_once([' ', '\t', '\r']).unwrap_or((&rest[1..], ""));
        let mut header = Self { is_folded, chomping: None, indent: None };
        for byte in indicators.bytes() {
            match byte {
                b'+' | b'-' if header.chomping.is_none() => header.chomping = Some(byte),
                b'1'..=b'9' if header.indent.is_none() => {
                    header.indent = Some(usize::from(byte - b'0'))
                }
                _ => return None,
            }
        }
        matches!(after.trim_start().bytes().next(), None | Some(b'#')).then_some(header)
    }
}

/// Appends `text`, which has lost its margin, folded as `>` folds it.
#[cfg(feature = "transcript")]
pub(crate) fn fold(text: &str, out: &mut String) {
    let block = OpenBlock {
        start: 0,
        cursor: text.len(),
        header: Header { is_folded: true, chomping: None, indent: None },
        body: 0,
        parent: -1,
        margin: Some(0),
        tabbed: false,
        is_unindented: false,
        inner_fence: None,
    };
    block.write(text, 0, text.len(), out);
}

#[derive(Clone, Debug)]
pub(super) struct OpenBlock {
    /// Where the header is.
    pub start: usize,
    /// The first line that is not known to belong.
    pub cursor: usize,
    header: Header,
    pub body: usize,
    /// The column of its key or dash.
    pub parent: isize,
    /// How much indentation each line loses.
    pub margin: Option<usize>,
    /// The margin is of tabs.
    tabbed: bool,
    /// Some line is indented too little, so indentation no longer shows where the block ends.
    pub is_unindented: bool,
    /// A fence that opened in a line which fell out.
    pub inner_fence: Option<Fence>,
}

impl OpenBlock {
    /// Appends the lines up to `to`, without the breaks after the last. Goes on from `from`, where an
    /// earlier call stopped, and gives where this one did.
    pub fn write(&self, text: &str, from: usize, to: usize, out: &mut String) -> usize {
        let (bytes, mut reached) = (&text.as_bytes()[..to], from.max(self.body));
        let Some(margin) = self.margin.or_else(|| self.first_margin(text)) else { return reached };
        let (mut start, mut breaks) = (reached, 0);
        // Whether the last line written starts with a blank, which folding leaves alone.
        let mut last_is_spaced = None;
        while start < to {
            let end = search::line_feed(bytes, start);
            let is_resumed = start == from && from > self.body;
            let indent = if self.tabbed {
                bytes[start..end].iter().take_while(|byte| byte.is_ascii_whitespace()).count()
            } else {
                search::past_spaces(bytes, start) - start
            };
            let line = &text[if is_resumed { start } else { start + indent.min(margin) }..end];
            let line = line.strip_suffix('\r').unwrap_or(line);
            if start > self.cursor.max(from) - usize::from(from <= self.cursor)
                && indent < margin
                && !line.is_empty()
                || end == to && to > self.cursor && line.trim().is_empty()
            {
                break;
            }
            if !line.is_empty() {
                let is_spaced = || line.starts_with([' ', '\t']);
                if self.header.is_folded && breaks > 0 && reached > self.body {
                    let was_spaced = last_is_spaced.unwrap_or_else(|| {
                        matches!(
                            bytes.get(crate::text::line_start(text, reached) + margin),
                            Some(b' ' | b'\t')
                        )
                    });
                    if !was_spaced && !is_spaced() {
                        out.extend(plain::joint(std::mem::take(&mut breaks) - 1));
                    }
                }
                out.extend(std::iter::repeat_n('\n', breaks));
                out.push_str(line);
                last_is_spaced = (!is_resumed).then(is_spaced);
                (reached, breaks) = (line.as_ptr().addr() - text.as_ptr().addr() + line.len(), 0);
            }
            (start, breaks) = (end + 1, breaks + 1);
        }
        reached
    }

    /// Whether it has lines, all indented from its key.
    pub fn is_sound(&self) -> bool {
        self.margin.is_some() && !self.is_unindented
    }

    /// The margin that a first line, which is still arriving, will set.
    fn first_margin(&self, text: &str) -> Option<usize> {
        let content = search::past_spaces(text.as_bytes(), self.cursor);
        (content as isize - self.cursor as isize > self.parent
            && !text[content..].starts_with(['\r', '\n'])
            && content < text.len())
        .then(|| content - self.cursor)
    }
}

impl Run<'_, '_> {
    pub(super) fn open_block(&mut self, header: Header, at: usize) -> Step {
        let (body, parent) = (line::next(self.input, at), self.reader.slot.parent);
        let margin = header.indent.map(|indent| parent.max(0) as usize + indent);
        let block = OpenBlock {
            start: at,
            cursor: body,
            header,
            body,
            parent,
            margin,
            tabbed: false,
            is_unindented: false,
            inner_fence: None,
        };
        self.advance(at, State::Block(block))
    }

    /// Reads `| Dear all,` as a block that starts on its header's line. A row of a table is text.
    pub(super) fn read_crowded_block(&mut self, at: usize) -> Step {
        let (input, parent) = (self.input, self.reader.slot.parent);
        let header =
            input.text[at..input.line_end(at)].split_once(' ').and_then(|(header, text)| {
                Header::parse(header).filter(|header| !header.is_folded && !text.contains('|'))
            });
        let below = Line::first_filled(input, line::next(input, at));
        let goes_on = below.spaces as isize > parent.max(0) && !input.is_end(below.content);
        let Some(header) = header.filter(|_| goes_on) else { return self.read_signed_text(at) };
        let body = input.skip_blanks(input.skip(at, |byte| byte != b' '));
        self.open_block(header, at)?;
        if let State::Block(block) = &mut self.reader.state {
            (block.body, block.margin) = (body, Some(below.spaces));
        }
        self.tape.repair(Rule::BlockIndent, at..body);
        Ok(())
    }

    pub(super) fn read_block(&mut self) -> Step {
        let State::Block(mut block) = self.reader.state.clone() else { return Ok(()) };
        let outcome = self.find_block_end(&mut block);
        if outcome.is_err() {
            self.reader.state = State::Block(block);
            return outcome;
        }
        let (text, node, from) = (self.input.text, self.tape.nodes.len(), self.tape.arena.len());
        let end = block.write(text, block.body, block.cursor, &mut self.tape.arena);
        let (has_text, rest) = (end > block.body, &text[end..block.cursor]);
        // A last line of spaces counts as if it ended in a break.
        let ends_in_spaces = !text[..block.cursor].ends_with('\n')
            && text[crate::text::line_start(text, block.cursor)..block.cursor].trim().is_empty();
        let breaks = || rest.matches('\n').count() + usize::from(ends_in_spaces);
        let kept = match block.header.chomping {
            Some(b'-') => 0,
            Some(_) => breaks(),
            None => usize::from(has_text && breaks() > 0),
        };
        self.tape.arena.extend(std::iter::repeat_n('\n', kept));
        let end = if has_text { end } else { block.start + 1 };
        self.tape.push_written(Tag::String, from, block.start..end);
        self.fill(node, end, block.cursor)
    }

    fn find_block_end(&mut self, block: &mut OpenBlock) -> Step {
        let input = self.input;
        while !input.is_end(block.cursor) {
            let line = Line::at(input, block.cursor);
            let indent = if block.tabbed { line.content - line.start } else { line.spaces };
            let next = line::next(input, line.content);
            let is_blank = input.is_line_end(line.content)
                && (!line.has_tab() || block.margin.is_some() || indent as isize <= block.parent);
            let is_inside = indent as isize > block.parent
                && indent >= block.margin.unwrap_or(0)
                && (indent > 0 || !self.is_boundary(line));
            let falls_out = !is_blank && !is_inside;
            if falls_out && self.ends_block(block, line) {
                break;
            }
            input.settled()?;
            if falls_out {
                self.take_in(block, line);
            } else if !is_blank {
                block.margin.get_or_insert(indent);
            }
            block.cursor = next;
        }
        input.settled()
    }

    /// Makes `line`, which is indented too little, a part of the block.
    fn take_in(&mut self, block: &mut OpenBlock, line: Line) {
        let text = &self.input.text[line.start..self.input.line_end(line.content)];
        block.inner_fence = match (block.inner_fence, Fence::parse(text)) {
            (Some(open), _) => Some(open).filter(|open| !open.is_closed_by(text)),
            (None, found) => found.map(|(fence, _)| fence),
        };
        block.tabbed |= block.margin.is_none() && line.has_tab();
        let indent = if block.tabbed { line.content - line.start } else { line.spaces };
        let is_at_key = line.column() <= block.parent;
        block.is_unindented |= is_at_key;
        if !is_at_key || block.margin.is_none() {
            block.margin = Some(block.margin.map_or(indent, |margin| margin.min(indent)));
        }
        self.tape.repair(Rule::BlockIndent, line.start..line.start + text.trim_end().len());
    }
}

//! Whether a line that is indented too little for a block scalar ends it, or fell out of it.

use super::block::OpenBlock;
use super::line::{self, Line, Token};
use super::{Frame, Run};
use crate::schema::shape::types;
use crate::text::fence::Fence;

impl Run<'_, '_> {
    /// Whether `line`, which is indented too little for the block, is structure and not text.
    pub(super) fn ends_block(&self, block: &OpenBlock, line: Line) -> bool {
        let (input, setting) = (self.input, self.reader.setting);
        let line_end = input.line_end(line.content);
        if block.inner_fence.is_some() {
            return false;
        } else if self.is_boundary(line) {
            return !self.is_text_like_boundary(block, line);
        } else if input.byte(line.content) == b'#' {
            let is_text = self.is_guided()
                && !setting.strict
                && input.byte(line.content + 1).is_ascii_alphanumeric();
            return !is_text && self.is_comment_after_block(block, line);
        }
        let frames = || self.reader.frames.iter();
        let in_line = || frames().filter(|frame| frame.indent == line.column());
        let is_structure = match line::token(input, line.content) {
            Token::Key(key) => frames().any(|frame| self.is_key_of(frame, key, block, line)),
            Token::Dash { after } => in_line().any(|frame| self.is_item_of(frame, after, block)),
            Token::ExplicitKey | Token::ExplicitValue => {
                !block.is_unindented && in_line().next().is_some()
            }
            Token::Other => false,
        };
        // Unfenced, a closing remark follows a block that was well indented; else its words must tell.
        let is_remark = || {
            line.spaces == 0
                && block.margin.is_some()
                && (block.is_sound()
                    || line.follows_blank_line(input) && line::is_remark(input, line))
                && !self.keys_follow(line)
        };
        is_structure
            || self.is_cut_at(line_end) && !block.is_unindented
            || setting.among_prose && is_remark()
            || self.reader.frames.is_empty()
    }

    /// Whether `key`, on a `line` that fell out of `block`, is the next key of `frame`.
    fn is_key_of(&self, frame: &Frame, key: line::Key, block: &OpenBlock, line: Line) -> bool {
        let (input, lines_up) = (self.input, frame.indent == line.column());
        let is_python = matches!(key.name(input), "else" | "try" | "finally" | "except")
            && input.is_line_end(key.after);
        let looks_like_key = key.is_identifier(input) && !is_python;
        match self.knows(frame, key) {
            _ if frame.is_list => false,
            Some(true) if self.awaits(frame, key) => lines_up || line.column() <= block.parent + 1,
            Some(false) => lines_up && block.is_sound() && looks_like_key,
            Some(true) => lines_up && !block.is_unindented,
            None => lines_up && (!block.is_unindented || looks_like_key),
        }
    }

    /// Whether the dash that ends at `after`, in line with `frame`, starts its next item.
    fn is_item_of(&self, frame: &Frame, after: usize, block: &OpenBlock) -> bool {
        let (input, start) = (self.input, self.input.skip_blanks(after));
        let item = self.shape(frame.shape).map(|list| list.item(frame.len));
        let record = item.filter(|item| item.has_keys() && !item.allows(types::STRING));
        frame.is_list
            && record.is_none_or(|record| match line::token(input, start) {
                Token::Key(key) => {
                    record.knows(key.name(input)) || block.is_sound() && key.is_identifier(input)
                }
                _ => input.is_line_end(start) || input.byte(start) == b'{',
            })
    }

    /// A diff's `--- a/file`, a rule or `...` in unindented text, or a fence that opens within it.
    fn is_text_like_boundary(&self, block: &OpenBlock, line: Line) -> bool {
        let input = self.input;
        let text = &input.text[line.content..input.line_end(line.content)];
        let below = Line::first_filled(input, line::next(input, line.content));
        let is_last = input.is_end(below.content)
            || Fence::parse(&input.text[below.start..input.line_end(below.content)]).is_some();
        match Fence::parse(text) {
            _ if self.reader.frames.is_empty() => false,
            Some((_, "")) => {
                // An opener follows an introduction; the outer fence's closer follows the last value.
                let is_introduced = input.text[block.body..line.start].trim_end().ends_with(':');
                is_introduced && !is_last && !below.follows_blank_line(input)
            }
            Some(_) => {
                self.reader.setting.fence.is_some()
                    || block.margin.is_none()
                    || self.keys_follow(line)
            }
            None if line::marker(input, line).is_some() => {
                let starts_diff = text.starts_with("--- ") && input.has(below.content, "+++ ");
                starts_diff || !is_last && (block.is_unindented || self.keys_follow(line))
            }
            None => self.reader.setting.fence.is_some(),
        }
    }

    /// Whether the `#` that starts `line` is a comment of ours, not a heading or a comment in code.
    fn is_comment_after_block(&self, block: &OpenBlock, line: Line) -> bool {
        /// A longer run of comments is not looked past, which keeps the time linear.
        const MOST: usize = 32;
        let input = self.input;
        let mut lines = std::iter::successors(Some(line), |line| {
            Some(Line::first_filled(input, line::next(input, line.content)))
        });
        let Some(below) = lines.by_ref().take(MOST).find(|line| input.byte(line.content) != b'#')
        else {
            return !block.is_unindented;
        };
        let goes_on = !input.is_end(below.content)
            && (below.column() > block.parent
                && block.margin.is_some_and(|margin| below.spaces >= margin)
                || !self.ends_block(block, below));
        !goes_on && (!block.is_unindented || !self.is_guided())
    }
}

//! Places where the model left data out. They are valid YAML, so they count only with a schema.

use std::ops::Range;

use super::Run;
use super::line::{self, Line, Token};
use crate::Rule;
use crate::json::peek;

impl Run<'_, '_> {
    fn heeds_elisions(&self) -> bool {
        self.is_guided() && !self.reader.setting.strict
    }

    /// Whether `line` is `- ...` or an indented `...`.
    pub(super) fn is_elided_line(&self, line: Line) -> bool {
        let (input, at) = (self.input, line.content);
        let is_dots = |at| peek::ellipsis(input, at).is_some_and(|end| line::is_spent(input, end));
        self.heeds_elisions()
            && !self.reader.frames.is_empty()
            && match line::token(input, at) {
                Token::Dash { after } => is_dots(input.skip_blanks(after)),
                _ => line.spaces > 0 && is_dots(at) && !self.awaits_text(line),
            }
    }

    /// Whether `line` is where a string is due, so that `...` there is that string.
    fn awaits_text(&self, line: Line) -> bool {
        let slot = &self.reader.slot;
        self.wants_text(slot.shape) && self.reader.is_due && line.column() > slot.parent
    }

    /// The end of the `...` that stands for items at `at` within brackets.
    pub(super) fn elided_item(&self, at: usize) -> Option<usize> {
        let input = self.input;
        let ends_item =
            |&end: &usize| matches!(input.byte(input.skip_blanks(end)), b',' | b']' | b'}');
        self.heeds_elisions().then(|| peek::ellipsis(input, at)).flatten().filter(ends_item)
    }

    pub(super) fn leave_out(&mut self, span: Range<usize>) {
        self.tape.repair(Rule::LeftOut, span.clone());
        self.reader.left_out.get_or_insert(span);
    }
}

//! Commas that end a line, from the habit of writing JSON.

use std::ops::Range;

use super::plain::literal;
use super::{Run, line};
use crate::Rule;
use crate::schema::shape::types;
use crate::text::number;

impl Run<'_, '_> {
    /// Whether the comma that ends `span` is stray, after a number or a literal. Only
    /// the schema, or the same slip after a quoted value, can show that it is not text.
    pub(super) fn is_stray_comma(&self, span: Range<usize>) -> bool {
        let word = &self.input.text[span.start..span.end - 1];
        let is_habit = match self.shape(self.reader.slot.shape) {
            Some(shape) => !shape.allows(types::STRING),
            None => self.reader.has_commas,
        };
        is_habit && (number::tag_of(word).is_some() || literal(word).is_some())
    }

    /// Gives the end of the value that ends at `end`, past a comma that ends the line as in JSON.
    #[inline]
    pub(super) fn past_comma(&self, end: usize) -> usize {
        end + usize::from(self.input.byte(end) == b',' && line::is_spent(self.input, end + 1))
    }

    /// Notes the comma at `end`, if [`Self::past_comma`] passes one.
    #[inline]
    pub(super) fn drop_comma(&mut self, end: usize) {
        if self.past_comma(end) > end {
            self.tape.repair(Rule::TrailingComma, end..end + 1);
            self.reader.has_commas = true;
        }
    }
}

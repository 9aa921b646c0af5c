//! Opening block lists and mappings, starting their entries, and closing them.

use super::anchor::Properties;
use super::line::{self, Key, Token};
use super::{Frame, Run, Slot, State, flow};
use crate::Rule;
use crate::schema::shape::{ANY, ROOT, types};
use crate::tape::Tag;
use crate::text::Step;

impl Run<'_, '_> {
    /// Starts the next entry of the innermost collection with the `token` at `at`, in `column`.
    #[inline]
    pub(super) fn enter(&mut self, token: Token, at: usize, column: isize) -> Step {
        let depth = self.reader.frames.len() - 1;
        let Frame { shape, len, .. } = self.reader.frames[depth];
        let mut slot =
            Slot { parent: column, shape: ANY, properties: Properties::default(), is_key: false };
        let after = match token {
            Token::Key(key) => {
                self.push_key(key, at)?;
                let name = self.tape.value(self.input.text, self.tape.nodes.len() - 1).text();
                self.reader.frames[depth].has_merge_key |= name == "<<";
                if let Some(shape) = self.shape(shape) {
                    // What a lone wrapper holds is read as the root would be.
                    let may_wrap = depth == 0
                        && len == 0
                        && !shape.knows(name)
                        && shape.member(name).id == ANY
                        && self.input.is_line_end(key.after);
                    slot.shape = if may_wrap { ROOT } else { shape.member(name).id };
                }
                key.after
            }
            Token::Dash { after } => {
                slot.shape = self.shape(shape).map_or(ANY, |shape| shape.item(len).id);
                if self.input.byte(at) != b'-' {
                    self.tape.repair(Rule::Bullet, at..after);
                } else if after > at + 1 || !line::is_gap(self.input, after) {
                    self.tape.repair(Rule::MissingSpace, after..after);
                }
                after
            }
            _ => {
                slot.is_key = matches!(token, Token::ExplicitKey);
                self.reader.frames[depth].owes_value = slot.is_key;
                at + 1
            }
        };
        self.reader.frames[depth].len += 1;
        let content = self.input.bytes()[after..]
            .iter()
            .position(|byte| !matches!(byte, b' ' | b'\t'))
            .map_or(after, |gap| after + gap);
        let column = (!matches!(token, Token::Key(_)))
            .then(|| column + self.input.text[at..content].chars().count() as isize);
        let reader = &mut *self.reader;
        (reader.slot, reader.is_due, reader.end, reader.pos, reader.state) =
            (slot, true, after, content, State::Value { column });
        Ok(())
    }

    #[inline]
    fn push_key(&mut self, key: Key, at: usize) -> Step {
        if key.is_plain {
            self.tape.push(Tag::String, key.start..key.end, key.start..key.end);
            return Ok(());
        }
        self.push_adorned_key(key, at)
    }

    /// Opens a block collection in the slot.
    pub(super) fn open(&mut self, is_list: bool, at: usize, column: isize) -> Step {
        if self.reader.slot.is_key {
            return self.invalid(at..at + 1, flow::COLLECTION_AS_KEY);
        }
        self.input.settled()?;
        let shape = self
            .shape_for(self.reader.slot.shape, if is_list { types::ARRAY } else { types::OBJECT })
            .map_or(ANY, |shape| shape.id);
        let (node, anchor) = (self.tape.nodes.len(), self.reader.slot.properties.anchor.take());
        self.tape.open(if is_list { Tag::Array } else { Tag::Object }, at)?;
        self.reader.frames.push(Frame {
            indent: column,
            is_list,
            shape,
            len: 0,
            node,
            anchor,
            has_merge_key: false,
            owes_value: false,
        });
        Ok(())
    }

    /// Fills an empty slot, and closes collections until `depth` are left.
    #[inline]
    pub(super) fn close_to(&mut self, depth: usize) -> Step {
        if self.reader.is_due {
            self.push_empty()?;
        }
        while self.reader.frames.len() > depth {
            self.pay_owed_value();
            let Some(frame) = self.reader.frames.pop() else { break };
            if frame.has_merge_key {
                self.merge_keys();
            }
            self.tape.close(self.input.text, self.reader.end)?;
            self.remember(frame.anchor, frame.node)?;
        }
        Ok(())
    }

    /// Gives null to a `?` key that has no `:`.
    #[inline]
    pub(super) fn pay_owed_value(&mut self) {
        if self.reader.frames.last_mut().is_some_and(|frame| std::mem::take(&mut frame.owes_value))
        {
            self.tape.push(Tag::Null, 0..0, self.reader.end..self.reader.end);
        }
    }
}

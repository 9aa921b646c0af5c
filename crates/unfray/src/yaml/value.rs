//! What a value is, told by its first character and by what the schema wants.

use super::anchor::Properties;
use super::line::{self, Line, Token};
use super::{Reader, Run, State, block};
use crate::Rule;
use crate::json::Ending;
use crate::schema::shape::{Guide, types};
use crate::tape::{Tag, Tape};
use crate::text::{Input, Step, Stop};

impl Run<'_, '_> {
    /// Reads what starts at the cursor into the slot. With a `column`, a collection may start there.
    #[inline]
    pub(super) fn read_value(&mut self, column: Option<isize>) -> Step {
        let input = self.input;
        let at = input.skip_blanks(self.reader.pos);
        if let Some(column) = column
            && let Some(token) = self.first_entry(at, column)
        {
            input.skip_blanks(if let Token::Key(key) = token { key.after } else { at + 1 });
            self.open(matches!(token, Token::Dash { .. }), at, column)?;
            return self.enter(token, at, column);
        }
        match input.byte(at) {
            byte if byte.is_ascii_alphanumeric() => self.read_plain(at),
            _ if input.is_line_end(at) => self.advance(line::next(input, at), State::LineStart),
            b'#' if !self.is_hash_text(at, self.reader.slot.shape) => {
                self.advance(line::next(input, at), State::LineStart)
            }
            b'"' | b'\'' => self.read_quoted(at),
            b'|' | b'>' => match block::Header::parse(&input.text[at..input.line_end(at)]) {
                Some(header) => self.open_block(header, at),
                None => self.read_crowded_block(at),
            },
            b'[' | b'{' if !self.wants_text(self.reader.slot.shape) => self.read_flow(at),
            b'&' | b'!' if self.is_property(at, self.reader.slot.shape) => {
                let mut properties = self.reader.slot.properties.clone();
                let end = self.read_property(at, &mut properties);
                self.advance(end, State::Value { column: None })?;
                (self.reader.slot.properties, self.reader.end) = (properties, end);
                Ok(())
            }
            b'*' if self.is_alias(at, self.reader.slot.shape)
                && line::is_spent(input, line::name_end(input, at)) =>
            {
                let (node, end) = (self.tape.nodes.len(), line::name_end(input, at));
                let next = line::next(input, end);
                self.push_alias(at..end, self.reader.slot.is_key)?;
                self.fill(node, end, next)
            }
            b'-' if let Some(column) = self.list_beside_key(at) => {
                self.open(true, at, column)?;
                self.tape.repair(Rule::Indent, at..at + 1);
                self.enter(Token::Dash { after: at + 1 }, at, column)
            }
            b'-' | b'?' | b':' if !line::is_gap(input, at + 1) => self.read_plain(at),
            b'#' | b'[' | b'{' | b'&' | b'!' | b'*' | b'-' | b'?' | b':' | b'@' | b'`' | b'%'
            | b',' | b']' | b'}' => self.read_signed_text(at),
            _ => self.read_plain(at),
        }
    }

    /// The dash or key at `at`, if it starts a collection and not a text.
    #[inline]
    fn first_entry(&self, at: usize, column: isize) -> Option<Token> {
        let (input, shape) = (self.input, self.reader.slot.shape);
        let token = line::token(input, at);
        if !self.is_guided() {
            return matches!(token, Token::Key(_) | Token::Dash { .. } | Token::ExplicitKey)
                .then_some(token);
        }
        let wants_text = self.wants_text(shape);
        match self.dash(token, at, shape).unwrap_or(token) {
            Token::Dash { .. } if wants_text && input.byte(at) == b'*' => None,
            Token::ExplicitKey if wants_text => None,
            // `Step 1: stop` is a text, but two keys in line are a mapping whatever was wanted.
            Token::Key(key) if wants_text => {
                let below = Line::at(input, line::next(input, key.after));
                let is_key = |token| matches!(token, Token::Key(key) if key.words(input) == 1);
                (below.column() == column
                    && is_key(token)
                    && is_key(line::token(input, below.content)))
                .then_some(token)
            }
            Token::Key(key)
                if self.shape(shape).is_some_and(|shape| {
                    shape.allows(types::STRING) && shape.has_keys() && !shape.knows(key.name(input))
                }) =>
            {
                None
            }
            Token::Other => {
                let shape = self.shape_for(shape, types::OBJECT)?;
                line::cramped_key(input, at)
                    .filter(|key| shape.knows(key.name(input)))
                    .map(Token::Key)
            }
            Token::ExplicitValue => None,
            token => Some(token),
        }
    }

    /// The column of the list, if the dash at `at` starts one on its key's own line.
    fn list_beside_key(&self, at: usize) -> Option<isize> {
        let (input, slot) = (self.input, &self.reader.slot);
        if input.byte(at + 1) != b' ' || slot.parent < 0 || self.wants_text(slot.shape) {
            return None;
        }
        let below = Line::first_filled(input, line::next(input, at));
        let is_item = matches!(line::token(input, below.content), Token::Dash { .. });
        let wants_list = self
            .shape(slot.shape)
            .is_some_and(|shape| !shape.allows(types::STRING) && shape.allows(types::ARRAY));
        if is_item && below.column() >= slot.parent {
            Some(below.column())
        } else {
            wants_list.then(|| (at - crate::text::line_start(input.text, at)) as isize)
        }
    }

    /// Reads plain text that starts with a character which YAML keeps for itself.
    pub(super) fn read_signed_text(&mut self, at: usize) -> Step {
        self.read_plain(at)?;
        let rule = if self.input.byte(at) == b'#' { Rule::HashInText } else { Rule::SigilInText };
        self.tape.repair(rule, at..at + 1);
        Ok(())
    }

    fn read_flow(&mut self, at: usize) -> Step {
        let input = self.input;
        let (mark, slot) = (self.tape.mark(), self.reader.slot.clone());
        let line_end = input.line_end(at);
        let may_be_text = !slot.is_key
            && self
                .shape_for(slot.shape, types::STRING)
                .is_none_or(|shape| shape.allows(types::STRING));
        let outcome = self.flow_node(at, slot.shape, slot.is_key).and_then(|end| {
            let next = line::next(input, end);
            input.settled().map(|()| (end, next))
        });
        let is_text = match outcome {
            Ok((end, _)) if self.tape.depth() > self.reader.frames.len() => {
                return self.cut_flow(end);
            }
            Ok((end, next)) if line::is_spent(input, self.past_comma(end)) => {
                self.drop_comma(end);
                return self.fill(mark.nodes, end, next);
            }
            Ok((end, _)) => {
                end < line_end && (slot.parent >= 0 || input.byte(input.skip_blanks(end)) != b':')
            }
            Err(Stop::Fault(ref fault)) => {
                fault.span.start < line_end
                    && fault.kind != crate::ErrorKind::Limit
                    && (input.has(at, "{{") || input.has(at, "{%"))
            }
            Err(Stop::More) => false,
        };
        // Anchors in the flow may have text in the arena.
        self.tape.roll_back(mark.keeping_text());
        match outcome {
            _ if is_text && may_be_text => self.read_signed_text(at),
            Ok((end, _)) => {
                self.invalid(end..input.line_end(end), "text follows the closing bracket")
            }
            Err(stop) => Err(stop),
        }
    }

    /// The reply ends inside a flow collection, whose containers are still open.
    fn cut_flow(&mut self, end: usize) -> Step {
        self.tape.drop_dangling_key();
        while self.tape.depth() > self.reader.frames.len() {
            self.tape.close(self.input.text, end)?;
        }
        self.finish(end, Ending::Cut)
    }

    /// Notes that the value at `node`, which ends at byte `end`, fills the slot. Goes on at `next`.
    #[inline]
    pub(super) fn fill(&mut self, node: usize, end: usize, next: usize) -> Step {
        let reader = &mut *self.reader;
        (reader.is_due, reader.end, reader.pos, reader.state) =
            (false, end, next, State::LineStart);
        let anchor = reader.slot.properties.anchor.take();
        self.remember(anchor, node)
    }

    /// Fills the slot with what nothing means.
    pub(super) fn push_empty(&mut self) -> Step {
        let (node, end, slot) = (self.tape.nodes.len(), self.reader.end, &mut self.reader.slot);
        let Properties { anchor, is_text } = std::mem::take(&mut slot.properties);
        self.tape.push(
            if is_text || slot.is_key { Tag::String } else { Tag::Null },
            0..0,
            end..end,
        );
        self.reader.is_due = false;
        self.remember(anchor, node)
    }
}

impl Reader {
    /// Where the string value that is still arriving starts.
    pub fn arriving_string(&self, text: &str, guide: Option<Guide<'_>>) -> Option<usize> {
        let column = match &self.state {
            State::Block(block) => return (!self.slot.is_key).then_some(block.start),
            State::Value { column } if !self.slot.is_key => column,
            _ => return None,
        };
        let at = Input::so_far(text).skip_blanks(self.pos);
        let wants_text = guide.is_some_and(|guide| super::wants_text(guide.to(self.slot.shape)));
        let is_string = match *text.as_bytes().get(at)? {
            // It may yet turn out to be a key.
            _ if column.is_some() && !wants_text => false,
            b'"' | b'\'' => true,
            byte => {
                (byte.is_ascii_alphanumeric() || byte >= 0x80)
                    && super::plain::is_surely_text(&text[at..], wants_text)
            }
        };
        is_string.then_some(at)
    }

    /// Appends to `tape.arriving` what is now certain of the string at `start`, past `from`. Gives how far that is.
    pub fn decode_arriving(&self, text: &str, start: usize, from: usize, tape: &mut Tape) -> usize {
        if let State::Block(block) = &self.state {
            return block.write(text, from, text.len(), &mut tape.arriving);
        }
        let is_quoted = matches!(text.as_bytes()[start], b'"' | b'\'');
        let from = from.max(start + usize::from(is_quoted));
        if is_quoted {
            return super::quoted::write_arriving(
                text,
                start,
                from,
                self.setting.strict,
                &mut tape.arriving,
            );
        }
        let certain = text[from..crate::text::search::any_of(text.as_bytes(), from, *b"\n#\r")]
            .trim_end_matches([' ', '\t']);
        tape.arriving.push_str(certain);
        from + certain.len()
    }
}

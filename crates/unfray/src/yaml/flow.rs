//! Collections in brackets. They nest by recursion, which the tape's limit on depth bounds.

use super::Run;
use super::anchor::Properties;
use super::line::{self, Line, Token};
use super::quoted::Found;
use crate::Rule;
use crate::error::excerpt;
use crate::schema::shape::{ANY, Id, types};
use crate::tape::Tag;
use crate::text::Step;

pub(super) const COLLECTION_AS_KEY: &str = "a list or mapping cannot be a key in JSON";

const LONGEST_PHRASE_LINE: usize = 512;

/// What comes next inside a flow collection.
enum Next {
    Token(usize),
    /// A line that belongs to what is around the collection, or the end of a reply that was not cut.
    Outside,
    Cut,
}

fn is_indicator(byte: u8) -> bool {
    matches!(byte, b',' | b'[' | b']' | b'{' | b'}')
}

impl Run<'_, '_> {
    /// Reads the value at `at` and gives its end. If the reply is cut, containers stay open.
    pub(super) fn flow_node(&mut self, mut at: usize, shape: Id, is_key: bool) -> Step<usize> {
        let (input, node) = (self.input, self.tape.nodes.len());
        let mut properties = Properties::default();
        while matches!(input.byte(at), b'&' | b'!') && self.is_property(at, shape) {
            at = self.read_property(at, &mut properties);
            if let Next::Token(next) = self.next_in_flow(at) {
                at = next;
            }
        }
        let is_text = is_key || properties.is_text;
        let end = match input.byte(at) {
            b'[' | b'{' if is_key => return self.invalid(at..at + 1, COLLECTION_AS_KEY),
            b'[' | b'{' => self.flow_collection(at, shape)?,
            b'"' | b'\'' => match self.find_closing_quote(at, |after| self.ends_flow_scalar(after))
            {
                found @ (Found::Quote(..) | Found::Cut) => {
                    self.push_quoted(at, &found);
                    if let Found::Quote(quote, _) = found { quote + 1 } else { input.len() }
                }
                Found::Missing(end) => {
                    return self.invalid(at..end, "this string has no closing quote");
                }
                // Each phrase is searched to its line's end, so only a short line may have them.
                Found::Phrase if input.line_end(at) - at > LONGEST_PHRASE_LINE => {
                    return self.invalid(at..at + 1, "text follows the closing quote");
                }
                Found::Phrase => self.flow_plain(at, shape, is_text, is_key)?,
            },
            b'*' if self.is_alias(at, shape) => {
                self.push_alias(at..line::name_end(input, at), is_key)?;
                line::name_end(input, at)
            }
            _ => self.flow_plain(at, shape, is_text, is_key)?,
        };
        if !input.is_end(end) {
            self.remember(properties.anchor, node)?;
        }
        Ok(end)
    }

    fn ends_flow_scalar(&self, after: usize) -> bool {
        line::is_spent(self.input, after)
            || matches!(self.input.byte(self.input.skip_blanks(after)), b',' | b']' | b'}' | b':')
    }

    fn flow_collection(&mut self, start: usize, shape: Id) -> Step<usize> {
        let input = self.input;
        let is_list = input.byte(start) == b'[';
        let shape = self.shape_for(shape, if is_list { types::ARRAY } else { types::OBJECT });
        let closer = if is_list { b']' } else { b'}' };
        self.tape.open(if is_list { Tag::Array } else { Tag::Object }, start)?;
        let (depth, mut end, mut len, mut wants_entry) = (self.tape.depth(), start + 1, 0, true);
        loop {
            let at = match self.next_in_flow(end) {
                _ if self.tape.depth() > depth => return Ok(end),
                Next::Token(at) => at,
                Next::Cut => return Ok(input.len()),
                Next::Outside if len > 1 || len == 1 && shape.is_some() => {
                    self.tape.repair(Rule::MissingCloser, end..end);
                    break;
                }
                Next::Outside => {
                    return self.invalid(start..start + 1, "this bracket is never closed");
                }
            };
            match input.byte(at) {
                byte if byte == closer => {
                    end = at + 1;
                    break;
                }
                b',' if !wants_entry => (end, wants_entry) = (at + 1, true),
                byte if !wants_entry || matches!(byte, b',' | b']' | b'}') => {
                    let found = excerpt(&input.text[at..at + input.char(at).len_utf8()]);
                    let wanted = if wants_entry { "an entry" } else { "a comma" };
                    return self.invalid(
                        at..at + 1,
                        format!("wanted {wanted} or {}, found {found}", char::from(closer)),
                    );
                }
                _ if let Some(dots_end) = self.elided_item(at) => {
                    self.leave_out(at..dots_end);
                    (end, wants_entry) = (dots_end, false);
                }
                _ => {
                    end = if is_list {
                        self.flow_item(at, shape.map_or(ANY, |list| list.item(len).id))?
                    } else {
                        self.flow_member(at, shape.map_or(ANY, |shape| shape.id))?
                    };
                    (len, wants_entry) = (len + 1, false);
                }
            }
        }
        if !is_list {
            self.merge_keys();
        }
        self.tape.close(input.text, end)?;
        Ok(end)
    }

    /// An item of a list, which may be a mapping of one key with no braces.
    fn flow_item(&mut self, at: usize, shape: Id) -> Step<usize> {
        let (input, mark) = (self.input, self.tape.mark());
        if !(input.byte(at) == b'?' && line::is_gap(input, at + 1)) {
            let end = self.flow_node(at, shape, false)?;
            if input.byte(input.skip_blanks(end)) != b':' {
                return Ok(end);
            }
            self.tape.roll_back(mark.keeping_text());
        }
        self.tape.open(Tag::Object, at)?;
        let end = self.flow_member(at, shape)?;
        if !input.is_end(end) {
            self.tape.close(input.text, end)?;
        }
        Ok(end)
    }

    fn flow_member(&mut self, mut at: usize, shape: Id) -> Step<usize> {
        let input = self.input;
        if input.byte(at) == b'?' && line::is_gap(input, at + 1) {
            at = if let Next::Token(key) = self.next_in_flow(at + 1) { key } else { at + 1 };
        }
        let mut end = self.flow_node(at, ANY, true)?;
        let name = self.tape.value(input.text, self.tape.nodes.len() - 1);
        let shape = self
            .shape(shape)
            .map_or(ANY, |shape| shape.member(name.as_str().unwrap_or_default()).id);
        let mut next = self.next_in_flow(end);
        if let Next::Token(colon) = next
            && input.byte(colon) == b':'
        {
            (end, next) = (colon + 1, self.next_in_flow(colon + 1));
            if let Next::Token(value) = next {
                return self.flow_node(value, shape, false);
            }
        }
        if let Next::Cut = next {
            return Ok(input.len());
        }
        self.tape.push(Tag::Null, 0..0, end..end);
        Ok(end)
    }

    fn flow_plain(&mut self, start: usize, shape: Id, is_text: bool, is_key: bool) -> Step<usize> {
        let input = self.input;
        let keeps_colons = !is_key && self.wants_text(shape);
        let (mut at, mut end, mut is_folded) = (start, start, false);
        loop {
            match input.byte(at) {
                byte if is_indicator(byte) || input.is_end(at) => break,
                b':' if line::is_gap(input, at + 1) || is_indicator(input.byte(at + 1)) => {
                    if !keeps_colons {
                        break;
                    }
                    self.tape.repair(Rule::ColonInText, at..at + 1);
                }
                b'#' if at > end && !self.is_hash_text(at, shape) => break,
                b'\n' => match self.next_in_flow(at) {
                    Next::Token(next) if !input.text[at..next].contains('#') => {
                        at = next;
                        continue;
                    }
                    _ => break,
                },
                b' ' | b'\t' | b'\r' => {
                    at += 1;
                    continue;
                }
                _ => {}
            }
            is_folded |= at > end && input.bytes()[end..at].contains(&b'\n');
            at += 1;
            end = at;
        }
        if end == start {
            self.tape.push(if is_text { Tag::String } else { Tag::Null }, 0..0, start..start);
            return Ok(start);
        } else if matches!(
            input.byte(start),
            b'@' | b'`' | b'%' | b'*' | b'&' | b'!' | b'"' | b'\'' | b'#' | b'|' | b'>'
        ) {
            self.tape.repair(Rule::SigilInText, start..start + 1);
        }
        self.push_plain(start..end, is_folded, shape, is_text)?;
        if input.is_end(end) && !input.stopped && !is_key {
            self.drop_unfinished(shape);
        }
        Ok(end)
    }

    /// Passes blanks, line breaks and comments.
    fn next_in_flow(&self, from: usize) -> Next {
        let input = self.input;
        let mut at = input.skip_blanks(from);
        let mut below = None;
        // `[#1, #2]` holds no comments.
        while !input.is_end(at)
            && (input.is_line_end(at)
                || input.byte(at) == b'#'
                    && (below.is_some() || at > from)
                    && (line::is_gap(input, at + 1) || !self.is_guided() || below.is_some()))
        {
            let line = Line::at(input, line::next(input, at));
            (at, below) = (line.content, Some(line));
        }
        let is_outside = |line: Line| {
            let is_entry = || {
                matches!(line::token(input, at), Token::Dash { .. })
                    || matches!(line::token(input, at), Token::Key(key) if key.is_plain)
            };
            let is_remark = || {
                self.reader.setting.among_prose
                    && line.follows_blank_line(input)
                    && input.byte(at).is_ascii_alphabetic()
            };
            line.column() <= self.reader.slot.parent.max(0) && self.is_boundary(line)
                || line.column() <= self.reader.slot.parent && (is_entry() || is_remark())
        };
        match below {
            _ if input.is_end(at) && !input.stopped => Next::Cut,
            _ if input.is_end(at) => Next::Outside,
            Some(line) if is_outside(line) => Next::Outside,
            _ => Next::Token(at),
        }
    }
}

//! Closers that are missing, extra or of the wrong kind.

use std::ops::Range;

use super::peek::{self, Mark};
use super::{Ending, Expect, Run};
use crate::Rule;
use crate::tape::Tag;
use crate::text::{Input, Step, search};

/// How many times in one value the rest of it may be searched to settle a closer.
pub(super) const SEARCHES: u8 = 16;

fn closed_by(mark: Mark) -> Tag {
    if mark == Mark::CloseObject { Tag::Object } else { Tag::Array }
}

impl Run<'_, '_> {
    pub(super) fn read_closer(&mut self, mark: Mark, span: Range<usize>) -> Step {
        let (input, depth) = (self.input, self.tape.depth());
        let container = self.tape.nodes[self.tape.top()];
        let is_tuple = input.byte(container.span().start) == b'(';
        let is_parenthesis = input.byte(span.start) == b')';
        if is_parenthesis && !is_tuple {
            return self.unexpected(span.start);
        } else if container.tag() != closed_by(mark) {
            return self.settle_closers(span.start);
        }
        // Only a comma makes a tuple: `(5)` is the start of a sum, and `(unknown)` a remark.
        let is_lone_item =
            self.parser.expect == Expect::Separator && self.tape.nodes.len() == self.tape.top() + 2;
        if is_tuple && is_lone_item {
            return self
                .invalid(container.span().start..span.end, "a value in parentheses is not JSON");
        }
        let second = peek::past_space(input, span.end);
        let is_doubled = self.parser.doubled.last() == Some(&depth);
        let end = if is_doubled && input.byte(second) == b'}' { second + 1 } else { span.end };
        if depth == 1 && self.root_goes_on(end)? {
            return self.repair(Rule::ExtraCloser, span.start..end, Expect::Separator);
        }
        input.settled()?;
        self.drop_trailing_comma();
        if span.len() > 1 {
            self.tape.repair(Rule::Punctuation, span);
        }
        self.close(1, end)
    }

    fn drop_trailing_comma(&mut self) {
        if self.parser.expect != Expect::Separator && !self.tape.top_is_empty() {
            let at = self.parser.last_comma;
            self.tape.repair_in_order(Rule::TrailingComma, at..at + self.input.char(at).len_utf8());
        }
    }

    fn close(&mut self, containers: usize, end: usize) -> Step {
        self.advance(end, Expect::Separator)?;
        for _ in 0..containers {
            let depth = self.tape.depth();
            self.parser.doubled.pop_if(|doubled| *doubled == depth);
            self.tape.close(self.input.text, end)?;
        }
        Ok(())
    }

    /// Whether more members or items follow the closer that would end the root at `end`.
    fn root_goes_on(&mut self, end: usize) -> Step<bool> {
        let input = self.input;
        let comma = peek::past_space(input, end);
        if input.byte(comma) != b',' || self.parser.setting.probation {
            return Ok(false);
        }
        let next = peek::past_space(input, comma + 1);
        Ok(match input.byte(next) {
            b'"' if self.tape.in_object() => peek::starts_plain_member(input, next),
            b'"' | b'{' if !self.tape.in_object() => self.closers_to_come(next)? == 1,
            _ => false,
        })
    }

    /// A fence, a tag or the provider shows that the reply was not cut at `at`: closers are missing.
    pub(super) fn close_all(&mut self, at: usize) -> Step {
        if self.owes_value() {
            return self.missing_value(at..at);
        } else if self.tape.depth() == 0
            || self.parser.setting.probation
            || self.tape.nodes.len() == self.tape.top() + 1 && self.tape.depth() == 1
        {
            return self.unexpected(at);
        }
        self.input.settled()?;
        self.drop_trailing_comma();
        let end = self.input.text[..at].trim_end().len();
        let missed = self.unnest()?.unwrap_or(end);
        self.tape.repair(Rule::MissingCloser, missed..missed);
        self.close(self.tape.depth(), end)?;
        self.advance(end, Expect::Nothing(Ending::Whole))
    }

    /// `[{"a": 1, {"a": 2}]`: an item starts inside the one before it.
    pub(super) fn close_before_next_item(&mut self, opener: Range<usize>) -> Step {
        let objects = self
            .tape
            .open_containers()
            .take_while(|container| container.tag() == Tag::Object)
            .count();
        if objects == self.tape.depth() || self.parser.setting.probation {
            return self.unexpected(opener.start);
        }
        let at = opener.start;
        let missed = self.unnest()?.unwrap_or(at);
        self.close(objects, at)?;
        self.tape.repair(Rule::MissingCloser, missed..missed);
        self.advance(at, Expect::Value)
    }

    /// `{"a": ["x", "b": 1}`: what was read as a list's last item is its parent's next key.
    pub(super) fn close_before_key(&mut self, colon: Range<usize>) -> Step {
        let lists = self
            .tape
            .open_containers()
            .take_while(|container| container.tag() == Tag::Array)
            .count();
        let last = self.tape.nodes.len() - 1;
        let key = self.tape.nodes[last];
        let is_key =
            key.tag() == Tag::String && peek::next_token(self.input, key.span().end) == colon.start;
        if !is_key
            || last == self.tape.top() + 1
            || lists == self.tape.depth()
            || self.parser.setting.probation
        {
            return self.unexpected(colon.start);
        }
        self.input.settled()?;
        let at = key.span().start;
        self.tape.note_rearranged(self.tape.top());
        self.tape.nodes.pop();
        self.close(lists, at)?;
        self.tape.repair(Rule::MissingCloser, at..at);
        self.tape.nodes.push(key);
        self.advance(colon.start, Expect::Colon)
    }

    /// The closer at `start` is of the wrong kind. With those after it, it may stand for the ones
    /// due, leave some out, or be one too many. What follows must tell which.
    fn settle_closers(&mut self, start: usize) -> Step {
        let input = self.input;
        if self.parser.setting.probation {
            return self.unexpected(start);
        }
        let open: Vec<Tag> = self.tape.open_containers().map(|container| container.tag()).collect();
        let (mut count, mut matched, mut end, mut next) = (0, Some(0), start, start);
        while let Some((mark, closer_end)) =
            peek::mark(input, next).filter(|(mark, _)| mark.is_closer() && count <= open.len())
        {
            matched = matched.and_then(|from| {
                Some(from + 1 + open[from..].iter().position(|&tag| tag == closed_by(mark))?)
            });
            (count, end) = (count + 1, closer_end);
            next = peek::next_token(input, end);
        }
        let closes_root = count >= open.len() || matched == Some(open.len());
        let entry = if input.byte(next) == b',' { peek::next_token(input, next + 1) } else { next };
        let landing = match peek::mark(input, entry) {
            _ if input.is_end(entry) || entry == next && closes_root => None,
            Some((mark, _)) if mark.is_closer() => None,
            _ if peek::member(input, entry).is_some() => Some(Tag::Object),
            _ => peek::starts_value(input, entry).then_some(Tag::Array),
        };
        let mut readings = vec![count, count - 1];
        readings.extend(matched.filter(|&matched| matched != count));
        readings.retain(|&closed| landing.is_some() && open.get(closed).copied() == landing);
        if readings.len() > 1 {
            let to_come = self.closers_to_come(entry)?;
            readings.retain(|closed| open.len() - closed == to_come);
        }
        let closed = match readings[..] {
            [only] => only,
            [] if closes_root && (landing.is_none() || count == open.len()) => open.len(),
            [] if landing.is_none() => count,
            _ => {
                return self
                    .invalid(start..end, "this closer does not match the bracket that is open");
            }
        };
        input.settled()?;
        self.drop_trailing_comma();
        let rule = match closed.cmp(&count) {
            std::cmp::Ordering::Less => Rule::ExtraCloser,
            std::cmp::Ordering::Equal => Rule::WrongCloser,
            std::cmp::Ordering::Greater => self.unnest().map(|_| Rule::MissingCloser)?,
        };
        self.tape.repair(rule, start..end);
        self.close(closed, end)
    }

    /// How many of the open containers the rest of the value, from `at`, goes on to close.
    fn closers_to_come(&mut self, at: usize) -> Step<usize> {
        let input = self.input;
        if self.parser.searches == 0 {
            return self.invalid(at..at, "too many closers do not match their brackets");
        }
        let (mut opened, mut closed) = (0usize, 0);
        for (end, opens) in brackets(input, at) {
            match opened.checked_sub(1) {
                _ if opens => opened += 1,
                Some(fewer) => opened = fewer,
                None => closed += 1,
            }
            if opened == 0
                && !matches!(input.byte(peek::next_token(input, end)), b',' | b'}' | b']')
            {
                break;
            }
        }
        input.settled()?;
        self.parser.searches -= 1;
        Ok(closed)
    }
}

/// The end of each bracket outside double quotes from `at` on, and whether it opens. A fence or a
/// closing tag ends them. This is a rough reading, for text that could not be read exactly.
pub(crate) fn brackets<'i>(input: &'i Input<'_>, at: usize) -> Brackets<'i> {
    Brackets { input, pos: at, to_paragraph_end: false }
}

pub(crate) struct Brackets<'i> {
    input: &'i Input<'i>,
    pub pos: usize,
    /// A blank line ends them too, unless what follows is indented.
    pub to_paragraph_end: bool,
}

impl Iterator for Brackets<'_> {
    type Item = (usize, bool);

    fn next(&mut self) -> Option<Self::Item> {
        let input = self.input;
        let mut quoted = false;
        loop {
            let at =
                if quoted { search::any_of(input.bytes(), self.pos, *b"\"\\`") } else { self.pos };
            self.pos = at;
            let is_boundary = peek::is_fence(input, at) || peek::closing_tag(input, at).is_some();
            let follows_closer = || input.text[..at].trim_end().ends_with(['}', ']']);
            if input.is_end(at) || is_boundary && (!quoted || follows_closer()) {
                return None;
            }
            if self.to_paragraph_end && input.byte(at) == b'\n' {
                let next = at + 1 + usize::from(input.byte(at + 1) == b'\r');
                if input.byte(next) == b'\n' && !matches!(input.byte(next + 1), b' ' | b'\t' | b'"')
                {
                    return None;
                }
            }
            self.pos += 1;
            match input.byte(at) {
                b'"' => quoted = !quoted,
                b'\\' if quoted => self.pos = input.len().min(at + 2),
                b'{' | b'[' => return Some((self.pos, true)),
                b'}' | b']' => return Some((self.pos, false)),
                _ => {}
            }
        }
    }
}

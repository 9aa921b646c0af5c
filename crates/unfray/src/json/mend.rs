//! The token at which strict reading stopped: comments, commas, colons and the end of the text.

use std::ops::Range;

use super::peek::{self, Mark};
use super::quote::Quote;
use super::string::Role;
use super::{Ending, Expect, Run};
use crate::error::excerpt;
use crate::tape::Tag;
use crate::text::Step;
use crate::{Rule, Value};

impl Run<'_, '_> {
    /// Reads one token that `read_strict` would not.
    pub(super) fn mend(&mut self) -> Step {
        let (input, at, expect) = (self.input, self.parser.pos, self.parser.expect);
        if expect == Expect::String || expect == Expect::Separator && self.tape.depth() == 0 {
            return Ok(());
        }
        if input.is_end(at) {
            return if input.stopped {
                self.close_all(at)
            } else {
                self.advance(at, Expect::Nothing(Ending::Cut))
            };
        }
        let c = input.char(at);
        if !c.is_ascii_alphanumeric() {
            if let Some(closer) = peek::comment_closer(input, at).filter(|_| !self.is_colour(at)) {
                return self.skip_comment(at, closer);
            } else if peek::is_invisible(c) {
                return self.repair(Rule::InvisibleCharacter, at..at + c.len_utf8(), expect);
            } else if c == '>' && input.starts_line(at) {
                return self.repair(Rule::Blockquote, at..at + 1, expect);
            } else if peek::is_escaped_space(input, at) {
                self.parser.has_escaped_spaces = true;
                return self.repair(Rule::OverEscaped, at..at + 2, expect);
            } else if peek::is_fence(input, at) || peek::closing_tag(input, at).is_some() {
                return self.close_all(at);
            } else if let Some(end) = peek::ellipsis(input, at) {
                return self.skip_ellipsis(at..end);
            }
        }
        if expect == Expect::Colon {
            return self.read_colon(at);
        }
        match (peek::mark(input, at), expect) {
            (Some((mark, end)), _) => self.read_mark(mark, at..end),
            (None, Expect::Separator) => self.bridge_gap(at),
            (None, _) => match Quote::opening(input, at) {
                Some((quote, body)) => self.open_string(
                    at..body,
                    quote,
                    if expect == Expect::Key { Role::Key } else { Role::Value },
                ),
                None if expect == Expect::Key => self.read_bare_key(at),
                None => self.read_bare_value(at),
            },
        }
    }

    /// What the open container takes after a comma.
    pub(super) fn entry(&self) -> Expect {
        if self.tape.in_object() { Expect::Key } else { Expect::Value }
    }

    /// Whether a key has been read and its value has not.
    pub(super) fn owes_value(&self) -> bool {
        self.parser.expect == Expect::Colon
            || self.parser.expect == Expect::Value && self.tape.in_object()
    }

    fn read_mark(&mut self, mark: Mark, span: Range<usize>) -> Step {
        let expect = self.parser.expect;
        match (mark, expect) {
            (Mark::OpenObject | Mark::OpenList, Expect::Value) => {
                let is_object = mark == Mark::OpenObject;
                let rule = if self.input.byte(span.start) == b'(' {
                    Rule::Tuple
                } else {
                    Rule::Punctuation
                };
                self.repair(
                    rule,
                    span.clone(),
                    if is_object { Expect::Key } else { Expect::Value },
                )?;
                Ok(self.tape.open(if is_object { Tag::Object } else { Tag::Array }, span.start)?)
            }
            _ if self.owes_value() => self.missing_value(span),
            (Mark::CloseObject | Mark::CloseList, _) if self.tape.depth() > 0 => {
                self.read_closer(mark, span)
            }
            (Mark::Comma, Expect::Separator) => {
                self.parser.last_comma = span.start;
                self.repair(Rule::Punctuation, span, self.entry())
            }
            (Mark::Comma, _) if !self.parser.setting.probation => {
                self.repair(Rule::ExtraComma, span, expect)
            }
            (Mark::OpenObject, Expect::Key)
                if self.tape.top_is_empty()
                    && self.parser.doubled.last() != Some(&self.tape.depth()) =>
            {
                self.repair(Rule::DoubledBraces, span, expect)?;
                self.parser.doubled.push(self.tape.depth());
                Ok(())
            }
            (Mark::OpenObject, Expect::Key | Expect::Separator) if self.tape.in_object() => {
                self.close_before_next_item(span)
            }
            (Mark::OpenObject | Mark::OpenList, Expect::Separator) => self.bridge_gap(span.start),
            (Mark::Colon, Expect::Separator) if !self.tape.in_object() => {
                self.close_before_key(span)
            }
            _ => self.unexpected(span.start),
        }
    }

    fn read_colon(&mut self, at: usize) -> Step {
        match peek::colon(self.input, at) {
            Some(end) if self.input.byte(at) == b':' => self.advance(end, Expect::Value),
            _ if self.parser.setting.probation && self.input.char(at) != '：' => {
                self.unexpected(at)
            }
            Some(end) => self.repair(Rule::Punctuation, at..end, Expect::Value),
            None if peek::starts_value(self.input, at) => {
                self.repair(Rule::MissingColon, at..at, Expect::Value)
            }
            None => self.unexpected(at),
        }
    }

    /// Two values stand side by side: a `+` joins them, or a comma is missing.
    fn bridge_gap(&mut self, at: usize) -> Step {
        let input = self.input;
        // Looking back over the gap must wait until it is known to have ended.
        input.settled()?;
        let last = self.tape.value(input.text, self.tape.nodes.len() - 1);
        let adjoins_string =
            last.tag() == Tag::String && peek::next_token(input, last.span().end) == at;
        let operand = peek::next_token(input, at + usize::from(input.byte(at) == b'+'));
        let is_member = self.tape.in_object() && peek::member(input, at).is_some();
        if self.parser.setting.probation {
            return self.unexpected(at);
        }
        if let Some((quote, body)) =
            Quote::opening(input, operand).filter(|_| adjoins_string && input.byte(at) == b'+')
        {
            let first = last.span().start;
            self.open_string(operand..body, quote, Role::Addend(first))?;
            self.tape.repair(Rule::Concatenation, at..at + 1);
            return Ok(());
        }
        // After a blank line, `Note: …` is prose.
        let before = &input.text[..at];
        let after_blank_line = before[before.trim_end().len()..].matches('\n').count() > 1;
        let starts_entry = if self.tape.in_object() {
            is_member && !after_blank_line || Quote::opening(input, at).is_some()
        } else {
            input.byte(at) != b'+'
                && (peek::starts_value(input, at)
                    || input.byte(at) == b'('
                    || input.starts_line(at) && !after_blank_line)
        };
        if self.may_part_thousands(last, at) {
            self.invalid(last.span().start..at + 3, "this space may separate thousands")
        } else if starts_entry {
            self.repair(Rule::MissingComma, at..at, self.entry())
        } else {
            self.unexpected(at)
        }
    }

    /// Whether `last` and the digits at `at` are like `12 500`, in a list that has commas too.
    fn may_part_thousands(&self, last: Value<'_>, at: usize) -> bool {
        let (input, span) = (self.input, last.span());
        let end = input.skip(at, |byte| byte.is_ascii_digit());
        let has_commas =
            || input.byte(end) == b',' || input.text[..span.start].trim_end().ends_with(',');
        last.tag() == Tag::Integer
            && span.len() <= 3
            && &input.text[span.end..at] == " "
            && end == at + 3
            && has_commas()
    }

    /// `#fff` where a value is due is that value.
    fn is_colour(&self, at: usize) -> bool {
        self.input.byte(at) == b'#'
            && self.owes_value()
            && self.input.byte(at + 1).is_ascii_alphanumeric()
    }

    fn skip_comment(&mut self, at: usize, closer: &str) -> Step {
        let input = self.input;
        let end = peek::comment_end(input, at, closer, usize::MAX).unwrap_or(input.len());
        let closes_next = peek::mark(input, peek::past_space(input, end))
            .is_some_and(|(mark, _)| mark.is_closer());
        let stands_for_data = closes_next && (input.starts_line(at) || self.tape.top_is_empty())
            || elides(&input.text[at..end]);
        if stands_for_data && !self.owes_value() {
            return self.leave_out(at..end, self.parser.expect);
        }
        self.repair(Rule::Comment, at..end, self.parser.expect)
    }

    /// Passes `...` and any words with it, such as `... (40 more)`.
    fn skip_ellipsis(&mut self, dots: Range<usize>) -> Step {
        let input = self.input;
        let end = input.skip(dots.end, |byte| {
            !matches!(byte, b',' | b'}' | b']' | b'\n' | b'"' | b'{' | b'[')
        });
        input.settled()?;
        if self.tape.depth() == 0 {
            return self.unexpected(dots.start);
        } else if self.owes_value() {
            self.tape.nodes.pop();
        }
        self.leave_out(dots.start..end, Expect::Separator)
    }

    pub(super) fn leave_out(&mut self, span: Range<usize>, expect: Expect) -> Step {
        self.repair(Rule::LeftOut, span.clone(), expect)?;
        self.parser.left_out.get_or_insert(span);
        Ok(())
    }

    pub(super) fn missing_value(&self, span: Range<usize>) -> Step {
        let key = self.tape.value(self.input.text, self.tape.nodes.len() - 1);
        self.invalid(span, format!("the key {} has no value", excerpt(key.text())))
    }

    #[cold]
    pub(super) fn unexpected(&self, at: usize) -> Step {
        let wanted = match self.parser.expect {
            Expect::Key => "a key",
            Expect::Colon => "a colon",
            Expect::Separator if self.tape.in_object() => "a comma or }",
            Expect::Separator => "a comma or ]",
            _ => "a value",
        };
        let text = self.input.text;
        let found = text[at..text.floor_char_boundary(at + 16)]
            .split(['\r', '\n'])
            .next()
            .unwrap_or_default();
        let first = found.chars().next().map_or(0, char::len_utf8);
        self.invalid(at..at + first, format!("wanted {wanted}, found {}", excerpt(found)))
    }
}

/// Whether `comment` stands for data by its words, as `// ... 40 more` does.
fn elides(comment: &str) -> bool {
    let words = comment.trim_start_matches(['/', '*', '#', ' ', '(', '[']);
    words.starts_with("...") || words.starts_with('…')
}

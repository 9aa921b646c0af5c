//! Strings: finding the end, then decoding the body.

use std::ops::Range;

use super::inner::{Fallback, InnerQuotes, REACH, UNCLEAR_END};
use super::quote::Quote;
use super::{Ending, Expect, Parser, Run, peek};
use crate::Rule;
use crate::tape::{Tag, Tape};
use crate::text::escape::{self, Decoder, Dialect};
use crate::text::{Step, search};

#[derive(Clone, Debug, Default)]
pub(super) struct OpenString {
    /// The first byte that has not been searched.
    pub cursor: usize,
    pub start: usize,
    pub body: usize,
    quote: Quote,
    role: Role,
    has_escape: bool,
    has_escaped_quote: bool,
    has_crlf: bool,
    pub inner: InnerQuotes,
    pub fallback: Option<Fallback>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Value,
    Key,
    /// It follows a `+`, and joins the string that starts at this offset.
    Addend(usize),
}

impl OpenString {
    pub fn new(start: usize, body: usize, quote: Quote, role: Role) -> Self {
        let inner = InnerQuotes { counted: body, ..InnerQuotes::default() };
        Self { cursor: body, start, body, quote, role, inner, ..Self::default() }
    }

    /// A value in double quotes, with nothing of note before `cursor`.
    #[inline]
    pub fn plain_until(start: usize, cursor: usize) -> Self {
        Self { cursor, ..Self::new(start, start + 1, Quote::Double, Role::Value) }
    }

    /// Appends `range` of the reply, a part of `body`, to `out`. Gives where it stopped.
    fn decode(
        &self,
        text: &str,
        body_end: usize,
        range: Range<usize>,
        strict: bool,
        tape: &mut Tape,
    ) -> usize {
        let Tape { arena: out, repairs, .. } = tape;
        let (body, offset, dialect) = (
            &text[self.body..body_end],
            self.body,
            Dialect { strict, codes: self.quote == Quote::Single, yaml: false },
        );
        let (mut from, end) = (range.start - offset, range.end - offset);
        if self.quote == Quote::Escaped {
            // Spans in the half-decoded text would mean nothing, and `over-escaped` covers it all.
            let (once, repairs) = (&mut String::new(), &mut Vec::new());
            from = Decoder {
                body,
                offset,
                dialect: Dialect { strict: true, ..dialect },
                out: once,
                repairs,
            }
            .decode(from..end);
            Decoder { body: once, offset, dialect, out, repairs }.decode(0..once.len());
            return offset + from;
        }
        let mut decoder = Decoder { body, offset, dialect, out, repairs };
        // A raw CRLF is a line break as the file was saved, not data.
        while self.has_crlf && from < end {
            let Some(found) = body[from..end].find("\r\n") else { break };
            from = decoder.decode(from..from + found) + 1;
        }
        offset + decoder.decode(from..end)
    }
}

impl Parser {
    /// Whether a value has been asked for and is not on the tape yet.
    pub fn awaits_value(&self) -> bool {
        matches!(self.expect, Expect::Colon | Expect::Value) || self.arriving_string().is_some()
    }

    pub fn is_joining_strings(&self) -> bool {
        self.expect == Expect::String && matches!(self.string.role, Role::Addend(_))
    }

    /// Where the string value that is still arriving starts.
    pub fn arriving_string(&self) -> Option<usize> {
        let string = &self.string;
        (self.expect == Expect::String && string.role == Role::Value).then_some(string.start)
    }

    /// Appends to `tape.arriving` what is now certain of that string past `from`. Gives how far that is.
    pub fn decode_arriving(&self, text: &str, from: usize, tape: &mut Tape) -> usize {
        let string = &self.string;
        let from = from.max(string.body);
        let end = string
            .fallback
            .as_ref()
            .map_or(string.cursor, |fallback| fallback.quote.start)
            .max(from);
        let end = string.body + escape::decided_len(&text[string.body..end], from - string.body);
        let mark = tape.mark();
        let arena_len = tape.arena.len();
        let reached = string.decode(text, end, from..end, self.setting.strict, tape);
        tape.arriving.push_str(&tape.arena[arena_len..]);
        tape.roll_back(mark);
        reached
    }
}

impl Run<'_, '_> {
    /// Starts on the string whose opening quote spans `opener`.
    pub(super) fn open_string(&mut self, opener: Range<usize>, quote: Quote, role: Role) -> Step {
        self.advance(opener.start, Expect::String)?;
        self.parser.string = OpenString::new(opener.start, opener.end, quote, role);
        Ok(())
    }

    pub(super) fn read_string(&mut self) -> Step {
        let (input, bytes) = (self.input, self.input.bytes());
        if let OpenString { quote: Quote::Double, role, start, body, cursor, .. } =
            self.parser.string
            && cursor == body
            && let Some((triple @ Quote::Triple(_), body)) = Quote::opening(input, start)
        {
            self.open_string(start..body, triple, role)?;
        }
        while self.parser.expect == Expect::String {
            let string = &mut self.parser.string;
            let at = string.quote.next_stop(bytes, string.cursor);
            string.cursor = at;
            if let Some(fallback) = &string.fallback
                && (input.is_end(at) || bytes[at] == b'\n' || at > fallback.quote.end + REACH)
            {
                return self.fall_back();
            }
            match string.quote.closer_end(input, at) {
                Some(end) => self.meet_quote(at..end)?,
                None if input.is_end(at) => self.meet_end()?,
                None if bytes[at] == b'\\' => self.meet_backslash(at)?,
                None if bytes[at] < b' ' => self.meet_control(at)?,
                None => {
                    input.settled()?;
                    string.cursor += 1;
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn meet_backslash(&mut self, at: usize) -> Step {
        let string = &self.parser.string;
        let past = string.quote.past_escape(self.input, at);
        let is_quote = matches!(
            (string.quote, self.input.byte(at + 1)),
            (Quote::Double, b'"') | (Quote::Single, b'\'')
        );
        if is_quote && !string.has_escaped_quote && self.ends_path(at) {
            self.parser.string.has_escape = true;
            return self.close_string(at + 1..at + 2);
        }
        self.input.settled()?;
        let string = &mut self.parser.string;
        (string.cursor, string.has_escape) = (past, true);
        string.has_escaped_quote |= is_quote;
        if string.quote == Quote::Double && string.fallback.is_none() {
            // Only the first escaped quote can be the end of a path.
            let past_quotes = string.has_escaped_quote;
            string.cursor = search::past_escapes(self.input.bytes(), past, b'"', past_quotes);
        }
        Ok(())
    }

    /// Whether the `\"` at `at` is the last backslash of a path and then the closing quote.
    fn ends_path(&self, at: usize) -> bool {
        let string = &self.parser.string;
        let body = &self.input.text[string.body..=at];
        let after = || peek::past_space(self.input, at + 2);
        body.len() > 2
            && (string.has_escape || body.ends_with(":\\"))
            && !self.parser.setting.strict
            && escape::ends_in_path(body)
            && !self.input.is_end(after())
            && self.goes_on(at + 2, true)
            && !self.closes_later(at + 2)
    }

    /// Whether the next quote ends the string as in valid JSON. It tells `["C:\a\", "b"]` from
    /// `["C:\a\", b"]`.
    fn closes_later(&self, from: usize) -> bool {
        self.parser.string.quote.end_on_line(self.input, from).is_some_and(|end| {
            matches!(self.input.byte(peek::past_space(self.input, end)), b',' | b']' | b'}')
        })
    }

    fn meet_control(&mut self, at: usize) -> Step {
        let (input, string) = (self.input, &self.parser.string);
        let end = input.skip(at, |byte| byte < b' ');
        let run = &input.bytes()[at..end];
        let spans_lines = matches!(string.quote, Quote::Backtick | Quote::Triple(_));
        if run.contains(&b'\n') && !spans_lines {
            if string.role == Role::Key || self.parser.setting.probation {
                return self.invalid(string.start..at, "this string has no closing quote");
            }
            if self.parser.setting.fenced
                && peek::is_fence(input, input.skip_blanks(end))
                && self.swallowed_closers(at)?
            {
                return Ok(());
            }
        }
        input.settled()?;
        self.tape.repair(Rule::ControlCharacter, at..end);
        self.parser.string.has_crlf |= run.contains(&b'\r');
        self.parser.string.cursor = end;
        Ok(())
    }

    /// Ends the string before its last few characters, if they are just the closers that are due.
    fn swallowed_closers(&mut self, at: usize) -> Step<bool> {
        let (input, string) = (self.input, &mut self.parser.string);
        let mut body = input.text[string.body..at].trim_end();
        let open: Vec<Tag> = self.tape.open_containers().map(|container| container.tag()).collect();
        for &tag in open.iter().rev() {
            match body.strip_suffix(if tag == Tag::Object { '}' } else { ']' }) {
                Some(rest) => body = rest.trim_end(),
                None => return Ok(false),
            }
        }
        let (start, end) = (string.start, string.body + body.len());
        if open.is_empty() || string.brackets_at(input.bytes(), end) > 0 {
            return Ok(false);
        }
        if string.inner.stray || string.inner.open {
            return self.invalid(start..end, UNCLEAR_END);
        }
        self.close_string(end..end).map(|()| true)
    }

    fn meet_end(&mut self) -> Step {
        let input = self.input;
        input.settled()?;
        if input.stopped && self.parser.string.role != Role::Key {
            return if self.swallowed_closers(input.len())? {
                Ok(())
            } else {
                self.close_string(input.len()..input.len())
            };
        }
        let string = &mut self.parser.string;
        string.brackets_at(input.bytes(), input.len());
        if string.inner.stray && string.inner.unopened_closer {
            let span = string.start..input.len();
            return self.invalid(span, UNCLEAR_END);
        }
        if string.role != Role::Key {
            let end = string.body + escape::whole_escapes_len(&input.text[string.body..]);
            self.push_string(end, input.len());
        }
        self.advance(input.len(), Expect::Nothing(Ending::Cut))
    }

    #[inline]
    fn meet_quote(&mut self, quote: Range<usize>) -> Step {
        let string = &self.parser.string;
        if string.role == Role::Key {
            return self.meet_quote_in_key(quote);
        }
        if self.is_quoted_character(&quote) {
            return self.keep_inner_quote(quote);
        }
        let takes_first = matches!(string.quote, Quote::Triple(_)) || self.parser.setting.probation;
        let goes_on = takes_first || self.goes_on(quote.end, string.inner.any);
        if goes_on
            && !string.inner.open
            && (string.fallback.is_none() || !self.opens_quotation(&quote))
        {
            return self.close_string(quote);
        }
        self.meet_inner_quote(quote, goes_on)
    }

    /// Whether `quote` is the `"` of `'"'`, as code has it.
    fn is_quoted_character(&self, quote: &Range<usize>) -> bool {
        self.parser.string.quote == Quote::Double
            && self.input.bytes()[quote.start - 1] == b'\''
            && self.input.byte(quote.end) == b'\''
            && !self.parser.setting.probation
    }

    /// Drops the repairs of text that turned out to lie past the string's end.
    pub(super) fn forget_repairs_from(&mut self, at: usize) {
        while self.tape.repairs.pop_if(|repair| repair.span().start >= at).is_some() {}
    }

    fn meet_quote_in_key(&mut self, quote: Range<usize>) -> Step {
        let (input, string) = (self.input, &self.parser.string);
        let next = peek::next_token(input, quote.end);
        if peek::colon(input, next).is_some() || input.is_end(next) || self.parser.setting.probation
        {
            return self.close_string(quote);
        }
        // The key ran past its colon, to a quote of its value or of the next key.
        if !string.inner.any
            && quote.start - string.body <= REACH
            && let Some(colon) = input.text[string.body..quote.start].find(':')
        {
            return self.close_string(string.body + colon..string.body + colon);
        }
        let value_follows = peek::mark(input, next).is_some()
            || next > quote.end && peek::starts_value(input, next);
        if value_follows && !string.inner.open {
            return self.close_string(quote);
        }
        self.keep_inner_quote(quote)?;
        let inner = &mut self.parser.string.inner;
        (inner.any, inner.open) = (true, !inner.open);
        Ok(())
    }

    /// Ends the string at `quote`, which is empty if the quote is missing.
    #[inline]
    pub(super) fn close_string(&mut self, mut quote: Range<usize>) -> Step {
        let OpenString { start, body, quote: style, role, .. } = self.parser.string;
        self.advance(quote.end, if role == Role::Key { Expect::Colon } else { Expect::Separator })?;
        if quote.is_empty() {
            let text = &self.input.text[body..quote.start];
            // A string that opened straight may have closed curly.
            if text.ends_with('”') && !text.contains('“') {
                quote.start -= '”'.len_utf8();
            }
            self.forget_repairs_from(quote.start);
            self.tape.repair(
                if quote.is_empty() { Rule::MissingQuote } else { Rule::QuoteStyle },
                quote.clone(),
            );
        }
        match style {
            Quote::Double => {}
            Quote::Escaped => self.tape.repair_in_order(Rule::OverEscaped, start..quote.end),
            _ => self.tape.repair_in_order(Rule::QuoteStyle, start..quote.end),
        }
        self.push_string(quote.start, quote.end);
        Ok(())
    }

    #[inline]
    fn push_string(&mut self, body_end: usize, end: usize) {
        let (text, string) = (self.input.text, &self.parser.string);
        let (from, start) = match string.role {
            Role::Addend(start) => (self.tape.reopen_text(text), start),
            _ if string.has_escape || string.has_crlf => (self.tape.arena.len(), string.start),
            _ => return self.tape.push(Tag::String, string.body..body_end, string.start..end),
        };
        string.decode(text, body_end, string.body..body_end, self.parser.setting.strict, self.tape);
        self.tape.push_written(Tag::String, from, start..end);
    }
}

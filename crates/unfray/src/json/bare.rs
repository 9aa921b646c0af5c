//! Keys and values without quotes: other languages' literals, odd numbers and plain words.

use std::ops::Range;

use super::peek::{self, Mark};
use super::quote::Quote;
use super::string::Role;
use super::{Ending, Expect, Run};
use crate::Rule;
use crate::error::excerpt;
use crate::tape::Tag;
use crate::text::{Step, number};

/// `true`, `false` or `null`, as JSON, Python or JavaScript spell them.
#[inline]
pub(super) fn literal(word: &str) -> Option<Tag> {
    match word {
        "true" | "True" | "TRUE" => Some(Tag::True),
        "false" | "False" | "FALSE" => Some(Tag::False),
        "null" | "None" | "Null" | "NULL" | "undefined" => Some(Tag::Null),
        _ => None,
    }
}

/// JSON's spelling of a number that has `_`, a `+`, a true minus sign, full-width digits and so on.
fn respell(word: &str) -> Option<(String, Tag)> {
    let to_ascii = |c| match c {
        '−' | '–' | '－' => '-',
        '．' => '.',
        '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
        other => other,
    };
    // Underscores group thousands; `2024_01_02` is a name.
    let groups = word
        .split('_')
        .skip(1)
        .all(|group| group.bytes().take_while(u8::is_ascii_digit).count() == 3);
    let plain: String = word.chars().filter(|&c| c != '_').map(to_ascii).collect();
    number::respell(&plain)
        .filter(|_| groups && !word.starts_with('_') && !number::has_leading_zero(&plain))
}

/// Whether `words` are a sum that the model left for someone else to work out.
fn is_arithmetic(words: &str) -> bool {
    let operators = [" + ", " - ", " / ", "*", " = ", " x ", "×", "÷", "^"];
    let is_fraction = words.split_once('/').is_some_and(|(over, under)| {
        [over, under].iter().all(|part| number::tag_of(part).is_some())
    });
    let numeric = words.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '(' | '$'));
    is_fraction || numeric && operators.iter().any(|operator| words.contains(operator))
}

/// Whether `words` stand for items that the model left out, as `etc.` and `<20 more>` do.
fn is_elision(words: &str) -> bool {
    let counts =
        words.starts_with(|c: char| c.is_ascii_digit() || c == '<') || words.starts_with("and ");
    matches!(words.trim_end_matches('.'), "etc" | "and so on")
        || counts && words.split([' ', '<', '>']).any(|word| word == "more")
}

impl Run<'_, '_> {
    pub(super) fn read_bare_key(&mut self, at: usize) -> Step {
        let input = self.input;
        let end = input.skip_chars(at, |c| {
            !matches!(c, ':' | '：' | '=' | ',' | '{' | '}' | '[' | ']' | '"' | '\'' | '\n')
        });
        if input.is_end(end) {
            return self.advance(end, Expect::Nothing(Ending::Cut));
        }
        let key = at..at + input.text[at..end].trim_end().len();
        let lost_quote = matches!(input.byte(end), b'"' | b'\'');
        if key.is_empty() || peek::colon(input, end + usize::from(lost_quote)).is_none() {
            return self.unexpected(at);
        }
        self.advance(end + usize::from(lost_quote), Expect::Colon)?;
        self.tape.repair(if lost_quote { Rule::MissingQuote } else { Rule::BareKey }, key.clone());
        self.tape.push(Tag::String, key.clone(), key);
        Ok(())
    }

    pub(super) fn read_bare_value(&mut self, at: usize) -> Step {
        let input = self.input;
        let end = input.skip_chars(at, |c| {
            c.is_alphanumeric() || matches!(c, '.' | '_' | '+' | '-' | '−' | '–' | '－' | '．')
        });
        let word = &input.text[at..end];
        if let Some(tag) = literal(word).filter(|_| self.ends_bare_value(end)) {
            self.advance(end, Expect::Separator)?;
            if !matches!(word, "true" | "false" | "null") {
                self.tape.repair(Rule::Literal, at..end);
            }
            self.tape.push(tag, at..end, at..end);
        } else if self.is_cut_at(end) {
            self.advance(end, Expect::Nothing(Ending::Cut))?;
        } else if let Some(tag) = number::tag_of(word).filter(|_| self.ends_bare_value(end)) {
            self.advance(end, Expect::Separator)?;
            self.tape.push(tag, at..end, at..end);
        } else if let Some((json, tag)) = respell(word).filter(|_| self.ends_bare_value(end)) {
            self.repair(Rule::NumberSpelling, at..end, Expect::Separator)?;
            self.tape.push_text(tag, &json, at..end);
        } else {
            self.read_words(at)?;
        }
        Ok(())
    }

    fn is_cut_at(&self, at: usize) -> bool {
        self.input.is_end(at) && !self.input.stopped && self.tape.depth() > 0
    }

    /// Whether a number or literal that ends at `end` stands alone, unlike the 5 of `5 hours`.
    fn ends_bare_value(&self, end: usize) -> bool {
        let input = self.input;
        let at = input.skip_chars(end, |c| matches!(c, ' ' | '\t') || peek::is_invisible(c));
        match peek::mark(input, at) {
            Some((Mark::Colon, _)) => false,
            Some((mark, _)) => {
                !mark.is_opener()
                    || at > end && input.byte(at) != b'('
                    || peek::closing_tag(input, at).is_some()
            }
            None if input.is_line_end(at)
                || peek::is_escaped_space(input, at)
                || self.ends_words(at) =>
            {
                true
            }
            None if self.tape.in_object() => peek::member(input, at)
                .is_some_and(|value| !input.is_end(value) || Quote::opening(input, at).is_some()),
            None => at > end && peek::starts_value(input, at),
        }
    }

    /// Whether a comment, fence or closing tag starts at `at`.
    fn ends_words(&self, at: usize) -> bool {
        let input = self.input;
        peek::comment_closer(input, at).is_some()
            || peek::is_fence(input, at)
            || peek::closing_tag(input, at).is_some()
    }

    fn read_words(&mut self, at: usize) -> Step {
        let input = self.input;
        if self.parser.setting.probation || self.tape.depth() == 0 {
            return self.unexpected(at);
        }
        if self.lost_opening_quote(at) {
            self.open_string(at..at, Quote::Double, Role::Value)?;
            self.tape.repair(Rule::MissingQuote, at..at);
            return Ok(());
        }
        let end = self.words_end(at);
        if self.is_cut_at(end) {
            return self.advance(end, Expect::Nothing(Ending::Cut));
        }
        let span = at..at + input.text[at..end].trim_end().len();
        match self.objection(&span) {
            _ if span.is_empty() => self.unexpected(at),
            _ if !self.tape.in_object() && is_elision(&input.text[span.clone()]) => {
                self.leave_out(span, Expect::Separator)
            }
            Some(why) => {
                self.invalid(span.clone(), format!("{} {why}", excerpt(&input.text[span])))
            }
            None => {
                self.repair(Rule::BareString, span.clone(), Expect::Separator)?;
                self.tape.push(Tag::String, span.clone(), span);
                Ok(())
            }
        }
    }

    /// Whether the words at `at` end in a closing quote.
    fn lost_opening_quote(&self, at: usize) -> bool {
        let input = self.input;
        let mut end = at;
        // In a list, a comma on the way more likely ends a bare item.
        while !input.is_line_end(end)
            && !matches!(input.byte(end), b'"' | b'}' | b']')
            && end - at < 256
        {
            if input.byte(end) == b','
                && (!self.tape.in_object()
                    || peek::member(input, peek::past_space(input, end + 1)).is_some())
            {
                return false;
            }
            end += 1;
        }
        let hugs_text = || !matches!(input.char_before(end), ' ' | '(' | '\\' | ',');
        input.byte(end) == b'"' && hugs_text() && self.goes_on(end + 1, true)
    }

    fn words_end(&self, mut at: usize) -> usize {
        let input = self.input;
        let mut parentheses = 0usize;
        loop {
            let c = input.char(at);
            let after_space = || input.char_before(at).is_whitespace();
            match c {
                _ if input.is_line_end(at) => return at,
                '(' => parentheses += 1,
                ')' | ',' if parentheses > 0 => parentheses -= usize::from(c == ')'),
                ',' | '，' | ')' | '}' | ']' | '｝' | '］' => return at,
                '/' | '#' if after_space() && at > self.parser.pos && self.ends_words(at) => {
                    return at;
                }
                '<' | '`' if self.ends_words(at) => return at,
                _ => {}
            }
            at += c.len_utf8();
        }
    }

    /// Why the words in `span` cannot be taken for a string.
    fn objection(&self, span: &Range<usize>) -> Option<&'static str> {
        let words = &self.input.text[span.clone()];
        let before = &self.input.bytes()[..span.start];
        if matches!(
            words.trim_start_matches(['-', '+']),
            "NaN" | "nan" | "Infinity" | "inf" | "Inf" | "∞"
        ) {
            Some("is not a number that JSON can hold")
        } else if is_arithmetic(words) {
            Some("is a calculation; give its result")
        } else if matches!(before, [.., b'0'..=b'9', b',']) && number::has_leading_zero(words) {
            Some("follows a comma that may separate thousands")
        } else if words.contains(['"', '{', '['])
            || words.contains(": ")
            || words.contains("('")
            || words.ends_with('\'') && words.matches('\'').count() > 1
        {
            Some("is not a JSON value; put text in double quotes")
        } else {
            None
        }
    }
}

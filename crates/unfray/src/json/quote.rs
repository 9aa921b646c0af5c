//! The styles of quotes, and whether a quote ends its string.

use super::Run;
use super::inner::REACH;
use super::peek::{self, Mark};
use crate::tape::Tag;
use crate::text::reasoning;
use crate::text::{Input, search};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Quote {
    #[default]
    Double,
    Single,
    Backtick,
    /// Three of this byte, as in Python.
    Triple(u8),
    /// `\"`, in JSON that was escaped once too often.
    Escaped,
    /// Any of these, since models mix them up.
    Typographic(&'static [char]),
}

impl Quote {
    /// The quote that opens a string at `at`, and where the string's body starts.
    #[inline]
    pub fn opening(input: &Input<'_>, at: usize) -> Option<(Self, usize)> {
        let c = input.char(at);
        let quote = match c {
            '"' | '\'' if Self::is_triple(input, at) => {
                return Some((Self::Triple(c as u8), at + 3));
            }
            '"' => Self::Double,
            '\'' => Self::Single,
            'u' if input.byte(at + 1) == b'\'' => return Some((Self::Single, at + 2)),
            '`' if !peek::is_fence(input, at) => Self::Backtick,
            '\\' if input.byte(at + 1) == b'"' => return Some((Self::Escaped, at + 2)),
            '“' | '”' | '„' | '＂' => Self::Typographic(&['”', '“', '„', '＂', '"']),
            '‘' | '’' => Self::Typographic(&['’', '‘', '\'']),
            '「' => Self::Typographic(&['」', '「']),
            '«' => Self::Typographic(&['»', '«']),
            _ => return None,
        };
        Some((quote, at + c.len_utf8()))
    }

    /// `""""` and `""",` are strings of inner quotes instead.
    fn is_triple(input: &Input<'_>, at: usize) -> bool {
        let quote = input.byte(at);
        input.byte(at + 1) == quote
            && input.byte(at + 2) == quote
            && ![quote, b',', b'}', b']'].contains(&input.byte(at + 3))
    }

    /// The next backslash, control character or byte that may start a closing quote.
    #[inline]
    pub(super) fn next_stop(self, bytes: &[u8], from: usize) -> usize {
        let quote = match self {
            Self::Double => b'"',
            Self::Single => b'\'',
            Self::Backtick => b'`',
            Self::Triple(quote) => quote,
            Self::Escaped => b'\\',
            Self::Typographic(_) => {
                let stops = |byte: &u8| {
                    matches!(byte, ..b' ' | b'\\' | b'"' | b'\'' | 0xc2 | 0xe2 | 0xe3 | 0xef)
                };
                return bytes[from..]
                    .iter()
                    .position(stops)
                    .map_or(bytes.len(), |found| from + found);
            }
        };
        search::string_stop(bytes, from, quote)
    }

    /// The end of the quote of this style at `at`, which [`Self::next_stop`] gave.
    #[inline]
    pub(super) fn closer_end(self, input: &Input<'_>, at: usize) -> Option<usize> {
        let c = input.char(at);
        match self {
            Self::Escaped => input.has(at, "\\\"").then_some(at + 2),
            Self::Typographic(closers) => closers.contains(&c).then(|| at + c.len_utf8()),
            _ if c == '\\' || c < ' ' => None,
            Self::Triple(quote) => (input.byte(at + 1) == quote
                && input.byte(at + 2) == quote
                && input.byte(at + 3) != quote)
                .then_some(at + 3),
            _ => Some(at + 1),
        }
    }

    /// The offset past the backslash at `at` and what it hides from the search for a quote.
    #[inline]
    pub(super) fn past_escape(self, input: &Input<'_>, at: usize) -> usize {
        match input.byte(at + 1) {
            b'\\'
                if self == Self::Escaped
                    && input.byte(at + 2) == b'\\'
                    && input.byte(at + 3).is_ascii_graphic() =>
            {
                at + 4
            }
            b' '..=b'~' => at + 2,
            _ => at + 1,
        }
    }

    /// The end of the string whose body starts at `at`, taking its first quote for its last.
    /// The reply's end will do; a line's will not.
    pub fn end_on_line(self, input: &Input<'_>, mut at: usize) -> Option<usize> {
        loop {
            at = self.next_stop(input.bytes(), at);
            match (self.closer_end(input, at), input.byte(at)) {
                (Some(end), _) => return Some(end),
                (_, b'\n') => return None,
                (_, b'\\') => at = self.past_escape(input, at),
                _ if input.is_end(at) => return Some(at),
                _ => at += 1,
            }
        }
    }
}

/// Whether the first quote in a string, at `at`, ends it beyond doubt. A shortcut for [`Run::goes_on`].
#[inline(always)]
pub(super) fn plainly_closes(bytes: &[u8], at: usize) -> bool {
    match bytes.get(at + 1..at + 4) {
        Some([b',', b'\n', _] | [b'\n', b' ', _]) => bytes[at - 1] != b'"',
        Some([b',', b'"', _] | [b',', b' ', b'"']) => bytes[at - 1].is_ascii_alphabetic(),
        _ => false,
    }
}

impl Run<'_, '_> {
    /// Whether the text from `after`, just past a quote, continues the open container.
    ///
    /// All that strict JSON allows counts. With `doubt`, the string is known to hold inner quotes,
    /// and then a continuation that is itself broken does not.
    pub(super) fn goes_on(&self, after: usize, doubt: bool) -> bool {
        let input = self.input;
        if self.code_goes_on(after, doubt) {
            return false;
        }
        let mut at = peek::past_space(input, after);
        // `"#top"` and `"//host"` are no comments.
        if at > after || input.has(at, "// ") || input.has(at, "/* ") {
            at = peek::next_token(input, at);
        }
        let on_new_line = || input.text[after..at].contains('\n');
        match peek::mark(input, at) {
            _ if self.tape.depth() == 0 || input.is_end(at) => true,
            Some((Mark::Comma, end)) => {
                let is_comma = input.byte(at) == b',';
                self.follows_comma(end, self.tape.in_object(), doubt || !is_comma)
            }
            Some((mark, _)) if mark.is_closer() => self.closers_go_on(at, doubt),
            // A key: the list lacks its closer.
            Some((Mark::Colon, end)) => {
                !doubt
                    && !self.tape.in_object()
                    && peek::starts_value(input, peek::past_space(input, end))
            }
            _ if self.ends_value(at) => !doubt,
            _ if input.byte(at) == b'+' => self.joins_strings(after, at),
            _ if peek::ellipsis(input, at).is_some() => on_new_line() && !doubt,
            // All else would be a missing comma.
            _ if self.tape.in_object() => {
                peek::starts_plain_member(input, at) && (at > after || !doubt)
                    || on_new_line()
                        && !doubt
                        && (peek::member(input, at).is_some()
                            || matches!(input.byte(at), b'{' | b'"'))
            }
            _ if on_new_line() => peek::starts_value(input, at),
            _ => {
                let end = Quote::opening(input, at)
                    .and_then(|(quote, body)| quote.end_on_line(input, body));
                let ends_item = |end| {
                    matches!(
                        input.byte(peek::past_space(input, end)),
                        b',' | b']' | b'"' | b'\'' | 0
                    )
                };
                at > after && !doubt && end.is_some_and(ends_item)
            }
        }
    }

    /// Whether what follows the quote before `after` is more of some code whose quotes were not
    /// escaped: its next line, or its comment, which would swallow the string's true end.
    fn code_goes_on(&self, after: usize, doubt: bool) -> bool {
        let input = self.input;
        let next = after + usize::from(matches!(input.byte(after), b',' | b';'));
        if self.parser.has_escaped_spaces {
            return false;
        } else if doubt && peek::is_escaped_space(input, next) {
            return true;
        }
        let at = peek::past_space(input, next);
        peek::comment_closer(input, at) == Some("\n") && {
            let end = peek::comment_end(input, at, "\n", peek::LONGEST_COMMENT).unwrap_or(at);
            let rest = &input.text[next..end];
            !rest.contains('\n')
                && rest.contains("\\n")
                && rest.trim_end_matches([',', ' ', '\r']).ends_with('"')
        }
    }

    /// Whether the `+` at `at` joins two strings, and is not itself in quotes, as in `the "+" key`.
    fn joins_strings(&self, after: usize, at: usize) -> bool {
        let input = self.input;
        Quote::opening(input, peek::past_space(input, at + 1)).is_some_and(|(_, body)| {
            let before = input.text[..after].chars().nth_back(1);
            let is_quoted = body == after + 2 && matches!(before, Some(' ' | '(' | '[' | '`'));
            !is_quoted || input.char(body).is_alphanumeric()
        })
    }

    /// Whether a member or an item follows the comma that ends at `after`.
    fn follows_comma(&self, after: usize, in_object: bool, doubt: bool) -> bool {
        let input = self.input;
        let at = peek::next_token(input, after);
        match peek::mark(input, at) {
            _ if input.is_end(at) || peek::ellipsis(input, at).is_some() => true,
            Some((Mark::Comma | Mark::CloseList | Mark::CloseObject, _)) => {
                input.byte(at) != b')' || !in_object
            }
            Some((Mark::OpenObject, end)) if in_object => {
                !doubt && peek::member(input, peek::next_token(input, end)).is_some()
            }
            Some((mark, _)) => mark.is_opener() && !in_object,
            None if self.ends_value(at) || peek::comment_closer(input, at).is_some() => !doubt,
            None if in_object => {
                peek::member(input, at).is_some() || !doubt && self.starts_broken_member(after, at)
            }
            None => {
                let ends_words = |byte: &u8| b",])\n\"':\0".contains(byte);
                let words_end = || (at..at + REACH).map(|at| input.byte(at)).find(ends_words);
                peek::starts_value(input, at) || !matches!(words_end(), Some(b'"' | b'\''))
            }
        }
    }

    /// A key with no colon, with no closing quote, or of several words.
    fn starts_broken_member(&self, after_comma: usize, at: usize) -> bool {
        let input = self.input;
        let Some((quote, body)) = Quote::opening(input, at) else {
            let end = input.skip_chars(at, |c| peek::in_word(c) || c == ' ');
            return peek::colon(input, end)
                .is_some_and(|value| peek::starts_value(input, peek::past_space(input, value)));
        };
        let name_end = input.skip_chars(body, peek::in_word);
        let value_follows = |end| {
            peek::past_space(input, end) > end
                && peek::starts_value(input, peek::past_space(input, end))
        };
        input.text[after_comma..at].contains('\n')
            || name_end > body && input.byte(name_end) == b':'
            || quote.end_on_line(input, body).is_some_and(value_follows)
    }

    /// Whether the closers from `at` on are followed by something that their parent can take.
    fn closers_go_on(&self, mut at: usize, doubt: bool) -> bool {
        let input = self.input;
        let mut open = self.tape.open_containers().peekable();
        let (mut end, mut all_match) = (at, true);
        while let Some((mark, closer_end)) =
            peek::mark(input, at).filter(|(mark, _)| mark.is_closer())
        {
            let Some(container) = open.next() else { break };
            if input.byte(at) == b')' && input.byte(container.span().start) != b'(' {
                return false;
            }
            all_match &= (mark == Mark::CloseObject) == (container.tag() == Tag::Object);
            end = closer_end;
            at = peek::past_space(input, end);
        }
        let Some(parent) = open.peek() else {
            // Anything may follow the root, but a quote at once shows a bracket in quotes: `"}"`.
            let quoted = |c| matches!(c, '"' | '\'') && input.char_before(self.parser.start) != c;
            let rest = input.skip(end, |byte| matches!(byte, b'}' | b']' | b')'));
            let is_stuck = input.byte(rest).is_ascii_graphic() && !self.ends_value(rest);
            return (all_match || !is_stuck)
                && !(quoted(input.char(rest)) || rest > end && input.byte(end) == b')' && doubt);
        };
        let at = peek::next_token(input, at);
        match peek::mark(input, at) {
            _ if input.is_end(at) || self.ends_value(at) => true,
            Some((Mark::Comma, after)) => {
                let in_object = parent.tag() == Tag::Object;
                self.follows_comma(after, in_object, doubt)
                    || !doubt && self.follows_comma(after, !in_object, true)
            }
            Some((mark, _)) => mark != Mark::Colon,
            None => {
                at > end
                    && (peek::starts_value(input, at)
                        || peek::member(input, at).is_some()
                        || peek::ellipsis(input, at).is_some())
                    || peek::starts_plain_member(input, at)
            }
        }
    }

    /// Whether the fence or tag at `at` closes what the value stands in.
    fn ends_value(&self, at: usize) -> bool {
        let (input, setting) = (self.input, &self.parser.setting);
        let is_ours = |name| {
            input.byte(at + 1) == b'|'
                || input.bytes()[name] == input.bytes()[setting.tag.clone()]
                || reasoning::Tag::parse(&input.bytes()[at..]).is_some()
        };
        peek::is_fence(input, at) || peek::closing_tag(input, at).is_some_and(is_ours)
    }
}

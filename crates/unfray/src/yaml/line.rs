//! Lookahead: how a line is indented, and what it starts with. Nothing here writes.

use crate::text::{Input, search};

/// Text copied from a web page may have this after a colon or a dash.
const NO_BREAK_SPACE: &str = "\u{a0}";

/// The start of a line.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    pub start: usize,
    /// The spaces before anything else: all that YAML counts as indentation.
    pub spaces: usize,
    /// The first byte that is not a space or a tab.
    pub content: usize,
    tabs: usize,
}

impl Line {
    #[inline(always)]
    pub fn at(input: &Input<'_>, start: usize) -> Self {
        let content = search::past_spaces(input.bytes(), start);
        let line = Self { start, spaces: content - start, content, tabs: 0 };
        if input.byte(content) != b'\t' {
            return line;
        }
        let content = input.skip_blanks(content);
        Self { content, tabs: input.text[start..content].matches('\t').count(), ..line }
    }

    /// The first line from `start` on that is not blank, which may be the empty one at the end.
    #[inline]
    pub fn first_filled(input: &Input<'_>, start: usize) -> Self {
        let mut line = Self::at(input, start);
        while input.is_line_end(line.content) && !input.is_end(line.content) {
            line = Self::at(input, next(input, line.content));
        }
        line
    }

    /// Where the content starts. A tab counts as two spaces, the width of a dash and its gap.
    #[inline]
    pub fn column(self) -> isize {
        (self.content - self.start + self.tabs) as isize
    }

    #[inline]
    pub fn has_tab(self) -> bool {
        self.tabs > 0
    }

    pub fn follows_blank_line(self, input: &Input<'_>) -> bool {
        let before = input.text[..self.start].strip_suffix('\n');
        before.is_some_and(|before| before.trim_end_matches([' ', '\t', '\r']).ends_with('\n'))
    }
}

/// The start of the line after the one that holds `at`, or the end.
#[inline]
pub(crate) fn next(input: &Input<'_>, at: usize) -> usize {
    if input.byte(at) == b'\n' { at + 1 } else { input.len().min(input.line_end(at) + 1) }
}

/// Whether white space or the end comes at `at`, which makes an indicator of what stands before.
#[inline]
pub(crate) fn is_gap(input: &Input<'_>, at: usize) -> bool {
    input.is_end(at) || matches!(input.bytes()[at], b' ' | b'\n' | b'\t' | b'\r')
}

/// Whether nothing but blanks and a comment is left of the line at `at`.
#[inline]
pub(crate) fn is_spent(input: &Input<'_>, at: usize) -> bool {
    let next = input.skip_blanks(at);
    input.is_line_end(next) || next > at && input.byte(next) == b'#'
}

/// `-` for a `---` line and `.` for a `...` line.
pub(crate) fn marker(input: &Input<'_>, line: Line) -> Option<u8> {
    let is_marker = line.content == line.start
        && (input.has(line.start, "---") || input.has(line.start, "..."));
    (is_marker && is_gap(input, line.start + 3)).then(|| input.byte(line.start))
}

pub(crate) fn is_directive(input: &Input<'_>, line: Line) -> bool {
    input.byte(line.start) == b'%' && input.byte(line.start + 1).is_ascii_uppercase()
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Token {
    Key(Key),
    Dash {
        after: usize,
    },
    /// `?`.
    ExplicitKey,
    /// The `:` that answers a `?`.
    ExplicitValue,
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Key {
    /// The name, inside any quotes or emphasis.
    pub start: usize,
    pub end: usize,
    /// Just past the colon.
    pub after: usize,
    /// The name is all there is to it.
    pub is_plain: bool,
}

impl Key {
    pub fn name<'a>(self, input: &Input<'a>) -> &'a str {
        &input.text[self.start..self.end]
    }

    pub fn words(self, input: &Input<'_>) -> usize {
        self.name(input).split(' ').count()
    }

    /// Whether the name is one word that starts as programs' keys do, and sentences do not.
    pub fn is_identifier(self, input: &Input<'_>) -> bool {
        let name = self.name(input);
        name.starts_with(|c: char| c.is_lowercase() || matches!(c, '_' | '$'))
            && name.chars().all(crate::json::peek::in_word)
    }
}

/// What starts at `at`, the first content of a line or what follows a dash.
#[inline(always)]
pub(crate) fn token(input: &Input<'_>, at: usize) -> Token {
    let key = match input.byte(at) {
        byte if byte.is_ascii_alphanumeric() => plain_key(input, at),
        b'-' | b'*' if is_gap(input, at + 1) => return Token::Dash { after: at + 1 },
        b'-' if input.has(at + 1, NO_BREAK_SPACE) => {
            return Token::Dash { after: at + 1 + NO_BREAK_SPACE.len() };
        }
        b'?' if is_gap(input, at + 1) => return Token::ExplicitKey,
        b':' if is_gap(input, at + 1) => return Token::ExplicitValue,
        _ => adorned_key(input, at),
    };
    key.map_or(Token::Other, Token::Key)
}

#[inline(always)]
fn plain_key(input: &Input<'_>, start: usize) -> Option<Key> {
    let bytes = input.bytes();
    let mut at = start;
    loop {
        at = search::any_of(bytes, at, *b":\n#");
        match input.byte(at) {
            b':' if is_gap(input, at + 1) => break,
            b':' if input.has(at + 1, NO_BREAK_SPACE) => {
                let after = at + 1 + NO_BREAK_SPACE.len();
                return Some(Key { start, end: at, after, is_plain: false });
            }
            b'#' if at == start || matches!(bytes[at - 1], b' ' | b'\t') => return None,
            b':' | b'#' => at += 1,
            _ => return None,
        }
    }
    let mut end = at;
    while end > start && matches!(bytes[end - 1], b' ' | b'\t') {
        end -= 1;
    }
    Some(Key { start, end, after: at + 1, is_plain: true })
}

/// The end of the anchor, alias or tag at `at`.
pub(crate) fn name_end(input: &Input<'_>, at: usize) -> usize {
    /// A tag in angle brackets may hold commas, so only this bounds the search for its end.
    const LONGEST_TAG: usize = 256;
    if input.has(at, "!<")
        && let Some(end) = (at..at + LONGEST_TAG).find(|&end| input.byte(end) <= b' ')
    {
        return end;
    }
    input.skip(at, |byte| byte > b' ' && !matches!(byte, b',' | b'[' | b']' | b'{' | b'}'))
}

/// A key with an anchor, a tag, quotes or emphasis, an alias for one, or one that starts with a sign.
fn adorned_key(input: &Input<'_>, at: usize) -> Option<Key> {
    let mut start = at;
    for _ in 0..2 {
        let end =
            if matches!(input.byte(start), b'&' | b'!') { name_end(input, start) } else { start };
        start = if end > start && is_gap(input, end) { input.skip_blanks(end) } else { start };
    }
    let colon_after = |start: usize, end: usize, closer_end: usize| {
        let colon = input.skip_blanks(closer_end);
        (input.byte(colon) == b':' && is_gap(input, colon + 1)).then_some(Key {
            start,
            end,
            after: colon + 1,
            is_plain: false,
        })
    };
    match input.byte(start) {
        b'"' | b'\'' => {
            let end = super::quoted::end_on_line(input, start)?;
            colon_after(start + 1, end, end + 1)
        }
        b'*' if input.byte(start + 1) == b'*' => {
            let end = input.skip(start + 2, |byte| !matches!(byte, b'*' | b':' | b'\n'));
            let colon_inside = input.has(end, ":**") && is_gap(input, end + 3);
            let inside = Key { start: start + 2, end, after: end + 3, is_plain: false };
            if input.has(end, "**") {
                colon_after(start + 2, end, end + 2)
            } else {
                colon_inside.then_some(inside)
            }
        }
        b'*' => colon_after(start, name_end(input, start), name_end(input, start)),
        b'[' | b'{' | b'|' | b'>' => None,
        byte => plain_key(input, start).map(|key| Key {
            is_plain: key.is_plain
                && start == at
                && !matches!(byte, b'@' | b'`' | b'%' | b',' | b'&' | b'!')
                && !input.char(at).is_whitespace(),
            ..key
        }),
    }
}

/// A one-word key whose colon has no space after it, or is full-width.
pub(crate) fn cramped_key(input: &Input<'_>, start: usize) -> Option<Key> {
    let end = input.skip_chars(start, crate::json::peek::in_word);
    let is_colon = input.char(end) == '：'
        || input.byte(end) == b':' && !matches!(input.byte(end + 1), b'/' | b'\\' | b':');
    (is_colon && input.char(start).is_alphabetic()).then(|| Key {
        start,
        end,
        after: end + input.char(end).len_utf8(),
        is_plain: false,
    })
}

/// Whether `key`, on `line`, is the start of a sentence that happens to hold a colon.
pub(crate) fn is_sentence(input: &Input<'_>, line: Line, key: Key) -> bool {
    let name = key.name(input);
    if !key.is_plain || !name.starts_with(char::is_uppercase) {
        return false;
    }
    let introduces = || {
        let below = Line::first_filled(input, next(input, key.after));
        let is_own_list = matches!(token(input, below.content), Token::Dash { .. })
            && !below.follows_blank_line(input);
        let set_apart = below.follows_blank_line(input)
            || key.words(input) > 2
            || matches!(token(input, below.content), Token::Other);
        below.column() <= line.column() && !is_own_list && set_apart && !input.is_end(below.content)
    };
    let speaks = ["Here ", "Here's ", "Below ", "I ", "I'", "Let ", "Sure", "Certainly", "Please "]
        .iter()
        .any(|start| name.starts_with(start));
    speaks && name.contains(' ')
        || input.is_line_end(input.skip_blanks(key.after))
            && (key.words(input) > 2 || speaks || name == "Explanation")
            && introduces()
}

/// Whether `line` starts as a model's closing words do.
pub(super) fn is_remark(input: &Input<'_>, line: Line) -> bool {
    #[rustfmt::skip]
    const STARTS: &[&str] = &[
        "Anything", "Does th", "Explanation", "Feel free", "Happy to", "Hope", "I can", "I hope",
        "I've", "I have", "If you", "Is there", "Let me", "Please let", "Shall I", "Tell me", "Want me",
        "Would you", "You can adjust",
    ];
    STARTS.iter().any(|start| input.has(line.content, start))
}

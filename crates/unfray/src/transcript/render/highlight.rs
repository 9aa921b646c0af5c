//! Colour for code, from one lexer and a table of languages.
//!
//! Grammar engines backtrack, so a reply could stall the page, and their grammars would outweigh the
//! rest of the WebAssembly module. This takes one pass, and tells apart what a reader looks for.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::escape;
use super::languages::LANGUAGES;

/// `code` as HTML with `ai-*` spans, or `None` if the language is unknown.
///
/// ```
/// let html = unfray::transcript::highlight("x < 1", "python").unwrap();
/// assert_eq!(html, r#"x &lt; <span class="ai-number">1</span>"#);
/// ```
pub fn highlight(code: &str, language: &str) -> Option<String> {
    let mut html = String::new();
    Language::named(language)?.tokenize(code, |class, text| write_span(&mut html, class, text));
    Some(html)
}

/// The end of a token's class name, or `None` for plain text.
type Class = Option<&'static str>;

pub(super) fn write_span(out: &mut String, class: Class, text: &str) {
    let Some(class) = class else { return escape(out, text) };
    out.extend(["<span class=\"ai-", class, "\">"]);
    escape(out, text);
    out.push_str("</span>");
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Family {
    /// Calls and capitalised types.
    Program,
    /// `$variables`, and words that hold hyphens.
    Shell,
    /// Keywords in any case.
    Query,
    /// Keys before `:` or `=`.
    Data,
    /// Tags and their attributes.
    Markup,
    /// Whole lines, by their first character.
    Diff,
}

pub(super) struct Language {
    /// Separated by spaces, as are `keywords`.
    pub names: &'static str,
    pub family: Family,
    /// Each opener with its closer, which is empty for a comment that ends with its line.
    pub comments: &'static [(&'static str, &'static str)],
    /// The quotes of strings that may span lines.
    pub long_quotes: &'static [&'static str],
    /// The quotes of strings that end on their line.
    pub quotes: &'static str,
    pub keywords: &'static str,
}

impl Language {
    pub fn named(name: &str) -> Option<Lexer> {
        static KEYWORDS: [OnceLock<HashSet<&str>>; LANGUAGES.len()] =
            [const { OnceLock::new() }; LANGUAGES.len()];
        let is_named = |language: &&Self| {
            !name.is_empty()
                && language.names.split(' ').any(|ours| ours.eq_ignore_ascii_case(name))
        };
        let (language, keywords) = LANGUAGES.iter().zip(&KEYWORDS).find(|(it, _)| is_named(it))?;
        let keywords = keywords.get_or_init(|| language.keywords.split(' ').collect());
        Some(Lexer { language, keywords, in_tag: false })
    }
}

pub(super) struct Lexer {
    language: &'static Language,
    keywords: &'static HashSet<&'static str>,
    in_tag: bool,
}

impl Lexer {
    /// Passes all of `code` to `write`, in order.
    pub fn tokenize(mut self, code: &str, mut write: impl FnMut(Class, &str)) {
        let (mut plain, mut at) = (0, 0);
        while at < code.len() {
            let previous = code.as_bytes()[..at].last().copied().unwrap_or(b'\n');
            let (class, length) = self.token(&code[at..], previous);
            if class.is_some() {
                write(None, &code[plain..at]);
                write(class, &code[at..at + length]);
                plain = at + length;
            }
            at += length;
        }
        write(None, &code[plain..]);
    }

    /// The class and length of the token that starts `rest`.
    fn token(&mut self, rest: &str, previous: u8) -> (Class, usize) {
        let family = self.language.family;
        let first = rest.as_bytes()[0];
        if family == Family::Diff {
            let class = [(b'+', "inserted"), (b'-', "deleted"), (b'@', "comment")];
            let class = class.into_iter().find(|&(mark, _)| mark == first).map(|(_, class)| class);
            return (class, through(rest, 0, "\n"));
        }
        if first.is_ascii_whitespace() {
            return (None, 1);
        }
        if let Some(length) = self.comment(rest, previous) {
            return (Some("comment"), length);
        }
        if family == Family::Markup && (!self.in_tag || first == b'>') {
            return self.tag(rest);
        }
        match first {
            b'0'..=b'9' => (Some("number"), run(rest, 1, |byte| byte == b'.')),
            b'$' if family == Family::Shell => (Some("key"), run(rest, 1, |b| b"{}".contains(&b))),
            _ if is_word(first) => self.word(rest),
            b'\\' => (None, 1 + rest[1..].chars().next().map_or(0, char::len_utf8)),
            // Outside programs, a quote after a letter is an apostrophe.
            b'\'' if family != Family::Program && is_word(previous) => (None, 1),
            _ => match self.string(rest) {
                Some(length) if self.is_key(&rest[length..]) => (Some("key"), length),
                Some(length) => (Some("string"), length),
                None => (None, 1),
            },
        }
    }

    fn comment(&self, rest: &str, previous: u8) -> Option<usize> {
        let (open, close) =
            self.language.comments.iter().find(|(open, _)| rest.starts_with(open))?;
        if close.is_empty() {
            // Neither `$#` nor `https://` starts one.
            let stands_apart = previous.is_ascii_whitespace() || b";,{".contains(&previous);
            stands_apart.then(|| rest.find('\n').unwrap_or(rest.len()))
        } else {
            Some(through(rest, open.len(), close))
        }
    }

    fn string(&self, rest: &str) -> Option<usize> {
        let bytes = rest.as_bytes();
        let long = self.language.long_quotes.iter().find(|quote| rest.starts_with(**quote));
        let quote = match long {
            Some(quote) => quote.as_bytes(),
            None if self.language.quotes.as_bytes().contains(&bytes[0]) => &bytes[..1],
            // A character, where a lone quote marks a lifetime.
            None => match bytes {
                [b'\'', b'\\', _, b'\'', ..] => return Some(4),
                [b'\'', _, b'\'', ..] => return Some(3),
                _ => return None,
            },
        };
        let mut at = quote.len();
        while at < bytes.len() && (long.is_some() || bytes[at] != b'\n') {
            if bytes[at] == quote[0] && bytes[at..].starts_with(quote) {
                return Some(at + quote.len());
            }
            at += if bytes[at] == b'\\' { 2 } else { 1 };
        }
        Some(at.min(bytes.len()))
    }

    fn word(&self, rest: &str) -> (Class, usize) {
        const LITERALS: [&str; 8] =
            ["true", "false", "null", "nil", "True", "False", "None", "undefined"];
        let family = self.language.family;
        let hyphenates = !matches!(family, Family::Program | Family::Query);
        let (word, after) = rest.split_at(run(rest, 1, |byte| hyphenates && byte == b'-'));
        let is_keyword = match family {
            Family::Query => self.keywords.contains(word.to_ascii_lowercase().as_str()),
            _ => self.keywords.contains(word),
        };
        let class = match family {
            _ if self.is_key(after) => Some("key"),
            _ if LITERALS.contains(&word) => Some("number"),
            _ if is_keyword => Some("keyword"),
            Family::Program if word.as_bytes()[0].is_ascii_uppercase() => Some("type"),
            _ if after.starts_with('(') || after.starts_with("!(") => Some("function"),
            _ => None,
        };
        (class, word.len())
    }

    fn is_key(&self, after: &str) -> bool {
        matches!(self.language.family, Family::Data | Family::Markup)
            && (after.starts_with([':', '=']) || after.starts_with(" ="))
            && !after.starts_with("://")
    }

    /// The start or end of a tag, or the text up to the next one.
    fn tag(&mut self, rest: &str) -> (Class, usize) {
        if std::mem::take(&mut self.in_tag) {
            (Some("keyword"), 1)
        } else if let Some(name) = rest.strip_prefix('<') {
            self.in_tag = name.starts_with(|c: char| c.is_alphabetic() || "/!?".contains(c));
            (self.in_tag.then_some("keyword"), run(rest, 1, |byte| b"/!?:-".contains(&byte)))
        } else {
            (None, rest.find('<').unwrap_or(rest.len()))
        }
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// The end of the run, from `start`, of word bytes and of those that `also` admits.
fn run(text: &str, start: usize, also: impl Fn(u8) -> bool) -> usize {
    start + text.as_bytes()[start..].iter().take_while(|&&byte| is_word(byte) || also(byte)).count()
}

/// The end of the first `closer` after `start`, or of the text.
fn through(text: &str, start: usize, closer: &str) -> usize {
    text[start..].find(closer).map_or(text.len(), |at| start + at + closer.len())
}

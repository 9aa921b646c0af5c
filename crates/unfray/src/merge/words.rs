//! Small questions about lines and words, in any script.

use memchr::{memchr, memchr_iter, memrchr};

/// The start of `text`, at most `most` bytes of it.
pub fn head(text: &str, most: usize) -> &str {
    &text[..text.floor_char_boundary(most)]
}

/// The end of `text`, at most `most` bytes of it.
pub fn tail(text: &str, most: usize) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(most))..]
}

/// The most of one line that any rule reads, which bounds the cost of a seam.
pub const LINE: usize = 4096;

/// The first line of `text`, without its line break.
pub fn first_line(text: &str) -> &str {
    let text = head(text, LINE);
    text[..memchr(b'\n', text.as_bytes()).unwrap_or(text.len())].trim_end_matches('\r')
}

/// What follows the last line break of `text`.
pub fn last_line(text: &str) -> &str {
    let text = tail(text, LINE);
    &text[memrchr(b'\n', text.as_bytes()).map_or(0, |at| at + 1)..]
}

/// What follows the first line of `text`.
pub fn after_line(text: &str) -> &str {
    &text[text.find('\n').map_or(text.len(), |at| at + 1)..]
}

/// `text` from its first line that is not blank, indentation included.
pub fn skip_blank_lines(text: &str) -> &str {
    &text[leading_space(text).rfind('\n').map_or(0, |at| at + 1)..]
}

/// The whitespace that `text` starts with.
pub fn leading_space(text: &str) -> &str {
    &text[..text.len() - text.trim_ascii_start().len()]
}

/// The width of the indentation of `line`.
pub fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}

/// The number of line breaks in `text`.
pub fn breaks(text: &str) -> usize {
    memchr_iter(b'\n', text.as_bytes()).count()
}

/// The start that `a` and `b` share.
pub fn shared<'a>(a: &'a str, b: &str) -> &'a str {
    head(a, a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count())
}

/// The letters and digits of `text` in lower case: what stays when a model restyles a title.
pub fn gist(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// How many characters make a word, if `c` is of a script that is written without spaces.
fn unspaced_word_length(c: char) -> Option<usize> {
    match c {
        '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}' => Some(2),
        '\u{3040}'..='\u{30FF}' => Some(3),
        '\u{0E00}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' => Some(4),
        _ => None,
    }
}

/// Whether `c` is part of a word in a script that puts spaces between words.
pub fn in_word(c: char) -> bool {
    c.is_alphanumeric() && unspaced_word_length(c).is_none()
}

/// Whether `c` is of a script that is written without spaces.
pub fn is_unspaced(c: char) -> bool {
    unspaced_word_length(c).is_some()
}

/// About how many words `text` has.
pub fn count(text: &str) -> usize {
    let twelfths: usize = text.chars().filter_map(unspaced_word_length).map(|n| 12 / n).sum();
    let between = |c: char| c.is_whitespace() || c.is_ascii_punctuation() || is_unspaced(c);
    twelfths / 12 + text.split(between).filter(|word| word.contains(in_word)).count()
}

/// The word that `text` starts with.
pub fn first(text: &str) -> &str {
    &text[..text.len() - text.trim_start_matches(in_word).len()]
}

/// The word that `text` ends with.
pub fn last(text: &str) -> &str {
    &text[text.trim_end_matches(in_word).len()..]
}

/// Whether `word` is an English word that never ends a sentence and never comes twice in a row.
pub fn is_connective(word: &str) -> bool {
    ["the", "an", "and", "of", "with", "from", "into", "its", "their", "which", "when", "than"]
        .contains(&word)
}

/// Whether `c` ends a sentence.
pub fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '。' | '！' | '？' | '…' | '।' | '؟' | '۔' | '։' | '።')
}

/// Whether `text` ends as a sentence or an introduction does.
pub fn ends_sentence(text: &str) -> bool {
    let closers = ['"', '\'', '”', '’', '»', '」', '』', ')', '）', '*', '_'];
    text.trim_end().trim_end_matches(closers).ends_with(|c| is_stop(c) || matches!(c, ':' | '：'))
}

/// Whether `line` starts with a capital, or with a letter of a script that has none.
pub fn starts_sentence(line: &str) -> bool {
    let start = line.trim_start_matches(['*', '_', '¡', '¿']);
    start.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
}

/// The number that `line` starts with, perhaps in the first cell of a table.
pub fn number(line: &str) -> Option<u64> {
    let line = line.trim_start_matches([' ', '|']);
    line[..line.find(|c: char| !c.is_ascii_digit())?].parse().ok()
}

/// Whether `next` starts with the number after the one that `line` starts with.
pub fn counts_on(line: &str, next: &str) -> bool {
    number(line).is_some_and(|last| number(next.trim_ascii_start()) == last.checked_add(1))
}

/// Whether `line` reads as a person's sentence, and not as code or data.
pub fn is_sentence(line: &str) -> bool {
    starts_sentence(line)
        && !line.contains(['=', '{', '}', '|', '\t'])
        && line.match_indices([',', ';']).all(|(at, _)| line[at + 1..].starts_with(' '))
        && (ends_sentence(line) || count(line) >= 4)
}

//! Fields without a mark of Markdown, as most prompts are. They need no parser.

use memchr::memchr3;

use super::elements::{Element, Elements};
use super::escape;
use crate::text::search::line_feed;

/// Whether `text` is only paragraphs: each line starts with a letter and ends without a blank, and
/// nothing in it can start emphasis, code, a link, a tag, an escape or a table.
pub(super) fn is_plain(text: &str) -> bool {
    let is_words = |line: &str| {
        let is_trimmed = line.as_bytes().last().is_some_and(|&last| last > b' ');
        line.is_empty() || (line.starts_with(char::is_alphabetic) && is_trimmed)
    };
    let lacks = |&&[a, b, c]: &&[u8; 3]| memchr3(a, b, c, text.as_bytes()).is_none();
    [b"*`|", b"[_~", b"<&\\"].iter().all(lacks) && lines(text).all(is_words)
}

/// Writes what the parser would make of `text`, which [`is_plain`].
pub(super) fn write(mut elements: Elements, text: &str) {
    let mut in_paragraph = false;
    for (number, line) in lines(text).chain([""]).enumerate() {
        match (in_paragraph, !line.is_empty()) {
            (false, false) => continue,
            (false, true) => elements.start(Element::block("p", number)),
            (true, true) => elements.line_break(number - 1),
            (true, false) => elements.end(number - 1),
        }
        in_paragraph = !line.is_empty();
        if in_paragraph {
            escape(elements.at(number), line);
        }
    }
    elements.finish();
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let end = line_feed(text.as_bytes(), start);
        text.get(std::mem::replace(&mut start, end + 1)..end)
    })
}

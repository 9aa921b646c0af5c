//! Two things that the Markdown parser must not do, and has no switch for.
//!
//! It must not start an HTML block, since it would then read no Markdown under a line such as
//! `<context>`. And it must not nest without end, since each later line costs it the whole depth.
//! A noncharacter in the way makes the rest of such a line ordinary text.

use crate::text::search;

const GUARD: &str = "\u{fdd0}";

/// The most bytes of indentation and of quote, list and footnote markers that may start a line.
const LONGEST_PREFIX: usize = 128;

/// Runs `write` on `markdown` with guards put in, and takes them out of the HTML again.
pub(super) fn guarded(out: &mut String, markdown: &str, write: impl FnOnce(&mut String, &str)) {
    let bytes = markdown.as_bytes();
    let (mut guarded, mut copied) = (String::new(), 0);
    let mut start = 0;
    while start < bytes.len() {
        if let Some(at) = guard_at(&bytes[start..]) {
            guarded.extend([&markdown[copied..start + at], GUARD]);
            copied = start + at;
        }
        start = search::line_feed(bytes, start) + 1;
    }
    if guarded.is_empty() {
        return write(out, markdown);
    }
    let mut html = String::new();
    write(&mut html, &(guarded + &markdown[copied..]));
    out.extend(html.split(GUARD));
}

/// Where the line that starts `text` needs a guard.
fn guard_at(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let marker = match &text[at..] {
            [b'<', ..] => return Some(at),
            [b' ' | b'\t', ..] => {
                at += 1;
                continue;
            }
            [b'>' | b'-' | b'*' | b'+' | b'.' | b')' | b':' | b'0'..=b'9', ..] => 1,
            [b'[', b'^', label @ ..] => {
                3 + memchr::memchr2(b']', b'\n', label).filter(|&end| label[end] == b']')?
            }
            _ => return None,
        };
        // A long run of dashes is a rule, and nests nothing.
        if at >= LONGEST_PREFIX && matches!(text[at - 1], b' ' | b'\t' | b'>' | b':') {
            return Some(at);
        }
        at += marker;
    }
}

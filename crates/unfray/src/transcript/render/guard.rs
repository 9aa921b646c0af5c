//! Three things that the Markdown parser must not do, and has no switch for.
//!
//! It must not start an HTML block, since it would then read no Markdown under a line such as
//! `<context>`. It must not nest without end, since each later line costs it the whole depth. And
//! it must not pad a wide table's short rows to more cells than the table has bytes.
//! A noncharacter in the way makes the rest of such a line ordinary text.

use crate::text::search;
use crate::transcript::bounds::is_full;

const GUARD: &str = "\u{fdd0}";

/// The most bytes of indentation and of quote, list and footnote markers that may start a line.
const LONGEST_PREFIX: usize = 128;

/// Runs `write` on `markdown` with guards put in, and takes them out of the HTML again.
pub(super) fn guarded(out: &mut String, markdown: &str, write: impl FnOnce(&mut String, &str)) {
    let places = places(markdown.as_bytes());
    if places.is_empty() {
        return write(out, markdown);
    }
    let (mut guarded, mut copied) = (String::with_capacity(markdown.len()), 0);
    for at in places {
        guarded.extend([&markdown[copied..at], GUARD]);
        copied = at;
    }
    let start = out.len();
    write(out, &(guarded + &markdown[copied..]));
    // A full page is refused, and must not come under its limit again.
    if !is_full(out) {
        let html = out.split_off(start);
        out.extend(html.split(GUARD));
    }
}

/// The offsets at which guards go, in order.
fn places(text: &[u8]) -> Vec<usize> {
    let (mut places, mut tables) = (Vec::new(), Tables::default());
    let mut start = 0;
    while start < text.len() {
        let end = search::line_feed(text, start);
        places.extend(guard_at(&text[start..]).map(|at| start + at));
        tables.read(&text[start..end], end, &mut places);
        start = end + 1;
    }
    tables.read(b"", text.len(), &mut places);
    places.sort_unstable();
    places
}

/// What may be tables, since the last blank line.
#[derive(Default)]
struct Tables {
    /// The end of each line that may be the dashes under a header.
    dashes: Vec<usize>,
    /// The most columns that one of those has.
    columns: usize,
    cells: usize,
    bytes: usize,
}

impl Tables {
    /// Reads the line that ends at `end`. A blank one ends the tables, which may then need guards.
    #[inline]
    fn read(&mut self, line: &[u8], end: usize, places: &mut Vec<usize>) {
        if line.iter().all(|&byte| byte == b' ') {
            let Self { dashes, cells, bytes, .. } = std::mem::take(self);
            return places.extend(dashes.into_iter().filter(|_| cells > bytes));
        }
        let is_mark = |byte: &u8| matches!(byte, b'|' | b'-' | b':' | b'>' | ..=b' ');
        if line.iter().all(is_mark) && line.contains(&b'|') {
            let columns = line.split(|&byte| byte == b'|').filter(|cell| cell.contains(&b'-'));
            self.columns = self.columns.max(columns.count());
            self.dashes.push(end);
        }
        self.cells = self.cells.saturating_add(self.columns);
        self.bytes += line.len() + 1;
    }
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

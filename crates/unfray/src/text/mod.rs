//! What all formats spell alike: fences, reasoning tags, escapes and numbers, and the means to scan for them.

pub(crate) mod escape;
pub(crate) mod fence;
mod input;
mod latex;
pub(crate) mod number;
mod path;
pub(crate) mod reasoning;
pub(crate) mod search;
pub(crate) mod turn;

pub(crate) use input::{Input, Step, Stop};

/// The offset at which the line that holds byte `at` starts.
pub(crate) fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr(b'\n', &text.as_bytes()[..at]).map_or(0, |newline| newline + 1)
}

/// Whether the lines of `text` end in a carriage return alone, as on old Macs.
#[inline]
pub(crate) fn has_lone_returns(text: &str) -> bool {
    let first = memchr::memchr2(b'\r', b'\n', text.as_bytes());
    first.is_some_and(|at| text.as_bytes()[at] == b'\r' && !text[at..].contains('\n'))
}

/// Whether two names differ only in case, spaces, underscores or hyphens between words.
pub(crate) fn same_name(ours: &str, theirs: &str) -> bool {
    plain_name(ours).eq(plain_name(theirs))
}

/// The letters of a name that [`same_name`] compares.
pub(crate) fn plain_name(name: &str) -> impl Iterator<Item = char> {
    // In `-1`, `A-` and `1-2` the hyphen means something.
    let joins_words = |at: usize| {
        name[..at].ends_with(char::is_alphabetic) && name[at + 1..].starts_with(char::is_alphabetic)
    };
    name.char_indices()
        .filter(move |&(at, c)| !(c.is_whitespace() || c == '_' || c == '-' && joins_words(at)))
        .flat_map(|(_, c)| c.to_lowercase())
}

/// `text` with its control characters spelt out, so that it cannot drive a terminal. Those that break
/// a line unseen or turn the direction of writing count too.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        let is_layout = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if is_layout || c.is_control() && !matches!(c, '\n' | '\t') {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

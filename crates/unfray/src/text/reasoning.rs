//! The tags that models put around their reasoning.

const NAMES: [&str; 7] =
    ["think", "thinking", "thought", "thoughts", "reasoning", "reflection", "scratchpad"];

/// The most bytes that a reasoning tag takes.
pub(crate) const LONGEST_TAG: usize = 13;

/// An opening or closing reasoning tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag {
    pub name: &'static str,
    pub closing: bool,
    /// The tag's length in bytes.
    pub len: usize,
}

impl Tag {
    /// The reasoning tag that `text` starts with.
    pub fn parse(text: &[u8]) -> Option<Self> {
        // Mistral's models write `[THINK]`.
        let (closer, names, rest) = match text {
            [b'<', rest @ ..] => (b'>', &NAMES[..], rest),
            [b'[', rest @ ..] => (b']', &NAMES[..1], rest),
            _ => return None,
        };
        let (closing, rest) = rest.strip_prefix(b"/").map_or((false, rest), |rest| (true, rest));
        let name = names.iter().copied().find(|name| {
            rest.get(name.len()) == Some(&closer)
                && rest[..name.len()].eq_ignore_ascii_case(name.as_bytes())
        })?;
        Some(Self { name, closing, len: name.len() + 2 + usize::from(closing) })
    }

    /// The offset just past the tag in `text` that closes this one.
    pub fn end_in(self, text: &[u8]) -> Option<usize> {
        memchr::memchr2_iter(b'<', b'[', text).find_map(|at| {
            let tag = Self::parse(&text[at..])?;
            (tag.closing && tag.name == self.name).then_some(at + tag.len)
        })
    }
}

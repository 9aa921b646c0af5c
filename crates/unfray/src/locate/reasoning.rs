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
        let rest = text.strip_prefix(b"<")?;
        let (closing, rest) = rest.strip_prefix(b"/").map_or((false, rest), |rest| (true, rest));
        let name = NAMES.into_iter().find(|name| {
            rest.get(name.len()) == Some(&b'>')
                && rest[..name.len()].eq_ignore_ascii_case(name.as_bytes())
        })?;
        Some(Self { name, closing, len: name.len() + 2 + usize::from(closing) })
    }

    /// The offset just past the tag in `text` that closes this one.
    pub fn end_in(self, text: &[u8]) -> Option<usize> {
        memchr::memchr_iter(b'<', text).find_map(|at| {
            let tag = Self::parse(&text[at..])?;
            (tag.closing && tag.name == self.name).then_some(at + tag.len)
        })
    }
}

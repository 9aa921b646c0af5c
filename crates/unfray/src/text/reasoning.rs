//! The tags that models put around their reasoning.

/// Each opening tag with its closing one. Case does not count.
const PAIRS: [(&str, &str); 15] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<thoughts>", "</thoughts>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<seed:think>", "</seed:think>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    // This reasoning ends where another channel starts, since `<|end|>` ends other models' answers.
    ("<|channel|>analysis", "<|channel|>final<|message|>"),
    ("<|channel|>analysis", "<|channel|>final"),
    ("<|channel|>analysis", "<|channel|>commentary"),
];

/// The most bytes that a reasoning tag takes.
pub(crate) const LONGEST_TAG: usize = 27;

/// An opening or closing reasoning tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tag {
    /// The opening tag's name.
    pub name: &'static str,
    pub closing: bool,
    /// The tag's length in bytes.
    pub len: usize,
}

/// The tags that agree with `text` for as far as both go.
fn alike(text: &[u8]) -> impl Iterator<Item = Tag> {
    let tags = PAIRS.iter().flat_map(|&(opener, closer)| [(opener, opener), (opener, closer)]);
    tags.filter(move |(_, tag)| {
        tag.bytes().zip(text).all(|(ours, it)| ours.eq_ignore_ascii_case(it))
    })
    .map(|(opener, tag)| Tag {
        name: opener.trim_matches(['<', '>', '[', ']']),
        closing: tag != opener,
        len: tag.len(),
    })
}

impl Tag {
    /// The reasoning tag that `text` starts with.
    pub fn parse(text: &[u8]) -> Option<Self> {
        let may_be_tag = matches!(
            text,
            [b'<' | b'[', b'/' | b'|' | b'r'..=b't' | b'R'..=b'T', ..] | [0xe2, 0x97, ..]
        );
        may_be_tag.then(|| alike(text).find(|tag| tag.len <= text.len())).flatten()
    }

    /// Whether `text` ends within what may yet be a reasoning tag.
    pub fn is_cut(text: &[u8]) -> bool {
        text.len() < LONGEST_TAG && alike(text).any(|tag| tag.len > text.len())
    }

    /// The offset just past the tag in `text` that closes this one.
    pub fn end_in(self, text: &[u8]) -> Option<usize> {
        memchr::memchr3_iter(b'<', b'[', 0xe2, text).find_map(|at| {
            let tag = Self::parse(&text[at..])?;
            (tag.closing && tag.name == self.name).then_some(at + tag.len)
        })
    }
}

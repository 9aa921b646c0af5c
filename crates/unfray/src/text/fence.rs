//! Markdown code fences, as models write them.

/// A run of three or more backticks or tildes that starts a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Fence {
    /// The spaces and tabs before the run.
    pub indent: usize,
    /// `` ` `` or `~`.
    pub marker: u8,
    /// The length of the run.
    pub width: usize,
}

impl Fence {
    /// The fence that starts `line`, and the trimmed rest of that line (its info string).
    pub fn parse(line: &str) -> Option<(Self, &str)> {
        let run = line.trim_start_matches([' ', '\t']);
        let marker = *run.as_bytes().first().filter(|byte| matches!(byte, b'`' | b'~'))?;
        let width = run.bytes().take_while(|&byte| byte == marker).count();
        (width >= 3)
            .then(|| (Self { indent: line.len() - run.len(), marker, width }, run[width..].trim()))
    }

    /// Whether `line` closes the block that this fence opened. Indentation is the caller's to judge.
    pub fn is_closed_by(self, line: &str) -> bool {
        Self::parse(line).is_some_and(|(fence, info)| info.is_empty() && self.admits(fence))
    }

    /// Whether `other` has the right marker and width to close this fence.
    pub fn admits(self, other: Self) -> bool {
        other.marker == self.marker && other.width >= self.width
    }
}

/// The language that an info string names: `json` in `json title="a"`.
pub(crate) fn language(info: &str) -> &str {
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"+#-_/".contains(byte);
    &info[..info.bytes().take_while(in_name).count()]
}

//! What a line of Markdown or YAML is, judged by itself.

use crate::merge::words;

/// The level of the heading that `line` is: 1 to 6, or 7 for a line that is all bold.
pub fn heading_level(line: &str) -> Option<usize> {
    let line = line.trim_ascii();
    let hashes = line.bytes().take_while(|&byte| byte == b'#').count();
    if hashes > 0 {
        return (hashes <= 6 && line[hashes..].starts_with(' ')).then_some(hashes);
    }
    let bold = line.strip_prefix("**")?.trim_end_matches(':').strip_suffix("**")?;
    (!bold.contains("**")).then_some(7)
}

/// The level of the heading that `line` underlines: 1 for `===` and 2 for `---`.
pub fn underline_level(line: &str) -> Option<usize> {
    let line = line.trim_ascii();
    let is_all = |mark| line.len() >= 3 && line.bytes().all(|byte| byte == mark);
    [b'=', b'-'].into_iter().position(is_all).map(|at| at + 1)
}

/// A line that starts an item of a list.
#[derive(Clone, Copy)]
pub struct Item<'a> {
    pub indent: usize,
    /// The bullet, or the `.` or `)` after the number.
    pub mark: u8,
    pub number: Option<u32>,
    pub content: &'a str,
}

impl<'a> Item<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let indent = words::indent(line);
        let rest = line[indent..].trim_start_matches(|c: char| c.is_ascii_digit());
        let digits = &line[indent..line.len() - rest.len()];
        let (number, content) = match digits {
            "" => (None, rest.strip_prefix(['-', '*', '+', '•'])?),
            _ => (Some(digits.parse().ok()?), rest.strip_prefix(['.', ')'])?),
        };
        let content = content.strip_prefix(' ')?.trim_ascii();
        Some(Self { indent, mark: rest.as_bytes()[0], number, content })
    }
}

/// A line of YAML that starts a list item, a mapping entry or both.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub indent: usize,
    pub dash: bool,
    pub key: Option<&'a str>,
    pub value: &'a str,
}

impl<'a> Entry<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let indent = words::indent(line);
        let line = line.trim_ascii();
        let dash = line == "-" || line.starts_with("- ");
        let rest = line[usize::from(dash)..].trim_ascii_start();
        let quoted = match rest.as_bytes().first() {
            Some(&quote @ (b'"' | b'\'')) => rest[1..].find(char::from(quote)),
            Some(b'#' | b'{' | b'[') => None,
            _ => Some(0),
        };
        let ends_key = |&at: &usize| matches!(rest.as_bytes()[at..], [b':'] | [b':', b' ', ..]);
        let colon = quoted.and_then(|from| (from + 1..rest.len()).find(ends_key));
        let (key, value) = colon.map_or((None, rest), |at| (Some(&rest[..at]), &rest[at + 1..]));
        (dash || key.is_some()).then(|| Self { indent, dash, key, value: value.trim_ascii() })
    }

    /// How deep the line lies. A list may sit at its key's indentation, and is still inside it.
    pub fn rank(&self) -> usize {
        2 * self.indent + usize::from(self.dash)
    }

    /// Whether the lines under this one are the text of a block scalar.
    pub fn opens_scalar(&self) -> bool {
        self.value.starts_with(['|', '>']) && self.value.len() <= 3
    }

    /// Whether the value stops inside quotes or brackets.
    pub fn is_cut(&self) -> bool {
        let value = self.value;
        match value.as_bytes().first() {
            Some(&quote @ (b'"' | b'\'')) => !value[1..].contains(char::from(quote)),
            Some(b'[' | b'{') => {
                value.matches(['[', '{']).count() > value.matches([']', '}']).count()
            }
            _ => false,
        }
    }
}

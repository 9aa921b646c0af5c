//! Candidates that are not the answer, although they may satisfy the schema.

use crate::Value;

/// Whether `value` is a form with nothing filled in, such as `{"name": "<name>", "age": "___"}`.
pub(super) fn is_blank_template(value: Value<'_>) -> bool {
    let mut has_placeholder = false;
    let all_blank = value.all_leaves(&mut |leaf| {
        // In YAML, a key with nothing after it.
        has_placeholder |= leaf.as_str().is_some() || leaf.span().is_empty();
        leaf.as_str().map_or_else(|| leaf.is_null() || leaf.text() == "0", is_placeholder)
    });
    all_blank && has_placeholder
}

fn is_placeholder(text: &str) -> bool {
    let is_wrapped = |open, close| {
        let inside = text.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
        inside.is_some_and(|inside: &str| {
            inside.contains(char::is_alphabetic) && !inside.contains(['<', '>', '"', '\'', ':'])
        })
    };
    text.chars().all(|c| matches!(c, '_' | '.' | '…' | '?' | ' '))
        || is_wrapped("<", ">")
        || is_wrapped("{{", "}}")
        || matches!(
            text,
            "string" | "str" | "number" | "integer" | "int" | "float" | "boolean" | "bool"
        )
        || text.starts_with("your ") && text.ends_with(" here")
}

/// Whether `part` only repeats a piece of `whole`: a value inside it, or some of an object's members.
pub(super) fn is_excerpt(part: Value<'_>, whole: Value<'_>) -> bool {
    /// Prose quotes short pieces, and the bound keeps the search linear.
    const MOST_NODES: usize = 32;
    let holds = |other: Value<'_>| {
        let has_members = !part.is_empty()
            && part.members().count() > 0
            && part.members().all(|(key, value)| other.get(key) == Some(value));
        other.tag() == part.tag() && (has_members || other.len() == part.len() && other == part)
    };
    part.node().size() <= MOST_NODES
        && part.node().size() < whole.node().size()
        && whole.descendants().any(holds)
}

/// Words that call a value an example. Some are stems, since only ASCII is put in lower case.
#[rustfmt::skip]
pub(super) const EXAMPLE: &[&str] = &[
    "example", "e.g.", "for instance", "ejemplo", "exemp", "esempio", "beispiel", "voorbeeld",
    "przykład", "rneğin", "contoh", "ример", "риклад", "例如", "示例", "例子", "例えば", "例：", "例:",
    "예시", "예를", "مثال", "उदाहरण",
];

/// Words that often do.
#[rustfmt::skip]
pub(super) const LIKENESS: &[&str] = &[
    "such as", "sample", "template", "format is", "format:", "this format", "following format",
    "like this", "look like", "looks like",
];

/// Words before lines that go through an answer's fields.
pub(super) const EXPLANATION: &[&str] =
    &["explanation", "breakdown", "where:", "notes:", "meaning"];

/// The last sentence of `lead`, the prose before a candidate, with its ASCII in lower case.
pub(super) fn introduction(lead: &str) -> String {
    let is_fence = |line: &&str| crate::text::fence::Fence::parse(line).is_some();
    let lead = &lead[lead.floor_char_boundary(lead.len().saturating_sub(200))..];
    let line = lead
        .lines()
        .rev()
        .find(|line| !line.trim().is_empty() && !is_fence(line))
        .unwrap_or_default();
    let line = line
        .to_ascii_lowercase()
        .replace("e.g. ", "e.g.")
        .replace("json format:", "")
        .replace("yaml format:", "");
    line.rsplit(". ").next().unwrap_or_default().into()
}

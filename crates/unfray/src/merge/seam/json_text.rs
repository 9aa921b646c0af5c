//! Reads values and members out of JSON text that may stop anywhere.

use super::overlap::solid;
use crate::merge::words;

/// The value, or key, that `text` starts with; `None` if it is cut or very long.
pub fn value(text: &str) -> Option<&str> {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    for (at, byte) in words::head(text, 16 * words::LINE).bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' if quoted => escaped = true,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' | b'[' => depth += 1,
            b',' | b'}' | b']' | b' ' | b'\n' | b'\r' if depth == 0 => return Some(&text[..at]),
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        if depth == 0 && !quoted && matches!(byte, b'"' | b'}' | b']') {
            return Some(&text[..=at]);
        }
    }
    None
}

/// The key that `text` starts with, quotes included, and all that follows its colon.
pub fn member(text: &str) -> Option<(&str, &str)> {
    let key = value(Some(text).filter(|text| text.starts_with('"'))?)?;
    let rest = text[key.len()..].trim_ascii_start().strip_prefix(':')?;
    Some((key, rest.trim_ascii_start()))
}

/// What follows the opening bracket that `text` starts with.
pub fn inside(text: &str) -> &str {
    text[1..].trim_ascii_start()
}

/// What follows the value that `text` starts with.
pub fn after_value(text: &str) -> Option<&str> {
    Some(text[value(text)?.len()..].trim_ascii_start())
}

/// Whether two texts start with the same whole value, whitespace aside.
pub fn same_value(a: &str, b: &str) -> bool {
    value(a).zip(value(b)).is_some_and(|(a, b)| solid(a).eq(solid(b)))
}

/// Whether `text` starts with all of the short piece `start`, whitespace aside.
pub fn starts_with(text: &str, start: &str) -> bool {
    let mut bytes = solid(text);
    start.len() < words::LINE && solid(start).all(|byte| bytes.next() == Some(byte))
}

/// What tells an element from its siblings: the name and value of its first member, the first
/// element of an array, or the scalar itself. The value is `None` if it is cut.
pub fn identity(element: &str) -> (&str, Option<&str>) {
    match element.as_bytes().first() {
        Some(b'{') => member(inside(element)).map_or(("", None), |(key, rest)| (key, value(rest))),
        Some(b'[') => ("[", value(inside(element))),
        _ => ("", value(element)),
    }
}

/// The brackets that `text` opens with, and the first key inside them.
pub fn shape(text: &str) -> (Vec<u8>, &str) {
    let text = words::head(text, words::LINE);
    let rest = text.trim_start_matches(['[', '{', ' ', '\n', '\r', '\t']);
    (solid(&text[..text.len() - rest.len()]).collect(), member(rest).map_or("", |(key, _)| key))
}

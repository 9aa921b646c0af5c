//! Any string as an XML name, in the `_xHHHH_` convention of SQL/XML.

use std::borrow::Cow;
use std::fmt::Write;

/// Stands for the name with no characters.
const EMPTY: &str = "_x_";

fn is_allowed(c: char, is_first: bool) -> bool {
    // A colon would need a namespace, and a leading underscore is kept for unfray's own names.
    // Beyond ASCII, only the letters that every edition of XML allows pass.
    let is_letter = c.is_ascii_alphabetic()
        || matches!(c, 'À'..='Ö' | 'Ø'..='ö' | 'ø'..='ÿ' | 'А'..='я' | '一'..='龥');
    is_letter || (!is_first && (c.is_ascii_digit() || matches!(c, '-' | '.' | '_')))
}

pub(super) fn escape(name: &str) -> Cow<'_, str> {
    let must_escape = |(at, c): (usize, char)| {
        !is_allowed(c, at == 0)
            || (c == '_' && name[at..].starts_with("_x"))
            || (at == 0 && name == "xmlns")
    };
    if name.bytes().all(|byte| byte.is_ascii_alphabetic()) && !["", "xmlns"].contains(&name) {
        return Cow::Borrowed(name);
    }
    if name.is_empty() {
        return Cow::Borrowed(EMPTY);
    }

    let mut escaped = String::new();
    for (at, c) in name.char_indices() {
        if must_escape((at, c)) {
            let _ = write!(escaped, "_x{:04X}_", u32::from(c));
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

pub(super) fn unescape(name: &str) -> String {
    let mut plain = String::new();
    let mut rest = if name == EMPTY { "" } else { name };
    while let Some((before, after)) = rest.split_once("_x") {
        plain += before;
        let escaped =
            after.split_once('_').filter(|(hex, _)| hex.len() >= 4).and_then(|(hex, after)| {
                Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, after))
            });
        match escaped {
            Some((c, _)) => plain.push(c),
            None => plain += "_x",
        }
        rest = escaped.map_or(after, |(_, after)| after);
    }
    plain + rest
}

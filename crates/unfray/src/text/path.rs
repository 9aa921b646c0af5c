//! Windows paths whose backslashes were not doubled, as in `C:\temp\new`.

use super::search;

/// Windows' classic limit on a path, which also keeps the time linear.
pub(super) const LONGEST: usize = 260;

/// What stands before a path's first backslash.
#[derive(Clone, Copy, PartialEq)]
enum Root {
    /// `C:`.
    Drive(u8),
    /// `.`, `..`, `~`, `%TEMP%` or the first backslash of `\\server`.
    Other,
    /// A folder's name, or any word at all.
    Word,
}

/// Whether what stands before the backslash `at` may be the root of a path.
pub(super) fn has_root(body: &str, at: usize) -> bool {
    matches!(root(body.as_bytes(), at), Some(Root::Drive(_) | Root::Other))
}

/// A quick test that fails for most backslashes without [`has_root`], and for none with it.
#[inline(always)]
pub(super) fn may_have_root(bytes: &[u8], at: usize) -> bool {
    match &bytes[..at] {
        [.., b'a'..=b'z', b'a'..=b'z', b'.' | b':'] => bytes[..at - 2].ends_with(b"\\"),
        [.., b':' | b'.' | b'~' | b'%'] => true,
        before => is_alone(before) && bytes.get(at + 1) == Some(&b'\\'),
    }
}

/// Whether what follows `before` starts a word of its own.
#[inline(always)]
fn is_alone(before: &[u8]) -> bool {
    // A quote that follows a word closes a quotation.
    let before = before.strip_suffix(b"'").or(before.strip_suffix(b"`")).unwrap_or(before);
    matches!(before.last(), None | Some(b' ' | b'=' | b'(' | b'[' | b','))
}

fn root(bytes: &[u8], at: usize) -> Option<Root> {
    let starts_word = |before: &[u8]| {
        // The `n` of an escaped line break is no part of the next word.
        !before.last().is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'.')
            || before.ends_with(b"\\n")
    };
    match &bytes[..at] {
        [before @ .., letter, b':'] if letter.is_ascii_alphabetic() && starts_word(before) => {
            Some(Root::Drive(*letter))
        }
        [before @ .., b'.', b'.'] | [before @ .., b'.' | b'~'] if is_alone(before) => {
            Some(Root::Other)
        }
        [.., b'A'..=b'Z', b'%'] => Some(Root::Other),
        before if is_alone(before) && bytes.get(at + 1) == Some(&b'\\') => Some(Root::Other),
        [.., last] if last.is_ascii_alphanumeric() => Some(Root::Word),
        _ => None,
    }
}

/// The end of the path whose first backslash is at `at`, if it is plainly a path.
pub(super) fn end(body: &str, at: usize) -> Option<usize> {
    let root = root(body.as_bytes(), at)?;
    // After a word, a path needs a second backslash before the next space. Most line breaks have none.
    let bytes = &body.as_bytes()[..body.floor_char_boundary(at + LONGEST)];
    if root == Root::Word && bytes.get(search::any_of(bytes, at + 1, *b"\\ ,")) != Some(&b'\\') {
        return None;
    }
    let shared = root == Root::Other && bytes.get(at + 1) == Some(&b'\\');
    let first = at + usize::from(shared);
    let (mut end, mut last, mut names, mut not_escapes) = (first, &bytes[..0], 0, 0);
    loop {
        let start = end + 1;
        let name =
            &bytes[start..start + bytes[start..].iter().take_while(|&&byte| in_name(byte)).count()];
        if name.is_empty() {
            // A last backslash with nothing after it cannot be an escape.
            if start == body.len() || bytes.get(start) == Some(&b'*') {
                (end, not_escapes) = (start, not_escapes + 1);
            }
            break;
        }
        let escape = starts_like_escape(name);
        if escape
            && (name.len() == 1
                || name[0] == b'n' && (name[1].is_ascii_uppercase() || has_extension(last)))
        {
            break;
        }
        // Markdown's `\_`, and a character given by its code.
        if root == Root::Word && name[0] == b'_' || escape && name[0] == b'u' {
            break;
        }
        // A server's name follows a valid escape, as a LaTeX command in valid JSON does.
        not_escapes += usize::from(!(escape || shared && names == 0));
        (end, last, names) = (start + name.len(), name, names + 1);
        if root != Root::Word && !has_extension(name) && !(shared && names == 1) {
            end = past_spaced_name(bytes, end, not_escapes > 0);
        }
        if bytes.get(end) != Some(&b'\\') {
            break;
        }
    }
    let is_path = match root {
        // Regular expressions and LaTeX have stray backslashes too, but not between whole words.
        Root::Word => names > 1 && (not_escapes > 0 && last.len() > 2 && !is_formula(bytes, end)),
        Root::Other if shared => {
            let is_whole_string = at == 0 && end == body.len() && !last.starts_with(b"n");
            names > 1
                && (not_escapes > 0 || has_extension(last) || is_whole_string && last.len() > 3)
        }
        _ if not_escapes > 0 => names > 0 || matches!(root, Root::Drive(_)),
        // `A:` and `Q:` label answers and questions far more often than drives.
        Root::Drive(b'A' | b'B' | b'Q' | b'a' | b'b' | b'q' | b'i'..=b'z') => false,
        _ if has_extension(last) => true,
        _ if names > 1 => bytes.get(end) != Some(&b':'),
        Root::Drive(letter) if names == 1 => {
            let whole_string = at == 2 && end == body.len();
            whole_string && matches!(letter, b'C'..=b'H')
                || matches!(last[0], b'b' | b'f' | b'r')
                || is_common_folder(last)
        }
        _ => false,
    };
    is_path.then_some(end)
}

fn in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || byte >= 0x80
        || matches!(byte, b'.' | b'_' | b'-' | b'~' | b'$' | b'@')
}

fn starts_like_escape(name: &[u8]) -> bool {
    match name {
        [b'u', code @ ..] => {
            code.get(..4).is_some_and(|code| code.iter().all(u8::is_ascii_hexdigit))
        }
        _ => matches!(name[0], b'b' | b'f' | b'n' | b'r' | b't'),
    }
}

fn has_extension(name: &[u8]) -> bool {
    let name = name.strip_suffix(b".").unwrap_or(name);
    memchr::memrchr(b'.', name).is_some_and(|dot| {
        let extension = &name[dot + 1..];
        dot > 1 && (2..=4).contains(&extension.len()) && extension[0].is_ascii_alphabetic()
    })
}

fn is_common_folder(name: &[u8]) -> bool {
    matches!(name, b"temp" | b"tmp" | b"tools" | b"test" | b"tests" | b"nginx" | b"node")
}

fn is_formula(bytes: &[u8], end: usize) -> bool {
    matches!(bytes.get(end), Some(b'{' | b'^' | b'(')) || bytes[end - 1] == b'$'
}

/// The end of a name that goes on after spaces, as `Program Files\` does; else `at`.
fn past_spaced_name(bytes: &[u8], at: usize, surely_a_path: bool) -> usize {
    let len = bytes[at..]
        .iter()
        .take_while(|&&byte| in_name(byte) || matches!(byte, b' ' | b'(' | b')'))
        .count();
    let (more, rest) = bytes[at..].split_at(len);
    let mut words = more.split(|&byte| byte == b' ').skip(1);
    let goes_on = match rest {
        _ if more.is_empty()
            || more.ends_with(b" ")
            || more.ends_with(b".")
            || words.clone().count() > 3 =>
        {
            false
        }
        [b'\\', b'n', ..] => {
            surely_a_path && words.all(|word| !word.first().is_some_and(u8::is_ascii_lowercase))
        }
        [b'\\', b't', ..] => surely_a_path || words.count() == 1,
        [b'\\', b'"' | b'\\', ..] => false,
        [b'\\', ..] => true,
        _ => false,
    };
    if goes_on { at + len } else { at }
}

//! Searches that are inlined into the readers' loops. Most strings and lines are shorter than the
//! call into `memchr` is long.

use wide::u8x16;

/// The offset of the first byte from `at` on that `vector` and `single` flag, or the end.
#[inline(always)]
fn find(
    bytes: &[u8],
    mut at: usize,
    vector: impl Fn(u8x16) -> u8x16,
    single: impl Fn(u8) -> bool,
) -> usize {
    while let Some(&chunk) = bytes.get(at..).and_then(|rest| rest.first_chunk::<16>()) {
        let flagged = vector(u8x16::from_array(chunk)).to_bitmask();
        if flagged != 0 {
            return at + flagged.trailing_zeros() as usize;
        }
        at += 16;
    }
    (at..bytes.len()).find(|&at| single(bytes[at])).unwrap_or(bytes.len())
}

#[inline(always)]
fn is(chunk: u8x16, byte: u8) -> u8x16 {
    chunk.simd_eq(u8x16::splat(byte))
}

/// The next `quote`, backslash or control character.
#[inline(always)]
pub(crate) fn string_stop(bytes: &[u8], at: usize, quote: u8) -> usize {
    find(
        bytes,
        at,
        |chunk| is(chunk, quote) | is(chunk, b'\\') | is(chunk & u8x16::splat(0xe0), 0),
        |byte| byte == quote || byte == b'\\' || byte < b' ',
    )
}

/// The next of three bytes.
#[inline(always)]
pub(crate) fn any_of(bytes: &[u8], at: usize, [a, b, c]: [u8; 3]) -> usize {
    find(
        bytes,
        at,
        |chunk| is(chunk, a) | is(chunk, b) | is(chunk, c),
        |byte| [a, b, c].contains(&byte),
    )
}

#[inline(always)]
pub(crate) fn line_feed(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| is(chunk, b'\n'), |byte| byte == b'\n')
}

/// The next byte that HTML needs escaped.
#[cfg(feature = "transcript")]
#[inline(always)]
pub(crate) fn html_special(bytes: &[u8], at: usize) -> usize {
    find(
        bytes,
        at,
        |chunk| is(chunk, b'<') | is(chunk, b'>') | is(chunk, b'&') | is(chunk, b'"'),
        |byte| matches!(byte, b'<' | b'>' | b'&' | b'"'),
    )
}

/// The next byte that is not a space.
#[inline(always)]
pub(crate) fn past_spaces(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| !is(chunk, b' '), |byte| byte != b' ')
}

/// As [`past_spaces`], in steps of two. Indentation repeats, so the steps are predicted, and
/// the next token need not wait for a vector's answer.
#[inline(always)]
fn past_indent(bytes: &[u8], mut at: usize) -> usize {
    while bytes.get(at..at + 2) == Some(b"  ") {
        at += 2;
    }
    at
}

/// The next byte that is not JSON's white space.
#[inline(always)]
pub(crate) fn past_white_space(bytes: &[u8], mut at: usize) -> usize {
    loop {
        match bytes.get(at) {
            Some(&byte) if byte > b' ' => return at,
            Some(b'\n') => at = past_indent(bytes, at + 1),
            Some(b' ' | b'\t' | b'\r') => at += 1,
            _ => return at,
        }
    }
}

/// The next byte that may start data, a fence or a tag. `0xef` leads the full-width brackets.
#[inline]
pub(crate) fn markup(bytes: &[u8], at: usize, or_line_feed: bool) -> usize {
    let starts = [b'{', b'[', b'`', b'~', b'<', 0xef, if or_line_feed { b'\n' } else { b'{' }];
    find(
        bytes,
        at,
        |chunk| starts.iter().fold(u8x16::splat(0), |any, &byte| any | is(chunk, byte)),
        |byte| starts.contains(&byte),
    )
}

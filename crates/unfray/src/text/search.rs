//! Searches that are inlined into the readers' loops. Most strings and lines are shorter than the
//! call into `memchr` is long. A build without `fit` counts bytes, and so calls them.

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

#[inline(always)]
fn is_within(chunk: u8x16, least: u8, most: u8) -> u8x16 {
    is((chunk - u8x16::splat(least)).saturating_sub(u8x16::splat(most - least)), 0)
}

/// The next `quote`, backslash or control character.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn string_stop(bytes: &[u8], at: usize, quote: u8) -> usize {
    find(
        bytes,
        at,
        |chunk| is(chunk, quote) | is(chunk, b'\\') | is(chunk & u8x16::splat(0xe0), 0),
        |byte| byte == quote || byte == b'\\' || byte < b' ',
    )
}

/// Passes a string's text and escapes, from `at`, with no branch for each escape. It stops at a
/// control character, at a `quote` or near the end, and never within an escape. With `past_quotes`
/// it passes escaped quotes too.
#[inline]
pub(crate) fn past_escapes(bytes: &[u8], mut at: usize, quote: u8, past_quotes: bool) -> usize {
    const ODD: u32 = 0xaaaa_aaaa;
    let mut carried = 0;
    while let Some(&chunk) = bytes.get(at..).and_then(|rest| rest.first_chunk::<16>()) {
        let chunk = u8x16::from_array(chunk);
        let backslashes = is(chunk, b'\\').to_bitmask() & !carried;
        // The subtraction borrows through each run of backslashes, which leaves every other one
        // set, and the byte after a run of odd length.
        let alternate = ((backslashes << 1 | ODD) - backslashes) ^ ODD;
        let escaped = alternate ^ (backslashes | carried);
        let quotes = is(chunk, quote).to_bitmask() & if past_quotes { !escaped } else { !0 };
        let stops = quotes | is(chunk & u8x16::splat(0xe0), 0).to_bitmask();
        if stops != 0 {
            let stop = stops.trailing_zeros();
            return at + stop as usize - (escaped >> stop & 1) as usize;
        }
        (at, carried) = (at + 16, escaped >> 16 & 1);
    }
    at - carried as usize
}

/// The next of a few bytes.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn any_of<const N: usize>(bytes: &[u8], at: usize, wanted: [u8; N]) -> usize {
    let any = |chunk| wanted.iter().fold(u8x16::splat(0), |any, &byte| any | is(chunk, byte));
    find(bytes, at, any, |byte| wanted.contains(&byte))
}

/// The next `wanted` byte.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn next(bytes: &[u8], at: usize, wanted: u8) -> usize {
    find(bytes, at, |chunk| is(chunk, wanted), |byte| byte == wanted)
}

/// The offset of each `wanted` byte.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn all(bytes: &[u8], wanted: u8) -> impl Iterator<Item = usize> {
    let found = move |from| Some(next(bytes, from, wanted)).filter(|&at| at < bytes.len());
    std::iter::successors(found(0), move |at| found(at + 1))
}

/// The offset of each `first` that has `second` after it.
pub(crate) fn pairs(bytes: &[u8], [first, second]: [u8; 2]) -> impl Iterator<Item = usize> {
    let found = move |mut at: usize| {
        while let Some((&ours, &next)) =
            bytes.get(at..at + 17).and_then(|both| both.first_chunk().zip(both.last_chunk()))
            && !(is(u8x16::from_array(ours), first) & is(u8x16::from_array(next), second)).any()
        {
            at += 16;
        }
        (at..bytes.len()).find(|&at| bytes[at..].starts_with(&[first, second]))
    };
    std::iter::successors(found(0), move |at| found(at + 1))
}

#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn line_feed(bytes: &[u8], at: usize) -> usize {
    next(bytes, at, b'\n')
}

/// The next byte that is not an ASCII letter.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn past_letters(bytes: &[u8], at: usize) -> usize {
    let is_letter = |chunk| is_within(chunk | u8x16::splat(0x20), b'a', b'z');
    find(bytes, at, |chunk| !is_letter(chunk), |byte| !byte.is_ascii_alphabetic())
}

/// The next byte that is not a digit.
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn past_digits(bytes: &[u8], at: usize) -> usize {
    find(bytes, at, |chunk| !is_within(chunk, b'0', b'9'), |byte| !byte.is_ascii_digit())
}

/// The next byte that HTML needs escaped.
#[cfg(feature = "transcript")]
#[cfg_attr(feature = "fit", inline(always))]
pub(crate) fn html_special(bytes: &[u8], at: usize) -> usize {
    find(
        bytes,
        at,
        |chunk| is(chunk, b'<') | is(chunk, b'>') | is(chunk, b'&') | is(chunk, b'"'),
        |byte| matches!(byte, b'<' | b'>' | b'&' | b'"'),
    )
}

/// The next byte that is not a space.
#[cfg_attr(feature = "fit", inline(always))]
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
#[cfg_attr(feature = "fit", inline(always))]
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

/// The next byte that may start data, a fence or a tag. `0xef` leads the full-width brackets,
/// and `0x97` is the second byte of `◁`.
#[inline]
pub(crate) fn markup(bytes: &[u8], at: usize, or_line_feed: bool) -> usize {
    let starts =
        [b'{', b'[', b'`', b'~', b'<', 0xef, 0x97, if or_line_feed { b'\n' } else { b'{' }];
    any_of(bytes, at, starts)
}

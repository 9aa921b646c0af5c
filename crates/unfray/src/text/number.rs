//! Numbers. They stay text, so that none loses a digit.

use crate::tape::Tag;

/// The end and tag of the JSON number at `at`. What follows it is the caller's to check.
#[inline(always)]
pub(crate) fn scan(bytes: &[u8], mut at: usize) -> Option<(usize, Tag)> {
    let byte = |at: usize| bytes.get(at).copied().unwrap_or(0);
    let digits = |from: usize| {
        let mut end = from;
        while byte(end).is_ascii_digit() {
            end += 1;
        }
        (end > from).then_some(end)
    };
    at += usize::from(byte(at) == b'-');
    at = if byte(at) == b'0' { at + 1 } else { digits(at)? };
    let mut tag = Tag::Integer;
    if byte(at) == b'.' {
        // A fraction may be long, and its length is hard to predict.
        let end = super::search::past_digits(bytes, at + 1);
        (at, tag) = (Some(end).filter(|&end| end > at + 1)?, Tag::Float);
    }
    if matches!(byte(at), b'e' | b'E') {
        (at, tag) =
            (digits(at + 1 + usize::from(matches!(byte(at + 1), b'+' | b'-')))?, Tag::Float);
    }
    Some((at, tag))
}

/// The tag of `word`, if all of it is a JSON number.
#[inline]
pub(crate) fn tag_of(word: &str) -> Option<Tag> {
    scan(word.as_bytes(), 0).and_then(|(end, tag)| (end == word.len()).then_some(tag))
}

/// JSON's spelling of `+1`, `.5`, `5.`, `007`, `0x1F` or `0o17`: the numbers of YAML's core schema.
pub(crate) fn respell(word: &str) -> Option<(String, Tag)> {
    for (prefix, radix) in [("0x", 16), ("0o", 8)] {
        if let Some(digits) = word.strip_prefix(prefix).filter(|digits| !digits.starts_with('+')) {
            return Some((u128::from_str_radix(digits, radix).ok()?.to_string(), Tag::Integer));
        }
    }
    let unsigned = word.strip_prefix(['+', '-']).unwrap_or(word);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) =
        mantissa.split_once('.').map_or((mantissa, None), |(whole, rest)| (whole, Some(rest)));
    if whole.is_empty() && fraction.is_none_or(str::is_empty)
        || !whole.bytes().all(|byte| byte.is_ascii_digit())
    {
        return None;
    }
    let or_zero = |digits| Some(digits).filter(|digits: &&str| !digits.is_empty()).unwrap_or("0");
    let mut json = String::from(if word.starts_with('-') { "-" } else { "" });
    json.push_str(or_zero(whole.trim_start_matches('0')));
    json.extend(fraction.into_iter().flat_map(|digits| [".", or_zero(digits)]));
    json.push_str(exponent);
    tag_of(&json).map(|tag| (json, tag))
}

/// Whether `word` starts like `007`, which is more often a code than a number.
pub(crate) fn has_leading_zero(word: &str) -> bool {
    matches!(word.as_bytes(), [b'0', b'0'..=b'9', ..])
}

/// The integer that the JSON number `float` equals exactly, such as `300` for `3.0e2`.
pub(crate) fn as_integer(float: &str) -> Option<String> {
    /// Past the range of a float, an exponent is not worth writing out.
    const MOST_ZEROS: i64 = 400;
    let (mantissa, exponent) = float.split_once(['e', 'E']).unwrap_or((float, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let all = [whole.trim_start_matches('-'), fraction].concat();
    let digits = all.trim_end_matches('0');
    let zeros = i64::from(exponent.parse::<i32>().ok()?) + (all.len() - digits.len()) as i64
        - fraction.len() as i64;
    match digits.trim_start_matches('0') {
        "" => Some("0".into()),
        digits => (0..=MOST_ZEROS).contains(&zeros).then(|| {
            [if float.starts_with('-') { "-" } else { "" }, digits, &"0".repeat(zeros as usize)]
                .concat()
        }),
    }
}

/// Whether two JSON numbers have exactly the same value, as `1.50` and `15e-1` do.
pub(crate) fn are_equal(one: &str, other: &str) -> bool {
    /// The sign, the significant digits, and the power of ten of the last of them.
    fn parts(number: &str) -> Option<(bool, String, i64)> {
        let (mantissa, exponent) = number.split_once(['e', 'E']).unwrap_or((number, "0"));
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
        let kept = digits.trim_end_matches('0');
        if kept.is_empty() {
            return Some((false, String::new(), 0));
        }
        let shift = (digits.len() - kept.len()) as i64 - decimals as i64;
        let power = exponent.parse::<i64>().ok()?.checked_add(shift)?;
        Some((number.starts_with('-'), kept.trim_start_matches('0').into(), power))
    }
    one == other || parts(one).is_some_and(|ours| Some(ours) == parts(other))
}

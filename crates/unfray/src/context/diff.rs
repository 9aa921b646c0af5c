//! The differences between two sequences.

use std::hash::Hash;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// A stretch of the old sequence, and the stretch of the new one that replaces it.
#[derive(Clone, Debug)]
pub(super) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// What turns `old` into `new`, in order.
pub(super) fn hunks<T: Hash + Eq>(
    old: impl IntoIterator<Item = T>,
    new: impl IntoIterator<Item = T>,
) -> Vec<Hunk> {
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: imara_diff::Interner::new(0),
    };
    input.update_before(old.into_iter());
    input.update_after(new.into_iter());
    let wide = |range: Range<u32>| range.start as usize..range.end as usize;
    let diff = Diff::compute(Algorithm::Myers, &input);
    diff.hunks().map(|hunk| Hunk { old: wide(hunk.before), new: wide(hunk.after) }).collect()
}

/// The old and new position of each item that `hunks` leave alone.
pub(super) fn kept(hunks: &[Hunk], old_len: usize) -> impl Iterator<Item = (usize, usize)> {
    let starts = [(0, 0)].into_iter().chain(hunks.iter().map(|hunk| (hunk.old.end, hunk.new.end)));
    let ends = hunks.iter().map(|hunk| hunk.old.start).chain([old_len]);
    starts.zip(ends).flat_map(|((old, new), end)| (old..end).zip(new..))
}

/// Splits `text` into runs of letters and digits, and single other characters. A script that is
/// written without spaces is split at every character.
pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    let in_word = |c: char| c.is_alphanumeric() && c < '\u{e00}';
    let mut rest = text;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let len = if in_word(first) {
            rest.find(|c| !in_word(c)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        let word;
        (word, rest) = rest.split_at(len);
        Some(word)
    })
}

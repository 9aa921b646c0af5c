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
    let (old, new) = (old.into_iter(), new.into_iter());
    let mut input = InternedInput {
        before: Vec::new(),
        after: Vec::new(),
        interner: imara_diff::Interner::new(old.size_hint().0),
    };
    input.update_before(old);
    input.update_after(new);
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

/// Which members of a reordered list stay, so that those which move weigh the least in all. Each
/// member has its old position, unless it is new. Of equal choices, the `is_moved` ones move.
pub(super) fn staying(
    sources: &[Option<usize>],
    weight: impl Fn(usize) -> usize,
    is_moved: impl Fn(usize) -> bool,
) -> Vec<bool> {
    if sources.iter().flatten().is_sorted_by(|a, b| a < b) {
        return sources.iter().map(Option::is_some).collect();
    }
    // The heaviest rising sequence. A Fenwick tree has the best one below each old position.
    let mut best = vec![((0, 0), None); sources.iter().flatten().max().map_or(0, |last| last + 2)];
    let (mut previous, mut overall) = (vec![None; sources.len()], ((0, 0), None));
    for (at, from) in sources.iter().enumerate().filter_map(|(at, from)| Some((at, (*from)?))) {
        let below =
            std::iter::successors(Some(from), |&node| (node > 0).then(|| node & (node - 1)));
        let ((heft, unmoved), last) = below.map(|node| best[node]).max().unwrap_or_default();
        let sequence = ((heft + weight(at), unmoved + usize::from(!is_moved(at))), Some(at));
        (previous[at], overall) = (last, overall.max(sequence));
        let mut node = from + 1;
        while node < best.len() {
            best[node] = best[node].max(sequence);
            node += node & node.wrapping_neg();
        }
    }
    let mut stays = vec![false; sources.len()];
    std::iter::successors(overall.1, |&at| previous[at]).for_each(|at| stays[at] = true);
    stays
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

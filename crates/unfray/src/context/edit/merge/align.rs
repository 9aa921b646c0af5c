//! Which element of one list is which of another, and the order that a merged list gets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use crate::context::diff::{hunks, kept, staying, words};
use crate::context::tree::Element;
use crate::context::xml::{as_shown, content_fingerprint, fingerprint};

/// The most pairs that are compared word by word in one stretch of changed elements.
const MOST_COMPARISONS: usize = 10_000;

/// The share of words that two elements must have in common to pass for one that was edited.
const ALIKE: f64 = 0.5;

/// For each element of `new`, the element of `old` that it is. An element is known by its key, its
/// id, its content, its tag if no sibling has that, its likeness, or its position, in that order.
pub(super) fn align(old: &[&Arc<Element>], new: &[&Arc<Element>]) -> Vec<Option<usize>> {
    let mut pairs =
        Pairs { old, new, sources: vec![None; new.len()], is_taken: vec![false; old.len()] };
    if new.iter().any(|element| element.handle().is_some()) {
        pairs.join_by(Element::handle);
    }
    pairs.join_by(|element| element.id().map(|id| as_shown(id).into_owned()));
    if (0..new.len()).any(|at| pairs.is_free(at)) {
        pairs.join_unnamed();
    }
    pairs.sources
}

struct Pairs<'a> {
    old: &'a [&'a Arc<Element>],
    new: &'a [&'a Arc<Element>],
    sources: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl Pairs<'_> {
    fn join(&mut self, from: usize, to: usize) {
        self.sources[to] = Some(from);
        self.is_taken[from] = true;
    }

    /// Whether the new element at `at` has no counterpart yet, and no id to show that it has none.
    fn is_free(&self, at: usize) -> bool {
        self.sources[at].is_none() && self.new[at].id().is_none()
    }

    fn is_left(&self, at: usize) -> bool {
        !self.is_taken[at] && self.old[at].id().is_none()
    }

    /// Joins elements of equal `name`, in order.
    fn join_by<N: Hash + Eq>(&mut self, name: impl Fn(&Element) -> Option<N>) {
        let mut waiting = HashMap::<N, VecDeque<usize>>::new();
        for from in (0..self.old.len()).filter(|&from| !self.is_taken[from]) {
            if let Some(name) = name(self.old[from]) {
                waiting.entry(name).or_default().push_back(from);
            }
        }
        for to in 0..self.new.len() {
            let name = self.sources[to].is_none().then(|| name(self.new[to])).flatten();
            if let Some(from) = name.and_then(|name| waiting.get_mut(&name)?.pop_front()) {
                self.join(from, to);
            }
        }
    }

    fn join_unnamed(&mut self) {
        // Joined elements anchor the comparison. `Err` holds the content of the others.
        let old = (0..self.old.len())
            .map(|at| if self.is_taken[at] { Ok(at) } else { Err(fingerprint(self.old[at])) });
        let new =
            (0..self.new.len()).map(|at| self.sources[at].ok_or_else(|| fingerprint(self.new[at])));
        let hunks = hunks(old.collect::<Vec<_>>(), new.collect::<Vec<_>>());
        kept(&hunks, self.old.len()).for_each(|(from, to)| self.join(from, to));
        self.join_by(|element| Some(fingerprint(element)));

        let mut counts = HashMap::<&str, (usize, usize)>::new();
        self.old.iter().for_each(|element| counts.entry(&element.tag).or_default().0 += 1);
        self.new.iter().for_each(|element| counts.entry(&element.tag).or_default().1 += 1);
        let is_only_one = |element: &Element| {
            element.id().is_none() && element.key.is_none() && counts[&*element.tag] == (1, 1)
        };
        self.join_by(|element| is_only_one(element).then(|| element.tag.clone()));

        for hunk in hunks {
            self.join_alike(hunk.old.clone(), hunk.new.clone());
            let old: Vec<_> = hunk.old.filter(|&at| self.is_left(at)).collect();
            let new: Vec<_> = hunk.new.filter(|&at| self.is_free(at)).collect();
            if old.len() == new.len() {
                let pairs: Vec<_> = old
                    .into_iter()
                    .zip(new)
                    .filter(|&(from, to)| self.may_join(from, to))
                    .collect();
                pairs.into_iter().for_each(|(from, to)| self.join(from, to));
            }
        }
    }

    /// A key that found no counterpart belongs to an element that is gone.
    fn may_join(&self, from: usize, to: usize) -> bool {
        self.old[from].tag == self.new[to].tag && self.new[to].handle().is_none()
    }

    fn join_alike(&mut self, old: std::ops::Range<usize>, new: std::ops::Range<usize>) {
        let vocabulary = |element: &Element| -> HashSet<String> {
            let content = content_fingerprint(element);
            words(&content)
                .filter(|word| word.starts_with(char::is_alphanumeric))
                .map(Into::into)
                .collect()
        };
        let new: Vec<_> = new.filter(|&at| self.is_free(at)).collect();
        let old: Vec<_> = old.filter(|&at| self.is_left(at)).collect();
        if old.len().saturating_mul(new.len()) > MOST_COMPARISONS.max(old.len() * 4)
            || new.is_empty()
        {
            return;
        }
        let old: Vec<_> = old.into_iter().map(|at| (at, vocabulary(self.old[at]))).collect();
        let mut candidates = Vec::new();
        for to in new {
            let ours = vocabulary(self.new[to]);
            for (from, theirs) in old.iter().filter(|(from, _)| self.may_join(*from, to)) {
                let shared = 2.0 * ours.intersection(theirs).count() as f64
                    / (ours.len() + theirs.len()).max(1) as f64;
                candidates.extend((shared >= ALIKE).then_some((shared, *from, to)));
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in candidates {
            if self.is_left(from) && self.is_free(to) {
                self.join(from, to);
            }
        }
    }
}

/// A member of a merged list.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Member {
    /// The member at this index of the list as it is now.
    Present(usize),
    /// The member at this index of the reply's list.
    Added(usize),
}

/// The present list of `len` members, with the reply's additions and moves. `shown` is the order
/// that the model saw, and `wanted` the one that it gave. A member that the model did not move stays
/// where it is now, and one that it moved or added follows the member that it put before it.
pub(super) fn arrange(len: usize, shown: &[usize], wanted: &[Member]) -> Vec<Member> {
    let listed: HashSet<Member> = wanted.iter().copied().collect();
    let ranks: HashMap<usize, usize> = shown.iter().copied().zip(0..).collect();
    let rank = |member: &Member| ranks.get(&member.present()?).copied();
    let stays = staying(&Vec::from_iter(wanted.iter().map(rank)), |_| 1, |_| false);

    // Each member that stays is followed by its group. The first also has those before it.
    let anchors: Vec<usize> = (0..wanted.len()).filter(|&at| stays[at]).collect();
    let mut groups = HashMap::new();
    for (number, &at) in anchors.iter().enumerate() {
        let end = anchors.get(number + 1).copied().unwrap_or(wanted.len());
        groups.insert(wanted[at], &wanted[if number == 0 { 0 } else { at }..end]);
    }
    let mut merged = Vec::with_capacity(len);
    for member in (0..len).map(Member::Present) {
        match groups.get(&member) {
            Some(group) => merged.extend(*group),
            None => merged.extend((!listed.contains(&member)).then_some(member)),
        }
    }
    merged.extend(wanted.iter().filter(|_| anchors.is_empty()));
    merged
}

impl Member {
    pub fn present(self) -> Option<usize> {
        if let Self::Present(at) = self { Some(at) } else { None }
    }
}

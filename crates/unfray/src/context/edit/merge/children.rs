//! Merging an element that holds other elements.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::align::{Member, align, arrange};
use super::stand_in::{adds_stand_in, stands_in};
use super::{Merger, Versions, conflict};
use crate::context::invalid;
use crate::context::tree::{Child, Element, Gap, Shape, Str};
use crate::context::xml::fingerprint;
use crate::{Error, ErrorKind, Result};

/// One list of elements as it was shown, as the reply wants it and as it is now.
struct Lists<'a> {
    shown: Option<&'a Element>,
    edited: &'a Element,
    present: &'a Element,
    seen: Vec<&'a Arc<Element>>,
    wanted: Vec<&'a Arc<Element>>,
    now: Vec<&'a Arc<Element>>,
    /// For each of `wanted`, which of `seen` it is.
    sources: Vec<Option<usize>>,
    /// For each of `seen`, which of `now` it has become.
    successors: Vec<Option<usize>>,
    /// Whether the reply lacks an element or a gap that was shown.
    omits: bool,
    /// Whether the reply marks an omission that the prompt did not.
    has_own_gap: bool,
}

impl<'a> Lists<'a> {
    fn new(Versions { shown, edited, present, .. }: Versions<'a>) -> Self {
        let [seen, wanted, now] = [shown.unwrap_or(present), edited, present]
            .map(|parent| Vec::from_iter(parent.elements()));
        let successors =
            if shown.is_some() { align(&now, &seen) } else { (0..now.len()).map(Some).collect() };
        let gaps = |parent: &'a Element| {
            parent
                .children
                .iter()
                .filter_map(|child| if let Child::Gap(gap) = child { Some(gap) } else { None })
        };
        let shown_gaps: HashSet<&Gap> = shown.into_iter().flat_map(gaps).collect();
        let sources = align(&seen, &wanted);
        let omits = sources.iter().flatten().count() < seen.len()
            || gaps(edited).count() < shown_gaps.len();
        let has_stand_in = || {
            let before = sources.iter().map(|source| source.map(|from| &**seen[from]));
            wanted.iter().zip(before).any(|(element, before)| adds_stand_in(element, before))
        };
        let has_own_gap =
            omits && (gaps(edited).any(|gap| !shown_gaps.contains(gap)) || has_stand_in());
        Self { shown, edited, present, omits, has_own_gap, sources, successors, seen, wanted, now }
    }

    /// The elements that the model was not shown, by name.
    fn unseen(&self) -> HashMap<Str, &'a Element> {
        let seen: HashSet<usize> = self.successors.iter().flatten().copied().collect();
        let unseen = (0..self.now.len()).filter(|at| !seen.contains(at));
        unseen.map(|at| (self.now[at].name(), &**self.now[at])).collect()
    }

    /// The merged order, given what each of `wanted` has turned out to be.
    fn order(&self, members: &[Option<Member>]) -> Vec<Member> {
        let given = members.iter().flatten().filter_map(|member| member.present());
        let listed = self.successors.iter().flatten().copied().filter(|_| self.shown.is_some());
        let gaps = Gaps::new(&self.now, listed.chain(given), self.shown.unwrap_or(self.edited));
        let seen = self.successors.iter().map(|at| at.map(Member::Present));
        let seen = gaps.expand(self.shown.unwrap_or(self.present), seen);
        let seen: Vec<usize> = seen.into_iter().filter_map(Member::present).collect();
        arrange(self.now.len(), &seen, &gaps.expand(self.edited, members.iter().copied()))
    }
}

impl Merger<'_> {
    /// The children of `present`, with the changes that lead from `shown` to `edited`.
    pub(super) fn children(&mut self, versions: Versions) -> Result<Vec<Child>> {
        let Versions { shown, present, deletes, .. } = versions;
        let lists = Lists::new(versions);
        let mut merged: Vec<_> = lists.now.iter().map(|&element| Some(element.clone())).collect();
        for (element, source) in lists.wanted.iter().zip(&lists.sources) {
            if let Some((from, at)) = source.and_then(|from| Some((from, lists.successors[from]?)))
            {
                let child = self.element(
                    shown.map(|_| &**lists.seen[from]),
                    element,
                    lists.now[at],
                    deletes,
                );
                merged[at] = Some(child.map_err(|error| within(present, error))?);
            }
        }
        self.add_and_remove(&lists, merged, deletes)
    }

    /// `merged`, which has an entry for each present child, with the reply's members and order.
    fn add_and_remove(
        &mut self,
        lists: &Lists,
        mut merged: Vec<Option<Arc<Element>>>,
        deletes: bool,
    ) -> Result<Vec<Child>> {
        let unseen = if lists.sources.contains(&None) { lists.unseen() } else { HashMap::new() };
        let is_map = matches!(lists.present.shape, Shape::Record { .. } | Shape::Map);
        let (mut members, mut added, mut entries) = (Vec::new(), Vec::new(), Vec::new());
        for (&element, &source) in lists.wanted.iter().zip(&lists.sources) {
            let is_same = |other: &Element| fingerprint(other) == fingerprint(element);
            let mut member = source.and_then(|from| lists.successors[from]).map(Member::Present);
            match (source, unseen.get(&element.name())) {
                _ if member.is_some() => {}
                // Someone else has deleted it.
                (Some(from), _) if is_same(lists.seen[from]) => {}
                (Some(_), _) => return Err(conflict(&element.label())),
                // The model has looked it up, and repeats it.
                (None, Some(hidden)) if is_same(hidden) => {}
                (None, Some(_)) if is_map && element.id().is_none() => {
                    return Err(conflict(&element.label()));
                }
                (None, _) if lists.omits && !is_map && stands_in(element) => {
                    self.notes
                        .push(format!("{} is a placeholder, so it is not added", element.label()));
                }
                (None, _) if is_map && element.id().is_none() => entries.push(&**element),
                (None, _) => {
                    member = Some(Member::Added(added.len()));
                    added.push(Arc::new(self.create(element, lists.present)?));
                }
            }
            members.push(member);
        }

        let given: HashSet<usize> = lists.sources.iter().flatten().copied().collect();
        for from in
            (0..lists.seen.len()).filter(|from| lists.shown.is_some() && !given.contains(from))
        {
            if let Some(at) = lists.successors[from]
                && self.is_deleted(lists.seen[from], lists.now[at], lists, deletes)?
            {
                merged[at] = None;
            }
        }
        let ordered = lists.order(&members).into_iter().filter_map(|member| match member {
            Member::Present(at) => merged[at].take(),
            Member::Added(at) => Some(added[at].clone()),
        });
        let mut parent = lists.present.with_children(ordered.map(Child::Element).collect());
        self.set_entries(&mut parent, &entries)?;
        // A record keeps a scalar as an attribute, so it must be given one that way.
        let is_attribute = |entry: &&&Element| {
            parent.attributes.get(&entry.tag) != lists.present.attributes.get(&entry.tag)
        };
        if let Some(entry) = entries.iter().find(is_attribute) {
            return Err(invalid(format!(
                "give {} as an attribute of {}",
                entry.tag,
                parent.label()
            )));
        }
        Ok(parent.children)
    }

    /// Whether leaving `seen` out of the reply deletes `now`, which is what it has become.
    fn is_deleted(
        &mut self,
        seen: &Element,
        now: &Element,
        lists: &Lists,
        deletes: bool,
    ) -> Result<bool> {
        if seen.is_abridged() || !deletes {
            self.notes.push(format!(
                "{} is left out of the reply but stays; a list of changes can remove it",
                now.label()
            ));
            return Ok(false);
        }
        if lists.has_own_gap {
            let message = format!(
                "{} is missing from {}, and a comment, an ellipsis, a placeholder or a new _gap there \
                 may stand for it; write out all that should stay, or reply with a list of changes",
                now.label(),
                lists.edited.label()
            );
            return Err(Error::new(ErrorKind::Truncated, message));
        }
        if fingerprint(seen) == fingerprint(now) { Ok(true) } else { Err(conflict(&now.label())) }
    }
}

/// Says in which element a refusal about a nameless child arose.
fn within(parent: &Element, error: Error) -> Error {
    match parent.id() {
        Some(_) if !error.message().starts_with("in ") => {
            Error::new(error.kind(), format!("in {}, {error}", parent.label()))
        }
        _ => error,
    }
}

/// The elements that each gap stands for. They take part in ordering, so that an element can be
/// added after a gap or moved past one.
struct Gaps(HashMap<Str, Vec<usize>>);

impl Gaps {
    fn new(now: &[&Arc<Element>], listed: impl Iterator<Item = usize>, holder: &Element) -> Self {
        let gaps = holder.children.iter().filter_map(|child| match child {
            Child::Gap(Gap::Elements { first, last, .. }) => Some((first, last)),
            _ => None,
        });
        let gaps: Vec<_> = gaps.collect();
        if gaps.is_empty() {
            return Self(HashMap::new());
        }
        let names = now.iter().enumerate().rev().flat_map(|(at, element)| {
            [Some(element.name()), element.handle()]
                .into_iter()
                .flatten()
                .map(move |name| (name, at))
        });
        let places: HashMap<Str, usize> = names.collect();
        let mut is_taken = vec![false; now.len()];
        listed.for_each(|at| is_taken[at] = true);
        let mut members = HashMap::new();
        for (first, last) in gaps {
            let ends = [first, last].map(|name| places.get(name).copied());
            let (Some(start), Some(end)) = (ends[0].or(ends[1]), ends[1].or(ends[0])) else {
                continue;
            };
            let free = (start..=end).filter(|&at| !std::mem::replace(&mut is_taken[at], true));
            members.entry(first.clone()).or_insert_with(|| free.collect());
        }
        Self(members)
    }

    /// The members of `parent` in order, given one entry for each of its elements.
    fn expand(
        &self,
        parent: &Element,
        mut elements: impl Iterator<Item = Option<Member>>,
    ) -> Vec<Member> {
        let (mut members, mut done) = (Vec::new(), HashSet::new());
        for child in &parent.children {
            match child {
                Child::Element(_) => members.extend(elements.next().flatten()),
                Child::Gap(Gap::Elements { first, .. }) if done.insert(first) => {
                    members.extend(
                        self.0.get(first).into_iter().flatten().map(|&at| Member::Present(at)),
                    );
                }
                _ => {}
            }
        }
        members
    }
}

//! The three-way merge of text, with its marks and the elements in its flow. It goes word by word,
//! and an unchanged word is taken from the document, so nothing is lost to the way XML shows it.

use std::borrow::Cow;
use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use super::atoms::{Atom, Content, atoms, regroup};
use super::{Merger, Versions, conflict};
use crate::Result;
use crate::context::diff::{Hunk, hunks};
use crate::context::tree::{Child, Element, Home, Shape, Value};
use crate::context::{invalid, xml};

fn differences(old: &[Atom], new: &[Atom]) -> Vec<Hunk> {
    // Marks can be long, so those of a run are spelt once, and its words get a number for them.
    let mut numbers = HashMap::<String, usize>::new();
    let [old, new] = [old, new].map(|atoms| {
        let mut looks = Vec::with_capacity(atoms.len());
        for run in atoms.chunk_by(|a, b| std::ptr::eq(&*a.marks, &*b.marks)) {
            let tags = run[0].marks.iter().map(|(name, value)| xml::mark_tag(name, value));
            let unused = numbers.len();
            let number = *numbers.entry(tags.collect()).or_insert(unused);
            looks.extend(run.iter().map(|atom| (atom.look(), number)));
        }
        looks
    });
    hunks(old, new)
}

impl Merger<'_> {
    /// The content of `present`, with the changes that lead from `shown` to `edited`.
    pub(super) fn inline(&mut self, versions: Versions) -> Result<Vec<Child>> {
        let Versions { shown, edited, present, deletes } = versions;
        let (now, mut wanted) = (atoms(&present.children), atoms(&edited.children));
        // Where the text is as it was, its words are split as the document splits them.
        let shown = shown
            .filter(|shown| xml::content_fingerprint(shown) != xml::content_fingerprint(present));
        let seen = shown.map_or_else(|| now.clone(), |shown| atoms(&shown.children));
        let has_gap =
            |atoms: &[Atom]| atoms.iter().any(|atom| matches!(atom.content, Content::Gap));
        match (has_gap(&seen), has_gap(&wanted)) {
            (true, false) => wanted.push(Atom::new(Content::Gap)),
            (false, true) => {
                return Err(invalid(format!(
                    "the text of {} is given only in part; give all of it",
                    present.label()
                )));
            }
            _ => {}
        }
        let others = differences(&seen, &now);
        let (mut merged, mut done) = (Vec::new(), 0);
        for hunk in differences(&seen, &wanted) {
            let added = &wanted[hunk.new];
            let is_done = |other: &Hunk| {
                other.old == hunk.old && differences(&now[other.new.clone()], added).is_empty()
            };
            if others[others.partition_point(|other| other.old.start < hunk.old.start)..]
                .first()
                .is_some_and(is_done)
            {
                continue;
            }
            let range = translate(&hunk.old, &others)
                .ok_or_else(|| conflict(&format!("the text of {}", present.label())))?;
            merged.extend_from_slice(&now[done..range.start]);
            done = range.end;
            self.replace(&now[range], added, present, deletes, &mut merged)?;
        }
        merged.extend_from_slice(&now[done..]);
        Ok(regroup(&merged, &present.children, !matches!(present.shape, Shape::Entry)))
    }

    /// Appends `added` in place of `removed`, keeping of the latter whatever it can.
    fn replace<'a>(
        &mut self,
        removed: &[Atom<'a>],
        added: &[Atom<'a>],
        parent: &Element,
        deletes: bool,
        out: &mut Vec<Atom<'a>>,
    ) -> Result<()> {
        let is_object = |atom: &&Atom| !matches!(atom.content, Content::Word(_));
        let mut objects: Vec<Option<&Atom>> = removed.iter().filter(is_object).map(Some).collect();
        let mut waiting = HashMap::<_, VecDeque<usize>>::new();
        for (at, object) in objects.iter().flatten().enumerate() {
            waiting.entry(object.name()).or_default().push_back(at);
        }
        let is_shared = |atom: &Atom| matches!(atom.content, Content::Embed(value) if value.home() != Home::Plain);
        let mut shared = removed.iter().filter(|atom| is_shared(atom)).count();
        let old_marks = removed.iter().chain(out.last()).flat_map(|atom| atom.marks.iter());
        let old_marks: HashMap<String, Value> =
            old_marks.map(|(name, value)| (xml::mark_tag(name, value), value.clone())).collect();
        let is_xml = !matches!(parent.children.first(), Some(Child::Text(text)) if !text.is_xml);
        let text = removed.iter().find_map(|atom| atom.text);
        for atom in added {
            let at = atom.name().and_then(|name| waiting.get_mut(&Some(name))?.pop_front());
            let old = at.and_then(|at| objects[at].take());
            shared -= usize::from(old.is_some_and(is_shared));
            let content = match (&atom.content, old.map(|old| &old.content)) {
                (Content::Element(new), Some(Content::Element(old))) => {
                    let shown = deletes.then(|| self.as_shown(old)).transpose()?;
                    Content::Element(self.element(shown.as_deref(), new, old, deletes)?)
                }
                (Content::Element(_), _) if matches!(parent.shape, Shape::Entry) => {
                    return Err(invalid(format!(
                        "{} holds text, and cannot hold elements",
                        parent.label()
                    )));
                }
                (Content::Element(new), _) => Content::Element(self.create(new, parent)?.into()),
                (Content::Embed(_), None) if shared > 0 => {
                    return Err(invalid(format!(
                        "what is embedded in {} can be kept or removed, but not edited",
                        parent.label()
                    )));
                }
                (Content::Gap, _) => {
                    return Err(invalid(format!(
                        "the _gap in {} must stay where it is",
                        parent.label()
                    )));
                }
                (new, old) => old.unwrap_or(new).clone(),
            };
            let marks = atom.marks.iter().map(|(name, value)| {
                let known = old_marks.get(&xml::mark_tag(name, value)).cloned();
                (name.clone(), known.unwrap_or_else(|| self.habits.mark(name, value, is_xml)))
            });
            out.push(Atom { content, marks: Cow::Owned(marks.collect()), text });
        }
        out.extend(objects.into_iter().flatten().filter(|_| !deletes).cloned());
        Ok(())
    }
}

/// Where a stretch of the shown text is now, unless someone else's `changes` reach into it.
fn translate(range: &Range<usize>, changes: &[Hunk]) -> Option<Range<usize>> {
    let earlier = changes.partition_point(|change| change.old.end <= range.start);
    if changes.get(earlier).is_some_and(|change| change.old.start < range.end) {
        return None;
    }
    let start = changes[..earlier]
        .last()
        .map_or(range.start, |change| range.start - change.old.end + change.new.end);
    Some(start..start + range.len())
}

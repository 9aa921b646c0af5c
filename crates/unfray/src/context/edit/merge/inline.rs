//! The three-way merge of text, with its marks and the elements in its flow. It goes word by word,
//! and an unchanged word is taken from the document, so nothing is lost to the way XML shows it.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Merger, conflict};
use crate::Result;
use crate::context::diff::{Hunk, hunks, words};
use crate::context::tree::{Child, Element, Fields, Gap, Home, Run, Shape, Text, Value};
use crate::context::{invalid, xml};

#[derive(Clone)]
enum Content<'a> {
    Word(&'a str),
    Embed(&'a Value),
    Element(Arc<Element>),
    /// The rest of a text that was clipped.
    Gap,
}

#[derive(Clone)]
struct Atom<'a> {
    content: Content<'a>,
    marks: Cow<'a, Fields>,
    /// The text node that holds it.
    text: Option<&'a Text>,
}

impl<'a> Atom<'a> {
    fn new(content: Content<'a>) -> Self {
        Self { content, marks: Cow::Owned(Fields::default()), text: None }
    }

    /// What a model sees of the content. Only words can start with a letter.
    fn look(&self) -> Cow<'a, str> {
        match &self.content {
            Content::Word(word) => xml::as_shown(word),
            Content::Embed(value) => format!("\0{}", value.json()).into(),
            Content::Element(element) => format!("\0{}", xml::fingerprint(element)).into(),
            Content::Gap => "\0".into(),
        }
    }

    fn look_with_marks(&self) -> (Cow<'a, str>, String) {
        (self.look(), self.marks.iter().map(|(name, value)| xml::mark_tag(name, value)).collect())
    }
}

fn atoms(children: &[Child]) -> Vec<Atom<'_>> {
    let mut atoms = Vec::new();
    for child in children {
        match child {
            Child::Text(text) => {
                for run in &text.runs {
                    let atom = |content| Atom {
                        content,
                        marks: Cow::Borrowed(&run.marks),
                        text: Some(text),
                    };
                    match run.content.as_str() {
                        Some(characters) => {
                            atoms.extend(words(characters).map(Content::Word).map(atom))
                        }
                        None => atoms.push(atom(Content::Embed(&run.content))),
                    }
                }
            }
            Child::Element(element) => atoms.push(Atom::new(Content::Element(element.clone()))),
            Child::Data(value) => atoms.push(Atom::new(Content::Embed(value))),
            Child::Gap(Gap::Remark) => {}
            Child::Gap(_) => atoms.push(Atom::new(Content::Gap)),
        }
    }
    atoms
}

fn differences(old: &[Atom], new: &[Atom]) -> Vec<Hunk> {
    hunks(old.iter().map(Atom::look_with_marks), new.iter().map(Atom::look_with_marks))
}

impl Merger<'_> {
    /// The content of `present`, with the changes that lead from `shown` to `edited`.
    pub(super) fn inline(
        &mut self,
        shown: Option<&Element>,
        edited: &Element,
        present: &Element,
        deletes: bool,
    ) -> Result<Vec<Child>> {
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
        let mut objects: Vec<&Atom> = removed.iter().filter(is_object).collect();
        let old_marks = removed.iter().chain(out.last()).flat_map(|atom| atom.marks.iter());
        let old_marks: HashMap<String, Value> =
            old_marks.map(|(name, value)| (xml::mark_tag(name, value), value.clone())).collect();
        let is_xml = !matches!(parent.children.first(), Some(Child::Text(text)) if !text.is_xml);
        let text = removed.iter().find_map(|atom| atom.text);
        for atom in added {
            let is_counterpart = |old: &&Atom| match (&old.content, &atom.content) {
                (Content::Element(old), Content::Element(new)) => {
                    old.tag == new.tag && old.id() == new.id()
                }
                (Content::Embed(_), Content::Embed(_)) => old.look() == atom.look(),
                _ => false,
            };
            let old = objects.iter().position(is_counterpart).map(|at| objects.remove(at));
            let content = match (&atom.content, old.map(|old| &old.content)) {
                (Content::Element(new), Some(Content::Element(old))) => {
                    let shown = deletes.then(|| self.as_shown(old)).transpose()?;
                    Content::Element(self.element(shown.as_deref(), new, old, deletes)?)
                }
                (Content::Element(_), _) if matches!(parent.shape, Shape::Entry) => {
                    return Err(invalid(format!("{} holds text, and cannot hold elements", parent.label())));
                }
                (Content::Element(new), _) => Content::Element(self.create(new, parent)?.into()),
                (Content::Embed(_), None) if objects.iter().any(|old| matches!(old.content, Content::Embed(value) if value.home() != Home::Plain)) => {
                    return Err(invalid(format!("what is embedded in {} can be kept or removed, but not edited", parent.label())));
                }
                (Content::Gap, _) => return Err(invalid(format!("the _gap in {} must stay where it is", parent.label()))),
                (new, old) => old.unwrap_or(new).clone(),
            };
            let marks = atom.marks.iter().map(|(name, value)| {
                let known = old_marks.get(&xml::mark_tag(name, value)).cloned();
                (name.clone(), known.unwrap_or_else(|| self.habits.mark(name, value, is_xml)))
            });
            out.push(Atom { content, marks: Cow::Owned(marks.collect()), text });
        }
        out.extend(objects.into_iter().filter(|_| !deletes).cloned());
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

/// Gathers atoms into text nodes. Each node of `before` that still has a word stays that node.
fn regroup(atoms: &[Atom], before: &[Child], is_xml: bool) -> Vec<Child> {
    let is_text = |atom: &Atom| !matches!(atom.content, Content::Element(_));
    let first = if let Some(Child::Text(first)) = before.first() { Some(&**first) } else { None };
    // The first node takes in new text if it has none of its own left, or never had any.
    let mut spare = first.filter(|first| {
        !atoms.iter().any(|atom| atom.text.is_some_and(|text| std::ptr::eq(text, *first)))
    });
    let (mut children, mut last_used, mut rest) = (Vec::new(), None::<&Text>, atoms);
    while let Some(atom) = rest.first() {
        if let Content::Element(element) = &atom.content {
            children.push(Child::Element(element.clone()));
            rest = &rest[1..];
            continue;
        }
        let node = rest.iter().take_while(|atom| is_text(atom)).find_map(|atom| atom.text);
        let belongs = |atom: &&Atom| {
            is_text(atom) && atom.text.zip(node).is_none_or(|(a, b)| std::ptr::eq(a, b))
        };
        let group;
        (group, rest) = rest.split_at(rest.iter().take_while(belongs).count());
        // A node that an element splits in two goes on as a new one.
        let node = node.filter(|node| last_used.is_none_or(|used| !std::ptr::eq(used, *node)));
        let node = node.or_else(|| spare.take().filter(|_| children.is_empty()));
        last_used = node.or(last_used);
        children.push(text_node(node, runs(group), is_xml));
    }
    if children.is_empty() && first.is_some() {
        children.push(text_node(first, Vec::new(), is_xml));
    }
    children
}

fn text_node(old: Option<&Text>, runs: Vec<Run>, is_xml: bool) -> Child {
    let blank = Text { is_xml, ..Text::default() };
    let old = old.unwrap_or(&blank);
    Child::Text(
        Text { home: old.home, is_xml: old.is_xml, attributes: old.attributes.clone(), runs }
            .into(),
    )
}

fn runs(atoms: &[Atom]) -> Vec<Run> {
    let word = |atom: &Atom| matches!(atom.content, Content::Word(_));
    let run = |atoms: &[Atom]| {
        let content = match atoms[0].content {
            Content::Embed(value) => value.clone(),
            _ => {
                let words = atoms
                    .iter()
                    .map(|atom| if let Content::Word(word) = atom.content { word } else { "" });
                Value::String(words.collect::<String>().into())
            }
        };
        Run { content, marks: Fields::clone(&atoms[0].marks) }
    };
    atoms.chunk_by(|a, b| word(a) && word(b) && a.marks == b.marks).map(run).collect()
}

/// `children` with the characters of `text`. The words that stay keep their marks, new ones take
/// those of the words that they replace, and what is no text stays.
pub(in crate::context::edit) fn retext(children: &[Child], text: &str) -> Vec<Child> {
    let old = atoms(children);
    let places: Vec<usize> =
        (0..old.len()).filter(|&at| matches!(old[at].content, Content::Word(_))).collect();
    let new: Vec<&str> = words(text).collect();
    let (mut merged, mut done) = (Vec::new(), 0);
    for hunk in hunks(places.iter().map(|&at| old[at].look()), new.iter().map(|&word| word.into()))
    {
        let replaced = &places[hunk.old.clone()];
        let start = places.get(hunk.old.start).map_or(old.len(), |&at| at);
        let end = replaced.last().map_or(start, |&last| last + 1);
        let neighbours = if replaced.is_empty() {
            &places[hunk.old.start.saturating_sub(1)..places.len().min(hunk.old.start + 1)]
        } else {
            replaced
        };
        let mut marks =
            neighbours.first().map_or_else(Fields::default, |&at| Fields::clone(&old[at].marks));
        marks.retain(|name, value| {
            neighbours.iter().all(|&at| old[at].marks.get(name) == Some(value))
        });
        let text = replaced.first().and_then(|&at| old[at].text);
        merged.extend_from_slice(&old[done..start]);
        merged.extend(new[hunk.new].iter().map(|word| Atom {
            content: Content::Word(word),
            marks: Cow::Owned(marks.clone()),
            text,
        }));
        merged.extend(
            old[start..end]
                .iter()
                .filter(|atom| !matches!(atom.content, Content::Word(_)))
                .cloned(),
        );
        done = end;
    }
    merged.extend_from_slice(&old[done..]);
    regroup(&merged, children, true)
}

/// [`retext`] for one text node.
pub(in crate::context::edit) fn retext_one(old: Text, text: &str) -> Text {
    match retext(&[Child::Text(old.into())], text).pop() {
        Some(Child::Text(new)) => Arc::unwrap_or_clone(new),
        _ => Text::default(),
    }
}

//! A text as a row of words, embeds and elements, and back.

use std::borrow::Cow;
use std::sync::Arc;

use crate::context::diff::{hunks, words};
use crate::context::tree::{Child, Element, Fields, Gap, Run, Text, Value};
use crate::context::xml;

#[derive(Clone)]
pub(super) enum Content<'a> {
    Word(&'a str),
    Embed(&'a Value),
    Element(Arc<Element>),
    /// The rest of a text that was clipped.
    Gap,
}

#[derive(Clone)]
pub(super) struct Atom<'a> {
    pub content: Content<'a>,
    pub marks: Cow<'a, Fields>,
    /// The text node that holds it.
    pub text: Option<&'a Text>,
}

impl<'a> Atom<'a> {
    pub fn new(content: Content<'a>) -> Self {
        Self { content, marks: Cow::Owned(Fields::default()), text: None }
    }

    /// What a model sees of the content. Only words can start with a letter.
    pub fn look(&self) -> Cow<'a, str> {
        match &self.content {
            Content::Word(word) => xml::as_shown(word),
            Content::Embed(value) => format!("\0{}", value.json()).into(),
            Content::Element(element) => format!("\0{}", xml::fingerprint(element)).into(),
            Content::Gap => "\0".into(),
        }
    }

    /// What makes an element or an embed the same one after an edit.
    pub fn name(&self) -> Option<(Cow<'a, str>, Option<String>)> {
        match &self.content {
            Content::Element(element) => {
                Some((element.tag.to_string().into(), element.id().map(Into::into)))
            }
            Content::Embed(_) => Some((self.look(), None)),
            Content::Word(_) | Content::Gap => None,
        }
    }
}

pub(super) fn atoms(children: &[Child]) -> Vec<Atom<'_>> {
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

/// Gathers atoms into text nodes. Each node of `before` that still has a word stays that node.
pub(super) fn regroup(atoms: &[Atom], before: &[Child], is_xml: bool) -> Vec<Child> {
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

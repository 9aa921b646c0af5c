//! Less of one element: a stub, or the start of its text.

use crate::context::shorten;
use crate::context::tree::{Child, Element, Fields, Gap, Run, Str, Text, Value};
use crate::context::xml::size_within;

/// The characters of a name or a text that a stub shows.
const STUB_CHARACTERS: usize = 40;

/// One line that says which element this is.
pub(super) fn stub(element: &Element) -> Element {
    let mut stub = element.with_children(Vec::new());
    stub.attributes.retain(|name, _| ["id", "name", "title"].contains(&&**name));
    for (_, value) in stub.attributes.iter_mut().filter(|(name, _)| may_shorten(element, name)) {
        *value = shorten(&value.text(), STUB_CHARACTERS).as_str().into();
    }
    let hint = element.id().is_none().then(|| first_words(element)).flatten();
    Element { stub: Some(hint.unwrap_or_else(|| "true".into())), ..stub }
}

/// An id stays whole, unless a key names the element in its place.
fn may_shorten(element: &Element, attribute: &str) -> bool {
    attribute != "id" || element.key.is_some()
}

fn first_words(element: &Element) -> Option<Str> {
    element.children.iter().find_map(|child| match child {
        Child::Text(text) => {
            Some(shorten(text.runs.first()?.content.as_str()?, STUB_CHARACTERS).into())
        }
        Child::Element(child) => first_words(child),
        _ => None,
    })
}

/// A stub with as much of the attributes as `room` holds.
pub(super) fn wide_stub(element: &Element, depth: usize, room: usize) -> Option<Element> {
    let mut stub = stub(element);
    let mut left = room - size_within(&stub, depth, room)?;
    for (name, value) in element.attributes.iter().filter(|(name, _)| may_shorten(element, name)) {
        let text = value.text();
        let Some(most) = left.checked_sub(name.len() + " =\"\"".len()) else { break };
        stub.attributes.insert(name.clone(), start_of(&text, most));
        left = most.saturating_sub(text.len());
    }
    Some(stub)
}

fn start_of(text: &str, bytes: usize) -> Value {
    Value::from(&*shorten(text, text[..text.floor_char_boundary(bytes)].chars().count()))
}

/// The start of some content, with a gap that counts the characters after it, and the room that it
/// takes. An element or an embedded value that is not shown whole counts as one character.
pub(super) fn clip(children: &[Child], room: usize) -> (Vec<Child>, usize) {
    let mut clipper = Clipper { left: room, omitted: 0 };
    let mut kept: Vec<Child> = children.iter().filter_map(|child| clipper.child(child)).collect();
    kept.extend((clipper.omitted > 0).then_some(Child::Gap(Gap::Characters(clipper.omitted))));
    (kept, room - clipper.left)
}

struct Clipper {
    /// The room that is left. There is none once anything is omitted.
    left: usize,
    omitted: usize,
}

impl Clipper {
    fn child(&mut self, child: &Child) -> Option<Child> {
        match child {
            Child::Text(text) => {
                let runs = text.runs.iter().filter_map(|run| self.run(run)).collect();
                Some(Child::Text(Text { runs, ..Text::default() }.into()))
            }
            Child::Data(value) => self.string(&value.text()).map(Child::Data),
            Child::Element(element) => {
                let Err(room) = self.take(size_within(element, 0, self.left)) else {
                    return Some(child.clone());
                };
                let start = match size_within(&element.with_children(Vec::new()), 0, room) {
                    Some(head) => element.with_children(clip(&element.children, room - head).0),
                    None => wide_stub(element, 0, room)?,
                };
                Some(Child::Element(start.into()))
            }
            Child::Gap(_) => None,
        }
    }

    fn run(&mut self, run: &Run) -> Option<Run> {
        let content = match run.content.as_str() {
            Some(text) => self.string(text)?,
            None => {
                let json = if self.left > 0 { run.content.json() } else { " ".into() };
                match self.take(Some(json.len())) {
                    Ok(()) => run.content.clone(),
                    Err(0) => return None,
                    Err(room) => {
                        Value::map(Fields::from_iter([("start".into(), start_of(&json, room))]))
                    }
                }
            }
        };
        Some(Run { content, marks: run.marks.clone() })
    }

    fn string(&mut self, text: &str) -> Option<Value> {
        let (kept, rest) = text.split_at(text.floor_char_boundary(self.left));
        self.left = if rest.is_empty() { self.left - kept.len() } else { 0 };
        self.omitted += rest.chars().count();
        (!kept.is_empty()).then(|| kept.into())
    }

    /// Takes the room for something whole, or gives up the room that is left for a part of it.
    fn take(&mut self, size: Option<usize>) -> Result<(), usize> {
        let Some(size) = size.filter(|&size| size <= self.left) else {
            self.omitted += 1;
            return Err(std::mem::take(&mut self.left));
        };
        self.left -= size;
        Ok(())
    }
}

//! An outline that changes can be made to one after another, each in time that does not depend on
//! the size of the document.

use std::collections::HashMap;
use std::sync::Arc;

use super::patch::Position;
use crate::Result;
use crate::context::tree::{Child, Element, Home, Shape, Str};
use crate::context::{Profile, invalid, list_some};

/// An element's place in a [`Draft`]. The root's is 0.
pub(super) type Place = usize;

struct Node {
    element: Arc<Element>,
    parent: Place,
    /// The children that stand for those of `element`, unless its content is text.
    children: Vec<Place>,
    is_removed: bool,
    is_changed: bool,
}

pub(super) struct Draft<'a> {
    profile: &'a Profile,
    nodes: Vec<Node>,
    ids: HashMap<Str, Vec<Place>>,
    /// Handles, and the keys of maps.
    other_names: HashMap<Str, Vec<Place>>,
}

impl<'a> Draft<'a> {
    pub fn new(profile: &'a Profile, root: &Arc<Element>) -> Self {
        let mut draft =
            Self { profile, nodes: Vec::new(), ids: HashMap::new(), other_names: HashMap::new() };
        draft.register(root.clone(), 0);
        draft
    }

    fn register(&mut self, element: Arc<Element>, parent: Place) -> Place {
        let place = self.nodes.len();
        if let Some(id) = element.id() {
            self.ids.entry(id.into()).or_default().push(place);
        }
        let is_in_map =
            self.nodes.get(parent).is_some_and(|parent| matches!(parent.element.shape, Shape::Map));
        if let Some(name) = element
            .handle()
            .or_else(|| (is_in_map && element.is_named()).then(|| element.tag.clone()))
        {
            self.other_names.entry(name).or_default().push(place);
        }
        self.nodes.push(Node {
            element,
            parent,
            children: Vec::new(),
            is_removed: false,
            is_changed: false,
        });
        self.register_children(place);
        place
    }

    fn register_children(&mut self, place: Place) {
        let element = self.nodes[place].element.clone();
        let children = element.blocks();
        self.nodes[place].children =
            children.map(|child| self.register(child.clone(), place)).collect();
    }

    /// `place` and the elements that hold it, short of the root.
    fn lineage(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |&place| Some(self.nodes[place].parent))
            .take_while(|&place| place > 0)
    }

    fn named(&self, names: &HashMap<Str, Vec<Place>>, name: &str) -> Vec<Place> {
        let places = names.get(name).into_iter().flatten().copied();
        places
            .filter(|&place| self.lineage(place).all(|place| !self.nodes[place].is_removed))
            .collect()
    }

    pub fn contains(&self, name: &str) -> bool {
        !(self.named(&self.ids, name).is_empty() && self.named(&self.other_names, name).is_empty())
    }

    /// The one element with this id, handle or key.
    pub fn find(&self, name: &str) -> Result<Place> {
        let mut places = self.named(&self.ids, name);
        if places.is_empty() {
            places = self.named(&self.other_names, name);
        }
        let section = places.iter().copied().find(|&place| self.nodes[place].parent == 0);
        let noun = &self.profile.spec.noun;
        match (&places[..], section) {
            (&[place], _) | (_, Some(place)) => Ok(place),
            ([], _) => Err(invalid(format!("there is no {noun} {name:?}"))),
            _ => {
                let keys = list_some(
                    places.iter().filter_map(|&place| self.nodes[place].element.handle()),
                    8,
                    ", ",
                );
                Err(invalid(format!(
                    "more than one {noun} is called {name:?}; name one by its _key: {keys}"
                )))
            }
        }
    }

    /// The element without any changes to its children.
    pub fn head(&self, place: Place) -> &Element {
        &self.nodes[place].element
    }

    pub fn parent(&self, place: Place) -> Place {
        self.nodes[place].parent
    }

    /// The list that a new element goes into when a change names none.
    pub fn main_list(&self) -> Result<Place> {
        let is_list = |&place: &Place| {
            matches!(self.head(place).shape, Shape::Fragment | Shape::List | Shape::Ordered)
        };
        let lists: Vec<Place> = self.nodes[0].children.iter().copied().filter(is_list).collect();
        let main =
            lists.iter().find(|&&place| *self.head(place).tag == self.profile.spec.layout.elements);
        main.or(lists.first().filter(|_| lists.len() == 1)).copied().ok_or_else(|| {
            let parts = list_some(
                self.nodes[0].children.iter().map(|&place| &self.head(place).tag),
                8,
                ", ",
            );
            invalid(format!(
                "say with parentId where the new element goes; the document has: {parts}"
            ))
        })
    }

    /// The element as it now is.
    pub fn element(&self, place: Place) -> Arc<Element> {
        let node = &self.nodes[place];
        if !node.is_changed || node.element.is_inline() {
            return node.element.clone();
        }
        let children = node.children.iter().map(|&child| Child::Element(self.element(child)));
        node.element.with_children(children.collect()).into()
    }

    fn touch(&mut self, place: Place) {
        for place in self.lineage(place).chain([0]).collect::<Vec<_>>() {
            self.nodes[place].is_changed = true;
        }
    }

    pub fn replace(&mut self, place: Place, element: Arc<Element>) {
        let parent = self.parent(place);
        let at = self.position(place);
        self.nodes[place].is_removed = true;
        self.nodes[parent].children[at] = self.register(element, parent);
        self.touch(parent);
    }

    fn position(&self, place: Place) -> usize {
        self.nodes[self.parent(place)]
            .children
            .iter()
            .rposition(|&sibling| sibling == place)
            .unwrap_or_default()
    }

    pub fn remove(&mut self, place: Place) {
        let (parent, at) = (self.parent(place), self.position(place));
        self.nodes[parent].children.remove(at);
        self.nodes[place].is_removed = true;
        self.touch(parent);
    }

    /// The index in `parent` that `position` stands for. Nothing goes before or among the built-ins.
    fn index(&self, parent: Place, position: Position) -> Result<usize> {
        let siblings = &self.nodes[parent].children;
        let at = match position {
            Position::First => 0,
            Position::After(name) => self.position(self.find(name)?) + 1,
            Position::Last => siblings.len(),
        };
        Ok(at.max(
            siblings
                .iter()
                .take_while(|&&place| self.profile.is_built_in(self.head(place)))
                .count(),
        ))
    }

    pub fn insert(
        &mut self,
        parent: Place,
        position: Position,
        element: Arc<Element>,
    ) -> Result<()> {
        if self.head(parent).is_inline() {
            return Err(invalid(format!(
                "{} holds text, so edit it as XML",
                self.head(parent).label()
            )));
        }
        if self.lineage(parent).count() >= crate::MAX_DEPTH {
            return Err(invalid(format!(
                "elements cannot nest more than {} deep",
                crate::MAX_DEPTH
            )));
        }
        let at = self.index(parent, position)?;
        let place = self.register(element, parent);
        self.nodes[parent].children.insert(at, place);
        self.touch(parent);
        Ok(())
    }

    pub fn reorder(&mut self, place: Place, parent: Place, position: Position) -> Result<()> {
        let (label, element) = (self.head(place).label(), self.element(place));
        if matches!(position, Position::After(name) if self.find(name)? == place)
            || self.lineage(parent).any(|holder| holder == place)
        {
            return Err(invalid(format!("{label} cannot go after or inside itself")));
        }
        let is_xml = |place| matches!(self.head(place).shape, Shape::Xml | Shape::Fragment);
        if element.is_named()
            || matches!(self.head(parent).shape, Shape::Map)
            || is_xml(place) != is_xml(parent)
        {
            return Err(invalid(format!("{label} cannot be moved there")));
        }
        let is_sibling = parent == self.parent(place);
        if is_sibling && self.index(parent, position)?.wrapping_sub(self.position(place)) <= 1 {
            return Ok(());
        }
        self.remove(place);
        // It is this element that is made anew, and not the neighbours that it passes.
        let home = if let Home::Stored(id) = element.home { Home::Moved(id) } else { element.home };
        self.insert(parent, position, Element { home, ..Element::clone(&element) }.into())
    }
}

//! An outline that changes can be made to one after another, each in time that does not depend on
//! the size of the document.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::order::{Order, Position};
use crate::context::tree::{Child, Element, Home, Shape, Str};
use crate::context::{Profile, invalid, list_some};
use crate::{MAX_DEPTH, Result};

/// An element's place in a [`Draft`], which it keeps through any change. The root's is 0.
pub(super) type Place = usize;

/// Why nothing can be added to a document without roots. Only the app can mend that.
pub(super) const NO_ROOTS: &str = "the document is empty, and an update does not say which roots it \
    has; pass the live document after getting its root, or name the root in the profile, as in \
    layout: {roots: {todos: array}}";

type Names = HashMap<Str, Vec<Place>, foldhash::fast::RandomState>;

struct Node {
    element: Arc<Element>,
    parent: Place,
    /// The children that stand for those of `element`, unless its content is text.
    children: Order,
    /// The most levels that it has had below it.
    height: usize,
    is_inline: bool,
    is_removed: bool,
    /// Whether the children of `element` are out of date.
    is_stale: bool,
}

pub(super) struct Draft<'a> {
    profile: &'a Profile,
    nodes: Vec<Node>,
    ids: Names,
    /// Handles, and the keys of maps. Most edits need none.
    other_names: OnceCell<Names>,
}

impl<'a> Draft<'a> {
    pub fn new(profile: &'a Profile, root: &Arc<Element>) -> Self {
        let (ids, other_names) = Default::default();
        let mut draft = Self { profile, nodes: Vec::new(), ids, other_names };
        draft.register(root.clone(), 0);
        draft
    }

    fn register(&mut self, element: Arc<Element>, parent: Place) -> Place {
        let place = self.nodes.len();
        self.nodes.push(Node {
            element,
            parent,
            children: Order::default(),
            height: 0,
            is_inline: false,
            is_removed: false,
            is_stale: false,
        });
        self.register_id(place);
        let name = self.other_names.get().and_then(|_| self.other_name(place));
        if let Some((names, name)) = self.other_names.get_mut().zip(name) {
            names.entry(name).or_default().push(place);
        }
        self.register_children(place, HashMap::default());
        place
    }

    fn register_id(&mut self, place: Place) {
        if let Some(id) = self.nodes[place].element.id() {
            let places = self.ids.entry(id.into()).or_default();
            while places.pop_if(|known| self.nodes[*known].is_removed).is_some() {}
            places.push(place);
        }
    }

    /// Gives each child a place: the one that it has in `known`, or a new one.
    fn register_children(&mut self, place: Place, mut known: HashMap<*const Element, Place>) {
        let (element, mut children) = (self.nodes[place].element.clone(), Order::default());
        for child in element.blocks() {
            let kept = if known.is_empty() { None } else { known.remove(&Arc::as_ptr(child)) };
            let child = kept.unwrap_or_else(|| self.register(child.clone(), place));
            self.nodes[place].height = self.nodes[place].height.max(self.nodes[child].height + 1);
            children.insert(child, Position::Last);
        }
        (self.nodes[place].children, self.nodes[place].is_inline) = (children, element.is_inline());
        known.into_values().for_each(|gone| self.forget(gone));
    }

    fn forget(&mut self, place: Place) {
        self.nodes[place].is_removed = true;
        std::mem::take(&mut self.nodes[place].children).iter().for_each(|child| self.forget(child));
    }

    fn other_name(&self, place: Place) -> Option<Str> {
        let (element, parent) = (self.head(place), self.head(self.parent(place)));
        let is_key = place > 0 && element.is_named() && matches!(parent.shape, Shape::Map);
        element.handle().or_else(|| is_key.then(|| element.tag.clone()))
    }

    /// `place` and the elements that hold it, short of the root.
    fn lineage(&self, place: Place) -> impl Iterator<Item = Place> {
        std::iter::successors(Some(place), |&place| Some(self.parent(place)))
            .take_while(|&place| place > 0)
    }

    fn with_id(&self, id: &str) -> Vec<Place> {
        let places = self.ids.get(id).into_iter().flatten().copied();
        places.filter(|&place| self.holds(place) && self.head(place).id() == Some(id)).collect()
    }

    fn with_other_name(&self, name: &str) -> Vec<Place> {
        let names = self.other_names.get_or_init(|| {
            let mut names = Names::default();
            let named = |place| Some((self.other_name(place)?, place));
            for (name, place) in (0..self.nodes.len()).filter_map(named) {
                names.entry(name).or_default().push(place);
            }
            names
        });
        names.get(name).into_iter().flatten().copied().filter(|&place| self.holds(place)).collect()
    }

    /// Whether the element is still there.
    pub fn holds(&self, place: Place) -> bool {
        !self.nodes[place].is_removed
    }

    pub fn contains(&self, name: &str) -> bool {
        !(self.with_id(name).is_empty() && self.with_other_name(name).is_empty())
    }

    /// The one element with this id, handle or key.
    pub fn find(&self, name: &str) -> Result<Place> {
        let mut places = self.with_id(name);
        if places.is_empty() {
            places = self.with_other_name(name);
        }
        let section = places.iter().copied().find(|&place| self.nodes[place].parent == 0);
        let noun = &self.profile.spec.noun;
        match (&places[..], section) {
            (&[place], _) | (_, Some(place)) => Ok(place),
            ([], _) if self.nodes.len() == 1 => Err(invalid(NO_ROOTS)),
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

    /// Whether the element holds text or data, and so has no children in the draft.
    pub fn is_inline(&self, place: Place) -> bool {
        self.nodes[place].is_inline
    }

    pub fn parent(&self, place: Place) -> Place {
        self.nodes[place].parent
    }

    pub fn children(&self, place: Place) -> impl Iterator<Item = Place> {
        self.nodes[place].children.iter()
    }

    /// The list that a new element goes into when a change names none.
    pub fn main_list(&mut self) -> Result<Place> {
        if self.nodes.len() == 1 {
            return Err(invalid(NO_ROOTS));
        }
        let is_list = |&place: &Place| {
            matches!(self.head(place).shape, Shape::Fragment | Shape::List | Shape::Ordered)
        };
        let is_empty = |&place: &Place| self.head(place).as_empty_list().is_some();
        let lists: Vec<Place> = self.children(0).filter(is_list).collect();
        let empty: Vec<Place> = self.children(0).filter(is_empty).collect();
        let is_main = |&&place: &&Place| *self.head(place).tag == self.profile.spec.layout.elements;
        let likely = if lists.is_empty() { &empty } else { &lists };
        let main = lists.iter().chain(&empty).find(is_main);
        let main =
            main.or(likely.first().filter(|_| likely.len() == 1)).copied().ok_or_else(|| {
                let parts = list_some(self.children(0).map(|place| &self.head(place).tag), 8, ", ");
                invalid(format!(
                    "say with parentId where the new element goes; the document has: {parts}"
                ))
            })?;
        self.start_list(main);
        Ok(main)
    }

    /// Readies `place` for its first element, if it is an empty array.
    pub fn start_list(&mut self, place: Place) {
        if let Some(list) = self.head(place).as_empty_list() {
            self.replace(place, list.into());
        }
    }

    /// The element as it now is.
    pub fn element(&mut self, place: Place) -> Arc<Element> {
        if std::mem::take(&mut self.nodes[place].is_stale) {
            let places: Vec<Place> = self.children(place).collect();
            let children = places.into_iter().map(|child| Child::Element(self.element(child)));
            let children = children.collect();
            self.nodes[place].element = self.head(place).with_children(children).into();
        }
        self.nodes[place].element.clone()
    }

    /// Notes that `place` is new or different in all that hold it.
    fn touch(&mut self, mut place: Place) {
        while place > 0 {
            let height = self.nodes[place].height + 1;
            place = self.parent(place);
            let holder = &mut self.nodes[place];
            (holder.is_stale, holder.height) = (true, holder.height.max(height));
        }
    }

    /// Puts `element`, which is made from what [`element`](Self::element) gave, in its place.
    pub fn replace(&mut self, place: Place, element: Arc<Element>) {
        let known = self.children(place).map(|child| (&raw const *self.head(child), child));
        let (known, has_new_id) = (known.collect(), element.id() != self.head(place).id());
        self.nodes[place].element = element;
        if has_new_id {
            self.register_id(place);
        }
        self.register_children(place, known);
        self.touch(place);
    }

    fn unlink(&mut self, place: Place) {
        let parent = self.parent(place);
        self.nodes[parent].children.remove(place);
        self.touch(place);
    }

    pub fn remove(&mut self, place: Place) {
        self.unlink(place);
        self.forget(place);
    }

    /// Puts `place` into `parent`. Nothing else goes before or among the built-ins.
    fn link(&mut self, place: Place, parent: Place, position: Position<Place>) -> Result<()> {
        if self.is_inline(parent) {
            let label = self.head(parent).label();
            return Err(invalid(format!("{label} holds text, so edit it as XML")));
        }
        if self.lineage(parent).count() + self.nodes[place].height > MAX_DEPTH {
            return Err(invalid(format!("elements cannot nest more than {MAX_DEPTH} deep")));
        }
        let is_built_in = |place: &Place| self.profile.is_built_in(self.head(*place));
        let built_ins: Vec<Place> = self.children(parent).take_while(is_built_in).collect();
        let is_too_early = match position {
            Position::First => true,
            Position::After(sibling) => built_ins.contains(&sibling),
            Position::Last => false,
        };
        let last = built_ins.last().filter(|_| is_too_early && !is_built_in(&place));
        self.nodes[parent].children.insert(place, last.copied().map_or(position, Position::After));
        self.nodes[place].parent = parent;
        self.touch(place);
        Ok(())
    }

    pub fn insert(
        &mut self,
        element: Arc<Element>,
        parent: Place,
        position: Position<Place>,
    ) -> Result<()> {
        let place = self.register(element, parent);
        self.link(place, parent, position)
    }

    pub fn reorder(
        &mut self,
        place: Place,
        parent: Place,
        position: Position<Place>,
    ) -> Result<()> {
        let element = self.head(place);
        if matches!(position, Position::After(sibling) if sibling == place)
            || self.lineage(parent).any(|holder| holder == place)
        {
            return Err(invalid(format!("{} cannot go after or inside itself", element.label())));
        }
        let is_xml = |place| matches!(self.head(place).shape, Shape::Xml | Shape::Fragment);
        if element.is_named()
            || matches!(self.head(parent).shape, Shape::Map)
            || is_xml(place) != is_xml(parent)
        {
            return Err(invalid(format!("{} cannot be moved there", element.label())));
        }
        if let Home::Stored(id) = element.home {
            Arc::make_mut(&mut self.nodes[place].element).home = Home::Moved(id);
        }
        self.unlink(place);
        self.link(place, parent, position)
    }
}

//! A list of changes: modify, add, remove and reorder.

mod change;
pub(super) mod clash;
mod create;
mod opened;
mod patch;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use change::Change;
use opened::Opened;

use super::draft::{Draft, Place};
use super::fields::is_field;
use super::habits::Habits;
use super::order::Position;
use crate::context::invalid;
use crate::context::tree::{Element, Fields, Shape, Value};
use crate::{Error, ErrorKind, Result};

/// How often the data of one element is read and stored. It happens again only when changes reach
/// the same data by turns in two ways, as through a sketch and through the `_key` of its points.
const MOST_OPENINGS: usize = 100;

/// `outline` after the changes in `json`.
pub(super) fn apply(habits: &Habits, outline: &Arc<Element>, json: &Value) -> Result<Arc<Element>> {
    let list = json.get("changes").unwrap_or(json);
    let single = list.get("type").map(|_| std::slice::from_ref(list));
    let changes = list.as_list().or(single).ok_or_else(|| {
        invalid("the reply must be {\"changes\": [...]}, where each change has a type: modify, add, remove or reorder")
    })?;
    let mut editor = Editor {
        habits,
        draft: Draft::new(habits.profile, outline),
        opened: BTreeMap::new(),
        openings: HashMap::new(),
        culprit: Change { number: 0, json },
    };
    let mut changes = (1..).zip(changes).map(|(number, json)| Change { number, json });
    let done = changes.try_for_each(|change| editor.change(change));
    done.and_then(|()| editor.close_all()).map_err(|error| editor.culprit.blame(&error))?;
    Ok(editor.draft.element(0))
}

struct Editor<'a> {
    habits: &'a Habits<'a>,
    draft: Draft<'a>,
    /// The data that is not stored in the draft yet, and the last change to it.
    opened: BTreeMap<Place, (Opened<'a>, Change<'a>)>,
    openings: HashMap<Place, usize>,
    /// The change that a refusal would be about.
    culprit: Change<'a>,
}

impl<'a> Editor<'a> {
    fn change(&mut self, change: Change<'a>) -> Result<()> {
        self.culprit = change;
        let path = change.path()?;
        match change.name("type")?.unwrap_or_default().to_ascii_lowercase().as_str() {
            "modify" => self.modify(change, &path),
            "add" if path.is_empty() && change.get("item").is_none() => self.add(change),
            "add" => self.add_item(change, &path),
            "remove" => self.remove(change, &path),
            "reorder" => self.reorder(change, &path),
            _ => Err(invalid("its type must be modify, add, remove or reorder")),
        }
    }

    fn modify(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path", "attributes", "text"])?;
        let (place, none) = (self.find(change.target()?)?, Fields::default());
        let attributes = match (change.get("attributes"), change.get("text")) {
            (None, None) => return Err(invalid("it needs attributes or text")),
            (None, Some(_)) => &none,
            (Some(given), _) => {
                given.as_map().ok_or_else(|| invalid("attributes must be an object"))?
            }
        };
        match change.get("text") {
            Some(text) if path.is_empty() => {
                self.close(place)?;
                let habits = self.habits;
                self.rewrite(place, |element| habits.with_text(element, text))?;
            }
            Some(text) => *self.open(place)?.data.reach(path)? = text.clone().into(),
            None => {}
        }
        let is_xml = matches!(self.draft.head(place).shape, Shape::Xml);
        match path {
            _ if attributes.is_empty() => Ok(()),
            // The element's own JSON is reached by a path, so these are its attributes.
            [] if is_xml && self.holds_json(place)? => {
                let (habits, is_set) = (self.habits, |value: &&Value| **value != Value::Null);
                let given =
                    attributes.iter().map(|(name, value)| (name, Some(value).filter(is_set)));
                self.rewrite(place, |mut element| habits.set(&mut element, given).map(|()| element))
            }
            [] => self.open(place)?.set(attributes),
            _ => self.open(place)?.data.reach(path)?.patch(attributes),
        }
    }

    fn add(&mut self, change: Change) -> Result<()> {
        change.allow(&["feature", "afterFeatureId", "parentId"])?;
        let feature = change.get("feature").ok_or_else(|| invalid("it needs a feature"))?;
        let named = change.name("parentId")?.map(|name| self.find(name)).transpose()?;
        // What changes have put into an array decides whether it is still empty.
        let is_empty = |&place: &Place| self.draft.head(place).as_empty_list().is_some();
        let roots = self.draft.children(0).filter(|_| named.is_none());
        let empty: Vec<Place> = roots.chain(named).filter(is_empty).collect();
        empty.into_iter().try_for_each(|place| self.close(place))?;
        if let Some(parent) = named.filter(|_| feature.as_map().is_some()) {
            self.draft.start_list(parent);
        }
        if let Some(parent) = named
            && self.holds_json(parent)?
        {
            return self.open(parent)?.data.put(feature.clone().into(), change.position()?);
        }
        let (parent, position) = self.destination(change)?;
        let parent = parent.map_or_else(|| self.draft.main_list(), Ok)?;
        let element = self.habits.create(feature, self.draft.head(parent))?;
        if is_field(&element) {
            self.close(parent)?;
        }
        self.draft.insert(element.into(), parent, position)
    }

    fn add_item(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path", "item", "feature", "afterFeatureId"])?;
        let item = change.get("item").or(change.get("feature"));
        let item = item.ok_or_else(|| invalid("it needs an item"))?;
        let place = self.find(change.target()?)?;
        let opened = self.open(place)?;
        if let Some(list) = path.first() {
            opened.make_list(list);
        }
        opened.data.reach(path)?.put(item.clone().into(), change.position()?)
    }

    fn remove(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path"])?;
        let place = self.find(change.target()?)?;
        if let Some((last, path)) = path.split_last() {
            return self.open(place)?.data.reach(path)?.take(last).map(drop);
        }
        if self.draft.parent(place) == 0 {
            return Err(invalid("a part of the document cannot be removed, only what it holds"));
        }
        self.draft.remove(place);
        Ok(())
    }

    fn reorder(&mut self, change: Change, path: &[&str]) -> Result<()> {
        change.allow(&["featureId", "path", "afterFeatureId", "parentId"])?;
        let (place, position) = (self.find(change.target()?)?, change.position()?);
        if matches!(position, Position::Last) && change.get("parentId").is_none() {
            return Err(invalid("it needs an afterFeatureId, which is null for the first place"));
        }
        if let Some((last, path)) = path.split_last() {
            let list = self.open(place)?.data.reach(path)?;
            let item = list.take(last)?;
            return list.put(item, position);
        }
        let (parent, position) = self.destination(change)?;
        self.draft.reorder(place, parent.unwrap_or(self.draft.parent(place)), position)
    }

    /// The parent that `change` names, outright or through the sibling to follow, and the position.
    fn destination(&mut self, change: Change) -> Result<(Option<Place>, Position<Place>)> {
        let named = change.name("parentId")?.map(|name| self.find(name)).transpose()?;
        let position = change.position()?.resolve(|name| self.find(name))?;
        let Position::After(sibling) = position else { return Ok((named, position)) };
        let parent = self.draft.parent(sibling);
        if parent == 0 || named.is_some_and(|named| named != parent) {
            let name = self.draft.head(sibling).name();
            return Err(invalid(format!("{name} is not in the list that the change is about")));
        }
        Ok((Some(parent), position))
    }

    /// The element with this name, as the changes so far have left it.
    fn find(&mut self, name: &str) -> Result<Place> {
        match self.draft.find(name) {
            Ok(place) if is_field(self.draft.head(place)) => {
                self.close(self.draft.parent(place))?
            }
            Ok(place) => return Ok(place),
            Err(_) => self.close_all()?,
        }
        self.draft.find(name)
    }

    fn holds_json(&mut self, place: Place) -> Result<bool> {
        Ok(self.draft.is_inline(place) && self.open(place)?.holds_json())
    }

    fn open(&mut self, place: Place) -> Result<&mut Opened<'a>> {
        let opened = match self.opened.remove(&place) {
            Some((opened, _)) => opened,
            None => self.read(place)?,
        };
        Ok(&mut self.opened.entry(place).or_insert((opened, self.culprit)).0)
    }

    fn read(&mut self, place: Place) -> Result<Opened<'a>> {
        let openings = self.openings.entry(place).or_default();
        *openings += 1;
        if *openings > MOST_OPENINGS {
            let label = self.draft.head(place).label();
            let message = format!(
                "the changes go back to {label} more than {MOST_OPENINGS} times; put those to it together"
            );
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let fields = self.draft.children(place).filter(|&child| is_field(self.draft.head(child)));
        Vec::from_iter(fields).into_iter().try_for_each(|field| self.close(field))?;
        Ok(Opened::new(self.habits, &self.draft.element(place)))
    }

    fn close(&mut self, place: Place) -> Result<()> {
        if let Some((opened, last)) = self.opened.remove(&place).filter(|_| self.draft.holds(place))
        {
            let current = std::mem::replace(&mut self.culprit, last);
            self.rewrite(place, |element| opened.close(element))?;
            self.culprit = current;
        }
        Ok(())
    }

    fn close_all(&mut self) -> Result<()> {
        while let Some(&place) = self.opened.keys().next() {
            self.close(place)?;
        }
        Ok(())
    }

    fn rewrite(
        &mut self,
        place: Place,
        edit: impl FnOnce(Element) -> Result<Element>,
    ) -> Result<()> {
        let old = self.draft.element(place);
        let new = edit(Element::clone(&old))?;
        // An id that is repeated may be changed, to mend it.
        if old.id().is_some_and(|id| new.id() != Some(id) && self.draft.find(id).is_ok()) {
            return Err(invalid("an id cannot change"));
        }
        self.draft.replace(place, new.into());
        Ok(())
    }
}

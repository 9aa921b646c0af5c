//! Changes to the JSON inside an element.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::context::edit::fields::{BY_ID, spellings};
use crate::context::edit::order::{Order, Position};
use crate::context::tree::{Fields, Home, Str, Value};
use crate::context::{invalid, list_some};
use crate::{Error, Result};

/// A value whose containers are taken apart as changes reach into them, so that finding, adding or
/// removing a member does not go through the others.
pub(super) enum Data {
    Whole(Value),
    /// A removed member leaves its key behind, with nothing under it.
    Map(Home, IndexMap<Str, Option<Data>>),
    List(Home, Box<List>),
}

pub(super) struct List {
    /// Every item that the list has had. `order` has the numbers of those that it has now.
    items: Vec<Data>,
    order: Order,
    ids: HashMap<Str, usize>,
}

impl List {
    fn new(items: &[Value]) -> Self {
        let numbered = items.iter().enumerate().rev();
        Self {
            ids: numbered.filter_map(|(number, item)| Some((item.id()?.into(), number))).collect(),
            order: (0..items.len()).collect(),
            items: items.iter().cloned().map(Data::Whole).collect(),
        }
    }

    fn by_id(&self, id: &str) -> Option<usize> {
        self.ids.get(id).copied().filter(|&number| self.items[number].id() == Some(id))
    }

    /// The item with this id, or one without an id at this index.
    fn find(&mut self, name: &str) -> Result<usize> {
        let by_index = || {
            self.order.iter().nth(name.parse().ok()?).filter(|&at| self.items[at].id().is_none())
        };
        if let Some(number) = self.by_id(name).or_else(by_index) {
            return Ok(number);
        }
        // An id that was repeated, or that a change has set, is not on file.
        let ids =
            || self.order.iter().filter_map(|number| Some((self.items[number].id()?, number)));
        let found = ids().find(|(id, _)| *id == name).map(|(_, number)| number);
        let number = found.ok_or_else(|| missing(name, ids().map(|(id, _)| id)))?;
        self.ids.insert(name.into(), number);
        Ok(number)
    }
}

fn missing<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known = list_some(known, 12, ", ");
    let lead = if known.is_empty() { "" } else { "; there are " };
    invalid(format!("there is no {name:?} at that path{lead}{known}"))
}

impl From<Value> for Data {
    fn from(value: Value) -> Self {
        Self::Whole(value)
    }
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        match data {
            Data::Whole(value) => value,
            Data::Map(home, members) => {
                let held = members.into_iter().filter_map(|(key, data)| Some((key, data?.into())));
                Self::Map(home, Arc::new(held.collect()))
            }
            Data::List(home, mut list) => {
                let items = list.order.iter().map(|number| list.items[number].leave().into());
                Self::List(home, Arc::new(items.collect()))
            }
        }
    }
}

impl Data {
    fn leave(&mut self) -> Self {
        std::mem::replace(self, Value::Null.into())
    }

    fn open(&mut self) -> &mut Self {
        match self {
            Self::Whole(Value::Map(home, fields)) => {
                let members =
                    fields.iter().map(|(key, value)| (key.clone(), Some(value.clone().into())));
                *self = Self::Map(*home, members.collect());
            }
            Self::Whole(Value::List(home, items)) => {
                *self = Self::List(*home, List::new(items).into())
            }
            _ => {}
        }
        self
    }

    fn id(&self) -> Option<&str> {
        match self {
            Self::Whole(value) => value.id(),
            Self::Map(_, members) => match members.get("id")? {
                Some(Self::Whole(id)) => id.as_id(),
                _ => None,
            },
            Self::List(..) => None,
        }
    }

    fn is_scalar(&self) -> bool {
        matches!(self, Self::Whole(value) if value.is_scalar())
    }

    /// Whether what `keys` lead to is a scalar, if they lead to anything.
    fn probe(&self, keys: &[Str]) -> Option<bool> {
        match (self, keys) {
            (_, []) => Some(self.is_scalar()),
            (Self::Map(_, members), [key, rest @ ..]) => members.get(key)?.as_ref()?.probe(rest),
            (Self::Whole(value), _) => {
                keys.iter().try_fold(value, |value, key| value.get(key)).map(Value::is_scalar)
            }
            (Self::List(..), _) => None,
        }
    }

    /// The keys that lead to the member of an object that a reply calls `name`.
    pub fn locate(&mut self, name: &str) -> Option<Vec<Str>> {
        self.open();
        let Self::Map(_, members) = &*self else { return None };
        spellings(name, members.keys(), |keys| self.probe(keys))
    }

    /// The place of the member that `keys` lead to.
    fn member(&mut self, keys: &[Str]) -> Option<&mut Option<Self>> {
        let (Self::Map(_, members), [key, rest @ ..]) = (self.open(), keys) else { return None };
        let member = members.entry(key.clone()).or_default();
        if rest.is_empty() {
            return Some(member);
        }
        member.get_or_insert_with(|| Value::map(Fields::default()).into()).member(rest)
    }

    fn missing(&self, name: &str) -> Error {
        let members = if let Self::Map(_, members) = self { Some(members) } else { None };
        let held = members.into_iter().flatten().filter(|(_, member)| member.is_some());
        missing(name, held.map(|(key, _)| &**key))
    }

    /// What `name` stands for: a key, a list that is filed elsewhere, an item's id or its index.
    fn child(&mut self, name: &str) -> Result<&mut Self> {
        match (self.locate(name), self) {
            (_, Self::List(_, list)) => list.find(name).map(|number| &mut list.items[number]),
            (Some(keys), map) => map
                .member(&keys)
                .and_then(Option::as_mut)
                .ok_or_else(|| missing(name, [].into_iter())),
            (None, other) => Err(other.missing(name)),
        }
    }

    /// What `path` leads to. It may go on into JSON that is stored as a string.
    pub fn reach(&mut self, path: &[&str]) -> Result<&mut Self> {
        path.iter().try_fold(self, |data, name| {
            let child = data.child(name)?;
            if let Self::Whole(value) = child {
                *value = unpacked(value);
            }
            Ok(child)
        })
    }

    /// Takes the member `name` out.
    pub fn take(&mut self, name: &str) -> Result<Self> {
        if let Self::List(_, list) = self.open() {
            let number = list.find(name)?;
            list.order.remove(number);
            return Ok(list.items[number].leave());
        }
        let taken = self.locate(name).and_then(|keys| self.member(&keys)?.take());
        taken.ok_or_else(|| self.missing(name))
    }

    /// Puts `item` into a list, or into a map that files items by id.
    pub fn put(&mut self, item: Self, position: Position<&str>) -> Result<()> {
        if matches!(self, Self::Whole(Value::String(text)) if text.is_empty()) {
            *self = Value::list(Vec::new()).into();
        }
        let id = item.id().map(Str::from);
        let used = |id: &str| Err(invalid(format!("the id {id} is already used in that list")));
        match self.open() {
            Self::List(_, list) => {
                if let Some(id) = id.as_ref().filter(|id| list.by_id(id).is_some()) {
                    return used(id);
                }
                let (number, position) =
                    (list.items.len(), position.resolve(|name| list.find(name))?);
                list.items.push(item);
                list.order.insert(number, position);
                list.ids.extend(id.map(|id| (id, number)));
            }
            Self::Map(_, members) => {
                let id = id.ok_or_else(|| invalid("the new item needs an id"))?;
                if members.entry(id.clone()).or_default().replace(item).is_some() {
                    return used(&id);
                }
                position.resolve(|name| self.child(name).map(drop))?;
            }
            Self::Whole(_) => return Err(invalid("the path leads to no list")),
        }
        Ok(())
    }

    pub fn add_empty_list(&mut self, keys: &[Str]) {
        let is_filed = keys.last().is_some_and(|key| key.ends_with(BY_ID));
        let empty = if is_filed { Value::map(Fields::default()) } else { Value::list(Vec::new()) };
        if let Some(member) = self.member(keys) {
            member.get_or_insert(empty.into());
        }
    }

    /// Sets the members that `changes` names. Null removes one, an object changes only the members
    /// that it names in turn, and a list replaces the whole list.
    pub fn patch(&mut self, changes: &Fields) -> Result<()> {
        for (name, given) in changes {
            let keys = self.locate(name).unwrap_or_else(|| vec![name.clone()]);
            let member = self.member(&keys).ok_or_else(|| {
                invalid("attributes can be set only on an object; give the path of one item, as in \"points/p1\"")
            })?;
            match member {
                _ if *given == Value::Null => *member = None,
                Some(old) if !old.is_scalar() => {
                    let is_filed = keys.last().is_some_and(|key| key.ends_with(BY_ID));
                    old.patch_container(name, unpacked(given), is_filed)?;
                }
                _ => *member = Some(given.clone().into()),
            }
        }
        Ok(())
    }

    fn patch_container(&mut self, name: &str, given: Value, is_filed: bool) -> Result<()> {
        match (&given, self.open()) {
            (Value::Map(_, changes), Self::Map(..)) => self.patch(changes),
            (Value::Map(_, by_id), Self::List(..)) => {
                by_id.iter().try_for_each(|(id, changes)| match changes {
                    Value::Map(_, changes) => self.reach(&[id])?.patch(changes),
                    Value::Null => self.take(id).map(drop),
                    _ => Err(invalid(format!(
                        "{name} must be a list, or an object of changes to its items"
                    ))),
                })
            }
            (Value::List(_, items), Self::Map(_, members)) if is_filed => {
                members.clear();
                items.iter().try_for_each(|item| self.put(item.clone().into(), Position::Last))
            }
            _ => {
                *self = given.into();
                Ok(())
            }
        }
    }
}

/// The list or object that a string spells, or else the value itself.
fn unpacked(value: &Value) -> Value {
    value.as_str().and_then(Value::parse_container).unwrap_or_else(|| value.clone())
}

//! An element as one JSON object, whether it keeps a field as an attribute, as an entry or as the
//! JSON text of a child.

use std::collections::HashMap;
use std::sync::Arc;

use super::habits::Habits;
use super::merge::atoms;
use crate::Result;
use crate::context::invalid;
use crate::context::tree::{Child, Element, Fields, Home, Shape, Str, Value, layout, sort_fields};

/// The suffix of a map that files a list's items by their ids.
pub(super) const BY_ID: &str = "ById";

/// The map in which a record keeps its lists, where the document has no example.
pub(super) const LISTS_KEY: &str = "data";

/// The most fields of an object that a filed list is looked for in. A larger one is no record.
const MOST_HOLDERS: usize = 64;

/// Whether `child` is a field of its parent rather than an element in its own right.
pub(super) fn is_field(child: &Element) -> bool {
    match child.shape {
        Shape::Entry => true,
        Shape::Xml => child.attributes.is_empty() && child.plain_text().is_some(),
        _ => false,
    }
}

fn field_value(child: &Element) -> Value {
    match child.shape {
        Shape::Entry => child.children.first().and_then(Child::to_value),
        _ => child.data().or_else(|| Some(Value::from(&*child.plain_text()?))),
    }
    .unwrap_or(Value::Null)
}

/// The attributes of `element`, and those of its children that are fields.
pub(super) fn fields_of(element: &Element) -> Fields {
    let mut fields = Fields::default();
    let mut repeated = Vec::new();
    for child in element.blocks().filter(|child| is_field(child)) {
        repeated.extend(fields.insert(child.tag.clone(), field_value(child)).map(|_| &child.tag));
    }
    for tag in repeated {
        fields.swap_remove(tag);
    }
    fields.extend(element.attributes.clone());
    fields
}

/// The keys that lead from `fields` to what a reply or a profile calls `name`.
pub(super) fn locate(fields: &Fields, name: &str) -> Option<Vec<Str>> {
    spellings(name, fields.keys(), |keys| follow(fields, keys).map(Value::is_scalar))
}

fn follow<'a>(fields: &'a Fields, keys: &[Str]) -> Option<&'a Value> {
    keys[1..].iter().try_fold(fields.get(&keys[0])?, |value, key| value.get(key))
}

/// [`locate`] in an object with these `keys`. A list such as `points` may be inside `data`, or be
/// kept as `pointsById`, here or inside another map. `probe` says whether some keys lead to a scalar.
pub(super) fn spellings<'a>(
    name: &str,
    keys: impl Iterator<Item = &'a Str>,
    probe: impl Fn(&[Str]) -> Option<bool>,
) -> Option<Vec<Str>> {
    let found = |keys: &[Str]| probe(keys).map(|_| keys.to_vec());
    found(&[name.into()]).or_else(|| {
        let (filed, in_data) =
            (Str::from(name.to_owned() + BY_ID), [LISTS_KEY.into(), name.into()]);
        let mut holders = keys.take(MOST_HOLDERS);
        found(std::slice::from_ref(&filed))
            .or_else(|| (probe(&in_data) == Some(false)).then(|| in_data.into()))
            .or_else(|| holders.find_map(|holder| found(&[holder.clone(), filed.clone()])))
    })
}

/// The items of the list `name` in `fields`: `None` if there is no such list, and an error if what
/// stands in its place is no list.
pub(super) fn items_of(fields: &Fields, name: &str) -> Option<Result<Vec<Value>, ()>> {
    Some(match follow(fields, &locate(fields, name)?)? {
        Value::List(_, items) => Ok(items.to_vec()),
        Value::Map(_, items) if items.iter().all(|(key, item)| item.id() == Some(key)) => {
            Ok(items.values().cloned().collect())
        }
        Value::String(text) if text.is_empty() => Ok(Vec::new()),
        Value::String(text) => {
            Value::parse_container(text).and_then(|list| Some(list.as_list()?.to_vec())).ok_or(())
        }
        _ => Err(()),
    })
}

impl Habits<'_> {
    /// Sets these fields of `element`, or removes them, wherever the element keeps them.
    pub fn set<'v>(
        &self,
        element: &mut Element,
        fields: impl IntoIterator<Item = (&'v Str, Option<&'v Value>)>,
    ) -> Result<()> {
        let mut children: Vec<Option<Child>> = element.children.drain(..).map(Some).collect();
        let mut places = HashMap::new();
        for (at, child) in children.iter().enumerate().rev() {
            let child = child.as_ref().and_then(Child::as_element);
            let child =
                child.filter(|child| is_field(child) || matches!(element.shape, Shape::Map));
            places.extend(child.map(|child| (child.tag.clone(), at)));
        }
        for (name, given) in fields {
            let at = places.get(name).copied().filter(|_| !element.attributes.contains_key(name));
            let old = at.and_then(|at| children[at].take());
            let new = match given {
                Some(given) => {
                    self.set_one(element, name, given, old.as_ref().and_then(Child::as_element))?
                }
                None => element.attributes.swap_remove(name).and(None),
            };
            match at {
                Some(at) => children[at] = new,
                None => children.push(new),
            }
            // Messages name the element by its id, which must be first for that.
            if &**name == "id" {
                sort_fields(&mut element.attributes);
            }
        }
        sort_fields(&mut element.attributes);
        element.children = children.into_iter().flatten().collect();
        Ok(())
    }

    /// Sets the attribute `name`, or gives the child that holds the field in place of `old_child`.
    fn set_one(
        &self,
        element: &mut Element,
        name: &Str,
        given: &Value,
        old_child: Option<&Arc<Element>>,
    ) -> Result<Option<Child>> {
        Ok(match element.shape {
            Shape::Record { .. } if &**name == "type" && !element.attributes.contains_key(name) => {
                element.tag = given.text().into();
                None
            }
            Shape::Xml | Shape::Fragment
                if old_child.is_some() || self.is_list(element, name, given) =>
            {
                let blank = || Element::new(name.clone(), Shape::Xml, Home::New, Vec::new());
                let child = old_child.map_or_else(blank, |child| Element::clone(child));
                Some(Child::Element(self.with_content(&child, given)?.into()))
            }
            Shape::Map if old_child.is_some_and(|child| !is_field(child)) => {
                return Err(invalid(format!(
                    "{name} in {} holds elements; change those by their ids",
                    element.label()
                )));
            }
            Shape::Map | Shape::Record { .. } | Shape::Xml | Shape::Fragment => {
                let old = element
                    .attributes
                    .get(name)
                    .cloned()
                    .or_else(|| old_child.map(|child| field_value(child)));
                let value = self.field(element, name, given, old.as_ref())?;
                let is_entry = match element.shape {
                    Shape::Record { .. } => !value.is_scalar(),
                    ref shape => matches!(shape, Shape::Map),
                };
                if is_entry {
                    element.attributes.swap_remove(name);
                } else {
                    element.attributes.insert(name.clone(), value.clone());
                }
                is_entry.then(|| layout::entry(name, &value))
            }
            Shape::List | Shape::Ordered | Shape::Entry => {
                return Err(invalid(format!(
                    "{} cannot have the attribute {name}",
                    element.label()
                )));
            }
        })
    }

    /// Whether XML elements of this type keep the field `name` as a child.
    fn is_list(&self, element: &Element, name: &str, given: &Value) -> bool {
        let is_declared =
            self.profile.kind(&element.tag).is_some_and(|kind| kind.lists.contains_key(name));
        let is_usual =
            self.vocabulary.tags.get(name).is_some_and(|parents| parents.contains(&element.tag));
        let has_records =
            given.as_list().is_some_and(|items| items.iter().any(|item| item.id().is_some()));
        let is_attribute =
            element.attributes.contains_key(name) || self.example(&element.tag, name).is_some();
        is_declared || (!is_attribute && (is_usual || has_records))
    }

    /// `element` with `given` as its whole content: its data, or its text.
    pub fn with_content(&self, element: &Element, given: &Value) -> Result<Element> {
        let parsed = given.as_str().and_then(Value::parse_container);
        let data = parsed.as_ref().or(Some(given).filter(|given| !given.is_scalar()));
        let stored = self.data_of(element);
        if let Some(kind) = stored
            .as_ref()
            .and_then(Value::kind)
            .filter(|&kind| data.and_then(Value::kind) != Some(kind))
        {
            return Err(invalid(format!("the content of {} must be {kind}", element.label())));
        }
        if let [Child::Data(old)] = &element.children[..] {
            return Ok(element.with_data(self.field(element, &element.tag, given, Some(old))?));
        }
        let example = self.data_of_first(&element.tag);
        let old = element.data();
        match data.filter(|_| {
            given.as_str().is_none() || stored.is_some() || (old.is_none() && example.is_some())
        }) {
            Some(data) if old.as_ref() == Some(data) => Ok(element.clone()),
            Some(data) => Ok(element.with_data(self.conform(data, old.as_ref(), example)?)),
            None if !element.is_inline()
                && element.elements().any(|child| !child.children.is_empty()) =>
            {
                Err(invalid(format!(
                    "{} holds elements and no text; change one of those",
                    element.label()
                )))
            }
            None => {
                self.check_plain(&given.text(), &element.children)?;
                Ok(element.with_children(atoms::retext(&element.children, &given.text())))
            }
        }
    }

    /// An empty element to go into `parent`.
    pub fn blank(&self, tag: Str, parent: &Element) -> Element {
        if matches!(parent.shape, Shape::Xml | Shape::Fragment | Shape::Entry) {
            return Element::new(tag, Shape::Xml, Home::New, Vec::new());
        }
        let sibling: Option<&Arc<Element>> = parent.elements().find(|sibling| !sibling.is_named());
        let home = sibling.map(|sibling| sibling.home).filter(|home| *home == Home::Plain);
        let shape =
            sibling.map_or(Shape::Record { lacks_id: false }, |sibling| sibling.shape.clone());
        Element::new(tag, shape, home.unwrap_or_default(), Vec::new())
    }
}

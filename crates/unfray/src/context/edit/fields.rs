//! An element as one JSON object, whether it keeps a field as an attribute, as an entry or as the
//! JSON text of a child.

use std::sync::Arc;

use super::habits::Habits;
use super::merge::inline;
use crate::Result;
use crate::context::invalid;
use crate::context::tree::{
    Child, Element, Fields, Home, Shape, Str, Value, attribute_order, layout,
};

/// The suffix of a map that files a list's items by their ids.
pub(super) const BY_ID: &str = "ById";

/// Whether `child` is a field of its parent rather than an element in its own right.
fn is_field(child: &Element) -> bool {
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

/// The keys that lead from `fields` to what a reply or a profile calls `name`. A list such as
/// `points` may be kept as `pointsById`, and either may be inside another map, such as `data`.
pub(super) fn locate(fields: &Fields, name: &str) -> Option<Vec<Str>> {
    let filed = format!("{name}{BY_ID}");
    let key_in =
        |fields: &Fields, name: &str| fields.get_key_value(name).map(|(key, _)| key.clone());
    key_in(fields, name).or_else(|| key_in(fields, &filed)).map(|key| vec![key]).or_else(|| {
        fields.iter().find_map(|(outer, value)| {
            let inner = value.as_map()?;
            let list = key_in(inner, name).filter(|key| !inner[key].is_scalar());
            Some(vec![outer.clone(), list.or_else(|| key_in(inner, &filed))?])
        })
    })
}

/// The items of the list `name` in `fields`: `None` if there is no such list, and an error if what
/// stands in its place is no list.
pub(super) fn items_of(fields: &Fields, name: &str) -> Option<Result<Vec<Value>, ()>> {
    let path = locate(fields, name)?;
    let list = path[1..].iter().try_fold(&fields[&path[0]], |value, key| value.get(key))?;
    Some(match list {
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
    /// Sets the field `name` of `element`, or removes it, wherever the element keeps it.
    pub fn set(&self, element: &mut Element, name: &Str, given: Option<&Value>) -> Result<()> {
        let is_child = |child: &Child| {
            child.as_element().is_some_and(|child| child.tag == *name && is_field(child))
        };
        let at = element
            .children
            .iter()
            .position(is_child)
            .filter(|_| !element.attributes.contains_key(name));
        let Some(given) = given else {
            element.attributes.shift_remove(name);
            at.map(|at| element.children.remove(at));
            return Ok(());
        };
        let old_child = at.and_then(|at| element.children[at].as_element());
        let child = match element.shape {
            Shape::Record { .. } if &**name == "type" && !element.attributes.contains_key(name) => {
                element.tag = given.text().into();
                return Ok(());
            }
            Shape::Xml | Shape::Fragment
                if old_child.is_some() || self.is_list(element, name, given) =>
            {
                let blank = || Element::new(name.clone(), Shape::Xml, Home::New, Vec::new());
                let child = old_child.map_or_else(blank, |child| Element::clone(child));
                Some(Child::Element(self.with_content(&child, given)?.into()))
            }
            Shape::Map if element.child(name).is_some_and(|child| !is_field(child)) => {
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
                    element.attributes.shift_remove(name);
                } else {
                    element.attributes.insert_sorted_by(
                        name.clone(),
                        value.clone(),
                        |a, _, b, _| attribute_order(a, b),
                    );
                }
                is_entry.then(|| layout::entry(name, &value))
            }
            Shape::List | Shape::Ordered | Shape::Entry => {
                return Err(invalid(format!(
                    "{} cannot have the attribute {name}",
                    element.label()
                )));
            }
        };
        match (at, child) {
            (Some(at), Some(child)) => element.children[at] = child,
            (Some(at), None) => _ = element.children.remove(at),
            (None, child) => element.children.extend(child),
        }
        Ok(())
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
        let example = self.elements.get(&*element.tag).and_then(|example| self.data_of(example));
        let old = element.data();
        match data.filter(|_| {
            given.as_str().is_none() || stored.is_some() || (old.is_none() && example.is_some())
        }) {
            Some(data) if old.as_ref() == Some(data) => Ok(element.clone()),
            Some(data) => {
                Ok(element.with_data(self.conform(data, old.as_ref(), example.as_ref())?))
            }
            None if !element.is_inline()
                && element.elements().any(|child| !child.children.is_empty()) =>
            {
                Err(invalid(format!(
                    "{} holds elements and no text; change one of those",
                    element.label()
                )))
            }
            None => Ok(element.with_children(inline::retext(&element.children, &given.text()))),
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

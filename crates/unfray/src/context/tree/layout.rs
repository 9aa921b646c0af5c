//! Between a document's roots and one tree of elements, so that the XML layout, the map layout and
//! any other document are shown and edited by the same code.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Child, Element, Fields, Home, Shape, Str, Value, sort_fields};
use crate::context::profile::{Layout, RootType};

/// The tag of the element that holds the whole document.
pub(crate) const ROOT_TAG: &str = "model";

/// The tag of a record that has no `type`.
const UNTYPED: &str = "item";

impl Layout {
    /// The map that holds the document's parts: the roots, or the one root that holds all else.
    fn parts<'a>(&self, roots: &'a Fields) -> (Option<&'a Str>, &'a Fields) {
        let sole = roots.first().filter(|_| roots.len() == 1);
        match sole.and_then(|(name, root)| Some((name, root.as_map()?))) {
            Some((name, parts)) if self.ordered(parts).is_some() => (Some(name), parts),
            _ => (None, roots),
        }
    }

    /// Gives the roots that are empty or were never written to the `types` that the app knows.
    pub(in crate::context) fn declare<'a>(
        &self,
        roots: &mut Fields,
        types: impl Iterator<Item = (&'a str, RootType)>,
    ) {
        let is_wrapped = self.parts(roots).0.is_some();
        let is_empty = |root: &Value| match root {
            Value::List(_, items) => items.is_empty(),
            Value::Map(_, fields) => fields.is_empty(),
            Value::Text(text) => text.runs.is_empty() && text.attributes.is_empty(),
            Value::Xml(xml) => xml.children.is_empty() && xml.attributes.is_empty(),
            _ => false,
        };
        for (name, kind) in types {
            if roots.get(name).map_or(!is_wrapped, is_empty) {
                roots.insert_sorted(name.into(), empty_root(kind));
            }
        }
    }

    /// The order and the records of the map layout, if `fields` has them.
    fn ordered<'a>(&self, fields: &'a Fields) -> Option<(&'a [Value], &'a Fields)> {
        let order = fields.get(&*self.order)?.as_list()?;
        let records = fields.get(&*self.records)?.as_map()?;
        let is_record = |(key, record): (&Str, &Value)| {
            record
                .as_map()
                .is_some_and(|fields| fields.get("id").is_none_or(|id| id.as_id() == Some(key)))
        };
        (records.iter().all(is_record) && !fields.contains_key(&*self.elements))
            .then_some((order, records))
    }

    /// The app's own state. In a document of elements it is no content: it is shown as part of
    /// the build state.
    pub(in crate::context) fn state<'a>(&self, roots: &'a Fields) -> Option<&'a Value> {
        let (_, parts) = self.parts(roots);
        let has_elements = is_xml(parts) || self.ordered(parts).is_some();
        parts.get(self.state.as_deref()?).filter(|state| has_elements && state.as_map().is_some())
    }

    /// The document as one element.
    pub(in crate::context) fn outline(&self, roots: &Fields) -> Arc<Element> {
        let (_, parts) = self.parts(roots);
        let mut shown = parts.clone();
        if self.state(roots).is_some() {
            shown.retain(|name, _| Some(&**name) != self.state.as_deref());
        }
        let mut sections = self.entries(&shown, true);
        sections
            .sort_by_key(|section| section.as_element().is_none_or(|meta| *meta.tag != self.meta));
        Element::new(ROOT_TAG.into(), Shape::Map, Home::New, sections).into()
    }

    fn entries(&self, fields: &Fields, are_sections: bool) -> Vec<Child> {
        let ordered = self.ordered(fields);
        let part = |(key, value): (&Str, &Value)| match ordered {
            Some(_) if **key == self.order => None,
            Some((order, records)) if **key == self.records => {
                let ids =
                    order.iter().filter_map(Value::as_id).chain(records.keys().map(|id| &**id));
                let mut seen = HashSet::new();
                // Concurrent moves repeat an id, and concurrent deletes leave either half behind.
                let filed =
                    ids.filter(|id| seen.insert(*id)).filter_map(|id| records.get_key_value(id));
                let children = filed.map(|(id, value)| record(value, Some(id))).collect();
                Some(child(Element::new(
                    (*self.elements).into(),
                    Shape::Ordered,
                    value.home(),
                    children,
                )))
            }
            _ if are_sections && **key == self.meta => Some(match value {
                Value::Map(home, fields) => {
                    let children = fields.iter().map(|(key, value)| entry(key, value)).collect();
                    child(Element::new(key.clone(), Shape::Map, *home, children))
                }
                other => entry(key, other),
            }),
            _ if !are_sections && value.id() == Some(key) => Some(record(value, None)),
            _ => Some(self.part(key, value, are_sections)),
        };
        fields.iter().filter_map(part).collect()
    }

    fn part(&self, key: &Str, value: &Value, is_section: bool) -> Child {
        let (shape, children) = match value {
            Value::Xml(fragment) if matches!(fragment.shape, Shape::Fragment) => {
                return child(Element { tag: key.clone(), ..Element::clone(fragment) });
            }
            Value::List(_, items) if holds_elements(value) => {
                (Shape::List, items.iter().map(|item| record(item, None)).collect())
            }
            Value::Map(_, fields) if is_section || holds_elements(value) => {
                (Shape::Map, self.entries(fields, false))
            }
            _ => return entry(key, value),
        };
        child(Element::new(key.clone(), shape, value.home(), children))
    }

    /// The roots that `outline`, an edited outline of `roots`, stands for.
    pub(in crate::context) fn roots(
        &self,
        outline: &Element,
        state: Option<Value>,
        roots: &Fields,
    ) -> Fields {
        let (wrapper, before) = self.parts(roots);
        let mut parts = self.fields(outline, Some(before));
        parts.extend(self.state.as_deref().map(Str::from).zip(state));
        match wrapper {
            Some(name) => Fields::from_iter([(name.clone(), Value::Map(Home::New, parts.into()))]),
            None => parts,
        }
    }

    fn fields(&self, map: &Element, before: Option<&Fields>) -> Fields {
        let mut fields = Fields::default();
        for part in map.elements() {
            if let Shape::Ordered = part.shape {
                let order = before.and_then(|before| self.order_of(part, before));
                fields.extend(order.map(|order| ((*self.order).into(), order)));
                let records = Value::Map(part.home, self.fields(part, None).into());
                fields.insert((*self.records).into(), records);
            } else {
                let key = if part.is_named() { part.tag.clone() } else { part.name() };
                let value = self.value(part, before.and_then(|before| before.get(&key)));
                fields.insert(key, value);
            }
        }
        fields
    }

    fn value(&self, element: &Element, before: Option<&Value>) -> Value {
        match element.shape {
            Shape::Xml | Shape::Fragment => Value::Xml(element.clone().into()),
            Shape::Entry => element.children.first().and_then(Child::to_value).unwrap_or("".into()),
            Shape::Map | Shape::Ordered => Value::Map(
                element.home,
                self.fields(element, before.and_then(Value::as_map)).into(),
            ),
            Shape::List => {
                let items = element.elements().map(|item| self.value(item, None));
                Value::List(element.home, Arc::new(items.collect()))
            }
            Shape::Record { lacks_id } => {
                let mut fields = element.attributes.clone();
                fields.retain(|name, _| !(lacks_id && &**name == "id"));
                if &*element.tag != UNTYPED {
                    fields.insert("type".into(), Value::String(element.tag.clone()));
                }
                fields.extend(self.fields(element, None));
                Value::Map(element.home, fields.into())
            }
        }
    }

    /// The array that puts the records of `list` in order. What the array held but the outline did
    /// not show (a repeated or stray id) stays until an edit changes the order.
    fn order_of(&self, list: &Element, before: &Fields) -> Option<Value> {
        let (order, records) = self.ordered(before)?;
        let mut seen = HashSet::new();
        let listed = order
            .iter()
            .filter(|id| id.as_id().is_some_and(|id| records.contains_key(id) && seen.insert(id)));
        let listed: Vec<_> = listed.collect();
        let mut ids: Vec<_> =
            list.elements().filter_map(|record| record.attributes.get("id")).collect();
        let is_unlisted = |id: &str| records.contains_key(id) && !seen.contains(id);
        while ids.pop_if(|id| id.as_id().is_some_and(is_unlisted)).is_some() {}
        let array = &before[&*self.order];
        Some(if ids == listed {
            array.clone()
        } else {
            Value::List(array.home(), Arc::new(ids.into_iter().cloned().collect()))
        })
    }
}

fn empty_root(kind: RootType) -> Value {
    match kind {
        RootType::Array => Value::List(Home::New, Arc::default()),
        RootType::Map => Value::Map(Home::New, Arc::default()),
        RootType::Text => Value::Text(Arc::default()),
        RootType::Xml => {
            Value::Xml(Element::new("".into(), Shape::Fragment, Home::New, Vec::new()).into())
        }
    }
}

/// Whether one of the roots is an XML fragment.
pub(crate) fn is_xml(roots: &Fields) -> bool {
    roots.values().any(|root| matches!(root, Value::Xml(_)))
}

/// Whether a shared type holds things that are worth a tag of their own. Others are shown as JSON.
fn holds_elements(value: &Value) -> bool {
    let is_record = |item: &Value| {
        item.as_map().is_some() && (item.id().is_some() || item.home() != Home::Plain)
    };
    match value {
        Value::List(Home::Plain, _) | Value::Map(Home::Plain, _) => false,
        Value::List(_, items) => !items.is_empty() && items.iter().all(is_record),
        Value::Map(_, fields) => {
            fields.iter().any(|(key, value)| value.id() == Some(key) || holds_elements(value))
        }
        Value::Xml(_) => true,
        _ => false,
    }
}

fn child(element: Element) -> Child {
    Child::Element(element.into())
}

/// One value of a map, under its key.
pub(crate) fn entry(key: &Str, value: &Value) -> Child {
    child(Element::new(
        key.clone(),
        Shape::Entry,
        Home::New,
        vec![Child::from_value(value.clone())],
    ))
}

fn record(value: &Value, key: Option<&Str>) -> Child {
    let mut record = Element { tag: UNTYPED.into(), home: value.home(), ..Element::default() };
    for (name, field) in value.as_map().into_iter().flatten() {
        match field {
            Value::String(tag) if &**name == "type" && !["", UNTYPED].contains(&&**tag) => {
                record.tag = tag.clone();
            }
            _ if field.is_scalar() => _ = record.attributes.insert(name.clone(), field.clone()),
            _ => record.children.push(entry(name, field)),
        }
    }
    let missing_id = key.filter(|_| value.get("id").is_none());
    record.shape = Shape::Record { lacks_id: missing_id.is_some() };
    record.attributes.extend(missing_id.map(|id| ("id".into(), Value::String(id.clone()))));
    sort_fields(&mut record.attributes);
    child(record)
}

//! An element's data while changes are made to it. It is read once and stored once, so that each
//! change costs only what it touches.

use super::patch::Data;
use crate::Result;
use crate::context::edit::fields::{BY_ID, LISTS_KEY, fields_of, locate};
use crate::context::edit::habits::Habits;
use crate::context::invalid;
use crate::context::tree::{Element, Fields, Shape, Str, Value};

pub(super) struct Opened<'a> {
    habits: &'a Habits<'a>,
    /// The element's own JSON, or else the object of its fields.
    pub data: Data,
    /// The fields as they were, unless `data` is the element's own JSON.
    fields: Option<Fields>,
    tag: Str,
    is_xml: bool,
    has_type: bool,
}

impl<'a> Opened<'a> {
    pub fn new(habits: &'a Habits<'a>, element: &Element) -> Self {
        let own = element.data();
        let fields = own.is_none().then(|| fields_of(element));
        Self {
            habits,
            data: own.unwrap_or_else(|| Value::map(fields.clone().unwrap_or_default())).into(),
            fields,
            tag: element.tag.clone(),
            is_xml: matches!(element.shape, Shape::Xml),
            has_type: element.attributes.contains_key("type"),
        }
    }

    /// Whether the element's content is JSON.
    pub fn holds_json(&self) -> bool {
        self.fields.is_none()
    }

    /// Sets the fields that `given` names.
    pub fn set(&mut self, given: &Fields) -> Result<()> {
        let mut given = given.clone();
        if !self.has_type && given.get("type").and_then(Value::as_str) == Some(&self.tag) {
            given.shift_remove("type");
        }
        let is_list = |value: &Value| {
            value.as_list().is_some() || value.as_str().is_some_and(|text| text.starts_with('['))
        };
        given.iter().filter(|(_, value)| is_list(value)).for_each(|(name, _)| self.make_list(name));
        self.data.patch(&given)
    }

    /// Makes the list `name`, if such elements have it and this one does not.
    pub fn make_list(&mut self, name: &str) {
        if !self.holds_json()
            && self.data.locate(name).is_none()
            && let Some(keys) = self.usual_place(name)
        {
            self.data.add_empty_list(&keys);
        }
    }

    /// Where elements like this one keep the list `name`.
    fn usual_place(&self, name: &str) -> Option<Vec<Str>> {
        let example = self.habits.fields_of_first(&self.tag).and_then(|first| locate(first, name));
        let kind = self.habits.profile.kind(&self.tag);
        let is_declared = kind.is_some_and(|kind| kind.lists.contains_key(name));
        let by_profile = if self.is_xml {
            vec![name.into()]
        } else {
            vec![LISTS_KEY.into(), format!("{name}{BY_ID}").into()]
        };
        let is_filed = |keys: &Vec<Str>| is_declared || keys.len() > 1 || keys[0].ends_with(BY_ID);
        example.filter(is_filed).or(is_declared.then_some(by_profile))
    }

    /// `element` with the changes, stored as the document stores their like.
    pub fn close(self, mut element: Element) -> Result<Element> {
        let data = Value::from(self.data);
        let Some(old) = self.fields else { return self.habits.with_content(&element, &data) };
        let new = data.as_map().ok_or_else(|| invalid("the path must name a field"))?;
        let removed = old.keys().filter(|name| !new.contains_key(*name)).map(|name| (name, None));
        let changed = new.iter().filter(|(name, value)| old.get(*name) != Some(value));
        self.habits
            .set(&mut element, removed.chain(changed.map(|(name, value)| (name, Some(value)))))?;
        Ok(element)
    }
}

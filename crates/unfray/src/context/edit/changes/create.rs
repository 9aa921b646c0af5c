//! An element from the JSON that describes it.

use super::opened::Opened;
use crate::Result;
use crate::context::edit::fields::BY_ID;
use crate::context::edit::habits::Habits;
use crate::context::invalid;
use crate::context::tree::{Child, Element, Fields, Shape, Str, Value};

impl Habits<'_> {
    /// The new element that `feature` describes, to go into `parent`.
    pub(super) fn create(&self, feature: &Value, parent: &Element) -> Result<Element> {
        let mut fields =
            feature.as_map().ok_or_else(|| invalid("a new element must be an object"))?.clone();
        let tag = fields
            .shift_remove("type")
            .and_then(|tag| Some(Str::from(tag.as_str()?)))
            .filter(|tag| !tag.is_empty());
        let mut element = self.blank(tag.clone().unwrap_or_else(|| "item".into()), parent);
        let is_xml = matches!(element.shape, Shape::Xml);
        if is_xml && tag.is_none() {
            return Err(invalid("a new element needs a type"));
        }
        let mut take = |key: &str, is_ours: &dyn Fn(&Value) -> bool| {
            let is_a_field = self.example(&element.tag, key).is_some()
                || self.profile.rule(&element.tag, key).is_some();
            (!is_a_field && fields.get(key).is_some_and(is_ours))
                .then(|| fields.shift_remove(key))?
        };
        let grouped =
            ["attributes", "children"].map(|key| take(key, &|value| value.as_map().is_some()));
        let children = take("children", &|value| is_xml && value.as_list().is_some());
        let text = take("text", &|_| is_xml);
        fields.extend(grouped.iter().flatten().filter_map(Value::as_map).flat_map(Fields::clone));

        let declared =
            self.profile.kind(&element.tag).into_iter().flat_map(|kind| kind.lists.keys());
        let mut opened = Opened::new(self, &element);
        declared.for_each(|list| opened.make_list(list));
        self.filed_lists(&element.tag).iter().for_each(|list| opened.make_list(list));
        opened.set(&fields)?;
        element = opened.close(element)?;
        // Structured outputs fill in every key, so a null is kept only where the document has its like.
        let nulls =
            fields.iter().filter(|(name, value)| **value == Value::Null && self.is_nullable(name));
        self.set(&mut element, nulls.map(|(name, null)| (name, Some(null))))?;
        if let Some(text) = text {
            element = self.with_text(element, &text)?;
        }
        let children = children.iter().filter_map(Value::as_list).flatten();
        let children = children.map(|child| self.create(child, &element));
        let children: Vec<Element> = children.collect::<Result<_>>()?;
        // A list that is given as a child takes the place of the empty one.
        element.children.retain(|old| {
            old.as_element().is_none_or(|old| {
                old.plain_text().as_deref() != Some("[]")
                    || children.iter().all(|child| child.tag != old.tag)
            })
        });
        element.children.extend(children.into_iter().map(|child| Child::Element(child.into())));
        Ok(element)
    }

    pub(super) fn with_text(&self, mut element: Element, text: &Value) -> Result<Element> {
        if matches!(element.shape, Shape::Xml | Shape::Entry) {
            return self.with_content(&element, text);
        }
        self.set(&mut element, [(&"text".into(), Some(text))])?;
        Ok(element)
    }

    /// The lists that the first element of this type files by id.
    fn filed_lists(&self, tag: &str) -> Vec<&str> {
        let Some(example) = self.fields_of_first(tag) else { return Vec::new() };
        let inner = example.values().filter_map(Value::as_map).flat_map(Fields::keys);
        example.keys().chain(inner).filter_map(|key| key.strip_suffix(BY_ID)).collect()
    }
}

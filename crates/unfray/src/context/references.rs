//! Which attributes point at other elements.

use std::collections::HashMap;

use super::Profile;
use super::profile::Type;
use super::tree::{Element, Index, Shape, Str, Value};

/// One pointer at an element: its id, or `part:id:selector` for a part of it, such as a face.
pub(super) struct Reference<'a> {
    pub id: &'a str,
    pub part: Option<&'a str>,
}

impl<'a> Reference<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.splitn(3, ':').collect::<Vec<_>>()[..] {
            [part, id, _] => Self { id, part: Some(part) },
            _ => Self { id: text, part: None },
        }
    }
}

/// The references that a value spells: separated by commas, in a list, or under the key `ref`.
pub(super) fn spelt_in(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) | Value::Number(text) => {
            text.split(',').map(str::trim).filter(|text| !text.is_empty()).collect()
        }
        Value::List(_, items) => items.iter().flat_map(spelt_in).collect(),
        other => other.get("ref").map(spelt_in).unwrap_or_default(),
    }
}

/// For each tag, the attributes that refer to elements.
pub(super) struct References(HashMap<Str, Vec<Str>>);

impl References {
    /// As the profile says; or, if it lists no elements, as the document shows.
    pub fn new(profile: &Profile, index: &Index) -> Self {
        if !profile.is_strict() {
            return Self::infer(index);
        }
        let declared = profile.spec.elements.iter().map(|(tag, kind)| {
            let rules = kind.attributes.iter().chain(&profile.spec.attributes);
            let pointing =
                rules.filter(|(_, rule)| rule.r#type == Type::Reference && rule.within.is_empty());
            (tag.as_str().into(), pointing.map(|(name, _)| name.as_str().into()).collect())
        });
        Self(declared.collect())
    }

    /// An attribute is a reference if at least half of its values name other elements. Numbers do
    /// not count, because a quantity can equal an id by chance.
    fn infer(index: &Index) -> Self {
        let mut votes = HashMap::<(&Str, &Str), isize>::new();
        for element in &index.elements {
            let entries = element.elements().filter(|child| matches!(child.shape, Shape::Entry));
            let entries = entries.filter(|_| !element.is_named()).filter_map(|entry| match &entry
                .children[..]
            {
                [super::tree::Child::Data(value)] => Some((&entry.tag, value)),
                _ => None,
            });
            for (name, value) in element.attributes.iter().chain(entries) {
                let is_label = ["id", "name", "title", "label", "text"].contains(&&**name);
                let Some(first) = spelt_in(value).into_iter().next().filter(|_| !is_label) else {
                    continue;
                };
                let id = Reference::parse(first).id;
                let points = Some(id) != element.id()
                    && index.by_id(id).is_some()
                    && id.parse::<f64>().is_err();
                *votes.entry((&element.tag, name)).or_default() += if points { 1 } else { -1 };
            }
        }
        let mut pointing = HashMap::<Str, Vec<Str>>::new();
        for ((tag, name), _) in votes.into_iter().filter(|&(_, balance)| balance >= 0) {
            pointing.entry(tag.clone()).or_default().push(name.clone());
        }
        pointing.values_mut().for_each(|names| names.sort());
        Self(pointing)
    }

    /// The attributes of `element` that refer to elements, with their values.
    pub fn of(&self, element: &Element) -> impl Iterator<Item = (&Str, Value)> {
        let names = self.0.get(&element.tag).into_iter().flatten();
        names.filter_map(|name| Some((name, element.field(name)?)))
    }
}

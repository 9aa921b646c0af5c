//! Which attributes point at other elements.

use super::profile::Type;
use super::tree::{Child, Element, Index, Shape, Str, Value};
use super::{HashMap, HashSet, Profile};

/// One pointer at an element: its id, or `part:id:selector` for a part of it, such as a face.
pub(super) struct Reference<'a> {
    pub id: &'a str,
    pub part: Option<&'a str>,
}

impl<'a> Reference<'a> {
    pub fn parse(text: &'a str) -> Self {
        match text.split_once(':').and_then(|(part, rest)| Some((part, rest.split_once(':')?.0))) {
            Some((part, id)) => Self { id, part: Some(part) },
            None => Self { id: text, part: None },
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
pub(super) struct References(HashMap<Str, HashSet<Str>>);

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
        let mut votes = HashMap::<(&Str, &Str), isize>::default();
        for element in &index.elements {
            for (name, value) in fields(element) {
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
        let mut pointing = HashMap::<Str, HashSet<Str>>::default();
        for ((tag, name), _) in votes.into_iter().filter(|&(_, balance)| balance >= 0) {
            pointing.entry(tag.clone()).or_default().insert(name.clone());
        }
        Self(pointing)
    }

    /// The attributes of `element` that refer to elements, with their values.
    pub fn of<'a>(&'a self, element: &'a Element) -> impl Iterator<Item = (&'a Str, &'a Value)> {
        let names = self.0.get(&element.tag).into_iter();
        names.flat_map(|names| fields(element).filter(|(name, _)| names.contains(*name)))
    }
}

/// The attributes, and what a record holds as entries because it is no scalar.
fn fields(element: &Element) -> impl Iterator<Item = (&Str, &Value)> {
    let entries = element
        .elements()
        .filter(|child| matches!(child.shape, Shape::Entry) && !element.is_named());
    element.attributes.iter().chain(entries.filter_map(|entry| match &entry.children[..] {
        [Child::Data(value)] => Some((&entry.tag, value)),
        _ => None,
    }))
}

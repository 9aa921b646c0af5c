//! How a document stores its values. A reply spells everything as text or plain JSON, and the app
//! expects a number where it keeps numbers and a `Y.Map` where it keeps those.

use std::cell::OnceCell;
use std::sync::{Arc, LazyLock};

use super::fields::fields_of;
use super::merge::{atoms, data};
use crate::Result;
use crate::context::diff::{hunks, kept};
use crate::context::profile::{Rule, Type};
use crate::context::references::Reference;
use crate::context::tree::{Child, Element, Fields, Home, Shape, Str, Text, Value};
use crate::context::xml::Vocabulary;
use crate::context::{HashMap, HashSet, Profile, invalid, shorten};

/// An empty `Y.Text` and an empty `Y.XmlText`: the examples of fields that are shared text.
static SHARED_TEXTS: LazyLock<[Value; 2]> = LazyLock::new(|| {
    [false, true].map(|is_xml| Value::Text(Text { is_xml, ..Text::default() }.into()))
});

pub(super) struct Habits<'a> {
    pub profile: &'a Profile,
    pub vocabulary: Vocabulary,
    /// For each tag, its first element.
    firsts: HashMap<&'a str, First<'a>>,
    /// For each name of a field, its first value under each tag.
    fields: HashMap<&'a str, indexmap::IndexMap<&'a str, &'a Value, foldhash::fast::RandomState>>,
    /// The attributes that are null somewhere.
    nullable: HashSet<&'a str>,
    /// The tags that somewhere hold text which cannot be JSON.
    prose: HashSet<&'a str>,
}

/// The element that others of its type are made like. What it holds is read once, if at all.
struct First<'a> {
    element: &'a Element,
    fields: OnceCell<Fields>,
    data: OnceCell<Option<Value>>,
}

impl<'a> Habits<'a> {
    pub fn new(profile: &'a Profile, outline: &'a Element) -> Self {
        let mut habits = Self {
            profile,
            vocabulary: Vocabulary::default(),
            firsts: HashMap::default(),
            fields: HashMap::default(),
            nullable: HashSet::default(),
            prose: HashSet::default(),
        };
        for (tag, kind) in &profile.spec.elements {
            let names = [tag].into_iter().chain(kind.lists.keys());
            habits
                .vocabulary
                .tags
                .extend(names.map(|name| (name.as_str().into(), HashSet::default())));
        }
        habits.learn(outline);
        habits
    }

    fn learn(&mut self, element: &'a Element) {
        let (fields, data) = Default::default();
        self.firsts.entry(&element.tag).or_insert(First { element, fields, data });
        for (name, value) in &element.attributes {
            self.learn_field(&element.tag, name, value);
        }
        for child in &element.children {
            match child {
                Child::Element(child) => {
                    self.vocabulary
                        .tags
                        .entry(child.tag.clone())
                        .or_default()
                        .insert(element.tag.clone());
                    match (&child.shape, &child.children[..]) {
                        (Shape::Entry, [Child::Data(value)]) => {
                            self.learn_field(&element.tag, &child.tag, value);
                        }
                        (Shape::Entry, [Child::Text(text)]) => {
                            let example = &SHARED_TEXTS[usize::from(text.is_xml)];
                            self.learn_field(&element.tag, &child.tag, example);
                        }
                        _ => {}
                    }
                    self.learn(child);
                }
                Child::Text(text) => {
                    self.vocabulary.text_holders.insert(element.tag.clone());
                    let start = text.runs.first().and_then(|run| run.content.as_str());
                    if start.is_some_and(|start| !start.trim_start().starts_with(['[', '{'])) {
                        self.prose.insert(&element.tag);
                    }
                    for (name, value) in text.runs.iter().flat_map(|run| &run.marks) {
                        self.vocabulary.marks.entry(name.clone()).or_insert_with(|| value.clone());
                    }
                }
                _ => {}
            }
        }
    }

    fn learn_field(&mut self, tag: &'a str, name: &'a str, value: &'a Value) {
        if *value == Value::Null {
            self.nullable.insert(name);
        } else {
            self.fields.entry(name).or_default().entry(tag).or_insert(value);
        }
    }

    /// The list or object that `element` is there to hold. JSON in a paragraph, in a block of code
    /// or in a shared text of several lines is only text that happens to be JSON.
    pub fn data_of(&self, element: &Element) -> Option<Value> {
        let is_bare = matches!(element.shape, Shape::Xml) && element.attributes.is_empty();
        let is_data = match element.children.first()? {
            Child::Data(_) => true,
            _ => {
                !self.prose.contains(&*element.tag)
                    && (is_bare || !element.plain_text()?.contains('\n'))
            }
        };
        element.data().filter(|data| is_data && !data.is_scalar())
    }

    /// The fields of the first element with this tag.
    pub fn fields_of_first(&self, tag: &str) -> Option<&Fields> {
        self.firsts.get(tag).map(|first| first.fields.get_or_init(|| fields_of(first.element)))
    }

    /// The data of the first element with this tag.
    pub fn data_of_first(&self, tag: &str) -> Option<&Value> {
        let first = self.firsts.get(tag)?;
        first.data.get_or_init(|| self.data_of(first.element)).as_ref()
    }

    /// A value that this field has in another element of the type; or, failing that, a number or a
    /// truth value that it has in another type.
    pub fn example(&self, tag: &str, name: &str) -> Option<&'a Value> {
        let by_tag = self.fields.get(name)?;
        let foreign = || {
            by_tag
                .values()
                .next()
                .filter(|value| matches!(value, Value::Number(_) | Value::Bool(_)))
        };
        by_tag.get(tag).or_else(foreign).copied()
    }

    /// Whether the document somewhere holds null under this name.
    pub fn is_nullable(&self, name: &str) -> bool {
        self.nullable.contains(name)
    }

    /// Refuses `text` as the new characters of `old` if it spells a mark or an element as the
    /// prompt shows those. The model would mean formatting, and the user would get the tags.
    pub fn check_plain(&self, text: &str, old: &[Child]) -> Result<()> {
        let Vocabulary { marks, tags, text_holders } = &self.vocabulary;
        let runs = old.iter().flat_map(|child| match child {
            Child::Text(text) => &text.runs[..],
            _ => &[],
        });
        let literal: HashSet<&str> =
            runs.filter_map(|run| run.content.as_str()).flat_map(tag_names).collect();
        let is_inline = |parents: &HashSet<Str>| !parents.is_disjoint(text_holders);
        let is_markup = |name: &&str| {
            !literal.contains(name)
                && (marks.contains_key(*name) || tags.get(*name).is_some_and(is_inline))
        };
        tag_names(text).find(is_markup).map_or(Ok(()), |name| {
            Err(invalid(format!(
                "the text is plain, so <{name}> would show as it is; leave the tags out, and the \
                 words that stay keep their marks, or reply with the edited <model> XML"
            )))
        })
    }

    /// `given` as the field `name` of `element` stores it.
    pub fn field(
        &self,
        element: &Element,
        name: &str,
        given: &Value,
        old: Option<&Value>,
    ) -> Result<Value> {
        let old = old.filter(|old| **old != Value::Null);
        let rule = self.profile.rule(&element.tag, name);
        // Plain JSON cannot hold a shared text.
        let fits = |like: &&Value| element.home != Home::Plain || !matches!(like, Value::Text(_));
        let example = old.or_else(|| self.example(&element.tag, name).filter(fits));
        let is_xml = matches!(element.shape, Shape::Xml | Shape::Fragment);
        let spelt = match (given.as_str(), example) {
            _ if *given == Value::Null => Value::Null,
            (Some("null"), _) if self.nullable.contains(name) => Value::Null,
            _ if name == "id" && !matches!(example, Some(Value::Number(_))) => {
                Value::from(&*given.text())
            }
            (_, Some(Value::String(_))) if given.is_scalar() || is_xml || rule.is_some() => {
                as_text(given, rule)
            }
            (_, Some(Value::Text(_))) if given.is_scalar() => as_text(given, rule),
            (_, None) if is_xml && rule.is_some() => as_text(given, rule),
            (Some(text), None) if !is_xml => by_rule(text, rule),
            (Some(text), Some(example @ (Value::List(..) | Value::Map(..)))) => {
                container(text, example).ok_or_else(|| {
                    let (label, example) = (element.label(), shorten(&example.json(), 120));
                    invalid(format!(
                        "{name} of {label} must be JSON of the form {example}, not {:?}",
                        shorten(text, 60)
                    ))
                })?
            }
            (_, Some(example)) => scalar_like(given, example),
            _ => given.clone(),
        };
        // A profile has its own say. Without one, only the document tells what the app can read.
        let usual =
            self.example(&element.tag, name).filter(|_| rule.is_none()).and_then(Value::kind);
        if let Some(kind) = old.and_then(Value::kind).filter(|&kind| Some(kind) == usual)
            && spelt != Value::Null
            && spelt.kind() != Some(kind)
        {
            let (label, given) = (element.label(), shorten(&given.json(), 60));
            return Err(invalid(format!(
                "{name} of {label} must stay {kind}, and cannot be {given}"
            )));
        }
        let is_plain = is_xml || element.home == Home::Plain;
        self.adopt(&spelt, old, example, !is_plain)
    }

    /// `given`, stored as `old` is where that is there, and else as `example` is. Whatever of `old`
    /// has not changed stays the very same.
    pub fn conform(
        &self,
        given: &Value,
        old: Option<&Value>,
        example: Option<&Value>,
    ) -> Result<Value> {
        self.adopt(given, old, example, false)
    }

    fn adopt(
        &self,
        given: &Value,
        old: Option<&Value>,
        example: Option<&Value>,
        may_share: bool,
    ) -> Result<Value> {
        if let Some(old) = old.filter(|old| data::looks_same(old, given)) {
            return Ok(old.clone());
        }
        let is_alike =
            |other: &&Value| std::mem::discriminant(*other) == std::mem::discriminant(given);
        let home = match (old.filter(is_alike), example.filter(is_alike)) {
            (Some(old), _) => old.home(),
            (None, Some(example)) if example.home() == Home::Plain => Home::Plain,
            (None, None) if !(may_share && holds_records(given)) => Home::Plain,
            _ => Home::New,
        };
        Ok(match (given, old.or(example)) {
            (Value::Map(_, fields), _) => {
                let is_by_id = |map: &&Value| {
                    map.as_map()
                        .and_then(Fields::first)
                        .is_some_and(|(key, first)| first.id() == Some(key))
                };
                let sibling = old
                    .into_iter()
                    .chain(example)
                    .find(is_by_id)
                    .and_then(|map| map.as_map()?.values().next());
                let adopted = fields.iter().map(|(key, value)| {
                    let like = example.and_then(|example| example.get(key)).or(sibling);
                    let before = old.and_then(|old| old.get(key));
                    Ok((key.clone(), self.adopt(value, before, like, home != Home::Plain)?))
                });
                Value::Map(home, Arc::new(adopted.collect::<Result<_>>()?))
            }
            (Value::List(_, items), _) => {
                let before = old.and_then(Value::as_list).unwrap_or_default();
                let like = before.first().or_else(|| example?.as_list()?.first());
                let adopted = items.iter().zip(counterparts(before, items));
                let adopted = adopted
                    .map(|(item, before)| self.adopt(item, before, like, home != Home::Plain));
                Value::List(home, Arc::new(adopted.collect::<Result<_>>()?))
            }
            (Value::String(text), Some(Value::Text(like))) => {
                let blank = || Text { is_xml: like.is_xml, ..Text::default() };
                let before = if old.is_some() { Text::clone(like) } else { blank() };
                self.check_plain(text, &[Child::Text(like.clone())])?;
                Value::Text(atoms::retext_one(before, text).into())
            }
            // In JSON the quotes may be meant. A profile says that the types here are fixed.
            (_, Some(like)) if self.profile.is_strict() && given.as_str().is_some() => {
                scalar_like(given, like)
            }
            _ => given.clone(),
        })
    }

    /// The value of a mark, whose attributes the reply gave as strings.
    pub fn mark(&self, name: &str, given: &Value, is_xml: bool) -> Value {
        match (given, self.vocabulary.marks.get(name)) {
            // y-prosemirror stores a mark's attributes, and Quill stores `true`.
            (Value::Map(_, fields), Some(Value::Bool(_))) if fields.is_empty() => Value::Bool(true),
            (Value::Map(_, fields), None) if fields.is_empty() && !is_xml => Value::Bool(true),
            (Value::Map(_, fields), example) => {
                let typed = fields.iter().map(|(key, value)| {
                    let like = example.and_then(|example| example.get(key));
                    (
                        key.clone(),
                        like.map_or_else(|| value.clone(), |like| scalar_like(value, like)),
                    )
                });
                Value::map(typed.collect())
            }
            (_, example) => example.map_or_else(|| given.clone(), |like| scalar_like(given, like)),
        }
    }
}

/// The name in each opening or closing tag of `text`.
fn tag_names(text: &str) -> impl Iterator<Item = &str> {
    let tags = text.split('<').skip(1).filter_map(|rest| rest.split_once('>'));
    tags.filter_map(|(tag, _)| tag.trim_start_matches('/').split([' ', '/']).next())
}

/// For each of `items`, the item of `before` that it takes the place of.
fn counterparts<'v>(before: &'v [Value], items: &[Value]) -> Vec<Option<&'v Value>> {
    let name = |item: &Value| item.id().map_or_else(|| item.json(), Into::into);
    let hunks = hunks(before.iter().map(name), items.iter().map(name));
    let by_id: HashMap<_, _> = before.iter().filter_map(|old| Some((old.id()?, old))).collect();
    let mut found: Vec<_> = items.iter().map(|item| by_id.get(item.id()?).copied()).collect();
    let replaced = hunks.iter().flat_map(|hunk| hunk.old.clone().zip(hunk.new.clone()));
    let replaced = replaced.filter(|&(from, to)| before[from].id().or(items[to].id()).is_none());
    for (from, to) in kept(&hunks, before.len()).chain(replaced) {
        found[to] = Some(&before[from]);
    }
    found
}

/// Whether people could work on parts of this at once, so that it should be a shared type.
fn holds_records(value: &Value) -> bool {
    value.as_map().is_some_and(|fields| {
        fields.is_empty() || fields.contains_key("id") || fields.values().any(holds_records)
    })
}

/// A string as the number, truth value or null that it spells, if `like` is one too.
fn scalar_like(given: &Value, like: &Value) -> Value {
    let parsed = given
        .as_str()
        .filter(|_| like.as_str().is_none())
        .and_then(|text| Value::parse(text.trim()));
    let is_alike = |parsed: &Value| std::mem::discriminant(parsed) == std::mem::discriminant(like);
    parsed.filter(is_alike).unwrap_or_else(|| given.clone())
}

fn as_text(given: &Value, rule: Option<&Rule>) -> Value {
    match given
        .as_list()
        .filter(|_| rule.is_some_and(|rule| rule.many || rule.r#type == Type::Vector))
    {
        Some(items) => Value::from(&*items.iter().map(Value::text).collect::<Vec<_>>().join(",")),
        // Something that is no text stays as it is, for validation to name.
        None if !given.is_scalar() && rule.is_some_and(|rule| rule.r#type != Type::Any) => {
            given.clone()
        }
        None => Value::from(&*given.text()),
    }
}

/// What `text` means in a map that has no example of the field.
fn by_rule(text: &str, rule: Option<&Rule>) -> Value {
    let spelt = match rule {
        Some(Rule { r#type: Type::Vector, .. }) => {
            container(text, &Value::list(vec![Value::float(0.0)]))
        }
        Some(Rule { many: true, .. }) => container(text, &Value::list(Vec::new())),
        Some(Rule { r#type: Type::Reference, .. }) => Value::parse_container(text),
        Some(Rule { r#type: Type::String, .. }) => None,
        _ => Value::parse(text).filter(|parsed| parsed.as_str().is_none()),
    };
    spelt.unwrap_or_else(|| text.into())
}

/// The list or object of the form of `example` that `text` spells.
fn container(text: &str, example: &Value) -> Option<Value> {
    if text.trim_start().starts_with(['[', '{']) {
        return Value::parse(text);
    }
    match example {
        Value::List(_, items) if items.iter().all(Value::is_scalar) => {
            let pieces =
                text.split(',').map(str::trim).filter(|piece| !piece.is_empty()).map(Value::from);
            Some(Value::list(
                pieces
                    .map(|piece| {
                        items.first().map_or(piece.clone(), |like| scalar_like(&piece, like))
                    })
                    .collect(),
            ))
        }
        // A wrapped reference, such as {"kind": "planeFeatureId", "ref": …}, for a target of its kind.
        Value::Map(_, fields)
            if Reference::parse(fields.get("ref")?.as_str()?).part
                == Reference::parse(text).part =>
        {
            let mut fields = Fields::clone(fields);
            fields.insert(Str::from("ref"), text.into());
            Some(Value::map(fields))
        }
        _ => None,
    }
}

//! The profile's file format, version 1. Users store these files: fields may be added, but never
//! renamed or given a new meaning.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::context::tree::Value;

type Named<T> = IndexMap<String, T>;

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Spec {
    version: f64,
    /// What the app calls an element.
    pub noun: String,
    pub layout: Layout,
    pub id_pattern: Option<String>,
    /// Whether an element may refer to a later one.
    pub forward_references: bool,
    /// Each built-in, as the attributes (and `type`) by which it is known.
    pub built_ins: Vec<Named<Spelling>>,
    /// What every element may have.
    pub attributes: Named<Rule>,
    pub elements: Named<Kind>,
    /// The meaning of each code in the build state.
    pub errors: Named<String>,
    /// A template for any part of the prompt.
    pub prompt: Named<String>,
}

/// The names under which a document keeps its parts.
#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Layout {
    pub elements: String,
    pub order: String,
    pub records: String,
    pub meta: String,
    pub state: Option<String>,
    /// The key in `state` that holds the id of the last element to be built.
    pub gate: String,
    /// The types of roots that may be empty.
    pub roots: Named<RootType>,
}

/// The shared type of a root. An update tells it only by what the root holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RootType {
    /// A `Y.Array`.
    Array,
    /// A `Y.Map`.
    Map,
    /// A `Y.Text`.
    Text,
    /// A `Y.XmlFragment`.
    Xml,
}

/// A type of element, or of item in an element's list.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Kind {
    pub about: String,
    /// How new ids start.
    pub prefix: Option<String>,
    pub attributes: Named<Rule>,
    /// Whether attributes that are not listed are allowed.
    pub open: bool,
    /// Whether the element holds text or other elements.
    pub content: bool,
    /// The JSON lists that an element holds.
    pub lists: Named<Kind>,
    /// For the items of a list: each allowed `type`, and what it adds.
    pub types: Named<Kind>,
}

/// What one attribute may hold.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Rule {
    pub r#type: Type,
    pub about: String,
    pub required: bool,
    /// An attribute and a value, with which a required attribute may be left out.
    pub unless: Named<Spelling>,
    pub values: Vec<Spelling>,
    pub above: Option<f64>,
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// The types that a plain id may name.
    pub to: Vec<String>,
    /// The parts that a reference may name, as in `face:e1:top`.
    pub parts: Vec<String>,
    pub many: bool,
    /// The lists whose items the reference names, in place of elements.
    pub within: Vec<String>,
    /// The attribute that names the element with those lists, if it is not this one.
    pub of: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Type {
    #[default]
    String,
    Number,
    Boolean,
    Vector,
    Reference,
    Any,
}

/// A string, number or truth value, as XML spells it.
#[derive(Debug, Deserialize, Serialize)]
#[serde(try_from = "Json")]
pub(crate) struct Spelling(String);

impl Spelling {
    pub fn matches(&self, value: &Value) -> bool {
        value.text() == self.0
    }
}

impl TryFrom<Json> for Spelling {
    type Error = String;

    fn try_from(json: Json) -> Result<Self, String> {
        Ok(Self(match (json.as_f64().filter(|_| json.is_f64()), json) {
            (Some(float), _) => Value::float(float).text().into(),
            (_, Json::String(text)) => text,
            (_, scalar @ (Json::Bool(_) | Json::Number(_))) => scalar.to_string(),
            (_, other) => return Err(format!("{other} is no string, number or truth value")),
        }))
    }
}

impl std::fmt::Display for Spelling {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Default for Spec {
    fn default() -> Self {
        Self {
            version: 1.0,
            noun: "element".into(),
            layout: Layout::default(),
            id_pattern: None,
            forward_references: false,
            built_ins: Vec::new(),
            attributes: Named::new(),
            elements: Named::new(),
            errors: Named::new(),
            prompt: Named::new(),
        }
    }
}

impl Default for Layout {
    fn default() -> Self {
        Self {
            elements: "features".into(),
            order: "featureOrder".into(),
            records: "featuresById".into(),
            meta: "meta".into(),
            state: Some("state".into()),
            gate: "rebuildGate".into(),
            roots: Named::new(),
        }
    }
}

impl Rule {
    /// Whether a plain id may stand here, and not only a part of an element.
    pub fn takes_ids(&self) -> bool {
        self.parts.is_empty() || !self.to.is_empty()
    }
}

impl Spec {
    /// Finds names that point at nothing. Left alone, they would refuse every edit or none.
    pub(super) fn check(&self) -> Result<(), String> {
        if self.built_ins.iter().any(Named::is_empty) {
            return Err("a built-in needs an attribute to be known by".into());
        }
        for (tag, kind) in &self.elements {
            let lists =
                kind.lists.values().flat_map(|list| [list].into_iter().chain(list.types.values()));
            let rules =
                lists.chain([kind]).flat_map(|kind| &kind.attributes).chain(&self.attributes);
            for (name, rule) in rules {
                self.check_rule(kind, rule).map_err(|what| format!("{name} of {tag} {what}"))?;
            }
        }
        Ok(())
    }

    fn check_rule(&self, kind: &Kind, rule: &Rule) -> Result<(), String> {
        let points = !(rule.to.is_empty() && rule.parts.is_empty() && rule.within.is_empty());
        if points && rule.r#type != Type::Reference {
            return Err("says what it refers to, so it needs the type reference".into());
        }
        if rule.above.or(rule.min).or(rule.max).is_some() && rule.r#type != Type::Number {
            return Err("has bounds, so it needs the type number".into());
        }
        if let Some(of) = rule.of.as_ref().filter(|of| !kind.attributes.contains_key(*of)) {
            return Err(format!("goes through {of}, which is not one of its attributes"));
        }
        let has_list = |list: &String| match rule.of {
            Some(_) => self.elements.values().any(|kind| kind.lists.contains_key(list)),
            None => kind.lists.contains_key(list),
        };
        let unknown_type =
            rule.to.iter().find(|to| rule.within.is_empty() && !self.elements.contains_key(*to));
        match unknown_type.or(rule.within.iter().find(|list| !has_list(list))) {
            Some(unknown) => {
                Err(format!("refers to {unknown}, which the profile does not describe"))
            }
            None => Ok(()),
        }
    }
}

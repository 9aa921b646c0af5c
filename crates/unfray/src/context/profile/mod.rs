//! One description of an app's documents, from which the prompt, the reply's schema and the
//! validation of edits all come.

mod describe;
mod spec;

use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use regex_lite::Regex;

pub use spec::RootType;
pub(super) use spec::{Kind, Layout, Rule, Spec, Type};

use super::tree::{Element, Value};
use super::{check_version, invalid};
use crate::{Error, Extractor, Format, Result};

/// What an app's documents may hold, and how to present them to a model.
///
/// The default profile knows nothing of any app: it accepts any element, and learns from the
/// document itself which attributes are references.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub(super) spec: Arc<Spec>,
    id_pattern: Option<Arc<Regex>>,
}

impl Profile {
    /// The profile for a parametric CAD model: sketches, extrudes, fillets and so on.
    pub fn cad() -> Self {
        static CAD: LazyLock<Profile> = LazyLock::new(|| {
            Profile::parse(include_str!("cad.yaml")).expect("the tests read the built-in profile")
        });
        CAD.clone()
    }

    /// The built-in profile with this name. There is one: `cad`.
    pub fn built_in(name: &str) -> Option<Self> {
        (name == "cad").then(Self::cad)
    }

    /// Reads a profile from YAML or JSON.
    ///
    /// # Errors
    ///
    /// `Invalid` if a key is unknown, a name or template does not resolve, or the format version is
    /// not 1.
    pub fn parse(text: &str) -> Result<Self> {
        let faulty =
            |what: &dyn std::fmt::Display| invalid(format!("the profile is not valid: {what}"));
        let is_json = text.trim_start_matches('\u{feff}').trim_start().starts_with('{');
        let reader =
            Extractor::new().strict(true).format(if is_json { Format::Json } else { Format::Yaml });
        let report = reader.report(text).map_err(|error| faulty(&error))?;
        let version = report.value().get("version").and_then(|version| version.deserialize().ok());
        check_version("profile", &version.unwrap_or_default())?;
        let spec: Spec = report.value().deserialize().map_err(|error| faulty(&error))?;
        spec.check().map_err(|what| faulty(&what))?;
        let pattern =
            spec.id_pattern.as_ref().map(|pattern| Regex::new(&format!("^(?:{pattern})$")));
        let id_pattern =
            pattern.transpose().map_err(|error| faulty(&format!("idPattern: {error}")))?;
        let profile = Self { spec: spec.into(), id_pattern: id_pattern.map(Arc::new) };
        super::prompt::Templates::new(&profile)?;
        Ok(profile)
    }

    /// Whether the profile lists element types, and so refuses all others.
    pub(super) fn is_strict(&self) -> bool {
        !self.spec.elements.is_empty()
    }

    pub(super) fn kind(&self, tag: &str) -> Option<&Kind> {
        self.spec.elements.get(tag)
    }

    pub(super) fn rule(&self, tag: &str, attribute: &str) -> Option<&Rule> {
        self.kind(tag)?.attributes.get(attribute).or_else(|| self.spec.attributes.get(attribute))
    }

    pub(super) fn allows_id(&self, id: &str) -> bool {
        !id.is_empty() && self.id_pattern.as_ref().is_none_or(|pattern| pattern.is_match(id))
    }

    pub(super) fn is_built_in(&self, element: &Element) -> bool {
        self.spec.built_ins.iter().any(|marks| {
            marks.iter().all(|(name, wanted)| match name.as_str() {
                "type" => wanted.matches(&Value::String(element.tag.clone())),
                name => element.attributes.get(name).is_some_and(|value| wanted.matches(value)),
            })
        })
    }
}

/// The name of a built-in profile, or a profile's text.
impl FromStr for Profile {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        if source.contains(':') {
            return Self::parse(source);
        }
        let unknown =
            || invalid(format!("there is no built-in profile {source:?}; there is \"cad\""));
        Self::built_in(source).ok_or_else(unknown)
    }
}

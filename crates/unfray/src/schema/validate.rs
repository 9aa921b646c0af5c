//! Validation by JSON Schema, and messages that a model can be asked again with.

use std::fmt::Write;
use std::sync::OnceLock;

use jsonschema::error::ValidationErrorKind as Kind;
use jsonschema::{ValidationError, ValidatorMap};
use serde_json::Value as Json;

use super::instance::{Instance, OnTape};
use super::shape::{Guide, types};
use super::{Validate, keywords};
use crate::error::{Fault, excerpt};
use crate::tape::Tag;
use crate::{Data, ErrorKind, Value};

/// How many faults one message lists.
const MOST_FAULTS: usize = 5;

/// Errors are gathered from no deeper than this: each level of unions multiplies their number.
const MOST_LEVELS: usize = 5;

/// Nor from a value with more nodes than this, if the fault is in one part: an error takes a kilobyte.
const MOST_NODES: usize = 4096;

pub(super) struct Validator {
    source: Json,
    whole: jsonschema::Validator<OnTape>,
    /// One validator for each subschema, made when a stream first asks for one.
    parts: OnceLock<Option<ValidatorMap<OnTape>>>,
    compares_numbers: bool,
}

impl Validator {
    pub fn new(source: Json) -> Result<Self, String> {
        keywords::check(&source)?;
        let options = jsonschema::options_for::<OnTape>().offline();
        let whole = options.build(&source).map_err(|error| {
            match (error.instance_path().as_str(), wanted(&error)) {
                ("", _) => error.to_string(),
                (path, Some(wanted)) => {
                    format!("at {path}: wanted {wanted}, found {}", error.instance())
                }
                (path, None) => format!("at {path}: {error}"),
            }
        })?;
        Ok(Self {
            compares_numbers: keywords::compares_numbers(&source),
            source,
            whole,
            parts: OnceLock::new(),
        })
    }

    fn part(&self, part: Guide<'_>) -> Option<&jsonschema::Validator<OnTape>> {
        if part.is_root() {
            return Some(&self.whole);
        }
        let parts = self.parts.get_or_init(|| {
            jsonschema::options_for::<OnTape>().offline().build_map(&self.source).ok()
        });
        parts.as_ref().filter(|_| !part.pointer.is_empty())?.get(&format!("#{}", part.pointer))
    }

    /// Follows a fault down from `value` until what is left is small. Adds the steps to `path`.
    fn narrow<'v, 'g>(
        &self,
        mut value: Value<'v>,
        mut part: Guide<'g>,
        path: &mut String,
    ) -> (Value<'v>, Guide<'g>) {
        let is_large = |value: Value<'_>| value.node().size() > MOST_NODES;
        while is_large(value) || value.depth() > MOST_LEVELS {
            let branches =
                part.alternatives(types::ALL).filter(|branch| branch.allows_tag(value.tag()));
            part = branches.min_by_key(|branch| branch.distance_to(value)).unwrap_or(part);
            let items = value
                .items()
                .enumerate()
                .map(|(index, item)| (index.to_string(), item, part.item(index)));
            let members =
                value.members().map(|(key, member)| (key.to_owned(), member, part.member(key)));
            let is_at_fault = |(_, child, part): &(_, Value<'_>, _)| {
                (is_large(value) || child.node().is_container()) && !self.accepts(*child, *part)
            };
            let Some((step, child, child_part)) = items.chain(members).find(is_at_fault) else {
                break;
            };
            push_step(path, value, &step);
            (value, part) = (child, child_part);
        }
        (value, part)
    }

    /// A number that the validator would compare wrongly or at great cost.
    fn unmanageable<'a>(&self, value: Value<'a>) -> Option<Value<'a>> {
        let is_unmanageable = |leaf: &Value<'_>| match leaf.tag() {
            Tag::Integer if cfg!(feature = "arbitrary-precision") => leaf.text().len() > 4000,
            Tag::Integer => {
                leaf.text().len() > 18
                    && leaf.as_i64().is_none()
                    && leaf.text().parse::<u64>().is_err()
            }
            Tag::Float => {
                let text = leaf.text();
                text.len() > 4000
                    || text
                        .split_once(['e', 'E'])
                        .is_some_and(|(_, power)| !matches!(power.parse(), Ok(-400..=308)))
            }
            _ => false,
        };
        self.compares_numbers.then(|| value.descendants().find(is_unmanageable)).flatten()
    }
}

impl Validate for Validator {
    fn accepts(&self, value: Value<'_>, part: Guide<'_>) -> bool {
        self.unmanageable(value).is_none()
            && self.part(part).is_none_or(|validator| validator.is_valid(Instance(value)))
    }

    fn objection(&self, value: Value<'_>, part: Guide<'_>) -> Box<Fault> {
        if let Some(number) = self.unmanageable(value) {
            let what = format!(
                "the number {} is too large to compare with the schema exactly",
                excerpt(number.text())
            );
            return Fault::new(ErrorKind::Limit, number.span(), what);
        }
        let mut start = String::from("$");
        let (value, part) = self.narrow(value, part, &mut start);
        let errors: Vec<_> = self
            .part(part)
            .into_iter()
            .flat_map(|validator| validator.iter_errors(Instance(value)))
            .collect();
        let mut causes = Vec::new();
        errors.iter().for_each(|error| collect_causes(error, &mut causes));
        let (mut what, mut span) = (String::new(), None);
        for error in causes.iter().take(MOST_FAULTS) {
            let (path, found) = follow(value, start.clone(), subject(error));
            let separator = if span.is_some() { "; " } else { "" };
            let _ = write!(what, "{separator}at {path}: {}", describe(error, found));
            span.get_or_insert(found.span());
        }
        if causes.len() > MOST_FAULTS {
            let _ = write!(what, "; and {} more", causes.len() - MOST_FAULTS);
        }
        Fault::invalid(span.unwrap_or_else(|| value.span()), what)
    }

    fn source(&self) -> Option<&Json> {
        Some(&self.source)
    }
}

fn branches<'e>(error: &'e ValidationError<'_>) -> &'e [Vec<ValidationError<'static>>] {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context,
        _ => &[],
    }
}

fn is_tag(error: &ValidationError<'_>) -> bool {
    matches!(error.kind(), Kind::Constant { .. })
}

/// For a union whose branches all want another tag, the first such error; else `error`.
fn subject<'e>(error: &'e ValidationError<'e>) -> &'e ValidationError<'e> {
    let is_deeper = |inner: &&ValidationError<'_>| inner.instance_path() != error.instance_path();
    branches(error).iter().flatten().filter(is_deeper).find(|inner| is_tag(inner)).unwrap_or(error)
}

/// Adds `error`, or for a union the errors of the branch that the value came closest to.
fn collect_causes<'e>(error: &'e ValidationError<'e>, causes: &mut Vec<&'e ValidationError<'e>>) {
    let is_other_type = |inner: &ValidationError<'_>| {
        inner.instance_path() == error.instance_path()
            && matches!(inner.kind(), Kind::Type { .. } | Kind::Constant { .. })
    };
    let wrong_tags =
        |branch: &[ValidationError<'_>]| branch.iter().filter(|inner| is_tag(inner)).count();
    let plausible = branches(error).iter().filter(|branch| !branch.iter().any(is_other_type));
    match plausible.clone().min_by_key(|branch| (wrong_tags(branch), branch.len())) {
        // To name one tag alone would steer the model to that branch.
        Some(closest) if wrong_tags(closest) > 0 && plausible.count() > 1 => causes.push(error),
        Some(closest) => closest.iter().for_each(|inner| collect_causes(inner, causes)),
        None => causes.push(error),
    }
}

/// The path of the value that `error` is about, and that value, starting from `value` at `path`.
fn follow<'a>(
    mut value: Value<'a>,
    mut path: String,
    error: &ValidationError<'_>,
) -> (String, Value<'a>) {
    for step in error.instance_path().as_str().split('/').skip(1) {
        let key = step.replace("~1", "/").replace("~0", "~");
        push_step(&mut path, value, &key);
        value = value.get(&key).or_else(|| value.at(key.parse().ok()?)).unwrap_or(value);
    }
    (path, value)
}

fn push_step(path: &mut String, container: Value<'_>, key: &str) {
    let _ = match container.tag() {
        Tag::Array => write!(path, "[{key}]"),
        _ if key.len() < 64 && key.chars().all(|c| c.is_alphanumeric() || c == '_') => {
            write!(path, ".{key}")
        }
        _ => write!(path, "[{}]", excerpt(key)),
    };
}

fn describe(error: &ValidationError<'_>, value: Value<'_>) -> String {
    let found = match value.data() {
        Data::String(text) => excerpt(text),
        Data::Array(_) => format!("a list of {}", value.len()),
        Data::Object(_) => "an object".into(),
        _ => value.to_string().chars().take(48).collect(),
    };
    match (wanted(error), error.kind()) {
        (Some(wanted), _) => format!("wanted {wanted}, found {found}"),
        (_, Kind::Required { property }) => format!("the required key {property} is missing"),
        (_, Kind::AdditionalProperties { unexpected }) => {
            let keys: Vec<String> =
                unexpected.iter().take(MOST_FAULTS).map(|key| excerpt(key)).collect();
            format!("the schema does not allow the key {}", keys.join(", "))
        }
        _ => error.masked_with(found).to_string(),
    }
}

/// The types or values that `error` asks for, if it is about nothing else.
fn wanted(error: &ValidationError<'_>) -> Option<String> {
    match error.kind() {
        Kind::Type { kind: jsonschema::error::TypeKind::Single(name) } => Some(name.to_string()),
        Kind::Type { kind: jsonschema::error::TypeKind::Multiple(names) } => {
            Some(names.iter().map(|name| name.to_string()).collect::<Vec<_>>().join(" or "))
        }
        Kind::Constant { expected_value } => Some(expected_value.to_string()),
        Kind::Enum { options } => Some(format!("one of {options}")),
        _ => {
            let path = subject(error).instance_path();
            let errors = branches(error).iter().flatten();
            let mut each: Vec<String> =
                errors.filter(|inner| inner.instance_path() == path).filter_map(wanted).collect();
            each.dedup();
            Some(each.join(" or ")).filter(|all| !all.is_empty())
        }
    }
}

//! The keys of one change.

use crate::context::edit::order::Position;
use crate::context::tree::{Fields, Value};
use crate::context::{invalid, shorten};
use crate::{Error, MAX_DEPTH, Result};

/// Keys that explain a change and do not alter it.
const REMARKS: [&str; 4] = ["type", "reason", "comment", "description"];

#[derive(Clone, Copy)]
pub(super) struct Change<'a> {
    /// Its place in the list, from 1.
    pub number: usize,
    pub json: &'a Value,
}

impl<'a> Change<'a> {
    /// A member, unless it is null: structured outputs fill in every key.
    pub fn get(self, key: &str) -> Option<&'a Value> {
        self.json.get(key).filter(|value| **value != Value::Null)
    }

    pub fn name(self, key: &str) -> Result<Option<&'a str>> {
        self.get(key)
            .map(|value| value.as_id().ok_or_else(|| invalid(format!("{key} must be a string"))))
            .transpose()
    }

    pub fn target(self) -> Result<&'a str> {
        self.name("featureId")?.or(self.name("id")?).ok_or_else(|| invalid("it needs a featureId"))
    }

    pub fn path(self) -> Result<Vec<&'a str>> {
        let steps = self.name("path")?.unwrap_or_default().split('/');
        let steps: Vec<_> = steps.filter(|step| !step.is_empty()).collect();
        if steps.len() > MAX_DEPTH {
            return Err(invalid(format!("a path cannot have more than {MAX_DEPTH} steps")));
        }
        Ok(steps)
    }

    pub fn position(self) -> Result<Position<&'a str>> {
        let is_given = self.json.get("afterFeatureId").is_some();
        Ok(self
            .name("afterFeatureId")?
            .map_or(if is_given { Position::First } else { Position::Last }, Position::After))
    }

    /// `error`, saying which change it is about.
    pub fn blame(self, error: &Error) -> Error {
        let target = self.target().map(|name| format!(" of {}", shorten(name, 60)));
        let kind = self.get("type").and_then(Value::as_str);
        let kind =
            kind.map(|kind| format!(" ({}{})", shorten(kind, 20), target.unwrap_or_default()));
        Error::new(
            error.kind(),
            format!("change {}{}: {error}", self.number, kind.unwrap_or_default()),
        )
    }

    /// Refuses a key that would be ignored, because the model meant something by it.
    pub fn allow(self, keys: &[&str]) -> Result<()> {
        let is_known = |key: &str| {
            keys.contains(&key)
                || REMARKS.contains(&key)
                || (key == "id" && keys.contains(&"featureId"))
        };
        match self
            .json
            .as_map()
            .into_iter()
            .flat_map(Fields::keys)
            .find(|key| !is_known(key) && self.get(key).is_some())
        {
            Some(key) => Err(invalid(format!(
                "{key:?} has no meaning here; the keys are {}",
                keys.join(", ")
            ))),
            None => Ok(()),
        }
    }
}

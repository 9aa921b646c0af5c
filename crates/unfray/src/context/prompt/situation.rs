//! What the app knows beside the document: what is selected, and what is broken.
//!
//! Whatever the app supplies is written as JSON on one line, so it cannot pose as a part of the
//! prompt.

use std::collections::BTreeMap;

use serde_json::Value as Json;

use crate::Result;
use crate::context::references::Reference;
use crate::context::tree::{Slot, Value};
use crate::context::{Document, invalid, list_some, shorten};

/// The most ids that are listed for one status. A large model has thousands.
const IDS_A_STATUS: usize = 12;

/// The most characters that are shown of the document's own state.
const STATE_CHARACTERS: usize = 400;

#[derive(Default)]
pub(super) struct Situation {
    pub selection: Vec<String>,
    pub build: Vec<String>,
    pub selected: Vec<Slot>,
    pub failing: Vec<Slot>,
    pub has_errors: bool,
}

impl Situation {
    pub fn new(document: &Document, selection: &Json, build: &Json) -> Result<Self> {
        let mut situation = Self::default();
        for selected in selection.as_array().map_or(std::slice::from_ref(selection), Vec::as_slice)
        {
            situation.select(document, selected)?;
        }
        if !(build.is_object() || build.is_null()) {
            return Err(invalid(
                "the build state must be an object, with featureStatus, errors and rebuildGate",
            ));
        }
        situation.add_statuses(document, &build["featureStatus"])?;
        situation.add_errors(document, &build["errors"])?;
        situation.add_rest(document, build);
        Ok(situation)
    }

    fn select(&mut self, document: &Document, selected: &Json) -> Result<()> {
        if selected.is_null() || selected["type"] == "none" || *selected == serde_json::json!({}) {
            return Ok(());
        }
        if !(selected.is_object() || selected.is_string() || selected.is_number()) {
            return Err(invalid(
                "the selection must be an id, an object with a featureId, or a list of these",
            ));
        }
        let names = names_in(selected, true);
        let before = self.selected.len();
        self.selected.extend(find(document, &names));
        let is_stale = !names.is_empty() && self.selected.len() == before;
        self.selection
            .push(format!("{selected}{}", if is_stale { " (not in the document)" } else { "" }));
        Ok(())
    }

    fn add_statuses(&mut self, document: &Document, statuses: &Json) -> Result<()> {
        let faulty = || invalid("featureStatus in the build state must map each id to a string");
        let mut groups = BTreeMap::<&str, Vec<&str>>::new();
        if !statuses.is_null() {
            for (id, status) in statuses.as_object().ok_or_else(faulty)? {
                groups.entry(status.as_str().ok_or_else(faulty)?).or_default().push(id);
            }
        }
        for (status, mut ids) in groups {
            ids.sort_by_cached_key(|id| document.index().by_id(id));
            if ["error", "failed"].iter().any(|word| status.trim().eq_ignore_ascii_case(word)) {
                self.has_errors = true;
                self.failing.extend(ids.iter().filter_map(|id| document.index().find(id)));
            }
            let ids = list_some(ids.iter().map(|id| id.escape_debug()), IDS_A_STATUS, ", ");
            self.build.push(format!("Status {}: {ids}", status.escape_debug()));
        }
        Ok(())
    }

    fn add_errors(&mut self, document: &Document, errors: &Json) -> Result<()> {
        if errors.is_null() {
            return Ok(());
        }
        let errors = errors.as_array().filter(|errors| errors.iter().all(Json::is_object));
        for error in
            errors.ok_or_else(|| invalid("errors in the build state must be a list of objects"))?
        {
            self.has_errors = true;
            self.failing.extend(find(document, &names_in(error, false)));
            let meaning =
                error["code"].as_str().and_then(|code| document.profile.spec.errors.get(code));
            let meaning = meaning.map(|meaning| format!(" ({meaning})")).unwrap_or_default();
            self.build.push(format!("Error{meaning}: {error}"));
        }
        Ok(())
    }

    /// The gate, and whatever else the build state or the document's own state holds.
    fn add_rest(&mut self, document: &Document, build: &Json) {
        let gate_key = &*document.profile.spec.layout.gate;
        let mut state = document.state().and_then(Value::as_map).cloned().unwrap_or_default();
        let stored_gate = state.shift_remove(gate_key);
        let gate =
            build.get("rebuildGate").map(Json::to_string).or(stored_gate.as_ref().map(Value::json));
        if let Some(gate) = gate.filter(|gate| gate != "null") {
            self.build.push(format!("Rebuild gate: nothing after {gate} is built"));
        }
        let others = build.as_object().into_iter().flatten();
        for (key, value) in others
            .filter(|(key, _)| !["featureStatus", "errors", "rebuildGate"].contains(&key.as_str()))
        {
            self.build.push(format!("{}: {value}", key.escape_debug()));
        }
        if !state.is_empty() {
            self.build.push(format!(
                "App state: {}",
                shorten(&Value::map(state).json(), STATE_CHARACTERS)
            ));
        }
    }
}

/// The ids and references in a selection or an error, however deep it keeps them.
fn names_in(json: &Json, is_name: bool) -> Vec<String> {
    let holds_names = |key: &str| {
        let key = key.strip_suffix('s').unwrap_or(key);
        ["id", "ref", "_key"].contains(&key)
            || ["Id", "ID", "_id", "Ref", "_ref"].iter().any(|end| key.ends_with(end))
    };
    match json {
        Json::String(name) if is_name => vec![name.clone()],
        Json::Number(id) if is_name => vec![id.to_string()],
        Json::Array(items) => items.iter().flat_map(|item| names_in(item, is_name)).collect(),
        Json::Object(fields) => {
            fields.iter().flat_map(|(key, value)| names_in(value, holds_names(key))).collect()
        }
        _ => Vec::new(),
    }
}

fn find(document: &Document, names: &[String]) -> impl Iterator<Item = Slot> {
    let index = document.index();
    names
        .iter()
        .filter_map(|name| index.find(name).or_else(|| index.find(Reference::parse(name).id)))
}

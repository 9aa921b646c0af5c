//! What each repair rule does.

use unfray::Rule;
use wasm_bindgen::prelude::*;

/// What the rule of this name does, in a few words.
#[wasm_bindgen(js_name = describeRule)]
pub fn describe(name: &str) -> Option<String> {
    Rule::ALL.iter().find(|rule| rule.name() == name).map(|rule| rule.summary().into())
}

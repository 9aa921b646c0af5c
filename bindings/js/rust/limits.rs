//! The limits on a transcript's lines, as limits.ts writes them.

use unfray::transcript::Limits;
use wasm_bindgen::prelude::*;

use crate::values;

/// `json` is empty, or whether to abridge, and the limits that were given: a number, or null for none.
pub fn read(json: &str) -> Result<Limits, JsValue> {
    if json.is_empty() {
        return Ok(Limits::default());
    }
    let (abridge, given): (bool, serde_json::Value) = values::deserialize(json)?;
    let mut limits = if abridge { Limits::default() } else { Limits::NONE };
    for (name, limit) in [
        ("promptLines", &mut limits.prompt_lines),
        ("responseLines", &mut limits.response_lines),
        ("headLines", &mut limits.head_lines),
        ("tailLines", &mut limits.tail_lines),
        ("interruptLines", &mut limits.interrupt_lines),
    ] {
        if let Some(lines) = given.get(name) {
            *limit = serde::Deserialize::deserialize(lines).map_err(|_| {
                crate::errors::misuse(format!("{name} must be a count or null, not {lines}"))
            })?;
        }
    }
    Ok(limits)
}

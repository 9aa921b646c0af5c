//! Compiled schemas, in numbered slots that schema.ts hands out and reuses.
//!
//! Nothing here waits for JavaScript's finalisers, which never run during a synchronous loop.

use std::cell::RefCell;
use std::collections::BTreeMap;

use unfray::Schema;
use wasm_bindgen::prelude::*;

use crate::{errors, values};

thread_local! {
    static SLOTS: RefCell<BTreeMap<u32, Schema>> = const { RefCell::new(BTreeMap::new()) };
}

/// Compiles a JSON Schema into `slot`, in place of what was there.
#[wasm_bindgen(js_name = compileSchema)]
pub fn compile(slot: u32, json: &str) -> Result<(), JsValue> {
    let source: serde_json::Value = values::deserialize(json)?;
    let schema = Schema::new(&source).map_err(errors::misuse)?;
    SLOTS.with_borrow_mut(|slots| slots.insert(slot, schema));
    Ok(())
}

/// The schema in `slot`. Slot 0 is always empty.
pub fn get(slot: u32) -> Option<Schema> {
    SLOTS.with_borrow(|slots| slots.get(&slot).cloned())
}

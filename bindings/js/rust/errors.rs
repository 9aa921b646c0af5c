//! The core's errors as JavaScript's. Return one as the `Err` of an exported function to throw it.

use std::fmt::Display;

use wasm_bindgen::prelude::*;

use crate::spans::Indexer;
use crate::values;

#[wasm_bindgen(raw_module = "../../errors.js")]
extern "C" {
    #[wasm_bindgen(js_name = ofKind)]
    fn of_kind(kind: &str, message: &str, span: Option<Vec<JsValue>>, partial: JsValue) -> JsValue;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = TypeError)]
    fn type_error(message: &str) -> JsValue;
}

/// The `ExtractError` subclass for `error`, whose span is in `text`.
pub fn refusal(error: &unfray::Error, text: &str) -> JsValue {
    let span = error.span().map(|span| Indexer::new(text).span(span));
    let span = span.map(|ends| ends.map(|index| JsValue::from(index as u32)).to_vec());
    let partial = error.partial().map(values::build);
    of_kind(error.kind().name(), error.message(), span, partial.into())
}

/// A `TypeError`, for a fault in the caller's arguments and not in the model's text.
pub fn misuse(error: impl Display) -> JsValue {
    type_error(&error.to_string())
}

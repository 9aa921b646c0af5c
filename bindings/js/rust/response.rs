//! The reply in a provider's response.

use unfray::provider::{Body, Response};
use wasm_bindgen::prelude::*;

use crate::errors;

/// The reply in `json`, and then how it ended if that is said.
#[wasm_bindgen(js_name = readResponse)]
pub fn read(json: &str) -> Result<Vec<String>, JsValue> {
    let body = Body::parse(json).map_err(|error| errors::refusal(&error, json))?;
    let response = Response::read(&body.value()).ok_or_else(|| {
        errors::misuse(
            "the reply must be a string, or a response of OpenAI, Anthropic, Gemini or Ollama",
        )
    })?;
    let reply = response.reply().map_err(|error| errors::refusal(&error, ""))?;
    let finish = response.finish.map(|_| response.finish_for_extract().name());
    Ok([reply].into_iter().chain(finish).map(String::from).collect())
}

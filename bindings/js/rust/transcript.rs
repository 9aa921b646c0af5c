//! The functions behind transcript.ts.

use unfray::transcript::{self, Renderer, Version};
use wasm_bindgen::prelude::*;

use crate::{errors, limits, values};

/// The blocks as JSON.
#[wasm_bindgen(js_name = transcriptParse)]
pub fn parse(markdown: &str) -> Result<String, JsValue> {
    let blocks = transcript::parse(markdown).map_err(|error| errors::refusal(&error, ""))?;
    serde_json::to_string(&blocks).map_err(errors::misuse)
}

#[wasm_bindgen(js_name = transcriptAbridge)]
pub fn abridge(text: &str, field: &str, limits: &str) -> Result<String, JsValue> {
    Ok(limits::read(limits)?.abridge(text, field.parse().map_err(errors::misuse)?))
}

#[wasm_bindgen(js_name = transcriptRender)]
pub fn render(
    markdown: &str,
    fragment: bool,
    title: Option<String>,
    highlight: bool,
    remote_images: bool,
    limits: &str,
) -> Result<String, JsValue> {
    let mut renderer = Renderer::new().limits(limits::read(limits)?).fragment(fragment);
    if let Some(title) = title {
        renderer = renderer.title(title);
    }
    let html = renderer.highlight(highlight).remote_images(remote_images).render(markdown);
    html.map_err(|error| errors::refusal(&error, ""))
}

#[wasm_bindgen(js_name = transcriptAppend)]
pub fn append(markdown: &str, version: &str) -> Result<String, JsValue> {
    Ok(transcript::append(markdown, &values::deserialize::<Version>(version)?))
}

#[wasm_bindgen(js_name = transcriptAddVersion)]
pub fn add_version(markdown: &str, line: usize, version: &str) -> Result<String, JsValue> {
    transcript::add_version(markdown, line, &values::deserialize(version)?)
        .map_err(|error| errors::refusal(&error, markdown))
}

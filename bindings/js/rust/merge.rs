//! `merge`, `Merger` and `openAtEnd`.

use serde_json::{Value, json};
use unfray::merge::{self as core, Edit, Format, Merged, Open};
use unfray::provider::{Body, Response};
use unfray::{Extractor, FinishReason};
use wasm_bindgen::prelude::*;

use crate::spans::{Indexer, utf16_len};
use crate::{errors, schema, values};

type Result<T> = std::result::Result<T, JsValue>;

fn format_of(name: &str) -> Result<Format> {
    name.parse().map_err(errors::misuse)
}

/// A chunk that is either text, or a provider's response as JSON.
fn chunk_of(text: &str, is_response: bool) -> Result<Response<'_>> {
    let mut chunk = Response::default();
    if !is_response {
        chunk.text = text.into();
        return Ok(chunk);
    }
    let body = Body::parse(text).map_err(errors::misuse)?;
    let response = Response::read(&body.value()).ok_or_else(|| {
        errors::misuse(
            "a chunk must be a string, or a response of OpenAI, Anthropic, Gemini or Ollama",
        )
    })?;
    let owned = |text: std::borrow::Cow<'_, str>| text.into_owned().into();
    (chunk.text, chunk.finish) = (owned(response.text), response.finish);
    (chunk.error, chunk.refusal) = (response.error.map(owned), response.refusal.map(owned));
    Ok(chunk)
}

fn opens(open: &[Open], text: &str) -> Value {
    let mut indexer = Indexer::new(text);
    let convert = |it: &Open| json!({"kind": it.kind.name(), "offset": indexer.index(it.offset)});
    open.iter().map(convert).collect()
}

/// `seams`, with offsets that index `text`.
pub fn seams(seams: &[core::Seam], text: &str) -> Value {
    let mut indexer = Indexer::new(text);
    Value::from_iter(seams.iter().map(|seam| {
        let mut fields = json!(seam);
        fields["offset"] = indexer.index(seam.offset).into();
        fields
    }))
}

fn edit(edit: Edit) -> Vec<String> {
    vec![edit.take_back, edit.append]
}

/// What is unfinished at the end of `text`.
#[wasm_bindgen(js_name = openAtEnd)]
pub fn open_at_end(text: &str, format: &str) -> Result<JsValue> {
    Ok(values::serialize(&opens(&core::open_at_end(text, format_of(format)?), text)))
}

#[wasm_bindgen]
extern "C" {
    /// Copies a `Uint8Array` into the module: `Object` gives it back, and the glue does the rest.
    #[wasm_bindgen(js_name = Object)]
    fn copy_in(bytes: &JsValue) -> Vec<u8>;
}

/// Merges `chunks` of UTF-8, of which those that `are_responses` marks are JSON.
#[wasm_bindgen]
pub fn merge(
    chunks: Vec<JsValue>,
    are_responses: &[u8],
    format: &str,
    finish: Option<String>,
) -> Result<Outcome> {
    let chunks =
        chunks.iter().map(|bytes| String::from_utf8(copy_in(bytes)).map_err(errors::misuse));
    let chunks = chunks.collect::<Result<Vec<_>>>()?;
    let chunks =
        chunks.iter().zip(are_responses).map(|(text, &marked)| chunk_of(text, marked != 0));
    let chunks = chunks.collect::<Result<Vec<_>>>()?;
    let sizes = chunks.iter().map(|chunk| utf16_len(chunk.text.as_bytes())).collect();
    let merged = core::merge(chunks, format_of(format)?);
    Ok(Outcome::new(merged.map_err(|error| errors::refusal(&error, ""))?, sizes, finish))
}

/// A merged reply. merge.ts copies it out and frees it.
#[wasm_bindgen]
pub struct Outcome {
    merged: Merged,
    sizes: Vec<usize>,
    last: Edit,
}

#[wasm_bindgen]
impl Outcome {
    fn new(mut merged: Merged, sizes: Vec<usize>, finish: Option<String>) -> Self {
        if let Some(reason) = finish {
            merged = merged.with_finish_reason(FinishReason::from(&*reason));
        }
        Self { merged, sizes, last: Edit::default() }
    }

    /// The whole reply.
    pub fn reply(&self) -> JsValue {
        self.merged.reply().into()
    }

    /// The other fields of `Merged` in merge.ts, with the span of the text in place of the text.
    pub fn fields(&self) -> JsValue {
        let (merged, text) = (&self.merged, self.merged.text());
        values::serialize(&json!({
            "span": Indexer::new(merged.reply()).span(merged.span()),
            "format": merged.format().name(),
            "complete": merged.is_complete(),
            "open": opens(merged.open(), text),
            "chunkSizes": self.sizes,
            "seams": seams(merged.seams(), text),
        }))
    }

    /// The value, by the schema in `slot`.
    pub fn value(&self, slot: u32) -> Result<JsValue> {
        let report = self.merged.extract(&Extractor::new().schema(schema::get(slot)));
        let report = report.map_err(|error| errors::refusal(&error, self.merged.reply()))?;
        values::build_checked(report.value())
    }

    /// The last edit of a `Merger`.
    pub fn last(&mut self) -> Vec<String> {
        edit(std::mem::take(&mut self.last))
    }
}

/// The core's merger. An edit is `[takeBack, append]`.
#[wasm_bindgen]
pub struct Merger {
    core: core::Merger,
    sizes: Vec<usize>,
    /// The length of the chunk in progress.
    size: usize,
}

#[wasm_bindgen]
impl Merger {
    /// A merger with no text yet.
    #[wasm_bindgen(constructor)]
    pub fn new(format: &str) -> Result<Self> {
        Ok(Self { core: core::Merger::new(format_of(format)?), sizes: Vec::new(), size: 0 })
    }

    /// Adds a whole chunk, or the last delta of one.
    pub fn push(&mut self, chunk: &str, is_response: bool) -> Result<Vec<String>> {
        let chunk = chunk_of(chunk, is_response)?;
        let size = utf16_len(chunk.text.as_bytes());
        let change = self.core.push(chunk).map_err(|error| errors::refusal(&error, ""))?;
        self.sizes.push(std::mem::take(&mut self.size) + size);
        Ok(edit(change))
    }

    /// Adds a delta.
    pub fn feed(&mut self, delta: &str) -> Result<Vec<String>> {
        let change = self.core.feed(delta).map_err(|error| errors::refusal(&error, ""))?;
        self.size += utf16_len(delta.as_bytes());
        Ok(edit(change))
    }

    /// The text that the edits add up to.
    pub fn text(&self) -> JsValue {
        self.core.text().into()
    }

    /// The whole reply so far.
    pub fn reply(&self) -> JsValue {
        self.core.reply().into()
    }

    /// What is unfinished at the end of the reply.
    pub fn open(&mut self) -> JsValue {
        values::serialize(&opens(&self.core.open(), self.core.reply()))
    }

    /// Ends the reply.
    pub fn finish(mut self, finish: Option<String>) -> Outcome {
        let (last, merged) = self.core.finish();
        self.sizes.extend(Some(self.size).filter(|&size| size > 0));
        Outcome { last, ..Outcome::new(merged, self.sizes, finish) }
    }
}

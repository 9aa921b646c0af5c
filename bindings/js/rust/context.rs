//! `unfray/context`. What is plain data crosses as JSON text.

use std::cell::RefCell;

use unfray::context::{self, Reply, Request, RootType, Screenshot, View};
use unfray::provider::{Body, Provider, Response};
use unfray::{Error, ErrorKind, FinishReason};
use wasm_bindgen::prelude::*;

use crate::{errors, values};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(typescript_type = "{ count(text: string): number }")]
    pub type Counter;

    #[wasm_bindgen(method, catch)]
    fn count(this: &Counter, text: &str) -> Result<usize, JsValue>;
}

fn thrown<T>(result: unfray::Result<T>) -> Result<T, JsValue> {
    result.map_err(|error| errors::refusal(&error, ""))
}

fn provider(name: &str) -> Result<Provider, JsValue> {
    name.parse().map_err(errors::misuse)
}

/// The core's profile.
#[wasm_bindgen]
pub struct Profile(context::Profile);

#[wasm_bindgen]
impl Profile {
    /// The default profile, a built-in one by name, or the one that `source` spells.
    #[wasm_bindgen(constructor)]
    pub fn new(source: Option<String>) -> Result<Self, JsValue> {
        thrown(source.map_or(Ok(context::Profile::default()), |source| source.parse())).map(Self)
    }

    /// The element types in words.
    #[wasm_bindgen(js_name = schemaText)]
    pub fn schema_text(&self) -> String {
        self.0.schema_text()
    }

    /// The JSON Schema of a list of changes.
    #[wasm_bindgen(js_name = replySchema)]
    pub fn reply_schema(&self) -> JsValue {
        values::serialize(&self.0.reply_schema())
    }

    /// The look-up tool in a provider's form.
    #[wasm_bindgen(js_name = lookupTool)]
    pub fn lookup_tool(&self, name: &str) -> Result<JsValue, JsValue> {
        Ok(values::serialize(&self.0.lookup_tool(provider(name)?)))
    }
}

/// The core's document.
#[wasm_bindgen]
pub struct Document(context::Document);

#[wasm_bindgen]
impl Document {
    /// Reads a whole update. `roots` is the JSON of a `[name, type]` for each root.
    #[wasm_bindgen(constructor)]
    pub fn new(update: &[u8], profile: &Profile, roots: &str) -> Result<Self, JsValue> {
        let roots: Vec<(String, RootType)> = values::deserialize(roots)?;
        let roots = roots.iter().map(|(name, kind)| (&**name, *kind));
        thrown(context::Document::with_roots(update, &profile.0, roots)).map(Self)
    }

    /// The document as XML or JSON.
    pub fn serialize(&self) -> String {
        self.0.serialize()
    }

    /// The XML of some elements.
    pub fn lookup(&self, id: &str, count: usize) -> Result<String, JsValue> {
        thrown(self.0.lookup(id, count))
    }

    /// The prompt. `situation` is the JSON of `[selection, build, screenshotSize, budget]`.
    pub fn assemble(
        &self,
        text: &str,
        situation: &str,
        image: Option<Vec<u8>>,
        counter: Option<Counter>,
    ) -> Result<Prompt, JsValue> {
        let (selection, build, size, budget): (_, _, u32, Option<usize>) =
            values::deserialize(situation)?;
        let screenshot = thrown(image.map(|image| Screenshot::new(&image, size)).transpose())?;
        // The counter's own exception is thrown, in place of the error that stops the search.
        let exception = RefCell::new(None);
        let count = counter.as_ref().map(|counter| {
            |text: &str| {
                counter.count(text).map_err(|error| {
                    exception.replace(Some(error));
                    Error::new(ErrorKind::Invalid, "countTokens failed")
                })
            }
        });
        let request = Request::new(text)
            .selection(&selection)
            .build(&build)
            .screenshot(screenshot.as_ref())
            .budget(budget);
        let prompt = self
            .0
            .assemble(&count.iter().fold(request, |request, count| request.count_tokens(count)));
        exception.take().map_or_else(|| thrown(prompt).map(Prompt), Err)
    }

    /// The edit in a reply, which is a provider's response as JSON if `is_response`.
    pub fn apply(
        &self,
        reply: &str,
        is_response: bool,
        view: Option<String>,
        finish_reason: Option<String>,
    ) -> Result<Edit, JsValue> {
        let (text, finish) = if is_response {
            let body = thrown(Body::parse(reply))?;
            let response = Response::read(&body.value()).ok_or_else(|| {
                errors::misuse("the reply must be a string, or a response of OpenAI, Anthropic, Gemini or Ollama")
            })?;
            (thrown(response.reply())?.to_owned(), response.finish.map(FinishReason::from))
        } else {
            (reply.to_owned(), None)
        };
        let view = thrown(view.as_deref().map(View::from_json).transpose())?;
        let finish =
            finish.or(finish_reason.as_deref().map(FinishReason::from)).unwrap_or_default();
        thrown(self.0.apply(Reply::new(&text).view(view.as_ref()).finish_reason(finish))).map(Edit)
    }
}

/// The core's prompt.
#[wasm_bindgen]
pub struct Prompt(context::Prompt);

#[wasm_bindgen]
impl Prompt {
    /// All of the prompt that is plain data.
    pub fn data(&self) -> JsValue {
        values::serialize(&self.0)
    }

    /// The fields of a request to a provider.
    pub fn messages(&self, name: &str) -> Result<JsValue, JsValue> {
        Ok(values::serialize(&provider(name)?.messages(&self.0.messages())))
    }
}

/// The core's edit.
#[wasm_bindgen]
pub struct Edit(context::Edit);

#[wasm_bindgen]
impl Edit {
    /// All of the edit but its update.
    pub fn data(&self) -> JsValue {
        values::serialize(&self.0)
    }

    /// The update. This frees the edit.
    #[wasm_bindgen(js_name = intoUpdate)]
    pub fn into_update(self) -> Vec<u8> {
        self.0.update
    }
}

//! The state machine behind `ask`, which ask.ts drives with the caller's client.

use std::fmt::Write;

use serde_json::{Value, json};
use unfray::Edit;
use unfray::ask::{self as core, Answer, Ask, AskError};
use unfray::provider::{Body, Image, Message, Node, Response, Usage};
use wasm_bindgen::prelude::*;

use crate::errors::misuse;
use crate::spans::Indexer;
use crate::stream::LiveValue;
use crate::{schema, values};

/// An image file as a `data:` URL.
#[wasm_bindgen(js_name = imageUrl)]
pub fn image_url(file: &[u8]) -> Result<String, JsValue> {
    Ok(Image::from_bytes(file).map_err(misuse)?.url().into())
}

/// The core's exchange. Responses and events come as JSON.
#[wasm_bindgen]
pub struct Exchange(core::Exchange);

#[wasm_bindgen]
impl Exchange {
    /// `question` holds `messages`, `images` and perhaps `params` and `keys`.
    #[wasm_bindgen(constructor)]
    pub fn new(
        options: &str,
        question: &str,
        slot: u32,
        json_schema: &str,
    ) -> Result<Self, JsValue> {
        let start = || -> unfray::Result<_> {
            let body = Body::parse(question)?;
            let question = body.value();
            let turns = question.list_at("messages");
            let mut messages =
                turns.iter().map(Message::read).collect::<unfray::Result<Vec<_>>>()?;
            for url in question.list_at("images").iter().filter_map(Node::string) {
                let last = messages.pop().map(|last| last.image(Image::from_url(url)));
                messages.extend(last);
            }
            let mut ask = Ask::from_options(options)?.messages(messages);
            if let Some(schema) = schema::get(slot) {
                ask = ask.compiled_schema(schema, json_schema);
            }
            if let Some(params) = question.member("params") {
                ask = ask.params(&params)?;
            }
            let mut exchange = ask.start()?;
            question
                .list_at("keys")
                .iter()
                .filter_map(Node::string)
                .for_each(|key| exchange.conceal(&key));
            Ok(exchange)
        };
        start().map(Self).map_err(misuse)
    }

    /// The next request's body, as JSON.
    pub fn request(&self) -> Option<String> {
        self.0.request()
    }

    /// Takes a whole response, and tells whether it was one.
    pub fn receive(&mut self, json: &str) -> bool {
        let Ok(body) = Body::parse(json) else { return false };
        Response::read(&body.value()).map(|response| self.0.receive(response)).is_some()
    }

    /// Takes a provider's event, and tells whether to read on.
    pub fn feed(&mut self, json: &str) -> Result<bool, JsValue> {
        Ok(self.0.feed(Response::read_event(&Body::parse(json).map_err(misuse)?.value())))
    }

    /// As `feed`, for plain text.
    #[wasm_bindgen(js_name = feedText)]
    pub fn feed_text(&mut self, text: &str, finish_reason: Option<String>) -> bool {
        self.0.feed(Response::of_text(text, finish_reason.map(Into::into)))
    }

    /// Ends a round that was fed.
    pub fn end(&mut self, has_reasons: bool) {
        if has_reasons { self.0.end_stream() } else { self.0.end_text() }
    }

    /// Ends a round whose call failed.
    pub fn fail(&mut self, why: &str, is_connection: bool) {
        if is_connection { self.0.interrupt(why) } else { self.0.fail(why) }
    }

    /// The data, once it is whole and valid.
    pub fn value(&self) -> Result<JsValue, JsValue> {
        self.0
            .answer()
            .and_then(Answer::value)
            .map_or(Ok(JsValue::UNDEFINED), values::build_checked)
    }

    /// The answer without its value, once it is whole.
    pub fn answer(&self) -> JsValue {
        self.0.answer().map(js_answer).into()
    }

    /// `text` without keys and control characters.
    pub fn harmless(&self, text: &str) -> String {
        self.0.harmless(text)
    }

    /// Refuses that data.
    pub fn reject(&mut self, why: &str) {
        self.0.reject(why);
    }

    /// `[delta, reset]`, if there is something new to show. It brings `live` up to date.
    pub fn update(&mut self, live: &LiveValue) -> Option<Vec<JsValue>> {
        let update = self.0.update()?;
        let fields = vec![update.delta().into(), update.reset.into()];
        if update.reset {
            live.apply(Edit::Reset);
        }
        if let Some(stream) = self.0.live() {
            stream.edits(|edit| live.apply(edit));
        }
        Some(fields)
    }

    /// `[answer, isRefused]`. A whole answer lacks its value, which the caller has already.
    pub fn finish(self) -> Vec<JsValue> {
        let outcome = self.0.finish();
        let is_refused = outcome.is_err();
        vec![js_answer(&outcome.unwrap_or_else(AskError::into_answer)), is_refused.into()]
    }
}

fn js_answer(answer: &Answer) -> JsValue {
    let tokens =
        |it: Usage| json!({"inputTokens": it.input_tokens, "outputTokens": it.output_tokens});
    let rounds = answer.rounds.iter().map(|round| {
        json!({
            "purpose": round.purpose,
            "text": round.text,
            "finishReason": round.finish_reason,
            "usage": tokens(round.usage),
            "error": round.error,
        })
    });
    let mut indexer = Indexer::new(&answer.text);
    let repairs = answer.repairs().iter();
    let repairs =
        repairs.map(|it| json!({"rule": it.rule().name(), "span": indexer.span(it.span())}));
    let error =
        answer.error.as_ref().map(|it| json!({"kind": it.kind.name(), "message": it.message}));
    let mut json = json!({
        "text": answer.text,
        "complete": answer.is_complete(),
        "repairs": Value::from_iter(repairs),
        "seams": crate::merge::seams(&answer.seams, &answer.text),
        "rounds": Value::from_iter(rounds),
        "usage": tokens(answer.usage()),
        "error": error,
    })
    .to_string();
    if let Some(partial) = answer.value().filter(|_| !answer.is_complete()) {
        json.pop();
        _ = write!(json, r#","value":{partial}}}"#);
    }
    values::parse(&json)
}

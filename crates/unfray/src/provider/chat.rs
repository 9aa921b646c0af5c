//! OpenAI Chat Completions, and the servers that copy it.

use serde_json::json;

use super::response::{Pieces, explain, is_first_choice};
use super::{Fields, Message, Node, Response, Usage};

/// A completion, or a chunk of one. Only the first choice is read.
pub fn read<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    let choice = node.member("choices")?.list().find(is_first_choice);
    let usage = Usage::read(node.member("usage"), &["prompt_tokens"], &["completion_tokens"]);
    let Some(choice) = choice else { return Some(Response { usage, ..Response::default() }) };
    let pieces = match choice.member("message").or_else(|| choice.member("delta")) {
        Some(message) => pieces(&message),
        None => {
            let mut pieces = Pieces::default();
            // A record of a multiple-choice test has `choices` too.
            choice.member("finish_reason").or_else(|| choice.member("index"))?;
            pieces.text(choice.string_at("text"));
            pieces
        }
    };
    let error = choice.member("error").map(|error| explain(&error));
    Some(Response { error, ..pieces.into_response(choice.string_at("finish_reason"), usage) })
}

/// A choice or the model's message, taken out of its completion.
pub fn read_part<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    let inner = node.member("message");
    let message = inner.as_ref().unwrap_or(node);
    (message.string_at("role")? == "assistant").then_some(())?;
    Some(pieces(message).into_response(node.string_at("finish_reason"), Usage::default()))
}

pub fn pieces<'a, N: Node<'a>>(message: &N) -> Pieces<'a> {
    let mut pieces = Pieces::default();
    if let Some(content) = message.member("content") {
        pieces.text(content.string());
        for part in content.list() {
            pieces.text(part.string_at("text"));
            // An Anthropic turn that has lost its envelope.
            pieces.arguments(part.member("input"));
        }
    }
    pieces.refusal(message.string_at("refusal"));
    let functions = message.list_at("tool_calls").into_iter().map(|call| call.member("function"));
    for function in functions.chain([message.member("function_call")]).flatten() {
        pieces.arguments(function.member("arguments"));
    }
    pieces
}

pub fn messages(messages: &[&Message]) -> Fields {
    let turns = messages.iter().map(|message| {
        let content = message.wire_content(
            |text| json!({"type": "text", "text": text}),
            |image| json!({"type": "image_url", "image_url": {"url": image.url()}}),
        );
        json!({"role": message.role.name(), "content": content})
    });
    Fields::from_iter([("messages".into(), turns.collect())])
}

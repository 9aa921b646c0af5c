//! Gemini's `generateContent`. Its keys are in camelCase on the wire and in snake_case in its
//! Python SDK, so both are read.

use serde_json::{Value, json};

use super::message::split_system;
use super::response::{Pieces, is_first_choice};
use super::{Fields, Finish, Message, Node, Response, Role, Usage};

fn either<'a, N: Node<'a>>(node: &N, camel: &'static str, snake: &'static str) -> Option<N> {
    node.member(camel).or_else(|| node.member(snake))
}

/// A response, or a chunk of one. Only the first candidate is read.
pub fn read<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    let id = either(node, "responseId", "response_id").and_then(|id| id.string());
    let counts = either(node, "usageMetadata", "usage_metadata");
    let is_counted = counts.is_some();
    let usage = Usage::read(
        counts,
        &["promptTokenCount", "prompt_token_count"],
        &[
            "candidatesTokenCount",
            "thoughtsTokenCount",
            "candidates_token_count",
            "thoughts_token_count",
        ],
    );
    let candidates = node.list_at("candidates");
    let has_others = !candidates.is_empty();
    let Some(candidate) = candidates.into_iter().find(is_first_choice) else {
        let blocked = either(node, "promptFeedback", "prompt_feedback")
            .and_then(|feedback| either(&feedback, "blockReason", "block_reason")?.string());
        let finish = blocked.as_ref().map(|_| Finish::Filter);
        let response =
            Response { id, usage, finish, finish_reason: blocked, ..Response::default() };
        let is_gemini =
            has_others || finish.is_some() || (is_counted && node.member("content").is_none());
        return is_gemini.then_some(response);
    };
    let mut pieces = Pieces::default();
    for part in candidate.member("content").map(|it| it.list_at("parts")).unwrap_or_default() {
        if part.member("thought").is_none_or(|thought| thought.json() != "true") {
            pieces.text(part.string_at("text"));
        }
        let call = either(&part, "functionCall", "function_call");
        pieces.arguments(call.and_then(|call| call.member("args")));
    }
    let reason = either(&candidate, "finishReason", "finish_reason").and_then(|it| it.string());
    Some(Response { id, ..pieces.into_response(reason, usage) })
}

pub fn messages(messages: &[&Message]) -> Fields {
    let (system, turns) = split_system(messages);
    let turns = turns.iter().map(|turn| {
        let role = if turn.role == Role::Assistant { "model" } else { "user" };
        json!({"role": role, "parts": parts(turn)})
    });
    let mut fields = Fields::from_iter([("contents".into(), turns.collect())]);
    fields.extend(system.map(|it| ("systemInstruction".into(), json!({"parts": parts(&it)}))));
    fields
}

fn parts(message: &Message) -> Vec<Value> {
    message.wire_parts(
        |text| json!({"text": text}),
        |image| match image.inline() {
            Some((kind, data)) => json!({"inlineData": {"mimeType": kind, "data": data}}),
            None => json!({"fileData": {"fileUri": image.url()}}),
        },
    )
}

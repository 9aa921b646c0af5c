//! Anthropic Messages.

use serde_json::{Value, json};

use super::message::split_system;
use super::response::Pieces;
use super::{Fields, Message, Node, Response, Usage};

pub fn read<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    let content = node.member("content").filter(|content| content.string().is_none())?;
    let reason = node.string_at("stop_reason");
    (reason.is_some() || node.string_at("type")? == "message").then_some(())?;
    let mut pieces = Pieces::default();
    for block in content.list() {
        match block.string_at("type").as_deref() {
            // The second is in a message of OpenAI's Responses, which has the same outline.
            Some("text" | "output_text") => pieces.text(block.string_at("text")),
            Some("tool_use") => pieces.arguments(block.member("input")),
            _ => {}
        }
    }
    Some(pieces.into_response(reason, usage(node)))
}

fn usage<'a>(node: &impl Node<'a>) -> Usage {
    let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    Usage::read(node.member("usage"), &input, &["output_tokens"])
}

pub fn event<'a, N: Node<'a>>(kind: &str, node: &N) -> Option<Response<'a>> {
    let nothing = Response::default();
    Some(match kind {
        "message_start" => Response { usage: usage(&node.member("message")?), ..nothing },
        "content_block_start" => {
            Response { text: node.member("content_block")?.string_at("text")?, ..nothing }
        }
        "content_block_delta" => {
            let delta = node.member("delta")?;
            let text = delta.string_at("text").or_else(|| delta.string_at("partial_json"))?;
            Response { text, ..nothing }
        }
        "message_delta" => Response { usage: usage(node), ..nothing }
            .ended(node.member("delta")?.string_at("stop_reason")),
        _ => nothing,
    })
}

/// The `result` of a batch line whose request was never run.
pub fn dropped_from_batch<'a>(result: &impl Node<'a>) -> Option<Response<'a>> {
    let kind = result.string_at("type").filter(|kind| kind == "canceled" || kind == "expired")?;
    Some(Response {
        error: Some(format!("the batch marks it {kind}").into()),
        ..Response::default()
    })
}

pub fn messages(messages: &[&Message]) -> Fields {
    let (system, turns) = split_system(messages);
    let turns =
        turns.iter().map(|turn| json!({"role": turn.role.name(), "content": content(turn)}));
    let mut fields = Fields::from_iter([("messages".into(), turns.collect())]);
    fields.extend(system.map(|system| ("system".into(), content(&system))));
    fields
}

fn content(message: &Message) -> Value {
    message.wire_content(
        |text| json!({"type": "text", "text": text}),
        |image| {
            let source = match image.inline() {
                Some((kind, data)) => json!({"type": "base64", "media_type": kind, "data": data}),
                None => json!({"type": "url", "url": image.url()}),
            };
            json!({"type": "image", "source": source})
        },
    )
}

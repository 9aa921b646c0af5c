//! OpenAI Responses.

use serde_json::json;

use super::response::{Pieces, explain};
use super::{Fields, Message, Node, Response, Role, Usage};

pub fn read<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    let output = node.member("output").filter(|output| output.string().is_none())?;
    node.member("status").or_else(|| node.member("object"))?;
    let mut pieces = Pieces::default();
    for item in output.list() {
        match item.string_at("type").as_deref() {
            Some("function_call") => pieces.arguments(item.member("arguments")),
            Some("message") if item.string_at("phase").as_deref() != Some("commentary") => {
                for part in item.list_at("content") {
                    pieces.text(part.string_at("text"));
                    pieces.refusal(part.string_at("refusal"));
                }
            }
            _ => {}
        }
    }
    Some(ending(node, pieces))
}

fn ending<'a, N: Node<'a>>(node: &N, pieces: Pieces<'a>) -> Response<'a> {
    let reason = node.member("incomplete_details").and_then(|details| details.string_at("reason"));
    let usage = Usage::read(node.member("usage"), &["input_tokens"], &["output_tokens"]);
    let error = node.member("error").map(|error| explain(&error));
    Response { error, ..pieces.into_response(reason.or_else(|| node.string_at("status")), usage) }
}

pub fn event<'a, N: Node<'a>>(kind: &str, node: &N) -> Option<Response<'a>> {
    let nothing = Response::default();
    Some(match kind.strip_prefix("response.")? {
        "output_text.delta" | "function_call_arguments.delta" => {
            Response { text: node.string_at("delta")?, ..nothing }
        }
        "refusal.delta" => Response { refusal: node.string_at("delta"), ..nothing },
        "completed" | "incomplete" | "failed" => {
            ending(&node.member("response")?, Pieces::default())
        }
        _ => nothing,
    })
}

pub fn messages(messages: &[&Message]) -> Fields {
    let turns = messages.iter().map(|message| {
        if message.role == Role::Assistant {
            // llama.cpp takes the model's turns in this long form alone.
            let content = [json!({"type": "output_text", "text": message.text()})];
            return json!({"type": "message", "role": "assistant", "content": content});
        }
        let content = message.wire_content(
            |text| json!({"type": "input_text", "text": text}),
            |image| json!({"type": "input_image", "image_url": image.url(), "detail": "auto"}),
        );
        json!({"role": message.role.name(), "content": content})
    });
    Fields::from_iter([("input".into(), turns.collect())])
}

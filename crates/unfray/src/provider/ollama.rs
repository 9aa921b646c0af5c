//! Ollama's own `/api/chat` and `/api/generate`.

use super::response::Pieces;
use super::{Node, Response, Usage, chat};

/// A response, or a line of a stream.
pub fn read<'a, N: Node<'a>>(node: &N) -> Option<Response<'a>> {
    node.member("done")?;
    let pieces = match node.member("message") {
        Some(message) => chat::pieces(&message),
        None => {
            let mut pieces = Pieces::default();
            pieces.text(Some(node.string_at("response")?));
            pieces
        }
    };
    let count = |key| node.member(key)?.count();
    let usage =
        Usage { input_tokens: count("prompt_eval_count"), output_tokens: count("eval_count") };
    Some(pieces.into_response(node.string_at("done_reason"), usage))
}

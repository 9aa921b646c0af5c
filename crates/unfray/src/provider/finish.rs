//! Every provider's words for how a reply ended.

use crate::FinishReason;

/// How a reply ended, whatever its provider calls it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Finish {
    /// The model stopped by itself, or to call a tool.
    Stop,
    /// It reached the limit on output, and can go on.
    Length,
    /// The context window is full, so it cannot go on.
    ContextFull,
    /// The model declined.
    Refusal,
    /// A content filter stopped it.
    Filter,
    /// The provider gave up on it for a reason of its own.
    Aborted,
    /// A word that is not known here. The lists grow, so it never counts as a stop.
    Other,
}

const NAMES: [(Finish, &[&str]); 6] = [
    (
        Finish::Stop,
        &[
            "stop",
            "end_turn",
            "completed",
            "tool_calls",
            "tool_use",
            "function_call",
            "stop_sequence",
            "eos",
            "eos_token",
        ],
    ),
    (Finish::Length, &["length", "max_tokens", "max_output_tokens", "continuation", "pause_turn"]),
    (Finish::ContextFull, &["model_context_window_exceeded", "model_length"]),
    (Finish::Refusal, &["refusal"]),
    (
        Finish::Filter,
        &[
            "content_filter",
            "safety",
            "recitation",
            "language",
            "blocklist",
            "prohibited_content",
            "spii",
            "escalation",
            "model_armor",
            "pup_limited_disabled",
            "image_safety",
            "image_prohibited_content",
            "image_recitation",
        ],
    ),
    (
        Finish::Aborted,
        &[
            "incomplete",
            "failed",
            "cancelled",
            "error",
            "abort",
            "queued",
            "in_progress",
            "max_messages",
            "steered",
            "reasoning_deadline_exceeded",
            "server_timeout",
            "schema_enforcement_failed",
            "malformed_function_call",
            "malformed_response",
        ],
    ),
];

/// Reads any provider's name for a finish reason, in any case.
impl From<&str> for Finish {
    fn from(name: &str) -> Self {
        let is_listed = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
        NAMES.into_iter().find(|(_, names)| is_listed(names)).map_or(Self::Other, |(it, _)| it)
    }
}

impl From<Finish> for FinishReason {
    fn from(finish: Finish) -> Self {
        match finish {
            Finish::Stop => Self::Stop,
            Finish::Other => Self::Unknown,
            _ => Self::Length,
        }
    }
}

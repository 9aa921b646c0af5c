//! What each provider's API says and expects: replies out of responses, and messages into requests.
//!
//! ```
//! use unfray::provider::{Body, Finish, Response};
//!
//! let line = r#"{"custom_id": "row-7", "result": {"type": "succeeded", "message": {
//!     "type": "message", "stop_reason": "end_turn",
//!     "content": [{"type": "text", "text": "Here: {n: 1"}]}}}"#;
//! let body = Body::parse(line)?;
//! let response = Response::read(&body.value()).unwrap();
//! assert_eq!((response.id.as_deref(), response.finish), (Some("row-7"), Some(Finish::Stop)));
//! assert_eq!(response.report(&unfray::Extractor::new())?.value().to_string(), r#"{"n":1}"#);
//! # Ok::<(), unfray::Error>(())
//! ```

// One file a provider holds all that is known of its wire format.
mod anthropic;
mod chat;
mod events;
mod finish;
mod gemini;
mod message;
mod node;
mod ollama;
mod response;
mod responses;

use std::str::FromStr;

pub use events::Events;
pub use finish::Finish;
pub use message::{Image, Message, Part, Role};
pub use node::{Body, Node};
pub use response::{Response, Usage};

use crate::{Error, ErrorKind, Result};

/// The fields of a request's JSON body.
pub type Fields = serde_json::Map<String, serde_json::Value>;

/// An API's wire format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Provider {
    /// OpenAI Chat Completions, which llama.cpp, vLLM, Ollama and OpenRouter also speak.
    #[default]
    OpenAi,
    /// OpenAI Responses.
    OpenAiResponses,
    /// Anthropic Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
}

impl Provider {
    /// Every provider.
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::OpenAiResponses, Self::Anthropic, Self::Gemini];

    /// `openai`, `openai-responses`, `anthropic` or `gemini`.
    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
        }
    }

    /// The fields of a request that hold `messages`, the system prompt among them.
    ///
    /// ```
    /// use unfray::provider::{Message, Provider};
    ///
    /// let fields = Provider::Anthropic.messages(&[Message::system("Be brief."), Message::user("Hi")]);
    /// assert_eq!(fields["system"], "Be brief.");
    /// assert_eq!(fields["messages"], serde_json::json!([{"role": "user", "content": "Hi"}]));
    /// ```
    pub fn messages<'a>(self, messages: impl IntoIterator<Item = &'a Message>) -> Fields {
        let messages: Vec<_> = messages.into_iter().collect();
        match self {
            Self::OpenAi => chat::messages(&messages),
            Self::OpenAiResponses => responses::messages(&messages),
            Self::Anthropic => anthropic::messages(&messages),
            Self::Gemini => gemini::messages(&messages),
        }
    }
}

impl FromStr for Provider {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|provider| provider.name() == name).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            Error::new(ErrorKind::Invalid, format!("unknown provider {name:?}; use one of {known}"))
        })
    }
}

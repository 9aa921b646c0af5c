//! One model's reply, out of whatever its provider wrapped it in.

use std::borrow::Cow;
use std::ops::AddAssign;

use super::{Finish, Node, anthropic, chat, gemini, ollama, responses};
use crate::{Error, ErrorKind, Extractor, FinishReason, Report, Result, printable};

/// What a response, a line of batch output or one event of a stream says.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Response<'a> {
    /// The caller's id of a batch line, or else the provider's id of the response.
    pub id: Option<Cow<'a, str>>,
    /// The arguments of the tool calls, one a line, or else the text. Reasoning is left out.
    pub text: Cow<'a, str>,
    /// How the reply ended, if that is said.
    pub finish: Option<Finish>,
    /// The provider's own word for that.
    pub finish_reason: Option<Cow<'a, str>>,
    /// The tokens that were counted.
    pub usage: Usage,
    /// The model's words of refusal, where the provider sets them apart from the text.
    pub refusal: Option<Cow<'a, str>>,
    /// The provider's message, if the request failed.
    pub error: Option<Cow<'a, str>>,
}

/// Token counts, where the provider gives them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "ask", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Usage {
    /// The tokens of the prompt, cached ones included.
    pub input_tokens: Option<u64>,
    /// The tokens that the model wrote, reasoning included.
    pub output_tokens: Option<u64>,
}

impl Usage {
    /// Adds up the members of `usage` that have these keys.
    pub(super) fn read<'a>(
        usage: Option<impl Node<'a>>,
        input: &[&'static str],
        output: &[&'static str],
    ) -> Self {
        let sum = |keys: &[&'static str]| {
            let usage = usage.as_ref()?;
            keys.iter().filter_map(|key| usage.member(key)?.count()).reduce(u64::saturating_add)
        };
        Self { input_tokens: sum(input), output_tokens: sum(output) }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        let sum = |a: Option<u64>, b| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.input_tokens = sum(self.input_tokens, more.input_tokens);
        self.output_tokens = sum(self.output_tokens, more.output_tokens);
    }
}

impl<'a> Response<'a> {
    /// Reads a response or a line of batch output from OpenAI, Anthropic, Gemini or Ollama, or a
    /// provider's error, or one choice or message out of a response. `None` if `node` is none of these.
    pub fn read(node: &impl Node<'a>) -> Option<Self> {
        let mut response = Self::of_body(node)
            .or_else(|| Self::of_batch_line(node))
            .or_else(|| chat::read_part(node))?;
        if let Some(id) = node.member("custom_id").or_else(|| node.member("key")) {
            response.id = Some(id.string().unwrap_or_else(|| id.json().into()));
        }
        Some(response)
    }

    /// Text from a source that is no provider, and any provider's word for how it ended.
    pub fn of_text(text: impl Into<Cow<'a, str>>, finish_reason: Option<Cow<'a, str>>) -> Self {
        Self { text: text.into(), ..Self::default() }.ended(finish_reason)
    }

    /// Reads one event of a stream: its `text` is the next piece of the reply. An event that says
    /// nothing of the reply gives an empty response.
    pub fn read_event(node: &impl Node<'a>) -> Self {
        Self::of_event(node).unwrap_or_default()
    }

    /// `None` if `node` is no event at all.
    pub(super) fn of_event(node: &impl Node<'a>) -> Option<Self> {
        let kind = node.string_at("type");
        let event = match kind.as_deref() {
            Some("error") => Some(Self::failed(node)),
            // The stream helper of OpenAI's SDK wraps each chunk so.
            Some("chunk") => node.member("chunk").and_then(|chunk| chat::read(&chunk)),
            Some(kind) if kind.starts_with("response.") => responses::event(kind, node),
            Some("message") | None => Self::of_body(node),
            Some(kind) => anthropic::event(kind, node),
        };
        let event = event.or_else(|| node.member("error").map(|_| Self::failed(node)));
        event.or_else(|| kind.map(|_| Self::default()))
    }

    /// What [`Extractor::report_with`] needs to know of the finish.
    pub fn finish_for_extract(&self) -> FinishReason {
        self.finish.map(FinishReason::from).unwrap_or_default()
    }

    /// The text, unless there is no reply to read.
    ///
    /// # Errors
    ///
    /// `NotFound`, with the provider's words, if the request failed, the model refused, or a
    /// filter left no text.
    pub fn reply(&self) -> Result<&str> {
        self.check_served()?;
        if self.finish == Some(Finish::Filter) && self.text.is_empty() {
            let reason = self.finish_reason.as_deref().unwrap_or_default();
            return Err(absent(&format!("a content filter blocked the reply ({reason})")));
        }
        Ok(&self.text)
    }

    pub(super) fn check_served(&self) -> Result<()> {
        Err(absent(&match (&self.error, &self.refusal, self.finish) {
            (Some(error), ..) => format!("the request failed: {error}"),
            (_, Some(refusal), _) => format!("the model refused: {refusal}"),
            (.., Some(Finish::Refusal)) => "the model refused".into(),
            _ => return Ok(()),
        }))
    }

    /// The data in the reply.
    ///
    /// # Errors
    ///
    /// As for [`Self::reply`] and [`extract`](crate::extract()).
    pub fn report(&self, extractor: &Extractor) -> Result<Report<'_>> {
        extractor.report_with(self.reply()?, self.finish_for_extract())
    }

    fn of_body(node: &impl Node<'a>) -> Option<Self> {
        let mut response = chat::read(node)
            .or_else(|| responses::read(node))
            .or_else(|| anthropic::read(node))
            .or_else(|| gemini::read(node))
            .or_else(|| ollama::read(node))?;
        response.id = response.id.or_else(|| node.string_at("id"));
        response.error = response.error.or_else(|| node.member("error").map(|it| explain(&it)));
        Some(response)
    }

    fn of_batch_line(line: &impl Node<'a>) -> Option<Self> {
        // Vertex puts its error in `status`, beside a response that may be empty.
        let status = line.member("request").and_then(|_| line.string_at("status"));
        if let Some(error) = status.filter(|status| !status.is_empty()) {
            return Some(Self { error: Some(error), ..Self::default() });
        }
        let inner = line.member("response").or_else(|| line.member("result"));
        let inner = inner.and_then(|inner| {
            let body = inner.member("body").or_else(|| inner.member("message"));
            let failure = |node| Node::member(node, "error").map(|_| Self::failed(node));
            body.as_ref()
                .and_then(|body| Self::of_body(body).or_else(|| failure(body)))
                .or_else(|| Self::of_body(&inner))
                .or_else(|| failure(&inner))
                .or_else(|| anthropic::dropped_from_batch(&inner))
        });
        inner.or_else(|| line.member("error").map(|_| Self::failed(line)))
    }

    fn failed(node: &impl Node<'a>) -> Self {
        Self { error: Some(explain(node)), ..Self::default() }
    }

    /// Sets how the reply ended.
    pub(super) fn ended(self, reason: Option<Cow<'a, str>>) -> Self {
        let reason = reason.filter(|reason| !reason.is_empty());
        Self { finish: reason.as_deref().map(Finish::from), finish_reason: reason, ..self }
    }
}

fn absent(why: &str) -> Error {
    Error::new(ErrorKind::NotFound, printable(why))
}

/// The message of an error, however deep its provider nests it.
pub(super) fn explain<'a>(error: &impl Node<'a>) -> Cow<'a, str> {
    let inner = error.member("error");
    let innermost = inner.as_ref().and_then(|inner| inner.member("error"));
    [innermost.as_ref(), inner.as_ref(), Some(error)]
        .into_iter()
        .flatten()
        .find_map(|node| node.string().or_else(|| node.string_at("message")))
        .unwrap_or_else(|| error.json().into())
}

/// The pieces of one reply, as they are come upon.
#[derive(Default)]
pub(super) struct Pieces<'a> {
    text: Cow<'a, str>,
    arguments: Option<Cow<'a, str>>,
    /// Whether the provider parsed the last arguments, and so closed them even if they were cut.
    parsed: bool,
    refusal: Cow<'a, str>,
}

impl<'a> Pieces<'a> {
    pub fn text(&mut self, text: Option<Cow<'a, str>>) {
        self.text += text.unwrap_or_default();
    }

    pub fn refusal(&mut self, words: Option<Cow<'a, str>>) {
        self.refusal += words.unwrap_or_default();
    }

    /// Adds a tool call's arguments, given as JSON text or as an object.
    pub fn arguments(&mut self, arguments: Option<impl Node<'a>>) {
        let Some(arguments) = arguments else { return };
        let text = arguments.string();
        self.parsed = text.is_none();
        let text = text.unwrap_or_else(|| arguments.json().into());
        self.arguments = Some(match self.arguments.take() {
            Some(earlier) => earlier + "\n" + text,
            None => text,
        });
    }

    pub fn into_response(self, reason: Option<Cow<'a, str>>, usage: Usage) -> Response<'a> {
        let refusal = Some(self.refusal).filter(|words| !words.is_empty());
        let text = self.arguments.unwrap_or(self.text);
        let mut response = Response { text, usage, refusal, ..Response::default() }.ended(reason);
        if self.parsed && response.finish_for_extract() == FinishReason::Length {
            // Without its last brace the call reads as what it is: cut.
            response.text.to_mut().pop();
        }
        response
    }
}

/// Where several replies were asked for, a stream brings the pieces of each in turn.
pub(super) fn is_first_choice<'a>(choice: &impl Node<'a>) -> bool {
    choice.member("index").and_then(|index| index.count()).is_none_or(|index| index == 0)
}

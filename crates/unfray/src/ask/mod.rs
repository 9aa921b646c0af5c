//! Sees a reply through to whole, valid data: continue while it is cut, re-ask while it is invalid.
//!
//! This is the loop alone, as a state machine. The `unfray-http` crate drives it over HTTP, and
//! any other client can:
//!
//! ```
//! use serde_json::json;
//! use unfray::ask::Ask;
//! use unfray::provider::Response;
//!
//! let mut replies = [("[2, 3, ", "length"), ("5, 7,]", "stop")].into_iter();
//! let ask = Ask::new("any-model").user("List the primes below 10.");
//! let mut exchange = ask.schema(&json!({"type": "array"}))?.start()?;
//! while let Some(_body) = exchange.request() {
//!     let (text, reason) = replies.next().unwrap();
//!     let sent = json!({"choices": [{"message": {"content": text}, "finish_reason": reason}]});
//!     exchange.receive(Response::read(&&sent).unwrap());
//! }
//! assert_eq!(exchange.finish()?.value().unwrap().to_string(), "[2,3,5,7]");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// `exchange` decides what happens next, `reply` joins what has come and `view` shows it. `prompts`
// and `sketch` are all that the model is told, and `request` puts that in a provider's form.
mod answer;
mod exchange;
mod prompts;
mod reply;
mod request;
mod sketch;
mod view;

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

pub use answer::{Answer, AskError, Failure, FailureKind, Purpose, Round};
pub use exchange::Exchange;
pub use view::Update;

use crate::merge::Format;
use crate::provider::{Body, Message, Provider};
use crate::{Document, Error, ErrorKind, Extractor, Result, Schema};

/// What to ask, of which model, and how far to go for a whole answer.
#[derive(Clone, Debug)]
#[must_use]
pub struct Ask {
    options: Options,
    messages: Vec<Message>,
    schema: Option<Schema>,
    /// The schema's text, which keeps the order of the keys for the model.
    schema_json: Option<Arc<str>>,
    params: Option<Document>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Options {
    model: String,
    #[serde(deserialize_with = "by_name")]
    provider: Provider,
    #[serde(deserialize_with = "by_name")]
    format: Format,
    server: String,
    temperature: Option<f64>,
    max_tokens: Option<u64>,
    max_rounds: Option<usize>,
    max_reasks: Option<usize>,
    max_total_tokens: Option<u64>,
    prefill: bool,
    native_schema: bool,
    stream: bool,
    strict: bool,
    partial: bool,
}

fn by_name<'de, D: Deserializer<'de>, T: std::str::FromStr<Err = Error>>(
    name: D,
) -> Result<T, D::Error> {
    String::deserialize(name)?.parse().map_err(serde::de::Error::custom)
}

impl From<crate::Format> for Format {
    fn from(format: crate::Format) -> Self {
        match format {
            crate::Format::Auto => Self::Auto,
            crate::Format::Json => Self::Json,
            crate::Format::Yaml => Self::Yaml,
        }
    }
}

fn misuse(message: impl ToString) -> Error {
    Error::new(ErrorKind::Invalid, message.to_string())
}

impl Ask {
    /// A question for `model`, with no messages yet.
    pub fn new(model: impl Into<String>) -> Self {
        Self::with(Options { model: model.into(), ..Options::default() })
    }

    /// As [`Self::new`], from a JSON object of `model` and the names of the other setters that take
    /// a number, a flag or a name.
    ///
    /// # Errors
    ///
    /// `Invalid`, naming the option that is unknown or of the wrong type.
    #[doc(hidden)]
    pub fn from_options(json: &str) -> Result<Self> {
        let body = Body::parse(json)?;
        let options =
            body.value().build().map_err(|fault| misuse(format!("bad option: {}", fault.what)));
        options.map(Self::with)
    }

    fn with(options: Options) -> Self {
        Self { options, messages: Vec::new(), schema: None, schema_json: None, params: None }
    }

    /// Adds turns to the conversation: history, or a message with images.
    pub fn messages(mut self, messages: impl IntoIterator<Item = Message>) -> Self {
        self.messages.extend(messages);
        self
    }

    /// Adds a system prompt.
    pub fn system(self, text: impl Into<String>) -> Self {
        self.messages([Message::system(text)])
    }

    /// Adds a turn of the user.
    pub fn user(self, text: impl Into<String>) -> Self {
        self.messages([Message::user(text)])
    }

    /// Asks for data that satisfies a JSON Schema, given as for [`Schema::new`].
    ///
    /// # Errors
    ///
    /// As for [`Schema::new`].
    pub fn schema(self, json_schema: &impl Serialize) -> Result<Self> {
        let text = serde_json::to_string(json_schema).map_err(misuse)?;
        Ok(self.compiled_schema(Schema::new(json_schema)?, text))
    }

    /// As [`Self::schema`], for a schema that was compiled from `json` earlier.
    #[doc(hidden)]
    pub fn compiled_schema(self, schema: Schema, json: impl Into<Arc<str>>) -> Self {
        Self { schema: Some(schema), schema_json: Some(json.into()), ..self }
    }

    /// More fields for each request, as anything that serialises as an object. They win over the
    /// fields that are set here, and `null` removes one.
    ///
    /// # Errors
    ///
    /// `Invalid` if `fields` is not an object.
    pub fn params(self, fields: &impl Serialize) -> Result<Self> {
        let json = serde_json::to_string(fields).map_err(misuse)?;
        let body = Body::parse(&json).ok().filter(|_| json.starts_with('{'));
        let body = body.ok_or_else(|| misuse("params must be a JSON object"))?;
        Ok(Self { params: Some(body.value().to_document()), ..self })
    }

    /// The wire format; by default OpenAI Chat Completions.
    pub fn provider(mut self, provider: Provider) -> Self {
        self.options.provider = provider;
        self
    }

    /// The base URL that requests go to. OpenAI's own servers name the token limit differently.
    #[doc(hidden)]
    pub fn server(mut self, url: impl Into<String>) -> Self {
        self.options.server = url.into();
        self
    }

    /// What the reply is to be written in. JSON and YAML give a value, as a schema does.
    pub fn format(mut self, format: impl Into<Format>) -> Self {
        self.options.format = format.into();
        self
    }

    /// Without a [`schema`](Self::schema), asks for data that is fitted to `T`'s fields. The model
    /// is not told what they are.
    pub fn fit_to<T: DeserializeOwned + 'static>(self) -> Self {
        Self { schema: self.schema.or_else(|| Some(Schema::of::<T>())), ..self }
    }

    /// The sampling temperature; by default the provider's.
    pub fn temperature(mut self, temperature: impl Into<Option<f64>>) -> Self {
        self.options.temperature = temperature.into();
        self
    }

    /// The most tokens that the model may write in one round.
    pub fn max_tokens(mut self, tokens: impl Into<Option<u64>>) -> Self {
        self.options.max_tokens = tokens.into();
        self
    }

    /// The most rounds that one reply may take; by default 10.
    pub fn max_rounds(mut self, rounds: impl Into<Option<usize>>) -> Self {
        self.options.max_rounds = rounds.into();
        self
    }

    /// How often to ask again for valid data; by default twice.
    pub fn max_reasks(mut self, reasks: impl Into<Option<usize>>) -> Self {
        self.options.max_reasks = reasks.into();
        self
    }

    /// Starts no further round once this many tokens, read and written, are spent.
    pub fn max_total_tokens(mut self, tokens: impl Into<Option<u64>>) -> Self {
        self.options.max_total_tokens = tokens.into();
        self
    }

    /// Continues by having the model go on with its own turn, which newer hosted models refuse.
    pub fn prefill(mut self, prefill: bool) -> Self {
        self.options.prefill = prefill;
        self
    }

    /// Also has the provider enforce the schema, with its own structured output.
    pub fn native_schema(mut self, native_schema: bool) -> Self {
        self.options.native_schema = native_schema;
        self
    }

    /// Asks the provider for streams.
    pub fn stream(mut self, stream: bool) -> Self {
        self.options.stream = stream;
        self
    }

    /// Turns off every repair and fit, so that any slip costs a re-ask.
    pub fn strict(mut self, strict: bool) -> Self {
        self.options.strict = strict;
        self
    }

    /// On a failure, returns what was received in place of the error, if anything was.
    pub fn partial(mut self, partial: bool) -> Self {
        self.options.partial = partial;
        self
    }

    /// Begins the loop.
    ///
    /// # Errors
    ///
    /// `Invalid` if there is nothing to ask, or the options contradict each other.
    pub fn start(self) -> Result<Exchange> {
        self.check().map(|()| Exchange::new(self))
    }

    /// Finds what [`Self::start`] would refuse.
    ///
    /// # Errors
    ///
    /// As for [`Self::start`].
    pub fn check(&self) -> Result<()> {
        let Options { format, max_rounds, temperature, native_schema, .. } = self.options;
        if self.messages.last().is_none_or(|last| last.role != crate::provider::Role::User) {
            return Err(misuse("the conversation must end with a turn of the user"));
        }
        if self.schema.is_some() && self.notation().is_none() {
            return Err(misuse(format!("a schema needs json or yaml, not {}", format.name())));
        }
        if native_schema && (self.schema_json.is_none() || format == Format::Yaml) {
            return Err(misuse("the provider's structured output needs a schema, and JSON"));
        }
        if max_rounds == Some(0) {
            return Err(misuse("a reply needs at least 1 round"));
        }
        if temperature.is_some_and(|temperature| !temperature.is_finite()) {
            return Err(misuse("the temperature must be a finite number"));
        }
        Ok(())
    }

    /// The notation that data is looked for in, if data is wanted.
    fn notation(&self) -> Option<crate::Format> {
        match self.options.format {
            Format::Json => Some(crate::Format::Json),
            Format::Yaml => Some(crate::Format::Yaml),
            Format::Auto => self.schema.as_ref().map(|_| crate::Format::Auto),
            _ => None,
        }
    }

    /// What the model is told to write.
    fn written_format(&self) -> Format {
        if self.notation() == Some(crate::Format::Auto) {
            Format::Json
        } else {
            self.options.format
        }
    }

    fn extractor(&self) -> Option<Extractor> {
        let schema = self.schema.clone();
        Some(Extractor::new().schema(schema).format(self.notation()?).strict(self.options.strict))
    }
}

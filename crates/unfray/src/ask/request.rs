//! The body of a request, in each provider's form.

use super::{Ask, Options, Purpose};
use crate::provider::{Body, Message, Provider};
use crate::tape::write_string;
use crate::{Data, Value};

/// Anthropic wants a limit, and each of its models takes this one.
const ANTHROPIC_MAX_TOKENS: u64 = 4096;

pub fn body<'a>(
    ask: &Ask,
    messages: impl Iterator<Item = &'a Message>,
    purpose: Purpose,
) -> String {
    let Options { provider, temperature, mut max_tokens, stream, native_schema, .. } = ask.options;
    let mut body = Json::default();
    // Gemini takes the model and the streaming from the URL.
    if provider != Provider::Gemini {
        body.set("model", quoted(&ask.options.model));
        if stream {
            body.set("stream", "true");
        }
    }
    for (key, value) in provider.messages(messages) {
        body.set(&key, serde_json::to_string(&value).unwrap_or_default());
    }
    let (limit_path, temperature_path) = match provider {
        Provider::OpenAi if is_openai(&ask.options) => ("max_completion_tokens", "temperature"),
        Provider::OpenAi | Provider::Anthropic => ("max_tokens", "temperature"),
        Provider::OpenAiResponses => ("max_output_tokens", "temperature"),
        Provider::Gemini => ("generationConfig.maxOutputTokens", "generationConfig.temperature"),
    };
    if provider == Provider::Anthropic {
        max_tokens.get_or_insert(ANTHROPIC_MAX_TOKENS);
    }
    if let Some(tokens) = max_tokens {
        body.set(limit_path, tokens.to_string());
    }
    if let Some(temperature) = temperature {
        body.set(temperature_path, temperature.to_string());
    }
    if stream && provider == Provider::OpenAi {
        body.set("stream_options.include_usage", "true");
    }
    // In a continuation, structured output would force the model to start the value again.
    let schema =
        ask.schema_json.as_deref().filter(|_| native_schema && purpose != Purpose::Continue);
    if let Some(Ok(schema)) = schema.map(Body::parse) {
        structured_output(&mut body, provider, schema.value());
    }
    if let Some(params) = &ask.params {
        body.merge(params.value());
    }
    let mut text = String::new();
    body.write(&mut text);
    text
}

/// OpenAI's reasoning models refuse `max_tokens`, while Ollama reads nothing else.
fn is_openai(options: &Options) -> bool {
    let host = options.server.split('/').nth(2).unwrap_or_default();
    host.ends_with(".openai.com")
        || host.ends_with(".openai.azure.com")
        || matches!(
            options.model.as_bytes(),
            [b'o', b'1'..=b'9', ..] | [b'g', b'p', b't', b'-', b'5'..=b'9', ..]
        )
}

fn structured_output(body: &mut Json, provider: Provider, schema: Value<'_>) {
    let mut closed = Closed { json: String::new(), is_strict: true };
    closed.schema(schema);
    let Closed { json, is_strict } = closed;
    let named = format!(r#""name":"reply","strict":{is_strict},"schema":{json}"#);
    let kind = r#""type":"json_schema""#;
    match provider {
        Provider::OpenAi => {
            body.set("response_format", format!(r#"{{{kind},"json_schema":{{{named}}}}}"#))
        }
        Provider::OpenAiResponses => body.set("text.format", format!("{{{kind},{named}}}")),
        Provider::Anthropic => {
            body.set("output_config.format", format!(r#"{{{kind},"schema":{json}}}"#))
        }
        Provider::Gemini => {
            body.set("generationConfig.responseMimeType", quoted("application/json"));
            body.set("generationConfig.responseJsonSchema", schema.to_string());
        }
    }
}

/// A schema whose records allow no other keys, as OpenAI and Anthropic demand.
struct Closed {
    json: String,
    /// Whether OpenAI can enforce it: every key is listed and required.
    is_strict: bool,
}

impl Closed {
    fn schema(&mut self, schema: Value<'_>) {
        self.each_member(schema, |this, key, part| match (key, part.data()) {
            ("properties" | "$defs" | "definitions", _) => {
                this.each_member(part, |this, _, part| this.schema(part));
            }
            ("anyOf" | "oneOf" | "prefixItems", Data::Array(parts)) => {
                this.json.push('[');
                for (n, part) in parts.enumerate() {
                    this.json.push_str(if n > 0 { "," } else { "" });
                    this.schema(part);
                }
                this.json.push(']');
            }
            ("items", _) => this.schema(part),
            _ => part.write_json(&mut this.json),
        });
        let count = |key| schema.get(key).map_or(0, Value::len);
        let others = schema.get("additionalProperties");
        let has_more =
            ["allOf", "anyOf", "oneOf", "$ref"].iter().any(|key| schema.get(key).is_some());
        let closes = count("properties") > 0 && others.is_none() && !has_more;
        if closes {
            self.json.insert_str(self.json.len() - 1, r#","additionalProperties":false"#);
        }
        let is_object = schema.get("type").and_then(Value::as_str) == Some("object");
        let is_closed = closes || others.and_then(Value::as_bool) == Some(false);
        self.is_strict &= count("required") == count("properties") && (is_closed || !is_object);
    }

    fn each_member(&mut self, object: Value<'_>, write: impl Fn(&mut Self, &str, Value<'_>)) {
        let Data::Object(members) = object.data() else { return object.write_json(&mut self.json) };
        self.json.push('{');
        for (n, (key, member)) in members.enumerate() {
            self.json.push_str(if n > 0 { "," } else { "" });
            write_string(key, &mut self.json);
            self.json.push(':');
            write(self, key, member);
        }
        self.json.push('}');
    }
}

fn quoted(text: &str) -> String {
    let mut json = String::new();
    write_string(text, &mut json);
    json
}

/// JSON text, or an object that keeps its keys in order. Models write a schema's keys in the order
/// that they are given, and `serde_json` would sort them.
#[derive(Default)]
struct Json {
    text: Option<String>,
    members: Vec<(String, Json)>,
}

impl Json {
    fn member(&mut self, key: &str) -> &mut Self {
        self.text = None;
        let at = self.members.iter().position(|(known, _)| known == key).unwrap_or_else(|| {
            self.members.push((key.into(), Self::default()));
            self.members.len() - 1
        });
        &mut self.members[at].1
    }

    /// Puts `json` at a path of keys with dots between them.
    fn set(&mut self, path: &str, json: impl Into<String>) {
        path.split('.').fold(self, Self::member).text = Some(json.into());
    }

    fn merge(&mut self, params: Value<'_>) {
        for (key, value) in params.members() {
            if value.is_null() {
                self.members.retain(|(known, _)| known != key);
                continue;
            }
            let member = self.member(key);
            match value.data() {
                Data::Object(_) if !member.members.is_empty() => member.merge(value),
                _ => member.text = Some(value.to_string()),
            }
        }
    }

    fn write(&self, out: &mut String) {
        if let Some(text) = &self.text {
            return out.push_str(text);
        }
        out.push('{');
        for (n, (key, member)) in self.members.iter().enumerate() {
            out.push_str(if n > 0 { "," } else { "" });
            write_string(key, out);
            out.push(':');
            member.write(out);
        }
        out.push('}');
    }
}

//! Values as JSON, and back.

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;
use serde_json::value::RawValue;

use super::{Child, Element, Fields, Run, Str, Text, Value};
use crate::{Data, MAX_DEPTH};

impl Value {
    /// The value that `text` spells in strict JSON.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_raw(serde_json::from_str(text).ok()?, 0)
    }

    /// Reads one level at a time, which keeps the order of keys and the spelling of numbers.
    fn from_raw(raw: &RawValue, depth: usize) -> Option<Self> {
        let (text, inner) = (raw.get(), |raw| Self::from_raw(raw, depth + 1));
        Some(match text.as_bytes()[0] {
            b'[' | b'{' if depth == MAX_DEPTH => return None,
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(text).ok()?;
                Self::list(items.into_iter().map(inner).collect::<Option<_>>()?)
            }
            b'{' => {
                let fields: IndexMap<Str, &RawValue> = serde_json::from_str(text).ok()?;
                Self::map(
                    fields
                        .into_iter()
                        .map(|(key, raw)| Some((key, inner(raw)?)))
                        .collect::<Option<_>>()?,
                )
            }
            b'"' => Self::String(serde_json::from_str(text).ok()?),
            b'n' => Self::Null,
            b't' | b'f' => Self::Bool(text == "true"),
            _ => Self::Number(text.into()),
        })
    }

    /// The list or object that `text` spells in strict JSON.
    pub fn parse_container(text: &str) -> Option<Self> {
        text.trim_start().starts_with(['[', '{']).then(|| Self::parse(text))?
    }

    /// Compact JSON.
    pub fn json(&self) -> String {
        let mut out = String::new();
        self.write_json(&mut out, None);
        out
    }

    /// JSON with two spaces an indent, and a final line break.
    pub fn pretty_json(&self) -> String {
        let mut out = String::new();
        self.write_json(&mut out, Some(0));
        out + "\n"
    }

    fn write_json(&self, out: &mut String, depth: Option<usize>) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(truth) => out.push_str(if *truth { "true" } else { "false" }),
            // NaN and the infinities have no spelling in JSON.
            Self::Number(digits) if !digits.ends_with(|c: char| c.is_ascii_digit()) => {
                out.push_str("null");
            }
            Self::Number(digits) => out.push_str(digits),
            Self::String(text) => write_string(out, text),
            Self::Bytes(bytes) => write_string(out, &BASE64_STANDARD.encode(bytes)),
            Self::List(_, items) => {
                write_members(out, depth, ['[', ']'], items.iter().map(|item| (None, item)));
            }
            Self::Map(_, fields) => {
                let members = fields.iter().map(|(key, value)| (Some(&**key), value));
                write_members(out, depth, ['{', '}'], members);
            }
            Self::Subdocument(guid) => {
                object([("subdocument", Self::String(guid.clone()))]).write_json(out, depth);
            }
            Self::Text(text) => describe_text(text).write_json(out, depth),
            Self::Xml(element) => describe_element(element).write_json(out, depth),
        }
    }
}

fn write_string(out: &mut String, text: &str) {
    if text.bytes().any(|byte| byte < b' ' || matches!(byte, b'"' | b'\\')) {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.extend(["\"", text, "\""]);
    }
}

fn write_members<'a>(
    out: &mut String,
    depth: Option<usize>,
    [open, close]: [char; 2],
    members: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Value)>,
) {
    let depth = depth.filter(|_| members.len() > 0);
    let inner = depth.map(|depth| depth + 1);
    let break_line = |out: &mut String, depth: Option<usize>| {
        if let Some(depth) = depth {
            out.push('\n');
            out.extend(std::iter::repeat_n("  ", depth));
        }
    };
    out.push(open);
    for (at, (key, value)) in members.enumerate() {
        if at > 0 {
            out.push(',');
        }
        break_line(out, inner);
        if let Some(key) = key {
            write_string(out, key);
            out.push_str(if depth.is_some() { ": " } else { ":" });
        }
        value.write_json(out, inner);
    }
    break_line(out, depth);
    out.push(close);
}

/// An object of the members that are not empty objects.
fn object<const N: usize>(members: [(&str, Value); N]) -> Value {
    let held =
        members.into_iter().filter(|(_, value)| !value.as_map().is_some_and(Fields::is_empty));
    Value::map(held.map(|(key, value)| (key.into(), value)).collect())
}

/// Plain text as a string, and rich text as a Yjs delta.
fn describe_text(text: &Text) -> Value {
    if let Some(plain) = text.as_plain().filter(|_| text.attributes.is_empty()) {
        return plain.into();
    }
    let insert = |run: &Run| {
        object([("insert", run.content.clone()), ("attributes", Value::map(run.marks.clone()))])
    };
    object([
        ("attributes", Value::map(text.attributes.clone())),
        ("delta", Value::list(text.runs.iter().map(insert).collect())),
    ])
}

fn describe_element(element: &Element) -> Value {
    let children = Value::list(element.children.iter().filter_map(Child::to_value).collect());
    if element.tag.is_empty() {
        return children;
    }
    object([
        ("tag", Value::String(element.tag.clone())),
        ("attributes", Value::map(element.attributes.clone())),
        ("children", children),
    ])
}

impl From<crate::Value<'_>> for Value {
    fn from(extracted: crate::Value<'_>) -> Self {
        match extracted.data() {
            Data::Null => Self::Null,
            Data::Bool(truth) => Self::Bool(truth),
            Data::Integer(digits) | Data::Float(digits) => Self::Number(digits.into()),
            Data::String(text) => text.into(),
            Data::Array(items) => Self::list(items.map(Self::from).collect()),
            Data::Object(members) => {
                Self::map(members.map(|(key, value)| (key.into(), value.into())).collect())
            }
        }
    }
}

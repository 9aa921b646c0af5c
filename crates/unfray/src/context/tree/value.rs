//! Everything that Yjs can hold, and its spelling as JSON.

use std::borrow::Cow;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use indexmap::IndexMap;

use serde_json::value::RawValue;

use super::{Child, Element};
use crate::{Data, MAX_DEPTH};

pub(crate) type Str = Arc<str>;

/// Named values. Their order counts when they are written, but not when they are compared.
pub(crate) type Fields = IndexMap<Str, Value, foldhash::fast::RandomState>;

/// Whether a container is a Yjs shared type, and which one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    /// Plain JSON, which Yjs replaces as a whole.
    Plain,
    /// A root, or a shared type that the edit creates.
    #[default]
    New,
    /// A shared type of the document.
    Stored(yrs::ID),
    /// A shared type that the edit moves. Yjs cannot move one, so it is deleted and made again.
    Moved(yrs::ID),
}

#[derive(Clone, Debug)]
pub(crate) enum Value {
    Null,
    Bool(bool),
    /// The digits, so that a number which an edit does not touch is never rounded or respelt.
    Number(Str),
    String(Str),
    Bytes(Arc<[u8]>),
    /// The guid of a document inside this one. Its content travels in updates of its own.
    Subdocument(Str),
    List(Home, Arc<Vec<Value>>),
    Map(Home, Arc<Fields>),
    Text(Arc<Text>),
    Xml(Arc<Element>),
}

/// A `Y.Text` or `Y.XmlText`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Text {
    pub home: Home,
    pub is_xml: bool,
    pub attributes: Fields,
    pub runs: Vec<Run>,
}

/// A string or an embedded value, with its formatting.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Run {
    pub content: Value,
    pub marks: Fields,
}

/// Puts `id` first and the rest in order. Yjs keeps no order, and prompts must not vary.
pub(crate) fn sort_fields(fields: &mut Fields) {
    fields.sort_unstable_by(|a, _, b, _| attribute_order(a, b));
}

/// The order of [`sort_fields`].
pub(crate) fn attribute_order(a: &str, b: &str) -> std::cmp::Ordering {
    (a != "id", a).cmp(&(b != "id", b))
}

impl Text {
    /// A new `Y.XmlText` without formatting.
    pub fn plain(text: &str) -> Self {
        let run = Run { content: text.into(), marks: Fields::default() };
        Self {
            is_xml: true,
            runs: Vec::from_iter((!text.is_empty()).then_some(run)),
            ..Self::default()
        }
    }

    /// The characters, if there is nothing else to this text.
    pub fn as_plain(&self) -> Option<&str> {
        match &self.runs[..] {
            [] => Some(""),
            [run] if run.marks.is_empty() => run.content.as_str(),
            _ => None,
        }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.runs == other.runs && self.attributes == other.attributes
    }
}

impl Value {
    /// A number, spelt as JavaScript spells it.
    pub fn float(number: f64) -> Self {
        Self::Number(ryu_js::Buffer::new().format(number).into())
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::List(Home::Plain, items.into())
    }

    pub fn map(fields: Fields) -> Self {
        Self::Map(Home::Plain, fields.into())
    }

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

    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(_, items) = self { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&Fields> {
        if let Self::Map(_, fields) = self { Some(fields) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.get(key)
    }

    /// The `id` of an object.
    pub fn id(&self) -> Option<&str> {
        self.get("id")?.as_id()
    }

    /// A string or a number, as an id.
    pub fn as_id(&self) -> Option<&str> {
        if let Self::String(id) | Self::Number(id) = self { Some(id) } else { None }
    }

    /// What messages call the type, unless it is one that any text could fill.
    pub fn kind(&self) -> Option<&'static str> {
        match self {
            Self::Bool(_) => Some("true or false"),
            Self::Number(_) => Some("a number"),
            Self::List(..) => Some("a JSON list"),
            Self::Map(..) => Some("a JSON object"),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(self, Self::List(..) | Self::Map(..) | Self::Text(_) | Self::Xml(_))
    }

    pub fn home(&self) -> Home {
        match self {
            Self::List(home, _) | Self::Map(home, _) => *home,
            Self::Text(text) => text.home,
            Self::Xml(element) => element.home,
            _ => Home::Plain,
        }
    }

    /// The value as XML shows it: a string as it is, and anything else as JSON.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::String(text) | Self::Number(text) => Cow::Borrowed(text),
            _ => Cow::Owned(self.json()),
        }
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

/// Equal content, wherever it is stored.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => {
                // Two integers may differ by less than a float can tell.
                let is_float = |digits: &str| digits.contains(['.', 'e', 'E']);
                a == b || ((is_float(a) || is_float(b)) && a.parse::<f64>() == b.parse::<f64>())
            }
            (Self::String(a), Self::String(b)) | (Self::Subdocument(a), Self::Subdocument(b)) => {
                a == b
            }
            (Self::Bytes(a), Self::Bytes(b)) => a == b,
            (Self::List(_, a), Self::List(_, b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Map(_, a), Self::Map(_, b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Text(a), Self::Text(b)) => Arc::ptr_eq(a, b) || a == b,
            (Self::Xml(a), Self::Xml(b)) => Arc::ptr_eq(a, b) || a == b,
            _ => false,
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::String(text.into())
    }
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

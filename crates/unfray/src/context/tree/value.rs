//! Everything that Yjs can hold.

use std::borrow::Cow;
use std::sync::Arc;

use indexmap::IndexMap;

use super::Element;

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
    /// A shared type of the document that a change has named as the one to move.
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
    if !fields.keys().is_sorted_by(|a, b| attribute_order(a, b).is_le()) {
        fields.sort_unstable_by(|a, _, b, _| attribute_order(a, b));
    }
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

    /// The id in the document of the shared type that holds the value.
    pub fn stored_id(&self) -> Option<yrs::ID> {
        if let Home::Stored(id) | Home::Moved(id) = self.home() { Some(id) } else { None }
    }

    /// The value as XML shows it: a string as it is, and anything else as JSON.
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::String(text) | Self::Number(text) => Cow::Borrowed(text),
            _ => Cow::Owned(self.json()),
        }
    }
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

//! The elements that a model sees, however the document stores them.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Fields, Home, Str, Text, Value};

/// The most bytes of an id that a prompt names an element by.
pub(super) const LONG_ID: usize = 64;

/// What stands behind an element in the Yjs document.
#[derive(Clone, Debug, Default)]
pub(crate) enum Shape {
    /// A `Y.XmlElement`, or an element of a reply.
    #[default]
    Xml,
    /// A `Y.XmlFragment`.
    Fragment,
    /// A map that describes one thing. Its `type` is the tag, its scalars are attributes, and its
    /// other fields are entries. `lacks_id` when only the key that it is filed under names it.
    Record { lacks_id: bool },
    /// A map whose children are its entries, each tagged with its key, and its records.
    Map,
    /// An array of records.
    List,
    /// Records that are filed by id in one map and put in order by one array.
    Ordered,
    /// One value of a map, tagged with its key.
    Entry,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Element {
    pub tag: Str,
    pub attributes: Fields,
    pub children: Vec<Child>,
    pub shape: Shape,
    pub home: Home,
    /// The [`handle`](Self::handle) that a prompt shows, where no id singles the element out.
    pub key: Option<Str>,
    /// Set if a prompt shows only some attributes and no content: how the text starts, or `true`.
    pub stub: Option<Str>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Child {
    Element(Arc<Element>),
    Text(Arc<Text>),
    /// A value that is neither XML nor text.
    Data(Value),
    Gap(Gap),
}

/// What a prompt says of content that it leaves out.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Gap {
    Elements {
        count: usize,
        first: Str,
        last: Str,
    },
    Characters(usize),
    /// A comment or an ellipsis in a reply, which may stand for elements.
    Remark,
}

impl Child {
    pub fn as_element(&self) -> Option<&Arc<Element>> {
        if let Self::Element(element) = self { Some(element) } else { None }
    }

    pub fn from_value(value: Value) -> Self {
        match value {
            Value::Xml(element) if matches!(element.shape, Shape::Xml) => Self::Element(element),
            Value::Text(text) => Self::Text(text),
            other => Self::Data(other),
        }
    }

    pub fn to_value(&self) -> Option<Value> {
        match self {
            Self::Element(element) => Some(Value::Xml(element.clone())),
            Self::Text(text) => Some(Value::Text(text.clone())),
            Self::Data(value) => Some(value.clone()),
            Self::Gap(_) => None,
        }
    }
}

impl Home {
    /// The shared type that a [`handle`](Element::handle) names.
    pub fn from_handle(handle: &str) -> Option<Self> {
        let (client, clock) = handle.split_once('-')?;
        let client = u64::from_str_radix(client, 16).ok().filter(|client| client >> 53 == 0)?;
        Some(Self::Stored(yrs::ID::new(
            yrs::ClientID::new(client),
            u32::from_str_radix(clock, 16).ok()?,
        )))
    }
}

impl Element {
    pub fn new(tag: Str, shape: Shape, home: Home, children: Vec<Child>) -> Self {
        Self { tag, shape, home, children, ..Self::default() }
    }

    /// This element with other content.
    pub fn with_children(&self, children: Vec<Child>) -> Self {
        Self {
            tag: self.tag.clone(),
            attributes: self.attributes.clone(),
            children,
            shape: self.shape.clone(),
            home: self.home,
            key: self.key.clone(),
            stub: self.stub.clone(),
        }
    }

    pub fn id(&self) -> Option<&str> {
        // Sorted attributes have the id first, which spares a hash on the hottest path.
        self.attributes.first().filter(|(name, _)| &***name == "id")?.1.as_id()
    }

    /// A name for the element that needs no id and outlives other people's edits.
    pub fn handle(&self) -> Option<Str> {
        match (&self.key, self.home) {
            (Some(key), _) => Some(key.clone()),
            (_, Home::Stored(id) | Home::Moved(id)) if !self.is_named() => {
                Some(format!("{:x}-{:x}", id.client.get(), id.clock).into())
            }
            // Plain JSON has no place of its own in Yjs. Views keep this hash, FNV-1a, so it is fixed.
            (_, Home::Plain) => self.id().filter(|id| id.len() > LONG_ID).map(|id| {
                let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
                format!("{:x}", id.bytes().fold(0xcbf2_9ce4_8422_2325, step)).into()
            }),
            _ => None,
        }
    }

    /// Whether the tag is a key in a map, and so names the element among its siblings.
    pub fn is_named(&self) -> bool {
        !matches!(self.shape, Shape::Xml | Shape::Record { .. })
    }

    /// What a list of changes or a look-up calls this element.
    pub fn name(&self) -> Str {
        let id = self.id().filter(|_| self.key.is_none());
        id.map(Str::from).or_else(|| self.handle()).unwrap_or_else(|| self.tag.clone())
    }

    /// What messages call this element, such as `extrude e1`.
    pub fn label(&self) -> String {
        self.id().map_or_else(|| format!("<{}>", self.tag), |id| format!("{} {id}", self.tag))
    }

    pub fn elements(&self) -> impl DoubleEndedIterator<Item = &Arc<Self>> {
        self.children.iter().filter_map(Child::as_element)
    }

    /// The child elements, unless they stand in the flow of a text.
    pub fn blocks(&self) -> impl Iterator<Item = &Arc<Self>> {
        let children = if self.is_inline() { &[] } else { &self.children[..] };
        children.iter().filter_map(Child::as_element)
    }

    pub fn child(&self, tag: &str) -> Option<&Arc<Self>> {
        self.elements().find(|child| &*child.tag == tag)
    }

    /// Whether the content flows as text does, so that white space in it counts.
    pub fn is_inline(&self) -> bool {
        self.children.iter().any(|child| {
            matches!(child, Child::Text(_) | Child::Data(_) | Child::Gap(Gap::Characters(_)))
        })
    }

    /// Whether a prompt left out anything of this element.
    pub fn is_abridged(&self) -> bool {
        self.stub.is_some()
            || self.children.iter().any(|child| match child {
                Child::Element(element) => element.is_abridged(),
                Child::Gap(gap) => *gap != Gap::Remark,
                _ => false,
            })
    }

    /// This element as a list of no elements, if it is an entry that holds an empty shared array.
    /// Such an array is shown as JSON, since nothing tells yet what it is for.
    pub fn as_empty_list(&self) -> Option<Self> {
        let [Child::Data(Value::List(home, items))] = &self.children[..] else { return None };
        (matches!(self.shape, Shape::Entry) && *home != Home::Plain && items.is_empty())
            .then(|| Self::new(self.tag.clone(), Shape::List, *home, Vec::new()))
    }

    /// The content, if it is all unformatted text or one value.
    pub fn plain_text(&self) -> Option<Cow<'_, str>> {
        match &self.children[..] {
            [Child::Data(value)] => Some(value.text()),
            [Child::Text(text)] => text.as_plain().map(Cow::Borrowed),
            children => children
                .iter()
                .map(|child| if let Child::Text(text) = child { text.as_plain() } else { None })
                .collect::<Option<String>>()
                .map(Cow::Owned),
        }
    }

    /// The content as data: the value that is stored, or the JSON list or object in the text.
    pub fn data(&self) -> Option<Value> {
        match &self.children[..] {
            [Child::Data(value)] => Some(value.clone()),
            _ => Value::parse_container(&self.plain_text()?),
        }
    }

    /// This element holding `data`, stored as its present data is.
    pub fn with_data(&self, data: Value) -> Self {
        let child = match (&self.shape, self.children.first()) {
            (_, Some(Child::Text(text))) => {
                let is_indented = text.as_plain().is_some_and(|text| text.trim().contains('\n'));
                let json = if is_indented { data.pretty_json() } else { data.json() };
                let runs = Text::plain(json.trim_end()).runs;
                Child::Text(Text { runs, ..Text::clone(text) }.into())
            }
            (Shape::Entry, _) => Child::from_value(data),
            _ => Child::Text(Text::plain(&data.text()).into()),
        };
        self.with_children(vec![child])
    }
}

/// Equal content, wherever it is stored.
impl PartialEq for Element {
    fn eq(&self, other: &Self) -> bool {
        self.tag == other.tag
            && self.attributes == other.attributes
            && self.children == other.children
    }
}

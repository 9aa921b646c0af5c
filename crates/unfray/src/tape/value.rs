//! Reading a value off the tape.

use std::fmt;
use std::ops::Range;

use super::{Node, Tag, Tape};

/// A view of extracted data. It is cheap to copy, and prints as compact JSON.
///
/// ```
/// let report = unfray::Extractor::new().report("{tags: ['a', 'b']}")?;
/// let tags = report.value().get("tags").unwrap();
/// assert_eq!(tags.at(1).and_then(|tag| tag.as_str()), Some("b"));
/// assert_eq!(tags.to_string(), r#"["a","b"]"#);
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct Value<'a> {
    reply: &'a str,
    tape: &'a Tape,
    index: usize,
}

/// What a [`Value`] is, to match on.
#[derive(Clone, Debug)]
pub enum Data<'a> {
    /// `null`.
    Null,
    /// `true` or `false`.
    Bool(bool),
    /// A number without a fraction or exponent, of any size, as JSON spells it.
    Integer(&'a str),
    /// Any other number, as JSON spells it.
    Float(&'a str),
    /// A string.
    String(&'a str),
    /// A list.
    Array(Items<'a>),
    /// An object. Its keys are distinct, and in the reply's order.
    Object(Members<'a>),
}

impl<'a> Value<'a> {
    #[inline]
    pub(super) fn new(reply: &'a str, tape: &'a Tape, index: usize) -> Self {
        Self { reply, tape, index }
    }

    /// An empty list or object.
    pub(crate) fn empty(tag: Tag) -> Self {
        super::EMPTY.value("", usize::from(tag == Tag::Object))
    }

    /// What this value is.
    #[inline(always)]
    pub fn data(self) -> Data<'a> {
        match self.tag() {
            Tag::Null => Data::Null,
            Tag::False => Data::Bool(false),
            Tag::True => Data::Bool(true),
            Tag::Integer => Data::Integer(self.text()),
            Tag::Float => Data::Float(self.text()),
            Tag::String => Data::String(self.text()),
            Tag::Array => Data::Array(self.children()),
            Tag::Object => Data::Object(Members(self.children())),
        }
    }

    /// The member of an object that has this key.
    pub fn get(self, key: &str) -> Option<Self> {
        self.members().find_map(|(name, value)| (name == key).then_some(value))
    }

    /// The item of a list at this index.
    pub fn at(self, index: usize) -> Option<Self> {
        self.items().nth(index)
    }

    /// A list's items; none for any other value.
    #[inline]
    pub fn items(self) -> Items<'a> {
        self.children_if(Tag::Array)
    }

    /// An object's keys and values; none for any other value.
    #[inline]
    pub fn members(self) -> Members<'a> {
        Members(self.children_if(Tag::Object))
    }

    /// How many items or members there are; 0 for a scalar.
    #[inline]
    pub fn len(self) -> usize {
        match self.node() {
            node if !node.is_container() => 0,
            node if node.is_open() => self.items().count() + self.members().count(),
            node => node.len(),
        }
    }

    /// Whether there are no items or members.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        self.tag() == Tag::Null
    }

    /// The text of a string.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        (self.tag() == Tag::String).then(|| self.text())
    }

    /// The value of `true` or `false`.
    pub fn as_bool(self) -> Option<bool> {
        matches!(self.tag(), Tag::True | Tag::False).then(|| self.tag() == Tag::True)
    }

    /// An integer that fits in 64 bits.
    #[inline]
    pub fn as_i64(self) -> Option<i64> {
        (self.tag() == Tag::Integer).then(|| self.text().parse().ok()).flatten()
    }

    /// The float nearest to any number.
    #[inline]
    pub fn as_f64(self) -> Option<f64> {
        self.is_number().then(|| self.text().parse().ok()).flatten()
    }

    /// The bytes of the reply that this value was read from.
    pub fn span(self) -> Range<usize> {
        self.node().span()
    }

    /// A copy that does not borrow the reply.
    pub fn to_document(self) -> Document {
        let mut tape = Tape::default();
        tape.copy_nodes(self, &|node| Some(node.span()));
        Document(tape)
    }

    #[inline]
    pub(crate) fn node(self) -> Node {
        self.tape.nodes[self.index]
    }

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.index
    }

    #[inline]
    pub(crate) fn tag(self) -> Tag {
        self.node().tag()
    }

    #[inline]
    pub(crate) fn is_number(self) -> bool {
        matches!(self.tag(), Tag::Integer | Tag::Float)
    }

    /// The text of a scalar.
    #[inline]
    pub(crate) fn text(self) -> &'a str {
        self.tape.text(self.reply, self.node())
    }

    /// The value as the model wrote it.
    pub(crate) fn source(self) -> &'a str {
        self.reply.get(self.span()).unwrap_or_default()
    }

    /// An object's members, with keys that know their spans.
    #[inline]
    pub(crate) fn entries(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let mut children = self.children_if(Tag::Object);
        std::iter::from_fn(move || children.next().zip(children.next()))
    }

    /// How many containers deep the value goes.
    pub(crate) fn depth(self) -> usize {
        let children = self.items().chain(self.members().map(|(_, member)| member));
        usize::from(self.node().is_container()) + children.map(Self::depth).max().unwrap_or(0)
    }

    /// This value and every value and key in it.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.children().end).map(move |index| Self { index, ..self })
    }

    /// With the index, this tells one value from all others that are alive.
    #[cfg(feature = "schema")]
    pub(crate) fn tape_address(self) -> usize {
        std::ptr::from_ref(self.tape).addr()
    }

    /// Whether every value in this one that is not a container or a key passes `test`.
    pub(crate) fn all_leaves(self, test: &mut impl FnMut(Self) -> bool) -> bool {
        match self.data() {
            Data::Array(mut items) => items.all(|item| item.all_leaves(test)),
            Data::Object(mut members) => members.all(|(_, value)| value.all_leaves(test)),
            _ => test(self),
        }
    }

    #[inline]
    fn children(self) -> Items<'a> {
        let end = self.index.saturating_add(self.node().size()).min(self.tape.nodes.len());
        Items { next: Self { index: self.index + 1, ..self }, end }
    }

    #[inline]
    fn children_if(self, tag: Tag) -> Items<'a> {
        if self.tag() == tag { self.children() } else { Items { next: self, end: 0 } }
    }
}

/// JSON equality: the order of keys does not count, and `1.0` equals `1`.
impl PartialEq for Value<'_> {
    fn eq(&self, other: &Self) -> bool {
        fn sorted(members: Members<'_>) -> Vec<(&str, Value<'_>)> {
            let mut members: Vec<_> = members.collect();
            members.sort_unstable_by_key(|&(key, _)| key);
            members
        }
        match (self.data(), other.data()) {
            (Data::Array(ours), Data::Array(theirs)) => ours.eq(theirs),
            (Data::Object(ours), Data::Object(theirs)) => sorted(ours) == sorted(theirs),
            (Data::String(ours), Data::String(theirs))
            | (Data::Integer(ours), Data::Integer(theirs)) => ours == theirs,
            _ if self.is_number() && other.is_number() => {
                crate::text::number::are_equal(self.text(), other.text())
            }
            _ => self.tag() == other.tag(),
        }
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The items of a list.
#[derive(Clone)]
pub struct Items<'a> {
    next: Value<'a>,
    end: usize,
}

impl<'a> Iterator for Items<'a> {
    type Item = Value<'a>;

    #[inline]
    fn next(&mut self) -> Option<Value<'a>> {
        let item = self.next;
        (item.index < self.end).then(|| {
            self.next.index = item.index.saturating_add(item.node().size());
            item
        })
    }
}

impl fmt::Debug for Items<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

/// The keys and values of an object.
#[derive(Clone, Debug)]
pub struct Members<'a>(Items<'a>);

impl<'a> Iterator for Members<'a> {
    type Item = (&'a str, Value<'a>);

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let key = self.0.next;
        if key.index + 1 >= self.0.end {
            return None;
        }
        self.0.next.index += 1;
        Some((key.text(), self.0.next()?))
    }
}

/// A value that owns its data.
#[derive(Clone, Debug)]
pub struct Document(Tape);

impl Document {
    /// A view of the data.
    pub fn value(&self) -> Value<'_> {
        self.0.value("", 0)
    }
}

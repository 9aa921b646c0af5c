//! The tape as `jsonschema` sees it, so that validation builds no second value.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;

use foldhash::fast::RandomState;
use jsonschema::JsonType;
use jsonschema::json::{Array, Json, JsonNumber, Node, NodeIdentity, Object};
use jsonschema_value::LazyInstance;

use crate::tape::{Tag, Tape};
use crate::text::number;
use crate::{Data, Items, Members, Value};

pub(super) struct OnTape;

/// Kept private, so that `jsonschema` stays out of the public API.
#[derive(Clone, Copy)]
pub(super) struct Instance<'a>(pub Value<'a>);

#[derive(Default)]
pub(super) struct Scratch(Tape);

impl Json for OnTape {
    type Node<'a> = Instance<'a>;
    type PreparedKey = Box<str>;
    type StringBuffer = Scratch;

    // A lookup walks or indexes the members, so one pass over them is never the dearer way.
    const KEYS_PER_LOOKUP: usize = 1 << 16;
    const MEMBERS_PER_PROPERTY: usize = 1 << 16;
    const ACYCLIC: bool = true;

    fn prepare_key(key: &str) -> Box<str> {
        key.into()
    }

    fn with_string_node<T>(
        Scratch(tape): &mut Scratch,
        string: &str,
        f: impl FnOnce(Instance<'_>) -> T,
    ) -> T {
        tape.nodes.clear();
        tape.push(Tag::String, 0..string.len(), 0..0);
        f(Instance(tape.value(string, 0)))
    }
}

impl<'a> Node<'a, OnTape> for Instance<'a> {
    type Object = Keyed<'a>;
    type Array = Self;
    type Number = Self;

    #[inline]
    fn as_object(&self) -> Option<Keyed<'a>> {
        (self.0.tag() == Tag::Object).then(|| Keyed { object: self.0, index: OnceCell::new() })
    }

    #[inline]
    fn as_array(&self) -> Option<Self> {
        (self.0.tag() == Tag::Array).then_some(*self)
    }

    #[inline]
    fn as_string(&self) -> Option<Cow<'a, str>> {
        self.0.as_str().map(Cow::Borrowed)
    }

    #[inline]
    fn as_number(&self) -> Option<Self> {
        self.0.is_number().then_some(*self)
    }

    #[inline]
    fn as_boolean(&self) -> Option<bool> {
        self.0.as_bool()
    }

    #[inline]
    fn is_null(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    fn json_type(&self) -> JsonType {
        match self.0.tag() {
            Tag::Null => JsonType::Null,
            Tag::False | Tag::True => JsonType::Boolean,
            Tag::Integer | Tag::Float => JsonType::Number,
            Tag::String => JsonType::String,
            Tag::Array => JsonType::Array,
            Tag::Object => JsonType::Object,
        }
    }

    fn equals_value(&self, expected: &serde_json::Value) -> bool {
        match (self.0.as_str(), expected.as_str()) {
            (None, None) => jsonschema::json::cmp::equal(&self.to_value(), expected),
            (ours, theirs) => ours == theirs,
        }
    }

    fn to_value(&self) -> Cow<'a, serde_json::Value> {
        let own = |value| Self(value).to_value().into_owned();
        Cow::Owned(match self.0.data() {
            Data::Null => serde_json::Value::Null,
            Data::Bool(value) => value.into(),
            Data::Integer(_) | Data::Float(_) => self.to_number().into_owned().into(),
            Data::String(text) => text.into(),
            Data::Array(items) => items.map(own).collect(),
            Data::Object(members) => members.map(|(key, value)| (key, own(value))).collect(),
        })
    }

    /// Our messages quote the tape, so an error needs no copy of what may be the whole reply.
    fn lazy_value(&self) -> LazyInstance<'a> {
        LazyInstance::Ready(Cow::Owned(serde_json::Value::Null))
    }

    #[inline]
    fn identity(&self) -> Option<NodeIdentity> {
        Some(NodeIdentity::tagged(self.0.tape_address(), self.0.index() as u32))
    }
}

impl JsonNumber for Instance<'_> {
    fn as_u64(&self) -> Option<u64> {
        self.0.text().parse().ok()
    }

    fn as_i64(&self) -> Option<i64> {
        self.0.as_i64()
    }

    fn as_f64(&self) -> Option<f64> {
        self.0.as_f64().filter(|float| float.is_finite())
    }

    fn as_str(&self) -> Cow<'_, str> {
        Cow::Borrowed(self.0.text())
    }

    fn to_number(&self) -> Cow<'_, serde_json::Number> {
        // Only a number out of range fails, and `Validator` has refused those where they matter.
        Cow::Owned(self.0.text().parse().unwrap_or_else(|_| u64::MAX.into()))
    }

    #[inline]
    fn is_integer(&self) -> bool {
        self.0.tag() == Tag::Integer || number::as_integer(self.0.text()).is_some()
    }
}

/// An object. A wide one is indexed when a key is first looked up, as many more may follow.
pub(super) struct Keyed<'a> {
    object: Value<'a>,
    index: OnceCell<HashMap<&'a str, Value<'a>, RandomState>>,
}

impl<'a> Object<'a, OnTape> for Keyed<'a> {
    type Node = Instance<'a>;
    type MemberName = &'a str;
    type MembersIter = Children<Members<'a>>;

    #[inline]
    fn len(&self) -> usize {
        self.object.len()
    }

    #[inline]
    fn get(&self, key: &Box<str>) -> Option<Instance<'a>> {
        const WIDE: usize = 32;
        if self.len() < WIDE {
            return self.object.get(key).map(Instance);
        }
        let index = self.index.get_or_init(|| {
            let mut index = HashMap::with_capacity_and_hasher(self.len(), RandomState::default());
            index.extend(self.object.members());
            index
        });
        index.get(&**key).copied().map(Instance)
    }

    #[inline]
    fn members(&self) -> Self::MembersIter {
        Children(self.object.members())
    }
}

impl<'a> Array<'a, OnTape> for Instance<'a> {
    type Node = Self;
    type ElementsIter = Children<Items<'a>>;

    #[inline]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn elements(&self) -> Self::ElementsIter {
        Children(self.0.items())
    }
}

pub(super) struct Children<I>(I);

impl<'a> Iterator for Children<Items<'a>> {
    type Item = Instance<'a>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(Instance)
    }
}

impl<'a> Iterator for Children<Members<'a>> {
    type Item = (&'a str, Instance<'a>);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        self.0.next().map(|(key, value)| (key, Instance(value)))
    }
}

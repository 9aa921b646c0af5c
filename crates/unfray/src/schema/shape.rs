//! The outline of a schema: types, keys and choices. Enough to guide and fit, not to validate.

use std::ops::Deref;

use super::names::Names;
use crate::Value;
use crate::tape::Tag;

/// A set of JSON types, one bit each.
pub(crate) mod types {
    pub const NULL: u8 = 1;
    pub const BOOLEAN: u8 = 2;
    pub const INTEGER: u8 = 4;
    /// Numbers with a fraction.
    pub const FLOAT: u8 = 8;
    pub const STRING: u8 = 16;
    pub const ARRAY: u8 = 32;
    pub const OBJECT: u8 = 64;
    pub const ALL: u8 = 127;
}

/// An index into [`Shapes`].
pub(crate) type Id = usize;
/// The shape that says nothing.
pub(crate) const ANY: Id = 0;
pub(crate) const ROOT: Id = 1;

#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub types: u8,
    /// The strings allowed, if `enum` or `const` limits them.
    pub words: Option<Box<Names>>,
    /// Likewise the other values, as JSON.
    pub constants: Option<Vec<String>>,
    /// The names of the fields, in the same order.
    pub keys: Names,
    pub fields: Vec<Field>,
    /// The shape of the members that are not fields; `None` if there may be none.
    pub rest: Option<Id>,
    /// The schema says that there may be such members, where it might have said nothing.
    pub is_open: bool,
    pub prefix: Vec<Id>,
    pub items: Id,
    /// The alternatives of a union.
    pub branches: Vec<Id>,
    /// Where in the JSON Schema this is, as a JSON pointer.
    #[cfg(feature = "schema")]
    pub pointer: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    pub shape: Id,
    pub required: bool,
}

impl Shape {
    pub fn of(types: u8) -> Self {
        Self {
            types,
            words: None,
            constants: None,
            keys: Names::default(),
            fields: Vec::new(),
            rest: Some(ANY),
            is_open: false,
            prefix: Vec::new(),
            items: ANY,
            branches: Vec::new(),
            #[cfg(feature = "schema")]
            pointer: String::new(),
        }
    }

    /// The field of this name, which is added if it is new.
    pub fn field_mut(&mut self, name: &str) -> &mut Field {
        let index = self.keys.add(name);
        if index == self.fields.len() {
            self.fields.push(Field { shape: ANY, required: false });
        }
        &mut self.fields[index]
    }

    /// The field that a key stands for, spelt exactly or loosely.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.keys.find(key).map(|index| &self.fields[index])
    }

    /// How many required fields no key of `object` stands for.
    pub fn missing_keys(&self, object: Value<'_>) -> usize {
        let mut missing: Vec<bool> = self.fields.iter().map(|field| field.required).collect();
        for index in object.members().filter_map(|(key, _)| self.keys.find(key)) {
            missing[index] = false;
        }
        missing.into_iter().filter(|&is_missing| is_missing).count()
    }

    /// The shape of this list's item at `index`.
    #[inline]
    pub fn item_shape(&self, index: usize) -> Id {
        self.prefix.get(index).copied().unwrap_or(self.items)
    }

    pub fn allows(&self, types: u8) -> bool {
        self.types & types != 0
    }

    pub fn allows_tag(&self, tag: Tag) -> bool {
        self.allows(match tag {
            Tag::Null => types::NULL,
            Tag::False | Tag::True => types::BOOLEAN,
            Tag::Integer => types::INTEGER,
            Tag::Float => types::FLOAT,
            Tag::String => types::STRING,
            Tag::Array => types::ARRAY,
            Tag::Object => types::OBJECT,
        })
    }

    /// Whether the branches alone say what the value looks like.
    pub fn is_union(&self) -> bool {
        !self.branches.is_empty() && self.fields.is_empty()
    }
}

/// Shapes that refer to each other by index, so that a schema may be recursive.
#[derive(Debug)]
pub(crate) struct Shapes(Vec<Shape>, Fitting);

/// Without the feature `fit` there is no such value, and so no [`Guide`]. The compiler then drops
/// every branch that has one.
#[derive(Clone, Copy, Debug)]
enum Fitting {
    #[cfg(feature = "fit")]
    Built,
}

impl Shapes {
    /// Finishes `shapes`, which start with [`ANY`] and [`ROOT`]: no branch of a union is a union.
    #[cfg(feature = "fit")]
    pub fn new(mut shapes: Vec<Shape>) -> Self {
        for id in (0..shapes.len()).filter(|&id| shapes[id].is_union()).collect::<Vec<_>>() {
            let (mut pending, mut seen, mut leaves) = (vec![id], vec![id], Vec::new());
            while let Some(next) = pending.pop() {
                if !shapes[next].is_union() {
                    leaves.push(next);
                    continue;
                }
                let new: Vec<Id> = shapes[next]
                    .branches
                    .iter()
                    .rev()
                    .copied()
                    .filter(|branch| !seen.contains(branch))
                    .collect();
                seen.extend(&new);
                pending.extend(new);
            }
            shapes[id].types &= leaves.iter().fold(0, |types, &leaf| types | shapes[leaf].types);
            shapes[id].branches = leaves;
        }
        Self(shapes, Fitting::Built)
    }

    pub fn root(&self) -> Guide<'_> {
        Guide { shapes: &self.0, id: ROOT, _fitting: self.1 }
    }
}

/// A place in a schema.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Guide<'a> {
    shapes: &'a [Shape],
    pub id: Id,
    _fitting: Fitting,
}

impl Deref for Guide<'_> {
    type Target = Shape;

    #[inline]
    fn deref(&self) -> &Shape {
        &self.shapes[self.id]
    }
}

impl<'a> Guide<'a> {
    #[inline]
    pub fn to(self, id: Id) -> Self {
        Self { id, ..self }
    }

    pub fn is_root(self) -> bool {
        self.id == ROOT
    }

    /// Whether this says nothing of what the value looks like.
    pub fn is_any(self) -> bool {
        self.id == ANY
            || self.types == types::ALL
                && self.fields.is_empty()
                && self.branches.is_empty()
                && self.items == ANY
                && self.rest == Some(ANY)
    }

    /// The branches of a union that allow `types`, or else this shape if it does.
    pub fn alternatives(self, types: u8) -> impl Iterator<Item = Self> + Clone + 'a {
        let shape = &self.shapes[self.id];
        let (own, branches) =
            if shape.is_union() { (None, &shape.branches[..]) } else { (Some(self.id), &[][..]) };
        own.into_iter()
            .chain(branches.iter().copied())
            .map(move |id| self.to(id))
            .filter(move |guide| guide.allows(types))
    }

    /// The shape of the member `key`.
    pub fn member(self, key: &str) -> Self {
        let objects = self.alternatives(types::OBJECT);
        let named =
            self.agreed(objects.clone().filter_map(|object| Some(object.field(key)?.shape)));
        self.to(named
            .or_else(|| self.agreed(objects.filter_map(|object| object.rest)))
            .unwrap_or(ANY))
    }

    /// The shape of the item at `index`.
    pub fn item(self, index: usize) -> Self {
        let lists = self.alternatives(types::ARRAY);
        self.to(self.agreed(lists.map(|list| list.item_shape(index))).unwrap_or(ANY))
    }

    /// The first of `ids` if the others are the same kind of scalar, else [`ANY`].
    fn agreed(self, mut ids: impl Iterator<Item = Id>) -> Option<Id> {
        let first = self.to(ids.next()?);
        let is_scalar = !first.allows(types::ARRAY | types::OBJECT);
        Some(if ids.all(|id| id == first.id || is_scalar && self.to(id).types == first.types) {
            first.id
        } else {
            ANY
        })
    }

    /// Whether the schema names any keys here.
    pub fn has_keys(self) -> bool {
        self.alternatives(types::OBJECT).any(|object| !object.fields.is_empty())
    }

    pub fn knows(self, key: &str) -> bool {
        self.alternatives(types::OBJECT).any(|object| object.field(key).is_some())
    }

    /// Whether `value` is plainly about something else: it has none of the keys that are named here.
    pub fn is_foreign(self, value: Value<'_>) -> bool {
        let is_map = self
            .alternatives(types::OBJECT)
            .any(|object| object.rest.is_some_and(|rest| rest != ANY));
        match value.tag() {
            Tag::Object if self.has_keys() && !is_map => {
                !value.members().any(|(key, _)| self.knows(key))
            }
            Tag::Array => value.at(0).is_some_and(|first| self.item(0).is_foreign(first)),
            _ => false,
        }
    }

    /// How many keys `value` lacks, and how many of its strings are not among their choices.
    #[cfg(feature = "schema")]
    pub fn distance_to(self, value: Value<'_>) -> usize {
        let is_off = |&(key, member): &(&str, Value<'_>)| {
            let words = self.keys.exact(key).map(|index| self.to(self.fields[index].shape));
            let choice = words.as_ref().and_then(|shape| shape.words.as_ref()).zip(member.as_str());
            choice.is_some_and(|(words, text)| words.exact(text).is_none())
        };
        self.missing_keys(value) + value.members().filter(is_off).count()
    }

    /// Whether `value` is meant as the answer: it has the wanted type and every required key.
    pub fn is_filled_by(self, value: Value<'_>) -> bool {
        let is_filled = |object: Self| object.missing_keys(value) == 0;
        match value.tag() {
            Tag::Object => {
                !self.is_foreign(value) && self.alternatives(types::OBJECT).any(is_filled)
            }
            Tag::Array => {
                let is_item = |item: Value<'_>| {
                    self.item(0).allows_tag(item.tag()) && !self.item(0).is_foreign(item)
                };
                self.allows(types::ARRAY) && (value.is_empty() || value.items().any(is_item))
            }
            tag => self.allows_tag(tag),
        }
    }
}

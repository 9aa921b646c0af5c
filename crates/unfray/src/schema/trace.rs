//! The outline of a Rust type, learnt by watching what its `Deserialize` asks for.
//!
//! Each probe leads the type down one path, notes what is asked for there, and fails on purpose.
//! So no value is ever made up, and types with their own checks are traced like any other.

use std::any::type_name;
use std::collections::HashMap;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};

use super::shape::{ANY, Shape, Shapes, types};
use crate::tape::de::{Key, Mismatch as Error};

/// More shapes than a type can sensibly have.
const MOST: usize = 10_000;

/// What a type asked its deserializer for.
#[derive(Clone, Copy)]
enum Request {
    Scalar(u8),
    Optional,
    List,
    Tuple(usize),
    Map,
    Struct(&'static [&'static str]),
    Enum(&'static [&'static str]),
}

pub(super) fn shapes<T: DeserializeOwned>() -> Shapes {
    let mut shapes = vec![Shape::of(types::ALL)];
    let (mut paths, mut ids) = (vec![None], HashMap::new());
    // The id of the shape at `path`, and whether it is an `Option`. One visitor type is one shape,
    // which is what ends the tracing of a recursive type.
    let mut probe = |path: Vec<usize>, paths: &mut Vec<_>| {
        let mut seen = None;
        let _ = T::deserialize(Probe { path: &path, seen: &mut seen });
        let Some((request, visitor)) = seen.filter(|_| paths.len() < MOST) else {
            return (ANY, false);
        };
        let id = *ids.entry(visitor).or_insert_with(|| {
            paths.push(Some((path, request)));
            paths.len() - 1
        });
        (id, matches!(request, Request::Optional))
    };
    if probe(Vec::new(), &mut paths).0 == ANY {
        shapes.push(Shape::of(types::ALL));
    }
    let mut nullable = Vec::new();
    while let Some(Some((path, request))) = paths.get(shapes.len()).cloned() {
        let mut child = |step| probe([&path[..], &[step]].concat(), &mut paths);
        let mut shape = Shape::of(types::ALL);
        match request {
            Request::Scalar(types) => shape.types = types,
            Request::Optional => {
                shape.branches.push(child(0).0);
                nullable.push(shapes.len());
            }
            Request::List => (shape.types, shape.items) = (types::ARRAY, child(0).0),
            Request::Tuple(len) => {
                (shape.types, shape.prefix) =
                    (types::ARRAY, (0..len).map(|step| child(step).0).collect())
            }
            Request::Map => (shape.types, shape.rest) = (types::OBJECT, Some(child(0).0)),
            Request::Struct(names) => {
                shape.types = types::OBJECT;
                for (step, name) in names.iter().enumerate() {
                    let ((id, optional), field) = (child(step), shape.field_mut(name));
                    (field.shape, field.required) = (id, !optional);
                }
            }
            Request::Enum(names) => {
                (shape.types, shape.words) = (
                    types::STRING | types::OBJECT,
                    Some(Box::new(names.iter().copied().collect())),
                );
            }
        }
        shapes.push(shape);
    }
    let null = shapes.len();
    shapes.push(Shape::of(types::NULL));
    nullable.into_iter().for_each(|id| shapes[id].branches.push(null));
    Shapes::new(shapes)
}

struct Probe<'a> {
    /// The index of the field or item to enter, at each level still to go.
    path: &'a [usize],
    seen: &'a mut Option<(Request, &'static str)>,
}

impl<'a> Probe<'a> {
    /// Notes `request` and fails if the path ends here; otherwise takes its next step.
    fn step<V>(self, request: Request) -> Result<Child<'a>, Error> {
        let Some((&index, path)) = self.path.split_first() else {
            *self.seen = Some((request, type_name::<V>()));
            return Err(Error::custom(""));
        };
        let key = if let Request::Struct(names) = request { names[index] } else { "0" };
        Ok(Child {
            key,
            skip: if let Request::Tuple(_) = request { index } else { 0 },
            probe: Some(Probe { path, seen: self.seen }),
        })
    }
}

macro_rules! scalars {
    ($($types:expr => $($method:ident)*;)*) => {$($(
        fn $method<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
            self.step::<V>(Request::Scalar($types)).and(Err(Error::custom("")))
        }
    )*)*};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    scalars! {
        types::BOOLEAN => deserialize_bool;
        types::INTEGER => deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128;
        types::INTEGER => deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128;
        types::INTEGER | types::FLOAT => deserialize_f32 deserialize_f64;
        types::STRING => deserialize_char deserialize_str deserialize_string;
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom(""))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self.step::<V>(Request::Optional)?.enter()?)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.step::<V>(Request::List)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(self.step::<V>(Request::Tuple(len))?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_map(self.step::<V>(Request::Map)?)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_map(self.step::<V>(Request::Struct(names))?)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        names: &'static [&str],
        _: V,
    ) -> Result<V::Value, Error> {
        self.step::<V>(Request::Enum(names)).and(Err(Error::custom("")))
    }

    serde::forward_to_deserialize_any! { bytes byte_buf unit unit_struct tuple_struct identifier ignored_any }
}

/// A list or map with one entry, the next step of a probe.
struct Child<'a> {
    key: &'static str,
    /// A tuple's later items cannot be reached without values for the earlier, so they stay unknown.
    skip: usize,
    probe: Option<Probe<'a>>,
}

impl<'a> Child<'a> {
    fn enter(&mut self) -> Result<Probe<'a>, Error> {
        self.probe.take().filter(|_| self.skip == 0).ok_or_else(|| Error::custom(""))
    }
}

impl<'de> de::SeqAccess<'de> for Child<'_> {
    type Error = Error;

    fn next_element_seed<T: DeserializeSeed<'de>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Error> {
        seed.deserialize(self.enter()?).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Child<'_> {
    type Error = Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Error> {
        seed.deserialize(Key(self.key)).map(Some)
    }

    fn next_value_seed<T: DeserializeSeed<'de>>(&mut self, seed: T) -> Result<T::Value, Error> {
        seed.deserialize(self.enter()?)
    }
}

//! A serde deserializer over the tape.

use std::fmt;
use std::ops::Range;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::{Data, Items, Members, Tag, Value};
use crate::error::Fault;

impl<'a> Value<'a> {
    /// Builds a `T`, which may borrow from the reply.
    ///
    /// # Errors
    ///
    /// `Invalid`, with the path and what was wanted, if the value is not a `T`.
    pub fn deserialize<T: Deserialize<'a>>(self) -> crate::Result<T> {
        self.build().map_err(|fault| crate::Error::new(fault.kind, fault.what))
    }

    pub(crate) fn build<T: Deserialize<'a>>(self) -> Result<T, Box<Fault>> {
        T::deserialize(Reader(self)).map_err(|Mismatch(mismatch)| {
            let Found { what, path, span } = *mismatch;
            Fault::invalid(span.unwrap_or_else(|| self.span()), format!("at ${path}: {what}"))
        })
    }
}

/// `text` as serde_json's number, unless that would change an integer.
pub(super) fn exact_number(text: &str) -> Result<serde_json::Number, String> {
    let is_integer = !text.contains(['.', 'e', 'E']);
    // With arbitrary precision a `Number` keeps the text; without it, std rounds floats correctly.
    let number = if is_integer || cfg!(feature = "arbitrary-precision") {
        text.parse().ok().filter(|number: &serde_json::Number| !(is_integer && number.is_f64()))
    } else {
        text.parse().ok().and_then(serde_json::Number::from_f64)
    };
    number.ok_or_else(|| format!("the number {} is out of range", crate::error::excerpt(text)))
}

#[derive(Debug)]
pub(crate) struct Mismatch(Box<Found>);

#[derive(Debug)]
struct Found {
    what: String,
    path: String,
    span: Option<Range<usize>>,
}

impl Mismatch {
    /// The same mismatch, seen from the container that holds `value` under `step`.
    #[cold]
    fn under(mut self, step: fmt::Arguments<'_>, value: Value<'_>) -> Self {
        self.0.path.insert_str(0, &step.to_string());
        self.0.span.get_or_insert_with(|| value.span());
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.what)
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    #[cold]
    fn custom<T: fmt::Display>(what: T) -> Self {
        Self(Box::new(Found { what: what.to_string(), path: String::new(), span: None }))
    }
}

struct Reader<'a>(Value<'a>);

fn visit_integer<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, Mismatch> {
    if let Ok(unsigned) = text.parse() {
        visitor.visit_u64(unsigned)
    } else if let Ok(signed) = text.parse() {
        visitor.visit_i64(signed)
    } else if let Ok(unsigned) = text.parse() {
        visitor.visit_u128(unsigned)
    } else if let Ok(signed) = text.parse() {
        visitor.visit_i128(signed)
    } else {
        visit_huge(text, visitor)
    }
}

fn visit_huge<'a, V: Visitor<'a>>(text: &str, visitor: V) -> Result<V::Value, Mismatch> {
    exact_number(text).map_err(Mismatch::custom)?.deserialize_any(visitor).map_err(Mismatch::custom)
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Mismatch;

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0.data() {
            Data::Null => visitor.visit_unit(),
            Data::Bool(value) => visitor.visit_bool(value),
            Data::Integer(text) => visit_integer(text, visitor),
            Data::Float(text) => match text.parse::<f64>() {
                Ok(float) if float.is_finite() => visitor.visit_f64(float),
                _ => visit_huge(text, visitor),
            },
            Data::String(text) => visitor.visit_borrowed_str(text),
            Data::Array(items) => {
                let mut list = List { items, taken: 0, len: self.0.len() };
                let built = visitor.visit_seq(&mut list)?;
                if list.taken < list.len {
                    return Err(Mismatch::custom(format_args!(
                        "wanted {} items, found {}",
                        list.taken, list.len
                    )));
                }
                Ok(built)
            }
            Data::Object(members) => visitor.visit_map(Map { members, current: ("", self.0) }),
        }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.0.as_f64() {
            Some(float) if float.is_finite() => visitor.visit_f64(float),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    /// serde would also fill a struct from a list, in order; from a model that is a misreading.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        if self.0.tag() == Tag::Array {
            return Err(Mismatch::invalid_type(de::Unexpected::Seq, &visitor));
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.0.data() {
            Data::String(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Data::Object(members) if self.0.len() == 1 => visitor
                .visit_enum(MapAccessDeserializer::new(Map { members, current: ("", self.0) })),
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map identifier
    }
}

struct List<'a> {
    items: Items<'a>,
    taken: usize,
    len: usize,
}

impl<'a> de::SeqAccess<'a> for List<'a> {
    type Error = Mismatch;

    #[inline]
    fn next_element_seed<T: DeserializeSeed<'a>>(
        &mut self,
        seed: T,
    ) -> Result<Option<T::Value>, Mismatch> {
        let Some(item) = self.items.next() else { return Ok(None) };
        let index = self.taken;
        self.taken += 1;
        seed.deserialize(Reader(item))
            .map(Some)
            .map_err(|error| error.under(format_args!("[{index}]"), item))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.len - self.taken)
    }
}

struct Map<'a> {
    members: Members<'a>,
    current: (&'a str, Value<'a>),
}

impl<'a> de::MapAccess<'a> for Map<'a> {
    type Error = Mismatch;

    #[inline]
    fn next_key_seed<K: DeserializeSeed<'a>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, Mismatch> {
        let Some(member) = self.members.next() else { return Ok(None) };
        self.current = member;
        seed.deserialize(Key(member.0)).map(Some)
    }

    #[inline]
    fn next_value_seed<T: DeserializeSeed<'a>>(&mut self, seed: T) -> Result<T::Value, Mismatch> {
        let (key, value) = self.current;
        seed.deserialize(Reader(value)).map_err(|error| error.under(format_args!(".{key}"), value))
    }
}

/// A key is always a string, but a map may want it as an integer or an enum.
pub(crate) struct Key<'a>(pub &'a str);

macro_rules! integer_keys {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            match self.0.parse::<i128>() {
                Ok(_) => visit_integer(self.0, visitor),
                Err(_) => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'a> Deserializer<'a> for Key<'a> {
    type Error = Mismatch;

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_borrowed_str(self.0)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_enum(BorrowedStrDeserializer::new(self.0))
    }

    integer_keys! {
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
    }

    forward_to_deserialize_any! {
        <V: Visitor<'a>>
        bool f32 f64 char str string bytes byte_buf option unit unit_struct seq tuple
        tuple_struct map struct identifier ignored_any
    }
}

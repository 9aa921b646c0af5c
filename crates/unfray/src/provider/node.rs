//! The trees that responses are read from.

use std::borrow::Cow;

use crate::tape::Tape;
use crate::{Error, ErrorKind, Result, Rule, Value, json};

/// A place in a JSON-like tree whose text lives for `'a`. A host language implements it for its own
/// objects, so that a response is read where it lies.
pub trait Node<'a>: Sized {
    /// The member of an object that has this key, unless it is null.
    fn member(&self, key: &'static str) -> Option<Self>;

    /// A list's items; none for any other value.
    fn list(&self) -> impl Iterator<Item = Self>;

    /// The text of a string.
    fn string(&self) -> Option<Cow<'a, str>>;

    /// A whole number that is not negative.
    fn count(&self) -> Option<u64>;

    /// The value as JSON text.
    fn json(&self) -> String;

    /// The text of the member that has this key.
    fn string_at(&self, key: &'static str) -> Option<Cow<'a, str>> {
        self.member(key)?.string()
    }

    /// The items of the member that has this key.
    fn list_at(&self, key: &'static str) -> Vec<Self> {
        self.member(key).map(|member| member.list().collect()).unwrap_or_default()
    }
}

impl<'a> Node<'a> for Value<'a> {
    fn member(&self, key: &'static str) -> Option<Self> {
        self.get(key).filter(|member| !member.is_null())
    }

    fn list(&self) -> impl Iterator<Item = Self> {
        self.items()
    }

    fn string(&self) -> Option<Cow<'a, str>> {
        self.as_str().map(Cow::Borrowed)
    }

    fn count(&self) -> Option<u64> {
        self.as_i64()?.try_into().ok()
    }

    fn json(&self) -> String {
        self.to_string()
    }
}

impl<'a> Node<'a> for &'a serde_json::Value {
    fn member(&self, key: &'static str) -> Option<Self> {
        self.get(key).filter(|member| !member.is_null())
    }

    fn list(&self) -> impl Iterator<Item = Self> {
        self.as_array().into_iter().flatten()
    }

    fn string(&self) -> Option<Cow<'a, str>> {
        self.as_str().map(Cow::Borrowed)
    }

    fn count(&self) -> Option<u64> {
        self.as_u64()
    }

    fn json(&self) -> String {
        self.to_string()
    }
}

/// JSON that a program wrote, such as a response's body or a line of a batch file. Nothing in it is
/// repaired.
#[derive(Clone, Debug)]
pub struct Body<'a> {
    text: &'a str,
    tape: Tape,
}

impl<'a> Body<'a> {
    /// Reads `text`, which must be one JSON object or list.
    ///
    /// # Errors
    ///
    /// `Invalid` if it is anything else, and `Limit` past [`MAX_REPLY_BYTES`](crate::MAX_REPLY_BYTES).
    pub fn parse(text: &'a str) -> Result<Self> {
        crate::extract::check_size(text.len())?;
        let is_valid = |tape: &Tape| tape.repairs.iter().all(|it| it.rule() == Rule::LoneSurrogate);
        let tape = json::parse_whole(text, true).filter(is_valid);
        Ok(Self { text, tape: tape.ok_or_else(|| why_not_json(text))? })
    }

    /// The data.
    pub fn value(&self) -> Value<'_> {
        self.tape.value(self.text, 0)
    }
}

#[cold]
fn why_not_json(text: &str) -> Error {
    let message = match serde_json::from_str::<serde::de::IgnoredAny>(text) {
        Err(error) => format!("not JSON: {error}"),
        Ok(_) if text.trim_start().starts_with(['{', '[']) => {
            "the JSON gives a key twice, or nests too deeply".into()
        }
        Ok(_) => "not a JSON object".into(),
    };
    Error::new(ErrorKind::Invalid, message)
}

//! A value as JSON text, or through any serde serializer.

use std::fmt;

use serde::ser::{Error, Serialize, Serializer};

use super::{Data, Value};
use crate::text::search;

impl Value<'_> {
    /// Appends the value to `out` as compact JSON. Numbers keep every digit.
    pub fn write_json(self, out: &mut String) {
        match self.data() {
            Data::Null => out.push_str("null"),
            Data::Bool(value) => out.push_str(if value { "true" } else { "false" }),
            Data::Integer(text) | Data::Float(text) => out.push_str(text),
            Data::String(text) => write_string(text, out),
            Data::Array(items) => {
                out.push('[');
                for (n, item) in items.enumerate() {
                    if n > 0 {
                        out.push(',');
                    }
                    item.write_json(out);
                }
                out.push(']');
            }
            Data::Object(members) => {
                out.push('{');
                for (n, (key, value)) in members.enumerate() {
                    if n > 0 {
                        out.push(',');
                    }
                    write_string(key, out);
                    out.push(':');
                    value.write_json(out);
                }
                out.push('}');
            }
        }
    }
}

/// Appends `text` to `out` as a JSON string.
pub(crate) fn write_string(text: &str, out: &mut String) {
    out.push('"');
    let mut from = 0;
    loop {
        let at = search::string_stop(text.as_bytes(), from, b'"');
        out.push_str(&text[from..at]);
        match text.as_bytes().get(at) {
            None => break,
            Some(b'"') => out.push_str("\\\""),
            Some(b'\\') => out.push_str("\\\\"),
            Some(b'\n') => out.push_str("\\n"),
            Some(b'\r') => out.push_str("\\r"),
            Some(b'\t') => out.push_str("\\t"),
            Some(&control) => {
                out.push_str("\\u00");
                out.extend(
                    [control >> 4, control & 15]
                        .map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])),
                );
            }
        }
        from = at + 1;
    }
    out.push('"');
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut json = String::new();
        self.write_json(&mut json);
        f.write_str(&json)
    }
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.data() {
            Data::Null => serializer.serialize_unit(),
            Data::Bool(value) => serializer.serialize_bool(value),
            Data::Integer(text) | Data::Float(text) => match self.as_i64() {
                Some(small) => serializer.serialize_i64(small),
                None => {
                    super::de::exact_number(text).map_err(S::Error::custom)?.serialize(serializer)
                }
            },
            Data::String(text) => serializer.serialize_str(text),
            Data::Array(items) => serializer.collect_seq(items),
            Data::Object(members) => serializer.collect_map(members),
        }
    }
}

//! Values going out, as JSON text: `JSON.parse` builds objects faster than calls across the
//! boundary do, and takes `__proto__` for an ordinary key.

use serde::Serialize;
use serde::de::DeserializeOwned;
use unfray::{Data, Error, ErrorKind, Value};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "../../values.js")]
extern "C" {
    #[wasm_bindgen(js_name = parse)]
    fn parse_json(json: &str, has_big_integers: bool) -> JsValue;
}

#[wasm_bindgen]
extern "C" {
    // The host's, as Rust's own would add tables to a module that counts bytes.
    #[wasm_bindgen(js_name = parseFloat)]
    fn parse_float(text: &str) -> f64;
}

/// `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE: &str = "9007199254740991";

/// Extracted data as plain objects, with a `BigInt` for each integer that a number cannot hold.
pub fn build(value: Value<'_>) -> JsValue {
    let json = json_of(value);
    if is_plain(value) { parse_json(&json, false) } else { parse(&json) }
}

/// As [`build`], for a final value.
///
/// # Errors
///
/// As for [`parse_for`].
pub fn build_checked(value: Value<'_>) -> Result<JsValue, JsValue> {
    parse_for(value, &json_of(value))
}

fn json_of(value: Value<'_>) -> String {
    let mut json = String::with_capacity(value.span().len());
    value.write_json(&mut json);
    json
}

/// As [`parse`], for text whose only numbers of any size are those of the final `value`.
///
/// # Errors
///
/// A `LimitError` if a number would become `Infinity`.
pub fn parse_for(value: Value<'_>, json: &str) -> Result<JsValue, JsValue> {
    if is_plain(value) {
        return Ok(parse_json(json, false));
    }
    let (parsed, infinite) = parse_with_care(json);
    infinite.map_or(Ok(parsed), |number| {
        let why = format!("{number:.40} is too large for a number");
        Err(crate::errors::refusal(&Error::new(ErrorKind::Limit, why), ""))
    })
}

/// As [`build`], for anything that serialises as JSON.
pub fn serialize(value: &impl Serialize) -> JsValue {
    serde_json::to_string(value).map_or(JsValue::UNDEFINED, |json| parse(&json))
}

/// Reads an argument that `stringify` in values.ts wrote.
///
/// # Errors
///
/// A `TypeError` if it is not a `T`.
pub fn deserialize<T: DeserializeOwned>(json: &str) -> Result<T, JsValue> {
    serde_json::from_str(json).map_err(crate::errors::misuse)
}

/// As [`build`], for valid JSON text.
pub fn parse(json: &str) -> JsValue {
    parse_with_care(json).0
}

/// The value, and a number in it that became `Infinity`.
fn parse_with_care(json: &str) -> (JsValue, Option<&str>) {
    let (mut marked, mut copied, mut infinite) = (String::new(), 0, None);
    let (bytes, mut at, mut in_string) = (json.as_bytes(), 0, false);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !in_string => {
                at += bytes[at..].iter().take_while(|b| b"0123456789+-.eE".contains(b)).count();
                let number = &json[start..at];
                if is_big(number) && !number.contains(['.', 'e', 'E']) {
                    // No string of ours has a lone surrogate, so one marks the digits safely.
                    marked.extend([&json[copied..start], "\"\\udc00", number, "\""]);
                    copied = at;
                } else if may_be_huge(number) && parse_float(number).is_infinite() {
                    infinite = Some(number);
                }
            }
            _ => {}
        }
    }
    if copied == 0 {
        (parse_json(json, false), infinite)
    } else {
        (parse_json(&(marked + &json[copied..]), true), infinite)
    }
}

/// Whether `JSON.parse` surely rounds no integer in `value`, and makes no `Infinity`.
pub fn is_plain(value: Value<'_>) -> bool {
    match value.data() {
        Data::Integer(text) => !is_big(text),
        Data::Float(text) => !may_be_huge(text),
        Data::Array(mut items) => items.all(is_plain),
        Data::Object(mut members) => members.all(|(_, member)| is_plain(member)),
        _ => true,
    }
}

/// Whether it has very many digits, or an exponent of three or more.
fn may_be_huge(float: &str) -> bool {
    let exponent = float.bytes().rev().position(|byte| matches!(byte, b'e' | b'E'));
    float.len() > 200
        || exponent.is_some_and(|len| len > 2 && float.as_bytes()[float.len() - len] != b'-')
}

fn is_big(integer: &str) -> bool {
    let digits = integer.strip_prefix('-').unwrap_or(integer);
    (digits.len(), digits) > (MAX_SAFE.len(), MAX_SAFE)
}

//! What the keywords of a JSON Schema show at a glance.

use serde_json::Value as Json;

use crate::error::excerpt;

/// The keywords that can refuse a value.
#[rustfmt::skip]
const ASSERTIONS: &[&str] = &[
    "$dynamicRef", "$recursiveRef", "$ref", "additionalItems", "additionalProperties", "allOf",
    "anyOf", "const", "contains", "dependencies", "dependentRequired", "dependentSchemas", "enum",
    "exclusiveMaximum", "exclusiveMinimum", "if", "items", "maxItems", "maxLength", "maxProperties",
    "maximum", "minItems", "minLength", "minProperties", "minimum", "multipleOf", "not", "oneOf",
    "pattern", "patternProperties", "prefixItems", "properties", "propertyNames", "required",
    "type", "unevaluatedItems", "unevaluatedProperties", "uniqueItems",
];

const ANNOTATIONS: &[&str] =
    &["default", "definitions", "deprecated", "description", "examples", "format", "title"];

/// Unknown keywords are ignored, so a sketch such as `{"age": "integer"}`, or a tool's definition
/// around its schema, would accept anything.
pub(super) fn check(schema: &Json) -> Result<(), String> {
    let keys = || schema.as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str);
    let is_unknown =
        |key: &&str| !(key.starts_with('$') || key.starts_with("x-") || ANNOTATIONS.contains(key));
    match keys().find(is_unknown).filter(|_| !keys().any(|key| ASSERTIONS.contains(&key))) {
        None => Ok(()),
        Some(_) if let Some(inner) = keys().find(|key| schema[key].get("properties").is_some()) => {
            Err(format!("it would accept anything; give its member {} alone", excerpt(inner)))
        }
        Some(key) => Err(format!(
            "it would accept anything, as {} is no keyword of JSON Schema; an object's keys go in \"properties\"",
            excerpt(key)
        )),
    }
}

/// Whether validation may do arithmetic.
pub(super) fn compares_numbers(schema: &Json) -> bool {
    let has_number = |value: &Json| {
        !value.is_string() && !value.as_array().is_some_and(|all| all.iter().all(Json::is_string))
    };
    match schema {
        Json::Array(parts) => parts.iter().any(compares_numbers),
        Json::Object(parts) => parts.iter().any(|(keyword, part)| match keyword.as_str() {
            "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf"
            | "uniqueItems" => true,
            "const" | "enum" => has_number(part),
            _ => compares_numbers(part),
        }),
        _ => false,
    }
}

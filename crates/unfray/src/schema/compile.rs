//! The outline of a JSON Schema.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::shape::{ANY, Id, Shape, Shapes, types};

pub(super) fn shapes(root: &Json) -> Shapes {
    let mut compiler = Compiler { root, ids: HashMap::new(), shapes: vec![Shape::of(types::ALL)] };
    compiler.id(String::new());
    // A work list, so that a long chain of references needs no stack.
    let mut id = ANY + 1;
    while id < compiler.shapes.len() {
        compiler.shapes[id] = compiler.outline(compiler.shapes[id].pointer.clone());
        id += 1;
    }
    Shapes::new(compiler.shapes)
}

struct Compiler<'a> {
    root: &'a Json,
    ids: HashMap<String, Id>,
    shapes: Vec<Shape>,
}

fn shape_at(pointer: String) -> Shape {
    let mut shape = Shape::of(types::ALL);
    shape.pointer = pointer;
    shape
}

impl Compiler<'_> {
    /// The id of the subschema at `pointer`, which is outlined in its turn.
    fn id(&mut self, pointer: String) -> Id {
        *self.ids.entry(pointer).or_insert_with_key(|pointer| {
            self.shapes.push(shape_at(pointer.clone()));
            self.shapes.len() - 1
        })
    }

    /// One shape for the subschema at `pointer` and all that it includes by `$ref` or `allOf`.
    fn outline(&mut self, pointer: String) -> Shape {
        let mut shape = shape_at(pointer.clone());
        let (mut parts, mut next) = (vec![pointer], 0);
        while let Some(part) = parts.get(next).cloned() {
            next += 1;
            let Some(schema) = self.root.pointer(&part) else { continue };
            self.absorb(&mut shape, schema, &part);
            let target = schema["$ref"]
                .as_str()
                .and_then(|target| target.strip_prefix('#'))
                .map(percent_decoded);
            for included in target.into_iter().chain(list(schema, "allOf", &part)) {
                if !parts.contains(&included) {
                    parts.push(included);
                }
            }
        }
        shape
    }

    fn absorb(&mut self, shape: &mut Shape, schema: &Json, at: &str) {
        match &schema["type"] {
            Json::Array(names) => {
                shape.types &= names.iter().fold(0, |types, name| types | named_type(name))
            }
            Json::Null if *schema == Json::Bool(false) => shape.types = 0,
            name => shape.types &= named_type(name),
        }
        let choices = schema
            .get("const")
            .map(std::slice::from_ref)
            .or(schema["enum"].as_array().map(Vec::as_slice));
        if let Some(choices) = choices {
            shape.types &= choices.iter().fold(0, |types, choice| types | type_of(choice));
            shape.words = Some(Box::new(choices.iter().filter_map(Json::as_str).collect()));
            shape.constants = Some(
                choices.iter().filter(|choice| !choice.is_string()).map(Json::to_string).collect(),
            );
        }
        for name in
            schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys())
        {
            if shape.field_mut(name).shape == ANY {
                let step = name.replace('~', "~0").replace('/', "~1");
                shape.field_mut(name).shape = self.id(format!("{at}/properties/{step}"));
            }
        }
        for name in schema["required"].as_array().into_iter().flatten().filter_map(Json::as_str) {
            shape.field_mut(name).required = true;
        }
        match &schema["additionalProperties"] {
            _ if schema.get("patternProperties").is_some() => shape.is_open = true,
            Json::Bool(false) => shape.rest = None,
            Json::Object(rest) if !rest.is_empty() => {
                shape.rest = Some(self.id(format!("{at}/additionalProperties")))
            }
            rest => shape.is_open |= !rest.is_null(),
        }
        // Before draft 2020-12, a tuple's shapes stood in `items`.
        shape.prefix.extend(
            list(schema, "prefixItems", at)
                .chain(list(schema, "items", at))
                .map(|item| self.id(item)),
        );
        if schema["items"].is_object() {
            shape.items = self.id(format!("{at}/items"));
        }
        if shape.branches.is_empty() {
            shape.branches = list(schema, "anyOf", at)
                .chain(list(schema, "oneOf", at))
                .map(|branch| self.id(branch))
                .collect();
        }
    }
}

/// The pointers to the subschemas that `keyword` lists.
fn list(schema: &Json, keyword: &str, at: &str) -> impl Iterator<Item = String> {
    (0..schema[keyword].as_array().map_or(0, Vec::len))
        .map(move |index| format!("{at}/{keyword}/{index}"))
}

fn percent_decoded(fragment: &str) -> String {
    percent_encoding::percent_decode_str(fragment).decode_utf8_lossy().into_owned()
}

fn named_type(name: &Json) -> u8 {
    match name.as_str() {
        Some("null") => types::NULL,
        Some("boolean") => types::BOOLEAN,
        Some("integer") => types::INTEGER,
        Some("number") => types::INTEGER | types::FLOAT,
        Some("string") => types::STRING,
        Some("array") => types::ARRAY,
        Some("object") => types::OBJECT,
        _ => types::ALL,
    }
}

fn type_of(value: &Json) -> u8 {
    match value {
        Json::Null => types::NULL,
        Json::Bool(_) => types::BOOLEAN,
        Json::Number(number) if number.is_f64() => types::INTEGER | types::FLOAT,
        Json::Number(_) => types::INTEGER,
        Json::String(_) => types::STRING,
        Json::Array(_) => types::ARRAY,
        Json::Object(_) => types::OBJECT,
    }
}

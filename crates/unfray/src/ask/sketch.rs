//! A JSON Schema as a TypeScript-like type, which takes fewer tokens and which models do not echo.
//!
//! Nothing that bears on a value is lost: a keyword without a notation of its own stands in a comment.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::provider::Body;
use crate::tape::write_string;
use crate::{Data, Value};

/// Keywords that say nothing about a value.
const IDLE: [&str; 7] =
    ["$schema", "$id", "$defs", "definitions", "$comment", "title", "discriminator"];
/// Past this depth a definition is named, not written in place, which bounds the recursion.
const DEEPEST_INLINED: usize = 16;

/// The type, then a line for each definition that it names.
pub fn sketch(json_schema: &str) -> String {
    let Ok(body) = Body::parse(json_schema) else { return "any".into() };
    let root = body.value();
    let mut uses = BTreeMap::new();
    for reference in root.descendants().filter_map(|node| node.get("$ref")?.as_str()) {
        *uses.entry(reference).or_default() += 1;
    }
    let mut sketch = Sketch { root, uses, named: Vec::new(), out: String::new() };
    sketch.schema(root, 0);
    let mut done = 0;
    while let Some((name, definition)) = sketch.named.get(done).cloned() {
        _ = write!(sketch.out, "\n{name} = ");
        sketch.schema(definition, 0);
        done += 1;
    }
    sketch.out
}

struct Sketch<'a> {
    root: Value<'a>,
    /// How often each reference is made.
    uses: BTreeMap<&'a str, usize>,
    named: Vec<(String, Value<'a>)>,
    out: String,
}

impl<'a> Sketch<'a> {
    fn schema(&mut self, schema: Value<'a>, depth: usize) {
        if let Some(allowed) = schema.as_bool() {
            return self.out.push_str(if allowed { "any" } else { "never" });
        }
        let said = self.shape(schema, depth + 1);
        let is_left = |key: &&str| !said.contains(key) && !IDLE.contains(key);
        let notes = schema.members().filter(|(key, _)| is_left(key)).filter_map(|(key, value)| {
            match (key, value.as_str()) {
                ("description", Some(words)) => Some(words.into()),
                ("default", _) if value.is_null() => None,
                _ => {
                    // A comment may refer to definitions too.
                    let references = value.descendants().filter_map(|it| it.get("$ref")?.as_str());
                    references.for_each(|reference| _ = self.name(reference));
                    Some(format!("{key}: {value}"))
                }
            }
        });
        let notes = notes.collect::<Vec<String>>().join("; ");
        if !notes.is_empty() {
            _ = write!(self.out, " /* {} */", notes.replace("*/", "* /"));
        }
    }

    /// Writes the type, and gives the keywords that it has thereby said.
    fn shape(&mut self, schema: Value<'a>, depth: usize) -> Vec<&'static str> {
        if let Some(value) = schema.get("const") {
            value.write_json(&mut self.out);
            return vec!["const", "type"];
        }
        if let Some(values) = schema.get("enum") {
            self.joined(values.items(), " | ", |this, value| value.write_json(&mut this.out));
            return vec!["enum", "type"];
        }
        let has = |key| schema.get(key).is_some();
        if !has("properties") && !has("items") {
            let reference = schema.get("$ref").and_then(Value::as_str);
            if reference.and_then(|reference| self.reference(reference, depth)).is_some() {
                return vec!["$ref"];
            }
            for (keyword, sign) in [("anyOf", " | "), ("oneOf", " | "), ("allOf", " & ")] {
                if let Some(parts) = schema.get(keyword) {
                    self.joined(parts.items(), sign, |this, part| this.schema(part, depth));
                    return vec![keyword];
                }
            }
        }
        let types = schema.get("type").into_iter().flat_map(|it| it.items().chain([it]));
        let mut types: Vec<_> = types.filter_map(Value::as_str).collect();
        if types.is_empty() {
            let implied = [("properties", "object"), ("items", "array")];
            types.push(implied.into_iter().find(|(key, _)| has(key)).map_or("any", |(_, it)| it));
        }
        let mut said = vec!["type"];
        self.joined(types, " | ", |this, name| match name {
            "object" => this.object(schema, depth, &mut said),
            "array" => this.array(schema, depth, &mut said),
            _ => this.out.push_str(name),
        });
        said
    }

    fn object(&mut self, schema: Value<'a>, depth: usize, said: &mut Vec<&'static str>) {
        let required = schema.get("required").into_iter().flat_map(Value::items);
        let mut required: std::collections::BTreeSet<_> =
            required.filter_map(Value::as_str).collect();
        let members = schema.get("properties").into_iter().flat_map(Value::members);
        self.out.push('{');
        self.joined(members, ", ", |this, (key, member)| {
            write_string(key, &mut this.out);
            this.out.push_str(if required.remove(key) { ": " } else { "?: " });
            this.schema(member, depth);
        });
        // Models add no keys unasked, so `false` needs no words.
        let others = schema.get("additionalProperties");
        let is_empty = self.out.ends_with('{');
        match others {
            Some(others) if others.as_bool() != Some(false) => {
                self.out.push_str(if is_empty { "[key: string]: " } else { ", [key: string]: " });
                self.schema(others, depth);
            }
            None if is_empty => self.out.push_str("[key: string]: any"),
            _ => {}
        }
        self.out.push('}');
        said.extend(["properties", "additionalProperties"]);
        said.extend(required.is_empty().then_some("required"));
    }

    fn array(&mut self, schema: Value<'a>, depth: usize, said: &mut Vec<&'static str>) {
        let is_list = |value: &Value<'_>| matches!(value.data(), Data::Array(_));
        let tuple = ["prefixItems", "items"]
            .into_iter()
            .find_map(|key| Some((key, schema.get(key).filter(is_list)?)));
        if let Some((keyword, items)) = tuple {
            self.out.push('[');
            self.joined(items.items(), ", ", |this, item| this.schema(item, depth));
            self.out.push(']');
            return said.push(keyword);
        }
        self.out.push_str("Array<");
        match schema.get("items") {
            Some(item) => self.schema(item, depth),
            None => self.out.push_str("any"),
        }
        self.out.push('>');
        said.push("items");
    }

    /// Writes a definition that is used once in place, and the name of any other.
    fn reference(&mut self, reference: &'a str, depth: usize) -> Option<()> {
        let is_definition =
            reference.starts_with("#/$defs/") || reference.starts_with("#/definitions/");
        if is_definition && self.uses[reference] == 1 && depth < DEEPEST_INLINED {
            self.schema(self.resolve(reference)?, depth);
        } else {
            let name = self.name(reference)?;
            self.out.push_str(&name);
        }
        Some(())
    }

    /// The name of a definition, which is then listed after the type.
    fn name(&mut self, reference: &str) -> Option<String> {
        let definition = self.resolve(reference)?;
        let known = self.named.iter().find(|(_, known)| known.index() == definition.index());
        if let Some((name, _)) = known {
            return Some(name.clone());
        }
        let mut name = reference.rsplit_once('/').map_or("Root", |(_, last)| last).to_owned();
        if self.named.iter().any(|(known, _)| *known == name) {
            _ = write!(name, "{}", self.named.len());
        }
        self.named.push((name.clone(), definition));
        Some(name)
    }

    fn resolve(&self, reference: &str) -> Option<Value<'a>> {
        let pointer = percent_encoding::percent_decode_str(reference.strip_prefix('#')?);
        let pointer =
            pointer.decode_utf8().ok().filter(|it| it.is_empty() || it.starts_with('/'))?;
        pointer.split('/').skip(1).try_fold(self.root, |value, step| {
            let key = step.replace("~1", "/").replace("~0", "~");
            value.get(&key).or_else(|| value.at(key.parse().ok()?))
        })
    }

    fn joined<T>(
        &mut self,
        parts: impl IntoIterator<Item = T>,
        sign: &str,
        mut write: impl FnMut(&mut Self, T),
    ) {
        for (n, part) in parts.into_iter().enumerate() {
            self.out.push_str(if n > 0 { sign } else { "" });
            write(self, part);
        }
    }
}

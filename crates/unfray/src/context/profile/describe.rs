//! A profile in words and as JSON Schema.

use indexmap::IndexSet;
use serde_json::{Value as Json, json};

use super::{Kind, Profile, Rule, Type};
use crate::context::document::MAX_LOOKUP;
use crate::context::list_some;
use crate::provider::Provider;

impl Rule {
    /// What the attribute must hold. Prompts and refusals both use these words.
    pub fn expectation(&self) -> String {
        match self.r#type {
            _ if !self.values.is_empty() => {
                format!("one of {}", list_some(&self.values, usize::MAX, ", "))
            }
            Type::String => "text".into(),
            Type::Any => "any value".into(),
            Type::Boolean => "true or false".into(),
            Type::Vector => "three numbers x,y,z".into(),
            Type::Number => {
                let bounds = [("above", self.above), ("at least", self.min), ("at most", self.max)];
                let bounds = bounds
                    .iter()
                    .filter_map(|(word, bound)| Some(format!(" {word} {}", (*bound)?)));
                format!("a number{}", bounds.collect::<Vec<_>>().join(" and"))
            }
            Type::Reference => {
                let mut target = if self.to.is_empty() {
                    String::new()
                } else {
                    format!("{} ", self.to.join(" or "))
                };
                target += "id";
                if !self.within.is_empty() {
                    let owner =
                        self.of.as_ref().map(|of| format!("its {of}'s ")).unwrap_or_default();
                    target += &format!(" from {owner}{}", self.within.join(" or "));
                }
                let parts = self.parts.iter().map(|part| format!("{part}:ID:SELECTOR"));
                let forms: Vec<_> =
                    self.takes_ids().then_some(target).into_iter().chain(parts).collect();
                format!("{} {}", if self.many { "one or more" } else { "one" }, forms.join(" or "))
            }
        }
    }

    fn describe(&self, name: &str) -> String {
        let mut text =
            format!("{name}{} ({}", if self.required { "*" } else { "" }, self.expectation());
        for (other, value) in &self.unless {
            text += &format!("; not needed when {other} is {value}");
        }
        if !self.about.is_empty() {
            text += &format!("; {}", self.about);
        }
        text + ")"
    }

    fn schema(&self) -> Json {
        // Any value may come as a string, as it does in XML.
        match self.r#type {
            _ if !self.values.is_empty() => json!({"enum": self.values}),
            Type::String => json!({"type": "string"}),
            Type::Number => json!({"type": ["number", "string"]}),
            Type::Boolean => json!({"type": ["boolean", "string"]}),
            Type::Vector => json!({"type": ["array", "string"]}),
            Type::Reference => json!({"type": ["string", "array", "object"]}),
            Type::Any => json!({}),
        }
    }
}

impl Kind {
    fn describe(&self, name: &str, indent: &str, out: &mut String) {
        let mut facts = Vec::from_iter((!self.about.is_empty()).then(|| self.about.clone()));
        facts.extend(self.prefix.iter().map(|prefix| format!("New ids: {prefix}1, {prefix}2…")));
        let mut rules =
            Vec::from_iter(self.attributes.iter().map(|(name, rule)| rule.describe(name)));
        let (plain, detailed): (Vec<_>, Vec<_>) = self
            .types
            .iter()
            .partition(|(_, kind)| kind.attributes.is_empty() && kind.about.is_empty());
        if !self.types.is_empty() {
            let names: Vec<_> =
                detailed.iter().chain(&plain).map(|(name, _)| name.as_str()).collect();
            rules.push(format!("type* (one of {})", names.join(", ")));
        }
        facts.extend((!rules.is_empty()).then(|| rules.join(", ")));
        *out += &format!(
            "{indent}- {name}{}{}\n",
            if facts.is_empty() { "" } else { ": " },
            facts.join(" ")
        );
        let deeper = format!("{indent}  ");
        for (name, list) in &self.lists {
            list.describe(&format!("list {name}"), &deeper, out);
        }
        for (name, kind) in detailed {
            kind.describe(name, &deeper, out);
        }
    }

    fn properties(&self) -> impl Iterator<Item = (String, Json)> {
        let lists = self.lists.iter().map(|(name, list)| {
            let mut item = serde_json::Map::from_iter(list.properties());
            item.insert("id".into(), json!({"type": "string"}));
            if !list.types.is_empty() {
                item.insert("type".into(), json!({"enum": Vec::from_iter(list.types.keys())}));
            }
            let item = json!({"type": "object", "properties": item, "required": ["id"]});
            (name.clone(), json!({"type": "array", "items": item}))
        });
        let attributes = self.attributes.iter().map(|(name, rule)| (name.clone(), rule.schema()));
        attributes.chain(lists).collect::<Vec<_>>().into_iter()
    }
}

impl Profile {
    /// The element types and their rules in words, as the prompt gives them. It is empty for a
    /// profile that lists no elements.
    pub fn schema_text(&self) -> String {
        let spec = &*self.spec;
        let mut text = String::new();
        if !self.is_strict() {
            return text;
        }
        text += &format!("Types of {} (* marks what is required):\n", spec.noun);
        for (tag, kind) in &spec.elements {
            kind.describe(tag, "", &mut text);
        }
        if !spec.attributes.is_empty() {
            let rules: Vec<_> =
                spec.attributes.iter().map(|(name, rule)| rule.describe(name)).collect();
            text += &format!("Any {} may also have {}.\n", spec.noun, rules.join(", "));
        }
        if let Some(pattern) = &spec.id_pattern {
            text += &format!("Every {} needs an id that matches {pattern}.\n", spec.noun);
        }
        if !spec.forward_references {
            text += &format!("Each {} may refer only to earlier ones.\n", spec.noun);
        }
        let built_ins: IndexSet<String> =
            spec.built_ins.iter().filter_map(|marks| Some(marks.last()?.1.to_string())).collect();
        if !built_ins.is_empty() {
            text += &format!(
                "Built in, and never removed, moved or redefined: {}.\n",
                Vec::from_iter(built_ins).join(", ")
            );
        }
        text
    }

    /// The JSON Schema of a list of changes, for a provider's structured output.
    pub fn reply_schema(&self) -> Json {
        let text = json!({"type": "string"});
        let after = json!({"type": ["string", "null"]});
        let object = json!({"type": "object"});
        let kinds = self.spec.elements.iter().map(|(tag, kind)| {
            let common =
                self.spec.attributes.iter().map(|(name, rule)| (name.clone(), rule.schema()));
            let mut properties = serde_json::Map::from_iter(common.chain(kind.properties()));
            properties
                .extend([("type".into(), json!({"enum": [tag]})), ("id".into(), text.clone())]);
            let needed =
                kind.attributes.iter().filter(|(_, rule)| rule.required && rule.unless.is_empty());
            let id = self.spec.id_pattern.as_ref().map(|_| "id");
            let required: Vec<_> = ["type"]
                .into_iter()
                .chain(id)
                .chain(needed.map(|(name, _)| name.as_str()))
                .collect();
            json!({"type": "object", "properties": properties, "required": required})
        });
        let feature =
            if self.is_strict() { json!({"anyOf": Vec::from_iter(kinds)}) } else { object.clone() };
        let change = |name: &str, mut properties: Json, required: &[&str]| {
            properties["type"] = json!({"enum": [name]});
            let required = [&["type"], required].concat();
            json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
        };
        let changes = [
            change(
                "modify",
                json!({"featureId": text, "path": text, "attributes": object, "text": text}),
                &["featureId"],
            ),
            change(
                "add",
                json!({"afterFeatureId": after, "parentId": text, "feature": feature}),
                &["feature"],
            ),
            change(
                "add",
                json!({"featureId": text, "path": text, "afterFeatureId": after, "item": {}}),
                &["featureId", "path", "item"],
            ),
            change("remove", json!({"featureId": text, "path": text}), &["featureId"]),
            change(
                "reorder",
                json!({"featureId": text, "path": text, "afterFeatureId": after, "parentId": text}),
                &["featureId", "afterFeatureId"],
            ),
        ];
        json!({
            "type": "object",
            "properties": {"changes": {"type": "array", "items": {"anyOf": changes}}},
            "required": ["changes"],
        })
    }

    /// The tool with which a model asks for what a prompt left out, as one item of the `tools` of
    /// a request to `provider`. [`Document::lookup`](crate::context::Document::lookup) answers it.
    pub fn lookup_tool(&self, provider: Provider) -> Json {
        let (name, noun) = ("lookup", &self.spec.noun);
        let about =
            format!("Returns the whole XML of one {noun} that is shown in part or not at all.");
        let count = "How many to return, starting with that one. Use it to read through a gap.";
        let schema = json!({
            "type": "object",
            "properties": {
                "id": {"type": "string", "description": "Its id or _key."},
                "count": {"type": "integer", "minimum": 1, "maximum": MAX_LOOKUP, "description": count},
            },
            "required": ["id"],
        });
        let with = |key: &str| json!({"name": name, "description": about, key: schema});
        match provider {
            Provider::OpenAi => json!({"type": "function", "function": with("parameters")}),
            Provider::OpenAiResponses => {
                let mut tool = with("parameters");
                (tool["type"], tool["strict"]) = (json!("function"), json!(false));
                tool
            }
            Provider::Anthropic => with("input_schema"),
            Provider::Gemini => json!({"functionDeclarations": [with("parametersJsonSchema")]}),
        }
    }
}

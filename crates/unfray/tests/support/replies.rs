//! The case files, and generated values and replies.

// Each test file uses its own part of this.
#![allow(dead_code)]

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;
use unfray::{Extractor, Schema};

pub struct Case {
    pub id: String,
    pub input: String,
    pub extractor: Extractor,
    pub schema: Option<Json>,
    /// The value, or the kind of error.
    pub expected: Result<Json, String>,
}

pub fn cases() -> Vec<Case> {
    let read = |name| {
        std::fs::read_to_string(format!(
            "{}/../../tests/cases/{name}.jsonl",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    };
    let case = |line: &str| {
        let case: Json = serde_json::from_str(line).unwrap();
        let schema = case.get("schema").cloned();
        let extractor = Extractor::new()
            .schema(schema.as_ref().map(|schema| Schema::new(schema).unwrap()))
            .format(case["format"].as_str().unwrap_or("auto").parse().unwrap())
            .partial(case["partial"] == true)
            .strict(case["strict"] == true);
        let text = |key: &str| case[key].as_str().unwrap().to_owned();
        let expected = case.get("expect").cloned().ok_or_else(|| text("error"));
        Case { id: text("id"), input: text("input"), extractor, schema, expected }
    };
    ["json", "json-more", "yaml", "yaml-more"]
        .map(read)
        .iter()
        .flat_map(|file| file.lines())
        .map(case)
        .collect()
}

/// Seeded, so that every run tries the same inputs. `PROPTEST_CASES` asks for more.
pub fn config() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub fn json(value: unfray::Value<'_>) -> Json {
    serde_json::from_str(&value.to_string()).unwrap()
}

/// JSON equality, in which `1` is `1.0`.
pub fn same(ours: &Json, theirs: &Json) -> bool {
    match (ours, theirs) {
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| same(a, b)))
        }
        (Json::Number(a), Json::Number(b)) if a.is_f64() || b.is_f64() => a.as_f64() == b.as_f64(),
        _ => ours == theirs,
    }
}

/// Text made of what misleads a tolerant reader.
pub fn awkward_text() -> impl Strategy<Value = String> {
    const PIECES: [&str; 44] = [
        "\"", "'", "\\", ",", ":", ": ", "{", "}", "[", "]", "(", ")", " ", "  ", "\n", "\n\n",
        "\t", "a", "key", "word ", "1", "0.5", "-", "- ", "#", " #", "//", "/*", "```", "```json",
        "</think>", "<think>", "...", "+", "é", "日本", "🚀", "“", "”", "，", "true", "null", "*",
        "&",
    ];
    prop::collection::vec(prop::sample::select(&PIECES[..]), 0..8)
        .prop_map(|pieces| pieces.concat())
}

/// Any list or object.
pub fn container() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        prop_oneof![0..9i64, any::<i64>()].prop_map(Json::from),
        (any::<i32>(), -30..30)
            .prop_map(|(digits, power)| Json::from(f64::from(digits) * 2f64.powi(power))),
        awkward_text().prop_map(Json::from),
        awkward_text().prop_map(Json::from),
    ];
    fn around(inner: BoxedStrategy<Json>) -> impl Strategy<Value = Json> {
        let key = prop_oneof!["[a-z]{1,6}", awkward_text()];
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Json::from),
            prop::collection::vec((key, inner), 0..4).prop_map(Json::from_iter),
        ]
    }
    around(leaf.prop_recursive(3, 24, 4, around).boxed())
}

/// One of the cases, by its index, with a few stretches of its text replaced.
pub fn damaged(cases: &[Case]) -> impl Strategy<Value = (usize, String)> + use<> {
    let inputs: Vec<String> = cases.iter().map(|case| case.input.clone()).collect();
    let edits =
        prop::collection::vec((any::<prop::sample::Index>(), 0..6usize, awkward_text()), 0..4);
    (0..inputs.len(), edits).prop_map(move |(index, edits)| {
        let mut text = inputs[index].clone();
        for (at, len, insert) in edits {
            let start = text.floor_char_boundary(at.index(text.len() + 1));
            text.replace_range(start..text.floor_char_boundary(start + len), &insert);
        }
        (index, text)
    })
}

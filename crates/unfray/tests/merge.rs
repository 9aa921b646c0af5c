//! Merging cut replies.

#![cfg(feature = "merge")]

use serde_json::Value;
use unfray::merge::{Format, Merger, merge};

struct Case {
    id: String,
    format: Format,
    chunks: Vec<String>,
    expect: String,
}

fn cases() -> Vec<Case> {
    let read = |line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Case {
            id: text(&case["id"]),
            format: text(&case["format"]).parse().unwrap(),
            chunks: case["chunks"].as_array().unwrap().iter().map(text).collect(),
            expect: text(&case["expect"]),
        }
    };
    include_str!("../../../tests/cases/merge.jsonl").lines().map(read).collect()
}

#[test]
fn merges_every_case() {
    for Case { id, format, chunks, expect } in cases() {
        let merged = merge(&chunks, format).unwrap();
        match serde_json::from_str::<Value>(&expect) {
            Ok(value) if format == Format::Json => {
                assert_eq!(serde_json::from_str(merged.text()).ok(), Some(value), "{id}");
            }
            _ => assert_eq!(merged.text(), expect, "{id}"),
        }
    }
}

#[test]
fn deltas_add_up_to_the_same_result() {
    for Case { id, format, chunks, .. } in cases() {
        let (mut merger, mut shown) = (Merger::new(format), String::new());
        for chunk in &chunks {
            for delta in chunk.split_inclusive(|_| true) {
                merger.feed(delta).unwrap().apply(&mut shown);
            }
            merger.end_chunk().apply(&mut shown);
        }
        let (last, streamed) = merger.finish();
        last.apply(&mut shown);
        let whole = merge(&chunks, format).unwrap();
        assert_eq!((&*shown, streamed.seams()), (whole.text(), whole.seams()), "{id}");
    }
}

//! Profiles, as users write them.

use serde_json::json;
use unfray::ErrorKind;
use unfray::context::{Profile, Request};

use crate::support::*;

const BOARD: &str = r#"{
  "version": 1, "noun": "card", "layout": {"elements": "board"}, "forwardReferences": true,
  "elements": {
    "column": {"content": true},
    "card": {"content": true, "attributes": {
      "points": {"type": "number", "min": 1, "max": 8, "required": true},
      "blockedBy": {"type": "reference", "to": ["card"]}}}},
  "prompt": {"system": "You keep a board of {{ noun }}s.", "request": "Task: {{ request | upper }}"}
}"#;

#[test]
fn one_profile_gives_the_prompt_the_schema_and_the_validation() {
    let live = Live::new(|_| {}).with(Profile::parse(BOARD).unwrap());
    let text = live.document().assemble(&Request::new("plan")).unwrap().text;
    assert!(
        text.starts_with("You keep a board of cards.\n") && text.ends_with("Task: PLAN\n"),
        "{text}"
    );
    assert!(text.contains("points* (a number at least 1 and at most 8)"));
    assert!(live.profile.reply_schema().to_string().contains("blockedBy"));

    let column = |points| {
        json!([{"type": "add", "feature": {"type": "column", "id": "todo", "children": [
        {"type": "card", "id": "a", "points": points, "blockedBy": "b", "text": "Paint"},
        {"type": "card", "id": "b", "points": 1}]}}])
    };
    live.refuses(column(9), "points of card a must be a number at least 1 and at most 8");
    live.change(column(3));
    live.has("<card id=\"a\" blockedBy=\"b\" points=\"3\">Paint</card>");
    live.refuses(json!([modify("a", json!({"blockedBy": "todo"}))]), "which is no card");
}

#[test]
fn a_faulty_profile_is_refused_with_its_cause() {
    for (old, new, cause) in [
        ("\"version\": 1", "\"version\": 2", "format version 2"),
        ("\"version\": 1", "\"version\": \"1\"", "must be the number 1"),
        ("\"version\": 1,", "", "no \"version\""),
        ("\"min\"", "\"minimum\"", "minimum"),
        ("[\"card\"]", "[\"cart\"]", "refers to cart"),
        ("\"type\": \"number\", ", "", "needs the type number"),
        ("{{ noun }}", "{{ noun", "prompt is not valid"),
        ("\"system\"", "\"intro\"", "no part \"intro\""),
        ("\"noun\": \"card\"", "\"idPattern\": \"(\"", "idPattern"),
    ] {
        assert_refused(Profile::parse(&edited(BOARD, old, new)), ErrorKind::Invalid, cause);
    }
}

#[test]
fn a_template_cannot_run_for_ever_or_use_an_unknown_name() {
    let endless = "{% for a in range(9999) %}{% for b in range(9999) %}{% endfor %}{% endfor %}";
    for (template, cause) in [(endless, "fuel"), ("{{ nuon }}", "undefined")] {
        let live =
            Live::new(|_| {}).with(Profile::parse(&edited(BOARD, "{{ noun }}", template)).unwrap());
        assert_refused(live.document().assemble(&Request::new("")), ErrorKind::Invalid, cause);
    }
}

#[test]
fn a_template_cannot_overflow_the_stack() {
    let with = |template: String| Profile::parse(&edited(BOARD, "{{ noun }}", &template));
    let sum = |count| format!("{{{{1{}}}}}", "+1".repeat(count));
    let branches = |count| format!("{{% if 0 %}}{}{{% endif %}}", "{% elif 0 %}".repeat(count));
    assert_refused(with(sum(100_000)), ErrorKind::Limit, "1000 bytes");
    assert_refused(with(branches(100_000)), ErrorKind::Limit, "100 elifs");
    let live =
        Live::new(|_| {}).with(with(branches(100) + &"words ".repeat(9999) + &sum(499)).unwrap());
    assert!(live.document().assemble(&Request::new("")).unwrap().text.contains("words 500s."));
}

#[test]
fn a_yaml_profile_reads_alike_however_it_was_saved() {
    let yaml = "# Notes\nversion: 1\nelements:\n  note: {}\nprompt:\n  system: |\n    Answer as in:\n    ```yaml\n    a: 1\n    ```\n    <think> C:\\new\n";
    for text in [
        yaml.into(),
        yaml.replace('\n', "\r\n"),
        format!("\u{feff}{yaml}"),
        format!("\n---\n{yaml}\n\n"),
    ] {
        let live = Live::new(|_| {}).with(Profile::parse(&text).unwrap());
        let prompt = live.document().assemble(&Request::new("")).unwrap();
        assert_eq!(prompt.parts[0].text, "Answer as in:\n```yaml\na: 1\n```\n<think> C:\\new");
    }
}

//! The ask loop as a state machine. The wire formats are tested against servers, in `tests/ask`.

#![cfg(feature = "ask")]

use proptest::prelude::*;
use serde_json::{Value, json};
use unfray::ask::{Answer, Ask, AskError, Purpose};
use unfray::merge::Format;
use unfray::provider::{Provider, Response};

fn plain() -> Ask {
    Ask::new("m").user("Go.")
}

fn numbers() -> Ask {
    plain().schema(&json!({"type": "array", "items": {"type": "integer"}})).unwrap()
}

/// The outcome of a model that gives these texts and finish reasons, and the requests that it got.
fn run(ask: Ask, script: &[(&str, &str)]) -> (Result<Answer, AskError>, Vec<Value>) {
    let (mut exchange, mut requests) = (ask.start().unwrap(), Vec::new());
    while let Some(body) = exchange.request() {
        let (text, reason) = script[requests.len()];
        requests.push(serde_json::from_str(&body).unwrap());
        exchange.receive(Response::of_text(text, Some(reason.into())));
    }
    assert_eq!(requests.len(), script.len());
    (exchange.finish(), requests)
}

fn value(ask: Ask, script: &[(&str, &str)]) -> String {
    run(ask, script).0.unwrap().value().unwrap().to_string()
}

/// The kind, the message and the text of a failure, which must have kept every round.
fn failure(ask: Ask, script: &[(&str, &str)]) -> (&'static str, String, String) {
    let error = run(ask, script).0.unwrap_err();
    let texts = error.answer().rounds.iter().map(|round| round.text.as_str());
    assert!(texts.eq(script.iter().map(|(text, _)| *text)) && !error.answer().is_complete());
    (error.kind().name(), error.to_string(), error.answer().text.clone())
}

fn turns(request: &Value) -> Vec<&str> {
    let turns = request["messages"].as_array().unwrap();
    turns.iter().map(|turn| turn["content"].as_str().unwrap()).collect()
}

#[test]
fn a_repairable_reply_takes_one_call() {
    for reply in ["Sure: [1, 2,]", "```json\n['1', 2]\n```", "[1, 2 ", "<think>[9]</think>[1,2]"] {
        assert_eq!(value(numbers(), &[(reply, "stop")]), "[1,2]", "{reply}");
    }
}

#[test]
fn a_continuation_quotes_the_tail_and_fits_what_is_open() {
    let script =
        [("Here:\n```json\n[1, 2", "length"), ("2, 3,", "MAX_TOKENS"), (" 4]\n```", "stop")];
    let (answer, requests) = run(numbers(), &script);
    let answer = answer.unwrap();
    assert_eq!(answer.value().unwrap().to_string(), "[1,22,3,4]");
    assert_eq!(&answer.text[answer.seams[1].offset..], " 4]\n```");
    let [_, said, turn] = turns(&requests[2])[..] else { panic!() };
    assert_eq!(said, "Here:\n```json\n[1, 22, 3,");
    assert!(turn.contains(&format!("````\n{said}\n````")) && turn.contains("inside the JSON"));
}

#[test]
fn a_reask_names_what_failed_and_may_itself_be_continued() {
    let script = [(r#"[1, "two"]"#, "stop"), ("", "stop"), ("[1, ", "length"), ("2]", "stop")];
    let (answer, requests) = run(numbers(), &script);
    let purposes: Vec<_> = answer.unwrap().rounds.iter().map(|round| round.purpose).collect();
    assert_eq!(purposes, [Purpose::Ask, Purpose::Reask, Purpose::Reask, Purpose::Continue]);
    assert_eq!(turns(&requests[1])[1], script[0].0);
    assert!(turns(&requests[1])[2].contains("$[1]"));
    assert!(!turns(&requests[2]).contains(&""));
    assert_eq!(failure(numbers(), &[("[1.5]", "stop"); 3]).0, "invalid");
    assert_eq!(failure(numbers().max_reasks(0), &[("No.", "stop")]).0, "not_found");
    assert_eq!(failure(numbers(), &[(&"[".repeat(300), "stop")]).0, "limit");
}

#[test]
fn a_number_that_may_be_two_is_asked_for_again() {
    let script = [("[10, 30", "length"), ("```json\n40]\n```", "stop"), ("[10, 30, 40]", "stop")];
    assert_eq!(value(numbers(), &script), "[10,30,40]");
    let (kind, message, _) = failure(numbers().max_reasks(0), &script[..2]);
    assert!(kind == "invalid" && message.contains("3040"), "{message}");
    assert_eq!(value(numbers(), &[script[0], ("40]", "stop")]), "[10,3040]");
    assert_eq!(value(numbers(), &[script[0], ("```json\n305]\n```", "stop")]), "[10,305]");

    let rows = [("a,b\n1,30", "length"), ("```csv\n40\n2,5\n```", "stop")];
    assert_eq!(failure(plain().format(Format::Csv).max_reasks(0), &rows).0, "invalid");
}

#[test]
fn a_cut_reply_is_never_called_whole() {
    let lines: Vec<_> = (0..10).map(|n| format!("{} sheep\n", n * 1001)).collect();
    let script: Vec<_> = lines.iter().map(|line| (line.as_str(), "length")).collect();
    assert_eq!(failure(plain(), &script).2, lines.concat());
    assert!(failure(plain().max_rounds(1), &script[..1]).1.contains("after round 1"));
    assert!(failure(plain().max_total_tokens(40), &script[..2]).1.contains("the cap is 40"));
    assert!(failure(plain(), &[("", "length")]).1.contains("before it had any text"));

    let cut = ("Rain forms when warm, damp air rises and its vapour", "length");
    for again in [cut, ("", "length"), (" \n", "length"), ("", "stop"), (cut.0, "stop")] {
        let (kind, message, text) = failure(plain(), &[cut, again]);
        assert!(kind == "truncated" && message.contains("added nothing"), "{again:?}");
        assert_eq!(text.trim_end(), cut.0);
    }
    for end in ["", "\n```", "3", ", 3"] {
        let script = [("```json\n[1, 2", "length"), (end, "stop")];
        assert_eq!(failure(numbers().max_reasks(0), &script).0, "truncated", "{end:?}");
    }
    // The limit may fall just at the end.
    assert_eq!(value(numbers(), &[("[1]", "length"), ("", "stop")]), "[1]");
}

#[test]
fn other_endings_are_errors_of_their_own() {
    for (reason, kind) in [
        ("refusal", "refusal"),
        ("content_filter", "content_filter"),
        ("RECITATION", "content_filter"),
        ("model_context_window_exceeded", "context_full"),
        ("schema_enforcement_failed", "unknown_finish"),
        ("brand_new", "unknown_finish"),
        ("", "unknown_finish"),
    ] {
        let (found, _, text) = failure(numbers(), &[("[1]", reason)]);
        assert_eq!((found, text.as_str()), (kind, "[1]"));
    }
}

#[test]
fn partial_returns_what_came_unless_nothing_did() {
    let answer = run(numbers().max_rounds(1).partial(true), &[("[1, 2, 3", "length")]).0.unwrap();
    assert!(!answer.is_complete());
    assert_eq!(answer.value().unwrap().to_string(), "[1,2]");
    assert_eq!(failure(numbers().partial(true), &[("", "refusal")]).0, "refusal");
    // A failed re-ask leaves the reply before it.
    assert_eq!(failure(numbers(), &[("[0.5]", "stop"), ("", "refusal")]).2, "[0.5]");
}

#[test]
fn a_character_that_the_limit_split_is_dropped() {
    let answer = run(plain(), &[("It is 20 \u{fffd}", "length"), ("°C today.", "stop")]).0.unwrap();
    assert_eq!(answer.text, "It is 20 °C today.");
}

#[test]
fn contradictory_options_are_refused() {
    assert!(Ask::new("m").system("Be brief.").start().is_err());
    assert!(numbers().format(Format::Csv).start().is_err());
    assert!(plain().native_schema(true).start().is_err());
    assert!(numbers().native_schema(true).format(unfray::Format::Yaml).start().is_err());
    assert!(plain().max_rounds(0).start().is_err());
    assert!(plain().params(&[1]).is_err());
    for (json, word) in
        [(r#"{"max_token": 1}"#, "max_token"), (r#"{"max_tokens": -1}"#, "max_tokens")]
    {
        let message = Ask::from_options(json).unwrap_err().to_string();
        assert!(message.contains(word), "{message}");
    }
}

fn first_request(ask: Ask) -> String {
    ask.start().unwrap().request().unwrap()
}

#[test]
fn the_limit_has_the_name_that_the_server_reads() {
    let limited =
        |model, server| first_request(Ask::new(model).user("Go.").server(server).max_tokens(9));
    assert!(
        limited("gpt-4o", "https://api.openai.com/v1").contains(r#""max_completion_tokens":9"#)
    );
    assert!(limited("gpt-5", "https://proxy.example/v1").contains(r#""max_completion_tokens":9"#));
    assert!(limited("gpt-oss", "http://localhost/v1").contains(r#""max_tokens":9"#));
}

#[test]
fn params_win_merge_and_remove() {
    let ask = plain().provider(Provider::Gemini).max_tokens(9).temperature(1.0);
    let params =
        r#"{"generationConfig": {"temperature": null, "topK": 3}, "a.b": {"z": 1, "a": 2}}"#;
    let body =
        first_request(ask.params(&unfray::provider::Body::parse(params).unwrap().value()).unwrap());
    assert!(
        body.ends_with(r#""generationConfig":{"maxOutputTokens":9,"topK":3},"a.b":{"z":1,"a":2}}"#)
    );
}

fn with_schema(json: &str) -> Ask {
    plain().schema(&unfray::provider::Body::parse(json).unwrap().value()).unwrap()
}

#[test]
fn structured_output_keeps_the_keys_order_and_is_left_out_of_continuations() {
    let all = r#"{"type":"object","properties":{"why":{},"properties":{}},"required":["why","properties"]"#;
    let body = first_request(with_schema(&format!("{all}}}")).native_schema(true));
    assert!(
        body.contains(&format!(r#""strict":true,"schema":{all},"additionalProperties":false}}"#))
    );
    let ask = with_schema(r#"{"type": "object", "properties": {"a": {}}}"#).native_schema(true);
    let requests = run(ask, &[(r#"{"a": "#, "length"), ("1}", "stop")]).1;
    assert_eq!(requests[0]["response_format"]["json_schema"]["strict"], false);
    assert_eq!(requests[1].get("response_format"), None);
}

#[test]
fn the_schema_is_sketched_without_loss() {
    for (schema, sketch) in [
        (
            r##"{"title": "Order", "type": "object", "required": ["z", "lines"], "properties": {
                "z": {"type": "string", "description": "Who */ pays", "minLength": 1},
                "lines": {"type": "array", "items": {"$ref": "#/$defs/Line"}},
                "note": {"anyOf": [{"type": "string"}, {"type": "null"}], "default": null}},
              "$defs": {"Line": {"properties": {"unit": {"enum": ["kg", 1]}}, "additionalProperties": false}}}"##,
            r#"{"z": string /* Who * / pays; minLength: 1 */, "lines": Array<{"unit"?: "kg" | 1}>, "note"?: string | null}"#,
        ),
        (
            r##"{"$ref": "#/$defs/Tree", "$defs": {"Tree": {"type": "array", "items": {"$ref": "#/$defs/Tree"}}}}"##,
            "Tree\nTree = Array<Tree>",
        ),
        (
            r##"{"type": ["object", "null"], "required": ["k"], "additionalProperties": {"$ref": "#"}}"##,
            "{[key: string]: Root} | null /* required: [\"k\"] */\nRoot = {[key: string]: Root} | null /* required: [\"k\"] */",
        ),
        (
            r##"{"type": "array", "prefixItems": [{"const": 1}, true], "not": {"$ref": "#/$defs/N"}, "$defs": {"N": false}}"##,
            "[1, any] /* not: {\"$ref\":\"#/$defs/N\"} */\nN = never",
        ),
    ] {
        let request: Value = serde_json::from_str(&first_request(with_schema(schema))).unwrap();
        assert_eq!(turns(&request)[0].split_once("type:\n").unwrap().1, sketch);
    }
}

const STORY: &str = "Low tide came at six.\n\nWe walked out to Île d'Or — two miles of wet sand — and \
                     counted 41 boats.  Nobody  spoke until the bell rang, far behind us, at noon.\n";

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

    /// However the reply is cut and its deltas split, and whether or not a prefill is echoed.
    #[test]
    fn the_updates_add_up_to_the_reply(
        cuts in prop::collection::btree_set(1..STORY.len() / 8, 1..5),
        shift in 0..7usize,
        size in 1..9usize,
        echoes: bool,
    ) {
        let cuts = cuts.into_iter().map(|cut| STORY.floor_char_boundary(cut * 8 - shift));
        let mut exchange = plain().prefill(true).stream(true).start().unwrap();
        let mut shown = String::new();
        for end in cuts.chain([STORY.len()]) {
            let request: Value = serde_json::from_str(&exchange.request().unwrap()).unwrap();
            let prefill = turns(&request).get(1).copied().unwrap_or_default();
            prop_assert_eq!(prefill, prefill.trim_end());
            let chars: Vec<_> = STORY[if echoes { 0 } else { prefill.len() }..end].chars().collect();
            let reason = if end == STORY.len() { "stop" } else { "length" };
            for delta in chars.chunks(size) {
                exchange.feed(Response::of_text(String::from_iter(delta), None));
                shown.extend(exchange.update().map(|update| update.delta()));
            }
            exchange.feed(Response::of_text("", Some(reason.into())));
            exchange.end_stream();
        }
        shown.extend(exchange.update().map(|update| update.delta()));
        prop_assert_eq!(&shown, STORY);
        prop_assert_eq!(exchange.finish().unwrap().text, STORY);
    }
}

//! Extraction: the case files, the Rust API, messages and limits.
#![cfg(all(feature = "schema", feature = "arbitrary-precision"))]

#[path = "support/replies.rs"]
mod replies;

use std::collections::{BTreeMap, HashMap};

use replies::{cases, json, same};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use unfray::{ErrorKind, Extractor, FinishReason, Format, Rule, Schema};

fn with_schema(schema: &Json) -> Extractor {
    Extractor::new().schema(Schema::new(schema).unwrap())
}

#[test]
fn every_case_is_right_with_any_line_ending() {
    let mut misses = Vec::new();
    for case in cases() {
        let ending_in = |ending| case.input.replace("\r\n", "\n").replace('\n', ending);
        for input in [&case.input, &format!("\u{feff}{}", ending_in("\r\n")), &ending_in("\r")] {
            let got = case.extractor.report(input).map(|report| json(report.value()));
            match (&got, &case.expected) {
                (Ok(got), Ok(expected)) if same(got, expected) => {}
                (Err(got), Err(expected)) if got.kind().name() == expected => {}
                _ => misses.push(format!("{}: {input:?} gave {got:?}", case.id)),
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Status {
    Open,
    InReview,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Ticket {
    title: String,
    status: Status,
    estimate: Option<u32>,
    #[serde(default)]
    children: Vec<Ticket>,
}

#[test]
fn a_type_is_its_own_schema() {
    let reply = "{ticket: {Title: 7, status: 'In Review', children: {title: b, status: open, Estimate: '3'}}}";
    let child =
        Ticket { title: "b".into(), status: Status::Open, estimate: Some(3), children: vec![] };
    let expected = Ticket {
        title: "7".into(),
        status: Status::InReview,
        estimate: None,
        children: vec![child],
    };
    assert_eq!(unfray::extract::<Ticket>(reply).unwrap(), expected);
}

#[test]
fn a_type_finds_and_guides_unfenced_yaml() {
    let ticket: Ticket =
        unfray::extract("Here it is:\n\ntitle: fix: closes #12\nstatus: open\n\nAnything else?")
            .unwrap();
    assert_eq!(ticket.title, "fix: closes #12");
}

#[test]
fn a_type_chooses_the_candidate() {
    let ticket: Ticket =
        unfray::extract(r#"{"title": "a", "status": "open"} made with {"model": "x", "n": 1}"#)
            .unwrap();
    assert_eq!(ticket.title, "a");
    assert_eq!(
        unfray::extract::<HashMap<u8, f64>>("{1: '0.5'}").unwrap(),
        HashMap::from([(1, 0.5)])
    );
    assert_eq!(
        unfray::extract::<Vec<Status>>("[OPEN, in-review]").unwrap(),
        [Status::Open, Status::InReview]
    );
}

#[test]
fn a_type_names_the_path_that_failed() {
    let error =
        unfray::extract::<Ticket>("{title: a, status: open, children: [{title: b, status: done}]}")
            .unwrap_err();
    assert!(
        error.message().starts_with("at $.children[0].status: unknown variant `done`"),
        "{error}"
    );
    assert!(unfray::extract::<(u8, u8)>("[1, 2, 3]").is_err());
}

#[test]
fn a_value_lends_its_text_to_serde() {
    let report = Extractor::new().report("{a: 'text'}").unwrap();
    assert_eq!(
        report.value().deserialize::<BTreeMap<&str, &str>>().unwrap(),
        BTreeMap::from([("a", "text")])
    );
}

#[test]
fn big_integers_stay_exact() {
    let digits = "123456789012345678901234567890123456789012345";
    assert_eq!(
        unfray::extract::<Json>(&format!("[{digits}]")).unwrap().to_string(),
        format!("[{digits}]")
    );
    let extractor = with_schema(
        &serde_json::from_str(r#"{"items": {"const": 18446744073709551617}}"#).unwrap(),
    );
    assert!(extractor.report("[18446744073709551617]").is_ok());
    assert!(extractor.report("[18446744073709551618]").is_err());
}

#[test]
fn a_report_has_spans_in_order() {
    let report = with_schema(&json!({"properties": {"n": {"type": "integer"}}}))
        .report("é {n: \"1\",}")
        .unwrap();
    let repairs: Vec<_> =
        report.repairs().iter().map(|repair| (repair.rule(), repair.span())).collect();
    assert_eq!(
        repairs,
        [(Rule::BareKey, 4..5), (Rule::FitNumber, 7..10), (Rule::TrailingComma, 10..11)]
    );
    assert_eq!((report.span(), report.format()), (3..12, Format::Json));
}

#[test]
fn a_message_names_the_path_the_want_and_the_find_inside_a_union() {
    let step = |kind: &str, field: &str| json!({"type": "object", "properties": {"kind": {"const": kind}, field: {"type": "integer"}}, "required": [field]});
    let extractor = with_schema(
        &json!({"type": "array", "items": {"anyOf": [step("click", "x"), step("wait", "ms"), {"type": "null"}]}}),
    );
    let message = |reply| extractor.report(reply).unwrap_err().message().to_owned();
    assert_eq!(
        message("[null,\n {\"kind\": \"wait\", \"ms\": \"long\"}]"),
        "at $[1].ms: wanted integer, found \"long\" (line 2, column 25)"
    );
    assert_eq!(message("[true]"), "at $[0]: wanted object or null, found true (line 1, column 2)");
}

#[test]
fn the_finish_reason_tells_a_slip_from_a_cut() {
    let read = |reply, finish| {
        Extractor::new()
            .report_with(reply, finish)
            .map(|report| report.value().to_string())
            .map_err(|error| error.kind())
    };
    assert_eq!(read("{\"a\": [1, 2", FinishReason::Stop), Ok(r#"{"a":[1,2]}"#.into()));
    assert_eq!(read("{\"a\": \"b}", FinishReason::Stop), Ok(r#"{"a":"b"}"#.into()));
    assert_eq!(read("{\"a\":", FinishReason::Stop), Err(ErrorKind::Invalid));
    assert_eq!(read("```yaml\na: 1", FinishReason::Stop), Ok(r#"{"a":1}"#.into()));
    assert_eq!(read("{\"a\": 1} and th", FinishReason::Length), Ok(r#"{"a":1}"#.into()));
    assert_eq!(read("12", FinishReason::Length), Err(ErrorKind::Truncated));
    assert_eq!(read("<think>So", FinishReason::Length), Err(ErrorKind::Truncated));
    let cut = Extractor::new()
        .format(Format::Yaml)
        .report_with("a: 1\nb: cu", FinishReason::Length)
        .unwrap_err();
    assert_eq!(cut.partial().unwrap().to_string(), r#"{"a":1,"b":"cu"}"#);
}

#[test]
fn all_gives_every_call_and_drops_none_silently() {
    let all = |reply| {
        with_schema(
            &json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]}),
        )
        .all(true)
        .report(reply)
        .map(|report| report.value().to_string())
        .map_err(|error| error.kind())
    };
    assert_eq!(
        all("<c>{\"n\": 1}</c> see [2] and {\"x\": 0}\n{\"n\": \"2\"}\n{\"n\": 3}"),
        Ok(r#"[{"n":1},{"n":2},{"n":3}]"#.into())
    );
    assert_eq!(all("{\"n\": \"one\"} then {\"n\": 2}"), Err(ErrorKind::Invalid));
    assert_eq!(all("{\"n\": 1} then {\"n\": 2"), Err(ErrorKind::Truncated));
}

#[test]
fn a_reference_reads_no_file() {
    let target = concat!("file://", env!("CARGO_MANIFEST_DIR"), "/../../examples/invoice.json");
    assert!(Schema::new(&json!({"$ref": target})).is_err());
}

#[test]
fn limits_are_refused() {
    let levels = (1..10).map(|n| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(9)));
    let bomb = format!("```yaml\na0: &a0 lol\n{}```", levels.collect::<String>());
    let dashes = format!("```yaml\n{}x\n```", "- ".repeat(25_000));
    let flow = format!("```yaml\na: {}\n```", "[".repeat(100_000));
    for reply in [
        bomb,
        dashes,
        flow,
        "[".repeat(100_000),
        "{\"a\":".repeat(257),
        " ".repeat(unfray::MAX_REPLY_BYTES + 1),
    ] {
        assert_eq!(Extractor::new().report(&reply).unwrap_err().kind(), ErrorKind::Limit);
    }
    let deepest = "[".repeat(256) + &"]".repeat(256);
    assert_eq!(
        with_schema(&json!({"items": {"$ref": "#"}})).report(&deepest).unwrap().value().to_string(),
        deepest
    );
}

#[test]
fn a_repeated_alias_has_a_span_that_runs_forwards() {
    let reply = "```yaml\na: &x [1, 2]\na: *x\n```";
    let report = Extractor::new().report(reply).unwrap();
    assert_eq!(report.value().to_string(), r#"{"a":[1,2]}"#);
    assert_eq!(&reply[report.repairs()[0].span()], "a");
}

#[test]
fn a_wide_object_is_checked_key_by_key() {
    let keys: Vec<String> = (0..100).map(|n| format!("key_{n}")).collect();
    let extractor = with_schema(&json!({"type": "object", "required": keys}));
    let object = |keys: &[String]| Json::from_iter(keys.iter().rev().map(|key| (key, 1)));
    assert_eq!(json(extractor.report(&object(&keys).to_string()).unwrap().value()), object(&keys));
    let error = extractor.report(&object(&keys[..99]).to_string()).unwrap_err();
    assert!(error.message().contains(r#""key_99" is missing"#), "{error}");
}

#[test]
fn a_long_list_of_faults_is_told_by_its_first() {
    let extractor = with_schema(&json!({"items": {"properties": {"n": {"type": "integer"}}}}));
    let reply = format!(r#"[{{"n": 1}}{}]"#, r#", {"n": "x"}"#.repeat(5000));
    let error = extractor.report(&reply).unwrap_err();
    assert_eq!(error.message(), r#"at $[1].n: wanted integer, found "x" (line 1, column 18)"#);
}

#[test]
fn what_is_no_schema_is_refused() {
    let why = |schema: Json| Schema::new(&schema).unwrap_err().to_string();
    assert!(why(json!({"age": "integer"})).contains(r#""age" is no keyword"#));
    let tool = json!({"name": "f", "input_schema": {"properties": {}}});
    assert!(why(tool).contains(r#"its member "input_schema""#));
    assert!(why(json!({"type": "int"})).ends_with(r#"found "int""#));
    assert!(Schema::new(&json!({"title": "Anything", "x-note": 1})).is_ok());
}

#[test]
fn a_wrong_tag_is_told_every_choice() {
    let branch = |tag: &str| json!({"properties": {"kind": {"const": tag}}});
    let extractor = with_schema(&json!({"oneOf": [branch("cat"), branch("dog")]}));
    let error = extractor.report(r#"{"kind": "cow"}"#).unwrap_err();
    assert!(error.message().starts_with(r#"at $.kind: wanted "cat" or "dog", found "cow""#));
}

#[test]
fn nested_unions_are_fitted_without_trying_every_path() {
    let branch = |tag: &str| json!({"type": "object", "properties": {"next": {"$ref": "#"}, "tag": {"const": tag}}, "required": ["tag"]});
    let extractor = with_schema(&json!({"anyOf": [branch("a"), branch("b"), {"type": "integer"}]}));
    let reply =
        |leaf: &str| format!("{}{leaf}{}", "{\"next\":".repeat(60), ",\"tag\":\"b\"}".repeat(60));
    assert_eq!(extractor.report(&reply("\"1\"")).unwrap().value().to_string(), reply("1"));
    assert_eq!(extractor.report(&reply("\"x\"")).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn the_docs_show_each_rule_at_work() {
    let page =
        std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/repairs.md"))
            .unwrap();
    let (mut section, mut rules) = ("", Rule::ALL.iter());
    for line in page.lines() {
        section = line.strip_prefix("## ").unwrap_or(section);
        let Some(row) = line.strip_prefix("| `").and_then(|row| row.strip_suffix(" |")) else {
            continue;
        };
        let cells: Vec<&str> = row.split(" | ").map(|cell| cell.trim_matches('`')).collect();
        let [name, summary, reply, schema, value] = cells[..] else { panic!("{line}") };
        let rule = *rules.next().unwrap();
        assert_eq!((name, summary), (rule.name(), rule.summary()));
        let reply = reply.replace('⏎', "\n").replace("\\|", "|");
        let reply = if section == "YAML" { format!("```yaml\n{reply}\n```") } else { reply };
        let schema = serde_json::from_str::<Json>(schema)
            .ok()
            .map(|a| json!({"type": "object", "properties": {"a": a}, "required": ["a"]}));
        let report = schema
            .as_ref()
            .map_or_else(Extractor::new, with_schema)
            .partial(true)
            .report(&reply)
            .unwrap();
        assert_eq!(report.value().to_string(), value);
        assert!(report.repairs().iter().any(|repair| repair.rule() == rule), "{line}");
    }
    assert_eq!(rules.next(), None);
}

//! Streams: what shows, when, and that splitting changes nothing.
#![cfg(all(feature = "schema", feature = "arbitrary-precision"))]

#[path = "support/mirror.rs"]
mod mirror;
#[path = "support/replies.rs"]
mod replies;
#[path = "support/yaml.rs"]
mod yaml;

use std::sync::LazyLock;

use mirror::check_stream;
use proptest::prelude::*;
use replies::{Case, cases, config, container, damaged, json};
use serde_json::json;
use unfray::{Change, ErrorKind, Extractor, FinishReason, Schema};

static CASES: LazyLock<Vec<Case>> = LazyLock::new(cases);

/// The value after each of `deltas`, with `!` before a reset.
fn seen(extractor: &Extractor, deltas: &[&str]) -> Vec<String> {
    let mut stream = extractor.stream();
    let mut step = |delta| {
        let mark = if stream.feed(delta).unwrap() == Change::Reset { "!" } else { "" };
        format!("{mark}{}", stream.value().map(|value| value.to_string()).unwrap_or_default())
    };
    deltas.iter().copied().map(&mut step).collect()
}

#[test]
fn half_a_key_number_or_escape_never_shows() {
    let deltas = [
        "{\"na",
        "me\": ",
        "\"a\\",
        "n\\ud83c",
        "\\udf89 \\fr",
        "ac{1}\", \"n\": 1",
        "2, \"ok\": tr",
        "ue}",
    ];
    let whole = r#""name":"a\n🎉 \\frac{1}""#;
    let expected = [
        "{}".into(),
        "{}".into(),
        r#"{"name":"a"}"#.into(),
        r#"{"name":"a\n"}"#.into(),
        r#"{"name":"a\n🎉 "}"#.into(),
        format!("{{{whole}}}"),
        format!(r#"{{{whole},"n":12}}"#),
        format!(r#"{{{whole},"n":12,"ok":true}}"#),
    ];
    assert_eq!(seen(&Extractor::new(), &deltas), expected);
}

#[test]
fn a_draft_in_reasoning_never_shows() {
    assert_eq!(
        seen(&Extractor::new(), &["<thi", "nk>{\"a\": 1}", "</think>{\"a\": \"b"]),
        ["", "", r#"{"a":"b"}"#]
    );
}

#[test]
fn what_is_taken_back_is_a_reset() {
    let deltas = ["{\"a\": 1} no", "\n</think>\n", "{\"b\": 2} or rather ", "{\"c\": \"x"];
    assert_eq!(
        seen(&Extractor::new(), &deltas),
        [r#"{"a":1}"#, "!", r#"{"b":2}"#, r#"!{"c":"x"}"#]
    );
}

#[test]
fn yaml_grows_within_its_lines() {
    let deltas =
        ["```yaml\ntit", "le: Low ti", "de\nn: 1", "2\nbody: |\n  On", "e\n  Tw", "o\n```"];
    let head = r#""title":"Low tide","n":12"#;
    let expected = [
        "".into(),
        r#"{"title":"Low ti"}"#.into(),
        r#"{"title":"Low tide"}"#.into(),
        format!(r#"{{{head},"body":"On"}}"#),
        format!(r#"{{{head},"body":"One\nTw"}}"#),
        format!(r#"{{{head},"body":"One\nTwo"}}"#),
    ];
    assert_eq!(seen(&Extractor::new(), &deltas), expected);
}

#[test]
fn a_long_string_stays_up_to_date() {
    for (opening, line) in [
        ("{\"a\": \"", "some words\\nand"),
        ("```yaml\na: |\n  ", "some words\n  and"),
        ("```yaml\na: ", "some words and"),
    ] {
        let mut stream = Extractor::new().stream();
        stream.feed(opening).unwrap();
        for count in 1..3000 {
            stream.feed(line).unwrap();
            let text = stream.value().and_then(|value| value.get("a")?.as_str()).unwrap();
            assert!(text.len() >= count * 14 - 4, "{opening:?} lags at {count}");
        }
    }
}

#[test]
fn items_come_out_fitted_as_they_finish() {
    let rows = json!({"type": "array", "items": {"$ref": "#/$defs/row"}});
    let schema = json!({"properties": {"rows": rows}, "$defs": {"row": {"properties": {"n": {"type": "integer", "minimum": 0}}}}});
    let mut stream =
        Extractor::new().schema(Schema::new(&schema).unwrap()).stream().items("rows").unwrap();
    let mut after = |delta| {
        stream.feed(delta).unwrap();
        std::iter::from_fn(|| stream.next_item())
            .map(|item| {
                item.map(|(index, item)| (index, json(item.value()))).map_err(|error| error.kind())
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(after("{\"other\": [1], \"rows\": [{\"n\": \"1\""), []);
    assert_eq!(
        after("}, {\"N\": 2}, {\"n\""),
        [Ok((0, json!({"n": 1}))), Ok((1, json!({"n": 2})))]
    );
    assert_eq!(after(": -3}, {\"n\": 4}]}"), [Err(ErrorKind::Invalid)]);
    assert_eq!(after(" Sorry: {\"rows\": [{\"n\": 5}, "), [Ok((0, json!({"n": 5})))]);
}

#[test]
fn a_limit_or_bad_bytes_end_the_stream() {
    let mut stream = Extractor::new().stream();
    assert_eq!(stream.feed(&"[".repeat(300)).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(stream.finish(FinishReason::Unknown).unwrap_err().kind(), ErrorKind::Limit);
    let mut stream = Extractor::new().stream();
    assert!(stream.feed_bytes(b"[1] \xff").is_err());
    assert!(stream.finish(FinishReason::Unknown).is_err());
}

#[test]
fn every_case_survives_every_size_of_piece() {
    for case in CASES.iter() {
        for size in 1..8 {
            check_stream(&case.extractor, &case.input, &[size]);
        }
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn every_split_ends_alike((index, reply) in damaged(&CASES), sizes in prop::collection::vec(1..12usize, 1..5)) {
        check_stream(&CASES[index].extractor, &reply, &sizes);
    }

    #[test]
    fn valid_data_grows_to_its_value_with_no_reset(value in container(), styles in any::<u64>(), size in 1..6usize) {
        let extractor = Extractor::new().strict(true);
        prop_assert_eq!(check_stream(&extractor, &format!("```json\n{value:#}\n```\n"), &[size]), (Some(value.clone()), 0));
        let reply = format!("`````yaml\n{}`````\n", yaml::write(&value, styles));
        if let Ok(report) = extractor.report(&reply) {
            let padded = reply.clone() + &" ".repeat(reply.len());
            prop_assert_eq!(check_stream(&extractor, &padded, &[size]).0, Some(json(report.value())));
        }
    }
}

#[test]
fn a_row_that_first_shows_closed_still_grows() {
    let line = "{\"n\": 1}\n";
    let (last, _) = check_stream(&Extractor::new(), &line.repeat(6), &[2 * line.len()]);
    assert_eq!(last.unwrap().as_array().unwrap().len(), 6);
}

#[test]
fn a_path_may_be_written_as_errors_write_it_and_must_lead_to_a_list() {
    let lists = json!({"type": "array", "items": {"type": "array"}});
    let map = json!({"type": "object", "additionalProperties": lists});
    let fields = json!({"a": lists, "b.c": lists, "$d": lists, "m": map, "n": {"type": "integer"}});
    let schema = Schema::new(&json!({"type": "object", "properties": fields})).unwrap();
    let extractor = Extractor::new().schema(schema);
    for path in ["a.0", "$.a[0]", "a[0]", "$[\"b.c\"][0]", "$d.0", "$.m.7[0]", "A.0"] {
        let mut stream = extractor.stream().items(path).unwrap();
        stream.feed(r#"{"a": [[5]], "b.c": [[5]], "$d": [[5]], "m": {"7": [[5]]}}"#).unwrap();
        assert_eq!(stream.next_item().unwrap().unwrap().1.value().to_string(), "5", "{path}");
    }
    for path in ["z", "$.z", "", "$", "n", "n.a", "a.b", "m", "a[*]"] {
        assert!(extractor.stream().items(path).is_err(), "{path}");
    }
}

#[test]
fn a_mapping_whose_first_key_is_refused_counts_as_growth() {
    for key in ["*unknown ", "\u{a0}a"] {
        check_stream(&Extractor::new(), &format!("```yaml\n- a: c\n- {key}: b\n  d: e\n```"), &[1]);
    }
}

#[test]
fn a_string_that_is_refused_goes_although_a_later_candidate_has_its_place() {
    let reply = "{\"n\": 1, \"a\": \"text\"., \"b\": \"more\"}\nSee [1, 2, 3, 4";
    check_stream(&Extractor::new(), reply, &[19, 100]);
}

//! Merging cut replies.

#![cfg(feature = "merge")]

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use unfray::merge::{Format, Merged, Merger, OpenKind, Rule, merge, open_at_end};
use unfray::provider::Response;
use unfray::{ErrorKind, Extractor, FinishReason, MAX_REPLY_BYTES};

struct Case {
    id: String,
    format: Format,
    chunks: Vec<String>,
    expect: String,
    /// Whether a seam is doubtful, where the case says.
    doubtful: Option<bool>,
}

fn cases() -> impl Iterator<Item = Case> {
    let files = [
        include_str!("../../../tests/cases/merge.jsonl"),
        include_str!("../../../tests/cases/merge-relatives.jsonl"),
    ];
    files.into_iter().flat_map(str::lines).map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        Case {
            id: text(&case["id"]),
            format: text(&case["format"]).parse().unwrap(),
            chunks: case["chunks"].as_array().unwrap().iter().map(text).collect(),
            expect: text(&case["expect"]),
            doubtful: case["doubtful"].as_bool(),
        }
    })
}

fn auto(chunks: &[&str]) -> Merged {
    merge(chunks, Format::Auto).unwrap()
}

/// Feeds `chunks` in deltas of `size` characters. Gives the result and all that was taken back.
fn stream(chunks: &[impl AsRef<str>], format: Format, size: usize) -> (Merged, String) {
    let (mut merger, mut edits) = (Merger::new(format), Vec::new());
    for chunk in chunks {
        for delta in chunk.as_ref().chars().collect::<Vec<_>>().chunks(size) {
            edits.push(merger.feed(&String::from_iter(delta)).unwrap());
        }
        edits.push(merger.end_chunk());
    }
    let (last, merged) = merger.finish();
    let (mut shown, mut taken_back) = (String::new(), String::new());
    for edit in edits.iter().chain([&last]) {
        assert!(shown.ends_with(&edit.take_back));
        edit.apply(&mut shown);
        taken_back += &edit.take_back;
    }
    assert_eq!(shown, merged.text());
    (merged, taken_back)
}

#[test]
fn merges_every_case() {
    for Case { id, format, chunks, expect, doubtful } in cases() {
        let merged = merge(&chunks, format).unwrap();
        let has_doubt = merged.seams().iter().any(|seam| seam.doubtful);
        assert!(doubtful.is_none_or(|due| due == has_doubt), "{id}");
        match serde_json::from_str::<Value>(&expect) {
            Ok(value) if format == Format::Json => {
                assert_eq!(serde_json::from_str(merged.text()).ok(), Some(value), "{id}");
            }
            _ => assert_eq!(merged.text(), expect, "{id}"),
        }
    }
}

#[test]
fn other_line_breaks_give_the_same_result() {
    for Case { id, format, chunks, .. } in cases().filter(|case| !case.expect.contains('\r')) {
        let plain = merge(&chunks, format).unwrap();
        let crlf = merge(chunks.iter().map(|chunk| chunk.replace('\n', "\r\n")), format).unwrap();
        assert_eq!(crlf.text().replace("\r\n", "\n"), plain.text(), "{id}");

        let lone: Vec<_> = chunks.iter().map(|chunk| chunk.replace('\n', "\r")).collect();
        let (lone, _) = stream(&lone, format, 7);
        assert_eq!(lone.text(), plain.text().replace('\n', "\r"), "{id}");
        assert_eq!(lone.open(), plain.open(), "{id}");
    }
}

#[test]
fn each_chunk_may_have_line_breaks_of_its_own() {
    let merged = auto(&["1. Stop.\n2. Inst", "Sorry, I was cut off.\r\r2. Install.\r3. Start.\r"]);
    assert_eq!(merged.text(), "1. Stop.\n2. Install.\r3. Start.\r");
}

#[test]
fn a_header_with_more_columns_is_doubtful() {
    let merged = auto(&["id,name\n1,Mira\n2,Tom", "id,name,age\n2,Tomas,31\n"]);
    assert!(merged.seams()[0].doubtful);
}

#[test]
fn byte_order_marks_and_empty_chunks_change_nothing() {
    for Case { id, format, chunks, .. } in cases() {
        let marked = |chunk: &String| format!("\u{FEFF}{}", chunk.trim_start_matches('\u{FEFF}'));
        let padded = chunks.iter().flat_map(|chunk| [String::new(), marked(chunk)]);
        let (plain, padded) = (merge(&chunks, format).unwrap(), merge(padded, format).unwrap());
        assert_eq!(padded.text(), plain.text(), "{id}");
    }
}

#[test]
fn reports_each_seam() {
    let merged = auto(&[
        "| A | B |\n|---|---|\n| 1 | x |\n| 2 | He",
        "",
        "Sorry, I was cut off.\n\n| A | B |\n|---|---|\n| 2 | Kite |",
        "| 3 | z",
        " |\n",
    ]);
    let text = "| A | B |\n|---|---|\n| 1 | x |\n| 2 | Kite |\n| 3 | z |\n";
    let seam = |chunk, offset, rules: &[&str], removed, inserted| {
        json!({"chunk": chunk, "offset": offset, "rule": rules.last().unwrap_or(&"plain"),
            "rules": rules, "removed": removed, "inserted": inserted, "doubtful": false})
    };
    let removed = "| 2 | HeSorry, I was cut off.\n\n| A | B |\n|---|---|\n";
    let report = json!({
        "text": text, "complete": true, "format": "markdown", "open": [],
        "chunks": 5, "chunk_sizes": [38, 0, 55, 7, 3],
        "seams": [
            seam(2, 30, &["chatter", "repeated-header", "restart"], removed, ""),
            seam(3, 42, &["lost-separator"], "", "\n"),
            seam(4, 50, &[], "", ""),
        ],
    });
    assert_eq!(serde_json::to_value(&merged).unwrap(), report);
}

#[test]
fn joins_plainly_and_doubts_what_cannot_be_decided() {
    for chunks in [
        ["item,price\ntea,2.00\nbun,1.50\n", "bun,1.50\n"],
        ["[\"heads\", \"tails\", ", "\"tails\", \"heads\"]"],
        ["[{\"id\": 1, \"name\": \"Oa", "{\"id\": 2, \"name\": \"Elm\"}]"],
        ["| A | B | C |\n|---|---|---|\n| 1 | x", "| 2 | y | z |\n"],
        ["They flew to Bora ", "Bora in May."],
    ] {
        let merged = auto(&chunks);
        let seam = &merged.seams()[0];
        assert_eq!(
            (merged.text(), seam.rule, seam.doubtful),
            (&*chunks.concat(), Rule::Plain, true)
        );
    }
}

#[test]
fn a_clean_cut_never_loses_a_twin_record_without_a_doubt() {
    let (a, b) = (json!({"a": 1, "t": "ok"}), json!({"a": 2, "t": "no"}));
    let (tea, bun) = (json!({"name": "green tea", "q": 1}), json!({"name": "bun", "q": 2}));
    for value in [
        json!([a, a, b]),
        json!([b, a, a]),
        json!([a, b, a, b]),
        json!({"rows": [bun, tea, tea, bun]}),
        json!([["a", "b"], ["a", "b"], ["c", "d"]]),
        json!(["see you soon", "see you soon", "bye"]),
    ] {
        for text in [format!("{value}"), format!("{value:#}")] {
            for at in 1..text.len() {
                let merged = merge([&text[..at], &text[at..]], Format::Json).unwrap();
                assert!(merged.text() == text || merged.seams()[0].doubtful, "{:?}", &text[..at]);
            }
        }
    }
}

#[test]
fn tells_what_is_open() {
    use OpenKind::*;
    for (text, open) in [
        ("Text.\n\n```py\nx = 1\n", &[(CodeBlock, 7)][..]),
        ("````md\n```py\nx\n```\n", &[(CodeBlock, 0)]),
        ("| A | B |\n|---|---|\n| 1 |", &[(TableRow, 20)]),
        ("| A | B |\n|---|---|\n| 1 | 2", &[(TableRow, 20)]),
        ("Text.\n\n| A | B", &[(TableRow, 7)]),
        ("a;b;c\r\n1;2;3\r\n4;5", &[(CsvRow, 14)]),
        ("a,b\n1,\"x\ny", &[(CsvRow, 4)]),
        ("{\"a\": [\"}]", &[(JsonObject, 0), (JsonArray, 6), (JsonString, 7)]),
        ("Here:\n```json\n[1,\n```", &[(JsonArray, 14)]),
        ("a:\n  b: \"x", &[(YamlEntry, 3)]),
        ("a:\n  b: 1\n  c", &[(YamlEntry, 10)]),
        ("a: 1\nb:\n", &[(YamlEntry, 5)]),
        ("<think>\nSo {", &[(Reasoning, 0)]),
        ("The ferry leaves at daw", &[(Sentence, 0)]),
        ("Done.\n\n## Next\n", &[(Sentence, 7)]),
        ("- Milk\n- Eggs", &[]),
        ("<think>[</think>{}", &[]),
        ("| A | B |\n|---|---|\n| 1 | a \\| b |", &[]),
        ("See [1] and the {braces.", &[]),
        ("a,b\n1,\"x\"\"\"\n", &[]),
    ] {
        let found = open_at_end(text, Format::Auto);
        assert_eq!(Vec::from_iter(found.iter().map(|it| (it.kind, it.offset))), open, "{text:?}");
        assert_eq!(auto(&[text]).is_complete(), open.is_empty(), "{text:?}");
    }
}

#[test]
fn keeps_an_unfinished_text_and_never_calls_it_complete() {
    for (chunks, format, text) in [
        (&["```json\n[1,", " 2,\n```\nThat is all."][..], Format::Json, "[1, 2,"),
        (&["I cannot ", "do that."], Format::Json, "I cannot do that."),
        (&["a,b\n1,2\n", "3"], Format::Csv, "a,b\n1,2\n3"),
        (&["```yaml\na: 1\n", "b: tw"], Format::Yaml, "a: 1\nb: tw"),
        (&["One.\n\n(to be continued)"], Format::Text, "One.\n\n(to be continued)"),
        (&["", " "], Format::Auto, " "),
        (&[], Format::Auto, ""),
    ] {
        let merged = merge(chunks, format).unwrap();
        assert_eq!((merged.text(), merged.is_complete()), (text, false));
    }
}

#[test]
fn detects_the_format_and_keeps_the_whole_reply() {
    for (text, format) in [
        ("{\"a\": 1}", Format::Json),
        ("Here:\n```json\n{\"a\": [1, 2, 3, 4, 5, 6, 7]}\n```\n", Format::Json),
        ("a\tb\n1\t2\n", Format::Csv),
        ("a;b\n1,5;2\n", Format::Csv),
        ("Top_Key:\n  b: 1\n", Format::Yaml),
        ("# Title\n\nText.", Format::Markdown),
        ("Well, no.\nAnd yes, too.", Format::Text),
        ("Note: a.\nAlso: b.", Format::Text),
    ] {
        let merged = auto(&[text]);
        assert_eq!((merged.text(), merged.format()), (text, format));
    }
}

#[test]
fn a_data_format_gives_the_data_alone() {
    for (reply, format, data) in [
        ("As [1] says, it is {\"a\": 1}. Enjoy!", Format::Json, "{\"a\": 1}"),
        ("{\"a\": 1}\n{\"a\": 2}\n", Format::Json, "{\"a\": 1}\n{\"a\": 2}\n"),
        ("Sure, here it is:\n\na,b\n1,2\n\n3,4\n\nEnjoy, all.", Format::Csv, "a,b\n1,2\n\n3,4\n"),
        ("Here is the file:\n\na: 1\n\nb: 2\n\nI hope it helps.", Format::Yaml, "a: 1\n\nb: 2\n"),
        ("[null, {\"a\": [1]}]", Format::Json, "[null, {\"a\": [1]}]"),
        ("[-1e5 , [\"a\"]]", Format::Json, "[-1e5 , [\"a\"]]"),
        ("Key Risk Areas:\n  - fire\n", Format::Yaml, "Key Risk Areas:\n  - fire\n"),
        ("```yaml\na: |\n  ```\n  x\n  ```\n```\nOK.", Format::Yaml, "a: |\n  ```\n  x\n  ```\n"),
    ] {
        let merged = merge([reply], format).unwrap();
        assert_eq!((merged.text(), merged.reply()), (data, reply));
        assert!(merged.is_complete(), "{reply:?}");
    }
}

#[test]
fn of_two_pieces_of_data_the_answer_wins_but_no_half_is_lost() {
    let reply =
        "For example:\n```json\n{\"n\": \"a number\"}\n```\nThe answer:\n```json\n{\"n\": 1}\n```";
    assert_eq!(merge([reply], Format::Json).unwrap().text(), "{\"n\": 1}");

    let halves = ["```json\n{\"a\": 1}\n```\nAnd the other half:\n", "```json\n{\"b\": 2}\n```"];
    let merged = merge(halves, Format::Json).unwrap();
    assert!(merged.text().starts_with("{\"a\": 1}") && merged.text().ends_with("{\"b\": 2}"));
    assert!(!merged.is_complete());
    assert_eq!(merged.extract(&Extractor::new()).unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_number_that_may_be_two_has_no_value() {
    let value = |chunks: [&str; 2], format| {
        let merged = merge(chunks, format).unwrap();
        let report = merged.extract(&Extractor::new()).map_err(|error| error.to_string());
        report.map(|report| report.value().to_string())
    };
    for (chunks, format) in [
        (["[10, 30", "```json\n40]\n```"], Format::Json),
        (["Sizes:\n\n```json\n[10, 30", "Here is the rest:\n\n40]\n```"], Format::Auto),
        (["a: [10, 30", "Here is the rest:\n\n```yaml\n40]\n```"], Format::Yaml),
    ] {
        let message = value(chunks, format).unwrap_err();
        assert!(message.contains("3040, which may be two numbers"), "{message}");
    }
    assert_eq!(value(["[10, 30", "40]"], Format::Json).unwrap(), "[10,3040]");
    assert_eq!(value(["[10, 30", "```json\n305]\n```"], Format::Json).unwrap(), "[10,305]");
}

#[test]
fn takes_provider_responses() {
    let bodies = [
        json!({"choices": [{"message": {"content": "One. Tw"}, "finish_reason": "length"}]}),
        json!({"error": {"message": "overloaded"}}),
        json!({"type": "message", "content": [{"type": "text", "text": "o, and no stop"}], "stop_reason": "end_turn"}),
        json!({"error": {"message": "overloaded"}}),
    ];
    let merged = |count: usize| {
        let merged =
            merge(bodies[..count].iter().map(|body| Response::read(&body).unwrap()), Format::Auto)
                .unwrap();
        (merged.text().to_owned(), merged.is_complete())
    };
    let (start, whole) = (String::from("One. Tw"), String::from("One. Two, and no stop"));
    let due = [(start.clone(), false), (start, false), (whole.clone(), true), (whole, false)];
    assert_eq!([1, 2, 3, 4].map(merged), due);
}

#[test]
fn gives_the_value_unless_the_data_is_cut() {
    let value = |merged: Merged| match merged.extract(&Extractor::new()) {
        Ok(report) => Ok(report.value().to_string()),
        Err(error) => Err(error.kind()),
    };
    assert_eq!(value(auto(&["{\"a\": [1, ", "```json\n2,]}\n```"])), Ok("{\"a\":[1,2]}".into()));
    assert_eq!(value(auto(&["a: 1\nb: [tr", "b: [true]\n"])), Ok("{\"a\":1,\"b\":[true]}".into()));
    let cut = || merge(["```json\n[1, ", "2,\n```"], Format::Json).unwrap();
    assert_eq!(value(cut()), Err(ErrorKind::Truncated));
    assert_eq!(value(cut().with_finish_reason(FinishReason::Stop)), Ok("[1,2]".into()));
}

#[test]
fn the_finish_reason_settles_what_the_text_cannot() {
    let complete = |text, finish| auto(&[text]).with_finish_reason(finish).is_complete();
    assert!(!complete("It ends here.", FinishReason::Length));
    assert!(!complete("It has no full stop", FinishReason::Unknown));
    assert!(complete("It has no full stop", FinishReason::Stop));
    assert!(!complete("```sh\nls", FinishReason::Stop));
}

#[test]
fn a_stream_shows_no_repeat_chatter_or_trailer() {
    let rows = |numbers: std::ops::Range<u32>| -> String {
        numbers.map(|n| format!("{n},shelf {},checked on day {}\n", n * 7, n * 3)).collect()
    };
    let chunks = [
        format!("Here it is:\n\n```csv\nid,place,note\n{}(to be continued)", rows(0..40)),
        format!("Sorry, I was cut off.\n\n```csv\nid,place,note\n{}70,she", rows(10..70)),
        format!("<think>{}</think>\n{}```\n\nThat is all.", "Go on. ".repeat(90), rows(70..99)),
    ];
    for size in [1, 4, 50] {
        let (merged, taken_back) = stream(&chunks, Format::Csv, size);
        assert_eq!(merged.text(), format!("id,place,note\n{}", rows(0..99)));
        assert_eq!(taken_back, "", "deltas of {size}");
    }
}

#[test]
fn a_stream_shows_a_continuation_before_it_ends() {
    let mut merger = Merger::new(Format::Auto);
    assert_eq!(merger.feed("It beg").unwrap().append, "It beg");
    merger.end_chunk();
    let more: String = (0..100).map(|n| format!("an at {n} and beg")).collect();
    assert_eq!(merger.feed(&more).unwrap().append, more);
    assert_eq!(merger.feed("an.").unwrap().append, "an.");
}

#[test]
fn refuses_more_than_the_limit_and_keeps_the_text() {
    let huge = "\0".repeat(MAX_REPLY_BYTES);
    assert_eq!(merge(["a", &huge], Format::Auto).unwrap_err().kind(), ErrorKind::Limit);
    let mut merger = Merger::new(Format::Text);
    merger.push("a").unwrap();
    assert_eq!(merger.feed(&huge).unwrap_err().kind(), ErrorKind::Limit);
    assert_eq!(merger.finish().1.text(), "a");
}

#[test]
fn nests_past_the_depth_limit() {
    let merged = merge(["[".repeat(100_000), "]".repeat(100_000)], Format::Json).unwrap();
    assert_eq!((merged.text().len(), merged.is_complete()), (200_000, true));
}

const WORDS: [&str; 24] = [
    "harbour",
    "lamp",
    "north",
    "seven",
    "quiet",
    "ferry",
    "gate",
    "of",
    "and",
    "the",
    "with",
    "42",
    "continue",
    "rest",
    "café",
    "größe",
    "река",
    "мост",
    "図書館",
    "駅",
    "바다",
    "🎉",
    "x",
    "3.5",
];

/// Words that do not repeat, since a text that says something twice may be undecidable.
fn phrase() -> impl Strategy<Value = String> {
    prop::sample::subsequence(&WORDS[..], 1..7).prop_shuffle().prop_map(|words| words.join(" "))
}

/// Lines made by `line` from a running number and two phrases.
fn lines(head: &'static str, line: fn(usize, &str, &str) -> String) -> BoxedStrategy<String> {
    let write = move |rows: Vec<(String, String)>| {
        let lines = rows.iter().zip(1..).map(|((a, b), n)| line(n, a, b));
        format!("{head}{}", String::from_iter(lines))
    };
    prop::collection::vec((phrase(), phrase()), 2..12).prop_map(write).boxed()
}

fn json_text() -> impl Strategy<Value = String> {
    let records = prop::collection::vec((phrase(), phrase(), any::<i16>(), any::<bool>()), 1..8);
    (records, any::<bool>()).prop_map(|(records, pretty)| {
        let record = |((a, b, n, flag), id)| {
            json!({"id": id, "name": format!("\"{a}\"\n"), "more": {"tags": [b, null, flag], "n": n}})
        };
        let value = json!({"items": Vec::from_iter(records.into_iter().zip(1..).map(record))});
        if pretty { format!("{value:#}") } else { value.to_string() }
    })
}

fn document() -> impl Strategy<Value = String> {
    let csv = lines("id,name,note\n", |n, a, b| format!("{n},{a},\"{b},\n\"\"{n}\"\"\"\n"));
    let yaml = lines("items:\n", |n, a, b| format!("  - id: {n}\n    a: {a}\n    b: \"{b}\"\n"));
    let fenced =
        |language| move |text: String| format!("```{language}\n{}\n```\n", text.trim_end());
    let block = prop_oneof![
        lines("", |n, a, b| format!("Day {n} had {a}, then {b}. ")).prop_map(|text| text + "\n"),
        lines("", |n, a, b| format!("{n}. **{a}**: {b}.\n")),
        lines("", |n, a, b| format!("- Item {n} {a}\n  - {n} `{b}`\n")),
        lines("| No | A | B |\n|---|:--|--:|\n", |n, a, b| format!("| {n} | {a} | {b} |\n")),
        lines("", |n, a, b| format!("if a{n}(\"{a}\") {{\n    b(\"{b}\");\n}}\n"))
            .prop_map(fenced("js")),
        json_text().prop_map(fenced("json")),
        csv.clone().prop_map(fenced("csv")),
        yaml.clone().prop_map(fenced("yaml")),
    ];
    let markdown = prop::collection::vec(block, 1..5).prop_map(|blocks| {
        blocks.iter().zip(1..).map(|(block, n)| format!("## Part {n}\n\n{block}\n")).collect()
    });
    (prop_oneof![3 => markdown, 1 => json_text(), 1 => csv, 1 => yaml], any::<bool>())
        .prop_map(|(text, crlf)| if crlf { text.replace('\n', "\r\n") } else { text })
}

/// Scraps of every format and every kind of seam, in any order.
fn scraps() -> impl Strategy<Value = String> {
    let all = "```|```json\n|```\n|~~~|\n|\r\n| |  |\t|{|}|[|]|\"|\\|:|,|;|\"a\": |{\"a\": 1}|1|1. |2. |- |* |\
        **|# |## A\n|a|a: |a,b\n|é|図|…|...|(continued)|Sorry, I was cut off.|Continuing:|<think>|\
        </think>|//|---|The same five words again|\u{FEFF}|\u{A0}|.|(|)|true";
    let scraps: Vec<_> = all.split('|').chain(["|", "| a | b |\n", "|---|---|\n"]).collect();
    prop::collection::vec(select(scraps), 0..10).prop_map(|scraps| scraps.concat())
}

fn at(text: &str, index: Index) -> usize {
    text.floor_char_boundary(index.index(text.len() + 1))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(6),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_document_cut_anywhere_comes_back(text in document(), cuts in prop::collection::vec(any::<Index>(), 1..6)) {
        let mut cuts: Vec<_> = cuts.into_iter().map(|cut| at(&text, cut)).chain([0, text.len()]).collect();
        cuts.sort_unstable();
        let chunks: Vec<_> = cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect();
        let merged = auto(&chunks);
        prop_assert_eq!(merged.text(), &text, "{:?}", merged.seams());
        prop_assert!(merged.is_complete());
    }

    #[test]
    fn a_document_resumed_too_early_comes_back(text in document(), cut: Index, back in 60..300usize) {
        let cut = at(&text, cut);
        prop_assume!(cut >= 60);
        let merged = auto(&[&text[..cut], &text[text.floor_char_boundary(cut.saturating_sub(back))..]]);
        prop_assert_eq!(merged.text(), &text, "{:?}", merged.seams());
    }

    #[test]
    fn no_start_of_json_is_complete(text in json_text(), cut: Index) {
        let start = &text[..at(&text[..text.len() - 1], cut)];
        for format in [Format::Auto, Format::Json] {
            prop_assert!(!merge([start], format).unwrap().is_complete());
        }
    }

    #[test]
    fn any_chunks_are_accounted_for_and_stream_alike(
        chunks in prop::collection::vec(scraps(), 0..5),
        format in select(&Format::ALL[..]),
        size in 1..9usize,
    ) {
        let merged = merge(&chunks, format).unwrap();
        let (streamed, _) = stream(&chunks, format, size);
        prop_assert_eq!((streamed.text(), streamed.seams()), (merged.text(), merged.seams()));

        let chunks: Vec<_> = chunks.iter().map(|it| it.strip_prefix('\u{FEFF}').unwrap_or(it)).collect();
        let removed: usize = merged.seams().iter().map(|seam| seam.removed.len()).sum();
        let inserted: usize = merged.seams().iter().map(|seam| seam.inserted.len()).sum();
        prop_assert_eq!(merged.reply().len() + removed, chunks.concat().len() + inserted);
        for seam in merged.seams() {
            prop_assert!(merged.text().is_char_boundary(seam.offset));
            prop_assert_eq!(seam.rule == Rule::Plain, seam.removed.is_empty() && seam.inserted.is_empty());
        }
    }
}

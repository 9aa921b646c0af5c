//! `unfray extract`, run as a user runs it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

fn start(args: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unfray"));
    command
        .arg("extract")
        .args(args)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

/// The status, standard output and standard error.
fn extract(args: &[&str], input: impl AsRef<[u8]>) -> (i32, String, String) {
    let mut child = start(args);
    // A command that refuses its arguments does not read.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let done = child.wait_with_output().unwrap();
    (
        done.status.code().unwrap(),
        String::from_utf8(done.stdout).unwrap(),
        String::from_utf8(done.stderr).unwrap(),
    )
}

fn with_schema(schema: &str, input: &str) -> (i32, String, String) {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(schema.as_bytes()).unwrap();
    extract(&["--schema", file.path().to_str().unwrap()], input)
}

#[test]
fn data_goes_to_standard_output_and_a_refusal_to_standard_error() {
    assert_eq!(extract(&[], "Here: {a: 1e400}"), (0, "{\"a\":1e400}\n".into(), String::new()));
    let message = "unfray: truncated: the reply ends before the data does (line 1, column 3)\n";
    assert_eq!(extract(&[], "[1"), (1, String::new(), message.into()));
    assert_eq!(extract(&["no-such-file"], "").0, 2);
    assert_eq!(extract(&["--format", "toml"], "").0, 2);
}

#[test]
fn the_report_is_on_standard_output_in_both_cases() {
    let report = r#"{"value":{"n":1},"complete":true,"format":"json","span":[8,17],"repairs":[{"rule":"trailing-comma","span":[15,16]}]}"#;
    assert_eq!(
        extract(&["--report"], "```json\n{\"n\": 1,}\n```"),
        (0, format!("{report}\n"), String::new())
    );
    let (status, out, _) = extract(&["--report"], "{\"n\": 1, \"m");
    let report: serde_json::Value = serde_json::from_str(&out).unwrap();
    assert_eq!(
        (status, &report["error"]["kind"], report["error"]["partial"].to_string()),
        (1, &"truncated".into(), "{\"n\":1}".into())
    );
}

#[test]
fn a_schema_is_json_or_yaml_and_a_bad_one_is_wrong_usage() {
    for schema in ["\u{feff}{\"items\": {\"type\": \"integer\"}}", "items:\r\n  type: integer\r\n"]
    {
        assert_eq!(with_schema(schema, "[\"1\"]").1, "[1]\n");
    }
    for schema in [
        "{\"items\": {\"type\": \"integer\"}",
        "type: whole",
        "",
        "{\"type\": \"array\"} {\"a\": 1}",
        "{\"a\": 1} x {\"type\": \"array\"}",
    ] {
        assert_eq!(with_schema(schema, "[1]").0, 2, "{schema}");
    }
}

#[test]
fn utf16_is_read_and_other_bytes_are_named() {
    let utf16: Vec<u8> = "\u{feff}{\"é\": 1}".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(extract(&[], utf16).1, "{\"é\":1}\n");
    assert!(extract(&[], b"{\"\xe9\": 1}").2.contains("not UTF-8"));
}

#[test]
fn explain_underlines_and_cannot_drive_the_terminal() {
    let (_, out, drawn) = extract(&["--explain"], "\u{1b}[2J\u{9b} {\"a\": None}");
    assert_eq!(out, "{\"a\":null}\n");
    assert!(drawn.contains("^^^^ literal") && !drawn.contains(['\u{1b}', '\u{9b}']), "{drawn}");
    assert!(extract(&["--explain"], "{\"a\": 1 + 1}").2.contains("^^^^^ invalid"));
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = start(&[]);
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(b"[1]").unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!((done.status.code(), done.stderr), (Some(0), Vec::new()));
}

#[test]
fn a_stream_prints_each_update_before_more_comes() {
    let mut child = start(&["--stream"]);
    let (mut input, mut lines) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for (piece, line) in
        [("{\"a\": \"x", r#"{"a":"x"}"#), ("y\", \"b\": [", r#"{"a":"xy","b":[]}"#)]
    {
        input.write_all(piece.as_bytes()).unwrap();
        // The first bytes are read apart, to look for a byte order mark.
        assert_eq!(lines.by_ref().map(Result::unwrap).find(|line| line != "{}").unwrap(), line);
    }
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_partial_value_comes_with_a_warning() {
    let (status, out, err) = extract(&["--partial"], "[1, 2");
    assert_eq!((status, out.as_str(), err.contains("partial result")), (0, "[1]\n", true));
    assert_eq!(extract(&["--partial"], "[1]").2, "");
}

#[test]
fn a_broken_schema_file_is_not_called_a_reply() {
    for (schema, words) in [
        (" \n", "the file is empty"),
        ("\n{\"type\": \"array\",}", "not valid JSON: trailing comma at line 2"),
        ("type: array\ntitle: a: b\n", "nor valid YAML (see line 2)"),
        ("// A list\n{\"type\": \"array\"}", "not valid JSON: expected value at line 1"),
    ] {
        let (status, _, err) = with_schema(schema, "[]");
        assert!(status == 2 && err.contains(words), "{err}");
        assert!(!err.contains("reply") && !err.contains("repair"), "{err}");
    }
}

#[test]
fn a_stream_prints_finished_items() {
    let items = ["--stream", "--items", "$.steps"];
    assert_eq!(
        extract(&items, "{steps: [1, {a: 2}]}"),
        (0, "1\n{\"a\":2}\n".into(), String::new())
    );
    assert_eq!(extract(&items, "```yaml\nsteps:\n- a\n- b\n```").1, "\"a\"\n\"b\"\n");
    let (status, out, _) = extract(&[&items[..], &["--report"]].concat(), "{steps: [1, 2");
    assert!(status == 1 && out.starts_with("{\"index\":0,\"item\":1}\n{\"error\""), "{out}");
    let schema = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/invoice.json");
    assert_eq!(extract(&[&items[..], &["--schema", schema]].concat(), "[]").0, 2);
}

//! `unfray merge`, as a user runs it.

use std::process::Command;

use serde_json::{Value, json};

/// The exit status, output and messages for one file a chunk. `schema.json` wants a list of integers.
fn merge(chunks: &[impl AsRef<[u8]>], options: &[&str]) -> (i32, String, String) {
    let folder = tempfile::tempdir().unwrap();
    let schema = r#"{"type": "array", "items": {"type": "integer"}}"#;
    std::fs::write(folder.path().join("schema.json"), schema).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_unfray"));
    command.current_dir(&folder).arg("merge").args(options);
    for (index, chunk) in chunks.iter().enumerate() {
        std::fs::write(folder.path().join(format!("part{index}")), chunk).unwrap();
        command.arg(format!("part{index}"));
    }
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
}

#[test]
fn prints_the_text_byte_for_byte() {
    let merged = merge(&["a,b\r\n1,\x1b", "", "a,b\r\n1,\x1bx"], &[]);
    assert_eq!(merged, (0, "a,b\r\n1,\x1bx".into(), String::new()));
}

#[test]
fn reads_files_as_editors_save_them() {
    let utf16 = "\u{FEFF}a;b\n3;é\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let chunks: [Vec<u8>; 2] = ["\u{FEFF}a;b\n1;x\n".into(), utf16];
    assert_eq!(merge(&chunks, &["--format", "csv"]).1, "a;b\n1;x\n3;é\n");
    let (status, _, message) = merge(&[b"a", b"\xE9"], &[]);
    assert!(status == 2 && message.contains("part1 is not UTF-8"), "{message}");
}

#[test]
fn reports_seams_and_the_value() {
    let chunks = ["```json\n[\"1\", ", "```json\n2]\n```"];
    let (status, report, _) =
        merge(&chunks, &["--format=json", "--report", "--schema=schema.json"]);
    let seam = json!({"chunk": 1, "offset": 6, "rule": "reopened-fence", "rules": ["reopened-fence"],
        "removed": "```json\n", "inserted": "", "doubtful": false});
    let due = json!({"text": "[\"1\", 2]", "complete": true, "format": "json", "open": [], "chunks": 2,
        "chunk_sizes": [14, 14], "seams": [seam], "value": [1, 2]});
    assert_eq!((status, serde_json::from_str::<Value>(&report).unwrap()), (0, due));
}

#[test]
fn an_unfinished_result_is_printed_with_a_warning() {
    let warning = "unfray: the result is unfinished: json-array open at byte 0\n";
    assert_eq!(merge(&["[1, ", "2"], &[]), (0, "[1, 2".into(), warning.into()));
    assert_eq!(merge(&["[1, ", "2"], &["--check"]), (1, "[1, 2".into(), warning.into()));
    assert_eq!(merge(&["Done."], &["--check", "--finish-reason=length"]).0, 1);
    let report: Value = serde_json::from_str(&merge(&["[1, ", "2"], &["--report"]).1).unwrap();
    assert_eq!((&report["text"], &report["error"]["kind"]), (&json!("[1, 2"), &json!("truncated")));
}

#[test]
fn a_value_that_fails_the_schema_is_refused() {
    let (status, text, message) = merge(&["[1, ", "\"x\"]"], &["--schema=schema.json"]);
    assert_eq!((status, &*text), (1, "[1, \"x\"]"));
    assert!(message.starts_with("unfray: invalid:"), "{message}");
}

#[test]
fn reads_provider_responses() {
    let cut = r#"{"choices": [{"message": {"content": "One."}, "finish_reason": "length"}]}"#;
    let rest = r#"{"choices": [{"message": {"content": " Two."}, "finish_reason": "stop"}]}"#;
    let options = ["--responses", "--check"];
    assert_eq!(
        merge(&[&format!("\u{FEFF}{cut}\r\n"), "", rest], &options),
        (0, "One. Two.".into(), "".into())
    );
    assert_eq!(merge(&[cut], &options).0, 1);
    assert_eq!(merge(&[cut, "{}"], &options).2, "unfray: part1 is no provider's response\n");
}

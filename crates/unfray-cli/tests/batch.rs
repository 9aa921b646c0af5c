//! `unfray extract --jsonl`, as a user runs it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

struct Run {
    status: i32,
    lines: Vec<Value>,
    summary: String,
}

fn unfray(options: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_unfray"));
    command.arg("extract").args(options);
    command
}

fn run_with(mut command: Command, contents: impl AsRef<[u8]>) -> Run {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    let output = command.arg(file.path()).output().unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    Run {
        status: output.status.code().unwrap(),
        lines: printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
        summary: String::from_utf8(output.stderr).unwrap(),
    }
}

fn run(contents: impl AsRef<[u8]>, options: &[&str]) -> Run {
    run_with(unfray(&[&["--jsonl"], options].concat()), contents)
}

fn jsonl(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

/// Each line's id, and its value or its error's kind.
fn outcomes(run: &Run) -> Value {
    let outcome =
        |line: &Value| json!([line["id"], line.get("value").unwrap_or(&line["error"]["kind"])]);
    run.lines.iter().map(outcome).collect()
}

#[test]
fn reads_each_providers_output() {
    let chat = |reason| json!({"id": "c1", "choices": [{"message": {"content": "{n: 1"}, "finish_reason": reason}]});
    let call = json!({"type": "tool_use", "name": "f", "input": {"n": 2}});
    let claude =
        json!({"type": "message", "id": "m1", "content": [call], "stop_reason": "tool_use"});
    let gemini =
        json!({"candidates": [{"content": {"parts": [{"text": "[3]"}]}, "finishReason": "STOP"}]});
    let records = [
        chat("stop"),
        json!({"id": "batch_req", "custom_id": "a", "response": {"status_code": 200, "body": chat("length")}}),
        json!({"custom_id": "b", "response": null, "error": {"code": "batch_expired", "message": "late"}}),
        json!({"custom_id": "c", "result": {"type": "succeeded", "message": claude}}),
        json!({"key": "d", "response": gemini}),
        json!({"model": "m", "response": "{'n': 4}", "done": true, "done_reason": "stop"}),
        json!("Here: [5, 6,]"),
    ];
    let run = run(jsonl(records), &[]);
    let wanted = json!([
        ["c1", {"n": 1}], ["a", "truncated"], ["b", "not_found"], ["c", {"n": 2}], ["d", [3]],
        [null, {"n": 4}], [null, [5, 6]]
    ]);
    assert_eq!((outcomes(&run), run.status), (wanted, 1));
    assert_eq!(run.lines[2]["error"]["message"], "the request failed: late");
}

#[test]
fn a_line_is_the_report_with_its_number_and_id() {
    for reply in ["é {a: 123456789012345678901234567890, b: 1.10,}", r#"{"a": "b"#, "No."] {
        let mut wanted = run_with(unfray(&["--report"]), reply).lines.remove(0);
        (wanted["line"], wanted["id"]) = (json!(1), json!(7));
        assert_eq!(
            run(jsonl([json!({"id": 7, "out": reply})]), &["--field", "out"]).lines,
            [wanted]
        );
    }
}

#[test]
fn fields_are_keys_or_paths() {
    let records = [
        json!({"row": {"n": 1}, "turns": [{"text": "{a: 1", "finish_reason": "stop"}]}),
        json!({"row": {"n": 2}, "turns": [{"text": "{a: 2"}], "finish_reason": "stop"}),
        json!({"row": {"n": 3}, "turns.0.text": {"choices": [{"message": {"content": "{a: 3}"}}]}}),
        json!({"row": {"n": 4}, "turns": [{"text": null}]}),
        json!({"row": {"n": 5}, "turns": []}),
        json!({"turns": [{"text": 6}]}),
    ];
    let run = run(jsonl(records), &["--field", "turns.0.text", "--id-field", "row.n"]);
    let wanted = json!([
        [1, {"a": 1}], [2, "truncated"], [3, {"a": 3}], [4, "not_found"], [5, "invalid"], [null, "invalid"]
    ]);
    assert_eq!(outcomes(&run), wanted);
}

#[test]
fn a_bad_line_gets_an_error_that_names_the_cause_and_the_run_goes_on() {
    let run = run(b"{\"out\": \n\n\"caf\xe9\"\n{\"out\": \"[1]\"}\n12\n\"{a: 1}\"", &[]);
    let causes =
        [(1, "not JSON"), (3, "not UTF-8"), (4, "--field (it has out)"), (5, "not a JSON object")];
    for (line, (number, cause)) in run.lines.iter().zip(causes) {
        assert_eq!(line["line"], number);
        assert!(line["error"]["message"].as_str().unwrap().contains(cause), "{line}");
    }
    assert_eq!((&run.lines[4]["value"], run.status), (&json!({"a": 1}), 1));
}

#[test]
fn counts_outcomes_and_rules() {
    let replies = ["[1, 2]", "{a: 1, b: 2,}", "{c: 1}", "[1, 2, ", "No."].map(Value::from);
    let words = |run: Run| run.summary.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!(
        words(run(jsonl(replies.clone()), &[])),
        "5 replies, 2 refused clean 1 repaired 2 not_found 1 truncated 1 \
         4 repairs bare-key 3 trailing-comma 1"
    );
    let partial = run(jsonl(replies[3..4].to_vec()), &["--partial"]);
    assert_eq!((partial.status, words(partial).as_str()), (0, "1 reply, 0 refused partial 1"));
    assert_eq!(run("", &[]).status, 0);
}

#[test]
fn keeps_order_across_blocks_however_the_file_was_saved() {
    let pad = |n: usize| "é".repeat(if n == 700 { 300_000 } else { n % 400 });
    let plain =
        jsonl((0..2000).map(|n| json!({"id": n, "out": format!("{{n: {n}}}"), "pad": pad(n)})));
    let options = ["--field", "out", "--threads", "3"];
    let wanted = run(&plain, &options);
    assert_eq!(outcomes(&wanted), (0..2000).map(|n| json!([n, {"n": n}])).collect::<Value>());
    assert!(wanted.lines.iter().zip(1..).all(|(line, number)| line["line"] == number));

    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts =
        [plain.replace('\n', "\r\n"), plain.replace('\n', "\r"), format!("\u{feff}{plain}\n \n")];
    for saved in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        assert!(run(saved, &options).lines == wanted.lines);
    }
}

fn piped() -> Child {
    unfray(&["--jsonl"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap()
}

#[test]
fn answers_each_line_of_a_slow_pipe_at_once() {
    let mut child = piped();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    // The line feed of the first CRLF comes late, and must not count as a line of its own.
    for (piece, number) in [("\"[1, 2]\"\r", 1), ("\n\"[3, 4]\"\r\n", 2)] {
        input.write_all(piece.as_bytes()).unwrap();
        let line: Value = serde_json::from_str(&output.next().unwrap().unwrap()).unwrap();
        assert_eq!(line["line"], number);
    }
    drop(input);
    assert!(child.wait().unwrap().success());
}

#[test]
fn ends_when_its_output_is_closed_though_its_input_is_not() {
    let mut child = piped();
    drop(child.stdout.take());
    let mut input = child.stdin.take().unwrap();
    input.write_all(b"\"[1, 2]\"\n").unwrap();
    assert!(child.wait().unwrap().success());
}

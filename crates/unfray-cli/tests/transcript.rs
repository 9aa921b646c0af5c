//! `unfray transcript` and `unfray render`, as a user runs them.

use std::process::{Command, Output};

use serde_json::{Value, json};

const NOTES: &str = "# Café\n:::ai\nprompt: |\n  a\n  b\nresponse: |\n  ```py\n  if ![x](//h)\n  ```\n  \
                     ![y](https://h.example/y)\n:::\n:::ai\n:::\n";

/// Runs `unfray COMMAND FILE OPTIONS…` on a file named `my notes.md`.
fn run(command: &str, contents: &[u8], options: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("my notes.md");
    std::fs::write(&file, contents).unwrap();
    Command::new(env!("CARGO_BIN_EXE_unfray"))
        .arg(command)
        .arg(file)
        .args(options)
        .output()
        .unwrap()
}

fn printed(command: &str, contents: impl AsRef<[u8]>, options: &[&str]) -> String {
    let output = run(command, contents.as_ref(), options);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn blocks(markdown: &str, options: &[&str]) -> Value {
    serde_json::from_str(&printed("transcript", markdown, options)).unwrap()
}

#[test]
fn lists_blocks_and_their_errors() {
    let found = blocks(NOTES, &[]);
    assert_eq!(
        (&found[0]["line"], &found[0]["versions"][0]["prompt"]),
        (&json!(2), &json!("a\nb"))
    );
    assert_eq!(found[1], json!({"line": 12, "error": "the :::ai block on line 12 is empty"}));
    let abridged = blocks(NOTES, &["--abridge", "--prompt-lines", "1"]);
    assert_eq!(abridged[0]["versions"][0]["prompt"], "a\n*... (1 more lines)*");
}

#[test]
fn a_file_saved_on_windows_gives_the_same_output() {
    let saved = format!("\u{feff}{}", NOTES.replace('\n', "\r\n"));
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for command in ["transcript", "render"] {
        assert_eq!(printed(command, &saved, &[]), printed(command, NOTES, &[]));
        assert_eq!(printed(command, &utf16, &[]), printed(command, NOTES, &[]));
    }
}

#[test]
fn writes_a_block_or_adds_a_version() {
    let fields = ["--prompt", "- why?", "--model", "m", "--response", ":::\n"];
    let version = json!({"prompt": "- why?", "model": "m", "response": ":::\n"});
    assert_eq!(blocks(&printed("transcript", NOTES, &fields), &[])[2]["versions"][0], version);

    let to = |line| [&fields[..], &["--add-to", line]].concat();
    assert_eq!(blocks(&printed("transcript", NOTES, &to("2")), &[])[0]["versions"][1], version);
    let refused = run("transcript", NOTES.as_bytes(), &to("3"));
    assert_eq!((refused.status.code(), refused.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8_lossy(&refused.stderr).contains("no :::ai block opens on line 3"));
}

#[test]
fn each_option_of_render_takes_effect() {
    let long = format!("{NOTES}:::ai\nprompt: |\n{}", "  line\n".repeat(11));
    let page = printed("render", &long, &[]);
    for (options, mark, by_default) in [
        (&["--fragment"][..], "<!doctype html>", true),
        (&["--title", "Other"], "<title>my notes</title>", true),
        (&["--no-abridge"], "<details", true),
        (&["--prompt-lines", "all"], "<details", true),
        (&["--response-lines", "1"], "(3 lines above)", false),
        (&["--no-highlight"], "<span class=\"ai-keyword\">", true),
        (&["--remote-images"], "<img", false),
    ] {
        let changed = printed("render", &long, options);
        assert_eq!(
            (page.contains(mark), changed.contains(mark)),
            (by_default, !by_default),
            "{mark}"
        );
    }
    assert_eq!(run("render", b"", &["--head-lines", "few"]).status.code(), Some(2));
}

//! Reading, abridging and writing `:::ai` blocks.

#![cfg(feature = "transcript")]

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};
use unfray::ErrorKind;
use unfray::transcript::{self, Field, Limits, Version};

fn cases(lines: &str) -> impl Iterator<Item = Value> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

/// The versions of every block, which must all be readable.
fn blocks(markdown: &str) -> Vec<Vec<Version>> {
    transcript::parse(markdown).unwrap().into_iter().map(|block| block.versions.unwrap()).collect()
}

/// The response of a block whose body is `response:` and then `value`.
fn response(value: &str) -> String {
    blocks(&format!(":::ai\nresponse:{value}\n:::\n")).remove(0).remove(0).response
}

fn opening_lines(markdown: &str) -> Vec<usize> {
    transcript::parse(markdown).unwrap().iter().map(|block| block.line).collect()
}

#[test]
fn reads_every_case_however_the_file_is_saved() {
    for case in cases(include_str!("../../../tests/cases/transcript.jsonl")) {
        let clean = case["input"].as_str().unwrap().replace("\r\n", "\n");
        let saved = [
            case["input"].as_str().unwrap().to_owned(),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            format!("\u{feff}{clean}"),
            format!("\n\n{clean}\n\n"),
        ];
        for markdown in saved {
            let found = transcript::parse(&markdown).unwrap().into_iter().map(|block| {
                block.versions.map_or(json!({"error": true}), |all| json!({"versions": all}))
            });
            assert_eq!(found.collect::<Value>(), case["expect"], "{}: {markdown:?}", case["id"]);
        }
    }
}

#[test]
fn abridges_every_case() {
    for case in cases(include_str!("../../../tests/cases/abridge.jsonl")) {
        let [input, field, expect] =
            ["input", "field", "expect"].map(|k| case[k].as_str().unwrap());
        let field = field.parse().unwrap();
        assert_eq!(transcript::abridge(input, field), expect, "{}", case["id"]);
        let crlf = |text: &str| format!("{text}\n").replace('\n', "\r\n");
        assert_eq!(transcript::abridge(&crlf(input), field), crlf(expect), "{}", case["id"]);
        assert_eq!(Limits::NONE.abridge(input, field), input);
    }
}

#[test]
fn each_limit_can_be_set_or_turned_off() {
    let limits = Limits {
        prompt_lines: Some(1),
        response_lines: Some(0),
        head_lines: Some(1),
        tail_lines: Some(1),
        interrupt_lines: None,
    };
    assert_eq!(limits.abridge("a\nb\nc", Field::Prompt), "a\n*... (2 more lines)*");
    assert_eq!(limits.abridge("a\nb\nc", Field::Response), "*... (3 lines above)*");
    assert_eq!(
        limits.abridge("a\n\nc\n**Interrupt:** \nd\ne\n**WebFetch:** x\nf", Field::Response),
        "a\n*... (1 lines)*\nc\n**Interrupt:** \nd\ne\n**WebFetch:** x\nf"
    );
    let huge = Limits { head_lines: Some(usize::MAX), ..limits };
    assert_eq!(huge.abridge("**Interrupt:**\n**Do:**\na", Field::Response).lines().count(), 3);
}

#[test]
fn reads_every_scalar_style() {
    for (value, text) in [
        (" |+\n  a\n\n", "a"),
        (" | # why\n  a\n   b", "a\n b"),
        (" |2-\n    a\n   b", "  a\n b"),
        (" |\n\ta\n\t\tb", "a\n\tb"),
        (" |\n  all:\n  \tcc a.c", "all:\n\tcc a.c"),
        (" |\n      a\n  b  \n  c", "    a\nb  \nc"),
        (" |\nnot indented\nat all", "not indented\nat all"),
        (" >-\n  a\n  b\n\n  c\n    d\n  e", "a b\nc\n  d\ne"),
        (" one\n  two\n\n  three", "one two\nthree"),
        (" Steps:\n  - a\n  - b", "Steps:\n- a\n- b"),
        (" One.\nNote: two.", "One.\nNote: two."),
        ("\n  a\n  b", "a\nb"),
        (" Closes #482: done  ", "Closes #482: done"),
        (" | a | b |", "| a | b |"),
        (" > quoted", "> quoted"),
        (r#" " a\n\t\"\u00e9 " # why"#, " a\n\t\"é "),
        (r#" "\x41\U0001F680\_\frac""#, "A🚀\u{a0}\u{c}rac"),
        (r#" "C:\dir\new""#, r"C:\dir\new"),
        (" \"one\n  two\\\n  \\ three\n\n  four \"", "one two three\nfour "),
        (" 'one\n  two'", "one two"),
        (" \"a\"\n# Heading", "\"a\"\n# Heading"),
        (" \"a\\", "\"a\\"),
        ("\n  \"a\"", "\"a\""),
        (" 'it''s \\n'", "it's \\n"),
        (r#" "Yes," she said."#, r#""Yes," she said."#),
        (" \"never closed", "\"never closed"),
        (" \"a\"\npasted", "\"a\"\npasted"),
    ] {
        assert_eq!(response(value), text, "{value:?}");
    }
}

#[test]
fn versions_start_at_a_dash_or_a_repeated_key() {
    let two = [vec![Version::new("a", "", "b"), Version::new("c", "", "d")]];
    for body in [
        "prompt: a\nresponse: b\nprompt: c\nresponse: d",
        "- prompt: a\n  response: b\n- response: d\n  prompt: c",
        "versions: # two\n  -\n    prompt: a\n    response: b\n  -\n    prompt: c\n    response: d",
        "  versions:\n  -   prompt: a\n      response: b\n  -   prompt: c\n      response: d",
    ] {
        assert_eq!(blocks(&format!(":::ai\n{body}\n:::")), two, "{body}");
    }
    assert_eq!(
        response(" |\n  a\n- prompt: b\nprompts: c\nmodel:d"),
        "a\n- prompt: b\nprompts: c\nmodel:d"
    );
}

#[test]
fn text_before_the_first_field_is_kept_and_errors_name_their_line() {
    let found =
        transcript::parse(":::ai\ndate: today\nversions:\n- prompt: a\n:::\n\n:::ai\n:::").unwrap();
    assert_eq!(
        json!(found),
        json!([
            {"line": 1, "note": "date: today",
             "versions": [{"prompt": "a", "model": "", "response": ""}]},
            {"line": 7, "error": "the :::ai block on line 7 is empty"},
        ])
    );
}

#[test]
fn blocks_open_only_outside_code() {
    for (markdown, lines) in [
        ("::: warning\ntext\n:::\n:::aid\n:::\n::: ai notes\n:::", vec![]),
        ("text\n   :::  ai  \n:::", vec![2]),
        ("\t:::ai", vec![]),
        ("```\n    ```\n:::ai\n```\n:::ai", vec![5]),
        ("``` `inline` ```\n:::ai", vec![2]),
        ("    ```\n:::ai", vec![2]),
        ("- ```\n  :::ai\n  ```\n:::ai", vec![4]),
        ("- a\n  ```\n:::ai", vec![3]),
        ("10. a\n\n    :::ai\n    :::\n\n        :::ai", vec![3]),
        ("* * *\n\n    :::ai", vec![]),
        (":::ai\nprompt: |\n  ```\n:::\n:::ai", vec![1, 5]),
    ] {
        assert_eq!(opening_lines(markdown), lines, "{markdown:?}");
    }
}

#[test]
fn writes_the_documented_layout() {
    assert_eq!(
        transcript::write(&Version::new("a\n\n:::", "gpt-4.1:mini", "b\n")),
        ":::ai\nversions:\n  - prompt: |-\n      a\n\n      :::\n    model: gpt-4.1:mini\n    \
         response: \"b\\n\"\n:::\n"
    );
}

#[test]
fn opens_what_the_first_release_wrote() {
    let stored = include_str!("../../../tests/cases/stored-transcript.md");
    let first = vec![
        Version::new("Name a moon of Mars.", "atlas-1", "Phobos."),
        Version::new(
            "Close a block:\n\n:::\nresponse: |",
            "atlas 2: large",
            "- é 図 🙂\n\t```\n    # deep\n\n\n\"end\" \\",
        ),
    ];
    let quoted = Version::new("  padded\t\n", "", "a\r\nb\x1b\u{2028}\u{feff} \"q\" C:\\new");
    assert_eq!(blocks(stored), [first, vec![quoted], vec![Version::new("", "no", "")]]);
}

#[test]
fn what_is_added_has_the_line_breaks_of_the_document() {
    let version = Version::new("a\nb", "m", "c");
    let edit =
        |notes: &str| transcript::add_version(&transcript::append(notes, &version), 3, &version);
    for line_break in ["\r\n", "\r"] {
        for notes in ["# T\n", "# T\n\n"] {
            let expected = edit(notes).unwrap().replace('\n', line_break);
            assert_eq!(edit(&notes.replace('\n', line_break)).unwrap(), expected);
        }
    }
}

#[test]
fn too_many_versions_are_refused() {
    let versions = "model:\n".repeat(transcript::MAX_VERSIONS + 1);
    assert_eq!(
        transcript::parse(&format!(":::ai\n{versions}")).unwrap_err().kind(),
        ErrorKind::Limit
    );
}

#[test]
fn adding_a_version_needs_a_readable_block() {
    let kind = |line| {
        transcript::add_version("a\n:::ai\n:::", line, &Version::default()).unwrap_err().kind()
    };
    assert_eq!([kind(1), kind(2)], [ErrorKind::NotFound, ErrorKind::Invalid]);
}

/// Text made of the pieces that could be taken for structure, and of any character.
fn awkward_text() -> impl Strategy<Value = String> {
    let pieces = [
        "\n",
        "\n",
        "\n",
        "\r\n",
        "\r",
        " ",
        "    ",
        "\t",
        ":::",
        ":::ai",
        "response: |",
        "model: x",
        "- prompt: a",
        "-",
        "versions:",
        "```",
        "\"",
        "'",
        "\\",
        " #",
        "word",
        "word",
        "no",
        "1.10",
        "\u{85}",
        "\u{2028}",
        "\u{a0}",
        "\u{feff}",
        "---",
        "|",
    ];
    let piece = prop_oneof![
        20 => prop::sample::select(pieces.to_vec()).prop_map(String::from),
        1 => any::<char>().prop_map(String::from),
    ];
    let text = prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat());
    // Ink at both edges makes a block scalar likely.
    (text, any::<bool>()).prop_map(|(text, inked)| if inked { format!("a{text}z") } else { text })
}

fn any_version() -> impl Strategy<Value = Version> {
    [awkward_text(), awkward_text(), awkward_text()].prop_map(|[a, b, c]| Version::new(a, b, c))
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_comes_back_here_and_as_yaml(first in any_version(), second in any_version()) {
        let block = transcript::add_version(&transcript::write(&first), 1, &second).unwrap();
        prop_assert_eq!(blocks(&block), [[first.clone(), second.clone()]]);

        let yaml = &block[":::ai\n".len()..block.len() - ":::\n".len()];
        let scalars = granit_parser::Parser::new_from_str(yaml).filter_map(|event| {
            match event.unwrap().0 {
                granit_parser::Event::Scalar { value, .. } => Some(value.into_owned()),
                _ => None,
            }
        });
        let mut expected = vec!["versions"];
        for version in [&first, &second] {
            expected.extend(["prompt", &version.prompt]);
            if !version.model.is_empty() {
                expected.extend(["model", &version.model]);
            }
            expected.extend(["response", &version.response]);
        }
        prop_assert_eq!(scalars.collect::<Vec<_>>(), expected);
    }

    #[test]
    fn editing_any_document_keeps_what_it_held(
        start in prop::sample::select(vec!["", ":::ai\nprompt: ", "- a\n\n  :::ai\n- model: "]),
        text in awkward_text(),
        version in any_version(),
    ) {
        let markdown = format!("{start}{text}");
        let read = |markdown: &str| json!(transcript::parse(markdown).unwrap()).as_array().unwrap().clone();
        let before = read(&markdown);

        let appended = transcript::append(&markdown, &version);
        prop_assert!(appended.starts_with(&markdown));
        let mut after = read(&appended);
        prop_assert_eq!(&after.pop().unwrap()["versions"], &json!([version]));
        prop_assert_eq!(&after, &before);

        if let Some(block) = before.first().filter(|block| block.get("versions").is_some()) {
            let line = block["line"].as_u64().unwrap() as usize;
            let after = read(&transcript::add_version(&markdown, line, &version).unwrap());
            let mut expected = block.clone();
            expected["versions"].as_array_mut().unwrap().push(json!(version));
            prop_assert_eq!((&after[0], after.len()), (&expected, before.len()));
        }
    }
}

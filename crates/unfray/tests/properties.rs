//! What holds for every input, checked on generated ones.
#![cfg(all(feature = "schema", feature = "arbitrary-precision"))]

#[path = "support/replies.rs"]
mod replies;
#[path = "support/yaml.rs"]
mod yaml;

use std::sync::LazyLock;

use proptest::prelude::*;
use replies::{Case, awkward_text, cases, config, container, damaged, json, same};
use serde_json::Value as Json;
use unfray::{ErrorKind, Extractor, FinishReason, Format, Rule};

static CASES: LazyLock<Vec<Case>> = LazyLock::new(cases);

const ESCAPES: [&str; 12] =
    [r"\\", r"\\", r#"\""#, r"\n", r"\t", r"\/", r"\u65e5", r"\ud83d\ude80", "z", "é", ",", "]"];

fn spellings(value: &Json) -> [String; 2] {
    [value.to_string(), format!("{value:#}")]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn valid_json_reads_as_serde_json_reads_it(value in container()) {
        for text in spellings(&value) {
            for reply in [format!("Here:\n```json\n{text}\n```\nDone."), text] {
                let strict = Extractor::new().strict(true).report(&reply).unwrap();
                prop_assert_eq!(&json(strict.value()), &value);
                let report = Extractor::new().report(&reply).unwrap();
                prop_assert!(report.repairs().iter().all(|repair| matches!(repair.rule(), Rule::Latex | Rule::WindowsPath)));
                prop_assert!(!report.repairs().is_empty() || json(report.value()) == value);
            }
        }
    }

    #[test]
    fn a_long_run_of_escapes_reads_as_serde_json_reads_it(pieces in prop::collection::vec(prop::sample::select(&ESCAPES[..]), 0..60)) {
        let text = format!(r#"["= {}", 1]"#, pieces.concat());
        let report = Extractor::new().report(&text).unwrap();
        prop_assert_eq!(report.repairs(), []);
        prop_assert_eq!(json(report.value()), serde_json::from_str::<Json>(&text).unwrap());
    }

    /// The parser has shortcuts for these slips, which a space before the colon or comma bypasses.
    #[test]
    fn a_slip_reads_the_same_in_any_layout(members in prop::collection::btree_map("[a-z][a-z_0-9é\u{94d}]{0,5}", "'[a-z ,:é]{0,8}'|True|False|None", 1..5), quote in "'?") {
        let read = |gap: &str| {
            let lines = members.iter().map(|(key, value)| format!("  {quote}{key}{quote}{gap}: {value}{gap},\n"));
            let reply = format!("{{\n{}}}", String::from_iter(lines));
            let report = Extractor::new().report(&reply).unwrap();
            let repairs = report.repairs().iter().map(|repair| (repair.rule(), reply[repair.span()].to_owned()));
            (json(report.value()), Vec::from_iter(repairs))
        };
        prop_assert_eq!(read(""), read(" "));
    }

    #[test]
    fn every_proper_prefix_is_truncated(value in container()) {
        for text in spellings(&value) {
            for (end, _) in text.char_indices().skip(1) {
                let outcome = Extractor::new().report(&text[..end]);
                prop_assert_eq!(outcome.as_ref().err().map(unfray::Error::kind), Some(ErrorKind::Truncated), "{:?} gave {:?}", &text[..end], outcome);
            }
        }
    }

    #[test]
    fn whatever_is_returned_passes_the_schema((index, reply) in damaged(&CASES)) {
        let case = &CASES[index];
        for finish in [FinishReason::Unknown, FinishReason::Stop, FinishReason::Length] {
            let Ok(report) = case.extractor.report_with(&reply, finish) else { continue };
            prop_assert!(report.repairs().iter().all(|repair| reply.get(repair.span()).is_some()));
            if let Some(schema) = case.schema.as_ref().filter(|_| report.is_complete()) {
                prop_assert!(jsonschema::is_valid(schema, &json(report.value())));
            }
        }
    }

    #[test]
    fn any_text_gives_json_or_an_error(pieces in prop::collection::vec(awkward_text(), 0..8), start in "(|\\{\"a\":|\\[|```yaml\na:)") {
        let reply = start + &pieces.concat();
        for format in [Format::Auto, Format::Yaml] {
            match Extractor::new().format(format).partial(true).report(&reply) {
                Ok(report) => prop_assert!(serde_json::from_str::<Json>(&report.value().to_string()).is_ok()),
                Err(error) => prop_assert!(error.span().is_none_or(|span| reply.get(span).is_some())),
            }
        }
    }

    #[test]
    fn valid_yaml_reads_as_a_conforming_parser_reads_it(value in container(), styles in any::<u64>()) {
        let text = yaml::write(&value, styles);
        let Some(expected) = yaml::conforming(&text) else { return Ok(()) };
        for (reply, strict) in [(format!("`````yaml\n{text}`````"), false), (text, true)] {
            let outcome = Extractor::new().format(Format::Yaml).strict(strict).report(&reply);
            let is_right = |report: &unfray::Report<'_>| {
                same(&json(report.value()), &expected) || report.repairs().iter().any(|repair| matches!(repair.rule(), Rule::Latex | Rule::WindowsPath))
            };
            prop_assert!(outcome.as_ref().is_ok_and(is_right), "{:?} gave {:?}, not {}", reply, outcome, expected);
        }
    }
}

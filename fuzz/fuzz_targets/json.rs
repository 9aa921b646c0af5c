//! Valid JSON reads as serde_json reads it, and no proper prefix of it is a value.
#![no_main]

use unfray::{ErrorKind, Extractor, FinishReason, Rule};
use unfray_fuzz::{check_outcome, extractor};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((Ok(text), choice)) =
        data.split_last().map(|(&choice, text)| (str::from_utf8(text), choice))
    else {
        return;
    };
    let finish = [FinishReason::Unknown, FinishReason::Stop][usize::from(choice >> 5 & 1)];
    check_outcome(&extractor(choice).all(choice >> 6 & 1 == 1), text, finish);

    let Ok(expected) = serde_json::from_str::<serde_json::Value>(text) else { return };
    let report = match Extractor::new().report(text) {
        Ok(report) => report,
        Err(error) => return assert!(error.message().contains("given twice"), "{error}"),
    };
    let rules: Vec<Rule> = report.repairs().iter().map(|repair| repair.rule()).collect();
    assert!(
        rules
            .iter()
            .all(|rule| matches!(rule, Rule::Latex | Rule::WindowsPath | Rule::DuplicateKey)),
        "{rules:?}"
    );
    if rules.is_empty() {
        assert_eq!(report.value().to_string().parse::<serde_json::Value>().unwrap(), expected);
    }
    let text = text.trim();
    if text.starts_with(['{', '[']) && rules.is_empty() {
        let prefix = &text[..text.floor_char_boundary(1 + usize::from(choice) % (text.len() - 1))];
        assert_eq!(Extractor::new().report(prefix).unwrap_err().kind(), ErrorKind::Truncated);
    }
});

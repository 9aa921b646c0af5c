//! Valid YAML reads as a conforming parser reads it.
#![no_main]

use unfray::{Extractor, FinishReason, Format};
use unfray_fuzz::{check_outcome, extractor, yaml};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((Ok(text), choice)) =
        data.split_last().map(|(&choice, text)| (str::from_utf8(text), choice))
    else {
        return;
    };
    for reply in [format!("```yaml\n{text}\n```"), format!("```yaml\n{text}"), text.into()] {
        check_outcome(&extractor(choice), &reply, FinishReason::Unknown);
    }

    // A lone CR is no line break here, and a fence or a closing tag ends the document.
    let is_plain = text.chars().all(|c| c == '\n' || !c.is_control() && c != '\u{feff}')
        && !["```", "~~~", "</", "<|", "[/"].iter().any(|mark| text.contains(mark));
    let text = format!("{text}\n");
    let Some(expected) = is_plain.then(|| yaml::conforming(&text)).flatten() else { return };
    // A refusal is allowed, and another value is not.
    if let Ok(report) = Extractor::new().format(Format::Yaml).strict(true).report(&text) {
        assert_eq!(report.value().to_string().parse::<serde_json::Value>().unwrap(), expected);
    }
});

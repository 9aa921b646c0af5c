//! `extract` and reports.

use std::fmt::Write;

use unfray::{Extractor, FinishReason, Format, Report};
use wasm_bindgen::prelude::*;

use crate::spans::Indexer;
use crate::{errors, values};

/// The core's extractor for the bits of `flags` in options.ts, and the schema in `slot`.
pub fn extractor(flags: u32, slot: u32) -> Extractor {
    #[cfg(feature = "schema")]
    let schema = crate::schema::get(slot);
    #[cfg(not(feature = "schema"))]
    let (schema, _) = (None, slot);
    let format = match flags & 3 {
        1 => Format::Json,
        2 => Format::Yaml,
        _ => Format::Auto,
    };
    let extractor = Extractor::new().schema(schema).format(format);
    extractor.partial(flags & 4 != 0).strict(flags & 8 != 0).all(flags & 16 != 0)
}

/// The report on `text`.
#[wasm_bindgen]
pub fn report(
    text: &str,
    flags: u32,
    slot: u32,
    finish: Option<String>,
) -> Result<JsValue, JsValue> {
    let finish = finish.as_deref().map(FinishReason::from).unwrap_or_default();
    let report = extractor(flags, slot).report_with(text, finish);
    Ok(js_report(&report.map_err(|error| errors::refusal(&error, text))?))
}

/// `report` as the `Report` of extractor.ts.
pub fn js_report(report: &Report<'_>) -> JsValue {
    let mut indexer = Indexer::new(report.reply());
    let mut json = format!(
        r#"{{"value":{},"complete":{},"format":"{}","span":{:?},"repairs":["#,
        report.value(),
        report.is_complete(),
        report.format().name(),
        indexer.span(report.span()),
    );
    for (n, repair) in report.repairs().iter().enumerate() {
        let (comma, rule) = (if n > 0 { "," } else { "" }, repair.rule().name());
        _ = write!(json, r#"{comma}{{"rule":"{rule}","span":{:?}}}"#, indexer.span(repair.span()));
    }
    values::parse(&(json + "]}"))
}

//! `extract` and reports.

use unfray::{Extractor, FinishReason, Format, Report};
use wasm_bindgen::prelude::*;

use crate::spans::{Indexer, utf16_len};
use crate::{errors, inbox, values};

#[wasm_bindgen(raw_module = "../../values.js")]
extern "C" {
    #[wasm_bindgen(js_name = parseSlice)]
    fn parse_slice(text: &JsValue, before: usize, after: usize) -> JsValue;
}

/// The bit of `flags` that asks for every candidate.
const ALL: u32 = 16;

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
    extractor.partial(flags & 4 != 0).strict(flags & 8 != 0).all(flags & ALL != 0)
}

/// A provider's word for how a reply ended.
pub fn finish_reason(word: Option<String>) -> FinishReason {
    word.as_deref().map(FinishReason::from).unwrap_or_default()
}

/// The value or the report of `text`, whose `len` bytes are in the inbox.
#[wasm_bindgen]
pub fn extract(
    text: &JsValue,
    len: usize,
    flags: u32,
    slot: u32,
    finish: Option<String>,
    as_report: bool,
) -> Result<JsValue, JsValue> {
    inbox::with_text(len, |reply| {
        let report = extractor(flags, slot).report_with(reply, finish_reason(finish));
        let report = report.map_err(|error| errors::refusal(&error, reply))?;
        if as_report {
            js_report(&report)
        } else if flags & ALL == 0 && is_verbatim(&report) {
            let (bytes, span) = (reply.as_bytes(), report.value().span());
            Ok(parse_slice(text, utf16_len(&bytes[..span.start]), utf16_len(&bytes[span.end..])))
        } else {
            values::build_checked(report.value())
        }
    })
}

/// Whether `JSON.parse` gives the value from the caller's own string, so that no text need go back.
fn is_verbatim(report: &Report<'_>) -> bool {
    // Where we have U+FFFD, the caller's string may have a lone surrogate.
    let has_replacement = |text: &[u8]| {
        memchr::memchr_iter(0xEF, text).any(|at| text[at..].starts_with("\u{fffd}".as_bytes()))
    };
    report.format() == Format::Json
        && report.is_complete()
        && report.repairs().is_empty()
        && values::is_plain(report.value())
        && !has_replacement(&report.reply().as_bytes()[report.span()])
}

/// `report` as the `Report` of extractor.ts.
pub fn js_report(report: &Report<'_>) -> Result<JsValue, JsValue> {
    let mut indexer = Indexer::new(report.reply());
    let mut write_span = |span, json: &mut String| {
        let ([start, end], mut digits) = (indexer.span(span), itoa::Buffer::new());
        json.extend([r#"","span":["#, digits.format(start), ","]);
        json.extend([digits.format(end), "]}"]);
    };
    let mut json = String::from(r#"{"value":"#);
    report.value().write_json(&mut json);
    let complete = if report.is_complete() { "true" } else { "false" };
    json.extend([r#","complete":"#, complete, r#","repairs":["#]);
    for (n, repair) in report.repairs().iter().enumerate() {
        json.extend([if n > 0 { "," } else { "" }, r#"{"rule":""#, repair.rule().name()]);
        write_span(repair.span(), &mut json);
    }
    json.extend([r#"],"format":""#, report.format().name()]);
    write_span(report.span(), &mut json);
    values::parse_for(report.value(), &json)
}

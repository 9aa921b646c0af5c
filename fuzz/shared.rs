//! What the fuzz targets share. The oracles are those of the property tests.

#[path = "../crates/unfray/tests/support/mirror.rs"]
pub mod mirror;
#[path = "../crates/unfray/tests/support/yaml.rs"]
pub mod yaml;

use unfray::{Extractor, Format, Schema};

/// A schema with a field of each sort, so that guided reading and fitting are reached.
#[derive(serde::Deserialize)]
pub struct Change {
    pub title: String,
    pub body: Option<String>,
    pub line: Option<i64>,
    pub ok: Option<bool>,
    pub labels: Option<Vec<String>>,
    pub findings: Option<Vec<Change>>,
}

/// The extractor that the bits of `choice` pick.
pub fn extractor(choice: u8) -> Extractor {
    let bit = |n: u8| choice >> n & 1 == 1;
    Extractor::new()
        .schema(bit(0).then(Schema::of::<Change>))
        .format(if bit(1) { Format::Yaml } else { Format::Auto })
        .partial(bit(2))
        .strict(bit(3) && bit(4))
}

/// Whatever comes of `reply` is JSON, with spans that lie in the reply.
pub fn check_outcome(extractor: &Extractor, reply: &str, finish: unfray::FinishReason) {
    match extractor.report_with(reply, finish) {
        Ok(report) => {
            serde_json::from_str::<serde::de::IgnoredAny>(&report.value().to_string()).unwrap();
            assert!(reply.get(report.span()).is_some());
            assert!(report.repairs().iter().all(|repair| reply.get(repair.span()).is_some()));
        }
        Err(error) => assert!(error.span().is_none_or(|span| reply.get(span).is_some())),
    }
}

//! `bench-extract REPLY CLEAN`: times the reply beside serde_json on the clean text of its value.

use saphyr::{LoadableYamlNode, Yaml};
use serde_json::{Value, json};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let texts: Vec<String> =
        std::env::args().skip(1).map(std::fs::read_to_string).collect::<Result<_, _>>()?;
    let [reply, clean] = &texts[..] else { return Err("usage: bench-extract REPLY CLEAN".into()) };
    let extractor = unfray::Extractor::new();
    // serde_json's default reading of a float may be off in its last digit, so it reads both sides.
    let ours: Value = serde_json::from_str(&extractor.report(reply)?.value().to_string())?;
    assert_eq!(ours, serde_json::from_str::<Value>(clean)?);
    let yaml = || {
        reply
            .split_once("```yaml\n")
            .and_then(|(_, rest)| rest.rsplit_once("\n```"))
            .map(|(yaml, _)| yaml)
    };
    let saphyr = yaml().map(|text| {
        assert!(Yaml::load_from_str(text).is_ok_and(|documents| documents[0].is_mapping()));
        least_time(|| yaml().map(Yaml::load_from_str))
    });
    let times = json!({
        "own": least_time(|| extractor.report(reply)),
        "value": least_time(|| unfray::extract::<Value>(reply)),
        "serde_json": least_time(|| serde_json::from_str::<Value>(clean)),
        "saphyr": saphyr,
    });
    println!("{times}");
    Ok(())
}

//! `bench-extract JOB REPLY CLEAN`: times a job on the reply, beside serde_json on the clean text of
//! its value. The jobs are `extract` and `stream`.

use std::error::Error;
use std::fs::read_to_string;
use std::hint::black_box;

use saphyr::{LoadableYamlNode, Yaml};
use serde_json::{Value, json};
use unfray::{Extractor, FinishReason};
use unfray_bench::least_time;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [job, reply, clean] = &arguments[..] else {
        return Err("usage: bench-extract JOB REPLY CLEAN".into());
    };
    let (reply, clean) = (read_to_string(reply)?, read_to_string(clean)?);
    let (answer, mut times) = match job.as_str() {
        "stream" => stream(&reply)?,
        _ => extract(&reply)?,
    };
    // serde_json's default reading of a float may be off in its last digit, so it reads both sides.
    assert_eq!(answer.parse::<Value>()?, clean.parse::<Value>()?);
    times["serde_json"] = least_time(|| serde_json::from_str::<Value>(&clean)).into();
    println!("{times}");
    Ok(())
}

/// The answer as JSON, and the times.
type Timed = Result<(String, Value), Box<dyn Error>>;

fn extract(reply: &str) -> Timed {
    let extractor = Extractor::new();
    let yaml = || Some(reply.split_once("```yaml\n")?.1.rsplit_once("\n```")?.0);
    let saphyr = yaml().map(|text| {
        assert!(Yaml::load_from_str(text).is_ok_and(|documents| documents[0].is_mapping()));
        least_time(|| yaml().map(Yaml::load_from_str))
    });
    let times = json!({
        "own": least_time(|| extractor.report(reply)),
        "value": least_time(|| unfray::extract::<Value>(reply)),
        "saphyr": saphyr,
    });
    Ok((extractor.report(reply)?.value().to_string(), times))
}

/// Deltas of four characters, with the edits taken after each.
fn stream(reply: &str) -> Timed {
    let deltas: Vec<String> =
        Vec::from_iter(reply.chars()).chunks(4).map(String::from_iter).collect();
    let run = || -> unfray::Result<_> {
        let mut stream = Extractor::new().stream();
        for delta in &deltas {
            stream.feed(delta)?;
            stream.edits(|edit| _ = black_box(edit));
        }
        Ok(stream.finish(FinishReason::Stop)?.into_owned())
    };
    Ok((run()?.value().to_string(), json!({"stream": least_time(run)})))
}

//! `unfray merge`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use unfray::merge::{Format, Merged, Merger, merge};
use unfray::provider::{Body, Response};
use unfray::{Error, Extractor, FinishReason, Value};

use crate::transcript::print_text;
use crate::{Failure, extract, io};

const EXAMPLES: &str = "\
Examples:
  unfray merge part1.md part2.md
  unfray merge part*.txt --format json --schema invoice.json --report";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The chunks in order, one a file; `-` is standard input
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// What the reply is written in; with json, csv or yaml, only the data is printed
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>()))]
    format: Format,
    /// Read each file as the JSON response of OpenAI, Anthropic, Gemini or Ollama
    #[arg(long)]
    responses: bool,
    /// A JSON Schema that the value must satisfy; if it does not, the exit status is 1
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// How the provider says that the last chunk ended, such as `stop` or `length`
    #[arg(long, value_name = "REASON")]
    finish_reason: Option<String>,
    /// Print the text, what was done at each seam, and any value, as one JSON object
    #[arg(long)]
    report: bool,
    /// Exit with status 1 if the result is unfinished or a seam is doubtful; it is still printed
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    merged: &'a Merged,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a Error>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let schema = args.schema.as_deref().map(extract::read_schema).transpose()?;
    let texts = args.files.iter().map(|path| io::read_text(Some(path)));
    let texts = texts.collect::<Result<Vec<_>, _>>()?;
    let mut merged =
        if args.responses { merge_responses(&args, &texts)? } else { merge(texts, args.format)? };
    if let Some(reason) = &args.finish_reason {
        merged = merged.with_finish_reason(FinishReason::from(&**reason));
    }
    let wants_value = schema.is_some() || (args.report && merged.has_value());
    let outcome = wants_value.then(|| merged.extract(&Extractor::new().schema(schema)));
    let error = outcome.as_ref().and_then(|outcome| outcome.as_ref().err());
    if args.report {
        let value = outcome.iter().flatten().next().map(unfray::Report::value);
        io::print(|out| {
            serde_json::to_writer(&mut *out, &Report { merged: &merged, value, error })?;
            writeln!(out)
        })?;
    } else {
        print_text(merged.text())?;
    }
    let warnings = warnings(&merged, &args.files);
    for warning in warnings.iter().filter(|_| !args.report) {
        // A warning that cannot be shown must not fail the merge.
        let _ = writeln!(std::io::stderr(), "unfray: {}", io::printable(warning));
    }
    match error.filter(|_| args.schema.is_some()) {
        Some(_) if args.report => Err(Failure::Reported),
        Some(error) => Err(error.clone().into()),
        None if args.check && !warnings.is_empty() => Err(Failure::Reported),
        None => Ok(()),
    }
}

fn merge_responses(args: &Args, texts: &[String]) -> Result<Merged, Failure> {
    let mut merger = Merger::new(args.format);
    for (text, path) in texts.iter().zip(&args.files) {
        let refuse = |why: &str| {
            Failure::Refused(format!("{} is no provider's response{why}", path.display()))
        };
        let text = text.trim_start_matches('\u{FEFF}');
        if text.trim().is_empty() {
            merger.end_chunk();
            continue;
        }
        let body = Body::parse(text).map_err(|error| refuse(&format!(": {error}")))?;
        merger.push(Response::read(&body.value()).ok_or_else(|| refuse(""))?)?;
    }
    Ok(merger.finish().1)
}

fn warnings(merged: &Merged, files: &[PathBuf]) -> Vec<String> {
    let doubtful = merged.seams().iter().filter(|seam| seam.doubtful).map(|seam| {
        let file = files[seam.chunk].display();
        format!("the seam before {file} is doubtful: see byte {} of the result", seam.offset)
    });
    let unfinished = (!merged.is_complete()).then(|| match merged.open().last() {
        Some(open) => {
            format!("the result is unfinished: {} open at byte {}", open.kind.name(), open.offset)
        }
        None => format!("the result is not a whole {} reply", merged.format().name()),
    });
    doubtful.chain(unfinished).collect()
}

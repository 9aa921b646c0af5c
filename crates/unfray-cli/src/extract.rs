//! `unfray extract`.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use unfray::{Extractor, FinishReason, Format, Report, Schema};

use crate::{Failure, batch, explain, io, stream};

const EXAMPLES: &str = "\
Examples:
  unfray extract reply.txt
  unfray extract reply.txt --schema invoice.json --explain
  unfray extract --all < tool-calls.txt
  unfray extract --jsonl batch-output.jsonl --schema invoice.json > reports.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The reply [default: standard input]
    file: Option<PathBuf>,
    /// A JSON Schema, as JSON or YAML, that chooses the candidate and that the value must satisfy
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// The notation to look for
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(["auto", "json", "yaml"]).try_map(|name| name.parse::<Format>()))]
    format: Format,
    /// Print what a truncated reply holds, in place of the error
    #[arg(long)]
    partial: bool,
    /// Turn off every repair and fit
    #[arg(long)]
    strict: bool,
    /// How the provider says that the reply ended, such as `stop` or `length`
    #[arg(long, value_name = "REASON")]
    finish_reason: Option<String>,
    /// Print a list of every candidate, as for several tool calls
    #[arg(long)]
    all: bool,
    /// Print the value with its span and repairs, or the error, as one JSON object
    #[arg(long)]
    report: bool,
    /// Print the growing value as the reply comes in, one JSON line an update; the last line is final
    #[arg(long, conflicts_with_all = ["all", "explain", "jsonl"])]
    stream: bool,
    /// Print each finished item of the list at this path, such as `order.lines`, in place of the value
    #[arg(long, value_name = "PATH", requires = "stream")]
    items: Option<String>,
    /// Draw the reply on standard error, with each repair or the error underlined
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    batch: batch::Args,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let extractor = Extractor::new()
        .schema(args.schema.as_deref().map(read_schema).transpose()?)
        .format(args.format)
        .partial(args.partial)
        .strict(args.strict)
        .all(args.all);
    let finish = args.finish_reason.as_deref().map(FinishReason::from).unwrap_or_default();
    if args.batch.jsonl {
        return batch::run(args.batch, args.file.as_deref(), extractor, finish);
    }

    if let Some(path) = &args.items {
        let stream = extractor.stream().items(path);
        let mut stream = stream.map_err(|error| Failure::Fault(error.to_string()))?;
        let mut items = stream::Items::new(args.report);
        stream::feed(&mut stream, args.file.as_deref(), |stream, _, _| items.print(stream))?;
        let outcome = stream.finish(finish).map(Report::into_owned);
        items.print(&mut stream)?;
        return args.print("", outcome);
    }
    if args.stream {
        let mut stream = extractor.stream();
        stream::follow(&mut stream, args.file.as_deref(), args.report)?;
        return args.print("", stream.finish(finish));
    }
    match io::read_text(args.file.as_deref()) {
        Ok(reply) => args.print(&reply, extractor.report_with(&reply, finish)),
        Err(Failure::TooLarge(error)) => args.print("", Err(error)),
        Err(failure) => Err(failure),
    }
}

impl Args {
    fn print(&self, reply: &str, outcome: unfray::Result<Report<'_>>) -> Result<(), Failure> {
        if self.explain {
            explain::draw(reply, &io::name(self.file.as_deref()), &outcome)?;
        }
        if self.report {
            io::print(|out| {
                match &outcome {
                    Ok(report) => serde_json::to_writer(&mut *out, report)?,
                    Err(error) => serde_json::to_writer(
                        &mut *out,
                        &std::collections::BTreeMap::from([("error", error)]),
                    )?,
                }
                writeln!(out)
            })?;
        }
        match outcome {
            Ok(_) if self.report => Ok(()),
            Ok(report) => {
                if !report.is_complete() && !self.explain {
                    io::warn("partial result; the reply is truncated, and the value not validated");
                }
                match self.items {
                    Some(_) => Ok(()),
                    None => io::print_json(report.value()),
                }
            }
            Err(_) if self.report || self.explain => Err(Failure::Reported),
            Err(error) => Err(error.into()),
        }
    }
}

/// Compiles the JSON Schema in a JSON or YAML file. A person wrote it, so it is not repaired.
pub fn read_schema(path: &Path) -> Result<Schema, Failure> {
    read_schema_and_json(path).map(|(schema, _)| schema)
}

/// As [`read_schema`], with the schema as JSON text in the file's order.
pub fn read_schema_and_json(path: &Path) -> Result<(Schema, String), Failure> {
    let text = io::read_text(Some(path))?;
    let text = text.trim_start_matches('\u{feff}');
    let compile = || {
        let json = as_json(text)?;
        let source: serde_json::Value = serde_json::from_str(&json).map_err(not_json)?;
        Ok((Schema::new(&source).map_err(|error| error.to_string())?, json))
    };
    compile().map_err(|why: String| {
        Failure::Fault(format!("cannot use {} as a schema: {why}", path.display()))
    })
}

fn not_json(error: serde_json::Error) -> String {
    format!("it is not valid JSON: {error}")
}

/// The JSON or YAML in a file, as JSON.
fn as_json(text: &str) -> Result<String, String> {
    if text.trim().is_empty() {
        return Err("the file is empty".into());
    } else if text.trim_start().starts_with(['{', '/']) {
        return Ok(text.trim_end().into());
    }
    let yaml = Extractor::new().strict(true).format(Format::Yaml);
    let report = yaml.report_with(text, FinishReason::Stop);
    // The reader's messages speak of replies and repairs, so only the place is passed on.
    report.map(|report| report.value().to_string()).map_err(|error| {
        let line = error.span().map(|span| text[..span.start].matches('\n').count() + 1);
        let place = line.map(|line| format!(" (see line {line})")).unwrap_or_default();
        format!("it is neither a JSON object nor valid YAML{place}")
    })
}

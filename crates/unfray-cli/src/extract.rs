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
            Ok(report) => io::print(|out| writeln!(out, "{}", report.value())),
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
    let schema = if text.trim_start().starts_with('{') {
        let json =
            serde_json::from_str::<serde_json::Value>(text).map_err(|error| error.to_string());
        json.and_then(|json| Schema::new(&json).map_err(|error| error.to_string()))
            .map(|schema| (schema, text.trim().into()))
    } else {
        let yaml = Extractor::new().strict(true).format(Format::Yaml).report(text);
        yaml.and_then(|yaml| Ok((Schema::new(&yaml.value())?, yaml.value().to_string())))
            .map_err(|error| error.to_string())
    };
    schema.map_err(|error| {
        Failure::Fault(format!("cannot use {} as a schema: {error}", path.display()))
    })
}

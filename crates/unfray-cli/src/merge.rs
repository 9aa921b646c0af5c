//! `unfray merge`: one reply out of a cut one and its continuations.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use unfray::merge::{Format, Merged, merge};

use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    /// The chunks in order, one a file; `-` is standard input.
    #[arg(value_name = "FILE", default_value = "-")]
    files: Vec<PathBuf>,
    /// What the reply is written in. With json, csv or yaml, only the data is printed.
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>()))]
    format: Format,
    /// Print a JSON report: the text, whether it is complete, and what was done at each seam.
    #[arg(long)]
    report: bool,
    /// Exit with status 1 if the result is unfinished or a seam is doubtful. It is still printed.
    #[arg(long)]
    check: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let chunks = args.files.iter().map(|path| io::read_text(Some(path)));
    let merged = merge(chunks.collect::<Result<Vec<_>, _>>()?, args.format)?;
    io::print(|out| {
        if args.report {
            serde_json::to_writer(&mut *out, &merged)?;
            writeln!(out)
        } else if std::io::stdout().is_terminal() {
            out.write_all(io::printable(&merged.text().replace("\r\n", "\n")).as_bytes())
        } else {
            out.write_all(merged.text().as_bytes())
        }
    })?;
    let warnings = warnings(&merged, &args.files);
    for warning in warnings.iter().filter(|_| !args.report) {
        // A warning that cannot be shown must not fail the merge.
        let _ = writeln!(std::io::stderr(), "unfray: {}", io::printable(warning));
    }
    if args.check && !warnings.is_empty() { Err(Failure::Reported) } else { Ok(()) }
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

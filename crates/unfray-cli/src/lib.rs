//! The `unfray` command as a function, so that the Python package can carry it too.

mod apply;
mod ask;
mod batch;
mod context;
mod document;
mod explain;
mod extract;
mod failure;
mod io;
mod merge;
mod render;
mod stream;
mod transcript;

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use failure::Failure;

/// Turn language-model replies into the right value or a clear error.
#[derive(Parser)]
#[command(name = "unfray", bin_name = "unfray", version)]
#[command(
    after_help = "Exit status: 0 done, 1 the input was refused, 2 wrong usage or an I/O fault."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find the JSON or YAML in a reply, repair it, and print it as JSON.
    Extract(extract::Args),
    /// Join a reply that was cut at the token limit with its continuations.
    Merge(merge::Args),
    /// Ask a model, continue its reply while it is cut, and ask again while its data is invalid.
    Ask(ask::Args),
    /// List the `:::ai` blocks of a Markdown document as JSON, or write one.
    Transcript(transcript::Args),
    /// Turn a Markdown document, with its `:::ai` blocks, into one self-contained HTML page.
    Render(render::Args),
    /// Print a Yjs document as XML or JSON.
    Document(document::Args),
    /// Build the prompt for editing a Yjs document, within a token budget.
    Context(context::Args),
    /// Turn a model's reply into a validated Yjs update.
    Apply(apply::Args),
}

impl Command {
    fn run(self) -> Result<(), Failure> {
        match self {
            Self::Extract(args) => extract::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Ask(args) => ask::run(args),
            Self::Transcript(args) => transcript::run(args),
            Self::Render(args) => render::run(args),
            Self::Document(args) => document::run(args),
            Self::Context(args) => context::run(args),
            Self::Apply(args) => apply::run(args),
        }
    }
}

/// Runs the command line `args`, whose first item is the program's name, and gives the exit status.
pub fn run(args: impl IntoIterator<Item = impl Into<OsString> + Clone>) -> u8 {
    match Cli::try_parse_from(args) {
        Ok(cli) => cli.command.run().map_or_else(Failure::report, |()| 0),
        Err(usage) => {
            // With nowhere left to print, the status alone must tell.
            let _ = usage.print();
            if usage.use_stderr() { 2 } else { 0 }
        }
    }
}

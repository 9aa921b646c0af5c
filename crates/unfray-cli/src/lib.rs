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

use clap::{CommandFactory, Parser, Subcommand};

use failure::Failure;

const EXAMPLES: &str = "\
Examples:
  unfray extract reply.txt --schema invoice.json
  unfray merge part1.md part2.md
  unfray ask 'List three rivers' --model MODEL --schema rivers.json
  unfray render notes.md > notes.html
  unfray context doc.bin --prompt 'Make the plate thicker' --profile cad --view view.json
  unfray apply doc.bin reply.txt --profile cad --view view.json --output edit.bin

Exit status: 0 done, 1 the input was refused, 2 wrong usage or an I/O fault.";

/// Turn language-model replies into the right value or a clear error.
#[derive(Parser)]
#[command(name = "unfray", bin_name = "unfray", version)]
#[command(after_help = EXAMPLES)]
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
    #[command(after_help = "Example:\n  unfray transcript notes.md")]
    Transcript(transcript::Args),
    /// Turn a Markdown document, with its `:::ai` blocks, into one self-contained HTML page.
    #[command(after_help = "Example:\n  unfray render notes.md > notes.html")]
    Render(render::Args),
    /// Print a Yjs document as XML or JSON.
    #[command(after_help = "Example:\n  unfray document doc.bin --profile cad")]
    Document(document::Args),
    /// Build the prompt for editing a Yjs document, within a token budget.
    #[command(
        after_help = "Example:\n  unfray context doc.bin --prompt 'Add a hole' --profile cad --budget 8000"
    )]
    Context(context::Args),
    /// Turn a model's reply into a validated Yjs update.
    #[command(
        after_help = "Example:\n  unfray apply doc.bin reply.txt --profile cad --output edit.bin"
    )]
    Apply(apply::Args),
    /// Print a script that completes this command in a shell.
    #[command(after_help = "Example:\n  source <(unfray completions bash)")]
    Completions {
        /// The shell.
        shell: clap_complete::Shell,
    },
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
            Self::Completions { shell } => {
                // The generator panics on a closed pipe, so it writes to memory.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "unfray", &mut script);
                io::print(|out| out.write_all(&script))
            }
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

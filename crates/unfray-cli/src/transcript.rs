//! `unfray transcript`: list a document's `:::ai` blocks, or write one.

use std::io::IsTerminal;
use std::num::ParseIntError;
use std::path::PathBuf;

use unfray::transcript::{self, Field, Limits, Version};

use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file; standard input by default. With --prompt, no file means a block alone.
    file: Option<PathBuf>,
    /// Abridge each prompt and response.
    #[arg(long, conflicts_with = "prompt")]
    abridge: bool,
    /// Print the document with a new block that holds this prompt.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "LimitArgs")]
    prompt: Option<String>,
    /// The new block's model.
    #[arg(long, value_name = "NAME", requires = "prompt")]
    model: Option<String>,
    /// The new block's response.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, requires = "prompt")]
    response: Option<String>,
    /// Add a version to the block that opens on this line, instead of a new block.
    #[arg(long, value_name = "LINE", requires_all = ["prompt", "file"])]
    add_to: Option<usize>,
    #[command(flatten)]
    limits: LimitArgs,
}

/// How many lines stay in view.
#[derive(clap::Args)]
#[command(next_help_heading = "Lines kept in view (a number, or `all`)")]
pub struct LimitArgs {
    /// The first lines of a prompt [default: 10]
    #[arg(long, value_name = "N", value_parser = limit)]
    prompt_lines: Option<Limit>,
    /// The last lines of a response without interrupts [default: 10]
    #[arg(long, value_name = "N", value_parser = limit)]
    response_lines: Option<Limit>,
    /// The first lines of each of the model's parts of an interrupted response [default: 4]
    #[arg(long, value_name = "N", value_parser = limit)]
    head_lines: Option<Limit>,
    /// The last lines of each of those parts [default: 8]
    #[arg(long, value_name = "N", value_parser = limit)]
    tail_lines: Option<Limit>,
    /// The first lines of each of the user's parts [default: 10]
    #[arg(long, value_name = "N", value_parser = limit)]
    interrupt_lines: Option<Limit>,
}

type Limit = Option<usize>;

fn limit(text: &str) -> Result<Limit, ParseIntError> {
    (text != "all").then(|| text.parse()).transpose()
}

impl LimitArgs {
    /// The limits that were given, and for the rest the defaults if `abridge`, or else none.
    pub fn resolve(&self, abridge: bool) -> Limits {
        let rest = if abridge { Limits::default() } else { Limits::NONE };
        Limits {
            prompt_lines: self.prompt_lines.unwrap_or(rest.prompt_lines),
            response_lines: self.response_lines.unwrap_or(rest.response_lines),
            head_lines: self.head_lines.unwrap_or(rest.head_lines),
            tail_lines: self.tail_lines.unwrap_or(rest.tail_lines),
            interrupt_lines: self.interrupt_lines.unwrap_or(rest.interrupt_lines),
        }
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let file = args.file.as_deref();
    let Some(prompt) = args.prompt else {
        return list(&io::read_text(file)?, args.limits.resolve(args.abridge));
    };
    let version =
        Version::new(prompt, args.model.unwrap_or_default(), args.response.unwrap_or_default());
    let markdown = if file.is_some() { io::read_text(file)? } else { String::new() };
    print_text(&match args.add_to {
        Some(line) => transcript::add_version(&markdown, line, &version)?,
        None => transcript::append(&markdown, &version),
    })
}

fn list(markdown: &str, limits: Limits) -> Result<(), Failure> {
    let mut blocks = transcript::parse(markdown)?;
    if limits != Limits::NONE {
        for version in blocks.iter_mut().flat_map(|block| block.versions.iter_mut().flatten()) {
            version.prompt = limits.abridge(&version.prompt, Field::Prompt);
            version.response = limits.abridge(&version.response, Field::Response);
        }
    }
    io::print(|out| {
        serde_json::to_writer(&mut *out, &blocks)?;
        writeln!(out)
    })
}

/// Prints `text` exactly, but to a terminal with its control characters spelt out.
pub fn print_text(text: &str) -> Result<(), Failure> {
    io::print(|out| match std::io::stdout().is_terminal() {
        true => out.write_all(io::printable(&text.replace("\r\n", "\n")).as_bytes()),
        false => out.write_all(text.as_bytes()),
    })
}

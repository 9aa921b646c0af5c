//! `unfray extract --jsonl`: a file of replies in, one report a line out, on all cores.
//!
//! One thread cuts the input into blocks of whole lines, a pool turns each block into output, and
//! the caller's thread prints the blocks in order. The queue between them is short, so memory does
//! not grow with the file.

mod blocks;
mod record;
mod tally;

use std::io::{self as stdio, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};
use std::{fs, thread};

use indicatif::{ProgressBar, ProgressStyle};
use unfray::{Extractor, FinishReason};

use crate::{Failure, io};
use blocks::Blocks;
use record::{Done, Job};
use tally::Tally;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Batches")]
pub struct Args {
    /// Read one reply a line, and print one report a line, in order. A line is a response or batch
    /// output of OpenAI, Anthropic, Gemini or Ollama, a JSON string, or any object with --field
    #[arg(long, conflicts_with = "explain")]
    pub jsonl: bool,
    /// The member that holds the reply: a key, or a path such as `turns.1.content`
    #[arg(long, value_name = "NAME", requires = "jsonl")]
    field: Option<String>,
    /// The member to copy to each report's `id` [default: custom_id, id or key]
    #[arg(long, value_name = "NAME", requires = "jsonl")]
    id_field: Option<String>,
    /// How many threads extract [default: one a core]
    #[arg(long, value_name = "N", requires = "jsonl")]
    threads: Option<NonZeroUsize>,
}

pub fn run(
    args: Args,
    file: Option<&Path>,
    extractor: Extractor,
    finish: FinishReason,
) -> Result<(), Failure> {
    let job = Job { extractor, finish, field: args.field, id_field: args.id_field };
    let threads = args.threads.or(thread::available_parallelism().ok()).map_or(1, usize::from);
    let results = start(Blocks::new(io::open(file)?), job, threads)?;

    let (bar, mut tally) = (progress_bar(file), Tally::default());
    let shares_the_screen = stdio::stdout().is_terminal();
    for result in results.iter().flatten() {
        let done = result.map_err(|error| io::unreadable(file, &error))?;
        let print = || io::print(|out| out.write_all(&done.output));
        if shares_the_screen { bar.suspend(print) } else { print() }?;
        tally.add(&done.tally);
        bar.set_message(tally.headline());
        bar.inc(done.bytes_read as u64);
    }
    bar.finish_and_clear();
    write!(stdio::stderr(), "{tally}")?;
    if tally.refused() > 0 { Err(Failure::Reported) } else { Ok(()) }
}

/// Starts the work. Each block's result comes through a channel of its own, and those come in order.
fn start(
    blocks: Blocks<impl stdio::Read + Send + 'static>,
    job: Job,
    threads: usize,
) -> Result<Receiver<Receiver<stdio::Result<Done>>>, Failure> {
    // As much stack as a main thread has, for schemas and values that nest deeply.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    let pool = pool.map_err(|error| Failure::Fault(format!("cannot start threads: {error}")))?;
    let (queue, results) = sync_channel(4 * threads);
    let job = Arc::new(job);
    // It is never joined: when our output is closed, it may be waiting for input that never comes.
    thread::spawn(move || {
        for block in blocks {
            let (sender, result) = sync_channel(1);
            if queue.send(result).is_err() {
                break;
            }
            let job = Arc::clone(&job);
            pool.spawn_fifo(move || _ = sender.send(block.map(|block| job.run(&block))));
        }
    });
    Ok(results)
}

/// Drawn only if standard error is a terminal.
fn progress_bar(file: Option<&Path>) -> ProgressBar {
    let size = file.and_then(|file| fs::metadata(file).ok()).filter(fs::Metadata::is_file);
    let (bar, template) = match size {
        Some(file) => (ProgressBar::new(file.len()), "{wide_bar} {percent}%  {msg}  {eta} left"),
        None => (ProgressBar::new_spinner(), "{spinner} {bytes}  {msg}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are valid"))
}

//! `unfray apply`: a model's reply as a validated Yjs update.

use std::path::PathBuf;

use serde_json::json;

use unfray::context::{Reply, View};

use crate::document::{Source, misuse, print};
use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// The reply: a list of changes, or edited XML; `-` is standard input.
    reply: PathBuf,
    /// What `unfray context --view` recorded. Without it, leaving something out never deletes it.
    #[arg(long, value_name = "F")]
    view: Option<PathBuf>,
    /// Where the Yjs update goes. It holds the edit alone. A refusal writes no file.
    #[arg(long, value_name = "F")]
    output: PathBuf,
    /// Why the model stopped, as its provider says it. A reply that ran out of tokens is refused.
    #[arg(long, value_name = "R")]
    finish_reason: Option<String>,
    /// Print the changes as JSON.
    #[arg(long)]
    report: bool,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let document = args.source.load()?;
    let text = io::read_text(Some(&args.reply))?;
    let read_view =
        |path| View::from_json(&io::read_text(Some(path))?).map_err(|error| misuse(path, error));
    let view = args.view.as_deref().map(read_view).transpose()?;
    let edit = document.apply(
        Reply::new(&text)
            .view(view.as_ref())
            .finish_reason(args.finish_reason.as_deref().unwrap_or_default()),
    )?;
    args.source.write_beside(&args.output, &edit.update)?;
    print(&if args.report { format!("{}\n", json!(edit)) } else { edit.preview })
}

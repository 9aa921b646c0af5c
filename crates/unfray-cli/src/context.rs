//! `unfray context`: the prompt for editing a Yjs document.

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};
use unfray::context::{Request, Screenshot};
use unfray::provider::Provider;

use crate::document::{Source, misuse, print, read_bytes};
use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// What the user asks for.
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: String,
    /// A JSON file of what is selected: an id, an object with a featureId, or a list of these.
    #[arg(long, value_name = "F")]
    selection: Option<PathBuf>,
    /// A JSON file of the build state: featureStatus, errors and rebuildGate.
    #[arg(long, value_name = "F")]
    build: Option<PathBuf>,
    /// A PNG, JPEG or WebP file, or one that holds a data URL. --report gives it back scaled.
    #[arg(long, value_name = "F")]
    screenshot: Option<PathBuf>,
    /// The pixels that the screenshot is scaled to fit.
    #[arg(long, value_name = "N", default_value = "1024", value_parser = PossibleValuesParser::new(["1024", "512"]).try_map(|size| size.parse::<u32>()))]
    screenshot_size: u32,
    /// The most o200k tokens that the prompt may have, the screenshot included.
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Record what the model is shown in this file, for `unfray apply`.
    #[arg(long, value_name = "F")]
    view: Option<PathBuf>,
    /// Print a JSON report: the text, its tokens, its parts, and what was shrunk.
    #[arg(long)]
    report: bool,
    /// Print the prompt as the fields of a request to this provider.
    #[arg(long, value_name = "PROVIDER", conflicts_with = "report", value_parser = PossibleValuesParser::new(Provider::ALL.map(Provider::name)).try_map(|name| name.parse::<Provider>()))]
    messages: Option<Provider>,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let document = args.source.load()?;
    let (selection, build) =
        (read_json(args.selection.as_deref())?, read_json(args.build.as_deref())?);
    let image = args.screenshot.as_deref().map(read_bytes).transpose()?;
    let screenshot =
        image.map(|image| Screenshot::new(&image, args.screenshot_size)).transpose()?;
    let request = Request::new(&args.prompt)
        .selection(&selection)
        .build(&build)
        .screenshot(screenshot.as_ref())
        .budget(args.budget);
    // Only the report shows the count, and loading the tokenizer is most of a run.
    let prompt = document.assemble(&if args.report { request } else { request.uncounted() })?;
    if let Some(path) = &args.view {
        args.source.write_beside(path, prompt.view.to_json().as_bytes())?;
    }
    match args.messages {
        Some(provider) => print(&format!("{}\n", json!(provider.messages(&prompt.messages())))),
        None if args.report => print(&format!("{}\n", json!(prompt))),
        None => print(&prompt.text),
    }
}

fn read_json(path: Option<&Path>) -> Result<Value, Failure> {
    let Some(path) = path else { return Ok(Value::Null) };
    let text = io::read_text(Some(path))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| misuse(path, format!("not JSON: {error}")))
}

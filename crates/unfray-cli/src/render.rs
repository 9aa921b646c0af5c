//! `unfray render`: a Markdown document, with its `:::ai` blocks, as HTML.

use std::path::{Path, PathBuf};

use unfray::transcript::Renderer;

use crate::transcript::{LimitArgs, print_text};
use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    /// A Markdown file; standard input by default.
    file: Option<PathBuf>,
    /// Print only the page's body, without its styles and script.
    #[arg(long)]
    fragment: bool,
    /// The page's title [default: the file's name]
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Hide no lines, but for the limits that are given.
    #[arg(long)]
    no_abridge: bool,
    /// Leave code uncoloured.
    #[arg(long)]
    no_highlight: bool,
    /// Let images load from other hosts, which then learn whatever their addresses hold.
    #[arg(long)]
    remote_images: bool,
    #[command(flatten)]
    limits: LimitArgs,
}

pub fn run(args: Args) -> Result<(), Failure> {
    let file = args.file.as_deref();
    let mut renderer = Renderer::new()
        .limits(args.limits.resolve(!args.no_abridge))
        .fragment(args.fragment)
        .highlight(!args.no_highlight)
        .remote_images(args.remote_images);
    let name = file.and_then(Path::file_stem).filter(|&name| name != "-");
    if let Some(title) = args.title.or(name.map(|name| name.to_string_lossy().into_owned())) {
        renderer = renderer.title(title);
    }
    print_text(&renderer.render(&io::read_text(file)?)?)
}

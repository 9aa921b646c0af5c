//! `unfray document`: a Yjs document as XML or JSON. Also what `context` and `apply` share.

use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use unfray::context::{Document, Profile};

use crate::{Failure, io};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    source: Source,
    /// Print only the element with this id or _key, as the look-up tool does.
    #[arg(long)]
    id: Option<String>,
    /// With --id, print so many elements, starting with that one.
    #[arg(long, value_name = "N", default_value_t = 1, requires = "id")]
    count: usize,
}

/// A document and its profile.
#[derive(clap::Args)]
pub struct Source {
    /// The whole document as a binary Yjs update (v1); `-` is standard input.
    #[arg(value_name = "DOC")]
    path: PathBuf,
    /// `cad`, or a profile file in YAML or JSON.
    #[arg(long, value_name = "P")]
    profile: Option<PathBuf>,
}

impl Source {
    /// The document, which is never freed: the command ends with it, and freeing takes time.
    pub fn load(&self) -> Result<&'static Document, Failure> {
        let profile = match &self.profile {
            None => Profile::default(),
            Some(name) => match name.to_str().and_then(Profile::built_in) {
                Some(built_in) => built_in,
                None if name != Path::new("-") && !name.exists() => {
                    let what = "there is no such file or built-in profile; the built-in one is cad";
                    return Err(misuse(name, what));
                }
                None => Profile::parse(&io::read_text(Some(name))?)
                    .map_err(|error| misuse(name, error))?,
            },
        };
        Ok(Box::leak(Document::with_profile(&read_bytes(&self.path)?, &profile)?.into()))
    }

    /// Writes a file, unless that would destroy the document.
    pub fn write_beside(&self, path: &Path, bytes: &[u8]) -> Result<(), Failure> {
        if path == Path::new("-") {
            return Err(misuse(path, "standard output has this command's result; name a file"));
        }
        if path
            .canonicalize()
            .is_ok_and(|path| self.path.canonicalize().is_ok_and(|own| own == path))
        {
            return Err(misuse(path, "this is the document itself; write to another file"));
        }
        std::fs::write(path, bytes)
            .map_err(|error| Failure::Fault(format!("cannot write {}: {error}", path.display())))
    }
}

pub fn run(args: Args) -> Result<(), Failure> {
    let document = args.source.load()?;
    match args.id {
        Some(id) => print(&document.lookup(&id, args.count)?),
        None => print(&document.serialize()),
    }
}

/// The bytes of a file, or of standard input for `-`, up to just past what the library accepts.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Failure> {
    let (mut bytes, most) = (Vec::new(), unfray::MAX_REPLY_BYTES as u64 + 1);
    let read = if path == Path::new("-") {
        std::io::stdin().take(most).read_to_end(&mut bytes)
    } else {
        std::fs::File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes))
    };
    read.map_err(|error| Failure::Fault(format!("cannot read {}: {error}", path.display())))?;
    Ok(bytes)
}

/// A fault in a file that an option names.
pub fn misuse(path: &Path, what: impl std::fmt::Display) -> Failure {
    Failure::Fault(format!("{}: {what}", path.display()))
}

/// Prints `text` as it is, but never lets it drive a terminal.
pub fn print(text: &str) -> Result<(), Failure> {
    let safe = std::io::stdout().is_terminal().then(|| io::printable(text));
    io::print(|out| out.write_all(safe.as_deref().unwrap_or(text).as_bytes()))
}

//! Files and standard streams.

use std::fs::File;
use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
pub use unfray::printable;

use crate::Failure;

/// A file, or standard input for `None` and `-`, as UTF-8. UTF-16 is known by its byte order mark.
pub fn open(path: Option<&Path>) -> Result<impl Read + Send + use<>, Failure> {
    let source: Box<dyn Read + Send> = match path.filter(|path| *path != Path::new("-")) {
        Some(file) => Box::new(File::open(file).map_err(|error| unreadable(path, &error))?),
        None => Box::new(io::stdin()),
    };
    Ok(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(source))
}

/// The whole text of [`open`]. A UTF-8 byte order mark stays, so that spans count the file's bytes.
pub fn read_text(path: Option<&Path>) -> Result<String, Failure> {
    let most = unfray::MAX_REPLY_BYTES;
    let size = path.and_then(|file| file.metadata().ok()).map_or(0, |file| file.len());
    let mut bytes = Vec::with_capacity(size.min(most as u64) as usize + 1);
    open(path)?
        .take(most as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| unreadable(path, &error))?;
    if bytes.len() > most {
        let message = format!("{} is over the limit of {} MiB", name(path), most >> 20);
        return Err(Failure::TooLarge(unfray::Error::new(unfray::ErrorKind::Limit, message)));
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        Failure::Fault(format!("{} is not UTF-8 (see byte {at}); save it as UTF-8", name(path)))
    })
}

/// Writes to standard output through a buffer.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<(), Failure> {
    let mut out = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    if out.get_ref().is_terminal() {
        let mut bytes = Vec::new();
        write(&mut bytes)?;
        // JSON lets these control characters stand unescaped, and a terminal obeys them.
        for c in String::from_utf8_lossy(&bytes).chars() {
            match c {
                '\u{7f}'..='\u{9f}' => write!(out, "\\u{:04x}", u32::from(c))?,
                _ => write!(out, "{c}")?,
            }
        }
    } else {
        write(&mut out)?;
    }
    Ok(out.flush()?)
}

/// Prints `value` on one line.
pub fn print_json(value: unfray::Value<'_>) -> Result<(), Failure> {
    let mut json = String::with_capacity(value.span().len());
    value.write_json(&mut json);
    print(|out| writeln!(out, "{json}"))
}

/// Says on standard error what the output does not show.
pub fn warn(message: &str) {
    _ = writeln!(io::stderr(), "unfray: {}", printable(message));
}

/// What messages call the input.
pub fn name(path: Option<&Path>) -> String {
    path.map_or_else(|| "standard input".into(), |path| path.display().to_string())
}

/// The fault of an input that cannot be read.
pub fn unreadable(path: Option<&Path>, error: &io::Error) -> Failure {
    Failure::Fault(format!("cannot read {}: {error}", name(path)))
}

//! `unfray extract --stream`: a line for each update, as the reply comes in.

use std::io::Read;
use std::path::Path;

use unfray::{Change, Stream};

use crate::{Failure, io};

/// Feeds `file` to `stream`, and prints the value whenever what has come in changed it.
pub fn follow(stream: &mut Stream, file: Option<&Path>, as_reports: bool) -> Result<(), Failure> {
    let (mut source, mut piece) = (io::open(file)?, vec![0; 1 << 16]);
    let (mut change, mut printed) = (Change::None, 0);
    loop {
        let len = source.read(&mut piece)?;
        // A refusal stays with the stream, for `finish` to give.
        let Some(fed) = (len > 0).then(|| stream.feed_bytes(&piece[..len]).ok()).flatten() else {
            return Ok(());
        };
        change = change.max(fed);
        // Each line repeats the whole value. So when text is waiting, as in a file, lines are
        // spaced further and further apart, which keeps the output linear.
        let is_behind = len > piece.len() / 32 && stream.reply().len() < printed * 2;
        if change == Change::None || is_behind {
            continue;
        }
        io::print(|out| match (stream.value(), change == Change::Reset) {
            (Some(value), reset) if as_reports => {
                writeln!(out, r#"{{"value":{value},"reset":{reset}}}"#)
            }
            (None, _) if as_reports => writeln!(out, r#"{{"reset":true}}"#),
            (Some(value), _) => writeln!(out, "{value}"),
            (None, _) => writeln!(out, "null"),
        })?;
        (change, printed) = (Change::None, stream.reply().len());
    }
}

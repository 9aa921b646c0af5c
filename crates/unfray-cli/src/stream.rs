//! `unfray extract --stream`: a line for each update, as the reply comes in.

use std::io::Read;
use std::path::Path;

use unfray::{Change, Stream};

use crate::{Failure, io};

const PIECE_BYTES: usize = 1 << 16;

/// Feeds `file` to `stream`, and tells `show` what each piece changed and how long it was.
pub fn feed(
    stream: &mut Stream,
    file: Option<&Path>,
    mut show: impl FnMut(&mut Stream, Change, usize) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let (mut source, mut piece) = (io::open(file)?, vec![0; PIECE_BYTES]);
    loop {
        let len = source.read(&mut piece)?;
        // A refusal stays with the stream, for `finish` to give.
        let Some(fed) = (len > 0).then(|| stream.feed_bytes(&piece[..len]).ok()).flatten() else {
            return Ok(());
        };
        show(stream, fed, len)?;
    }
}

/// Feeds `file` to `stream`, and prints the value whenever what has come in changed it.
pub fn follow(stream: &mut Stream, file: Option<&Path>, as_reports: bool) -> Result<(), Failure> {
    let (mut change, mut printed) = (Change::None, 0);
    feed(stream, file, |stream, fed, len| {
        change = change.max(fed);
        // Each line repeats the whole value. So when text is waiting, as in a file, lines are
        // spaced further and further apart, which keeps the output linear.
        let is_behind = len > PIECE_BYTES / 32 && stream.reply().len() < printed * 2;
        if change == Change::None || is_behind {
            return Ok(());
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
        Ok(())
    })
}

/// Prints finished items, one a line.
pub struct Items {
    as_reports: bool,
    printed: usize,
}

impl Items {
    pub fn new(as_reports: bool) -> Self {
        Self { as_reports, printed: 0 }
    }

    pub fn print(&mut self, stream: &mut Stream) -> Result<(), Failure> {
        io::print(|out| {
            // A later candidate may still replace a refused item; if none does, `finish` fails.
            for (index, item) in std::iter::from_fn(|| stream.next_item()).flatten() {
                if index < self.printed && !self.as_reports {
                    io::warn("a later candidate took over, so the items start again");
                }
                self.printed = index + 1;
                match self.as_reports {
                    true => writeln!(out, r#"{{"index":{index},"item":{}}}"#, item.value())?,
                    false => writeln!(out, "{}", item.value())?,
                }
            }
            Ok(())
        })
    }
}

//! Server-sent events.

use std::io::{self, BufRead, Read};
use std::time::{Duration, Instant};

use unfray::MAX_REPLY_BYTES;

pub struct Events<R> {
    source: R,
    patience: Duration,
    line: Vec<u8>,
}

impl<R: BufRead> Events<R> {
    pub fn new(source: R, patience: Duration) -> Self {
        Self { source, patience, line: Vec::new() }
    }

    /// The data of the next event, or `None` at the end. Comments and pings keep a connection open
    /// while nothing comes, so they do not put off the time-out.
    pub fn next(&mut self) -> io::Result<Option<String>> {
        let start = Instant::now();
        let (mut data, mut is_ping) = (Vec::new(), false);
        loop {
            self.line.clear();
            let room = MAX_REPLY_BYTES.saturating_sub(data.len()) as u64;
            let is_end = self.source.by_ref().take(room).read_until(b'\n', &mut self.line)? == 0;
            let line = self.line.trim_ascii_end();
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            if let Some(more) = line.strip_prefix(b"data:") {
                data.extend(more.iter().chain(b"\n"));
            } else if let Some(name) = line.strip_prefix(b"event:") {
                is_ping = matches!(name.trim_ascii(), b"ping" | b"keepalive");
            } else if line.is_empty() {
                let text = String::from_utf8_lossy(data.trim_ascii());
                // The end of the body may have fallen inside the event.
                if text == "[DONE]" || (is_end && unfray::provider::Body::parse(&text).is_err()) {
                    return Ok(None);
                }
                if !text.is_empty() && !is_ping {
                    return Ok(Some(text.into_owned()));
                }
                (data, is_ping) = (Vec::new(), false);
            }
            if data.is_empty() && start.elapsed() > self.patience {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
    }
}

//! One round: send the request until it is answered, and hand the answer to the exchange.

use std::io::{self, BufReader};
use std::ops::ControlFlow;
use std::time::Duration;

use unfray::MAX_REPLY_BYTES;
use unfray::ask::{Exchange, Update};
use unfray::provider::{Body, Response};

use crate::events::Events;
use crate::{Client, retry};

/// How many bytes of a body that cannot be read a message shows.
const SHOWN_BYTES: usize = 300;

pub struct Call<'a> {
    pub client: &'a Client,
    pub exchange: Exchange,
    pub watch: &'a mut dyn FnMut(Update<'_>) -> ControlFlow<()>,
}

/// Why a request brought nothing.
enum Setback {
    Lasting(String),
    /// With the wait that the provider asks for.
    Passing(String, Option<Duration>),
}

impl Call<'_> {
    pub fn round(&mut self, body: &str) {
        let mut failures = 0;
        let why = loop {
            match self.send(body) {
                Ok(()) => return,
                Err(Setback::Lasting(why)) => break why,
                Err(Setback::Passing(why, Some(wait))) if wait > retry::LONGEST_WAIT => {
                    break format!("{why} (it asks for a wait of {} s)", wait.as_secs());
                }
                Err(Setback::Passing(why, _)) if failures == self.client.retries => {
                    break if failures == 0 {
                        why
                    } else {
                        format!("{why} (tried {} times)", failures + 1)
                    };
                }
                Err(Setback::Passing(_, wait)) => {
                    std::thread::sleep(wait.unwrap_or_else(|| retry::back_off(failures)));
                    failures += 1;
                }
            }
        };
        self.exchange.fail(&why);
    }

    /// Shows the watcher what is new, and tells whether they want more.
    pub fn show(&mut self) -> bool {
        let stops = self.exchange.update().is_some_and(|update| (self.watch)(update).is_break());
        if stops {
            self.exchange.fail("the caller ended the stream");
        }
        !stops
    }

    fn send(&mut self, body: &str) -> Result<(), Setback> {
        let (client, exchange) = (self.client, &self.exchange);
        let request = client.endpoint.request(exchange.model(), exchange.is_streamed());
        let request = request.map_err(Setback::Lasting)?.body(body);
        let request = request.map_err(|error| Setback::Lasting(error.to_string()))?;
        // A body that is no stream must not trickle for ever either.
        let limit = (!exchange.is_streamed()).then_some(client.timeout);
        let request = client.agent().configure_request(request).timeout_recv_body(limit).build();
        let response = client.agent().run(request).map_err(|error| self.lost(error))?;
        let (head, body) = response.into_parts();
        if head.status.is_success() && body.mime_type() == Some("text/event-stream") {
            return self.read_stream(body);
        }
        let bytes = body.into_with_config().limit(MAX_REPLY_BYTES as u64).read_to_vec();
        let bytes = bytes.map_err(|error| self.lost(error))?;
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{feff}');
        let parsed = Body::parse(text).ok();
        // Gemini's compatible endpoint puts its errors in a list.
        let root = parsed.as_ref().map(|body| body.value().at(0).unwrap_or(body.value()));
        let response = root.and_then(|root| Response::read(&root));
        if !head.status.is_success() {
            let said = response.and_then(|response| response.error).map(String::from);
            let said = said.unwrap_or_else(|| self.excerpt(text));
            let why = format!("{} answered {}: {said}", client.endpoint.host(), head.status);
            return Err(match retry::may_pass(head.status, &head.headers, text) {
                true => Setback::Passing(why, retry::stated_wait(&head.headers, text)),
                false => Setback::Lasting(why),
            });
        }
        let what = if parsed.is_some() {
            "JSON that is no model's response"
        } else {
            "a body that is not JSON"
        };
        let response = response.ok_or_else(|| self.unreadable(what, text))?;
        self.exchange.receive(response);
        Ok(())
    }

    fn read_stream(&mut self, body: ureq::Body) -> Result<(), Setback> {
        let mut events = Events::new(BufReader::new(body.into_reader()), self.client.timeout);
        loop {
            let data = match events.next() {
                Ok(Some(data)) => data,
                Ok(None) if self.exchange.has_received() => break self.exchange.end_stream(),
                Ok(None) => {
                    return Err(self.lost(io::Error::from(io::ErrorKind::UnexpectedEof).into()));
                }
                Err(error) => match self.lost(error.into()) {
                    Setback::Passing(why, _) if self.exchange.has_received() => {
                        break self.exchange.interrupt(&why);
                    }
                    setback => return Err(setback),
                },
            };
            // To skip an event could leave a hole in the text.
            let event = Body::parse(&data)
                .map_err(|_| self.unreadable("an event that is not JSON", &data))?;
            if !self.exchange.feed(Response::read_event(&event.value())) || !self.show() {
                break;
            }
        }
        Ok(())
    }

    fn lost(&self, error: ureq::Error) -> Setback {
        use ureq::Error::{ConnectionFailed, HostNotFound, Io, Protocol, Timeout};
        let (host, seconds) = (self.client.endpoint.host(), self.client.timeout.as_secs_f64());
        let is_timeout = matches!(&error, Io(error) if error.kind() == io::ErrorKind::TimedOut);
        let failed = format!("the connection to {host} failed: {error}");
        match error {
            Timeout(ureq::Timeout::Connect) => Setback::Passing(failed, None),
            Timeout(_) | Io(_) if is_timeout || matches!(error, Timeout(_)) => {
                Setback::Passing(format!("{host} timed out: nothing came for {seconds} s"), None)
            }
            Io(_) | Protocol(_) | ConnectionFailed | HostNotFound => Setback::Passing(failed, None),
            _ => Setback::Lasting(failed),
        }
    }

    fn unreadable(&self, what: &str, text: &str) -> Setback {
        Setback::Lasting(format!(
            "{} sent {what}: {}",
            self.client.endpoint.host(),
            self.excerpt(text)
        ))
    }

    /// The start of a body, on one line. The key goes first, or a part of it could stay.
    fn excerpt(&self, text: &str) -> String {
        let text = self.exchange.harmless(&text.replace('\r', " "));
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        let more = if shown.len() < text.len() { "…" } else { "" };
        let words: Vec<_> = shown.split_whitespace().collect();
        if words.is_empty() { "(nothing)".into() } else { words.join(" ") + more }
    }
}

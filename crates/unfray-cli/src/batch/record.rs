//! From one line of input to one line of output.

use std::borrow::Cow;

use serde::Serialize;
use unfray::provider::{Body, Node, Response};
use unfray::{Error, ErrorKind, Extractor, FinishReason, MAX_REPLY_BYTES, Report, Result, Value};

use super::blocks::{Block, lines};
use super::tally::Tally;

const ID_KEYS: [&str; 3] = ["custom_id", "id", "key"];
const FINISH_KEYS: [&str; 4] = ["finish_reason", "stop_reason", "finishReason", "done_reason"];

/// What to do with each line.
pub struct Job {
    pub extractor: Extractor,
    /// For lines that do not say how their reply ended.
    pub finish: FinishReason,
    pub field: Option<String>,
    pub id_field: Option<String>,
}

/// The output for one block.
#[derive(Default)]
pub struct Done {
    pub output: Vec<u8>,
    pub tally: Tally,
    pub bytes_read: usize,
    /// Kept for its room.
    value: String,
}

/// A reply, and how it ended if the line says.
type Reply<'a> = (Cow<'a, str>, Option<FinishReason>);

impl Job {
    pub fn run(&self, block: &Block) -> Done {
        let bytes_read = block.bytes.len();
        let output = Vec::with_capacity(bytes_read.min(1 << 20) * 3 / 2);
        let mut done = Done { output, bytes_read, ..Done::default() };
        for (number, line) in (block.first_line..).zip(lines(&block.bytes)) {
            // Files that were joined have a byte order mark at each joint.
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
            if !line.trim_ascii().is_empty() {
                done.member(r#"{"line":"#, &number);
                if let Err(error) = self.report_on(line, &mut done) {
                    done.refusal(&error);
                }
                done.output.extend_from_slice(b"}\n");
            }
        }
        done
    }

    fn report_on(&self, line: &[u8], done: &mut Done) -> Result<()> {
        let line = text_of(line)?;
        let body;
        let (reply, finish) = if line.starts_with('"') {
            let reply = serde_json::from_str::<String>(line);
            (reply.map_err(|error| invalid(format!("not JSON: {error}")))?.into(), None)
        } else {
            let advice =
                |error| invalid(format!("{error}; each line must be one JSON object or string"));
            body = Body::parse(line).map_err(advice)?;
            self.reply_in(body.value(), done)?
        };
        done.report(&self.extractor.report_with(&reply, finish.unwrap_or(self.finish))?);
        Ok(())
    }

    /// The reply in `record`. Its id is written first, so that a refusal has one too.
    fn reply_in<'a>(&self, record: Value<'a>, done: &mut Done) -> Result<Reply<'a>> {
        let field = self.field.as_deref().map(|path| (path, find(record, path)));
        let holder = field.map_or(Some(record), |(_, found)| found.map(|(_, value)| value));
        let response = holder.and_then(|holder| Response::read(&holder));

        let own_id = match &self.id_field {
            Some(path) => find(record, path).map(|(_, id)| id),
            None => ID_KEYS.into_iter().find_map(|key| record.member(key)),
        };
        let response_id = response.as_ref().and_then(|response| response.id.as_ref());
        match (own_id, response_id) {
            (Some(id), _) => done.member(r#","id":"#, &id),
            (_, Some(id)) if self.id_field.is_none() => done.member(r#","id":"#, id),
            _ => {}
        }

        let parent = field.and_then(|(_, found)| found).map(|(parent, _)| parent);
        let beside = || FINISH_KEYS.into_iter().find_map(|key| parent?.get(key)?.as_str());
        let beside = || beside().map(FinishReason::from);
        if let Some(response) = response {
            response.reply()?;
            return Ok((response.text, response.finish.map(FinishReason::from).or_else(beside)));
        }
        let (path, found) = field.ok_or_else(|| {
            let advice = "name the member that holds the reply with --field";
            invalid(format!("the line is no provider's response; {advice}{}", keys_of(record)))
        })?;
        let (_, value) = found.ok_or_else(|| {
            invalid(format!("the line has no member {path:?}{}", keys_of(record)))
        })?;
        match value.as_str() {
            Some(text) => Ok((text.into(), beside())),
            None if value.is_null() => {
                Err(Error::new(ErrorKind::NotFound, format!("{path:?} is null")))
            }
            None => Err(invalid(format!("{path:?} is neither text nor a provider's response"))),
        }
    }
}

impl Done {
    /// The members of the command's `--report`. The value has a faster writer than serde's.
    fn report(&mut self, report: &Report<'_>) {
        self.tally.count_report(report);
        self.value.clear();
        report.value().write_json(&mut self.value);
        self.output.extend_from_slice(br#","value":"#);
        self.output.extend_from_slice(self.value.as_bytes());
        self.member(r#","complete":"#, &report.is_complete());
        self.member(r#","format":"#, &report.format().name());
        self.member(r#","span":"#, &[report.span().start, report.span().end]);
        self.member(r#","repairs":"#, &report.repairs());
    }

    fn refusal(&mut self, error: &Error) {
        self.tally.count_error(error);
        self.member(r#","error":"#, error);
    }

    fn member(&mut self, lead: &str, value: &impl Serialize) {
        self.output.extend_from_slice(lead.as_bytes());
        serde_json::to_writer(&mut self.output, value).expect("JSON that was read can be written");
    }
}

fn text_of(line: &[u8]) -> Result<&str> {
    if line.len() > MAX_REPLY_BYTES {
        let message = format!("the line is over the limit of {} MiB", MAX_REPLY_BYTES >> 20);
        return Err(Error::new(ErrorKind::Limit, message));
    }
    let text = simdutf8::compat::from_utf8(line).map_err(|error| {
        let at = error.valid_up_to();
        invalid(format!("the line is not UTF-8 (see its byte {at}); save the file as UTF-8"))
    })?;
    Ok(text.trim_ascii())
}

/// The container and the value at `path`: a key, or else keys and indexes with dots between them.
fn find<'a>(record: Value<'a>, path: &str) -> Option<(Value<'a>, Value<'a>)> {
    record.get(path).map(|value| (record, value)).or_else(|| {
        path.split('.').try_fold((record, record), |(_, parent), step| {
            Some((parent, parent.get(step).or_else(|| parent.at(step.parse().ok()?))?))
        })
    })
}

fn keys_of(record: Value<'_>) -> String {
    let keys: Vec<_> = record.members().take(12).map(|(key, _)| format!("{key:.40}")).collect();
    if keys.is_empty() { String::new() } else { format!(" (it has {})", keys.join(", ")) }
}

fn invalid(message: String) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

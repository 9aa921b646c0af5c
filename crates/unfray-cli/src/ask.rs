//! `unfray ask`.

use std::fs::File;
use std::io::{IsTerminal, Read, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use unfray::ask::{Answer, Ask, FailureKind, Update};
use unfray::merge::Format;
use unfray::provider::{Body, Image, Message, Provider};
use unfray::transcript::{self, Version};
use unfray_http::Client;

use crate::transcript::print_text;
use crate::{Failure, extract, io};

const EXAMPLES: &str = "\
The key is read from OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY.

Examples:
  unfray ask 'How does rain form?' --model smol --base-url http://127.0.0.1:8080/v1
  unfray ask - --provider anthropic --model claude-sonnet-5 --schema invoice.json < mail.txt";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// What to ask, or `-` to read it from standard input
    prompt: String,
    /// The model's name
    #[arg(long)]
    model: String,
    /// The API that the server speaks
    #[arg(long, default_value = "openai", value_parser = PossibleValuesParser::new(Provider::ALL.map(Provider::name)).try_map(|name| name.parse::<Provider>()))]
    provider: Provider,
    /// The server, as its SDK takes it; no key is needed then
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The system prompt
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    system: Option<String>,
    /// Earlier turns, as a JSON list of {"role", "content"}
    #[arg(long, value_name = "FILE")]
    history: Option<PathBuf>,
    /// A picture to show with the prompt; may be repeated
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
    /// A JSON Schema, as JSON or YAML, that the reply's data must satisfy; prints the value
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// What the reply is to be written in; json and yaml print the value as JSON
    #[arg(long, default_value = "auto", value_parser = PossibleValuesParser::new(Format::ALL.map(Format::name)).try_map(|name| name.parse::<Format>()))]
    format: Format,
    /// Also have the provider enforce the schema
    #[arg(long, requires = "schema")]
    native_schema: bool,
    /// Turn off every repair and fit
    #[arg(long)]
    strict: bool,
    /// Continue a cut reply within the model's own turn, where the model allows it
    #[arg(long)]
    prefill: bool,
    /// The sampling temperature
    #[arg(long, value_name = "T")]
    temperature: Option<f64>,
    /// More fields for each request, as a JSON object
    #[arg(long, value_name = "JSON")]
    params: Option<String>,

    /// The most tokens of output in one round
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_tokens: Option<u64>,
    /// The most rounds for one reply [default: 10]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_rounds: Option<usize>,
    /// How often to ask again for valid data [default: 2]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_reasks: Option<usize>,
    /// Start no further round once this many tokens, read and written, are spent
    #[arg(long, value_name = "N", help_heading = "Limits")]
    max_total_tokens: Option<u64>,
    /// The longest wait for a response, or for a stream's next event [default: 600]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Limits")]
    timeout: Option<Duration>,
    /// How often to send a call again that may pass later [default: 2]
    #[arg(long, value_name = "N", help_heading = "Limits")]
    retries: Option<u32>,

    /// Print the text, or one JSON line for each state of the value, as it arrives
    #[arg(long, help_heading = "Output")]
    stream: bool,
    /// Print what was received, in place of the error
    #[arg(long, help_heading = "Output")]
    partial: bool,
    /// Print the result with its rounds, seams, repairs and tokens, or the error, as one JSON object
    #[arg(long, help_heading = "Output")]
    report: bool,
    /// Append the exchange to this Markdown file as a `:::ai` block
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    transcript: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e7).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("give a number of seconds above 0")
}

pub fn run(args: Args) -> Result<(), Failure> {
    let prompt = match args.prompt.as_str() {
        "-" => io::read_text(None)?.trim_start_matches('\u{feff}').to_owned(),
        prompt => prompt.to_owned(),
    };
    let ask = args.ask(&prompt)?;
    // Found out before any tokens are paid for.
    args.transcript.as_deref().map(open_transcript).transpose()?;

    let mut live = Live::default();
    let outcome = match args.stream {
        true => args.client().stream(ask, |update| match args.report {
            true => ControlFlow::Continue(()),
            false => live.show(update),
        }),
        false => args.client().ask(ask),
    };
    let is_refused = outcome.is_err();
    let answer = outcome.unwrap_or_else(unfray::ask::AskError::into_answer);
    let recorded =
        args.transcript.as_deref().map(|path| record(path, &prompt, &args.model, &answer));
    let printed = args.print(&answer, is_refused, live);
    recorded.transpose().and(printed)
}

impl Args {
    fn ask(&self, prompt: &str) -> Result<Ask, Failure> {
        let misuse = |error: unfray::Error| Failure::Fault(error.to_string());
        if prompt.trim().is_empty() && self.image.is_empty() {
            return Err(Failure::Fault("the prompt is empty".into()));
        }
        let mut turn = Message::user(prompt);
        for path in &self.image {
            let file = std::fs::read(path).map_err(|error| unusable(path, &error))?;
            turn = turn.image(Image::from_bytes(&file).map_err(|error| unusable(path, &error))?);
        }
        let mut ask = Ask::new(&self.model)
            .messages(self.system.as_deref().map(Message::system))
            .messages(self.history.as_deref().map(read_history).transpose()?.unwrap_or_default())
            .messages([turn])
            .format(self.format)
            .temperature(self.temperature)
            .max_tokens(self.max_tokens)
            .max_rounds(self.max_rounds)
            .max_reasks(self.max_reasks)
            .max_total_tokens(self.max_total_tokens)
            .native_schema(self.native_schema)
            .strict(self.strict)
            .prefill(self.prefill)
            .partial(self.partial);
        if let Some(path) = &self.schema {
            let (schema, json) = extract::read_schema_and_json(path)?;
            ask = ask.compiled_schema(schema, json);
        }
        if let Some(params) = &self.params {
            let unusable = |error| Failure::Fault(format!("cannot use --params: {error}"));
            ask = ask.params(&Body::parse(params).map_err(unusable)?.value()).map_err(misuse)?;
        }
        ask.check().map_err(misuse)?;
        Ok(ask)
    }

    fn client(&self) -> Client {
        let mut client = Client::new(self.provider);
        client = self.base_url.iter().fold(client, Client::base_url);
        client = self.timeout.into_iter().fold(client, Client::timeout);
        self.retries.into_iter().fold(client, Client::retries)
    }

    fn print(&self, answer: &Answer, is_refused: bool, mut live: Live) -> Result<(), Failure> {
        if self.report {
            io::print(|out| {
                serde_json::to_writer(&mut *out, answer)?;
                writeln!(out)
            })?;
        } else if !is_refused {
            match answer.value() {
                Some(value) => live.print_value(value.to_string())?,
                None => live.end_with_text(&answer.text)?,
            }
        } else if let Some(failure) = live.failure {
            return Err(failure);
        }
        let Some(failure) = &answer.error else { return Ok(()) };
        let mut message = format!("{}: {}", failure.kind.name(), failure.message);
        if !is_refused {
            io::warn(&format!("partial result; {message}"));
            return Ok(());
        }
        if !self.report && !answer.text.is_empty() {
            message = format!("{message}\nThis much was received:\n{}", answer.text);
        }
        Err(match failure.kind {
            FailureKind::Provider => Failure::Fault(message),
            _ if self.report => Failure::Reported,
            _ => Failure::Refused(message),
        })
    }
}

fn unusable(path: &Path, error: &dyn std::fmt::Display) -> Failure {
    Failure::Fault(format!("cannot use {}: {error}", path.display()))
}

fn read_history(path: &Path) -> Result<Vec<Message>, Failure> {
    let text = io::read_text(Some(path))?;
    let body =
        Body::parse(text.trim_start_matches('\u{feff}')).map_err(|it| unusable(path, &it))?;
    let turns = body.value().get("messages").unwrap_or(body.value());
    if turns.members().next().is_some() {
        return Err(unusable(path, &"it must hold a list of messages"));
    }
    turns.items().map(|turn| Message::read(&turn).map_err(|it| unusable(path, &it))).collect()
}

/// The file, locked against other runs and ready for appending, and its text.
fn open_transcript(path: &Path) -> Result<(File, String), Failure> {
    let open = || {
        let mut file = File::options().read(true).append(true).create(true).open(path)?;
        // Some network file systems have no locks, and the append is one write anyway.
        _ = file.lock();
        let mut text = String::new();
        file.read_to_string(&mut text).map(|_| (file, text))
    };
    open().map_err(|error| unusable(path, &error))
}

fn record(path: &Path, prompt: &str, model: &str, answer: &Answer) -> Result<(), Failure> {
    let response = match &answer.error {
        None => answer.text.clone(),
        Some(_) if answer.text.is_empty() => return Ok(()),
        // In front, since a cut reply may leave a code block open.
        Some(failure) => format!("*Incomplete ({}).*\n\n{}", failure.kind.name(), answer.text),
    };
    let (mut file, before) = open_transcript(path)?;
    let after =
        transcript::append(&before, &Version::new(prompt.trim(), model, response.trim_end()));
    file.write_all(&after.as_bytes()[before.len()..]).map_err(|error| unusable(path, &error))
}

/// Standard output while a reply arrives. It cannot be taken back, so a reset that reaches what was
/// printed starts a new page, with a form feed.
#[derive(Default)]
struct Live {
    printed: String,
    value: String,
    failure: Option<Failure>,
}

impl Live {
    fn show(&mut self, update: Update<'_>) -> ControlFlow<()> {
        self.failure = match update.value {
            Some(value) => self.print_value(value.to_string()).err(),
            None if update.is_data => None,
            None => self.print_update(update).err(),
        };
        if self.failure.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    fn print_update(&mut self, Update { text, kept, .. }: Update<'_>) -> Result<(), Failure> {
        let same = self.printed.len().min(kept);
        // Most restarts take back a part of a line, which a file or a pipe need never see.
        let end = match std::io::stdout().is_terminal() {
            true => text.len(),
            false => text[kept..].rfind('\n').map_or(same, |at| kept + at + 1),
        };
        self.print(&text[..end], same)
    }

    /// Brings the output up to `text`, whose first `same` bytes are known to be there.
    fn print(&mut self, text: &str, same: usize) -> Result<(), Failure> {
        if !text.get(same..).is_some_and(|rest| rest.starts_with(&self.printed[same..])) {
            self.printed.clear();
            io::print(|out| out.write_all(b"\n\x0c\n"))?;
            io::warn("the model took text back, so it starts again");
        }
        let new = &text[self.printed.len()..];
        self.printed.push_str(new);
        print_text(new)
    }

    fn end_with_text(mut self, text: &str) -> Result<(), Failure> {
        self.print(text, 0)?;
        if text.ends_with('\n') { Ok(()) } else { print_text("\n") }
    }

    fn print_value(&mut self, json: String) -> Result<(), Failure> {
        if json != self.value {
            io::print(|out| writeln!(out, "{json}"))?;
            self.value = json;
        }
        Ok(())
    }
}

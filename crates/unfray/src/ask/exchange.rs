//! The loop: after each round, go on, ask again or end.

use std::mem;

use super::reply::Reply;
use super::view::{Update, View};
use super::{Answer, Ask, AskError, Failure, FailureKind, Purpose, Round, prompts, request};
use crate::merge::{Format, Merged, OpenKind, Seam};
use crate::provider::{Finish, Message, Part, Provider, Response, Usage};
use crate::{Error, ErrorKind, Extractor, FinishReason, Report, Stream, printable};

const DEFAULT_ROUNDS: usize = 10;
const DEFAULT_REASKS: usize = 2;
/// For the cap on tokens, where the provider counts none.
const BYTES_A_TOKEN: usize = 4;
const LONGEST_MESSAGE: usize = 2000;
/// How providers say that a request does not fit.
const CONTEXT_ERRORS: [&str; 6] = [
    "context length",
    "context size",
    "context window",
    "context limit",
    "prompt is too long",
    "exceeds the maximum number of tokens",
];

/// One [`Ask`] in progress. Send each [`request`](Self::request), hand back what came of it, and
/// then [`finish`](Self::finish).
#[derive(Clone, Debug)]
pub struct Exchange {
    ask: Ask,
    /// The turns after the caller's: those of a re-ask, then those of a continuation.
    correction: Vec<Message>,
    continuation: Vec<Message>,
    reply: Reply,
    view: View,
    /// The round in progress, until the exchange is over.
    round: Option<Round>,
    ending: Option<Finish>,
    refusal: Option<String>,
    spent_tokens: u64,
    secret: Secret,
    answer: Answer,
    /// Whether the caller has refused the answer's text, whose data is then no partial result.
    is_rejected: bool,
}

#[derive(Clone, Default)]
struct Secret(Vec<String>);

impl std::fmt::Debug for Secret {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("[key]")
    }
}

/// How a round ended.
#[derive(Clone, Copy)]
enum End {
    Said(Finish),
    /// A stream stopped before any finish reason.
    Broken,
    /// A provider's whole response lacks its finish reason.
    Unsaid,
    /// The caller has text alone, and no way to know.
    Plain,
}

impl Exchange {
    pub(super) fn new(mut ask: Ask) -> Self {
        let schema = ask.schema_json.as_deref();
        let instruction = prompts::instruction(ask.written_format(), schema);
        if let Some(last) = ask.messages.last_mut() {
            last.parts.extend(instruction.map(Part::Text));
        }
        Self {
            reply: Reply::new(ask.written_format()),
            view: if ask.options.stream { View::watched(ask.extractor()) } else { View::default() },
            ask,
            correction: Vec::new(),
            continuation: Vec::new(),
            round: Some(Round::default()),
            ending: None,
            refusal: None,
            spent_tokens: 0,
            secret: Secret::default(),
            answer: Answer::default(),
            is_rejected: false,
        }
    }

    /// Keeps an API key out of the provider's messages, should they repeat it.
    #[doc(hidden)]
    pub fn conceal(&mut self, key: &str) {
        // Local servers are given stand-ins such as "x", which are in many a word.
        let keys = &mut self.secret.0;
        keys.extend(Some(key.trim()).filter(|key| key.len() >= 4).map(String::from));
        // One key may be a part of another.
        keys.sort_by_key(|key| usize::MAX - key.len());
    }

    /// The JSON body of the request to send next; `None` once the exchange is over.
    pub fn request(&self) -> Option<String> {
        let purpose = self.round.as_ref()?.purpose;
        Some(request::body(&self.ask, self.messages(), purpose))
    }

    /// The model that is asked.
    pub fn model(&self) -> &str {
        &self.ask.options.model
    }

    /// Whether the requests ask for streams.
    pub fn is_streamed(&self) -> bool {
        self.ask.options.stream
    }

    /// Takes the whole response to the last request.
    pub fn receive(&mut self, response: Response<'_>) {
        // Most data is whole at once, and then needs no merger, which costs more than extraction.
        let is_whole = response.finish == Some(Finish::Stop)
            && response.reply().is_ok()
            && !self.is_at_limit(response.usage);
        if is_whole
            && self.reply.is_new()
            && !self.is_streamed()
            && let Some(extractor) = self.ask.extractor()
            && let Some(round) = self.round.take()
        {
            let (text, usage) = (response.text.into_owned(), response.usage);
            let finish_reason = response.finish_reason.map(Into::into);
            self.record(Round { text: text.clone(), finish_reason, usage, ..round });
            self.set_text(text, Vec::new());
            return self.extract(&extractor, FinishReason::Stop);
        }
        // A token limit can fall inside a character, which some servers then replace.
        let is_cut = response.finish == Some(Finish::Length);
        let spoilt = response.text.len() - response.text.trim_end_matches('\u{fffd}').len();
        let len = response.text.len() - if is_cut { spoilt } else { 0 };
        if self.absorb(&response, len) {
            self.end_round(self.ending.map_or(End::Unsaid, End::Said));
        }
    }

    /// Takes the next event of a stream, and tells whether to read on. If not, the round has ended.
    pub fn feed(&mut self, event: Response<'_>) -> bool {
        self.absorb(&event, event.text.len())
    }

    /// Ends a stream. Without a finish reason among its events, the reply is cut.
    pub fn end_stream(&mut self) {
        if !self.has_received() {
            return self.fail("the stream ended before any of the reply");
        }
        self.end_round(self.ending.map_or(End::Broken, End::Said));
    }

    /// Ends a round whose text was [fed](Self::feed) by a source that never gives finish reasons.
    pub fn end_text(&mut self) {
        self.end_round(self.ending.map_or(End::Plain, End::Said));
    }

    /// Whether this round has brought text or a finish reason, so that it must not be sent again.
    pub fn has_received(&self) -> bool {
        let has_text = self.round.as_ref().is_some_and(|round| !round.text.is_empty());
        has_text || self.ending.is_some() || self.refusal.is_some()
    }

    /// Ends a stream whose connection dropped or stalled. What it brought is continued.
    pub fn interrupt(&mut self, why: &str) {
        if !self.has_received() {
            return self.fail(why);
        }
        let why = self.harmless(why);
        if let Some(round) = &mut self.round {
            round.error = Some(why);
        }
        self.end_stream();
    }

    /// Ends the exchange because the call failed.
    pub fn fail(&mut self, why: &str) {
        let lower = why.to_lowercase();
        let is_full = CONTEXT_ERRORS.iter().any(|words| lower.contains(words));
        let kind = if is_full { FailureKind::ContextFull } else { FailureKind::Provider };
        // Shortened last, or a part of the key could stay.
        let mut message = self.harmless(why);
        message.truncate(message.floor_char_boundary(LONGEST_MESSAGE));
        self.abandon(Failure { kind, message });
    }

    /// What a watcher has not been shown yet, if the requests ask for streams.
    pub fn update(&mut self) -> Option<Update<'_>> {
        self.view.update()
    }

    /// The stream behind the updates' values, for its edits. Each reset brings a new one.
    #[doc(hidden)]
    pub fn live(&mut self) -> Option<&mut Stream> {
        self.view.stream()
    }

    /// What reads the data out of a reply, if data is wanted.
    #[doc(hidden)]
    pub fn extractor(&self) -> Option<Extractor> {
        self.ask.extractor()
    }

    /// The whole answer, once there is one. The caller may still [`reject`](Self::reject) it.
    pub fn answer(&self) -> Option<&Answer> {
        (self.round.is_none() && self.answer.is_complete()).then_some(&self.answer)
    }

    /// Refuses the [`answer`](Self::answer) for a reason of the caller's, which the model is told.
    pub fn reject(&mut self, why: &str) {
        if self.answer().is_some() {
            (self.answer.report, self.is_rejected) = (None, true);
            self.reask(Error::new(ErrorKind::Invalid, self.harmless(why)));
        }
    }

    /// The result.
    ///
    /// # Errors
    ///
    /// If there is no whole, valid answer. With `partial`, only if nothing was received at all.
    pub fn finish(mut self) -> Result<Answer, AskError> {
        self.fail("the exchange was ended before its reply");
        let is_wanted = self.ask.options.partial && !self.answer.text.is_empty();
        match self.answer.error.clone() {
            Some(failure) if !is_wanted => Err(AskError::new(failure, self.answer)),
            _ => Ok(self.answer),
        }
    }

    fn messages(&self) -> impl Iterator<Item = &Message> {
        self.ask.messages.iter().chain(&self.correction).chain(&self.continuation)
    }

    /// `text` without the keys that were given to [`Self::conceal`], and without control characters.
    #[doc(hidden)]
    pub fn harmless(&self, text: &str) -> String {
        self.secret.0.iter().fold(printable(text), |text, key| text.replace(key, "[key]"))
    }

    /// Adds `piece` to the round, with `len` bytes of its text going to the reply.
    fn absorb(&mut self, piece: &Response<'_>, len: usize) -> bool {
        let Some(round) = &mut self.round else { return false };
        round.text.push_str(&piece.text);
        // Streams give running totals.
        round.usage.input_tokens = round.usage.input_tokens.max(piece.usage.input_tokens);
        round.usage.output_tokens = round.usage.output_tokens.max(piece.usage.output_tokens);
        if piece.finish.is_some() {
            round.finish_reason = piece.finish_reason.as_deref().map(Into::into);
            self.ending = piece.finish;
        }
        if let Some(words) = &piece.refusal {
            self.refusal.get_or_insert_default().push_str(words);
        }
        if let Err(limit) = self.reply.feed(&piece.text[..len], &mut self.view) {
            self.abandon(limit.into());
        } else if let Some(error) = &piece.error {
            self.fail(error);
        }
        self.round.is_some()
    }

    fn abandon(&mut self, failure: Failure) {
        if let Some(round) = self.round.take() {
            self.answer.rounds.push(Round { error: Some(failure.message.clone()), ..round });
            // Past the size limit the reply keeps what it has.
            _ = self.reply.end_round(&mut self.view);
            self.give_up(failure.kind, failure.message);
        }
    }

    fn end_round(&mut self, end: End) {
        let Some(round) = self.round.take() else { return };
        let end = self.corrected(end, &round);
        let reason = round.finish_reason.clone().unwrap_or_default();
        self.record(round);
        self.ending = None;
        let grew = match self.reply.end_round(&mut self.view) {
            Ok(grew) => grew,
            Err(limit) => return self.give_up(FailureKind::Reply(limit.kind()), limit.to_string()),
        };
        let (kind, message) = match end {
            End::Said(Finish::Stop) | End::Plain => return self.judge(end, grew),
            End::Said(Finish::Length) | End::Broken => return self.go_on(grew),
            End::Said(Finish::Refusal) => {
                let words = self.refusal.take().map(|words| format!(": {words}"));
                (FailureKind::Refusal, format!("the model refused{}", words.unwrap_or_default()))
            }
            End::Said(Finish::Filter) => (
                FailureKind::ContentFilter,
                format!("a content filter stopped the reply ({reason})"),
            ),
            End::Said(Finish::ContextFull) => {
                (FailureKind::ContextFull, "the reply filled the model's context window".into())
            }
            End::Said(Finish::Aborted | Finish::Other) => (
                FailureKind::UnknownFinish,
                format!("the reply ended with {reason:?}, which is neither a stop nor a cut"),
            ),
            End::Unsaid => (
                FailureKind::UnknownFinish,
                "the response gives no finish reason, so the reply may be cut".into(),
            ),
        };
        self.give_up(kind, message);
    }

    /// How the round really ended, where its finish reason misleads.
    fn corrected(&self, end: End, round: &Round) -> End {
        match end {
            _ if self.refusal.is_some() => End::Said(Finish::Refusal),
            End::Said(Finish::Stop) if self.is_at_limit(round.usage) => End::Said(Finish::Length),
            _ => end,
        }
    }

    /// llama.cpp calls a cut response completed, and only the count shows the cut.
    fn is_at_limit(&self, usage: Usage) -> bool {
        let options = &self.ask.options;
        options.provider == Provider::OpenAiResponses
            && options.max_tokens.is_some_and(|most| usage.output_tokens == Some(most))
    }

    fn record(&mut self, round: Round) {
        if self.ask.options.max_total_tokens.is_some() {
            let guess = |bytes: usize| bytes.div_ceil(BYTES_A_TOKEN) as u64;
            let sent = || guess(self.messages().map(|message| message.text().len()).sum());
            let input = round.usage.input_tokens.unwrap_or_else(sent);
            let output = round.usage.output_tokens.unwrap_or_else(|| guess(round.text.len()));
            self.spent_tokens = self.spent_tokens.saturating_add(input).saturating_add(output);
        }
        self.answer.rounds.push(round);
    }

    /// Says so if the cap on tokens forbids another round.
    fn over_budget(&self) -> Option<String> {
        let cap = self.ask.options.max_total_tokens.filter(|&cap| self.spent_tokens >= cap)?;
        Some(format!("{} tokens are spent, and the cap is {cap}", self.spent_tokens))
    }

    /// After a cut.
    fn go_on(&mut self, grew: bool) {
        let rounds = self.reply.rounds;
        let obstacle = if !grew && rounds == 1 {
            Some(
                "the reply was cut before it had any text; reasoning may have used up its tokens"
                    .into(),
            )
        } else if !grew {
            Some(format!("the reply is cut, and round {rounds} added nothing"))
        } else if rounds >= self.ask.options.max_rounds.unwrap_or(DEFAULT_ROUNDS) {
            Some(format!("the reply is still cut after round {rounds}, the last that is allowed"))
        } else {
            self.over_budget().map(|spent| format!("the reply is still cut, but {spent}"))
        };
        if let Some(message) = obstacle {
            return self.give_up(FailureKind::Reply(ErrorKind::Truncated), message);
        }
        self.continuation = if self.ask.options.prefill {
            vec![Message::assistant(self.reply.prefill())]
        } else {
            let open = self.reply.open();
            let turn = prompts::continuation(self.reply.text(), &open, self.ask.written_format());
            vec![Message::assistant(self.reply.text()), Message::user(turn)]
        };
        self.round = Some(Round { purpose: Purpose::Continue, ..Round::default() });
    }

    /// After the model has stopped by itself.
    fn judge(&mut self, end: End, grew: bool) {
        let rounds = self.reply.rounds;
        let merged = self.close_reply();
        let truncated = FailureKind::Reply(ErrorKind::Truncated);
        let extractor = self.ask.extractor();
        if rounds > 1 && !grew && !merged.is_complete() {
            let message = format!("the reply is cut, and round {rounds} added nothing");
            return self.conclude(truncated, message);
        }
        let is_data = extractor.is_some() || self.ask.options.format == Format::Csv;
        if is_data && let Err(error) = merged.check_numbers() {
            return self.reask(error);
        }
        let Some(extractor) = extractor else {
            let is_open = |kind| merged.open().iter().any(|open| open.kind == kind);
            let blocks = [
                OpenKind::Reasoning,
                OpenKind::CodeBlock,
                OpenKind::JsonObject,
                OpenKind::JsonArray,
            ];
            if merged.reply().trim().is_empty() {
                self.conclude(FailureKind::Reply(ErrorKind::NotFound), "the reply is empty".into());
            } else if matches!(end, End::Plain) && blocks.into_iter().any(is_open) {
                let message = "the reply ends inside a block, and came without a finish reason";
                self.conclude(truncated, message.into());
            }
            return;
        };
        // A model that stops in a continuation may just have lost its place, so only in the first
        // round does a stop show missing closers to be a slip.
        let stopped = rounds == 1 && !matches!(end, End::Plain);
        let finish = if stopped { FinishReason::Stop } else { FinishReason::Unknown };
        self.extract(&extractor, finish);
    }

    fn extract(&mut self, extractor: &Extractor, finish: FinishReason) {
        match extractor.report_with(&self.answer.text, finish) {
            Ok(report) => self.answer.report = Some(report.into_owned()),
            Err(error) => self.reask(error),
        }
    }

    fn reask(&mut self, error: Error) {
        let message = self.harmless(error.message());
        let rounds = &mut self.answer.rounds;
        if let Some(last) = rounds.last_mut() {
            last.error = Some(message);
        }
        let reasks = rounds.iter().filter(|round| round.purpose == Purpose::Reask).count();
        let most = self.ask.options.max_reasks.unwrap_or(DEFAULT_REASKS);
        let kind = FailureKind::Reply(error.kind());
        if reasks >= most || error.kind() == ErrorKind::Limit {
            return self.conclude(kind, error.to_string());
        }
        if let Some(spent) = self.over_budget() {
            return self.conclude(kind, format!("{error}; not asked again, as {spent}"));
        }
        // Providers refuse an empty turn.
        let said = Some(&self.answer.text).filter(|text| !text.trim().is_empty());
        let turn = Message::user(prompts::correction(&error, self.ask.written_format()));
        self.correction = said.map(Message::assistant).into_iter().chain([turn]).collect();
        self.continuation.clear();
        self.view.truncate(0);
        self.round = Some(Round { purpose: Purpose::Reask, ..Round::default() });
    }

    /// Makes the reply so far the answer's text, and begins another.
    fn close_reply(&mut self) -> Merged {
        let next = Reply::new(self.ask.written_format());
        let merged = mem::replace(&mut self.reply, next).finish(&mut self.view);
        // Seams count from the start of the merged text, which for data lies within the reply.
        let is_csv = self.ask.options.format == Format::Csv;
        let text = if is_csv { merged.text() } else { merged.reply() };
        let start = merged.text().as_ptr().addr() - text.as_ptr().addr();
        let mut seams = merged.seams().to_vec();
        seams.iter_mut().for_each(|seam| seam.offset += start);
        self.set_text(text.into(), seams);
        merged
    }

    fn set_text(&mut self, text: String, seams: Vec<Seam>) {
        (self.answer.text, self.answer.seams, self.is_rejected) = (text, seams, false);
    }

    /// Ends the exchange in the middle of a reply. If that is empty, the one before it stays.
    fn give_up(&mut self, kind: FailureKind, message: String) {
        if !self.reply.text().is_empty() {
            self.close_reply();
        }
        self.conclude(kind, message);
    }

    fn conclude(&mut self, kind: FailureKind, message: String) {
        let extractor = self.ask.extractor().map(|extractor| extractor.partial(true));
        let report =
            extractor.and_then(|it| it.report_with(&self.answer.text, FinishReason::Length).ok());
        self.answer.report = report.filter(|_| !self.is_rejected).map(Report::into_owned);
        self.answer.error = Some(Failure { kind, message: self.harmless(&message) });
    }
}

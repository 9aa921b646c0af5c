//! The result of a merge, and what was done at each seam.

use std::ops::Range;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Format, Open, OpenKind, words};
use crate::{Error, ErrorKind, Extractor, FinishReason, Report, Result};

/// Why the chunks at a seam were joined as they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Rule {
    /// The chunks were concatenated.
    Plain,
    /// The continuation repeats the end of the text.
    RepeatedTail,
    /// The continuation starts a line, row, item, element or sentence again.
    Restart,
    /// The continuation starts the whole reply again.
    FullRestart,
    /// The continuation opens the code block again.
    ReopenedFence,
    /// The continuation opens a JSON container, or a YAML mapping, again.
    ReopenedContainer,
    /// The continuation repeats the header of the open table or CSV.
    RepeatedHeader,
    /// The continuation repeats the heading of an open section.
    RepeatedHeading,
    /// The continuation starts with an apology or an announcement.
    Chatter,
    /// The continuation starts with a reasoning block.
    Reasoning,
    /// The continuation starts with an ellipsis.
    Ellipsis,
    /// The text ended with a note such as "(to be continued)".
    Trailer,
    /// The line break between two whole rows or items, or the comma between two elements, was lost.
    LostSeparator,
}

impl Rule {
    /// The name that reports use, such as `repeated-tail`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::RepeatedTail => "repeated-tail",
            Self::Restart => "restart",
            Self::FullRestart => "full-restart",
            Self::ReopenedFence => "reopened-fence",
            Self::ReopenedContainer => "reopened-container",
            Self::RepeatedHeader => "repeated-header",
            Self::RepeatedHeading => "repeated-heading",
            Self::Chatter => "chatter",
            Self::Reasoning => "reasoning",
            Self::Ellipsis => "ellipsis",
            Self::Trailer => "trailer",
            Self::LostSeparator => "lost-separator",
        }
    }
}

/// The place where one chunk meets the text before it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seam {
    /// The index of the chunk that starts here.
    pub chunk: usize,
    /// The byte of the merged text at which that chunk's part starts.
    pub offset: usize,
    /// The rule that settled the join: the last of `rules`, or [`Rule::Plain`].
    pub rule: Rule,
    /// Every rule that changed something, in order.
    pub rules: Vec<Rule>,
    /// What was taken off the end of the text, followed by what was dropped from the chunk.
    pub removed: String,
    /// The separator that was put in, followed by any closing fence that was rewritten.
    pub inserted: String,
    /// Whether the seam has another likely reading, so that the text may be wrong here.
    pub doubtful: bool,
}

/// A merged reply. It serialises as the report of `unfray merge --report`, less the value.
#[derive(Clone, Debug)]
pub struct Merged {
    pub(super) reply: String,
    pub(super) span: Range<usize>,
    pub(super) format: Format,
    pub(super) open: Vec<Open>,
    /// Whether something other than what is open shows that the text is not whole.
    pub(super) lacks_more: bool,
    /// Whether the data came in pieces that could not be joined.
    pub(super) in_pieces: bool,
    pub(super) finish: FinishReason,
    pub(super) chunk_sizes: Vec<usize>,
    pub(super) seams: Vec<Seam>,
}

impl Merged {
    /// The merged text: the data alone if a data format was asked for, or else the whole reply.
    pub fn text(&self) -> &str {
        &self.reply[self.span.clone()]
    }

    /// The whole merged reply, with any fence and prose around the data.
    pub fn reply(&self) -> &str {
        &self.reply
    }

    /// Where the text lies in the reply.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// The format that was given or detected; never [`Format::Auto`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// Whether the text is there and nothing shows it to be unfinished.
    pub fn is_complete(&self) -> bool {
        self.open.is_empty() && !self.lacks_more && self.finish != FinishReason::Length
    }

    /// Takes account of how the provider says that the last chunk ended. A reply that was cut is
    /// never complete, and one that the model ended may lack a full stop.
    #[must_use]
    pub fn with_finish_reason(mut self, finish: FinishReason) -> Self {
        self.open.retain(|open| finish != FinishReason::Stop || open.kind != OpenKind::Sentence);
        Self { finish, ..self }
    }

    /// Whether the format is JSON or YAML, so that [`extract`](Self::extract) should find a value.
    pub fn has_value(&self) -> bool {
        self.format.notation().is_some()
    }

    /// The value, repaired, fitted and validated by `extractor`. Its spans are in
    /// [`reply`](Self::reply).
    ///
    /// # Errors
    ///
    /// As for [`Extractor::report`]. Data that is unfinished is [`ErrorKind::Truncated`],
    /// unless the finish reason says that the model stopped by itself. A number that a doubtful
    /// seam runs through is [`ErrorKind::Invalid`].
    pub fn extract(&self, extractor: &Extractor) -> Result<Report<'_>> {
        if self.in_pieces {
            let message = "the data came in separate pieces that could not be joined";
            return Err(Error::new(ErrorKind::Invalid, message));
        }
        self.check_numbers()?;
        let is_cut = self.open.iter().any(|open| open.kind != OpenKind::Sentence);
        let finish = match self.finish {
            FinishReason::Unknown if is_cut => FinishReason::Length,
            finish => finish,
        };
        // A fence after unfinished data would pass for a sign that it is whole.
        let text = if is_cut { &self.reply[..self.span.end] } else { self.reply() };
        match self.format.notation() {
            Some(notation) => extractor.clone().format(notation).report_with(text, finish),
            None => extractor.report_with(text, finish),
        }
    }

    /// Refuses digits that meet at a doubtful seam, where chatter or a fence stood between them.
    pub(crate) fn check_numbers(&self) -> Result<()> {
        let may_glue = |seam: &&Seam| {
            seam.doubtful
                && !matches!(seam.rule, Rule::Plain | Rule::Restart)
                && seam.inserted.is_empty()
        };
        for seam in self.seams.iter().filter(may_glue) {
            let (before, after) = self.text().split_at(seam.offset);
            let old = words::tail(before, 64).trim_end().rsplit(|c: char| !c.is_ascii_digit());
            let new = words::head(after, 20).split(|c: char| !c.is_ascii_digit() && c != '-');
            if let Some((old, new)) = old.zip(new).next()
                && !(old.is_empty() || new.is_empty())
            {
                let message =
                    format!("the data was continued inside {old}{new}, which may be two numbers");
                return Err(Error::new(ErrorKind::Invalid, message));
            }
        }
        Ok(())
    }

    /// What is unfinished at the end of the text, outermost first.
    pub fn open(&self) -> &[Open] {
        &self.open
    }

    /// The length in bytes of each chunk, empty ones included.
    pub fn chunk_sizes(&self) -> &[usize] {
        &self.chunk_sizes
    }

    /// One seam for each chunk with text in it, after the first.
    pub fn seams(&self) -> &[Seam] {
        &self.seams
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl Serialize for Open {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("kind", self.kind.name())?;
        map.serialize_entry("offset", &self.offset)?;
        map.end()
    }
}

impl Serialize for Seam {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("chunk", &self.chunk)?;
        map.serialize_entry("offset", &self.offset)?;
        map.serialize_entry("rule", &self.rule)?;
        map.serialize_entry("rules", &self.rules)?;
        map.serialize_entry("removed", &self.removed)?;
        map.serialize_entry("inserted", &self.inserted)?;
        map.serialize_entry("doubtful", &self.doubtful)?;
        map.end()
    }
}

impl Serialize for Merged {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("text", self.text())?;
        map.serialize_entry("complete", &self.is_complete())?;
        map.serialize_entry("format", self.format.name())?;
        map.serialize_entry("open", &self.open)?;
        map.serialize_entry("chunks", &self.chunk_sizes.len())?;
        map.serialize_entry("chunk_sizes", &self.chunk_sizes)?;
        map.serialize_entry("seams", &self.seams)?;
        map.end()
    }
}

//! What came of asking.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::merge::Seam;
use crate::provider::Usage;
use crate::{Error, ErrorKind, Repair, Report, Value};

/// A reply, and how it was come by. It serialises as the report of `unfray ask --report`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Answer {
    /// The last reply, merged.
    pub text: String,
    /// The data in it, if data was asked for.
    pub report: Option<Report<'static>>,
    /// Every call to the model, in order.
    pub rounds: Vec<Round>,
    /// Where the rounds of the last reply meet in `text`.
    pub seams: Vec<Seam>,
    /// Why the answer is not whole. Only `partial` returns such an answer.
    pub error: Option<Failure>,
}

/// One call to the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Round {
    /// Why the call was made.
    pub purpose: Purpose,
    /// The text as it was received.
    pub text: String,
    /// How it ended, in the provider's word.
    pub finish_reason: Option<String>,
    /// The tokens that the provider counted.
    pub usage: Usage,
    /// What broke the call off, or what was wrong with the data that it completed.
    pub error: Option<String>,
}

/// Why a [`Round`] was made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Purpose {
    /// To put the question.
    #[default]
    Ask,
    /// To have a cut reply continued.
    Continue,
    /// To have invalid data corrected.
    Reask,
}

/// Why asking ended without a whole answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    /// The cause, to branch on.
    pub kind: FailureKind,
    /// The cause, with the provider's words if there are any.
    pub message: String,
}

/// The kinds of [`Failure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// The reply is still cut, or its data was refused, and no more rounds may be made.
    Reply(ErrorKind),
    /// The model declined.
    Refusal,
    /// A content filter stopped the reply.
    ContentFilter,
    /// The conversation no longer fits in the model's context.
    ContextFull,
    /// The reply ended for a reason that is neither a stop nor a cut, or for none.
    UnknownFinish,
    /// The call itself failed.
    Provider,
}

impl Purpose {
    /// `ask`, `continue` or `reask`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ask => "ask",
            Self::Continue => "continue",
            Self::Reask => "reask",
        }
    }
}

impl FailureKind {
    /// The name that reports use, such as `truncated` or `content_filter`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Reply(kind) => kind.name(),
            Self::Refusal => "refusal",
            Self::ContentFilter => "content_filter",
            Self::ContextFull => "context_full",
            Self::UnknownFinish => "unknown_finish",
            Self::Provider => "provider",
        }
    }
}

impl Answer {
    /// The data, if data was asked for. Unless the answer is complete it may be cut and invalid.
    pub fn value(&self) -> Option<Value<'_>> {
        self.report.as_ref().map(Report::value)
    }

    /// The data as a `T`.
    ///
    /// # Errors
    ///
    /// If there is no data, or it is no `T`.
    pub fn deserialize<T: DeserializeOwned>(&self) -> crate::Result<T> {
        let none = || Error::new(ErrorKind::NotFound, "the answer has no data; give a schema");
        self.value().ok_or_else(none)?.build().map_err(|fault| fault.to_error(&self.text))
    }

    /// Whether the reply is whole, and its data valid.
    pub fn is_complete(&self) -> bool {
        self.error.is_none()
    }

    /// The repairs that the data needed. Their spans are in `text`.
    pub fn repairs(&self) -> &[Repair] {
        self.report.as_ref().map_or(&[], Report::repairs)
    }

    /// The tokens of all rounds.
    pub fn usage(&self) -> Usage {
        let mut total = Usage::default();
        self.rounds.iter().for_each(|round| total += round.usage);
        total
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(serde::Serialize)]
        struct Refused<'a> {
            kind: &'a str,
            message: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            partial: Option<Value<'a>>,
        }
        let mut map = serializer.serialize_map(None)?;
        match (&self.error, self.value()) {
            (Some(Failure { kind, message }), partial) => {
                map.serialize_entry("error", &Refused { kind: kind.name(), message, partial })?;
            }
            (None, Some(value)) => map.serialize_entry("value", &value)?,
            (None, None) => {}
        }
        map.serialize_entry("text", &self.text)?;
        map.serialize_entry("complete", &self.is_complete())?;
        map.serialize_entry("repairs", self.repairs())?;
        map.serialize_entry("seams", &self.seams)?;
        map.serialize_entry("rounds", &self.rounds)?;
        map.serialize_entry("usage", &self.usage())?;
        map.end()
    }
}

/// A failure, with all that was received.
#[derive(Clone, Debug)]
pub struct AskError(Box<(Failure, Answer)>);

impl AskError {
    pub(super) fn new(failure: Failure, answer: Answer) -> Self {
        Self(Box::new((failure, answer)))
    }

    /// Why there is no whole answer.
    pub fn kind(&self) -> FailureKind {
        self.0.0.kind
    }

    /// All that was received.
    pub fn answer(&self) -> &Answer {
        &self.0.1
    }

    /// As [`Self::answer`], owned.
    pub fn into_answer(self) -> Answer {
        self.0.1
    }
}

/// An error from before the first round.
impl From<Error> for AskError {
    fn from(error: Error) -> Self {
        let failure = Failure::from(error);
        Self::new(failure.clone(), Answer { error: Some(failure), ..Answer::default() })
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { kind: FailureKind::Reply(error.kind()), message: error.to_string() }
    }
}

impl fmt::Display for AskError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0.message)
    }
}

impl std::error::Error for AskError {}

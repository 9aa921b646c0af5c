//! What a caller may say about a reply.

use std::str::FromStr;

use crate::{Error, ErrorKind};

/// The notation of the data.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// JSON anywhere; YAML in a `yaml` fence, or where the schema's keys show it.
    #[default]
    Auto,
    /// JSON alone.
    Json,
    /// YAML, fenced or not.
    Yaml,
}

impl Format {
    /// `auto`, `json` or `yaml`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Json => "json",
            Self::Yaml => "yaml",
        }
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        [Self::Auto, Self::Json, Self::Yaml]
            .into_iter()
            .find(|format| format.name() == name)
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::Invalid,
                    format!(
                        "the format must be auto, json or yaml, not {}",
                        crate::error::excerpt(name)
                    ),
                )
            })
    }
}

/// What the provider says of how a reply ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FinishReason {
    /// Nothing that helps: the text alone must show whether it was cut.
    #[default]
    Unknown,
    /// The model stopped by itself, so missing closers are slips to repair.
    Stop,
    /// Something else stopped it: a token limit, a full context or a filter.
    Length,
}

impl FinishReason {
    /// `unknown`, `stop` or `length`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Stop => "stop",
            Self::Length => "length",
        }
    }
}

/// Reads any provider's name for a finish reason, in any case. An unknown name never counts as a stop.
impl From<&str> for FinishReason {
    fn from(name: &str) -> Self {
        crate::provider::Finish::from(name).into()
    }
}

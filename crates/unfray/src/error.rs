//! The one error type.

use std::fmt;
use std::ops::Range;

/// The result of anything that can refuse its input.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The reply ends inside its value, or the model left data out.
    Truncated,
    /// The reply holds no data.
    NotFound,
    /// The data has no single reading, or does not satisfy the schema.
    Invalid,
    /// The input is past a limit on size, nesting or alias expansion.
    Limit,
}

impl ErrorKind {
    /// The name that reports use, such as `not_found`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Truncated => "truncated",
            Self::NotFound => "not_found",
            Self::Invalid => "invalid",
            Self::Limit => "limit",
        }
    }
}

/// A refusal, worded so that a person can act on it and a model can be asked again with it.
#[derive(Clone, Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    message: String,
    span: Option<Range<usize>>,
}

impl Error {
    /// An error that points at no place in the input.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), span: None }))
    }

    /// Why the input was refused.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What is wrong, and where.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The bytes of the input that are at fault.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

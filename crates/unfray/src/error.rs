//! The one error type.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use crate::{Document, Value};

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
    partial: Option<Document>,
}

impl Error {
    /// An error that points at no place in the input.
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), span: None, partial: None }))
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

    /// What a truncated reply holds so far. It is fitted to the schema but not validated.
    pub fn partial(&self) -> Option<Value<'_>> {
        self.0.partial.as_ref().map(Document::value)
    }

    pub(crate) fn with_partial(mut self, partial: Value<'_>) -> Self {
        self.0.partial = Some(partial.to_document());
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}

/// An error in the making. Most belong to losing candidates, so lines are counted only on request.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub kind: ErrorKind,
    pub span: Range<usize>,
    pub what: Cow<'static, str>,
}

impl Fault {
    #[cold]
    pub fn new(
        kind: ErrorKind,
        span: Range<usize>,
        what: impl Into<Cow<'static, str>>,
    ) -> Box<Self> {
        Box::new(Self { kind, span, what: what.into() })
    }

    pub fn invalid(span: Range<usize>, what: impl Into<Cow<'static, str>>) -> Box<Self> {
        Self::new(ErrorKind::Invalid, span, what)
    }

    /// The error, placed by line and column in `text`.
    #[cold]
    pub fn to_error(&self, text: &str) -> Error {
        let span =
            text.floor_char_boundary(self.span.start)..text.ceil_char_boundary(self.span.end);
        let before = &text[..span.start];
        let line = memchr::memchr_iter(b'\n', before.as_bytes()).count() + 1;
        let column = before[crate::text::line_start(before, before.len())..].chars().count() + 1;
        let mut error =
            Error::new(self.kind, format!("{} (line {line}, column {column})", self.what));
        error.0.span = Some(span);
        error
    }
}

/// The start of `text`, in quotes and on one line, for a message.
pub(crate) fn excerpt(text: &str) -> String {
    let shown = &text[..text.floor_char_boundary(48)];
    let mut quoted = String::new();
    crate::tape::write_string(shown, &mut quoted);
    if shown.len() < text.len() {
        quoted.insert(quoted.len() - 1, '…');
    }
    quoted
}

//! A value, and how it was come by.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::spare::Lent;
use crate::{Error, Format, Repair, Value};

/// What [`Extractor::report`](crate::Extractor::report) found. It serialises as the command's `--report`.
#[derive(Clone)]
pub struct Report<'a> {
    pub(super) reply: Cow<'a, str>,
    pub(crate) tape: Lent,
    pub(crate) root: usize,
    pub(super) span: Range<usize>,
    pub(super) format: Format,
    pub(super) complete: bool,
}

impl Report<'_> {
    /// The data.
    pub fn value(&self) -> Value<'_> {
        self.tape.value(&self.reply, self.root)
    }

    /// Whether the value is whole, and so validated. Only `partial` lets one through that is not.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// [`Format::Json`] or [`Format::Yaml`].
    pub fn format(&self) -> Format {
        self.format
    }

    /// The bytes of the reply that hold the value.
    pub fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Every repair and fit, in the reply's order.
    pub fn repairs(&self) -> &[Repair] {
        &self.tape.repairs
    }

    /// The text that the spans refer to.
    pub fn reply(&self) -> &str {
        &self.reply
    }

    /// The same report with its own copy of the reply.
    pub fn into_owned(self) -> Report<'static> {
        Report { reply: Cow::Owned(self.reply.into_owned()), ..self }
    }
}

impl fmt::Debug for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Report")
            .field("value", &self.value())
            .field("repairs", &self.repairs())
            .finish_non_exhaustive()
    }
}

impl Serialize for Report<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(5))?;
        fields.serialize_entry("value", &self.value())?;
        fields.serialize_entry("complete", &self.complete)?;
        fields.serialize_entry("format", self.format.name())?;
        fields.serialize_entry("span", &[self.span.start, self.span.end])?;
        fields.serialize_entry("repairs", self.repairs())?;
        fields.end()
    }
}

/// As the `error` of the command's `--report`.
impl Serialize for Error {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry("kind", self.kind().name())?;
        fields.serialize_entry("message", self.message())?;
        if let Some(span) = self.span() {
            fields.serialize_entry("span", &[span.start, span.end])?;
        }
        if let Some(partial) = self.partial() {
            fields.serialize_entry("partial", &partial)?;
        }
        fields.end()
    }
}

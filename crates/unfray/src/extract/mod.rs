//! From a reply to its data: locate, choose, fit, validate and report.

mod all;
mod choose;
mod confirm;
mod decoy;
mod options;
mod refusal;
mod report;
mod spare;
mod standing;
mod verdict;

use std::cell::Cell;

use serde::de::DeserializeOwned;

pub use options::{FinishReason, Format};
pub use report::Report;
pub(crate) use verdict::Verdict;

use crate::error::Fault;
use crate::locate::{Locator, Search};
use crate::schema::shape::Guide;
use crate::schema::{Validate, Wanted};
use crate::text::{self, Input, Stop};
use crate::{Error, ErrorKind, MAX_REPLY_BYTES, Result, Schema, Value};

/// The `T` that `reply` holds, as JSON or YAML, repaired and fitted to `T`'s fields.
///
/// ```
/// #[derive(serde::Deserialize)]
/// struct Invoice { number: String, total: f64 }
///
/// let invoice: Invoice = unfray::extract("Sure! {Number: 'A-7', total: '12.50',}")?;
/// assert_eq!((invoice.number.as_str(), invoice.total), ("A-7", 12.5));
/// # Ok::<(), unfray::Error>(())
/// ```
///
/// # Errors
///
/// If the reply is cut, holds no data, has no single reading or holds no `T`. See [`ErrorKind`].
#[cfg(feature = "fit")]
pub fn extract<T: DeserializeOwned + 'static>(reply: &str) -> Result<T> {
    Extractor::new().extract(reply)
}

/// Extraction with a schema and options that are set once. Cheap to clone and to share between threads.
///
/// ```
/// let extractor = unfray::Extractor::new().partial(true);
/// let report = extractor.report(r#"{"steps": ["wash", "dr"#)?;
/// assert_eq!(report.value().to_string(), r#"{"steps":["wash","dr"]}"#);
/// assert!(!report.is_complete());
/// # Ok::<(), unfray::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Extractor {
    schema: Option<Schema>,
    format: Format,
    partial: bool,
    strict: bool,
    all: bool,
}

impl Extractor {
    /// An extractor of any JSON or fenced YAML.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses, fits and validates by `schema`.
    pub fn schema(self, schema: impl Into<Option<Schema>>) -> Self {
        Self { schema: schema.into(), ..self }
    }

    /// Looks for this notation alone.
    pub fn format(self, format: Format) -> Self {
        Self { format, ..self }
    }

    /// Returns what a truncated reply holds, fitted but not validated, in place of the error.
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }

    /// Turns off every repair and fit. The data is still found among prose.
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Returns a list of every candidate that satisfies the schema, as for several tool calls.
    pub fn all(self, all: bool) -> Self {
        Self { all, ..self }
    }

    /// The data in `reply` as a `T`. Without a schema, `T`'s fields serve as one.
    ///
    /// # Errors
    ///
    /// As for [`extract`].
    #[cfg(feature = "fit")]
    pub fn extract<T: DeserializeOwned + 'static>(&self, reply: &str) -> Result<T> {
        self.extract_with(reply, FinishReason::Unknown)
    }

    /// As [`Self::extract`], for a reply whose provider says how it ended.
    ///
    /// ```
    /// let extractor = unfray::Extractor::new();
    /// assert_eq!(extractor.extract_with::<Vec<u8>>("[1, 2", "end_turn".into())?, [1, 2]);
    /// assert!(extractor.extract_with::<Vec<u8>>("[1, 2", "max_tokens".into()).is_err());
    /// # Ok::<(), unfray::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`extract`].
    #[cfg(feature = "fit")]
    pub fn extract_with<T: DeserializeOwned + 'static>(
        &self,
        reply: &str,
        finish: FinishReason,
    ) -> Result<T> {
        let traced = Schema::of::<T>();
        let builder = Builder {
            built: Cell::new(None),
            accepted: Cell::new(0),
            inner: traced.wanted().validator,
        };
        let own = Wanted { validator: &builder, ..traced.wanted() };
        let wanted = self.wanted().or((!own.guide.is_any() && !self.all).then_some(own));
        let report = self.report_for(reply, finish, wanted)?;
        match builder.built.take().filter(|_| builder.accepted.get() == 1 && report.is_complete()) {
            Some(built) => Ok(built),
            None => report.value().build().map_err(|fault| fault.to_error(reply)),
        }
    }

    /// The data in `reply`, with its place and its repairs.
    ///
    /// # Errors
    ///
    /// As for [`extract`].
    pub fn report<'a>(&self, reply: &'a str) -> Result<Report<'a>> {
        self.report_with(reply, FinishReason::Unknown)
    }

    /// As [`Self::report`], for a reply whose provider says how it ended.
    ///
    /// # Errors
    ///
    /// As for [`extract`].
    pub fn report_with<'a>(&self, reply: &'a str, finish: FinishReason) -> Result<Report<'a>> {
        self.report_for(reply, finish, self.wanted())
    }

    fn report_for<'a>(
        &self,
        reply: &'a str,
        finish: FinishReason,
        wanted: Option<Wanted<'_>>,
    ) -> Result<Report<'a>> {
        check_size(reply.len())?;
        if text::has_lone_returns(reply) {
            // The length stays, and so do the spans.
            let reply = reply.replace('\r', "\n");
            return self.report_for(&reply, finish, wanted).map(Report::into_owned);
        }
        let (mut locator, mut tape) = (Locator::default(), spare::take(reply.len()));
        let input = Input::whole(reply, finish == FinishReason::Stop);
        if let Err(Stop::Fault(limit)) = locator.run(&input, &mut tape, self.search(wanted, finish))
        {
            return Err(limit.to_error(reply));
        }
        if !self.strict
            && let Some(end) = locator.end_of_turn(reply)
        {
            let report = self.report_for(&reply[..end], FinishReason::Stop, wanted)?;
            return Ok(Report { reply: reply.into(), ..report });
        }
        choose::Choice { extractor: self, wanted, reply, finish, locator: &locator }.report(tape)
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.strict
    }

    pub(crate) fn wanted(&self) -> Option<Wanted<'_>> {
        self.schema.as_ref().map(Schema::wanted)
    }

    pub(crate) fn search<'a>(
        &self,
        wanted: Option<Wanted<'a>>,
        finish: FinishReason,
    ) -> Search<'a> {
        Search {
            format: self.format,
            strict: self.strict,
            is_cut: finish == FinishReason::Length,
            guide: wanted.map(|wanted| wanted.guide),
        }
    }
}

pub(crate) fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_REPLY_BYTES {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("the reply is over the limit of {} MiB", MAX_REPLY_BYTES >> 20),
        ));
    }
    Ok(())
}

/// Validates by building a `T`, and keeps it so that the winner need not be built twice.
struct Builder<'a, T> {
    built: Cell<Option<T>>,
    accepted: Cell<usize>,
    inner: &'a dyn Validate,
}

impl<T: DeserializeOwned> Validate for Builder<'_, T> {
    fn accepts(&self, value: Value<'_>, _: Guide<'_>) -> bool {
        let Ok(built) = value.build() else { return false };
        self.built.set(Some(built));
        self.accepted.update(|count| count + 1);
        true
    }

    fn objection(&self, value: Value<'_>, part: Guide<'_>) -> Box<Fault> {
        self.inner.objection(value, part)
    }
}

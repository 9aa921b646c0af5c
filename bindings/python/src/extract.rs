//! `extract` and `Extractor`.

use std::borrow::Cow;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyGenericAlias, PyString, PyType};
use unfray::{FinishReason, Format, Report, Rule};

use crate::batch;
use crate::errors::raise;
use crate::response;
use crate::schema::{self, Schema};
use crate::stream::Stream;
use crate::text::{Indexer, utf8};

/// From this size on, letting other threads run is worth handing the interpreter over.
const DETACH_BYTES: usize = 1 << 18;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(extract, module)?)?;
    module.add_function(wrap_pyfunction!(describe_rule, module)?)?;
    module.add_class::<Extractor>()
}

/// What the repair rule of this name does, in a few words.
#[pyfunction]
fn describe_rule(rule: &str) -> Option<&'static str> {
    Rule::ALL.iter().find(|known| known.name() == rule).map(|rule| rule.summary())
}

/// The JSON or YAML in a model's reply, repaired, and fitted to `schema` if there is one.
///
/// `text` is the reply, or the response of OpenAI, Anthropic, Gemini or Ollama that holds it.
/// `schema` is a JSON Schema dict, or a type such as a pydantic model, a dataclass, a TypedDict
/// or `list[Model]`; then the result is an instance of it. Raises an `ExtractError` if the reply
/// is cut, holds no data, has no single reading or does not satisfy the schema.
#[pyfunction]
#[pyo3(signature = (text, schema=None, *, format="auto", partial=false, strict=false, all=false, finish_reason=None))]
fn extract<'py>(
    text: &Bound<'py, PyAny>,
    schema: Option<&Bound<'py, PyAny>>,
    format: &str,
    partial: bool,
    strict: bool,
    all: bool,
    finish_reason: Option<&str>,
) -> PyResult<Bound<'py, PyAny>> {
    Extractor::new(schema, format, partial, strict, all, None)?.extract(text, finish_reason)
}

/// `extract` with its schema compiled and its options set once. Threads may share one.
#[pyclass(frozen, module = "unfray")]
pub struct Extractor {
    pub core: unfray::Extractor,
    pub schema: Option<Py<Schema>>,
    pub all: bool,
    finish: FinishReason,
    /// The arguments that it was made from, for pickling.
    pub source: Option<Py<PyAny>>,
    options: (Format, bool, bool),
}

#[pymethods]
impl Extractor {
    #[new]
    #[pyo3(signature = (schema=None, *, format="auto", partial=false, strict=false, all=false, finish_reason=None))]
    pub fn new(
        schema: Option<&Bound<'_, PyAny>>,
        format: &str,
        partial: bool,
        strict: bool,
        all: bool,
        finish_reason: Option<&str>,
    ) -> PyResult<Self> {
        let format = format
            .parse()
            .map_err(|error: unfray::Error| PyValueError::new_err(error.to_string()))?;
        let compiled = Schema::resolve(schema)?;
        let core = unfray::Extractor::new()
            .schema(compiled.as_ref().map(|schema| schema.get().core.clone()));
        Ok(Self {
            core: core.format(format).partial(partial).strict(strict).all(all),
            schema: compiled,
            all,
            finish: finish_reason.map(FinishReason::from).unwrap_or_default(),
            source: schema.map(|schema| schema.clone().unbind()),
            options: (format, partial, strict),
        })
    }

    /// The data in `text`.
    #[pyo3(signature = (text, *, finish_reason=None))]
    fn extract<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.read(text, finish_reason, |report| self.value(text.py(), report))
    }

    /// The data in `text`, with its span and every repair.
    #[pyo3(signature = (text, *, finish_reason=None))]
    fn report<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.read(text, finish_reason, |report| self.python_report(text.py(), report))
    }

    /// `extract` for each of `texts`, on all cores. Each refusal is an `ExtractError` in its place.
    #[pyo3(signature = (texts, *, finish_reasons=None))]
    pub fn extract_many<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        finish_reasons: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        batch::each(self, texts, finish_reasons, None, |report| self.value(texts.py(), report))
    }

    /// As `extract_many`, with a report in place of each value.
    #[pyo3(signature = (texts, *, finish_reasons=None))]
    fn report_many<'py>(
        &self,
        texts: &Bound<'py, PyAny>,
        finish_reasons: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let convert = |report: &Report<'_>| self.python_report(texts.py(), report);
        batch::each(self, texts, finish_reasons, None, convert)
    }

    /// A stream. `items` is the path of a list whose items are wanted as they finish, such as `order.lines`.
    #[pyo3(signature = (*, items=None))]
    fn stream(this: &Bound<'_, Self>, items: Option<&str>) -> PyResult<Stream> {
        Stream::new(this, items)
    }

    #[expect(clippy::type_complexity, reason = "pickle's protocol fixes the shape")]
    fn __getnewargs_ex__<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<((Option<&Py<PyAny>>,), Bound<'py, pyo3::types::PyDict>)> {
        let (format, partial, strict) = self.options;
        let options = pyo3::types::PyDict::new(py);
        options.set_item("format", format.name())?;
        options.set_item("partial", partial)?;
        options.set_item("strict", strict)?;
        options.set_item("all", self.all)?;
        options.set_item("finish_reason", self.finish.name())?;
        Ok(((self.source.as_ref(),), options))
    }

    #[classmethod]
    fn __class_getitem__<'py>(
        class: &Bound<'py, PyType>,
        item: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyGenericAlias>> {
        PyGenericAlias::new(class.py(), class, item)
    }
}

impl Extractor {
    /// The finish reason of one call, or else the extractor's own.
    pub fn finish(&self, finish_reason: Option<&str>) -> FinishReason {
        finish_reason.map_or(self.finish, FinishReason::from)
    }

    /// After `error` from an open schema, what the plain one makes of `reply`.
    #[cold]
    pub fn retry<'a>(
        &self,
        reply: &'a str,
        finish: FinishReason,
        error: unfray::Error,
    ) -> unfray::Result<Report<'a>> {
        let Some(guide) = self.schema.as_ref().and_then(|schema| schema.get().guide()) else {
            return Err(error);
        };
        self.core.clone().schema(guide).report_with(reply, finish).map_err(|_| error)
    }

    /// The reply in `text`, a string or a provider's response, and how it ended.
    #[inline]
    pub fn reply<'a>(
        &self,
        text: &'a Bound<'_, PyAny>,
        finish_reason: Option<&str>,
    ) -> PyResult<(Cow<'a, str>, FinishReason)> {
        if let Ok(text) = text.cast::<PyString>() {
            return Ok((utf8(text)?, self.finish(finish_reason)));
        }
        let response = response::read(text)?;
        response.reply().map_err(|error| raise(text.py(), &error, ""))?;
        let finish = response.finish.map_or(self.finish(finish_reason), Into::into);
        Ok((response.text, finish))
    }

    fn read<'py>(
        &self,
        text: &Bound<'py, PyAny>,
        finish_reason: Option<&str>,
        convert: impl FnOnce(&Report<'_>) -> PyResult<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let py = text.py();
        let (reply, finish) = self.reply(text, finish_reason)?;
        let read = || {
            self.core.report_with(&reply, finish).or_else(|error| self.retry(&reply, finish, error))
        };
        let outcome = if reply.len() < DETACH_BYTES { read() } else { py.detach(read) };
        convert(&outcome.map_err(|error| raise(py, &error, &reply))?)
    }

    pub fn value<'py>(&self, py: Python<'py>, report: &Report<'_>) -> PyResult<Bound<'py, PyAny>> {
        self.converted(py, report, |_, value| Ok(value))
    }

    /// What `wrap` makes of the value, and of the report that it came from.
    #[inline]
    pub fn converted<'py, T>(
        &self,
        py: Python<'py>,
        report: &Report<'_>,
        wrap: impl Fn(&Report<'_>, Bound<'py, PyAny>) -> PyResult<T>,
    ) -> PyResult<T> {
        let schema = self.schema.as_ref();
        schema::converted(schema, &self.core, report, |report| {
            wrap(report, schema::result(py, schema, report, self.all)?)
        })
    }

    pub fn python_report<'py>(
        &self,
        py: Python<'py>,
        report: &Report<'_>,
    ) -> PyResult<Bound<'py, PyAny>> {
        static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        self.converted(py, report, |report, value| {
            let mut indexer = Indexer::new(report.reply());
            let repairs: Vec<_> = report
                .repairs()
                .iter()
                .map(|repair| (repair.rule().name(), indexer.span(repair.span())))
                .collect();
            let fields = (
                value,
                report.is_complete(),
                report.format().name(),
                indexer.span(report.span()),
                repairs,
            );
            MAKE.import(py, "unfray._report", "make")?.call1(fields)
        })
    }
}

//! `merge`, `Merger` and `open_at_end`.

use std::borrow::Cow;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyString;
use unfray::merge::{self as core, Format};
use unfray::provider::Response;

use crate::errors::raise;
use crate::extract::Extractor;
use crate::response;
use crate::text::{Indexer, utf8};

type Object<'py> = Bound<'py, PyAny>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(merge, module)?)?;
    module.add_function(wrap_pyfunction!(open_at_end, module)?)?;
    module.add_class::<Merged>()?;
    module.add_class::<Merger>()
}

fn format_of(name: &str) -> PyResult<Format> {
    name.parse().map_err(|error: unfray::Error| PyValueError::new_err(error.to_string()))
}

/// A string or a provider's response as a chunk. `None` is an empty one.
fn chunk_of<'a>(chunk: &'a Object<'_>) -> PyResult<Response<'a>> {
    let mut plain = Response::default();
    if let Ok(text) = chunk.cast::<PyString>() {
        plain.text = utf8(text)?;
    } else if !chunk.is_none() {
        return response::read(chunk);
    }
    Ok(plain)
}

fn text_of<'a>(delta: &'a Object<'_>) -> PyResult<Cow<'a, str>> {
    let Ok(text) = delta.cast::<PyString>() else {
        return Err(PyTypeError::new_err(format!(
            "delta must be a str or None, not this {}: feed takes the text of a stream's event, \
             and push takes a whole response",
            delta.get_type().name()?
        )));
    };
    utf8(text)
}

/// Joins a reply that was cut at the token limit with its continuations, given in order.
///
/// A chunk is a string, a provider's response or `None`. With the format `json`, `yaml` or `csv` the
/// text is the data alone. `schema` is for `value`, and `finish_reason` is how the last chunk ended.
#[pyfunction]
#[pyo3(signature = (chunks, format="auto", *, schema=None, finish_reason=None))]
fn merge(
    chunks: &Object<'_>,
    format: &str,
    schema: Option<&Object<'_>>,
    finish_reason: Option<&str>,
) -> PyResult<Merged> {
    let (py, format) = (chunks.py(), format_of(format)?);
    if chunks.is_instance_of::<PyString>() {
        return Err(PyTypeError::new_err("chunks must be a list, not one str"));
    }
    let objects = chunks.try_iter()?.collect::<PyResult<Vec<_>>>()?;
    let chunks = objects.iter().map(chunk_of).collect::<PyResult<Vec<_>>>()?;
    let sizes = chunks.iter().map(|chunk| chunk.text.chars().count()).collect();
    let merged =
        py.detach(|| core::merge(chunks, format)).map_err(|error| raise(py, &error, ""))?;
    Ok(Merged::new(merged, sizes, extractor(schema)?, finish_reason))
}

/// What is unfinished at the end of `text`, outermost first. Empty if the text looks whole.
#[pyfunction]
#[pyo3(signature = (text, format="auto"))]
fn open_at_end<'py>(text: &Bound<'py, PyString>, format: &str) -> PyResult<Vec<Object<'py>>> {
    let (py, text) = (text.py(), utf8(text)?);
    opens(py, &core::open_at_end(&text, format_of(format)?), &text)
}

fn extractor(schema: Option<&Object<'_>>) -> PyResult<Extractor> {
    Extractor::new(schema, "auto", false, false, false, None)
}

fn opens<'py>(py: Python<'py>, open: &[core::Open], text: &str) -> PyResult<Vec<Object<'py>>> {
    static OPEN: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let (class, mut indexer) = (OPEN.import(py, "unfray._merge", "Open")?, Indexer::new(text));
    open.iter().map(|open| class.call1((open.kind.name(), indexer.index(open.offset)))).collect()
}

pub fn seams<'py>(py: Python<'py>, seams: &[core::Seam], text: &str) -> PyResult<Vec<Object<'py>>> {
    static SEAM: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let class = SEAM.import(py, "unfray._merge", "Seam")?;
    let mut indexer = Indexer::new(text);
    let convert = |seam: &core::Seam| {
        let rules: Vec<_> = seam.rules.iter().map(|rule| rule.name()).collect();
        let (offset, rule) = (indexer.index(seam.offset), seam.rule.name());
        class.call1((seam.chunk, offset, rule, rules, &seam.removed, &seam.inserted, seam.doubtful))
    };
    seams.iter().map(convert).collect()
}

fn edit<'py>(py: Python<'py>, edit: core::Edit) -> PyResult<Object<'py>> {
    static EDIT: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    EDIT.import(py, "unfray._merge", "Edit")?.call1((edit.take_back, edit.append))
}

/// A merged reply.
#[pyclass(frozen, module = "unfray")]
struct Merged {
    core: core::Merged,
    extractor: Extractor,
    text: PyOnceLock<Py<PyString>>,
    value: PyOnceLock<Py<PyAny>>,
    /// The length of each chunk, empty ones included.
    #[pyo3(get)]
    chunk_sizes: Vec<usize>,
}

impl Merged {
    fn new(
        mut core: core::Merged,
        chunk_sizes: Vec<usize>,
        extractor: Extractor,
        finish_reason: Option<&str>,
    ) -> Self {
        if let Some(reason) = finish_reason {
            core = core.with_finish_reason(reason.into());
        }
        Self { core, extractor, text: PyOnceLock::new(), value: PyOnceLock::new(), chunk_sizes }
    }
}

#[pymethods]
impl Merged {
    /// The data alone if a data format was asked for, or else the whole reply.
    #[getter]
    fn text(&self, py: Python<'_>) -> &Py<PyString> {
        self.text.get_or_init(py, || PyString::new(py, self.core.text()).unbind())
    }

    /// The whole reply, with any fence and prose around the data.
    #[getter]
    fn reply(&self) -> &str {
        self.core.reply()
    }

    /// The format that was given or detected.
    #[getter]
    fn format(&self) -> &'static str {
        self.core.format().name()
    }

    /// Whether the text is there and nothing shows it to be unfinished.
    #[getter]
    fn complete(&self) -> bool {
        self.core.is_complete()
    }

    /// What is unfinished at the end of the text, outermost first.
    #[getter]
    fn open<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        opens(py, self.core.open(), self.core.text())
    }

    /// One seam for each chunk with text in it, after the first.
    #[getter]
    fn seams<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        seams(py, self.core.seams(), self.core.text())
    }

    /// The JSON or YAML value, repaired and validated. Raises an `ExtractError` as `extract` does.
    #[getter]
    fn value(&self, py: Python<'_>) -> PyResult<&Py<PyAny>> {
        self.value.get_or_try_init(py, || {
            let report = self.core.extract(&self.extractor.core);
            let report = report.map_err(|error| raise(py, &error, self.core.reply()))?;
            self.extractor.value(py, &report).map(Bound::unbind)
        })
    }

    fn __str__(&self, py: Python<'_>) -> &Py<PyString> {
        self.text(py)
    }

    fn __repr__(&self) -> String {
        let state = if self.complete() { "complete" } else { "unfinished" };
        format!("<Merged {} from {} chunks, {state}>", self.format(), self.chunk_sizes.len())
    }
}

/// Merges chunks, or their deltas, as they arrive. Each call gives the `Edit` to show.
#[pyclass(module = "unfray")]
struct Merger {
    /// `None` once it has finished.
    state: Option<(core::Merger, Extractor)>,
    sizes: Vec<usize>,
    /// The length of the chunk in progress.
    size: usize,
}

impl Merger {
    fn core(&mut self) -> PyResult<&mut core::Merger> {
        self.state.as_mut().map(|(core, _)| core).ok_or_else(finished)
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("the merger has finished")
}

#[pymethods]
impl Merger {
    #[new]
    #[pyo3(signature = (format="auto", *, schema=None))]
    fn new(format: &str, schema: Option<&Object<'_>>) -> PyResult<Self> {
        let state = Some((core::Merger::new(format_of(format)?), extractor(schema)?));
        Ok(Self { state, sizes: Vec::new(), size: 0 })
    }

    /// Adds a whole chunk, or the last delta of the chunk in progress.
    fn push<'py>(&mut self, chunk: Object<'py>) -> PyResult<Object<'py>> {
        let (py, chunk) = (chunk.py(), chunk_of(&chunk)?);
        let size = chunk.text.chars().count();
        let change = self.core()?.push(chunk).map_err(|error| raise(py, &error, ""))?;
        self.sizes.push(std::mem::take(&mut self.size) + size);
        edit(py, change)
    }

    /// Adds a delta of text to the chunk in progress.
    fn feed<'py>(&mut self, py: Python<'py>, delta: Option<&Object<'py>>) -> PyResult<Object<'py>> {
        let delta = delta.map(text_of).transpose()?.unwrap_or_default();
        let change = self.core()?.feed(&delta).map_err(|error| raise(py, &error, ""))?;
        self.size += delta.chars().count();
        edit(py, change)
    }

    /// Ends the chunk in progress: the next delta starts a continuation.
    fn end_chunk<'py>(&mut self, py: Python<'py>) -> PyResult<Object<'py>> {
        self.push(py.None().into_bound(py))
    }

    /// The text that the edits so far add up to.
    #[getter]
    fn text(&mut self) -> PyResult<&str> {
        Ok(self.core()?.text())
    }

    /// The whole reply so far: what to show the model when asking it to go on.
    #[getter]
    fn reply(&mut self) -> PyResult<&str> {
        Ok(self.core()?.reply())
    }

    /// What is unfinished at the end of `reply`, outermost first.
    #[getter]
    fn open<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let core = self.core()?;
        opens(py, &core.open(), core.reply())
    }

    /// Ends the reply. Gives the edit that shows what was still held back, and the result.
    #[pyo3(signature = (finish_reason=None))]
    fn finish<'py>(
        &mut self,
        py: Python<'py>,
        finish_reason: Option<&str>,
    ) -> PyResult<(Object<'py>, Merged)> {
        let (core, extractor) = self.state.take().ok_or_else(finished)?;
        let (last, merged) = core.finish();
        self.sizes.extend(Some(self.size).filter(|&size| size > 0));
        let sizes = std::mem::take(&mut self.sizes);
        Ok((edit(py, last)?, Merged::new(merged, sizes, extractor, finish_reason)))
    }
}

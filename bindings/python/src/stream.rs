//! `Stream`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyGenericAlias, PyString, PyTuple, PyType};
use unfray::Change;
use unfray::provider::Events;

use crate::errors::raise;
use crate::extract::Extractor;
use crate::live::LiveValue;
use crate::response::Object;
use crate::text::Half;
use crate::{schema, values};

/// A reply that arrives in pieces. Made by `Extractor.stream`.
#[pyclass(module = "unfray")]
pub struct Stream {
    core: unfray::Stream,
    extractor: Py<Extractor>,
    live: LiveValue,
    half: Half,
    events: Events,
    /// Makes an instance of a finished item; `None` leaves it plain data.
    convert_item: Option<Py<PyAny>>,
    /// Whether the last piece took back something that had shown.
    #[pyo3(get)]
    reset: bool,
    /// A refused item's error, which waits until the items before it have been taken.
    refusal: Option<PyErr>,
}

impl Stream {
    pub fn new(extractor: &Bound<'_, Extractor>, items: Option<&str>) -> PyResult<Self> {
        static CONVERTER: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let (mut core, mut convert_item) = (extractor.get().core.stream(), None);
        if let Some(path) = items {
            core = core.items(path).map_err(|error| PyValueError::new_err(error.to_string()))?;
            let converter = CONVERTER.import(extractor.py(), "unfray._schema", "item_converter")?;
            convert_item = converter
                .call1((&extractor.get().source, PyTuple::new(extractor.py(), core.item_path())?))?
                .extract()?;
        }
        Ok(Self {
            core,
            extractor: extractor.clone().unbind(),
            live: LiveValue::default(),
            half: Half::default(),
            events: Events::default(),
            convert_item,
            reset: false,
            refusal: None,
        })
    }

    fn end<'py>(
        &mut self,
        py: Python<'py>,
        finish_reason: Option<&str>,
        convert: fn(&Extractor, Python<'py>, &unfray::Report<'_>) -> PyResult<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let extractor = self.extractor.get();
        // A refusal stays with the stream, for `finish` to give.
        _ = self.half.end().map(|rest| self.core.feed(rest));
        let finish = self.events.finish(extractor.finish(finish_reason));
        let finish = finish.map_err(|error| raise(py, &error, ""))?;
        let error = match self.core.finish(finish) {
            Ok(report) => return convert(extractor, py, &report),
            Err(error) => error,
        };
        let reply = self.core.reply();
        let report = match error.span() {
            Some(_) => extractor.retry(reply, finish, error),
            // The fault is the stream's own, and the text that it has is not all that was sent.
            None => Err(error),
        };
        convert(extractor, py, &report.map_err(|error| raise(py, &error, reply))?)
    }
}

#[pymethods]
impl Stream {
    /// Takes the next piece: text, UTF-8 bytes, a provider's event or None. Says whether the value changed.
    #[pyo3(signature = (delta, /))]
    fn feed(&mut self, delta: &Bound<'_, PyAny>) -> PyResult<bool> {
        let fed = match delta.cast::<PyString>() {
            Ok(text) => self.core.feed(&self.half.join(text)?),
            Err(_) if delta.is_none() => Ok(Change::None),
            Err(_) if let Ok(bytes) = delta.cast::<PyBytes>() => {
                self.core.feed_bytes(bytes.as_bytes())
            }
            Err(_) if let Some(text) = self.events.read(&Object::new(delta.clone())) => {
                self.core.feed(&text)
            }
            Err(_) => {
                return Err(PyTypeError::new_err(format!(
                    "a delta must be a str, bytes or an event of a provider's stream, not this {}",
                    delta.get_type().name()?
                )));
            }
        };
        let change = fed.map_err(|error| raise(delta.py(), &error, self.core.reply()))?;
        self.reset = change == Change::Reset;
        Ok(change != Change::None)
    }

    /// The value so far as plain data, or None before there is one. Later pieces edit it in place.
    #[getter]
    fn value(&mut self, py: Python<'_>) -> PyResult<Option<Py<PyAny>>> {
        self.live.sync(py, &mut self.core)
    }

    /// A copy of the value so far, which later pieces leave alone.
    fn snapshot<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.core.value().map(|value| values::build(py, value)).transpose()
    }

    /// The items that have finished since the last call, fitted and validated.
    ///
    /// An item that the schema refuses raises `InvalidError`, after those before it are taken.
    fn take_items<'py>(&mut self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (mut items, floats) =
            (Vec::new(), schema::floats(self.extractor.get().schema.as_ref()));
        while self.refusal.is_none()
            && let Some(item) = self.core.next_item()
        {
            let plain = item
                .map_err(|error| raise(py, &error, self.core.reply()))
                .and_then(|(_, item)| values::build_with(py, item.value(), floats));
            match plain.and_then(|plain| {
                self.convert_item
                    .as_ref()
                    .map_or(Ok(plain.clone()), |convert| convert.bind(py).call1((plain,)))
            }) {
                Ok(item) => items.push(item),
                Err(refusal) => self.refusal = Some(refusal),
            }
        }
        self.refusal.take_if(|_| items.is_empty()).map_or(Ok(items), Err)
    }

    /// Ends the stream, with exactly what `extract` gives for the whole reply.
    #[pyo3(signature = (finish_reason=None))]
    fn finish<'py>(
        &mut self,
        py: Python<'py>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.end(py, finish_reason, Extractor::value)
    }

    /// As `finish`, with the span and every repair.
    #[pyo3(signature = (finish_reason=None))]
    fn report<'py>(
        &mut self,
        py: Python<'py>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.end(py, finish_reason, Extractor::python_report)
    }

    /// Feeds each of `deltas`, yields an `Update` for each change, and ends with the finished one.
    #[pyo3(signature = (deltas, *, finish_reason=None))]
    fn follow<'py>(
        this: &Bound<'py, Self>,
        deltas: &Bound<'py, PyAny>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("unfray._follow")?.call_method1("follow", (this, deltas, finish_reason))
    }

    /// As `follow`, over an async iterable.
    #[pyo3(signature = (deltas, *, finish_reason=None))]
    fn afollow<'py>(
        this: &Bound<'py, Self>,
        deltas: &Bound<'py, PyAny>,
        finish_reason: Option<&str>,
    ) -> PyResult<Bound<'py, PyAny>> {
        this.py().import("unfray._follow")?.call_method1("afollow", (this, deltas, finish_reason))
    }

    #[classmethod]
    fn __class_getitem__<'py>(
        class: &Bound<'py, PyType>,
        item: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyGenericAlias>> {
        PyGenericAlias::new(class.py(), class, item)
    }
}

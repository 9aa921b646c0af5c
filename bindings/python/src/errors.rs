//! The core's errors as Python exceptions.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::text::Indexer;
use crate::values;

/// The `ExtractError` subclass for `error`, whose span is in `text`.
pub fn raise(py: Python<'_>, error: &unfray::Error, text: &str) -> PyErr {
    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let exception = || {
        let span = error.span().map(|span| Indexer::new(text).span(span));
        let partial = error.partial().map(|partial| values::build(py, partial)).transpose()?;
        MAKE.import(py, "unfray._errors", "of_kind")?.call1((
            error.kind().name(),
            error.message(),
            span,
            partial,
        ))
    };
    exception().map_or_else(|fault| fault, PyErr::from_value)
}

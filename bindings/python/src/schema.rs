//! A compiled schema, and what turns a valid value into the caller's type.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use unfray::{Report, Value};

use crate::values;

#[pyclass(frozen, module = "unfray._native")]
pub struct Schema {
    pub core: unfray::Schema,
    pub json: std::sync::Arc<str>,
    /// Makes an instance from a valid value; `None` for a plain JSON Schema.
    convert: Option<Py<PyAny>>,
}

#[pymethods]
impl Schema {
    #[new]
    fn new(json: &str, convert: Option<Py<PyAny>>) -> PyResult<Self> {
        let unusable = |error: &dyn std::fmt::Display| PyValueError::new_err(error.to_string());
        let source: serde_json::Value =
            serde_json::from_str(json).map_err(|error| unusable(&error))?;
        Ok(Self {
            core: unfray::Schema::new(&source).map_err(|error| unusable(&error))?,
            json: json.into(),
            convert,
        })
    }
}

impl Schema {
    /// Whether it came from a type, whose own validation may still object.
    pub fn is_type(&self) -> bool {
        self.convert.is_some()
    }

    /// The compiled form of a JSON Schema or a type, from the package's cache.
    pub fn resolve(schema: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Py<Self>>> {
        static COMPILE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let Some(schema) = schema else { return Ok(None) };
        let compiled =
            COMPILE.import(schema.py(), "unfray._schema", "compiled")?.call1((schema,))?;
        Ok(Some(compiled.cast_into()?.unbind()))
    }
}

/// A valid `value` as the type that `schema` came from.
pub fn instance<'py>(
    py: Python<'py>,
    schema: Option<&Py<Schema>>,
    value: Value<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let plain = values::build(py, value)?;
    match schema.and_then(|schema| schema.get().convert.as_ref()) {
        Some(convert) => convert.bind(py).call1((plain,)),
        None => Ok(plain),
    }
}

/// The value of `report`, a list of answers with `all`. What is not whole stays plain data.
pub fn result<'py>(
    py: Python<'py>,
    schema: Option<&Py<Schema>>,
    report: &Report<'_>,
    all: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let schema = schema.filter(|_| report.is_complete());
    if !all {
        return instance(py, schema, report.value());
    }
    let answers: PyResult<Vec<_>> =
        report.value().items().map(|answer| instance(py, schema, answer)).collect();
    answers?.into_pyobject(py)
}

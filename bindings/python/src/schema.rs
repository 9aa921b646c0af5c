//! A compiled schema, and what turns a valid value into the caller's type.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use unfray::{Extractor, FinishReason, Report, Rule, Value};

use crate::values::{self, Floats};

#[pyclass(frozen, module = "unfray._native")]
pub struct Schema {
    /// What replies are read by. It is left open wherever the type has its own say.
    pub core: unfray::Schema,
    /// The schema that a model is shown, and its compiled form if that is not `core`.
    pub json: std::sync::Arc<str>,
    plain: Option<unfray::Schema>,
    /// Whether `core` takes anything at all in some place, and so cannot guide the reading there.
    is_unguided: bool,
    /// Makes an instance from a valid value; `None` for a plain JSON Schema.
    convert: Option<Py<PyAny>>,
    floats: Floats,
}

#[pymethods]
impl Schema {
    #[new]
    #[pyo3(signature = (json, convert=None, opened=None, is_unguided=false, keeps_digits=false))]
    fn new(
        json: &str,
        convert: Option<Py<PyAny>>,
        opened: Option<&str>,
        is_unguided: bool,
        keeps_digits: bool,
    ) -> PyResult<Self> {
        let (plain, opened) = (compile(json)?, opened.filter(|&opened| opened != json));
        let (core, plain) = match opened {
            Some(opened) => (compile(opened)?, Some(plain)),
            None => (plain, None),
        };
        let floats = if keeps_digits { Floats::WithDigits } else { Floats::Finite };
        Ok(Self { core, json: json.into(), plain, is_unguided, convert, floats })
    }
}

fn compile(json: &str) -> PyResult<unfray::Schema> {
    let unusable = |error: &dyn std::fmt::Display| PyValueError::new_err(error.to_string());
    let source: serde_json::Value = serde_json::from_str(json).map_err(|it| unusable(&it))?;
    unfray::Schema::new(&source).map_err(|error| unusable(&error))
}

impl Schema {
    /// Whether it came from a type, whose own validation may still object.
    pub fn is_type(&self) -> bool {
        self.convert.is_some()
    }

    /// The plain schema, if it can read YAML that the open one cannot.
    pub fn guide(&self) -> Option<unfray::Schema> {
        self.plain.clone().filter(|_| self.is_unguided)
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

/// What `convert` makes of `report`. Nothing was fitted where the schema is open, so if the type
/// refuses the value, the reply is read again by the plain schema.
#[inline]
pub fn converted<'a, T>(
    schema: Option<&Py<Schema>>,
    extractor: &Extractor,
    report: &'a Report<'_>,
    convert: impl Fn(&Report<'a>) -> PyResult<T>,
) -> PyResult<T> {
    let Some(Schema { plain: Some(plain), is_unguided, .. }) =
        schema.map(Py::get).filter(|_| report.is_complete())
    else {
        return convert(report);
    };
    // The value was whole, so the reply was not cut.
    let again = || {
        extractor.clone().schema(plain.clone()).report_with(report.reply(), FinishReason::Stop).ok()
    };
    // Only the plain schema knows a misspelt key, a stray object after the answer, or that `1.10` in
    // YAML is text. So it comes first, unless it changes a value before the type has seen it.
    let keeps_values = |again: &Report<'_>| {
        let is_fit = |rule: Rule| rule.name().starts_with("fit-");
        let mut rules = again.repairs().iter().map(|repair| repair.rule());
        rules.all(|rule| !is_fit(rule) || matches!(rule, Rule::FitKey | Rule::FitUnwrap))
    };
    let guided = is_unguided.then(again).flatten().filter(keeps_values);
    let objection = match guided.as_ref().map(|guided| (convert(guided), guided)) {
        Some((Ok(value), _)) => return Ok(value),
        // An objection to the answer stands, unless the type may want the keys as they were.
        Some((Err(objection), guided)) if guided.repairs().len() <= report.repairs().len() => {
            return Err(objection);
        }
        other => other.and_then(|(outcome, _)| outcome.err()),
    };
    convert(report).or_else(|refusal| match objection {
        Some(objection) => Err(objection),
        None => again().and_then(|again| convert(&again).ok()).ok_or(refusal),
    })
}

/// How the numbers of a final value are built.
pub fn floats(schema: Option<&Py<Schema>>) -> Floats {
    schema.map_or(Floats::Finite, |schema| schema.get().floats)
}

/// A valid `value` as the type that `schema` came from.
pub fn instance<'py>(
    py: Python<'py>,
    schema: Option<&Py<Schema>>,
    value: Value<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let plain = values::build_with(py, value, floats(schema))?;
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

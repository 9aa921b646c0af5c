//! The classes behind `unfray.context`. What is plain data crosses as JSON text.

use std::cell::RefCell;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use serde_json::{Value, json};
use unfray::context::{self, Reply, Request, Screenshot, View};
use unfray::provider::Provider;
use unfray::{Error, ErrorKind, FinishReason};

use crate::errors::raise;
use crate::response;
use crate::text::utf8;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<ContextProfile>()?;
    module.add_class::<ContextDocument>()?;
    module.add_class::<ContextPrompt>()
}

fn raised<T>(py: Python<'_>, result: unfray::Result<T>) -> PyResult<T> {
    result.map_err(|error| raise(py, &error, ""))
}

fn provider(name: &str) -> PyResult<Provider> {
    name.parse().map_err(|error: Error| PyValueError::new_err(error.to_string()))
}

fn parse(json: &str) -> PyResult<Value> {
    serde_json::from_str(json).map_err(|error| PyValueError::new_err(error.to_string()))
}

#[pyclass(frozen, module = "unfray._native")]
struct ContextProfile(context::Profile);

#[pymethods]
impl ContextProfile {
    /// The default profile, a built-in one by name, or the one that `source` spells.
    #[new]
    fn new(py: Python<'_>, source: Option<&str>) -> PyResult<Self> {
        raised(py, source.map_or(Ok(context::Profile::default()), str::parse)).map(Self)
    }

    fn schema_text(&self) -> String {
        self.0.schema_text()
    }

    fn reply_schema(&self) -> String {
        self.0.reply_schema().to_string()
    }

    fn lookup_tool(&self, name: &str) -> PyResult<String> {
        Ok(self.0.lookup_tool(provider(name)?).to_string())
    }
}

#[pyclass(frozen, module = "unfray._native")]
struct ContextDocument(context::Document);

#[pymethods]
impl ContextDocument {
    #[new]
    fn new(
        py: Python<'_>,
        update: &[u8],
        profile: &ContextProfile,
        roots: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let types = roots.iter().filter_map(|(name, class)| {
            let kind = match &**class {
                "Array" => context::RootType::Array,
                "Map" => context::RootType::Map,
                "Text" => context::RootType::Text,
                "XmlFragment" => context::RootType::Xml,
                _ => return None,
            };
            Some((&**name, kind))
        });
        raised(py, py.detach(|| context::Document::with_roots(update, &profile.0, types))).map(Self)
    }

    fn serialize(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.serialize())
    }

    fn lookup(&self, py: Python<'_>, id: &str, count: usize) -> PyResult<String> {
        raised(py, self.0.lookup(id, count))
    }

    fn assemble(
        &self,
        request: &Bound<'_, PyString>,
        selection: &str,
        build: &str,
        screenshot: Option<(Vec<u8>, u32)>,
        budget: Option<usize>,
        count_tokens: Option<Py<PyAny>>,
    ) -> PyResult<ContextPrompt> {
        let (text, selection, build) = (utf8(request)?, parse(selection)?, parse(build)?);
        let (prompt, exception) = request.py().detach(|| {
            // The counter's own exception is raised, in place of the error that stops the search.
            let exception = RefCell::new(None);
            let counter = count_tokens.as_ref().map(|count| {
                |text: &str| {
                    Python::attach(|py| count.call1(py, (text,))?.extract::<usize>(py)).map_err(
                        |error| {
                            exception.replace(Some(error));
                            Error::new(ErrorKind::Invalid, "count_tokens failed")
                        },
                    )
                }
            });
            let screenshot =
                screenshot.map(|(image, size)| Screenshot::new(&image, size)).transpose();
            let prompt = screenshot.and_then(|screenshot| {
                let request = Request::new(&text)
                    .selection(&selection)
                    .build(&build)
                    .screenshot(screenshot.as_ref())
                    .budget(budget);
                self.0.assemble(
                    &counter.iter().fold(request, |request, counter| request.count_tokens(counter)),
                )
            });
            (prompt, exception.take())
        });
        exception.map_or_else(|| raised(request.py(), prompt).map(ContextPrompt), Err)
    }

    /// The update, and the rest of the edit as JSON.
    fn apply(
        &self,
        reply: &Bound<'_, PyAny>,
        view: Option<&str>,
        finish_reason: Option<&str>,
    ) -> PyResult<(Vec<u8>, String)> {
        let py = reply.py();
        let (text, finish) = match reply.cast::<PyString>() {
            Ok(text) => (utf8(text)?, None),
            Err(_) => {
                let response = response::read(reply)?;
                (
                    raised(py, response.reply())?.to_owned().into(),
                    response.finish.map(FinishReason::from),
                )
            }
        };
        let view = raised(py, view.map(View::from_json).transpose())?;
        let reply = Reply::new(&text)
            .view(view.as_ref())
            .finish_reason(finish.or(finish_reason.map(FinishReason::from)).unwrap_or_default());
        let edit = raised(py, py.detach(|| self.0.apply(reply)))?;
        let rest = json!(edit).to_string();
        Ok((edit.update, rest))
    }
}

#[pyclass(frozen, module = "unfray._native")]
struct ContextPrompt(context::Prompt);

#[pymethods]
impl ContextPrompt {
    fn json(&self) -> String {
        json!(self.0).to_string()
    }

    fn messages(&self, name: &str) -> PyResult<String> {
        Ok(json!(provider(name)?.messages(&self.0.messages())).to_string())
    }
}

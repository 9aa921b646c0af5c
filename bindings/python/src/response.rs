//! A provider's response, read where it lies: in dicts, or in the objects of an SDK.

use std::borrow::Cow;

use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyString, PyTuple};
use unfray::provider::{Node, Response};

use crate::text::utf8;

/// What `object` says, or a `TypeError` if it is no provider's response.
pub fn read(object: &Bound<'_, PyAny>) -> PyResult<Response<'static>> {
    Response::read(&Object::new(object.clone())).ok_or_else(|| {
        let kind = object.get_type().name().map(|name| name.to_string()).unwrap_or_default();
        PyTypeError::new_err(format!(
            "expected a str, or a response of OpenAI, Anthropic, Gemini or Ollama, not this {kind}"
        ))
    })
}

/// In a response that is mostly the reply, which then need not be decoded again to be given back.
pub type Longest<'py> = std::cell::Cell<Option<Bound<'py, PyString>>>;

/// A Python object as a tree.
pub struct Object<'a, 'py> {
    longest: Option<&'a Longest<'py>>,
    object: Bound<'py, PyAny>,
    fields: std::cell::OnceCell<[Option<Bound<'py, PyDict>>; 2]>,
}

impl<'a, 'py> Object<'a, 'py> {
    pub fn new(object: Bound<'py, PyAny>) -> Self {
        Self { longest: None, object, fields: std::cell::OnceCell::new() }
    }

    /// Keeps in `longest` the longest string that is read.
    pub fn noting(self, longest: &'a Longest<'py>) -> Self {
        Self { longest: Some(longest), ..self }
    }

    fn child(&self, object: Bound<'py, PyAny>) -> Self {
        Self { longest: self.longest, ..Self::new(object) }
    }

    /// The dicts that hold the members. Asking a pydantic model for an attribute that it lacks
    /// would cost more than all the rest of the reading.
    fn fields(&self) -> impl Iterator<Item = &Bound<'py, PyDict>> {
        let py = self.object.py();
        let attribute = |name| self.object.getattr_opt(name).ok()??.cast_into().ok();
        let fields = self.fields.get_or_init(|| match self.object.cast::<PyDict>() {
            Ok(dict) => [Some(dict.clone()), None],
            Err(_) => [intern!(py, "__dict__"), intern!(py, "__pydantic_extra__")].map(attribute),
        });
        fields.iter().flatten()
    }
}

impl Node<'static> for Object<'_, '_> {
    fn member(&self, key: &'static str) -> Option<Self> {
        let member = self.fields().find_map(|fields| fields.get_item(key).ok()?)?;
        (!member.is_none()).then(|| self.child(member))
    }

    fn list(&self) -> impl Iterator<Item = Self> {
        let list = self.object.cast::<PyList>().into_iter().flat_map(|list| list.iter());
        let tuple = self.object.cast::<PyTuple>().into_iter().flat_map(|tuple| tuple.iter());
        list.chain(tuple).map(|item| self.child(item))
    }

    fn string(&self) -> Option<Cow<'static, str>> {
        let string = self.object.cast::<PyString>().ok()?;
        if let Some(longest) = self.longest {
            let longer = longest.take().filter(|other| other.len().ok() > string.len().ok());
            longest.set(longer.or_else(|| Some(string.clone())));
        }
        Some(utf8(string).ok()?.into_owned().into())
    }

    fn count(&self) -> Option<u64> {
        self.object.extract().ok()
    }

    fn json(&self) -> String {
        static DUMPS: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let dumps = DUMPS.import(self.object.py(), "json", "dumps");
        let json = dumps.and_then(|dumps| dumps.call1((&self.object,))?.extract());
        json.unwrap_or_else(|_| self.object.to_string())
    }
}

//! A stream's value as Python objects that are edited in place.

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString};
use unfray::{Data, Edit, Place};

use crate::values;

#[derive(Default)]
pub struct LiveValue {
    root: Option<Py<PyAny>>,
    /// The containers around the last value that was set, the root first.
    stack: Vec<Py<PyAny>>,
    /// The string that was set last, and its key or index in the container on top.
    string: Option<(Py<PyAny>, Option<Py<PyAny>>)>,
}

impl LiveValue {
    /// The value, once the stream's edits so far are applied.
    pub fn sync(
        &mut self,
        py: Python<'_>,
        stream: &mut unfray::Stream,
    ) -> PyResult<Option<Py<PyAny>>> {
        let mut outcome = Ok(());
        stream.edits(|edit| {
            if outcome.is_ok() {
                outcome = self.apply(py, edit);
            }
        });
        outcome.map(|()| self.root.as_ref().map(|root| root.clone_ref(py)))
    }

    fn apply(&mut self, py: Python<'_>, edit: Edit<'_>) -> PyResult<()> {
        match edit {
            Edit::Reset => *self = Self::default(),
            Edit::Set { depth, place, value } => {
                self.stack.truncate(depth);
                let built = values::build(py, value)?;
                let place = match place {
                    Place::Root => None,
                    Place::Key(key) => Some(PyString::new(py, key).into_any().unbind()),
                    Place::Index(index) => Some(index.into_pyobject(py)?.into_any().unbind()),
                };
                self.put(place.as_ref(), &built)?;
                match value.data() {
                    Data::String(_) => self.string = Some((built.unbind(), place)),
                    Data::Array(_) | Data::Object(_) => self.stack.push(built.unbind()),
                    _ => {}
                }
            }
            Edit::Append(text) => {
                let Some((string, place)) = self.string.take() else { return Ok(()) };
                // Python grows a string in place only if nothing else refers to it; a copy for each
                // delta would take quadratic time.
                self.put(place.as_ref(), &py.None().into_bound(py))?;
                let mut grown = string.into_ptr();
                // SAFETY: the call takes over our reference, and leaves a new one or null in its place.
                let grown = unsafe {
                    ffi::PyUnicode_Append(&raw mut grown, PyString::new(py, text).as_ptr());
                    Bound::from_owned_ptr_or_err(py, grown)?
                };
                self.put(place.as_ref(), &grown)?;
                self.string = Some((grown.unbind(), place));
            }
        }
        Ok(())
    }

    fn put(&mut self, place: Option<&Py<PyAny>>, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let py = value.py();
        let Some((place, container)) = place.zip(self.stack.last()) else {
            self.root = Some(value.clone().unbind());
            return Ok(());
        };
        match container.bind(py).cast_exact::<PyList>() {
            Ok(list) if place.extract::<usize>(py)? >= list.len() => list.append(value),
            _ => container.bind(py).set_item(place, value),
        }
    }
}

//! Python objects from the tape. This is most of the time of a call, hence the C API.

use std::ffi::c_char;
use std::sync::Mutex;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyString};
use pyo3::{Borrowed, ffi};
use unfray::{Data, Value};

/// Short strings that were built lately. Records repeat their keys and many of their values, and a
/// shared string also keeps its hash.
static STRINGS: Mutex<Strings> = Mutex::new(Strings([const { None }; SLOTS]));
const SLOTS: usize = 2048;

/// Above this many bytes, building is worth pausing the collector for.
const PAUSE_COLLECTOR_BYTES: usize = 1 << 14;

struct Strings([Option<(Fingerprint, Py<PyString>)>; SLOTS]);

/// All the bytes of a short string, in overlapping words, and its length.
#[derive(Clone, Copy, PartialEq)]
struct Fingerprint([u64; 3], usize);

impl Fingerprint {
    #[inline(always)]
    fn of(bytes: &[u8]) -> Option<Self> {
        let len = bytes.len();
        let word =
            |at: usize| bytes[at..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
        let half = |at: usize| {
            bytes[at..].first_chunk().map_or(0, |&half| u64::from(u32::from_le_bytes(half)))
        };
        let words = match len {
            1..4 => {
                [u64::from(bytes[0]) | u64::from(bytes[len / 2]) << 8, u64::from(bytes[len - 1]), 0]
            }
            4..8 => [half(0), half(len - 4), 0],
            8..=24 => [word(0), word(len - 8), word(len / 2 - 4)],
            _ => return None,
        };
        Some(Self(words, len))
    }

    #[inline(always)]
    fn slot(self) -> usize {
        let [first, last, middle] = self.0;
        let mixed = first ^ last.rotate_left(29) ^ middle.rotate_left(47) ^ self.1 as u64;
        (mixed.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - SLOTS.ilog2())) as usize
    }
}

/// What becomes of a number that a float cannot hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Floats {
    /// It is rounded, even to infinity. For values that are not final.
    Rounded,
    /// It is rounded, or refused if it is too large.
    Finite,
    /// As `Finite`, but the float remembers its digits, for a `Decimal` to be made of them.
    WithDigits,
}

/// `value` as dicts, lists, strings and numbers, to be shown and not relied on.
pub fn build<'py>(py: Python<'py>, value: Value<'_>) -> PyResult<Bound<'py, PyAny>> {
    build_with(py, value, Floats::Rounded)
}

/// `value` as dicts, lists, strings and numbers.
pub fn build_with<'py>(
    py: Python<'py>,
    value: Value<'_>,
    floats: Floats,
) -> PyResult<Bound<'py, PyAny>> {
    // The lock is taken only if a finaliser or another thread is building too; then we do without.
    let mut strings = STRINGS.try_lock().ok();
    let mut builder = Builder { py, floats, strings: strings.as_deref_mut() };
    without_collecting(py, value.span().len() > PAUSE_COLLECTOR_BYTES, || builder.value(value))
        .map_err(|error| *error)
}

/// Runs `build`, with the cycle collector paused if `pause`. What is built is no garbage yet, and
/// walking it again and again would take a quarter of the time.
#[inline]
pub fn without_collecting<T>(_attached: Python<'_>, pause: bool, build: impl FnOnce() -> T) -> T {
    // SAFETY: we are attached to the interpreter.
    let paused = pause && unsafe { ffi::PyGC_Disable() } == 1;
    let built = build();
    if paused {
        // SAFETY: as above.
        unsafe { ffi::PyGC_Enable() };
    }
    built
}

/// A boxed error keeps the result in registers.
type Built<'py> = Result<Bound<'py, PyAny>, Box<PyErr>>;

struct Builder<'py, 's> {
    py: Python<'py>,
    floats: Floats,
    strings: Option<&'s mut Strings>,
}

impl<'py> Builder<'py, '_> {
    #[inline(always)]
    fn value(&mut self, value: Value<'_>) -> Built<'py> {
        let py = self.py;
        Ok(match value.data() {
            Data::Null => py.None().into_bound(py),
            Data::Bool(value) => PyBool::new(py, value).to_owned().into_any(),
            Data::Integer(text) => match value.as_i64() {
                Some(small) => PyInt::new(py, small).into_any(),
                None => big_integer(py, text)?,
            },
            Data::Float(text) => match value.as_f64().unwrap_or_default() {
                float if float.is_infinite() && self.floats != Floats::Rounded => {
                    return Err(
                        past_limit(py, format!("{text:.40} is too large for a float")).into()
                    );
                }
                // Any 15 digits survive in a float.
                float
                    if self.floats == Floats::WithDigits
                        && (text.len() > 16 || !float.is_normal()) =>
                {
                    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
                    MAKE.import(py, "unfray._pydantic", "with_digits")?.call1((text,))?
                }
                float => PyFloat::new(py, float).into_any(),
            },
            Data::String(text) => match self.shared(text) {
                Some(shared) => shared.to_owned().into_any(),
                None => self.string(text)?,
            },
            Data::Array(_) => self.list(&value)?,
            Data::Object(_) => self.dict(&value)?,
        })
    }

    #[inline(never)]
    fn list(&mut self, value: &Value<'_>) -> Built<'py> {
        // SAFETY: a new reference or null. A list with empty slots may be dropped, as on an error below.
        let list = unsafe {
            Bound::from_owned_ptr_or_err(self.py, ffi::PyList_New(value.len() as isize))?
        };
        for (index, item) in value.items().enumerate() {
            // SAFETY: the index is within the list, which takes over the item's reference.
            unsafe {
                ffi::PyList_SetItem(list.as_ptr(), index as isize, self.value(item)?.into_ptr())
            };
        }
        Ok(list)
    }

    #[inline(never)]
    fn dict(&mut self, value: &Value<'_>) -> Built<'py> {
        let dict = PyDict::new(self.py).into_any();
        for (key, member) in value.members() {
            let member = self.value(member)?;
            // SAFETY: all three are live objects, and the dict takes references of its own.
            let set = |key: *mut ffi::PyObject| unsafe {
                ffi::PyDict_SetItem(dict.as_ptr(), key, member.as_ptr())
            };
            let status = match self.shared(key) {
                Some(key) => set(key.as_ptr()),
                None => set(self.string(key)?.as_ptr()),
            };
            if status != 0 {
                return Err(PyErr::fetch(self.py).into());
            }
        }
        Ok(dict)
    }

    #[inline(always)]
    fn shared(&mut self, text: &str) -> Option<Borrowed<'_, 'py, PyString>> {
        let fingerprint = Fingerprint::of(text.as_bytes())?;
        let slot = &mut self.strings.as_mut()?.0[fingerprint.slot()];
        if slot.as_ref().is_none_or(|(known, _)| *known != fingerprint)
            && let Some((_, old)) =
                slot.replace((fingerprint, PyString::new(self.py, text).unbind()))
        {
            old.drop_ref(self.py);
        }
        slot.as_ref().map(|(_, string)| string.bind_borrowed(self.py))
    }

    fn string(&self, text: &str) -> Built<'py> {
        // SAFETY: the pointer and length are those of valid UTF-8; the result is a new reference or null.
        Ok(unsafe {
            let string = ffi::PyUnicode_FromStringAndSize(
                text.as_ptr().cast::<c_char>(),
                text.len() as isize,
            );
            Bound::from_owned_ptr_or_err(self.py, string)?
        })
    }
}

/// Python refuses to read more than 4,300 digits unless told otherwise.
#[cold]
fn big_integer<'py>(py: Python<'py>, digits: &str) -> PyResult<Bound<'py, PyAny>> {
    let integer = py.get_type::<PyInt>().call1((digits,));
    integer.map_err(|refusal| past_limit(py, refusal.value(py).to_string()))
}

#[cold]
fn past_limit(py: Python<'_>, why: String) -> PyErr {
    crate::errors::raise(py, &unfray::Error::new(unfray::ErrorKind::Limit, why), "")
}

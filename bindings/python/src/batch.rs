//! Many replies at once. Threads extract without the interpreter, while the caller's thread builds
//! the objects of the replies that are ready.
//!
//! The threads live for one call, as a pool would not survive the `fork` of multiprocessing.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::sync_channel;
use std::thread;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyString, PyType};
use unfray::{Error, ErrorKind, FinishReason, Report};

use crate::errors::raise;
use crate::extract::Extractor;
use crate::text::utf8;
use crate::values::without_collecting;

/// The text that a thread takes at a time: about what starting one costs.
const BLOCK_BYTES: usize = 1 << 16;

type Objects<'py> = Vec<Bound<'py, PyAny>>;

/// A reply and how it ended, or why there is none.
type Reply<'a> = PyResult<(Cow<'a, str>, FinishReason)>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(extract_many, module)?)?;
    module.add_function(wrap_pyfunction!(json_rows, module)?)
}

/// `extract` for each of `texts`, on all cores. Each refusal is an `ExtractError` in its place.
#[pyfunction]
#[pyo3(signature = (texts, schema=None, *, finish_reasons=None, **options))]
fn extract_many<'py>(
    texts: &Bound<'py, PyAny>,
    schema: Option<&Bound<'py, PyAny>>,
    finish_reasons: Option<&Bound<'py, PyAny>>,
    options: Option<&Bound<'py, PyDict>>,
) -> PyResult<Objects<'py>> {
    let extractor = texts.py().get_type::<Extractor>().call((schema,), options)?;
    extractor.cast::<Extractor>()?.get().extract_many(texts, finish_reasons)
}

/// For Spark, which has the other cores busy: each reply's value as JSON text with the names of its
/// repairs, or its error.
#[pyfunction]
fn json_rows<'py>(
    extractor: &Extractor,
    texts: &Bound<'py, PyAny>,
    finish_reasons: Option<&Bound<'py, PyAny>>,
) -> PyResult<Objects<'py>> {
    let py = texts.py();
    let has_type = extractor.schema.as_ref().is_some_and(|schema| schema.get().is_type());
    let row = |report: &Report<'_>| {
        let rules: Vec<_> = report.repairs().iter().map(|repair| repair.rule().name()).collect();
        Ok((report.value().to_string(), report.is_complete(), rules).into_pyobject(py)?.into_any())
    };
    each(extractor, texts, finish_reasons, Some(1), |report| match has_type {
        // The type's own validators have the last word.
        true => extractor.converted(py, report, |report, _| row(report)),
        false => row(report),
    })
}

/// `convert` of each reply's report, or else its `ExtractError`. Any other exception is raised.
/// Without a number of `threads`, there is one a core.
pub fn each<'py>(
    extractor: &Extractor,
    texts: &Bound<'py, PyAny>,
    finish_reasons: Option<&Bound<'py, PyAny>>,
    threads: Option<usize>,
    convert: impl Fn(&Report<'_>) -> PyResult<Bound<'py, PyAny>>,
) -> PyResult<Objects<'py>> {
    let py = texts.py();
    let texts = listed(texts, "texts")?;
    let replies = replies(extractor, &texts, finish_reasons)?;
    let mut results = vec![py.None().into_bound(py); replies.len()];
    let mut store = |first: usize, outcomes: Vec<Option<unfray::Result<Report<'_>>>>| {
        for (index, outcome) in (first..).zip(outcomes) {
            let result = match (outcome, &replies[index]) {
                (Some(Ok(report)), _) => convert(&report),
                (Some(Err(error)), Ok((text, _))) => Err(raise(py, &error, text)),
                (_, Err(absence)) => Err(absence.clone_ref(py)),
                (None, Ok(_)) => unreachable!("every reply is read"),
            };
            results[index] = result.or_else(|error| in_place(py, error))?;
        }
        py.check_signals()
    };

    let (blocks, next) = (blocks(&replies), AtomicUsize::new(0));
    let read_a_block = || {
        let (first, block) = *blocks.get(next.fetch_add(1, Ordering::Relaxed))?;
        let texts = block.iter().map(|reply| reply.as_ref().ok());
        let outcomes = texts.map(|reply| {
            let (text, finish) = reply?;
            let outcome = extractor.core.report_with(text, *finish);
            Some(outcome.or_else(|error| extractor.retry(text, *finish, error)))
        });
        Some((first, outcomes.collect()))
    };
    let cores = || thread::available_parallelism().map_or(1, usize::from);
    let threads = threads.unwrap_or_else(|| if blocks.len() > 1 { cores() } else { 1 });
    thread::scope(|scope| {
        let (sender, mut ready) = sync_channel(2 * threads);
        for _ in 1..threads.min(blocks.len()) {
            let sender = sender.clone();
            let work = move || std::iter::from_fn(read_a_block).try_for_each(|it| sender.send(it));
            // As much stack as a main thread has, for schemas and values that nest deeply.
            thread::Builder::new()
                .stack_size(8 << 20)
                .spawn_scoped(scope, move || work().is_ok())?;
        }
        drop(sender);
        // Only this thread can build, so it reads only when nothing is ready.
        loop {
            let ready = &mut ready;
            let wait =
                move || ready.try_recv().ok().or_else(read_a_block).or_else(|| ready.recv().ok());
            let Some((first, outcomes)) = py.detach(wait) else { return PyResult::Ok(()) };
            without_collecting(py, true, || store(first, outcomes))?;
        }
    })?;
    Ok(results)
}

/// The items of an iterable. One string or one response in its place is a slip, not a batch.
fn listed<'py>(items: &Bound<'py, PyAny>, name: &str) -> PyResult<Objects<'py>> {
    if items.is_instance_of::<PyString>()
        || items.is_instance_of::<PyBytes>()
        || items.is_instance_of::<PyDict>()
    {
        let kind = items.get_type().name()?;
        return Err(PyTypeError::new_err(format!(
            "{name} must be a list or the like, not a {kind}"
        )));
    }
    items.try_iter()?.collect()
}

fn replies<'a>(
    extractor: &Extractor,
    texts: &'a [Bound<'_, PyAny>],
    finish_reasons: Option<&Bound<'_, PyAny>>,
) -> PyResult<Vec<Reply<'a>>> {
    let reasons = finish_reasons.map(|reasons| listed(reasons, "finish_reasons")).transpose()?;
    if let Some(reasons) = reasons.as_ref().filter(|reasons| reasons.len() != texts.len()) {
        let (reasons, texts) = (reasons.len(), texts.len());
        return Err(PyValueError::new_err(format!("{reasons} finish reasons for {texts} texts")));
    }
    let reply = |(index, text): (usize, &'a Bound<'_, PyAny>)| {
        if is_missing(text) {
            let absence = Error::new(ErrorKind::NotFound, "the reply is missing");
            return Ok(Err(raise(text.py(), &absence, "")));
        }
        let reason = reasons.as_ref().map(|reasons| &reasons[index]).filter(|it| !is_missing(it));
        let reason = reason.map(|reason| utf8(reason.cast()?)).transpose()?;
        match extractor.reply(text, reason.as_deref()) {
            Err(error) if !is_refusal(text.py(), &error)? => {
                let stray = Error::new(ErrorKind::Invalid, error.value(text.py()).to_string());
                Ok(Err(raise(text.py(), &stray, "")))
            }
            reply => Ok(reply),
        }
    };
    texts.iter().enumerate().map(reply).collect()
}

/// `None`, or the NaN that pandas has for it.
fn is_missing(item: &Bound<'_, PyAny>) -> bool {
    item.is_none() || item.cast::<PyFloat>().is_ok_and(|float| float.value().is_nan())
}

/// Runs of about [`BLOCK_BYTES`], each with the index of its first reply.
fn blocks<'r, 'a>(replies: &'r [Reply<'a>]) -> Vec<(usize, &'r [Reply<'a>])> {
    let (mut blocks, mut first, mut bytes) = (Vec::new(), 0, 0);
    for (index, reply) in replies.iter().enumerate() {
        bytes += 32 + reply.as_ref().map_or(0, |(text, _)| text.len());
        if bytes >= BLOCK_BYTES || index + 1 == replies.len() {
            blocks.push((first, &replies[first..=index]));
            (first, bytes) = (index + 1, 0);
        }
    }
    blocks
}

fn in_place(py: Python<'_>, error: PyErr) -> PyResult<Bound<'_, PyAny>> {
    if is_refusal(py, &error)? {
        Ok(error.into_value(py).into_bound(py).into_any())
    } else {
        Err(error)
    }
}

fn is_refusal(py: Python<'_>, error: &PyErr) -> PyResult<bool> {
    static REFUSAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    Ok(error.is_instance(py, REFUSAL.import(py, "unfray._errors", "ExtractError")?))
}

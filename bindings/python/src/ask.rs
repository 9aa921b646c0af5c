//! The state machine behind `unfray.ask`, which `_ask.py` drives with the caller's client.

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBytes, PyList, PyString};
use unfray::ask::{self as core, Answer, Ask, AskError};
use unfray::provider::{Body, Image, Message, Response, Usage};
use unfray::{Repair, Report};

use crate::live::LiveValue;
use crate::response::{Longest, Object as Tree};
use crate::schema::{self, Schema};
use crate::text::{Half, Indexer, utf8};
use crate::values;

type Object<'py> = Bound<'py, PyAny>;

fn misuse(error: unfray::Error) -> PyErr {
    PyValueError::new_err(error.to_string())
}

#[pyclass(module = "unfray._native")]
pub struct Exchange {
    /// `None` once it has finished.
    core: Option<core::Exchange>,
    schema: Option<Py<Schema>>,
    /// The caller's own string, which is the answer's text if the last response held all of that.
    received: Option<Py<PyString>>,
    half: Half,
    live: LiveValue,
}

#[pymethods]
impl Exchange {
    #[new]
    fn new(
        options: &str,
        messages: Vec<Object<'_>>,
        images: Vec<Object<'_>>,
        schema: Option<&Object<'_>>,
        params: Option<&str>,
        keys: Vec<String>,
    ) -> PyResult<Self> {
        let read = |turn| Message::read(&Tree::new(turn));
        let mut messages =
            messages.into_iter().map(read).collect::<Result<Vec<_>, _>>().map_err(misuse)?;
        for image in images {
            let image = match image.cast::<PyBytes>() {
                Ok(file) => Image::from_bytes(file.as_bytes()).map_err(misuse)?,
                Err(_) => Image::from_url(image.extract::<String>()?),
            };
            let last = messages.pop().map(|last| last.image(image));
            messages.extend(last);
        }
        let ask = Ask::from_options(options).map_err(|it| PyTypeError::new_err(it.to_string()))?;
        let mut ask = ask.messages(messages);
        let schema = Schema::resolve(schema)?;
        if let Some(schema) = schema.as_ref().map(Py::get) {
            ask = ask.compiled_schema(schema.core.clone(), schema.json.clone());
        }
        if let Some(params) = params {
            ask = ask.params(&Body::parse(params).map_err(misuse)?.value()).map_err(misuse)?;
        }
        let mut core = ask.start().map_err(misuse)?;
        keys.iter().for_each(|key| core.conceal(key));
        Ok(Self {
            core: Some(core),
            schema,
            received: None,
            half: Half::default(),
            live: LiveValue::default(),
        })
    }

    /// The `Answer`, once there is a whole one. A value that the caller's type refuses is asked for
    /// again.
    fn answer<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let (core, schema) = (self.core.as_mut().ok_or_else(finished)?, self.schema.as_ref());
        let Some(answer) = core.answer() else { return Ok(None) };
        let convert = |report: &Report<'_>| {
            Ok((schema::instance(py, schema, report.value())?, report.repairs().to_vec()))
        };
        let data = answer.report.as_ref().zip(core.extractor());
        match data
            .map(|(it, extractor)| schema::converted(schema, &extractor, it, convert))
            .transpose()
        {
            Ok(data) => {
                let (value, repairs) = data.unzip();
                python_answer(
                    py,
                    answer,
                    value,
                    &repairs.unwrap_or_default(),
                    self.received.as_ref(),
                )
                .map(Some)
            }
            Err(error) if error.is_instance_of::<PyValueError>(py) => {
                core.reject(&error.value(py).to_string());
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }

    fn reject(&mut self, why: &Bound<'_, PyString>) -> PyResult<()> {
        self.core()?.reject(&utf8(why)?);
        Ok(())
    }

    /// The next request's body, or `None` at the end.
    fn request<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let Some(body) = self.core()?.request() else { return Ok(None) };
        values::build(py, Body::parse(&body).map_err(misuse)?.value()).map(Some)
    }

    /// Takes a whole response, and tells whether it was one.
    fn receive(&mut self, response: Object<'_>) -> PyResult<bool> {
        let longest = Longest::default();
        let read = Response::read(&Tree::new(response).noting(&longest));
        self.received = longest.take().map(Bound::unbind);
        let core = self.core()?;
        Ok(read.map(|it| core.receive(it)).is_some())
    }

    /// Takes a provider's event, and tells whether to read on.
    fn feed(&mut self, event: Object<'_>) -> PyResult<bool> {
        Ok(self.core()?.feed(Response::read_event(&Tree::new(event))))
    }

    fn feed_text(&mut self, text: &Bound<'_, PyString>, reason: Option<&str>) -> PyResult<bool> {
        let text = self.half.join(text)?;
        Ok(self.core()?.feed(Response::of_text(text, reason.map(Into::into))))
    }

    fn end(&mut self, has_reasons: bool) -> PyResult<()> {
        if let Some(rest) = self.half.end() {
            self.core()?.feed(Response::of_text(rest, None));
        }
        self.core().map(if has_reasons {
            core::Exchange::end_stream
        } else {
            core::Exchange::end_text
        })
    }

    fn fail(&mut self, why: &Bound<'_, PyString>, is_connection: bool) -> PyResult<()> {
        let end = if is_connection { core::Exchange::interrupt } else { core::Exchange::fail };
        self.half.end();
        end(self.core()?, &utf8(why)?);
        Ok(())
    }

    /// Whether `text` holds a key or a control character, and if so the text without them.
    fn censored(&mut self, text: &Bound<'_, PyString>) -> PyResult<Option<String>> {
        let text = utf8(text)?;
        Ok(Some(self.core()?.harmless(&text)).filter(|harmless| *harmless != text))
    }

    /// The delta, reset and value of the next update, if there is one.
    fn update<'py>(&mut self, py: Python<'py>) -> PyResult<Option<Object<'py>>> {
        let core = self.core.as_mut().ok_or_else(finished)?;
        let Some(update) = core.update() else { return Ok(None) };
        let (delta, reset) = (PyString::new(py, update.delta()), update.reset);
        if reset {
            self.live = LiveValue::default();
        }
        let value = core.live().map(|stream| self.live.sync(py, stream)).transpose()?;
        (delta, reset, value).into_bound_py_any(py).map(Some)
    }

    /// The `Answer` that is not whole, and whether it is to be raised.
    fn give_up<'py>(&mut self, py: Python<'py>) -> PyResult<(Object<'py>, bool)> {
        let outcome = self.core.take().ok_or_else(finished)?.finish();
        let is_refused = outcome.is_err();
        let answer = outcome.unwrap_or_else(AskError::into_answer);
        let value = answer.value().and_then(|partial| values::build(py, partial).ok());
        Ok((python_answer(py, &answer, value, answer.repairs(), None)?, is_refused))
    }
}

impl Exchange {
    fn core(&mut self) -> PyResult<&mut core::Exchange> {
        self.core.as_mut().ok_or_else(finished)
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("the exchange has finished")
}

fn python_answer<'py>(
    py: Python<'py>,
    answer: &Answer,
    value: Option<Object<'py>>,
    repairs: &[Repair],
    received: Option<&Py<PyString>>,
) -> PyResult<Object<'py>> {
    static MAKE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let tokens = |usage: Usage| (usage.input_tokens, usage.output_tokens);
    let mut indexer = Indexer::new(&answer.text);
    let repairs = repairs.iter().map(|it| (it.rule().name(), indexer.span(it.span())));
    let received = received
        .map(|it| it.bind(py))
        .filter(|it| it.is_exact_instance_of::<PyString>() && **it == *answer.text);
    let text = received.cloned().unwrap_or_else(|| PyString::new(py, &answer.text));
    let rounds = answer.rounds.iter().map(|round| {
        let said =
            if round.text == answer.text { text.clone() } else { PyString::new(py, &round.text) };
        (round.purpose.name(), said, &round.finish_reason, tokens(round.usage), &round.error)
    });
    MAKE.import(py, "unfray._answer", "make")?.call1((
        value,
        &text,
        PyList::new(py, repairs)?,
        crate::merge::seams(py, &answer.seams, &answer.text)?,
        PyList::new(py, rounds)?,
        tokens(answer.usage()),
        answer.error.as_ref().map(|failure| (failure.kind.name(), &failure.message)),
    ))
}

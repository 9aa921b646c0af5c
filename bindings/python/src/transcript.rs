//! The functions behind `unfray.transcript`.

use std::collections::HashMap;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use unfray::transcript::{self, Block, Limits, Renderer, Version};

use crate::errors::raise;
use crate::text::utf8;

/// A prompt, a model and a response.
type Fields = (String, String, String);

/// The limits that the caller gave, by name.
type Given = HashMap<String, Option<usize>>;

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("TRANSCRIPT_STYLE", transcript::STYLE)?;
    module.add("TRANSCRIPT_SCRIPT", transcript::SCRIPT)?;
    module.add_function(wrap_pyfunction!(transcript_parse, module)?)?;
    module.add_function(wrap_pyfunction!(transcript_abridge, module)?)?;
    module.add_function(wrap_pyfunction!(transcript_render, module)?)?;
    module.add_function(wrap_pyfunction!(transcript_append, module)?)?;
    module.add_function(wrap_pyfunction!(transcript_add_version, module)?)
}

#[pyfunction]
fn transcript_parse<'py>(markdown: &Bound<'py, PyString>) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let (py, text) = (markdown.py(), utf8(markdown)?);
    let blocks = transcript::parse(&text).map_err(|error| raise(py, &error, ""))?;
    blocks.into_iter().map(|block| block_dict(py, block)).collect()
}

#[pyfunction]
fn transcript_abridge(text: &Bound<'_, PyString>, field: &str, given: Given) -> PyResult<String> {
    let field = field.parse().map_err(|error| PyValueError::new_err(format!("{error}")))?;
    Ok(limits(Limits::default(), given)?.abridge(&utf8(text)?, field))
}

#[pyfunction]
fn transcript_render(
    markdown: &Bound<'_, PyString>,
    fragment: bool,
    title: &str,
    abridge: bool,
    highlight: bool,
    remote_images: bool,
    given: Given,
) -> PyResult<String> {
    let renderer = Renderer::new()
        .limits(limits(if abridge { Limits::default() } else { Limits::NONE }, given)?)
        .fragment(fragment)
        .title(title)
        .highlight(highlight)
        .remote_images(remote_images);
    let (py, text) = (markdown.py(), utf8(markdown)?);
    py.detach(|| renderer.render(&text)).map_err(|error| raise(py, &error, ""))
}

#[pyfunction]
fn transcript_append(markdown: &str, fields: Fields) -> String {
    transcript::append(markdown, &version(fields))
}

#[pyfunction]
fn transcript_add_version(
    py: Python<'_>,
    markdown: &str,
    line: usize,
    fields: Fields,
) -> PyResult<String> {
    transcript::add_version(markdown, line, &version(fields))
        .map_err(|error| raise(py, &error, markdown))
}

fn version((prompt, model, response): Fields) -> Version {
    Version::new(prompt, model, response)
}

fn limits(mut limits: Limits, given: Given) -> PyResult<Limits> {
    for (name, lines) in given {
        *match name.as_str() {
            "prompt_lines" => &mut limits.prompt_lines,
            "response_lines" => &mut limits.response_lines,
            "head_lines" => &mut limits.head_lines,
            "tail_lines" => &mut limits.tail_lines,
            "interrupt_lines" => &mut limits.interrupt_lines,
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument '{name}'"))),
        } = lines;
    }
    Ok(limits)
}

fn block_dict(py: Python<'_>, block: Block) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "line"), block.line)?;
    if !block.note.is_empty() {
        dict.set_item("note", block.note)?;
    }
    match block.versions {
        Ok(versions) => {
            let versions = versions.into_iter().map(|version| version_dict(py, version));
            dict.set_item(intern!(py, "versions"), versions.collect::<PyResult<Vec<_>>>()?)?;
        }
        Err(error) => dict.set_item("error", error.message())?,
    }
    Ok(dict)
}

fn version_dict(py: Python<'_>, version: Version) -> PyResult<Bound<'_, PyDict>> {
    let dict = PyDict::new(py);
    dict.set_item(intern!(py, "prompt"), version.prompt)?;
    dict.set_item(intern!(py, "model"), version.model)?;
    dict.set_item(intern!(py, "response"), version.response)?;
    Ok(dict)
}

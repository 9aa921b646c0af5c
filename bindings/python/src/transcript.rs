//! The functions behind `unfray.transcript`.

use std::collections::HashMap;

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString};
use unfray::transcript::{self, Block, Limits, Renderer, Version};

use crate::errors::raise;
use crate::text::utf8;

/// The limits that the caller gave, by name.
type Given<'py> = HashMap<String, Option<Bound<'py, PyAny>>>;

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
fn transcript_append(markdown: &str, prompt: &str, model: &str, response: &str) -> String {
    transcript::append(markdown, &Version::new(prompt, model, response))
}

#[pyfunction]
fn transcript_add_version(
    py: Python<'_>,
    markdown: &str,
    line: &Bound<'_, PyAny>,
    prompt: &str,
    model: &str,
    response: &str,
) -> PyResult<String> {
    transcript::add_version(markdown, count("line", line)?, &Version::new(prompt, model, response))
        .map_err(|error| raise(py, &error, markdown))
}

/// `value` as a number of lines, or an error that names its argument.
fn count(name: &str, value: &Bound<'_, PyAny>) -> PyResult<usize> {
    value.extract().map_err(|_| match value.is_instance_of::<PyInt>() {
        true => PyValueError::new_err(format!("{name} must be from 0 to {}", usize::MAX)),
        false => PyTypeError::new_err(format!("{name} must be an int, not {value:?}")),
    })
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
        } = lines.map(|lines| count(&name, &lines)).transpose()?;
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

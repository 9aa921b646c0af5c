//! `unfray._native`: type conversion between Python and the core, and nothing more.

mod ask;
mod batch;
mod context;
mod errors;
mod extract;
mod live;
mod merge;
mod response;
mod schema;
mod stream;
mod text;
mod transcript;
mod values;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `unfray` command and gives its exit status.
#[pyfunction]
fn cli(py: Python<'_>, args: Vec<OsString>) -> u8 {
    py.detach(|| unfray_cli::run(args))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(cli, module)?)?;
    module.add_class::<schema::Schema>()?;
    module.add_class::<ask::Exchange>()?;
    context::register(module)?;
    module.add_class::<stream::Stream>()?;
    extract::register(module)?;
    merge::register(module)?;
    batch::register(module)?;
    transcript::register(module)?;
    Ok(())
}

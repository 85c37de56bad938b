//! `lanec._native`. `lanec/_native.pyi` describes it, and the Python files beside that make it pleasant.

mod compiling;
mod running;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;
use pyo3::types::PyDict;

/// An exception of a class in `lanec._errors`. `describe` adds its attributes.
fn exception(
    py: Python<'_>,
    class: &str,
    text: String,
    describe: impl FnOnce(&Bound<'_, PyDict>) -> PyResult<()>,
) -> PyErr {
    let make = || {
        let error = py.import("lanec._errors")?.getattr(class)?.call1((text,))?;
        describe(error.getattr("__dict__")?.cast()?)?;
        Ok(PyErr::from_value(error))
    };
    make().unwrap_or_else(|failure| failure)
}

#[pyfunction]
fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| lanec::cli::main(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        compiling::{Chip, Compiler, Kernel, chips},
        main,
        running::{Program, Summary},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}

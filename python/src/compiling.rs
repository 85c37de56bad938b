//! The compiler, and what it reports.

use lanec::{Error, KernelStats, Options, Source};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

#[pyclass(frozen, get_all, module = "lanec")]
#[derive(Debug)]
pub(crate) struct Chip {
    name: &'static str,
    local_bytes: u32,
    wave_sizes: Vec<u32>,
}

#[pymethods]
impl Chip {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

#[pyfunction]
pub(crate) fn chips() -> Vec<Chip> {
    let convert = |chip: lanec::Chip| Chip {
        name: chip.name(),
        local_bytes: chip.local_bytes(),
        wave_sizes: chip.wave_sizes().to_vec(),
    };
    lanec::Chip::all().map(convert).collect()
}

#[pyclass(frozen, get_all, module = "lanec")]
pub(crate) struct Kernel {
    name: String,
    code_bytes: Option<u64>,
    sgprs: Option<u32>,
    vgprs: Option<u32>,
    local_bytes: Option<u32>,
    scratch_bytes: Option<u32>,
    occupancy: Option<u32>,
}

impl From<KernelStats> for Kernel {
    fn from(stats: KernelStats) -> Self {
        let KernelStats { name, code_bytes, sgprs, vgprs, local_bytes, scratch_bytes, occupancy, .. } = stats;
        Self { name, code_bytes, sgprs, vgprs, local_bytes, scratch_bytes, occupancy }
    }
}

#[pymethods]
impl Kernel {
    fn __repr__(&self) -> String {
        let figures = [
            ("code_bytes", self.code_bytes),
            ("sgprs", self.sgprs.map(u64::from)),
            ("vgprs", self.vgprs.map(u64::from)),
            ("local_bytes", self.local_bytes.map(u64::from)),
            ("scratch_bytes", self.scratch_bytes.map(u64::from)),
            ("occupancy", self.occupancy.map(u64::from)),
        ];
        let known = figures.iter().filter_map(|&(name, figure)| Some(format!(", {name}={}", figure?)));
        format!("Kernel({:?}{})", self.name, known.collect::<String>())
    }
}

fn compile_error(py: Python<'_>, error: &Error) -> PyErr {
    super::exception(py, "CompileError", error.to_string(), |attributes| {
        attributes.set_item("kind", format!("{:?}", error.kind()))?;
        attributes.set_item("message", error.message())?;
        attributes.set_item("file", error.file())?;
        attributes.set_item("line", error.position().map(|position| position.line))?;
        attributes.set_item("column", error.position().map(|position| position.column))?;
        attributes.set_item("function", error.function())?;
        attributes.set_item("origin", error.origin())
    })
}

/// The fields of `lanec.Output`.
type Output = (Vec<u8>, Vec<Kernel>, Option<String>, Option<String>);

#[pyclass(frozen, module = "lanec._native")]
pub(crate) struct Compiler(lanec::Compiler);

#[pymethods]
impl Compiler {
    #[new]
    fn new(
        py: Python<'_>,
        settings: Vec<(String, String)>,
        libraries: Vec<(String, Vec<u8>)>,
    ) -> PyResult<Self> {
        let mut options = Options::new();
        for (name, value) in settings {
            options = options.set(&name, &value).map_err(|error| compile_error(py, &error))?;
        }
        for (name, bytes) in libraries {
            options = options.link(Source::new(name, bytes));
        }
        Ok(Self(lanec::Compiler::new(options)))
    }

    fn compile(&self, py: Python<'_>, name: &str, source: &[u8]) -> PyResult<Output> {
        let pool = super::threads::pool().map_err(|error| PyOSError::new_err(error.to_string()))?;
        let output = py.detach(|| pool.install(|| self.0.compile(&Source::new(name, source))));
        let output = output.map_err(|error| compile_error(py, &error))?;
        let kernels = output.kernels().iter().cloned().map(Kernel::from).collect();
        let [listing, reflection] =
            [output.listing(), output.reflection()].map(|text| text.map(str::to_owned));
        Ok((output.into_bytes(), kernels, listing, reflection))
    }
}

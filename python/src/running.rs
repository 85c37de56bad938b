//! Launches, on memory that Python owns.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{ptr, slice};

use lanec::run::{self, Argument, Device, Launch, ParameterKind};
use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::sync::MutexExt;

use crate::compiling::Kernel;

#[pyclass(frozen, get_all, module = "lanec")]
#[derive(Debug)]
pub(crate) struct Summary {
    waves: u64,
    instructions: u64,
    cycles: Option<u64>,
}

#[pymethods]
impl Summary {
    fn __repr__(&self) -> String {
        format!("{self:?}")
    }
}

#[derive(FromPyObject)]
enum Given {
    Value(PyBackedBytes),
    Tagged(String, u64),
    Array(#[pyo3(from_py_with = PyUntypedBuffer::get)] PyUntypedBuffer),
}

/// For each parameter, its size if it takes a value, and its type's name.
type Parameters = Vec<(Option<usize>, Option<String>)>;

#[pyclass(frozen, module = "lanec._native")]
pub(crate) struct Program(Mutex<run::Program>);

impl Program {
    fn lock(&self, py: Python<'_>) -> MutexGuard<'_, run::Program> {
        self.0.lock_py_attached(py).unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Program {
    #[new]
    fn new(py: Python<'_>, binary: &[u8], device: Option<&str>) -> PyResult<Self> {
        let device = match device {
            None => Device::of(binary).unwrap_or(Device::Emulator),
            Some("emulator") => Device::Emulator,
            Some("opencl") => Device::OpenCl,
            Some("vulkan") => Device::Vulkan,
            Some(other) => return Err(PyValueError::new_err(format!("there is no device `{other}`"))),
        };
        let program =
            py.detach(|| run::Program::load(device, binary)).map_err(|error| run_error(py, &error))?;
        for caveat in program.caveats() {
            py.import("warnings")?.call_method1("warn", (caveat,))?;
        }
        Ok(Self(Mutex::new(program)))
    }

    fn kernels(&self, py: Python<'_>) -> Vec<Kernel> {
        self.lock(py).kernels().iter().map(|kernel| kernel.stats().clone().into()).collect()
    }

    fn signature(
        &self,
        py: Python<'_>,
        kernel: Option<&str>,
        count: usize,
    ) -> PyResult<(String, Parameters)> {
        let program = self.lock(py);
        let signature = program.choose_kernel(kernel).map_err(|error| run_error(py, &error))?;
        signature.check_count(count).map_err(|error| run_error(py, &error))?;
        let describe = |parameter: &run::Parameter| {
            let size = if let ParameterKind::Value(size) = parameter.kind() { Some(size) } else { None };
            (size, parameter.type_name().map(str::to_owned))
        };
        Ok((signature.name().to_owned(), signature.parameters().iter().map(describe).collect()))
    }

    fn run(
        &self,
        py: Python<'_>,
        kernel: &str,
        shape: (Vec<u32>, Option<Vec<u32>>),
        given: Vec<Given>,
        memory: Vec<Bound<'_, PyAny>>,
        emulation: (u32, Option<u64>, bool, bool),
    ) -> PyResult<Option<Summary>> {
        let ((grid, group), (dynamic_lds, step_limit, is_timed, detects_races)) = (shape, emulation);
        let memory = memory.iter().map(PyUntypedBuffer::get).collect::<PyResult<Vec<_>>>()?;
        if memory.iter().any(PyUntypedBuffer::readonly) {
            return Err(PyValueError::new_err("shared memory must be writable"));
        }
        let arrays =
            given.iter().filter_map(|it| if let Given::Array(array) = it { Some(array) } else { None });
        if !arrays
            .clone()
            .chain(&memory)
            .all(|array| array.is_c_contiguous() || array.is_fortran_contiguous())
        {
            return Err(PyValueError::new_err(
                "an array must be contiguous, since the kernel updates it in place",
            ));
        }
        let mut copies = arrays.clone().filter(|array| array.readonly()).map(copy_of).collect::<Vec<_>>();
        let shared = shared_spans(arrays.filter(|array| !array.readonly()), &memory);

        let (mut arguments, mut copies) = (Vec::new(), copies.iter_mut());
        for given in &given {
            arguments.push(match given {
                Given::Value(bytes) => Argument::Value(bytes),
                Given::Tagged(tag, size) if tag == "local" => Argument::Local((*size).try_into()?),
                Given::Tagged(tag, address) if tag == "address" => Argument::Address(*address),
                Given::Tagged(..) => Argument::Null,
                Given::Array(array) if array.readonly() => {
                    Argument::Buffer(copies.next().expect("each has one"))
                }
                Given::Array(array) if shared.iter().any(|it| it.contains(&span(array).start)) => {
                    Argument::Address(span(array).start as u64)
                }
                // SAFETY: `given` keeps the array in place, and no other overlaps it.
                Given::Array(array) => Argument::Buffer(unsafe { bytes_of(span(array)) }),
            });
        }
        let program = &mut *self.lock(py);
        let result = py.detach(|| {
            let mut launch = Launch::new(kernel, &grid).dynamic_local_bytes(dynamic_lds).timed(is_timed);
            launch = launch
                .step_limit(step_limit.unwrap_or(Launch::DEFAULT_STEP_LIMIT))
                .detect_races(detects_races);
            if let Some(group) = &group {
                launch = launch.group(group);
            }
            for span in shared {
                // SAFETY: `given` and `memory` keep these bytes in place, and the spans are disjoint.
                launch = launch.share(unsafe { bytes_of(span) });
            }
            program.run(launch, &mut arguments)
        });
        Ok(result.map_err(|error| run_error(py, &error))?.map(|summary| Summary {
            waves: summary.waves,
            instructions: summary.instructions,
            cycles: summary.speed.map(|speed| speed.cycles),
        }))
    }
}

fn run_error(py: Python<'_>, error: &run::Error) -> PyErr {
    let kind = format!("{:?}", error.kind());
    super::exception(py, "RunError", error.to_string(), |attributes| attributes.set_item("kind", kind))
}

/// The addresses of a contiguous array.
fn span(array: &PyUntypedBuffer) -> Range<usize> {
    let start = array.buf_ptr().expose_provenance();
    start..start + array.len_bytes()
}

fn copy_of(array: &PyUntypedBuffer) -> Vec<u8> {
    match array.len_bytes() {
        0 => Vec::new(),
        // SAFETY: the array is contiguous, and stays in place while its buffer is held.
        size => unsafe { slice::from_raw_parts(array.buf_ptr().cast(), size) }.to_vec(),
    }
}

/// # Safety
///
/// The bytes are writable, and nothing else refers to them or moves them during `'a`.
unsafe fn bytes_of<'a>(span: Range<usize>) -> &'a mut [u8] {
    if span.is_empty() {
        return &mut [];
    }
    // SAFETY: the caller vouches for it.
    unsafe { slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(span.start), span.len()) }
}

/// What a kernel must reach at the process's own addresses: all of `memory`, and the arrays that overlap anything.
/// The spans that it gives are disjoint.
fn shared_spans<'a>(
    arrays: impl Iterator<Item = &'a PyUntypedBuffer>,
    memory: &'a [PyUntypedBuffer],
) -> Vec<Range<usize>> {
    let arrays = arrays.map(|array| (span(array), false));
    let mut spans: Vec<_> = arrays.chain(memory.iter().map(|array| (span(array), true))).collect();
    spans.sort_by_key(|(span, _)| span.start);
    let mut merged = Vec::<(Range<usize>, bool)>::new();
    for (span, is_shared) in spans {
        match merged.last_mut() {
            Some(last) if span.start < last.0.end => *last = (last.0.start..last.0.end.max(span.end), true),
            _ => merged.push((span, is_shared)),
        }
    }
    merged.into_iter().filter_map(|(span, is_shared)| is_shared.then_some(span)).collect()
}

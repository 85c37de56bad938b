//! Kernels that are compiled, run and checked: on the emulator and, as SPIR-V, on an OpenCL driver.

mod cases;
mod floats;
mod integers;
mod target;

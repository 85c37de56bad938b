//! Kernels that are compiled, run and checked: on the emulator and, as SPIR-V, on OpenCL and Vulkan drivers.

mod cases;
mod floats;
mod integers;
mod maths;
mod switches;
mod target;

//! Kernels that are compiled, run and checked: on the emulator and, as SPIR-V, on OpenCL and Vulkan drivers.

mod cases;
#[path = "../../tools/common/command.rs"]
mod command;
mod floats;
mod integers;
mod intrinsics;
mod maths;
#[path = "../../tools/common/radv.rs"]
mod radv;
mod switches;
mod target;

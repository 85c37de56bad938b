//! The AMDGPU back end.

mod dataflow;
pub(crate) mod hazards;
pub(crate) mod isa;
pub(crate) mod object;
pub(crate) mod waits;

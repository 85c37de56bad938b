//! The AMDGPU back end.

mod dataflow;
pub(crate) mod expand;
pub(crate) mod hazards;
pub(crate) mod isa;
pub(crate) mod legality;
pub(crate) mod object;
pub(crate) mod waits;

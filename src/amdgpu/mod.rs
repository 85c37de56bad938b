//! The AMDGPU back end.

mod annotate;
pub(crate) mod audit;
pub(crate) mod branches;
pub(crate) mod combine;
pub(crate) mod control_flow;
mod dataflow;
pub(crate) mod dce;
mod emit;
pub(crate) mod expand;
mod frame;
pub(crate) mod hazards;
pub(crate) mod isa;
mod kernel;
pub(crate) mod legality;
pub(crate) mod liveness;
pub(crate) mod machine;
mod nesting;
pub(crate) mod numbering;
pub(crate) mod object;
pub(crate) mod pressure;
pub(crate) mod program;
mod quirks;
pub(crate) mod regalloc;
pub(crate) mod schedule;
pub(crate) mod select;
pub(crate) mod waits;
pub(crate) mod waterfall;

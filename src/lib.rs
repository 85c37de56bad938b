//! A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.

mod amdgpu;
mod api;
mod cfg;
#[doc(hidden)]
pub mod cli;
mod limits;
mod llvm;
mod lower;
mod mir;
mod opt;
mod pipeline;
pub mod run;
mod spirv;

pub use api::{
    Contraction, Denormals, Error, ErrorKind, FileType, KernelStats, OptLevel, Options, Output, Position,
    Source, compile,
};

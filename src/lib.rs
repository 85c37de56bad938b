//! A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.

mod amdgpu;
mod cfg;
mod limits;
mod llvm;
mod lower;
mod mir;
mod opt;
pub mod run;
mod spirv;

//! A GPU back end: LLVM IR in; SPIR-V, GCN assembly and AMDGPU code objects out.

mod amdgpu;

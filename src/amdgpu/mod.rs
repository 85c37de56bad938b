//! The AMDGPU back end.

pub(crate) mod isa;

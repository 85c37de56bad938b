//! The AMDGPU back end.

pub(crate) mod isa;
pub(crate) mod object;

//! The bits of a `sampler_t`, as OpenCL C spells them with `CLK_*` flags.

pub(crate) const NORMALISED: i64 = 1;

/// Holds twice the number of SPIR-V's addressing mode.
pub(super) const ADDRESSING: i64 = 0xe;
pub(super) const NONE: i64 = 0;
pub(crate) const CLAMP_TO_EDGE: i64 = 2;
pub(crate) const CLAMP: i64 = 4;
pub(crate) const REPEAT: i64 = 6;
pub(crate) const MIRRORED_REPEAT: i64 = 8;

pub(crate) const NEAREST: i64 = 0x10;
pub(crate) const LINEAR: i64 = 0x20;

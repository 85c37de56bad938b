//! The SPIR-V back end, for OpenCL and for Vulkan compute.
//!
//! SPIR-V is close enough to generic MIR that there is no second instruction set. [`builtins`] makes
//! calls to builtins plain, the shared legalizer leaves what [`select`] has an instruction for,
//! [`prelegalizer`] restores switches, and [`emit`] writes the words. For Vulkan, the passes in
//! [`vulkan`] first rewrite what it lacks in terms of what it has.

pub(crate) mod boolean_parameters;
pub(crate) mod builtins;
pub(crate) mod emit;
pub(crate) mod freezes;
mod native;
pub(crate) mod prelegalizer;
pub(crate) mod sampler;
mod select;
pub(crate) mod shared_cases;
mod stack;
mod synchronization;
mod target;
pub(crate) mod traps;
pub(crate) mod vulkan;

#[cfg(feature = "run")]
pub(crate) use target::RECONVERGENCE;
pub(crate) use target::{PLATFORM, Target};

/// The most cases in an `OpSwitch` that every consumer must take.
pub(crate) const MOST_CASES: usize = 16_383;

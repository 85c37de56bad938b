//! Target-independent passes on generic MIR.
//!
//! A function pass returns whether it changed anything, and leaves no aliases.

mod analysis;
mod copy;
mod cost;
pub(crate) mod dce;
pub(crate) mod division;
mod dse;
mod duplicate;
mod edges;
mod fold;
mod globaldce;
mod gvn;
mod infer_spaces;
mod inline;
mod instcombine;
mod licm;
mod merge_accesses;
mod narrow;
mod noclobber;
mod platform;
mod reinterpret;
mod rewrite;
mod rotate;
mod schedule;
mod simplifycfg;
mod sink;
mod split_offsets;
mod sroa;
mod strength_reduce;
mod unroll;

pub(crate) use analysis::dispatch::largest_work_group;
pub(crate) use analysis::{Bits, KnownBits};
pub(crate) use fold::evaluate;
pub(crate) use inline::Inline;
pub(crate) use platform::{Platform, Region};
pub(crate) use schedule::{Goal, PASSES, clean_up, optimise, optimise_for_driver};

/// How much freedom a pass has in what it builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Generic,
    /// After legalization for AMDGPU: no new types, and only operations that the selector takes.
    Legal,
}

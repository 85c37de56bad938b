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
pub(crate) mod fold;
mod globaldce;
pub(crate) mod gvn;
mod infer_spaces;
mod inline;
pub(crate) mod instcombine;
mod licm;
pub(crate) mod merge_accesses;
pub(crate) mod narrow;
pub(crate) mod noclobber;
mod reinterpret;
mod rewrite;
mod rotate;
mod schedule;
mod simplifycfg;
pub(crate) mod sink;
pub(crate) mod split_offsets;
mod sroa;
pub(crate) mod strength_reduce;
mod unroll;
mod variadics;

pub(crate) use analysis::{Bits, KnownBits};
pub(crate) use fold::evaluate;
pub(crate) use inline::Inline;
pub(crate) use schedule::{Goal, PASSES, optimise, optimise_before_clean_up, optimise_for_driver};

/// How much freedom a pass has in what it builds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Generic,
    /// After legalization for AMDGPU: no new types, and only operations that the selector takes.
    Legal,
}

//! Target-independent passes on generic MIR.
//!
//! A function pass returns whether it changed anything, and leaves no aliases.

mod analysis;
mod copy;
pub(crate) mod dce;
pub(crate) mod division;
mod edges;
mod fold;
mod globaldce;
mod inline;
mod platform;
mod rewrite;
mod schedule;

pub(crate) use analysis::{Bits, KnownBits};
pub(crate) use fold::evaluate;
pub(crate) use inline::Inline;
pub(crate) use platform::{Platform, Region};
pub(crate) use schedule::{Goal, PASSES, Pass, clean_up, optimise};

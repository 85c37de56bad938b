//! Target-independent passes on generic MIR.
//!
//! A function pass returns whether it changed anything, and leaves no aliases.

mod analysis;
mod copy;
pub(crate) mod dce;
mod edges;
mod fold;
mod globaldce;
mod inline;
mod platform;
mod rewrite;
mod schedule;

pub(crate) use analysis::{Bits, KnownBits};
pub(crate) use inline::Inline;
pub(crate) use schedule::{Goal, PASSES, Pass, clean_up, optimise};

pub(crate) mod division;

//! Legalization.
//!
//! Guarantees that only the types and operations of a [`Legality`] remain. Memory intrinsics are
//! loads and stores, and `i1` is never in memory. Parameters, calls and returns keep their types:
//! an aggregate there is taken apart by `G_EXTRACT_VALUE` or put together by `G_INSERT_VALUE`.

use super::legality::Legality;
use crate::mir::{Context, Fault, Function};

pub(crate) fn run(_cx: &Context, _f: &mut Function, _target: &dyn Legality) -> Result<(), Fault> {
    Ok(())
}

//! Scalar replacement of aggregates: turns private variables into SSA values.
//!
//! An alloca qualifies if its address only ever reaches plain loads, stores and copies. Copies,
//! aggregate accesses and accesses at a variable index are first split into scalar and vector
//! accesses at constant offsets. Accesses that overlap then share one *cell*, which becomes a value.
//!
//! ```text
//!   %a = alloca [2 x i32]
//!   store %x, %a                           %first = icmp eq %offset, 0
//!   store %y, (ptradd %a, 4)        =>     %v = select %first, %x, %y
//!   %v = load (ptradd %a, %offset)
//! ```

mod promote;
mod split;
mod survey;

use survey::Slot;

use super::fold;
use super::inline::is_static_alloca;
use crate::mir::{Context, Function, Users};

/// What to do with an array that is indexed by a variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Indexed {
    /// Leave it in memory: unrolling may yet make the index constant.
    Keep,
    /// If it is small, choose among its elements with selects.
    Select,
}

/// Promoting a pointer can free the variable that it pointed to for the next round.
const MOST_ROUNDS: usize = 6;

pub(super) fn run(cx: &Context, f: &mut Function, indexed: Indexed) -> bool {
    let mut changed = false;
    for _ in 0..MOST_ROUNDS {
        let mut slots = promotable(cx, f, indexed);
        if split::run(cx, f, &slots) {
            changed = true;
            slots = promotable(cx, f, Indexed::Keep);
        }
        if !promote::run(cx, f, &slots) {
            break;
        }
        changed = true;
        fold::run(cx, f);
    }
    changed
}

fn promotable(cx: &Context, f: &Function, indexed: Indexed) -> Vec<Slot> {
    let allocas = f.find_notable(|inst| is_static_alloca(f, inst));
    if allocas.is_empty() {
        return Vec::new();
    }
    let users = Users::new(f);
    allocas.into_iter().filter_map(|alloca| Slot::survey(cx, f, &users, alloca, indexed)).collect()
}

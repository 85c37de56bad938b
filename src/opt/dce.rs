//! Dead code elimination.
//!
//! Keeps the instructions with side effects and whatever they need, so cycles of phis go too.
//!
//! ```text
//!   %i = phi [0, %entry], [%next, %loop]
//!   %next = add %i, 1                      =>     store 0, ptr %p
//!   store 0, ptr %p
//! ```

use cranelift_entity::EntitySet;

use crate::mir::{Context, Function, Inst};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let (mut pending, doubtful): (Vec<Inst>, Vec<Inst>) =
        f.all_insts().partition(|&inst| f.has_side_effects(cx, inst));
    let mut needed = EntitySet::with_capacity(f.inst_count());
    while let Some(inst) = pending.pop() {
        pending
            .extend(f.args(inst).iter().filter_map(|&arg| f.def_inst(arg)).filter(|&def| needed.insert(def)));
    }
    let dead = doubtful.into_iter().filter(|&inst| !needed.contains(inst));
    dead.map(|inst| f.remove_inst(inst)).count() > 0
}

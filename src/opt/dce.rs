//! Dead code elimination.
//!
//! Keeps the instructions with side effects and whatever they need, so cycles of phis go too.
//!
//! ```text
//!   %i = phi [0, %entry], [%next, %loop]
//!   %next = add %i, 1                      =>     store 0, ptr %p
//!   store 0, ptr %p
//! ```

use crate::ids::IdSet;
use crate::mir::{Context, Function};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let (mut pending, mut doubtful) = (Vec::new(), Vec::with_capacity(f.inst_count()));
    for inst in f.all_insts() {
        if f.has_side_effects(cx, inst) { pending.push(inst) } else { doubtful.push(inst) }
    }
    let mut needed = IdSet::with_capacity(f.inst_count());
    while let Some(inst) = pending.pop() {
        for &arg in f.args(inst) {
            if let Some(def) = f.def_inst(arg).filter(|&def| needed.insert(def)) {
                pending.push(def);
            }
        }
    }
    doubtful.retain(|&inst| !needed.contains(inst));
    doubtful.iter().for_each(|&inst| f.remove_inst(inst));
    !doubtful.is_empty()
}

//! Dead code elimination.
//!
//! Keeps the instructions with side effects and whatever they need, so cycles of phis go too.
//!
//! ```text
//!   %i = phi [0, %entry], [%next, %loop]
//!   %next = add %i, 1                      =>     store 0, ptr %p
//!   store 0, ptr %p
//! ```

use crate::mir::{Context, Function, Inst};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    // From the end, nearly all users come before what they use.
    let (mut is_read, mut doubtful) = (f.value_table::<bool>(), Vec::with_capacity(f.inst_count()));
    for block in f.blocks().rev() {
        for inst in f.insts(block).rev() {
            if f.defs(inst).iter().any(|&def| is_read[def]) || f.has_side_effects(cx, inst) {
                f.args(inst).iter().for_each(|&arg| is_read[arg] = true);
            } else {
                doubtful.push(inst);
            }
        }
    }
    let mut pending: Vec<Inst> =
        doubtful.iter().copied().filter(|&inst| f.defs(inst).iter().any(|&def| is_read[def])).collect();
    while let Some(inst) = pending.pop() {
        for &arg in f.args(inst) {
            if !std::mem::replace(&mut is_read[arg], true) {
                pending.extend(f.def_inst(arg));
            }
        }
    }
    doubtful.retain(|&inst| f.defs(inst).iter().all(|&def| !is_read[def]));
    doubtful.iter().for_each(|&inst| f.remove_inst(inst));
    !doubtful.is_empty()
}

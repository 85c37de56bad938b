//! Drops the moves of a constant into a VGPR that holds it already.
//!
//! Needs: allocated code that still has its `SI_*` instructions. Guarantees: the same results.
//! A loop that may be skipped has such moves: its sums are cleared for the way round it, and then for the way in.
//!
//! ```text
//! $v0 = V_MOV_B32 0            $v0 = V_MOV_B32 0
//! S_CBRANCH_SCC0 bb.3     →    S_CBRANCH_SCC0 bb.3
//! $v0 = V_MOV_B32 0
//! ```

use rustc_hash::FxHashMap;

use super::frame::Budget;
use super::isa::{Modifiers, Reg, Subtarget};
use super::machine::{Bank, Function, Op};
use crate::mir::{Context, Inst};

pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    // Code that is not there yet writes these.
    let temporaries = Budget::new(cx.decl(f.symbol), subtarget).frame(&f.info).temporaries(Bank::Vector);
    let cfg = f.cfg();
    // What the active lanes of some registers hold.
    let mut known = FxHashMap::<Reg, u64>::default();
    let mut needless = Vec::new();
    for block in f.blocks() {
        if cfg.preds(block) != f.prev_block(block).as_slice() {
            known.clear();
        }
        for inst in f.insts(block) {
            let op = f.op(inst);
            if let Some((reg, bits)) = filled(f, inst).filter(|(reg, _)| !temporaries.contains(reg)) {
                needless.extend((known.insert(reg, bits) == Some(bits)).then_some(inst));
            } else if !known.is_empty() {
                for reg in f.defs(inst).iter().filter_map(|&def| f.as_physical(def)) {
                    known.remove(&reg);
                }
                let is_foreign = matches!(op, Op::Call(_) | Op::Assembly { .. });
                if is_foreign || op != Op::If && f.writes_exec(inst) {
                    known.clear();
                }
            }
        }
    }
    needless.into_iter().for_each(|inst| f.remove_inst(inst));
}

/// The register that `inst` puts a constant in, and the constant.
fn filled(f: &Function, inst: Inst) -> Option<(Reg, u64)> {
    f.op(inst)
        .native()
        .filter(|it| it.opcode == Bank::Vector.move_opcode() && it.mods == Modifiers::default())?;
    let reg = f.as_physical(*f.defs(inst).first()?).filter(|&reg| Bank::of(reg) == Bank::Vector)?;
    Some((reg, f.as_bits(*f.args(inst).first()?)?))
}

//! Removes the machine instructions whose results nothing needs.
//!
//! Needs: SSA form. Guarantees: whatever is left has an effect, or feeds something that has one.
//!
//! ```text
//! S_CMP_EQ_U32 %a, 0
//! %mask = S_CSELECT_B32 -1, 0      →     S_CMP_EQ_U32 %a, 0
//! S_CMP_EQ_U32 %a, 0                     S_CBRANCH_SCC1 bb.2
//! S_CBRANCH_SCC1 bb.2
//! ```

use cranelift_entity::packed_option::PackedOption;

use super::isa::Flags;
use super::machine::Function;
use crate::ids::IdSet;
use crate::mir::{self, Inst};

pub(crate) fn run(f: &mut Function) {
    let mut scc_sources = f.inst_table::<PackedOption<Inst>>();
    let mut scc_source = None;
    let mut pending = Vec::new();
    let insts = f.list_insts();
    for &inst in &insts {
        let flags = f.op(inst).flags();
        if flags.contains(Flags::READS_SCC) {
            scc_sources[inst] = scc_source.into();
        }
        if flags.contains(Flags::WRITES_SCC) {
            scc_source = Some(inst);
        }
        if has_effect(f, inst) {
            pending.push(inst);
        }
    }
    let mut needed = IdSet::with_capacity(f.inst_count());
    while let Some(inst) = pending.pop() {
        if needed.insert(inst) {
            f.args(inst)
                .iter()
                .filter_map(|&arg| f.def_inst(arg))
                .filter(|&def| !needed.contains(def))
                .for_each(|def| pending.push(def));
            scc_sources[inst].expand().into_iter().for_each(|source| pending.push(source));
        }
    }
    insts.into_iter().filter(|&inst| !needed.contains(inst)).for_each(|inst| f.remove_inst(inst));
}

/// Whether `inst` must stay even if nothing uses its results.
#[inline]
pub(super) fn has_effect(f: &Function, inst: Inst) -> bool {
    f.op(inst).flags().intersects(Flags::STORE | Flags::SIDE_EFFECTS | Flags::BRANCH | Flags::WRITES_EXEC)
        || f.flags(inst).contains(mir::Flags::VOLATILE)
        || f.defs(inst).first().is_some_and(|&def| f.as_reg(def).is_some())
}

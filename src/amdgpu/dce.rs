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
    // From the end, nearly all users come before what they use.
    let (mut is_read, mut doubtful) = (f.value_table::<bool>(), Vec::with_capacity(f.inst_count()));
    let (mut scc_sources, mut scc_readers) = (f.inst_table::<PackedOption<Inst>>(), Vec::new());
    let mut needs_scc = false;
    for block in f.blocks().rev() {
        for inst in f.insts(block).rev() {
            let flags = f.op(inst).flags();
            let mut is_needed = f.defs(inst).iter().any(|&def| is_read[def]) || has_effect(f, inst);
            if flags.contains(Flags::WRITES_SCC) {
                is_needed |= std::mem::take(&mut needs_scc);
                scc_readers.drain(..).for_each(|reader| scc_sources[reader] = inst.into());
            }
            if is_needed {
                f.args(inst).iter().for_each(|&arg| is_read[arg] = true);
                needs_scc |= flags.contains(Flags::READS_SCC);
            } else {
                doubtful.push(inst);
                if flags.contains(Flags::READS_SCC) {
                    scc_readers.push(inst);
                }
            }
        }
    }
    let mut pending: Vec<Inst> =
        doubtful.iter().copied().filter(|&inst| f.defs(inst).iter().any(|&def| is_read[def])).collect();
    let mut needed = IdSet::new();
    while let Some(inst) = pending.pop() {
        if needed.insert(inst) {
            let unread = f.args(inst).iter().filter(|&&arg| !std::mem::replace(&mut is_read[arg], true));
            pending.extend(unread.filter_map(|&arg| f.def_inst(arg)).chain(scc_sources[inst].expand()));
        }
    }
    doubtful.into_iter().filter(|&inst| !needed.contains(inst)).for_each(|inst| f.remove_inst(inst));
}

/// Whether `inst` must stay even if nothing uses its results.
#[inline]
pub(super) fn has_effect(f: &Function, inst: Inst) -> bool {
    f.op(inst).flags().intersects(Flags::STORE | Flags::SIDE_EFFECTS | Flags::BRANCH | Flags::WRITES_EXEC)
        || f.flags(inst).contains(mir::Flags::VOLATILE)
        || f.defs(inst).first().is_some_and(|&def| f.as_reg(def).is_some())
}

//! Value numbering on machine code, for the repetitions that selection makes.
//!
//! Needs: SSA form. Guarantees: no result is used that an identical, dominating instruction has already
//! computed. The repeated instructions stay, as dead code, since one may still be needed for its SCC.
//!
//! ```text
//! %1 = V_ASHRREV_I32 31, %0        %1 = V_ASHRREV_I32 31, %0
//! %2 = V_ASHRREV_I32 31, %0   →    %2 = V_ASHRREV_I32 31, %0
//! %3 = V_XOR_B32 %2, %0            %3 = V_XOR_B32 %1, %0
//! ```

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::dce::has_effect;
use super::isa::{Flags, Format};
use super::machine::{Bank, Function, Op};
use crate::ids::Latest;
use crate::mir::{self, Inst, Value};

pub(crate) fn run(f: &mut Function) {
    let mut latest = Latest::new(f.inst_count());
    // For an instruction that reads SCC, the first one that gave SCC that value.
    let mut scc_sources = f.inst_table::<PackedOption<Inst>>();
    let mut scc_source = None;
    let mut replacements = f.value_table::<PackedOption<Value>>();
    let insts = f.list_insts();
    for &inst in &insts {
        if f.is_phi(inst) {
            continue;
        }
        replace_args(f, inst, &replacements);
        let flags = f.op(inst).flags();
        if flags.contains(Flags::READS_SCC) {
            scc_sources[inst] = scc_source.into();
        }
        let mut original = inst;
        if is_repeatable(f, inst) {
            let key = |inst| (f.op(inst), f.args(inst), scc_sources[inst]);
            let latest = latest.entry(key(inst));
            let reaches = |earlier: Inst| {
                let (home, block) = (f.block_of(earlier), f.block_of(inst));
                home == block || !is_local(f, inst) && f.cfg().dominators().dominates(home, block)
            };
            original = latest
                .expand()
                .filter(|&earlier| key(earlier) == key(inst) && reaches(earlier))
                .unwrap_or(inst);
            *latest = original.into();
        }
        if original != inst {
            f.defs(inst)
                .iter()
                .zip(f.defs(original))
                .for_each(|(&def, &first)| replacements[def] = first.into());
        }
        if flags.contains(Flags::WRITES_SCC) {
            scc_source = Some(original);
        }
    }
    // A loop's phis come before their inputs.
    for inst in insts {
        if f.is_phi(inst) {
            replace_args(f, inst, &replacements);
        }
    }
}

fn replace_args(f: &mut Function, inst: Inst, replacements: &SecondaryMap<Value, PackedOption<Value>>) {
    if f.args(inst).iter().any(|&arg| replacements[arg].is_some()) {
        f.args_mut(inst).iter_mut().for_each(|arg| *arg = replacements[*arg].expand().unwrap_or(*arg));
    }
}

/// Whether the same operands always give the same results.
fn is_repeatable(f: &Function, inst: Inst) -> bool {
    match f.op(inst) {
        _ if has_effect(f, inst) => false,
        Op::Address { .. } => true,
        Op::Native(native) if native.opcode.info().is(Flags::LOAD) => reads_unwritten_memory(f, inst),
        Op::Native(native) => !native.opcode.info().is(Flags::READS_M0),
        _ => false,
    }
}

/// Whether nothing before the load `inst` writes what it reads.
pub(super) fn reads_unwritten_memory(f: &Function, inst: Inst) -> bool {
    f.flags(inst).contains(mir::Flags::NOCLOBBER)
        || f.op(inst).opcode().is_some_and(|it| it.info().format == Format::Smem)
}

/// Whether a result depends on the exec mask, or is too cheap to be worth a register for long.
fn is_local(f: &Function, inst: Inst) -> bool {
    let flags = f.op(inst).flags();
    flags.contains(Flags::CROSS_LANE)
        || flags.contains(Flags::READS_EXEC) && f.defs(inst).iter().any(|&def| f.ty(def) == Bank::Scalar)
        || f.args(inst).iter().any(|&arg| f.as_reg(arg).is_some())
        || f.op(inst)
            .opcode()
            .is_some_and(|opcode| Bank::MAIN.iter().any(|bank| bank.move_opcode() == opcode))
}

//! Removes the branches that cost more than they save.
//!
//! Needs: lowered control flow. Guarantees: no jump leads to the next block, no branch only hops over a
//! jump, and a few instructions of arithmetic run with no lane rather than being skipped.
//!
//! ```text
//!   S_CBRANCH_EXECZ bb.2                S_CBRANCH_SCC1 bb.1
//!   V_ADD_F32 …          →  V_ADD_F32   S_BRANCH bb.7         →  S_CBRANCH_SCC0 bb.7
//! bb.2:                               bb.1:
//! ```

use super::isa::{Flags, Opcode, Unit};
use super::machine::{Function, Op};
use crate::mir::{self, Block, Inst};

/// About what a taken branch costs, in instructions.
const SHORT_ARM: usize = 6;

pub(crate) fn run(f: &mut Function) {
    for block in f.blocks().rev().collect::<Vec<_>>() {
        let next = f.next_block(block);
        let leads_on = |f: &Function, inst| f.targets(inst).first().copied() == next;
        if let Some(jump) = f.last_inst(block).filter(|&last| f.op(last) == Op::Jump) {
            if leads_on(f, jump) {
                f.remove_inst(jump);
            } else if let Some(hop) = f.prev_inst(jump).filter(|&hop| leads_on(f, hop))
                && let Op::Branch(opcode) = f.op(hop)
                && let Some(opposite) = opcode.opposite_branch()
            {
                f.set_op(jump, Op::Branch(opposite));
                f.remove_inst(hop);
            }
        }
        if let Some(last) = f.last_inst(block)
            && let Op::Branch(opcode) = f.op(last)
            && (leads_on(f, last)
                || opcode == Opcode::S_CBRANCH_EXECZ && is_short_arm(f, block, f.targets(last)[0]))
        {
            f.remove_inst(last);
        }
    }
}

/// Whether what lies between `header` and `end` is cheap, and does no harm without active lanes.
fn is_short_arm(f: &Function, header: Block, end: Block) -> bool {
    let is_harmless = |inst: Inst| {
        f.op(inst).opcode().map(Opcode::info).is_some_and(|info| {
            matches!(info.unit(), Unit::Salu | Unit::Valu | Unit::QuarterRate | Unit::Transcendental)
                && !info.flags.intersects(Flags::SIDE_EFFECTS | Flags::CROSS_LANE)
                && !f.flags(inst).contains(mir::Flags::VOLATILE)
        })
    };
    let mut budget = SHORT_ARM;
    for block in std::iter::successors(f.next_block(header), |&block| f.next_block(block)).take(SHORT_ARM) {
        if block == end {
            return true;
        }
        for inst in f.insts(block) {
            if budget == 0 || !is_harmless(inst) {
                return false;
            }
            budget -= 1;
        }
    }
    false
}

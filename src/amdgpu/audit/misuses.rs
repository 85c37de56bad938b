//! Instructions that encode, but do not do what they say, and that no wait can mend.

use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Features, Instruction, Operand, Subtarget};
use crate::amdgpu::object::Item;
use crate::amdgpu::quirks::GET_DOORBELL;

/// What is wrong with `inst`, after which the `rest` of its function stands.
pub(super) fn find(inst: &Instruction, rest: &[Item], subtarget: Subtarget) -> Option<&'static str> {
    const ABORT: u64 = 2;
    match inst.opcode {
        V_DIV_SCALE_F32 | V_DIV_SCALE_F64 => {
            let are_registers = inst.srcs[..3].iter().all(|src| matches!(src, Operand::Reg { .. }));
            (are_registers && !inst.srcs[1..3].contains(&inst.srcs[0]))
                .then_some("has a first source that is neither of the others")
        }
        S_TRAP if inst.immediate() == ABORT && subtarget.has(Features::TRAP_IS_SKIPPED) => {
            (!asks_for_doorbell(rest))
                .then_some("is skipped by this chip, and nothing aborts the queue after it")
        }
        _ => None,
    }
}

/// Whether `items` start to do the trap handler's work.
fn asks_for_doorbell(items: &[Item]) -> bool {
    const REACH: usize = 4;
    items.iter().take(REACH).any(|item| {
        matches!(item, Item::Instruction(inst) if inst.opcode == S_SENDMSG_RTN_B32 && inst.immediate() == GET_DOORBELL)
    })
}

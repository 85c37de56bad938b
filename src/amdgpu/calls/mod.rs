//! Calls, in LLVM's calling convention for AMDGPU, so that our objects link with llc's.
//!
//! | Registers | Hold |
//! |---|---|
//! | `v0`–`v30`, then the stack | the arguments, a dword each |
//! | `v0`–`v31` | the result |
//! | `s4`–`s14`, `v31` | the kernel's inputs, of which a callee gets those that it needs |
//! | `s15` | which kernel runs, for a callee whose LDS variables lie at offsets that depend on it |
//! | `s30`, `s31` | the return address |
//! | `s32`, `s33` | the stack pointer and the frame pointer, as bytes of one lane |
//!
//! The stack grows upward. Arguments on it start at the stack pointer, and belong to the callee's frame.

mod graph;
mod lds;
mod needs;
mod outside;
mod services;
pub(crate) mod signatures;

pub(crate) use lds::{Lds, Place, Spot, barriers_in};
pub(crate) use needs::Needs;
pub(crate) use outside::{Outside, flat_scratch_name};

use super::isa::Reg;
use super::object::Inputs;

pub(crate) const ARGUMENT_REGISTERS: usize = 31;
pub(crate) const RESULT_REGISTERS: usize = 32;
pub(crate) const ITEM_IDS: Reg = Reg::vgpr(31);
/// LLVM numbers the kernel here. lanec passes the start of its row in the table of LDS offsets.
pub(crate) const LDS_ROW: Reg = Reg::sgpr(15);
pub(crate) const RETURN_ADDRESS: Reg = Reg::sgpr(30);
pub(crate) const STACK_POINTER: Reg = Reg::sgpr(32);
pub(crate) const FRAME_POINTER: Reg = Reg::sgpr(33);
/// Where a caller puts the callee's address. Any pair that holds no input would do.
pub(crate) const CALLEE: Reg = Reg::sgpr(16);
pub(crate) const STACK_ALIGN: u64 = 16;

/// The inputs that are passed in SGPRs, in a row from `s4`, with their dwords. A callee gets the address
/// of the hidden arguments in place of that of the explicit ones.
pub(crate) const FORWARDED: [(Inputs, u16); 7] = [
    (Inputs::DISPATCH_PTR, 2),
    (Inputs::QUEUE_PTR, 2),
    (Inputs::KERNARG_PTR, 2),
    (Inputs::DISPATCH_ID, 2),
    (Inputs::GROUP_ID_X, 1),
    (Inputs::GROUP_ID_Y, 1),
    (Inputs::GROUP_ID_Z, 1),
];
pub(crate) const FIRST_FORWARDED: Reg = Reg::sgpr(4);
pub(crate) const FORWARDED_SGPRS: u16 = 11;

/// Where a callee finds an input.
pub(crate) fn forwarded_register(input: Inputs) -> Reg {
    let earlier = FORWARDED.iter().position(|row| row.0 == input).map(|index| &FORWARDED[..index]);
    earlier.map_or(ITEM_IDS, |rows| FIRST_FORWARDED.offset(rows.iter().map(|row| row.1).sum()))
}

/// One past the last SGPR that a callee may overwrite.
pub(crate) const CLOBBERED_SGPRS_END: u16 = 96;

/// Whether every callee leaves `reg` as it was, in the active lanes. Such registers come in stripes of eight.
pub(crate) fn is_preserved(reg: Reg) -> bool {
    match (reg.vector_index(), reg.sgpr_index()) {
        _ if reg.is_agpr() => false,
        (Some(index), _) => index >= 40 && index / 8 % 2 == 1,
        (_, Some(index)) => index >= CLOBBERED_SGPRS_END || index >= 32 && index / 8 % 2 == 0,
        _ => false,
    }
}

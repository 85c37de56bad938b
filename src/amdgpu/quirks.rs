//! The rules for operands that only older chips have, and that depend on the registers chosen.
//!
//! Needs: an instruction that is legal but for these rules. Guarantees: legal ones that do the same,
//! through the frame's temporaries and M0.
//!
//! ```text
//! v_add3_u32 v0, v1, v2, 0x1234    →    s_mov_b32 s8, 0x1234
//!                                       v_add3_u32 v0, v1, v2, s8
//! ```

use super::frame::Frame;
use super::isa::Opcode::*;
use super::isa::{Features, Flags, Format, Instruction, Operand, Reg, Slot, Subtarget, is_inline_constant};
use super::machine::Bank;

pub(super) fn emit(mut inst: Instruction, frame: &Frame, mut emit: impl FnMut(Instruction)) {
    let subtarget = frame.subtarget;
    if !subtarget.has(Features::LONG_LITERALS) {
        let mut copy =
            |to: Reg, from| emit(Instruction::new(Bank::of(to).move_opcode(), &[to.into()], &[from]));
        if matches!(inst.format(subtarget.chip.generation), Format::Vop3 | Format::Vop3p) {
            move_literal(&mut inst, subtarget, frame.temporaries(Bank::Scalar)[0], &mut copy);
        }
        // The constant bus carries the value, so only M0 can name the lane.
        if inst.opcode == V_WRITELANE_B32 && !inst.is_legal(subtarget) {
            copy(Reg::M0, std::mem::replace(&mut inst.srcs[1], Reg::M0.into()));
        }
        // Even one coordinate, or the operand of a grid's counter, counts as a tuple.
        let is_aligned = |reg: &Reg| reg.number().is_multiple_of(subtarget.vgpr_alignment());
        let info = inst.opcode.info();
        let address = info.srcs().iter().position(|src| src.slot == Slot::Address);
        if let Some(address) = address.filter(|_| info.format == Format::Mimg || info.is(Flags::WAVE_SYNC))
            && inst.srcs[address].first_reg().is_some_and(|first| !is_aligned(&first))
            && let Some(aligned) = frame.temporaries(Bank::Vector).into_iter().find(is_aligned)
        {
            copy(aligned, std::mem::replace(&mut inst.srcs[address], aligned.into()));
        }
    }
    emit(inst);
}

/// A register takes the literal's place on the constant bus.
fn move_literal(
    inst: &mut Instruction,
    subtarget: Subtarget,
    pair: Reg,
    copy: &mut impl FnMut(Reg, Operand),
) {
    let mut is_copied = false;
    for (src, wanted) in inst.srcs.iter_mut().zip(inst.opcode.info().srcs()) {
        if let Operand::Imm(bits) = *src
            && !is_inline_constant(bits, wanted.ty)
        {
            *src = Operand::tuple(pair, wanted.ty.dwords(subtarget.wave).unwrap_or(1));
            if !std::mem::replace(&mut is_copied, true) {
                src.regs()
                    .zip([bits & 0xffff_ffff, bits >> 32])
                    .for_each(|(reg, half)| copy(reg, Operand::Imm(half)));
            }
        }
    }
}

//! What only some chips need once registers are chosen: rules for operands, and a trap that works.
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
use super::object::{Item, Label};

/// Makes `inst` legal, and gives `emit` what must come before it.
pub(super) fn work_around(inst: &mut Instruction, frame: &Frame, mut emit: impl FnMut(Instruction)) {
    let subtarget = frame.subtarget;
    if inst.opcode == V_ACCVGPR_MOV_B32 && !inst.opcode.exists_on(subtarget.chip) {
        let carrier = frame.temporaries(Bank::Vector)[1].into();
        emit(Instruction::new(V_ACCVGPR_READ_B32, &[carrier], &inst.srcs[..1]));
        (inst.opcode, inst.srcs[0]) = (V_ACCVGPR_WRITE_B32, carrier);
    }
    if !subtarget.has(Features::LONG_LITERALS) {
        let mut copy =
            |to: Reg, from| emit(Instruction::new(Bank::of(to).move_opcode(), &[to.into()], &[from]));
        let has_constant = inst.srcs.iter().any(|src| matches!(src, Operand::Imm(_)));
        if has_constant && matches!(inst.format(subtarget.chip.generation), Format::Vop3 | Format::Vop3p) {
            move_literal(inst, subtarget, frame.temporaries(Bank::Scalar)[0], &mut copy);
        }
        // The constant bus carries the value, so only M0 can name the lane.
        if inst.opcode == V_WRITELANE_B32 && !inst.is_legal(subtarget) {
            copy(Reg::M0, std::mem::replace(&mut inst.srcs[1], Reg::M0.into()));
        }
        // Even one coordinate, or the operand of a grid's counter, counts as a tuple.
        let is_aligned = |reg: &Reg| reg.number().is_multiple_of(subtarget.vgpr_alignment());
        let info = inst.opcode.info();
        if (info.format == Format::Mimg || info.is(Flags::WAVE_SYNC))
            && let Some(address) = info.srcs().iter().position(|src| src.slot == Slot::Address)
            && inst.srcs[address].first_reg().is_some_and(|first| !is_aligned(&first))
            && let Some(aligned) = frame.temporaries(Bank::Vector).into_iter().find(is_aligned)
        {
            copy(aligned, std::mem::replace(&mut inst.srcs[address], aligned.into()));
        }
    }
}

/// The message that asks for the id of the doorbell of the wave's queue.
pub(super) const GET_DOORBELL: u64 = 0x80;

/// Where the chip skips `s_trap`, does what the trap handler would: tells the runtime to abort the queue, and
/// halts. A debugger may wake the wave, so the halt is a loop at `label`.
pub(super) fn after_trap(frame: &Frame, label: Label, items: &mut Vec<Item>) {
    const DOORBELL_ID: u64 = 0x3ff;
    const WAVE_ABORT: u64 = 0x400;
    const INTERRUPT: u64 = 1;
    const FATAL_HALT: u64 = 5;
    if !frame.subtarget.has(Features::TRAP_IS_SKIPPED) {
        return;
    }
    let doorbell = Operand::from(frame.temporaries(Bank::Scalar)[0]);
    let step =
        |opcode, defs: &[Operand], srcs: &[Operand]| Item::Instruction(Instruction::new(opcode, defs, srcs));
    items.extend([
        step(S_SENDMSG_RTN_B32, &[doorbell], &[Operand::Imm(GET_DOORBELL)]),
        step(S_AND_B32, &[doorbell], &[doorbell, Operand::Imm(DOORBELL_ID)]),
        step(S_OR_B32, &[Reg::M0.into()], &[doorbell, Operand::Imm(WAVE_ABORT)]),
        step(S_SENDMSG, &[], &[Operand::Imm(INTERRUPT)]),
        Item::Label(label),
        step(S_SETHALT, &[], &[Operand::Imm(FATAL_HALT)]),
        Item::Branch(S_BRANCH, label),
    ]);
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

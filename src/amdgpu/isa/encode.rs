//! Instructions to bytes.

use super::constant::LITERAL_CODE;
use super::instruction::Described;
use super::layout::{Layout, vop3_base};
use super::{
    Banks, Format, IllegalInstruction, Info, Instruction, ModifierFlags, Operand, OperandType, Reg, Slot,
    Subtarget,
};

/// In the short VALU forms, this bit of a 16-bit operand's VGPR number selects the high half.
pub(super) const HIGH_HALF: u16 = 0x80;

impl Info {
    /// The hardware's `op_sel_hi` bits for unmodified sources.
    pub(super) fn default_opsel_hi(&self) -> u8 {
        if self.format == Format::Vop3p && self.srcs()[0].ty != OperandType::Mixed { 0b111 } else { 0 }
    }
}

impl Instruction {
    /// Appends the shortest encoding to `out`, or nothing if the instruction is illegal.
    pub(crate) fn encode(&self, subtarget: Subtarget, out: &mut Vec<u8>) -> Result<(), IllegalInstruction> {
        self.check(subtarget)?;
        let (info, format, generation) = (self.opcode.info(), self.format(), subtarget.chip.generation);
        let layout = Layout::of(format, generation);
        let number =
            info.number(generation) + if format == Format::Vop3 { vop3_base(info.format) } else { 0 };
        let mut word = u64::from(layout.tag.0) | layout.constant | layout.opcode.place(number.into());
        let mut literal = None;
        for operand in self.operands() {
            let mut code = code_of(operand);
            if layout.dwords == 1 && self.mods.opsel & operand.bit != 0 {
                code |= HIGH_HALF;
            }
            word |= layout.field(operand.info.slot).place(code.into());
            if operand.info.slot == Slot::Address && operand.value != Operand::Off {
                word |= layout.has_address.mask();
            }
            literal = literal.or(operand.literal());
        }
        if info.format == Format::Vopc && info.defs().is_empty() {
            word |= layout.field(Slot::Dst).place(Reg::EXEC_LO.number().into());
        }
        word |= self.modifier_bits(layout);
        out.extend_from_slice(&word.to_le_bytes()[..4 * layout.dwords]);
        out.extend(literal.into_iter().flat_map(u32::to_le_bytes));
        Ok(())
    }

    fn modifier_bits(&self, layout: &Layout) -> u64 {
        let mut mods = self.mods;
        if self.returns_by_glc() {
            mods.flags |= ModifierFlags::GLC;
        }
        let opsel_hi = mods.opsel_hi ^ self.opcode.info().default_opsel_hi();
        let masks = [
            (layout.neg, mods.neg),
            (layout.abs, mods.abs),
            (layout.opsel, mods.opsel),
            (layout.opsel_hi[0], opsel_hi),
            (layout.opsel_hi[1], opsel_hi),
            (layout.dmask, mods.dmask),
            (layout.dim, mods.dim as u8),
        ];
        let flags = layout.flags.iter().map(|&(flag, field)| (field, u8::from(mods.has(flag))));
        let offset = layout.offset.place(mods.offset.cast_unsigned().into());
        masks.into_iter().chain(flags).fold(offset, |word, (field, value)| word | field.place(value.into()))
    }
}

/// The 9-bit source code of an operand, of which narrower fields hold the low bits.
fn code_of(operand: Described) -> u16 {
    match operand.value {
        Operand::Off if operand.info.banks.contains(Banks::SGPR) => Reg::NULL.number(),
        Operand::Off => 0,
        Operand::Reg { first, .. } => first.number(),
        Operand::Imm(bits) if operand.info.slot == Slot::Imm => bits as u16,
        Operand::Imm(_) => operand.inline_code().unwrap_or(LITERAL_CODE),
    }
}

//! Instructions to bytes.

use super::constant::LITERAL_CODE;
use super::instruction::Described;
use super::layout::Layout;
use super::{
    Banks, Format, Generation, Info, Instruction, Matrix, ModifierFlags, Modifiers, Operand, OperandType,
    Reg, Slot, Subtarget,
};

/// In the short VALU forms, this bit of a 16-bit operand's VGPR number selects the high half.
pub(super) const HIGH_HALF: u16 = 0x80;

/// On gfx10, the base of a scratch access that has no vector address either.
pub(super) const NO_ADDRESS: u16 = 0x7f;

impl Info {
    /// The hardware's `op_sel_hi` bits for unmodified sources.
    pub(super) fn default_opsel_hi(&self) -> u8 {
        let is_packed = self.format == Format::Vop3p && self.srcs()[0].ty != OperandType::Mixed;
        if is_packed && !self.matrix().is_some_and(Matrix::is_mfma) { 0b111 } else { 0 }
    }
}

impl Instruction {
    /// Appends the shortest encoding of a legal instruction to `out`.
    pub(crate) fn encode(&self, subtarget: Subtarget, out: &mut Vec<u8>) {
        let generation = subtarget.chip.generation;
        let (info, format) = (self.opcode.info(), self.format(generation));
        let layout = Layout::of(format, info, subtarget.chip);
        let number = info.number_in(format, generation).expect("the chip has the opcode");
        let number = layout.opcode.place(number.into()) | layout.to_lds.place(number.into());
        let mut word = u128::from(layout.tag.0) | layout.constant | number;
        let mut last_dword = None;
        let reordered = (format == Format::Ds).then(|| self.reordered(generation));
        let this = reordered.as_ref().unwrap_or(self);
        for operand in this.results() {
            word |= layout.field(operand.info.slot).place(code_of(operand, layout, generation).into());
        }
        for operand in this.sources() {
            let code = code_of(operand, layout, generation);
            if code == LITERAL_CODE && last_dword.is_none() {
                last_dword = operand.literal();
            }
            word |= layout.field(operand.info.slot).place(code.into());
        }
        if layout.presence.1.width > 0 || !layout.accumulators.is_empty() {
            word |= this.operand_marks(layout);
        }
        if self.mods.opsel != 0 && layout.dwords == 1 {
            for operand in self.operands().filter(|operand| self.mods.opsel & operand.bit != 0) {
                word |= layout.field(operand.info.slot).place(HIGH_HALF.into());
            }
        }
        if let Some((marker, dword)) =
            self.encode_extension(format, |operand| self.extended_code(operand, layout, generation))
        {
            let field = layout.field(Slot::Src0);
            (word, last_dword) = (word & !field.mask() | field.place(marker.into()), Some(dword));
        }
        if layout.dwords > 1 {
            word |= self.implied_bits(layout, generation) | self.modifier_bits(layout);
        }
        if format == Format::Smem && info.srcs().is_empty() {
            word &= !layout.constant;
        }
        // Copies of a fixed length need no call.
        let end = out.len() + 4 * (layout.dwords + layout.address_dwords.extract(word) as usize);
        out.extend_from_slice(&word.to_le_bytes());
        out.truncate(end);
        if let Some(dword) = last_dword {
            out.extend_from_slice(&dword.to_le_bytes());
        }
    }

    /// The code of an operand in the dword of DPP or SDWA.
    fn extended_code(&self, operand: Described, layout: &Layout, generation: Generation) -> u16 {
        let is_high = layout.dwords == 1 && self.mods.opsel & operand.bit != 0;
        code_of(operand, layout, generation) | if is_high { HIGH_HALF } else { 0 }
    }

    /// The bits that say that an operand is there, or is an AGPR.
    fn operand_marks(&self, layout: &Layout) -> u128 {
        let mut marks = 0;
        for Described { info, value, .. } in self.operands() {
            if info.slot == layout.presence.0 && value != Operand::Off {
                marks |= layout.presence.1.mask();
            }
            if value.first_reg().is_some_and(Reg::is_agpr) {
                marks |= layout.accumulator(info.slot).mask();
            }
        }
        marks
    }

    /// The fields that no one operand fills.
    fn implied_bits(&self, layout: &Layout, generation: Generation) -> u128 {
        let info = self.opcode.info();
        let base = |code: u16| layout.field(Slot::Base).place(code.into());
        match info.format {
            Format::Vopc if self.defs[0] == Operand::Off => {
                layout.field(Slot::Dst).place(Reg::EXEC_LO.number().into())
            }
            Format::Global if info.srcs().is_empty() => base(layout.off),
            Format::Scratch if generation == Generation::Gfx10 && self.has_no_address() => base(NO_ADDRESS),
            Format::Mimg if self.mods.has(ModifierFlags::SCATTERED) || generation == Generation::Gfx12 => {
                let more = (0..)
                    .zip(self.address_regs().skip(1))
                    .map(|(index, reg)| u128::from(reg.number() as u8) << (8 * index));
                layout.more_addresses.place(more.sum()) | layout.address_dwords.place(1)
            }
            _ => 0,
        }
    }

    pub(super) fn has_no_address(&self) -> bool {
        [Slot::Address, Slot::Base].map(|slot| self.operand(slot)) == [Operand::Off; 2]
    }

    fn modifier_bits(&self, layout: &Layout) -> u128 {
        let mut mods = self.mods;
        if self.returns_by_glc() {
            mods.flags |= ModifierFlags::GLC;
        }
        let opsel_hi = mods.opsel_hi ^ self.opcode.info().default_opsel_hi();
        if mods == Modifiers::default() && opsel_hi == 0 && layout.dim.width == 0 {
            return 0;
        }
        let masks = [
            (layout.neg, mods.neg),
            (layout.abs, mods.abs),
            (layout.opsel, mods.opsel),
            (layout.opsel_hi[0], opsel_hi),
            (layout.opsel_hi[1], opsel_hi),
            (layout.dmask, mods.dmask),
            (layout.dim, mods.dim as u8),
            (layout.is_array, mods.dim.is_array().into()),
        ];
        let flags = layout.flags.iter().map(|&(flag, field)| (field, u8::from(mods.has(flag))));
        let offset = layout.offset.place(mods.offset.cast_unsigned().into());
        masks.into_iter().chain(flags).fold(offset, |word, (field, value)| word | field.place(value.into()))
    }
}

/// The 9-bit source code of an operand, of which narrower fields hold the low bits.
#[inline(always)]
fn code_of(operand: Described, layout: &Layout, generation: Generation) -> u16 {
    match operand.value {
        Operand::Off if operand.info.banks.contains(Banks::SGPR) => layout.off,
        Operand::Off => 0,
        Operand::Reg { first, .. } if first.is_vgpr() => first.number() % 256 + 256,
        Operand::Reg { first, .. } => first.renumbered(generation).number(),
        Operand::Imm(bits) if operand.info.slot == Slot::Imm => bits as u16,
        Operand::Imm(_) => operand.inline_code().unwrap_or(LITERAL_CODE),
    }
}

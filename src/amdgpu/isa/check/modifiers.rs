//! Which modifiers an instruction takes.

use super::{Problem, require};
use crate::amdgpu::isa::instruction::Described;
use crate::amdgpu::isa::layout::Layout;
use crate::amdgpu::isa::{
    Banks, Dim, Extension, Features, Flags, Format, Generation, Info, Instruction, ModifierFlags, Modifiers,
    Opcode, Operand, OperandType, Setting, Slot, Spreading, Subtarget,
};

/// A bit for each source that `takes` something.
fn sources(takes: impl Fn(usize) -> bool) -> u8 {
    (0..3).filter(|&src| takes(src)).map(|src| 1 << src).sum()
}

impl Info {
    /// Whether assembly can choose the halves of its operands with `op_sel`, where it does not name them.
    pub(in crate::amdgpu::isa) fn has_opsel(&self, generation: Generation) -> bool {
        self.shortest_format(generation) == Format::Vop3
            && !self.is(Flags::LEGACY)
            && !(self.is(Flags::NAMED_HALVES) && generation >= Generation::Gfx11)
            && self.defs()[0].banks == Banks::VGPR
    }

    /// The sources of a packed instruction whose halves `op_sel` and `op_sel_hi` choose.
    fn packed_sources(&self, subtarget: Subtarget) -> u8 {
        use OperandType::{Mixed, V2B16, V2BF16, V2F16, V2F32};
        if self.format != Format::Vop3p || self.is(Flags::DOT) && subtarget.has(Features::CDNA3) {
            return 0;
        }
        sources(|src| {
            self.srcs().get(src).is_some_and(|it| matches!(it.ty, V2B16 | V2F16 | V2BF16 | V2F32 | Mixed))
        })
    }
}

impl Instruction {
    pub(super) fn check_modifiers(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let (info, chip) = (self.opcode.info(), subtarget.chip);
        let is_image = info.format == Format::Mimg;
        if self.mods == Modifiers::default() && !is_image {
            return Ok(());
        }
        let is_in_range = |setting: &Setting| setting.of(self.mods) <= setting.most(info, subtarget);
        let mut mods = info.without_settings(self.mods, chip);
        if let Some(extension) = mods.extension() {
            require(self.takes(extension, chip), Problem::Extension)?;
            (mods.flags, mods.offset) = (mods.flags - ModifierFlags::SDWA, 0);
        }
        // Assembly has no way to write an infinite or NaN double under a modifier.
        let is_unwritable = |it: Described| match (it.info.ty, it.value) {
            (OperandType::F64, Operand::Imm(bits)) if (mods.neg | mods.abs) & it.bit != 0 => {
                it.inline_code().is_none() && !f64::from_bits(bits).is_finite()
            }
            _ => false,
        };
        let has_shape = if is_image {
            let is_gather = self.opcode == Opcode::IMAGE_GATHER4_LZ;
            (1..16).contains(&mods.dmask) && (!is_gather || mods.dmask.is_power_of_two())
        } else {
            mods.dmask == 0 && mods.dim == Dim::default()
        };
        let is_legal = self.possible_flags(subtarget).contains(mods.flags)
            && info.settings(chip).iter().all(is_in_range)
            && !self.operands().any(is_unwritable)
            && (mods.has(ModifierFlags::SCATTERED) || info.offsets(subtarget).contains(&mods.offset))
            && (chip.generation != Generation::Gfx12
                || info.format.is_valu()
                || self.temporal_hint().is_some())
            && mods.neg & !sources(|src| info.takes_neg(src)) == 0
            && mods.abs & !sources(|src| info.takes_abs(src)) == 0
            && mods.opsel & !self.possible_opsel(subtarget) == 0
            && mods.opsel_hi & !info.packed_sources(subtarget) == 0
            && has_shape;
        require(is_legal, Problem::Modifiers)
    }

    fn possible_flags(&self, subtarget: Subtarget) -> ModifierFlags {
        let info = self.opcode.info();
        let layout = Layout::of(self.format(subtarget.chip.generation), info, subtarget.chip);
        let mut flags: ModifierFlags = layout.flags.iter().map(|flag| flag.0).collect();
        let is_sdwa = matches!(self.mods.extension(), Some(Extension::Sdwa(_)));
        flags.set(ModifierFlags::CLAMP, info.is(Flags::CLAMP) || is_sdwa && info.selects_result());
        flags.set(ModifierFlags::DIV2, info.is(Flags::OMOD));
        if info.is(Flags::ATOMIC) {
            flags -= ModifierFlags::GLC;
            flags.set(ModifierFlags::DLC, subtarget.has(Features::CDNA3) && info.format != Format::Ds);
        }
        if info.format == Format::Smem && info.defs().is_empty() {
            return ModifierFlags::empty();
        }
        let can_scatter = layout.more_addresses.width > 0 && (2..=4).contains(&self.image_address_dwords());
        flags.set(ModifierFlags::SCATTERED, can_scatter);
        if self.opcode == Opcode::IMAGE_SAMPLE_D {
            flags -= ModifierFlags::A16;
        }
        flags
    }

    fn possible_opsel(&self, subtarget: Subtarget) -> u8 {
        let (info, generation) = (self.opcode.info(), subtarget.chip.generation);
        let halves = || self.operands().filter(|it| it.info.ty.is_16_bit() && it.info.slot != Slot::Tied);
        if let Some(matrix) = info.matrix() {
            // Which half of each register holds a 16-bit sum.
            return if matrix.spreading == Spreading::Rdna3 && matrix.sum.bits() == 16 { 0b100 } else { 0 };
        }
        match info.conversion() {
            Some(conversion) if conversion.selects_by_sdwa(generation) => 0,
            Some(conversion) => conversion.opsel_bits(),
            None if info.format == Format::Vop3p => info.packed_sources(subtarget),
            None if info.is(Flags::OPSEL_OPTIONS) => 0b11,
            None if !info.format.is_valu() => 0,
            None if !subtarget.names_halves && info.has_opsel(generation) => halves().map(|it| it.bit).sum(),
            // Assembly can only name the high half of a VGPR.
            None if generation >= Generation::Gfx11 => {
                halves().filter(|it| it.value.is_vgpr()).map(|it| it.bit).sum()
            }
            None => 0,
        }
    }
}

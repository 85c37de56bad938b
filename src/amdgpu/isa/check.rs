//! Which combinations of operands and modifiers the hardware accepts.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::constant::{inline_code, literal};
use super::instruction::Described;
use super::layout::Layout;
use super::{
    Banks, Dim, Features, Flags, Format, Generation, Info, Instruction, ModifierFlags, Modifiers, Opcode,
    Operand, OperandInfo, OperandType, Reg, Slot, Subtarget,
};

/// An instruction that cannot be encoded: always a fault of whoever built it.
#[derive(Debug, thiserror::Error)]
#[error("illegal instruction `{assembly}`: {problem}")]
pub(crate) struct IllegalInstruction {
    assembly: String,
    pub(super) problem: Problem,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Problem {
    #[error("the chip does not have it")]
    Missing,
    #[error("the chip has no such address")]
    Address,
    #[error("a long instruction cannot have a literal")]
    LongLiteral,
    #[error("it has too many operands")]
    ExtraOperand,
    #[error("`{0}` is not allowed in its place")]
    Bank(Operand),
    #[error("`{0}` should be {1} dwords wide")]
    Width(Operand, u8),
    #[error("`{0}` is misaligned or not a register tuple")]
    Tuple(Operand),
    #[error("the last source must be the destination")]
    NotTied,
    #[error("the result overlaps a source")]
    Overlap,
    #[error("it needs two different literals")]
    TwoLiterals,
    #[error("it reads more scalars than the constant bus carries")]
    ConstantBus,
    #[error("it does not take the modifiers `{0}`")]
    Modifiers(Modifiers),
    #[error("it has no long form, and does not fit the short one")]
    NotShort,
}

impl Info {
    /// The values that [`Modifiers::offset`] can have.
    pub(crate) fn offsets(&self, subtarget: Subtarget) -> RangeInclusive<i32> {
        let (lowest, highest) = Layout::of(self.format, self, subtarget.chip).offsets.clone().into_inner();
        let has_descriptor =
            self.srcs().iter().any(|src| src.slot == Slot::Base && src.ty == OperandType::Tuple(4));
        // Older chips fault on some negative scratch offsets.
        let is_old_scratch = self.format == Format::Scratch && !subtarget.has(Features::ARCHITECTED_SCRATCH);
        (if has_descriptor || is_old_scratch { 0 } else { lowest })..=highest
    }

    /// Where `operand` may come from on this chip.
    pub(crate) fn banks(&self, operand: OperandInfo, subtarget: Subtarget) -> Banks {
        let mut banks = operand.banks;
        for (bank, feature) in [(Banks::NULL, Features::NULL_REGISTER), (Banks::AGPR, Features::MATRIX_CORES)]
        {
            banks.set(bank, banks.contains(bank) && subtarget.has(feature));
        }
        if self.format == Format::Mubuf && subtarget.chip.generation == Generation::Gfx12 {
            banks -= Banks::INLINE;
        }
        banks
    }

    /// Whether [`Modifiers::neg`] applies to the source with this index.
    pub(crate) fn takes_neg(&self, src: usize) -> bool {
        let takes = |it: &OperandInfo| {
            it.slot != Slot::Tied && (it.ty.is_float() || src < 2 && self.is(Flags::SIGN_MODIFIERS))
        };
        self.format.is_valu() && !self.is(Flags::SHORT_ONLY) && self.srcs().get(src).is_some_and(takes)
    }

    /// Whether [`Modifiers::abs`] applies to the source with this index.
    pub(crate) fn takes_abs(&self, src: usize) -> bool {
        let is_packed_integer = self.format == Format::Vop3p && self.is(Flags::SIGN_MODIFIERS);
        self.takes_neg(src) && self.defs().len() < 2 && !is_packed_integer
    }
}

impl Described {
    /// The literal that the operand needs, if it is a constant with no better place.
    pub(super) fn literal(self) -> Option<u32> {
        let Operand::Imm(bits) = self.value else { return None };
        if self.info.slot == Slot::Imm || self.inline_code().is_some() {
            return None;
        }
        literal(bits, self.info.ty)
    }

    pub(super) fn inline_code(self) -> Option<u16> {
        match self.value {
            Operand::Imm(bits) if self.info.banks.contains(Banks::INLINE) => inline_code(bits, self.info.ty),
            _ => None,
        }
    }
}

impl Instruction {
    /// Whether the instruction can be encoded, and if not, why.
    pub(crate) fn check(&self, subtarget: Subtarget) -> Result<(), IllegalInstruction> {
        self.find_problem(subtarget).map_err(|problem| IllegalInstruction {
            assembly: self.assembly(subtarget.chip).to_string(),
            problem,
        })
    }

    pub(crate) fn is_legal(&self, subtarget: Subtarget) -> bool {
        self.find_problem(subtarget).is_ok()
    }

    fn find_problem(&self, subtarget: Subtarget) -> Result<(), Problem> {
        require(self.opcode.exists_on(subtarget.chip), Problem::Missing)
            .and_then(|()| self.check_operands(subtarget))
            .and_then(|()| self.check_combination(subtarget))
            .and_then(|()| self.check_scalar_reads(subtarget))
            .and_then(|()| self.check_modifiers(subtarget))
    }

    fn check_operands(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let info = self.opcode.info();
        let mut extra = self.defs[info.defs().len()..].iter().chain(&self.srcs[info.srcs().len()..]);
        require(extra.all(|&operand| operand == Operand::Off), Problem::ExtraOperand)?;
        for operand in self.operands() {
            let Described { info: wanted, value, .. } = operand;
            let dwords = self.dwords(wanted.ty, subtarget.wave);
            let banks = info.banks(wanted, subtarget);
            let allowed = match value {
                Operand::Off if wanted.ty == OperandType::BufferAddress => dwords == 0,
                Operand::Off => banks.contains(Banks::OFF),
                Operand::Imm(bits) if self.opcode == Opcode::S_SET_GPR_IDX_ON => {
                    wanted.slot == Slot::Imm && bits < 16
                }
                Operand::Imm(bits) if info.format == Format::Sop1 && wanted.slot == Slot::Imm => bits < 256,
                Operand::Imm(bits) if info.is(Flags::MATRIX) => bits == 0 && banks.contains(Banks::INLINE),
                Operand::Imm(_) if operand.inline_code().is_some() => banks.contains(Banks::INLINE),
                Operand::Imm(bits) => banks.contains(Banks::LITERAL) && literal(bits, wanted.ty).is_some(),
                Operand::Reg { first, count } => {
                    let is_single = count == 1 && !info.is(Flags::WAVE_SYNC);
                    let is_aligned =
                        is_single || !first.is_vgpr() || first.number() % subtarget.vgpr_alignment() == 0;
                    require(count == dwords, Problem::Width(value, dwords))?;
                    require(first.starts_tuple(count) && is_aligned, Problem::Tuple(value))?;
                    banks.contains(Banks::of(first))
                }
            };
            require(allowed, Problem::Bank(value))?;
            require(wanted.slot != Slot::Tied || value == self.defs[0], Problem::NotTied)?;
        }
        Ok(())
    }

    /// What no operand gets wrong by itself.
    fn check_combination(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let (info, generation, result) = (self.opcode.info(), subtarget.chip.generation, self.defs[0]);
        if info.is(Flags::EARLY_CLOBBER) {
            let is_sum = |src: &&Operand| {
                info.is(Flags::MATRIX) && std::ptr::eq(*src, &self.srcs[2]) && **src == result
            };
            let mut read = self.srcs.iter().filter(|src| !is_sum(src)).flat_map(|src| src.regs());
            require(read.all(|reg| result.regs().all(|written| written != reg)), Problem::Overlap)?;
        }
        match info.format {
            Format::Mubuf if self.returns_by_glc() => require(result == self.srcs[0], Problem::NotTied)?,
            Format::Scratch if self.has_no_address() => {
                require(subtarget.has(Features::CONSTANT_SCRATCH_ADDRESSES), Problem::Address)?;
            }
            Format::Scratch
                if ![Slot::Address, Slot::Base].iter().any(|&slot| self.operand(slot) == Operand::Off) =>
            {
                require(subtarget.has(Features::ARCHITECTED_SCRATCH), Problem::Address)?;
            }
            format if format.is_valu() && !subtarget.has(Features::LONG_LITERALS) => {
                let is_long = matches!(self.format(generation), Format::Vop3 | Format::Vop3p);
                require(!is_long || self.operands().all(|it| it.literal().is_none()), Problem::LongLiteral)?;
            }
            _ => {}
        }
        if subtarget.has(Features::MATRIX_CORES) {
            self.check_accumulators(Layout::of(info.format, info, subtarget.chip))?;
        }
        require(!info.is(Flags::SHORT_ONLY) || self.fits_short_form(generation), Problem::NotShort)
    }

    /// Operands that share a bit are all AGPRs or all VGPRs.
    fn check_accumulators(&self, layout: &Layout) -> Result<(), Problem> {
        let mut bits = [0; 2];
        for operand in self.operands() {
            let Some(reg) = operand.value.first_reg() else { continue };
            bits[usize::from(reg.is_agpr())] |= layout.accumulator(operand.info.slot).mask();
            require(bits[0] & bits[1] == 0, Problem::Bank(operand.value))?;
        }
        Ok(())
    }

    /// An instruction has one literal, and a VALU reads it and all scalar registers over a narrow bus.
    fn check_scalar_reads(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let info = self.opcode.info();
        let scalars = self.srcs.iter().filter(|&&src| src != Operand::Off && !src.is_vgpr()).count();
        if scalars <= 1 && !info.flags.intersects(Flags::READS_VCC | Flags::READS_M0) {
            return Ok(());
        }
        let mut bus: SmallVec<[Operand; 5]> = SmallVec::new();
        if info.is(Flags::READS_VCC) {
            bus.push(Operand::tuple(Reg::VCC_LO, subtarget.wave.mask_dwords()));
        }
        if info.is(Flags::READS_M0) {
            bus.push(Reg::M0.into());
        }
        let mut the_literal = None;
        for operand in self.operands().skip(info.defs().len()) {
            let read = match (operand.literal(), operand.value) {
                (Some(literal), _) => {
                    require(*the_literal.get_or_insert(literal) == literal, Problem::TwoLiterals)?;
                    // A literal that is read at two widths crosses the bus twice.
                    Operand::Imm(self.dwords(operand.info.ty, subtarget.wave).into())
                }
                (None, Operand::Reg { first: Reg::M0, .. })
                    if self.opcode == Opcode::V_WRITELANE_B32 && operand.info.slot == Slot::Src1 =>
                {
                    continue;
                }
                (None, Operand::Reg { first, .. }) if !first.is_vgpr() && first != Reg::NULL => operand.value,
                _ => continue,
            };
            if !bus.contains(&read) {
                bus.push(read);
            }
        }
        let limit = if info.is(Flags::ONE_SCALAR) { 1 } else { subtarget.chip.constant_bus };
        require(!info.format.is_valu() || bus.len() <= limit, Problem::ConstantBus)
    }

    fn check_modifiers(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let (info, mods) = (self.opcode.info(), self.mods);
        let is_image = info.format == Format::Mimg;
        if mods == Modifiers::default() && !is_image {
            return Ok(());
        }
        let generation = subtarget.chip.generation;
        let layout = Layout::of(self.format(generation), info, subtarget.chip);
        if let Some(extension) = mods.extension() {
            let is_move = self.opcode == Opcode::V_MOV_B32 && self.srcs[0].is_vgpr() && layout.dwords == 1;
            return require(
                is_move && mods.opsel == 0 && extension.exists_on(generation),
                Problem::Modifiers(mods),
            );
        }
        let mut flags = layout.flags.iter().fold(ModifierFlags::empty(), |all, flag| all | flag.0);
        flags.set(ModifierFlags::CLAMP, info.is(Flags::CLAMP));
        flags.set(ModifierFlags::DIV2, info.is(Flags::OMOD));
        if info.is(Flags::ATOMIC) {
            flags -= ModifierFlags::GLC;
            flags.set(ModifierFlags::DLC, subtarget.has(Features::CDNA3) && info.format != Format::Ds);
        }
        flags.set(
            ModifierFlags::SCATTERED,
            layout.more_addresses.width > 0 && (2..=4).contains(&self.image_address_dwords()),
        );
        if self.opcode == Opcode::IMAGE_SAMPLE_D {
            flags -= ModifierFlags::A16;
        }
        let sources =
            |takes: &dyn Fn(usize) -> bool| (0..3).filter(|&src| takes(src)).map(|src| 1 << src).sum::<u8>();
        let is_packed = |src: usize| {
            let packed = [
                OperandType::V2B16,
                OperandType::V2F16,
                OperandType::V2BF16,
                OperandType::V2F32,
                OperandType::Mixed,
            ];
            let is_fixed = subtarget.has(Features::CDNA3) && info.name.starts_with("v_dot");
            info.format == Format::Vop3p
                && !is_fixed
                && info.srcs().get(src).is_some_and(|it| packed.contains(&it.ty))
        };
        // Assembly can only name the high half of a VGPR.
        let has_halves = |it: &Described| it.info.ty.is_16_bit() && it.value.is_vgpr();
        let halves = match info.format {
            // For 16-bit sums, which half of each register holds them.
            Format::Vop3p
                if matches!(
                    self.opcode,
                    Opcode::V_WMMA_F16_16X16X16_F16 | Opcode::V_WMMA_BF16_16X16X16_BF16
                ) =>
            {
                0b100
            }
            Format::Vop3p => sources(&is_packed),
            _ if info.is(Flags::OPSEL_OPTIONS) => 0b11,
            _ if !subtarget.has(Features::NAMED_HALVES) => 0,
            _ => self
                .operands()
                .filter(|it| has_halves(it) && it.info.slot != Slot::Tied)
                .map(|it| it.bit)
                .sum(),
        };
        // Assembly has no way to write an infinite or NaN double under a modifier.
        let is_unwritable = |it: Described| match (it.info.ty, it.value) {
            (OperandType::F64, Operand::Imm(bits)) if (mods.neg | mods.abs) & it.bit != 0 => {
                it.inline_code().is_none() && !f64::from_bits(bits).is_finite()
            }
            _ => false,
        };
        let legal = flags.contains(mods.flags)
            && !self.operands().any(is_unwritable)
            && (mods.has(ModifierFlags::SCATTERED) || info.offsets(subtarget).contains(&mods.offset))
            && (generation != Generation::Gfx12 || self.temporal_hint().is_some())
            && mods.neg & !sources(&|src| info.takes_neg(src)) == 0
            && mods.abs & !sources(&|src| info.takes_abs(src)) == 0
            && mods.opsel & !halves == 0
            && mods.opsel_hi & !sources(&is_packed) == 0
            && if is_image {
                let is_gather = self.opcode == Opcode::IMAGE_GATHER4_LZ;
                (1..16).contains(&mods.dmask) && (!is_gather || mods.dmask.is_power_of_two())
            } else {
                mods.dmask == 0 && mods.dim == Dim::default()
            };
        require(legal, Problem::Modifiers(mods))
    }
}

fn require(condition: bool, problem: Problem) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(problem) }
}

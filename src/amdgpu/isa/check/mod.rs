//! Which combinations of operands and modifiers the hardware accepts.

mod modifiers;

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::constant::{inline_code, literal};
use super::instruction::Described;
use super::layout::Layout;
use super::{
    Banks, Chip, Features, Flags, Format, Generation, Info, Instruction, Opcode, Operand, OperandInfo,
    OperandType, Reg, Slot, Subtarget,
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
    #[error("it does not take these modifiers")]
    Modifiers,
    #[error("it has no such DPP or SDWA form")]
    Extension,
    #[error("it has no long form, and does not fit the short one")]
    NotShort,
}

impl Info {
    /// The values that [`Modifiers::offset`](super::Modifiers::offset) can have.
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
        if !subtarget.has(Features::NULL_REGISTER) {
            banks -= Banks::NULL;
        }
        if banks.contains(Banks::AGPR) && !subtarget.has(Features::CDNA2) {
            banks -= match operand.slot {
                _ if !self.format.is_valu() => Banks::AGPR,
                Slot::Dst | Slot::Src2 if self.is(Flags::MATRIX) => Banks::VGPR,
                _ => Banks::empty(),
            };
        }
        if !subtarget.has(Features::CDNA2) && self.defs().first().is_some_and(|def| def.banks == Banks::AGPR)
        {
            banks &= Banks::AGPR | Banks::VGPR | Banks::INLINE;
        }
        if operand.slot == Slot::Dst && self.is_cmpx() {
            banks =
                if subtarget.chip.generation == Generation::Gfx9 { banks - Banks::OFF } else { Banks::OFF };
        }
        if operand.slot == Slot::Dst && self.adds_without_return(subtarget.chip) {
            banks = Banks::OFF;
        }
        if self.format == Format::Mubuf && subtarget.chip.generation == Generation::Gfx12 {
            banks -= Banks::INLINE;
        }
        banks
    }

    /// Whether it is one of the atomics on floats of CDNA 1, which cannot return the old value.
    pub(crate) fn adds_without_return(&self, chip: &Chip) -> bool {
        self.is(Flags::ATOMIC)
            && self.condition.has == Features::MATRIX_CORES
            && chip.generation == Generation::Gfx9
            && !chip.has(Features::CDNA2)
    }

    /// Whether `neg` applies to the source with this index.
    pub(crate) fn takes_neg(&self, src: usize) -> bool {
        let takes = |it: &OperandInfo| {
            it.slot != Slot::Tied && (it.ty.is_float() || src < 2 && self.is(Flags::SIGN_MODIFIERS))
        };
        let is_long_conversion = self.conversion().is_some_and(|conversion| conversion.count > 2);
        self.format.is_valu()
            && !self.is(Flags::SHORT_ONLY)
            && !is_long_conversion
            && self.srcs().get(src).is_some_and(takes)
    }

    /// Whether `abs` applies to the source with this index.
    pub(crate) fn takes_abs(&self, src: usize) -> bool {
        let is_packed_integer = self.format == Format::Vop3p && self.is(Flags::SIGN_MODIFIERS);
        self.takes_neg(src) && !self.has_carry_out() && !is_packed_integer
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
        self.find_problem(subtarget)
            .map_err(|problem| IllegalInstruction { assembly: self.assembly(subtarget).to_string(), problem })
    }

    pub(crate) fn is_legal(&self, subtarget: Subtarget) -> bool {
        self.find_problem(subtarget).is_ok()
    }

    pub(crate) fn has_legal_modifiers(&self, subtarget: Subtarget) -> bool {
        self.check_modifiers(subtarget).is_ok()
    }

    pub(super) fn find_problem(&self, subtarget: Subtarget) -> Result<(), Problem> {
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
                Operand::Imm(bits) if info.format == Format::Smem && wanted.slot == Slot::Imm => bits < 32,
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
        }
        let tied = self.operands().filter(|it| it.info.slot == Slot::Tied);
        require(tied.zip(self.defs).all(|(src, def)| src.value == def), Problem::NotTied)
    }

    /// What no operand gets wrong by itself.
    fn check_combination(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let (info, generation, result) = (self.opcode.info(), subtarget.chip.generation, self.defs[0]);
        if info.is(Flags::EARLY_CLOBBER) {
            let is_sum = |&(index, &src): &(usize, &Operand)| info.tied() == Some(index) && src == result;
            let mut read = self.srcs.iter().enumerate().filter(|it| !is_sum(it)).flat_map(|it| it.1.regs());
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
        if subtarget.has(Features::CDNA2) {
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
        for operand in self.sources() {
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
}

fn require(condition: bool, problem: Problem) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(problem) }
}

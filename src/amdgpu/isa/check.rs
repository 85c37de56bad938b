//! Which combinations of operands and modifiers the hardware accepts.

use std::ops::RangeInclusive;

use smallvec::SmallVec;

use super::constant::{inline_code, literal};
use super::instruction::Described;
use super::layout::Layout;
use super::{
    Banks, Dim, Flags, Format, Info, Instruction, ModifierFlags, Modifiers, Operand, OperandType, Reg, Slot,
    Subtarget,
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
        let (lowest, highest) =
            Layout::of(self.format, subtarget.chip.generation).offsets.clone().into_inner();
        let has_descriptor =
            self.srcs().iter().any(|src| src.slot == Slot::Base && src.ty == OperandType::Tuple(4));
        (if has_descriptor { 0 } else { lowest })..=highest
    }

    /// Whether [`Modifiers::neg`] applies to the source with this index.
    pub(crate) fn takes_neg(&self, src: usize) -> bool {
        let takes = |it: &super::OperandInfo| {
            it.slot != Slot::Tied && (it.ty.is_float() || src < 2 && self.is(Flags::SIGN_MODIFIERS))
        };
        !self.is(Flags::SHORT_ONLY) && self.srcs().get(src).is_some_and(takes)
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
        self.check_operands(subtarget)
            .and_then(|()| self.check_scalar_reads(subtarget))
            .and_then(|()| self.check_modifiers(subtarget))
            .map_err(|problem| IllegalInstruction { assembly: self.to_string(), problem })
    }

    fn check_operands(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let info = self.opcode.info();
        let mut extra = self.defs[info.defs().len()..].iter().chain(&self.srcs[info.srcs().len()..]);
        require(extra.all(|&operand| operand == Operand::Off), Problem::ExtraOperand)?;
        for operand in self.operands() {
            let Described { info: wanted, value, .. } = operand;
            let dwords = self.dwords(wanted.ty, subtarget.wave);
            let allowed = match value {
                Operand::Off if wanted.ty == OperandType::BufferAddress => dwords == 0,
                Operand::Off => wanted.banks.contains(Banks::OFF),
                Operand::Imm(bits) => {
                    operand.inline_code().is_some()
                        || wanted.banks.contains(Banks::LITERAL) && literal(bits, wanted.ty).is_some()
                }
                Operand::Reg { first, count } => {
                    require(count == dwords, Problem::Width(value, dwords))?;
                    require(first.starts_tuple(count), Problem::Tuple(value))?;
                    wanted.banks.contains(Banks::of(first))
                }
            };
            require(allowed, Problem::Bank(value))?;
            require(wanted.slot != Slot::Tied || value == self.defs[0], Problem::NotTied)?;
        }
        if info.is(Flags::EARLY_CLOBBER) {
            let mut read = self.srcs.iter().flat_map(|src| src.regs());
            require(read.all(|reg| self.defs[0].regs().all(|written| written != reg)), Problem::Overlap)?;
        }
        require(!info.is(Flags::SHORT_ONLY) || self.fits_short_form(), Problem::NotShort)
    }

    /// An instruction has one literal, and a VALU reads it and all scalar registers over a narrow bus.
    fn check_scalar_reads(&self, subtarget: Subtarget) -> Result<(), Problem> {
        let info = self.opcode.info();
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
        let layout = Layout::of(self.format(), subtarget.chip.generation);
        let mut flags = layout.flags.iter().fold(ModifierFlags::empty(), |all, flag| all | flag.0);
        flags.set(ModifierFlags::CLAMP, info.is(Flags::CLAMP));
        flags.set(ModifierFlags::DIV2, info.is(Flags::OMOD));
        if info.is(Flags::ATOMIC) {
            flags -= ModifierFlags::GLC;
        }
        let sources =
            |takes: &dyn Fn(usize) -> bool| (0..3).filter(|&src| takes(src)).map(|src| 1 << src).sum::<u8>();
        let is_packed = |src: usize| {
            let packed = [OperandType::V2B16, OperandType::V2F16, OperandType::Mixed];
            info.format == Format::Vop3p && info.srcs().get(src).is_some_and(|it| packed.contains(&it.ty))
        };
        // Assembly can only name the high half of a VGPR.
        let has_halves = |it: &Described| it.info.ty.is_16_bit() && it.value.is_vgpr();
        let halves = match info.format {
            Format::Vop3p => sources(&is_packed),
            _ if info.is(Flags::OPSEL_OPTIONS) => 0b11,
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
            && info.offsets(subtarget).contains(&mods.offset)
            && mods.neg & !sources(&|src| info.takes_neg(src)) == 0
            && mods.abs & !sources(&|src| info.takes_abs(src)) == 0
            && mods.opsel & !halves == 0
            && mods.opsel_hi & !sources(&is_packed) == 0
            && if is_image {
                (1..16).contains(&mods.dmask)
            } else {
                mods.dmask == 0 && mods.dim == Dim::default()
            };
        require(legal, Problem::Modifiers(mods))
    }
}

fn require(condition: bool, problem: Problem) -> Result<(), Problem> {
    if condition { Ok(()) } else { Err(problem) }
}

//! One machine instruction with its hardware registers.

use std::fmt;

use super::{
    Coordinates, Flags, Format, Generation, Info, ModifierFlags, Modifiers, Opcode, OperandInfo, OperandType,
    Reg, Slot, WaveSize,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Operand {
    /// Left out: an unused part of an address, or the result of an atomic that returns nothing.
    #[default]
    Off,
    /// `count` registers in a row.
    Reg { first: Reg, count: u8 },
    /// A constant's bits. Those beyond the operand's width are ignored.
    Imm(u64),
}

impl Operand {
    pub(crate) const fn tuple(first: Reg, count: u8) -> Self {
        Self::Reg { first, count }
    }

    pub(crate) const fn first_reg(self) -> Option<Reg> {
        match self {
            Self::Reg { first, .. } => Some(first),
            _ => None,
        }
    }

    /// The registers that hold its value. `null` has none, and an aperture or SCC is one.
    pub(crate) fn regs(self) -> impl Iterator<Item = Reg> + Clone {
        let (first, count) = match self {
            Self::Off | Self::Imm(_) | Self::Reg { first: Reg::NULL, .. } => (Reg::NULL, 0),
            Self::Reg { first, .. } if (Reg::SHARED_BASE..=Reg::SCC).contains(&first) => (first, 1),
            Self::Reg { first, count } => (first, count),
        };
        (0..u16::from(count)).map(move |i| first.offset(i))
    }

    pub(crate) fn is_vgpr(self) -> bool {
        self.first_reg().is_some_and(Reg::is_vgpr)
    }
}

impl From<Reg> for Operand {
    fn from(reg: Reg) -> Self {
        Self::tuple(reg, 1)
    }
}

impl fmt::Display for Operand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Off => f.write_str("off"),
            Self::Reg { first, count } => first.fmt_tuple(count, f),
            Self::Imm(bits) => write!(f, "{bits:#x}"),
        }
    }
}

/// A scaled matrix product has so many.
pub(crate) const MOST_SOURCES: usize = 5;

/// Operands are in assembly order, as [`Info`](super::Info) lists them; the rest of each array is `Off`.
///
/// Carries, select masks and compare results are operands even where the short encoding implies VCC.
/// A source that is tied to the destination comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) defs: [Operand; 2],
    pub(crate) srcs: [Operand; MOST_SOURCES],
    pub(crate) mods: Modifiers,
    /// Whether it issues together with the next one.
    pub(crate) leads_pair: bool,
    pub(crate) tag: Tag,
}

/// A number by which a code generator finds an instruction again. It is no part of what the instruction
/// is, so all tags are equal.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tag(u32);

impl Tag {
    pub(crate) fn new(number: usize) -> Self {
        Self(number as u32 + 1)
    }

    pub(crate) fn number(self) -> Option<usize> {
        (self.0 as usize).checked_sub(1)
    }
}

impl PartialEq for Tag {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Tag {}

impl std::hash::Hash for Tag {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

impl Instruction {
    /// Panics on more operands than any instruction has.
    #[inline]
    pub(crate) fn new(opcode: Opcode, defs: &[Operand], srcs: &[Operand]) -> Self {
        let (mods, leads_pair, tag) = Default::default();
        let mut inst =
            Self { opcode, defs: Default::default(), srcs: Default::default(), mods, leads_pair, tag };
        inst.defs[..defs.len()].copy_from_slice(defs);
        inst.srcs[..srcs.len()].copy_from_slice(srcs);
        inst
    }

    pub(crate) const fn with(self, mods: Modifiers) -> Self {
        Self { mods, ..self }
    }

    /// The operand that has this role, or `Off`.
    pub(crate) fn operand(&self, slot: Slot) -> Operand {
        self.operands().find(|it| it.info.slot == slot).map_or(Operand::Off, |it| it.value)
    }

    /// The defs and then the sources, each with what the table and the modifiers say about it.
    pub(super) fn operands(&self) -> impl Iterator<Item = Described> {
        self.results().chain(self.sources())
    }

    #[inline(always)]
    pub(super) fn results(&self) -> impl Iterator<Item = Described> {
        self.opcode.info().defs().iter().zip(&self.defs).enumerate().map(|(index, (&info, &value))| {
            Described {
                info,
                value,
                bit: if index == 0 { Modifiers::OPSEL_DST } else { (info.slot == Slot::Src0).into() },
            }
        })
    }

    #[inline(always)]
    pub(super) fn sources(&self) -> impl Iterator<Item = Described> {
        self.opcode.info().srcs().iter().zip(&self.srcs).enumerate().map(|(index, (&info, &value))| {
            let bit = if info.slot == Slot::Tied { 0 } else { 1 << index & 7 };
            Described { info: OperandInfo { ty: self.resolve(info.ty, bit), ..info }, value, bit }
        })
    }

    /// The type of a source whose bit in the modifiers' masks is `bit`.
    pub(super) fn resolve(&self, ty: OperandType, bit: u8) -> OperandType {
        match ty {
            OperandType::Mixed if self.mods.opsel_hi & bit != 0 => OperandType::F16,
            OperandType::Mixed => OperandType::F32,
            _ => ty,
        }
    }

    /// How many registers an operand of this type takes in this instruction.
    pub(crate) fn dwords(&self, ty: OperandType, wave: WaveSize) -> u8 {
        let has = |flag| u8::from(self.mods.has(flag));
        match ty {
            OperandType::Factor(side) => {
                let matrix = self.opcode.info().matrix();
                // A lane has 32 numbers.
                matrix.map_or(0, |matrix| matrix.elements(self.mods)[usize::from(side)].bits() as u8)
            }
            OperandType::GlobalAddress => 1 + u8::from(self.operand(Slot::Base) == Operand::Off),
            OperandType::BufferAddress => has(ModifierFlags::IDXEN) + has(ModifierFlags::OFFEN),
            OperandType::ImageData => {
                let is_gather = self.opcode == Opcode::IMAGE_GATHER4_LZ;
                (if is_gather { 4 } else { self.mods.dmask.count_ones() as u8 })
                    .div_ceil(1 + has(ModifierFlags::D16))
            }
            OperandType::ImageAddress(_) if self.mods.has(ModifierFlags::SCATTERED) => 1,
            OperandType::ImageAddress(_) => self.image_address_dwords(),
            _ => ty.dwords(wave).unwrap_or_default(),
        }
    }

    pub(crate) fn image_address_dwords(&self) -> u8 {
        let (dim, per_dword) = (self.mods.dim, 1 + u8::from(self.mods.has(ModifierFlags::A16)));
        let dwords = |src: &OperandInfo| match src.ty {
            OperandType::ImageAddress(Coordinates::Plain) => Some(dim.coordinates().div_ceil(per_dword)),
            OperandType::ImageAddress(Coordinates::WithLevel) => {
                Some((dim.coordinates() + 1).div_ceil(per_dword))
            }
            OperandType::ImageAddress(Coordinates::WithGradients) => {
                Some(dim.gradients() + dim.coordinates())
            }
            _ => None,
        };
        self.opcode.info().srcs().iter().find_map(dwords).unwrap_or(1)
    }

    /// The VGPRs of an image's address. If they are scattered, the operand is only the first, and
    /// [`Modifiers::offset`] has the numbers of the others, a byte each.
    pub(crate) fn address_regs(&self) -> impl Iterator<Item = Reg> + Clone + use<> {
        self.operand(Slot::Address).regs().chain(self.scattered_regs())
    }

    pub(super) fn scattered_regs(&self) -> impl Iterator<Item = Reg> + Clone + use<> {
        let count = if self.mods.has(ModifierFlags::SCATTERED) { self.image_address_dwords() - 1 } else { 0 };
        self.mods.offset.to_le_bytes().into_iter().take(count.into()).map(|index| Reg::vgpr(index.into()))
    }

    /// Turns the order of operands into that of `generation`, and back.
    pub(super) fn reordered(mut self, generation: Generation) -> Self {
        use Opcode::*;
        if matches!(
            self.opcode,
            DS_CMPSTORE_B32 | DS_CMPSTORE_B64 | DS_CMPSTORE_RTN_B32 | DS_CMPSTORE_RTN_B64
        ) && generation < Generation::Gfx11
        {
            self.srcs.swap(1, 2);
        }
        self
    }

    /// Whether this is an atomic that returns the old value because its `glc` bit is set.
    pub(super) fn returns_by_glc(&self) -> bool {
        let info = self.opcode.info();
        info.is(Flags::ATOMIC) && info.format != Format::Ds && self.defs[0] != Operand::Off
    }

    /// Swaps the first two sources, if that suits a short form.
    #[inline]
    pub(crate) fn shrink(&mut self) {
        if !self.srcs[1].is_vgpr()
            && self.srcs[0].is_vgpr()
            && self.mods.extension().is_none()
            && self.opcode.info().format != Format::Vop3p
            && let Some(swapped) = self.swapped().filter(|swapped| swapped.fits_short_form(Generation::Gfx9))
        {
            *self = swapped;
        }
    }

    /// An equivalent instruction with its first two sources in the other order.
    pub(crate) fn swapped(&self) -> Option<Self> {
        let mut swapped = Self { opcode: self.opcode.swapped()?, mods: self.mods.swapped(), ..*self };
        swapped.srcs.swap(0, 1);
        Some(swapped)
    }

    /// The shortest encoding that can hold the operands and modifiers.
    pub(crate) fn format(&self, generation: Generation) -> Format {
        let info = self.opcode.info();
        if info.has_both_forms(generation) && !self.fits_short_form(generation) {
            Format::Vop3
        } else {
            info.shortest_format(generation)
        }
    }

    pub(super) fn fits_short_form(&self, generation: Generation) -> bool {
        let Modifiers { flags, neg, abs, opsel, .. } = self.mods;
        let (info, extension) = (self.opcode.info(), flags & ModifierFlags::SDWA);
        if extension == ModifierFlags::SDWA {
            return true;
        }
        let has_signs = neg | abs != 0 && extension != ModifierFlags::DPP;
        if has_signs || flags != extension || opsel != 0 && info.lists_opsel() {
            return false;
        }
        // From gfx11 on, the top bit of a 16-bit operand's register number selects the half.
        let has_halves = generation >= Generation::Gfx11;
        let fits = |Described { info, value, bit }| match value {
            Operand::Off => true,
            _ if matches!(info.ty, OperandType::LaneMask) => value.first_reg() == Some(Reg::VCC_LO),
            Operand::Reg { first, .. } if first.is_vgpr() && has_halves => {
                first < Reg::vgpr(128) || !info.ty.is_16_bit()
            }
            _ => (info.slot != Slot::Src1 || value.is_vgpr()) && opsel & bit == 0,
        };
        if info.has_plain_operands() && opsel == 0 {
            return info.srcs().get(1).is_none_or(|src| src.slot != Slot::Src1)
                || self.srcs[1].is_vgpr()
                || self.srcs[1] == Operand::Off;
        }
        self.operands().all(fits)
    }
}

impl Info {
    /// Whether the bits of `op_sel` mean more than the halves of its operands.
    pub(super) fn lists_opsel(&self) -> bool {
        self.is(Flags::OPSEL_OPTIONS) || self.conversion().is_some()
    }

    /// How many bits of an `op_sel` list stand before that of the result.
    pub(super) fn opsel_sources(&self) -> usize {
        match self.conversion() {
            Some(conversion) if conversion.result_bits() == 8 => 3,
            _ => self.srcs().iter().filter(|src| src.slot != Slot::Tied).count().min(3),
        }
    }
}

/// An operand in its place in an instruction.
#[derive(Clone, Copy)]
pub(super) struct Described {
    pub(super) info: OperandInfo,
    pub(super) value: Operand,
    /// Its bit in the masks of [`Modifiers`].
    pub(super) bit: u8,
}

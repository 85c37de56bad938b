//! The numbers that some instructions keep in the bits of the modifiers that they have no use for.

use super::{Chip, Element, Features, Flags, Generation, Info, ModifierFlags, Modifiers, Subtarget};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    /// The logarithm of how many blocks of an MFMA share their first factor, or the format of that factor.
    BlockGroup,
    /// Which of those blocks it comes from.
    Block,
    /// How lanes take their second factor from others, or the format of that factor.
    LanePattern,
    /// Which sources of a product of doubles are negated.
    Negations,
    /// The low and the high bit of the number of each scale's byte.
    ScaleLow,
    ScaleHigh,
    /// Which part of its register has a sparse product's indices.
    IndexKey,
    TruthTable,
    /// The byte that gfx12 converts from, and to.
    SourceByte,
    ResultByte,
    BoundControl,
    FetchInactive,
}

impl Setting {
    /// Its name in assembly, and how many bits it has there if it is a list of them.
    pub(super) fn spelling(self) -> (&'static str, Option<usize>) {
        match self {
            Self::BlockGroup => ("cbsz", None),
            Self::Block => ("abid", None),
            Self::LanePattern => ("blgp", None),
            Self::Negations => ("neg", Some(3)),
            Self::ScaleLow => ("op_sel", Some(3)),
            Self::ScaleHigh => ("op_sel_hi", Some(3)),
            Self::IndexKey => ("index_key", None),
            Self::TruthTable => ("bitop3", None),
            Self::SourceByte | Self::ResultByte => ("byte_sel", None),
            Self::BoundControl => ("bound_ctrl", None),
            Self::FetchInactive => ("fi", None),
        }
    }

    pub(crate) fn of(self, mods: Modifiers) -> u8 {
        let Modifiers { neg, abs, opsel, opsel_hi, flags, .. } = mods;
        match self {
            Self::BlockGroup => abs,
            Self::Block | Self::ScaleLow | Self::IndexKey => opsel,
            Self::LanePattern | Self::Negations => neg,
            Self::ScaleHigh => opsel_hi,
            Self::TruthTable => neg | abs << 3 | ((flags & ModifierFlags::DIV2).bits() as u8) << 5,
            Self::SourceByte => (opsel & 1) << 1 | opsel >> 1 & 1,
            Self::ResultByte => opsel >> 2,
            Self::BoundControl => opsel >> 1 & 1,
            Self::FetchInactive => opsel & 1,
        }
    }

    pub(crate) fn set(self, mut mods: Modifiers, value: u8) -> Modifiers {
        match self {
            Self::BlockGroup => mods.abs = value,
            Self::Block | Self::ScaleLow | Self::IndexKey => mods.opsel = value,
            Self::LanePattern | Self::Negations => mods.neg = value,
            Self::ScaleHigh => mods.opsel_hi = value,
            Self::TruthTable => {
                (mods.neg, mods.abs) = (value & 7, value >> 3 & 7);
                mods.flags -= ModifierFlags::DIV2;
                mods.flags |= ModifierFlags::from_bits_retain(u16::from(value >> 6) << 1);
            }
            Self::SourceByte => mods.opsel = mods.opsel & !3 | (value & 1) << 1 | value >> 1 & 1,
            Self::ResultByte => mods.opsel = mods.opsel & 3 | value << 2,
            Self::BoundControl => mods.opsel = mods.opsel & !2 | value << 1,
            Self::FetchInactive => mods.opsel = mods.opsel & !1 | value,
        }
        mods
    }

    /// The greatest value that it can have in an instruction.
    pub(crate) fn most(self, info: &Info, subtarget: Subtarget) -> u8 {
        let is_format = info.matrix().is_some_and(|matrix| matrix.factors[0] == Element::Chosen);
        match self {
            Self::BlockGroup | Self::LanePattern if is_format => Element::CHOICES.len() as u8 - 1,
            Self::BlockGroup | Self::LanePattern | Self::Negations => 7,
            Self::Block => 15,
            Self::ScaleLow | Self::ScaleHigh | Self::SourceByte | Self::ResultByte => 3,
            // A lane has two bits for each number that it holds of the first factor.
            Self::IndexKey => info.matrix().map_or(0, |matrix| {
                let dwords = info.srcs()[0].ty.dwords(subtarget.wave).unwrap_or(1);
                (matrix.factors[0].bits() / (2 * u32::from(dwords))) as u8 - 1
            }),
            Self::TruthTable => u8::MAX,
            Self::BoundControl | Self::FetchInactive => 1,
        }
    }
}

impl Info {
    /// In the order of assembly.
    pub(crate) fn settings(&self, chip: &Chip) -> &'static [Setting] {
        use Setting::*;
        if let Some(matrix) = self.matrix() {
            return match matrix.factors[0] {
                _ if !matrix.is_mfma() && matrix.is_sparse => &[IndexKey],
                _ if !matrix.is_mfma() => &[],
                _ if matrix.is_sparse => &[BlockGroup, Block],
                _ if matrix.is_scaled => &[ScaleLow, ScaleHigh, BlockGroup, LanePattern],
                Element::Chosen => &[BlockGroup, LanePattern],
                Element::Double if chip.has(Features::CDNA3) => &[BlockGroup, Block, Negations],
                _ => &[BlockGroup, Block, LanePattern],
            };
        }
        match self.conversion().filter(|_| chip.generation == Generation::Gfx12) {
            Some(conversion) if conversion.source_bits() == 8 => &[SourceByte],
            Some(conversion) if conversion.result_bits() == 8 => &[ResultByte],
            _ if self.is(Flags::TRUTH_TABLE) => &[TruthTable],
            _ if self.is(Flags::OPSEL_OPTIONS) && self.swaps() => &[BoundControl, FetchInactive],
            _ => &[],
        }
    }

    /// `mods` without the bits that hold settings.
    pub(crate) fn without_settings(&self, mods: Modifiers, chip: &Chip) -> Modifiers {
        self.settings(chip).iter().fold(mods, |mods, setting| setting.set(mods, 0))
    }
}

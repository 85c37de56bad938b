//! Conversions to and from floats of a byte or less, and those that round by chance.
//!
//! Their sources are the data, then a seed if they are stochastic, then a float whose exponent is the scale if they
//! are scaled. Data of less than a dword lie in the part of their register that a modifier chooses.

use super::OperandType::{self, *};
use super::profile::{ANY, NO_LITERAL, NOTHING, Profile, V, Work, dwords_of};
use super::{Chip, Element, Extension, Generation, Modifiers, Sdwa, Selection, Setting};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion {
    pub(crate) from: Element,
    pub(crate) to: Element,
    /// How many numbers it converts.
    pub(crate) count: u32,
    /// How many sources hold those. Two take turns.
    pub(crate) sources: u32,
    pub(crate) is_stochastic: bool,
    pub(crate) is_scaled: bool,
}

pub(super) const fn convert(count: u32, from: Element, to: Element) -> Conversion {
    Conversion { from, to, count, sources: 1, is_stochastic: false, is_scaled: false }
}

impl Conversion {
    pub(super) const fn of_two(self) -> Self {
        Self { sources: 2, ..self }
    }

    pub(super) const fn stochastic(self) -> Self {
        Self { is_stochastic: true, ..self }
    }

    pub(super) const fn scaled(self) -> Self {
        Self { is_scaled: true, ..self }
    }

    pub(crate) const fn source_bits(self) -> u32 {
        self.count / self.sources * self.from.bits()
    }

    pub(crate) const fn result_bits(self) -> u32 {
        self.count * self.to.bits()
    }

    /// Whether the rest of the result's register stays as it was.
    pub(crate) const fn writes_part(self) -> bool {
        self.result_bits() < 32
    }

    pub(super) const fn operands(self) -> Profile {
        let banks = if self.is_scaled { NO_LITERAL } else { ANY };
        let is_named_half = self.result_bits() == 16 && !self.is_scaled;
        let result = if is_named_half { B16 } else { dwords_of(self.result_bits().div_ceil(32) as u8) };
        let (data, data_banks) = (self.source_type(), if self.source_bits() > 32 { V } else { banks });
        let mut profile = NOTHING.def(result, V).src(data, data_banks).doing(Work::Conversion(self));
        if self.sources == 2 {
            profile = profile.src(data, data_banks);
        }
        if self.is_stochastic {
            profile = profile.src(B32, banks);
        }
        if self.is_scaled {
            profile = profile.src(F32, banks);
        }
        if self.writes_part() { profile.tied() } else { profile }
    }

    const fn source_type(self) -> OperandType {
        match (self.from, self.source_bits()) {
            (Element::Single, 32) => F32,
            (Element::Half, 16) => F16,
            (Element::BFloat, 16) => BF16,
            (Element::Half, 32) => V2F16,
            (Element::BFloat, 32) => V2BF16,
            (_, 16) if !self.is_scaled => B16,
            (_, bits) => dwords_of(bits.div_ceil(32) as u8),
        }
    }

    /// The bits of `op_sel` that choose the parts.
    pub(super) const fn opsel_bits(self) -> u8 {
        let source = match self.source_bits() {
            8 => 0b0011,
            16 => 0b0001,
            _ => 0,
        };
        match self.result_bits() {
            8 => source | 0b1100,
            16 => source | 0b1000,
            _ => source,
        }
    }

    /// Whether CDNA chooses the source's part by SDWA.
    pub(super) const fn selects_by_sdwa(self, generation: Generation) -> bool {
        matches!(generation, Generation::Gfx9) && !self.is_scaled && self.source_bits() < 32
    }

    /// The modifiers that choose these parts of the source and of the result.
    pub(crate) fn choosing(self, source: u8, result: u8, chip: &Chip) -> Modifiers {
        let width = self.source_bits();
        if self.selects_by_sdwa(chip.generation) && source != 0 {
            let part = Selection { low: u32::from(source) * width, width, is_signed: false };
            let sources = [part, Selection::NONE];
            return Modifiers::sdwa(Sdwa { result: Selection::WHOLE, preserves: false, sources });
        }
        let mods = Modifiers {
            opsel: result << if self.result_bits() == 8 { 2 } else { 3 },
            ..Modifiers::default()
        };
        if width == 8 && chip.generation == Generation::Gfx12 {
            return Setting::SourceByte.set(mods, source);
        }
        Modifiers { opsel: mods.opsel | source, ..mods }
    }

    /// The lowest bits of the source's part and of the result's.
    pub(crate) fn shifts(self, mods: Modifiers, chip: &Chip) -> [u32; 2] {
        let opsel = u32::from(mods.opsel & self.opsel_bits());
        let source = match mods.extension() {
            Some(Extension::Sdwa(sdwa)) => sdwa.sources[0].low,
            _ if self.source_bits() == 8 && chip.generation == Generation::Gfx12 => {
                8 * u32::from(Setting::SourceByte.of(mods))
            }
            _ => self.source_bits() * (opsel & 3),
        };
        [source, 8 * (opsel >> 2)]
    }
}

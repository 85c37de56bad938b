//! The kinds of number that matrices and conversions hold, several to a register.

use super::{Chip, Features};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Element {
    Double,
    Single,
    /// A float of which ten bits of fraction count.
    Xf32,
    Half,
    BFloat,
    Fp8,
    Bf8,
    Fp6,
    Bf6,
    Fp4,
    /// One of the five above, as a modifier chooses.
    Chosen,
    I32,
    I8,
    /// These two are signed if a modifier says so.
    Iu8,
    Iu4,
}

impl Element {
    /// What [`Self::Chosen`] stands for, by the modifier's value.
    pub(crate) const CHOICES: [Self; 5] = [Self::Fp8, Self::Bf8, Self::Fp6, Self::Bf6, Self::Fp4];

    /// For a choice, the most.
    pub(crate) const fn bits(self) -> u32 {
        match self {
            Self::Double => 64,
            Self::Single | Self::Xf32 | Self::I32 => 32,
            Self::Half | Self::BFloat => 16,
            Self::Fp8 | Self::Bf8 | Self::Chosen | Self::I8 | Self::Iu8 => 8,
            Self::Fp6 | Self::Bf6 => 6,
            Self::Fp4 | Self::Iu4 => 4,
        }
    }

    pub(crate) const fn is_integer(self) -> bool {
        matches!(self, Self::I32 | Self::I8 | Self::Iu8 | Self::Iu4)
    }
}

impl Chip {
    /// Whether its 8-bit floats are those of the Open Compute Project. The older ones have no infinity and one zero.
    pub(crate) fn has_open_byte_floats(&self) -> bool {
        self.has(Features::CDNA4) || !self.has(Features::CDNA3)
    }
}

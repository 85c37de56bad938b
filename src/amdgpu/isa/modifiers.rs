//! Everything in an instruction that is neither its opcode nor an operand.

use std::fmt;
use std::str::FromStr;

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct ModifierFlags: u16 {
        /// Saturates an integer result, or limits a float one to [0, 1].
        const CLAMP = 1 << 0;
        /// The output modifier: one of these three.
        const DIV2 = 3 << 1;
        const MUL2 = 1 << 1;
        const MUL4 = 2 << 1;
        /// Cache policy. An atomic's `GLC` follows from whether it has a def, and is not set here.
        /// CDNA 3 calls these `sc0`, `nt` and `sc1`; on gfx12 they are the bits of the temporal hint.
        const GLC = 1 << 3;
        const SLC = 1 << 4;
        const DLC = 1 << 5;
        /// A buffer address has an index, an offset or both.
        const IDXEN = 1 << 6;
        const OFFEN = 1 << 7;
        /// Image coordinates are in texels.
        const UNORM = 1 << 8;
        /// Image coordinates, or data, are 16 bits each.
        const A16 = 1 << 9;
        const D16 = 1 << 10;
        /// An image's address is not one tuple; see [`Instruction::address_regs`](super::Instruction::address_regs).
        const SCATTERED = 1 << 11;
        /// On gfx12, who must see an access, if more than its compute unit: one of these three.
        const SCOPE_SYS = 3 << 12;
        const SCOPE_SE = 1 << 12;
        const SCOPE_DEV = 2 << 12;
        /// One of these three; see [`Modifiers::extension`].
        const SDWA = 3 << 14;
        const DPP = 1 << 14;
        const DPP8 = 2 << 14;
    }
}

/// The shape of an image, in the order of its codes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Dim {
    #[default]
    D1,
    D2,
    D3,
    Cube,
    D1Array,
    D2Array,
    D2Msaa,
    D2MsaaArray,
}

impl Dim {
    /// Each shape's name and number of coordinates.
    const FACTS: [(Self, &str, u8); 8] = [
        (Self::D1, "1D", 1),
        (Self::D2, "2D", 2),
        (Self::D3, "3D", 3),
        (Self::Cube, "CUBE", 3),
        (Self::D1Array, "1D_ARRAY", 2),
        (Self::D2Array, "2D_ARRAY", 3),
        (Self::D2Msaa, "2D_MSAA", 3),
        (Self::D2MsaaArray, "2D_MSAA_ARRAY", 4),
    ];

    pub(super) const fn from_code(code: u64) -> Self {
        Self::FACTS[code as usize % Self::FACTS.len()].0
    }

    pub(super) const fn name(self) -> &'static str {
        Self::FACTS[self as usize].1
    }

    pub(super) const fn is_array(self) -> bool {
        matches!(self, Self::Cube | Self::D1Array | Self::D2Array | Self::D2MsaaArray)
    }

    pub(crate) const fn coordinates(self) -> u8 {
        Self::FACTS[self as usize].2
    }

    /// Two for each coordinate that names no layer or face.
    pub(crate) const fn gradients(self) -> u8 {
        2 * (self.coordinates() - self.is_array() as u8)
    }
}

/// The default modifies nothing. Bit `i` of each mask belongs to source `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Modifiers {
    /// Bytes added to an address. For `ds_*_2addr_*`, two element indices, a byte each.
    pub(crate) offset: i32,
    pub(crate) flags: ModifierFlags,
    /// Negates a source, after `abs`. In a packed instruction, it does so for the low result only.
    pub(crate) neg: u8,
    /// Takes a source's magnitude. In a packed instruction, it negates for the high result instead.
    pub(crate) abs: u8,
    /// Reads a source's high half (packed: for the low result). See also [`Self::OPSEL_DST`].
    pub(crate) opsel: u8,
    /// Packed: the high result reads the source's *low* half. `v_fma_mix*`: the source is a half.
    pub(crate) opsel_hi: u8,
    /// The channels that an image instruction transfers.
    pub(crate) dmask: u8,
    pub(crate) dim: Dim,
}

impl Modifiers {
    /// The bit of `opsel` that puts a 16-bit result in the high half.
    pub(crate) const OPSEL_DST: u8 = 1 << 3;

    pub(crate) fn offset(offset: i32) -> Self {
        Self { offset, ..Self::default() }
    }

    pub(crate) const fn has(self, flags: ModifierFlags) -> bool {
        self.flags.contains(flags)
    }

    /// The modifiers after the first two sources have changed places.
    pub(crate) fn swapped(self) -> Self {
        let swap = |mask: u8| mask & !3 | (mask & 1) << 1 | mask >> 1 & 1;
        let [neg, abs, opsel, opsel_hi] = [self.neg, self.abs, self.opsel, self.opsel_hi].map(swap);
        Self { neg, abs, opsel, opsel_hi, ..self }
    }

    fn masks(&mut self) -> [(&'static str, &mut u8); 5] {
        let Self { neg, abs, opsel, opsel_hi, dmask, .. } = self;
        [("neg", neg), ("abs", abs), ("opsel", opsel), ("opsel_hi", opsel_hi), ("dmask", dmask)]
    }

    fn parse_word(&mut self, word: &str) -> Option<()> {
        match word.split_once(':') {
            None => self.flags |= ModifierFlags::from_name(&word.to_ascii_uppercase())?,
            Some(("offset", value)) => self.offset = value.parse().ok()?,
            Some(("dim", value)) => self.dim = Dim::FACTS.iter().find(|facts| facts.1 == value)?.0,
            Some((key, value)) => {
                *self.masks().into_iter().find(|mask| mask.0 == key)?.1 = value.parse().ok()?
            }
        }
        Some(())
    }
}

/// Words that [`FromStr`] reads back, such as `offset:-8 neg:2 glc`. This is not assembly syntax.
impl fmt::Display for Modifiers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut separator = "";
        let mut word =
            |word: fmt::Arguments<'_>| write!(f, "{}{word}", std::mem::replace(&mut separator, " "));
        if self.offset != 0 {
            word(format_args!("offset:{}", self.offset))?;
        }
        for (key, mask) in { *self }.masks().into_iter().filter(|(_, mask)| **mask != 0) {
            word(format_args!("{key}:{mask}"))?;
        }
        if self.dim != Dim::default() {
            word(format_args!("dim:{}", self.dim.name()))?;
        }
        self.flags.iter_names().try_for_each(|(name, _)| word(format_args!("{}", name.to_ascii_lowercase())))
    }
}

impl FromStr for Modifiers {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut mods = Self::default();
        for word in text.split_ascii_whitespace() {
            mods.parse_word(word).ok_or_else(|| format!("unknown modifier `{word}`"))?;
        }
        Ok(mods)
    }
}

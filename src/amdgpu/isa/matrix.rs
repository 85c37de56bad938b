//! The shapes of matrix products, `d = a × b + c`, from which their operands and their timing follow.

use super::profile::{DATA, NOTHING, Profile, V, Work, dwords_of};
use super::{Banks, Chip, Element, Features, Modifiers, OperandType, Setting, Slot};

/// How a product's matrices are spread over the lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spreading {
    /// MFMA
    Cdna,
    /// WMMA, where each 16 lanes have a copy of the factors.
    Rdna3,
    Rdna4,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Matrix {
    pub(crate) spreading: Spreading,
    /// The rows of the result, which is square, and the length of each sum.
    pub(crate) size: u32,
    pub(crate) depth: u32,
    /// How many such products it makes side by side.
    pub(crate) blocks: u32,
    pub(crate) factors: [Element; 2],
    pub(crate) sum: Element,
    /// Half of `a` is zero. The third source says where the rest stands, and `c` is `d`.
    pub(crate) is_sparse: bool,
    /// Two more sources hold a power of two for each 32 terms of a factor.
    pub(crate) is_scaled: bool,
}

pub(super) const fn mfma(sum: Element, size: u32, depth: u32, factor: Element) -> Matrix {
    let spreading = Spreading::Cdna;
    Matrix {
        spreading,
        size,
        depth,
        blocks: 1,
        factors: [factor; 2],
        sum,
        is_sparse: false,
        is_scaled: false,
    }
}

pub(super) const fn wmma_rdna3(sum: Element, factor: Element) -> Matrix {
    Matrix { spreading: Spreading::Rdna3, ..mfma(sum, 16, 16, factor) }
}

pub(super) const fn wmma(sum: Element, depth: u32, factor: Element) -> Matrix {
    Matrix { spreading: Spreading::Rdna4, ..mfma(sum, 16, depth, factor) }
}

impl Matrix {
    pub(super) const fn blocks(self, blocks: u32) -> Self {
        Self { blocks, ..self }
    }

    pub(super) const fn by(self, second: Element) -> Self {
        Self { factors: [self.factors[0], second], ..self }
    }

    pub(super) const fn sparse(self) -> Self {
        Self { is_sparse: true, ..self }
    }

    pub(super) const fn scaled(self) -> Self {
        Self { is_scaled: true, ..self }
    }

    /// `d, a, b, c`, and then the scales; or `d, a, b, indices`
    pub(super) const fn operands(self) -> Profile {
        let (banks, sum) = (if self.is_mfma() { DATA } else { V }, self.sum_type());
        let factors = NOTHING.def(sum, banks).src(self.factor_type(0), banks).src(self.factor_type(1), banks);
        let product = factors.doing(Work::Matrix(self));
        if self.is_sparse {
            return product.src(OperandType::B32, V).tied();
        }
        let product = product.src(sum, banks.union(Banks::INLINE));
        if !self.is_scaled {
            return product;
        }
        product.with(Slot::Scale0, OperandType::B32, V).with(Slot::Scale1, OperandType::B32, V)
    }

    const fn factor_type(self, side: u8) -> OperandType {
        let element = self.factors[side as usize];
        let stored = if self.is_sparse && side == 0 { self.depth / 2 } else { self.depth };
        let line_bits = stored * element.bits();
        match self.spreading {
            _ if matches!(element, Element::Chosen) => OperandType::Factor(side),
            Spreading::Cdna => dwords_of((self.size * self.blocks * line_bits / (64 * 32)) as u8),
            Spreading::Rdna3 => dwords_of((line_bits / 32) as u8),
            Spreading::Rdna4 => OperandType::Spread((self.size * line_bits / (32 * 32)) as u8),
        }
    }

    const fn sum_type(self) -> OperandType {
        let bits = self.size * self.size * self.blocks * self.sum.bits();
        match self.spreading {
            Spreading::Cdna => OperandType::Tuple((bits / (64 * 32)) as u8),
            // Even a half takes a dword.
            Spreading::Rdna3 => OperandType::Spread(8),
            Spreading::Rdna4 => OperandType::Spread((bits / (32 * 32)) as u8),
        }
    }

    pub(crate) const fn is_mfma(self) -> bool {
        matches!(self.spreading, Spreading::Cdna)
    }

    pub(super) const fn may_overwrite_factors(self) -> bool {
        matches!(self.sum_type(), OperandType::Tuple(..=4))
    }

    /// What the two factors hold in an instruction with these modifiers.
    pub(crate) fn elements(self, mods: Modifiers) -> [Element; 2] {
        let chosen = |setting: Setting| Element::CHOICES[usize::from(setting.of(mods)).min(4)];
        if self.factors[0] == Element::Chosen {
            return [chosen(Setting::BlockGroup), chosen(Setting::LanePattern)];
        }
        self.factors
    }

    /// How often an MFMA goes through its pipeline. Each pass takes four cycles.
    pub(crate) fn passes(self, mods: Modifiers, chip: &Chip) -> u8 {
        let whole = match self.size {
            4 => 2,
            16 => 8,
            _ => 16,
        };
        let has_bytes = || self.elements(mods).iter().any(|element| element.bits() == 8);
        match self.factors[0] {
            Element::Double if self.size == 4 || chip.has(Features::CDNA4) => 2 * whole,
            Element::Double | Element::Single => whole,
            Element::Chosen if has_bytes() => whole,
            _ if self.blocks == 1 && chip.has(Features::CDNA3) => whole / 2,
            _ => whole,
        }
    }
}

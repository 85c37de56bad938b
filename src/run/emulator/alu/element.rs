//! The numbers that matrices and conversions pack into registers.

use super::super::scalar::{ones, sign_extend};
use super::super::state::State;
use crate::amdgpu::isa::{Chip, Element, Operand};

/// Which bit patterns are no finite number.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Specials {
    Ieee,
    /// The largest magnitude is a NaN.
    Top,
    /// What would be the negative zero is a NaN.
    NegativeZero,
    None,
}

/// What becomes of a number that is too large.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Overflow {
    /// An infinity, or else a NaN, where there is one.
    Special,
    Largest,
}

#[derive(Clone, Copy)]
pub(super) struct Float {
    exponent: u32,
    fraction: u32,
    specials: Specials,
}

impl Float {
    /// None for integers and doubles.
    pub(super) fn of(element: Element, chip: &Chip) -> Option<Self> {
        let (exponent, fraction, specials) = match element {
            Element::Single | Element::Xf32 => (8, 23, Specials::Ieee),
            Element::Half => (5, 10, Specials::Ieee),
            Element::BFloat => (8, 7, Specials::Ieee),
            Element::Fp8 if chip.has_open_byte_floats() => (4, 3, Specials::Top),
            Element::Bf8 if chip.has_open_byte_floats() => (5, 2, Specials::Ieee),
            Element::Fp8 => (4, 3, Specials::NegativeZero),
            Element::Bf8 => (5, 2, Specials::NegativeZero),
            Element::Fp6 => (2, 3, Specials::None),
            Element::Bf6 => (3, 2, Specials::None),
            Element::Fp4 => (2, 1, Specials::None),
            _ => return None,
        };
        Some(Self { exponent, fraction, specials })
    }

    pub(super) const BFLOAT: Self = Self { exponent: 8, fraction: 7, specials: Specials::Ieee };
    pub(super) const OPEN_FP8: Self = Self { exponent: 4, fraction: 3, specials: Specials::Top };
    pub(super) const OPEN_BF8: Self = Self { exponent: 5, fraction: 2, specials: Specials::Ieee };

    fn sign(self) -> u64 {
        1 << (self.exponent + self.fraction)
    }

    /// The exponent of the least normal number.
    fn least_exponent(self) -> i32 {
        2 - (1 << (self.exponent - 1)) - i32::from(self.specials == Specials::NegativeZero)
    }

    /// The bits of the largest finite number.
    fn largest(self) -> u64 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction) - 1,
            Specials::Top => self.sign() - 2,
            Specials::NegativeZero | Specials::None => self.sign() - 1,
        }
    }

    pub(super) fn decode(self, bits: u64) -> f64 {
        let (is_negative, magnitude) = (bits & self.sign() != 0, bits & (self.sign() - 1));
        let (field, fraction) = ((magnitude >> self.fraction) as i32, magnitude & ones(self.fraction.into()));
        let size = match self.specials {
            Specials::Ieee if magnitude == self.largest() + 1 => f64::INFINITY,
            Specials::NegativeZero if is_negative && magnitude == 0 => f64::NAN,
            _ if magnitude > self.largest() => f64::NAN,
            _ => {
                let steps = fraction | u64::from(field != 0) << self.fraction;
                libm::scalbn(steps as f64, self.least_exponent() + (field - 1).max(0) - self.fraction as i32)
            }
        };
        if is_negative { -size } else { size }
    }

    /// Rounds to the nearest. With a `chance` of so many in 2³², that much of a step is added and the rest cut off.
    pub(super) fn encode(self, value: f64, chance: Option<u32>, overflow: Overflow) -> u64 {
        let exponent =
            if value == 0.0 { i32::MIN } else { libm::frexp(value).1 - 1 }.max(self.least_exponent());
        let steps = libm::scalbn(value.abs(), self.fraction as i32 - exponent);
        let steps = chance
            .map_or(steps.round_ties_even(), |chance| (steps + libm::scalbn(chance.into(), -32)).floor());
        let magnitude =
            (((exponent - self.least_exponent()) as u64) << self.fraction).saturating_add(steps as u64);
        let is_special = value.is_nan() || magnitude > self.largest() && overflow == Overflow::Special;
        let magnitude = match self.specials {
            Specials::NegativeZero if is_special => return self.sign(),
            Specials::NegativeZero if magnitude == 0 => return 0,
            Specials::Ieee if value.is_nan() => (self.largest() + 1) | 1 << (self.fraction - 1),
            Specials::Ieee | Specials::Top if is_special => self.largest() + 1,
            _ if value.is_nan() => self.largest(),
            _ => magnitude.min(self.largest()),
        };
        magnitude | if value.is_sign_negative() { self.sign() } else { 0 }
    }
}

/// What these bits stand for. An integer of either kind `is_signed` or not.
pub(super) fn value(element: Element, bits: u64, is_signed: bool, chip: &Chip) -> f64 {
    match (element, Float::of(element, chip)) {
        (Element::Xf32, Some(float)) => float.decode(bits & !ones(13)),
        (_, Some(float)) => float.decode(bits),
        (Element::Double, _) => f64::from_bits(bits),
        (Element::Iu8 | Element::Iu4, _) if !is_signed => bits as f64,
        _ => sign_extend(bits, element.bits().into()).cast_signed() as f64,
    }
}

/// Some bits of what one lane has in an operand.
#[derive(Clone, Copy)]
pub(super) struct Field {
    pub(super) operand: Operand,
    pub(super) lane: usize,
    pub(super) low: u32,
    pub(super) width: u32,
}

impl Field {
    /// The one or two registers that it lies in.
    fn registers(self) -> Operand {
        let count = (self.low % 32 + self.width).div_ceil(32) as u8;
        let tuple =
            self.operand.first_reg().map(|first| Operand::tuple(first.offset((self.low / 32) as u16), count));
        tuple.unwrap_or(self.operand)
    }

    pub(super) fn read(self, state: &State) -> u64 {
        state.value(self.registers(), self.lane) >> (self.low % 32) & ones(self.width.into())
    }

    pub(super) fn write(self, state: &mut State, bits: u64) {
        let (registers, shift) = (self.registers(), self.low % 32);
        let merged = state.value(registers, self.lane) & !(ones(self.width.into()) << shift) | bits << shift;
        for (reg, dword) in registers.regs().zip([merged, merged >> 32]) {
            state.set_dword(reg, self.lane, dword as u32);
        }
    }
}

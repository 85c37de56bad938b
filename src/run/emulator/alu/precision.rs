//! The float formats, and what the MODE register says about them.
//!
//! Halves and singles are computed as doubles and rounded once. That is exact: a double holds their
//! products, is wide enough for quotients and roots, and sums are [rounded to odd](odd_sum) first.

use half::f16;

use super::super::state::Mode;
use super::update;
use crate::amdgpu::isa::{Generation, OperandType};
use crate::amdgpu::object::descriptor::{self as field, Descriptor};

const QUIET_BIT: u64 = 1 << 51;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    Half,
    Single,
    Double,
}

/// In the order of their codes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounding {
    Nearest,
    Up,
    Down,
    TowardZero,
}

impl Precision {
    pub(super) fn of(ty: OperandType) -> Option<Self> {
        match ty {
            OperandType::F16 => Some(Self::Half),
            OperandType::F32 => Some(Self::Single),
            OperandType::F64 => Some(Self::Double),
            _ => None,
        }
    }

    /// The widths of the exponent and the fraction.
    #[inline]
    pub(super) const fn fields(self) -> (i32, i32) {
        match self {
            Self::Half => (5, 10),
            Self::Single => (8, 23),
            Self::Double => (11, 52),
        }
    }

    pub(super) const fn bias(self) -> i32 {
        (1 << (self.fields().0 - 1)) - 1
    }

    pub(super) fn least_normal(self) -> f64 {
        self.widen(1 << self.fields().1)
    }

    /// Makes a denormal number a zero of its sign.
    #[inline]
    pub(super) fn flush(self, bits: u64) -> u64 {
        let (exponent, fraction) = self.fields();
        if bits >> fraction & !(!0 << exponent) == 0 { bits >> fraction << fraction } else { bits }
    }

    /// A signalling NaN stays one.
    #[inline]
    pub(super) fn widen(self, bits: u64) -> f64 {
        let value = match self {
            Self::Half => f16::from_bits(bits as u16).to_f64_const(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => return f64::from_bits(bits),
        };
        let is_signalling = value.is_nan() && bits >> (self.fields().1 - 1) & 1 == 0;
        f64::from_bits(value.to_bits() & if is_signalling { !QUIET_BIT } else { !0 })
    }

    pub(super) fn widen_all(self, lanes: &mut [u64]) {
        match self {
            Self::Half => update(lanes, |bits| Self::Half.widen(bits).to_bits()),
            // Without NaNs, the loop is one that the host can vectorise.
            Self::Single
                if !lanes.iter().fold(false, |any, &bits| any | f32::from_bits(bits as u32).is_nan()) =>
            {
                update(lanes, |bits| f64::from(f32::from_bits(bits as u32)).to_bits());
            }
            Self::Single => update(lanes, |bits| Self::Single.widen(bits).to_bits()),
            Self::Double => {}
        }
    }

    pub(super) fn narrow(self, value: f64, rounding: Rounding) -> u64 {
        let nearest = match self {
            Self::Half => {
                let truncated = Self::Single.narrow(value, Rounding::TowardZero);
                let is_inexact = Self::Single.widen(truncated) != value;
                f16::from_f32_const(f32::from_bits(truncated as u32 | u32::from(is_inexact))).to_bits().into()
            }
            Self::Single => (value as f32).to_bits().into(),
            Self::Double => return value.to_bits(),
        };
        let goes_outwards = match rounding {
            Rounding::Nearest => return nearest,
            Rounding::Up => value > 0.0,
            Rounding::Down => value < 0.0,
            Rounding::TowardZero => false,
        };
        match self.widen(nearest).abs() {
            size if size < value.abs() && goes_outwards => nearest + 1,
            size if size > value.abs() && !goes_outwards => nearest - 1,
            _ => nearest,
        }
    }

    pub(super) fn narrow_all(self, lanes: &mut [u64], rounding: Rounding) {
        match (self, rounding) {
            (Self::Double, _) => {}
            (Self::Single, Rounding::Nearest) => {
                update(lanes, |bits| (f64::from_bits(bits) as f32).to_bits().into())
            }
            _ => update(lanes, |bits| self.narrow(f64::from_bits(bits), rounding)),
        }
    }
}

pub(super) fn is_signalling(value: f64) -> bool {
    value.is_nan() && value.to_bits() & QUIET_BIT == 0
}

pub(super) fn quiet(nan: f64) -> f64 {
    f64::from_bits(nan.to_bits() | QUIET_BIT)
}

/// The sum, or if that is inexact, its neighbour with an odd last bit. Rounding this to fewer bits
/// gives what rounding the exact sum would.
#[inline]
pub(super) fn odd_sum(a: f64, b: f64) -> f64 {
    let sum = a + b;
    let b_share = sum - a;
    let error = (a - (sum - b_share)) + (b - b_share);
    let is_inexact = u64::from(error.abs() > 0.0);
    let is_too_large = (error.to_bits() ^ sum.to_bits()) >> 63;
    f64::from_bits((sum.to_bits() - (is_inexact & is_too_large)) | is_inexact)
}

impl Mode {
    const KEEPS_SINGLE_INPUTS: u32 = 1 << 4;
    const KEEPS_SINGLE_RESULTS: u32 = 1 << 5;
    const DX10_CLAMP: u32 = 1 << 8;
    const IEEE: u32 = 1 << 9;

    pub(in super::super) fn at_start(descriptor: &Descriptor, generation: Generation) -> Self {
        let fields = [
            (field::F32_ROUNDING, 0),
            (field::F16_F64_ROUNDING, 2),
            (field::F32_DENORMALS, 4),
            (field::F16_F64_DENORMALS, 6),
            (field::DX10_CLAMP, 8),
            (field::IEEE_MODE, 9),
        ];
        let mode: u32 = fields.into_iter().map(|(field, shift)| descriptor.get(field) << shift).sum();
        // gfx12 has other uses for the last two, and always behaves like this.
        Self(if generation < Generation::Gfx12 { mode } else { mode & !Self::IEEE | Self::DX10_CLAMP })
    }

    /// Moves the fields of this precision to where those of singles are.
    #[inline]
    fn of(self, precision: Precision) -> u32 {
        if precision == Precision::Single { self.0 } else { self.0 >> 2 }
    }

    #[inline]
    pub(super) fn rounding(self, precision: Precision) -> Rounding {
        [Rounding::Nearest, Rounding::Up, Rounding::Down, Rounding::TowardZero]
            [self.of(precision) as usize & 3]
    }

    #[inline]
    pub(super) fn flushes_inputs(self, precision: Precision) -> bool {
        self.of(precision) & Self::KEEPS_SINGLE_INPUTS == 0
    }

    #[inline]
    pub(super) fn flushes_results(self, precision: Precision) -> bool {
        self.of(precision) & Self::KEEPS_SINGLE_RESULTS == 0
    }

    pub(super) fn flushing_singles(self) -> Self {
        Self(self.0 & !(Self::KEEPS_SINGLE_INPUTS | Self::KEEPS_SINGLE_RESULTS))
    }

    pub(super) fn keeping_single_inputs(self) -> Self {
        Self(self.0 | Self::KEEPS_SINGLE_INPUTS)
    }

    pub(super) fn clamps_nan(self) -> bool {
        self.0 & Self::DX10_CLAMP != 0
    }

    /// Whether a minimum or maximum of a signalling NaN is a NaN.
    pub(super) fn is_ieee(self) -> bool {
        self.0 & Self::IEEE != 0
    }

    /// The hardware ignores an output modifier in the other modes.
    pub(super) fn applies_output_scale(self, precision: Precision) -> bool {
        !self.is_ieee() && self.flushes_results(precision)
    }
}

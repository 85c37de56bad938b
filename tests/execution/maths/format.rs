//! The four float types, with every value held as an `f64`.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use half::{bf16, f16};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Format {
    pub(super) name: &'static str,
    pub(super) bits: u32,
    digits: i32,
    greatest_exponent: i32,
}

pub(super) const HALF: Format = Format { name: "half", bits: 16, digits: 11, greatest_exponent: 15 };
pub(super) const BFLOAT: Format = Format { name: "bfloat", bits: 16, digits: 8, greatest_exponent: 127 };
pub(super) const FLOAT: Format = Format { name: "float", bits: 32, digits: 24, greatest_exponent: 127 };
pub(super) const DOUBLE: Format = Format { name: "double", bits: 64, digits: 53, greatest_exponent: 1023 };

impl Format {
    pub(super) fn least_normal(self) -> f64 {
        libm::ldexp(1.0, 1 - self.greatest_exponent)
    }

    /// The exponent of the last digit of numbers of this size.
    fn last_place(self, x: f64) -> i32 {
        libm::frexp(x.abs().max(self.least_normal())).1 - self.digits
    }

    pub(super) fn round(self, x: f64) -> f64 {
        let place = self.last_place(x);
        let rounded = libm::ldexp(libm::ldexp(x, -place).round_ties_even(), place);
        if rounded.abs() >= libm::ldexp(2.0, self.greatest_exponent) {
            f64::INFINITY.copysign(x)
        } else {
            rounded
        }
    }

    /// Of a number that the type holds.
    pub(super) fn encode(self, x: f64) -> u64 {
        match self {
            HALF => f16::from_f32(x as f32).to_bits().into(),
            BFLOAT => bf16::from_f32(x as f32).to_bits().into(),
            FLOAT => (x as f32).to_bits().into(),
            _ => x.to_bits(),
        }
    }

    pub(super) fn decode(self, bits: u64) -> f64 {
        match self {
            HALF => f16::from_bits(bits as u16).into(),
            BFLOAT => bf16::from_bits(bits as u16).into(),
            FLOAT => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    /// Zero for the correctly rounded result. Infinity counts as the number after the greatest.
    pub(super) fn error_in_ulps(self, got: f64, exact: f64) -> f64 {
        if got.to_bits() == self.round(exact).to_bits() || got.is_nan() && exact.is_nan() {
            return 0.0;
        }
        if got.is_nan() || !exact.is_finite() || got.is_sign_negative() != exact.is_sign_negative() {
            return f64::INFINITY;
        }
        let place = self.last_place(exact);
        let got = libm::ldexp(got.abs(), -place).min(libm::ldexp(2.0, self.greatest_exponent - place));
        (got - libm::ldexp(exact.abs(), -place)).abs().max(0.5)
    }

    pub(super) fn specials(self) -> Vec<f64> {
        let least = libm::ldexp(self.least_normal(), 1 - self.digits);
        let greatest = libm::ldexp(2.0 - libm::ldexp(2.0, -self.digits), self.greatest_exponent);
        // Of all `float`s and of all `double`s, these come closest to a multiple of a right angle.
        let hardest = self.round(if self == DOUBLE {
            libm::ldexp(6381956970095103.0, 797)
        } else {
            libm::ldexp(16367173.0, 72)
        });
        let sizes = [0.0, least, self.least_normal(), 0.5, 1.0, 2.0, 3.0, hardest, greatest, f64::INFINITY];
        sizes.into_iter().flat_map(|size| [size, -size]).chain([f64::NAN]).collect()
    }

    /// Near misses of right angles and of one, numbers of few digits, which make ties, and those of every size.
    pub(super) fn sample(self, rng: &mut Rng) -> f64 {
        let (digits, most) = (1.0 + rng.f64(), self.greatest_exponent);
        let kept = rng.i32(0..self.digits.min(12));
        let size = match rng.u8(..16) {
            0 => FRAC_PI_2 * libm::ldexp(digits, rng.i32(0..32)).round(),
            1 => 1.0 + libm::ldexp(digits - 1.5, -rng.i32(0..self.digits)),
            2 => libm::ldexp(digits, rng.i32(-most - self.digits..self.digits - most)),
            3..6 => libm::ldexp(digits, rng.i32(-most..=most)),
            6..9 => libm::ldexp(libm::ldexp(digits, kept).floor(), rng.i32(-6..4) - kept),
            9 => libm::ldexp(digits, rng.i32(8..32)),
            _ => libm::ldexp(digits, rng.i32(-6..10)),
        };
        self.round(if rng.bool() { size } else { -size })
    }

    /// Halfway from `x` to the next number, or a `double` close to that.
    pub(super) fn near_tie(self, x: f64, rng: &mut Rng) -> f64 {
        let miss = libm::ldexp(rng.i8(-1..=1).into(), -rng.i32(1..50));
        x + libm::ldexp(0.5 + miss, self.last_place(x))
    }

    /// A power of two's exponent, over the whole range of results and a little beyond.
    pub(super) fn any_exponent(self, rng: &mut Rng) -> f64 {
        (2.0 * rng.f64() - 1.0) * f64::from(self.greatest_exponent + self.digits + 2)
    }
}

//! Integer division, from the floating-point reciprocal, which is good to 1 ulp.

use super::Target;
use crate::amdgpu::platform::RCP;
use crate::lower::expand::halve::Halves;
use crate::lower::expand::{control, divide_with};
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Op, Type, Value};
use crate::opt::division;

/// Dividends of this many bits, besides a sign, divide exactly in `float`.
const SHORT_BITS: u32 = 21;

impl Target {
    pub(super) fn divide_integers(&self, b: &mut Builder, op: Op, x: Value, y: Value) -> Option<Value> {
        let ty = b.f.ty(x);
        let (known_x, known_y) = (self.known.get(b.f, x), self.known.get(b.f, y));
        let op = match op {
            Op::SDiv if known_x.is_non_negative() && known_y.is_non_negative() => Op::UDiv,
            Op::SRem if known_x.is_non_negative() && known_y.is_non_negative() => Op::URem,
            _ => op,
        };
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let extend = if is_signed { Op::SExt } else { Op::ZExt };
        // The least `i32` over -1 is no `i32`, so a signed dividend needs a bit to spare.
        let fits_word = match is_signed {
            true => known_x.fits_signed(31) && known_y.fits_signed(32),
            false => known_x.fits_unsigned(32) && known_y.fits_unsigned(32),
        };
        let is_short =
            if is_signed { known_x.fits_signed(SHORT_BITS + 1) } else { known_x.fits_unsigned(SHORT_BITS) };

        let (x, y) = match ty {
            Type::I64 if !fits_word => (x, y),
            _ => (resize(b, extend, x), resize(b, extend, y)),
        };
        let result = match division::by_constant(b, op, x, y) {
            Some(result) => result,
            None if b.f.ty(x) == Type::I64 => divide_with(b, op, x, y, |b, x, y| self.divide_long(b, x, y)),
            None if is_short => self.divide_short(b, op, x, y),
            None => divide_with(b, op, x, y, |b, x, y| self.divide_by_newton(b, x, y)),
        };
        Some(b.resize(extend, ty, result))
    }

    /// `(x + ½) / y` is at least `½ / y` from any integer, which is more than the error of `float`.
    fn divide_short(&self, b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
        let is_signed = matches!(op, Op::SDiv | Op::SRem);
        let (to_float, to_int) = if is_signed { (Op::SiToFp, Op::FpToSi) } else { (Op::UiToFp, Op::FpToUi) };
        let (dividend, divisor) = (b.cast(to_float, Type::F32, x), b.cast(to_float, Type::F32, y));
        let half = b.f.float(Type::F32, 0.5);
        let half = if is_signed { b.binary(Op::FCopySign, half, dividend) } else { half };
        let (dividend, reciprocal) = (b.fadd(dividend, half), b.unary(RCP, divisor));
        let quotient = b.fmul(dividend, reciprocal);
        let quotient = b.cast(to_int, Type::I32, quotient);
        if matches!(op, Op::UDiv | Op::SDiv) {
            return quotient;
        }
        let multiple = b.mul(quotient, y);
        b.sub(x, multiple)
    }

    /// Most 64-bit numbers are small, and those need a fifth of the work.
    fn divide_long(&self, b: &mut Builder, x: Value, y: Value) -> [Value; 2] {
        let (x_halves, y_halves) = (Halves::of(b, x), Halves::of(b, y));
        let if_small =
            self.divide_by_newton(b, x_halves.low, y_halves.low).map(|low| b.cast(Op::ZExt, Type::I64, low));
        let high = b.or(x_halves.high, y_halves.high);
        let is_large = b.icmp(IntCond::Ne, high, 0);
        control::when(b, is_large, if_small, |b| self.divide_by_newton(b, x, y))
    }

    /// The quotient and remainder of unsigned `i32`s or `i64`s, after Rodeheffer's "Software integer
    /// division". `2^bits / y` is approached from below, to within 2, so the quotient is at most 2 short.
    fn divide_by_newton(&self, b: &mut Builder, x: Value, y: Value) -> [Value; 2] {
        let ty = b.f.ty(x);
        let (divisor, scale, steps) = if ty == Type::I32 {
            (b.cast(Op::UiToFp, Type::F32, y), 2f64.powi(32), 1)
        } else {
            let Halves { low, high } = Halves::of(b, y);
            let (low, high) = (b.cast(Op::UiToFp, Type::F32, low), b.cast(Op::UiToFp, Type::F32, high));
            (b.fma(high, 2f64.powi(32), low), 2f64.powi(64), 2)
        };
        let reciprocal = b.unary(RCP, divisor);
        let underestimate = b.fmul(reciprocal, scale * (1.0 - 2f64.powi(-21)));
        let mut inverse = b.cast(Op::FpToUi, ty, underestimate);
        let negated = b.neg(y);
        for _ in 0..steps {
            let error = b.mul(negated, inverse);
            let correction = b.binary(Op::UMulH, inverse, error);
            inverse = b.add(inverse, correction);
        }
        let mut quotient = b.binary(Op::UMulH, x, inverse);
        let multiple = b.mul(quotient, y);
        let mut remainder = b.sub(x, multiple);
        for _ in 0..2 {
            let (is_short, next, reduced) =
                (b.icmp(IntCond::Uge, remainder, y), b.add(quotient, 1), b.sub(remainder, y));
            (quotient, remainder) =
                (b.select(is_short, next, quotient), b.select(is_short, reduced, remainder));
        }
        [quotient, remainder]
    }
}

/// To `i32`. A constant stays one.
fn resize(b: &mut Builder, extend: Op, x: Value) -> Value {
    let constant = if extend == Op::SExt { b.f.as_signed(x) } else { b.f.as_bits(x).map(u64::cast_signed) };
    match constant {
        Some(constant) => b.f.int(Type::I32, constant),
        None => b.resize(extend, Type::I32, x),
    }
}

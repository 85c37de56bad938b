//! The floating-point divisions that need not be, or cannot be, the selector's exact ones.

use super::Target;
use crate::amdgpu::platform::{DIV_FIXUP, RCP};
use crate::lower::expand::float::split_exponent;
use crate::mir::{Builder, Flags, FloatKind, Op, Type, Value};

impl Target {
    pub(super) fn divide_floats(&self, b: &mut Builder, flags: Flags, x: Value, y: Value) -> Value {
        match b.f.ty(x) {
            Type::F16 => self.divide_halves(b, flags, x, y),
            Type::F32 => self.divide_singles(b, flags, x, y),
            _ => {
                let estimate = b.unary(RCP, y);
                let one = b.f.float(Type::F64, 1.0);
                let reciprocal = (0..2).fold(estimate, |estimate, _| refine(b, one, y, estimate, estimate));
                let quotient = b.fmul(x, reciprocal);
                refine(b, x, y, quotient, reciprocal)
            }
        }
    }

    /// A `float` quotient that is all but correctly rounded rounds to the right `half`.
    fn divide_halves(&self, b: &mut Builder, flags: Flags, x: Value, y: Value) -> Value {
        let (x, y) = (b.cast(Op::FpExt, Type::F32, x), b.cast(Op::FpExt, Type::F32, y));
        let reciprocal = b.unary(RCP, y);
        let mut quotient = b.fmul(x, reciprocal);
        if !flags.intersects(Flags::AFN | Flags::ULP_1) {
            quotient = refine(b, x, y, quotient, reciprocal);
            quotient = b.apply(DIV_FIXUP, &[quotient, y, x]);
        }
        b.cast(Op::FpTrunc, Type::F16, quotient)
    }

    /// The reciprocal instruction errs by 1 ulp, and neither takes nor gives denormals.
    fn divide_singles(&self, b: &mut Builder, flags: Flags, x: Value, y: Value) -> Value {
        let constant = |value| b.f.as_bits(value).map(|bits| FloatKind::Single.decode(bits));
        let (dividend, divisor) = (constant(x), constant(y));
        let is_rough = flags.contains(Flags::AFN);
        let is_reciprocal = dividend.is_some_and(|dividend| dividend.abs() == 1.0);
        if !is_reciprocal && !flags.intersects(Flags::AFN | Flags::ULP_2_5) {
            return b.with(flags - Flags::ULP_1).binary(Op::FDiv, x, y);
        }
        if let Some(inverse) = divisor.map(f64::recip).filter(|&inverse| (inverse as f32).is_normal()) {
            return b.with(flags & Flags::FAST_MATH).fmul(x, inverse);
        }
        let y = if dividend == Some(-1.0) { b.unary(Op::FNeg, y) } else { y };
        if is_rough || is_reciprocal && self.flushes {
            let reciprocal = b.unary(RCP, y);
            return if is_reciprocal {
                reciprocal
            } else {
                b.with(flags & Flags::FAST_MATH).fmul(x, reciprocal)
            };
        }
        let [y_fraction, y_exponent] = split_exponent(b, y);
        let reciprocal = b.unary(RCP, y_fraction);
        let (fraction, exponent) = if is_reciprocal {
            (reciprocal, b.neg(y_exponent))
        } else {
            let [x_fraction, x_exponent] = split_exponent(b, x);
            (b.fmul(x_fraction, reciprocal), b.sub(x_exponent, y_exponent))
        };
        b.ldexp(fraction, exponent)
    }
}

/// One step of Newton's method towards `x / y`.
fn refine(b: &mut Builder, x: Value, y: Value, quotient: Value, reciprocal: Value) -> Value {
    let left_over = subtract_product(b, x, y, quotient);
    b.fma(left_over, reciprocal, quotient)
}

/// `x - y × z`, rounded once.
pub(super) fn subtract_product(b: &mut Builder, x: Value, y: Value, z: Value) -> Value {
    let negated = b.unary(Op::FNeg, y);
    b.fma(negated, z, x)
}

/// C's `fmod`, while the quotient is small and not close to a whole number.
pub(super) fn rough_remainder(b: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = b.with(Flags::AFN).binary(Op::FDiv, x, y);
    let whole = b.unary(Op::FTrunc, quotient);
    subtract_product(b, x, whole, y)
}

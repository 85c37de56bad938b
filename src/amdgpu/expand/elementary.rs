//! Square roots, exponentials, logarithms and sines, from the transcendental unit.
//!
//! That unit computes `float`s to 1 ulp, and takes denormal operands and results for zero. So they
//! are scaled by a power of two on the way in and out, unless the function's mode flushes them anyway.
//! What it cannot do exactly enough is left to [`maths`].

use std::f64::consts::{LN_2, LOG2_10, LOG2_E, LOG10_2, TAU};

use super::Target;
use super::float_division::subtract_product;
use crate::amdgpu::platform::{COS, EXP2, LOG2, RSQ, SIN, SQRT};
use crate::lower::expand::float::to_bits;
use crate::lower::legality::Legality;
use crate::lower::maths;
use crate::mir::generic::FloatCond;
use crate::mir::{Builder, Flags, Op, Type, Value};

const LEAST_NORMAL: f64 = f32::MIN_POSITIVE as f64;
/// The classes that are their own square roots: both zeros and plus infinity.
const OWN_ROOTS: u16 = 0x260;

impl Target {
    pub(super) fn elementary(&self, b: &mut Builder, op: Op, flags: Flags, x: Value) -> Option<Value> {
        let is_rough = flags.contains(Flags::AFN);
        Some(match (op, b.f.ty(x)) {
            (Op::FSqrt, Type::F16) => b.unary(SQRT, x),
            (Op::FExp2, Type::F16) => b.unary(EXP2, x),
            (Op::FLog2, Type::F16) => b.unary(LOG2, x),
            (Op::FExp | Op::FExp10 | Op::FLog | Op::FLog10, Type::F16) => {
                let single = b.cast(Op::FpExt, Type::F32, x);
                let result = b.with(flags | Flags::AFN).unary(op, single);
                b.cast(Op::FpTrunc, Type::F16, result)
            }
            (Op::FSqrt, Type::F64) => self.double_root(b, x),
            (Op::FSqrt, Type::F32) if is_rough || self.flushes && flags.contains(Flags::ULP_1) => {
                b.unary(SQRT, x)
            }
            (Op::FSqrt, Type::F32) if flags.contains(Flags::ULP_1) => {
                scaled_root(b, x, LEAST_NORMAL, 16, |b, x| b.unary(SQRT, x))
            }
            (Op::FSqrt, Type::F32) => scaled_root(b, x, 2f64.powi(-64), 32, |b, x| self.rounded_root(b, x)),
            (Op::FExp2, Type::F32) if is_rough || self.flushes => b.unary(EXP2, x),
            (Op::FExp2, Type::F32) => {
                let is_tiny = b.fcmp(FloatCond::Olt, x, LEAST_NORMAL.log2());
                let (up, down) =
                    (b.choose(Type::F32, is_tiny, 64.0, 0.0), b.choose(Type::I32, is_tiny, -64, 0));
                let raised = b.fadd(x, up);
                let power = b.unary(EXP2, raised);
                b.ldexp(power, down)
            }
            (Op::FExp | Op::FExp10, Type::F32) => {
                let log2_base = if op == Op::FExp { LOG2_E } else { LOG2_10 };
                if is_rough {
                    let exponent = b.fmul(x, log2_base);
                    b.unary(EXP2, exponent)
                } else {
                    self.exponential(b, x, log2_base)
                }
            }
            (Op::FLog2, Type::F32) => self.logarithm(b, x, 1.0, is_rough),
            (Op::FLog, Type::F32) => self.logarithm(b, x, LN_2, is_rough),
            (Op::FLog10, Type::F32) => self.logarithm(b, x, LOG10_2, is_rough),
            (Op::FSin | Op::FCos, Type::F32) if is_rough => {
                let turns = b.fmul(x, TAU.recip());
                b.unary(if op == Op::FSin { SIN } else { COS }, turns)
            }
            (Op::FTan, Type::F32) if is_rough => {
                let [sine, cosine] = [Op::FSin, Op::FCos].map(|op| b.with(Flags::AFN).unary(op, x));
                b.with(Flags::AFN).binary(Op::FDiv, sine, cosine)
            }
            _ => return None,
        })
    }

    /// `2^(y × log2 |x|)` in `float`, which loses up to eight digits. A `half` has no use for those.
    pub(super) fn rough_power(&self, b: &mut Builder, flags: Flags, x: Value, y: Value) -> Option<Value> {
        let ty = b.f.ty(x);
        let is_enough = ty == Type::F16 || ty == Type::F32 && flags.contains(Flags::AFN);
        is_enough.then(|| {
            maths::compute(b, self.primitives(), &[x, y], |args| {
                let [x, y] = [args[0], args[1]].map(|arg| arg.to(Op::FpExt, Type::F32));
                let size = (y * x.abs().rough(Op::FLog2)).rough(Op::FExp2);
                maths::power::with_special_cases(size, x, y).to(Op::FpTrunc, ty)
            })
        })
    }

    /// The root is within 1 ulp. It is too large if its product with the float below reaches `x`, and too
    /// small if that with the float above does not. Zeros and infinity pass neither test.
    fn rounded_root(&self, b: &mut Builder, x: Value) -> Value {
        let root = b.unary(SQRT, x);
        let bits = to_bits(b, root);
        [(-1, FloatCond::Ole), (1, FloatCond::Ogt)].into_iter().fold(root, |best, (step, is_better)| {
            let neighbour = b.add(bits, step);
            let neighbour = b.bitcast(Type::F32, neighbour);
            let left_over = subtract_product(b, x, neighbour, root);
            let is_better = b.fcmp(is_better, left_over, 0.0);
            b.select(is_better, neighbour, best)
        })
    }

    /// Goldschmidt's iteration on the root and half its reciprocal, then two of Newton's on the root.
    fn double_root(&self, b: &mut Builder, x: Value) -> Value {
        scaled_root(b, x, 2f64.powi(-767), 128, |b, x| {
            let estimate = b.unary(RSQ, x);
            let (root, half_inverse) = (b.fmul(x, estimate), b.fmul(estimate, 0.5));
            let half = b.f.float(Type::F64, 0.5);
            let error = subtract_product(b, half, half_inverse, root);
            let (root, half_inverse) = (b.fma(root, error, root), b.fma(half_inverse, error, half_inverse));
            let root = (0..2).fold(root, |root, _| {
                let left_over = subtract_product(b, x, root, root);
                b.fma(left_over, half_inverse, root)
            });
            // Only after scaling is a denormal that the mode flushes in the class of zeros.
            let is_own_root = b.value(Op::IsFpClass(OWN_ROOTS), Type::I1, &[x]);
            b.select(is_own_root, x, root)
        })
    }

    /// `2^(x × log2_base)`. The exponent's whole part is applied apart, which leaves its fraction exact.
    fn exponential(&self, b: &mut Builder, x: Value, log2_base: f64) -> Value {
        let (high, low) = long_product(b, x, log2_base);
        let whole = b.unary(Op::FRint, high);
        let fraction = b.fsub(high, whole);
        let fraction = b.fadd(fraction, low);
        let (power, whole) = (b.unary(EXP2, fraction), b.cast(Op::FpToSi, Type::I32, whole));
        let mut result = b.ldexp(power, whole);
        // Well outside the range of `float`; near its ends `ldexp` rounds as it should.
        for (cond, exponent, limit) in [(FloatCond::Olt, -160.0, 0.0), (FloatCond::Ogt, 160.0, f64::INFINITY)]
        {
            let is_beyond = b.fcmp(cond, x, exponent / log2_base);
            result = b.choose(Type::F32, is_beyond, limit, result);
        }
        result
    }

    /// `log2(x) × factor`
    fn logarithm(&self, b: &mut Builder, x: Value, factor: f64, is_rough: bool) -> Value {
        let is_half = matches!(b.f.def_op(x), Some((Op::FpExt, &[narrow])) if b.f.ty(narrow) == Type::F16);
        let is_tiny = (!self.flushes && !is_half).then(|| b.fcmp(FloatCond::Olt, x, LEAST_NORMAL));
        let scaled = is_tiny.map_or(x, |is_tiny| {
            let up = b.choose(Type::I32, is_tiny, 32, 0);
            b.ldexp(x, up)
        });
        let log2 = b.unary(LOG2, scaled);
        let result = if factor == 1.0 {
            log2
        } else if is_rough {
            b.fmul(log2, factor)
        } else {
            let (high, low) = long_product(b, log2, factor);
            let (product, size) = (b.fadd(high, low), b.unary(Op::FAbs, log2));
            let is_finite = b.fcmp(FloatCond::Olt, size, f64::INFINITY);
            b.select(is_finite, product, log2)
        };
        is_tiny.map_or(result, |is_tiny| {
            let excess = b.choose(Type::F32, is_tiny, 32.0 * factor, 0.0);
            b.fsub(result, excess)
        })
    }
}

/// The `root` of `x`, which is first raised by 4^`exponent` if it is below `threshold`.
fn scaled_root(
    b: &mut Builder,
    x: Value,
    threshold: f64,
    exponent: i64,
    root: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let is_tiny = b.fcmp(FloatCond::Olt, x, threshold);
    let (up, down) =
        (b.choose(Type::I32, is_tiny, 2 * exponent, 0), b.choose(Type::I32, is_tiny, -exponent, 0));
    let raised = b.ldexp(x, up);
    let root = root(b, raised);
    b.ldexp(root, down)
}

/// `x × factor` as the sum of two `float`s.
fn long_product(b: &mut Builder, x: Value, factor: f64) -> (Value, Value) {
    let leading = f64::from(factor as f32);
    let high = b.fmul(x, leading);
    let negated = b.unary(Op::FNeg, high);
    let rounding_error = b.fma(x, leading, negated);
    (high, b.fma(x, factor - leading, rounding_error))
}

//! The functions of OpenCL that LLVM has no intrinsic for.

use std::f64::consts::{LN_2, PI};

use super::exact::floor;
use crate::lower::maths::exact::sqrt;
use crate::lower::maths::exponential::{exp2, log, log2};
use crate::lower::maths::formula::Term;
use crate::lower::maths::pair::Pair;
use crate::lower::maths::power::{long_exp2, long_log2};
use crate::lower::maths::trigonometric::sine_of;

/// The sine of π times `|x|`, and of so many more right angles. Adding zero makes a zero positive, as
/// OpenCL has it.
fn sine_of_half_turns(x: Term, right_angles: i64) -> Term {
    let within_turn = x.abs() - floor(x.abs() * 0.5) * 2.0;
    let [n, count] = within_turn.nearest_whole(2.0);
    sine_of([count + right_angles, (within_turn - n * 0.5) * PI]) + 0.0
}

pub(super) fn sinpi(x: Term) -> Term {
    sine_of_half_turns(x, 0).negate_if(x.is_negative())
}

pub(super) fn cospi(x: Term) -> Term {
    sine_of_half_turns(x, 1)
}

pub(super) fn tanpi(x: Term) -> Term {
    sinpi(x) / cospi(x)
}

/// What rounding lost of `1 + x` is put back by the logarithm's slope.
pub(super) fn log1p(x: Term) -> Term {
    let sum = x + 1.0;
    let lost = ((x - (sum - 1.0)) / sum).unless(!(sum.gt(0.0) & sum.lt(2f64.powi(60))), 0.0);
    (log(sum) + lost).unless(sum.eq(1.0), x)
}

/// Past this, a square hides one beside it.
const HUGE: f64 = (1u64 << 28) as f64;

pub(super) fn asinh(x: Term) -> Term {
    let (a, square) = (x.abs(), x * x);
    let moderate = log1p(a + square / (sqrt(square + 1.0) + 1.0));
    moderate.unless(a.gt(HUGE), log(a) + LN_2).copysign(x)
}

pub(super) fn acosh(x: Term) -> Term {
    let t = x - 1.0;
    log1p(t + sqrt(t.mad(t, t * 2.0))).unless(x.gt(HUGE), log(x) + LN_2).unless(x.lt(1.0), f64::NAN)
}

pub(super) fn atanh(x: Term) -> Term {
    let a = x.abs();
    let size = (log1p(a * 2.0 / (1.0 - a)) * 0.5).unless(a.eq(1.0), f64::INFINITY);
    size.copysign(x).unless(a.gt(1.0), f64::NAN)
}

pub(super) fn cbrt(x: Term) -> Term {
    let estimate = exp2(log2(x.abs()) * (1.0 / 3.0)).copysign(x);
    let root = estimate - (estimate - x / (estimate * estimate)) * (1.0 / 3.0);
    root.unless(x.eq(0.0) | x.is_infinite(), x)
}

pub(super) fn powr<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    long_exp2(long_log2(x) * y).unless(x.is_below_zero(), f64::NAN)
}

pub(super) fn rootn<'f>(x: Term<'f>, n: Term<'f>) -> Term<'f> {
    let (log2, divisor) = (long_log2(x), n.to_float(x));
    let high = log2.high / divisor;
    let size = long_exp2(Pair { high, low: (log2.low - high.product_less(divisor, log2.high)) / divisor });
    size.negate_if(x.is_negative() & n.has(1)).unless(n.eq(0) | x.is_below_zero() & !n.has(1), f64::NAN)
}

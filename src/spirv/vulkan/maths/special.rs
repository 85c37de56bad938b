//! The functions of OpenCL that LLVM has no intrinsic for.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, PI, TAU};

use super::exact::floor;
use crate::lower::maths::exact::sqrt;
use crate::lower::maths::exponential::{exp, exp2, log, log2};
use crate::lower::maths::formula::Term;
use crate::lower::maths::pair::Pair;
use crate::lower::maths::power::{is_whole, long_exp2, long_log2};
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

// The functions below lose as many digits as their results' exponents have. They are accurate for
// `float` operands that are computed on as `double`s.

/// Where `erf` and `erfc` change from the series to the continued fraction.
const ERROR_SPLIT: f64 = 2.5;

/// `erf(x)` for small `|x|`, and `erfc(|x|)` for large.
fn error_functions(x: Term) -> [Term; 2] {
    let (a, bell) = (x.limit(30.0).abs(), exp(-(x * x)) * FRAC_2_SQRT_PI);
    let series = (0..36).scan(0.5, |term, n| {
        *term *= 2.0 / f64::from(2 * n + 1);
        Some(*term)
    });
    let fraction = (1..=20).rev().fold(a, |below, n| a + f64::from(n) * 0.5 / below);
    [bell * x * (a * a).polynomial(&series.collect::<Vec<_>>()), bell * 0.5 / fraction]
}

pub(super) fn erf(x: Term) -> Term {
    let [near, tail] = error_functions(x);
    near.unless(x.abs().gt(ERROR_SPLIT), (1.0 - tail).copysign(x))
}

pub(super) fn erfc(x: Term) -> Term {
    let [near, tail] = error_functions(x);
    (1.0 - near).unless(x.gt(ERROR_SPLIT), tail).unless(x.lt(-ERROR_SPLIT), 2.0 - tail)
}

/// `ln |Γ(x)|` and the sign of `Γ(x)`. Stirling's series is taken ten steps up, and a negative
/// operand is reflected.
pub(super) fn lgamma(x: Term) -> [Term; 2] {
    const BERNOULLI_TERMS: [f64; 6] =
        [1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0, -691.0 / 360_360.0];
    let a = x.abs();
    let is_small = a.lt(10.0);
    let (z, steps) =
        (a.unless(is_small, a + 10.0), (1..10).fold(a, |product, k| product * (a + f64::from(k))));
    let series = (1.0 / (z * z)).polynomial(&BERNOULLI_TERMS) / z;
    let positive = (z - 0.5) * log(z) - z + TAU.ln() / 2.0 + series - log(steps.unless(!is_small, 1.0));
    let sine = sinpi(x);
    let size = positive.unless(x.lt(0.0), PI.ln() - log((x * sine).abs()) - positive);
    let size = size.unless(x.eq(1.0) | x.eq(2.0), 0.0).unless(x.is_infinite(), f64::INFINITY);
    let sign = x.like(1.0).negate_if(x.is_negative() & sine.lt(0.0) | x.eq(0.0) & x.is_negative());
    [size, sign.unless(x.lt(0.0) & is_whole(x), 0.0).to_word()]
}

pub(super) fn tgamma(x: Term) -> Term {
    let [size, sign] = lgamma(x);
    exp(size).negate_if(sign.lt(0)).unless(sign.eq(0), f64::NAN)
}

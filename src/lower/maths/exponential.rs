//! Exponentials, logarithms and the hyperbolic functions.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LN_10, LOG2_E, LOG10_2, LOG10_E};

use super::exact::{frexp, scale};
use super::formula::Term;
use super::series::{Long, factorial};

const LONG_LN_2: Long = Long([LN_2, 2.319_046_813_846_299_6e-17, 5.707_708_438_416_212e-34]);
const LONG_LOG10_2: Long = Long([LOG10_2, -2.803_728_127_785_170_4e-18, 5.471_948_402_314_639e-35]);

/// Enough digits for any exponent.
const EXPONENT_DIGITS: i64 = 12;

/// The square of `(m - 1) / (m + 1)`, for `m` up to √2.
pub(super) const LARGEST_RATIO_SQUARED: f64 = 0.0295;

/// An exponent so large that 2 to its power overflows, and to its negative vanishes.
pub(super) fn vanishing_exponent(model: Term) -> f64 {
    (model.format().bias + model.format().fraction + 4) as f64
}

/// `e^r - 1`, for `|r|` up to half of ln 2.
pub(super) fn small_expm1(r: Term) -> Term {
    (r * r).mad(r.series(-0.35..=0.35, [5, 10], |n| factorial(n + 2).recip()), r)
}

/// The `i32` `n` for which `n × step` is nearest to `x`, and the difference. `step` is the logarithm of 2.
fn reduce(x: Term, step: Long) -> [Term; 2] {
    let x = x.limit(vanishing_exponent(x) * step.0[0]);
    let [n, exponent] = x.nearest_whole(step.0[0].recip());
    [exponent, x.less_multiple(n, EXPONENT_DIGITS, step, 2)]
}

/// `e^x` as `2^n × (1 + p)`.
#[derive(Clone, Copy)]
struct Exponential<'f> {
    n: Term<'f>,
    p: Term<'f>,
}

impl<'f> Exponential<'f> {
    fn of(x: Term<'f>) -> Self {
        let [n, r] = reduce(x, LONG_LN_2);
        Self { n, p: small_expm1(r) }
    }

    /// Overflows no sooner than it must.
    fn half(self) -> Term<'f> {
        scale(self.p + 1.0, self.n - 1)
    }

    fn less_one(self) -> Term<'f> {
        scale(self.p + (1.0 - scale(self.p.like(1.0), -self.n)), self.n)
    }
}

pub(crate) fn exp(x: Term) -> Term {
    let Exponential { n, p } = Exponential::of(x);
    scale(p + 1.0, n)
}

pub(crate) fn exp2(x: Term) -> Term {
    let x = x.limit(vanishing_exponent(x));
    let [n, exponent] = x.nearest_whole(1.0);
    scale(small_expm1((x - n) * LN_2) + 1.0, exponent)
}

pub(super) fn exp10(x: Term) -> Term {
    let [n, r] = reduce(x, LONG_LOG10_2);
    scale(small_expm1(r * LN_10) + 1.0, n)
}

#[cfg(feature = "spirv")]
pub(crate) fn expm1(x: Term) -> Term {
    Exponential::of(x.unless(x.lt(-40.0), -40.0)).less_one().unless(x.eq(0.0), x)
}

/// Past this, `e^-x` is lost beside `e^x`.
const ONE_SIDED: f64 = 20.0;

pub(super) fn sinh(x: Term) -> Term {
    let exponential = Exponential::of(x.abs());
    let t = exponential.less_one();
    ((t + t / (t + 1.0)) * 0.5).unless(x.abs().gt(ONE_SIDED), exponential.half()).copysign(x)
}

pub(super) fn cosh(x: Term) -> Term {
    let half = Exponential::of(x.abs()).half();
    (half + x.like(0.25).over(half)).unless(x.abs().gt(ONE_SIDED), half)
}

pub(super) fn tanh(x: Term) -> Term {
    let t = Exponential::of(x.abs() * 2.0).less_one();
    (t / (t + 2.0)).unless(x.abs().gt(ONE_SIDED), 1.0).copysign(x)
}

/// Splits `x` as `2^e × (1 + f)` with the least `f`. Gives [`frexp`]'s digits, `e` as a float, and `f`.
pub(super) fn near_one(x: Term) -> [Term; 3] {
    let [digits, exponent] = frexp(x);
    let is_low = digits.lt(FRAC_1_SQRT_2);
    [digits, exponent.unless(is_low, exponent - 1).to_float(x), digits.unless(is_low, digits * 2.0) - 1.0]
}

/// `combine(e, ln(1 + f))`, or the special result.
fn logarithm<'f>(x: Term<'f>, combine: impl FnOnce(Term<'f>, Term<'f>) -> Term<'f>) -> Term<'f> {
    let [digits, e, f] = near_one(x);
    // ln(1 + f) is 2 atanh(s). Written so, the division's error reaches only the smaller term.
    let s = f.over(f + 2.0);
    let series = (s * s).series(0.0..=LARGEST_RATIO_SQUARED, [3, 7], |n| 2.0 / f64::from(2 * n + 3));
    combine(e, s.mad((s * s).mad(series, -f), f))
        .unless(digits.lt(0.0), f64::NAN)
        .unless(digits.eq(0.0), f64::NEG_INFINITY)
        .unless(x.eq(f64::INFINITY), x)
}

/// `e × constant + small`, from the smallest term up.
fn add_multiple<'f>(small: Term<'f>, e: Term<'f>, constant: Long) -> Term<'f> {
    let [high, low] = constant.halves(e.format().fraction + 1 - EXPONENT_DIGITS);
    e.mad(high, e.mad(low, small))
}

pub(crate) fn log(x: Term) -> Term {
    logarithm(x, |e, ln| add_multiple(ln, e, LONG_LN_2))
}

pub(crate) fn log2(x: Term) -> Term {
    logarithm(x, |e, ln| ln.mad(LOG2_E - 1.5, ln * 0.5) + ln + e)
}

pub(super) fn log10(x: Term) -> Term {
    logarithm(x, |e, ln| add_multiple(ln.mad(LOG10_E - 0.5, ln * 0.5), e, LONG_LOG10_2))
}

//! Exponentials, logarithms, and the functions made of them. Series are Taylor's, cut where the
//! next term is lost in rounding.

use std::f64::consts::{FRAC_2_SQRT_PI, LN_2, LN_10, LOG2_10, LOG2_E, LOG10_E, PI, SQRT_2, TAU};

use super::exact::{frexp, scale, sqrt};
use super::formula::Term;
use super::trigonometric::sinpi;

/// Constants, as their first 128 binary digits after the point.
const LN_2_DIGITS: u128 = 0xb172_17f7_d1cf_79ab_c9e3_b398_03f2_f6af;
const LOG10_2_DIGITS: u128 = 0x4d10_4d42_7de7_fbcc_47c4_acd6_05be_48bc;

/// The largest four pieces of a constant, each of `length` digits. A product of a piece with a
/// small whole number is exact.
pub(super) fn pieces(digits: u128, length: i64) -> impl DoubleEndedIterator<Item = f64> {
    let after = move |count: i64| digits & u128::MAX.checked_shr((count * length) as u32).unwrap_or(0);
    (0..4)
        .map(move |index| (after(index) - after(index + 1)) as f64 * 2f64.powi(-128))
        .filter(|&piece| piece > 0.0)
}

/// The pieces of a constant that any exponent can multiply.
fn exponent_pieces(x: Term, digits: u128) -> impl DoubleEndedIterator<Item = f64> + use<> {
    pieces(digits, x.format().fraction - 11)
}

pub(super) fn factorial(n: i32) -> f64 {
    (1..=n).map(f64::from).product()
}

/// `e^r - 1`, for `|r|` up to half of ln 2.
fn small_expm1(r: Term) -> Term {
    (r * r).mad(r.polynomial((2..=r.format().pick(7, 13)).map(|n| factorial(n).recip())), r)
}

/// An exponent `n` and `x - n × step`, for the nearest `n`. `x` is first brought to where any
/// result has overflowed or vanished.
fn reduce(x: Term, inverse_step: f64, step: impl Iterator<Item = f64>) -> [Term; 2] {
    let format = x.format();
    let x = x.limit((format.bias + format.fraction + 4) as f64 / inverse_step);
    let n = (x * inverse_step).rint();
    [n.unless(n.is_nan(), 0.0).to_word(), step.fold(x, |rest, piece| n.mad(-piece, rest))]
}

pub(super) fn exp(x: Term) -> Term {
    let [n, r] = reduce(x, LOG2_E, exponent_pieces(x, LN_2_DIGITS).take(3));
    scale(small_expm1(r) + 1.0, n)
}

pub(super) fn exp2(x: Term) -> Term {
    let [n, r] = reduce(x, 1.0, [1.0].into_iter());
    scale(small_expm1(r * LN_2) + 1.0, n)
}

pub(super) fn exp10(x: Term) -> Term {
    let [n, r] = reduce(x, LOG2_10, exponent_pieces(x, LOG10_2_DIGITS).take(3));
    scale(small_expm1(r * LN_10) + 1.0, n)
}

pub(super) fn expm1(x: Term) -> Term {
    let [n, r] = reduce(x.unless(x.lt(-40.0), -40.0), LOG2_E, exponent_pieces(x, LN_2_DIGITS).take(3));
    scale(small_expm1(r) + (1.0 - scale(x.like(1.0), -n)), n).unless(x.eq(0.0), x)
}

/// Splits `x` as `2^e × m` with `m` near one, and gives `combine(e, ln m)` or the special result.
fn logarithm<'f>(x: Term<'f>, combine: impl FnOnce(Term<'f>, Term<'f>) -> Term<'f>) -> Term<'f> {
    let [digits, exponent] = frexp(x);
    let is_low = digits.lt(SQRT_2 / 2.0);
    let f = digits.unless(is_low, digits * 2.0) - 1.0;
    // ln(1 + f) is 2 atanh(s). Written so, the division's error reaches only the smaller term.
    let s = f / (f + 2.0);
    let tail = s * s * (s * s).polynomial((1..=x.format().pick(4, 10)).map(|k| 2.0 / f64::from(2 * k + 1)));
    let result = combine(exponent.unless(is_low, exponent - 1).to_float(x), s.mad(tail - f, f));
    result
        .unless(digits.lt(0.0), f64::NAN)
        .unless(digits.eq(0.0), f64::NEG_INFINITY)
        .unless(x.eq(f64::INFINITY), x)
}

/// `e × constant + small`, from the smallest term up.
fn add_multiple<'f>(small: Term<'f>, e: Term<'f>, digits: u128) -> Term<'f> {
    let high = exponent_pieces(e, digits).next().expect("a constant has digits");
    e.mad(high, e.mad(exponent_pieces(e, digits).skip(1).sum::<f64>(), small))
}

pub(super) fn log(x: Term) -> Term {
    logarithm(x, |e, ln| add_multiple(ln, e, LN_2_DIGITS))
}

pub(super) fn log2(x: Term) -> Term {
    logarithm(x, |e, ln| ln.mad(LOG2_E - 1.5, ln * 0.5) + ln + e)
}

pub(super) fn log10(x: Term) -> Term {
    logarithm(x, |e, ln| add_multiple(ln.mad(LOG10_E - 0.5, ln * 0.5), e, LOG10_2_DIGITS))
}

/// What rounding lost of `1 + x` is put back by the logarithm's slope.
pub(super) fn log1p(x: Term) -> Term {
    let sum = x + 1.0;
    let lost = ((x - (sum - 1.0)) / sum).unless(!(sum.gt(0.0) & sum.lt(2f64.powi(60))), 0.0);
    (log(sum) + lost).unless(sum.eq(1.0), x)
}

/// `e^x / 2`, which overflows no sooner than it must.
fn half_exp(x: Term) -> Term {
    let [n, r] = reduce(x, LOG2_E, exponent_pieces(x, LN_2_DIGITS).take(3));
    scale(small_expm1(r) + 1.0, n - 1)
}

pub(super) fn sinh(x: Term) -> Term {
    let t = expm1(x.abs());
    ((t + t / (t + 1.0)) * 0.5).unless(x.abs().gt(20.0), half_exp(x.abs())).copysign(x)
}

pub(super) fn cosh(x: Term) -> Term {
    let half = half_exp(x.abs());
    (half + 0.25 / half).unless(x.abs().gt(20.0), half)
}

pub(super) fn tanh(x: Term) -> Term {
    let t = expm1(x.limit(20.0).abs() * 2.0);
    (t / (t + 2.0)).copysign(x)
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

// The functions below lose as many digits as their results' exponents have. They are accurate for
// `float` operands that are computed on as `double`s.

fn is_whole(x: Term) -> Term {
    x.trunc().eq(x)
}

fn is_odd(x: Term) -> Term {
    is_whole(x) & !is_whole(x * 0.5)
}

pub(super) fn pow<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    let size = exp2(y * log2(x.abs())).unless(x.abs().eq(1.0) & y.is_infinite(), 1.0);
    let is_complex = x.lt(0.0) & x.is_finite() & !is_whole(y);
    size.negate_if(x.is_negative() & is_odd(y))
        .unless(is_complex, f64::NAN)
        .unless(x.eq(1.0) | y.eq(0.0), 1.0)
}

pub(super) fn powr<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    exp2(y * log2(x))
}

pub(super) fn rootn<'f>(x: Term<'f>, n: Term<'f>) -> Term<'f> {
    let size = exp2(log2(x.abs()) / n.to_float(x));
    size.negate_if(x.is_negative() & n.has(1)).unless(n.eq(0) | x.lt(0.0) & !n.has(1), f64::NAN)
}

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
    [bell * x * (a * a).polynomial(series), bell * 0.5 / fraction]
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
    let series = (1.0 / (z * z)).polynomial(BERNOULLI_TERMS.into_iter()) / z;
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

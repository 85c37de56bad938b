//! Powers, as `2^(y × log2 |x|)`. The whole part of that exponent costs the result as many digits as it
//! has, so it is computed as a [`Pair`].

use std::f64::consts::{LN_2, LOG2_E};

use super::Primitives;
use super::exact::scale;
use super::exponential::{LARGEST_RATIO_SQUARED, near_one, small_expm1, vanishing_exponent};
use super::formula::Term;
use super::pair::Pair;
use super::series::Long;
use crate::mir::{FloatKind, Op};

pub(crate) const LONG_LOG2_E: Long =
    Long([LOG2_E, 2.035_527_374_093_103_3e-17, -1.061_465_995_611_725_8e-33]);
const TWO_THIRDS: Long = Long([2.0 / 3.0, 3.700_743_415_417_188e-17, 2.054_325_274_013_051_5e-33]);

/// `log2 |x|`, from `ln(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …` where `s = f / (2 + f)`.
pub(crate) fn long_log2(x: Term) -> Pair {
    let [digits, exponent, f] = near_one(x.abs());
    let inverse = x.like(1.0).over(f + 2.0);
    let high = f * inverse;
    let s = Pair { high, low: f.product_less(high, high.mad(-2.0, f)) * -inverse };
    let square = s * s;
    let higher = square.high.series(0.0..=LARGEST_RATIO_SQUARED, [3, 7], |n| 2.0 / f64::from(2 * n + 5));
    let factor = (Pair::constant(x, TWO_THIRDS).plus(square.high * higher) * square).added_to(x.like(2.0));
    let Pair { high, low } = (s * factor * Pair::constant(x, LONG_LOG2_E)).added_to(exponent);
    Pair { high: high.unless(digits.eq(0.0), f64::NEG_INFINITY).unless(x.is_infinite(), f64::INFINITY), low }
}

/// `2^exponent`. Where the high part is far out of range, the low one may be anything.
pub(crate) fn long_exp2(Pair { high, low }: Pair) -> Term {
    let bound = vanishing_exponent(high);
    let n = high.max(-bound).min(bound).rint();
    let fraction = (high - n + low).unless(high.abs().gt(bound), 0.0);
    let power = if high.target_has(Primitives::FLOAT_EXP2) && high.format().kind == FloatKind::Single {
        fraction.rough(Op::FExp2)
    } else {
        small_expm1(fraction * LN_2) + 1.0
    };
    scale(power, n.to_word())
}

pub(crate) fn is_whole(x: Term) -> Term {
    x.trunc().eq(x)
}

pub(super) fn pow<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    with_special_cases(long_exp2(long_log2(x) * y), x, y)
}

/// C's `pow`, given `2^(y × log2 |x|)`.
pub(crate) fn with_special_cases<'f>(size: Term<'f>, x: Term<'f>, y: Term<'f>) -> Term<'f> {
    let size = size.unless(x.abs().eq(1.0) | y.eq(0.0), 1.0);
    let is_odd = is_whole(y) & !is_whole(y * 0.5);
    let is_complex = x.is_below_zero() & x.is_finite() & !is_whole(y);
    size.copysign(x.unless(!is_odd, 1.0)).unless(is_complex, f64::NAN)
}

/// `x` to the power of an `i32`, of which a `float` would lose the last digits.
pub(super) fn pown<'f>(x: Term<'f>, n: Term<'f>) -> Term<'f> {
    let y = Pair::sum((n & -0x100).to_float(x), (n & 0xff).to_float(x));
    long_exp2(long_log2(x) * y).copysign(x.unless(!n.has(1), 1.0)).unless(n.eq(0), 1.0)
}

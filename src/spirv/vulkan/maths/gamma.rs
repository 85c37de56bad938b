//! The gamma function and the error function, each in the precision of its operand.

use std::f64::consts::{FRAC_2_SQRT_PI, LOG2_E, PI, TAU};

use super::special::sinpi;
use crate::lower::maths::exponential::{exp, log};
use crate::lower::maths::formula::Term;
use crate::lower::maths::pair::Pair;
use crate::lower::maths::power::{LONG_LOG2_E, is_whole, long_exp2, long_log2};
use crate::lower::maths::series::{alternating, factorial};

/// Below this size the error function comes from its series, and above it from its tail.
const TAIL_START: f64 = 0.75;

/// `(1 + 2x) exp(x²) erfc(x)` as polynomials in `(x - 3) / (x + 3)`. They interpolate it at Chebyshev's
/// nodes, from `TAIL_START` to where `erfc` vanishes: 10.5 for a `float` and 27.5 for a `double`.
#[rustfmt::skip]
const SCALED_TAILS: [&[f64]; 2] = [
    &[
        1.253_008_06, -0.135_621_099, -0.047_562_159_1, 0.129_644_72, -0.119_276_804, 0.068_315_019_1,
        -0.023_744_783, 0.002_485_112_5, 0.001_801_765_99, -0.000_658_708_72,
    ],
    &[
        1.253_008_058_269_729_6, -0.135_621_106_124_581_2, -0.047_562_294_353_451_3,
        0.129_645_158_702_763_02, -0.119_273_663_415_264_46, 0.068_308_027_343_886_02,
        -0.023_770_514_919_973_142, 0.002_529_391_817_994_390_7, 0.001_888_690_378_645_774_2,
        -0.000_779_832_298_041_504_7, -0.000_105_159_958_165_701_84, 0.000_125_099_583_973_631_67,
        4.950_238_637_529_622_5e-06, -2.010_192_171_437_052_4e-05, -7.335_313_654_292_423e-07,
        3.477_460_989_984_581e-06, 3.590_565_827_969_711_6e-07, -6.280_907_934_133_754e-07,
        -1.390_927_441_654_908_7e-07, 1.160_073_693_069_895e-07, 3.200_639_678_067_364e-08,
        -2.006_883_812_755_215e-08,
    ],
];

fn small_erf(x: Term) -> Term {
    let coefficient = |n| FRAC_2_SQRT_PI * alternating(n) / (factorial(n) * f64::from(2 * n + 1));
    x * (x * x).series(0.0..=TAIL_START * TAIL_START, [6, 11], coefficient)
}

/// `erfc(|x|)`, from `TAIL_START` on.
fn tail(x: Term) -> Term {
    let a = x.limit(x.format().pick(10.5, 27.5)).abs();
    let scaled = (a - 3.0).over(a + 3.0).polynomial(x.format().pick(SCALED_TAILS[0], SCALED_TAILS[1]));
    let square = Pair::product(a, a);
    scaled.mad(-square.low, scaled).over(a.mad(2.0, 1.0)) * exp(-square.high)
}

pub(super) fn erf(x: Term) -> Term {
    small_erf(x).unless(x.abs().gt(TAIL_START), (1.0 - tail(x)).copysign(x))
}

pub(super) fn erfc(x: Term) -> Term {
    let tail = tail(x);
    (1.0 - small_erf(x)).unless(x.gt(TAIL_START), tail).unless(x.lt(-TAIL_START), 2.0 - tail)
}

/// Stirling's series is taken from here on, and a smaller operand steps up by as much.
const STEPS: i32 = 10;

/// `Γ(a)` for a positive `a`, as `2^exponent / divisor`.
fn stirling(a: Term) -> (Pair, Term) {
    const BERNOULLI_TERMS: [f64; 7] = [
        1.0 / 12.0,
        -1.0 / 360.0,
        1.0 / 1260.0,
        -1.0 / 1680.0,
        1.0 / 1188.0,
        -691.0 / 360_360.0,
        1.0 / 156.0,
    ];
    let is_small = a.lt(f64::from(STEPS));
    let stepped = |k: i32| Pair::sum(a.max(f64::from(k)), a.min(f64::from(k)));
    let steps = (2..STEPS).fold(stepped(1), |product, k| product * stepped(k));
    let divisor = ((steps.high + steps.low) * a).unless(!is_small, 1.0);

    let Pair { high: z, low } = Pair::sum(a.like(0.0).unless(is_small, f64::from(STEPS)), a);
    let (log2, inverse) = (long_log2(z), a.like(1.0).over(z));
    let series = (inverse * inverse).polynomial(&BERNOULLI_TERMS[..a.format().pick(3, 7)]) * inverse;
    // What rounding took from `z` comes back by the slope of `log2 Γ`.
    let rest = series.mad(LOG2_E, TAU.log2() / 2.0) + low * inverse.mad(-LOG2_E / 2.0, log2.high);
    let linear = Pair::constant(a, LONG_LOG2_E) * -z;
    ((log2 * (z - 0.5)).plus(linear.high).plus(linear.low + rest), divisor)
}

/// The sign of `Γ(x)` as 1 or -1, or 0 at a pole below zero.
fn sign<'f>(x: Term<'f>, sine: Term<'f>) -> Term<'f> {
    let is_negative = x.is_negative() & (sine.lt(0.0) | x.eq(0.0));
    x.like(1.0).negate_if(is_negative).unless(x.lt(0.0) & is_whole(x), 0.0).to_word()
}

/// `ln |Γ(x)|` and the sign of `Γ(x)`. A negative operand is reflected.
pub(super) fn lgamma(x: Term) -> [Term; 2] {
    let (a, sine) = (x.abs(), sinpi(x));
    let (exponent, divisor) = stirling(a);
    let below = long_log2(divisor);
    let moderate = (exponent.high - below.high + (exponent.low - below.low)) * std::f64::consts::LN_2;
    let positive = moderate.unless(a.gt(2f64.powi(60)), a * (log(a) - 1.0));
    let size = positive.unless(x.lt(-(0.5f64.powi(60))), PI.ln() - log(sine.abs()) - log(a) - positive);
    let is_pole = x.le(0.0) & is_whole(x) | x.is_infinite();
    [size.unless(x.eq(1.0) | x.eq(2.0), 0.0).unless(is_pole, f64::INFINITY), sign(x, sine)]
}

pub(super) fn tgamma(x: Term) -> Term {
    /// Keeps a power in range whose quotient is.
    const HEADROOM: i32 = 64;
    let (a, sine) = (x.limit(256.0).abs(), sinpi(x));
    let (exponent, divisor) = stirling(a);
    let lowered = exponent.plus(a.like(0.0).unless(x.lt(-30.0), -f64::from(HEADROOM)));
    let power = long_exp2(Pair::sum(lowered.high, lowered.low));
    let reflected = (divisor.over_any(a) * PI).over_any(power).over_any(sine.abs());
    let size = power
        .over_any(divisor)
        .unless(x.lt(0.0), reflected.unless(x.lt(-30.0), reflected * 0.5f64.powi(HEADROOM)));
    let sign = sign(x, sine);
    size.negate_if(sign.lt(0)).unless(sign.eq(0) | x.is_nan(), f64::NAN)
}

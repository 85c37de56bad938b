//! Sines, tangents and their inverses.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::exact::{integer_digits, sqrt};
use super::exponential::{factorial, pieces};
use super::formula::Term;
use crate::mir::{Op, Type};

/// The first 128 binary digits of π/4.
const QUARTER_PI_DIGITS: u128 = 0xc90f_daa2_2168_c234_c4c6_628b_80dc_1cd1;

/// The binary digits of 2/π, from 64 places before the point to past the largest `double`'s.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0, 0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_6bab,
];

/// An angle as a number of right angles, of which only the two low bits count, and a rest of at
/// most half of one.
type Reduced<'f> = [Term<'f>; 2];

/// Reduces an angle that is not negative.
fn reduce(x: Term) -> Reduced {
    const SMALL: f64 = 256.0;
    let n = (x.min(SMALL) * FRAC_2_PI).rint();
    let rest =
        pieces(QUARTER_PI_DIGITS, x.format().fraction - 7).fold(x, |rest, piece| n.mad(-2.0 * piece, rest));
    let rest = rest.unless(x.is_infinite(), f64::NAN);
    (x.gt(SMALL) & x.is_finite()).when([n.to_word(), rest], || reduce_large(x))
}

/// Payne and Hanek's way: of `x × 2/π`, the digits of 2/π before a window only add whole turns,
/// and those after it are too small to matter.
fn reduce_large(x: Term) -> Reduced {
    let ([digits, exponent], (limbs, table)) = (integer_digits(x), x.format().pick((2, 5), (3, 20)));
    let (width, start) = (64 * limbs, exponent + (64 - 2));
    let wide = Type::Int(width as u16);
    let table = Term::gather(TWO_OVER_PI[..table].iter().map(|&limb| digits.like(limb as i64)));
    let shift = (start & 63).to(Op::ZExt, Type::I64);
    let limb = |index: i64| {
        let [high, low] = [0, 1].map(|next| table.lane((start >> 6) + (index + next)));
        high.apply(Op::FShl, &[low, shift]).to(Op::ZExt, wide)
    };
    let window = (1..limbs).fold(limb(0), |window, index| window << 64 | limb(index));
    let product = window * digits.to(Op::ZExt, wide);
    let part = |below: i64| (product << 2 >> (width - below)).to(Op::ZExt, Type::I64);
    // The fraction is read as signed, so a count is rounded up where that is negative.
    let count = (product >> (width - 2)).to(Op::ZExt, Type::I32) + part(64).lt(0).to(Op::ZExt, Type::I32);
    let fraction = (part(128) >> 11).to_float(x).mad(2f64.powi(-53), part(64).to_float(x));
    [count, fraction * (FRAC_PI_2 * 2f64.powi(-64))]
}

/// Reduces π times a number that is not negative.
fn reduce_half_turns(x: Term) -> Reduced {
    let within_turn = x - (x * 0.5).floor() * 2.0;
    let n = (within_turn * 2.0).rint();
    [n.unless(n.is_nan(), 0.0).to_word(), (within_turn - n * 0.5) * PI]
}

/// The sine and the cosine of an angle of at most π/4.
fn small_sin_cos(r: Term) -> [Term; 2] {
    let square = r * r;
    let series = |first: i32| {
        let terms = 0..r.format().pick(4, 8);
        square.polynomial(terms.map(|k| (-1f64).powi(k) / factorial(first + 2 * k)))
    };
    [(square * -r).mad(series(3), r), square.mad(square.mad(series(4), -0.5), 1.0)]
}

fn sine_of([count, rest]: Reduced) -> Term {
    let [sine, cosine] = small_sin_cos(rest);
    sine.unless(count.has(1), cosine).negate_if(count.has(2))
}

fn cosine_of([count, rest]: Reduced) -> Term {
    sine_of([count + 1, rest])
}

pub(super) fn sin(x: Term) -> Term {
    sine_of(reduce(x.abs())).negate_if(x.is_negative())
}

pub(super) fn cos(x: Term) -> Term {
    cosine_of(reduce(x.abs()))
}

pub(super) fn tan(x: Term) -> Term {
    let [count, rest] = reduce(x.abs());
    let [sine, cosine] = small_sin_cos(rest);
    (sine.unless(count.has(1), -cosine) / cosine.unless(count.has(1), sine)).negate_if(x.is_negative())
}

// Adding zero makes the zeros of these positive, as OpenCL has them.

pub(super) fn sinpi(x: Term) -> Term {
    (sine_of(reduce_half_turns(x.abs())) + 0.0).negate_if(x.is_negative())
}

pub(super) fn cospi(x: Term) -> Term {
    cosine_of(reduce_half_turns(x.abs())) + 0.0
}

pub(super) fn tanpi(x: Term) -> Term {
    sinpi(x) / cospi(x)
}

pub(super) fn atan2<'f>(y: Term<'f>, x: Term<'f>) -> Term<'f> {
    let is_steep = y.abs().gt(x.abs());
    let (short, long) = (y.abs().unless(is_steep, x.abs()), x.abs().unless(is_steep, y.abs()));
    // A device may take the reciprocal of the largest numbers for zero.
    let shrink = long.like(1.0).unless(long.gt(2f64.powi(100)), 0.25);
    let slope = (short * shrink / (long * shrink)).unless(short.is_infinite(), 1.0).unless(long.eq(0.0), 0.0);
    // Past an eighth of a half turn, measure from the diagonal.
    let is_near_diagonal = slope.gt(SQRT_2 - 1.0);
    let t = slope.unless(is_near_diagonal, (slope - 1.0) / (slope + 1.0));
    let terms = (1..=x.format().pick(9, 20)).map(|k| (-1f64).powi(k) / f64::from(2 * k + 1));
    let angle = (t * t * t).mad((t * t).polynomial(terms), t);
    let angle = angle.unless(is_near_diagonal, angle + FRAC_PI_4);
    let angle = angle.unless(is_steep, FRAC_PI_2 - angle);
    angle.unless(x.is_negative(), PI - angle).copysign(y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}

pub(super) fn atan(x: Term) -> Term {
    atan2(x, x.like(1.0))
}

/// The other short side of a right triangle whose long one is 1.
fn other_side(x: Term) -> Term {
    sqrt((1.0 - x) * (1.0 + x))
}

pub(super) fn asin(x: Term) -> Term {
    atan2(x, other_side(x))
}

pub(super) fn acos(x: Term) -> Term {
    atan2(other_side(x), x)
}

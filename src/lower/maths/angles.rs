//! Reduces an angle of any size to a number of right angles and a rest.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::formula::{Format, Term};
use super::pair::Pair;
use super::series::Long;
use crate::mir::{Op, Type};

const RIGHT_ANGLE: Long = Long([FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33]);

/// The binary digits of 2/π, from 64 places before the point to past the largest `double`'s.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 20] = [
    0, 0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_6bab,
];

/// Below 2 to this power, a few subtractions reduce an angle on every target.
const SMALL_DIGITS: i64 = 8;

/// An `i32` of right angles, of which only the two low bits count, and a rest of about half of one at most.
pub(super) type Reduced<'f> = [Term<'f>; 2];

/// Reduces `|x|`. Large angles are rare, so their code stands behind a branch.
pub(super) fn reduce(x: Term) -> Reduced {
    let size = x.abs();
    let [n, count] = size.nearest_whole(FRAC_2_PI);
    let reduced = [count, size.less_multiple(n, SMALL_DIGITS, RIGHT_ANGLE, 3)];
    let small_digits = if x.fuses() { x.format().pick(20, 30) } else { SMALL_DIGITS };
    let limit = (1u64 << small_digits) as f64;
    if small_digits > x.origin().bias || x.is_surely_below(limit) {
        return reduced;
    }
    size.gt(limit).when(reduced, || reduce_large(x))
}

/// Payne and Hanek's way: of `|x| × 2/π`, the digits of 2/π before a window only add whole turns, and
/// those after it are too small to matter. Long numbers are lists of `i32`s, from the lowest up.
fn reduce_large(x: Term) -> Reduced {
    let Format { kind, fraction, .. } = x.format();
    let (bits, length) = (i64::from(kind.bits()), usize::from(kind.bits() / 32));
    let digits = x.bits() & ((1 << fraction) - 1) | 1 << fraction;
    let digits: Vec<Term> = (0..bits / 32).map(|at| (digits >> (32 * at)).to(Op::ZExt, Type::I32)).collect();
    let product = low_product(&window(x, 3 * length), &digits);
    let [low, high] = [&product[length..2 * length], &product[2 * length..]].map(|words| {
        let words = words.iter().rev().map(|word| word.to(Op::ZExt, Type::Int(kind.bits())));
        words.reduce(|high, low| high << 32 | low).expect("a word")
    });

    // The point stands after two digits. What follows is read as signed, which rounds the count.
    let count = (high + (1 << (bits - 3))) >> (bits - 2);
    let high = high - (count << (bits - 2));
    let rounded = high.to_float(x);
    let dropped = (high - rounded.to(Op::FpToSi, high.ty())).to_float(x);
    let tail = low.to(Op::UiToFp, x.ty()).mad(0.5f64.powi(bits as i32), dropped);
    let right_angle = Pair::constant(x, RIGHT_ANGLE);
    let rest = rounded.mad(right_angle.high, rounded.mad(right_angle.low, tail * right_angle.high));
    [count.to(Op::ZExt, Type::I32), (rest * 0.5f64.powi(bits as i32 - 2)).unless(x.is_infinite(), f64::NAN)]
}

/// `length` words of 2/π, of which the highest digit, times the lowest of `x`, counts two right angles.
/// The table is shifted into place by halves, which needs no memory.
fn window(x: Term, length: usize) -> Vec<Term> {
    let Format { fraction, bias, .. } = x.format();
    let greatest_exponent = SMALL_DIGITS + bias;
    let distance = x.magnitude() >> fraction;
    let distance = (distance.like(greatest_exponent + bias) - distance).to(Op::ZExt, Type::I32);
    let lowest_word = (greatest_exponent - fraction - 2 + 64) as usize + 32 * (length - 1);
    let mut spare = (bias as usize + 1) / 32;
    let mut words: Vec<Term> =
        (0..length + spare).map(|at| distance.like(table_word(lowest_word - 32 * at))).collect();
    while spare > 1 {
        spare /= 2;
        let is_far = distance.has(32 * spare as i64);
        words = words.iter().zip(&words[spare..]).map(|(near, &far)| near.unless(is_far, far)).collect();
    }
    words.windows(2).map(|pair| pair[1].apply(Op::FShr, &[pair[0], distance])).collect()
}

/// The 32 digits of [`TWO_OVER_PI`] that follow the first `skipped`.
fn table_word(skipped: usize) -> i64 {
    let [high, low] = [0, 1].map(|next| u128::from(*TWO_OVER_PI.get(skipped / 64 + next).unwrap_or(&0)));
    ((high << 64 | low) << (skipped % 64) >> 96) as i64
}

/// As many words of the product as `long` has.
fn low_product<'f>(long: &[Term<'f>], short: &[Term<'f>]) -> Vec<Term<'f>> {
    let widen = |word: Term<'f>| word.to(Op::ZExt, Type::I64);
    let mut product = vec![long[0].like(0); long.len()];
    for (place, &digit) in short.iter().enumerate() {
        let mut carry = widen(digit.like(0));
        for (word, &factor) in product[place..].iter_mut().zip(long) {
            let sum = widen(factor) * widen(digit) + widen(*word) + carry;
            (*word, carry) = (sum.to(Op::ZExt, Type::I32), sum >> 32);
        }
    }
    product
}

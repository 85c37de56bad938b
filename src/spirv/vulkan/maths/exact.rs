//! The builtins that take floats apart, and those made of roots.

use crate::lower::maths::exact::{divide_magnitudes, frexp, ldexp, scale, sqrt};
use crate::lower::maths::formula::Term;
use crate::mir::{Flags, Op};

pub(super) fn ilogb(x: Term) -> Term {
    let exponent = frexp(x)[1] - 1;
    exponent.unless(x.magnitude().eq(0), i64::from(i32::MIN)).unless(!x.is_finite(), i64::from(i32::MAX))
}

pub(super) fn logb(x: Term) -> Term {
    ilogb(x).to_float(x).unless(x.magnitude().eq(0), f64::NEG_INFINITY).unless(!x.is_finite(), x.abs())
}

pub(super) fn nextafter<'f>(x: Term<'f>, toward: Term<'f>) -> Term<'f> {
    // Integers in the order of the floats, with both zeros at zero.
    let rank = |x: Term<'f>| x.magnitude().negate_if(x.is_negative());
    let (from, to) = (rank(x), rank(toward));
    let next = (from + 1).unless(from.gt(to), from - 1);
    let stepped = next.negate_if(next.lt(0)).as_float(x);
    let stepped = stepped.copysign(x.unless(from.eq(0), toward));
    stepped.unless(from.eq(to), toward).unless(x.is_nan() | toward.is_nan(), f64::NAN)
}

/// From 2^fraction up every float is whole, so adding that much rounds.
pub(super) fn rint(x: Term) -> Term {
    let all_whole = 2f64.powi(x.format().fraction as i32);
    (x.abs() + all_whole - all_whole).copysign(x).unless(x.abs().ge(all_whole), x)
}

pub(super) fn floor(x: Term) -> Term {
    x.apply(Op::FFloor, &[])
}

/// The fraction and the floor.
pub(super) fn fract(x: Term) -> [Term; 2] {
    let below_one = 1.0 - 0.5f64.powi(x.format().fraction as i32 + 1);
    let fraction = (x - floor(x)).min(below_one).unless(x.is_infinite() | x.eq(0.0), x.like(0.0).copysign(x));
    [fraction.unless(x.is_nan(), x), floor(x)]
}

/// The fraction and the whole part, both with the sign of `x`.
pub(super) fn modf(x: Term) -> [Term; 2] {
    [(x - x.trunc()).unless(x.is_infinite(), 0.0).copysign(x), x.trunc()]
}

/// The remainder from the nearest quotient, and that quotient's sign and low seven bits.
pub(super) fn remquo<'f>(x: Term<'f>, y: Term<'f>) -> [Term<'f>; 2] {
    let [rest, quotient] = divide_magnitudes(x, y);
    let beyond = y.abs() - rest;
    let goes_up = rest.gt(beyond) | rest.eq(beyond) & quotient.has(1);
    let quotient = quotient.unless(goes_up, quotient + 1) & 0x7f;
    [
        rest.unless(goes_up, -beyond).negate_if(x.is_negative()),
        quotient.negate_if(x.is_negative() ^ y.is_negative()),
    ]
}

/// One Newton step on the device's reciprocal root.
pub(super) fn rsqrt(x: Term) -> Term {
    let root = sqrt(x);
    let estimate = 1.0 / root;
    (estimate + estimate * (1.0 - estimate * root)).unless(root.eq(0.0) | root.is_infinite(), estimate)
}

/// The length of a vector, without overflow on the way.
pub(super) fn length<'f>(parts: &[Term<'f>]) -> Term<'f> {
    let (scaled, exponent) = scale_together(parts);
    let any_infinite = parts.iter().map(|part| part.is_infinite()).reduce(|a, b| a | b).expect("a part");
    ldexp(sqrt(sum_of_squares(&scaled)), exponent).unless(any_infinite, f64::INFINITY)
}

/// An infinite part counts as one, beside which the finite ones vanish.
pub(super) fn normalize<'f>(parts: &[Term<'f>]) -> Term<'f> {
    let any_infinite = parts.iter().map(|part| part.is_infinite()).reduce(|a, b| a | b).expect("a part");
    let tame = |&part: &Term<'f>| {
        part.unless(any_infinite, (part * 0.0).unless(part.is_infinite(), part.like(1.0).copysign(part)))
    };
    let (scaled, _) = scale_together(&parts.iter().map(tame).collect::<Vec<_>>());
    let squares = sum_of_squares(&scaled);
    let factor = rsqrt(squares).unless(squares.eq(0.0), 1.0);
    Term::gather(scaled.into_iter().map(|part| part * factor))
}

pub(super) fn sum_of_squares<'f>(parts: &[Term<'f>]) -> Term<'f> {
    parts[1..].iter().fold(parts[0] * parts[0], |sum, &part| part.mad(part, sum))
}

/// Divides by the power of two that brings the largest part near one, whose exponent is returned.
fn scale_together<'f>(parts: &[Term<'f>]) -> (Vec<Term<'f>>, Term<'f>) {
    let largest = parts.iter().map(|part| part.abs()).reduce(Term::max).expect("a part");
    let exponent = frexp(largest)[1];
    (parts.iter().map(|&part| scale(part, -exponent)).collect(), exponent)
}

/// Rounds to a whole number by `op`. The device is trusted only with finite numbers, and not with the sign of a zero.
pub(super) fn round(op: Op, x: Term) -> Term {
    let format = x.format();
    let whole = x.build(|b| b.with(Flags::NNAN | Flags::NINF | Flags::NSZ).unary(op, x.value));
    whole.copysign(x).unless(x.magnitude().ge((format.bias + format.fraction) << format.fraction), x)
}

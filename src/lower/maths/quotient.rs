//! Correctly rounded quotients and roots, for a device whose own are loose.
//!
//! The device's result in `float` is only a guess. What it misses is worked out exactly, in integers as wide as the
//! type: the terms overflow, but their difference is small. Denormals never meet a float operation, so it does not
//! matter whether the device flushes them.

use super::exact::frexp_of_bits;
use super::formula::{Format, Term};
use crate::mir::{FloatKind, Op, Type};

/// `fraction` × 2^`places`, rounded towards zero, as an integer of the float's width.
fn digits(fraction: Term, places: i64) -> Term {
    (fraction * 2f64.powi(places as i32)).to(Op::FpToSi, fraction.bits().ty())
}

/// The integer nearest to `missed` × `factor`, which is small.
fn nearest<'f>(missed: Term<'f>, factor: Term<'f>) -> Term<'f> {
    (missed.to_float(factor) * factor).nearest_whole(1.0)[1].to(Op::SExt, missed.ty())
}

/// Improves a guess of `float`'s accuracy to a few ulp of the type of `x`. Each `step` of Newton's doubles its digits.
fn refine<'f>(
    x: Term<'f>,
    guess: impl Fn(Term<'f>) -> Term<'f>,
    step: impl Fn(Term<'f>) -> Term<'f>,
) -> Term<'f> {
    if x.format().kind == FloatKind::Single {
        return guess(x);
    }
    step(step(guess(x.to(Op::FpTrunc, Type::F32)).to(Op::FpExt, x.ty())))
}

pub(crate) fn divide<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    let Format { fraction, bias, infinity, .. } = x.format();
    let ([a, x_exponent], [b, y_exponent]) = (frexp_of_bits(x), frexp_of_bits(y));
    let (a, b) = (a.magnitude().as_float(x), b.magnitude().as_float(x));
    let is_less = a.lt(b);
    let a = a.unless(is_less, a * 2.0);
    let inverse = refine(b, |b| b.like(1.0).over(b), |inverse| inverse * (2.0 - b * inverse));

    // The quotient is from one up to two, and gets two more digits than the result.
    let (dividend, divisor) = (digits(a, fraction + 1), digits(b, fraction + 1));
    let guess = digits(a * inverse, fraction + 2);
    let missed = (dividend << (fraction + 2)) - guess * divisor;
    let step = nearest(missed, inverse * 0.5f64.powi(fraction as i32 + 1));
    let rest = missed - step * divisor;
    let whole = |flag: Term<'f>| flag.to(Op::ZExt, rest.ty());
    let quotient = (guess + step - whole(rest.lt(0))) | whole(rest.ne(0));

    let exponent = (x_exponent - y_exponent + bias).to(Op::SExt, rest.ty()) - whole(is_less);
    let dropped = (exponent.like(3) - exponent).max(2).min(fraction + 4);
    let below_half = (exponent.like(1) << (dropped - 1)) - 1;
    let rounded = (quotient + below_half + (quotient >> dropped & 1)) >> dropped;
    let finite = (((exponent - 1).max(0) << fraction) + rounded).unless(exponent.gt(2 * bias), infinity);

    let (x_size, y_size) = (x.magnitude(), y.magnitude());
    let (is_zero, is_infinite) = (x_size.eq(0) | y_size.eq(infinity), x_size.eq(infinity) | y_size.eq(0));
    let is_nan = is_zero & is_infinite | x_size.max(y_size).gt(infinity);
    let size = finite
        .unless(is_zero, 0)
        .unless(is_infinite, infinity)
        .unless(is_nan, infinity | 1 << (fraction - 1));
    size.as_float(x).times_sign_of(x.bits() ^ y.bits())
}

pub(crate) fn root(x: Term) -> Term {
    let Format { fraction, bias, infinity, .. } = x.format();
    let [half, exponent] = frexp_of_bits(x);
    // From one up to four, so that an even power of two is left over.
    let square = (half * 4.0).unless(exponent.has(1), half * 2.0);
    let inverse = refine(
        square,
        |square| square.like(1.0).over(square.rough(Op::FSqrt)),
        |inverse| inverse * (1.5 - square * inverse * inverse * 0.5),
    );

    // The root gets one more digit than the result. It is never a tie.
    let wanted = digits(square, fraction) << (fraction + 2);
    let guess = digits(square * inverse, fraction + 1);
    let near = guess + nearest(wanted - guess * guess, inverse * 0.5f64.powi(fraction as i32 + 2));
    let rounded = (near + (wanted - near * near).ge(0).to(Op::ZExt, near.ty())) >> 1;

    let exponent = (exponent - 1).apply(Op::AShr, &[exponent.like(1)]) + (bias - 1);
    let (bits, nan) = (x.bits(), infinity | 1 << (fraction - 1));
    let finite = (exponent.to(Op::ZExt, bits.ty()) << fraction) + rounded;
    let is_its_own = x.magnitude().eq(0) | bits.eq(infinity);
    finite.unless(bits.lt(0) | bits.gt(infinity), nan).unless(is_its_own, bits).as_float(x)
}

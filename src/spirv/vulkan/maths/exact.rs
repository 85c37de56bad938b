//! Functions whose results are exact or correctly rounded, and the roots.

use rspirv::spirv::FPRoundingMode;

use super::formula::{Format, Term};
use crate::mir::{FloatKind, Op, Type};

/// 2^`exponent` as the floats that `model` has, for an `i32` within the normal range.
pub(super) fn power_of_two<'f>(exponent: Term<'f>, model: Term<'f>) -> Term<'f> {
    let format = model.format();
    ((exponent + format.bias).to(Op::ZExt, Type::Int(format.kind.bits())) << format.fraction).as_float(model)
}

/// `x` × 2^`exponent`, for an exponent within twice the normal range. If `x` is near one, only the
/// second step can round.
pub(super) fn scale<'f>(x: Term<'f>, exponent: Term<'f>) -> Term<'f> {
    let half = exponent.apply(Op::AShr, &[exponent.like(1)]);
    x * power_of_two(half, x) * power_of_two(exponent - half, x)
}

/// The fraction, from a half up to one, and the exponent. No float operation sees a denormal, as a
/// device may take those for zero.
pub(super) fn frexp(x: Term) -> [Term; 2] {
    let Format { fraction, bias, infinity, .. } = x.format();
    let size = x.magnitude();
    let is_denormal = size.lt(1 << fraction);
    let normal = size.unless(is_denormal, size.to_float(x).bits());
    let exponent = (normal >> fraction).to(Op::ZExt, Type::I32) - (bias - 1);
    let exponent = exponent.unless(is_denormal, exponent - (bias - 1 + fraction));
    let digits = (normal & ((1 << fraction) - 1) | (bias - 1) << fraction).as_float(x).copysign(x);
    let is_special = size.eq(0) | size.ge(infinity);
    [digits.unless(is_special, x), exponent.unless(is_special, 0)]
}

pub(super) fn ldexp<'f>(x: Term<'f>, exponent: Term<'f>) -> Term<'f> {
    let ([digits, own], Format { fraction, bias, .. }) = (frexp(x), x.format());
    let total = own + exponent.max(-4 * bias).min(4 * bias);
    scale(digits, total.max(-bias - fraction - 2).min(bias + 2))
}

/// The digits of a finite `x` as an `i64`, and the exponent of their lowest.
pub(super) fn integer_digits(x: Term) -> [Term; 2] {
    let ([digits, exponent], fraction) = (frexp(x), x.format().fraction);
    [
        (digits.bits() & ((1 << fraction) - 1) | 1 << fraction).to(Op::ZExt, Type::I64),
        exponent - (fraction + 1),
    ]
}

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

/// The fraction and the floor.
pub(super) fn fract(x: Term) -> [Term; 2] {
    let below_one = 1.0 - 0.5f64.powi(x.format().fraction as i32 + 1);
    let fraction =
        (x - x.floor()).min(below_one).unless(x.is_infinite() | x.eq(0.0), x.like(0.0).copysign(x));
    [fraction.unless(x.is_nan(), x), x.floor()]
}

/// The fraction and the whole part, both with the sign of `x`.
pub(super) fn modf(x: Term) -> [Term; 2] {
    [(x - x.trunc()).unless(x.is_infinite(), 0.0).copysign(x), x.trunc()]
}

/// `|x| mod |y|` and the low bits of the quotient, by long division of the digits.
fn divide_magnitudes<'f>(x: Term<'f>, y: Term<'f>) -> [Term<'f>; 2] {
    let ([dividend, x_exponent], [divisor, y_exponent]) = (integer_digits(x), integer_digits(y));
    let (x_size, y_size) = (x.magnitude(), y.magnitude());
    let is_defined = x.is_finite() & y_size.ne(0) & !y.is_nan();
    let [rest, quotient] = (is_defined & x_size.ge(y_size)).when([x.abs(), x_exponent.like(0)], || {
        let initial = [dividend, dividend.like(0), (x_exponent - y_exponent).to(Op::ZExt, Type::I64)];
        let [rest, quotient, _] = Term::repeat(initial, |[rest, quotient, left]| {
            let step = left.min(62 - x.format().fraction);
            let digits = (rest << step) / divisor;
            ([(rest << step) - digits * divisor, (quotient << step) + digits, left - step], left.ne(step))
        });
        [ldexp(rest.to_float(x), y_exponent), quotient.to(Op::ZExt, Type::I32)]
    });
    [rest.unless(!is_defined, f64::NAN), quotient]
}

pub(super) fn fmod<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    divide_magnitudes(x, y)[0].copysign(x)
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

/// Vulkan does not promise to fuse. So the sum is formed in an integer with room for the whole
/// product, and rounded once, as it is converted.
pub(super) fn fma<'f>(x: Term<'f>, y: Term<'f>, z: Term<'f>) -> Term<'f> {
    let (precision, width) = (x.format().fraction + 1, x.format().pick(64, 128));
    let wide = |term: Term<'f>| term.to(Op::ZExt, Type::Int(width as u16));
    let [[a, a_exponent], [b, b_exponent], [c, c_exponent]] = [x, y, z].map(integer_digits);
    // Both terms stand just below the sign and a carry.
    let raise = |digits: Term<'f>, exponent: Term<'f>, length: i64| {
        (digits << (width - 2 - length), exponent - (width - 2 - length))
    };
    let (product, addend) = (
        raise(wide(a) * wide(b), a_exponent + b_exponent, 2 * precision),
        raise(wide(c), c_exponent, precision),
    );
    let exponent = product.1.max(addend.1);
    let align = |(digits, own): (Term<'f>, Term<'f>), is_negative: Term<'f>| {
        let shift = wide((exponent - own).min(width - 1));
        let kept = digits >> shift;
        (kept | wide((kept << shift).ne(digits))).negate_if(is_negative)
    };
    let sum = align(product, x.is_negative() ^ y.is_negative()) + align(addend, z.is_negative());
    let fused = ldexp(sum.to_float(x), exponent);
    let has_product = x.is_finite() & y.is_finite() & x.ne(0.0) & y.ne(0.0);
    fused.unless(z.eq(0.0), x * y).unless(!z.is_finite(), z).unless(!has_product, x * y + z)
}

/// Corrects the device's root of a `float` by what its square misses, which is found exactly from
/// the root's two halves.
pub(super) fn sqrt(x: Term) -> Term {
    if x.format().kind == FloatKind::Double {
        return x.rough(Op::FSqrt);
    }
    let [digits, exponent] = frexp(x);
    let digits = digits.unless(exponent.has(1), digits * 2.0);
    let root = digits.rough(Op::FSqrt);
    let high = (root.bits() & -0x1000).as_float(x);
    let low = root - high;
    let missed = digits - high * high - high * 2.0 * low - low * low;
    // A root that is already correctly rounded is left alone, however near a tie it is.
    let step = missed / (root * 2.0);
    let corrected = root.unless(step.abs().gt(1.01 * 2f64.powi(-24)), root + step)
        * power_of_two(exponent.apply(Op::AShr, &[exponent.like(1)]), x);
    corrected.unless(x.magnitude().eq(0) | x.eq(f64::INFINITY), x).unless(digits.lt(0.0), f64::NAN)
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

/// Whether a magnitude is rounded up in a directed mode.
fn rounds_away(mode: FPRoundingMode, is_negative: Term) -> Term {
    match mode {
        FPRoundingMode::RTP => !is_negative,
        FPRoundingMode::RTN => is_negative,
        _ => is_negative.like(0),
    }
}

/// The bits of `x` rounded to a narrower format.
pub(super) fn narrow(x: Term, to: FloatKind, mode: FPRoundingMode) -> Term {
    let Format { fraction, bias, infinity, .. } = Format::of(to);
    let (size, away) = (x.abs().min(2f64.powi(bias as i32 + 1)), rounds_away(mode, x.is_negative()));
    let exponent =
        ((size.bits() >> x.format().fraction).to(Op::ZExt, Type::I32) - x.format().bias).max(1 - bias);
    // The digits that are kept are the whole part of this. Their leading one adds to the exponent field.
    let digits = size * power_of_two(exponent.like(fraction) - exponent, x);
    let rounded =
        if mode == FPRoundingMode::RTE { digits.rint() } else { digits.trunc().unless(away, digits.ceil()) };
    let bits = ((exponent + (bias - 1)) << fraction) + rounded.to_word();
    let bits = bits.unless(away & bits.eq(0) & x.magnitude().ne(0), 1);
    let may_overflow = away | x.is_infinite() | away.like(i64::from(mode == FPRoundingMode::RTE));
    let bits =
        bits.unless(!may_overflow, bits.min(infinity - 1)).unless(x.is_nan(), infinity | 1 << (fraction - 1));
    bits.unless(x.is_negative(), bits | 1 << (to.bits() - 1)).to(Op::ZExt, Type::Int(to.bits()))
}

/// The `float` that the bits of a half stand for.
pub(super) fn widen_half(bits: Term) -> Term {
    let bits = bits.to(Op::ZExt, Type::I32);
    let size = bits & 0x7fff;
    let shifted = size << 13;
    let wide = (shifted + ((127 - 15) << 23)).unless(size.ge(0x7c00), shifted | 0xff << 23);
    let denormal = (size.to(Op::SiToFp, Type::F32) * 2f64.powi(-24)).bits();
    (wide.unless(size.lt(0x400), denormal) | (bits & 0x8000) << 16).to(Op::Bitcast, Type::F32)
}

/// An integer as the floats of type `lane`, rounded in a directed mode.
pub(super) fn round_integer(x: Term, is_signed: bool, lane: Type, mode: FPRoundingMode) -> Term {
    let format = Format::of(lane.float_kind().expect("a float"));
    let x = x.to(if is_signed { Op::SExt } else { Op::ZExt }, Type::I64);
    let is_negative = x.lt(0) & x.lt(0).like(i64::from(is_signed));
    let size = x.negate_if(is_negative);
    let dropped = (size.like(63 - format.fraction) - size.apply(Op::Ctlz, &[])).max(0);
    let kept = size >> dropped << dropped;
    let exact = kept.to(Op::UiToFp, lane);
    let below = exact.bits().min(format.infinity - 1);
    let is_inexact = kept.ne(size) | exact.is_infinite();
    below
        .unless(rounds_away(mode, is_negative) & is_inexact, below + 1)
        .as_float(exact)
        .negate_if(is_negative)
}

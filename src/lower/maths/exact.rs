//! Functions whose results are exact or correctly rounded.

use super::Primitives;
use super::formula::{Format, Term};
use super::pair::Pair;
use crate::lower::expand::float::split_exponent;
use crate::mir::{Op, Type};

/// 2^`exponent` as the floats that `model` has, for an `i32` within the normal range.
pub(crate) fn power_of_two<'f>(exponent: Term<'f>, model: Term<'f>) -> Term<'f> {
    let format = model.format();
    ((exponent + format.bias).to(Op::ZExt, Type::Int(format.kind.bits())) << format.fraction).as_float(model)
}

/// `x` × 2^`exponent`, for an exponent within twice the normal range. If `x` is near one, only the
/// second step can round.
pub(crate) fn scale<'f>(x: Term<'f>, exponent: Term<'f>) -> Term<'f> {
    if x.target_has(Primitives::EXPONENTS) {
        return x.apply(Op::FLdexp, &[exponent]);
    }
    let half = exponent.apply(Op::AShr, &[exponent.like(1)]);
    x * power_of_two(half, x) * power_of_two(exponent - half, x)
}

/// The fraction, from a half up to one, and the exponent.
pub(crate) fn frexp(x: Term) -> [Term; 2] {
    if x.target_has(Primitives::EXPONENTS) {
        return x.build_all(|b| split_exponent(b, x.value));
    }
    frexp_of_bits(x)
}

/// No float operation sees a denormal here, as a device may take those for zero.
pub(super) fn frexp_of_bits(x: Term) -> [Term; 2] {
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

pub(crate) fn ldexp<'f>(x: Term<'f>, exponent: Term<'f>) -> Term<'f> {
    if x.target_has(Primitives::EXPONENTS) {
        return scale(x, exponent);
    }
    let ([digits, own], Format { fraction, bias, .. }) = (frexp(x), x.format());
    let total = own + exponent.max(-4 * bias).min(4 * bias);
    scale(digits, total.max(-bias - fraction - 2).min(bias + 2))
}

/// The digits of a finite `x` as an `i64`, and the exponent of their lowest.
fn integer_digits(x: Term) -> [Term; 2] {
    let ([digits, exponent], fraction) = (frexp(x), x.format().fraction);
    [
        (digits.bits() & ((1 << fraction) - 1) | 1 << fraction).to(Op::ZExt, Type::I64),
        exponent - (fraction + 1),
    ]
}

/// `|x| mod |y|` and the low bits of the quotient, by long division of the digits.
pub(crate) fn divide_magnitudes<'f>(x: Term<'f>, y: Term<'f>) -> [Term<'f>; 2] {
    // So many digits of the quotient are estimated to within a half, and their product is exact.
    let longest_step = if x.fuses() { x.format().fraction - 4 } else { x.format().pick(10, 19) };
    let zero = x.build(|b| b.f.zero(Type::I32));
    let needs_work = x.magnitude().ge(y.magnitude()) | y.is_nan();
    needs_work.when([x.abs(), zero], || {
        // Between these no remainder is denormal, so none is flushed.
        let ([dividend, x_exponent], [divisor, y_exponent]) = (frexp(x.abs()), frexp(y.abs()));
        let inverse = x.like(1.0).over(divisor);
        let [rest, quotient, _] =
            Term::repeat([dividend, zero, x_exponent - y_exponent], |[rest, quotient, left]| {
                let step = left.min(longest_step);
                let raised = scale(rest, step);
                let digits = (raised * inverse).rint();
                let rest = -digits.product_less(divisor, raised);
                let overshot = rest.lt(0.0);
                let quotient = (quotient << step) + digits.to_word() - overshot.to(Op::ZExt, Type::I32);
                ([rest.unless(overshot, rest + divisor), quotient, left - step], left.ne(step))
            });
        let is_defined = x.is_finite() & divisor.gt(0.0);
        [ldexp(rest.abs(), y_exponent).unless(!is_defined, f64::NAN), quotient.unless(!is_defined, 0)]
    })
}

pub(crate) fn fmod<'f>(x: Term<'f>, y: Term<'f>) -> Term<'f> {
    divide_magnitudes(x, y)[0].copysign(x)
}

/// Unless the target fuses, the sum is formed in an integer with room for the whole product, and
/// rounded once, as it is converted.
pub(crate) fn fma<'f>(x: Term<'f>, y: Term<'f>, z: Term<'f>) -> Term<'f> {
    if x.fuses() {
        return x.mad(y, z);
    }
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

/// The `fma` of 16-bit floats, done in `float`. A sum that was rounded to the nearest `float` may look like
/// a tie that it is not. So an inexact one is moved to its odd neighbour, which no narrower type ties at.
pub(crate) fn short_fma<'f>(x: Term<'f>, y: Term<'f>, z: Term<'f>) -> Term<'f> {
    let narrow = x.ty();
    let [x, y, z] = [x, y, z].map(|term| term.to(Op::FpExt, Type::F32));
    let Pair { high: sum, low: lost } = if narrow.lane() == Type::F16 {
        let product = x * y;
        let is_small = product.abs().lt(z.abs());
        Pair::sum(product.unless(is_small, z), z.unless(is_small, product))
    } else {
        // A product of `bfloat`s may leave the range of `float`. It has so few digits that a false tie
        // comes only from a small addend, and then the product less the sum is exact.
        let sum = fma(x, y, z);
        Pair { high: sum, low: fma(x, y, -sum) + z }
    };
    let is_inexact = lost.abs().gt(0.0).to(Op::ZExt, Type::I32);
    let went_outwards = (sum.bits() ^ lost.bits()) >> 31 & is_inexact;
    ((sum.bits() - went_outwards) | is_inexact).as_float(sum).to(Op::FpTrunc, narrow)
}

/// Legalization makes it correctly rounded where the target's is not.
pub(crate) fn sqrt(x: Term) -> Term {
    x.apply(Op::FSqrt, &[])
}

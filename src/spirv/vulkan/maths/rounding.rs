//! Conversions that round in a given direction, and those of halves that are held as integers.

use rspirv::spirv::FPRoundingMode;

use crate::lower::maths::exact::power_of_two;
use crate::lower::maths::formula::{Format, Term};
use crate::mir::{FloatKind, Op, Type};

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
    let rounded = if mode == FPRoundingMode::RTE {
        digits.rint()
    } else {
        digits.trunc().unless(away, digits.apply(Op::FCeil, &[]))
    };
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

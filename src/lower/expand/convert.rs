//! Conversions, brought down to those between `i32`, `float` and `double`. None rounds twice.

use super::float::to_bits;
use super::halve::Halves;
use super::{container_bits, integer, width};
use crate::mir::generic::{FloatCond, IntCond};
use crate::mir::{Builder, Context, FloatKind, Op, Type, Value};

pub(super) fn expand(cx: &Context, b: &mut Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    match (op, b.f.ty(x), ty) {
        (Op::UiToFp | Op::SiToFp, _, Type::Float(kind)) => int_to_float(b, op, kind, x),
        (Op::FpToUi | Op::FpToSi, _, Type::Int(bits)) => float_to_int(b, op, bits, x),
        (Op::FpToUiSat | Op::FpToSiSat, _, Type::Int(bits)) => Some(float_to_int_saturating(b, op, bits, x)),
        (Op::FpExt, Type::Float(FloatKind::BFloat), Type::F32) => {
            let bits = to_bits(b, x);
            let bits = b.cast(Op::ZExt, Type::I32, bits);
            let bits = b.shl(bits, 16);
            Some(b.bitcast(ty, bits))
        }
        (Op::FpExt, Type::Float(FloatKind::Half | FloatKind::BFloat), Type::F64) => {
            let single = b.cast(op, Type::F32, x);
            Some(b.cast(op, ty, single))
        }
        (Op::FpTrunc, Type::F32, Type::Float(FloatKind::BFloat)) => Some(round_to_bfloat(b, x)),
        (Op::FpTrunc, Type::F64, Type::Float(FloatKind::Half | FloatKind::BFloat)) => {
            let single = round_to_odd(b, x);
            Some(b.cast(op, ty, single))
        }
        (Op::PtrToInt, Type::Ptr(space), _) if ty != cx.layout.offset_type(space) => {
            let address = b.cast(op, cx.layout.offset_type(space), x);
            Some(b.resize(Op::ZExt, ty, address))
        }
        (Op::IntToPtr, from, Type::Ptr(space)) if from != cx.layout.offset_type(space) => {
            let address = b.resize(Op::ZExt, cx.layout.offset_type(space), x);
            Some(b.cast(op, ty, address))
        }
        (Op::ZExt | Op::SExt, Type::I1, _) => Some(b.choose(ty, x, if op == Op::ZExt { 1 } else { -1 }, 0)),
        (Op::Trunc, _, Type::I1) => {
            let lowest = b.and(x, 1);
            Some(b.icmp(IntCond::Ne, lowest, 0))
        }
        _ => None,
    }
}

fn int_to_float(b: &mut Builder, op: Op, kind: FloatKind, x: Value) -> Option<Value> {
    let (ty, bits, is_signed) = (Type::Float(kind), width(b.f, x), op == Op::SiToFp);
    // An integer that `float` does not hold exactly is too large for `half` anyway.
    if kind == FloatKind::Half || kind == FloatKind::BFloat && bits <= 24 {
        let single = b.cast(op, Type::F32, x);
        return Some(b.cast(Op::FpTrunc, ty, single));
    }
    if bits == 1 {
        return Some(b.choose(ty, x, if is_signed { -1.0 } else { 1.0 }, 0.0));
    }
    if bits != container_bits(bits) {
        let wide = b.cast(if is_signed { Op::SExt } else { Op::ZExt }, Type::Int(container_bits(bits)), x);
        return Some(b.cast(op, ty, wide));
    }
    if bits == 32 && kind != FloatKind::BFloat {
        return None;
    }
    let (half, Halves { low, high }) = (i64::from(bits / 2), Halves::of(b, x));
    if (bits, kind) == (64, FloatKind::Double) {
        let (high, low) = (b.cast(op, ty, high), b.cast(Op::UiToFp, ty, low));
        let high = b.ldexp(high, half);
        return Some(b.fadd(high, low));
    }
    // Moved to the top, the digits that survive rounding are in the high half. Of the low half it
    // only matters whether it is zero.
    let shift = if is_signed {
        let sign = b.sign_mask(high);
        let size = b.xor(high, sign);
        let zeros = b.unary(Op::Ctlz, size);
        let (spare, extension) = (b.sub(zeros, 1), b.sign_mask(low));
        let fits_low = b.icmp(IntCond::Eq, high, extension);
        b.choose(b.f.ty(low), fits_low, half, spare)
    } else {
        b.unary(Op::Ctlz, high)
    };
    let amount = b.cast(Op::ZExt, b.f.ty(x), shift);
    let normal = b.shl(x, amount);
    let normal = Halves::of(b, normal);
    let sticky = b.binary(Op::UMin, normal.low, 1);
    let digits = b.or(normal.high, sticky);
    let (rounded, shift) = (b.cast(op, ty, digits), b.resize(Op::ZExt, Type::I32, shift));
    let exponent = b.sub_from(half, shift);
    Some(b.ldexp(rounded, exponent))
}

fn float_to_int(b: &mut Builder, op: Op, bits: u16, x: Value) -> Option<Value> {
    let (ty, kind) = (Type::Int(bits), b.f.ty(x).float_kind()?);
    if kind.bits() == 16 {
        let single = b.cast(Op::FpExt, Type::F32, x);
        return Some(b.cast(op, ty, single));
    }
    if bits != container_bits(bits) {
        let wide = b.cast(op, Type::Int(container_bits(bits)), x);
        return Some(b.cast(Op::Trunc, ty, wide));
    }
    if bits == 32 {
        return None;
    }
    // The low half of a negative number needs every digit, which only `double` has, for 32 bits.
    if op == Op::FpToSi && (bits, kind) != (64, FloatKind::Double) {
        let size = b.unary(Op::FAbs, x);
        let size = b.cast(Op::FpToUi, ty, size);
        let x_bits = to_bits(b, x);
        let sign = b.sign_mask(x_bits);
        let sign = b.resize(Op::SExt, ty, sign);
        return Some(b.negate_if(sign, size));
    }
    let half = bits / 2;
    let whole = b.unary(Op::FTrunc, x);
    let scaled = b.ldexp(whole, -i64::from(half));
    let high = b.unary(Op::FFloor, scaled);
    let taken = b.ldexp(high, i64::from(half));
    let low = b.fsub(whole, taken);
    Some(
        Halves { low: b.cast(Op::FpToUi, Type::Int(half), low), high: b.cast(op, Type::Int(half), high) }
            .join(b),
    )
}

/// A bound that is too large for the float becomes infinite, which compares just as well.
fn float_to_int_saturating(b: &mut Builder, op: Op, bits: u16, x: Value) -> Value {
    let (ty, is_signed) = (Type::Int(bits), op == Op::FpToSiSat);
    let end = 2f64.powi(i32::from(bits) - i32::from(is_signed));
    let (least, start) = if is_signed { (integer::signed_min(b, ty), -end) } else { (b.f.zero(ty), 0.0) };
    let greatest = b.not(least);
    let mut result = b.cast(if is_signed { Op::FpToSi } else { Op::FpToUi }, ty, x);
    for (cond, bound, saturated) in [(FloatCond::Oge, end, greatest), (FloatCond::Ule, start, least)] {
        let is_beyond = b.fcmp(cond, x, bound);
        result = b.select(is_beyond, saturated, result);
    }
    if is_signed {
        let is_nan = b.fcmp(FloatCond::Uno, x, x);
        result = b.choose(ty, is_nan, 0, result);
    }
    result
}

/// The `float` next to the `double` whose last digit is odd, unless one is equal. Rounding that to
/// fewer digits gives what rounding the `double` would.
fn round_to_odd(b: &mut Builder, x: Value) -> Value {
    let nearest = b.cast(Op::FpTrunc, Type::F32, x);
    let restored = b.cast(Op::FpExt, Type::F64, nearest);
    let (restored, size) = (b.unary(Op::FAbs, restored), b.unary(Op::FAbs, x));
    let [went_up, is_inexact] = [FloatCond::Ogt, FloatCond::One].map(|cond| {
        let holds = b.fcmp(cond, restored, size);
        b.cast(Op::ZExt, Type::I32, holds)
    });
    let bits = to_bits(b, nearest);
    let toward_zero = b.sub(bits, went_up);
    let odd = b.or(toward_zero, is_inexact);
    b.bitcast(Type::F32, odd)
}

fn round_to_bfloat(b: &mut Builder, x: Value) -> Value {
    const QUIET: i64 = 1 << 22;
    let bits = to_bits(b, x);
    let kept = b.lshr(bits, 16);
    let is_odd = b.and(kept, 1);
    let rounded = b.add(bits, is_odd);
    let rounded = b.add(rounded, 0x7fff);
    let (is_nan, quiet) = (b.fcmp(FloatCond::Uno, x, x), b.or(bits, QUIET));
    let bits = b.select(is_nan, quiet, rounded);
    let kept = b.lshr(bits, 16);
    let kept = b.cast(Op::Trunc, Type::I16, kept);
    b.bitcast(Type::Float(FloatKind::BFloat), kept)
}

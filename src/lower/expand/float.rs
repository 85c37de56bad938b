//! Floating-point operations built from others, from integer ones, or done in `float`.

use smallvec::SmallVec;

use super::{control, integer, width};
use crate::lower::legality::{Legality, Operation};
use crate::lower::maths;
use crate::mir::generic::{FloatCond, IntCond};
use crate::mir::{Builder, Flags, FloatKind, Inst, Op, Type, Value};

pub(super) fn expand(b: &mut Builder, inst: Inst, target: &dyn Legality) -> Option<Value> {
    use Op::*;
    let (op, flags) = (b.f.op(inst), b.f.flags(inst));
    let args = SmallVec::<[Value; 3]>::from_slice(b.f.args(inst));
    let (x, y) = (args[0], args[args.len().min(2) - 1]);
    let ty = b.f.ty(x);
    Some(match op {
        FNeg | FAbs | FCopySign => set_sign(b, op, x, y),
        IsFpClass(classes) => is_in_class(b, x, classes),
        FLdexp | FPowI if b.f.ty(y) != Type::I32 => {
            let exponent = clamp_exponent(b, y);
            b.with(flags).binary(op, x, exponent)
        }
        FMulAdd if ty != Type::Float(FloatKind::BFloat) && target.takes(Operation::uniform(Fma, ty)) => {
            b.with(flags).apply(Fma, &args)
        }
        FMulAdd => {
            let product = b.with(flags).fmul(x, y);
            b.with(flags).fadd(product, args[2])
        }
        Fma if ty.float_kind()?.bits() == 16 => {
            maths::compute(b, target.primitives(), &args, |x| maths::exact::short_fma(x[0], x[1], x[2]))
        }
        // `float` has over twice the digits, so its result rounds to the same as the exact one would.
        _ if ty.float_kind()?.bits() == 16 => {
            let widen = |&arg: &Value| if b.f.ty(arg) == ty { b.cast(FpExt, Type::F32, arg) } else { arg };
            let args: SmallVec<[Value; 3]> = args.iter().map(widen).collect();
            if let FCmp(cond) = op {
                return Some(b.with(flags).fcmp(cond, args[0], args[1]));
            }
            let result = b.with(flags).apply(op, &args);
            b.cast(FpTrunc, ty, result)
        }
        FCanonicalize => b.fmul(x, 1.0),
        FRound => {
            let whole = b.unary(FTrunc, x);
            let fraction = b.fsub(x, whole);
            let fraction = b.unary(FAbs, fraction);
            let goes_up = b.fcmp(FloatCond::Oge, fraction, 0.5);
            let step = b.choose(ty, goes_up, 1.0, 0.0);
            let step = b.binary(FCopySign, step, x);
            b.fadd(whole, step)
        }
        FMinimum | FMaximum | FMinimumNum | FMaximumNum => ordered_extreme(b, op, x, y),
        FPowI if flags.intersects(Flags::AFN | Flags::REASSOC) || is_short_power(b, y) => {
            integer_power(b, x, y)
        }
        _ => maths::compute(b, target.primitives(), &args, maths::function(op)?),
    })
}

/// The bits of a float, as an integer.
pub(crate) fn to_bits(b: &mut Builder, x: Value) -> Value {
    b.bitcast(Type::Int(b.f.ty(x).float_kind().expect("a float").bits()), x)
}

/// The fraction and the `i32` exponent of `x`.
pub(crate) fn split_exponent(b: &mut Builder, x: Value) -> [Value; 2] {
    let results = [b.f.new_value(b.f.ty(x)), b.f.new_value(Type::I32)];
    b.inst(Op::FFrexp, &results, &[x]);
    results
}

pub(super) fn frexp(b: &mut Builder, inst: Inst) -> Option<[Value; 2]> {
    let [x] = b.f.first_args(inst);
    let (ty, exponent_type) = (b.f.ty(x), b.f.ty(b.f.defs(inst)[1]));
    let wide = match exponent_type {
        Type::I32 if ty.float_kind()?.bits() == 16 => b.cast(Op::FpExt, Type::F32, x),
        Type::I32 => return None,
        _ => x,
    };
    let [fraction, exponent] = split_exponent(b, wide);
    Some([b.cast(Op::FpTrunc, ty, fraction), b.resize(Op::SExt, exponent_type, exponent)])
}

/// The nearest `i32`.
fn clamp_exponent(b: &mut Builder, mut exponent: Value) -> Value {
    if width(b.f, exponent) > 32 {
        exponent = b.binary(Op::SMax, exponent, i64::from(i32::MIN));
        exponent = b.binary(Op::SMin, exponent, i64::from(i32::MAX));
    }
    b.resize(Op::SExt, Type::I32, exponent)
}

/// The bits of `x` without its sign.
fn magnitude(b: &mut Builder, x: Value) -> Value {
    let bits = to_bits(b, x);
    b.and(bits, i64::MAX >> (64 - width(b.f, bits)))
}

fn set_sign(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let y = to_bits(b, y);
    let sign_bit = integer::signed_min(b, b.f.ty(y));
    let bits = match op {
        Op::FNeg => b.xor(y, sign_bit),
        Op::FAbs => magnitude(b, x),
        _ => {
            let (size, sign) = (magnitude(b, x), b.and(y, sign_bit));
            b.or(size, sign)
        }
    };
    b.bitcast(b.f.ty(x), bits)
}

/// Each class is a range of bit patterns.
fn is_in_class(b: &mut Builder, x: Value, classes: u16) -> Value {
    let kind = b.f.ty(x).float_kind().expect("a float");
    let infinity = kind.encode(f64::INFINITY);
    let (least_normal, sign) = (1 << infinity.trailing_zeros(), 1 << (kind.bits() - 1));
    let least_quiet = infinity + least_normal / 2;
    // The bits of `classes` for the negative and the positive numbers in each range.
    let ranges = [
        (5, 6, 0..1),
        (4, 7, 1..least_normal),
        (3, 8, least_normal..infinity),
        (2, 9, infinity..infinity + 1),
        (0, 0, infinity + 1..least_quiet),
        (1, 1, least_quiet..sign),
    ];
    let (bits, size) = (to_bits(b, x), magnitude(b, x));
    let mut is_in_any = b.f.bool(false);
    for (negative, positive, range) in ranges {
        let (tested, start) = match [negative, positive].map(|class| classes >> class & 1 == 1) {
            [false, false] => continue,
            [false, true] => (bits, range.start),
            [true, false] => (bits, range.start | sign),
            [true, true] => (size, range.start),
        };
        let offset = b.sub(tested, start as i64);
        let is_in = b.icmp(IntCond::Ult, offset, (range.end - range.start) as i64);
        is_in_any = b.or(is_in, is_in_any);
    }
    is_in_any
}

/// The minimum or maximum of IEEE 754-2019, in which -0 is less than +0.
fn ordered_extreme(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let ty = b.f.ty(x);
    let is_minimum = matches!(op, Op::FMinimum | Op::FMinimumNum);
    let is_beyond = b.fcmp(if is_minimum { FloatCond::Olt } else { FloatCond::Ogt }, x, y);
    let (is_tied, x_bits) = (b.fcmp(FloatCond::Oeq, x, y), to_bits(b, x));
    let has_winning_sign = b.icmp(if is_minimum { IntCond::Slt } else { IntCond::Sge }, x_bits, 0);
    let wins_tie = b.and(is_tied, has_winning_sign);
    let x_wins = b.or(is_beyond, wins_tie);
    let extreme = b.select(x_wins, x, y);
    if matches!(op, Op::FMinimum | Op::FMaximum) {
        let has_nan = b.fcmp(FloatCond::Uno, x, y);
        b.choose(ty, has_nan, f64::NAN, extreme)
    } else {
        let y_is_nan = b.fcmp(FloatCond::Uno, y, y);
        b.select(y_is_nan, x, extreme)
    }
}

/// Whether the exponent is so small that the roundings of [`integer_power`] stay within 16 ulp.
fn is_short_power(b: &Builder, exponent: Value) -> bool {
    b.f.as_signed(exponent).is_some_and(|exponent| (-8..=16).contains(&exponent))
}

/// Repeated squaring, unrolled if the exponent is a constant. For a negative one, it starts from the
/// reciprocal, since the positive power may overflow where the result is only denormal.
fn integer_power(b: &mut Builder, x: Value, exponent: Value) -> Value {
    let one = b.f.float(b.f.ty(x), 1.0);
    if let Some(exponent) = b.f.as_signed(exponent) {
        let size = exponent.unsigned_abs();
        let Some(top) = size.checked_ilog2() else { return one };
        let base = if exponent < 0 { b.binary(Op::FDiv, one, x) } else { x };
        return (0..top).rev().fold(base, |power, digit| {
            let square = b.fmul(power, power);
            if size >> digit & 1 == 1 { b.fmul(square, base) } else { square }
        });
    }
    let (is_negative, inverse) = (b.icmp(IntCond::Slt, exponent, 0), b.binary(Op::FDiv, one, x));
    let (base, size) = (b.select(is_negative, inverse, x), b.unary(Op::Abs, exponent));
    let [power, ..] = control::repeat(b, [one, base, size], |b, [power, square, digits]| {
        let (is_odd, product) = (b.cast(Op::Trunc, Type::I1, digits), b.fmul(power, square));
        let digits = b.lshr(digits, 1);
        ([b.select(is_odd, product, power), b.fmul(square, square), digits], b.icmp(IntCond::Ne, digits, 0))
    });
    power
}

//! Integer operations built from simpler ones of the same width.

use super::{control, width};
use crate::lower::legality::{Legality, Operation};
use crate::mir::generic::IntCond::*;
use crate::mir::{Builder, Op, Type, Value};
use crate::opt::division;

pub(super) fn expand(
    b: &mut Builder,
    op: Op,
    ty: Type,
    args: &[Value],
    target: &dyn Legality,
) -> Option<Value> {
    use Op::*;
    let (x, y) = (args[0], args[args.len().min(2) - 1]);
    let mut pick = |cond| {
        let keeps_x = b.icmp(cond, x, y);
        b.select(keeps_x, x, y)
    };
    Some(match op {
        UMin => pick(Ult),
        UMax => pick(Ugt),
        SMin => pick(Slt),
        SMax => pick(Sgt),
        Abs => {
            let sign = b.sign_mask(x);
            b.negate_if(sign, x)
        }
        UCmp | SCmp => {
            let (above, below) = if op == UCmp { (Ugt, Ult) } else { (Sgt, Slt) };
            let (is_above, is_below) = (b.icmp(above, x, y), b.icmp(below, x, y));
            let unless_below = b.cast(ZExt, ty, is_above);
            b.choose(ty, is_below, -1, unless_below)
        }
        UAddSat | USubSat | SAddSat | SSubSat | UShlSat | SShlSat => saturating(b, op, x, y),
        SMulH => {
            // Read as unsigned, a negative factor is too large by 2^bits.
            let unsigned = b.binary(UMulH, x, y);
            [(x, y), (y, x)].into_iter().fold(unsigned, |high, (factor, other)| {
                let sign = b.sign_mask(factor);
                let excess = b.and(sign, other);
                b.sub(high, excess)
            })
        }
        FShl | FShr => funnel_shift(b, op, x, y, args[2], target),
        UDiv | URem | SDiv | SRem => {
            division::by_constant(b, op, x, y).unwrap_or_else(|| divide_with(b, op, x, y, divide_bit_by_bit))
        }
        Ctlz => {
            let smeared = (0..width(b.f, x).ilog2()).fold(x, |x, step| {
                let lower = b.lshr(x, 1 << step);
                b.or(x, lower)
            });
            let leading = b.not(smeared);
            b.unary(Ctpop, leading)
        }
        Cttz => {
            let (flipped, below) = (b.not(x), b.add(x, -1));
            let trailing = b.and(flipped, below);
            b.unary(Ctpop, trailing)
        }
        Ctpop => fold_fields(b, x, 0, |b, upper, lower, _| b.add(upper, lower)),
        BSwap | BitReverse => fold_fields(b, x, if op == BSwap { 3 } else { 0 }, |b, upper, lower, size| {
            let raised = b.shl(lower, size);
            b.or(raised, upper)
        }),
        _ => return None,
    })
}

/// 2^`position`.
pub(super) fn bit(b: &mut Builder, ty: Type, position: i64) -> Value {
    if position < 63 {
        return b.f.int(ty, 1 << position);
    }
    let one = b.f.int(ty, 1);
    b.shl(one, position)
}

pub(super) fn signed_min(b: &mut Builder, ty: Type) -> Value {
    bit(b, ty, i64::from(ty.int_bits().expect("an integer")) - 1)
}

/// Combines neighbouring fields of 2^`first_step` bits, then of twice that, up to the two halves.
fn fold_fields(
    b: &mut Builder,
    x: Value,
    first_step: u32,
    combine: impl Fn(&mut Builder, Value, Value, i64) -> Value,
) -> Value {
    (first_step..width(b.f, x).ilog2()).fold(x, |x, step| {
        let size = 1 << step;
        let even_fields = (u64::MAX / ((1 << size) + 1)) as i64;
        let lowered = b.lshr(x, size);
        let (upper, lower) = (b.and(lowered, even_fields), b.and(x, even_fields));
        combine(b, upper, lower, size)
    })
}

/// The wrapped result of one of the six operations that tell of overflow, and whether it wrapped.
pub(super) fn with_overflow(b: &mut Builder, op: Op, x: Value, y: Value) -> [Value; 2] {
    let result = match op {
        Op::UAddO | Op::SAddO => b.add(x, y),
        Op::USubO | Op::SSubO => b.sub(x, y),
        _ => b.mul(x, y),
    };
    let overflow = match op {
        Op::UAddO => b.icmp(Ult, result, x),
        Op::USubO => b.icmp(Ult, x, y),
        Op::SAddO | Op::SSubO => {
            let should_fall = b.icmp(if op == Op::SAddO { Slt } else { Sgt }, y, 0);
            let fell = b.icmp(Slt, result, x);
            b.xor(should_fall, fell)
        }
        Op::UMulO => {
            let high = b.binary(Op::UMulH, x, y);
            b.icmp(Ne, high, 0)
        }
        _ => {
            let (high, sign) = (b.binary(Op::SMulH, x, y), b.sign_mask(result));
            b.icmp(Ne, high, sign)
        }
    };
    [result, overflow]
}

fn saturating(b: &mut Builder, op: Op, x: Value, y: Value) -> Value {
    let ty = b.f.ty(x);
    let [result, overflow] = match op {
        Op::UAddSat => with_overflow(b, Op::UAddO, x, y),
        Op::USubSat => with_overflow(b, Op::USubO, x, y),
        Op::SAddSat => with_overflow(b, Op::SAddO, x, y),
        Op::SSubSat => with_overflow(b, Op::SSubO, x, y),
        _ => {
            let shifted = b.shl(x, y);
            let restored = b.binary(if op == Op::UShlSat { Op::LShr } else { Op::AShr }, shifted, y);
            [shifted, b.icmp(Ne, restored, x)]
        }
    };
    let bound = match op {
        Op::UAddSat | Op::UShlSat => b.f.int(ty, -1),
        Op::USubSat => b.f.int(ty, 0),
        _ => {
            // A signed operation overflows on the side of its first operand.
            let (sign, least) = (b.sign_mask(x), signed_min(b, ty));
            let greatest = b.not(least);
            b.xor(sign, greatest)
        }
    };
    b.select(overflow, bound, result)
}

fn funnel_shift(
    b: &mut Builder,
    op: Op,
    high: Value,
    low: Value,
    amount: Value,
    target: &dyn Legality,
) -> Value {
    let (ty, bits) = (b.f.ty(high), i64::from(width(b.f, high)));
    if bits == 1 {
        return if op == Op::FShl { high } else { low };
    }
    let has_right_shift = op == Op::FShl && bits == 32 && target.takes(Operation::uniform(Op::FShr, ty));
    if let Some(amount) = b.f.as_bits(amount) {
        let amount = (amount % bits as u64) as i64;
        if amount == 0 {
            return if op == Op::FShl { high } else { low };
        }
        let right = if op == Op::FShl { bits - amount } else { amount };
        if has_right_shift {
            let right = b.f.int(ty, right);
            return b.apply(Op::FShr, &[high, low, right]);
        }
        let (upper, lower) = (b.shl(high, bits - right), b.lshr(low, right));
        return b.or(upper, lower);
    }
    if has_right_shift && high == low {
        let right = b.neg(amount);
        return b.apply(Op::FShr, &[high, low, right]);
    }
    // A shift by the whole width is poison, so the opposite shift takes two steps.
    if has_right_shift {
        let one = b.f.int(ty, 1);
        let args = [b.lshr(high, 1), b.apply(Op::FShr, &[high, low, one]), b.not(amount)];
        return b.apply(Op::FShr, &args);
    }
    let amount = b.binary(Op::URem, amount, bits);
    let opposite = b.sub_from(bits - 1, amount);
    let (high, left, low, right) = match op {
        Op::FShl => (high, amount, b.lshr(low, 1), opposite),
        _ => (b.shl(high, 1), opposite, low, amount),
    };
    let (upper, lower) = (b.shl(high, left), b.lshr(low, right));
    b.or(upper, lower)
}

/// Any of the four divisions and remainders, from a way to get an unsigned quotient and remainder.
pub(crate) fn divide_with(
    b: &mut Builder,
    op: Op,
    x: Value,
    y: Value,
    unsigned: impl FnOnce(&mut Builder, Value, Value) -> [Value; 2],
) -> Value {
    if matches!(op, Op::UDiv | Op::URem) {
        return unsigned(b, x, y)[usize::from(op == Op::URem)];
    }
    let (x_size, y_size) = (b.unary(Op::Abs, x), b.unary(Op::Abs, y));
    let [quotient, remainder] = unsigned(b, x_size, y_size);
    let (size, signed_like) = if op == Op::SDiv { (quotient, b.xor(x, y)) } else { (remainder, x) };
    let sign = b.sign_mask(signed_like);
    b.negate_if(sign, size)
}

/// Long division in base two. The dividend leaves its register at the top as the quotient enters below.
fn divide_bit_by_bit(b: &mut Builder, x: Value, y: Value) -> [Value; 2] {
    let ty = b.f.ty(x);
    let initial = [x, b.f.zero(ty), b.f.int(Type::I32, width(b.f, x).into())];
    let [quotient, remainder, _] = control::repeat(b, initial, |b, [digits, remainder, steps]| {
        let one = b.f.int(ty, 1);
        let remainder = b.apply(Op::FShl, &[remainder, digits, one]);
        let fits = b.icmp(Uge, remainder, y);
        let (reduced, shifted, digit) = (b.sub(remainder, y), b.shl(digits, 1), b.cast(Op::ZExt, ty, fits));
        let steps = b.add(steps, -1);
        ([b.or(shifted, digit), b.select(fits, reduced, remainder), steps], b.icmp(Ne, steps, 0))
    });
    [quotient, remainder]
}

//! Integer operations done on the two halves of their operands, whose width is a power of two.

use super::{integer, width};
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Op, Scalar, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Halves {
    pub(crate) low: Value,
    pub(crate) high: Value,
}

impl Halves {
    pub(crate) fn of(b: &mut Builder, x: Value) -> Self {
        let half = width(b.f, x) / 2;
        if let Some(bits) = b.f.as_bits(x) {
            let [low, high] = [bits, bits >> half].map(|bits| b.f.int(Type::Int(half), bits as i64));
            return Self { low, high };
        }
        let pair = b.bitcast(Type::Vector(Scalar::Int(half), 2), x);
        Self { low: b.extract_lane(pair, 0), high: b.extract_lane(pair, 1) }
    }

    pub(crate) fn join(self, b: &mut Builder) -> Value {
        let half = width(b.f, self.low);
        let pair = b.value(Op::BuildVector, Type::Vector(Scalar::Int(half), 2), &[self.low, self.high]);
        b.bitcast(Type::Int(2 * half), pair)
    }
}

pub(super) fn expand(b: &mut Builder, op: Op, args: &[Value]) -> Option<Value> {
    use Op::*;
    let has_halves = matches!(op, Add | Sub | Mul | UMulH | And | Or | Xor | ICmp(_))
        || matches!(op, Shl | LShr | AShr | FShl | FShr | Ctlz | Cttz | Ctpop | BSwap | BitReverse);
    let (ty, bits) = (b.f.ty(args[0]), width(b.f, args[0]));
    if !has_halves || bits <= 32 || !bits.is_power_of_two() {
        return None;
    }
    let x = Halves::of(b, args[0]);
    let halves = match (op, args) {
        (Ctlz | Cttz | Ctpop, _) => {
            let count = count_bits(b, op, x);
            return Some(b.cast(ZExt, ty, count));
        }
        (BSwap | BitReverse, _) => Halves { low: b.unary(op, x.high), high: b.unary(op, x.low) },
        (Shl | LShr | AShr, &[_, amount]) => shift(b, op, x, amount),
        (FShl | FShr, &[_, below, amount]) => {
            let below = Halves::of(b, below);
            funnel_shift(b, op, x, below, amount)
        }
        _ => {
            let y = Halves::of(b, args[1]);
            match op {
                ICmp(cond) => return Some(compare(b, cond, x, y)),
                UMulH => return Some(multiply_high(b, ty, x, y)),
                Mul => multiply(b, x, y),
                Add | Sub => add_or_subtract(b, op, x, y),
                _ => Halves { low: b.binary(op, x.low, y.low), high: b.binary(op, x.high, y.high) },
            }
        }
    };
    Some(halves.join(b))
}

fn add_or_subtract(b: &mut Builder, op: Op, x: Halves, y: Halves) -> Halves {
    let [low, carry] =
        integer::with_overflow(b, if op == Op::Add { Op::UAddO } else { Op::USubO }, x.low, y.low);
    let carry = b.cast(Op::ZExt, b.f.ty(low), carry);
    let high = b.binary(op, x.high, y.high);
    Halves { low, high: b.binary(op, high, carry) }
}

fn multiply(b: &mut Builder, x: Halves, y: Halves) -> Halves {
    let mut high = b.binary(Op::UMulH, x.low, y.low);
    for (x, y) in [(x.low, y.high), (x.high, y.low)] {
        let cross = b.mul(x, y);
        high = b.add(high, cross);
    }
    Halves { low: b.mul(x.low, y.low), high }
}

/// Long multiplication in base 2^half, where a product plus two digits never overflows.
fn multiply_high(b: &mut Builder, ty: Type, x: Halves, y: Halves) -> Value {
    let product_plus = |b: &mut Builder, x: Value, y: Value, digit: Value| {
        let [x, y, digit] = [x, y, digit].map(|half| b.cast(Op::ZExt, ty, half));
        let product = b.mul(x, y);
        b.add(product, digit)
    };
    let carry = b.binary(Op::UMulH, x.low, y.low);
    let first = product_plus(b, x.high, y.low, carry);
    let first = Halves::of(b, first);
    let second = product_plus(b, x.low, y.high, first.low);
    let second = Halves::of(b, second);
    let top = product_plus(b, x.high, y.high, first.high);
    let carry = b.cast(Op::ZExt, ty, second.high);
    b.add(top, carry)
}

fn compare(b: &mut Builder, cond: IntCond, x: Halves, y: Halves) -> Value {
    use IntCond::*;
    let unsigned = match cond {
        Slt => Ult,
        Sle => Ule,
        Sgt => Ugt,
        Sge => Uge,
        _ => cond,
    };
    let (low, high) = (b.icmp(unsigned, x.low, y.low), b.icmp(cond, x.high, y.high));
    match cond {
        Eq => b.and(low, high),
        Ne => b.or(low, high),
        _ => {
            let is_tied = b.icmp(Eq, x.high, y.high);
            b.select(is_tied, low, high)
        }
    }
}

/// Splits a shift amount into whether it moves a whole half, and the rest.
fn split_amount(b: &mut Builder, amount: Value) -> (Value, Value) {
    let half = width(b.f, amount) / 2;
    let amount = b.cast(Op::Trunc, Type::I32, amount);
    let whole = b.and(amount, i64::from(half));
    let rest = b.and(amount, i64::from(half) - 1);
    (b.icmp(IntCond::Ne, whole, 0), b.cast(Op::ZExt, Type::Int(half), rest))
}

fn shift(b: &mut Builder, op: Op, x: Halves, amount: Value) -> Halves {
    let (is_far, rest) = split_amount(b, amount);
    let fill = if op == Op::AShr { b.sign_mask(x.high) } else { b.f.zero(b.f.ty(rest)) };
    let (funnel, leaving) = if op == Op::Shl { (Op::FShl, x.low) } else { (Op::FShr, x.high) };
    let across = b.apply(funnel, &[x.high, x.low, rest]);
    let within = b.binary(op, leaving, rest);
    let (emptying, filling) = (b.select(is_far, fill, within), b.select(is_far, within, across));
    if op == Op::Shl {
        Halves { low: emptying, high: filling }
    } else {
        Halves { low: filling, high: emptying }
    }
}

fn funnel_shift(b: &mut Builder, op: Op, above: Halves, below: Halves, amount: Value) -> Halves {
    let (is_far, rest) = split_amount(b, amount);
    let (upper, lower) = ([above.high, above.low, below.high], [above.low, below.high, below.low]);
    let (near, far) = if op == Op::FShl { (upper, lower) } else { (lower, upper) };
    let [top, middle, bottom] = [0, 1, 2].map(|at| b.select(is_far, far[at], near[at]));
    Halves { low: b.apply(op, &[middle, bottom, rest]), high: b.apply(op, &[top, middle, rest]) }
}

/// The count as an `i32`.
fn count_bits(b: &mut Builder, op: Op, x: Halves) -> Value {
    let (first, second) = if op == Op::Ctlz { (x.high, x.low) } else { (x.low, x.high) };
    let [in_first, in_second] = [first, second].map(|half| {
        let count = b.unary(op, half);
        b.cast(Op::Trunc, Type::I32, count)
    });
    let both = b.add(in_first, in_second);
    if op == Op::Ctpop {
        return both;
    }
    let runs_on = b.icmp(IntCond::Eq, first, 0);
    b.select(runs_on, both, in_first)
}

//! Constant folding.
//!
//! Evaluates operations on constants, loads of constant globals, and branches on constants, and
//! removes the code that this leaves unreachable or unused. It runs at every level, since the
//! device library chooses its code through constant globals.
//!
//! ```text
//!   %isa = load i32, ptr addrspace(4) @__oclc_ISA_version
//!   %old = icmp slt i32 %isa, 9000              =>      br label %fast
//!   br i1 %old, label %slow, label %fast
//! ```

mod bytes;
mod scalar;

use smallvec::SmallVec;

pub(super) use bytes::from_bytes;
pub(super) use scalar::compare;
pub(crate) use scalar::evaluate;

use super::analysis::{mask, narrow_width, signed};
use super::rewrite::{self, Rewriter};
use crate::mir::generic::{IntCond, Shape};
use crate::mir::{Const, Context, Flags, Function, Inst, Op, Type, Value};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    rewrite::run(cx, f, |_: &mut Rewriter, _| None)
}

/// Whether [`run`] has an instruction to start from. Asking costs a fifth of running it.
pub(super) fn has_work(f: &Function) -> bool {
    let may_start = |inst: Inst| match (f.op(inst), f.args(inst)) {
        (Op::Phi, _) => only_input(f, inst).is_some(),
        (Op::Select, args) => f.is_const(args[0]),
        (Op::Call(_) | Op::Intrinsic(_) | Op::Store(_) | Op::Alloca { .. }, _) | (_, []) => false,
        (_, args) => args.iter().all(|&arg| f.is_const(arg)),
    };
    f.all_insts().any(may_start)
}

/// A value that exists already, or a constant, that equals the one result of `inst`.
#[inline]
pub(super) fn simplify(cx: &Context, f: &mut Function, inst: Inst) -> Option<Value> {
    if f.is_phi(inst) {
        return only_input(f, inst);
    }
    f.as_const(*f.args(inst).first()?)?;
    simplify_from_constant(cx, f, inst)
}

fn simplify_from_constant(cx: &Context, f: &mut Function, inst: Inst) -> Option<Value> {
    let &[result] = f.defs(inst) else { return None };
    let (op, ty, args) = (f.op(inst), f.ty(result), f.args(inst));
    let first = args[0];
    if let (Op::Select, Some(condition)) = (op, f.as_splat(first)) {
        return Some(args[if condition == 1 { 1 } else { 2 }]);
    }
    if matches!(op, Op::Call(_)) || args.iter().any(|&arg| !f.is_const(arg)) {
        return None;
    }
    let args = SmallVec::<[Value; 4]>::from_slice(args);
    match (op, f.as_const(first)?) {
        (Op::Load(_), &Const::Address { symbol, offset }) if !f.flags(inst).contains(Flags::VOLATILE) => {
            bytes::load(cx, f, ty, symbol, offset).filter(|_| !f.has_side_effects(cx, inst))
        }
        (Op::Bitcast | Op::Trunc | Op::FNeg | Op::AddrSpaceCast, Const::Undef) => Some(f.undef(ty)),
        (Op::Bitcast, _) => bytes::bitcast(cx, f, ty, first),
        _ if op.info().shape == Shape::Special => composite(f, op, ty, &args),
        _ => lane_wise(cx, f, op, ty, &args),
    }
}

/// The one value, other than itself, that a phi takes.
pub(super) fn only_input(f: &Function, phi: Inst) -> Option<Value> {
    let mut others =
        f.args(phi).iter().map(|&input| f.resolve(input)).filter(|&input| input != f.result(phi));
    let first = others.next()?;
    others.all(|other| other == first).then_some(first)
}

/// Lane or field `index`, of type `ty`, of a constant vector or aggregate. Of a scalar, the scalar.
pub(super) fn part(f: &mut Function, whole: Value, index: usize, ty: Type) -> Option<Value> {
    match f.as_const(whole)? {
        _ if f.ty(whole) == ty => Some(whole),
        Const::Composite(parts) => parts.get(index).copied(),
        Const::Undef => Some(f.undef(ty)),
        Const::Zero => Some(f.zero(ty)),
        _ => None,
    }
}

/// The constant vector with these constant lanes.
pub(super) fn vector(f: &mut Function, ty: Type, lanes: Box<[Value]>) -> Value {
    if lanes.iter().all(|&lane| f.is_undef(lane)) {
        f.undef(ty)
    } else {
        f.constant(ty, Const::Composite(lanes))
    }
}

fn composite(f: &mut Function, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    let lane_of = |f: &mut Function, vector: Value, index: u64| part(f, vector, index as usize, ty.lane());
    let all_lanes = 0..u64::from(ty.lanes());
    let lanes = match (op, args) {
        (Op::ExtractValue(index), &[whole]) => return part(f, whole, index as usize, ty),
        (Op::ExtractElement, &[whole, index]) => return lane_of(f, whole, f.as_bits(index)?),
        (Op::BuildVector, _) => args.into(),
        (Op::InsertElement, &[whole, new, index]) => {
            let index = f.as_bits(index)?;
            all_lanes
                .map(|lane| if lane == index { Some(new) } else { lane_of(f, whole, lane) })
                .collect::<Option<_>>()?
        }
        (Op::ShuffleVector, &[a, b, indices]) => {
            let length = u64::from(f.ty(a).lanes());
            let pick =
                |lane| match part(f, indices, lane as usize, Type::I32).and_then(|index| f.as_bits(index)) {
                    Some(index) => lane_of(f, if index < length { a } else { b }, index % length),
                    None => Some(f.undef(ty.lane())),
                };
            all_lanes.map(pick).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(vector(f, ty, lanes))
}

fn lane_wise(cx: &Context, f: &mut Function, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if !ty.is_vector() {
        return one_lane(cx, f, op, ty, args);
    }
    let lanes = (0..ty.lanes().into()).map(|lane| {
        let args = args.iter().map(|&arg| part(f, arg, lane, f.ty(arg).lane()));
        let args: SmallVec<[Value; 3]> = args.collect::<Option<_>>()?;
        one_lane(cx, f, op, ty.lane(), &args)
    });
    let lanes = lanes.collect::<Option<_>>()?;
    Some(vector(f, ty, lanes))
}

fn one_lane(cx: &Context, f: &mut Function, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    // Zero is as good a choice for `undef` as any.
    let bits_of = |f: &Function, arg: Value| if f.is_undef(arg) { Some(0) } else { f.as_bits(arg) };
    let width =
        ty.scalar().map(|lane| u32::from(cx.layout.scalar_bits(lane))).filter(|&width| width <= 64)?;
    let constant = match (op, f.as_const(args[0])?) {
        (Op::Select, _) => return Some(args[if bits_of(f, args[0])? == 1 { 1 } else { 2 }]),
        (Op::Freeze, Const::Undef) => Const::Bits(0),
        (Op::Freeze, _) => return Some(args[0]),
        (Op::PtrAdd, &Const::Address { symbol, offset }) => Const::Address {
            symbol,
            offset: signed((offset as u64).wrapping_add(bits_of(f, args[1])?), width),
        },
        (Op::PtrToInt | Op::IntToPtr, &Const::Bits(bits)) => Const::Bits(bits & mask(width)),
        (Op::ICmp(cond @ (IntCond::Eq | IntCond::Ne)), _) if narrow_width(f.ty(args[0])).is_none() => {
            Const::Bits(compare(cond, 64, bits_of(f, args[0])?, bits_of(f, args[1])?).into())
        }
        _ => {
            let args = args.iter().map(|&arg| Some((f.ty(arg), bits_of(f, arg)?)));
            Const::Bits(evaluate(op, ty, &args.collect::<Option<SmallVec<[_; 3]>>>()?)?)
        }
    };
    Some(f.constant(ty, constant))
}

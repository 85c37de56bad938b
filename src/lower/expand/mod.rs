//! Ways to build one generic operation from others, for targets and types that lack it.
//!
//! Each way makes progress: what it builds is simpler, or nearer to 32 bits wide. So
//! [`super::legalize`] can apply them to their own output until only legal code is left.

mod atomics;
pub(crate) mod control;
mod convert;
pub(crate) mod float;
pub(crate) mod halve;
mod integer;
mod transfer;
mod widen;

use smallvec::{SmallVec, smallvec};

use super::legality::Legality;
use crate::mir::generic::Shape;
use crate::mir::{Builder, Context, Function, Inst, Op, Type, Value};

pub(crate) use atomics::updated;
#[cfg(feature = "spirv")]
pub(crate) use atomics::within_long_word;
pub(crate) use integer::divide_with;
pub(super) use widen::container_bits;

/// What stands for the results of an instruction.
pub(crate) type Results = SmallVec<[Value; 2]>;

/// Builds at `b` what the scalar instruction `inst` does, if there is a way.
pub(super) fn expand(cx: &Context, b: &mut Builder, inst: Inst, target: &dyn Legality) -> Option<Results> {
    let op = b.f.op(inst);
    let args = SmallVec::<[Value; 3]>::from_slice(b.f.args(inst));
    let ty = b.f.defs(inst).first().map_or(Type::Void, |&result| b.f.ty(result));
    let result = match op {
        Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. } => {
            transfer::expand(cx, b, inst, target);
            return Some(Results::new());
        }
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => {
            return atomics::expand(cx, b, inst);
        }
        Op::FFrexp => return float::frexp(b, inst).map(Results::from),
        _ if op.info().shape == Shape::Overflow => {
            return Some(integer::with_overflow(b, op, args[0], args[1]).into());
        }
        _ if op.info().shape == Shape::Convert => convert::expand(cx, b, op, ty, args[0])?,
        Op::PtrMask => {
            let address = b.cast(Op::PtrToInt, b.f.ty(args[1]), args[0]);
            let masked = b.and(address, args[1]);
            b.cast(Op::IntToPtr, ty, masked)
        }
        _ => match b.f.ty(*args.first()?) {
            Type::Ptr(space) if matches!(op, Op::ICmp(_)) => {
                let [x, y] = [0, 1].map(|at| b.cast(Op::PtrToInt, cx.layout.offset_type(space), args[at]));
                b.value(op, ty, &[x, y])
            }
            Type::Float(_) => float::expand(b, inst, target)?,
            Type::Int(_) => widen::expand(b, op, &args)
                .or_else(|| halve::expand(b, op, &args))
                .or_else(|| integer::expand(b, op, ty, &args, target))?,
            _ => return None,
        },
    };
    Some(smallvec![result])
}

/// The width of an integer.
fn width(f: &Function, x: Value) -> u16 {
    f.ty(x).int_bits().expect("an integer")
}

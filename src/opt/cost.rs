//! Rough costs, in machine instructions, for the passes that trade code for branches.

use crate::mir::generic::{Effects, Shape};
use crate::mir::{Context, FnAttrs, Function, Inst, Op, Type};

/// What a division, a root or a transcendental function counts for.
const SLOW: u32 = 10;

/// How many registers a value takes.
pub(super) fn registers(cx: &Context, ty: Type) -> u32 {
    cx.layout.bits_of(ty).div_ceil(32).min(1 << 16) as u32
}

pub(super) fn of(cx: &Context, f: &Function, inst: Inst) -> u32 {
    use Op::*;
    let each = match f.op(inst) {
        Phi | Br | Bitcast | Trunc | Freeze | ArithmeticFence | FNeg | FAbs | PtrToInt | IntToPtr
        | BuildVector => 0,
        ExtractValue(_) | InsertValue(_) | ShuffleVector => 0,
        ExtractElement | InsertElement | PtrAdd
            if f.args(inst).last().is_some_and(|&last| f.is_const(last)) =>
        {
            0
        }
        Load(_) | Store(_) => return 1,
        FAdd | FSub | FMul | Fma | FMulAdd | FMinNum | FMaxNum | FCopySign | FFloor | FCeil | FTrunc
        | FRint => 1,
        UDiv | SDiv | URem | SRem => SLOW,
        op if matches!(op.info().shape, Shape::Float(_)) => SLOW,
        _ => 1,
    };
    each * f.defs(inst).first().map_or(1, |&def| registers(cx, f.ty(def)).max(f.ty(def).lanes().into()))
}

/// Whether `inst` may run where it would not have, whatever its operands are.
pub(super) fn is_speculatable(cx: &Context, f: &Function, inst: Inst) -> bool {
    let divisor = || f.as_signed(f.args(inst)[1]);
    match f.op(inst) {
        Op::Phi | Op::Alloca { .. } => false,
        Op::UDiv | Op::URem => divisor().is_some_and(|divisor| divisor != 0),
        Op::SDiv | Op::SRem => divisor().is_some_and(|divisor| divisor != 0 && divisor != -1),
        Op::Call(_) | Op::Intrinsic(_) if !f.call_attrs(cx, inst).contains(FnAttrs::SPECULATABLE) => false,
        _ => f.effects(cx, inst) == Effects::empty(),
    }
}

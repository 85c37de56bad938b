//! Folds for the code that legalization itself makes. With them one expansion serves variable and
//! constant operands alike, and a constant stays one for those who need it to: switches and divisions.

use smallvec::SmallVec;

use crate::mir::generic::Shape;
use crate::mir::{Const, Function, Inst, Op, Type, Value};
use crate::opt;

/// A value that the result of `inst` is known to equal.
pub(super) fn simplify(f: &mut Function, inst: Inst) -> Option<Value> {
    use Op::*;
    let op = f.op(inst);
    let &[result] = f.defs(inst) else { return None };
    let ty = f.ty(result);
    match (op, f.args(inst)) {
        (Select, &[condition, x, y]) if x == y || f.as_bits(condition) == Some(1) => Some(x),
        (Select, &[condition, _, y]) if f.as_bits(condition) == Some(0) => Some(y),
        (Add | Sub | Or | Xor | Shl | LShr | AShr | PtrAdd, &[x, y]) if is_zero(f, y) => Some(x),
        (Add | Or | Xor, &[x, y]) if is_zero(f, x) => Some(y),
        (And | Mul | UMulH, &[_, zero]) | (And | Mul | UMulH | Shl | LShr | AShr, &[zero, _])
            if is_zero(f, zero) =>
        {
            Some(zero)
        }
        (FShl, &[x, _, amount]) | (FShr, &[_, x, amount]) if is_zero(f, amount) => Some(x),
        (And, &[x, y]) if f.as_signed(y) == Some(-1) => Some(x),
        (_, args) if matches!(ty, Type::Int(..=64)) && op.info().shape != Shape::Special => {
            let args: Option<SmallVec<[_; 3]>> =
                args.iter().map(|&arg| Some((f.ty(arg), f.as_bits(arg)?))).collect();
            Some(f.constant(ty, Const::Bits(opt::evaluate(op, ty, &args?)?)))
        }
        _ => None,
    }
}

fn is_zero(f: &Function, value: Value) -> bool {
    match f.as_const(value) {
        Some(Const::Composite(limbs)) => limbs.iter().all(|&limb| is_zero(f, limb)),
        constant => constant == Some(&Const::Bits(0)),
    }
}

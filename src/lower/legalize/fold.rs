//! Folds for the code that legalization itself makes. With them one expansion serves variable and
//! constant operands alike, and a constant stays one for those who need it to: switches and divisions.

use crate::mir::generic::IntCond;
use crate::mir::{Const, Function, Inst, Op, Type, Value};

/// A value that the result of `inst` is known to equal.
pub(super) fn simplify(f: &mut Function, inst: Inst) -> Option<Value> {
    use Op::*;
    let op = f.op(inst);
    let ty = f.ty(*f.defs(inst).first()?);
    let bits = u64::from(ty.int_bits().unwrap_or(0));
    match (op, f.args(inst)) {
        (Select, &[condition, x, y]) if x == y || f.as_bits(condition) == Some(1) => Some(x),
        (Select, &[condition, _, y]) if f.as_bits(condition) == Some(0) => Some(y),
        (Add | Sub | Or | Xor | Shl | LShr | AShr | PtrAdd, &[x, y]) if is_zero(f, y) => Some(x),
        (Add | Or | Xor, &[x, y]) if is_zero(f, x) => Some(y),
        (And | Mul | UMulH, &[_, zero]) | (And | Mul | UMulH | Shl | LShr | AShr, &[zero, _]) if is_zero(f, zero) => Some(zero),
        (FShl, &[x, _, amount]) | (FShr, &[_, x, amount]) if is_zero(f, amount) => Some(x),
        _ if !matches!(ty, Type::Int(..=64)) => None,
        (Trunc | ZExt, &[x]) => Some(f.int(ty, f.as_bits(x)? as i64)),
        (SExt, &[x]) => Some(f.int(ty, f.as_signed(x)?)),
        (And, &[x, y]) if f.as_signed(y) == Some(-1) => Some(x),
        (_, &[x, y]) => {
            let (a, b) = (f.as_bits(x)?, f.as_bits(y)?);
            let result = match op {
                ICmp(IntCond::Ne) => (a != b).into(),
                Add => a.wrapping_add(b),
                Sub => a.wrapping_sub(b),
                Mul => a.wrapping_mul(b),
                And => a & b,
                Or => a | b,
                Xor => a ^ b,
                Shl if b < bits => a << b,
                LShr if b < bits => a >> b,
                AShr if b < bits => (f.as_signed(x)? >> b) as u64,
                _ => return None,
            };
            Some(f.int(ty, result as i64))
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

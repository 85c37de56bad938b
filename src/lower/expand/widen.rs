//! Integer operations done in a wider type.

use super::{integer, width};
use crate::mir::{Builder, Op, Type, Value};

/// The width in which integers of `bits` bits are computed when their own will not do.
pub(crate) fn container_bits(bits: u16) -> u16 {
    bits.next_power_of_two().max(32)
}

pub(super) fn expand(b: &mut Builder, op: Op, args: &[Value]) -> Option<Value> {
    use Op::*;
    let narrow = b.f.ty(args[0]);
    let bits = width(b.f, args[0]);
    let wide_bits = match op {
        UMulH | SMulH if bits <= 32 || !bits.is_power_of_two() => container_bits(2 * bits),
        _ => container_bits(bits),
    };
    if wide_bits == bits {
        return None;
    }
    let extend = match op {
        SDiv | SRem | AShr | SMin | SMax | SMulH | Abs | SAddSat | SSubSat => SExt,
        ICmp(cond) if cond.is_signed() => SExt,
        Add | Sub | Mul | UDiv | URem | And | Or | Xor | Shl | LShr | UMin | UMax | UMulH | ICmp(_) => ZExt,
        UAddSat | USubSat | Ctlz | Cttz | Ctpop | BSwap | BitReverse => ZExt,
        _ => return None,
    };
    let wide = Type::Int(wide_bits);
    let (bits, spare) = (i64::from(bits), i64::from(wide_bits - bits));
    let x = b.cast(extend, wide, args[0]);
    let y = args.get(1).map_or(x, |&y| b.cast(extend, wide, y));
    let result = match op {
        ICmp(cond) => return Some(b.icmp(cond, x, y)),
        UMulH | SMulH => {
            let product = b.mul(x, y);
            b.lshr(product, bits)
        }
        // At the top of the wide type, the narrow one overflows exactly when that does.
        UAddSat | SAddSat | SSubSat => {
            let (x, y) = (b.shl(x, spare), b.shl(y, spare));
            let sum = b.binary(op, x, y);
            b.lshr(sum, spare)
        }
        Ctlz => {
            let zeros = b.unary(Ctlz, x);
            b.sub(zeros, spare)
        }
        Cttz => {
            let stop = integer::bit(b, wide, bits);
            let stopped = b.or(x, stop);
            b.unary(Cttz, stopped)
        }
        BSwap | BitReverse => {
            let mirrored = b.unary(op, x);
            b.lshr(mirrored, spare)
        }
        Abs | Ctpop => b.unary(op, x),
        _ => b.binary(op, x, y),
    };
    Some(b.cast(Trunc, narrow, result))
}

//! `llvm.smul.fix` and its kin, as operations on integers that are wide enough to be exact.
//!
//! The direction of rounding is left open. It is downwards, as in llc.

use super::Translator;
use crate::limits;
use crate::mir::generic::IntCond;
use crate::mir::{Builder, Fault, Flags, Op, Scalar, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(in crate::llvm) struct FixedPoint {
    divides: bool,
    is_signed: bool,
    saturates: bool,
}

impl Translator<'_> {
    pub(super) fn fixed_point(&mut self, op: FixedPoint, [x, y, scale]: [Value; 3]) -> Result<Value, Fault> {
        let (ty, scale) = (self.f.ty(x), self.immediate(scale)?);
        let bits = ty.int_bits().filter(|&bits| scale <= bits.into() && self.f.ty(y) == ty);
        let (bits, scale) = (bits.ok_or_else(|| self.wrong_types())?, scale as u16);
        let needed = match (op.divides, op.saturates) {
            (false, true) => 2 * bits,
            // The least number, divided by -1, must not overflow.
            (true, true) if op.is_signed => bits + scale + 1,
            _ => bits + scale,
        };
        self.at_most("the number of bits that this exact result needs", needed.into(), limits::INTEGER_BITS)?;
        let wide = ty.with_lane(Scalar::Int(needed.next_power_of_two()));

        let b = &mut self.builder(Flags::empty());
        let [x, y] = [x, y].map(|operand| b.cast(op.extension(), wide, operand));
        let exact = if op.divides {
            let scaled = b.shl(x, i64::from(scale));
            if op.is_signed { floor_quotient(b, scaled, y) } else { b.binary(Op::UDiv, scaled, y) }
        } else {
            let product = b.mul(x, y);
            b.binary(if op.is_signed { Op::AShr } else { Op::LShr }, product, i64::from(scale))
        };
        Ok(if op.saturates { op.saturate(b, ty, exact) } else { b.cast(Op::Trunc, ty, exact) })
    }
}

impl FixedPoint {
    pub(super) const PRODUCT: Self = Self { divides: false, is_signed: false, saturates: false };
    pub(super) const QUOTIENT: Self = Self { divides: true, ..Self::PRODUCT };

    pub(super) const fn signed(self) -> Self {
        Self { is_signed: true, ..self }
    }

    pub(super) const fn saturating(self) -> Self {
        Self { saturates: true, ..self }
    }

    fn extension(self) -> Op {
        if self.is_signed { Op::SExt } else { Op::ZExt }
    }

    fn saturate(self, b: &mut Builder, ty: Type, exact: Value) -> Value {
        let narrow = b.cast(Op::Trunc, ty, exact);
        let kept = b.cast(self.extension(), b.f.ty(exact), narrow);
        let fits = b.icmp(IntCond::Eq, kept, exact);
        if !self.is_signed {
            return b.choose(ty, fits, narrow, -1);
        }
        let (one, is_negative) = (b.f.int(ty, 1), b.icmp(IntCond::Slt, exact, 0));
        let least = b.shl(one, i64::from(ty.int_bits().expect("an integer")) - 1);
        let greatest = b.not(least);
        let bound = b.select(is_negative, least, greatest);
        b.select(fits, narrow, bound)
    }
}

fn floor_quotient(b: &mut Builder, x: Value, y: Value) -> Value {
    let quotient = b.binary(Op::SDiv, x, y);
    let (product, signs) = (b.mul(quotient, y), b.xor(x, y));
    let (is_exact, correction) = (b.icmp(IntCond::Eq, product, x), b.sign_mask(signs));
    let below = b.add(quotient, correction);
    b.select(is_exact, quotient, below)
}

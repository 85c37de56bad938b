//! Shifts.

use super::{Binary, Combiner};
use crate::mir::{Flags, Op, Scalar, Value};
use crate::opt::analysis::narrow_width;

impl Combiner<'_, '_> {
    pub(super) fn shift(&mut self, it: Binary) -> Option<Value> {
        let bits = self.bits(it.a);
        if it.op == Op::AShr && bits.is_non_negative() {
            return Some(self.with(it.flags).binary(Op::LShr, it.a, it.b));
        }
        let amount = it.imm.filter(|&amount| amount < it.width.into())? as u32;
        if amount == 0 || it.op == Op::AShr && bits.sign_bits() == it.width {
            return Some(it.a);
        }
        if it.op == Op::Shl {
            self.promise(Flags::NUW, bits.leading_zeros() >= amount);
            self.promise(Flags::NSW, bits.sign_bits() > amount);
        }
        let demanded =
            if it.op == Op::Shl { it.all_ones() >> amount } else { it.all_ones() >> amount << amount };
        if let Some(source) = self.source_of_bits(it.a, demanded) {
            return Some(self.binary(it.op, source, it.b));
        }
        let (inner, &[x, first]) = self.f.def_op(it.a)? else { return None };
        let first = self.f.as_splat(first)?;
        if (inner, it.op) == (Op::Mul, Op::Shl) {
            let is_small = first.checked_mul(1 << amount).is_some_and(|factor| factor <= it.all_ones() >> 1);
            let flags = if is_small { self.f.flags(self.inst) & self.flags_of(it.a) } else { Flags::empty() };
            return Some(self.with(flags).binary_imm(Op::Mul, x, (first << amount) as i64));
        }
        self.shift_of_shift(
            it,
            amount,
            inner,
            x,
            Some(first).filter(|&first| first < it.width.into())? as u32,
        )
    }

    /// `it` shifts, by `second`, the result of `inner x, first`.
    fn shift_of_shift(&mut self, it: Binary, second: u32, inner: Op, x: Value, first: u32) -> Option<Value> {
        let inner_flags = self.flags_of(it.a);
        let loses_nothing = match (inner, it.op) {
            _ if inner == it.op => {
                // Two logical shifts by the whole width are a known constant, and do not come here.
                let (sum, flags) =
                    ((first + second).min(it.width - 1), self.f.flags(self.inst) & inner_flags);
                return Some(self.with(flags).binary_imm(it.op, x, sum.into()));
            }
            (Op::Shl, Op::LShr) => inner_flags.contains(Flags::NUW),
            (Op::Shl, Op::AShr) => inner_flags.contains(Flags::NSW),
            (Op::LShr | Op::AShr, Op::Shl) => inner_flags.contains(Flags::EXACT),
            _ => return None,
        };
        if loses_nothing {
            let (op, amount) = if first > second { (inner, first - second) } else { (it.op, second - first) };
            return Some(self.build_imm(op, x, amount.into()));
        }
        match it.op {
            // The low half, sign-extended and scaled: how LLVM writes an `int` index.
            Op::AShr if it.width == 64 && first == 32 && second <= 32 => {
                let low = self.cast(Op::Trunc, it.ty.with_lane(Scalar::Int(32)), x);
                let extended = self.cast(Op::SExt, it.ty, low);
                Some(self.build_imm(Op::Shl, extended, (32 - second).into()))
            }
            Op::LShr if first == second => Some(self.build_imm(Op::And, x, it.all_ones() >> first)),
            Op::Shl if first == second => Some(self.build_imm(Op::And, x, u64::MAX << first)),
            _ => None,
        }
    }

    pub(super) fn funnel_shift(&mut self, op: Op) -> Option<Value> {
        let [high, low, amount] = self.operands();
        let width = u64::from(narrow_width(self.f.ty(high))?);
        let amount = self.f.as_splat(amount)? % width;
        let down = if op == Op::FShl { width - amount } else { amount };
        match (self.f.as_splat(high), self.f.as_splat(low)) {
            _ if amount == 0 => Some(if op == Op::FShl { high } else { low }),
            (Some(0), _) => Some(self.build_imm(Op::LShr, low, down)),
            (_, Some(0)) => Some(self.build_imm(Op::Shl, high, width - down)),
            _ => None,
        }
    }
}

//! `and`, `or` and `xor`.

use super::{Binary, Combiner};
use crate::mir::generic::FloatCond;
use crate::mir::{Flags, Op, Type, Value};
use crate::opt::Stage;

impl Combiner<'_, '_> {
    pub(super) fn and(&mut self, it: Binary) -> Option<Value> {
        for (x, y) in it.either_way() {
            if x == y || self.bits(x).max() & !self.bits(y).ones == 0 || self.absorbs(Op::And, Op::Or, x, y) {
                return Some(x);
            }
            if self.inverse_of(x) == Some(y) {
                return Some(self.f.zero(it.ty));
            }
        }
        if let Some(source) = it.imm.and_then(|demanded| self.source_of_bits(it.a, demanded)) {
            return Some(self.binary(Op::And, source, it.b));
        }
        self.merge_constants(it).or_else(|| self.factor(it))
    }

    pub(super) fn or(&mut self, it: Binary) -> Option<Value> {
        for (x, y) in it.either_way() {
            if x == y || self.bits(y).max() & !self.bits(x).ones == 0 || self.absorbs(Op::Or, Op::And, x, y) {
                return Some(x);
            }
            if self.inverse_of(x) == Some(y) {
                return Some(self.constant(it.ty, u64::MAX));
            }
        }
        self.promise(Flags::DISJOINT, self.bits(it.a).max() & self.bits(it.b).max() == 0);
        self.merge_constants(it).or_else(|| self.factor(it)).or_else(|| self.join_shifts(it))
    }

    pub(super) fn xor(&mut self, it: Binary) -> Option<Value> {
        if it.a == it.b {
            return Some(self.f.zero(it.ty));
        }
        if it.imm == Some(0) {
            return Some(it.a);
        }
        if it.width == 1
            && it.imm == Some(1)
            && let Some(inverted) = self.invert_comparison(it.a)
        {
            return Some(inverted);
        }
        if self.bits(it.a).max() & self.bits(it.b).max() == 0 {
            return Some(self.with(Flags::DISJOINT).binary(Op::Or, it.a, it.b));
        }
        (it.either_way().into_iter().find_map(|(x, y)| self.beside(Op::Xor, x, y)))
            .or_else(|| self.merge_constants(it))
            .or_else(|| self.factor(it))
            .or_else(|| self.join_shifts(it))
    }

    /// The opposite of a comparison that has one use.
    pub(super) fn invert_comparison(&mut self, value: Value) -> Option<Value> {
        let flags = self.flags_of(value);
        match self.f.def_op(value).filter(|_| self.has_one_use(value))? {
            (Op::ICmp(cond), &[a, b]) => Some(self.icmp(cond.inverted(), a, b)),
            (Op::FCmp(cond), &[a, b]) => Some(self.with(flags).fcmp(cond.inverted(), a, b)),
            _ => None,
        }
    }

    /// Whether `x op y` is `x` because one operand contains the other.
    fn absorbs(&self, op: Op, dual: Op, x: Value, y: Value) -> bool {
        self.beside(op, x, y).or(self.beside(dual, y, x)).is_some()
    }

    /// An operand of `value` that has the same `demanded` bits.
    pub(super) fn source_of_bits(&self, value: Value, demanded: u64) -> Option<Value> {
        let (op, &[a, b]) = self.f.def_op(value)? else { return None };
        let is_neutral = |other| match op {
            Op::Or | Op::Xor => self.bits(other).max() & demanded == 0,
            Op::And => demanded & !self.bits(other).ones == 0,
            Op::Add => self.bits(other).trailing_zeros() >= 64 - demanded.leading_zeros(),
            _ => false,
        };
        [(a, b), (b, a)].into_iter().find_map(|(source, other)| is_neutral(other).then_some(source))
    }

    /// Does once, after the operation, what was done to both operands.
    fn factor(&mut self, it: Binary) -> Option<Value> {
        if !self.has_one_use(it.a) || !self.has_one_use(it.b) {
            return None;
        }
        if let (Some(x), Some(y)) = (self.inverse_of(it.a), self.inverse_of(it.b)) {
            let dual = match it.op {
                Op::And => Op::Or,
                Op::Or => Op::And,
                _ => return Some(self.binary(Op::Xor, x, y)),
            };
            let inner = self.binary(dual, x, y);
            return Some(self.not(inner));
        }
        match (self.f.def_op(it.a)?, self.f.def_op(it.b)?) {
            ((Op::FCmp(first), &[a, b]), (Op::FCmp(second), &[c, d]))
                if [a, b] == [c, d] && it.op != Op::Xor =>
            {
                let (first, second) = (first as usize, second as usize);
                Some(self.fcmp(
                    FloatCond::ALL[if it.op == Op::And { first & second } else { first | second }],
                    a,
                    b,
                ))
            }
            ((extend @ (Op::ZExt | Op::SExt), &[x]), (other, &[y]))
                if other == extend
                    && self.f.ty(x) == self.f.ty(y)
                    && matches!(self.f.ty(x).lane(), Type::I1 | Type::I32) =>
            {
                let inner = self.binary(it.op, x, y);
                Some(self.cast(extend, it.ty, inner))
            }
            ((Op::And, &[x, first]), (Op::And, &[y, second])) if x == y && it.op != Op::And => {
                let both = self.binary(it.op, first, second);
                Some(self.binary(Op::And, x, both))
            }
            _ => None,
        }
    }

    /// `high << n | low >> (width - n)` is a funnel shift.
    fn join_shifts(&mut self, it: Binary) -> Option<Value> {
        let is_cheap = it.ty == Type::I32 || self.stage == Stage::Generic && it.width == 64;
        let (high, low, amount) = it.either_way().into_iter().find_map(|(left, right)| {
            let ((high, up), (low, down)) = (self.with_imm(Op::Shl, left)?, self.with_imm(Op::LShr, right)?);
            (is_cheap && up > 0 && down > 0 && up.checked_add(down)? == u64::from(it.width))
                .then_some((high, low, down))
        })?;
        let amount = self.constant(it.ty, amount);
        Some(self.apply(Op::FShr, &[high, low, amount]))
    }
}

//! Integer comparisons.

use super::{Binary, Combiner};
use crate::mir::generic::IntCond;
use crate::mir::platform::Quantity;
use crate::mir::{Flags, Op, Scalar, Type, Value};
use crate::opt::analysis::{dispatch, mask};
use crate::opt::fold;

impl Combiner<'_, '_> {
    pub(super) fn compare(&mut self, cond: IntCond, it: Binary) -> Option<Value> {
        let (a, b) = (self.bits(it.a), self.bits(it.b));
        let outcome = if it.a == it.b { Some(fold::compare(cond, 1, 0, 0)) } else { a.compare(cond, b) };
        let outcome = outcome.or_else(|| self.compare_offsets(cond, it));
        if let Some(outcome) = outcome.or_else(|| self.compare_group_id(cond, it)) {
            return Some(self.constant(it.ty.with_lane(Scalar::Int(1)), outcome.into()));
        }
        if let Some(simpler) = it.imm.and_then(|imm| self.compare_imm(cond, it, imm)) {
            return Some(simpler);
        }
        if it.width <= 32 {
            return None;
        }
        // Sign extension keeps both orders; zero extension makes both the unsigned one.
        let cond = match cond {
            _ if a.fits_signed(32) && b.fits_signed(32) => cond,
            _ if !a.fits_unsigned(32) || !b.fits_unsigned(32) => return None,
            IntCond::Slt => IntCond::Ult,
            IntCond::Sle => IntCond::Ule,
            IntCond::Sgt => IntCond::Ugt,
            IntCond::Sge => IntCond::Uge,
            _ => cond,
        };
        let [a, b] = [it.a, it.b].map(|x| self.cast(Op::Trunc, it.ty.with_lane(Scalar::Int(32)), x));
        Some(self.icmp(cond, a, b))
    }

    /// Two values that differ by constants, which are added to one base without wrapping.
    fn compare_offsets(&self, cond: IntCond, it: Binary) -> Option<bool> {
        let exact = if cond.is_signed() { Flags::NSW } else { Flags::NUW };
        let split = |value| {
            let sum = self.with_imm(Op::Add, value).filter(|_| self.flags_of(value).contains(exact));
            let union =
                || self.with_imm(Op::Or, value).filter(|_| self.flags_of(value).contains(Flags::DISJOINT));
            sum.or_else(union).unwrap_or((value, 0))
        };
        let ((base, first), (other, second)) = (split(it.a), split(it.b));
        (base == other).then(|| fold::compare(cond, it.width, first, second))
    }

    /// The device library asks so whether a work-group is a whole one.
    fn compare_group_id(&self, cond: IntCond, it: Binary) -> Option<bool> {
        let (id, count) = match cond {
            IntCond::Ult => (it.a, it.b),
            IntCond::Ugt => (it.b, it.a),
            _ => return None,
        };
        let (cx, f) = (self.sweep.cx, &*self.f);
        let (Quantity::GroupId, axis) = dispatch::quantity(cx, f, id)? else { return None };
        (dispatch::quantity(cx, f, count)? == (Quantity::GroupCount, axis)
            && dispatch::has_whole_groups(cx, f))
        .then_some(true)
    }

    fn compare_imm(&mut self, cond: IntCond, it: Binary, imm: u64) -> Option<Value> {
        let holds = |value| fold::compare(cond, it.width, value, imm);
        if let Some((condition, if_true, if_false)) = self.as_choice(it.a) {
            return Some(match (holds(if_true), holds(if_false)) {
                (true, false) => condition,
                (false, true) => self.not(condition),
                (always, _) => self.constant(it.ty.with_lane(Scalar::Int(1)), always.into()),
            });
        }
        if !matches!(cond, IntCond::Eq | IntCond::Ne) || !self.has_one_use(it.a) {
            return None;
        }
        let (op, &[x, y]) = self.f.def_op(it.a)? else { return None };
        let other = match (op, self.f.as_splat(y)) {
            (Op::Add, Some(added)) => self.constant(it.ty, imm.wrapping_sub(added)),
            (Op::Xor, Some(flipped)) => self.constant(it.ty, imm ^ flipped),
            (Op::Sub | Op::Xor, _) if imm == 0 => y,
            _ => return None,
        };
        Some(self.icmp(cond, x, other))
    }

    /// A condition of the same shape as `value`, and the two constants between which it chooses.
    fn as_choice(&self, value: Value) -> Option<(Value, u64, u64)> {
        let ty = self.f.ty(value);
        let choice = match self.f.def_op(value) {
            _ if ty.lane() == Type::I1 => (value, 1, 0),
            Some((Op::ZExt, &[condition])) => (condition, 1, 0),
            Some((Op::SExt, &[condition])) => (condition, mask(ty.int_bits()?.into()), 0),
            Some((Op::Select, &[condition, a, b])) => (condition, self.f.as_splat(a)?, self.f.as_splat(b)?),
            _ => return None,
        };
        (self.f.ty(choice.0) == ty.with_lane(Scalar::Int(1))).then_some(choice)
    }
}

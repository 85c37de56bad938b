//! The intrinsics that rearrange, count or fold the lanes of vectors. They are read lane by lane.

use super::{Call, Translator};
use crate::mir::generic::IntCond;
use crate::mir::{Fault, Flags, Op, Scalar, Type, Value};

#[derive(Clone, Copy, Debug)]
pub(in crate::llvm) enum VectorOp {
    /// Folds the lanes of the last operand, in order, into the first operand if there are two.
    Reduce(Op),
    /// Folds a long vector into a short one.
    PartialReduce(Op),
    Reverse,
    /// With an offset from the start or, if it is negative, from the end.
    Splice,
    SpliceLeft,
    SpliceRight,
    Insert,
    Extract,
    Interleave,
    Deinterleave,
    Compress,
    Step,
    ActiveLanes,
    LastActive,
    TrailingZeros,
    /// A division that only the lanes of a mask take part in.
    Masked(Op),
}

impl Translator<'_> {
    pub(super) fn vector_intrinsic(&mut self, op: VectorOp, call: &Call) -> Result<Value, Fault> {
        let (ty, count) = (call.result.ty, usize::from(call.result.ty.lanes()));
        let lanes = match (op, &call.args[..]) {
            (VectorOp::Reduce(op), &[ref start @ .., vector]) if start.len() < 2 => {
                let operands = [start, &self.lanes(vector)].concat();
                let mut b = self.builder(call.flags);
                return Ok(operands[1..].iter().fold(operands[0], |sum, &lane| b.binary(op, sum, lane)));
            }
            (VectorOp::PartialReduce(op), &[start, vector]) => {
                let mut sums = self.lanes(start);
                for (lane, at) in self.lanes(vector).into_iter().zip((0..sums.len()).cycle()) {
                    sums[at] = self.builder(call.flags).binary(op, sums[at], lane);
                }
                sums
            }
            (VectorOp::Reverse, &[vector]) => self.lanes(vector).into_iter().rev().collect(),
            (VectorOp::Splice | VectorOp::SpliceLeft | VectorOp::SpliceRight, &[first, second, offset])
                if [first, second, offset].map(|arg| self.f.ty(arg)) == [ty, ty, Type::I32] =>
            {
                let both = [self.lanes(first), self.lanes(second)].concat();
                self.splice(op, both, offset)?
            }
            (VectorOp::Insert, &[whole, part, start]) => {
                let (mut lanes, part) = (self.lanes(whole), self.lanes(part));
                self.lanes_from(&mut lanes, start, part.len())?.copy_from_slice(&part);
                lanes
            }
            (VectorOp::Extract, &[whole, start]) => {
                let mut lanes = self.lanes(whole);
                self.lanes_from(&mut lanes, start, count)?.to_vec()
            }
            (VectorOp::Interleave, args @ &[first, ..])
                if args.iter().all(|&arg| self.f.ty(arg) == self.f.ty(first))
                    && args.len() * usize::from(self.f.ty(first).lanes()) == count =>
            {
                let parts: Vec<_> = args.iter().map(|&arg| self.lanes(arg)).collect();
                (0..count).map(|at| parts[at % parts.len()][at / parts.len()]).collect()
            }
            (VectorOp::Deinterleave, &[vector]) => return self.deinterleave(ty, vector),
            (VectorOp::Compress, &[vector, mask, rest]) if self.is_mask_of(mask, self.f.ty(vector)) => {
                return Ok(self.compress(vector, mask, rest));
            }
            (VectorOp::Step, []) if ty.int_bits().is_some() => {
                (0..count).map(|lane| self.f.int(ty.lane(), lane as i64)).collect()
            }
            (VectorOp::ActiveLanes, &[base, end]) if let Type::Int(bits) = self.f.ty(base) => {
                // No lane's number may wrap.
                let (wide, mut b) = (Type::Int(bits.max(32)), self.builder(Flags::empty()));
                let left = b.binary(Op::USubSat, end, base);
                let left = b.cast(Op::ZExt, wide, left);
                (0..count).map(|lane| b.icmp(IntCond::Ugt, left, lane as i64)).collect()
            }
            (VectorOp::LastActive, &[vector, mask, none]) if self.is_mask_of(mask, self.f.ty(vector)) => {
                let lanes = self.lanes(mask).into_iter().zip(self.lanes(vector));
                let mut b = self.builder(Flags::empty());
                return Ok(lanes.fold(none, |last, (is_on, lane)| b.select(is_on, lane, last)));
            }
            (VectorOp::TrailingZeros, &[vector, _])
                if ty.int_bits().is_some() && self.f.ty(vector).int_bits().is_some() =>
            {
                return Ok(self.trailing_zeros(ty, vector));
            }
            (VectorOp::Masked(op), &[a, divisor, mask]) if ty.int_bits().is_some() => {
                let mut b = self.builder(Flags::empty());
                let divisor = b.choose(ty, mask, divisor, 1);
                return Ok(b.binary(op, a, divisor));
            }
            _ => return Err(self.wrong_types()),
        };
        self.vector(ty, &lanes)
    }

    /// Half of the lanes of `both`, from where `offset` says.
    fn splice(&mut self, op: VectorOp, mut both: Vec<Value>, offset: Value) -> Result<Vec<Value>, Fault> {
        let count = both.len() / 2;
        let (is_from_end, distance) = match op {
            VectorOp::Splice => {
                let offset = self.immediate(offset)? as i32;
                (offset < 0, Some(offset.unsigned_abs().into()))
            }
            _ => (matches!(op, VectorOp::SpliceRight), self.f.as_bits(offset)),
        };
        if let Some(distance) = distance {
            // Any further gives poison.
            let distance = count.min(distance as usize);
            return Ok(both[if is_from_end { count - distance } else { distance }..][..count].to_vec());
        }
        let mut b = self.builder(Flags::empty());
        let start = if is_from_end { b.sub_from(count as i64, offset) } else { offset };
        for step in (0..=count.ilog2()).map(|bit| 1_usize << bit) {
            let bit = b.and(start, step as i64);
            let moves = b.icmp(IntCond::Ne, bit, 0);
            for at in 0..both.len() - step {
                both[at] = b.select(moves, both[at + step], both[at]);
            }
        }
        Ok(both[..count].to_vec())
    }

    fn deinterleave(&mut self, ty: Type, vector: Value) -> Result<Value, Fault> {
        let (part, lanes) = (self.field_type(ty, 0)?, self.lanes(vector));
        let factor = lanes.len() / usize::from(part.lanes());
        let mut parts = Vec::new();
        for first in 0..factor {
            let chosen: Vec<Value> = lanes[first..].iter().step_by(factor).copied().collect();
            parts.push(self.vector(part, &chosen)?);
        }
        self.composite(ty, &parts).map_err(|_| self.wrong_types())
    }

    fn compress(&mut self, vector: Value, mask: Value, mut result: Value) -> Value {
        let lanes = self.lanes(mask).into_iter().zip(self.lanes(vector));
        let (mut next, mut b) = (self.f.zero(Type::I32), self.builder(Flags::empty()));
        for (is_on, lane) in lanes {
            let extended = b.apply(Op::InsertElement, &[result, lane, next]);
            let step = b.cast(Op::ZExt, Type::I32, is_on);
            (result, next) = (b.select(is_on, extended, result), b.add(next, step));
        }
        result
    }

    fn trailing_zeros(&mut self, ty: Type, vector: Value) -> Value {
        let lanes = self.lanes(vector);
        let (mut zeros, mut b) = (self.f.int(ty, lanes.len() as i64), self.builder(Flags::empty()));
        for (at, &lane) in lanes.iter().enumerate().rev() {
            let is_zero = b.icmp(IntCond::Eq, lane, 0);
            zeros = b.choose(ty, is_zero, zeros, at as i64);
        }
        zeros
    }

    fn lanes_from<'v>(
        &self,
        lanes: &'v mut [Value],
        start: Value,
        count: usize,
    ) -> Result<&'v mut [Value], Fault> {
        let part = lanes.get_mut(self.immediate(start)? as usize..).and_then(|rest| rest.get_mut(..count));
        part.ok_or_else(|| self.invalid("this intrinsic names lanes that its vector does not have"))
    }

    pub(super) fn is_mask_of(&self, mask: Value, vector: Type) -> bool {
        vector.is_vector() && self.f.ty(mask) == vector.with_lane(Scalar::Int(1))
    }

    pub(super) fn lanes(&mut self, vector: Value) -> Vec<Value> {
        let mut b = self.builder(Flags::empty());
        (0..b.f.ty(vector).lanes()).map(|lane| b.extract_lane(vector, lane)).collect()
    }

    pub(super) fn vector(&mut self, ty: Type, lanes: &[Value]) -> Result<Value, Fault> {
        self.require_types(ty.is_vector())?;
        self.composite(ty, lanes).map_err(|_| self.wrong_types())
    }
}

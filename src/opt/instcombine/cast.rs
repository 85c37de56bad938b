//! Conversions.

use smallvec::SmallVec;

use super::Combiner;
use crate::mir::{Flags, FloatKind, Op, Region, Scalar, Type, Value};
use crate::opt::Stage;
use crate::opt::analysis::{mask, narrow_width};

impl Combiner<'_, '_> {
    pub(super) fn conversion(&mut self, op: Op, ty: Type) -> Option<Value> {
        let [x] = self.operands();
        let source = self.f.ty(x);
        let layout = &self.sweep.cx.layout;
        let undone =
            |inverse| self.made_by(inverse, x).map(|[original]| original).filter(|&v| self.f.ty(v) == ty);
        match op {
            Op::Trunc => self.truncate(ty, x),
            Op::ZExt | Op::SExt => self.extend(op, ty, x),
            Op::Bitcast if source == ty => Some(x),
            Op::Bitcast => self.made_by(op, x).map(|[original]| self.cast(op, ty, original)),
            Op::PtrToInt => undone(Op::IntToPtr).filter(|_| layout.bits_of(source) >= layout.bits_of(ty)),
            Op::IntToPtr => undone(Op::PtrToInt).filter(|_| layout.bits_of(source) >= layout.bits_of(ty)),
            Op::AddrSpaceCast => {
                undone(op).filter(|_| source.addr_space() == self.sweep.cx.platform.space_of(Region::Flat))
            }
            Op::UiToFp | Op::SiToFp => self.narrow_before_float(op, ty, x),
            Op::FpTrunc => undone(Op::FpExt).or_else(|| self.compute_narrower(ty, x)),
            _ => None,
        }
    }

    fn truncate(&mut self, ty: Type, x: Value) -> Option<Value> {
        let demanded = mask(narrow_width(ty)?);
        if narrow_width(self.f.ty(x)).is_some()
            && let Some(source) = self.source_of_bits(x, demanded)
        {
            return Some(self.cast(Op::Trunc, ty, source));
        }
        match self.f.def_op(x)? {
            (op @ (Op::Trunc | Op::ZExt | Op::SExt), &[original]) => Some(self.resize(op, ty, original)),
            (Op::Bitcast, &[vector]) => self.lane_as(ty, vector, 0),
            (Op::LShr | Op::AShr, &[whole, amount])
                if ty.int_bits()? as u64 + self.f.as_bits(amount)?.min(1 << 16)
                    <= self.f.ty(x).int_bits()?.into() =>
            {
                self.field_of(ty, whole, self.f.as_bits(amount)?)
            }
            // C computes on `char` and `short` in `int`.
            (op @ (Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor), &[a, b])
                if self.has_one_use(x)
                    && self.stage == Stage::Generic
                    && [a, b].iter().all(|&v| self.is_widened(ty, v)) =>
            {
                let [a, b] = [a, b].map(|operand| self.cast(Op::Trunc, ty, operand));
                Some(self.binary(op, a, b))
            }
            _ => None,
        }
    }

    fn is_widened(&self, from: Type, value: Value) -> bool {
        self.f.is_const(value)
            || matches!(self.f.def_op(value), Some((Op::ZExt | Op::SExt, &[narrow])) if self.f.ty(narrow) == from)
    }

    /// The `ty` that was put `start` bits into `whole`.
    fn field_of(&mut self, ty: Type, whole: Value, start: u64) -> Option<Value> {
        let width = u64::from(ty.int_bits()?);
        let [vector] = self.made_by(Op::Bitcast, whole).filter(|_| start.is_multiple_of(width))?;
        self.lane_as(ty, vector, start / width)
    }

    /// A lane, as wide as the integer `ty`, of a vector that was built from its lanes.
    fn lane_as(&mut self, ty: Type, vector: Value, index: u64) -> Option<Value> {
        let (Op::BuildVector, lanes) = self.f.def_op(vector)? else { return None };
        let (lane, layout) = (*lanes.get(index as usize)?, &self.sweep.cx.layout);
        (!ty.is_vector() && layout.bits_of(self.f.ty(lane)) == layout.bits_of(ty))
            .then(|| self.cast(Op::Bitcast, ty, lane))
    }

    fn extend(&mut self, op: Op, ty: Type, x: Value) -> Option<Value> {
        let width = narrow_width(self.f.ty(x))?;
        if op == Op::SExt && self.bits(x).is_non_negative() {
            return Some(self.with(Flags::NNEG).cast(Op::ZExt, ty, x));
        }
        match self.f.def_op(x)? {
            (inner, &[original]) if inner == op => Some(self.cast(op, ty, original)),
            (Op::Trunc, &[original]) if narrow_width(self.f.ty(original)).is_some() => {
                let bits = self.bits(original);
                if if op == Op::ZExt { bits.fits_unsigned(width) } else { bits.fits_signed(width) } {
                    return Some(self.resize(op, ty, original));
                }
                // Half of a 64-bit register needs no mask.
                let is_mask = op == Op::ZExt && self.f.ty(original) == ty && width != 32;
                is_mask.then(|| self.build_imm(Op::And, original, mask(width)))
            }
            _ => None,
        }
    }

    /// Converts from 32 bits what needs no more.
    fn narrow_before_float(&mut self, op: Op, ty: Type, x: Value) -> Option<Value> {
        narrow_width(self.f.ty(x)).filter(|&width| width > 32 && self.stage == Stage::Generic)?;
        let op = match self.bits(x) {
            bits if bits.fits_unsigned(32) => Op::UiToFp,
            bits if op == Op::SiToFp && bits.fits_signed(32) => Op::SiToFp,
            _ => return None,
        };
        let narrow = self.cast(Op::Trunc, ty.with_lane(Scalar::Int(32)), x);
        Some(self.cast(op, ty, narrow))
    }

    /// Does in `float` what was done in `double` to floats. With over twice the digits, rounding
    /// twice gives what rounding once does.
    fn compute_narrower(&mut self, ty: Type, wide: Value) -> Option<Value> {
        let is_worth_it = self.has_one_use(wide) && self.stage == Stage::Generic;
        let (op, args) = self.f.def_op(wide).filter(|_| is_worth_it && ty.lane() == Type::F32)?;
        // A device need not round a `float` quotient or root correctly, as it must a `double` one.
        let is_exact =
            matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::FNeg | Op::FAbs | Op::FFloor | Op::FCeil)
                || matches!(op, Op::FTrunc | Op::FRint | Op::FMinNum | Op::FMaxNum)
                || matches!(op, Op::FDiv | Op::FSqrt) && !self.sweep.cx.platform.has_driver;
        let args = SmallVec::<[Value; 2]>::from_slice(Some(args).filter(|_| is_exact)?);
        let narrow: Option<SmallVec<[Value; 2]>> = args.into_iter().map(|arg| self.as_single(arg)).collect();
        let flags = self.flags_of(wide) & (Flags::NNAN | Flags::NSZ);
        Some(self.with(flags).apply(op, &narrow?))
    }

    /// The `float` that the `double` `value` equals.
    pub(super) fn as_single(&mut self, value: Value) -> Option<Value> {
        let ty = Some(self.f.ty(value))
            .filter(|ty| ty.lane() == Type::F64)?
            .with_lane(Scalar::Float(FloatKind::Single));
        if let Some([narrow]) = self.made_by(Op::FpExt, value) {
            return Some(narrow).filter(|&narrow| self.f.ty(narrow) == ty);
        }
        let number = self.as_float(value)?;
        (f64::from(number as f32) == number && !(number as f32).is_subnormal())
            .then(|| self.f.float(ty, number))
    }
}

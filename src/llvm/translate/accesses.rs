//! Operations on memory that are read as an access for each element: `llvm.masked.*`,
//! `llvm.experimental.memset.pattern` and `elementwise` atomics. A lane that is off is not touched.

use super::guards::{Guard, Guarded};
use super::{Call, Operands, Translator};
use crate::mir::generic::{Access, IntCond, RmwOp};
use crate::mir::{Align, Fault, Flags, Op, Scalar, Type, Value};

/// Where the lanes of a masked access lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::llvm) enum Placement {
    /// As those of a vector in memory.
    Vector,
    /// Each at its own pointer.
    Scattered,
    /// Those that are on, as the elements of an array.
    Compressed,
}

/// An address, and what is known of it.
type Place = (Value, Align);

impl Translator<'_> {
    pub(super) fn masked_load(&mut self, placement: Placement, call: &Call) -> Result<Value, Fault> {
        let ty = call.result.ty;
        let (base, &[mask, otherwise]) = self.masked_base(call, 0, ty)? else {
            return Err(self.wrong_types());
        };
        self.require_types(self.f.ty(otherwise) == ty)?;
        let (accesses, mut lanes) = (self.masked_lanes(placement, base, mask, ty)?, self.lanes(otherwise));
        for (((address, align), condition), lane) in accesses.into_iter().zip(&mut lanes) {
            let (loaded, op) = (self.f.new_value(ty.lane()), Op::Load(Access::plain(align)));
            let access = self.builder(Flags::empty()).inst(op, &[loaded], &[address]);
            let otherwise = std::mem::replace(lane, loaded);
            self.guards.push(Guard { access, condition, kind: Guarded::Load { otherwise } });
        }
        self.vector(ty, &lanes)
    }

    pub(super) fn masked_store(&mut self, placement: Placement, call: &Call) -> Result<(), Fault> {
        let &vector = call.args.first().ok_or_else(|| self.wrong_types())?;
        let ty = self.f.ty(vector);
        let (base, &[mask]) = self.masked_base(call, 1, ty)? else { return Err(self.wrong_types()) };
        let (accesses, lanes) = (self.masked_lanes(placement, base, mask, ty)?, self.lanes(vector));
        for (((address, align), condition), lane) in accesses.into_iter().zip(lanes) {
            let access = self.builder(Flags::empty()).store(lane, address, align);
            self.guards.push(Guard { access, condition, kind: Guarded::Store });
        }
        Ok(())
    }

    /// The pointer that is operand `at`, and the operands from the mask on.
    fn masked_base<'c>(&self, call: &'c Call, at: usize, ty: Type) -> Result<(Place, &'c [Value]), Fault> {
        match call.args.get(at..).unwrap_or_default() {
            // Before LLVM 22, the alignment was an operand.
            &[pointer, align, ref rest @ ..] if self.f.ty(align) == Type::I32 => {
                match self.immediate(align)? {
                    0 => Ok(((pointer, self.cx().layout.align_of(ty.lane())), rest)),
                    bytes => Ok(((pointer, self.alignment(bytes)?), rest)),
                }
            }
            &[pointer, ref rest @ ..] => Ok(((pointer, call.params[at].align.unwrap_or(Align::BYTE)), rest)),
            [] => Err(self.wrong_types()),
        }
    }

    /// For each lane of a `ty`, where it lies and whether it is on.
    fn masked_lanes(
        &mut self,
        placement: Placement,
        (base, align): Place,
        mask: Value,
        ty: Type,
    ) -> Result<Vec<(Place, Value)>, Fault> {
        let space = self.f.ty(base).addr_space().ok_or_else(|| self.wrong_types())?;
        let pointers = if placement == Placement::Scattered {
            ty.with_lane(Scalar::Ptr(space))
        } else {
            Type::Ptr(space)
        };
        self.require_types(self.is_mask_of(mask, ty) && self.f.ty(base) == pointers)?;
        let conditions = self.lanes(mask);
        let places = match placement {
            Placement::Vector => self.lane_places((base, align), ty)?,
            Placement::Scattered => self.lanes(base).into_iter().map(|pointer| (pointer, align)).collect(),
            Placement::Compressed => {
                let (offsets, stride) =
                    (self.cx().layout.offset_type(space), self.cx().layout.size_of(ty.lane()));
                let (mut offset, mut b) = (self.f.zero(offsets), self.builder(Flags::empty()));
                let mut places = Vec::new();
                for &condition in &conditions {
                    places.push((b.binary(Op::PtrAdd, base, offset), align.at_offset(stride)));
                    let step = b.choose(offsets, condition, stride as i64, 0);
                    offset = b.add(offset, step);
                }
                places
            }
        };
        Ok(places.into_iter().zip(conditions).collect())
    }

    /// Where the lanes of a vector in memory lie.
    fn lane_places(&mut self, (base, align): Place, ty: Type) -> Result<Vec<Place>, Fault> {
        let space = self.f.ty(base).addr_space().ok_or_else(|| self.invalid("an access needs a pointer"))?;
        let (offsets, bits) = (self.cx().layout.offset_type(space), self.cx().layout.bits_of(ty.lane()));
        if !bits.is_multiple_of(8) {
            let ty = self.type_name(ty);
            return Err(
                self.unsupported(format_args!("an access to single lanes of a `{ty}`, which share bytes,"))
            );
        }
        let mut places = vec![(base, align)];
        for offset in (1..ty.lanes()).map(|lane| u64::from(lane) * bits / 8) {
            let bytes = self.f.int(offsets, offset as i64);
            places.push((
                self.builder(Flags::empty()).binary(Op::PtrAdd, base, bytes),
                align.at_offset(offset),
            ));
        }
        Ok(places)
    }

    pub(super) fn fill_with_pattern(&mut self, call: &Call) -> Result<(), Fault> {
        let &[base, pattern, count, volatile] = &call.args[..] else { return Err(self.wrong_types()) };
        let (Type::Ptr(space), Type::Int(_)) = (self.f.ty(base), self.f.ty(count)) else {
            return Err(self.wrong_types());
        };
        let (offsets, stride) =
            (self.cx().layout.offset_type(space), self.cx().layout.size_of(self.f.ty(pattern)));
        let align = call.params[0].align.unwrap_or(Align::BYTE).at_offset(stride);
        let flags = self.flag_if(volatile, Flags::VOLATILE)?;
        let mut b = self.builder(Flags::empty());
        let count = b.resize(Op::ZExt, offsets, count);
        let length = b.mul(count, stride as i64);
        let condition = b.icmp(IntCond::Ne, length, 0);
        let access = b.with(flags).store(pattern, base, align);
        self.guards.push(Guard { access, condition, kind: Guarded::Fill { length, stride } });
        Ok(())
    }

    /// A load, a store or an `atomicrmw` of a `ty`, with its operands in MIR's order.
    pub(in crate::llvm) fn access(
        &mut self,
        op: Op,
        ty: Type,
        args: &[Value],
        flags: Flags,
        is_elementwise: bool,
    ) -> Result<Option<Value>, Fault> {
        // Chips add to a pair of 16-bit floats in one instruction.
        let is_packed_sum = || {
            matches!(op, Op::AtomicRmw(RmwOp::FAdd, access) if access.align >= Align::DWORD)
                && self.cx().layout.bits_of(ty) == 32
        };
        if is_elementwise && ty.is_vector() && !is_packed_sum() {
            return self.access_each_lane(op, ty, args, flags);
        }
        let result = (!matches!(op, Op::Store(_))).then(|| self.f.new_value(ty));
        self.builder(flags).inst(op, result.as_slice(), args);
        Ok(result)
    }

    #[cold]
    fn access_each_lane(
        &mut self,
        op: Op,
        ty: Type,
        args: &[Value],
        flags: Flags,
    ) -> Result<Option<Value>, Fault> {
        let (Op::Load(whole) | Op::Store(whole) | Op::AtomicRmw(_, whole)) = op else {
            unreachable!("only these have a form for elements")
        };
        let base = args[op.address_position().expect("each of them has an address")];
        let mut results = Operands::new();
        for ((address, align), lane) in self.lane_places((base, whole.align), ty)?.into_iter().zip(0..) {
            let (access, mut b) = (Access { align, ..whole }, self.builder(Flags::empty()));
            let (op, args): (Op, &[Value]) = match op {
                Op::Store(_) => (Op::Store(access), &[b.extract_lane(args[0], lane), address]),
                Op::AtomicRmw(update, _) => {
                    (Op::AtomicRmw(update, access), &[address, b.extract_lane(args[1], lane)])
                }
                _ => (Op::Load(access), &[address]),
            };
            results.extend(self.access(op, ty.lane(), args, flags, false)?);
        }
        if results.is_empty() { Ok(None) } else { self.vector(ty, &results).map(Some) }
    }
}

//! `getelementptr` as byte offsets.
//!
//! ```text
//! getelementptr inbounds {i32, float}, ptr %p, i32 %i, i32 1
//!
//! %wide = G_SEXT %i      %bytes = G_SHL nsw %wide, 3
//! %element = G_PTR_ADD inbounds %p, %bytes      G_PTR_ADD inbounds %element, 4
//! ```
//!
//! The offsets are added in the order of the indices, since `inbounds` speaks of those sums alone.

use super::Translator;
use crate::mir::{Aggregate, Const, Fault, Flags, Op, Scalar, Type, Value};

/// The promises of a `getelementptr`. LLVM's `nusw` is [`Flags::NSW`] here, and `inbounds` implies it.
#[derive(Clone, Copy, Default)]
pub(in crate::llvm) struct GepFlags(pub(in crate::llvm) Flags);

impl GepFlags {
    fn of_addition(self) -> Flags {
        self.0 & (Flags::INBOUNDS | Flags::NUW)
    }

    fn of_scaling(self) -> Flags {
        let signed = self.0.intersects(Flags::INBOUNDS | Flags::NSW);
        self.0 & Flags::NUW | if signed { Flags::NSW } else { Flags::empty() }
    }
}

impl Translator<'_> {
    pub(in crate::llvm) fn element_address(
        &mut self,
        pointee: Type,
        base: Value,
        indices: &[Value],
        flags: GepFlags,
    ) -> Result<Value, Fault> {
        let (Some(space), false) = (self.f.ty(base).addr_space(), pointee == Type::Void) else {
            return Err(self.invalid("`getelementptr` needs a pointer to a type with a size"));
        };
        let types = || [&base].into_iter().chain(indices).map(|&value| self.f.ty(value));
        let shape = types().find(|ty| ty.is_vector()).unwrap_or(self.f.ty(base));
        if types().skip(1).any(|ty| ty.int_bits().is_none() || ty.is_vector() && ty.lanes() != shape.lanes())
        {
            return Err(self.invalid("`getelementptr` needs integer indices, and vectors of one length"));
        }
        let offsets = shape.with_lane(Scalar::Int(self.cx().layout.offset_bits(space)));

        let (mut address, mut constant, mut ty) = (self.broadcast(base, shape), 0_i64, pointee);
        for (level, &index) in indices.iter().enumerate() {
            let known = self.f.as_signed(index);
            ty = match ty {
                _ if level == 0 => ty,
                Type::Vector(lane, _) => lane.into(),
                Type::Aggregate(id) => match self.cx().types[id] {
                    Aggregate::Array { element, .. } => element,
                    Aggregate::Struct { .. } => {
                        let field =
                            known.ok_or_else(|| self.invalid("a struct needs a constant index"))? as u64;
                        ty = self.field_type(ty, field)?;
                        constant = constant.wrapping_add_unsigned(self.cx().layout.field_offset(id, field));
                        continue;
                    }
                },
                _ => return Err(self.invalid(format_args!("`{}` has nothing to index", self.type_name(ty)))),
            };
            let stride = self.cx().layout.size_of(ty);
            if let Some(index) = known {
                constant = constant.wrapping_add(index.wrapping_mul(stride as i64));
            } else if stride > 0 {
                address = self.add_constant(address, offsets, std::mem::take(&mut constant), flags);
                let bytes = self.scale(index, offsets, stride, flags);
                address = self.builder(flags.of_addition()).binary(Op::PtrAdd, address, bytes);
            }
        }
        Ok(self.add_constant(address, offsets, constant, flags))
    }

    fn scale(&mut self, index: Value, offsets: Type, stride: u64, flags: GepFlags) -> Value {
        let index = self.broadcast(index, offsets);
        let index = self.builder(Flags::empty()).resize(Op::SExt, offsets, index);
        let can_shift = stride.is_power_of_two() && offsets.int_bits() > Some(stride.ilog2() as u16 + 1);
        let mut builder = self.builder(flags.of_scaling());
        match stride {
            1 => index,
            _ if can_shift => builder.binary_imm(Op::Shl, index, stride.ilog2().into()),
            _ => builder.binary_imm(Op::Mul, index, stride as i64),
        }
    }

    fn add_constant(&mut self, address: Value, offsets: Type, bytes: i64, flags: GepFlags) -> Value {
        if bytes == 0 {
            return address;
        }
        if let Some(&Const::Address { symbol, offset }) = self.f.as_const(address) {
            let offset = offset.wrapping_add(bytes);
            return self.f.constant(self.f.ty(address), Const::Address { symbol, offset });
        }
        let bytes = self.f.int(offsets, bytes);
        self.builder(flags.of_addition()).binary(Op::PtrAdd, address, bytes)
    }

    /// The scalar `value` in every lane of `shape`, if that is a vector and `value` is none.
    fn broadcast(&mut self, value: Value, shape: Type) -> Value {
        match self.f.ty(value).scalar() {
            Some(lane) if shape.is_vector() && !self.f.ty(value).is_vector() => {
                self.splat(shape.with_lane(lane), value)
            }
            _ => value,
        }
    }
}

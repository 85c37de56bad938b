//! Constants and constant expressions, each decoded when it is used.

use super::Decoder;
use super::codes::{self, constant};
use super::stream::signed;
use crate::llvm::translate::{GepFlags, Operands};
use crate::mir::{Const, Fault, Flags, Op, Type, Value};

impl Decoder<'_, '_> {
    /// `operands` start with the constant's type.
    pub(super) fn constant(&mut self, code: u64, mut operands: &[u64]) -> Result<Value, Fault> {
        self.out.check_size()?;
        let [ty] = self.take(&mut operands)?;
        let ty = self.value_type(ty)?;
        let value = match (code, operands) {
            (constant::NULL, _) => self.out.f.zero(ty),
            (constant::UNDEF | constant::POISON, _) => self.out.f.undef(ty),
            (constant::INTEGER | constant::WIDE_INTEGER | constant::BYTE | constant::WIDE_BYTE, _) => {
                let limbs: Vec<u64> = operands.iter().map(|&limb| signed(limb) as u64).collect();
                self.number(ty, &limbs)?
            }
            (constant::FLOAT, _) => self.number(ty, operands)?,
            (constant::STRING | constant::C_STRING | constant::DATA, _) => {
                let element = self.out.field_type(ty, 0).unwrap_or(ty.lane());
                let elements = operands.iter().copied().chain((code == constant::C_STRING).then_some(0));
                let parts =
                    elements.map(|bits| self.out.check_size().and_then(|()| self.number(element, &[bits])));
                let parts = parts.collect::<Result<Vec<_>, _>>()?;
                self.out.composite(ty, &parts)?
            }
            (constant::AGGREGATE, _) => {
                let parts = self.absolutes(operands.iter().copied())?;
                self.out.composite(ty, &parts)?
            }
            (constant::BLOCK_ADDRESS, &[_, function, block]) => {
                let function = self.absolute(function)?;
                self.out.check_own_block(function)?;
                let block = self.block(block);
                self.out.f.constant(self.out.f.ty(function), Const::BlockAddress(block))
            }
            (constant::DSO_LOCAL | constant::NO_CFI, &[_, global]) => self.absolute(global)?,
            _ => self.constant_expression(code, operands, ty)?,
        };
        if self.out.f.ty(value) == ty {
            Ok(value)
        } else {
            Err(self.malformed("a constant is of the wrong type"))
        }
    }

    /// An integer or a float, or a splat of one.
    fn number(&mut self, ty: Type, limbs: &[u64]) -> Result<Value, Fault> {
        let lane = match (ty.lane(), limbs) {
            (Type::Int(bits), _) => self.out.integer(bits, limbs),
            (Type::Float(kind), &[bits]) if bits.unbounded_shr(kind.bits().into()) == 0 => {
                self.out.f.constant(ty.lane(), Const::Bits(bits))
            }
            _ => return Err(self.malformed("a number is of the wrong type")),
        };
        Ok(self.out.f.splat(ty, lane))
    }

    fn absolutes(&mut self, ids: impl IntoIterator<Item = u64>) -> Result<Operands, Fault> {
        ids.into_iter().map(|id| self.absolute(id)).collect()
    }

    fn constant_expression(&mut self, code: u64, operands: &[u64], ty: Type) -> Result<Value, Fault> {
        let (op, ids, flags): (_, &[u64], _) = match (code, operands) {
            (constant::CAST, &[op, _, x]) => {
                let (op, x) = (self.require(codes::cast(op))?, self.absolute(x)?);
                return Ok(self.out.cast(op, ty, x, Flags::empty()));
            }
            (constant::OLD_GEP, &[pointee, ref rest @ ..]) => return self.constant_address(pointee, 0, rest),
            (constant::OLD_INBOUNDS_GEP, &[pointee, ref rest @ ..]) => {
                return self.constant_address(pointee, 1, rest);
            }
            (constant::OLD_RANGED_GEP, &[pointee, flags, ref rest @ ..]) => {
                return self.constant_address(pointee, flags & 1, rest);
            }
            (constant::GEP, &[pointee, flags, ref rest @ ..]) => {
                return self.constant_address(pointee, flags, rest);
            }
            (constant::RANGED_GEP, &[pointee, flags, bits, ref rest @ ..]) => {
                let mut rest = rest;
                self.skip_range(bits, &mut rest)?;
                return self.constant_address(pointee, flags, rest);
            }
            (constant::BINARY, &[op, a, b, ref flags @ ..]) => {
                (codes::binary(op, ty), &[a, b], flags.first())
            }
            (constant::COMPARE, &[_, a, b, predicate]) => (codes::compare(predicate), &[a, b], None),
            (constant::SELECT, &[condition, a, b]) => (Some(Op::Select), &[condition, a, b], None),
            (constant::EXTRACT_ELEMENT, &[_, vector, _, index]) => {
                (Some(Op::ExtractElement), &[vector, index], None)
            }
            (constant::INSERT_ELEMENT, &[vector, lane, _, index]) => {
                (Some(Op::InsertElement), &[vector, lane, index], None)
            }
            (constant::SHUFFLE, &[a, b, mask]) | (constant::RESIZING_SHUFFLE, &[_, a, b, mask]) => {
                (Some(Op::ShuffleVector), &[a, b, mask], None)
            }
            _ => return Err(self.out.unsupported(format_args!("the constant with bitcode record {code}"))),
        };
        let (op, args) = (self.require(op)?, self.absolutes(ids.iter().copied())?);
        Ok(self.out.value(op, ty, &args, codes::flags(op, flags.copied().unwrap_or(0))))
    }

    /// `typed_ids` are the base and the indices, each after its type.
    fn constant_address(&mut self, pointee: u64, flags: u64, typed_ids: &[u64]) -> Result<Value, Fault> {
        let (pointee, args) =
            (self.ty(pointee)?, self.absolutes(typed_ids.iter().copied().skip(1).step_by(2))?);
        let (&base, indices) = self.require(args.split_first())?;
        self.out.element_address(pointee, base, indices, GepFlags(codes::flags(Op::PtrAdd, flags)))
    }
}

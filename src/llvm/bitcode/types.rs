//! Types. A typed pointer is read as an opaque one, and what it points to is not looked at.

use super::Decoder;
use super::codes::types;
use super::stream::text;
use crate::llvm::translate::Nested;
use crate::mir::{Aggregate, Fault, FloatKind, Opaque, Type};

/// A function type, whose parameters are given by their numbers.
pub(super) struct FunctionType<'d> {
    pub(super) result: Type,
    pub(super) params: &'d [u64],
    pub(super) variadic: bool,
}

impl<'d> Decoder<'d, '_> {
    /// The type of something that has a value.
    pub(super) fn value_type(&mut self, number: u64) -> Result<Type, Fault> {
        match self.ty(number)? {
            Type::Void => Err(self.out.invalid("a value needs a type with a size")),
            ty => Ok(ty),
        }
    }

    pub(super) fn ty(&mut self, number: u64) -> Result<Type, Fault> {
        if let Some(&Some(known)) = self.known.types.get(number as usize) {
            return Ok(known);
        }
        let (code, operands) = self.require(self.index.types.get(number))?;
        let ty = self.nested(|decoder| decoder.decode_type(code, operands))?;
        self.known.types[number as usize] = Some(ty);
        Ok(ty)
    }

    fn types(&mut self, numbers: &[u64]) -> Result<Box<[Type]>, Fault> {
        numbers.iter().map(|&number| self.ty(number)).collect()
    }

    fn decode_type(&mut self, code: u64, mut operands: &[u64]) -> Result<Type, Fault> {
        match (code, operands) {
            (types::VOID | types::OPAQUE, _) => Ok(Type::Void),
            (types::TOKEN, _) => Ok(Type::Token),
            (types::HALF, _) => Ok(Type::F16),
            (types::BFLOAT, _) => Ok(Type::Float(FloatKind::BFloat)),
            (types::FLOAT, _) => Ok(Type::F32),
            (types::DOUBLE, _) => Ok(Type::F64),
            (types::INTEGER | types::BYTE, &[bits]) => self.out.int_type(bits),
            (types::POINTER, &[space]) | (types::TYPED_POINTER, &[_, space]) => {
                self.out.address_space(space).map(Type::Ptr)
            }
            (types::VECTOR, &[lanes, lane] | &[lanes, lane, 0]) => {
                let lane = self.ty(lane)?;
                self.out.vector_type(lane, lanes)
            }
            (types::ARRAY, &[length, element]) => {
                let element = self.ty(element)?;
                self.out.aggregate(Aggregate::Array { element, length })
            }
            (types::STRUCT | types::NAMED_STRUCT, &[packed, ref fields @ ..]) => {
                let fields = self.types(fields)?;
                self.out.aggregate(Aggregate::Struct { fields, packed: packed != 0 })
            }
            (types::TARGET, _) => {
                let name = text(self.take_counted(&mut operands)?).into();
                let types = self.types(self.take_counted(&mut operands)?)?;
                let ints = operands.iter().map(|&int| int as u32).collect();
                Ok(self.out.cx_mut().types.intern_opaque(Opaque { name, types, ints }))
            }
            (types::VECTOR, _) => Err(self.out.unsupported("a scalable vector")),
            (types::FP80, _) => Err(self.out.unsupported("the type `x86_fp80`")),
            (types::FP128, _) => Err(self.out.unsupported("the type `fp128`")),
            (types::METADATA, _) => Err(self.out.unsupported("the type `metadata`")),
            _ => Err(self.out.unsupported(format_args!("the type with bitcode record {code}"))),
        }
    }

    pub(super) fn function_type(&mut self, number: u64) -> Result<FunctionType<'d>, Fault> {
        let Some((types::FUNCTION, &[variadic, result, ref params @ ..])) = self.index.types.get(number)
        else {
            return Err(self.malformed("a function has no function type"));
        };
        Ok(FunctionType { result: self.ty(result)?, params, variadic: variadic != 0 })
    }
}

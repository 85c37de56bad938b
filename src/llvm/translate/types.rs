//! Makes types, within the limits.
//!
//! A struct without a body has no size, nor has anything that contains it. All those are `void`.

use super::Translator;
use crate::limits;
use crate::mir::{AddrSpace, Aggregate, Align, Fault, Type};

impl Translator<'_> {
    pub(super) fn at_most(&self, what: &str, size: u64, limit: u64) -> Result<u64, Fault> {
        if size <= limit { Ok(size) } else { Err(Fault::limit(what, limit, self.loc)) }
    }

    pub(in crate::llvm) fn int_type(&self, bits: u64) -> Result<Type, Fault> {
        match self.at_most("the width of this integer type", bits, limits::INTEGER_BITS)? {
            0 => Err(self.invalid("an integer type needs at least one bit")),
            bits => Ok(Type::Int(bits as u16)),
        }
    }

    pub(in crate::llvm) fn vector_type(&self, lane: Type, lanes: u64) -> Result<Type, Fault> {
        let lanes = self.at_most("the length of this vector", lanes, limits::VECTOR_LANES)?;
        match lane.scalar() {
            Some(scalar) if lanes > 0 && !lane.is_vector() => Ok(Type::Vector(scalar, lanes as u16)),
            _ => Err(self.invalid("a vector needs one or more integers, floats or pointers")),
        }
    }

    pub(in crate::llvm) fn address_space(&self, number: u64) -> Result<AddrSpace, Fault> {
        Ok(AddrSpace(self.at_most("this address space", number, u16::MAX.into())? as u16))
    }

    pub(in crate::llvm) fn alignment(&self, bytes: u64) -> Result<Align, Fault> {
        let bytes = self.at_most("this alignment", bytes, 1 << 32)?;
        Align::new(bytes).ok_or_else(|| self.invalid("an alignment must be a power of two"))
    }

    pub(in crate::llvm) fn aggregate(&mut self, aggregate: Aggregate) -> Result<Type, Fault> {
        let fields = match &aggregate {
            Aggregate::Array { element, length } => {
                self.at_most("the length of this array", *length, limits::ARRAY_LENGTH)?;
                std::slice::from_ref(element)
            }
            Aggregate::Struct { fields, .. } => fields,
        };
        if fields.iter().any(|field| matches!(field, Type::Void | Type::Token)) {
            return Ok(Type::Void);
        }
        let depth_of = |&ty: &Type| if let Type::Aggregate(id) = ty { self.linker.depths[id] } else { 0 };
        let depth = fields.iter().map(depth_of).max().unwrap_or(0) + 1;
        self.at_most("the nesting of this type", depth.into(), limits::NESTING.into())?;

        let ty = self.cx_mut().intern_aggregate(aggregate);
        self.at_most("the size of this type in bytes", self.cx().layout.size_of(ty), limits::TYPE_BYTES)?;
        if let Type::Aggregate(id) = ty {
            self.linker.depths[id] = depth;
        }
        Ok(ty)
    }
}

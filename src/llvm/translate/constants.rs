//! Constants in MIR's one spelling of each.

use super::Translator;
use crate::limits;
use crate::mir::{Const, Fault, Flags, Op, Symbol, Type, Value};

impl Translator<'_> {
    /// The integer of `bits` bits with these limbs, least significant first. Missing limbs are zero.
    pub(in crate::llvm) fn integer(&mut self, bits: u16, limbs: &[u64]) -> Value {
        let limb = |index: u16| {
            let limb = limbs.get(usize::from(index)).copied().unwrap_or(0);
            Const::Bits(limb & u64::MAX >> (64 - (bits - 64 * index).min(64)))
        };
        let constant = match bits {
            ..=64 => limb(0),
            _ => Const::Composite(
                (0..bits.div_ceil(64)).map(|index| self.f.constant(Type::I64, limb(index))).collect(),
            ),
        };
        self.f.constant(Type::Int(bits), constant)
    }

    pub(in crate::llvm) fn symbol_address(&mut self, symbol: Symbol, offset: i64) -> Value {
        let ty = Type::Ptr(self.cx().symbols[symbol].space);
        self.f.constant(ty, Const::Address { symbol, offset })
    }

    /// The symbol and offset of a value that must be a constant address to serve in its `role`.
    pub(in crate::llvm) fn as_address(&self, value: Value, role: &str) -> Result<(Symbol, i64), Fault> {
        match self.f.as_const(value) {
            Some(&Const::Address { symbol, offset }) => Ok((symbol, offset)),
            _ => Err(self.unsupported(format_args!("{role} that is not an offset from a symbol"))),
        }
    }

    /// Checks that a `blockaddress` names the function that it stands in.
    pub(in crate::llvm) fn check_own_block(&self, function: Value) -> Result<(), Fault> {
        let own = Const::Address { symbol: self.f.symbol, offset: 0 };
        if self.is_in_function && self.f.as_const(function) == Some(&own) {
            return Ok(());
        }
        Err(self.unsupported("a `blockaddress` outside its function"))
    }

    pub(in crate::llvm) fn splat(&mut self, ty: Type, lane: Value) -> Value {
        if self.f.is_const(lane) {
            self.f.splat(ty, lane)
        } else {
            self.value(Op::BuildVector, ty, &vec![lane; ty.lanes().into()], Flags::empty())
        }
    }

    /// Checks a constant that has come to have `count` elements.
    pub(in crate::llvm) fn check_elements(&self, count: usize) -> Result<(), Fault> {
        self.at_most("the number of elements in this constant", count as u64, limits::ELEMENTS)?;
        self.check_size()
    }

    /// The vector, array or struct of type `ty` that is made of `parts`.
    pub(in crate::llvm) fn composite(&mut self, ty: Type, parts: &[Value]) -> Result<Value, Fault> {
        if !self.is_made_of(ty, parts) {
            return Err(self.invalid(format_args!("this constant is no `{}`", self.type_name(ty))));
        }
        if parts.iter().any(|&part| !self.f.is_const(part)) {
            return Ok(self.assemble(ty, parts));
        }
        let constant = if !ty.is_vector() && parts.iter().all(|&part| self.is_zero(part)) {
            Const::Zero
        } else if parts.iter().all(|&part| self.f.is_undef(part)) {
            Const::Undef
        } else {
            Const::Composite(parts.into())
        };
        Ok(self.f.constant(ty, constant))
    }

    fn is_made_of(&self, ty: Type, parts: &[Value]) -> bool {
        let mut types = parts.iter().map(|&part| self.f.ty(part));
        match ty {
            Type::Vector(lane, lanes) => {
                parts.len() == usize::from(lanes) && types.all(|ty| ty == lane.into())
            }
            Type::Aggregate(id) => {
                let aggregate = &self.cx().types[id];
                parts.len() as u64 == aggregate.field_count()
                    && types.zip(0..).all(|(ty, index)| aggregate.field(index) == Some(ty))
            }
            _ => false,
        }
    }

    fn assemble(&mut self, ty: Type, parts: &[Value]) -> Value {
        if ty.is_vector() {
            return self.value(Op::BuildVector, ty, parts, Flags::empty());
        }
        let empty = self.f.undef(ty);
        parts.iter().zip(0..).fold(empty, |whole, (&part, index)| {
            self.value(Op::InsertValue(index), ty, &[whole, part], Flags::empty())
        })
    }

    pub(super) fn is_zero(&self, value: Value) -> bool {
        match self.f.as_const(value) {
            Some(Const::Zero | Const::Bits(0)) => true,
            Some(Const::Composite(parts)) if self.f.ty(value).scalar().is_some() => {
                parts.iter().all(|&part| self.is_zero(part))
            }
            _ => false,
        }
    }
}

//! Lays a constant out in memory, as a variable's initializer.

use super::Translator;
use crate::limits;
use crate::mir::{Const, Fault, Initializer, Op, Relocation, Symbol, SymbolKind, Type, Value};

struct Image<'t, 'l> {
    source: &'t Translator<'l>,
    bytes: Vec<u8>,
    relocations: Vec<Relocation>,
}

impl Translator<'_> {
    pub(in crate::llvm) fn initialize(&mut self, symbol: Symbol, value: Value) -> Result<(), Fault> {
        let initializer = if self.f.is_undef(value) {
            Initializer::Undef
        } else if self.is_zero(value) {
            Initializer::Zero
        } else {
            let size = self.cx().layout.size_of(self.f.ty(value));
            self.linker.initializer_bytes += size;
            if self.linker.initializer_bytes > limits::INITIALIZER_BYTES {
                let what = "the size of all initializers in bytes";
                return Err(Fault::limit(what, limits::INITIALIZER_BYTES, self.loc));
            }
            let mut image = Image { source: self, bytes: vec![0; size as usize], relocations: Vec::new() };
            image.write(value, 0)?;
            image.relocations.sort_unstable_by_key(|relocation| relocation.position);
            Initializer::Bytes { bytes: image.bytes, relocations: image.relocations }
        };
        let ty = self.f.ty(value);
        match &mut self.cx_mut().symbols[symbol].kind {
            SymbolKind::Variable(variable) if variable.ty == ty => variable.initializer = Some(initializer),
            _ => return Err(self.invalid("this initializer is not of its variable's type")),
        }
        Ok(())
    }
}

impl Image<'_, '_> {
    /// Positions count bits, since the lanes of a vector need not fill whole bytes.
    fn write(&mut self, mut value: Value, position: u64) -> Result<(), Fault> {
        let (f, layout) = (&self.source.f, &self.source.cx().layout);
        let ty = f.ty(value);
        let part_position = |index: u64| match ty {
            Type::Aggregate(id) => position + 8 * layout.field_offset(id, index),
            Type::Vector(lane, _) => position + index * u64::from(layout.scalar_bits(lane)),
            _ => position + 64 * index,
        };
        if layout.bits_of(ty) == 0 {
            return Ok(());
        }
        while let Some((Op::InsertValue(index), &[rest, field])) = f.def_op(value) {
            self.write(field, part_position(index.into()))?;
            value = rest;
        }
        let parts = match (f.as_const(value), f.def_op(value)) {
            (Some(Const::Undef | Const::Zero), _) => &[],
            (Some(&Const::Bits(bits)), _) => {
                let shifted = (u128::from(bits) << (position % 8)).to_le_bytes();
                let room = &mut self.bytes[(position / 8) as usize..];
                room.iter_mut().zip(shifted).for_each(|(byte, new)| *byte |= new);
                return Ok(());
            }
            (Some(Const::Composite(parts)), _) => &parts[..],
            (_, Some((Op::BuildVector, lanes))) => lanes,
            _ => return self.write_pointer(value, position / 8),
        };
        parts.iter().zip(0..).try_for_each(|(&part, index)| self.write(part, part_position(index)))
    }

    /// Takes casts and constant offsets of a symbol's address.
    fn write_pointer(&mut self, mut value: Value, position: u64) -> Result<(), Fault> {
        let (f, layout) = (&self.source.f, &self.source.cx().layout);
        let too_complex = || self.source.unsupported("this constant expression in an initializer");
        let (bits, mut space, mut added) = (layout.bits_of(f.ty(value)), None, 0_i64);
        loop {
            let ty = f.ty(value);
            space = space.or(ty.addr_space());
            if let Some(&Const::Address { symbol, offset }) = f.as_const(value) {
                let space = space.filter(|&space| u64::from(layout.pointer_bits(space)) == bits);
                let (space, offset) = (space.ok_or_else(too_complex)?, offset.wrapping_add(added));
                self.relocations.push(Relocation { position, space, symbol, offset });
                return Ok(());
            }
            // Where a cast changes the width, null need not stay zero.
            if (f.as_bits(value), added, layout.bits_of(ty)) == (Some(0), 0, bits) {
                return Ok(());
            }
            value = match f.def_op(value).filter(|_| !ty.is_vector()) {
                Some((Op::AddrSpaceCast | Op::PtrToInt, &[pointer])) => pointer,
                Some((Op::PtrAdd | Op::Add, &[base, offset])) => {
                    added = added.wrapping_add(f.as_signed(offset).ok_or_else(too_complex)?);
                    base
                }
                _ => return Err(too_complex()),
            };
        }
    }
}

//! Lays a constant out in memory, as a variable's initializer.

use super::Translator;
use super::link_time::Sum;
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
                self.write_bits(bits, position);
                return Ok(());
            }
            (Some(Const::Composite(parts)), _) => &parts[..],
            (_, Some((Op::BuildVector, lanes))) => lanes,
            (_, Some((Op::Bitcast, &[x]))) if layout.bits_of(f.ty(x)) == layout.bits_of(ty) => {
                return self.write(x, position);
            }
            _ => {
                return (0..ty.lanes())
                    .try_for_each(|lane| self.write_lane(value, lane, part_position(lane.into())));
            }
        };
        parts.iter().zip(0..).try_for_each(|(&part, index)| self.write(part, part_position(index)))
    }

    fn write_bits(&mut self, bits: u64, position: u64) {
        let shifted = (u128::from(bits) << (position % 8)).to_le_bytes();
        let room = &mut self.bytes[(position / 8) as usize..];
        room.iter_mut().zip(shifted).for_each(|(byte, new)| *byte |= new);
    }

    /// Writes a lane of an expression or, if that is a scalar, the scalar.
    fn write_lane(&mut self, expression: Value, lane: u16, position: u64) -> Result<(), Fault> {
        let (source, layout) = (self.source, &self.source.cx().layout);
        let width = layout.bits_of(source.f.ty(expression).lane());
        match source.link_time_value(expression, lane, 0) {
            Some(Sum { address: None, number }) => self.write_bits(number, position),
            Some(Sum { address: Some((symbol, space)), number })
                if u64::from(layout.pointer_bits(space)) == width && position.is_multiple_of(8) =>
            {
                let offset = (number << (64 - width)) as i64 >> (64 - width);
                self.relocations.push(Relocation { position: position / 8, space, symbol, offset });
            }
            _ => {
                return Err(source.unsupported(
                    "in an initializer, an expression that is neither a number nor a whole address plus a number",
                ));
            }
        }
        Ok(())
    }
}

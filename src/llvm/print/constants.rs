//! Scalar constants, and initializers read back from their bytes.

use super::names::quoted;
use super::{Printer, commas};
use crate::mir::{AddrSpace, Aggregate, FloatKind, Initializer, Relocation, Symbol, Type};

/// The part of an initializer that one value takes.
#[derive(Clone, Copy)]
struct Memory<'a> {
    bytes: &'a [u8],
    start: u64,
    relocations: &'a [Relocation],
}

impl Memory<'_> {
    fn part(self, offset: u64, size: u64) -> Self {
        let start = self.start + offset;
        let before = |position| self.relocations.partition_point(|relocation| relocation.position < position);
        let relocations = &self.relocations[before(start)..before(start + size)];
        Self { bytes: &self.bytes[offset as usize..][..size as usize], start, relocations }
    }

    /// The limbs of the `count` bits from bit `first` on.
    fn bits(self, first: u64, count: u64) -> Vec<u64> {
        let mut limbs = vec![0; count.div_ceil(64) as usize];
        for (index, bit) in (first..first + count).enumerate() {
            limbs[index / 64] |= u64::from(self.bytes[(bit / 8) as usize] >> (bit % 8) & 1) << (index % 64);
        }
        limbs
    }
}

impl Printer<'_> {
    /// An integer, float or pointer, given its limbs.
    pub(super) fn scalar(&self, ty: Type, limbs: &[u64]) -> String {
        match (ty, limbs) {
            (Type::I1, &[bit]) => (bit == 1).to_string(),
            (Type::Int(width), &[bits]) => ((bits << (64 - width)) as i64 >> (64 - width)).to_string(),
            (Type::Float(kind), &[bits]) => float(kind, bits),
            (Type::Ptr(_), [0, ..]) => "null".to_owned(),
            (Type::Ptr(_), [bits, ..]) => format!("inttoptr (i64 {bits} to {})", self.ty(ty)),
            (_, [low, high @ ..]) if high.iter().all(|&limb| limb == 0) => low.to_string(),
            _ => limbs.iter().rev().fold("u0x".to_owned(), |text, limb| text + &format!("{limb:016X}")),
        }
    }

    pub(super) fn address(&self, symbol: Symbol, offset: i64) -> String {
        let (ty, name) = (self.ty(Type::Ptr(self.cx.symbols[symbol].space)), self.symbol(symbol));
        if offset == 0 { name } else { format!("getelementptr (i8, {ty} {name}, i64 {offset})") }
    }

    pub(super) fn initializer(&self, ty: Type, initializer: &Initializer) -> String {
        match initializer {
            Initializer::Undef => "undef".to_owned(),
            Initializer::Zero => "zeroinitializer".to_owned(),
            Initializer::Bytes { bytes, relocations } => {
                self.stored(ty, Memory { bytes, start: 0, relocations })
            }
        }
    }

    fn stored(&self, ty: Type, memory: Memory) -> String {
        let layout = &self.cx.layout;
        let typed = |ty: Type, value: String| format!("{} {value}", self.ty(ty));
        let part = |ty: Type, offset| typed(ty, self.stored(ty, memory.part(offset, layout.store_size(ty))));
        let is_zero = memory.relocations.is_empty() && memory.bytes.iter().all(|&byte| byte == 0);
        let parts = match ty {
            _ if is_zero && ty.scalar().is_none() => return "zeroinitializer".to_owned(),
            Type::Aggregate(id) => match &self.cx.types[id] {
                Aggregate::Array { element: Type::I8, .. } => return format!("c{}", quoted(memory.bytes)),
                aggregate => {
                    let fields = (0..).map_while(|index| Some((aggregate.field(index)?, index)));
                    commas(fields.map(|(field, index)| part(field, layout.field_offset(id, index))))
                }
            },
            Type::Vector(lane, lanes) => {
                let (lane, width) = (Type::from(lane), u64::from(layout.scalar_bits(lane)));
                commas((0..lanes.into()).map(|index: u64| match width % 8 {
                    0 => part(lane, index * width / 8),
                    _ => typed(lane, self.scalar(lane, &memory.bits(index * width, width))),
                }))
            }
            _ => match memory.relocations {
                [relocation, ..] => return self.relocated(ty, relocation),
                [] => return self.scalar(ty, &memory.bits(0, layout.bits_of(ty))),
            },
        };
        self.bracketed(ty, &parts)
    }

    fn relocated(&self, ty: Type, relocation: &Relocation) -> String {
        let pointer = |space: AddrSpace| self.ty(Type::Ptr(space));
        let home = self.cx.symbols[relocation.symbol].space;
        let mut value = self.address(relocation.symbol, relocation.offset);
        if home != relocation.space {
            value = format!("addrspacecast ({} {value} to {})", pointer(home), pointer(relocation.space));
        }
        if ty.int_bits().is_some() {
            value = format!("ptrtoint ({} {value} to {})", pointer(relocation.space), self.ty(ty));
        }
        value
    }
}

/// A short decimal if one is exact, and otherwise the bits. Those of a `float` are widened to a `double`'s.
fn float(kind: FloatKind, bits: u64) -> String {
    let value = kind.decode(bits);
    let decimal = format!("{value:?}");
    match kind {
        _ if decimal.len() <= 10 && decimal.contains('.') && !decimal.contains('e') => decimal,
        FloatKind::Half => format!("0xH{bits:04X}"),
        FloatKind::BFloat => format!("0xR{bits:04X}"),
        // Converting a signalling NaN would make it quiet.
        FloatKind::Single if value.is_nan() => {
            format!("0x{:016X}", (bits >> 31) << 63 | 0x7ff << 52 | (bits & 0x7f_ffff) << 29)
        }
        FloatKind::Single | FloatKind::Double => format!("0x{:016X}", value.to_bits()),
    }
}

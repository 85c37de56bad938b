//! Constants as the bytes that memory holds: for bitcasts, and for loads of constant globals.

use crate::mir::{Const, Context, Function, Initializer, Linkage, Relocation, Symbol, Type, Value};

/// The size of each lane of a scalar or vector type whose lanes are one to eight whole bytes.
fn lane_size(cx: &Context, ty: Type) -> Option<usize> {
    let bits = cx.layout.scalar_bits(ty.scalar()?);
    (bits <= 64 && bits.is_multiple_of(8)).then_some(usize::from(bits / 8))
}

/// The constant of type `ty` that `bytes`, exactly as many as it takes, spell.
pub(in crate::opt) fn from_bytes(cx: &Context, f: &mut Function, ty: Type, bytes: &[u8]) -> Option<Value> {
    if ty == Type::I1 {
        return Some(f.bool(bytes[0] & 1 != 0));
    }
    let lanes = bytes.chunks(lane_size(cx, ty)?).map(|lane| {
        let bits = lane.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte));
        f.constant(ty.lane(), Const::Bits(bits))
    });
    let lanes: Box<[Value]> = lanes.collect();
    Some(if ty.is_vector() { f.constant(ty, Const::Composite(lanes)) } else { lanes[0] })
}

pub(super) fn bitcast(cx: &Context, f: &mut Function, ty: Type, value: Value) -> Option<Value> {
    let size = lane_size(cx, f.ty(value))?;
    let lanes = match f.as_const(value)? {
        Const::Composite(lanes) => lanes,
        _ => std::slice::from_ref(&value),
    };
    let mut bytes = Vec::with_capacity(size * lanes.len());
    for &lane in lanes {
        let bits = if f.is_undef(lane) { 0 } else { f.as_bits(lane)? };
        bytes.extend(&bits.to_le_bytes()[..size]);
    }
    from_bytes(cx, f, ty, &bytes)
}

/// What a load of type `ty` finds `offset` bytes into `symbol`, if that never changes.
pub(super) fn load(cx: &Context, f: &mut Function, ty: Type, symbol: Symbol, offset: i64) -> Option<Value> {
    let data = &cx.symbols[symbol];
    let variable = data.as_variable().filter(|variable| variable.is_constant)?;
    let is_replaceable =
        matches!(data.linkage, Linkage::LinkOnce | Linkage::Weak | Linkage::Common | Linkage::Appending);
    let start = u64::try_from(offset).ok()?;
    let end = start.checked_add(cx.layout.store_size(ty))?;
    if is_replaceable || variable.is_externally_initialized || end > cx.layout.size_of(variable.ty) {
        return None;
    }
    match variable.initializer.as_ref()? {
        Initializer::Undef => Some(f.undef(ty)),
        Initializer::Zero => Some(f.zero(ty)),
        Initializer::Bytes { bytes, relocations } => {
            let end_of =
                |pointer: &Relocation| pointer.position + cx.layout.store_size(Type::Ptr(pointer.space));
            let first = relocations.partition_point(|pointer| end_of(pointer) <= start);
            match relocations.get(first).filter(|pointer| pointer.position < end) {
                None => from_bytes(cx, f, ty, bytes.get(start as usize..end as usize)?),
                Some(&Relocation { position, space, symbol, offset }) => {
                    let is_that_pointer =
                        position == start && ty == Type::Ptr(space) && space == cx.symbols[symbol].space;
                    is_that_pointer.then(|| f.constant(ty, Const::Address { symbol, offset }))
                }
            }
        }
    }
}

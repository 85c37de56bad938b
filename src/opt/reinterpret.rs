//! Reads and replaces parts of a value as a load or a store at a byte offset into it would.
//! All types are scalars or vectors.

use std::ops::Range;

use smallvec::SmallVec;

use crate::mir::{Builder, DataLayout, Op, Scalar, Type, Value};

/// The `ty` that lies `offset` bytes into `whole`.
pub(super) fn extract(layout: &DataLayout, b: &mut Builder, whole: Value, offset: u64, ty: Type) -> Value {
    let size = layout.store_size(ty);
    let (whole, offset) = match lanes_covering(layout, b.f.ty(whole), offset, size) {
        Some((lanes, offset)) => (gather(b, whole, lanes), offset),
        None => (whole, offset),
    };
    if layout.store_size(b.f.ty(whole)) == size {
        return convert(layout, b, whole, ty);
    }
    let mut bits = to_integer(layout, b, whole);
    if offset > 0 {
        bits = b.binary_imm(Op::LShr, bits, 8 * offset as i64);
    }
    from_integer(layout, b, bits, ty)
}

/// `whole`, with `part` in place of the bytes from `offset` on.
pub(super) fn insert(layout: &DataLayout, b: &mut Builder, whole: Value, offset: u64, part: Value) -> Value {
    let (ty, size) = (b.f.ty(whole), layout.store_size(b.f.ty(part)));
    let Some((lanes, offset)) = lanes_covering(layout, ty, offset, size) else {
        return insert_bits(layout, b, whole, offset, part);
    };
    let old = gather(b, whole, lanes.clone());
    let new = insert_bits(layout, b, old, offset, part);
    lanes.clone().fold(whole, |vector, lane| {
        let scalar = if lanes.len() == 1 { new } else { b.extract_lane(new, lane - lanes.start) };
        let index = b.f.int(Type::I32, lane.into());
        b.value(Op::InsertElement, ty, &[vector, scalar, index])
    })
}

fn insert_bits(layout: &DataLayout, b: &mut Builder, whole: Value, offset: u64, part: Value) -> Value {
    let (ty, size) = (b.f.ty(whole), layout.store_size(b.f.ty(part)));
    if size == layout.store_size(ty) {
        return convert(layout, b, part, ty);
    }
    let (old, part) = (to_integer(layout, b, whole), to_integer(layout, b, part));
    let ones = b.f.int(b.f.ty(part), -1);
    let [new, field] = [part, ones].map(|narrow| {
        let wide = b.cast(Op::ZExt, b.f.ty(old), narrow);
        b.binary_imm(Op::Shl, wide, 8 * offset as i64)
    });
    let others = b.not(field);
    let kept = b.binary(Op::And, old, others);
    let bits = b.binary(Op::Or, kept, new);
    from_integer(layout, b, bits, ty)
}

/// The lanes, if not all, that hold the given bytes of a vector, and how far into them the bytes start.
fn lanes_covering(layout: &DataLayout, ty: Type, offset: u64, size: u64) -> Option<(Range<u16>, u64)> {
    let bits = Some(layout.bits_of(ty.lane())).filter(|bits| ty.is_vector() && bits.is_multiple_of(8))?;
    let lane_size = bits / 8;
    let lanes = (offset / lane_size) as u16..(offset + size).div_ceil(lane_size) as u16;
    (lanes.len() < ty.lanes().into()).then_some((lanes, offset % lane_size))
}

fn gather(b: &mut Builder, vector: Value, lanes: Range<u16>) -> Value {
    let scalars: SmallVec<[Value; 8]> = lanes.map(|lane| b.extract_lane(vector, lane)).collect();
    match (b.f.ty(vector), &scalars[..]) {
        (Type::Vector(lane, _), [_, _, ..]) => {
            b.value(Op::BuildVector, Type::Vector(lane, scalars.len() as u16), &scalars)
        }
        _ => scalars[0],
    }
}

/// `value` as another type that takes as many bytes.
fn convert(layout: &DataLayout, b: &mut Builder, value: Value, ty: Type) -> Value {
    let source = b.f.ty(value);
    if source == ty {
        return value;
    }
    if layout.bits_of(source) == layout.bits_of(ty) {
        let numbers = b.cast(Op::PtrToInt, without_pointers(layout, source), value);
        let numbers = b.cast(Op::Bitcast, without_pointers(layout, ty), numbers);
        return b.cast(Op::IntToPtr, ty, numbers);
    }
    let bits = to_integer(layout, b, value);
    from_integer(layout, b, bits, ty)
}

fn without_pointers(layout: &DataLayout, ty: Type) -> Type {
    ty.addr_space().map_or(ty, |space| ty.with_lane(Scalar::Int(layout.pointer_bits(space))))
}

/// An integer of all the bytes that `value` takes.
fn to_integer(layout: &DataLayout, b: &mut Builder, value: Value) -> Value {
    let ty = b.f.ty(value);
    let exact = convert(layout, b, value, Type::Int(layout.bits_of(ty) as u16));
    b.cast(Op::ZExt, Type::Int(8 * layout.store_size(ty) as u16), exact)
}

/// The `ty` in the lowest bits of an integer.
fn from_integer(layout: &DataLayout, b: &mut Builder, bits: Value, ty: Type) -> Value {
    let exact = b.cast(Op::Trunc, Type::Int(layout.bits_of(ty) as u16), bits);
    convert(layout, b, exact, ty)
}

/// Whether values of `ty` can be taken apart and put together here.
pub(super) fn takes(layout: &DataLayout, ty: Type) -> bool {
    ty.scalar().is_some() && layout.store_size(ty) <= LARGEST
}

/// In bytes: sixteen doubles.
pub(super) const LARGEST: u64 = 128;

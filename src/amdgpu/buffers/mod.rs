//! Pointers to buffers: descriptors (address space 8), and fat pointers (7), which add an offset to one.
//!
//! Legalization takes both for scalars, and so dissolves the aggregates, vectors, copies and unusual atomics that
//! they appear in. It cannot turn one into an integer, as those of 128 and 160 bits have parts. So it runs
//! between two steps of this module:
//!
//! - [`prepare`] routes such conversions through a bitcast to or from a vector of dwords.
//! - [`finish`] removes those bitcasts, which MIR does not allow elsewhere, and all fat pointers.
//!
//! ```text
//! %p = addrspacecast %buffer to ptr addrspace(7)
//! %q = ptradd %p, %i                                →    %x = raw.ptr.buffer.load(%buffer, %i, 0, 0)
//! %x = load float, %q
//! ```
//!
//! The meaning is LLVM 22's. As an integer, a fat pointer has its offset in the lowest dword, and comparisons
//! look at nothing else.

mod access;
mod prepare;
mod split;

pub(super) use self::access::atomic;
pub(super) use self::prepare::prepare;
pub(super) use self::split::finish;
use super::kernel::{FAT_POINTER, STRIDED_POINTER};
use crate::mir::{Builder, Context, Function, Op, Scalar, Type, Value};

/// The vector of dwords that is as wide as `ty`.
fn dwords_like(cx: &Context, ty: Type) -> Type {
    Type::Vector(Scalar::Int(32), (cx.layout.bits_of(ty) / 32) as u16)
}

fn integer_like(cx: &Context, ty: Type) -> Type {
    Type::Int(cx.layout.bits_of(ty) as u16)
}

/// A pointer, or anything else of whole dwords, as a vector of those. The selector takes this at any width.
pub(super) fn to_dwords(cx: &Context, b: &mut Builder, value: Value) -> Value {
    let ty = b.f.ty(value);
    let bits = if let Type::Ptr(_) = ty { b.cast(Op::PtrToInt, integer_like(cx, ty), value) } else { value };
    b.bitcast(dwords_like(cx, ty), bits)
}

pub(super) fn from_dwords(cx: &Context, b: &mut Builder, ty: Type, dwords: Value) -> Value {
    let bits = b.bitcast(if let Type::Ptr(_) = ty { integer_like(cx, ty) } else { ty }, dwords);
    b.cast(Op::IntToPtr, ty, bits)
}

/// Whether `ty` is a pointer to a buffer, or a vector of them.
fn is_buffer_pointer(ty: Type) -> bool {
    ty.addr_space().is_some_and(|space| (FAT_POINTER..=STRIDED_POINTER).contains(&space))
}

fn has_buffer_pointers(f: &Function) -> bool {
    f.values().any(|value| is_buffer_pointer(f.ty(value)))
}

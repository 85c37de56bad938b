//! Rewrites what legalization could not do with a pointer to a buffer.
//!
//! ```text
//! %n = ptrtoint ptr addrspace(8) %p to i128    →    %v = bitcast %p to <4 x i32>
//!                                                   %n = bitcast %v to i128
//! ```

use super::{dwords_like, has_buffer_pointers, integer_like, is_buffer_pointer};
use crate::amdgpu::kernel::{CONSTANT, DESCRIPTOR, FAT_POINTER, FLAT, GLOBAL, STRIDED_POINTER};
use crate::lower::expand::control;
use crate::mir::generic::IntCond;
use crate::mir::{Align, Builder, Context, Fault, Function, Inst, Op, Scalar, Type, Value};

pub(in crate::amdgpu) fn prepare(cx: &Context, f: &mut Function) -> Result<(), Fault> {
    if !has_buffer_pointers(f) {
        return Ok(());
    }
    let insts = f.list_insts();
    for &inst in &insts {
        check(f, inst)?;
        skip_integer(cx, f, inst);
    }
    for inst in insts {
        let b = &mut Builder::before(f, inst);
        let type_of = |value: Option<&Value>| value.map_or(Type::Void, |&value| b.f.ty(value));
        let (ty, source) = (type_of(b.f.defs(inst).first()), type_of(b.f.args(inst).first()));
        let result = match (b.f.op(inst), b.f.args(inst)) {
            (Op::PtrToInt, &[pointer]) if is_buffer_pointer(source) => {
                by_lane(b, ty, pointer, |b, ty, pointer| to_integer(cx, b, ty, pointer))
            }
            (Op::IntToPtr, &[integer]) if is_buffer_pointer(ty) => {
                by_lane(b, ty, integer, |b, ty, integer| {
                    let bits = b.resize(Op::ZExt, integer_like(cx, ty), integer);
                    let dwords = b.bitcast(dwords_like(cx, ty), bits);
                    b.bitcast(ty, dwords)
                })
            }
            (op @ Op::ICmp(_), &[x, y]) if source.addr_space() == Some(DESCRIPTOR) => {
                let numbers = source.with_lane(Scalar::Int(128));
                let numbers = [x, y].map(|it| by_lane(b, numbers, it, |b, ty, it| to_integer(cx, b, ty, it)));
                b.value(op, ty, &numbers)
            }
            (Op::MemMove { .. }, _) => {
                move_bytes(cx, f, inst);
                continue;
            }
            _ => continue,
        };
        f.replace_value(f.result(inst), result);
        f.remove_inst(inst);
    }
    f.resolve_aliases();
    Ok(())
}

fn check(f: &Function, inst: Inst) -> Result<(), Fault> {
    let has = |space| f.operands(inst).iter().any(|&it| f.ty(it).addr_space() == Some(space));
    let construct = match f.op(inst) {
        _ if has(STRIDED_POINTER) => "a strided buffer pointer (address space 9)",
        Op::PtrAdd | Op::PtrMask if has(DESCRIPTOR) => "arithmetic on a buffer descriptor (address space 8)",
        _ => return Ok(()),
    };
    Err(Fault::unsupported(construct, f.loc(inst)))
}

/// Calls pass these pointers as dwords. The wide integer in between would be taken apart with shifts.
fn skip_integer(cx: &Context, f: &mut Function, inst: Inst) {
    let (op @ (Op::Bitcast | Op::IntToPtr), &[integer]) = (f.op(inst), f.args(inst)) else { return };
    let (pointer, vector, source) = match (op, f.def_op(integer)) {
        (Op::Bitcast, Some((Op::PtrToInt, &[pointer]))) => (pointer, f.result(inst), pointer),
        (Op::IntToPtr, Some((Op::Bitcast, &[vector]))) => (f.result(inst), vector, vector),
        _ => return,
    };
    let pointer = f.ty(pointer);
    if is_buffer_pointer(pointer) && !pointer.is_vector() && f.ty(vector) == dwords_like(cx, pointer) {
        f.rewrite(inst, Op::Bitcast, &[source]);
    }
}

/// The `ty` that `convert` makes of `x`, or of each of its lanes.
fn by_lane(
    b: &mut Builder,
    ty: Type,
    x: Value,
    convert: impl Fn(&mut Builder, Type, Value) -> Value,
) -> Value {
    if !ty.is_vector() {
        return convert(b, ty, x);
    }
    let convert_lane = |lane| {
        let lane = b.extract_lane(x, lane);
        convert(b, ty.lane(), lane)
    };
    let lanes: Vec<Value> = (0..ty.lanes()).map(convert_lane).collect();
    b.value(Op::BuildVector, ty, &lanes)
}

fn to_integer(cx: &Context, b: &mut Builder, ty: Type, pointer: Value) -> Value {
    let source = b.f.ty(pointer);
    let dwords = b.bitcast(dwords_like(cx, source), pointer);
    let bits = match ty {
        Type::Int(..=32) => b.extract_lane(dwords, 0),
        _ => b.bitcast(integer_like(cx, source), dwords),
    };
    b.resize(Op::ZExt, ty, bits)
}

/// Two buffers may share memory with each other, or with what a plain pointer reaches. So the direction of a
/// `memmove` follows from the addresses behind its pointers.
fn move_bytes(cx: &Context, f: &mut Function, inst: Inst) {
    let [to, from, length] = f.first_args(inst);
    let types = [to, from].map(|pointer| f.ty(pointer));
    let is_global = |ty: &Type| matches!(ty, Type::Ptr(FAT_POINTER | FLAT | GLOBAL | CONSTANT));
    if !types.contains(&Type::Ptr(FAT_POINTER)) || !types.iter().all(is_global) {
        return;
    }
    let flags = f.flags(inst);
    let b = &mut Builder::before(f, inst);
    let [to_address, from_address] = [to, from].map(|pointer| address_behind(cx, b, pointer));
    let runs_backwards = b.icmp(IntCond::Ult, from_address, to_address);
    // No buffer has more bytes than fit this.
    let length = b.resize(Op::ZExt, Type::I32, length);
    let (has_bytes, start) = (b.icmp(IntCond::Ne, length, 0), b.f.zero(Type::I32));
    control::when(b, has_bytes, [], |b| {
        control::repeat(b, [start], |b, [done]| {
            let next = b.add(done, 1);
            let from_end = b.sub(length, next);
            let offset = b.select(runs_backwards, from_end, done);
            let [to, from] = [to, from].map(|base| {
                let offsets = cx.layout.offset_type(b.f.ty(base).addr_space().unwrap_or_default());
                let offset = b.resize(Op::ZExt, offsets, offset);
                b.binary(Op::PtrAdd, base, offset)
            });
            let byte = b.with(flags).load(Type::I8, from, Align::BYTE);
            b.with(flags).store(byte, to, Align::BYTE);
            ([next], b.icmp(IntCond::Ne, next, length))
        });
        []
    });
    f.remove_inst(inst);
}

/// The 48 bits of an address that a descriptor has room for.
fn address_behind(cx: &Context, b: &mut Builder, pointer: Value) -> Value {
    let address = if b.f.ty(pointer) == Type::Ptr(FAT_POINTER) {
        let dwords = b.bitcast(dwords_like(cx, Type::Ptr(FAT_POINTER)), pointer);
        let [offset, low, high] = [0, 1, 2].map(|lane| {
            let dword = b.extract_lane(dwords, lane);
            b.cast(Op::ZExt, Type::I64, dword)
        });
        let high = b.shl(high, 32);
        let base = b.or(high, low);
        b.add(base, offset)
    } else {
        b.cast(Op::PtrToInt, Type::I64, pointer)
    };
    b.and(address, (1 << 48) - 1)
}

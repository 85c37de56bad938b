//! `vulkan-memory`: turns every pointer into a 64-bit integer.
//!
//! Needs legal kernels without parameters or calls that take pointers. A pointer into a buffer is
//! its device address. Private and local memory have no addresses, so their objects are put into
//! arrays of words, and a pointer is a tag that names the array above a byte offset into it. Objects
//! that one pointer may reach share an array, so an access through any pointer but a generic one
//! knows its array without looking at the tag. In the portable flavour each buffer is an array too, and
//! an access that may reach several tests the tag.
//!
//! ```text
//! %a = G_ALLOCA i32                 %w = G_ALLOCA [2 x i32]
//! %b = G_ALLOCA i32
//! %p = G_SELECT %c, %a, %b          %p = G_SELECT %c, TAG + 0, TAG + 4
//! %x = G_LOAD %p                    %x = G_LOAD (AccessChain %w, trunc(%p) / 4)
//! ```
//!
//! The new code may have vectors that are too long, and must be legalized again.

mod access;
mod arrays;
mod classes;
mod usage;

use self::arrays::{Arrays, Place};
use super::needs_addresses;
use super::reflection::Reflection;
use crate::mir::generic::IntCond;
use crate::mir::{AddrSpace, Builder, Const, Fault, Function, Inst, Module, Op, Type, Value};
use crate::spirv::native::{Known, Native, Natives};
use crate::spirv::target::{LOCAL, PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER, Target};

/// The top byte of a pointer into an array. A device address is canonical: its top byte is all
/// zeros or all ones.
fn space_tag(space: AddrSpace) -> Option<i64> {
    [PRIVATE, LOCAL, PUSH_CONSTANT]
        .iter()
        .zip(0x40..)
        .find_map(|(&tagged, tag)| (tagged == space).then_some(tag))
}

/// Whether a generic pointer, or the integer that it has become, points into `space`.
pub(super) fn points_into(b: &mut Builder, pointer: Value, space: AddrSpace) -> Value {
    let bits = b.cast(Op::PtrToInt, Type::I64, pointer);
    let top = b.lshr(bits, 56);
    match space_tag(space) {
        Some(tag) => b.icmp(IntCond::Eq, top, tag),
        None => {
            let kind = b.lshr(top, 6);
            b.icmp(IntCond::Ne, kind, 1)
        }
    }
}

pub(crate) fn run(module: &mut Module, target: &Target, reflection: &mut Reflection) -> Result<(), Fault> {
    let known = Native::by_symbol(module);
    let natives = &mut Natives::new(&mut module.context, &known);
    let mut kernels = reflection.kernels.iter_mut();
    for f in &mut module.functions {
        let local_bytes = lower(natives, &known, f, target)?;
        if natives.cx.is_kernel(f.symbol) {
            kernels.next().into_iter().for_each(|kernel| kernel.local_memory_size = local_bytes);
        }
    }
    Ok(())
}

/// Returns the kernel's bytes of local memory.
fn lower(natives: &mut Natives, known: &Known, f: &mut Function, target: &Target) -> Result<u64, Fault> {
    let insts = f.list_insts();
    let arrays = Arrays::of(natives, known, f, &insts, target)?;
    let mut accesses = Vec::new();
    for (inst, address) in insts.iter().filter_map(|&inst| Some((inst, f.address(inst)?))) {
        let places = arrays.places(f, address);
        let is_bound = |place: &Place| matches!(place, Place::Array(array) if array.space == STORAGE_BUFFER);
        if f.defs(inst).iter().any(|&def| f.ty(def).addr_space().is_some()) && places.iter().any(is_bound) {
            return Err(needs_addresses("a pointer that is loaded from a buffer", f.loc(inst)));
        }
        if target.is_portable() && places.is_empty() && arrays.may_be_foreign(f, address) {
            return Err(needs_addresses("an address that comes from no argument", f.loc(inst)));
        }
        accesses.push((inst, places));
    }
    for &inst in &insts {
        make_integers(f, inst, &arrays);
    }
    // Backwards, so that a block that is split again and again is never long.
    for (inst, places) in accesses.into_iter().rev() {
        access::replace(natives, f, inst, &places);
    }
    f.resolve_aliases();
    Ok(arrays.local_bytes)
}

/// Makes the pointers that `inst` takes and gives integers.
fn make_integers(f: &mut Function, inst: Inst, arrays: &Arrays) {
    let op = f.op(inst);
    for index in usize::from(matches!(op, Op::Call(_)))..f.args(inst).len() {
        let arg = f.args(inst)[index];
        if let (Type::Ptr(_), Some(constant)) = (f.ty(arg), f.as_const(arg)) {
            f.args_mut(inst)[index] = match *constant {
                Const::Bits(bits) => f.int(Type::I64, bits as i64),
                Const::Address { .. } => arrays.address(arg),
                _ => f.undef(Type::I64),
            };
        }
    }
    let Some(&result) = f.defs(inst).first() else { return };
    let is_pointer = matches!(f.ty(result), Type::Ptr(_));
    if is_pointer {
        f.set_type(result, Type::I64);
    }
    let value = match op {
        Op::PtrAdd => {
            return f.set_op(inst, Op::Add);
        }
        Op::Alloca { .. } => arrays.address(result),
        Op::AddrSpaceCast | Op::Bitcast if is_pointer => f.args(inst)[0],
        Op::IntToPtr => {
            let [bits] = f.first_args(inst);
            Builder::before(f, inst).resize(Op::ZExt, Type::I64, bits)
        }
        Op::PtrToInt if f.ty(result) == Type::I64 => f.args(inst)[0],
        Op::PtrToInt => return f.set_op(inst, Op::Trunc),
        _ => return,
    };
    f.replace_value(result, value);
    f.remove_inst(inst);
}

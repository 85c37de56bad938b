//! Core instructions that are called by name, as `__spirv_Select` is.
//!
//! One that MIR has an opcode for becomes that. Any other goes to the driver as it stands, if it only computes or
//! accesses memory. rspirv's grammar says which instructions there are, and what operands they take.

use rspirv::grammar::{INSTRUCTION_TABLE, reflect};
use rspirv::spirv::{MemoryAccess, Op as Spv};

use super::{Call, convert};
use crate::mir::generic::{IntCond, Shape};
use crate::mir::{Align, Flags, Op, Type, Value};
use crate::spirv::native::core_instruction;
use crate::spirv::select::generic_for_core;

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let name = call.spirv_name()?;
    // `SPV_KHR_abort` ends the whole dispatch, and so at least this work-item.
    if name == "AbortKHR" && call.ty == Type::Void && call.args.len() == 1 {
        call.b.inst(Op::Trap, &[], &[]);
        return Some(call.nothing());
    }
    // clang's headers spell the storage class of a cast as a suffix too.
    let op = core_instruction(name.split_once("_To").map_or(name, |(name, _)| name))?;
    if let Some(generic) = generic_for_core(op) {
        return operation(call, generic);
    }
    let args = call.args.clone();
    let types: Vec<Type> = args.iter().map(|&arg| call.type_of(arg)).collect();
    let (ty, b) = (call.ty, &mut call.b);
    match (op, &args[..], &types[..]) {
        (Spv::Select, &[condition, x, y], &[chooser, first, second]) => {
            let fits = [Type::I1, ty.with_lane(Type::I1.scalar()?)].contains(&chooser);
            (fits && [first, second] == [ty; 2]).then(|| b.select(condition, x, y))
        }
        (Spv::CopyObject, &[x], &[from]) => (from == ty).then_some(x),
        (Spv::Not | Spv::LogicalNot, ..) => call.operands("ii").map(|[x]| call.b.not(x)),
        (Spv::SNegate, ..) => call.operands("ii").map(|[x]| call.b.neg(x)),
        (Spv::PtrEqual | Spv::PtrNotEqual, &[p, q], &[first @ Type::Ptr(_), second]) if first == second => {
            (ty == Type::I1)
                .then(|| b.icmp(if op == Spv::PtrEqual { IntCond::Eq } else { IntCond::Ne }, p, q))
        }
        (Spv::GenericCastToPtr | Spv::PtrCastToGeneric, [pointer, ..], [Type::Ptr(_), ..]) => {
            matches!(ty, Type::Ptr(_)).then(|| b.cast(Op::AddrSpaceCast, ty, *pointer))
        }
        (Spv::GenericCastToPtrExplicit, [pointer, ..], _) => {
            call.args = vec![*pointer];
            convert::cast_if_in_space(call)
        }
        (Spv::Load | Spv::Store, _, [Type::Ptr(_), ..]) => access(call, op),
        (Spv::IAddCarry | Spv::ISubBorrow | Spv::UMulExtended | Spv::SMulExtended, ..) => two_words(call, op),
        (Spv::SpecConstantComposite | Spv::CompositeConstruct, ..) => composite(call, &types),
        _ => goes_as_it_stands(op).then(|| call.core(op, ty, &args)),
    }
}

/// What neither declares something, nor branches, nor depends on what a pointer is declared to point to.
fn goes_as_it_stands(op: Spv) -> bool {
    let declares =
        op.is_type() || op.is_constant() || op.is_annotation() || op.is_debug() || reflect::is_variable(op);
    let name = INSTRUCTION_TABLE.get(op).opname;
    let is_structural = ["Function", "Ext", "ExecutionMode", "Lifetime", "CopyMemory", "Atomic"]
        .iter()
        .any(|start| name.starts_with(start))
        || name.ends_with("AccessChain")
        || matches!(op, Spv::Capability | Spv::MemoryModel | Spv::EntryPoint | Spv::PtrDiff);
    matches!(op, Spv::ConstantSampler | Spv::SpecConstant)
        || !(declares || op.is_control_flow() || is_structural)
}

fn operation(call: &mut Call, op: Op) -> Option<Value> {
    let (ty, first) = (call.ty, call.type_of(*call.args.first()?));
    let are_alike = call.args.iter().all(|&arg| call.type_of(arg) == first);
    let compares = call.args.len() == 2 && ty.int_bits() == Some(1) && ty.lanes() == first.lanes();
    let fits = match (op, op.info().shape) {
        (Op::ICmp(_), _) => compares && first.int_bits().is_some(),
        (Op::FCmp(_), _) => compares && first.float_kind().is_some(),
        (_, Shape::Int(count)) => {
            call.args.len() == usize::from(count) && ty == first && ty.int_bits().is_some()
        }
        (_, Shape::Float(count)) => {
            call.args.len() == usize::from(count) && ty == first && ty.float_kind().is_some()
        }
        _ => false,
    };
    (are_alike && fits).then(|| call.b.value(op, ty, &call.args))
}

/// `pointer, [value,] [memory operands, [alignment]]`
fn access(call: &mut Call, op: Spv) -> Option<Value> {
    let (pointer, stored) = (call.args[0], if op == Spv::Store { Some(*call.args.get(1)?) } else { None });
    let settings = call.args[1 + usize::from(stored.is_some())..].iter().map(|&arg| call.b.f.as_bits(arg));
    let settings = settings.collect::<Option<Vec<u64>>>()?;
    let mask = MemoryAccess::from_bits(settings.first().map_or(0, |&mask| mask as u32))?;
    let ty = stored.map_or(call.ty, |value| call.type_of(value));
    let is_plain =
        (MemoryAccess::VOLATILE | MemoryAccess::ALIGNED | MemoryAccess::NONTEMPORAL).contains(mask);
    if !is_plain || ty == Type::Void || stored.is_some() && call.ty != Type::Void {
        return None;
    }
    let align = match mask.contains(MemoryAccess::ALIGNED) {
        true => Align::new(*settings.get(1)?)?,
        false => call.natives.cx.layout.align_of(ty),
    };
    let mut flags = Flags::empty();
    flags.set(Flags::VOLATILE, mask.contains(MemoryAccess::VOLATILE));
    flags.set(Flags::NONTEMPORAL, mask.contains(MemoryAccess::NONTEMPORAL));
    let Some(value) = stored else { return Some(call.b.with(flags).load(ty, pointer, align)) };
    call.b.with(flags).store(value, pointer, align);
    Some(call.nothing())
}

/// The instructions that give a struct of a low and a high word. It is returned, or stored through a first argument.
fn two_words(call: &mut Call, op: Spv) -> Option<Value> {
    let (&[x, y], place) = match &call.args[..] {
        [place, words @ ..] if call.fits("vpii") => (words.first_chunk()?, Some(*place)),
        words => (words.try_into().ok()?, None),
    };
    let ty = Some(call.type_of(x)).filter(|&ty| ty.int_bits().is_some() && ty == call.type_of(y))?;
    if place.is_none() && !has_fields(call, &[ty, ty]) {
        return None;
    }
    let (layout, b) = (&call.natives.cx.layout, &mut call.b);
    let (low, high) = match op {
        Spv::IAddCarry => {
            let sum = b.add(x, y);
            (sum, b.icmp(IntCond::Ult, sum, x))
        }
        Spv::ISubBorrow => (b.sub(x, y), b.icmp(IntCond::Ult, x, y)),
        _ => (b.mul(x, y), b.binary(if op == Spv::UMulExtended { Op::UMulH } else { Op::SMulH }, x, y)),
    };
    let high = b.resize(Op::ZExt, ty, high);
    let Some(place) = place else { return Some(b.aggregate(call.ty, &[low, high])) };
    let step = b.f.int(layout.offset_type(b.f.ty(place).addr_space()?), layout.size_of(ty) as i64);
    let second = b.value(Op::PtrAdd, b.f.ty(place), &[place, step]);
    b.store(low, place, layout.align_of(ty));
    b.store(high, second, layout.align_of(ty));
    Some(call.nothing())
}

/// A driver folds this once the parts are specialized.
fn composite(call: &mut Call, types: &[Type]) -> Option<Value> {
    let args = call.args.clone();
    if call.ty.is_vector() {
        let fits =
            types.len() == usize::from(call.ty.lanes()) && types.iter().all(|&ty| ty == call.ty.lane());
        return fits.then(|| call.b.value(Op::BuildVector, call.ty, &args));
    }
    has_fields(call, types).then(|| call.b.aggregate(call.ty, &args))
}

fn has_fields(call: &Call, types: &[Type]) -> bool {
    let Type::Aggregate(id) = call.ty else { return false };
    let aggregate = &call.natives.cx.types[id];
    aggregate.field_count() == types.len() as u64
        && (0..).zip(types).all(|(at, &ty)| aggregate.field(at) == Some(ty))
}

//! Kernel parameters of unusual types, and the atomics that the chip lacks.

use smallvec::smallvec;

use super::Target;
use crate::amdgpu::kernel::{self, FAT_POINTER, PRIVATE};
use crate::amdgpu::legality::{fails_if_private, region};
use crate::amdgpu::platform::{IS_PRIVATE, KERNARG_SEGMENT};
use crate::lower::expand::{Results, control, updated};
use crate::lower::legality::{Legality, Operation, Support};
use crate::mir::generic::{IntCond, RmwOp};
use crate::mir::{Align, Builder, Context, Fault, Flags, Function, Inst, Op, Region, Type, Value, ValueDef};

/// Replaces each kernel parameter of a type that the selector lacks with a load from the argument
/// segment, which legalization can take apart.
pub(super) fn load_unusual_parameters(cx: &Context, f: &mut Function, target: &Target) -> Result<(), Fault> {
    let is_unusual = |ty| target.support(ty) == Support::Split || ty == Type::Ptr(FAT_POINTER);
    let params = &cx.signature(cx.decl(f.symbol).signature).params;
    if !cx.is_kernel(f.symbol) || !params.iter().any(|param| is_unusual(param.ty)) {
        return Ok(());
    }
    let arguments = kernel::arguments(cx, f.symbol)?.explicit;
    let b = &mut Builder::new(f, f.start_of(f.entry()), cx.symbols[f.symbol].loc);
    let segment = b.value(KERNARG_SEGMENT, Type::Ptr(kernel::CONSTANT), &[]);
    let mut loaded = vec![None; params.len()];
    for (index, param) in params.iter().enumerate().filter(|(_, param)| is_unusual(param.ty)) {
        let offset = arguments[index].offset;
        let bytes = b.f.int(Type::I64, offset.into());
        let address = b.with(Flags::INBOUNDS | Flags::NUW).binary(Op::PtrAdd, segment, bytes);
        loaded[index] =
            Some(b.with(Flags::INVARIANT).load(param.ty, address, Align::DWORD.at_offset(offset.into())));
    }
    for inst in f.list_insts() {
        for at in 0..f.args(inst).len() {
            if let ValueDef::Param(index) = f.value_def(f.args(inst)[at])
                && let Some(value) = loaded[index as usize]
            {
                f.equal_args_mut(inst)[at] = value;
            }
        }
    }
    Ok(())
}

/// The atomics for which the chip has something better than a loop, or must not use one.
pub(super) fn atomic(b: &mut Builder, inst: Inst) -> Option<Results> {
    let operation @ Operation { op, ty, source, flags, .. } = Operation::of(b.f, inst);
    let args = Results::from_slice(b.f.args(inst));
    if region(source) == Region::Private {
        return Some(unshared(b, operation, &args));
    }
    if fails_if_private(operation) {
        let is_private = b.value(IS_PRIVATE, Type::I1, &args[..1]);
        let private = |b: &mut Builder| {
            let mut args = args.clone();
            args[0] = b.cast(Op::AddrSpaceCast, Type::Ptr(PRIVATE), args[0]);
            unshared(b, operation, &args)
        };
        let shared = |b: &mut Builder| {
            let mut results = Results::from_slice(b.f.defs(inst));
            results.iter_mut().for_each(|result| *result = b.f.new_value(b.f.ty(*result)));
            b.with(flags | Flags::NOT_PRIVATE).inst(op, &results, &args);
            results
        };
        return Some(control::either(b, is_private, private, shared));
    }
    // Additions work on all memory. OpenCL code often reads a word by an `or` with zero.
    let (Op::AtomicRmw(rmw, access), Type::I32 | Type::I64) = (op, ty) else { return None };
    let addend = match rmw {
        RmwOp::Sub => b.neg(args[1]),
        RmwOp::Or | RmwOp::Xor if b.f.as_bits(args[1]) == Some(0) => args[1],
        _ => return None,
    };
    Some(smallvec![b.with(flags).value(Op::AtomicRmw(RmwOp::Add, access), ty, &[args[0], addend])])
}

/// No other thread sees private memory, so plain accesses do.
fn unshared(b: &mut Builder, Operation { op, ty, flags, .. }: Operation, args: &[Value]) -> Results {
    let flags = flags & Flags::VOLATILE;
    let (results, new, address, access) = match (op, args) {
        (Op::Load(access), &[address]) => return smallvec![b.with(flags).load(ty, address, access.align)],
        (Op::Store(access), &[value, address]) => (smallvec![], value, address, access),
        (Op::AtomicRmw(rmw, access), &[address, operand]) => {
            let old = b.with(flags).load(ty, address, access.align);
            (smallvec![old], updated(b, rmw, old, operand), address, access)
        }
        (Op::CmpXchg { access, .. }, &[address, expected, new]) => {
            let old = b.with(flags).load(ty, address, access.align);
            let matches = b.icmp(IntCond::Eq, old, expected);
            (smallvec![old, matches], b.select(matches, new, old), address, access)
        }
        _ => unreachable!("the operation is an atomic access"),
    };
    b.with(flags).store(new, address, access.align);
    results
}

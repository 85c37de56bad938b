//! Kernel parameters of unusual types, and atomics on private memory.

use smallvec::smallvec;

use super::Target;
use super::intrinsics::Intrinsic;
use crate::amdgpu::kernel;
use crate::amdgpu::legality::region;
use crate::lower::expand::{Results, updated};
use crate::lower::legality::{Legality, Operation, Support};
use crate::mir::generic::{Access, IntCond};
use crate::mir::{Align, Builder, Context, Fault, Flags, Function, Inst, Op, Type, ValueDef};
use crate::opt::Region;

/// Replaces each kernel parameter of a type that the selector lacks with a load from the argument
/// segment, which legalization can take apart.
pub(super) fn load_unusual_parameters(cx: &Context, f: &mut Function, target: &Target) -> Result<(), Fault> {
    let is_unusual = |ty| target.support(ty) == Support::Split;
    let params = &cx.signature(cx.decl(f.symbol).signature).params;
    if !cx.is_kernel(f.symbol) || !params.iter().any(|param| is_unusual(param.ty)) {
        return Ok(());
    }
    let arguments = kernel::arguments(cx, f.symbol)?.explicit;
    let b = &mut Builder::new(f, f.start_of(f.entry()), cx.symbols[f.symbol].loc);
    let segment = target.intrinsics.call(b, Intrinsic::KernargSegment, &[]);
    let mut loaded = vec![None; params.len()];
    for (index, param) in params.iter().enumerate().filter(|(_, param)| is_unusual(param.ty)) {
        let offset = arguments[index].offset;
        let bytes = b.f.int(Type::I64, offset.into());
        let address = b.with(Flags::INBOUNDS | Flags::NUW).binary(Op::PtrAdd, segment, bytes);
        loaded[index] =
            Some(b.with(Flags::INVARIANT).load(param.ty, address, Align::DWORD.at_offset(offset.into())));
    }
    for inst in f.all_insts().collect::<Vec<Inst>>() {
        for at in 0..f.args(inst).len() {
            if let ValueDef::Param(index) = f.value_def(f.args(inst)[at])
                && let Some(value) = loaded[index as usize]
            {
                f.args_mut(inst)[at] = value;
            }
        }
    }
    Ok(())
}

/// No other thread sees private memory, and the chip has no atomics on it.
pub(super) fn private_atomic(b: &mut Builder, inst: Inst) -> Option<Results> {
    let Operation { op, ty, source, flags, .. } = Operation::of(b.f, inst);
    if region(source) != Region::Private {
        return None;
    }
    let load = |b: &mut Builder, address, Access { align, .. }| b.with(flags).load(ty, address, align);
    let (results, new, address, access) = match (op, b.f.args(inst)) {
        (Op::Load(access), &[address]) => return Some(smallvec![load(b, address, access)]),
        (Op::Store(access), &[value, address]) => (smallvec![], value, address, access),
        (Op::AtomicRmw(rmw, access), &[address, operand]) => {
            let old = load(b, address, access);
            (smallvec![old], updated(b, rmw, old, operand), address, access)
        }
        (Op::CmpXchg { access, .. }, &[address, expected, new]) => {
            let old = load(b, address, access);
            let matches = b.icmp(IntCond::Eq, old, expected);
            (smallvec![old, matches], b.select(matches, new, old), address, access)
        }
        _ => return None,
    };
    b.with(flags).store(new, address, access.align);
    Some(results)
}

//! What the computation of an address shows about it.

use crate::mir::{Align, Const, Context, Function, Inst, Op, Symbol, Value, ValueDef};

/// How far a chain of address computations is followed.
const LONGEST_CHAIN: usize = 32;

/// What an address is a constant distance from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(in crate::opt) enum Base {
    Value(Value),
    Symbol(Symbol),
}

/// `pointer` without its offsets and casts.
pub(in crate::opt) fn underlying(f: &Function, mut pointer: Value) -> Value {
    for _ in 0..LONGEST_CHAIN {
        let Some((Op::PtrAdd | Op::AddrSpaceCast, args)) = f.def_op(pointer) else { break };
        pointer = f.resolve(args[0]);
    }
    pointer
}

/// `pointer` as a base and a constant offset.
pub(in crate::opt) fn split_address(f: &Function, mut pointer: Value) -> (Base, i64) {
    let mut offset = 0i64;
    for _ in 0..LONGEST_CHAIN {
        let Some((Op::PtrAdd, &[base, step])) = f.def_op(pointer) else { break };
        // Small offsets cannot wrap around even a 32-bit address space.
        let Some(step) = f.as_signed(f.resolve(step)).filter(|step| step.unsigned_abs() < 1 << 24) else {
            break;
        };
        (pointer, offset) = (f.resolve(base), offset + step);
    }
    match f.as_const(pointer) {
        Some(&Const::Address { symbol, offset: start }) if start.unsigned_abs() < 1 << 24 => {
            (Base::Symbol(symbol), start + offset)
        }
        _ => (Base::Value(pointer), offset),
    }
}

/// The alignment that is declared for `base`.
pub(in crate::opt) fn alignment_of(cx: &Context, f: &Function, base: Base) -> Align {
    let signature = |function| cx.symbols[function].as_function().map(|decl| cx.signature(decl.signature));
    let declared = match base {
        Base::Symbol(symbol) => cx.symbols[symbol].as_variable().map(|variable| variable.align),
        Base::Value(value) => match f.value_def(value) {
            ValueDef::Param(index) => signature(f.symbol).and_then(|own| own.params[index as usize].align),
            ValueDef::Inst(inst) if let Op::Alloca { align, .. } = f.op(inst) => Some(align),
            ValueDef::Inst(inst) if let Op::Intrinsic(it) = f.op(inst) => Some(it.row().behaviour.align),
            ValueDef::Inst(inst) => f.callee(inst).and_then(signature).and_then(|callee| callee.result.align),
            _ => None,
        },
    };
    declared.unwrap_or(Align::BYTE)
}

/// Whether `load` cannot fault, wherever it stands.
pub(in crate::opt) fn is_dereferenceable(cx: &Context, f: &Function, load: Inst) -> bool {
    let ((base, offset), Op::Load(access)) = (split_address(f, f.args(load)[0]), f.op(load)) else {
        return false;
    };
    let available = match base {
        Base::Symbol(symbol) => (cx.symbols[symbol].as_variable())
            .filter(|variable| variable.initializer.is_some())
            .map(|variable| cx.layout.size_of(variable.ty)),
        Base::Value(value) => f.def_inst(value).and_then(|def| match f.op(def) {
            Op::Alloca { ty, .. } => cx.layout.size_of(ty).checked_mul(f.as_bits(f.args(def)[0])?),
            op => {
                let (packet, size) = cx.platform.launch?.packet;
                (op == Op::Intrinsic(packet)).then_some(size)
            }
        }),
    };
    let Ok(offset) = u64::try_from(offset) else { return false };
    Some(offset + cx.layout.store_size(f.ty(f.result(load)))) <= available
        && alignment_of(cx, f, base).at_offset(offset) >= access.align
}

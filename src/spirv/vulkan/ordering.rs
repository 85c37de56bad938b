//! `vulkan-ordering`: builds `seq_cst` from acquire and release, which are all that Vulkan has.
//!
//! Every update of a place reads the one before it. So if each such access both acquires and releases, and is an update,
//! any two of one place are ordered by happens-before, which has no cycles: they are sequentially consistent. A fence
//! updates a word that all fences share.
//!
//! ```text
//! G_STORE(seq_cst) %v, %p               G_ATOMICRMW(xchg seq_cst) %p, %v
//! %x = G_LOAD(seq_cst) %q        →      %x = G_ATOMICRMW(or seq_cst) %q, 0
//! ```

use rspirv::spirv::{MemorySemantics, Op as Spv};

use super::declare;
use crate::lower::expand::control;
use crate::mir::generic::{Access, IntCond, Ordering, RmwOp, Scope};
use crate::mir::{
    Align, Builder, Const, Context, Fault, Function, Initializer, Inst, Module, Op, SymbolKind, Type, Value,
    Variable,
};
use crate::spirv::native::Native;
use crate::spirv::target::{CONSTANT, GLOBAL};

pub(crate) fn run(module: &mut Module) -> Result<(), Fault> {
    let natives = Native::by_symbol(module);
    let Module { context: cx, functions } = module;
    let is_fence =
        |f: &Function, inst: Inst| match (f.op(inst), f.callee(inst).and_then(|callee| natives[callee])) {
            (Op::Fence(ordering, scope), _) => ordering == Ordering::SeqCst && scope != Scope::Thread,
            (_, Some(Native::Core(Spv::MemoryBarrier))) => {
                (f.args(inst).last().and_then(|&bits| f.as_bits(bits)))
                    .is_some_and(|bits| bits as u32 & MemorySemantics::SEQUENTIALLY_CONSISTENT.bits() != 0)
            }
            _ => false,
        };
    let mut shared_word = None;
    for f in functions {
        let insts: Vec<Inst> =
            f.all_insts().filter(|&inst| is_fence(f, inst) || is_sequential(f, inst)).collect();
        // Accesses have their places in one order with the fences, so they then take a turn too.
        let has_fences = insts.iter().any(|&inst| is_fence(f, inst));
        for inst in insts {
            let b = &mut Builder::before(f, inst);
            if has_fences {
                let symbol = *shared_word
                    .get_or_insert_with(|| declare(cx, "lanec.turn".into(), GLOBAL, b.loc, word()));
                let address = b.f.constant(Type::Ptr(GLOBAL), Const::Address { symbol, offset: 0 });
                let access =
                    Access { align: Align::covering(4), ordering: Ordering::SeqCst, scope: Scope::Device };
                read(cx, b, Type::I32, address, access);
            }
            make_update(cx, b, inst);
        }
        f.resolve_aliases();
    }
    Ok(())
}

fn word() -> SymbolKind {
    SymbolKind::Variable(Variable {
        ty: Type::I32,
        align: Align::covering(4),
        is_constant: false,
        is_externally_initialized: false,
        initializer: Some(Initializer::Zero),
    })
}

fn is_sequential(f: &Function, inst: Inst) -> bool {
    let access = match f.op(inst) {
        Op::Load(_) if f.ty(f.args(inst)[0]) == Type::Ptr(CONSTANT) => return false,
        Op::Load(access) | Op::Store(access) | Op::AtomicRmw(_, access) | Op::CmpXchg { access, .. } => {
            access
        }
        _ => return false,
    };
    let fails_sequentially = matches!(f.op(inst), Op::CmpXchg { on_failure: Ordering::SeqCst, .. });
    (access.ordering == Ordering::SeqCst || fails_sequentially) && access.scope != Scope::Thread
}

/// Reads by an update that changes nothing.
fn read(cx: &Context, b: &mut Builder, ty: Type, address: Value, access: Access) -> Value {
    let zero = b.f.zero(Type::Int(cx.layout.bits_of(ty) as u16));
    let access = Access { ordering: Ordering::SeqCst, ..access };
    let bits = b.value(Op::AtomicRmw(RmwOp::Or, access), b.f.ty(zero), &[address, zero]);
    b.cast(if ty.addr_space().is_some() { Op::IntToPtr } else { Op::Bitcast }, ty, bits)
}

fn make_update(cx: &Context, b: &mut Builder, inst: Inst) {
    let results = match (b.f.op(inst), b.f.args(inst)) {
        (Op::Load(access), &[address]) => vec![read(cx, b, b.f.ty(b.f.result(inst)), address, access)],
        (Op::Store(access), &[value, address]) => {
            vec![b.value(Op::AtomicRmw(RmwOp::Xchg, access), b.f.ty(value), &[address, value])]
        }
        // One that fails is only a load, so the failure is taken from an update before it.
        (op @ Op::CmpXchg { access, on_failure: Ordering::SeqCst }, &[address, expected, new]) => {
            let ty = b.f.ty(new);
            let [old] = control::repeat(b, [expected], |b, _| {
                let old = read(cx, b, ty, address, access);
                let (matches, no) = (b.icmp(IntCond::Eq, old, expected), b.f.bool(false));
                let [was_overtaken] = control::when(b, matches, [no], |b| {
                    let results = [ty, Type::I1].map(|ty| b.f.new_value(ty));
                    b.inst(op, &results, &[address, expected, new]);
                    [b.not(results[1])]
                });
                ([old], was_overtaken)
            });
            vec![old, b.icmp(IntCond::Eq, old, expected)]
        }
        _ => return,
    };
    for (old, new) in b.f.defs(inst).to_vec().into_iter().zip(results) {
        b.f.replace_value(old, new);
    }
    b.f.remove_inst(inst);
}

//! `spirv-freezes`: makes what a `G_FREEZE` takes defined, since SPIR-V has no such instruction.
//!
//! Drivers turn SPIR-V back into IR that has poison. So the pass follows each frozen value back to its sources, and
//! gives every step on the way a result for all operands. What comes from where it cannot see goes through volatile memory.
//!
//! ```text
//! %s = G_SHL nsw %x, %n             %m = G_AND %n, 31
//! %f = G_FREEZE %s           →      %s = G_SHL %x, %m
//!                                   %f = G_FREEZE %s
//! ```

use cranelift_entity::SecondaryMap;

use super::native::Native;
use super::target::{CONSTANT, GLOBAL, PRIVATE};
use crate::ids::IdSet;
use crate::mir::{Builder, Const, Context, Flags, Function, Inst, Op, Type, Value};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let mut pending: Vec<Inst> = f.find_notable(|inst| f.op(inst) == Op::Freeze);
    if pending.is_empty() {
        return false;
    }
    let fresh = loads_before_any_write(cx, f);
    let (mut seen, mut copies) = (IdSet::new(), SecondaryMap::<Value, Option<Value>>::new());
    while let Some(inst) = pending.pop() {
        if !seen.insert(inst) {
            continue;
        }
        if let Op::Load(_) = f.op(inst) {
            // The driver could forward poison from a store, or know that nothing was stored.
            if !fresh.contains(inst) {
                f.set_flags(inst, f.flags(inst) | Flags::VOLATILE);
            }
            continue;
        }
        for at in 0..f.args(inst).len() {
            let arg = f.args(inst)[at];
            f.equal_args_mut(inst)[at] = if f.is_const(arg) {
                without_undef(f, arg)
            } else if comes_from_elsewhere(cx, f, arg) {
                *copies[arg].get_or_insert_with(|| copy_through_memory(cx, f, arg))
            } else {
                pending.extend(f.def_inst(arg));
                arg
            };
        }
        make_total(f, inst);
    }
    true
}

/// The loads of a kernel that can only see what the host left in memory.
fn loads_before_any_write(cx: &Context, f: &Function) -> IdSet<Inst> {
    let (mut fresh, cfg) = (IdSet::new(), f.cfg());
    let mut ends_unwritten = IdSet::new();
    for &block in cfg.reverse_post_order().iter().filter(|_| cx.is_kernel(f.symbol)) {
        let mut is_unwritten = cfg.preds(block).iter().all(|&pred| ends_unwritten.contains(pred));
        for inst in f.insts(block) {
            match f.op(inst) {
                Op::Load(_) => {
                    let space = f.ty(f.args(inst)[0]).addr_space().unwrap_or_default();
                    let is_hosts = [GLOBAL, CONSTANT].contains(&space);
                    fresh.extend((space == CONSTANT || is_hosts && is_unwritten).then_some(inst));
                }
                Op::Call(_) if native(cx, f, inst).is_some_and(|it| matches!(it, Native::BuiltIn(_))) => {}
                _ => is_unwritten &= f.is_terminator(inst) || !f.has_side_effects(cx, inst),
            }
        }
        ends_unwritten.extend(is_unwritten.then_some(block));
    }
    fresh
}

fn native(cx: &Context, f: &Function, call: Inst) -> Option<Native> {
    Native::named(&cx.symbols[f.callee(call)?].name)
}

/// Whether a caller or a callee made `value`.
fn comes_from_elsewhere(cx: &Context, f: &Function, value: Value) -> bool {
    let is_foreign = match f.def_inst(value) {
        Some(inst) => matches!(f.op(inst), Op::Call(_)) && native(cx, f, inst).is_none(),
        None => !cx.is_kernel(f.symbol),
    };
    is_foreign && !matches!(f.ty(value), Type::Opaque(_))
}

fn copy_through_memory(cx: &Context, f: &mut Function, value: Value) -> Value {
    let (ty, start) = (f.ty(value), f.start_of(f.entry()));
    let (position, loc) = match f.def_inst(value) {
        Some(call) => (f.after(call), f.loc(call)),
        None => (start, cx.symbols[f.symbol].loc),
    };
    let (align, b) = (cx.layout.align_of(ty), &mut Builder::new(f, position, loc));
    let slot = b.variable(ty, align, PRIVATE);
    b.with(Flags::VOLATILE).store(value, slot, align);
    b.with(Flags::VOLATILE).load(ty, slot, align)
}

fn without_undef(f: &mut Function, constant: Value) -> Value {
    match f.as_const(constant) {
        Some(Const::Undef) => f.zero(f.ty(constant)),
        Some(Const::Composite(parts)) => {
            let parts = parts.clone().iter().map(|&part| without_undef(f, part)).collect();
            f.constant(f.ty(constant), Const::Composite(parts))
        }
        _ => constant,
    }
}

/// Gives `inst` some result wherever it had poison.
fn make_total(f: &mut Function, inst: Inst) {
    f.set_flags(inst, f.flags(inst) - Flags::PROMISES);
    let (at, choices) = match (f.op(inst), f.args(inst)) {
        (Op::Shl | Op::LShr | Op::AShr, &[x, _]) => (1, f.ty(x).int_bits().unwrap_or(1)),
        (Op::ExtractElement, &[vector, _]) => (1, f.ty(vector).lanes()),
        (Op::InsertElement, &[vector, ..]) => (2, f.ty(vector).lanes()),
        (Op::FpToUi, _) => return f.set_op(inst, Op::FpToUiSat),
        (Op::FpToSi, _) => return f.set_op(inst, Op::FpToSiSat),
        _ => return,
    };
    let (index, last) = (f.args(inst)[at], u64::from(choices - 1));
    let is_small = |value| f.as_splat(value).is_some_and(|bits| bits <= last);
    let is_masked = matches!(f.def_op(index), Some((Op::And, &[_, mask])) if is_small(mask));
    let is_too_narrow = f.ty(index).int_bits().is_some_and(|bits| bits < 16 && 1 << bits <= choices);
    if !(is_small(index) || is_masked || is_too_narrow) {
        let limit = if choices.is_power_of_two() { Op::And } else { Op::UMin };
        f.args_mut(inst)[at] = Builder::before(f, inst).binary(limit, index, last as i64);
    }
}

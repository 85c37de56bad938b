//! Lets one lane make the atomic update that all lanes of a wave would make to one address.
//!
//! Needs: a legal, structured function. Guarantees: the same. Each lane gets the value that it would have got
//! if the lanes had taken their turns in order.
//!
//! ```text
//!                                     %rank = the number of active lanes below this one
//! %old = atomicrmw add %p, %x    →    if %rank == 0 { %first = atomicrmw add %p, %x * the number of active lanes }
//!                                     %old = readfirstlane(%first) + %x * %rank
//! ```

use super::isa::WaveSize;
use super::legality::region;
use super::platform::{BALLOT, COUNT_LOWER_LANES, READ_FIRST_LANE};
use super::select;
use crate::lower::expand::control;
use crate::lower::structure::Structure;
use crate::mir::generic::{IntCond, RmwOp};
use crate::mir::{Builder, Context, Fault, Flags, Function, Inst, Op, Region, Type, Users, Value};

pub(crate) fn run(cx: &Context, f: &mut Function, wave: WaveSize) -> Result<(), Fault> {
    let atomics = f.find_notable(|inst| update(f, inst).is_some());
    if atomics.is_empty() {
        return Ok(());
    }
    let users = Users::new(f);
    let uniformity = select::uniformity(cx, f, &Structure::of(f)?, &users);
    // From the end, so that each split moves only what the last one left behind.
    for atomic in atomics.into_iter().rev() {
        if let Some(update) = update(f, atomic)
            && f.args(atomic).iter().all(|&arg| !uniformity.is_divergent(arg))
        {
            let is_read = !users.of(f.result(atomic)).is_empty();
            share(f, atomic, update, is_read, wave);
        }
    }
    f.resolve_aliases();
    Ok(())
}

/// What an atomic does to memory, if that is simple to do many times over. A flat address may be private.
fn update(f: &Function, inst: Inst) -> Option<Op> {
    let Op::AtomicRmw(rmw, _) = f.op(inst) else { return None };
    let [pointer, operand] = f.first_args(inst);
    let is_shared = matches!(region(f.ty(pointer)), Region::Global | Region::Local);
    let update = match (rmw, f.ty(operand)) {
        (RmwOp::Add, _) => Op::Add,
        (RmwOp::Sub, _) => Op::Sub,
        (RmwOp::And, _) => Op::And,
        (RmwOp::Or, _) => Op::Or,
        (RmwOp::Min, Type::I32) => Op::SMin,
        (RmwOp::Max, Type::I32) => Op::SMax,
        (RmwOp::UMin, Type::I32) => Op::UMin,
        (RmwOp::UMax, Type::I32) => Op::UMax,
        _ => return None,
    };
    (is_shared && !f.flags(inst).contains(Flags::VOLATILE)).then_some(update)
}

fn share(f: &mut Function, atomic: Inst, update: Op, is_read: bool, wave: WaveSize) {
    let ([pointer, operand], result) = (f.first_args(atomic), f.result(atomic));
    let (op, flags, ty) = (f.op(atomic), f.flags(atomic), f.ty(operand));
    let b = &mut Builder::before(f, atomic);
    let (count, rank) = count_lanes(b, wave);
    let accumulates = matches!(update, Op::Add | Op::Sub);
    let total = if accumulates { times(b, operand, count) } else { operand };
    let (is_first, nothing) = (b.icmp_imm(IntCond::Eq, rank, 0), b.f.undef(ty));
    let make = |b: &mut Builder| b.with(flags).value(op, ty, &[pointer, total]);
    if is_read {
        let [old] = control::when(b, is_first, [nothing], |b| [make(b)]);
        let first = b.unary(READ_FIRST_LANE, old);
        let earlier = if accumulates { times(b, operand, rank) } else { operand };
        let later = b.binary(update, first, earlier);
        let own = if accumulates { later } else { b.select(is_first, first, later) };
        f.replace_value(result, own);
    } else {
        control::when(b, is_first, [], |b| {
            make(b);
            []
        });
    }
    f.remove_inst(atomic);
}

/// The active lanes, and those of them below this one.
fn count_lanes(b: &mut Builder, wave: WaveSize) -> (Value, Value) {
    let (all, zero) = (b.f.bool(true), b.f.zero(Type::I32));
    let active = b.value(BALLOT, Type::Int(wave.lanes() as u16), &[all]);
    let low = b.cast(Op::Trunc, Type::I32, active);
    let (count, rank) = (b.unary(Op::Ctpop, low), b.binary(COUNT_LOWER_LANES[0], low, zero));
    if wave == WaveSize::Wave32 {
        return (count, rank);
    }
    let high = b.binary_imm(Op::LShr, active, 32);
    let high = b.cast(Op::Trunc, Type::I32, high);
    let more = b.unary(Op::Ctpop, high);
    (b.binary(Op::Add, count, more), b.binary(COUNT_LOWER_LANES[1], high, rank))
}

fn times(b: &mut Builder, x: Value, lanes: Value) -> Value {
    let lanes = b.cast(Op::ZExt, b.f.ty(x), lanes);
    if b.f.as_bits(x) == Some(1) { lanes } else { b.binary(Op::Mul, x, lanes) }
}

//! Computes in 32 bits the 64-bit integers whose upper half is known to be zero, or is never read.
//! A GPU needs two to six instructions for each 64-bit one, and `size_t` makes them common.
//! `instcombine` removes the conversions that this leaves.
//!
//! ```text
//!   %id = add i64 %offset, %local            %a = trunc %offset
//!   %i = trunc %id to i32             =>     %b = trunc %local
//!                                            %i = add i32 %a, %b
//! ```

use cranelift_entity::SecondaryMap;

use super::{KnownBits, edges};
use crate::ids::IdSet;
use crate::mir::{Block, Builder, Context, Function, Inst, Op, Position, Type, Value};

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let (mut candidates, mut readers) = (Vec::new(), Vec::with_capacity(f.inst_count()));
    for inst in f.all_insts() {
        if has_own_low_half(f, inst) {
            candidates.push(inst);
        } else if f.args(inst).iter().any(|&arg| matches!(f.ty(arg), Type::I64)) {
            readers.push(inst);
        }
    }
    if candidates.is_empty() || !edges::are_plain(f) {
        return false;
    }
    let known = KnownBits::of(cx, f);
    let is_small = |value| known.get(f, value).fits_unsigned(32);

    // Every candidate counts as narrow until its upper half turns out to be read.
    let mut wide = IdSet::<Inst>::new();
    let mut pending = readers.clone();
    while let Some(reader) = pending.pop() {
        let defs = fully_read(f, reader).iter().filter(|&&arg| f.ty(arg) == Type::I64 && !is_small(arg));
        pending.extend(
            defs.filter_map(|&arg| f.def_inst(arg))
                .filter(|&def| has_own_low_half(f, def) && wide.insert(def)),
        );
    }

    let narrow: Vec<Inst> = candidates.iter().copied().filter(|&inst| !wide.contains(inst)).collect();
    let mut halved = IdSet::new();
    halved.extend(narrow.iter().map(|&inst| f.result(inst)).filter(|&value| !is_small(value)));
    // An upper half that no result needs can still decide whether a truncation or a shift overflows.
    let loses_bits = |&inst: &Inst| f.args(inst).iter().any(|&arg| halved.contains(arg));
    let partial_readers: Vec<Inst> = candidates.into_iter().chain(readers).filter(loses_bits).collect();
    partial_readers.into_iter().for_each(|inst| f.drop_promises(inst));

    let mut after_phis = SecondaryMap::<Block, Option<Inst>>::new();
    for &inst in &narrow {
        let (old, block, loc) = (f.result(inst), f.block_of(inst), f.loc(inst));
        let low = halve(f, inst);
        let position = match f.is_phi(inst) {
            true => after_phis[block].map_or_else(|| f.after_phis(block), Position::Before),
            false => f.after(inst),
        };
        after_phis[block] = Some(Builder::new(f, position, loc).inst(Op::ZExt, &[old], &[low]));
    }
    !narrow.is_empty()
}

/// Whether `inst` gives an `i64` whose lower half depends on no operand's upper half.
#[inline]
fn has_own_low_half(f: &Function, inst: Inst) -> bool {
    let is_closed = match f.op(inst) {
        Op::Add | Op::Sub | Op::Mul | Op::And | Op::Or | Op::Xor | Op::Select | Op::Phi => true,
        Op::Shl => f.as_bits(f.args(inst)[1]).is_some_and(|amount| amount < 32),
        _ => false,
    };
    is_closed && f.ty(f.result(inst)) == Type::I64
}

/// The operands whose upper half `inst` may need.
fn fully_read(f: &Function, inst: Inst) -> &[Value] {
    match (f.op(inst), f.args(inst)) {
        (Op::Trunc, _) if f.ty(f.result(inst)).int_bits() <= Some(32) => &[],
        (Op::Shl, &[_, amount]) if f.as_bits(amount) >= Some(32) => &[],
        (_, args) => args,
    }
}

/// Makes `inst` an `i32` operation on truncated operands, and returns its new result.
fn halve(f: &mut Function, inst: Inst) -> Value {
    let mut args = f.args(inst).to_vec();
    for (index, arg) in args.iter_mut().enumerate() {
        if f.ty(*arg) == Type::I64 {
            let position =
                f.targets(inst).get(index).map_or(Position::Before(inst), |&pred| f.before_terminators(pred));
            *arg = Builder::new(f, position, f.loc(inst)).cast(Op::Trunc, Type::I32, *arg);
        }
    }
    let low = f.new_value(Type::I32);
    f.set_operands(inst, &[low], &args);
    low
}

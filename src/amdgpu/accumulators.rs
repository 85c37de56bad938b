//! Moves the operands of matrix products into AGPRs, in a kernel whose values do not all fit the VGPRs.
//!
//! Needs: SSA form. Guarantees: the same, with a copy wherever another instruction makes or reads a sum.
//! AGPRs cost occupancy, so a kernel that can do without them is left alone. Otherwise they get what costs no copy
//! in a loop: first sums that only products touch there, and then factors that come straight from a load.
//! On CDNA 1 they get all sums, which can be nowhere else.
//!
//! ```text
//!                                        %in: a = V_ACCVGPR_WRITE_B32 %c
//! %d: v = V_MFMA_… %a, %b, %c       →    %d: a = V_MFMA_… %a, %b, %in
//! %e: v = V_MUL_F32 %d, %scale           %out: v = V_ACCVGPR_READ_B32 %d
//!                                        %e: v = V_MUL_F32 %out, %scale
//! ```

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::frame::Budget;
use super::isa::{Banks, Features, Flags, Subtarget};
use super::machine::{Bank, Builder, Function, Op};
use super::schedule::Survey;
use crate::ids::IdSet;
use crate::mir::{Context, Inst, Position, Users, Value};

/// The VGPRs that aligning tuples and hiding the latency of loads should have left.
const SLACK: i32 = 12;

/// Whether the chip's products cannot have their sums anywhere else.
pub(crate) fn is_required(subtarget: Subtarget) -> bool {
    subtarget.has(Features::MATRIX_CORES) && !subtarget.has(Features::CDNA2)
}

pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let budget = Budget::new(cx.decl(f.symbol), subtarget);
    if is_required(subtarget) {
        f.info.survey = None;
        move_sums(f, true);
    } else if budget.allows_agprs(&f.info) && f.has_notable(|inst| is_product(f, inst)) && !fits(f, budget) {
        move_sums(f, false);
        if !fits(f, budget) {
            move_factors(f, subtarget);
        }
    }
}

fn is_product(f: &Function, inst: Inst) -> bool {
    f.op(inst).flags().contains(Flags::MATRIX)
}

fn fits(f: &mut Function, budget: Budget) -> bool {
    let survey = Survey::take(f);
    let most = budget.bounds(Bank::Vector, &f.info).pop().map_or(0, i32::from);
    let fits = survey.pressure.iter().all(|counts| counts[Bank::Vector as usize] + SLACK <= most);
    f.info.survey = fits.then(|| survey.into());
    fits
}

/// The arguments that share a bank with the results.
fn sums(f: &Function, inst: Inst) -> Range<usize> {
    match f.op(inst) {
        Op::Phi => 0..f.args(inst).len(),
        Op::Native(native) if let Some(sum) = native.opcode.info().tied().filter(|_| is_product(f, inst)) => {
            native.widths.src_ranges()[sum].clone()
        }
        _ => 0..0,
    }
}

fn move_sums(f: &mut Function, is_required: bool) {
    let (insts, users): (Vec<Inst>, _) = (f.all_insts().collect(), Users::new(f));
    let (preheaders, mut seen, mut moved) = (f.preheaders(), IdSet::new(), IdSet::new());
    let is_in_loop = |inst: Inst| preheaders[f.block_of(inst)].is_some();
    let carries_sums = |inst: Inst| f.is_phi(inst) || is_product(f, inst);
    for &product in insts.iter().filter(|&&inst| is_product(f, inst)) {
        // The products and phis that pass sums to each other.
        let mut chain: Vec<Inst> = seen.insert(product).then_some(product).into_iter().collect();
        let (mut visited, mut copies_in_loop) = (0, false);
        while let Some(&inst) = chain.get(visited) {
            visited += 1;
            let sources = f.args(inst)[sums(f, inst)].iter().filter(|&&arg| f.ty(arg) == Bank::Vector);
            let sources =
                sources.filter_map(|&arg| f.def_inst(arg).filter(|_| f.moved_constant(arg).is_none()));
            let sinks =
                f.defs(inst).iter().flat_map(|&def| users.of(def).iter().map(move |&user| (def, user)));
            let sinks = sinks.map(|(def, user)| (user, f.args(user)[sums(f, user)].contains(&def)));
            for (other, is_link) in sources.map(|source| (source, carries_sums(source))).chain(sinks) {
                copies_in_loop |= !is_link && is_in_loop(other);
                chain.extend((is_link && seen.insert(other)).then_some(other));
            }
        }
        if is_required || !copies_in_loop {
            moved.extend(chain.iter().flat_map(|&inst| f.defs(inst)).copied());
        }
    }
    moved.iter().for_each(|sum| f.set_type(sum, Bank::Accumulator));
    insts.into_iter().for_each(|inst| adapt_operands(f, inst, &moved));
}

/// Moves the results of each load whose only readers take them, and nothing else, as whole factors.
fn move_factors(f: &mut Function, subtarget: Subtarget) {
    let users = Users::new(f);
    let is_factor = |load: Inst, user: Inst| {
        let operands = f.widths(user).src_ranges().into_iter().map(|range| &f.args(user)[range]);
        let is_loaded = |value: &Value| f.def_inst(*value) == Some(load);
        let mut reads = operands.enumerate().filter(|(_, values)| values.iter().any(is_loaded));
        is_product(f, user) && reads.all(|(index, values)| index < 2 && values.iter().all(is_loaded))
    };
    let may_move = |&load: &Inst| {
        let info = f.op(load).opcode().map(|opcode| opcode.info());
        let info = info.filter(|it| it.flags & Flags::ATOMIC == Flags::LOAD && it.tied().is_none());
        info.is_some_and(|it| {
            it.defs().first().is_some_and(|&def| it.banks(def, subtarget).contains(Banks::AGPR))
        }) && f.defs(load).iter().flat_map(|&def| users.of(def)).all(|&user| is_factor(load, user))
    };
    let factors: Vec<Value> = f.all_insts().filter(may_move).flat_map(|load| f.defs(load)).copied().collect();
    factors.into_iter().for_each(|factor| f.set_type(factor, Bank::Accumulator));
}

fn adapt_operands(f: &mut Function, inst: Inst, moved: &IdSet<Value>) {
    let is_moved = f.defs(inst).first().is_some_and(|&def| moved.contains(def));
    let sums = if is_moved { sums(f, inst) } else { 0..0 };
    // A value that is read twice is copied once: `v_div_scale` counts on that.
    let mut copies = FxHashMap::default();
    for index in 0..f.args(inst).len() {
        let (value, wanted) =
            (f.args(inst)[index], if sums.contains(&index) { Bank::Accumulator } else { Bank::Vector });
        let bank = f.ty(value);
        f.args_mut(inst)[index] = if bank == Bank::Scalar
            || bank == wanted
            || bank == Bank::Accumulator && !moved.contains(value)
        {
            continue;
        } else if f.is_undef(value) {
            f.undef(wanted)
        } else {
            let pred = f.targets(inst).get(index).copied().filter(|_| f.is_phi(inst));
            let position = pred.map_or(Position::Before(inst), |pred| f.before_terminators(pred));
            let copy = Op::copy(wanted, bank);
            let made = copies.entry((value, pred));
            *made.or_insert_with(|| Builder::new(f, position, f.loc(inst)).value(copy, wanted, &[value]))
        };
    }
}

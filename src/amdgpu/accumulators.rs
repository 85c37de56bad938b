//! Moves the sums of matrix products into AGPRs, in a kernel whose values do not all fit the VGPRs.
//!
//! Needs: SSA form. Guarantees: the same, with a copy wherever another instruction makes or reads a sum.
//! AGPRs cost occupancy and those copies, so a kernel that can do without them is left alone.
//! On CDNA 1 none can.
//!
//! ```text
//!                                        %in: a = V_ACCVGPR_WRITE_B32 %c
//! %d: v = V_MFMA_… %a, %b, %c       →    %d: a = V_MFMA_… %a, %b, %in
//! %e: v = V_MUL_F32 %d, %scale           %out: v = V_ACCVGPR_READ_B32 %d
//!                                        %e: v = V_MUL_F32 %out, %scale
//! ```

use cranelift_entity::EntitySet;
use rustc_hash::FxHashMap;

use super::frame::Budget;
use super::isa::{Features, Flags, Subtarget};
use super::liveness::Liveness;
use super::machine::{Bank, Builder, Function, Native, Op};
use crate::mir::{Context, Inst, Position, Users, Value};

/// The VGPRs that aligning tuples and hiding the latency of loads should have left.
const SLACK: u32 = 32;

/// Whether the chip's products cannot have their sums anywhere else.
pub(crate) fn is_required(subtarget: Subtarget) -> bool {
    subtarget.has(Features::MATRIX_CORES) && !subtarget.has(Features::CDNA2)
}

pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let budget = Budget::new(cx.decl(f.symbol), subtarget);
    let pays =
        || budget.allows_agprs(&f.info) && f.all_insts().any(|inst| is_product(f, inst)) && !fits(f, budget);
    if !is_required(subtarget) && !pays() {
        return;
    }
    let (insts, users): (Vec<Inst>, _) = (f.all_insts().collect(), Users::new(f));
    let mut pending: Vec<Value> =
        insts.iter().filter(|&&it| is_product(f, it)).flat_map(|&it| f.defs(it)).copied().collect();
    let mut moved = EntitySet::new();
    while let Some(sum) = pending.pop() {
        if f.ty(sum) == Bank::Vector {
            moved.insert(sum);
            f.set_type(sum, Bank::Accumulator);
            pending.extend(users.of(sum).iter().filter(|&&user| f.is_phi(user)).map(|&phi| f.result(phi)));
        }
    }
    insts.into_iter().for_each(|inst| adapt_operands(f, inst, &moved));
}

fn is_product(f: &Function, inst: Inst) -> bool {
    f.op(inst).flags().contains(Flags::MATRIX)
}

fn fits(f: &Function, budget: Budget) -> bool {
    let pressure = Liveness::new(f, &Bank::MAIN.map(|bank| f.graph_of(bank))).pressure(f);
    let most = budget.bounds(Bank::Vector, &f.info).pop().map_or(0, u32::from);
    pressure.iter().all(|counts| counts[Bank::Vector.main()] + SLACK <= most)
}

fn adapt_operands(f: &mut Function, inst: Inst, moved: &EntitySet<Value>) {
    let sums = match f.op(inst) {
        Op::Phi if f.ty(f.result(inst)) == Bank::Accumulator => 0..f.args(inst).len(),
        Op::Native(native) if let Some(sum) = native.opcode.info().tied().filter(|_| is_product(f, inst)) => {
            native.widths.src_ranges()[sum].clone()
        }
        _ => 0..0,
    };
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
            let copy = Op::Native(Native::new(wanted.move_from(bank), &[1], &[1]));
            let made = copies.entry((value, pred));
            *made.or_insert_with(|| Builder::new(f, position, f.loc(inst)).value(copy, wanted, &[value]))
        };
    }
}

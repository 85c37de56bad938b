//! Moves each invariant instruction before the outermost loop that it can leave.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::{Loops, may_split};
use crate::cfg::Loop;
use crate::mir::{Block, Builder, Function, Inst, Op, Position, Value};
use crate::opt::analysis::is_dereferenceable;
use crate::opt::cost;

pub(super) fn run(loops: Loops, f: &mut Function) -> bool {
    let plan = plan(&loops, f);
    let mut preheaders = SecondaryMap::<Loop, Option<Block>>::new();
    for &(inst, of) in &plan {
        let preheader = *preheaders[of].get_or_insert_with(|| make_preheader(&loops, f, of));
        f.place(inst, f.before_terminators(preheader));
    }
    !plan.is_empty()
}

/// Each instruction to hoist, after its operands, with the loop that it is to stand before.
fn plan(loops: &Loops, f: &Function) -> Vec<(Inst, Loop)> {
    let forest = &loops.forest;
    let mut hoisted_from = SecondaryMap::<Inst, Option<Loop>>::new();
    let mut has_entrance = SecondaryMap::<Loop, bool>::new();
    for of in forest.loops() {
        has_entrance[of] = forest
            .header(of)
            .is_some_and(|header| entrances(loops, of, header).all(|pred| may_split(f, pred, header)));
    }
    let mut plan = Vec::new();
    for &block in forest.order().iter().filter(|&&block| forest.innermost(block).is_some()) {
        for inst in f.insts(block) {
            // A definition that left a loop no larger than `of` is still inside `of`, unless it left that very loop.
            let is_outside = |of: Loop, value: Value| {
                f.def_inst(value).is_none_or(|def| {
                    !forest.contains(of, f.block_of(def))
                        || hoisted_from[def].is_some_and(|left| forest.contains(left, forest.entries(of)[0]))
                })
            };
            let can_leave = |&of: &Loop| {
                has_entrance[of]
                    && f.args(inst).iter().all(|&arg| is_outside(of, arg))
                    && loops.may_move(f, of, inst)
                    && (is_harmless(loops, f, inst) || always_runs(loops, f, of, block))
            };
            let around = std::iter::successors(forest.innermost(block), |&of| forest.parent(of));
            if let Some(of) = around.take_while(can_leave).last() {
                hoisted_from[inst] = Some(of);
                plan.push((inst, of));
            }
        }
    }
    plan
}

fn is_harmless(loops: &Loops, f: &Function, inst: Inst) -> bool {
    cost::is_speculatable(loops.cx, f, inst)
        || matches!(f.op(inst), Op::Load(_)) && is_dereferenceable(loops.cx, f, inst)
}

/// Whether `block` runs whenever the loop is entered.
fn always_runs(loops: &Loops, f: &Function, of: Loop, block: Block) -> bool {
    let summary = loops.summary(f, of);
    !summary.may_stop && summary.ends.iter().all(|&end| loops.tree.dominates(block, end))
}

fn entrances(loops: &Loops, of: Loop, header: Block) -> impl Iterator<Item = Block> {
    loops.cfg.preds(header).iter().copied().filter(move |&pred| !loops.forest.contains(of, pred))
}

/// A block through which the loop is always entered, and that leads nowhere else.
fn make_preheader(loops: &Loops, f: &mut Function, of: Loop) -> Block {
    let header = loops.forest.entries(of)[0];
    let preds: SmallVec<[Block; 2]> = entrances(loops, of, header).collect();
    if let [only] = preds[..]
        && f.terminators(only).map(|inst| f.op(inst)).eq([Op::Br])
    {
        return only;
    }
    let (preheader, loc) = (f.new_block(), f.last_loc(header));
    f.place_block(preheader, Some(header));
    for phi in f.phis(header).collect::<Vec<Inst>>() {
        let inputs: SmallVec<[_; 2]> =
            preds.iter().filter_map(|&pred| Some((pred, f.remove_phi_input(phi, pred)?))).collect();
        let ty = f.ty(f.result(phi));
        let merged = if let [(_, only)] = inputs[..] {
            only
        } else {
            Builder::new(f, Position::End(preheader), loc).phi(ty, &inputs)
        };
        f.add_phi_input(phi, preheader, merged);
    }
    Builder::new(f, Position::End(preheader), loc).jump(header);
    preds.into_iter().for_each(|pred| f.retarget(pred, header, preheader));
    preheader
}

//! Moves into a loop's exits what nothing in the loop uses.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::funclets::{Colours, pad_of};
use super::{Loops, may_split};
use crate::cfg::Loop;
use crate::mir::{Block, Function, Inst, Users, Value};
use crate::opt::copy;

/// The most uses, and so copies, that a sunk instruction may have.
const MOST_USES: usize = 16;
/// How far up the dominator tree from a use an exit is looked for.
const LONGEST_CLIMB: usize = 64;

/// What it takes to give one use its value outside the loop.
#[derive(Clone, Copy)]
enum Need {
    /// A copy in this exit, which dominates the use.
    CopyIn(Block),
    /// A copy in this exit, in place of the user: a phi there that takes nothing but the value.
    CopyForPhi(Block),
    /// First, a block on the edge by which a phi in an exit takes the value.
    Split { exit: Block, pred: Block },
}

/// An operand of an instruction.
type Use = (Inst, usize);

/// Splits the exit edges whose phis are all that keeps an instruction in its loop.
pub(super) fn split_exits(loops: &Loops, f: &mut Function, users: &Users) -> bool {
    let mut edges = Vec::new();
    for (of, inst) in candidates(loops, f) {
        for (_, need) in
            needs(loops, f, of, inst, users.of(f.result(inst)).iter().copied()).unwrap_or_default()
        {
            if let Need::Split { exit, pred } = need {
                edges.push((exit, pred));
            }
        }
    }
    edges.sort_unstable();
    edges.dedup();
    for &(exit, pred) in &edges {
        let middle = f.split_edge(pred, exit);
        let name = format!("{}.split.loop.exit", f.block_name(exit).unwrap_or(""));
        f.set_block_name(middle, &name);
        f.place_block(middle, Some(exit));
    }
    !edges.is_empty()
}

pub(super) fn run(loops: &Loops, f: &mut Function, old_users: &Users) -> bool {
    let colours = Colours::new(loops.cx, f);
    let mut new_users = SecondaryMap::<Value, Vec<Inst>>::new();
    let mut changed = false;
    for (of, inst) in candidates(loops, f) {
        let users = old_users.of(f.result(inst)).iter().chain(&new_users[f.result(inst)]).copied();
        let with_exit = |(at, need)| match need {
            Need::CopyIn(exit) | Need::CopyForPhi(exit) if !colours.is_ambiguous(exit) => {
                Some((at, need, exit))
            }
            _ => None,
        };
        let plan = needs(loops, f, of, inst, users.filter(|&user| f.is_placed(user)));
        let Some(plan) = plan.and_then(|plan| plan.into_iter().map(with_exit).collect::<Option<Vec<_>>>())
        else {
            continue;
        };
        let mut copies = SmallVec::<[(Block, Value); 2]>::new();
        for ((user, index), need, exit) in plan {
            let known = copies.iter().find_map(|&(block, copy)| (block == exit).then_some(copy));
            let copy = known.unwrap_or_else(|| {
                let start = pad_of(f, exit).map_or(f.after_phis(exit), |pad| f.after(pad));
                let copy = copy::instruction(f, None, inst, start);
                colours.set_bundle(f, copy);
                f.args(copy).iter().for_each(|&arg| new_users[arg].push(copy));
                copies.push((exit, f.result(copy)));
                f.result(copy)
            });
            f.equal_args_mut(user)[index] = copy;
            if let Need::CopyForPhi(_) = need {
                f.replace_value(f.result(user), copy);
                f.remove_inst(user);
            }
        }
        f.remove_inst(inst);
        changed = true;
    }
    f.resolve_aliases();
    changed
}

/// The instructions of loops that have one result, users before what they use, each with its loop.
fn candidates(loops: &Loops, f: &Function) -> Vec<(Loop, Inst)> {
    let in_loops =
        loops.forest.order().iter().rev().filter_map(|&block| Some((loops.natural_loop(block)?, block)));
    let insts = in_loops.flat_map(|(of, block)| f.insts(block).rev().map(move |inst| (of, inst)));
    insts.filter(|&(_, inst)| f.defs(inst).len() == 1 && !f.is_phi(inst)).collect()
}

/// What each use of `inst` needs, if `inst` can leave the loop.
fn needs(
    loops: &Loops,
    f: &Function,
    of: Loop,
    inst: Inst,
    users: impl Iterator<Item = Inst> + Clone,
) -> Option<Vec<(Use, Need)>> {
    let is_inside = |block| loops.forest.contains(of, block);
    if users.clone().any(|user| is_inside(f.block_of(user))) || !loops.may_move(f, of, inst) {
        return None;
    }
    let (value, home) = (f.result(inst), f.block_of(inst));
    let mut users: Vec<Inst> = users.collect();
    users.dedup();
    // Nothing can stand before a pad, nor beside a `catchswitch`.
    let takes_copy = |exit| {
        loops.cfg.preds(exit).iter().all(|&pred| is_inside(pred))
            && loops.tree.dominates(home, exit)
            && pad_of(f, exit).is_none_or(|pad| !f.is_terminator(pad) && !users.contains(&pad))
    };
    let copy_above = |block| {
        let mut dominators =
            std::iter::successors(Some(block), |&block| loops.tree.idom(block)).take(LONGEST_CLIMB);
        let exit = dominators.find(|&block| loops.tree.idom(block).is_some_and(is_inside))?;
        takes_copy(exit).then_some(Need::CopyIn(exit))
    };
    let need = |(user, index): Use| {
        let exit = f.block_of(user);
        match f.is_phi(user).then(|| f.targets(user)[index]) {
            None => copy_above(exit),
            Some(pred) if !is_inside(pred) => copy_above(pred),
            Some(_) if f.args(user).iter().all(|&input| input == value) && takes_copy(exit) => {
                Some(Need::CopyForPhi(exit))
            }
            Some(pred) => may_split(f, pred, exit).then_some(Need::Split { exit, pred }),
        }
    };
    let uses = users.iter().flat_map(|&user| (0..f.args(user).len()).map(move |index| (user, index)));
    let uses: Vec<Use> =
        uses.filter(|&(user, index)| f.args(user)[index] == value).take(MOST_USES + 1).collect();
    (1..=MOST_USES)
        .contains(&uses.len())
        .then(|| uses.into_iter().map(|at| Some((at, need(at)?))).collect())?
}

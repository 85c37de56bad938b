//! Moves an instruction down to the block that dominates its uses, where that holds no more
//! registers on the way. Its result then lives shorter, and paths that do not need it skip it.
//! Nothing moves into a loop or out of one.
//!
//! ```text
//!         %big = icmp ugt %x, 9                br %c, %then, %done
//!         br %c, %then, %done       =>   then: %big = icmp ugt %x, 9
//!   then: use %big                             use %big
//! ```

use super::{cost, edges};
use crate::cfg::{DomTree, LoopForest};
use crate::mir::{Block, Context, Function, Inst, Op, Users};

/// How far up the dominator tree a place is looked for.
const LONGEST_CLIMB: usize = 64;

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    if f.next_block(f.entry()).is_none() || !edges::are_plain(f) {
        return false;
    }
    let (cfg, users) = (f.cfg(), Users::new(f));
    let (tree, forest) = (DomTree::new(&cfg), LoopForest::new(&cfg));
    let insts: Vec<Inst> = forest.order().iter().rev().flat_map(|&block| f.insts(block).rev()).collect();
    let mut changed = false;
    for inst in insts {
        let home = f.block_of(inst);
        let Some(lowest) = dominator_of_uses(f, &tree, &users, inst) else { continue };
        let mut below_home = dominators(&tree, lowest).take_while(|&block| block != home);
        if f.effects(cx, inst).is_empty()
            && holds_no_more_registers(cx, f, inst)
            && let Some(target) = below_home.find(|&block| forest.innermost(block) == forest.innermost(home))
        {
            f.place(inst, f.after_phis(target));
            changed = true;
        }
    }
    changed
}

fn dominators(tree: &DomTree<Block>, block: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(Some(block), |&block| tree.idom(block)).take(LONGEST_CLIMB)
}

/// The lowest block, other than its own, that dominates every use of the one result of `inst`.
fn dominator_of_uses(f: &Function, tree: &DomTree<Block>, users: &Users, inst: Inst) -> Option<Block> {
    let (&[value], false) = (f.defs(inst), matches!(f.op(inst), Op::Phi | Op::Alloca { .. })) else {
        return None;
    };
    let home = f.block_of(inst);
    let mut lowest: Option<Block> = None;
    let mut include = |block: Block| {
        lowest = dominators(tree, lowest.unwrap_or(block))
            .find(|&above| tree.dominates(above, block))
            .filter(|&above| above != home && tree.is_reachable(above));
        lowest.is_some()
    };
    let is_below = users.of(value).iter().all(|&user| match f.is_phi(user) {
        true => f.phi_inputs(user).all(|(pred, input)| input != value || include(pred)),
        false => include(f.block_of(user)),
    });
    lowest.filter(|_| is_below)
}

fn holds_no_more_registers(cx: &Context, f: &Function, inst: Inst) -> bool {
    let operands = f.args(inst).iter().filter(|&&arg| f.def_inst(arg).is_some());
    operands.map(|&arg| cost::registers(cx, f.ty(arg))).sum::<u32>()
        <= cost::registers(cx, f.ty(f.result(inst)))
}

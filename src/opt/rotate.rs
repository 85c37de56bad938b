//! Loop rotation: a loop that tests at its top comes to test at its bottom, behind a copy of the
//! test. Its body then runs whenever it is entered, and its latch is an exit, as a wave needs.
//!
//! ```text
//!   head: br (%i < %n), %body, %exit            br (0 < %n), %body, %exit
//!   body: ...                            =>     body: ...
//!         br %head                              head: br (%i < %n), %body, %exit
//! ```

use super::duplicate::{Duplicator, may_copy};
use super::{cost, edges};
use crate::cfg::{Loop, LoopForest};
use crate::mir::generic::Effects;
use crate::mir::{Block, Cfg, Context, Function};

/// What the copied test may cost.
const BUDGET: u32 = 16;

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    let cfg = f.cfg();
    let forest = cfg.loops();
    let tests: Vec<_> = forest.loops().filter_map(|of| test_at_top(cx, f, &cfg, &forest, of)).collect();
    if tests.is_empty() || !edges::are_plain(f) {
        return false;
    }
    // The body gets a first block of its own, lest it share a header with a loop inside it.
    tests.iter().for_each(|&(header, body)| _ = f.split_edge(header, body));
    let mut cfg = f.cfg();
    let tree = cfg.dominators();
    let latches: Vec<Vec<Block>> = (tests.iter())
        .map(|&(header, _)| {
            cfg.preds(header).iter().copied().filter(|&pred| tree.dominates(header, pred)).collect()
        })
        .collect();
    let mut duplicator = Duplicator::default();
    for (&(header, _), latches) in tests.iter().zip(latches) {
        let entrances: Vec<Block> =
            cfg.preds(header).iter().copied().filter(|pred| !latches.contains(pred)).collect();
        duplicator.copy_for(f, &mut cfg, &[header], &entrances);
        // The header becomes the latch, and takes over what its branch says about unrolling.
        let wishes =
            latches.iter().flat_map(|&latch| f.terminators(latch)).map(|branch| f.flags(branch)).collect();
        f.last_inst(header).into_iter().for_each(|branch| f.set_flags(branch, wishes));
        f.place_block(
            header,
            latches.last().and_then(|&latch| f.next_block(latch)).filter(|&next| next != header),
        );
    }
    duplicator.finish(f, &cfg);
    true
}

/// The header and the block after it in the loop, if only the header of the loop's ends is an exit.
fn test_at_top(
    cx: &Context,
    f: &Function,
    cfg: &Cfg,
    forest: &LoopForest<Block>,
    of: Loop,
) -> Option<(Block, Block)> {
    let header = forest.header(of)?;
    let is_inside = |block| forest.contains(of, block);
    let body = match *cfg.succs(header) {
        [body, exit] | [exit, body] if is_inside(body) && !is_inside(exit) => body,
        _ => return None,
    };
    let is_exiting_latch =
        |&pred: &Block| is_inside(pred) && !cfg.succs(pred).iter().all(|&succ| is_inside(succ));
    let is_copyable = |inst| may_copy(cx, f, inst) && !f.effects(cx, inst).contains(Effects::CONVERGENT);
    let is_worth_it = !cfg.preds(header).iter().any(is_exiting_latch)
        && f.insts(header).all(is_copyable)
        && f.insts(header).map(|inst| cost::of(cx, f, inst)).fold(0, u32::saturating_add) <= BUDGET;
    is_worth_it.then_some((header, body))
}

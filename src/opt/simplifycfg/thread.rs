//! Jump threading. A block that only tests a phi is copied for each predecessor that gives the phi
//! a constant, and folding then leads each copy straight to its destination. Front ends make such
//! blocks for `&&`, and for leaving a scope by `break` or `return`.

use std::cell::LazyCell;

use crate::ids::IdSet;
use crate::mir::{Block, Cfg, Function, Inst, Op};
use crate::opt::duplicate::Duplicator;
use crate::opt::edges;

/// The most predecessors times phis that a block may have; each copy starts with all their inputs.
const MOST_INPUTS: usize = 256;

pub(super) fn run(f: &mut Function, cfg: &mut Cfg) -> bool {
    let forest = LazyCell::new(|| cfg.loops());
    // Threading through a loop's entry would peel the loop or make it irreducible.
    let is_entry = |block| forest.innermost(block).is_some_and(|of| forest.entries(of).contains(&block));
    let mut claimed = IdSet::new();
    let mut plan = Vec::new();
    for block in f.blocks() {
        let Some(phi) = tested_phi(f, block) else { continue };
        let settled: Vec<Block> = f
            .phi_inputs(phi)
            .filter(|&(_, input)| f.as_bits(input).is_some())
            .map(|(pred, _)| pred)
            .collect();
        let is_small = f.phis(block).count() * cfg.preds(block).len() <= MOST_INPUTS;
        // A neighbour's copies would change this block's edges, so it waits for the next round.
        if !settled.is_empty() && is_small && !claimed.contains(block) && !is_entry(block) {
            claimed.extend(cfg.preds(block).iter().chain(cfg.succs(block)).copied());
            plan.push((block, settled));
        }
    }
    if plan.is_empty() {
        return false;
    }
    let mut duplicator = Duplicator::default();
    for (block, settled) in plan {
        settled.into_iter().for_each(|pred| _ = duplicator.copy_for(f, cfg, &[block], &[pred]));
    }
    duplicator.finish(f, cfg);
    true
}

/// The phi that decides where `block` leads, if the block does nothing else.
fn tested_phi(f: &Function, block: Block) -> Option<Inst> {
    let (choice, tested) = edges::choice(f, block)?;
    let mut def = f.def_inst(tested).filter(|&def| f.block_of(def) == block)?;
    let mut first = choice;
    if let (Op::ICmp(_), &[left, right]) = (f.op(def), f.args(def)) {
        first = Some(def).filter(|_| f.next_inst(def) == Some(choice) && f.as_bits(right).is_some())?;
        def = f.def_inst(left).filter(|&def| f.block_of(def) == block)?;
    }
    (f.is_phi(def) && f.is_phi(f.prev_inst(first)?)).then_some(def)
}

//! Control-flow edges, and the edits that keep edges, phis, live-ins and fall-through right.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use smallvec::SmallVec;

use super::{Block, Builder, Flow, Function, Inst, InstSet, Loc, Position, RegSet};
use crate::cfg::Graph;
use crate::ids::IdSet;

/// A snapshot of a function's edges. It is shared, with its analyses, until someone edits it.
#[derive(Clone, Debug)]
pub(crate) struct Cfg(Arc<Graph<Block>>);

impl Cfg {
    pub(crate) fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Deref for Cfg {
    type Target = Graph<Block>;

    fn deref(&self) -> &Graph<Block> {
        &self.0
    }
}

impl DerefMut for Cfg {
    fn deref_mut(&mut self) -> &mut Graph<Block> {
        Arc::make_mut(&mut self.0)
    }
}

impl<I: InstSet> Function<I> {
    /// The block that control runs into from the end of `block`, if no jump prevents it.
    pub(crate) fn fall_through(&self, block: Block) -> Option<Block> {
        let is_closed = self.last_inst(block).is_some_and(|last| self.flow(last) == Flow::Final);
        if is_closed { None } else { self.next_block(block) }
    }

    /// Where control may go from `block`. A block is repeated if several branches name it.
    pub(crate) fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.terminators(block).flat_map(|inst| self.targets(inst)).copied().chain(self.fall_through(block))
    }

    pub(crate) fn cfg(&self) -> Cfg {
        self.known_cfg.get_or_init(|| self.fresh_cfg()).clone()
    }

    pub(super) fn fresh_cfg(&self) -> Cfg {
        let mut graph = Graph::with_capacity(self.entry(), self.block_count());
        for block in self.blocks() {
            for inst in self.terminators(block) {
                self.targets(inst).iter().for_each(|&target| graph.add_edge(block, target));
            }
            self.fall_through(block).into_iter().for_each(|next| graph.add_edge(block, next));
        }
        Cfg(graph.into())
    }

    /// For a pass that edits the graph in step with the function, and then hands it to [`Self::keep_cfg`].
    pub(crate) fn take_cfg(&mut self) -> Cfg {
        self.known_cfg.take().unwrap_or_else(|| self.fresh_cfg())
    }

    pub(crate) fn keep_cfg(&mut self, cfg: Cfg) {
        self.known_cfg = cfg.into();
    }

    /// The physical registers live at the end of `block`.
    pub(crate) fn live_outs(&self, block: Block) -> RegSet {
        self.successors(block).fold(RegSet::default(), |live, succ| live.union(self.live_ins[succ]))
    }

    /// The physical registers live on entry to `block`, from its code and its successors' live-ins.
    pub(crate) fn derive_live_ins(&self, block: Block) -> RegSet {
        let mut live = [self.live_outs(block)];
        self.insts(block).rev().for_each(|inst| I::step_back(self, inst, &mut live));
        live[0]
    }

    /// Finds out anew where `regs` are live, and leaves the other live-ins alone.
    pub(crate) fn update_live_ins(&mut self, regs: RegSet) {
        let (cfg, blocks) = (self.cfg(), Vec::from_iter(self.blocks().rev()));
        self.live_ins.resize(self.block_count());
        // What each block reads, and what it passes on from its end to its start.
        let mut effects = Vec::with_capacity(blocks.len());
        for &block in &blocks {
            let mut sets = [RegSet::default(), regs];
            self.insts(block).rev().for_each(|inst| I::step_back(self, inst, &mut sets));
            self.live_ins[block] = self.live_ins[block].without(regs).union(sets[0].intersection(regs));
            effects.push(sets[1].intersection(regs));
        }
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for (&block, &passed) in blocks.iter().zip(&effects) {
                let add = |live: RegSet, &succ: &Block| live.union(self.live_ins[succ].intersection(passed));
                let live = cfg.succs(block).iter().fold(self.live_ins[block], add);
                has_grown |= std::mem::replace(&mut self.live_ins[block], live) != live;
            }
        }
    }

    /// Makes the branches of `block` that name `old` name `new`. Phis are left alone.
    pub(crate) fn retarget(&mut self, block: Block, old: Block, new: Block) {
        for inst in self.terminators(block).collect::<SmallVec<[Inst; 4]>>() {
            self.rename_target(inst, old, new);
        }
    }

    /// Makes the phis of `block` take from `new` what they took from `old`.
    pub(crate) fn rename_phi_pred(&mut self, block: Block, old: Block, new: Block) {
        for phi in self.phis(block).collect::<SmallVec<[Inst; 8]>>() {
            self.rename_target(phi, old, new);
        }
    }

    /// Makes the phis of `block` forget `pred`.
    pub(crate) fn remove_phi_pred(&mut self, block: Block, pred: Block) {
        for phi in self.phis(block).collect::<SmallVec<[Inst; 8]>>() {
            self.remove_phi_input(phi, pred);
        }
    }

    fn rename_target(&mut self, inst: Inst, old: Block, new: Block) {
        self.targets_mut(inst).iter_mut().filter(|target| **target == old).for_each(|target| *target = new);
    }

    /// Moves `first`, which is no phi, and all after it into a new block, which is returned. The
    /// old block's only successor is the new one, which follows it in the layout.
    pub(crate) fn split_at(&mut self, first: Inst) -> Block {
        let head = self.block_of(first);
        let tail = self.insert_block_after(head);
        self.move_rest(first, tail);
        for succ in self.successors(tail).collect::<SmallVec<[Block; 4]>>() {
            self.rename_phi_pred(succ, head, tail);
        }
        let live = self.derive_live_ins(tail);
        if live != RegSet::default() {
            self.live_ins[tail] = live;
        }
        if !I::FALLS_THROUGH {
            Builder::new(self, Position::End(head), self.loc(first)).jump(tail);
        }
        tail
    }

    /// Puts a new block, which is returned, on the edge from `pred` to `succ`.
    pub(crate) fn split_edge(&mut self, pred: Block, succ: Block) -> Block {
        let loc = self.last_loc(pred);
        if let Some(next) = self.fall_through(pred) {
            Builder::new(self, Position::End(pred), loc).jump(next);
        }
        let middle = self.insert_block_after(pred);
        Builder::new(self, Position::End(middle), loc).jump(succ);
        self.retarget(pred, succ, middle);
        self.rename_phi_pred(succ, pred, middle);
        if self.live_ins[succ] != RegSet::default() {
            self.live_ins[middle] = self.live_ins[succ];
        }
        middle
    }

    /// Erases a block that only passes control on, so that its predecessors lead to its successor,
    /// and updates `cfg`. Returns false, and changes nothing, if the block does more than that, is
    /// the entry, or is needed to tell apart two inputs of a phi.
    pub(crate) fn erase_block(&mut self, block: Block, cfg: &mut Cfg) -> bool {
        let &[succ] = cfg.succs(block) else { return false };
        if succ == block || block == self.entry() || self.insts(block).any(|inst| self.op(inst) != I::JUMP) {
            return false;
        }
        let preds = SmallVec::<[Block; 4]>::from_slice(cfg.preds(block));
        let phis: SmallVec<[Inst; 8]> = self.phis(succ).collect();
        let (shared, fresh): (SmallVec<[Block; 4]>, SmallVec<[Block; 4]>) =
            preds.iter().copied().partition(|&pred| cfg.succs(pred).contains(&succ));
        let agrees =
            |&pred: &Block| phis.iter().all(|&phi| self.phi_input(phi, pred) == self.phi_input(phi, block));
        if !shared.iter().all(agrees) {
            return false;
        }

        for phi in phis {
            if let Some(value) = self.remove_phi_input(phi, block) {
                fresh.iter().for_each(|&pred| self.add_phi_input(phi, pred, value));
            }
        }
        let fell_in = self.prev_block(block).filter(|&prev| self.fall_through(prev) == Some(block));
        self.remove_block(block);
        if let Some(prev) = fell_in.filter(|&prev| self.next_block(prev) != Some(succ)) {
            Builder::new(self, Position::End(prev), self.last_loc(prev)).jump(succ);
        }
        cfg.set_succs(block, []);
        for pred in preds {
            self.retarget(pred, block, succ);
            cfg.set_succs(pred, self.successors(pred));
        }
        true
    }

    /// Removes the blocks that the entry does not reach, and their inputs to phis. Returns
    /// whether there were any.
    pub(crate) fn remove_unreachable_blocks(&mut self) -> bool {
        let cfg = self.cfg();
        if cfg.reverse_post_order().len() == self.blocks().count() {
            return false;
        }
        let mut reachable = IdSet::with_capacity(self.block_count());
        reachable.extend(cfg.post_order());
        let dead: Vec<Block> = self.blocks().filter(|&block| !reachable.contains(block)).collect();
        for &block in &dead {
            for &succ in cfg.succs(block).iter().filter(|&&succ| reachable.contains(succ)) {
                self.remove_phi_pred(succ, block);
            }
            self.remove_block(block);
        }
        true
    }

    /// The location of a block's last instruction, for code that is added to it.
    pub(crate) fn last_loc(&self, block: Block) -> Loc {
        self.last_inst(block).map_or(Loc::default(), |last| self.loc(last))
    }
}

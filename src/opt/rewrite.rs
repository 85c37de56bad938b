//! The sweep that `fold` and `instcombine` share.
//!
//! It visits definitions before their uses, folds constants, and offers every other instruction to
//! a set of rules. What a rule builds is visited next. Use counts stay exact throughout, so an
//! instruction goes as soon as its last user does. A branch on a constant is cut at once, and the
//! blocks behind it are removed unvisited, so that a whole chain of such choices folds in one sweep.

use std::sync::Arc;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{edges, fold};
use crate::cfg::DomTree;
use crate::ids::IdSet;
use crate::mir::{Block, Builder, Cfg, Context, Flags, Function, Inst, Loc, Position, Value};

/// What stands for an instruction once a rule has built its replacement.
#[derive(Clone, Copy)]
pub(super) enum Replacement {
    Value(Value),
    /// For an instruction without results.
    Nothing,
}

/// What rules work with. The builder stands before the instruction in question.
pub(super) struct Rewriter<'a> {
    pub(super) cx: &'a Context,
    pub(super) b: Builder<'a>,
    uses: SecondaryMap<Value, u32>,
    /// The edges at the start of the sweep. Cutting some keeps every dominator a dominator.
    cfg: Cfg,
    /// How many more times rules may apply, so that two that undo each other cannot loop for ever.
    fuel: usize,
    changed: bool,
}

const FUEL_PER_INSTRUCTION: usize = 16;

/// Returns whether anything changed.
pub(super) fn run(
    cx: &Context,
    f: &mut Function,
    mut rules: impl FnMut(&mut Rewriter, Inst) -> Option<Replacement>,
) -> bool {
    let may_cut = edges::are_plain(f);
    let changed = may_cut && f.remove_unreachable_blocks();
    let cfg = f.cfg();
    let (uses, fuel) = (f.use_counts(), FUEL_PER_INSTRUCTION * f.inst_count());
    let b = Builder::new(f, Position::End(cfg.entry()), Loc::default());
    let mut rewriter = Rewriter { cx, b, uses, cfg: cfg.clone(), fuel, changed };
    let is_complete = rewriter.sweep(cfg.reverse_post_order(), may_cut, &mut rules);
    let changed = rewriter.changed;
    f.resolve_aliases();
    if !is_complete {
        f.remove_unreachable_blocks();
    }
    changed
}

impl Rewriter<'_> {
    pub(super) fn has_one_use(&self, value: Value) -> bool {
        self.uses[value] == 1
    }

    pub(super) fn tree(&self) -> Arc<DomTree<Block>> {
        self.cfg.dominators()
    }

    /// The blocks that still lead to `block`.
    pub(super) fn preds(&self, block: Block) -> impl Iterator<Item = Block> {
        let f = &*self.b.f;
        let is_left = move |&pred: &Block| f.has_block(pred) && f.successors(pred).any(|succ| succ == block);
        self.cfg.preds(block).iter().copied().filter(is_left)
    }

    /// Returns false if it stopped at an irreducible loop that may have become unreachable.
    fn sweep(
        &mut self,
        order: &[Block],
        may_cut: bool,
        rules: &mut impl FnMut(&mut Rewriter, Inst) -> Option<Replacement>,
    ) -> bool {
        let mut reached = IdSet::with_capacity(self.b.f.block_count());
        reached.insert(order[0]);
        let mut pending = Vec::with_capacity(self.b.f.inst_count());
        for &block in order {
            if !reached.contains(block) {
                if self.preds(block).any(|pred| !self.tree().dominates(block, pred)) {
                    return false;
                }
                self.remove_block(block);
                continue;
            }
            self.b.f.insts(block).rev().for_each(|inst| pending.push(inst));
            while let Some(inst) = pending.pop() {
                let first_new = self.b.f.inst_count();
                self.visit(inst, rules);
                if self.b.f.inst_count() > first_new {
                    pending.extend((first_new..self.b.f.inst_count()).rev().map(Inst::new));
                }
            }
            match may_cut.then(|| self.cut_constant_branch(block)).flatten() {
                Some(taken) => _ = reached.insert(taken),
                None => reached.extend(self.cfg.succs(block).iter().copied()),
            }
        }
        true
    }

    fn visit(&mut self, inst: Inst, rules: &mut impl FnMut(&mut Rewriter, Inst) -> Option<Replacement>) {
        if !self.b.f.is_placed(inst) {
            return;
        }
        if self.is_dead(inst) {
            return self.remove(inst);
        }
        let first_new = self.b.f.inst_count();
        self.b.f.resolve_args(inst);
        (self.b.position, self.b.loc) = (Position::Before(inst), self.b.f.loc(inst));
        let folded = fold::simplify(self.cx, self.b.f, inst).map(Replacement::Value);
        let replacement = folded.or_else(|| if self.fuel > 0 { rules(self, inst) } else { None });
        self.b.flags = Flags::empty();
        (first_new..self.b.f.inst_count()).for_each(|new| self.count_uses(Inst::new(new)));
        let Some(replacement) = replacement else { return };
        if let Replacement::Value(new) = replacement {
            let (old, new) = (self.b.f.result(inst), self.b.f.resolve(new));
            self.uses[new] += std::mem::take(&mut self.uses[old]);
            if self.b.f.def_inst(new).is_some_and(|def| def.index() >= first_new) {
                self.b.f.share_name(old, new);
            }
            self.b.f.replace_value(old, new);
        }
        self.fuel -= usize::from(folded.is_none());
        self.remove(inst);
    }

    fn count_uses(&mut self, inst: Inst) {
        self.b.f.resolve_args(inst);
        self.b.f.args(inst).iter().for_each(|&arg| self.uses[arg] += 1);
    }

    fn is_dead(&self, inst: Inst) -> bool {
        let f = &*self.b.f;
        f.defs(inst).iter().all(|&def| self.uses[def] == 0) && !f.has_side_effects(self.cx, inst)
    }

    /// Removes `inst`, and all that only it used.
    fn remove(&mut self, inst: Inst) {
        self.changed = true;
        self.b.f.remove_inst(inst);
        let mut released = SmallVec::<[Value; 8]>::from_slice(self.b.f.args(inst));
        self.release(&mut released);
    }

    fn release(&mut self, values: &mut SmallVec<[Value; 8]>) {
        while let Some(value) = values.pop() {
            let value = self.b.f.resolve(value);
            self.uses[value] -= 1;
            if let Some(def) = self.b.f.def_inst(value)
                && self.b.f.is_placed(def)
                && self.is_dead(def)
            {
                self.b.f.remove_inst(def);
                values.extend_from_slice(self.b.f.args(def));
            }
        }
    }

    /// Returns the one successor that is left.
    fn cut_constant_branch(&mut self, block: Block) -> Option<Block> {
        let f = &*self.b.f;
        let taken = edges::constant_destination(f, block)?;
        let terminators: SmallVec<[Inst; 2]> = f.terminators(block).collect();
        self.forget_edges(block, Some(taken));
        Builder::before(self.b.f, terminators[0]).jump(taken);
        terminators.into_iter().for_each(|inst| self.remove(inst));
        Some(taken)
    }

    fn remove_block(&mut self, block: Block) {
        self.forget_edges(block, None);
        while let Some(inst) = self.b.f.last_inst(block) {
            self.remove(inst);
        }
        self.b.f.remove_block(block);
    }

    /// Makes the phis of the successors of `block`, other than `kept`, forget it.
    fn forget_edges(&mut self, block: Block, kept: Option<Block>) {
        let succs = self.cfg.succs(block).iter().filter(|&&succ| Some(succ) != kept);
        let phis: SmallVec<[Inst; 8]> = succs.flat_map(|&succ| self.b.f.phis(succ)).collect();
        let mut inputs = phis.into_iter().filter_map(|phi| self.b.f.remove_phi_input(phi, block)).collect();
        self.release(&mut inputs);
    }
}

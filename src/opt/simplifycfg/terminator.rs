//! Makes a branch or a switch choose among fewer blocks.

use super::Simplifier;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Op, Value};
use crate::opt::edges;

impl Simplifier<'_> {
    pub(super) fn simplify_terminator(&mut self, block: Block) -> bool {
        let Some((choice, tested)) = edges::choice(self.f, block) else { return false };
        if let Some(only) = edges::constant_destination(self.f, block).or_else(|| self.only_way_on(block)) {
            edges::reopen(self.f, block).jump(only);
        } else if let Some(Branch { if_true, if_false, .. }) = self.f.branch(block) {
            let Some((Op::Xor, &[condition, one])) = self.f.def_op(tested) else { return false };
            if self.f.as_bits(one) != Some(1) {
                return false;
            }
            edges::reopen(self.f, block).branch_on(Branch {
                condition,
                if_true: if_false,
                if_false: if_true,
            });
        } else {
            let (targets, values) = (self.f.targets(choice), &self.f.args(choice)[1..]);
            let default =
                targets.iter().copied().find(|&target| !self.is_dead_end(target)).unwrap_or(targets[0]);
            let cases = values.iter().copied().zip(targets[1..].iter().copied());
            let cases: Vec<_> =
                cases.filter(|&(_, target)| target != default && !self.is_dead_end(target)).collect();
            // A dead default stays if it would only swallow one case of many: their tree is then balanced.
            let has_only_dead_default = self.is_dead_end(targets[0]) && cases.len() + 1 == values.len();
            if cases.len() == values.len() && cases.len() > 1 || has_only_dead_default && cases.len() > 2 {
                return false;
            }
            self.rebuild_switch(block, tested, default, &cases);
        }
        let before = self.cfg.succs(block).to_vec();
        self.refresh_edges(block);
        for lost in before.into_iter().filter(|&succ| self.cfg.preds(succ).last() != Some(&block)) {
            self.f.remove_phi_pred(lost, block);
            self.may_have_stranded = true;
        }
        true
    }

    fn is_dead_end(&self, block: Block) -> bool {
        self.f.first_inst(block).is_some_and(|first| self.f.op(first) == Op::Unreachable)
    }

    /// The one successor that is no dead end, or any if all are.
    fn only_way_on(&self, block: Block) -> Option<Block> {
        let succs = self.cfg.succs(block);
        let mut open = succs.iter().copied().filter(|&succ| !self.is_dead_end(succ));
        let first = open.next().unwrap_or(succs[0]);
        open.next().is_none().then_some(first)
    }

    fn rebuild_switch(&mut self, block: Block, selector: Value, default: Block, cases: &[(Value, Block)]) {
        let mut b = edges::reopen(self.f, block);
        if let [(value, if_true)] = *cases {
            let condition = b.icmp(IntCond::Eq, selector, value);
            return b.branch_on(Branch { condition, if_true, if_false: default });
        }
        let (args, targets): (Vec<Value>, Vec<Block>) =
            [(selector, default)].iter().chain(cases).copied().unzip();
        b.branch(Op::Switch, &args, &targets);
    }
}

//! Runs a few cheap instructions unconditionally, so that a branch can go.

use smallvec::SmallVec;

use super::Simplifier;
use crate::mir::generic::Branch;
use crate::mir::{Block, Builder, Inst, Type, Value};
use crate::opt::{cost, edges};

/// What the instructions and the selects may cost. A branch that lanes disagree on costs about as
/// much, and runs both sides anyway.
const BUDGET: u32 = 10;
/// Free instructions are bounded too, so that none is moved again and again.
const LONGEST_BLOCK: usize = 32;

impl Simplifier<'_> {
    /// Flattens an `if`, with or without an `else`.
    pub(super) fn convert_to_selects(&mut self, head: Block) -> bool {
        let Some(Branch { condition, if_true, if_false }) = self.f.branch(head) else { return false };
        let leads_to = |arm| match (self.cfg.preds(arm), self.cfg.succs(arm)) {
            ([_], &[join]) => Some(join),
            _ => None,
        };
        // The blocks from which each side enters the join.
        let (sides, join) = match (leads_to(if_true), leads_to(if_false)) {
            _ if if_true == if_false => return false,
            (Some(join), Some(other)) if join == other => ([if_true, if_false], join),
            (Some(join), _) if join == if_false => ([if_true, head], join),
            (_, Some(join)) if join == if_true => ([head, if_false], join),
            _ => return false,
        };
        if !self.merge_sides(head, condition, sides, join) {
            return false;
        }
        edges::reopen(self.f, head).jump(join);
        sides.into_iter().filter(|&side| side != head).for_each(|side| self.delete(side));
        self.refresh_edges(head);
        true
    }

    /// Makes one branch of two that share a destination, as `&&` and `||` do.
    pub(super) fn combine_conditions(&mut self, head: Block) -> bool {
        let Some(first) = self.f.branch(head) else { return false };
        let second_test = |block, shared| {
            let second =
                self.f.branch(block).filter(|_| self.cfg.preds(block).len() == 1 && block != shared)?;
            ((second.if_true == shared) != (second.if_false == shared)).then_some((block, shared, second))
        };
        let found =
            second_test(first.if_true, first.if_false).or_else(|| second_test(first.if_false, first.if_true));
        let Some((block, shared, second)) = found else { return false };
        let sides = if block == first.if_true { [block, head] } else { [head, block] };
        if !self.merge_sides(head, first.condition, sides, shared) {
            return false;
        }

        let mut b = edges::reopen(self.f, head);
        let to_shared = b.f.bool(second.if_true == shared);
        let [if_true, if_false] = sides.map(|side| if side == block { second.condition } else { to_shared });
        let condition = b.select(first.condition, if_true, if_false);
        b.branch_on(Branch { condition, ..second });
        let other = if second.if_true == shared { second.if_false } else { second.if_true };
        self.f.rename_phi_pred(other, block, head);
        self.delete(block);
        self.refresh_edges(head);
        true
    }

    /// If that is cheap, moves the code of `sides` into `head`, and makes the phis of `join` take
    /// from `head` what `condition` selects of what they took from `sides`.
    fn merge_sides(&mut self, head: Block, condition: Value, sides: [Block; 2], join: Block) -> bool {
        let f = &*self.f;
        let arms = sides.into_iter().filter(|&side| side != head);
        let moved = arms.flat_map(|arm| f.insts(arm)).filter(|&inst| !f.is_terminator(inst));
        let moved: SmallVec<[Inst; 8]> = moved.take(LONGEST_BLOCK + 1).collect();
        if moved.len() > LONGEST_BLOCK || !moved.iter().all(|&inst| cost::is_speculatable(self.cx, f, inst)) {
            return false;
        }
        let inputs =
            |phi| sides.map(|side| f.resolve(f.phi_input(phi, side).expect("a phi names each predecessor")));
        let phis: SmallVec<[(Inst, [Value; 2]); 8]> = f.phis(join).map(|phi| (phi, inputs(phi))).collect();
        let select_cost = |&(_, [a, b]): &(Inst, [Value; 2])| match f.ty(a) {
            _ if a == b || f.is_undef(a) || f.is_undef(b) => 0,
            Type::Opaque(_) | Type::Aggregate(_) => BUDGET + 1,
            ty => cost::registers(self.cx, ty),
        };
        let costs = moved.iter().map(|&inst| cost::of(self.cx, f, inst)).chain(phis.iter().map(select_cost));
        if costs.fold(0, u32::saturating_add) > BUDGET {
            return false;
        }

        let (end, loc) = (f.before_terminators(head), f.last_loc(head));
        moved.into_iter().for_each(|inst| self.f.place(inst, end));
        for (phi, [a, b]) in phis {
            let merged = if a == b { a } else { Builder::new(self.f, end, loc).select(condition, a, b) };
            sides.into_iter().for_each(|side| _ = self.f.remove_phi_input(phi, side));
            self.f.add_phi_input(phi, head, merged);
        }
        true
    }
}

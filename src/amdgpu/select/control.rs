//! Branches. A uniform one tests SCC, and a divergent one becomes `SI_*` instructions:
//!
//! ```text
//! header:  %saved = SI_IF %condition, turn     header:  %left = PHI 0, %left.next
//! then:    …                                            …
//! turn:    SI_ELSE %saved, join                latch:   %left.next = SI_IF_BREAK %leaving, %left
//! else:    …                                            SI_LOOP %left.next, header
//! join:    SI_END_CF %saved                    exit:    SI_END_CF %left.next
//! ```

use super::Selector;
use crate::amdgpu::isa::Opcode;
use crate::amdgpu::machine::{Op, Word, Words};
use crate::lower::structure::{Branch, Entry};
use crate::mir::{Block, Position};

/// What the end of an `if` or of a loop needs from its start.
#[derive(Clone, Default)]
pub(super) struct Region {
    /// If a divergent `if` ends this block, the mask that it saved. If a divergent latch does, the
    /// lanes that have left.
    mask: Words,
    /// The machine block with the `SI_ELSE` of the `if` that ends this block.
    pub(super) turn: Option<Block>,
    /// If this block is the first of a divergent `else`, the header.
    turned_from: Option<Block>,
    /// If this block is a loop's header, how many machine values there were before it.
    pub(super) older_values: usize,
}

impl Selector<'_> {
    pub(super) fn machine_block(&self, block: Block) -> Block {
        self.blocks[block].expect("every block has its machine block")
    }

    pub(super) fn enter_block(&mut self, block: Block) {
        self.e.loc = self.f.first_inst(block).map_or(self.e.loc, |first| self.f.loc(first));
        if let Some(header) = self.regions[block].turned_from {
            self.turn_to_else(header, block);
        }
        let narrowed_by = match self.structure.entry_kind(block) {
            Entry::Plain => None,
            Entry::Join { header } => {
                self.join_phis(header, block);
                Some(header)
            }
            Entry::LoopHeader { .. } => {
                self.regions[block].older_values = self.e.f.value_count();
                self.open_loop_phis(block);
                None
            }
            Entry::LoopExit { latch } => Some(latch),
        };
        if block != self.f.entry() {
            self.e.move_to(Position::End(self.machine_block(block)));
        }
        if let Some(branch) = narrowed_by.filter(|&branch| self.uniformity.is_divergent_branch(branch)) {
            let mask = self.regions[branch].mask.clone();
            self.e.loc = self.f.last_loc(branch);
            self.e.pseudo(Op::EndCf, 0, &mask);
        }
    }

    fn turn_to_else(&mut self, header: Block, otherwise: Block) {
        let Region { mask, turn: Some(turn), .. } = self.regions[header].clone() else { return };
        let Branch::If { join, .. } = self.structure.branch(header) else { return };
        self.e.f.place_block(turn, self.blocks[otherwise]);
        self.e.move_to(Position::End(turn));
        self.e.loc = self.f.last_loc(header);
        let inst = self.e.pseudo(Op::Else, 0, &mask);
        self.e.f.set_targets(inst, &[self.machine_block(join)]);
    }

    pub(super) fn leave_block(&mut self, block: Block) {
        self.e.loc = self.f.last_loc(block);
        match self.structure.branch(block) {
            Branch::Return => self.leave_function(block),
            Branch::Jump => {
                let next = self.f.next_block(block);
                let falls_into_turn = next.is_some_and(|next| self.regions[next].turned_from.is_some());
                if let Some(target) = self.f.successors(block).next().filter(|&target| Some(target) != next)
                    && !falls_into_turn
                {
                    let target = self.machine_block(target);
                    self.e.builder().jump(target);
                }
            }
            Branch::If { then, otherwise, join } => self.open_if(block, then.and(otherwise), join),
            Branch::Latch { header, exit } => self.close_loop(block, header, exit),
        }
    }

    /// `second_arm` is there if both arms are.
    fn open_if(&mut self, header: Block, second_arm: Option<Block>, join: Block) {
        if !self.uniformity.is_divergent_branch(header) {
            return self.branch_on_scc(header, second_arm.unwrap_or(join));
        }
        let entering = self.lanes_going(header, self.f.next_block(header).unwrap_or(join));
        let turn = second_arm.map(|otherwise| {
            self.regions[otherwise].turned_from = Some(header);
            self.e.f.new_block()
        });
        let inst = self.e.pseudo(Op::If, entering.len(), &entering);
        self.e.f.set_targets(inst, &[turn.unwrap_or(self.machine_block(join))]);
        (self.regions[header].mask, self.regions[header].turn) = (self.e.results(inst), turn);
    }

    fn close_loop(&mut self, latch: Block, header: Block, exit: Block) {
        self.close_loop_phis(header, latch);
        self.exit_phis(header, latch, exit);
        self.e.loc = self.f.last_loc(latch);
        if !self.uniformity.is_divergent_branch(latch) {
            return self.branch_on_scc(latch, header);
        }
        let leaving = self.lanes_going(latch, exit);
        let leaving = self.confined(&leaving);
        let left = self.carry_mask(header, latch, |this, left| {
            let operands: Vec<Word> = leaving.iter().chain(left).copied().collect();
            let inst = this.e.pseudo(Op::IfBreak, left.len(), &operands);
            this.e.results(inst)
        });
        let inst = self.e.pseudo(Op::Loop, 0, &left);
        self.e.f.set_targets(inst, &[self.machine_block(header)]);
        self.regions[latch].mask = left;
    }

    /// The lanes that go from `block` to `target`.
    fn lanes_going(&mut self, block: Block, target: Block) -> Words {
        let branch = self.f.branch(block).expect("headers and latches branch two ways");
        self.mask(branch.condition, branch.if_true != target)
    }

    /// Goes to `target` if the generic branch does, and else on to the next block.
    fn branch_on_scc(&mut self, block: Block, target: Block) {
        let branch = self.f.branch(block).expect("headers and latches branch two ways");
        let is_negated = self.set_scc(branch.condition);
        let opcode = if is_negated == (branch.if_true == target) {
            Opcode::S_CBRANCH_SCC0
        } else {
            Opcode::S_CBRANCH_SCC1
        };
        let target = self.machine_block(target);
        self.e.builder().branch(Op::Branch(opcode), &[], &[target]);
    }
}

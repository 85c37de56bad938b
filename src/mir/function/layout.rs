//! The order of blocks and instructions, which is kept apart from their content.

use super::{BlockData, Function};
use crate::mir::{Block, Inst, InstSet, Position};

/// The order of instructions.
impl<I: InstSet> Function<I> {
    pub(crate) fn insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.inst_links.iter(self.blocks[block].insts)
    }

    /// Every instruction, in layout order.
    pub(crate) fn all_insts(&self) -> impl DoubleEndedIterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    pub(crate) fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.is_phi(inst))
    }

    pub(crate) fn terminators(&self, block: Block) -> impl Iterator<Item = Inst> {
        let first = self.insts(block).rev().take_while(|&inst| self.is_terminator(inst)).last();
        std::iter::successors(first, |&inst| self.next_inst(inst))
    }

    pub(crate) fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.first.expand()
    }

    pub(crate) fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.last.expand()
    }

    pub(crate) fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_links.next(inst)
    }

    pub(crate) fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_links.prev(inst)
    }

    /// Whether `inst` is in a block: neither removed nor still to be placed.
    pub(crate) fn is_placed(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    pub(crate) fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    /// Puts `inst` at `position`, taking it out of the block that it was in.
    pub(crate) fn place(&mut self, inst: Inst, position: Position) {
        if position == Position::Before(inst) {
            return;
        }
        self.remove_inst(inst);
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        self.insts[inst].block = block.into();
        self.inst_links.insert(&mut self.blocks[block].insts, inst, next);
    }

    /// Takes `inst` out of its block, if it is in one. Its content stays readable.
    pub(crate) fn remove_inst(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.take() {
            self.inst_links.remove(&mut self.blocks[block].insts, inst);
        }
    }
}

/// Blocks and their order.
impl<I: InstSet> Function<I> {
    /// One more than the highest block id, for sizing side tables.
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A block that is not in the layout yet.
    pub(crate) fn new_block(&mut self) -> Block {
        self.block_links.add_node();
        self.blocks.push(BlockData::default())
    }

    /// A new block at the end of the layout.
    pub(crate) fn append_block(&mut self) -> Block {
        self.insert_block(None)
    }

    /// A new block that follows `prev` in the layout.
    pub(crate) fn insert_block_after(&mut self, prev: Block) -> Block {
        self.insert_block(self.next_block(prev))
    }

    fn insert_block(&mut self, next: Option<Block>) -> Block {
        let block = self.new_block();
        self.place_block(block, next);
        block
    }

    /// Puts `block` before `next`, or last, taking it from where it was.
    pub(crate) fn place_block(&mut self, block: Block, next: Option<Block>) {
        if self.has_block(block) {
            self.block_links.remove(&mut self.layout, block);
        }
        self.block_links.insert(&mut self.layout, block, next);
    }

    /// Takes a block and its instructions out of the function. Whatever names it is the caller's
    /// to repair; [`Self::erase_block`] and [`Self::remove_unreachable_blocks`] do that too.
    pub(crate) fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.first_inst(block) {
            self.remove_inst(inst);
        }
        self.block_links.remove(&mut self.layout, block);
    }

    /// Whether `block` is in the layout.
    pub(crate) fn has_block(&self, block: Block) -> bool {
        self.blocks.is_valid(block) && self.prev_block(block).is_some()
            || self.layout.first.expand() == Some(block)
    }

    pub(crate) fn entry(&self) -> Block {
        self.layout.first.expect("a function has a block")
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.block_links.iter(self.layout)
    }

    pub(crate) fn next_block(&self, block: Block) -> Option<Block> {
        self.block_links.next(block)
    }

    pub(crate) fn prev_block(&self, block: Block) -> Option<Block> {
        self.block_links.prev(block)
    }

    /// The name that the input gave a block. Names need not be unique.
    pub(crate) fn block_name(&self, block: Block) -> Option<&str> {
        self.name(self.blocks[block].name)
    }

    /// Gives `to` the name of `from`.
    pub(crate) fn share_block_name(&mut self, from: Block, to: Block) {
        self.blocks[to].name = self.blocks[from].name;
    }

    pub(crate) fn set_block_name(&mut self, block: Block, name: &str) {
        self.blocks[block].name = self.store_name(name);
    }
}

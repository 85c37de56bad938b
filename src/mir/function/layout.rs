//! The order of blocks and instructions, which is kept apart from their content.

use cranelift_entity::EntityRef;

use super::links::Walk;
use super::{BlockData, Function, InstData};
use crate::mir::{Block, Inst, InstSet, Position};

/// `flat_map` would do, but its `next` is not inlined.
struct AllInsts<'f, I: InstSet> {
    f: &'f Function<I>,
    blocks: Walk<'f, Block, BlockData>,
    insts: Walk<'f, Inst, InstData<I::Op>>,
}

impl<I: InstSet> Iterator for AllInsts<'_, I> {
    type Item = Inst;

    #[inline(always)]
    fn next(&mut self) -> Option<Inst> {
        loop {
            if let Some(inst) = self.insts.next() {
                return Some(inst);
            }
            self.insts = self.f.insts(self.blocks.next()?);
        }
    }
}

/// The order of instructions.
impl<I: InstSet> Function<I> {
    pub(crate) fn insts(&self, block: Block) -> Walk<'_, Inst, InstData<I::Op>> {
        self.insts.iter(self.blocks[block].insts)
    }

    /// Every instruction, in layout order.
    pub(crate) fn all_insts(&self) -> impl Iterator<Item = Inst> {
        AllInsts { f: self, blocks: self.blocks(), insts: self.insts.iter(Default::default()) }
    }

    /// The same, for a pass that changes the function on the way.
    pub(crate) fn list_insts(&self) -> Vec<Inst> {
        let mut insts = Vec::with_capacity(self.inst_count());
        self.blocks().for_each(|block| self.insts(block).for_each(|inst| insts.push(inst)));
        insts
    }

    pub(crate) fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.is_phi(inst))
    }

    pub(crate) fn terminators(&self, block: Block) -> impl Iterator<Item = Inst> {
        std::iter::successors(self.first_terminator(block), |&inst| self.next_inst(inst))
    }

    #[inline]
    pub(crate) fn first_terminator(&self, block: Block) -> Option<Inst> {
        let mut first = None;
        for inst in self.insts(block).rev() {
            if !self.is_terminator(inst) {
                break;
            }
            first = Some(inst);
        }
        first
    }

    pub(crate) fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.first.expand()
    }

    pub(crate) fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.last.expand()
    }

    pub(crate) fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts.next(inst)
    }

    pub(crate) fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.insts.prev(inst)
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
        self.place_new(inst, position);
    }

    /// For an instruction that is in no block.
    #[inline(always)]
    pub(in crate::mir) fn place_new(&mut self, inst: Inst, position: Position) {
        self.touch_edges(inst);
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        self.insts[inst].block = block.into();
        self.insts.insert(&mut self.blocks[block].insts, [inst; 2], next);
    }

    /// Moves `first` and all after it in its block to the end of another block.
    pub(crate) fn move_rest(&mut self, first: Inst, to: Block) {
        let (from, mut last) = (self.block_of(first), first);
        self.insts[first].block = to.into();
        while let Some(next) = self.next_inst(last) {
            self.insts[next].block = to.into();
            last = next;
        }
        self.touch_edges(last);
        self.insts.remove(&mut self.blocks[from].insts, [first, last]);
        self.insts.insert(&mut self.blocks[to].insts, [first, last], None);
    }

    /// Takes `inst` out of its block, if it is in one. Its content stays readable.
    pub(crate) fn remove_inst(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.take() {
            self.touch_edges(inst);
            self.insts.remove(&mut self.blocks[block].insts, [inst; 2]);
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
        self.next_block_number += 1;
        self.blocks.push(BlockData { number: self.next_block_number - 1, ..BlockData::default() })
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
        self.forget_cfg();
        if self.has_block(block) {
            self.blocks.remove(&mut self.layout, [block; 2]);
        }
        self.blocks.insert(&mut self.layout, [block; 2], next);
    }

    /// Takes a block and its instructions out of the function. Whatever names it is the caller's
    /// to repair; [`Self::erase_block`] and [`Self::remove_unreachable_blocks`] do that too.
    pub(crate) fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.first_inst(block) {
            self.remove_inst(inst);
        }
        self.forget_cfg();
        self.blocks.remove(&mut self.layout, [block; 2]);
    }

    /// Whether `block` is in the layout.
    pub(crate) fn has_block(&self, block: Block) -> bool {
        block.index() < self.blocks.len() && self.prev_block(block).is_some()
            || self.layout.first.expand() == Some(block)
    }

    pub(crate) fn entry(&self) -> Block {
        self.layout.first.expect("a function has a block")
    }

    pub(crate) fn blocks(&self) -> Walk<'_, Block, BlockData> {
        self.blocks.iter(self.layout)
    }

    pub(crate) fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks.next(block)
    }

    pub(crate) fn prev_block(&self, block: Block) -> Option<Block> {
        self.blocks.prev(block)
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

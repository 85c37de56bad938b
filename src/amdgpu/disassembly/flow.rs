//! The blocks of a listing, and the edges that a wave can take between them.

use std::ops::Range;

use cranelift_entity::PrimaryMap;
use rustc_hash::FxHashMap;

use super::Listing;
use crate::amdgpu::isa::Opcode::{S_BRANCH, S_ENDPGM, S_SETPC_B64};
use crate::amdgpu::object::{Item, Label};
use crate::cfg::Graph;
use crate::mir::Block;

pub(crate) struct Flow {
    /// The items of each block, in order. The entry has no predecessor, so it may be empty.
    pub(crate) blocks: PrimaryMap<Block, Range<usize>>,
    pub(crate) graph: Graph<Block>,
    labelled: FxHashMap<u32, Block>,
}

impl Flow {
    pub(crate) fn of(Listing { items, .. }: &Listing) -> Self {
        let (mut blocks, mut labelled) = (PrimaryMap::new(), FxHashMap::default());
        let entry = blocks.push(0..0);
        let mut block: Block = entry;
        for (index, item) in items.iter().enumerate() {
            let follows_end =
                items[..index].last().is_some_and(|it| matches!(it, Item::Branch(..)) || !falls_through(it));
            if follows_end || matches!(item, Item::Label(_)) {
                block = blocks.push(index..index);
            }
            if let Item::Label(Label(number)) = *item {
                labelled.insert(number, block);
            }
            blocks[block].end = index + 1;
        }
        let mut graph = Graph::with_capacity(entry, blocks.len());
        for (block, range) in &blocks {
            let (last, next) = (items[range.clone()].last(), Block::from_u32(block.as_u32() + 1));
            let next = (blocks.is_valid(next) && last.is_none_or(falls_through)).then_some(next);
            let target = match last {
                Some(Item::Branch(_, Label(number))) => Some(labelled[number]),
                _ => None,
            };
            graph.set_succs(block, next.into_iter().chain(target.filter(|&target| Some(target) != next)));
        }
        Self { blocks, graph, labelled }
    }

    pub(crate) fn block_at(&self, Label(number): Label) -> Block {
        self.labelled[&number]
    }
}

fn falls_through(item: &Item) -> bool {
    match item {
        Item::Branch(opcode, _) => *opcode != S_BRANCH,
        Item::Instruction(inst) => !matches!(inst.opcode, S_BRANCH | S_ENDPGM | S_SETPC_B64),
        Item::Label(_) | Item::Address(..) => true,
    }
}

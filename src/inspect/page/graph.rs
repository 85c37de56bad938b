//! A control-flow graph, for the page to lay out.

use cranelift_entity::SecondaryMap;
use serde::Serialize;

use crate::amdgpu::disassembly::{Flow, Listing, Masks};
use crate::cfg;
use crate::lower::uniformity::Uniformity;
use crate::mir::{Block, Function, Loc};

/// The blocks in reverse post-order, so an edge closes a cycle exactly if it does not lead further on.
/// `P` is a place in the input.
#[derive(Default, Serialize)]
pub(super) struct Graph<P>(Vec<Node<P>>);

#[derive(Clone, Serialize)]
struct Node<P> {
    #[serde(flatten)]
    block: Facts,
    /// Of its branch.
    place: P,
    successors: Vec<usize>,
}

#[derive(Clone, Serialize)]
struct Facts {
    /// The two are those of its heading in the assembly.
    name: String,
    number: u32,
    /// Whether lanec has added it.
    is_added: bool,
    instructions: usize,
    /// Whether lanes may part at its end, where it has a condition and that is known.
    diverges: Option<bool>,
}

impl Graph<Loc> {
    fn new(graph: &cfg::Graph<Block>, describe: impl Fn(Block) -> (Facts, Loc)) -> Self {
        let (order, mut ranks) = (graph.reverse_post_order(), SecondaryMap::new());
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let node = |&own: &Block| {
            let (block, place) = describe(own);
            Node { block, place, successors: graph.succs(own).iter().map(|&succ| ranks[succ]).collect() }
        };
        Self(order.iter().map(node).collect())
    }

    pub(super) fn of(f: &Function, uniformity: Option<&Uniformity>) -> Self {
        let (cfg, has_names) = (f.cfg(), f.blocks().skip(1).any(|block| f.block_name(block).is_some()));
        Self::new(&cfg, |block| {
            let facts = Facts {
                name: f.block_title(block),
                number: f.block_number(block),
                is_added: has_names && block != f.entry() && f.block_name(block).is_none(),
                instructions: f.insts(block).filter(|&inst| !f.is_terminator(inst)).count(),
                diverges: uniformity
                    .filter(|_| cfg.succs(block).len() > 1)
                    .map(|it| it.is_divergent_branch(block)),
            };
            (facts, f.last_loc(block))
        })
    }

    pub(super) fn of_machine_code(listing: &Listing, flow: &Flow, masks: &Masks, locs: &[Loc]) -> Self {
        let mut narrows = SecondaryMap::new();
        masks.branches.iter().for_each(|branch| narrows[branch.block] = true);
        Self::new(&flow.graph, |block| {
            let items = flow.blocks[block].clone();
            let is_uniform = listing.items[items.clone()].last().is_some_and(|item| item.is_uniform_branch());
            let facts = Facts {
                name: block.to_string(),
                number: block.as_u32(),
                is_added: false,
                instructions: items.clone().filter(|&index| listing.starts_instruction(index)).count(),
                diverges: (narrows[block] || flow.graph.succs(block).len() > 1)
                    .then_some(narrows[block] || !is_uniform),
            };
            (facts, locs[items].last().copied().unwrap_or_default())
        })
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Loc> {
        self.0.iter().map(|node| node.place)
    }

    pub(super) fn with_places<P>(&self, convert: impl Fn(Loc) -> P) -> Graph<P> {
        let node = |Node { block, place, successors }| Node { block, place: convert(place), successors };
        Graph(self.0.iter().cloned().map(node).collect())
    }
}

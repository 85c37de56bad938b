//! A control-flow graph, for the page to lay out.

use cranelift_entity::SecondaryMap;
use serde::Serialize;

use crate::lower::uniformity::Uniformity;
use crate::mir::{Function, Loc};

/// The blocks in reverse post-order, so an edge closes a cycle exactly if it does not lead further on.
/// `P` is a place in the input.
#[derive(Default, Serialize)]
pub(super) struct Graph<P>(Vec<Node<P>>);

#[derive(Serialize)]
struct Node<P> {
    name: String,
    instructions: usize,
    /// Of its branch.
    place: P,
    /// Whether lanes may part at its end, where it has a condition and that is known.
    diverges: Option<bool>,
    successors: Vec<usize>,
}

impl Graph<Loc> {
    pub(super) fn of(f: &Function, uniformity: Option<&Uniformity>) -> Self {
        let cfg = f.cfg();
        let order = cfg.reverse_post_order();
        let mut ranks = SecondaryMap::new();
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        let node = |block| Node {
            name: match f.block_name(block) {
                Some(name) => format!("%{name}"),
                None if block == f.entry() => "entry".to_owned(),
                None => String::new(),
            },
            instructions: f.insts(block).filter(|&inst| !f.is_terminator(inst)).count(),
            place: f.last_loc(block),
            diverges: uniformity
                .filter(|_| cfg.succs(block).len() > 1)
                .map(|it| it.is_divergent_branch(block)),
            successors: cfg.succs(block).iter().map(|&succ| ranks[succ]).collect(),
        };
        Self(order.iter().copied().map(node).collect())
    }

    pub(super) fn places(&self) -> impl Iterator<Item = Loc> {
        self.0.iter().map(|node| node.place)
    }

    pub(super) fn with_places<P>(self, convert: impl Fn(Loc) -> P) -> Graph<P> {
        let node = |Node { name, instructions, place, diverges, successors }| Node {
            name,
            instructions,
            place: convert(place),
            diverges,
            successors,
        };
        Graph(self.0.into_iter().map(node).collect())
    }
}

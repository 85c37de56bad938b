//! The dominator tree, built by the Semi-NCA algorithm and editable in place.

use std::ops::Range;
use std::sync::OnceLock;

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::{SmallVec, smallvec};

use super::Graph;
use super::graph::Nodes;
use crate::ids::table;

/// The dominator tree of the nodes that a graph's entry reaches.
#[derive(Clone, Debug)]
pub(crate) struct DomTree<N: EntityRef> {
    root: N,
    idom: SecondaryMap<N, Option<N>>,
    children: SecondaryMap<N, Nodes<N>>,
    /// Answers `dominates` in constant time. An edit drops it and the next query rebuilds it.
    spans: OnceLock<SecondaryMap<N, Span>>,
}

/// The pre-order numbers that a subtree covers; empty for a node outside the tree.
#[derive(Clone, Copy, Debug, Default)]
struct Span {
    start: u32,
    end: u32,
}

impl<N: EntityRef> DomTree<N> {
    pub(crate) fn new(graph: &Graph<N>) -> Self {
        let mut tree = Self {
            root: graph.entry(),
            idom: table(graph.capacity()),
            children: table(graph.capacity()),
            spans: OnceLock::new(),
        };
        let search = Search::new(graph);
        let idoms = search.immediate_dominators(graph);
        for &node in search.post_order.iter().rev().skip(1) {
            let number = search.number[node].expect("the search numbers all it finishes");
            tree.attach(node, search.nodes[idoms[number]]);
        }
        tree
    }

    /// The immediate dominator; the root and unreachable nodes have none.
    pub(crate) fn idom(&self, node: N) -> Option<N> {
        self.idom[node]
    }

    /// The nodes that `node` immediately dominates; in a fresh tree, in reverse post-order.
    pub(crate) fn children(&self, node: N) -> &[N] {
        &self.children[node].0
    }

    pub(crate) fn is_reachable(&self, node: N) -> bool {
        node == self.root || self.idom[node].is_some()
    }

    /// Whether every path from the entry to `node` passes `dominator`. That holds for the node
    /// itself and, as there is no such path, for every unreachable node.
    pub(crate) fn dominates(&self, dominator: N, node: N) -> bool {
        !self.is_reachable(node) || self.subtree(dominator).contains(&self.subtree(node).start)
    }

    /// Where `node` and the nodes that it dominates stand in [`Self::pre_order`].
    pub(crate) fn subtree(&self, node: N) -> Range<u32> {
        let Span { start, end } = self.spans.get_or_init(|| self.number_subtrees())[node];
        start..end
    }

    /// The nodes, each before those it dominates.
    pub(crate) fn pre_order(&self) -> Vec<N> {
        let mut order = Vec::with_capacity(self.idom.keys().len());
        let mut pending = SmallVec::<[N; 32]>::from_slice(&[self.root]);
        while let Some(node) = pending.pop() {
            order.push(node);
            self.children(node).iter().rev().for_each(|&child| pending.push(child));
        }
        order
    }

    /// Records that `head` was cut in two: its one successor is now `tail`, which took its edges.
    pub(crate) fn split_block(&mut self, head: N, tail: N) {
        if !self.is_reachable(head) {
            return;
        }
        for child in std::mem::replace(&mut self.children[head].0, smallvec![tail]) {
            self.attach(child, tail);
        }
        self.idom[tail] = Some(head);
        self.spans.take();
    }

    /// Records that `node`, which is not the root, is gone and that its predecessors now lead
    /// straight to its successors. No other node's dominators change, so its children move up.
    pub(crate) fn erase_node(&mut self, node: N) {
        let Some(parent) = self.idom[node].take() else { return };
        self.children[parent].0.retain(|child| *child != node);
        for child in std::mem::take(&mut self.children[node].0) {
            self.attach(child, parent);
        }
        self.spans.take();
    }

    fn attach(&mut self, node: N, parent: N) {
        self.idom[node] = Some(parent);
        self.children[parent].0.push(node);
    }

    fn number_subtrees(&self) -> SecondaryMap<N, Span> {
        let mut spans = table::<N, Span>(self.idom.keys().len());
        for (number, node) in self.pre_order().into_iter().enumerate().rev() {
            let start = number as u32;
            let end = self.children(node).last().map_or(start + 1, |&last| spans[last].end);
            spans[node] = Span { start, end };
        }
        spans
    }
}

impl<N: EntityRef> PartialEq for DomTree<N> {
    fn eq(&self, other: &Self) -> bool {
        self.root == other.root && self.idom == other.idom
    }
}

/// A depth-first spanning tree. Its vectors are indexed by pre-order number.
struct Search<N: EntityRef> {
    number: SecondaryMap<N, Option<usize>>,
    nodes: Vec<N>,
    parent: Vec<usize>,
    post_order: Vec<N>,
}

impl<N: EntityRef> Search<N> {
    fn new(graph: &Graph<N>) -> Self {
        let size = graph.capacity();
        let (mut number, mut parent) = (table::<N, Option<usize>>(size), Vec::with_capacity(size));
        let (mut nodes, mut post_order) = (Vec::with_capacity(size), Vec::with_capacity(size));
        let discover = |node, from: Option<N>| {
            parent.push(from.and_then(|from| number[from]).unwrap_or(0));
            number[node] = Some(nodes.len());
            nodes.push(node);
        };
        graph.depth_first(discover, |node| post_order.push(node));
        Self { number, nodes, parent, post_order }
    }

    fn immediate_dominators(&self, graph: &Graph<N>) -> Vec<usize> {
        let count = self.nodes.len();
        let mut semi: Vec<usize> = (0..count).collect();
        // Among finished nodes: a shortcut up the tree, and the least semidominator that it skips.
        let (mut ancestor, mut least) = (self.parent.clone(), semi.clone());
        let mut path = Vec::new();
        for node in (1..count).rev() {
            for pred in graph.preds(self.nodes[node]).iter().filter_map(|&pred| self.number[pred]) {
                let mut top = pred;
                while ancestor[top] > node {
                    path.push(top);
                    top = ancestor[top];
                }
                while let Some(below) = path.pop() {
                    least[below] = least[below].min(least[ancestor[below]]);
                    ancestor[below] = ancestor[top];
                }
                semi[node] = semi[node].min(least[pred]);
            }
            least[node] = semi[node];
        }

        let mut idom = self.parent.clone();
        for node in 1..count {
            while idom[node] > semi[node] {
                idom[node] = idom[idom[node]];
            }
        }
        idom
    }
}

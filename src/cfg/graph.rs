//! A directed graph over dense ids, which remembers what has been worked out about it.

use std::sync::{Arc, OnceLock};

use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;

use super::{DomTree, LoopForest};
use crate::ids::{IdSet, table};

type Neighbours<N> = SecondaryMap<N, Nodes<N>>;

#[derive(Debug)]
pub(super) struct Nodes<N>(pub(super) SmallVec<[N; 4]>);

impl<N> Default for Nodes<N> {
    fn default() -> Self {
        Self(SmallVec::new())
    }
}

/// A table is filled with clones of an empty list, and the derived way copies one by one.
impl<N: Copy> Clone for Nodes<N> {
    fn clone(&self) -> Self {
        if self.0.is_empty() { Self::default() } else { Self(SmallVec::from_slice(&self.0)) }
    }
}

/// A directed graph with an entry node and at most one edge from one node to another.
#[derive(Clone, Debug)]
pub(crate) struct Graph<N: EntityRef> {
    entry: N,
    succs: Neighbours<N>,
    preds: Neighbours<N>,
    /// Each is made when it is first asked for, and lasts until an edge changes.
    order: OnceLock<Vec<N>>,
    dominators: OnceLock<Arc<DomTree<N>>>,
    loops: OnceLock<Arc<LoopForest<N>>>,
}

impl<N: EntityRef> Graph<N> {
    pub(crate) fn new(entry: N) -> Self {
        Self::with_capacity(entry, 0)
    }

    pub(crate) fn with_capacity(entry: N, nodes: usize) -> Self {
        let (order, dominators, loops) = Default::default();
        Self { entry, succs: table(nodes), preds: table(nodes), order, dominators, loops }
    }

    /// More than the number of any node that has an edge.
    pub(super) fn capacity(&self) -> usize {
        self.succs.keys().len().max(self.preds.keys().len())
    }

    pub(crate) fn entry(&self) -> N {
        self.entry
    }

    pub(crate) fn succs(&self, node: N) -> &[N] {
        &self.succs[node].0
    }

    pub(crate) fn preds(&self, node: N) -> &[N] {
        &self.preds[node].0
    }

    /// Replaces the edges that leave `node`. A repeated target counts once.
    pub(crate) fn set_succs(&mut self, node: N, targets: impl IntoIterator<Item = N>) {
        (self.order, self.dominators, self.loops) = Default::default();
        for old in std::mem::take(&mut self.succs[node].0) {
            self.preds[old].0.retain(|pred| *pred != node);
        }
        targets.into_iter().for_each(|target| self.add_edge(node, target));
    }

    /// For a graph that nothing is known of yet. The edges of one node must be added together.
    pub(crate) fn add_edge(&mut self, node: N, target: N) {
        let preds = &mut self.preds[target].0;
        if preds.last() != Some(&node) {
            preds.push(node);
            self.succs[node].0.push(target);
        }
    }

    pub(crate) fn dominators(&self) -> Arc<DomTree<N>> {
        self.dominators.get_or_init(|| DomTree::new(self).into()).clone()
    }

    /// For a pass that keeps the tree up to date by itself, and then hands it to [`Self::keep_dominators`].
    pub(crate) fn take_dominators(&mut self) -> Option<DomTree<N>> {
        self.dominators.take().map(Arc::unwrap_or_clone)
    }

    pub(crate) fn keep_dominators(&mut self, tree: DomTree<N>) {
        self.dominators = Arc::new(tree).into();
    }

    /// Whether it has the edges of `fresh`, and no dominators but those.
    pub(crate) fn agrees_with(&self, fresh: &Self) -> bool {
        (0..self.capacity().max(fresh.capacity()))
            .map(N::new)
            .all(|node| self.succs(node) == fresh.succs(node))
            && self.dominators.get().is_none_or(|tree| *tree == fresh.dominators())
    }

    pub(crate) fn loops(&self) -> Arc<LoopForest<N>> {
        self.loops.get_or_init(|| LoopForest::new(self).into()).clone()
    }

    /// Walks depth first from the entry. `discover` sees each reachable node with the node that
    /// led to it, and `finish` sees it after all its successors.
    pub(crate) fn depth_first(&self, mut discover: impl FnMut(N, Option<N>), mut finish: impl FnMut(N)) {
        let mut seen = IdSet::with_capacity(self.capacity());
        seen.insert(self.entry);
        discover(self.entry, None);
        let mut path = Vec::with_capacity(self.capacity());
        path.push((self.entry, self.succs(self.entry).iter()));
        while let Some((node, rest)) = path.last_mut() {
            // Last successor first, so that reverse post-order lists successors as written.
            match rest.next_back() {
                Some(&next) if seen.insert(next) => {
                    discover(next, Some(*node));
                    path.push((next, self.succs(next).iter()));
                }
                Some(_) => {}
                None => {
                    finish(*node);
                    path.pop();
                }
            }
        }
    }

    /// The reachable nodes, each after its successors unless the edge closes a cycle.
    pub(crate) fn post_order(&self) -> impl Iterator<Item = N> {
        self.reverse_post_order().iter().rev().copied()
    }

    pub(crate) fn reverse_post_order(&self) -> &[N] {
        self.order.get_or_init(|| {
            let mut order = Vec::with_capacity(self.capacity());
            self.depth_first(|_, _| {}, |node| order.push(node));
            order.reverse();
            order
        })
    }
}

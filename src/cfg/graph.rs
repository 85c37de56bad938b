//! A directed graph over dense ids.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use smallvec::SmallVec;

use super::table;

type Neighbours<N> = SecondaryMap<N, Nodes<N>>;

#[derive(Debug)]
struct Nodes<N>(SmallVec<[N; 4]>);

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
}

impl<N: EntityRef> Graph<N> {
    pub(crate) fn new(entry: N) -> Self {
        Self::with_capacity(entry, 0)
    }

    pub(crate) fn with_capacity(entry: N, nodes: usize) -> Self {
        Self { entry, succs: table(nodes), preds: table(nodes) }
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
        for old in std::mem::take(&mut self.succs[node].0) {
            self.preds[old].0.retain(|pred| *pred != node);
        }
        for target in targets {
            if self.preds[target].0.last() != Some(&node) {
                self.preds[target].0.push(node);
                self.succs[node].0.push(target);
            }
        }
    }

    /// Walks depth first from the entry. `discover` sees each reachable node with the node that
    /// led to it, and `finish` sees it after all its successors.
    pub(crate) fn depth_first(&self, mut discover: impl FnMut(N, Option<N>), mut finish: impl FnMut(N)) {
        let mut seen = EntitySet::with_capacity(self.capacity());
        seen.insert(self.entry);
        discover(self.entry, None);
        let mut path = vec![(self.entry, self.succs(self.entry).iter())];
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
    pub(crate) fn post_order(&self) -> Vec<N> {
        let mut order = Vec::with_capacity(self.capacity());
        self.depth_first(|_, _| {}, |node| order.push(node));
        order
    }

    pub(crate) fn reverse_post_order(&self) -> Vec<N> {
        let mut order = self.post_order();
        order.reverse();
        order
    }
}

//! The loop forest, from nested strongly connected components.
//!
//! A loop is a component with a cycle. Its *entries* are the nodes that the outside leads to, and
//! its inner loops are the components that remain once the edges into its entries are cut. So an
//! irreducible loop is simply one with several entries. Finding them so takes time for edges times nesting depth.
//!
//! Nearly every graph is reducible, and the same forest then comes from one backward walk from each header.

use std::ops::Range;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use smallvec::{SmallVec, smallvec};

use super::Graph;
use crate::ids::{IdSet, table};

/// A loop of a [`LoopForest`].
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Loop(u32);
entity_impl!(Loop, "loop");

#[derive(Clone, Debug)]
struct LoopData<N> {
    parent: Option<Loop>,
    depth: u32,
    entries: SmallVec<[N; 2]>,
    /// Where the loop's nodes lie in the forest's order.
    span: Range<usize>,
}

/// The loops among the nodes that a graph's entry reaches.
#[derive(Clone, Debug)]
pub(crate) struct LoopForest<N: EntityRef> {
    loops: PrimaryMap<Loop, LoopData<N>>,
    innermost: SecondaryMap<N, Option<Loop>>,
    order: Vec<N>,
    position: SecondaryMap<N, Option<u32>>,
}

impl<N: EntityRef> LoopForest<N> {
    pub(super) fn new(graph: &Graph<N>) -> Self {
        let mut forest = Self {
            loops: PrimaryMap::new(),
            innermost: table(graph.capacity()),
            order: graph.reverse_post_order().to_vec(),
            position: table(graph.capacity()),
        };
        forest.record_positions(0..forest.order.len());
        if let Some(headers) = forest.natural_headers(graph) {
            forest.gather(&headers);
            return forest;
        }
        let mut cut = IdSet::new();
        forest.find_loops_in(graph, None, &mut cut);
        let mut next = 0;
        while next < forest.loops.len() {
            forest.find_loops_in(graph, Some(Loop::new(next)), &mut cut);
            next += 1;
        }
        forest
    }

    /// Every loop, each before the loops inside it.
    pub(crate) fn loops(&self) -> impl DoubleEndedIterator<Item = Loop> + use<N> {
        self.loops.keys()
    }

    /// The reachable nodes, ordered so that each loop's nodes are adjacent and only a loop's back
    /// edges point backward. Reverse post-order does not promise the first.
    pub(crate) fn order(&self) -> &[N] {
        &self.order
    }

    pub(crate) fn innermost(&self, node: N) -> Option<Loop> {
        self.innermost[node]
    }

    pub(crate) fn parent(&self, of: Loop) -> Option<Loop> {
        self.loops[of].parent
    }

    /// How many loops contain `node`.
    pub(crate) fn depth(&self, node: N) -> u32 {
        self.innermost(node).map_or(0, |of| self.loops[of].depth)
    }

    pub(crate) fn entries(&self, of: Loop) -> &[N] {
        &self.loops[of].entries
    }

    /// The only entry of a reducible loop.
    pub(crate) fn header(&self, of: Loop) -> Option<N> {
        if let [header] = *self.entries(of) { Some(header) } else { None }
    }

    /// The header of a loop with one way in and one way round, and the nodes that those come from.
    pub(crate) fn simple_edges(&self, graph: &Graph<N>, of: Loop) -> Option<(N, N, N)> {
        let header = self.header(of)?;
        match *graph.preds(header) {
            [latch, entrance] | [entrance, latch]
                if self.contains(of, latch) && !self.contains(of, entrance) =>
            {
                Some((header, entrance, latch))
            }
            _ => None,
        }
    }

    /// The nodes of a loop and of the loops inside it, as they stand in [`Self::order`].
    pub(crate) fn nodes(&self, of: Loop) -> &[N] {
        &self.order[self.loops[of].span.clone()]
    }

    pub(crate) fn contains(&self, of: Loop, node: N) -> bool {
        self.is_within(&self.loops[of].span, node)
    }

    fn is_within(&self, span: &Range<usize>, node: N) -> bool {
        self.position[node].is_some_and(|position| span.contains(&(position as usize)))
    }

    fn record_positions(&mut self, span: Range<usize>) {
        for position in span {
            self.position[self.order[position]] = Some(position as u32);
        }
    }

    /// For each position, that of the header of the innermost loop around it; for a header, of the next loop out. And
    /// how many nodes the loop has that starts there, if one does. None if a loop has a second entry.
    fn natural_headers(&self, graph: &Graph<N>) -> Option<Vec<(Option<usize>, usize)>> {
        let mut headers = vec![(None, 0); self.order.len()];
        // A shortcut to the header of the outermost loop found so far.
        let mut outermost: Vec<usize> = (0..self.order.len()).collect();
        let preds = |at: usize| {
            graph.preds(self.order[at]).iter().filter_map(|&pred| Some(self.position[pred]? as usize))
        };
        let mut pending = Vec::new();
        for header in (0..self.order.len()).rev() {
            pending.extend(preds(header).filter(|&latch| latch >= header));
            headers[header].1 = usize::from(!pending.is_empty());
            while let Some(mut member) = pending.pop() {
                while outermost[member] != member {
                    outermost[member] = outermost[outermost[member]];
                    member = outermost[member];
                }
                if member < header {
                    return None;
                } else if member > header {
                    (outermost[member], headers[member].0) = (header, Some(header));
                    headers[header].1 += headers[member].1.max(1);
                    pending.extend(preds(member));
                }
            }
        }
        Some(headers)
    }

    /// Records the loops of [`Self::natural_headers`], and moves the nodes of each up to its header.
    fn gather(&mut self, headers: &[(Option<usize>, usize)]) {
        let nodes = self.order.clone();
        // For each header, its loop and the next free place in that.
        let (mut open, mut next_outside) = (vec![(None, 0); nodes.len()], 0);
        for (at, (&node, &(around, size))) in nodes.iter().zip(headers).enumerate() {
            let mut innermost = around.and_then(|header| open[header].0);
            let next = around.map_or(&mut next_outside, |header| &mut open[header].1);
            let place = std::mem::replace(next, *next + size.max(1));
            if size > 0 {
                let depth = innermost.map_or(1, |parent| self.loops[parent].depth + 1);
                let data = LoopData {
                    parent: innermost,
                    depth,
                    entries: smallvec![node],
                    span: place..place + size,
                };
                innermost = Some(self.loops.push(data));
                open[at] = (innermost, place + 1);
            }
            (self.order[place], self.position[node], self.innermost[node]) =
                (node, Some(place as u32), innermost);
        }
    }

    /// Sorts the body of `parent` into components and records those with a cycle, ignoring edges
    /// into the nodes of `cut`. This is Kosaraju's algorithm: taken in reverse post-order, each
    /// node's component is whatever still unclaimed reaches it.
    fn find_loops_in(&mut self, graph: &Graph<N>, parent: Option<Loop>, cut: &mut IdSet<N>) {
        let body = parent.map_or(0..self.order.len(), |parent| self.loops[parent].span.clone());
        let roots = parent.map_or_else(|| vec![graph.entry()], |parent| self.entries(parent).to_vec());
        let visits = self.reverse_post_order_within(graph, &body, &roots, cut);

        let mut claimed = vec![false; body.len()];
        let mut claim = |node: N| {
            let index = self.position[node].and_then(|position| (position as usize).checked_sub(body.start));
            index.and_then(|index| claimed.get_mut(index)).is_some_and(|flag| !std::mem::replace(flag, true))
        };
        let (mut sorted, mut cycles) = (Vec::with_capacity(body.len()), Vec::new());
        for node in visits {
            if !claim(node) {
                continue;
            }
            let start = sorted.len();
            sorted.push(node);
            let mut next = start;
            while let Some(&member) = sorted.get(next) {
                if !cut.contains(member) {
                    sorted.extend(graph.preds(member).iter().filter(|&&pred| claim(pred)));
                }
                next += 1;
            }
            if sorted.len() > start + 1 || (!cut.contains(node) && graph.succs(node).contains(&node)) {
                cycles.push(body.start + start..body.start + sorted.len());
            }
        }
        self.order[body.clone()].copy_from_slice(&sorted);
        self.record_positions(body);
        for span in cycles {
            let added = self.add_loop(graph, parent, span);
            cut.extend(self.entries(added).iter().copied());
        }
    }

    fn reverse_post_order_within(
        &self,
        graph: &Graph<N>,
        body: &Range<usize>,
        roots: &[N],
        cut: &IdSet<N>,
    ) -> Vec<N> {
        let mut seen = vec![false; body.len()];
        let mut is_new = |node: N| match self.position[node] {
            Some(position) if body.contains(&(position as usize)) => {
                !std::mem::replace(&mut seen[position as usize - body.start], true)
            }
            _ => false,
        };
        let mut order = Vec::with_capacity(body.len());
        let mut path: Vec<_> = roots
            .iter()
            .filter(|&&root| is_new(root))
            .map(|&root| (root, graph.succs(root).iter()))
            .collect();
        while let Some((node, rest)) = path.last_mut() {
            match rest.next_back() {
                Some(&next) if !cut.contains(next) && is_new(next) => {
                    path.push((next, graph.succs(next).iter()))
                }
                Some(_) => {}
                None => {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order.reverse();
        order
    }

    fn add_loop(&mut self, graph: &Graph<N>, parent: Option<Loop>, span: Range<usize>) -> Loop {
        let is_outside = |&pred: &N| self.position[pred].is_some() && !self.is_within(&span, pred);
        let is_entry = |&node: &N| node == graph.entry() || graph.preds(node).iter().any(is_outside);
        let entries = self.order[span.clone()].iter().copied().filter(is_entry).collect();
        let depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
        let added = self.loops.push(LoopData { parent, depth, entries, span: span.clone() });
        for &node in &self.order[span] {
            self.innermost[node] = Some(added);
        }
        added
    }
}

//! Doubly linked lists of dense ids.

use std::ops::{Index, IndexMut};

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::{PackedOption, ReservedValue};

/// The two ends of a doubly linked list whose nodes are in a [`Linked`].
#[derive(Clone, Copy, Debug)]
pub(super) struct List<N: ReservedValue> {
    pub(super) first: PackedOption<N>,
    pub(super) last: PackedOption<N>,
}

impl<N: ReservedValue> Default for List<N> {
    fn default() -> Self {
        Self { first: None.into(), last: None.into() }
    }
}

/// The data of each id, and its neighbours in one of any number of disjoint lists.
#[derive(Clone, Debug)]
pub(super) struct Linked<N: EntityRef + ReservedValue, D>(Vec<Node<N, D>>);

#[derive(Clone, Debug)]
struct Node<N: ReservedValue, D> {
    neighbours: [PackedOption<N>; 2],
    data: D,
}

const PREV: usize = 0;
const NEXT: usize = 1;

impl<N: EntityRef + ReservedValue, D> Linked<N, D> {
    pub(super) fn new() -> Self {
        Self(Vec::new())
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.0.reserve(nodes);
    }

    /// Adds the next id, as a node that is in no list.
    #[inline]
    pub(super) fn push(&mut self, data: D) -> N {
        self.0.push(Node { neighbours: Default::default(), data });
        N::new(self.0.len() - 1)
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = N> + use<N, D> {
        (0..self.0.len()).map(N::new)
    }

    pub(super) fn prev(&self, node: N) -> Option<N> {
        self.0[node.index()].neighbours[PREV].expand()
    }

    pub(super) fn next(&self, node: N) -> Option<N> {
        self.0[node.index()].neighbours[NEXT].expand()
    }

    /// Links the row from `first` to `last`, which is in no list, into `list` before `next`, or at the end.
    #[inline(always)]
    pub(super) fn insert(&mut self, list: &mut List<N>, [first, last]: [N; 2], next: Option<N>) {
        let nodes = &mut self.0[..];
        let before_next = next.map_or(&mut list.last, |next| &mut nodes[next.index()].neighbours[PREV]);
        let prev = std::mem::replace(before_next, last.into());
        *prev.expand().map_or(&mut list.first, |prev| &mut nodes[prev.index()].neighbours[NEXT]) =
            first.into();
        nodes[first.index()].neighbours[PREV] = prev;
        nodes[last.index()].neighbours[NEXT] = next.into();
    }

    /// Takes the row from `first` to `last` out of `list`.
    #[inline]
    pub(super) fn remove(&mut self, list: &mut List<N>, [first, last]: [N; 2]) {
        let nodes = &mut self.0[..];
        let prev = nodes[first.index()].neighbours[PREV].take();
        let next = nodes[last.index()].neighbours[NEXT].take();
        *prev.map_or(&mut list.first, |prev| &mut nodes[prev.index()].neighbours[NEXT]) = next.into();
        *next.map_or(&mut list.last, |next| &mut nodes[next.index()].neighbours[PREV]) = prev.into();
    }

    pub(super) fn iter(&self, list: List<N>) -> Walk<'_, N, D> {
        Walk { nodes: &self.0, next: list.first, other_end: list.last }
    }
}

impl<N: EntityRef + ReservedValue, D> Index<N> for Linked<N, D> {
    type Output = D;

    fn index(&self, node: N) -> &D {
        &self.0[node.index()].data
    }
}

impl<N: EntityRef + ReservedValue, D> IndexMut<N> for Linked<N, D> {
    fn index_mut(&mut self, node: N) -> &mut D {
        &mut self.0[node.index()].data
    }
}

/// Walks a list. Unlike a double-ended iterator, it need not watch for its other end.
pub(crate) struct Walk<'a, N: EntityRef + ReservedValue, D, const DIRECTION: usize = NEXT> {
    nodes: &'a [Node<N, D>],
    next: PackedOption<N>,
    other_end: PackedOption<N>,
}

impl<N: EntityRef + ReservedValue, D, const DIRECTION: usize> Clone for Walk<'_, N, D, DIRECTION> {
    fn clone(&self) -> Self {
        Self { ..*self }
    }
}

impl<'a, N: EntityRef + ReservedValue, D> Walk<'a, N, D> {
    /// The whole list, from its end.
    pub(crate) fn rev(self) -> Walk<'a, N, D, PREV> {
        Walk { nodes: self.nodes, next: self.other_end, other_end: self.next }
    }
}

impl<N: EntityRef + ReservedValue, D, const DIRECTION: usize> Iterator for Walk<'_, N, D, DIRECTION> {
    type Item = N;

    #[inline]
    fn next(&mut self) -> Option<N> {
        // The reserved id is past the end, so one comparison serves for both.
        let node = self.next.expand().unwrap_or(N::reserved_value());
        self.next = self.nodes.get(node.index())?.neighbours[DIRECTION];
        Some(node)
    }
}

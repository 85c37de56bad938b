//! Doubly linked lists of dense ids.

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityRef, PrimaryMap};

/// The two ends of a doubly linked list whose nodes' links are in a [`Links`].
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

/// Each node's neighbours, for any number of disjoint lists.
#[derive(Clone, Debug)]
pub(crate) struct Links<N: EntityRef + ReservedValue>(PrimaryMap<N, [PackedOption<N>; 2]>);

const PREV: usize = 0;
const NEXT: usize = 1;

impl<N: EntityRef + ReservedValue> Links<N> {
    pub(super) fn new() -> Self {
        Self(PrimaryMap::new())
    }

    pub(super) fn reserve(&mut self, nodes: usize) {
        self.0.reserve(nodes);
    }

    /// Adds the next id, as a node that is in no list.
    pub(super) fn add_node(&mut self) {
        self.0.push(Default::default());
    }

    pub(super) fn prev(&self, node: N) -> Option<N> {
        self.0[node][PREV].expand()
    }

    pub(super) fn next(&self, node: N) -> Option<N> {
        self.0[node][NEXT].expand()
    }

    /// Links `node` into `list` before `next`, or at the end.
    #[inline]
    pub(super) fn insert(&mut self, list: &mut List<N>, node: N, next: Option<N>) {
        let prev = next.map_or(list.last.expand(), |next| self.prev(next));
        self.join(list, Some(node), next);
        self.join(list, prev, Some(node));
    }

    pub(super) fn remove(&mut self, list: &mut List<N>, node: N) {
        self.join(list, self.prev(node), self.next(node));
        self.0[node] = Default::default();
    }

    pub(super) fn iter(&self, list: List<N>) -> Walk<'_, N, NEXT> {
        Walk { links: self, next: list.first, other_end: list.last }
    }

    fn join(&mut self, list: &mut List<N>, prev: Option<N>, next: Option<N>) {
        *prev.map_or(&mut list.first, |prev| &mut self.0[prev][NEXT]) = next.into();
        *next.map_or(&mut list.last, |next| &mut self.0[next][PREV]) = prev.into();
    }
}

/// Walks a list. Unlike a double-ended iterator, it need not watch for its other end.
#[derive(Clone)]
pub(crate) struct Walk<'a, N: EntityRef + ReservedValue, const DIRECTION: usize = NEXT> {
    links: &'a Links<N>,
    next: PackedOption<N>,
    other_end: PackedOption<N>,
}

impl<'a, N: EntityRef + ReservedValue> Walk<'a, N> {
    /// The whole list, from its end.
    pub(crate) fn rev(self) -> Walk<'a, N, PREV> {
        Walk { links: self.links, next: self.other_end, other_end: self.next }
    }
}

impl<N: EntityRef + ReservedValue, const DIRECTION: usize> Iterator for Walk<'_, N, DIRECTION> {
    type Item = N;

    #[inline]
    fn next(&mut self) -> Option<N> {
        let node = self.next.expand()?;
        self.next = self.links.0[node][DIRECTION];
        Some(node)
    }
}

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
pub(super) struct Links<N: EntityRef + ReservedValue>(PrimaryMap<N, [PackedOption<N>; 2]>);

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
    pub(super) fn insert(&mut self, list: &mut List<N>, node: N, next: Option<N>) {
        let prev = next.map_or(list.last.expand(), |next| self.prev(next));
        self.join(list, Some(node), next);
        self.join(list, prev, Some(node));
    }

    pub(super) fn remove(&mut self, list: &mut List<N>, node: N) {
        self.join(list, self.prev(node), self.next(node));
        self.0[node] = Default::default();
    }

    pub(super) fn iter(&self, list: List<N>) -> Iter<'_, N> {
        Iter { links: self, rest: list }
    }

    fn join(&mut self, list: &mut List<N>, prev: Option<N>, next: Option<N>) {
        *prev.map_or(&mut list.first, |prev| &mut self.0[prev][NEXT]) = next.into();
        *next.map_or(&mut list.last, |next| &mut self.0[next][PREV]) = prev.into();
    }
}

/// Walks a list from either end.
#[derive(Clone)]
pub(super) struct Iter<'a, N: EntityRef + ReservedValue> {
    links: &'a Links<N>,
    rest: List<N>,
}

impl<N: EntityRef + ReservedValue> Iterator for Iter<'_, N> {
    type Item = N;

    fn next(&mut self) -> Option<N> {
        let node = self.rest.first.expand()?;
        if self.rest.first == self.rest.last {
            self.rest = List::default();
        } else {
            self.rest.first = self.links.0[node][NEXT];
        }
        Some(node)
    }
}

impl<N: EntityRef + ReservedValue> DoubleEndedIterator for Iter<'_, N> {
    fn next_back(&mut self) -> Option<N> {
        let node = self.rest.last.expand()?;
        if self.rest.first == self.rest.last {
            self.rest = List::default();
        } else {
            self.rest.last = self.links.0[node][PREV];
        }
        Some(node)
    }
}

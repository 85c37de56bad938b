//! Graph algorithms, written once for every graph in the compiler: control flow as one lane sees
//! it, control flow as a wave sees it, and calls. Nothing here recurses.

mod dominators;
mod graph;
mod loops;

use cranelift_entity::{EntityRef, SecondaryMap};

pub(crate) use dominators::DomTree;
pub(crate) use graph::Graph;
pub(crate) use loops::{Loop, LoopForest};

#[cfg(test)]
mod tests;

/// A side table that has room for `size` ids, since growing it id by id is slow.
pub(crate) fn table<K: EntityRef, T: Clone + Default>(size: usize) -> SecondaryMap<K, T> {
    let mut table = SecondaryMap::new();
    table.resize(size);
    table
}

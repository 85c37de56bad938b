//! Graph algorithms, written once for every graph in the compiler: control flow as one lane sees
//! it, control flow as a wave sees it, and calls. Nothing here recurses.

mod dominators;
mod graph;
mod loops;

pub(crate) use dominators::DomTree;
pub(crate) use graph::Graph;
pub(crate) use loops::{Loop, LoopForest};

#[cfg(test)]
mod tests;

//! The fast algorithms against their definitions, on random graphs.

use cranelift_entity::{EntityRef, entity_impl};

use super::{DomTree, Graph, LoopForest};

#[derive(Clone, Copy, PartialEq, Eq)]
struct Node(u32);
entity_impl!(Node, "n");

fn random_graph(rng: &mut fastrand::Rng) -> (Graph<Node>, Vec<Node>) {
    let nodes: Vec<Node> = (0..rng.usize(1..16)).map(Node::new).collect();
    let mut graph = Graph::new(nodes[0]);
    for &node in &nodes {
        let succs: Vec<Node> = (0..rng.usize(1..4)).map(|_| nodes[rng.usize(..nodes.len())]).collect();
        graph.set_succs(node, succs);
    }
    (graph, nodes)
}

/// The nodes reached from `from` by one or more edges into nodes that `allowed` accepts.
fn reached(graph: &Graph<Node>, from: Node, allowed: impl Fn(Node) -> bool) -> Vec<Node> {
    let (mut found, mut pending) = (Vec::new(), vec![from]);
    while let Some(node) = pending.pop() {
        for &next in graph.succs(node) {
            if allowed(next) && !found.contains(&next) {
                found.push(next);
                pending.push(next);
            }
        }
    }
    found
}

#[test]
fn a_dominator_lies_on_every_path() {
    for seed in 0..500 {
        let (graph, nodes) = random_graph(&mut fastrand::Rng::with_seed(seed));
        let tree = DomTree::new(&graph);
        assert!(nodes.iter().all(|&node| tree.dominates(nodes[0], node)));
        for &dominator in &nodes[1..] {
            let around = reached(&graph, nodes[0], |node| node != dominator);
            for &node in &nodes[1..] {
                assert_eq!(tree.dominates(dominator, node), !around.contains(&node), "seed {seed}");
            }
        }
    }
}

#[test]
fn loops_are_nested_components_in_order() {
    for seed in 0..500 {
        let (graph, _) = random_graph(&mut fastrand::Rng::with_seed(seed));
        let forest = LoopForest::new(&graph);
        for of in forest.loops() {
            let entry = forest.entries(of)[0];
            let inside = |node| {
                forest.parent(of).is_none_or(|parent| {
                    forest.contains(parent, node) && !forest.entries(parent).contains(&node)
                })
            };
            for &node in forest.order() {
                let cycles = reached(&graph, entry, inside).contains(&node)
                    && reached(&graph, node, inside).contains(&entry)
                    && inside(node);
                assert_eq!(forest.contains(of, node), cycles, "seed {seed}");
            }
        }
        for (position, &node) in forest.order().iter().enumerate() {
            for &back in graph.succs(node).iter().filter(|succ| forest.order()[..=position].contains(succ)) {
                let of = forest.innermost(back).expect("only a back edge points backward");
                assert!(forest.entries(of).contains(&back) && forest.contains(of, node), "seed {seed}");
            }
        }
    }
}

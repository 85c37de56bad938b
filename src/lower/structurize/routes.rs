//! Where the lanes at one point of the output still have to go.
//!
//! The edges of the input that lanes have taken, but not yet followed, are the leaves of a binary
//! tree. Its forks are the branches that parted those lanes. Guards and the values of phis are
//! computed from the tree when a target is claimed, so nothing is built that nothing needs. The
//! target's leaves are then cut out, and with them each fork that has no more to tell apart.
//!
//! Values are used wherever their lanes get to. Making them dominate is left to [`super::repair`].

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::cfg::LoopForest;
use crate::ids::table;
use crate::mir::generic::IntCond;
use crate::mir::{Block, Builder, Cfg, Function, Inst, Type, Value};

/// Up to this many targets, each gets a boolean. Beyond it they share one integer, which takes a
/// register and a compare, but one phi at each join however many targets there are.
const MAX_BOOLEAN_TARGETS: usize = 4;

/// A node is numbered after its children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Node(u32);
entity_impl!(Node);

struct NodeData {
    parent: Option<Node>,
    kind: Kind,
    /// The rank of the target of each lane below this node, once something has asked.
    selector: Option<Value>,
}

#[derive(Clone, Copy)]
enum Kind {
    Edge { from: Block, to: Block },
    Fork(Fork),
}

#[derive(Clone, Copy)]
struct Fork {
    condition: Value,
    /// For true, then for false.
    sides: [Node; 2],
    meeting: Meeting,
}

/// Where the two sides of a fork come together.
#[derive(Clone, Copy)]
pub(super) enum Meeting {
    /// At the end of the block that branched, with no code on either side.
    Select(Block),
    Join {
        join: Block,
        preds: [Block; 2],
    },
}

/// A boolean, or its negation, which a branch gets for free.
#[derive(Clone, Copy)]
pub(super) struct Condition {
    pub(super) value: Value,
    pub(super) is_negated: bool,
}

#[derive(Clone, Copy)]
enum Truth {
    Known(bool),
    Tested(Condition),
}

/// One tree of a [`Router`]. It is empty after a loop that never ends.
#[derive(Default)]
pub(super) struct Routes {
    root: Option<Node>,
    edges: FxHashMap<Block, SmallVec<[Node; 2]>>,
    /// The targets whose forward edges are all here, by rank.
    complete: BinaryHeap<Reverse<(u32, Block)>>,
}

impl Routes {
    pub(super) fn target_count(&self) -> usize {
        self.edges.len()
    }

    /// The first target below rank `horizon` that no other routes lead to.
    pub(super) fn next_claim(&self, horizon: u32) -> Option<Block> {
        self.complete.peek().and_then(|&Reverse((rank, target))| (rank < horizon).then_some(target))
    }
}

/// Holds the nodes of all trees.
pub(super) struct Router {
    nodes: PrimaryMap<Node, NodeData>,
    /// Each block's place in an order that keeps loops together.
    ranks: SecondaryMap<Block, u32>,
    /// How many edges complete a target. Zero for those that are not claimed by counting: the
    /// exit, and a header from within its loop.
    awaited: SecondaryMap<Block, usize>,
    /// Scratch: the leaf by which each predecessor reaches the target at hand.
    leaves: SecondaryMap<Block, Option<Node>>,
    spare: Vec<Routes>,
}

impl Router {
    pub(super) fn new(cfg: &Cfg, loops: &LoopForest<Block>, exit: Block) -> Self {
        let mut ranks = SecondaryMap::with_default(loops.order().len() as u32);
        let mut awaited = table(loops.order().len());
        for (rank, &block) in loops.order().iter().enumerate() {
            ranks[block] = rank as u32;
            awaited[block] = cfg.preds(block).iter().filter(|&&pred| ranks[pred] < rank as u32).count();
        }
        awaited[exit] = 0;
        let (nodes, leaves) =
            (PrimaryMap::with_capacity(3 * loops.order().len()), table(loops.order().len()));
        Self { nodes, ranks, awaited, leaves, spare: Vec::new() }
    }

    pub(super) fn rank(&self, block: Block) -> u32 {
        self.ranks[block]
    }

    fn add_node(&mut self, kind: Kind) -> Node {
        self.nodes.push(NodeData { parent: None, kind, selector: None })
    }

    fn add_edges(&self, routes: &mut Routes, target: Block, mut added: SmallVec<[Node; 2]>) {
        let edges = routes.edges.entry(target).or_default();
        if edges.len() < added.len() {
            std::mem::swap(edges, &mut added);
        }
        edges.extend_from_slice(&added);
        if edges.len() == self.awaited[target] {
            routes.complete.push(Reverse((self.ranks[target], target)));
        }
    }

    /// The routes of lanes that all took one edge.
    pub(super) fn edge(&mut self, from: Block, to: Block) -> Routes {
        let leaf = self.add_node(Kind::Edge { from, to });
        let mut routes = Routes { root: Some(leaf), ..self.spare.pop().unwrap_or_default() };
        self.add_edges(&mut routes, to, smallvec![leaf]);
        routes
    }

    /// The routes of the lanes for which `condition` held, together with those of the others.
    pub(super) fn fork(&mut self, condition: Value, [a, b]: [Routes; 2], meeting: Meeting) -> Routes {
        let root = match (a.root, b.root) {
            (Some(if_true), Some(if_false)) => {
                let fork = self.add_node(Kind::Fork(Fork { condition, sides: [if_true, if_false], meeting }));
                (self.nodes[if_true].parent, self.nodes[if_false].parent) = (Some(fork), Some(fork));
                Some(fork)
            }
            (if_true, if_false) => if_true.or(if_false),
        };
        let (mut large, mut small) = if a.target_count() >= b.target_count() { (a, b) } else { (b, a) };
        for (target, edges) in small.edges.drain() {
            self.add_edges(&mut large, target, edges);
        }
        self.recycle(small);
        Routes { root, ..large }
    }

    /// Keeps the memory of routes without edges, unless there is so much that walking it would be slow.
    pub(super) fn recycle(&mut self, mut routes: Routes) {
        if routes.edges.capacity() < 8 {
            routes.complete.clear();
            self.spare.push(routes);
        }
    }

    /// Ends the routes to `target`, and returns what they bring to each of its `phis`.
    pub(super) fn arrive(
        &mut self,
        f: &mut Function,
        routes: &mut Routes,
        target: Block,
        phis: &[Inst],
    ) -> Vec<Value> {
        if std::mem::take(&mut self.awaited[target]) != 0 {
            routes.complete.pop();
        }
        let edges = routes.edges.remove(&target).unwrap_or_default();
        edges.iter().for_each(|&leaf| self.mark(leaf, Some(leaf)));
        let values = phis.iter().map(|&phi| self.phi_value(f, phi)).collect();
        for leaf in edges {
            self.mark(leaf, None);
            self.cut(routes, leaf);
        }
        values
    }

    fn mark(&mut self, leaf: Node, mark: Option<Node>) {
        if let Kind::Edge { from, .. } = self.nodes[leaf].kind {
            self.leaves[from] = mark;
        }
    }

    fn fork_at(&mut self, node: Node) -> &mut Fork {
        let Kind::Fork(fork) = &mut self.nodes[node].kind else { unreachable!("a parent is a fork") };
        fork
    }

    /// Removes `leaf`, whose sibling takes the place of their parent.
    fn cut(&mut self, routes: &mut Routes, leaf: Node) {
        let Some(parent) = self.nodes[leaf].parent else { return routes.root = None };
        let [a, b] = self.fork_at(parent).sides;
        let (sibling, above) = (if a == leaf { b } else { a }, self.nodes[parent].parent);
        self.nodes[sibling].parent = above;
        // The parent's selector serves as well, and has less far to be carried.
        self.nodes[sibling].selector = self.nodes[parent].selector.or(self.nodes[sibling].selector);
        match above {
            Some(above) => {
                let sides = &mut self.fork_at(above).sides;
                sides[usize::from(sides[1] == parent)] = sibling;
            }
            None => routes.root = Some(sibling),
        }
    }

    /// Carries facts from some leaves to the root. `merge` gets those that reach a fork.
    fn fold<T: Copy>(
        &mut self,
        mut facts: SmallVec<[(Node, T); 2]>,
        mut merge: impl FnMut(Fork, [Option<T>; 2]) -> T,
    ) -> T {
        let mut forks = BTreeMap::<Node, [Option<T>; 2]>::new();
        loop {
            for (node, fact) in facts.drain(..) {
                let Some(parent) = self.nodes[node].parent else { return fact };
                forks.entry(parent).or_default()[usize::from(self.fork_at(parent).sides[1] == node)] =
                    Some(fact);
            }
            let (node, sides) = forks.pop_first().expect("there is a fact until the root has it");
            facts.push((node, merge(*self.fork_at(node), sides)));
        }
    }

    /// What the marked edges bring to `phi`.
    fn phi_value(&mut self, f: &mut Function, phi: Inst) -> Value {
        let inputs: SmallVec<[(Node, Value); 2]> = (f.phi_inputs(phi))
            .filter_map(|(pred, value)| Some((self.leaves[pred]?, f.resolve(value))))
            .filter(|&(_, value)| !f.is_undef(value))
            .collect();
        match inputs.first() {
            None => f.undef(f.ty(f.result(phi))),
            Some(&(_, first)) if inputs.iter().all(|&(_, value)| value == first) => first,
            Some(_) => self.fold(inputs, |fork, sides| match sides {
                [Some(a), Some(b)] => fork.choose(f, [a, b]),
                [a, b] => a.or(b).expect("one side has a value"),
            }),
        }
    }

    /// Whether a lane is bound for `target`. A compare, if it takes one, goes to `b`.
    pub(super) fn condition(&mut self, b: &mut Builder, routes: &Routes, target: Block) -> Condition {
        if let Some(root) = routes.root.filter(|_| routes.target_count() > MAX_BOOLEAN_TARGETS) {
            let selector = self.selector(b.f, root);
            return Condition {
                value: b.icmp_imm(IntCond::Eq, selector, self.ranks[target].into()),
                is_negated: false,
            };
        }
        let edges = routes.edges[&target].iter().map(|&leaf| (leaf, Truth::Known(true))).collect();
        let truth = self.fold(edges, |fork, sides| {
            fork.decide(b.f, sides.map(|side| side.unwrap_or(Truth::Known(false))))
        });
        match truth {
            Truth::Known(truth) => Condition { value: b.f.bool(truth), is_negated: false },
            Truth::Tested(condition) => condition,
        }
    }

    fn selector(&mut self, f: &mut Function, root: Node) -> Value {
        let mut pending = vec![root];
        loop {
            if let Some(selector) = self.nodes[root].selector {
                return selector;
            }
            let node = pending.pop().expect("the root is pending until it has a selector");
            self.nodes[node].selector = match self.nodes[node].kind {
                Kind::Edge { to, .. } => Some(f.int(Type::I32, self.ranks[to].into())),
                Kind::Fork(fork) => match fork.sides.map(|side| self.nodes[side].selector) {
                    [Some(a), Some(b)] => Some(fork.choose(f, [a, b])),
                    [a, _] => {
                        pending.extend([node, fork.sides[usize::from(a.is_some())]]);
                        None
                    }
                },
            };
        }
    }
}

impl Fork {
    /// A builder for the last code that the lanes of one side run before the two meet.
    fn end_of_side<'f>(&self, f: &'f mut Function, side: usize) -> Builder<'f> {
        let block = match self.meeting {
            Meeting::Select(block) => block,
            Meeting::Join { preds, .. } => preds[side],
        };
        Builder::new(f, f.before_terminators(block), f.last_loc(block))
    }

    /// The value that is `a` for the lanes of the true side and `b` for the others.
    fn choose(&self, f: &mut Function, [a, b]: [Value; 2]) -> Value {
        match self.meeting {
            _ if a == b => a,
            Meeting::Select(_) => self.end_of_side(f, 0).select(self.condition, a, b),
            Meeting::Join { join, preds } => {
                let ty = f.ty(a);
                Builder::new(f, f.start_of(join), f.last_loc(preds[0]))
                    .phi(ty, &[(preds[0], a), (preds[1], b)])
            }
        }
    }

    /// As [`Self::choose`], for truths. Two constants need no phi: the fork's condition tells.
    fn decide(&self, f: &mut Function, sides: [Truth; 2]) -> Truth {
        let is_negated = match sides {
            [Truth::Known(a), Truth::Known(b)] if a == b => return Truth::Known(a),
            [Truth::Known(_), Truth::Known(is_negated)] => {
                return Truth::Tested(Condition { value: self.condition, is_negated });
            }
            [Truth::Tested(tested), _] | [_, Truth::Tested(tested)] => tested.is_negated,
        };
        let values = [0, 1].map(|side| match sides[side] {
            Truth::Known(truth) => f.bool(truth != is_negated),
            Truth::Tested(tested) if tested.is_negated == is_negated => tested.value,
            Truth::Tested(tested) => self.end_of_side(f, side).not(tested.value),
        });
        Truth::Tested(Condition { value: self.choose(f, values), is_negated })
    }
}

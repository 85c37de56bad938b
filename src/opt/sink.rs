//! Moves an instruction down to the block that dominates its uses, where that holds no more
//! registers on the way. Its result then lives shorter, and paths that do not need it skip it.
//! Nothing moves into a loop or out of one. A load from local memory, which is quick, moves too, past no write.
//!
//! ```text
//!         %big = icmp ugt %x, 9                br %c, %then, %done
//!         br %c, %then, %done       =>   then: %big = icmp ugt %x, 9
//!   then: use %big                             use %big
//! ```

use cranelift_entity::SecondaryMap;

use super::{cost, edges};
use crate::cfg::{DomTree, LoopForest};
use crate::mir::generic::Effects;
use crate::mir::{Block, Context, Function, Inst, Op, Region, Users, Value};

/// How far up the dominator tree a place is looked for.
const LONGEST_CLIMB: usize = 64;

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    if f.next_block(f.entry()).is_none() || !edges::are_plain(f) {
        return false;
    }
    let (cfg, uses) = (f.cfg(), Uses::new(f));
    let (tree, forest) = (DomTree::new(&cfg), LoopForest::new(&cfg));
    let insts: Vec<Inst> = forest.order().iter().rev().flat_map(|&block| f.insts(block).rev()).collect();
    let tiles = Tiles::new(cx, f, forest.order());
    let mut changed = false;
    for inst in insts {
        let home = f.block_of(inst);
        let Some(lowest) = dominator_of_uses(f, &tree, &uses, inst) else { continue };
        let mut below_home = dominators(&tree, lowest).take_while(|&block| block != home);
        let may_go_anywhere = f.effects(cx, inst).is_empty() && holds_no_more_registers(cx, f, inst);
        let loaded = tiles.loaded[f.result(inst)];
        let suits = |&block: &Block| {
            forest.innermost(block) == forest.innermost(home)
                && (may_go_anywhere || loaded == Some(tiles.starts[block]))
        };
        if (may_go_anywhere || loaded.is_some())
            && let Some(target) = below_home.find(suits)
        {
            f.place(inst, f.after_phis(target));
            changed = true;
        }
    }
    changed
}

/// The values that are loaded from local memory, or computed from such alone. Time counts the writes in block order.
struct Tiles {
    loaded: SecondaryMap<Value, Option<u32>>,
    starts: SecondaryMap<Block, u32>,
}

impl Tiles {
    fn new(cx: &Context, f: &Function, order: &[Block]) -> Self {
        let (mut loaded, mut starts, mut time) =
            (SecondaryMap::<Value, Option<u32>>::new(), f.block_table(), 0);
        let is_local =
            |pointer| f.ty(pointer).addr_space().is_some_and(|it| cx.platform.region(it) == Region::Local);
        for &block in order {
            starts[block] = time;
            for inst in f.insts(block) {
                match (f.op(inst), f.args(inst)) {
                    _ if f.effects(cx, inst).contains(Effects::WRITES) => time += 1,
                    (Op::Load(access), &[pointer]) if is_local(pointer) && !access.is_atomic() => {
                        loaded[f.result(inst)] = Some(time);
                    }
                    (op, args)
                        if op != Op::Phi && f.defs(inst).len() == 1 && f.effects(cx, inst).is_empty() =>
                    {
                        let times =
                            args.iter().filter(|&&arg| f.as_const(arg).is_none()).map(|&arg| loaded[arg]);
                        if let Some(earliest) = times.min().flatten() {
                            loaded[f.result(inst)] = Some(earliest);
                        }
                    }
                    _ => {}
                }
            }
        }
        Self { loaded, starts }
    }
}

struct Uses {
    users: Users,
    /// Each input of a phi and the block that it comes from, sorted, since a phi may have thousands.
    on_edges: Vec<(Value, Block)>,
}

impl Uses {
    fn new(f: &Function) -> Self {
        let inputs = f.blocks().flat_map(|block| f.phis(block)).flat_map(|phi| f.phi_inputs(phi));
        let mut on_edges: Vec<_> = inputs.map(|(pred, input)| (input, pred)).collect();
        on_edges.sort_unstable();
        Self { users: Users::new(f), on_edges }
    }

    /// The blocks that need `value` now.
    fn blocks(&self, f: &Function, value: Value) -> impl Iterator<Item = Block> {
        let plain = self.users.of(value).iter().filter(|&&user| !f.is_phi(user));
        let from_first = &self.on_edges[self.on_edges.partition_point(|edge| edge.0 < value)..];
        let preds = from_first.iter().take_while(move |edge| edge.0 == value).map(|edge| edge.1);
        plain.map(|&user| f.block_of(user)).chain(preds)
    }
}

fn dominators(tree: &DomTree<Block>, block: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(Some(block), |&block| tree.idom(block)).take(LONGEST_CLIMB)
}

/// The lowest block, other than its own, that dominates every use of the one result of `inst`.
fn dominator_of_uses(f: &Function, tree: &DomTree<Block>, uses: &Uses, inst: Inst) -> Option<Block> {
    let (&[value], false) = (f.defs(inst), matches!(f.op(inst), Op::Phi | Op::Alloca { .. })) else {
        return None;
    };
    let home = f.block_of(inst);
    let mut lowest: Option<Block> = None;
    let include = |block: Block| {
        lowest = dominators(tree, lowest.unwrap_or(block))
            .find(|&above| tree.dominates(above, block))
            .filter(|&above| above != home && tree.is_reachable(above));
        lowest.is_some()
    };
    let is_below = uses.blocks(f, value).all(include);
    lowest.filter(|_| is_below)
}

fn holds_no_more_registers(cx: &Context, f: &Function, inst: Inst) -> bool {
    let operands = f.args(inst).iter().filter(|&&arg| f.def_inst(arg).is_some());
    operands.map(|&arg| cost::registers(cx, f.ty(arg))).sum::<u32>()
        <= cost::registers(cx, f.ty(f.result(inst)))
}

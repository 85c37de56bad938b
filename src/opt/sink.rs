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
use cranelift_entity::packed_option::PackedOption;

use super::{cost, edges};
use crate::cfg::DomTree;
use crate::mir::generic::Effects;
use crate::mir::{Block, Context, Function, Inst, Op, Region, Value};

/// How far up the dominator tree a place is looked for.
const LONGEST_CLIMB: usize = 64;

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    if f.next_block(f.entry()).is_none() || !edges::are_plain(f) {
        return false;
    }
    let cfg = f.cfg();
    let (tree, forest) = (cfg.dominators(), cfg.loops());
    let tiles = Tiles::new(cx, f, forest.order());
    let mut uses = Uses { tree: &tree, lowest: f.value_table() };
    for (pred, input) in f.blocks().flat_map(|block| f.phis(block)).flat_map(|phi| f.phi_inputs(phi)) {
        uses.add(f, input, pred);
    }
    let mut changed = false;
    // Users come first, so that each has its place when its operands look for theirs.
    for &home in forest.order().iter().rev() {
        let mut next = f.last_inst(home);
        while let Some(inst) = next.filter(|&inst| !f.is_phi(inst)) {
            next = f.prev_inst(inst);
            let target = uses.dominator(f, inst).and_then(|lowest| {
                let may_go_anywhere = f.effects(cx, inst).is_empty() && holds_no_more_registers(cx, f, inst);
                let loaded = tiles.loaded[f.result(inst)];
                (may_go_anywhere || loaded.is_some()).then_some(())?;
                dominators(&tree, lowest).take_while(|&block| block != home).find(|&block| {
                    forest.innermost(block) == forest.innermost(home)
                        && (may_go_anywhere || loaded == Some(tiles.starts[block]))
                })
            });
            if let Some(target) = target {
                f.place(inst, f.after_phis(target));
                changed = true;
            }
            f.args(inst).iter().for_each(|&arg| uses.add(f, arg, target.unwrap_or(home)));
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
        let loads_tile = |inst: Inst| matches!(f.op(inst), Op::Load(_)) && is_local(f.args(inst)[0]);
        if !f.all_insts().any(loads_tile) {
            return Self { loaded, starts };
        }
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
                        let times = args.iter().filter(|&&arg| !f.is_const(arg)).map(|&arg| loaded[arg]);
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

struct Uses<'t> {
    tree: &'t DomTree<Block>,
    /// For each value, the lowest block that dominates the uses so far.
    lowest: SecondaryMap<Value, PackedOption<Block>>,
}

impl Uses<'_> {
    #[inline]
    fn add(&mut self, f: &Function, value: Value, block: Block) {
        let Some(home) = f.def_block(value) else { return };
        self.lowest[value] = match self.lowest[value].expand() {
            _ if block == home || !self.tree.is_reachable(block) => home,
            Some(lowest) if lowest == home => home,
            Some(lowest) => {
                dominators(self.tree, lowest).find(|&it| self.tree.dominates(it, block)).unwrap_or(home)
            }
            None => block,
        }
        .into();
    }

    /// The lowest block, other than its own, that dominates every use of the one result of `inst`.
    fn dominator(&self, f: &Function, inst: Inst) -> Option<Block> {
        let (&[value], false) = (f.defs(inst), matches!(f.op(inst), Op::Alloca { .. })) else { return None };
        self.lowest[value].expand().filter(|&lowest| lowest != f.block_of(inst))
    }
}

fn dominators(tree: &DomTree<Block>, block: Block) -> impl Iterator<Item = Block> {
    std::iter::successors(Some(block), |&block| tree.idom(block)).take(LONGEST_CLIMB)
}

fn holds_no_more_registers(cx: &Context, f: &Function, inst: Inst) -> bool {
    let operands = f.args(inst).iter().filter(|&&arg| f.def_inst(arg).is_some());
    operands.map(|&arg| cost::registers(cx, f.ty(arg))).sum::<u32>()
        <= cost::registers(cx, f.ty(f.result(inst)))
}

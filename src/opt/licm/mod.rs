//! Loop-invariant code motion.
//!
//! First sinks into a loop's exits what only they use, then hoists before the loop what every
//! iteration computes alike. A read moves only if the loop writes nothing that it reads. A
//! convergent operation never moves. Irreducible loops are left alone.
//!
//! ```text
//!                                                %k = mul %a, %b
//!   loop: %k = mul %a, %b                  loop: ...
//!         %last = shl %i, 2         =>           br %more, %loop, %exit
//!         br %more, %loop, %exit           exit: %last = shl %i, 2
//!   exit: ret %last                              ret %last
//! ```

mod funclets;
mod hoist;
mod sink;

use std::cell::OnceCell;
use std::sync::Arc;

use cranelift_entity::SecondaryMap;

use super::analysis::{Aliases, Footprint};
use crate::cfg::{DomTree, Loop, LoopForest};
use crate::mir::generic::Effects;
use crate::mir::{Block, Cfg, Context, Function, Inst, Op, Users};

/// How many writes of a loop are told apart. With more, it may write anything.
const MOST_WRITES: usize = 128;

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    let Some(mut loops) = Loops::new(cx, f) else { return false };
    let users = Users::new(f);
    let has_split = sink::split_exits(&loops, f, &users);
    if has_split {
        loops = Loops::new(cx, f).expect("splitting an edge keeps every loop");
    }
    has_split | sink::run(&loops, f, &users) | hoist::run(loops, f)
}

/// A function's loops and what they do.
struct Loops<'a> {
    cx: &'a Context,
    cfg: Cfg,
    tree: Arc<DomTree<Block>>,
    forest: Arc<LoopForest<Block>>,
    aliases: Aliases<'a>,
    summaries: SecondaryMap<Loop, OnceCell<Summary>>,
}

#[derive(Clone)]
struct Summary {
    /// None if there are too many.
    writes: Option<Vec<Footprint>>,
    /// The blocks that end an iteration, by leaving the loop or by going round it.
    ends: Vec<Block>,
    /// Whether an iteration can end in the middle of a block.
    may_stop: bool,
}

impl<'a> Loops<'a> {
    fn new(cx: &'a Context, f: &Function) -> Option<Self> {
        let cfg = f.cfg();
        let forest = Some(cfg.loops()).filter(|forest| forest.loops().next().is_some())?;
        let mut summaries = SecondaryMap::new();
        summaries.resize(forest.loops().count());
        Some(Self { cx, tree: cfg.dominators(), cfg, forest, aliases: Aliases::new(cx, f), summaries })
    }

    fn summary(&self, f: &Function, of: Loop) -> &Summary {
        self.summaries[of].get_or_init(|| {
            let blocks = self.forest.nodes(of).iter().copied();
            let insts = blocks.clone().flat_map(|block| f.insts(block));
            let writes = insts
                .clone()
                .map(|inst| self.aliases.writes(f, inst))
                .filter(|&write| write != Footprint::Nothing);
            let is_end =
                |&succ: &Block| !self.forest.contains(of, succ) || self.forest.header(of) == Some(succ);
            let stops = |inst| !f.is_terminator(inst) && f.effects(self.cx, inst).contains(Effects::CONTROL);
            Summary {
                writes: Some(writes.take(MOST_WRITES + 1).collect::<Vec<_>>())
                    .filter(|all| all.len() <= MOST_WRITES),
                ends: blocks.filter(|&block| self.cfg.succs(block).iter().any(is_end)).collect(),
                may_stop: insts.clone().any(stops),
            }
        })
    }

    /// Whether `inst` does no more than compute a result from its operands and from memory that
    /// the loop leaves alone.
    fn may_move(&self, f: &Function, of: Loop, inst: Inst) -> bool {
        match (f.op(inst), f.effects(self.cx, inst)) {
            (Op::Phi | Op::Alloca { .. }, _) => false,
            (Op::Load(access), _) if access.is_atomic() => false,
            (_, Effects::READS) => match self.aliases.reads(f, inst) {
                Footprint::Nothing => true,
                read => self
                    .summary(f, of)
                    .writes
                    .as_ref()
                    .is_some_and(|all| !all.iter().any(|write| write.may_overlap(read))),
            },
            (_, effects) => effects.is_empty(),
        }
    }

    /// The innermost loop around `block`, if it has one entry.
    fn natural_loop(&self, block: Block) -> Option<Loop> {
        self.forest.innermost(block).filter(|&of| self.forest.header(of).is_some())
    }
}

/// Whether a block can be put on the edge from `pred` to `succ`.
fn may_split(f: &Function, pred: Block, succ: Block) -> bool {
    let is_computed = f.last_inst(pred).is_some_and(|last| f.op(last) == Op::IndirectBr);
    !is_computed && funclets::pad_of(f, succ).is_none()
}

//! Marks the loads that see memory as it was when the kernel started. Such a load may go through
//! the scalar cache, which does not notice stores.
//!
//! A load qualifies if no write that may touch its object can run before it, in any lane. What other
//! waves write before a barrier, this one's code has before that barrier too. Any other way to wait
//! for a write needs an atomic or volatile read and an acquire, so that pair spoils all loads after it.
//!
//! ```text
//!   %a = load %in                 ; marked
//!   store %a, %out
//!   %b = load (ptradd %in, 4)     ; marked only if %in or %out is noalias
//! ```

use super::analysis::{Aliases, Footprint, Location, Object};
use crate::mir::generic::Effects;
use crate::mir::{Context, Flags, Function, Inst, Op, Region};

/// A set of objects in global memory.
#[derive(Clone, Copy, Default)]
struct Written {
    /// The `noalias` parameters, by index modulo 64.
    unique_params: u64,
    /// Any other parameter or variable.
    others: bool,
}

impl Written {
    const ALL: Self = Self { unique_params: u64::MAX, others: true };

    fn of(location: Location) -> Self {
        match location.object {
            _ if !location.region.may_overlap(Region::Global) => Self::default(),
            Object::Stack { .. } => Self::default(),
            Object::Param { index, is_unique: true } => {
                Self { unique_params: 1 << (index % 64), others: false }
            }
            Object::Param { .. } | Object::Variable(_) => Self { unique_params: 0, others: true },
            Object::Unknown => Self::ALL,
        }
    }

    fn union(self, other: Self) -> Self {
        Self { unique_params: self.unique_params | other.unique_params, others: self.others | other.others }
    }

    fn meets(self, other: Self) -> bool {
        self.unique_params & other.unique_params != 0 || self.others && other.others
    }
}

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let (cfg, aliases) = (f.cfg(), Aliases::new(cx, f));
    let forest = cfg.loops();
    let acquires = f.has_notable(|inst| match f.op(inst) {
        Op::Load(access) | Op::AtomicRmw(_, access) => access.ordering.acquires(),
        Op::CmpXchg { access, on_failure } => access.ordering.acquires() || on_failure.acquires(),
        Op::Fence(ordering, _) => ordering.acquires(),
        _ => false,
    });
    let writes = |f: &Function, inst| written_by(cx, f, &aliases, inst, acquires);
    let outermost = |block| std::iter::successors(forest.innermost(block), |&of| forest.parent(of)).last();

    let mut at_end = f.block_table::<Written>();
    let (mut rest, mut insts, mut changed) = (forest.order(), Vec::with_capacity(f.inst_count()), false);
    // Within a loop, everything can run before everything else.
    while let Some(&first) = rest.first() {
        let blocks;
        (blocks, rest) = rest.split_at(outermost(first).map_or(1, |of| forest.nodes(of).len()));
        insts.clear();
        for &block in blocks {
            insts.extend(f.insts(block).filter(|&inst| !f.effects(cx, inst).is_empty()));
        }
        let at_start = if cx.is_kernel(f.symbol) { Written::default() } else { Written::ALL };
        let mut written = blocks
            .iter()
            .flat_map(|&block| cfg.preds(block))
            .fold(at_start, |all, &pred| all.union(at_end[pred]));
        if forest.innermost(first).is_some() {
            written = insts.iter().fold(written, |all, &inst| all.union(writes(f, inst)));
        }
        for &inst in &insts {
            if is_unclobbered(cx, f, &aliases, inst, written) && !f.flags(inst).contains(Flags::NOCLOBBER) {
                f.set_flags(inst, f.flags(inst) | Flags::NOCLOBBER);
                changed = true;
            }
            written = written.union(writes(f, inst));
        }
        blocks.iter().for_each(|&block| at_end[block] = written);
    }
    changed
}

fn is_unclobbered(cx: &Context, f: &Function, aliases: &Aliases, inst: Inst, written: Written) -> bool {
    matches!(f.op(inst), Op::Load(access) if !access.is_atomic())
        && f.effects(cx, inst) == Effects::READS
        && match aliases.reads(f, inst) {
            Footprint::Nothing => true,
            Footprint::Only(location) => {
                location.region == Region::Global && !written.meets(Written::of(location))
            }
            Footprint::Anything => false,
        }
}

fn written_by(cx: &Context, f: &Function, aliases: &Aliases, inst: Inst, acquires: bool) -> Written {
    if !f.effects(cx, inst).contains(Effects::WRITES) {
        return Written::default();
    }
    match (f.op(inst), aliases.accessed(f, inst)) {
        (Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. }, _) if acquires => Written::ALL,
        (Op::Load(_) | Op::Fence(..), _) => Written::default(),
        (_, Some(location)) => Written::of(location),
        (Op::Intrinsic(it), _) if it.row().behaviour.only_keeps_order => Written::default(),
        _ => match aliases.writes(f, inst) {
            Footprint::Only(location) => Written::of(location),
            _ => Written::ALL,
        },
    }
}

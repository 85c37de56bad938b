//! Dead store elimination.
//!
//! Removes a write whose bytes are written again, on every path, before anything can read them, and
//! a write to an alloca that nothing reads. Volatile and atomic writes stay, and whatever lets
//! another thread look counts as a read.
//!
//! ```text
//!   store 0, %p
//!   store %x, %q        =>     store %x, %q
//!   store %y, %p               store %y, %p
//! ```

use cranelift_entity::SecondaryMap;

use super::analysis::{Aliases, Footprint, Location, Object};
use crate::ids::IdSet;
use crate::mir::generic::Effects;
use crate::mir::{Block, Context, Flags, Function, Inst, Op, Value};

/// How many later writes are remembered.
const MOST_REMEMBERED: usize = 32;

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    let (cfg, aliases) = (f.cfg(), Aliases::new(cx, f));
    let mut read_allocas = IdSet::<Value>::new();
    if f.insts(f.entry()).any(|inst| matches!(f.op(inst), Op::Alloca { .. })) {
        read_allocas.extend(f.all_insts().filter_map(|inst| match aliases.source(f, inst)?.object {
            Object::Stack { alloca, .. } => Some(alloca),
            _ => None,
        }));
    }
    let is_never_read = |location: Location| {
        matches!(location.object, Object::Stack { alloca, is_hidden: true }
            if f.def_block(alloca) == Some(f.entry()) && !read_allocas.contains(alloca))
    };

    // What is overwritten after the start of each block. A back edge finds nothing here yet, which
    // also keeps addresses from different iterations apart.
    let mut overwritten_from = SecondaryMap::<Block, Vec<Location>>::new();
    let mut dead = Vec::new();
    for block in cfg.post_order() {
        let succs = cfg.succs(block);
        let mut overwritten = succs.first().map_or(Vec::new(), |&first| overwritten_from[first].clone());
        overwritten
            .retain(|location| succs[1..].iter().all(|&succ| overwritten_from[succ].contains(location)));
        for inst in
            f.insts(block).rev().filter(|&inst| !matches!(f.op(inst), Op::Br | Op::BrCond | Op::Switch))
        {
            let effects = f.effects(cx, inst);
            if let Some(written) = plain_write(f, &aliases, inst) {
                if is_never_read(written)
                    || overwritten.iter().any(|later| later.position_of(written).is_some())
                {
                    dead.push(inst);
                    continue;
                }
                overwritten.insert(0, written);
                overwritten.truncate(MOST_REMEMBERED);
            }
            if !effects.is_empty() && !overwritten.is_empty() {
                let is_watched = effects.intersects(Effects::CONTROL | Effects::CONVERGENT);
                let seen = [
                    aliases.reads(f, inst),
                    if is_watched { Footprint::Anything } else { Footprint::Nothing },
                ];
                overwritten
                    .retain(|&location| !seen.iter().any(|read| read.may_overlap(Footprint::Only(location))));
            }
        }
        overwritten_from[block] = overwritten;
    }
    dead.iter().for_each(|&inst| f.remove_inst(inst));
    !dead.is_empty()
}

/// What `inst` writes, if it may be removed.
fn plain_write(f: &Function, aliases: &Aliases, inst: Inst) -> Option<Location> {
    let is_plain = match f.op(inst) {
        Op::Store(access) => !access.is_atomic(),
        op => matches!(op, Op::MemCpy { .. } | Op::MemMove { .. } | Op::MemSet { .. }),
    };
    match (is_plain && !f.flags(inst).contains(Flags::VOLATILE)).then(|| aliases.writes(f, inst))? {
        Footprint::Only(location) => Some(location),
        _ => None,
    }
}

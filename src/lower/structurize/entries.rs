//! Gives each loop one entry.
//!
//! Every edge into an entry of an irreducible loop, from outside or inside, is led to a new header
//! instead. That takes over the entries' phis, and goes on to the entry that a selector names.
//!
//! ```text
//! a: br p, x, y          a: br p, h, h'     h: s = phi(0 from a and y, 1 from h' and x)
//! x: br y          →     x: br h               br s == 0, x, y
//! y: br q, x, z          y: br q, h, z
//! ```
//!
//! Definitions still dominate their uses, as each entry could be reached from outside before.

use crate::cfg::LoopForest;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Block, Builder, Cfg, Function, Inst, Position, Type};

/// Returns the edges and the loops of the result.
pub(super) fn make_reducible(f: &mut Function) -> (Cfg, LoopForest<Block>) {
    let cfg = f.cfg();
    let loops = LoopForest::new(&cfg);
    let mut irreducible =
        loops.loops().map(|of| loops.entries(of)).filter(|entries| entries.len() > 1).peekable();
    if irreducible.peek().is_none() {
        drop(irreducible);
        return (cfg, loops);
    }
    irreducible.for_each(|entries| add_header(f, &cfg, entries));
    let cfg = f.cfg();
    let loops = LoopForest::new(&cfg);
    (cfg, loops)
}

/// The phis of the header get no input where the input does not matter.
fn add_header(f: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let (header, loc) = (f.append_block(), f.last_loc(entries[0]));
    let mut selector_inputs = Vec::new();
    for (index, &entry) in entries.iter().enumerate() {
        for &pred in cfg.preds(entry) {
            // A phi cannot tell two edges from one block apart.
            let is_taken = f.successors(pred).any(|succ| succ == header);
            let pred = if is_taken { f.split_edge(pred, entry) } else { pred };
            f.retarget(pred, entry, header);
            selector_inputs.push((pred, f.int(Type::I32, index as i64)));
        }
        for phi in f.phis(entry).collect::<Vec<Inst>>() {
            f.place(phi, Position::End(header));
        }
    }
    let mut b = Builder::new(f, Position::End(header), loc);
    let selector = b.phi(Type::I32, &selector_inputs);

    // A balanced tree of compares: each block here chooses among a range of the entries.
    let mut pending = vec![(header, 0..entries.len())];
    while let Some((block, range)) = pending.pop() {
        let middle = range.start.midpoint(range.end);
        let [if_true, if_false] = [range.start..middle, middle..range.end].map(|half| {
            if half.len() == 1 {
                return entries[half.start];
            }
            let test = b.f.append_block();
            pending.push((test, half));
            test
        });
        b.position = Position::End(block);
        let condition = b.icmp_imm(IntCond::Ult, selector, middle as i64);
        b.branch_on(Branch { condition, if_true, if_false });
    }
}

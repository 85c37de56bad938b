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

use super::dispatch::finish_hub;
use crate::mir::{Block, Cfg, Function, Inst, Position};

pub(super) fn make_reducible(f: &mut Function) {
    let cfg = f.cfg();
    let loops = cfg.loops();
    for entries in loops.loops().map(|of| loops.entries(of)).filter(|entries| entries.len() > 1) {
        add_header(f, &cfg, entries);
    }
}

/// The phis of the header get no input where the input does not matter.
fn add_header(f: &mut Function, cfg: &Cfg, entries: &[Block]) {
    let (header, loc) = (f.append_block(), f.last_loc(entries[0]));
    let mut choices = Vec::new();
    for (index, &entry) in entries.iter().enumerate() {
        for &pred in cfg.preds(entry) {
            // A phi cannot tell two edges from one block apart.
            let is_taken = f.successors(pred).any(|succ| succ == header);
            let pred = if is_taken { f.split_edge(pred, entry) } else { pred };
            f.retarget(pred, entry, header);
            choices.push((pred, index));
        }
        for phi in f.phis(entry).collect::<Vec<Inst>>() {
            f.place(phi, Position::End(header));
        }
    }
    finish_hub(f, header, loc, &choices, entries);
}

//! Simplifies control flow.
//!
//! Folds branches whose outcome is known, joins straight lines of blocks, erases blocks that only
//! jump, and replaces branches around a few cheap instructions by selects. It never moves or copies
//! a convergent operation. Functions with exceptions or computed jumps are left alone.
//!
//! ```text
//!         br %c, %then, %join
//!   then: %y = add %x, 1                          %y = add %x, 1
//!         br %join                         =>     %z = select %c, %y, %x
//!   join: %z = phi [%y, %then], [%x, ...]
//! ```

mod speculate;
mod stores;
mod terminator;
mod thread;

use super::{edges, fold};
use crate::ids::IdSet;
use crate::mir::{Block, Cfg, Context, Function};

/// Each round flattens one more level of nesting.
const MOST_ROUNDS: usize = 8;
/// Redirecting one case takes time for all of them.
const WIDEST_REDIRECTED_SWITCH: usize = 256;

pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    if f.next_block(f.entry()).is_none() || !edges::are_plain(f) {
        return false;
    }
    let mut changed = f.remove_unreachable_blocks();
    for _ in 0..MOST_ROUNDS {
        let mut cfg = f.cfg();
        let threaded = thread::run(f, &mut cfg);
        if threaded {
            fold::run(cx, f);
            cfg = f.cfg();
        }
        if !(Simplifier { cx, f, cfg, may_have_stranded: false }.round() | threaded) {
            break;
        }
        changed = true;
    }
    changed
}

struct Simplifier<'a> {
    cx: &'a Context,
    f: &'a mut Function,
    /// Kept up to date.
    cfg: Cfg,
    /// Whether an edge was cut that may have been the last way to some blocks.
    may_have_stranded: bool,
}

impl Simplifier<'_> {
    fn round(&mut self) -> bool {
        // Edges are cut apart from the rest, which must not meet the cycles of unreachable code.
        let mut changed = false;
        for block in self.f.blocks().collect::<Vec<Block>>() {
            changed |= self.simplify_terminator(block);
        }
        if self.may_have_stranded && self.f.remove_unreachable_blocks() {
            self.cfg = self.f.cfg();
        }
        let mut passed = IdSet::new();
        for block in self.cfg.reverse_post_order().to_vec() {
            // Without its header, a loop could become one with a loop inside it, and lanes that leave
            // the inner one early would no longer wait for the others.
            let is_header = self.cfg.preds(block).iter().any(|&pred| !passed.contains(pred));
            passed.insert(block);
            while self.f.has_block(block)
                && (self.absorb_successor(block)
                    || self.merge_final_stores(block)
                    || self.convert_to_selects(block)
                    || self.combine_conditions(block)
                    || !is_header && self.bypass(block))
            {
                changed = true;
            }
        }
        self.f.resolve_aliases();
        changed
    }

    fn refresh_edges(&mut self, block: Block) {
        self.cfg.set_succs(block, self.f.successors(block));
    }

    fn delete(&mut self, block: Block) {
        self.cfg.set_succs(block, []);
        self.f.remove_block(block);
    }

    /// Erases a block that only jumps.
    fn bypass(&mut self, block: Block) -> bool {
        self.cfg.preds(block).iter().all(|&pred| self.cfg.succs(pred).len() <= WIDEST_REDIRECTED_SWITCH)
            && self.f.erase_block(block, &mut self.cfg)
    }

    /// Appends to `block` the block that only it leads to, and to nothing else.
    fn absorb_successor(&mut self, block: Block) -> bool {
        let &[succ] = self.cfg.succs(block) else { return false };
        if self.cfg.preds(succ).len() > 1 || succ == block {
            return false;
        }
        edges::reopen(self.f, block);
        while let Some(phi) = self.f.first_inst(succ).filter(|&inst| self.f.is_phi(inst)) {
            self.f.replace_value(self.f.result(phi), self.f.args(phi)[0]);
            self.f.remove_inst(phi);
        }
        self.f.move_rest(self.f.first_inst(succ).expect("a block has a terminator"), block);
        self.cfg.succs(succ).iter().for_each(|&next| self.f.rename_phi_pred(next, succ, block));
        self.delete(succ);
        self.refresh_edges(block);
        true
    }
}

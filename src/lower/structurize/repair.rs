//! Makes each definition dominate its uses again, and closes loops.
//!
//! A value that is used after the arm or the loop that defines it is carried out, one level at a
//! time: by `phi(value, undef)` at a join, and by a phi with one input at a loop's exit.

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use smallvec::SmallVec;

use crate::lower::structure::{Branch, Entry, Structure};
use crate::mir::{Block, Builder, Cfg, Function, Inst, Value};

/// An arm or a loop.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Region(u32);
entity_impl!(Region);

/// The edge by which a region is left.
#[derive(Clone, Copy)]
struct WayOut {
    from: Block,
    to: Block,
}

/// Visits the blocks in order. A value is out of reach once its region has ended.
struct Carrier {
    cfg: Cfg,
    /// Known once a region has ended.
    ways_out: PrimaryMap<Region, Option<WayOut>>,
    innermost: SecondaryMap<Block, Option<Region>>,
    /// The outermost phi that carries each value so far.
    carried: SecondaryMap<Value, Option<Value>>,
}

pub(super) fn carry_values_outward(f: &mut Function, structure: &Structure) {
    let mut carrier = Carrier {
        cfg: f.cfg(),
        ways_out: PrimaryMap::with_capacity(f.block_count()),
        innermost: f.block_table(),
        carried: f.value_table(),
    };
    let mut open: Vec<Region> = Vec::new();
    let mut starts_arm = false;
    for block in f.blocks().collect::<Vec<Block>>() {
        if starts_arm || matches!(structure.entry_kind(block), Entry::LoopHeader { .. }) {
            open.push(carrier.ways_out.push(None));
        }
        carrier.innermost[block] = open.last().copied();
        carrier.repair_block(f, block);

        let way_out = match (structure.branch(block), carrier.cfg.succs(block)) {
            (Branch::Latch { exit, .. }, _) => Some(exit),
            (Branch::Jump, &[to]) if matches!(structure.entry_kind(to), Entry::Join { .. }) => Some(to),
            _ => None,
        };
        if let Some(to) = way_out {
            carrier.ways_out[open.pop().expect("a region ends after it starts")] =
                Some(WayOut { from: block, to });
        }
        starts_arm = matches!(structure.branch(block), Branch::If { .. })
            || way_out.is_some_and(|to| f.next_block(block) != Some(to));
    }
}

impl Carrier {
    /// Repairs the operands that are read in `block`, as those of its successors' phis are.
    fn repair_block(&mut self, f: &mut Function, block: Block) {
        let mut next = f.insts(block).find(|&inst| !f.is_phi(inst));
        while let Some(inst) = next {
            if f.args(inst).iter().any(|&arg| self.way_out(f, arg).is_some()) {
                (0..f.args(inst).len()).for_each(|index| self.repair_operand(f, inst, index));
            }
            next = f.next_inst(inst);
        }
        for at in 0..self.cfg.succs(block).len() {
            let mut next = f.first_inst(self.cfg.succs(block)[at]);
            while let Some(phi) = next.filter(|&inst| f.is_phi(inst)) {
                let index = f.targets(phi).iter().position(|&pred| pred == block);
                self.repair_operand(f, phi, index.expect("a phi names each predecessor"));
                next = f.next_inst(phi);
            }
        }
    }

    fn way_out(&self, f: &Function, value: Value) -> Option<WayOut> {
        self.ways_out[self.innermost[f.def_block(value)?]?]
    }

    fn repair_operand(&mut self, f: &mut Function, inst: Inst, index: usize) {
        let original = f.args(inst)[index];
        let mut value = self.carried[original].unwrap_or(original);
        while let Some(WayOut { from, to }) = self.way_out(f, value) {
            let ty = f.ty(value);
            let inputs: SmallVec<[(Block, Value); 2]> = (self.cfg.preds(to).iter())
                .map(|&pred| (pred, if pred == from { value } else { f.undef(ty) }))
                .collect();
            let loc = f.def_inst(value).map_or(f.last_loc(from), |def| f.loc(def));
            value = Builder::new(f, f.start_of(to), loc).phi(ty, &inputs);
            self.carried[original] = Some(value);
        }
        if value != original {
            f.equal_args_mut(inst)[index] = value;
        }
    }
}

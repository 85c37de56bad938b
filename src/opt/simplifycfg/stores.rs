//! Makes one store of those that end every path into a block. What is left of the paths is then
//! often cheap enough for a select.

use smallvec::SmallVec;

use super::Simplifier;
use crate::mir::{Block, Builder, Flags, Inst, Op};

/// How many instructions without effects may follow a store, and how many paths may meet.
const LONGEST_TAIL: usize = 8;
const MOST_PATHS: usize = 8;

impl Simplifier<'_> {
    pub(super) fn merge_final_stores(&mut self, join: Block) -> bool {
        let (f, preds) = (&*self.f, self.cfg.preds(join));
        if preds.len() < 2 {
            return false;
        }
        let stores = preds.iter().map(|&pred| self.final_store(pred)).take(MOST_PATHS);
        let Some(stores) = stores.collect::<Option<SmallVec<[Inst; 2]>>>() else { return false };
        let shape = |store| {
            let [value, address] = f.first_args(store);
            (f.op(store), f.flags(store), f.ty(value), f.resolve(address))
        };
        if stores.len() < preds.len() || stores.iter().any(|&store| shape(store) != shape(stores[0])) {
            return false;
        }
        let ty = f.ty(f.args(stores[0])[0]);
        if ty.scalar().is_none() {
            return false;
        }
        let inputs: SmallVec<[_; 2]> =
            stores.iter().map(|&store| (f.block_of(store), f.args(store)[0])).collect();
        let (start, loc) = (f.after_phis(join), f.loc(stores[0]));
        let value = Builder::new(self.f, start, loc).phi(ty, &inputs);
        stores.iter().for_each(|&store| self.f.remove_inst(store));
        self.f.args_mut(stores[0])[0] = value;
        self.f.place(stores[0], start);
        true
    }

    /// A plain store after which `block` does nothing but compute and jump.
    fn final_store(&self, block: Block) -> Option<Inst> {
        let f = &*self.f;
        let mut tail = f.insts(block).rev().skip(1).take(LONGEST_TAIL);
        let last = tail.find(|&inst| !f.effects(self.cx, inst).is_empty())?;
        let is_plain = matches!(f.op(last), Op::Store(access) if !access.is_atomic());
        (is_plain && self.cfg.succs(block).len() == 1 && !f.flags(last).contains(Flags::VOLATILE))
            .then_some(last)
    }
}

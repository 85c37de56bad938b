//! Finds instructions of the kinds that are few, without a walk through all.
//!
//! Many passes only have work where there is a call, an `alloca` or a certain intrinsic, and most functions give them none.

use super::Function;
use crate::mir::{Inst, InstSet};

impl<I: InstSet> Function<I> {
    /// Whether an instruction `is_wanted`. Only those that are [notable](InstSet::is_notable) may be.
    pub(crate) fn has_notable(&self, is_wanted: impl Fn(Inst) -> bool) -> bool {
        self.wanted_notable(&is_wanted).next().is_some()
    }

    /// The same instructions, in layout order.
    pub(crate) fn find_notable(&self, is_wanted: impl Fn(Inst) -> bool) -> Vec<Inst> {
        let mut wanted = self.wanted_notable(&is_wanted);
        match (wanted.next(), wanted.next()) {
            (only, None) => Vec::from_iter(only),
            _ => self.all_insts().filter(|&inst| I::is_notable(self.op(inst)) && is_wanted(inst)).collect(),
        }
    }

    /// In no particular order, and some perhaps twice.
    pub(crate) fn notable(&self) -> impl Iterator<Item = Inst> {
        self.notable.iter().copied().filter(|&inst| self.is_placed(inst))
    }

    fn wanted_notable(&self, is_wanted: &impl Fn(Inst) -> bool) -> impl Iterator<Item = Inst> {
        debug_assert!(self.all_insts().all(|inst| I::is_notable(self.op(inst)) || !is_wanted(inst)));
        self.notable().filter(|&inst| is_wanted(inst))
    }
}

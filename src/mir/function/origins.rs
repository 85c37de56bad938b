//! What tells a person where code comes from, beyond each instruction's own location.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Function;
use crate::mir::{Block, Inst, InstSet, Loc};

impl<I: InstSet> Function<I> {
    /// Takes note that `kept` now also does the work of `other`.
    pub(crate) fn absorb_loc(&mut self, kept: Inst, other: Inst) {
        let locs: SmallVec<[Loc; 2]> = self.locs(other).filter(|&loc| loc != self.loc(kept)).collect();
        if kept != other && !locs.is_empty() {
            self.absorbed.entry(kept).or_default().extend(locs);
        }
    }

    /// Its own location, and those that it has absorbed.
    pub(crate) fn locs(&self, inst: Inst) -> impl Iterator<Item = Loc> {
        std::iter::once(self.loc(inst)).chain(self.absorbed.get(&inst).into_iter().flatten().copied())
    }

    /// For code that was selected from `source`: an instruction has absorbed what those of its location had.
    pub(crate) fn inherit_absorbed_locs<S: InstSet>(&mut self, source: &Function<S>) {
        /// One line may have been copied, and each copy merged with other lines.
        const MOST: usize = 16;
        let mut by_loc = FxHashMap::<Loc, SmallVec<[Loc; 2]>>::default();
        for (&inst, locs) in &source.absorbed {
            let all = by_loc.entry(source.loc(inst)).or_default();
            all.extend_from_slice(locs);
            all.sort_unstable();
            all.dedup();
            all.truncate(MOST);
        }
        if !by_loc.is_empty() {
            self.absorbed.reserve(by_loc.len());
            let inherited =
                self.insts.ids().filter_map(|inst| Some((inst, by_loc.get(&self.insts[inst].loc)?.clone())));
            self.absorbed.extend(inherited);
        }
    }

    /// Appends a block that has the name and the number of one in `source`.
    pub(crate) fn append_block_like<S: InstSet>(&mut self, source: &Function<S>, original: Block) -> Block {
        let block = self.append_block();
        self.blocks[block].number = source.block_number(original);
        self.next_block_number = source.next_block_number;
        if let Some(name) = source.block_name(original) {
            self.set_block_name(block, name);
        }
        block
    }

    pub(crate) fn block_number(&self, block: Block) -> u32 {
        self.blocks[block].number
    }

    /// What comments and reports call it.
    pub(crate) fn block_title(&self, block: Block) -> String {
        match self.block_name(block) {
            Some(name) => format!("%{name}"),
            None if block == self.entry() => "entry".to_owned(),
            None => format!("bb.{}", self.block_number(block)),
        }
    }
}

//! Which registers of finished code hold a value that may yet be read.
//!
//! The edges are the wave's. So a register that only an arm of an `if` writes also counts on the way around that arm.

use cranelift_entity::SecondaryMap;

use super::{Flow, Listing};
use crate::amdgpu::isa::{Reg, Span};
use crate::mir::Block;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Set([u64; Reg::COUNT / 64]);

impl Set {
    const FIRST_VECTOR_WORD: usize = Reg::vgpr(0).number() as usize / 64;

    /// Leaves out the registers that no allocator hands out.
    fn put(&mut self, span: Span, is_live: bool) {
        let is_counted = |&reg: &Reg| reg.is_vgpr() || reg <= Reg::VCC_HI;
        for reg in (span.start..span.end.min(Span::ALL.end)).map(Reg::from_number).filter(is_counted) {
            let (word, bit) = (&mut self.0[usize::from(reg.number()) / 64], reg.number() % 64);
            *word = *word & !(1 << bit) | u64::from(is_live) << bit;
        }
    }

    /// Scalar, and vector.
    fn counts(&self) -> [u32; 2] {
        let (scalar, vector) = self.0.split_at(Self::FIRST_VECTOR_WORD);
        [scalar, vector].map(|words| words.iter().map(|word| word.count_ones()).sum())
    }

    fn contains(&self, reg: Reg) -> bool {
        self.0[usize::from(reg.number()) / 64] >> (reg.number() % 64) & 1 == 1
    }

    /// From after an item to before it.
    fn step_back(&mut self, listing: &Listing, index: usize) {
        let Some(inst) = listing.instruction(index) else { return };
        inst.writes(listing.subtarget.wave).for_each(|span| self.put(span, false));
        inst.reads(listing.subtarget.wave).for_each(|span| self.put(span, true));
    }
}

pub(crate) struct LiveRegisters {
    /// After each item: how many scalar ones, and how many vector ones.
    pub(crate) counts: Vec<[u32; 2]>,
    /// For each of the two, the first item with the highest count, and what is live after it.
    peaks: [(usize, Set); 2],
}

impl LiveRegisters {
    pub(crate) fn of(listing: &Listing, flow: &Flow) -> Self {
        // A block's effect is told by what it makes of the empty set and of the full one.
        let mut effects = SecondaryMap::<Block, [Set; 2]>::new();
        for (block, range) in &flow.blocks {
            effects[block] = [Set::default(), Set([u64::MAX; _])];
            for index in range.clone().rev() {
                effects[block].iter_mut().for_each(|set| set.step_back(listing, index));
            }
        }
        let mut at_ends = SecondaryMap::<Block, Set>::new();
        let mut pending = flow.graph.reverse_post_order().to_vec();
        while let Some(block) = pending.pop() {
            let ([read, kept], at_end) = (effects[block], at_ends[block]);
            for &pred in flow.graph.preds(block) {
                let old = at_ends[pred];
                at_ends[pred] = Set(std::array::from_fn(|word| {
                    old.0[word] | read.0[word] | at_end.0[word] & kept.0[word]
                }));
                pending.extend((at_ends[pred] != old).then_some(pred));
            }
        }

        let mut live = Self { counts: vec![[0; 2]; listing.items.len()], peaks: Default::default() };
        for (block, range) in flow.blocks.iter().rev() {
            let mut set = at_ends[block];
            for index in range.clone().rev() {
                live.counts[index] = set.counts();
                for (bank, peak) in live.peaks.iter_mut().enumerate() {
                    if live.counts[index][bank] >= peak.1.counts()[bank] && listing.starts_instruction(index)
                    {
                        *peak = (index, set);
                    }
                }
                set.step_back(listing, index);
            }
        }
        live
    }

    /// The item after which most are live, and for each of those registers the last item up to there that writes it.
    pub(crate) fn peak(&self, listing: &Listing, is_vector: bool) -> (usize, Vec<Option<usize>>) {
        let (peak, set) = self.peaks[usize::from(is_vector)];
        let mut writers = [None; Reg::COUNT];
        for index in (0..listing.items.len()).take(peak + 1) {
            for span in listing.instruction(index).iter().flat_map(|inst| inst.writes(listing.subtarget.wave))
            {
                writers
                    .iter_mut()
                    .take(span.end.into())
                    .skip(span.start.into())
                    .for_each(|it| *it = Some(index));
            }
        }
        let live = (0..Span::ALL.end)
            .map(Reg::from_number)
            .filter(|&reg| set.contains(reg) && reg.is_vgpr() == is_vector);
        (peak, live.map(|reg| writers[usize::from(reg.number())]).collect())
    }
}

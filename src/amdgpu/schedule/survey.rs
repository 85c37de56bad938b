//! Cuts a function into the stretches whose instructions may change places.

use std::ops::Range;

use super::order::Effects;
use super::region::Counts;
use crate::amdgpu::isa::{Flags, Subtarget};
use crate::amdgpu::liveness::{Point, Spans};
use crate::amdgpu::machine::Function;
use crate::mir::{Block, Inst};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Survey {
    pub(super) spans: Spans,
    /// After each point.
    pub(crate) pressure: Vec<Counts>,
}

pub(super) struct Stretch {
    pub(super) block: Block,
    /// Where its first instruction is.
    pub(super) start: Point,
    pub(super) insts: Vec<Inst>,
    pub(super) bundles: Vec<Bundle>,
}

/// Instructions that move as one: one alone, or all from a write of SCC to its last read.
pub(super) struct Bundle {
    pub(super) insts: Range<usize>,
    pub(super) effects: Effects,
}

impl Survey {
    pub(super) fn new(f: &Function) -> Self {
        let spans = Spans::of(f);
        Self { pressure: spans.pressure(f), spans }
    }

    /// The one that an earlier pass has left in [`Info::survey`](crate::amdgpu::machine::Info::survey), or a new one.
    pub(crate) fn take(f: &mut Function) -> Self {
        let kept = f.info.survey.take();
        debug_assert!(kept.as_ref().is_none_or(|kept| **kept == Self::new(f)));
        kept.map_or_else(|| Self::new(f), |kept| *kept)
    }

    /// Before each of its instructions.
    pub(super) fn pressure_in(&self, stretch: &Stretch) -> &[Counts] {
        &self.pressure[stretch.start as usize - 1..][..stretch.insts.len()]
    }

    /// Those that have more than two bundles.
    pub(super) fn stretches(&self, f: &Function, subtarget: Subtarget) -> Vec<Stretch> {
        let (mut stretches, mut insts, mut pieces) =
            (Vec::with_capacity(f.block_count()), Vec::with_capacity(f.inst_count()), Vec::with_capacity(64));
        for block in f.blocks() {
            insts.clear();
            f.insts(block).filter(|&inst| !f.is_phi(inst)).for_each(|inst| insts.push(inst));
            if insts.len() <= 2 {
                continue;
            }
            cut(f, &insts, subtarget, &mut pieces);
            for pieces in pieces.split(|(_, effects)| effects.is_none()).filter(|pieces| pieces.len() > 2) {
                let (first, end) = (pieces[0].0.start, pieces[pieces.len() - 1].0.end);
                let bundle = |(insts, effects): &Piece| Bundle {
                    insts: insts.start - first..insts.end - first,
                    effects: effects.unwrap_or_default(),
                };
                stretches.push(Stretch {
                    block,
                    start: self.spans.blocks[block].start + 1 + first as Point,
                    insts: insts[first..end].to_vec(),
                    bundles: pieces.iter().map(bundle).collect(),
                });
            }
        }
        stretches
    }
}

/// A bundle or, without effects, what nothing may cross.
type Piece = (Range<usize>, Option<Effects>);

fn cut(f: &Function, insts: &[Inst], subtarget: Subtarget, pieces: &mut Vec<Piece>) {
    pieces.clear();
    pieces.reserve(insts.len());
    let mut needs_scc = false;
    for (index, &inst) in insts.iter().enumerate().rev() {
        let own = Effects::of(f, inst, subtarget.chip.generation);
        match pieces.last_mut().filter(|_| needs_scc) {
            Some((insts, effects)) => {
                insts.start = index;
                *effects = effects.zip(own).map(|(later, own)| later.union(own));
            }
            None => pieces.push((index..index + 1, own)),
        }
        let flags = f.op(inst).flags();
        needs_scc = flags.contains(Flags::READS_SCC) || needs_scc && !flags.contains(Flags::WRITES_SCC);
    }
    pieces.reverse();
}

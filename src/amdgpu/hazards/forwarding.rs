//! In wave64, a VALU may get stale lanes if it reads two fresh results and EXEC changed between them.
//!
//! ```text
//! v_mov_b32 v0, …
//! s_mov_b64 exec, …        with at most two more VALU instructions between the moves
//! v_mov_b32 v1, …
//! v_add_f32 v2, v0, v1     and at most four before this one
//! ```

use super::{Hazard, Remedy, Rigour, drains_valu};
use crate::amdgpu::dataflow::{State, unite};
use crate::amdgpu::isa::{DepCtr, Features, Instruction, Reg, Span, Subtarget, WaveSize};

/// The most VALU instructions between the two results, and after the second.
const BETWEEN: u8 = 2;
const AFTER: u8 = 4;

/// How far the pattern has got since a result was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Stage {
    Written,
    ExecChanged,
    Paired(Span),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Match {
    first: Span,
    stage: Stage,
    /// How many more VALU instructions may come before the next one of the pattern.
    slack: u8,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Forwarding {
    rigour: Rigour,
    /// Sorted.
    matches: Vec<Match>,
}

impl Forwarding {
    pub(super) fn new(subtarget: Subtarget, rigour: Rigour) -> Option<Self> {
        (subtarget.has(Features::PARTIAL_FORWARDING_HAZARD) && subtarget.wave == WaveSize::Wave64)
            .then(|| Self { rigour, matches: Vec::new() })
    }

    pub(super) fn find(&self, inst: &Instruction) -> Option<Hazard> {
        let reads = |regs: Span, but: Span| {
            let mut sources = inst.srcs.iter().filter_map(|src| src.span()).chain(inst.kept_result());
            sources.any(|src| src.overlaps(regs) && !src.overlaps(but))
        };
        let nothing = Span { start: 0, end: 0 };
        // llc pairs only the freshest source with an older one.
        let has_fresher = |pair: &Match| {
            let is_fresher =
                |it: &Match| it.stage == Stage::Written && BETWEEN - it.slack < AFTER - pair.slack;
            self.rigour == Rigour::Proven
                && self.matches.iter().any(|it| is_fresher(it) && reads(it.first, nothing))
        };
        let is_hit = |it: &Match| match it.stage {
            Stage::Paired(second) => reads(it.first, second) && reads(second, nothing) && !has_fresher(it),
            _ => false,
        };
        self.any().filter(|_| inst.opcode.info().format.is_valu() && self.matches.iter().any(is_hit))
    }

    /// The hazard that some instructions would meet.
    pub(super) fn any(&self) -> Option<Hazard> {
        (!self.matches.is_empty()).then_some(Hazard {
            name: "a VALU reads results from before and after a change of EXEC",
            remedy: Remedy::Await(DepCtr::VALU_RESULTS),
        })
    }

    pub(super) fn advance(&mut self, inst: &Instruction) {
        let mut new = Vec::new();
        if drains_valu(inst) {
            self.matches.clear();
        } else if inst.opcode.info().format.is_valu() {
            let result = inst.defs[0].span().filter(|regs| regs.is_vector());
            let is_overwritten = |regs: Span| result.is_some_and(|result| result.overlaps(regs));
            new.extend(result.map(|first| Match { first, stage: Stage::Written, slack: BETWEEN }));
            for old in self.matches.drain(..).filter(|old| !is_overwritten(old.first)) {
                match (old.stage, result) {
                    (Stage::Paired(second), _) if is_overwritten(second) => continue,
                    (Stage::ExecChanged, Some(second)) => {
                        new.push(Match { stage: Stage::Paired(second), slack: AFTER, ..old })
                    }
                    _ => {}
                }
                new.extend(old.slack.checked_sub(1).map(|slack| Match { slack, ..old }));
            }
        } else if inst.writes(WaveSize::Wave64).any(|regs| regs.overlaps(Span::new(Reg::EXEC_LO, 2))) {
            for old in self.matches.iter_mut().filter(|old| old.stage == Stage::Written) {
                old.stage = Stage::ExecChanged;
            }
        }
        unite(&mut self.matches, &new);
    }
}

impl State for Forwarding {
    fn merge(&mut self, other: &Self) -> bool {
        unite(&mut self.matches, &other.matches)
    }
}

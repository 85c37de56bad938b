//! Which loads a wait is for, and which hazard a remedy keeps off.

use crate::amdgpu::dataflow::{self, State};
use crate::amdgpu::hazards::{Hazards, Rigour};
use crate::amdgpu::isa::{Instruction, Opcode, Span, Subtarget};
use crate::amdgpu::object::{Item, Topic};
use crate::amdgpu::pairing::partner;
use crate::amdgpu::waits::Scoreboard;

const MOST_LOADS_NAMED: usize = 2;

/// The scoreboard, and the item that loads each of its pending registers.
#[derive(Clone)]
struct InFlight {
    board: Scoreboard,
    loads: Vec<(Span, usize)>,
}

impl State for InFlight {
    fn merge(&mut self, other: &Self) -> bool {
        let known = self.loads.len();
        for &load in &other.loads {
            if self.loads.iter().all(|old| old.0 != load.0) {
                self.loads.push(load);
            }
        }
        self.board.merge(&other.board) | (self.loads.len() > known)
    }
}

pub(in crate::amdgpu) struct Stalls<'a> {
    pub(in crate::amdgpu) items: &'a [Item],
    pub(in crate::amdgpu) subtarget: Subtarget,
    /// Whether the item of this index is only there to hold another back.
    pub(in crate::amdgpu) is_added: &'a dyn Fn(usize) -> bool,
    /// What a person would call its line.
    pub(in crate::amdgpu) place: &'a dyn Fn(usize) -> Option<String>,
}

impl Stalls<'_> {
    /// By the index of the item.
    pub(in crate::amdgpu) fn reasons(&self) -> Vec<Option<(Topic, String)>> {
        let mut reasons = vec![None; self.items.len()];
        for (index, loads) in self.awaited_loads() {
            reasons[index] = Some((Topic::Wait, self.describe_wait(&loads)));
        }
        for (index, hazard) in self.hazards() {
            reasons[index] = Some((Topic::Hazard, format!("hazard: {hazard}")));
        }
        reasons
    }

    /// The instruction that the added item at `index` holds back, or both halves of a pair.
    fn held_back(&self, index: usize) -> Vec<Instruction> {
        /// More than any wait or remedy takes.
        const REACH: usize = 32;
        let is_held =
            |&later: &usize| !(self.is_added)(later) && !matches!(self.items[later], Item::Label(_));
        let Some(next) = (index..self.items.len()).take(REACH).find(is_held) else { return Vec::new() };
        match self.items[next] {
            Item::Instruction(first) => {
                [first].into_iter().chain(partner(self.items, next).copied()).collect()
            }
            Item::Branch(opcode, _) => vec![Instruction::new(opcode, &[], &[])],
            _ => Vec::new(),
        }
    }

    /// For each wait, the loads that it lets finish: only those that the next instruction needs, if it needs any.
    fn awaited_loads(&self) -> Vec<(usize, Vec<usize>)> {
        let (generation, wave) = (self.subtarget.chip.generation, self.subtarget.wave);
        let initial =
            InFlight { board: Scoreboard::new(self.subtarget, Rigour::Cautious), loads: Vec::new() };
        dataflow::solve(self.items, initial, |InFlight { board, loads }, index, inst, waits| {
            if let Some(wait) = inst.wait(generation) {
                board.apply(wait);
                let mut finished: Vec<_> = loads.extract_if(.., |load| !board.is_pending(load.0)).collect();
                let next = self.held_back(index);
                let touched = next.iter().flat_map(|next| next.reads(wave).chain(next.writes(wave)));
                let is_needed = |load: &(Span, usize)| touched.clone().any(|regs| regs.overlaps(load.0));
                if finished.iter().any(is_needed) {
                    finished.retain(is_needed);
                }
                waits.push((index, finished.into_iter().map(|load| load.1).collect()));
            }
            board.issue(inst);
            if let Some(regs) = inst.defs[0].span().filter(|_| !inst.counted_as().is_empty()) {
                loads.retain(|load| load.0 != regs);
                loads.push((regs, index));
            }
        })
    }

    fn describe_wait(&self, loads: &[usize]) -> String {
        let describe = |&index: &usize| {
            let Item::Instruction(load) = self.items[index] else { return None };
            let place = (self.place)(index).map(|place| format!(", {place}")).unwrap_or_default();
            Some(format!("{} ({}{place})", load.defs[0], load.opcode.mnemonic(self.subtarget.chip)))
        };
        let mut named: Vec<String> = loads.iter().take(MOST_LOADS_NAMED).filter_map(describe).collect();
        named.extend((loads.len() > named.len()).then(|| format!("{} more", loads.len() - named.len())));
        if named.is_empty() {
            return "wait for earlier memory accesses, to keep their order".to_owned();
        }
        format!("wait for {}", named.join(" and "))
    }

    fn hazards(&self) -> Vec<(usize, &'static str)> {
        use Opcode::*;
        dataflow::solve(
            self.items,
            Hazards::new(self.subtarget, Rigour::Cautious),
            |hazards, index, inst, found| {
                if (self.is_added)(index)
                    && matches!(inst.opcode, S_NOP | V_NOP | V_MOV_B32 | S_WAITCNT_DEPCTR)
                {
                    found.extend(
                        self.held_back(index).iter().find_map(|next| Some((index, hazards.missed(next)?))),
                    );
                }
                hazards.advance(inst);
            },
        )
    }
}

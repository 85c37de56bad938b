//! The barriers of a work-group: the one for all its waves and, on gfx12, those that waves join by number.

use super::Result;
use super::code::unsupported;
use super::state::State;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Instruction, Operand};

#[rustfmt::skip]
pub(super) const OPCODES: &[Opcode] = &[
    S_BARRIER, S_BARRIER_SIGNAL, S_BARRIER_SIGNAL_ISFIRST, S_BARRIER_WAIT, S_BARRIER_INIT, S_BARRIER_JOIN,
    S_BARRIER_LEAVE, S_GET_BARRIER_STATE,
];

/// The barrier of all waves has the number -1. It stands at zero here, where no named one does.
const WORK_GROUP: usize = 0;
const NAMED: usize = 16;

#[derive(Clone, Copy, Default)]
struct Barrier {
    members: u64,
    signals: u64,
    /// How often all members have signalled.
    rounds: u64,
}

#[derive(Clone)]
pub(super) struct Barriers([Barrier; 1 + NAMED]);

/// What one wave has to do with them.
#[derive(Clone, Copy, Default)]
pub(super) struct Membership {
    pub(super) arrivals: u64,
    joined: Option<usize>,
    /// The rounds that it has waited for, or is waiting for: of the work-group's barrier, and of the one joined.
    awaited: [u64; 2],
}

impl Barriers {
    pub(super) fn new(waves: usize) -> Self {
        let mut barriers = [Barrier::default(); _];
        barriers[WORK_GROUP].members = waves as u64;
        Self(barriers)
    }

    pub(super) fn hold_back(&self, wave: &Membership) -> bool {
        self.0[WORK_GROUP].rounds < wave.awaited[0]
            || wave.joined.is_some_and(|it| self.0[it].rounds < wave.awaited[1])
    }

    /// How often any barrier has had all its signals.
    pub(super) fn rounds(&self) -> u64 {
        self.0.iter().map(|barrier| barrier.rounds).sum()
    }

    pub(super) fn run(&mut self, inst: &Instruction, wave: &mut Membership, state: &mut State) -> Result {
        let operand = state.scalar(inst.srcs[0]);
        let (number, members) = match inst.srcs[0] {
            Operand::Off => (WORK_GROUP, 0),
            Operand::Imm(_) if operand as i16 == -1 => (WORK_GROUP, 0),
            Operand::Imm(1..) => (operand as usize, 0),
            Operand::Reg { .. } if operand & 31 != 0 => (operand as usize & 31, operand >> 16 & 127),
            _ => return Err(unsupported()),
        };
        let barrier = self.0.get_mut(number).ok_or_else(unsupported)?;
        match inst.opcode {
            S_BARRIER_INIT => (barrier.members, barrier.signals) = (members, 0),
            S_BARRIER_JOIN => (wave.joined, wave.awaited[1]) = (Some(number), barrier.rounds),
            S_GET_BARRIER_STATE => {
                state.set_scalar(inst.defs[0], 1 | barrier.members << 4 | barrier.signals << 16)
            }
            S_BARRIER_WAIT => wave.awaited[usize::from(number != WORK_GROUP)] += 1,
            S_BARRIER_LEAVE => {
                let Some(joined) = wave.joined.take() else { return Ok(()) };
                self.0[joined].members = self.0[joined].members.saturating_sub(1);
                state.set_scc(self.0[joined].members == 0);
                self.0[joined].finish_round();
            }
            _ => {
                if inst.opcode == S_BARRIER_SIGNAL_ISFIRST {
                    state.set_scc(barrier.signals == 0);
                }
                barrier.members = if members == 0 { barrier.members } else { members };
                barrier.signals += 1;
                barrier.finish_round();
                wave.arrivals += u64::from(number == WORK_GROUP);
                wave.awaited[0] += u64::from(inst.opcode == S_BARRIER);
            }
        }
        Ok(())
    }
}

impl Barrier {
    fn finish_round(&mut self) {
        if self.signals >= self.members.max(1) {
            (self.signals, self.rounds) = (0, self.rounds + 1);
        }
    }
}

//! The timing model: one SIMD, with as many waves as fit, replays what the waves of one work-group have run.
//!
//! In each turn a wave issues at most one instruction, and a pipe takes at most one. The oldest wave that is ready goes
//! first, as the ISA guides say under `s_setprio`. All SIMDs of a compute unit are taken to be as busy as this one, so it gets its share of LDS and the cache.

use std::collections::VecDeque;

use smallvec::SmallVec;

use super::Result;
use super::code::{Action, Code, Op};
use super::profiler::Profiler;
use crate::amdgpu::isa::Opcode::{S_BARRIER, S_BARRIER_WAIT, S_CLAUSE, S_DELAY_ALU, S_NOP};
use crate::amdgpu::isa::{Counter, Features, Generation, Reg, Subtarget, WaveSize};
use crate::amdgpu::machine::{Native, Widths};
use crate::amdgpu::timing::{Pipe, Timing};
use crate::run::{Bottleneck, Speed};

/// The instructions of each wave that are replayed.
pub(super) const LONGEST_TRACE: usize = 1 << 20;
/// How busy a pipe must be, in percent, to count as the limit.
const SATURATED: u64 = 70;

/// The address of each instruction that a wave has run.
pub(super) type Trace = Vec<u64>;

struct Wave<'t> {
    group: usize,
    rest: &'t [u64],
    /// When it can issue again, as far as its next instruction's operands and waits go. None at a barrier.
    turn: Option<u64>,
    /// The address of the instruction that it issued last, and the turn after that.
    last: (u64, u64),
    /// When its own last instruction in each pipe leaves that.
    leaves: [u64; Pipe::ALL.len()],
    pipe: Pipe,
    /// When each register has its value. Those of loads are awaited by their counters.
    results: Vec<u64>,
    /// When the last instructions that each counter counts finish, from the newest back.
    counted: [VecDeque<u64>; Counter::ALL.len()],
}

struct Simd<'t> {
    subtarget: Subtarget,
    waves: Vec<Wave<'t>>,
    /// When each pipe is free, and for how long it has worked.
    free: [u64; Pipe::ALL.len()],
    worked: [u64; Pipe::ALL.len()],
    end: u64,
    /// With the cycles that one turn of one wave adds to the average.
    profiler: Option<(&'t mut Profiler, f64)>,
}

/// `traces` has one for each wave of a work-group, and `occupancy` waves fit a SIMD.
pub(super) fn replay(
    code: &mut Code,
    traces: &[Trace],
    occupancy: u16,
    subtarget: Subtarget,
    profiler: Option<&mut Profiler>,
) -> Result<Speed> {
    let of_each_group = traces.len().div_ceil(subtarget.simds() as usize);
    let groups = (usize::from(occupancy) / of_each_group).max(1);
    let clocks: u64 = if subtarget.chip.generation == Generation::Gfx9 { 4 } else { 1 };
    let profiler = profiler.map(|profiler| (profiler, clocks as f64 / (groups * of_each_group) as f64));
    let (waves, free, worked) = Default::default();
    let mut simd = Simd { subtarget, waves, free, worked, end: 0, profiler };
    for index in 0..groups * of_each_group {
        let trace = &traces[index % traces.len()];
        simd.waves.push(Wave {
            group: index / of_each_group,
            rest: trace,
            turn: Some(0),
            last: (0, 0),
            leaves: Default::default(),
            pipe: Pipe::Scalar,
            results: vec![0; Reg::COUNT],
            counted: Default::default(),
        });
    }
    while let Some((turn, index)) = simd.next() {
        simd.issue(code, index, turn)?;
    }

    let (waves, end) = (simd.waves.len() as u64, simd.end.max(1));
    let busiest = Pipe::ALL.into_iter().max_by_key(|&pipe| simd.worked[pipe as usize]).unwrap_or_default();
    let percent = 100 * simd.worked[busiest as usize].min(end) / end;
    let bottleneck = match busiest {
        _ if percent < SATURATED => Bottleneck::Latency,
        Pipe::Scalar => Bottleneck::ScalarUnit,
        Pipe::Vector => Bottleneck::VectorUnit,
        Pipe::Transcendental => Bottleneck::TranscendentalUnit,
        Pipe::Matrix => Bottleneck::MatrixUnit,
        Pipe::Lds => Bottleneck::Lds,
        Pipe::Memory => Bottleneck::Memory,
    };
    Ok(Speed { cycles: (clocks * end).div_ceil(waves), waves, bottleneck, busy_percent: percent })
}

impl Simd<'_> {
    /// The earliest turn at which a wave can issue, and that wave.
    fn next(&self) -> Option<(u64, usize)> {
        let turn = |(index, wave): (usize, &Wave)| {
            let free = if wave.pipe.has_queue() { 0 } else { self.free[wave.pipe as usize] };
            let ready = wave.turn.filter(|_| !wave.rest.is_empty())?;
            Some((ready.max(free), index))
        };
        self.waves.iter().enumerate().filter_map(turn).min()
    }

    /// For this SIMD. LDS moves 128 bytes in a clock, or 256 on CDNA 4, and the first cache 64 on gfx9 and 128 on RDNA.
    fn timing(&self, op: &Op) -> Timing {
        let (subtarget, inst) = (self.subtarget, &op.inst);
        let [defs, srcs] =
            [&inst.defs[..], &inst.srcs].map(|operands| operands.iter().map(|it| it.regs().count() as u8));
        let widths = Widths::new(&defs.collect::<SmallVec<[u8; 8]>>(), &srcs.collect::<SmallVec<[u8; 8]>>());
        let timing = Timing::of(Native { opcode: inst.opcode, mods: inst.mods, widths }, subtarget);
        let is_gfx9 = subtarget.chip.generation == Generation::Gfx9;
        let halves = if !is_gfx9 && subtarget.wave == WaveSize::Wave64 { 2 } else { 1 };
        let turns = match timing.pipe {
            Pipe::Scalar | Pipe::Matrix => 1,
            Pipe::Vector if inst.opcode.info().matrix().is_some() => 1,
            Pipe::Vector | Pipe::Transcendental => halves,
            Pipe::Lds if subtarget.has(Features::CDNA4) => 1,
            Pipe::Memory if is_gfx9 => 4,
            Pipe::Lds | Pipe::Memory => 2 * halves,
        };
        Timing { busy: timing.busy * turns, ..timing }
    }

    fn issue(&mut self, code: &mut Code, index: usize, turn: u64) -> Result {
        let generation = self.subtarget.chip.generation;
        let (address, rest) = self.waves[index].rest.split_first().expect("it has not ended");
        let op = code.op(*address)?;
        let Timing { pipe, busy, latency } = self.timing(op);
        let length = match op.inst.opcode {
            S_CLAUSE | S_DELAY_ALU => 0,
            S_NOP => op.inst.immediate() % 16 + 1,
            _ if rest.first().is_some_and(|&next| next != address + op.size) => {
                Timing::of_jump(self.subtarget)
            }
            _ => 1,
        };
        let start = turn.max(self.free[pipe as usize]);
        let busy = if matches!(op.action, Action::Nothing | Action::Cache(_) | Action::Wait(_)) {
            0
        } else {
            u64::from(busy)
        };
        self.free[pipe as usize] = start + busy;
        self.worked[pipe as usize] += busy;
        self.end = self.end.max(start + busy).max(turn + length);

        // The turns that other waves take are no cost of this instruction.
        let Wave { turn: ready, last: (_, since), leaves, .. } = self.waves[index];
        let ready = ready.unwrap_or(turn);
        self.charge(*address, leaves[pipe as usize].clamp(ready, turn) + length - since, ready - since);

        let (wave, finish) = (&mut self.waves[index], start + u64::from(latency));
        (wave.last, wave.leaves[pipe as usize]) = ((*address, turn + length), start + busy);
        for counter in op.inst.counted_as().iter().map(|kind| kind.on(generation)) {
            let queue = &mut wave.counted[counter as usize];
            queue.push_front(finish.max(queue.front().copied().unwrap_or_default()));
            queue.truncate(u8::MAX.into());
        }
        if op.events.is_empty() {
            op.writes.iter().for_each(|&(reg, _)| wave.results[usize::from(reg.number())] = finish);
        }
        let is_barrier = matches!(op.inst.opcode, S_BARRIER | S_BARRIER_WAIT);
        wave.rest = rest;
        wave.turn = None;
        if is_barrier || rest.is_empty() {
            self.release(code, self.waves[index].group, turn + Timing::of_jump(self.subtarget))
        } else {
            self.prepare(code, index, turn + length)
        }
    }

    fn charge(&mut self, address: u64, turns: u64, stalled: u64) {
        if let Some((profiler, cycles)) = &mut self.profiler {
            let cost = profiler.cost(address);
            cost.cycles += turns as f64 * *cycles;
            cost.stall_cycles += stalled as f64 * *cycles;
        }
    }

    /// Lets the waves of a work-group go on, if all are at the barrier or have ended.
    fn release(&mut self, code: &mut Code, group: usize, turn: u64) -> Result {
        let members: Vec<usize> =
            (0..self.waves.len()).filter(|&index| self.waves[index].group == group).collect();
        if members.iter().all(|&index| self.waves[index].turn.is_none()) {
            for index in members {
                let Wave { last: (barrier, since), rest, .. } = self.waves[index];
                if !rest.is_empty() {
                    let turn = turn.max(since);
                    self.charge(barrier, turn - since, turn - since);
                    self.waves[index].last.1 = turn;
                    self.prepare(code, index, turn)?;
                }
            }
        }
        Ok(())
    }

    /// Finds when the next instruction of a wave can issue, from `turn` on.
    fn prepare(&mut self, code: &mut Code, index: usize, mut turn: u64) -> Result {
        let Some(&address) = self.waves[index].rest.first() else { return Ok(()) };
        let op = code.op(address)?;
        let (pipe, wave) = (self.timing(op).pipe, &mut self.waves[index]);
        for &(reg, _) in &op.reads {
            turn = turn.max(wave.results[usize::from(reg.number())]);
        }
        if let Action::Wait(wait) = op.action {
            for (counter, limit) in wait.limits() {
                turn =
                    turn.max(wave.counted[counter as usize].get(limit.into()).copied().unwrap_or_default());
            }
        }
        (wave.turn, wave.pipe) = (Some(turn), pipe);
        Ok(())
    }
}

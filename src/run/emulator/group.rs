//! Runs work-groups one after another, and the waves of each in turn.

use super::access::{self, Places};
use super::alu::{self, Alu};
use super::barriers::{Barriers, Membership};
use super::code::{Action, Code};
use super::dispatch::Dispatch;
use super::history::{Histories, History};
use super::host_calls::HostCalls;
use super::lds_loads::LdsLoads;
use super::memory::Memory;
use super::profiler::Profiler;
use super::races::{Race, Races};
use super::scoreboard::Scoreboard;
use super::simd::{self, Trace};
use super::state::Mode;
use super::worlds::Worlds;
use super::{JUNK, Result, image, lanes, scalar};
use crate::amdgpu::hazards::{Hazards, Rigour};
use crate::amdgpu::isa::Opcode::{S_BARRIER, S_BARRIER_SIGNAL, S_BARRIER_SIGNAL_ISFIRST, S_BARRIER_WAIT};
use crate::run::{Error, ErrorKind, Launch, Step, Summary};

/// How many instructions a wave runs before the next has a turn, so that one can spin on a lock.
const TURN: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Running,
    /// Until its next turn.
    Asleep,
    AtBarrier,
    Ended,
}

struct Wave {
    group: [u32; 3],
    index: usize,
    status: Status,
    membership: Membership,
    /// The address of the instruction that it began last.
    current: u64,
    worlds: Worlds,
    scoreboard: Scoreboard,
    /// As its last turn left them.
    hazards: Hazards,
    /// Only in the work-group that is timed.
    trace: Option<Trace>,
}

pub(super) struct Machine<'a, 'memory, 'launch> {
    code: &'a mut Code,
    memory: Memory<'memory>,
    dispatch: &'a Dispatch<'a>,
    launch: Launch<'launch>,
    host: Option<HostCalls>,
    alu: Alu,
    barriers: Barriers,
    histories: Histories,
    places: Places,
    races: Option<Races>,
    profiler: Option<Profiler>,
    summary: Summary,
}

impl<'a, 'memory, 'launch> Machine<'a, 'memory, 'launch> {
    pub(super) fn new(
        code: &'a mut Code,
        mut memory: Memory<'memory>,
        dispatch: &'a Dispatch<'a>,
        launch: Launch<'launch>,
        host: Option<HostCalls>,
    ) -> Self {
        let summary = Summary { lanes: dispatch.subtarget.wave.lanes().into(), ..Summary::default() };
        memory.stores = launch.detects_races.then(Vec::new);
        Self {
            races: launch.detects_races.then(|| Races::new(dispatch.subtarget)),
            profiler: launch.profile.is_some().then(|| Profiler::new(dispatch.subtarget)),
            code,
            memory,
            dispatch,
            launch,
            host,
            alu: Alu::new(),
            barriers: Barriers::new(0),
            histories: Histories::default(),
            places: Places::default(),
            summary,
        }
    }

    pub(super) fn run(mut self) -> Result<Summary> {
        self.dispatch.group_ids().try_for_each(|id| self.run_group(id))?;
        if let (Some(profile), Some(profiler)) = (self.launch.profile, self.profiler) {
            *profile = profiler.finish(self.code);
        }
        Ok(self.summary)
    }

    fn run_group(&mut self, group: [u32; 3]) -> Result {
        self.memory.lds = vec![JUNK; self.dispatch.lds_bytes as usize];
        let mut waves: Vec<Wave> = (self.dispatch.waves(group).into_iter().enumerate())
            .map(|(index, first)| Wave {
                group,
                index,
                status: Status::Running,
                membership: Membership::default(),
                current: first.pc,
                worlds: Worlds { first, second: None },
                scoreboard: Scoreboard::new(),
                hazards: Hazards::new(self.dispatch.subtarget, Rigour::Proven),
                trace: (self.launch.is_timed && self.summary.waves == 0).then(Trace::new),
            })
            .collect();
        (self.barriers, self.memory.lds_loads) = (Barriers::new(waves.len()), LdsLoads::default());
        if let Some(races) = &mut self.races {
            races.start_group(group, waves.len());
        }
        loop {
            for wave in &mut waves {
                self.take_turn(wave).map_err(|error| self.locate(error, wave))?;
            }
            let is_released = |wave: &&mut Wave| {
                wave.status == Status::AtBarrier && !self.barriers.hold_back(&wave.membership)
            };
            for wave in waves.iter_mut().filter(is_released) {
                wave.status = Status::Running;
                if let Some(races) = &mut self.races {
                    races.order.pass_barrier(wave.index);
                }
            }
            let find = |status| waves.iter().find(|wave| wave.status == status);
            match (find(Status::Running), find(Status::AtBarrier)) {
                (Some(_), _) => {}
                (None, None) => break,
                (None, Some(waiting)) => {
                    let laggard = waves.iter().min_by_key(|wave| wave.membership.arrivals).unwrap_or(waiting);
                    let does = if laggard.status == Status::Ended { "ended" } else { "waits" };
                    let problem = format!("wave {} {does} without reaching this barrier", laggard.index);
                    return Err(self.locate(ErrorKind::Barrier.because(problem), waiting));
                }
            }
        }
        self.summary.waves += waves.len() as u64;
        self.summary.stall_cycles += waves.iter().map(|wave| wave.scoreboard.stall_cycles).sum::<u64>();
        if let Some(traces) = waves.into_iter().map(|wave| wave.trace).collect::<Option<Vec<Trace>>>() {
            let (occupancy, subtarget) = (self.dispatch.occupancy(), self.dispatch.subtarget);
            self.summary.speed =
                Some(simd::replay(self.code, &traces, occupancy, subtarget, self.profiler.as_mut())?);
        }
        Ok(())
    }

    fn locate(&self, error: Error, wave: &Wave) -> Error {
        error.at(format!("at {}", self.describe(wave.current, (wave.group, wave.index))))
    }

    fn describe(&self, pc: u64, (group, wave): ([u32; 3], usize)) -> String {
        format!("{} in work-group {group:?}, wave {wave}", self.code.describe(pc))
    }

    fn report(&mut self, race: &Race) -> Error {
        let (place, kind) = (self.memory.describe(race.place), race.earlier_kind());
        let earlier = self.describe(race.earlier, race.wave);
        ErrorKind::Race
            .because(format!("a data race on {place}: {race}\n  after the {kind} {earlier}"))
            .in_lane(race.lane)
    }

    fn take_turn(&mut self, wave: &mut Wave) -> Result {
        self.memory.lds_loads.wave = wave.index;
        let mut history = self.histories.resume(&wave.hazards);
        for _ in 0..TURN {
            if wave.status != Status::Running {
                break;
            }
            self.step(wave, &mut history)?;
        }
        wave.hazards = self.histories.hazards(history).clone();
        if wave.status == Status::Asleep {
            wave.status = Status::Running;
        }
        self.host.as_mut().map_or(Ok(()), |host| host.serve(&mut self.memory))
    }

    #[inline]
    fn step(&mut self, wave: &mut Wave, history: &mut History) -> Result {
        let Wave { worlds, scoreboard, .. } = wave;
        let (pc, exec) = (worlds.first.pc, worlds.first.exec());
        wave.current = pc;
        if let Some(trace) = wave.trace.as_mut().filter(|trace| trace.len() < simd::LONGEST_TRACE) {
            trace.push(pc);
        }
        if let Some(observer) = &mut self.launch.trace {
            let (place, instruction) = (&self.code.place(pc), &self.code.assembly(pc));
            let lanes = worlds.first.lanes();
            observer(&Step { group: wave.group, wave: wave.index, lanes, exec, place, instruction });
        }
        if let Some(profiler) = &mut self.profiler {
            profiler.count_run(pc, exec, self.summary.waves == 0 && wave.index == 0);
        }
        if self.summary.instructions == self.launch.step_limit {
            let problem =
                format!("the launch is still running after {} instructions", self.launch.step_limit);
            return Err(ErrorKind::StepLimit.because(problem));
        }
        *history = self.histories.after(*history, pc, self.code)?;
        let op = self.code.op(pc)?;
        self.summary.instructions += 1;
        if op.is_vector {
            self.summary.vector_instructions += 1;
            self.summary.active_lanes += u64::from(exec.count_ones());
        }
        self.dispatch.counts.grant(op.counts)?;
        scoreboard.issue(op, exec)?;

        worlds.first.pc += op.size;
        if let Some(second) = &mut worlds.second {
            second.pc += op.size;
        }
        match &op.action {
            Action::Scalar => worlds.step(|state| scalar::run(&op.inst, state))?,
            Action::Alu(operations) if worlds.first.mode.0 & Mode::INDEXING == 0 => {
                worlds.step(|state| self.alu.run(operations, state))?;
            }
            Action::Alu(_) | Action::Indexed => {
                worlds
                    .step(|state| lanes::move_indexed(&op.inst, state, self.dispatch.counts, scoreboard))?;
            }
            &Action::Matrix(matrix) => worlds.step(|state| alu::multiply(matrix, &op.inst, state))?,
            &Action::Conversion(conversion) => {
                worlds.step(|state| alu::convert(conversion, &op.inst, state))?
            }
            Action::FourDistances => worlds.step(|state| alu::four_distances(&op.inst, state))?,
            Action::Count => access::count_lanes(&op.inst, worlds, &mut self.memory)?,
            Action::CrossLane => worlds.step(|state| lanes::run(&op.inst, state))?,
            Action::Access(access, role) => {
                let footprint = access.run(&op.inst, worlds, &mut self.memory, &mut self.places)?;
                if let Some(profiler) = &mut self.profiler {
                    profiler.count_access(pc, &op.inst, footprint);
                }
                if let (Some(races), Some(stores)) = (&mut self.races, &mut self.memory.stores) {
                    let race = races.check((wave.index, scoreboard), (pc, *role), footprint, stores)?;
                    stores.clear();
                    return race.map_or(Ok(()), |race| Err(self.report(&race)));
                }
            }
            &Action::Cache(command) => {
                if let Some(races) = &mut self.races {
                    races.order.command(wave.index, scoreboard, command);
                }
            }
            Action::Image => image::run(&op.inst, worlds, &mut self.memory, self.dispatch, scoreboard)?,
            Action::Wait(wait) => {
                scoreboard.wait(*wait);
                self.memory.lds_loads.finish(scoreboard.finished_lds_loads);
            }
            Action::Barrier => {
                if let Some(second) = &mut worlds.second {
                    self.barriers.clone().run(&op.inst, &mut { wave.membership }, second)?;
                }
                self.barriers.run(&op.inst, &mut wave.membership, &mut worlds.first)?;
                if self.barriers.hold_back(&wave.membership) {
                    wave.status = Status::AtBarrier;
                }
                if let Some(Races { order, .. }) = &mut self.races {
                    if matches!(op.inst.opcode, S_BARRIER | S_BARRIER_SIGNAL | S_BARRIER_SIGNAL_ISFIRST) {
                        order.signal(wave.index, scoreboard);
                    }
                    order.count_rounds(self.barriers.rounds());
                    if matches!(op.inst.opcode, S_BARRIER | S_BARRIER_WAIT) && wave.status == Status::Running
                    {
                        order.pass_barrier(wave.index);
                    }
                }
            }
            Action::End => {
                self.memory.lds_loads.finish(u64::MAX);
                wave.status = Status::Ended;
            }
            Action::Sleep => wave.status = Status::Asleep,
            Action::Nothing => {}
        }
        Ok(())
    }
}

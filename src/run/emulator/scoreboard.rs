//! Which loads a wave's waits have not yet covered, and how long those waits take.
//!
//! A wait for "at most `n` unfinished" proves an instruction finished only if `n` later ones on that counter
//! cannot finish before it. Anything less and its result counts as pending, however long ago it was issued.
//!
//! The latency model issues one instruction a cycle and runs each wave as if it were alone.

use smallvec::SmallVec;

use super::Result;
use super::code::Op;
use crate::amdgpu::isa::{
    Counter, Features, Flags, Format, Halves, Instruction, Operand, Reg, Subtarget, Wait,
};
use crate::run::ErrorKind;

/// No counter reaches this: the hardware stalls first.
const COUNTER_LIMIT: usize = 64;

/// The cycles from issue to result, as in LLVM's scheduling model for gfx11.
const fn latency(kind: Counter) -> u64 {
    match kind {
        Counter::Lds | Counter::Scalar => 20,
        Counter::Load | Counter::Sample | Counter::Store => 320,
    }
}

/// One count that a memory instruction adds when it is issued.
#[derive(Clone, Copy)]
pub(super) struct Event {
    kind: Counter,
    /// The counter that this chip has for that kind.
    counter: Counter,
    finishes_in_order: bool,
    /// Whether its result is sure to be written after those of earlier events of its kind.
    writes_in_order: bool,
    result: Operand,
    halves: Halves,
    loads_to_lds: bool,
}

impl Event {
    pub(super) fn of(inst: &Instruction, subtarget: Subtarget) -> SmallVec<[Self; 1]> {
        let (is_flat, generation) = (inst.opcode.info().format == Format::Flat, subtarget.chip.generation);
        let event = |&kind: &Counter| Self {
            kind,
            counter: kind.on(generation),
            finishes_in_order: kind != Counter::Scalar
                && !(is_flat && subtarget.has(Features::FLAT_IN_ANY_ORDER)),
            writes_in_order: match kind {
                Counter::Scalar => false,
                Counter::Lds => !is_flat,
                _ => !is_flat && !subtarget.has(Features::LOADS_WRITE_IN_ANY_ORDER),
            },
            result: inst.defs[0],
            halves: inst.defs[0].first_reg().map_or(Halves::all(), |reg| inst.halves_of(reg, generation)),
            loads_to_lds: inst.opcode.info().is(Flags::TO_LDS),
        };
        // One that is neither counted on nor writes anything can be forgotten.
        inst.counted_as()
            .iter()
            .map(event)
            .filter(|it| it.finishes_in_order || it.result != Operand::Off)
            .collect()
    }
}

struct Pending {
    event: Event,
    /// The lanes whose registers it writes.
    lanes: u64,
    issued_at: u64,
}

/// How an instruction uses a register.
#[derive(Clone, Copy)]
pub(super) struct Use {
    verb: &'static str,
    halves: Halves,
    lanes: u64,
    /// The kind of load whose results are sure to be written before.
    follows: Option<Counter>,
}

impl Use {
    pub(super) const READ: Self =
        Self { verb: "read", halves: Halves::all(), lanes: u64::MAX, follows: None };
    pub(super) const WRITE: Self = Self { verb: "overwritten", ..Self::READ };
}

pub(super) struct Scoreboard {
    /// In order of issue.
    pending: Vec<Pending>,
    /// How many of those are yet to write each register.
    writers: [u16; Reg::COUNT],
    /// When the first of them was issued, for each kind.
    oldest: [Option<u64>; Counter::ALL.len()],
    /// How many loads to LDS have finished.
    pub(super) finished_lds_loads: u64,
    /// No two instructions have the same time.
    pub(super) clock: u64,
    pub(super) stall_cycles: u64,
}

impl Scoreboard {
    pub(super) fn new() -> Self {
        Self {
            pending: Vec::new(),
            writers: [0; Reg::COUNT],
            finished_lds_loads: 0,
            oldest: Default::default(),
            clock: 0,
            stall_cycles: 0,
        }
    }

    /// Checks an instruction's registers, and records what it leaves pending.
    #[inline]
    pub(super) fn issue(&mut self, op: &Op, exec: u64) -> Result {
        self.clock += 1;
        let lanes = if op.stays_in_lane { exec } else { u64::MAX };
        if !self.pending.is_empty() {
            let follows = op.events.first().filter(|event| event.writes_in_order).map(|event| event.kind);
            op.reads
                .iter()
                .try_for_each(|&(reg, halves)| self.check(reg, Use { halves, lanes, ..Use::READ }))?;
            op.writes.iter().try_for_each(|&(reg, halves)| {
                self.check(reg, Use { halves, lanes, follows, ..Use::WRITE })
            })?;
        }
        for &event in &op.events {
            if self.pending.len() > 2 * COUNTER_LIMIT * Counter::ALL.len() {
                Counter::ALL.into_iter().for_each(|counter| _ = self.retire(counter, COUNTER_LIMIT));
            }
            event.result.regs().for_each(|reg| self.writers[usize::from(reg.number())] += 1);
            self.pending.push(Pending { event, lanes, issued_at: self.clock });
            self.oldest[event.kind as usize].get_or_insert(self.clock);
        }
        Ok(())
    }

    /// Fails if a load may yet write what is used of the register.
    #[inline]
    pub(super) fn check(&self, reg: Reg, Use { verb, halves, lanes, follows }: Use) -> Result {
        if self.writers[usize::from(reg.number())] == 0 {
            return Ok(());
        }
        let conflicts = |load: &&Pending| {
            Some(load.event.kind) != follows
                && load.event.halves.intersects(halves)
                && (load.lanes & lanes != 0 || !reg.is_vgpr())
                && load.event.result.regs().any(|it| it == reg)
        };
        let Some(Pending { event: load, .. }) = self.pending.iter().find(conflicts) else { return Ok(()) };
        let source = match load.kind {
            Counter::Scalar => "scalar",
            Counter::Lds => "LDS",
            _ => "vector memory",
        };
        Err(ErrorKind::MissingWait.because(format!("{reg} is {verb} before a wait covers its {source} load")))
    }

    /// All instructions of this kind that were issued before this time have finished.
    pub(super) fn finished_before(&self, kind: Counter) -> u64 {
        self.oldest[kind as usize].unwrap_or(self.clock + 1)
    }

    pub(super) fn wait(&mut self, wait: Wait) {
        for (counter, limit) in wait.limits() {
            let stall = self.retire(counter, limit.into()).saturating_sub(self.clock);
            self.clock += stall;
            self.stall_cycles += stall;
        }
    }

    /// Drops what must have finished once at most `limit` are unfinished, and returns when that is.
    fn retire(&mut self, counter: Counter, limit: usize) -> u64 {
        let is_in_line = |event: &Event| event.counter == counter && event.finishes_in_order;
        let mut later = self.pending.iter().filter(|it| is_in_line(&it.event)).count();
        let mut finished_at = 0;
        self.oldest = Default::default();
        self.pending.retain(|&Pending { ref event, issued_at, .. }| {
            later -= usize::from(is_in_line(event));
            let is_finished = event.counter == counter && (limit == 0 || is_in_line(event) && later >= limit);
            if is_finished {
                event.result.regs().for_each(|reg| self.writers[usize::from(reg.number())] -= 1);
                self.finished_lds_loads += u64::from(event.loads_to_lds);
                finished_at = finished_at.max(issued_at + latency(event.kind));
            } else {
                self.oldest[event.kind as usize].get_or_insert(issued_at);
            }
            !is_finished
        });
        finished_at
    }
}

//! Makes code wait for a load before it touches the load's result.
//!
//! Needs the finished code of a kernel, with the waits that the memory model asks for. Guarantees
//! that on every path a register is neither read nor written while a load may still write it. Waits
//! that were there are merged with new ones, and dropped if nothing they name can be unfinished.
//!
//! ```text
//! global_load_b32 v0, …         global_load_b32 v0, …
//! global_load_b32 v1, …    →    global_load_b32 v1, …
//! v_not_b32 v0, v0              s_waitcnt vmcnt(1)
//!                               v_not_b32 v0, v0
//! ```

use super::dataflow::{self, State};
use super::isa::{Counter, Features, Flags, Format, Generation, Instruction, Opcode, Span, Subtarget, Wait};
use super::object::Item;

pub(crate) fn insert(items: &mut Vec<Item>, subtarget: Subtarget) {
    let generation = subtarget.chip.generation;
    let waits = dataflow::solve(items, Scoreboard::new(subtarget), |board, index, inst, waits| {
        let wait = inst.wait(generation).map_or_else(|| board.missed(inst), |wait| board.useful_part(wait));
        if wait != Wait::default() {
            board.apply(wait);
            waits.push((index, wait));
        }
        board.issue(inst);
    });
    let mut insertions = Vec::with_capacity(waits.len());
    let (mut waits, mut held) = (waits.into_iter().peekable(), Wait::default());
    let (mut index, mut kept) = (0, 0);
    items.retain(|item| {
        if let Some((_, wait)) = waits.next_if(|wait| wait.0 == index) {
            wait.limits().for_each(|(counter, limit)| held.require(counter, limit));
        }
        let is_wait = matches!(item, Item::Instruction(inst) if inst.wait(generation).is_some());
        if !is_wait && held != Wait::default() {
            insertions
                .extend(std::mem::take(&mut held).instructions(generation).into_iter().map(|it| (kept, it)));
        }
        (index, kept) = (index + 1, kept + usize::from(!is_wait));
        !is_wait
    });
    dataflow::insert_all(items, &insertions);
}

/// Those that do not wait for earlier loads by themselves.
const INVALIDATIONS: [Opcode; 4] =
    [Opcode::BUFFER_WBINVL1, Opcode::BUFFER_WBINVL1_VOL, Opcode::BUFFER_GL0_INV, Opcode::BUFFER_GL1_INV];

/// A result that may not have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pending {
    regs: Span,
    kind: Counter,
    /// The fewest instructions that the same counter has counted since.
    age: u8,
}

/// What a counter may still be counting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Backlog {
    #[default]
    Nothing,
    InOrder,
    /// Only a count of zero says which have finished.
    AnyOrder,
}

/// The memory instructions that may be unfinished.
#[derive(Clone, Debug)]
pub(super) struct Scoreboard {
    subtarget: Subtarget,
    pending: Vec<Pending>,
    backlogs: [Backlog; Counter::ALL.len()],
}

impl Scoreboard {
    pub(super) fn new(subtarget: Subtarget) -> Self {
        Self { subtarget, pending: Vec::new(), backlogs: Default::default() }
    }

    fn generation(&self) -> Generation {
        self.subtarget.chip.generation
    }

    /// Whether a load may still write any of these registers.
    pub(super) fn is_pending(&self, regs: Span) -> bool {
        self.pending.iter().any(|pending| pending.regs.overlaps(regs))
    }

    fn useful_part(&self, mut wait: Wait) -> Wait {
        for counter in Counter::ALL.into_iter().filter(|&it| self.backlogs[it as usize] == Backlog::Nothing) {
            wait[counter] = None;
        }
        wait
    }

    /// The wait that must come before `inst`.
    pub(super) fn missed(&self, inst: &Instruction) -> Wait {
        if inst.opcode == Opcode::S_BARRIER && self.subtarget.has(Features::BARRIER_NEEDS_IDLE_MEMORY) {
            return self.useful_part(Wait::for_all(Counter::ALL));
        }
        let mut wait = Wait::default();
        // A load in flight could bring stale data back into the cache.
        if INVALIDATIONS.contains(&inst.opcode) {
            wait.require(Counter::Load, 0);
            return self.useful_part(wait);
        }
        if self.pending.is_empty() {
            return wait;
        }
        let returns = inst.opcode == Opcode::S_SETPC_B64;
        let mut touch = |regs: Span, overtakes_none_of: Option<Counter>| {
            for pending in
                self.pending.iter().filter(|it| it.regs.overlaps(regs) && Some(it.kind) != overtakes_none_of)
            {
                let counter = pending.kind.on(self.generation());
                let is_in_order = self.backlogs[counter as usize] == Backlog::InOrder;
                wait.require(counter, if is_in_order { pending.age } else { 0 });
            }
        };
        inst.reads(self.subtarget.wave)
            .chain(returns.then_some(Span::ALL))
            .for_each(|regs| touch(regs, None));
        inst.writes(self.subtarget.wave).for_each(|regs| touch(regs, self.writes_in_order_with(inst)));
        wait
    }

    /// The kind of load whose results are sure to be written before that of `inst`.
    fn writes_in_order_with(&self, inst: &Instruction) -> Option<Counter> {
        match *inst.counted_as() {
            _ if self.subtarget.has(Features::LOADS_WRITE_IN_ANY_ORDER) => None,
            [Counter::Sample] if self.subtarget.has(Features::POINT_SAMPLING_SHORTCUT) => None,
            [kind @ (Counter::Load | Counter::Sample)] => Some(kind),
            _ => None,
        }
    }

    pub(super) fn apply(&mut self, wait: Wait) {
        let generation = self.generation();
        for (counter, limit) in wait.limits() {
            let backlog = &mut self.backlogs[counter as usize];
            if limit == 0 || *backlog == Backlog::InOrder {
                self.pending.retain(|pending| pending.kind.on(generation) != counter || pending.age < limit);
            }
            if limit == 0 {
                *backlog = Backlog::Nothing;
            }
        }
    }

    pub(super) fn issue(&mut self, inst: &Instruction) {
        let generation = self.generation();
        // A callee starts by waiting for all loads, and ends so too.
        if matches!(inst.opcode, Opcode::S_SWAPPC_B64 | Opcode::S_CALL_B64) {
            *self = Self { backlogs: [Backlog::InOrder; _], ..Self::new(self.subtarget) };
        }
        for &kind in inst.counted_as() {
            let counter = kind.on(generation);
            for pending in self.pending.iter_mut().filter(|pending| pending.kind.on(generation) == counter) {
                pending.age = (pending.age + 1).min(counter.highest_limit(generation));
            }
            let is_flat = inst.opcode.info().format == Format::Flat;
            let overtakes =
                kind == Counter::Scalar || is_flat && self.subtarget.has(Features::FLAT_IN_ANY_ORDER);
            let backlog = &mut self.backlogs[counter as usize];
            *backlog = (*backlog).max(if overtakes { Backlog::AnyOrder } else { Backlog::InOrder });
            if let Some(regs) = inst.defs[0].span() {
                self.add(Pending { regs, kind, age: 0 });
            }
        }
        // The remedy for its hazard follows it.
        if inst.opcode.info().is(Flags::WAVE_SYNC) {
            self.apply(Wait::for_all([Counter::Load, Counter::Lds]));
        }
    }

    /// Says whether that makes any wait longer.
    fn add(&mut self, new: Pending) -> bool {
        let Some(old) = self.pending.iter_mut().find(|old| (old.regs, old.kind) == (new.regs, new.kind))
        else {
            self.pending.push(new);
            return true;
        };
        let is_younger = new.age < old.age;
        old.age = old.age.min(new.age);
        is_younger
    }
}

impl State for Scoreboard {
    fn merge(&mut self, other: &Self) -> bool {
        let before = self.backlogs;
        self.backlogs = std::array::from_fn(|counter| before[counter].max(other.backlogs[counter]));
        other.pending.iter().fold(self.backlogs != before, |grew, &pending| self.add(pending) | grew)
    }
}

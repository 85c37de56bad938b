//! Makes code wait for a load before it touches the load's result.
//!
//! Needs the finished code of a kernel, with the waits that the memory model asks for. Guarantees
//! that on every path a register is neither read nor written while a load may still write it. Waits
//! that were there are merged with new ones, and dropped if nothing they name can be unfinished.
//!
//! Loads to LDS come with notes, which end here. After `S_NOTE_LDS_LOAD`, all of LDS counts as the result of the
//! last load. `S_WAIT_ASYNC_MARK n` waits for what came before all but the last `n` of `S_ASYNC_MARK`.
//!
//! ```text
//! global_load_b32 v0, …         global_load_b32 v0, …
//! global_load_b32 v1, …    →    global_load_b32 v1, …
//! v_not_b32 v0, v0              s_waitcnt vmcnt(1)
//!                               v_not_b32 v0, v0
//! ```

use super::dataflow::{self, State};
use super::hazards::Rigour;
use super::isa::{
    Counter, Features, Flags, Format, Generation, Halves, Instruction, Opcode, Reg, Span, Subtarget, Wait,
};
use super::object::Item;

pub(crate) fn insert(items: &mut Vec<Item>, subtarget: Subtarget) {
    let generation = subtarget.chip.generation;
    let waits =
        dataflow::solve(items, Scoreboard::new(subtarget, Rigour::Cautious), |board, index, inst, waits| {
            if is_arithmetic(inst) && !board.is_touched_by(inst) {
                return;
            }
            let mut wait = board.missed(inst);
            if let Some(written) = inst.wait(generation) {
                board.useful_part(written).limits().for_each(|(counter, limit)| wait.require(counter, limit));
            }
            if wait != Wait::default() {
                board.apply(wait);
                waits.push((index, wait));
            }
            board.issue(inst);
        });
    let is_old = |item: &Item| {
        matches!(item, Item::Instruction(inst)
            if !is_arithmetic(inst) && (inst.wait(generation).is_some() || NOTES.contains(&inst.opcode)))
    };
    let old: Vec<usize> =
        items.iter().enumerate().filter(|(_, item)| is_old(item)).map(|(index, _)| index).collect();
    // Those that only old waits stand between become one.
    let place = |&(index, _): &(usize, Wait)| index - old.partition_point(|&old| old < index);
    let mut insertions = Vec::with_capacity(waits.len());
    for neighbours in waits.chunk_by(|a, b| place(a) == place(b)) {
        let mut all = Wait::default();
        neighbours
            .iter()
            .flat_map(|(_, wait)| wait.limits())
            .for_each(|(counter, limit)| all.require(counter, limit));
        insertions.extend(all.instructions(generation).into_iter().map(|it| (place(&neighbours[0]), it)));
    }
    if !old.is_empty() {
        items.retain(|item| !is_old(item));
    }
    dataflow::insert_all(items, &insertions);
}

/// Whether it has nothing to do with counters, but through its operands.
fn is_arithmetic(inst: &Instruction) -> bool {
    let format = inst.opcode.info().format;
    format.is_valu() || matches!(format, Format::Sop2 | Format::Sopc)
}

const NOTES: [Opcode; 3] = [Opcode::S_NOTE_LDS_LOAD, Opcode::S_ASYNC_MARK, Opcode::S_WAIT_ASYNC_MARK];

/// Stands for all of LDS among the registers.
const LDS: Span = Span { start: Span::ALL.end, end: Span::ALL.end + 1 };

/// The oldest of so many marks also stands for all before it.
const MOST_MARKS: usize = 16;

/// Those that do not wait for earlier loads by themselves.
const INVALIDATIONS: [Opcode; 4] =
    [Opcode::BUFFER_WBINVL1, Opcode::BUFFER_WBINVL1_VOL, Opcode::BUFFER_GL0_INV, Opcode::BUFFER_GL1_INV];

/// A result that may not have arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pending {
    regs: Span,
    halves: Halves,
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
    rigour: Rigour,
    pending: Vec<Pending>,
    /// The ages of the marks that have not been waited for, from the last one back.
    marks: Vec<u8>,
    backlogs: [Backlog; Counter::ALL.len()],
}

impl Scoreboard {
    pub(super) fn new(subtarget: Subtarget, rigour: Rigour) -> Self {
        Self { subtarget, rigour, pending: Vec::new(), marks: Vec::new(), backlogs: Default::default() }
    }

    fn generation(&self) -> Generation {
        self.subtarget.chip.generation
    }

    /// Whether a load may still write any of these registers.
    pub(super) fn is_pending(&self, regs: Span) -> bool {
        self.pending.iter().any(|pending| pending.regs.overlaps(regs))
    }

    fn is_touched_by(&self, inst: &Instruction) -> bool {
        !self.pending.is_empty() && inst.touches(self.subtarget.wave, |regs| self.is_pending(regs))
    }

    fn useful_part(&self, mut wait: Wait) -> Wait {
        for counter in Counter::ALL.into_iter().filter(|&it| self.backlogs[it as usize] == Backlog::Nothing) {
            wait[counter] = None;
        }
        wait
    }

    /// Which halves of `regs` count as touched by `inst`.
    fn halves(&self, inst: &Instruction, regs: Span) -> Halves {
        // LDS answers in order, so two of its loads can fill a register together.
        let is_lds_load = inst.opcode.info().format == Format::Ds && inst.opcode.info().is(Flags::LOAD);
        if self.rigour == Rigour::Cautious && !is_lds_load || regs.end - regs.start > 1 || regs == LDS {
            return Halves::all();
        }
        inst.halves_of(Reg::from_number(regs.start), self.generation())
    }

    /// The limit that lets an instruction finish after which `counter` has counted so many.
    fn limit(&self, counter: Counter, age: u8) -> u8 {
        if self.backlogs[counter as usize] == Backlog::InOrder { age } else { 0 }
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
        if inst.opcode == Opcode::S_WAIT_ASYNC_MARK {
            let mark = self.marks.get((inst.immediate() as usize).min(MOST_MARKS - 1));
            wait[Counter::Load] = mark.map(|&age| self.limit(Counter::Load, age));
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
                if pending.halves.intersects(self.halves(inst, regs)) {
                    let counter = pending.kind.on(self.generation());
                    wait.require(counter, self.limit(counter, pending.age));
                }
            }
        };
        if returns || shows_lds(inst, self.generation()) {
            touch(LDS, None);
        }
        if returns {
            touch(Span::ALL, None);
        }
        inst.for_each_read(self.subtarget.wave, |regs| touch(regs, None));
        for regs in inst.writes(self.subtarget.wave).filter(|&regs| self.is_pending(regs)) {
            touch(regs, self.writes_in_order_with(inst));
        }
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
            *self = Self { backlogs: [Backlog::InOrder; _], ..Self::new(self.subtarget, self.rigour) };
        }
        match inst.opcode {
            Opcode::S_NOTE_LDS_LOAD => {
                self.add(Pending { regs: LDS, halves: Halves::all(), kind: Counter::Load, age: 0 });
            }
            Opcode::S_ASYNC_MARK => {
                self.marks.insert(0, 0);
                self.marks.truncate(MOST_MARKS);
            }
            Opcode::S_WAIT_ASYNC_MARK => self.marks.truncate(inst.immediate() as usize),
            _ => {}
        }
        for &kind in inst.counted_as() {
            let counter = kind.on(generation);
            let results = self.pending.iter_mut().filter(|pending| pending.kind.on(generation) == counter);
            let marks = self.marks.iter_mut().filter(|_| counter == Counter::Load);
            for age in results.map(|pending| &mut pending.age).chain(marks) {
                *age = (*age + 1).min(counter.highest_limit(generation));
            }
            let is_flat = inst.opcode.info().format == Format::Flat;
            let overtakes =
                kind == Counter::Scalar || is_flat && self.subtarget.has(Features::FLAT_IN_ANY_ORDER);
            let backlog = &mut self.backlogs[counter as usize];
            *backlog = (*backlog).max(if overtakes { Backlog::AnyOrder } else { Backlog::InOrder });
            if let Some(regs) = inst.defs[0].span() {
                self.add(Pending { regs, halves: self.halves(inst, regs), kind, age: 0 });
            }
        }
        // The remedy for its hazard follows it.
        if inst.opcode.info().is(Flags::WAVE_SYNC) {
            self.apply(Wait::for_all([Counter::Load, Counter::Lds]));
        }
    }

    /// Says whether that makes any wait longer.
    fn add(&mut self, new: Pending) -> bool {
        let Some(old) = self
            .pending
            .iter_mut()
            .find(|old| (old.regs, old.halves, old.kind) == (new.regs, new.halves, new.kind))
        else {
            self.pending.push(new);
            return true;
        };
        let is_younger = new.age < old.age;
        old.age = old.age.min(new.age);
        is_younger
    }
}

/// Whether `inst` accesses LDS, or is the barrier or the fence after which other waves may.
fn shows_lds(inst: &Instruction, generation: Generation) -> bool {
    let info = inst.opcode.info();
    matches!(info.format, Format::Ds | Format::Flat) && info.flags.intersects(Flags::ATOMIC)
        || inst.opcode == Opcode::S_BARRIER
        || inst.wait(generation).is_some_and(|wait| wait[Counter::Lds].is_some())
}

impl State for Scoreboard {
    fn merge(&mut self, other: &Self) -> bool {
        let before = self.backlogs;
        self.backlogs = std::array::from_fn(|counter| before[counter].max(other.backlogs[counter]));
        let mut grew = self.backlogs != before || other.marks.len() > self.marks.len();
        for (own, &age) in self.marks.iter_mut().zip(&other.marks) {
            grew |= age < *own;
            *own = age.min(*own);
        }
        self.marks.extend(other.marks.iter().skip(self.marks.len()));
        other.pending.iter().fold(grew, |grew, &pending| self.add(pending) | grew)
    }
}

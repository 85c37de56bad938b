//! Hides the latency of loads, with the registers that the kernel's occupancy leaves over.
//!
//! Needs: SSA form. Guarantees: the same instructions in each block, and no lower occupancy.
//!
//! The order of the input is kept, as it is usually frugal with registers, until an instruction would
//! have to wait for a load. Later loads are then pulled up before it, each with the arithmetic for its
//! address, so that they all wait together.
//!
//! ```text
//! %a = GLOBAL_LOAD_B32 %p          %a = GLOBAL_LOAD_B32 %p
//! %x = V_MUL_F32 %a, %a       →    %q = V_ADD_NC_U32 %p, %stride
//! %q = V_ADD_NC_U32 %p, %stride    %b = GLOBAL_LOAD_B32 %q
//! %b = GLOBAL_LOAD_B32 %q          %x = V_MUL_F32 %a, %a
//! ```

use std::ops::Range;

use cranelift_entity::SecondaryMap;

use super::dce::has_effect;
use super::frame::Budget;
use super::isa::{Flags, Format, Subtarget};
use super::liveness::Liveness;
use super::machine::{Bank, Function, Op};
use super::numbering::reads_unwritten_memory;
use crate::mir::{Block, Context, Inst, Value};

/// How many loads ahead, how far ahead in units, and with how many other units a load is looked for.
const LOOKAHEAD: usize = 48;
const REACH: usize = 512;
const LONGEST_SLICE: usize = 24;
/// The registers of each bank that are left for aligning tuples.
const SLACK: [u32; 2] = [16, 8];

pub(crate) fn run(cx: &Context, f: &mut Function, subtarget: Subtarget) {
    let liveness = Liveness::new(f, &Bank::MAIN.map(|bank| f.graph_of(bank)));
    let pressure = liveness.pressure(f);
    let budget = Budget::new(cx.decl(f.symbol), subtarget);
    let limits = Bank::MAIN.map(|bank| {
        let peak = pressure.iter().map(|counts| counts[bank as usize]).max().unwrap_or_default();
        let bounds = budget.bounds(bank, &f.info);
        let bound = bounds.iter().find(|&&bound| u32::from(bound) >= peak).or(bounds.last());
        bound.map_or(0, |&bound| u32::from(bound).saturating_sub(SLACK[bank as usize]))
    });
    let mut scheduler = Scheduler { limits, producers: f.value_table(), ..Scheduler::default() };
    for block in f.blocks().collect::<Vec<_>>() {
        scheduler.divide(f, block, &pressure[liveness.blocks[block].start as usize + 1..]);
        if scheduler.loads.len() > 1 {
            scheduler.reorder(f, block);
        }
    }
}

bitflags::bitflags! {
    /// Kinds of memory that may overlap.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    struct Memories: u8 {
        const GLOBAL = 1 << 0;
        const LOCAL = 1 << 1;
        const PRIVATE = 1 << 2;
    }
}

impl Memories {
    fn of(format: Format) -> Self {
        match format {
            Format::Ds => Self::LOCAL,
            Format::Scratch => Self::PRIVATE,
            Format::Flat => Self::all(),
            _ => Self::GLOBAL,
        }
    }
}

/// Loads of one kind are awaited together or in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Queue {
    Scalar,
    Local,
    Vector,
}

/// Instructions that move as one: one alone, or all from a write of SCC to its last read.
#[derive(Default)]
struct Unit {
    insts: Range<usize>,
    queue: Option<Queue>,
    is_fixed: bool,
    /// The last earlier unit that it must stay behind for other reasons than its operands.
    after: Option<usize>,
    /// The earlier load whose register this one loads the other half of. It need not wait for that one.
    joins: Option<Value>,
    /// The live values of each bank at its place in the input, with those pulled up past it.
    pressure: [u32; 2],
    /// Its place in the new order, once it has one.
    place: Option<usize>,
    /// A load that was still on its way when this unit was last found to need it.
    blocker: Option<usize>,
}

#[derive(Default)]
struct Scheduler {
    limits: [u32; 2],
    insts: Vec<Inst>,
    units: Vec<Unit>,
    /// The units that are loads.
    loads: Vec<usize>,
    /// The block and the unit that define each value.
    producers: SecondaryMap<Value, Option<(Block, usize)>>,
    order: Vec<usize>,
    /// For each queue, how much of `order` has been waited for.
    arrived: [usize; 3],
}

impl Scheduler {
    /// Cuts a block, without its phis, into units. `pressure` has an entry for each instruction.
    fn divide(&mut self, f: &Function, block: Block, pressure: &[[u32; 2]]) {
        self.insts.clear();
        self.insts.extend(f.insts(block).filter(|&inst| !f.is_phi(inst)));
        self.units.clear();
        self.loads.clear();
        let mut needs_scc = false;
        for (index, &inst) in self.insts.iter().enumerate().rev() {
            match self.units.last_mut().filter(|_| needs_scc) {
                Some(unit) => unit.insts.start = index,
                None => self.units.push(Unit {
                    insts: index..index + 1,
                    pressure: pressure[index],
                    ..Unit::default()
                }),
            }
            let flags = f.op(inst).flags();
            needs_scc = flags.contains(Flags::READS_SCC) || needs_scc && !flags.contains(Flags::WRITES_SCC);
        }
        self.units.reverse();

        let (mut fence, mut stores) = (None, [None; 3]);
        for (index, unit) in self.units.iter_mut().enumerate() {
            unit.after = fence;
            for &inst in &self.insts[unit.insts.clone()] {
                f.defs(inst).iter().for_each(|&def| self.producers[def] = Some((block, index)));
                let info =
                    if let Op::Native(native) = f.op(inst) { Some(native.opcode.info()) } else { None };
                let memories = Memories::of(info.map_or(Format::Flat, |info| info.format));
                let stores =
                    stores.iter_mut().zip(Memories::all()).filter(|(_, kind)| memories.contains(*kind));
                match info {
                    Some(info)
                        if info.flags & (Flags::ATOMIC | Flags::SIDE_EFFECTS) == Flags::STORE
                            && f.flags(inst).is_empty() =>
                    {
                        stores.for_each(|(last, _)| *last = Some(index));
                        unit.is_fixed = true;
                    }
                    _ if has_effect(f, inst) => (fence, unit.is_fixed) = (Some(index), true),
                    Some(info) if info.is(Flags::LOAD) => {
                        let conflicts = stores.filter(|_| !reads_unwritten_memory(f, inst));
                        unit.after = conflicts.map(|(last, _)| *last).fold(unit.after, Option::max);
                        unit.joins = info.tied().and(f.args(inst).last().copied());
                        unit.queue = Some(match info.format {
                            Format::Smem => Queue::Scalar,
                            Format::Ds => Queue::Local,
                            _ => Queue::Vector,
                        });
                    }
                    _ => unit.is_fixed |= matches!(f.op(inst), Op::Input(_) | Op::IfBreak),
                }
            }
            self.loads.extend(unit.queue.map(|_| index));
        }
    }

    /// The units of `block` whose results `unit` waits for.
    fn sources<'a>(&'a self, f: &'a Function, block: Block, unit: usize) -> impl Iterator<Item = usize> + 'a {
        let args = self.insts[self.units[unit].insts.clone()].iter().flat_map(|&inst| f.args(inst));
        let awaited =
            args.filter(move |&&arg| f.as_reg(arg).is_none() && self.units[unit].joins != Some(arg));
        let producers = awaited.filter_map(|&arg| self.producers[arg]);
        producers.filter_map(move |(home, source)| (home == block && source != unit).then_some(source))
    }

    fn is_on_its_way(&self, unit: usize) -> bool {
        let Unit { queue, place, .. } = self.units[unit];
        queue.is_some_and(|queue| place.is_none_or(|place| place >= self.arrived[queue as usize]))
    }

    fn issue(&mut self, unit: usize) {
        self.units[unit].place = Some(self.order.len());
        self.order.push(unit);
    }

    fn reorder(&mut self, f: &mut Function, block: Block) {
        self.order.clear();
        self.arrived = [0; 3];
        let mut next_load = 0;
        for unit in 0..self.units.len() {
            if self.units[unit].place.is_some() {
                continue;
            }
            if self.sources(f, block, unit).any(|source| self.is_on_its_way(source)) {
                let is_done = |&load: &usize| load <= unit || self.units[load].place.is_some();
                next_load += self.loads[next_load..].iter().take_while(|load| is_done(load)).count();
                self.pull_up_loads(f, block, unit, next_load);
                for source in self.sources(f, block, unit).collect::<smallvec::SmallVec<[usize; 8]>>() {
                    if let Unit { queue: Some(queue), place: Some(place), .. } = self.units[source] {
                        let end = if queue == Queue::Scalar && self.is_on_its_way(source) {
                            self.order.len()
                        } else {
                            place + 1
                        };
                        self.arrived[queue as usize] = self.arrived[queue as usize].max(end);
                    }
                }
            }
            self.issue(unit);
        }
        if !self.order.is_sorted() {
            let insts = self.order.iter().flat_map(|&unit| &self.insts[self.units[unit].insts.clone()]);
            insts.for_each(|&inst| f.place(inst, crate::mir::Position::End(block)));
        }
    }

    /// Issues the loads from `self.loads[first]` on that can go before the unit `stalled`.
    fn pull_up_loads(&mut self, f: &Function, block: Block, stalled: usize, first: usize) {
        for position in first..self.loads.len().min(first + LOOKAHEAD) {
            let load = self.loads[position];
            let Unit { place, blocker, .. } = self.units[load];
            if load > stalled + REACH {
                break;
            }
            if place.is_some() || blocker.is_some_and(|blocker| self.is_on_its_way(blocker)) {
                continue;
            }
            let Some(slice) = self.slice(f, block, stalled, load) else { continue };
            // Of the slice, about as much stays live as the load reads and writes.
            let mut added = [0; 2];
            let inst = self.insts[self.units[load].insts.start];
            let reads = f.args(inst).iter().filter(|_| slice.len() > 1);
            f.defs(inst).iter().chain(reads).for_each(|&value| added[f.ty(value).main()] += 1);
            let passed = &mut self.units[stalled..load];
            let fits = |unit: &Unit| {
                (0..2).all(|bank| added[bank] == 0 || unit.pressure[bank] + added[bank] <= self.limits[bank])
            };
            if !passed.iter().all(fits) {
                break;
            }
            let bank = f.ty(f.result(inst)).main();
            passed.iter_mut().for_each(|unit| {
                unit.pressure[bank] += f.defs(inst).len() as u32 + u32::from(slice.len() > 1)
            });
            slice.into_iter().for_each(|unit| self.issue(unit));
        }
    }

    /// `load` and the units without a place that it needs, in order, if none of them has to wait.
    fn slice(&mut self, f: &Function, block: Block, stalled: usize, load: usize) -> Option<Vec<usize>> {
        let (mut slice, mut visited, mut blocker) = (vec![load], 0, None);
        while let Some(&unit) = slice.get(visited) {
            visited += 1;
            let Unit { is_fixed, after, .. } = self.units[unit];
            if is_fixed || after.is_some_and(|after| after >= stalled) || visited > LONGEST_SLICE {
                return None;
            }
            for source in self.sources(f, block, unit) {
                if self.is_on_its_way(source) {
                    blocker = Some(source);
                } else if self.units[source].place.is_none() && !slice.contains(&source) {
                    slice.push(source);
                }
            }
            let joined = self.units[unit].joins.and_then(|half| self.producers[half]);
            if joined.is_some_and(|(home, load)| home == block && self.units[load].place.is_none()) {
                return None;
            }
            if blocker.is_some() {
                self.units[load].blocker = blocker;
                return None;
            }
        }
        slice.sort_unstable();
        Some(slice)
    }
}

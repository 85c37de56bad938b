//! The dependence graph of a region: a stretch of a block in which instructions may change places.
//!
//! Each resource remembers only its last writer and the readers since, so the edges are linear in number.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;

use super::order::{Effects, Resources};
use super::survey::{Bundle, Stretch, Survey};
use crate::amdgpu::isa::{Features, Flags, ModifierFlags, Subtarget};
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::{Bank, Function, Native};
use crate::amdgpu::timing::{Pipe, Timing};
use crate::mir::{Inst, Position, Value};

/// Registers, or a change in their number, for each bank.
pub(super) type Counts = [i32; Bank::ALL.len()];

/// A bundle in the graph.
pub(super) struct Node {
    insts: Range<usize>,
    pub(super) timing: Timing,
    preds: Range<usize>,
    /// The values that it reads, each once.
    reads: Range<usize>,
    /// Its results that anything else reads.
    pub(super) born: Counts,
    /// Whether one of those is read after the region.
    pub(super) is_read_later: bool,
    is_load: bool,
    pub(super) kinds: Resources,
    /// Whether a load must come before it, though it does not read that load's result.
    pub(super) holds_up_load: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) node: usize,
    pub(super) latency: u16,
}

/// A value that the region reads or writes.
pub(super) struct Local {
    pub(super) bank: Bank,
    pub(super) producer: Option<usize>,
    pub(super) is_live_out: bool,
    pub(super) last_read: Option<usize>,
}

pub(super) struct Read {
    pub(super) local: usize,
    pub(super) node: usize,
    /// The read of the same value before this one.
    pub(super) previous: Option<usize>,
}

#[derive(Default)]
struct Traffic {
    writer: Option<usize>,
    readers: Vec<usize>,
}

/// Nodes are numbered in the order of the input.
pub(super) struct Region<'s> {
    survey: &'s Survey,
    subtarget: Subtarget,
    insts: Vec<Inst>,
    pub(super) nodes: Vec<Node>,
    pub(super) edges: Vec<Edge>,
    pub(super) locals: Vec<Local>,
    pub(super) reads: Vec<Read>,
    /// The values that are live where it starts.
    entry: Counts,

    /// How often it has been built.
    builds: u32,
    /// The last build that had each value, and its number there.
    numbers: SecondaryMap<Value, (u32, u32)>,
    /// For a value that a loop carries round, the phi whose register it should take over.
    replaced: SecondaryMap<Value, PackedOption<Value>>,
    points: Range<Point>,
    /// The resources that order anything here.
    written: Resources,
    traffic: [Traffic; u16::BITS as usize],
}

impl<'s> Region<'s> {
    pub(super) fn new(f: &Function, survey: &'s Survey, subtarget: Subtarget) -> Self {
        let (spans, mut replaced) = (&survey.spans, SecondaryMap::new());
        for phi in f.blocks().flat_map(|block| f.phis(block)) {
            let span = spans.values[f.result(phi)];
            for &input in f.args(phi).iter().filter(|&&input| spans.values[input].start >= span.end) {
                replaced[input] = f.result(phi).into();
            }
        }
        Self {
            survey,
            subtarget,
            insts: Vec::new(),
            nodes: Vec::new(),
            edges: Vec::new(),
            locals: Vec::new(),
            reads: Vec::new(),
            entry: Counts::default(),
            builds: 0,
            numbers: f.value_table(),
            replaced,
            points: 0..0,
            written: Resources::empty(),
            traffic: Default::default(),
        }
    }

    /// Becomes the graph of `stretch`.
    pub(super) fn build(&mut self, f: &Function, stretch: &Stretch) {
        self.builds += 1;
        self.points = stretch.start..stretch.start + stretch.insts.len() as Point;
        self.entry = self.survey.pressure_in(stretch)[0];
        self.insts.clone_from(&stretch.insts);
        self.nodes.clear();
        self.edges.clear();
        self.locals.clear();
        self.reads.clear();
        let size = stretch.insts.len().max(64);
        self.nodes.reserve(size);
        self.edges.reserve(2 * size);
        self.locals.reserve(2 * size);
        self.reads.reserve(2 * size);
        self.written = stretch.bundles.iter().map(|bundle| bundle.effects.writes).collect();
        if !self.written.is_empty() {
            for traffic in &mut self.traffic {
                traffic.writer = None;
                traffic.readers.clear();
            }
        }
        for &Bundle { ref insts, effects } in &stretch.bundles {
            let (edges, reads) = (self.edges.len(), self.reads.len());
            let timing = self.timing(f, insts.clone());
            let is_load = f.op(self.insts[insts.start]).flags() & Flags::ATOMIC == Flags::LOAD;
            self.nodes.push(Node {
                insts: insts.clone(),
                timing,
                preds: edges..edges,
                reads: reads..reads,
                born: Counts::default(),
                is_read_later: false,
                is_load,
                kinds: effects.reads & Resources::KINDS,
                holds_up_load: false,
            });
            insts.clone().for_each(|index| self.add_operands(f, index));
            self.add_effects(effects);
            let node = self.nodes.last_mut().expect("one was just added");
            (node.preds.end, node.reads.end) = (self.edges.len(), self.reads.len());
        }
        for local in self.locals.iter().filter(|local| local.is_live_out || local.last_read.is_some()) {
            if let Some(producer) = local.producer {
                self.nodes[producer].born[local.bank as usize] += 1;
                self.nodes[producer].is_read_later |= local.is_live_out;
            }
        }
    }

    /// That of the slowest instruction, after the others.
    fn timing(&self, f: &Function, insts: Range<usize>) -> Timing {
        if let [inst] = self.insts[insts.clone()] {
            return f.op(inst).native().map(|native| Timing::of(native, self.subtarget)).unwrap_or_default();
        }
        let others = (insts.len() - 1).min(u8::MAX.into()) as u16;
        let natives = self.insts[insts].iter().filter_map(|&inst| f.op(inst).native());
        let timings = natives.map(|native| Timing::of(native, self.subtarget));
        let slowest = timings.max_by_key(|timing| timing.latency).unwrap_or_default();
        Timing { latency: slowest.latency + others, ..slowest }
    }

    #[inline]
    fn local(&mut self, f: &Function, value: Value) -> usize {
        let (build, number) = &mut self.numbers[value];
        if *build != self.builds {
            (*build, *number) = (self.builds, self.locals.len() as u32);
            let is_live_out = self.survey.spans.values[value].end >= self.points.end;
            self.locals.push(Local { bank: f.ty(value), producer: None, is_live_out, last_read: None });
        }
        *number as usize
    }

    fn add_operands(&mut self, f: &Function, index: usize) {
        let (inst, node) = (self.insts[index], self.nodes.len() - 1);
        let (mut tied, mut reads_lanes) = (0..0, false);
        if let Some(Native { opcode, mods, widths }) = f.op(inst).native() {
            if let Some(source) = opcode.info().tied() {
                tied = widths.src_ranges()[source].clone();
            }
            reads_lanes = opcode.info().is(Flags::CROSS_LANE) || mods.flags.intersects(ModifierFlags::SDWA);
        }
        for (position, &arg) in f.args(inst).iter().enumerate().filter(|it| f.def_inst(*it.1).is_some()) {
            let local = self.local(f, arg);
            let Local { producer, last_read, bank, .. } = self.locals[local];
            if producer == Some(node) {
                continue;
            }
            let is_tied = tied.contains(&position);
            if let Some(producer) = producer {
                let latency = self.latency(producer, bank, is_tied, reads_lanes);
                self.add_edge(producer, latency);
            }
            // The result takes the operand's register, which would cost a copy while others still need it.
            if is_tied && self.survey.spans.values[arg].end == self.points.start + index as Point {
                self.follow_readers(local);
            }
            if last_read.is_none_or(|read| self.reads[read].node != node) {
                self.locals[local].last_read = Some(self.reads.len());
                self.reads.push(Read { local, node, previous: last_read });
            }
        }
        for &def in f.defs(inst).iter().filter(|&&def| f.as_reg(def).is_none()) {
            let local = self.local(f, def);
            self.locals[local].producer = Some(node);
            if let Some(phi) = self.replaced[def].expand().filter(|&phi| self.numbers[phi].0 == self.builds) {
                self.follow_readers(self.numbers[phi].1 as usize);
            }
        }
    }

    /// How long the last node waits for a value of `producer`.
    fn latency(&self, producer: usize, bank: Bank, is_tied: bool, reads_lanes: bool) -> u16 {
        const WITH_WAIT_STATES: u16 = 3;
        let (Timing { pipe, latency, .. }, own) =
            (self.nodes[producer].timing, self.nodes[self.nodes.len() - 1].timing);
        let has_hazard = self.subtarget.has(Features::MANUAL_WAIT_STATES)
            && pipe == Pipe::Vector
            && (bank == Bank::Scalar || reads_lanes || own.pipe == Pipe::Matrix);
        if is_tied && pipe.has_queue() && own.pipe == pipe {
            // A load into one half of a register need not wait for that into the other.
            1
        } else if has_hazard {
            latency.max(WITH_WAIT_STATES)
        } else {
            latency
        }
    }

    fn follow_readers(&mut self, local: usize) {
        let mut next = self.locals[local].last_read;
        while let Some(read) = next {
            next = self.reads[read].previous;
            self.add_edge(self.reads[read].node, 0);
        }
    }

    fn add_effects(&mut self, effects: Effects) {
        let node = self.nodes.len() - 1;
        let mut left = (effects.reads | effects.reads_fresh | effects.writes) & self.written;
        while !left.is_empty() {
            let at = left.bits().trailing_zeros() as usize;
            let resource = Resources::from_bits_retain(1 << at);
            left -= resource;
            let mut traffic = std::mem::take(&mut self.traffic[at]);
            let mut follow = |earlier: usize| {
                let Timing { pipe, latency, .. } = self.nodes[earlier].timing;
                let is_awaited = effects.awaits.contains(resource) && pipe.has_queue();
                let is_load = self.nodes[earlier].is_load;
                self.nodes[node].holds_up_load |= is_load || self.nodes[earlier].holds_up_load;
                self.add_edge(earlier, if is_awaited { latency } else { 0 });
            };
            if (effects.reads | effects.writes).contains(resource) {
                traffic.writer.into_iter().for_each(&mut follow);
            }
            if effects.writes.contains(resource) {
                traffic.readers.drain(..).for_each(follow);
                traffic.writer = Some(node);
            } else {
                traffic.readers.push(node);
            }
            self.traffic[at] = traffic;
        }
    }

    /// From `pred` to the last node.
    #[inline]
    fn add_edge(&mut self, pred: usize, latency: u16) {
        let node = self.nodes.len() - 1;
        match self.edges[self.nodes[node].preds.start..].last_mut() {
            _ if pred == node => {}
            Some(last) if last.node == pred => last.latency = latency.max(last.latency),
            _ => self.edges.push(Edge { node: pred, latency }),
        }
    }

    pub(super) fn preds(&self, node: usize) -> &[Edge] {
        &self.edges[self.nodes[node].preds.clone()]
    }

    pub(super) fn reads_of(&self, node: usize) -> &[Read] {
        &self.reads[self.nodes[node].reads.clone()]
    }

    pub(super) fn first_inst(&self, node: usize) -> Inst {
        self.insts[self.nodes[node].insts.start]
    }

    /// How many turns the instructions of `node` take to issue.
    pub(super) fn length(&self, node: usize) -> i32 {
        self.nodes[node].insts.len() as i32
    }

    /// Whether any order could need more registers than `limits`.
    pub(super) fn may_exceed(&self, limits: Counts) -> bool {
        let mut most = self.entry;
        for node in &self.nodes {
            most = std::array::from_fn(|bank| most[bank] + node.born[bank]);
        }
        most.iter().zip(limits).any(|(&most, limit)| most > limit)
    }

    /// The values that are live before each node of `order`, and after the last.
    pub(super) fn pressures(&self, order: impl DoubleEndedIterator<Item = usize>) -> Vec<Counts> {
        let mut is_live: Vec<bool> = self.locals.iter().map(|local| local.is_live_out).collect();
        let mut live = Counts::default();
        let mut pressures = Vec::with_capacity(self.nodes.len() + 1);
        pressures.push(live);
        for node in order.rev() {
            live = std::array::from_fn(|bank| live[bank] - self.nodes[node].born[bank]);
            for read in self.reads_of(node) {
                let was_live = std::mem::replace(&mut is_live[read.local], true);
                live[self.locals[read.local].bank as usize] += i32::from(!was_live);
            }
            pressures.push(live);
        }
        pressures.reverse();
        for counts in &mut pressures {
            *counts = std::array::from_fn(|bank| counts[bank] - live[bank] + self.entry[bank]);
        }
        pressures
    }

    /// Puts the instructions into `order`.
    pub(super) fn arrange(&self, f: &mut Function, order: &[usize]) {
        if order.is_sorted() {
            return;
        }
        // The first instruction that has no new place yet. One that is next anyway stays where it is.
        let mut front = Position::Before(self.insts[0]);
        for &inst in order.iter().flat_map(|&node| &self.insts[self.nodes[node].insts.clone()]) {
            if front == Position::Before(inst) { front = f.after(inst) } else { f.place(inst, front) }
        }
    }
}

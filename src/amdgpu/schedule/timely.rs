//! Finds an order in which a wave seldom waits, within a number of registers.
//!
//! Each node has a *deadline*: when it must start for the input's order to run without a stall. A clock runs, and
//! of the nodes that could start at once, the one with the earliest deadline does.
//!
//! A node may only overtake others if the rest of the input's order then still fits the registers. The first node
//! that is left overtakes none, so there is always a way on, and none that needs more than the input or the limit.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::region::{Counts, Edge, Region};
use crate::amdgpu::machine::Bank;
use crate::amdgpu::timing::Pipe;

/// The most nodes that one overtakes.
const REACH: usize = 2048;
const CHUNK: usize = 128;
/// A node that has been held back so often waits twice as long each further time, or many would be tried at every step.
const FREE_TRIES: u8 = 16;
/// The pressure at a node that has its place.
const GONE: i16 = i16::MIN / 2;

pub(super) type Time = i32;

/// Nodes, with the least key first, and then the least number. One integer holds both.
#[derive(Default)]
struct Queue(BinaryHeap<Reverse<i64>>);

impl Queue {
    fn push(&mut self, key: i32, node: usize) {
        self.0.push(Reverse(i64::from(key) << 32 | node as i64));
    }

    fn first(&self) -> Option<(i32, usize)> {
        self.0.peek().map(|&Reverse(both)| ((both >> 32) as i32, both as u32 as usize))
    }

    #[inline]
    fn pop_below(&mut self, bound: i32) -> Option<usize> {
        let (_, node) = self.first().filter(|&(key, _)| key < bound)?;
        self.0.pop().map(|_| node)
    }
}

/// When each pipe is free, and when the wave can issue again.
#[derive(Default)]
struct Clock {
    now: Time,
    pipes: [Time; Pipe::ALL.len()],
}

impl Clock {
    /// When an instruction for `pipe` can issue.
    fn turn(&self, pipe: Pipe) -> Time {
        if pipe.has_queue() { self.now } else { self.now.max(self.pipes[pipe as usize]) }
    }

    /// Returns when its pipe starts on `node`.
    fn issue(&mut self, region: &Region, node: usize) -> Time {
        let timing = region.nodes[node].timing;
        let start = self.now.max(self.pipes[timing.pipe as usize]);
        self.now = self.turn(timing.pipe) + region.length(node);
        self.pipes[timing.pipe as usize] = start + Time::from(timing.busy);
        start
    }
}

/// The registers that the nodes without a place need, if they keep their order.
struct Ledger<'r> {
    region: &'r Region<'r>,
    /// For each bank, how far the live values before each node are over the limit.
    excess: [Vec<i16>; Bank::ALL.len()],
    is_placed: Vec<bool>,
    tries: Vec<u8>,
    /// The first node without a place.
    front: usize,
    /// For each value that dies here, its last read without a place; and for each read, an earlier one.
    last_reads: Vec<Option<usize>>,
    previous: Vec<Option<usize>>,
}

impl<'r> Ledger<'r> {
    fn new(region: &'r Region, limits: Counts) -> Self {
        let pressures = region.pressures(0..region.nodes.len());
        let over = |bank: usize| {
            pressures.iter().map(|counts| (counts[bank] - limits[bank]).clamp(-4096, 4096) as i16).collect()
        };
        Self {
            region,
            excess: std::array::from_fn(over),
            is_placed: vec![false; region.nodes.len()],
            tries: vec![0; region.nodes.len()],
            front: 0,
            last_reads: region
                .locals
                .iter()
                .map(|local| local.last_read.filter(|_| !local.is_live_out))
                .collect(),
            previous: region.reads.iter().map(|read| read.previous).collect(),
        }
    }

    /// If `node` is the last reader of `local` that is left, the first node before which the value is dead without it.
    fn end_without(&mut self, node: usize, local: usize) -> Option<usize> {
        let last = self.last_reads[local].filter(|&last| self.region.reads[last].node == node)?;
        while let Some(read) =
            self.previous[last].filter(|&read| self.is_placed[self.region.reads[read].node])
        {
            self.previous[last] = self.previous[read];
        }
        Some(self.previous[last].map_or(self.front, |read| self.region.reads[read].node + 1))
    }

    /// A node that must have its place before `node` can, or else there would be too many values.
    fn obstacle(&mut self, node: usize) -> Option<usize> {
        if node == self.front {
            return None;
        }
        if node - self.front > REACH {
            return Some(node - REACH - 1);
        }
        let mut growth = self.region.nodes[node].born;
        for read in self.region.reads_of(node) {
            let dies = self.end_without(node, read.local) == Some(self.front);
            growth[self.region.locals[read.local].bank as usize] -= i32::from(dies);
        }
        let obstacles =
            self.excess.iter().zip(growth).filter(|it| it.1 > 0).filter_map(|(excess, growth)| {
                let (passed, most) = (&excess[self.front..node], -growth as i16);
                // A maximum is much quicker to find than a place.
                let is_crowded = |chunk: &[i16]| chunk.iter().copied().max() > Some(most);
                let start = CHUNK * passed.chunks(CHUNK).rposition(is_crowded)?;
                Some(start + passed[start..].iter().take(CHUNK).rposition(|&excess| excess > most)?)
            });
        let position = obstacles.max()?;
        self.tries[node] += 1;
        let patience = (1 << self.tries[node].saturating_sub(FREE_TRIES)) - 1;
        Some((self.front + position.max(patience)).min(node - 1))
    }

    fn place(&mut self, node: usize) {
        let region = self.region;
        for bank in Bank::ALL {
            self.add(bank, self.front..node, region.nodes[node].born[bank as usize]);
            self.excess[bank as usize][node] = GONE;
        }
        for local in region.reads_of(node).iter().map(|read| read.local) {
            if let Some(end) = self.end_without(node, local) {
                self.add(region.locals[local].bank, end..node, -1);
                self.last_reads[local] = self.last_reads[local].and_then(|last| self.previous[last]);
            }
        }
        self.is_placed[node] = true;
        self.front += self.is_placed[self.front..].iter().take_while(|&&is_placed| is_placed).count();
    }

    fn add(&mut self, bank: Bank, nodes: Range<usize>, change: i32) {
        if change != 0 {
            let change = change as i16;
            self.excess[bank as usize][nodes]
                .iter_mut()
                .for_each(|excess| *excess = excess.saturating_add(change));
        }
    }
}

/// What is known of a node.
#[derive(Clone, Copy)]
struct Entry {
    deadline: Time,
    /// How many predecessors have no place yet, and when the operands from the others are there.
    unplaced: u32,
    arrival: Time,
    /// The first of the edges that leave it.
    first_successor: u32,
}

/// An edge, in the list of those that leave one node.
#[derive(Clone, Copy)]
struct Successor {
    node: u32,
    latency: u16,
    next: u32,
}

/// Ends each list of successors.
const NO_EDGE: u32 = u32::MAX;

/// An order, and the room in which it is found, which serves for region after region.
#[derive(Default)]
pub(super) struct Timetable {
    pub(super) order: Vec<usize>,
    entries: Vec<Entry>,
    successors: Vec<Successor>,
    /// A node whose predecessors have their places waits for its operands, for its pipe, and perhaps for registers.
    awaiting: Queue,
    ready: [Queue; Pipe::ALL.len()],
    held: Queue,
}

impl Timetable {
    /// Orders `region`, and returns when its last result is there.
    pub(super) fn fill(&mut self, region: &Region, limits: Counts) -> Time {
        let count = region.nodes.len();
        self.find_deadlines(region);
        let mut ledger = (count > REACH || region.may_exceed(limits)).then(|| Ledger::new(region, limits));
        (0..count)
            .filter(|&node| region.preds(node).is_empty())
            .for_each(|node| self.make_ready(region, node));
        self.order.clear();
        self.order.reserve(count.max(64));
        let (mut clock, mut end) = (Clock::default(), 0);
        while self.order.len() < count {
            while let Some(node) = self
                .awaiting
                .pop_below(clock.now + 1)
                .or_else(|| self.held.pop_below(ledger.as_ref()?.front as i32))
            {
                self.make_ready(region, node);
            }
            let mut best = (Time::MAX, (0, 0));
            for (pipe, queue) in Pipe::ALL.into_iter().zip(&self.ready) {
                if let Some(first) = queue.first() {
                    best = best.min((clock.turn(pipe), first));
                }
            }
            let (turn, (_, node)) = best;
            if turn > clock.now {
                clock.now = self.awaiting.first().map_or(turn, |(arrival, _)| turn.min(arrival));
                continue;
            }
            self.ready[region.nodes[node].timing.pipe as usize].0.pop();
            if let Some(ledger) = &mut ledger {
                if let Some(obstacle) = ledger.obstacle(node) {
                    self.held.push(obstacle as i32, node);
                    continue;
                }
                ledger.place(node);
            }
            self.order.push(node);
            let start = clock.issue(region, node);
            end = end.max(start + Time::from(region.nodes[node].timing.latency));
            self.release_successors(region, node, start, clock.now);
        }
        end
    }

    /// Also turns the edges round.
    fn find_deadlines(&mut self, region: &Region) {
        let Self { entries, successors, .. } = self;
        let mut clock = Clock::default();
        entries.clear();
        entries.reserve(region.nodes.len().max(64));
        entries.extend((0..region.nodes.len()).map(|node| Entry {
            deadline: clock.issue(region, node),
            unplaced: region.preds(node).len() as u32,
            arrival: 0,
            first_successor: NO_EDGE,
        }));
        successors.clear();
        successors.reserve(region.edges.len().max(128));
        for (index, node) in region.nodes.iter().enumerate().rev() {
            let mut deadline = entries[index].deadline;
            if node.is_read_later {
                deadline = deadline.min(clock.now - Time::from(node.timing.latency));
            }
            entries[index].deadline = deadline;
            for &Edge { node: pred, latency } in region.preds(index) {
                let pred = &mut entries[pred];
                pred.deadline = pred.deadline.min(deadline - Time::from(latency.max(1)));
                let next = std::mem::replace(&mut pred.first_successor, successors.len() as u32);
                successors.push(Successor { node: index as u32, latency, next });
            }
        }
    }

    #[inline]
    fn make_ready(&mut self, region: &Region, node: usize) {
        self.ready[region.nodes[node].timing.pipe as usize].push(self.entries[node].deadline, node);
    }

    fn release_successors(&mut self, region: &Region, node: usize, start: Time, now: Time) {
        let mut edge = self.entries[node].first_successor;
        while let Some(&Successor { node, latency, next }) = self.successors.get(edge as usize) {
            edge = next;
            let Entry { unplaced, arrival, .. } = &mut self.entries[node as usize];
            *arrival = (*arrival).max(if latency == 0 { 0 } else { start + Time::from(latency) });
            *unplaced -= 1;
            match *unplaced {
                0 if *arrival <= now => self.make_ready(region, node as usize),
                0 => self.awaiting.push(*arrival, node as usize),
                _ => {}
            }
        }
    }
}

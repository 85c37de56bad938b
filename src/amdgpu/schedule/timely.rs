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

fn deadlines(region: &Region) -> Vec<Time> {
    let mut clock = Clock::default();
    let mut deadlines: Vec<Time> = (0..region.nodes.len()).map(|node| clock.issue(region, node)).collect();
    for producer in region.locals.iter().filter(|local| local.is_live_out).filter_map(|local| local.producer)
    {
        let latency = Time::from(region.nodes[producer].timing.latency);
        deadlines[producer] = deadlines[producer].min(clock.now - latency);
    }
    for node in (0..region.nodes.len()).rev() {
        for edge in region.preds(node) {
            deadlines[edge.node] =
                deadlines[edge.node].min(deadlines[node] - Time::from(edge.latency.max(1)));
        }
    }
    deadlines
}

/// The edges that leave each node.
struct Successors {
    starts: Vec<usize>,
    edges: Vec<Edge>,
}

impl Successors {
    fn new(region: &Region) -> Self {
        let count = region.nodes.len();
        let mut starts = vec![0; count + 1];
        region.edges.iter().for_each(|edge| starts[edge.node] += 1);
        (1..=count).for_each(|node| starts[node] += starts[node - 1]);
        let mut edges = vec![Edge { node: 0, latency: 0 }; starts[count]];
        for node in 0..count {
            for &Edge { node: pred, latency } in region.preds(node) {
                starts[pred] -= 1;
                edges[starts[pred]] = Edge { node, latency };
            }
        }
        Self { starts, edges }
    }

    fn of(&self, node: usize) -> &[Edge] {
        &self.edges[self.starts[node]..self.starts[node + 1]]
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

/// The order, and when its last result is there.
pub(super) fn order(region: &Region, limits: Counts) -> (Vec<usize>, Time) {
    let count = region.nodes.len();
    let (deadlines, successors) = (deadlines(region), Successors::new(region));
    let mut ledger = (count > REACH || region.may_exceed(limits)).then(|| Ledger::new(region, limits));
    // For each node, how many predecessors have no place yet, and when the operands from the others are there.
    let mut waits: Vec<(usize, Time)> = (0..count).map(|node| (region.preds(node).len(), 0)).collect();

    // A node whose predecessors have their places waits for its operands, for its pipe, and perhaps for registers.
    let (mut clock, mut awaiting, mut held) = (Clock::default(), Queue::default(), Queue::default());
    let mut ready: [Queue; Pipe::ALL.len()] = Default::default();
    let make_ready = |ready: &mut [Queue], node: usize| {
        ready[region.nodes[node].timing.pipe as usize].push(deadlines[node], node)
    };
    (0..count).filter(|&node| waits[node].0 == 0).for_each(|node| make_ready(&mut ready, node));
    let (mut order, mut end) = (Vec::with_capacity(count), 0);
    while order.len() < count {
        while let Some(node) =
            awaiting.pop_below(clock.now + 1).or_else(|| held.pop_below(ledger.as_ref()?.front as i32))
        {
            make_ready(&mut ready, node);
        }
        let mut best = (Time::MAX, (0, 0));
        for (pipe, queue) in Pipe::ALL.into_iter().zip(&ready) {
            if let Some(first) = queue.first() {
                best = best.min((clock.turn(pipe), first));
            }
        }
        let (turn, (_, node)) = best;
        if turn > clock.now {
            clock.now = awaiting.first().map_or(turn, |(arrival, _)| turn.min(arrival));
            continue;
        }
        ready[region.nodes[node].timing.pipe as usize].0.pop();
        if let Some(ledger) = &mut ledger {
            if let Some(obstacle) = ledger.obstacle(node) {
                held.push(obstacle as i32, node);
                continue;
            }
            ledger.place(node);
        }
        order.push(node);
        let start = clock.issue(region, node);
        end = end.max(start + Time::from(region.nodes[node].timing.latency));
        for &Edge { node: succ, latency } in successors.of(node) {
            let (unplaced, arrival) = &mut waits[succ];
            *arrival = (*arrival).max(if latency == 0 { 0 } else { start + Time::from(latency) });
            *unplaced -= 1;
            match *unplaced {
                0 if *arrival <= clock.now => make_ready(&mut ready, succ),
                0 => awaiting.push(*arrival, succ),
                _ => {}
            }
        }
    }
    (order, end)
}

//! Which values are live where, without a set for each block.
//!
//! Leave out the back edges, and structured code is a series-parallel graph. In such a graph, one block
//! reaches another exactly if it comes first both in the layout, where `then` precedes `else`, and in
//! the *mirrored* order, where `else` precedes `then`. So a value is live if it has a later use whose
//! block is no earlier in the mirrored order. Each value has a list of its uses, and each use knows the
//! highest mirrored rank from there on, which answers the question in constant time.
//!
//! Back edges are made up for with one more use: a value that a loop reads from outside is also used
//! at that loop's end. A phi's input is used at the end of its predecessor.

use std::ops::Deref;

use cranelift_entity::SecondaryMap;

use crate::amdgpu::machine::{Bank, Function, Op};
use crate::mir::{Block, Cfg, Value};

/// A place in the layout. Each instruction but a phi has one, and so do the start and end of each block.
pub(crate) type Point = u32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Span {
    pub(crate) start: Point,
    pub(crate) end: Point,
}

/// A block's place in the mirrored order of one bank's graph.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rank(u32);

#[derive(Clone, Copy)]
struct Use {
    point: Point,
    /// The highest mirrored rank of this use and the later ones.
    reach: u32,
    next: u32,
}

/// Ends every list.
const NO_USE: Use = Use { point: Point::MAX, reach: 0, next: 0 };

/// Where things are in the layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Spans {
    pub(crate) blocks: SecondaryMap<Block, Span>,
    /// From each value's definition to its last use. What no instruction defines starts at 0.
    pub(crate) values: SecondaryMap<Value, Span>,
    /// Where calls are, in ascending order.
    pub(crate) calls: Vec<Point>,
}

pub(crate) struct Liveness {
    spans: Spans,
    /// For each main bank, the mirrored ranks in its graph, from 1.
    ranks: [SecondaryMap<Block, u32>; 2],
    uses: Vec<Use>,
    /// Each value's first use that no query has passed.
    cursors: SecondaryMap<Value, u32>,
}

impl Spans {
    pub(crate) fn of(f: &Function) -> Self {
        let mut spans = Self::of_definitions(f);
        spans.add_uses(f, |_, _, _| {});
        spans
    }

    fn of_definitions(f: &Function) -> Self {
        let mut this = Self { blocks: f.block_table(), values: f.value_table(), calls: Vec::new() };
        let mut point = 0;
        for block in f.blocks() {
            let start = point + 1;
            point = start;
            for inst in f.insts(block) {
                match f.op(inst) {
                    Op::Phi => point -= 1,
                    Op::Call(_) => this.calls.push(point + 1),
                    _ => {}
                }
                point += 1;
                for &def in f.defs(inst) {
                    if f.as_reg(def).is_none() {
                        this.values[def] = Span { start: point, end: point };
                    }
                }
            }
            point += 1;
            this.blocks[block] = Span { start, end: point };
        }
        this
    }

    /// Shows `visit` each use, from the last one back, and the one that stands for a back edge before it.
    fn add_uses(&mut self, f: &Function, mut visit: impl FnMut(Value, Block, Point)) {
        let (cfg, blocks, values) = (f.cfg(), &self.blocks, &mut self.values);
        // The header's start, the latch and its end for each loop around the current block, outermost first.
        let mut loops: Vec<(Point, Block, Point)> = Vec::new();
        // The inputs of phis, with the end of the block that each comes from.
        let mut inputs = Vec::with_capacity(f.inst_count() / 2);
        for block in f.blocks() {
            for phi in f.phis(block) {
                f.phi_inputs(phi).for_each(|(pred, input)| inputs.push((blocks[pred].end, input)));
            }
        }
        inputs.sort_unstable_by_key(|input| input.0);
        for block in f.blocks().rev() {
            let Span { start, end } = blocks[block];
            for &succ in cfg.succs(block).iter().filter(|&&succ| blocks[succ].start <= start) {
                loops.push((blocks[succ].start, block, end));
            }
            let innermost = loops.last().map_or(0, |&(header, ..)| header);
            let mut add = |value: Value, point: Point| {
                let span = &mut values[value];
                if span.start == 0 {
                    return;
                }
                if span.start < innermost {
                    let (_, latch, end) = loops[loops.partition_point(|&(header, ..)| header <= span.start)];
                    span.end = span.end.max(end);
                    visit(value, latch, end);
                }
                span.end = span.end.max(point);
                visit(value, block, point);
            };
            while let Some((_, input)) = inputs.pop_if(|input| input.0 == end) {
                add(input, end);
            }
            for (inst, point) in f.insts(block).rev().zip((start + 1..end).rev()) {
                for &arg in f.args(inst) {
                    add(arg, point);
                }
            }
            loops.pop_if(|(header, ..)| *header == start);
        }
    }

    /// The reverse post-order of a walk that takes the earliest successor first.
    fn mirrored_ranks(&self, f: &Function, graph: &Cfg) -> SecondaryMap<Block, u32> {
        let (mut ranks, mut rank) = (f.block_table::<u32>(), f.block_count() as u32);
        let mut path = Vec::with_capacity(f.block_count());
        path.push(f.entry());
        while let Some(&block) = path.last() {
            ranks[block] = rank;
            let unseen = graph.succs(block).iter().filter(|&&succ| ranks[succ] == 0);
            match unseen.min_by_key(|&&succ| self.blocks[succ].start) {
                Some(&succ) => path.push(succ),
                None => {
                    path.pop();
                    rank -= 1;
                }
            }
        }
        ranks
    }

    /// For each point and bank, how many values are between their definition and their last use.
    pub(crate) fn pressure(&self, f: &Function) -> Vec<[i32; 3]> {
        let last = f.blocks().rev().next().map_or(0, |block| self.blocks[block].end);
        let mut counts = vec![[0; 3]; last as usize + 2];
        for (value, span) in self.values.iter() {
            if span.start < span.end {
                let bank = f.ty(value) as usize;
                counts[span.start as usize][bank] += 1;
                counts[span.end as usize][bank] -= 1;
            }
        }
        let mut live = [0; 3];
        for count in &mut counts {
            live = std::array::from_fn(|bank| live[bank] + count[bank]);
            *count = live;
        }
        counts
    }
}

impl Deref for Liveness {
    type Target = Spans;

    fn deref(&self) -> &Spans {
        &self.spans
    }
}

impl Liveness {
    pub(crate) fn of(f: &Function) -> Self {
        Self::new(f, &Bank::MAIN.map(|bank| f.graph_of(bank)))
    }

    /// For a caller that has the graph of each main bank already.
    pub(crate) fn new(f: &Function, [linear, logical]: &[Cfg; 2]) -> Self {
        let mut spans = Spans::of_definitions(f);
        let of_wave = spans.mirrored_ranks(f, linear);
        let of_lane =
            if logical.is_shared_with(linear) { of_wave.clone() } else { spans.mirrored_ranks(f, logical) };
        let (ranks, mut cursors) = ([of_wave, of_lane], f.value_table::<u32>());
        let mut uses = Vec::with_capacity(2 * f.inst_count());
        uses.push(NO_USE);
        spans.add_uses(f, |value, block, point| {
            let cursor = &mut cursors[value];
            let later = uses[*cursor as usize];
            if point < later.point {
                let reach = later.reach.max(ranks[f.ty(value).main()][block]);
                let next = std::mem::replace(cursor, uses.len() as u32);
                uses.push(Use { point, reach, next });
            }
        });
        Self { spans, ranks, uses, cursors }
    }

    /// For one value, `point` must never go back from one query to the next.
    #[inline]
    fn use_after(&mut self, value: Value, point: Point) -> Use {
        let cursor = &mut self.cursors[value];
        loop {
            let next = self.uses[*cursor as usize];
            if next.point > point {
                return next;
            }
            *cursor = next.next;
        }
    }

    /// The first use of `value` after `point` in the layout.
    pub(crate) fn next_use(&mut self, value: Value, point: Point) -> Point {
        self.use_after(value, point).point
    }

    /// Whether a path from `point`, which is in `block`, leads to a use of `value`.
    pub(crate) fn is_live_after(&mut self, value: Value, bank: Bank, block: Block, point: Point) -> bool {
        self.reaches(value, self.rank(bank, block), point)
    }

    pub(crate) fn rank(&self, bank: Bank, block: Block) -> Rank {
        Rank(self.ranks[bank.main()][block])
    }

    /// The same, for a caller that asks about many values in the block of this rank.
    #[inline]
    pub(crate) fn reaches(&mut self, value: Value, Rank(rank): Rank, point: Point) -> bool {
        self.use_after(value, point).reach >= rank
    }
}

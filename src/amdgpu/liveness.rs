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

use cranelift_entity::SecondaryMap;

use crate::amdgpu::machine::{Bank, Function, Op};
use crate::mir::{Block, Cfg, Value};

/// A place in the layout. Each instruction but a phi has one, and so do the start and end of each block.
pub(crate) type Point = u32;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub(crate) start: Point,
    pub(crate) end: Point,
}

#[derive(Clone, Copy)]
struct Use {
    point: Point,
    /// The highest mirrored rank of this use and the later ones.
    reach: u32,
    next: u32,
}

/// Ends every list.
const NO_USE: Use = Use { point: Point::MAX, reach: 0, next: 0 };

pub(crate) struct Liveness {
    pub(crate) blocks: SecondaryMap<Block, Span>,
    /// From each value's definition to its last use.
    pub(crate) values: SecondaryMap<Value, Span>,
    /// Where calls are, in ascending order.
    pub(crate) calls: Vec<Point>,
    /// For each main bank, the mirrored ranks in its graph, from 1.
    ranks: [SecondaryMap<Block, u32>; 2],
    uses: Vec<Use>,
    /// Each value's first use that no query has passed.
    cursors: SecondaryMap<Value, u32>,
}

impl Liveness {
    pub(crate) fn of(f: &Function) -> Self {
        Self::new(f, &Bank::MAIN.map(|bank| f.graph_of(bank)))
    }

    /// For a caller that has the graph of each main bank already.
    pub(crate) fn new(f: &Function, graphs: &[Cfg; 2]) -> Self {
        let mut this = Self {
            blocks: f.block_table(),
            values: f.value_table(),
            calls: Vec::new(),
            ranks: Default::default(),
            uses: vec![NO_USE],
            cursors: f.value_table(),
        };
        this.uses.reserve(2 * f.inst_count());
        this.number(f);
        this.ranks = graphs.each_ref().map(|graph| this.mirrored_ranks(f, graph));
        this.list_uses(f, graphs);
        this
    }

    fn number(&mut self, f: &Function) {
        let mut point = 0;
        for block in f.blocks() {
            let start = point + 1;
            point = start;
            for inst in f.insts(block) {
                point += u32::from(!f.is_phi(inst));
                self.calls.extend(matches!(f.op(inst), Op::Call(_)).then_some(point));
                f.defs(inst).iter().for_each(|&def| self.values[def] = Span { start: point, end: point });
            }
            point += 1;
            self.blocks[block] = Span { start, end: point };
        }
    }

    fn mirrored_ranks(&self, f: &Function, graph: &Cfg) -> SecondaryMap<Block, u32> {
        let mut mirrored = Cfg::with_capacity(f.entry(), f.block_count());
        for block in f.blocks() {
            let mut succs = smallvec::SmallVec::<[Block; 2]>::from_slice(graph.succs(block));
            succs.sort_by_key(|&succ| std::cmp::Reverse(self.blocks[succ].start));
            mirrored.set_succs(block, succs);
        }
        let mut ranks = f.block_table();
        mirrored.reverse_post_order().into_iter().zip(1..).for_each(|(block, rank)| ranks[block] = rank);
        ranks
    }

    fn list_uses(&mut self, f: &Function, graphs: &[Cfg; 2]) {
        // The header's start and the latch of each loop around the current block, outermost first.
        let mut loops: Vec<(Point, Block)> = Vec::new();
        for block in f.blocks().rev() {
            let Span { start, end } = self.blocks[block];
            let targets = graphs[0].succs(block).iter().map(|&succ| self.blocks[succ].start);
            loops.extend(targets.filter(|&header| header <= start).map(|header| (header, block)));
            for (bank, graph) in Bank::MAIN.into_iter().zip(graphs) {
                let phis = graph.succs(block).iter().flat_map(|&succ| f.phis(succ));
                for phi in phis.filter(|&phi| f.ty(f.result(phi)).main() == bank.main()) {
                    f.phi_input(phi, block)
                        .into_iter()
                        .for_each(|arg| self.add_use(f, arg, block, end, &loops));
                }
            }
            for (inst, point) in f.insts(block).rev().zip((start + 1..end).rev()) {
                f.args(inst).iter().for_each(|&arg| self.add_use(f, arg, block, point, &loops));
            }
            loops.pop_if(|(header, _)| *header == start);
        }
    }

    fn add_use(&mut self, f: &Function, value: Value, block: Block, point: Point, loops: &[(Point, Block)]) {
        if f.def_inst(value).is_none() {
            return;
        }
        let defined = self.values[value].start;
        if let Some(&(_, latch)) = loops.get(loops.partition_point(|&(header, _)| header <= defined)) {
            self.prepend(value, f.ty(value), latch, self.blocks[latch].end);
        }
        self.prepend(value, f.ty(value), block, point);
    }

    fn prepend(&mut self, value: Value, bank: Bank, block: Block, point: Point) {
        let next = self.cursors[value];
        let later = self.uses[next as usize];
        if point < later.point {
            self.cursors[value] = self.uses.len() as u32;
            self.uses.push(Use { point, reach: later.reach.max(self.ranks[bank.main()][block]), next });
            self.values[value].end = self.values[value].end.max(point);
        }
    }

    /// For each point and bank, how many values are between their definition and their last use.
    pub(crate) fn pressure(&self, f: &Function) -> Vec<[i32; 3]> {
        let last = f.blocks().next_back().map_or(0, |block| self.blocks[block].end);
        let mut counts = vec![[0; 3]; last as usize + 2];
        for (value, span) in self.values.iter().filter(|(_, span)| span.start < span.end) {
            counts[span.start as usize][f.ty(value) as usize] += 1;
            counts[span.end as usize][f.ty(value) as usize] -= 1;
        }
        let mut live = [0; 3];
        for count in &mut counts {
            live = std::array::from_fn(|bank| live[bank] + count[bank]);
            *count = live;
        }
        counts
    }

    /// For one value, `point` must never go back from one query to the next.
    fn use_after(&mut self, value: Value, point: Point) -> Use {
        let cursor = &mut self.cursors[value];
        while self.uses[*cursor as usize].point <= point {
            *cursor = self.uses[*cursor as usize].next;
        }
        self.uses[*cursor as usize]
    }

    /// The first use of `value` after `point` in the layout.
    pub(crate) fn next_use(&mut self, value: Value, point: Point) -> Point {
        self.use_after(value, point).point
    }

    /// Whether a path from `point`, which is in `block`, leads to a use of `value`.
    pub(crate) fn is_live_after(&mut self, value: Value, bank: Bank, block: Block, point: Point) -> bool {
        self.use_after(value, point).reach >= self.ranks[bank.main()][block]
    }
}

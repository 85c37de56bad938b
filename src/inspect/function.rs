//! The figures of one function and of its loops.

use cranelift_entity::SecondaryMap;

use super::report::{self, Costly, Explanation, Instructions, Opcodes, Place, Size};
use super::{names, page};
use crate::amdgpu::disassembly::{Flow, Listing, Routine};
use crate::amdgpu::object::{Kind, Statement};
use crate::cfg::Loop;
use crate::llvm::Lines;
use crate::mir::{Block, Loc};
use crate::run::profile::{Cost, Profile, Tally};

/// So many of a function's instructions are named as its costliest.
pub(super) const COSTLIEST: usize = 10;

/// What is said of a function beside its bytes: by the compiler, or by a look at the code.
#[derive(Default)]
pub(super) struct Notes {
    pub(super) statements: Vec<Statement<'static>>,
    pub(super) uniform_branches: u32,
    pub(super) divergent_branches: u32,
    pub(super) explanation: Option<Explanation>,
    pub(super) sketch: page::Sketch,
}

pub(super) struct Function {
    pub(super) name: String,
    pub(super) address: u64,
    code_bytes: usize,
    pub(super) listing: Listing,
    flow: Flow,
    pub(super) notes: Notes,
}

/// Sums over some blocks.
#[derive(Clone, Default)]
struct Sums {
    instructions: Instructions,
    opcodes: Opcodes,
    cost: Cost,
}

impl Sums {
    fn add(&mut self, other: &Self) {
        self.instructions += other.instructions;
        other.opcodes.iter().for_each(|(name, count)| *self.opcodes.entry(name).or_default() += count);
        self.cost += other.cost;
    }
}

impl Function {
    pub(super) fn new(routine: &Routine, listing: Listing, flow: Flow, notes: Notes) -> Self {
        let (name, address, code_bytes) = (routine.name.clone(), routine.address, routine.bytes.len());
        Self { name, address, code_bytes, listing, flow, notes }
    }

    pub(super) fn tally<'p>(&self, offset: usize, profile: &'p Profile) -> Option<&'p Tally> {
        profile.tallies.get(&self.address.wrapping_add(offset as u64))
    }

    fn cost(&self, offset: usize, profile: Option<&Profile>) -> Cost {
        profile.and_then(|profile| self.tally(offset, profile)).map(|tally| tally.cost).unwrap_or_default()
    }

    /// From the one at `offset` back.
    fn statements_up_to(&self, offset: usize) -> impl Iterator<Item = &Statement<'static>> {
        let statements = &self.notes.statements;
        statements[..statements.partition_point(|it| it.offset <= offset)].iter().rev()
    }

    fn loc_at(&self, offset: usize) -> Loc {
        self.statements_up_to(offset).find_map(|it| Some(it.comment.as_ref()?.sources[0])).unwrap_or_default()
    }

    pub(super) fn report(&self, lines: &Lines, profile: Option<&Profile>) -> report::Function {
        let loops = self.flow.graph.loops();
        let (mut all, mut of_loops) = (Sums::default(), SecondaryMap::<Loop, Sums>::new());
        for (block, range) in &self.flow.blocks {
            let sums = loops.innermost(block).map_or(&mut all, |own| &mut of_loops[own]);
            for index in range.clone() {
                let Some(inst) = self.listing.instruction(index) else { continue };
                *sums.opcodes.entry(inst.opcode.info().name).or_default() += 1;
                if self.listing.starts_instruction(index) {
                    sums.instructions.count(Kind::of(inst.opcode));
                    sums.cost += self.cost(self.listing.offsets[index], profile);
                }
            }
        }
        let mut inner_first: Vec<Loop> = loops.loops().collect();
        inner_first.sort_by_key(|&own| std::cmp::Reverse(loops.depth(loops.entries(own)[0])));
        let mut reports = Vec::new();
        for own in inner_first {
            let sums = std::mem::take(&mut of_loops[own]);
            loops.parent(own).map_or(&mut all, |outer| &mut of_loops[outer]).add(&sums);
            let header = loops.entries(own)[0];
            let latch =
                self.flow.graph.preds(header).iter().copied().filter(|&pred| loops.contains(own, pred)).max();
            reports.push(self.report_loop([header, latch.unwrap_or(header)], sums, lines, profile));
        }
        reports.sort_by_key(|it| it.offset);
        let (uniform_branches, divergent_branches) =
            (self.notes.uniform_branches, self.notes.divergent_branches);
        report::Function {
            name: self.name.clone(),
            title: names::title(&self.name),
            size: Size {
                instructions: all.instructions,
                code_bytes: self.code_bytes,
                uniform_branches,
                divergent_branches,
            },
            loops: reports,
            cost: profile.map(|_| all.cost),
            costliest: profile.map(|profile| self.costliest(lines, profile)),
            explanation: self.notes.explanation.clone(),
            opcodes: all.opcodes,
        }
    }

    fn report_loop(
        &self,
        [header, latch]: [Block; 2],
        sums: Sums,
        lines: &Lines,
        profile: Option<&Profile>,
    ) -> report::Loop {
        let offset = self.listing.offsets[self.flow.blocks[header].start];
        let heading = self.statements_up_to(offset).find_map(|it| it.comment.as_ref()?.heading.as_ref());
        let loc = self.loc_at(self.listing.offsets[self.flow.blocks[latch].end - 1]);
        report::Loop {
            block: heading.map(|heading| heading.title.clone()).unwrap_or_default(),
            offset,
            depth: self.flow.graph.loops().depth(header),
            place: Place::at(lines, loc),
            origin: lines.for_debugger(loc),
            instructions: sums.instructions,
            rounds: profile.map(|_| self.cost(offset, profile).runs),
            cost: profile.map(|_| sums.cost),
            opcodes: sums.opcodes,
        }
    }

    fn costliest(&self, lines: &Lines, profile: &Profile) -> Vec<Costly> {
        let mut all: Vec<_> =
            self.notes.statements.iter().map(|it| (it, self.cost(it.offset, Some(profile)))).collect();
        all.retain(|(it, cost)| cost.cycles > 0.0 && !it.text.is_empty());
        all.sort_by(|(_, a), (_, b)| b.cycles.total_cmp(&a.cycles));
        let describe = |(Statement { offset, text, .. }, cost): (&Statement, Cost)| Costly {
            offset: *offset,
            text: text.clone(),
            place: Place::at(lines, self.loc_at(*offset)),
            cost,
        };
        all.into_iter().take(COSTLIEST).map(describe).collect()
    }
}

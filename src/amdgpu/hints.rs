//! Hints that change how fast code runs, but never what it computes.
//!
//! Needs: finished code, with its waits and remedies. Adds `s_clause` before loads of one kind in a
//! row, which keeps other waves from coming between them; and `s_delay_alu` before a VALU instruction
//! that needs a fresh result, so that the wave yields the unit instead of stalling in it.
//!
//! ```text
//!                            s_clause 1
//! global_load_b32 v0, …      global_load_b32 v0, …
//! global_load_b32 v1, …  →   global_load_b32 v1, …
//! v_not_b32 v2, v3           v_not_b32 v2, v3
//! v_not_b32 v2, v2           s_delay_alu instid0(VALU_DEP_1)
//!                            v_not_b32 v2, v2
//! ```

use super::dataflow::insert_all;
use super::isa::{Counter, DepCtr, Flags, Format, Instruction, Opcode, Operand, Reg, Span, Subtarget};
use super::object::Item;
use super::pairing::partner;

const LONGEST_CLAUSE: usize = 32;

pub(crate) fn insert(items: &mut Vec<Item>, subtarget: Subtarget) {
    if !Opcode::S_CLAUSE.exists_on(subtarget.chip) {
        return;
    }
    let mut delays = Opcode::S_DELAY_ALU.exists_on(subtarget.chip).then(|| Delays::new(subtarget));
    let (mut hints, mut index) = (Vec::with_capacity(items.len() / 4), 0);
    let runs = items.chunk_by(|a, b| clause_kind(a).is_some_and(|kind| clause_kind(b) == Some(kind)));
    for run in runs.flat_map(|run| run.chunks(LONGEST_CLAUSE)) {
        if run.len() > 1 {
            hints.push((index, hint(Opcode::S_CLAUSE, run.len() as u64 - 1)));
        }
        for _ in run {
            delays.iter_mut().for_each(|delays| delays.before(items, index, &mut hints));
            index += 1;
        }
    }
    insert_all(items, &hints);
}

fn hint(opcode: Opcode, bits: u64) -> Instruction {
    Instruction::new(opcode, &[], &[Operand::Imm(bits)])
}

/// Loads may share a clause if this is the same for them.
fn clause_kind(item: &Item) -> Option<(&'static [Counter], bool)> {
    let Item::Instruction(inst) = item else { return None };
    let info = inst.opcode.info();
    let is_load = info.flags & Flags::ATOMIC == Flags::LOAD && info.format != Format::Ds;
    is_load.then(|| (inst.counted_as(), info.format == Format::Mimg))
}

/// The pipelines whose results `s_delay_alu` can name: the code for the latest, and how far back it reaches.
const PIPELINES: [(u64, u32); 2] = [(1, 4), (5, 3)];
const VALU: usize = 0;
const TRANSCENDENTAL: usize = 1;
/// The most instructions by which a hint's second half can follow its first.
const FURTHEST_SKIP: usize = 5;

struct Delays {
    subtarget: Subtarget,
    /// For each pipeline: how many instructions it has taken, and how many of those are known to be done.
    issued: [u32; 2],
    done: [u32; 2],
    /// The pipeline that last wrote each register, and its count then.
    writers: [(u8, u32); Reg::COUNT],
    /// The number of a hint whose second half is free, and how many dual-issue pairs came before it.
    open: Option<(usize, usize)>,
    pairs: usize,
}

impl Delays {
    fn new(subtarget: Subtarget) -> Self {
        Self { subtarget, issued: [0; 2], done: [0; 2], writers: [(0, 0); Reg::COUNT], open: None, pairs: 0 }
    }

    /// Branches are not followed: the layout is the likely path.
    fn before(&mut self, items: &[Item], index: usize, hints: &mut Vec<(usize, Instruction)>) {
        let Item::Instruction(inst) = &items[index] else { return self.open = None };
        let (info, wave) = (inst.opcode.info(), self.subtarget.wave);
        let mut writer = (VALU, 0);
        if index > 0 && partner(items, index - 1).is_some() {
            (writer, self.pairs) = ((VALU, self.issued[VALU]), self.pairs + 1);
        } else if info.format.is_valu() {
            let mut needed = self.done;
            let mut read = |regs: Span| {
                for &(pipeline, count) in &self.writers[regs.start.into()..regs.end.into()] {
                    needed[usize::from(pipeline)] = needed[usize::from(pipeline)].max(count);
                }
            };
            inst.reads(wave).for_each(&mut read);
            partner(items, index).into_iter().for_each(|second| second.reads(wave).for_each(&mut read));
            for (pipeline, (latest, reach)) in PIPELINES.into_iter().enumerate() {
                let distance = self.issued[pipeline] - needed[pipeline];
                if needed[pipeline] > self.done[pipeline] && distance < reach {
                    self.add(latest + u64::from(distance), index, hints);
                }
            }
            let pipeline = if info.is(Flags::TRANSCENDENTAL) { TRANSCENDENTAL } else { VALU };
            self.done = needed;
            self.issued[pipeline] += 1;
            writer = (pipeline, self.issued[pipeline]);
        } else if info.format.is_vector() || inst.awaits(DepCtr::VALU_RESULTS) {
            self.done = self.issued;
        }
        inst.writes(wave).for_each(|regs| {
            self.writers[regs.start.into()..regs.end.into()].fill((writer.0 as u8, writer.1))
        });
    }

    /// Delays the item at `index`, in the second half of the last hint if that is near enough.
    fn add(&mut self, code: u64, index: usize, hints: &mut Vec<(usize, Instruction)>) {
        let skipped =
            |open: usize, pairs: usize| index - hints[open].0 - (self.pairs - pairs) + hints.len() - open - 1;
        let open = self.open.map(|(open, pairs)| (open, skipped(open, pairs)));
        self.open = None;
        match open.filter(|&(_, skip)| skip <= FURTHEST_SKIP) {
            Some((open, skip)) => {
                let first = &mut hints[open].1;
                *first = hint(Opcode::S_DELAY_ALU, first.immediate() | (skip as u64) << 4 | code << 7);
            }
            None => {
                self.open = Some((hints.len(), self.pairs));
                hints.push((index, hint(Opcode::S_DELAY_ALU, code)));
            }
        }
    }
}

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
use super::isa::{Counter, DepCtr, Flags, Format, Instruction, Opcode, Operand, Reg, Subtarget};
use super::object::Item;
use super::pairing::partner;

const LONGEST_CLAUSE: usize = 32;

pub(crate) fn insert(items: &mut Vec<Item>, subtarget: Subtarget) {
    if !Opcode::S_CLAUSE.exists_on(subtarget.chip) {
        return;
    }
    let mut delays = Opcode::S_DELAY_ALU.exists_on(subtarget.chip).then(|| Delays::new(subtarget));
    let (mut hints, mut clause_end) = (Vec::with_capacity(items.len() / 4), 0);
    for (index, item) in items.iter().enumerate() {
        if index >= clause_end
            && let Some(kind) = clause_kind(item)
        {
            let length = items[index..]
                .iter()
                .take(LONGEST_CLAUSE)
                .take_while(|it| clause_kind(it) == Some(kind))
                .count();
            clause_end = index + length;
            if length > 1 {
                hints.push((index, hint(Opcode::S_CLAUSE, length as u64 - 1)));
            }
        }
        if let Some(delays) = &mut delays {
            delays.before(items, index, &mut hints);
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
    /// For each register, the count of the pipeline that last wrote it, and zero for the other.
    writers: [[u32; 2]; Reg::COUNT],
    /// The number of a hint whose second half is free, and how many dual-issue pairs came before it.
    open: Option<(usize, usize)>,
    pairs: usize,
}

impl Delays {
    fn new(subtarget: Subtarget) -> Self {
        Self { subtarget, issued: [0; 2], done: [0; 2], writers: [[0; 2]; _], open: None, pairs: 0 }
    }

    /// Branches are not followed: the layout is the likely path.
    fn before(&mut self, items: &[Item], index: usize, hints: &mut Vec<(usize, Instruction)>) {
        let Item::Instruction(inst) = &items[index] else { return self.open = None };
        let (info, wave) = (inst.opcode.info(), self.subtarget.wave);
        let mut writer = [0; 2];
        if index > 0 && partner(items, index - 1).is_some() {
            writer[VALU] = self.issued[VALU];
            self.pairs += 1;
        } else if info.format.is_valu() {
            let mut needed = self.done;
            self.note_reads(inst, &mut needed);
            if let Some(second) = partner(items, index) {
                self.note_reads(second, &mut needed);
            }
            for (pipeline, (latest, reach)) in PIPELINES.into_iter().enumerate() {
                let distance = self.issued[pipeline] - needed[pipeline];
                if needed[pipeline] > self.done[pipeline] && distance < reach {
                    self.add(latest + u64::from(distance), index, hints);
                }
            }
            let pipeline = if info.is(Flags::TRANSCENDENTAL) { TRANSCENDENTAL } else { VALU };
            self.done = needed;
            self.issued[pipeline] += 1;
            writer[pipeline] = self.issued[pipeline];
        } else if info.format.is_vector() || inst.awaits(DepCtr::VALU_RESULTS) {
            self.done = self.issued;
        }
        inst.for_each_write(wave, |regs| self.writers[regs.numbers()].fill(writer));
    }

    /// Raises the count that each pipeline must have reached.
    #[inline(always)]
    fn note_reads(&self, inst: &Instruction, needed: &mut [u32; 2]) {
        inst.for_each_read(self.subtarget.wave, |regs| {
            for counts in &self.writers[regs.numbers()] {
                *needed = [needed[0].max(counts[0]), needed[1].max(counts[1])];
            }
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

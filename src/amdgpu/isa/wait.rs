//! The counters of unfinished memory instructions, and the instructions that wait for them.

use std::ops::{Index, IndexMut};

use smallvec::SmallVec;

use super::{Flags, Format, Generation, Instruction, Opcode, Operand, Reg, Slot, Waitcnt};

/// What a memory instruction is counted as. Older generations count several kinds together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Counter {
    /// Vector memory instructions that return a value: `vmcnt`, later `loadcnt`.
    Load,
    /// Image reads through a sampler.
    Sample,
    /// Vector memory instructions that return none: `vscnt`, later `storecnt`.
    Store,
    /// `lgkmcnt`, later `dscnt`.
    Lds,
    /// Scalar loads, which finish in any order.
    Scalar,
}

impl Counter {
    pub(crate) const ALL: [Self; 5] = [Self::Load, Self::Sample, Self::Store, Self::Lds, Self::Scalar];

    /// The counter that does this one's job in `generation`.
    pub(crate) fn on(self, generation: Generation) -> Self {
        match (self, generation) {
            (Self::Sample, _) => Self::Load,
            (Self::Scalar, _) => Self::Lds,
            _ => self,
        }
    }

    /// The most that a wait can leave unfinished and still wait for something.
    pub(crate) fn highest_limit(self, _generation: Generation) -> u8 {
        62
    }
}

/// For each counter, how many instructions may stay unfinished.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Wait([Option<u8>; Counter::ALL.len()]);

impl Index<Counter> for Wait {
    type Output = Option<u8>;

    fn index(&self, counter: Counter) -> &Option<u8> {
        &self.0[counter as usize]
    }
}

impl IndexMut<Counter> for Wait {
    fn index_mut(&mut self, counter: Counter) -> &mut Option<u8> {
        &mut self.0[counter as usize]
    }
}

impl Wait {
    /// Waits until all instructions of these kinds have finished.
    pub(crate) fn for_all(counters: impl IntoIterator<Item = Counter>) -> Self {
        let mut wait = Self::default();
        counters.into_iter().for_each(|counter| wait.require(counter, 0));
        wait
    }

    pub(crate) fn limits(self) -> impl Iterator<Item = (Counter, u8)> {
        Counter::ALL.into_iter().filter_map(move |counter| Some((counter, self[counter]?)))
    }

    pub(crate) fn require(&mut self, counter: Counter, limit: u8) {
        self[counter] = Some(self[counter].map_or(limit, |old| old.min(limit)));
    }

    /// The fewest instructions that wait at least this long.
    pub(crate) fn instructions(self, generation: Generation) -> SmallVec<[Instruction; 2]> {
        let mut wait = Self::default();
        for (counter, limit) in self.limits() {
            wait.require(counter.on(generation), limit.min(counter.highest_limit(generation)));
        }
        let mut instructions = SmallVec::new();
        if wait[Counter::Load].or(wait[Counter::Lds]).is_some() {
            let [vm, lgkm] = [Counter::Load, Counter::Lds].map(|counter| wait[counter].unwrap_or(u8::MAX));
            let bits = Waitcnt { vm, lgkm, ..Waitcnt::NONE }.pack(generation);
            instructions.push(Instruction::new(Opcode::S_WAITCNT, &[], &[Operand::Imm(bits.into())]));
        }
        if let Some(limit) = wait[Counter::Store] {
            let srcs = [Reg::NULL.into(), Operand::Imm(limit.into())];
            instructions.push(Instruction::new(Opcode::S_WAITCNT_VSCNT, &[], &srcs));
        }
        instructions
    }
}

impl Instruction {
    /// What it waits for, in the counters that `generation` has, if it is a wait for memory.
    pub(crate) fn wait(&self, generation: Generation) -> Option<Wait> {
        let bits = || self.immediate() as u16;
        let limits: SmallVec<[(Counter, u8); 2]> = match self.opcode {
            Opcode::S_WAITCNT => {
                let Waitcnt { vm, lgkm, .. } = Waitcnt::unpack(bits(), generation);
                [(Counter::Load, vm), (Counter::Lds, lgkm)].into()
            }
            Opcode::S_WAITCNT_VMCNT => [(Counter::Load, bits() as u8)][..].into(),
            Opcode::S_WAITCNT_VSCNT => [(Counter::Store, bits() as u8)][..].into(),
            Opcode::S_WAITCNT_LGKMCNT => [(Counter::Lds, bits() as u8)][..].into(),
            _ => return None,
        };
        let mut wait = Wait::default();
        for (counter, limit) in limits.into_iter().filter(|it| it.1 <= it.0.highest_limit(generation)) {
            wait.require(counter.on(generation), limit);
        }
        Some(wait)
    }

    /// The bits of the operand that lies in the instruction word; zero if there is none.
    pub(crate) fn immediate(&self) -> u64 {
        if let Operand::Imm(bits) = self.operand(Slot::Imm) { bits } else { 0 }
    }

    /// What it is counted as until it has finished. A flat access is counted twice.
    pub(crate) fn counted_as(&self) -> &'static [Counter] {
        let info = self.opcode.info();
        let is_store = self.defs[0] == Operand::Off;
        match info.format {
            _ if is_store && !info.is(Flags::STORE) => &[],
            Format::Smem => &[Counter::Scalar],
            Format::Ds => &[Counter::Lds],
            Format::Flat if is_store => &[Counter::Store, Counter::Lds],
            Format::Flat => &[Counter::Load, Counter::Lds],
            Format::Global | Format::Scratch | Format::Mubuf | Format::Mimg if is_store => &[Counter::Store],
            Format::Mimg if self.operand(Slot::Extra) != Operand::Off => &[Counter::Sample],
            Format::Global | Format::Scratch | Format::Mubuf | Format::Mimg => &[Counter::Load],
            _ => &[],
        }
    }
}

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
            (_, Generation::Gfx12) => self,
            (Self::Sample, _) | (Self::Store, Generation::Gfx9) => Self::Load,
            (Self::Scalar, _) => Self::Lds,
            _ => self,
        }
    }

    /// The most that a wait can leave unfinished and still wait for something.
    pub(crate) fn highest_limit(self, generation: Generation) -> u8 {
        match (self.on(generation), generation) {
            (Self::Lds, Generation::Gfx9) => 14,
            (Self::Scalar, _) => 30,
            _ => 62,
        }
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
        let with = |opcode, bits: u16| Instruction::new(opcode, &[], &[Operand::Imm(bits.into())]);
        let mut instructions = SmallVec::new();
        if generation == Generation::Gfx12 {
            for (opcode, counters) in SPLIT_WAITS {
                if let Some(bits) =
                    counters.iter().try_fold(0, |bits, &it| Some(bits << 8 | u16::from(wait[it]?)))
                {
                    counters.iter().for_each(|&counter| wait[counter] = None);
                    instructions.push(with(opcode, bits));
                }
            }
        }
        if wait[Counter::Load].or(wait[Counter::Lds]).is_some() {
            let [vm, lgkm] = [Counter::Load, Counter::Lds].map(|counter| wait[counter].unwrap_or(u8::MAX));
            instructions
                .push(with(Opcode::S_WAITCNT, Waitcnt { vm, lgkm, ..Waitcnt::NONE }.pack(generation)));
        }
        if let Some(limit) = wait[Counter::Store] {
            let srcs = [Reg::NULL.into(), Operand::Imm(limit.into())];
            instructions.push(Instruction::new(Opcode::S_WAITCNT_VSCNT, &[], &srcs));
        }
        instructions
    }
}

/// The waits of gfx12. The operand has a byte for each counter, the last one lowest.
const SPLIT_WAITS: [(Opcode, &[Counter]); 7] = [
    (Opcode::S_WAIT_LOADCNT_DSCNT, &[Counter::Load, Counter::Lds]),
    (Opcode::S_WAIT_STORECNT_DSCNT, &[Counter::Store, Counter::Lds]),
    (Opcode::S_WAIT_LOADCNT, &[Counter::Load]),
    (Opcode::S_WAIT_SAMPLECNT, &[Counter::Sample]),
    (Opcode::S_WAIT_STORECNT, &[Counter::Store]),
    (Opcode::S_WAIT_DSCNT, &[Counter::Lds]),
    (Opcode::S_WAIT_KMCNT, &[Counter::Scalar]),
];

/// The scalar instructions whose result comes from another unit.
const ANSWERED: [Opcode; 4] = {
    use Opcode::*;
    [S_SENDMSG_RTN_B32, S_SENDMSG_RTN_B64, S_GET_BARRIER_STATE, S_BARRIER_SIGNAL_ISFIRST]
};

impl Instruction {
    /// What it waits for, in the counters that `generation` has, if it is a wait for memory.
    pub(crate) fn wait(&self, generation: Generation) -> Option<Wait> {
        let counters: &[Counter] = match self.opcode {
            _ if !matches!(self.opcode.info().format, Format::Sopp | Format::Sopk) => return None,
            Opcode::S_WAIT_IDLE | Opcode::S_WAITCNT
                if self.opcode == Opcode::S_WAIT_IDLE || generation == Generation::Gfx12 =>
            {
                return Some(Wait::for_all(Counter::ALL.map(|counter| counter.on(generation))));
            }
            Opcode::S_WAITCNT => &[Counter::Load, Counter::Lds],
            Opcode::S_WAITCNT_VMCNT => &[Counter::Load],
            Opcode::S_WAITCNT_VSCNT => &[Counter::Store],
            Opcode::S_WAITCNT_LGKMCNT => &[Counter::Lds],
            opcode => SPLIT_WAITS.iter().find(|split| split.0 == opcode)?.1,
        };
        let mut limits = (self.immediate() as u16).to_le_bytes();
        if self.opcode == Opcode::S_WAITCNT {
            let Waitcnt { vm, lgkm, .. } = Waitcnt::unpack(u16::from_le_bytes(limits), generation);
            limits = [lgkm, vm];
        }
        let mut wait = Wait::default();
        for (&counter, limit) in
            counters.iter().rev().zip(limits).filter(|it| it.1 <= it.0.highest_limit(generation))
        {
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
            _ if self.opcode == Opcode::GLOBAL_INV || info.is(Flags::TO_LDS) => &[Counter::Load],
            Format::Sop1 if ANSWERED.contains(&self.opcode) => &[Counter::Scalar],
            _ if is_store && !info.flags.intersects(Flags::STORE | Flags::WRITES_BACK) => &[],
            Format::Smem => &[Counter::Scalar],
            Format::Ds => &[Counter::Lds],
            Format::Flat if is_store => &[Counter::Store, Counter::Lds],
            Format::Flat => &[Counter::Load, Counter::Lds],
            Format::Global | Format::Scratch | Format::Mubuf | Format::Mimg if is_store => &[Counter::Store],
            Format::Mimg if info.has_sampler() => &[Counter::Sample],
            Format::Global | Format::Scratch | Format::Mubuf | Format::Mimg => &[Counter::Load],
            _ => &[],
        }
    }
}

//! What concerns a wave as a whole: ballots, barriers, clocks, traps and special registers.

use smallvec::smallvec;

use super::Selector;
use super::integer::Alu;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Counter, Features, Generation, Reg};
use crate::amdgpu::machine::{Bank, Op, Src, Word, Words};
use crate::mir::generic::{FloatCond, IntCond};
use crate::mir::{Flags, Type, Value};

/// The operand of `s_getreg_b32` for the low `bits` of a hardware register.
pub(super) const fn hardware_register(number: u32, bits: u32) -> u32 {
    number | (bits - 1) << 11
}

impl Selector<'_> {
    /// The active lanes of `mask`, as an integer of `size` words.
    pub(super) fn ballot(&mut self, mask: &[Word], size: usize) -> Words {
        let mut lanes = self.confined(mask);
        lanes.iter_mut().for_each(|word| *word = self.e.detached(*word));
        lanes.resize(size, Word::ZERO);
        lanes
    }

    /// `condition` is a number of LLVM's: one for floats from 0, and one for integers from 32.
    pub(super) fn comparison_ballot(
        &mut self,
        operands: [Value; 2],
        condition: Value,
        size: usize,
    ) -> Option<Words> {
        use IntCond::*;
        let (condition, types) = (self.f.as_bits(condition)? as usize, operands.map(|it| self.f.ty(it)));
        let mask = match types {
            [a, b] if a != b => return None,
            [Type::Int(1 | 8 | 16 | 32 | 64), _] => {
                let cond =
                    [Eq, Ne, Ugt, Uge, Ult, Ule, Sgt, Sge, Slt, Sle].get(condition.checked_sub(32)?)?;
                self.compare_integers(*cond, operands)
            }
            _ => self.compare_floats(*FloatCond::ALL.get(condition)?, operands)?,
        };
        Some(self.ballot(&mask, size))
    }

    pub(super) fn barrier(&mut self) -> Words {
        const WORK_GROUP: u32 = u32::MAX;
        if S_BARRIER.exists_on(self.e.subtarget.chip) {
            return self.e.op(S_BARRIER, &[]);
        }
        self.e.op(S_BARRIER_SIGNAL, &[WORK_GROUP.into()]);
        self.e.op(S_BARRIER_WAIT, &[WORK_GROUP.into()])
    }

    /// Signals `barrier`, and tells whether this wave is the first to.
    pub(super) fn signal_first(&mut self, barrier: Value) -> Option<Words> {
        // A barrier that only this wave has leaves SCC as it was.
        self.e.op(S_CMP_EQ_U32, &[0.into(), 0.into()]);
        self.direct(S_BARRIER_SIGNAL_ISFIRST, &[barrier])?;
        self.wait([Counter::Scalar]);
        Some(self.mask_from_scc())
    }

    /// `barrier[, members]`. The barrier is a number, or an address that has the number from its fifth bit.
    pub(super) fn named_barrier(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        const FIELD: u32 = 63;
        let (&barrier, members) = args.split_first().filter(|_| opcode.exists_on(self.e.subtarget.chip))?;
        let mut operand = self.word(barrier);
        if self.f.ty(barrier) != Type::I32 {
            let number = self.alu(Alu::LShr, operand, 4);
            operand = self.alu(Alu::And, number, FIELD);
        } else if operand == Word::ONES {
            return Some(self.e.op(opcode, &[operand.into()]));
        }
        for &members in members {
            let members = self.word(members);
            let members = self.alu(Alu::And, members, FIELD);
            let members = self.alu(Alu::Shl, members, 16);
            operand = self.alu(Alu::Or, operand, members);
        }
        self.write_register(Reg::M0, operand);
        let m0 = Word::Value(self.e.f.physical(Reg::M0));
        Some(self.e.op(opcode, &[m0.into()]))
    }

    pub(super) fn wave_sync(&mut self, opcode: Opcode, operand: &[Value], counter: Value) -> Option<Words> {
        opcode.exists_on(self.e.subtarget.chip).then_some(())?;
        let in_vgpr = |&operand: &Value| {
            let operand = self.word(operand);
            Src::from(Word::Value(self.e.in_bank(operand, Bank::Vector)))
        };
        let (srcs, counter): (Vec<Src>, _) = (operand.iter().map(in_vgpr).collect(), self.word(counter));
        let selector = self.alu(Alu::Shl, counter, 16);
        self.write_register(Reg::M0, selector);
        Some(self.e.op(opcode, &srcs))
    }

    /// An instruction that finds its `data` in M0.
    pub(super) fn message(&mut self, opcode: Opcode, message: &[Value], data: Value) -> Words {
        let (srcs, data) = (self.srcs(message), self.word(data));
        self.write_register(Reg::M0, data);
        self.e.op(opcode, &srcs)
    }

    /// The wave's number in its work-group.
    pub(super) fn wave_id(&mut self) -> Option<Word> {
        const FIVE_BITS_FROM_25: u32 = 5 << 16 | 25;
        let info =
            self.e.subtarget.has(Features::GROUP_IDS_IN_TTMPS).then(|| self.e.f.physical(Reg::ttmp(8)))?;
        Some(self.e.word(S_BFE_U32, &[Word::Value(info).into(), FIVE_BITS_FROM_25.into()]))
    }

    /// gfx11 counts cycles in 20 bits, and gfx12 in two registers, of which the low one may wrap meanwhile.
    pub(super) fn cycles(&mut self) -> Words {
        const LOW: u32 = 29;
        const HIGH: u32 = 30;
        let read = |this: &mut Self, number, bits| {
            this.e.word(S_GETREG_B32, &[hardware_register(number, bits).into()])
        };
        match self.e.subtarget.chip.generation {
            Generation::Gfx9 | Generation::Gfx10 => self.e.op(S_MEMTIME, &[]),
            Generation::Gfx11 => smallvec![read(self, LOW, 20), Word::ZERO],
            Generation::Gfx12 => {
                let [before, low, high] = [HIGH, LOW, HIGH].map(|number| read(self, number, 32));
                self.e.op(S_CMP_EQ_U32, &[before.into(), high.into()]);
                smallvec![self.e.word(S_CSELECT_B32, &[low.into(), 0.into()]), high]
            }
        }
    }

    pub(super) fn real_time(&mut self) -> Words {
        const GET_REAL_TIME: u32 = 0x83;
        match S_MEMREALTIME.exists_on(self.e.subtarget.chip) {
            true => self.e.op(S_MEMREALTIME, &[]),
            false => self.e.op(S_SENDMSG_RTN_B64, &[GET_REAL_TIME.into()]),
        }
    }

    pub(super) fn write_register(&mut self, reg: Reg, word: Word) {
        let (source, reg) = (self.e.in_bank(word, Bank::Scalar), self.e.f.physical(reg));
        let op = Op::copy(Bank::Scalar, Bank::Scalar);
        self.e.builder().with(Flags::VOLATILE).inst(op, &[reg], &[source]);
    }

    pub(super) fn trap(&mut self) -> Words {
        const ABORT: u32 = 2;
        self.e.op(S_TRAP, &[ABORT.into()])
    }
}

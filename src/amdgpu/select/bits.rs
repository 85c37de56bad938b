//! Operations that only move bits: extensions, truncations, bitcasts and the lanes of vectors.

use smallvec::smallvec;

use super::Selector;
use super::integer::Alu;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::machine::{self, Bank, Word, Words};
use crate::mir::generic::IntCond;
use crate::mir::{Inst, Op, Type, Value};

/// The loads of narrow integers: the width, and the opcodes that extend with zeros and with the sign.
const NARROW_LOADS: [(u32, Opcode, Opcode); 8] = [
    (8, GLOBAL_LOAD_U8, GLOBAL_LOAD_I8),
    (16, GLOBAL_LOAD_U16, GLOBAL_LOAD_I16),
    (8, FLAT_LOAD_U8, FLAT_LOAD_I8),
    (16, FLAT_LOAD_U16, FLAT_LOAD_I16),
    (8, SCRATCH_LOAD_U8, SCRATCH_LOAD_I8),
    (16, SCRATCH_LOAD_U16, SCRATCH_LOAD_I16),
    (8, DS_LOAD_U8, DS_LOAD_I8),
    (16, DS_LOAD_U16, DS_LOAD_I16),
];

/// Makes `v_perm_b32` put the low half of its first source above that of its second.
pub(crate) const LOW_HALVES: u32 = 0x0504_0100;

impl Selector<'_> {
    pub(super) fn resize(&mut self, op: Op, x: Value, to: Type) -> Option<Words> {
        let (from, is_signed) = (self.f.ty(x), op == Op::SExt);
        if to == Type::I1 {
            let word = self.word(x);
            let bit = self.alu(Alu::And, word, 1);
            return Some(self.compare_words(IntCond::Ne, &[bit], &[Word::ZERO]));
        }
        if self.bits(to) <= self.bits(from) {
            return Some(self.words(x)[..self.size(to)].into());
        }
        let low = match from {
            Type::I1 => {
                self.choose_words(x, &[if is_signed { Word::ONES } else { Word::Const(1) }], &[Word::ZERO])[0]
            }
            _ => self.extended(x, is_signed),
        };
        match self.size(to) {
            1 => Some(smallvec![low]),
            2 if is_signed && from == Type::I1 => Some(smallvec![low, low]),
            2 if is_signed => Some(smallvec![low, self.alu(Alu::AShr, low, 31)]),
            2 => Some(smallvec![low, Word::ZERO]),
            _ => None,
        }
    }

    /// An integer of at most 32 bits, extended to a whole dword.
    pub(super) fn extended(&mut self, x: Value, is_signed: bool) -> Word {
        let (word, bits) = (self.word(x), self.bits(self.f.ty(x)));
        match word {
            _ if bits >= 32 => word,
            _ if !is_signed => self.zero_extended(word, bits),
            Word::Value(_) if self.make_load_signed(x, bits) || self.significant_bits(word) < bits => word,
            Word::Value(_) if self.e.are_scalar(&[word]) => {
                self.e.word(if bits == 8 { S_SEXT_I32_I8 } else { S_SEXT_I32_I16 }, &[word.into()])
            }
            Word::Value(_) => self.e.word(V_BFE_I32, &[word.into(), 0.into(), bits.into()]),
            _ => {
                let raised = self.alu(Alu::Shl, word, 32 - bits);
                self.alu(Alu::AShr, raised, 32 - bits)
            }
        }
    }

    fn zero_extended(&mut self, word: Word, bits: u32) -> Word {
        if self.significant_bits(word) <= bits { word } else { self.alu(Alu::And, word, (1 << bits) - 1) }
    }

    /// Lets a load whose only user wants the sign extended do that itself.
    fn make_load_signed(&mut self, x: Value, bits: u32) -> bool {
        let is_load = self.sole_def(x).is_some_and(|inst| matches!(self.f.op(inst), Op::Load(_)));
        if is_load
            && let [Word::Value(value)] = *self.words[x]
            && let Some(inst) = self.e.f.def_inst(value)
            && let Some(load) = self.e.f.op(inst).native()
            && let Some(row) =
                NARROW_LOADS.iter().find(|row| row.0 == bits && [row.1, row.2].contains(&load.opcode))
        {
            self.e.f.set_op(inst, machine::Op::Native(machine::Native { opcode: row.2, ..load }));
            return true;
        }
        false
    }

    /// How many low bits of `word` may be set, as far as the instruction that made it shows.
    fn significant_bits(&self, word: Word) -> u32 {
        let f = &self.e.f;
        let width = |bits: u64| u64::BITS - bits.leading_zeros();
        let Word::Value(value) = word else { return width(word.constant().unwrap_or_default().into()) };
        let of_def = || {
            let inst = f.def_inst(value)?;
            let constant = |index: usize| f.as_bits(f.args(inst)[index]);
            match f.op(inst).opcode()? {
                S_AND_B32 | V_AND_B32 => constant(1).map(width),
                S_LSHR_B32 => constant(1).map(|amount| 32 - amount as u32 % 32),
                V_LSHRREV_B32 => constant(0).map(|amount| 32 - amount as u32 % 32),
                S_CSELECT_B32 | V_CNDMASK_B32 => Some(width(constant(0)? | constant(1)?)),
                opcode => NARROW_LOADS.iter().find(|row| row.1 == opcode).map(|row| row.0),
            }
        };
        of_def().unwrap_or(32)
    }

    pub(super) fn rearrange(&mut self, inst: Inst) -> Option<Words> {
        let (args, ty) = (self.f.args(inst), self.f.ty(self.f.result(inst)));
        let has_booleans = |ty: Type| ty.lane() == Type::I1;
        match self.f.op(inst) {
            _ if has_booleans(ty) || has_booleans(self.f.ty(args[0])) => None,
            Op::BuildVector => Some(self.build_vector(args)),
            Op::ExtractElement => {
                let (words, lane) = (self.words(args[0]), self.f.as_bits(args[1])?);
                if lane >= self.f.ty(args[0]).lanes().into() {
                    return Some(smallvec![Word::Undef; self.size(ty)]);
                }
                let position = lane as u32 * self.bits(ty);
                let mut lane = Words::from_slice(&words[position as usize / 32..][..self.size(ty)]);
                lane[0] = self.shifted_down(lane[0], position % 32);
                Some(lane)
            }
            _ => Some(self.words(args[0])),
        }
    }

    pub(super) fn shifted_down(&mut self, word: Word, bits: u32) -> Word {
        if bits == 0 { word } else { self.alu(Alu::LShr, word, bits) }
    }

    /// Vectors are packed as they are in memory.
    pub(super) fn build_vector(&mut self, lanes: &[Value]) -> Words {
        let mut bits = self.bits(self.f.ty(lanes[0]));
        let mut words = Words::new();
        lanes.iter().for_each(|&lane| self.words(lane).iter().for_each(|&word| words.push(word)));
        while bits < 32 {
            let join =
                |halves: &[Word]| self.pack(halves[0], halves.get(1).copied().unwrap_or(Word::Undef), bits);
            words = words.chunks(2).map(join).collect();
            bits *= 2;
        }
        words
    }

    /// The `bits` low bits of `low`, with `high` above them.
    pub(super) fn pack(&mut self, low: Word, high: Word, bits: u32) -> Word {
        let has_constant = low.constant().is_some() || high.constant() == Some(0);
        let [(low_source, low_start), (high_source, high_start)] = [low, high].map(|it| self.unshifted(it));
        if high == Word::Undef || !has_constant && (high_source, high_start) == (low_source, low_start + bits)
        {
            low
        } else if has_constant || self.e.are_scalar(&[low, high]) && bits < 16 {
            let (low, high) = (self.zero_extended(low, bits), self.alu(Alu::Shl, high, bits));
            self.alu(Alu::Or, low, high)
        } else if self.e.are_scalar(&[low, high]) {
            self.e.word(S_PACK_LL_B32_B16, &[low.into(), high.into()])
        } else {
            // A byte of the selector counts the bytes of the two sources, and 12 stands for zero.
            let (selector, each) = if bits == 16 { (LOW_HALVES, 0x0101) } else { (0x0c0c_0400, 1) };
            let [(low, low_start), (high, high_start)] =
                [(low, low_source, low_start), (high, high_source, high_start)].map(
                    |(word, source, start)| if start + bits <= 32 { (source, start) } else { (word, 0) },
                );
            let selector = selector + each * (low_start / 8) + ((each * (high_start / 8)) << bits);
            self.e.word(V_PERM_B32, &[high.into(), low.into(), selector.into()])
        }
    }

    /// The word that `word` was shifted out of, by whole bytes, and by how many bits. A scalar one of another block
    /// may have changed since a lane left that block's loop.
    fn unshifted(&self, word: Word) -> (Word, u32) {
        let f = &self.e.f;
        let shift = || {
            let Word::Value(value) = word else { return None };
            let inst = f.def_inst(value)?;
            let (source, amount) = match (f.op(inst).opcode()?, f.args(inst)) {
                (S_LSHR_B32, &[source, amount]) | (V_LSHRREV_B32, &[amount, source]) => (source, amount),
                _ => return None,
            };
            let amount = f.as_bits(amount).filter(|amount| [8, 16, 24].contains(amount))?;
            let is_unchanged = f.ty(source) == Bank::Vector || f.block_of(inst) == self.e.block();
            f.def_inst(source).filter(|_| is_unchanged).map(|_| (Word::Value(source), amount as u32))
        };
        shift().unwrap_or((word, 0))
    }
}

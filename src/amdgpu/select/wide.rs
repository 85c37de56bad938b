//! Arithmetic on 64-bit integers and pointers, as pairs of dwords.

use super::Selector;
use super::integer::Alu;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::machine::Word;
use crate::mir::{Inst, Op, Value};

/// The low word and the high word.
pub(super) type Pair = [Word; 2];

pub(super) fn pair(words: &[Word]) -> Pair {
    [words[0], words[1]]
}

pub(super) fn constant_pair(bits: u64) -> Pair {
    [Word::Const(bits as u32), Word::Const((bits >> 32) as u32)]
}

impl Selector<'_> {
    pub(super) fn wide(&mut self, inst: Inst) -> Option<Pair> {
        let op = Alu::of(self.f.op(inst))?;
        let [a, b] = self.f.first_args(inst);
        // The low word of these depends on the low words alone.
        if self.fits_low_word(self.f.result(inst)) && matches!(op, Alu::Add | Alu::Sub | Alu::Mul) {
            let (x, y) = (self.word(a), self.word(b));
            return Some([
                if op == Alu::Mul { self.multiply(a, b, 32) } else { self.alu(op, x, y) },
                Word::ZERO,
            ]);
        }
        let (x, y) = (self.pair(a), self.pair(b));
        Some(match op {
            Alu::And | Alu::Or | Alu::Xor => [self.alu(op, x[0], y[0]), self.alu(op, x[1], y[1])],
            Alu::Add if let Some([m, n]) = self.vector_product(b) => self.multiply_add(m, n, x),
            Alu::Add if let Some([m, n]) = self.vector_product(a) => self.multiply_add(m, n, y),
            Alu::Add if let Some(sum) = self.add_shifted(b, x).or_else(|| self.add_shifted(a, y)) => sum,
            Alu::Add | Alu::Sub => self.add_pairs(op, x, y),
            Alu::Mul => self.multiply_add(a, b, constant_pair(0)),
            Alu::Shl if self.fits_low_word(self.f.result(inst)) && self.known(b).fits_unsigned(5) => {
                [self.alu(op, x[0], y[0]), Word::ZERO]
            }
            Alu::LShr | Alu::AShr if x[1] == Word::ZERO && self.known(b).fits_unsigned(5) => {
                [self.alu(Alu::LShr, x[0], y[0]), Word::ZERO]
            }
            Alu::Shl | Alu::LShr | Alu::AShr => self.shift_pair(op, x, y[0]),
            _ => return None,
        })
    }

    /// The factors of `value`, if it is a product that a multiply-add can absorb.
    fn vector_product(&mut self, value: Value) -> Option<[Value; 2]> {
        let inst = self.sole_def(value).filter(|&inst| self.f.op(inst) == Op::Mul)?;
        let is_vector = !self.e.are_scalar(&self.words[value]);
        (is_vector && !self.fits_low_word(value)).then(|| self.f.first_args(inst))
    }

    /// `value + addend` in one instruction, if `value` is a small shift to the left and the chip has one.
    fn add_shifted(&mut self, value: Value, addend: Pair) -> Option<Pair> {
        let shift = self.f.def_inst(value).filter(|_| V_LSHL_ADD_U64.exists_on(self.e.subtarget.chip))?;
        let is_here = self.blocks[self.f.block_of(shift)] == Some(self.e.block());
        let (Op::Shl, &[x, amount]) = self.f.def_op(value).filter(|_| is_here)? else { return None };
        let (amount, x) = (self.f.as_bits(amount).filter(|&amount| amount <= 4)? as u32, self.pair(x));
        (!self.e.are_scalar(&x))
            .then(|| pair(&self.e.op(V_LSHL_ADD_U64, &[x.into(), amount.into(), addend.into()])))
    }

    /// `op` is `Add` or `Sub`.
    pub(super) fn add_pairs(&mut self, op: Alu, x: Pair, y: Pair) -> Pair {
        if y[0].constant() == Some(0) || op == Alu::Add && x[0].constant() == Some(0) {
            return [self.alu(op, x[0], y[0]), self.alu(op, x[1], y[1])];
        }
        let [lows, highs] = [0, 1].map(|half| [x[half].into(), y[half].into()]);
        if self.e.are_scalar([x, y].as_flattened()) {
            // Gathering a constant or an extended dword into a pair would cost what one instruction saves.
            let is_ready = |pair: Pair| {
                matches!(pair, [Word::Value(_), Word::Value(_)] | [Word::Const(..=64), Word::ZERO])
            };
            let whole = if op == Alu::Add { S_ADD_NC_U64 } else { S_SUB_NC_U64 };
            if whole.exists_on(self.e.subtarget.chip) && is_ready(x) && is_ready(y) {
                return pair(&self.e.op(whole, &[x.into(), y.into()]));
            }
            let [low, high] = if op == Alu::Add { [S_ADD_U32, S_ADDC_U32] } else { [S_SUB_U32, S_SUBB_U32] };
            return [self.e.word(low, &lows), self.e.word(high, &highs)];
        }
        // It reads one scalar pair, and gathering any other would cost what it saves.
        let is_whole =
            |[low, high]: Pair| self.e.are_scalar(&[low]) == self.e.are_scalar(&[high]) || high == Word::ZERO;
        if op == Alu::Add && V_LSHL_ADD_U64.exists_on(self.e.subtarget.chip) && is_whole(x) && is_whole(y) {
            return pair(&self.e.op(V_LSHL_ADD_U64, &[x.into(), 0.into(), y.into()]));
        }
        let [low, high] =
            if op == Alu::Add { [V_ADD_CO_U32, V_ADD_CO_CI_U32] } else { [V_SUB_CO_U32, V_SUB_CO_CI_U32] };
        let sum = self.e.op(low, &lows);
        let [a, b] = highs;
        [sum[0], self.e.word(high, &[a, b, sum[1..].into()])]
    }

    fn multiply_add(&mut self, a: Value, b: Value, addend: Pair) -> Pair {
        let (mut x, mut y) = (self.pair(a), self.pair(b));
        let is_unsigned = x[1] == Word::ZERO && y[1] == Word::ZERO;
        let is_signed = !is_unsigned && [a, b].iter().all(|&factor| self.known(factor).fits_signed(32));
        if is_signed {
            (x[1], y[1]) = (Word::ZERO, Word::ZERO);
        }
        let [low, mut high] = if self.e.are_scalar(&[x[0], y[0]]) {
            let high = self.alu(if is_signed { Alu::SMulH } else { Alu::UMulH }, x[0], y[0]);
            let product = [self.alu(Alu::Mul, x[0], y[0]), high];
            self.add_pairs(Alu::Add, product, addend)
        } else {
            let opcode = if is_signed { V_MAD_I64_I32 } else { V_MAD_U64_U32 };
            pair(&self.e.op(opcode, &[x[0].into(), y[0].into(), addend.into()]))
        };
        for (m, n) in [(x[0], y[1]), (x[1], y[0])] {
            let cross = self.alu(Alu::Mul, m, n);
            high = self.alu(Alu::Add, high, cross);
        }
        [low, high]
    }

    fn shift_pair(&mut self, op: Alu, [low, high]: Pair, amount: Word) -> Pair {
        match (op, amount.constant().map(|amount| amount % 64)) {
            (_, Some(0)) => [low, high],
            (Alu::Shl, Some(amount @ 32..)) => [Word::ZERO, self.alu(op, low, amount - 32)],
            (Alu::LShr, Some(amount @ 32..)) => [self.alu(op, high, amount - 32), Word::ZERO],
            (_, Some(amount @ 32..)) => [self.alu(op, high, amount - 32), self.alu(op, high, 31)],
            _ => {
                let [scalar, vector] = match op {
                    Alu::Shl => [S_LSHL_B64, V_LSHLREV_B64],
                    Alu::LShr => [S_LSHR_B64, V_LSHRREV_B64],
                    _ => [S_ASHR_I64, V_ASHRREV_I64],
                };
                pair(&match self.e.are_scalar(&[low, high, amount]) {
                    true => self.e.op(scalar, &[[low, high].into(), amount.into()]),
                    false => self.e.op(vector, &[amount.into(), [low, high].into()]),
                })
            }
        }
    }
}

//! Arithmetic on vectors, two lanes at a time: 16-bit lanes share a register, and floats take a pair.

use smallvec::SmallVec;

use super::Selector;
use super::float::{ADD, FMA, MUL, column};
use super::integer::Alu;
use crate::amdgpu::isa::Modifiers;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::machine::{Bank, Src, Word, Words};
use crate::mir::{Inst, Op, Type, Value};

/// The instruction for two lanes of a type.
pub(crate) fn packed_opcode(op: Op, lane: Type) -> Option<Opcode> {
    Some(match (op, lane) {
        (Op::FAdd | Op::FSub, Type::F16) => V_PK_ADD_F16,
        (Op::FMul, Type::F16) => V_PK_MUL_F16,
        (Op::Fma | Op::FMulAdd, Type::F16) => V_PK_FMA_F16,
        (Op::FMinNum | Op::FMinimumNum, Type::F16) => V_PK_MIN_F16,
        (Op::FMaxNum | Op::FMaximumNum, Type::F16) => V_PK_MAX_F16,
        (Op::FAdd | Op::FSub, Type::F32) => V_PK_ADD_F32,
        (Op::FMul, Type::F32) => V_PK_MUL_F32,
        (Op::Fma | Op::FMulAdd, Type::F32) => V_PK_FMA_F32,
        (Op::Add, Type::I16) => V_PK_ADD_U16,
        (Op::Sub, Type::I16) => V_PK_SUB_U16,
        (Op::Mul, Type::I16) => V_PK_MUL_LO_U16,
        (Op::Shl, Type::I16) => V_PK_LSHLREV_B16,
        (Op::LShr, Type::I16) => V_PK_LSHRREV_B16,
        (Op::AShr, Type::I16) => V_PK_ASHRREV_I16,
        (Op::UMin, Type::I16) => V_PK_MIN_U16,
        (Op::UMax, Type::I16) => V_PK_MAX_U16,
        (Op::SMin, Type::I16) => V_PK_MIN_I16,
        (Op::SMax, Type::I16) => V_PK_MAX_I16,
        _ => return None,
    })
}

/// A vector as an operand.
struct Lanes {
    words: Words,
    is_negated: bool,
    /// Whether `words` has one lane, which stands for all.
    is_splat: bool,
}

impl Selector<'_> {
    pub(super) fn packed(&mut self, inst: Inst) -> Option<Words> {
        let (op, args, ty) = (self.f.op(inst), self.f.args(inst), self.f.ty(self.f.result(inst)));
        let signs = if ty.lane() == Type::F32 { 1 << 31 } else { 1 << 31 | 1 << 15 };
        let (op, operands): (Op, SmallVec<[(Value, bool); 3]>) = match (op, args) {
            (Op::And | Op::Or | Op::Xor, &[a, b]) => {
                let (alu, pairs) = (Alu::of(op)?, self.words(a).into_iter().zip(self.words(b)));
                return Some(pairs.map(|(a, b)| self.alu(alu, a, b)).collect());
            }
            (Op::FNeg | Op::FAbs, &[x]) => {
                let (alu, bits) = if op == Op::FNeg { (Alu::Xor, signs) } else { (Alu::And, !signs) };
                return Some(self.words(x).into_iter().map(|word| self.alu(alu, word, bits)).collect());
            }
            (Op::FAdd | Op::FSub, _) if let Some(operands) = self.contracted(inst) => {
                (Op::Fma, operands.into())
            }
            (Op::Shl | Op::LShr | Op::AShr, &[x, amount]) => (op, [(amount, false), (x, false)][..].into()),
            (Op::FSub, &[a, b]) => (op, [(a, false), (b, true)][..].into()),
            _ => (op, args.iter().map(|&arg| (arg, false)).collect()),
        };
        let opcode = packed_opcode(op, ty.lane())?;
        let is_scattered = ty.lane() == Type::F32 && operands.iter().any(|&(x, _)| self.is_scattered(x));
        let operands: SmallVec<[Lanes; 3]> =
            operands.into_iter().map(|(x, negate)| self.packed_operand(inst, x, negate)).collect();
        let (size, step) = (self.size(ty), self.size(Type::Vector(ty.scalar()?, 2)));
        let mut words = Words::new();
        while words.len() + step <= size && !is_scattered {
            let pair = self.two_lanes(opcode, &operands, words.len(), step);
            words.extend(pair);
        }
        for index in words.len()..size {
            let lane = |it: &Lanes| Src {
                neg: it.is_negated,
                ..it.words[if it.is_splat { 0 } else { index }].into()
            };
            let opcodes = match op {
                Op::FAdd | Op::FSub => ADD,
                Op::FMul => MUL,
                _ => FMA,
            };
            let srcs: SmallVec<[Src; 3]> = operands.iter().map(lane).collect();
            words.push(self.e.word(opcodes[column(ty.lane())?], &srcs));
        }
        Some(words)
    }

    /// Whether gathering the floats of `x` in pairs would cost the instruction that a packed one saves.
    fn is_scattered(&self, x: Value) -> bool {
        let Some((Op::BuildVector, lanes)) = self.f.def_op(x) else { return false };
        let origin = |lane: Value| match self.f.def_op(lane)? {
            (Op::ExtractElement, &[vector, index]) => Some((vector, self.f.as_bits(index)?)),
            _ => None,
        };
        let is_ready = |pair: &[Value]| match (origin(pair[0]), origin(pair[1])) {
            (Some((vector, index)), second) => index % 2 == 0 && second == Some((vector, index + 1)),
            (None, second) => second.is_none() && pair.iter().all(|&lane| !self.f.is_const(lane)),
        };
        lanes.iter().any(|&lane| lane != lanes[0]) && !lanes.chunks_exact(2).all(is_ready)
    }

    pub(super) fn narrow_to_bfloats(&mut self, floats: Value) -> Option<Words> {
        let (words, chip) = (self.words(floats), self.e.subtarget.chip);
        let pair = |lanes: &[Word]| {
            self.e.word(V_CVT_PK_BF16_F32, &[lanes[0].into(), lanes[lanes.len() - 1].into()])
        };
        V_CVT_PK_BF16_F32.exists_on(chip).then(|| words.chunks(2).map(pair).collect())
    }

    fn packed_operand(&mut self, inst: Inst, x: Value, is_negated: bool) -> Lanes {
        let mut lanes = self.lanes(x, is_negated);
        if self.must_quiet(inst, x) {
            for word in &mut lanes.words {
                *word = self.e.word(V_PK_MAX_F16, &[(*word).into(), (*word).into()]);
            }
        }
        lanes
    }

    fn lanes(&mut self, x: Value, is_negated: bool) -> Lanes {
        let (x, is_negated) = match self.f.def_op(x) {
            Some((Op::FNeg, &[negated])) => (negated, !is_negated),
            _ => (x, is_negated),
        };
        let splat = match self.f.def_op(x) {
            Some((Op::BuildVector, lanes)) if lanes.iter().all(|&lane| lane == lanes[0]) => {
                Some(self.word(lanes[0]))
            }
            _ => self.f.as_splat(x).map(|bits| Word::Const(bits as u32)),
        };
        let words = splat.map_or_else(|| self.words(x), |lane| [lane][..].into());
        Lanes { words, is_negated, is_splat: splat.is_some() }
    }

    /// The lanes in `width` words from `start`.
    fn two_lanes(&mut self, opcode: Opcode, operands: &[Lanes], start: usize, width: usize) -> Words {
        let mut mods = Modifiers::default();
        let src = |(index, it): (usize, &Lanes)| {
            mods.opsel_hi |= u8::from(it.is_splat) << index;
            let words = match it.words[if it.is_splat { 0..1 } else { start..start + width }] {
                [lane] if width == 2 => [lane, Word::Undef][..].into(),
                // A constant in the instruction is one float only.
                [low, high] if low.constant().is_some() && high.constant().is_some() => [low, high]
                    .into_iter()
                    .map(|word| Word::Value(self.e.in_bank(word, Bank::Scalar)))
                    .collect(),
                ref words => words.into(),
            };
            // Here, `abs` negates the high lane.
            Src { words, neg: it.is_negated, abs: it.is_negated }
        };
        let srcs: SmallVec<[Src; 3]> = operands.iter().enumerate().map(src).collect();
        self.e.op_with(opcode, mods, &srcs)
    }
}

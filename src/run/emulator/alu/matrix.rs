//! WMMA and MFMA: `d = a × b + c`, with each matrix spread over the lanes.
//!
//! In a matrix of `n` columns, lane `l` holds column `l % n` of `b`, `c` and `d`, and row `l % n` of `a`.
//! What differs is which part of that row or column it has. Sums are rounded once; the hardware's order
//! of additions is not documented.

use half::bf16;

use super::super::Result;
use super::super::scalar::{ones, sign_extend};
use super::super::state::State;
use super::precision::{Precision, Rounding};
use crate::amdgpu::isa::{Instruction, ModifierFlags, Modifiers, Operand, OperandType, Subtarget};
use crate::run::ErrorKind;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Number {
    Float(Precision),
    BFloat,
    Integer { bits: usize, is_signed: bool },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    /// Each lane has a whole row of `a` and column of `b`, and works with the copies in its own 16 lanes.
    Rdna3,
    Rdna4,
    Cdna,
}

pub(in super::super) struct Product {
    family: Family,
    /// The rows of the result, which is square, and the length of each sum.
    size: usize,
    depth: usize,
    factors: [Number; 2],
    sum: Number,
}

impl Product {
    pub(in super::super) fn of(inst: &Instruction, subtarget: Subtarget) -> Option<Self> {
        let [_, unit, sum, shape, factor, ..] = inst.opcode.info().name.split('_').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let family = match (unit, inst.opcode.info().srcs()[0].ty) {
            ("mfma", _) => Family::Cdna,
            (_, OperandType::Spread(_)) => Family::Rdna4,
            _ => Family::Rdna3,
        };
        let [size, depth] = [shape.split('x').next()?, shape.rsplit('x').next()?].map(|it| it.parse().ok());
        let factors =
            [Number::named(factor, inst.mods.neg & 1 != 0)?, Number::named(factor, inst.mods.neg & 2 != 0)?];
        let is_modified = inst.mods.abs != 0 || inst.mods.neg != 0 && !factor.starts_with("iu");
        let product = Self { family, size: size?, depth: depth?, factors, sum: Number::named(sum, true)? };
        (!is_modified && product.size <= subtarget.wave.lanes() as usize).then_some(product)
    }

    pub(in super::super) fn run(&self, inst: &Instruction, state: &mut State) -> Result {
        if self.family != Family::Cdna && state.exec() != ones(state.lanes() as u64) {
            return Err(ErrorKind::Unsupported.because("what WMMA does with inactive lanes is not defined"));
        }
        let groups = state.lanes() / self.size;
        let results_each = self.size / groups;
        let mut results = Vec::with_capacity(self.size * self.size);
        for lane in 0..state.lanes() {
            for index in 0..results_each {
                let row = self.row(lane / self.size, groups, index);
                let addend = match inst.srcs[2] {
                    Operand::Imm(bits) if matches!(self.sum, Number::Integer { .. }) => {
                        f64::from(bits as i32)
                    }
                    Operand::Imm(bits) => f32::from_bits(bits as u32).into(),
                    tuple => self.sum.read(state, tuple, lane, self.sum_position(index, inst.mods)),
                };
                results.push(addend + self.dot(inst, state, row, lane));
            }
        }
        for (at, result) in results.into_iter().enumerate() {
            let bits = self.sum.encode(result, inst.mods.has(ModifierFlags::CLAMP));
            self.sum.write(
                state,
                inst.defs[0],
                at / results_each,
                self.sum_position(at % results_each, inst.mods),
                bits,
            );
        }
        Ok(())
    }

    /// The row of the `index`th result of a lane in the `group`th `size` lanes.
    fn row(&self, group: usize, groups: usize, index: usize) -> usize {
        match self.family {
            Family::Rdna4 => group % 2 * 8 + group / 2 * 4 + index,
            Family::Cdna if self.sum.bits() == 32 => (index / 4 * groups + group) * 4 + index % 4,
            Family::Rdna3 | Family::Cdna => index * groups + group,
        }
    }

    /// Where in a lane's tuple its `index`th result is, counted in results.
    fn sum_position(&self, index: usize, mods: Modifiers) -> usize {
        let takes_half = self.family == Family::Rdna3 && self.sum.bits() == 16;
        if takes_half { 2 * index + usize::from(mods.opsel >> 2 & 1) } else { index }
    }

    /// A row of `a` times the column of `b` that belongs to a lane.
    fn dot(&self, inst: &Instruction, state: &State, row: usize, lane: usize) -> f64 {
        let (group, column) = (lane / self.size, lane % self.size);
        let groups =
            if self.family == Family::Rdna3 { group..group + 1 } else { 0..state.lanes() / self.size };
        let each = self.depth / groups.len();
        let term = |group: usize, position| {
            let factor = |side: usize, line| {
                self.factors[side].read(state, inst.srcs[side], group * self.size + line, position)
            };
            factor(0, row) * factor(1, column)
        };
        groups.flat_map(|group| (0..each).map(move |position| term(group, position))).sum()
    }
}

impl Number {
    fn named(name: &str, is_signed: bool) -> Option<Self> {
        Some(match name {
            "f16" => Self::Float(Precision::Half),
            "f32" => Self::Float(Precision::Single),
            "f64" => Self::Float(Precision::Double),
            "bf16" => Self::BFloat,
            _ if let Some(bits) = name.strip_prefix("iu") => {
                Self::Integer { bits: bits.parse().ok()?, is_signed }
            }
            _ => Self::Integer { bits: name.strip_prefix('i')?.parse().ok()?, is_signed: true },
        })
    }

    fn bits(self) -> usize {
        match self {
            Self::Float(precision) => (1 + precision.fields().0 + precision.fields().1) as usize,
            Self::BFloat => 16,
            Self::Integer { bits, .. } => bits,
        }
    }

    /// The registers that hold the number at a position of a tuple, and its shift there.
    fn place(self, tuple: Operand, position: usize) -> (Operand, usize) {
        let (bit, dwords) = (position * self.bits(), self.bits().div_ceil(32) as u8);
        let regs = tuple.first_reg().map(|first| Operand::tuple(first.offset((bit / 32) as u16), dwords));
        (regs.unwrap_or(tuple), bit % 32)
    }

    fn read(self, state: &State, tuple: Operand, lane: usize, position: usize) -> f64 {
        let (regs, shift) = self.place(tuple, position);
        let bits = state.value(regs, lane) >> shift & ones(self.bits() as u64);
        match self {
            Self::Float(precision) => precision.widen(bits),
            Self::BFloat => bf16::from_bits(bits as u16).into(),
            Self::Integer { bits: width, is_signed: true } => {
                sign_extend(bits, width as u64).cast_signed() as f64
            }
            Self::Integer { .. } => bits as f64,
        }
    }

    fn encode(self, value: f64, clamps: bool) -> u64 {
        match self {
            Self::Float(precision) => precision.narrow(value, Rounding::Nearest),
            Self::BFloat => bf16::from_f32(value as f32).to_bits().into(),
            Self::Integer { .. } => {
                u64::from(if clamps { value as i32 } else { value as i64 as i32 }.cast_unsigned())
            }
        }
    }

    fn write(self, state: &mut State, tuple: Operand, lane: usize, position: usize, bits: u64) {
        let (regs, shift) = self.place(tuple, position);
        let merged = state.value(regs, lane) & !(ones(self.bits() as u64) << shift) | bits << shift;
        regs.regs()
            .zip([merged, merged >> 32])
            .for_each(|(reg, dword)| state.set_dword(reg, lane, dword as u32));
    }
}

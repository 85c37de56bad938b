//! WMMA and MFMA: `d = a × b + c`, with each matrix spread over the lanes.
//!
//! A *line* is a row of `a` or a column of `b`. As many lanes as there are lines form a *group*, and the groups
//! take turns to hold a *run* of each line. Sums are rounded once; the hardware's order of additions is not
//! documented.

use super::super::Result;
use super::super::scalar::ones;
use super::super::state::State;
use super::conversion::power_of_two;
use super::element::{self, Field, Float, Overflow};
use crate::amdgpu::isa::{Element, Instruction, Matrix, ModifierFlags, Operand, Setting, Spreading};
use crate::run::ErrorKind;

pub(in super::super) fn multiply(matrix: Matrix, inst: &Instruction, state: &mut State) -> Result {
    if !matrix.is_mfma() && state.exec() != ones(state.lanes() as u64) {
        return Err(ErrorKind::Unsupported.because("what WMMA does with inactive lanes is not defined"));
    }
    let product = Product { matrix, inst, state, lanes: state.lanes() as u32 };
    let results = product.results();
    results.into_iter().for_each(|(field, bits)| field.write(state, bits));
    Ok(())
}

struct Product<'a> {
    matrix: Matrix,
    inst: &'a Instruction,
    state: &'a State,
    lanes: u32,
}

impl Product<'_> {
    fn results(&self) -> Vec<(Field, u64)> {
        let Matrix { spreading, size, blocks, .. } = self.matrix;
        // On RDNA 3, each group works with a copy of its own.
        let copies = if spreading == Spreading::Rdna3 { self.lanes / size } else { 1 };
        let mut results = Vec::new();
        for (block, copy) in (0..blocks).flat_map(|block| (0..copies).map(move |copy| (block, copy))) {
            let [a, b] = [0, 1]
                .map(|side| (0..size).map(|line| self.line(side, block + copy, line)).collect::<Vec<_>>());
            for (row, column) in
                (copy..size).step_by(copies as usize).flat_map(|row| (0..size).map(move |it| (row, it)))
            {
                let field = self.sum_field(block, row, column);
                let terms = a[row as usize].iter().zip(&b[column as usize]);
                let sum: f64 = terms.filter_map(|(&a, &b)| Some(a? * b?)).sum();
                results.push((field, self.encode(self.addend(field) + sum)));
            }
        }
        results
    }

    /// Zero if the instruction does not have it.
    fn setting(&self, setting: Setting) -> u32 {
        let has = self.inst.opcode.info().settings(self.state.subtarget.chip).contains(&setting);
        if has { setting.of(self.inst.mods).into() } else { 0 }
    }

    /// The terms of a line. Those that a sparse factor leaves out are missing.
    fn line(&self, side: usize, block: u32, line: u32) -> Vec<Option<f64>> {
        let element = self.matrix.elements(self.inst.mods)[side];
        let is_sparse = self.matrix.is_sparse && side == 0;
        let sign = if self.setting(Setting::Negations) >> side & 1 == 1 { -1.0 } else { 1.0 };
        let is_signed = self.inst.mods.neg >> side & 1 == 1;
        let mut terms = vec![None; self.matrix.depth as usize];
        for term in 0..self.stored_terms(side) {
            let (lane, position) = self.place(side, block, line, term);
            let field = Field {
                operand: self.inst.srcs[side],
                lane,
                low: position * element.bits(),
                width: element.bits(),
            };
            let value = element::value(element, field.read(self.state), is_signed, self.state.subtarget.chip);
            let index = if is_sparse { term / 2 * 4 + self.sparse_index(lane, position) } else { term };
            let before = terms[index as usize].unwrap_or(-0.0);
            terms[index as usize] = Some(before + sign * value * self.scale(side, line, term));
        }
        terms
    }

    fn stored_terms(&self, side: usize) -> u32 {
        self.matrix.depth >> u32::from(self.matrix.is_sparse && side == 0)
    }

    /// How many groups share each line of a factor.
    fn groups(&self, side: usize) -> u32 {
        match self.matrix.spreading {
            Spreading::Cdna => self.lanes / (self.matrix.size * self.matrix.blocks),
            Spreading::Rdna3 => 1,
            // A lane has a dword at least.
            Spreading::Rdna4 => (self.lanes / self.matrix.size)
                .min(self.stored_terms(side) * self.matrix.factors[side].bits() / 32),
        }
    }

    /// The lane that has a term, and the term's position there.
    fn place(&self, side: usize, block: u32, line: u32, term: u32) -> (usize, u32) {
        let Matrix { spreading, size, depth, blocks, is_sparse, .. } = self.matrix;
        let (groups, bits) = (self.groups(side), self.matrix.elements(self.inst.mods)[side].bits());
        let share = self.stored_terms(side) / groups;
        let run = match spreading {
            Spreading::Rdna4 => (depth / groups).min(128 / bits) >> u32::from(is_sparse && side == 0),
            Spreading::Cdna if share * bits == 256 => share / 2,
            _ => share,
        };
        let (group, position) = (term / run % groups, term / (run * groups) * run + term % run);
        let lane = match spreading {
            Spreading::Rdna3 => line + size * block,
            Spreading::Rdna4 if groups == 4 && bits < 16 => line + size * [0, 2, 1, 3][group as usize],
            Spreading::Rdna4 => line + size * group,
            Spreading::Cdna if is_sparse || self.matrix.factors[0] == Element::Chosen => line + size * group,
            Spreading::Cdna => self.broadcast(side, line + size * blocks * group, block),
        };
        (lane as usize, position)
    }

    /// The lane that a block of an MFMA really reads, where the first block's would be `lane`.
    fn broadcast(&self, side: usize, lane: u32, block: u32) -> u32 {
        let (size, blocks) = (self.matrix.size, self.matrix.blocks);
        if side == 0 {
            let shared = (1 << self.setting(Setting::BlockGroup)) - 1;
            return lane + size * ((block & !shared | self.setting(Setting::Block) & shared) % blocks);
        }
        let lane = lane + size * block;
        match self.setting(Setting::LanePattern) {
            0 => lane,
            1 => lane % 32,
            2 => lane | 32,
            3 => (lane + 16) % 64,
            pattern => lane % 16 + 16 * (pattern - 4),
        }
    }

    /// Which of its four places a term of a sparse factor has.
    fn sparse_index(&self, lane: usize, position: u32) -> u32 {
        let set = match self.setting(Setting::BlockGroup) {
            0 => self.setting(Setting::Block) + self.setting(Setting::IndexKey),
            _ => 0,
        };
        let low = 2 * (set * self.stored_terms(0) / self.groups(0) + position) % 32;
        Field { operand: self.inst.srcs[2], lane, low, width: 2 }.read(self.state) as u32
    }

    fn scale(&self, side: usize, line: u32, term: u32) -> f64 {
        if !self.matrix.is_scaled {
            return 1.0;
        }
        let [low, high] = [Setting::ScaleLow, Setting::ScaleHigh].map(|bit| self.setting(bit) >> side & 1);
        let lane = (line + self.matrix.size * (term / 32)) as usize;
        let field = Field { operand: self.inst.srcs[3 + side], lane, low: 8 * low + 16 * high, width: 8 };
        power_of_two(field.read(self.state) as u8)
    }

    /// Where a number of the result is.
    fn sum_field(&self, block: u32, row: u32, column: u32) -> Field {
        let Matrix { spreading, size, sum, .. } = self.matrix;
        let (groups, width) = (self.lanes / size, sum.bits());
        let (group, low) = match spreading {
            Spreading::Rdna3 => (row % groups, row / groups * 32 + 16 * u32::from(self.inst.mods.opsel >> 2)),
            Spreading::Rdna4 if groups == 2 => (row / 8, row % 8 * width),
            Spreading::Rdna4 => (row / 8 + row / 4 % 2 * 2, row % 4 * width),
            Spreading::Cdna => {
                // A lane has `height` rows in a row. Small blocks lie side by side.
                let height = if sum == Element::Double { 1 } else { 4 };
                let side_by_side = self.lanes.div_ceil(size * size / height);
                let (bands, band) = (groups / side_by_side, row / height);
                let rounds = band / bands + block / side_by_side * (size / height / bands);
                (
                    block % side_by_side + side_by_side * (band % bands),
                    (row % height + height * rounds) * width,
                )
            }
        };
        Field { operand: self.inst.defs[0], lane: (column + size * group) as usize, low, width }
    }

    fn addend(&self, result: Field) -> f64 {
        let (sum, chip) = (self.matrix.sum, self.state.subtarget.chip);
        let value = match self.inst.srcs[if self.matrix.is_sparse { 3 } else { 2 }] {
            Operand::Imm(bits) if sum.is_integer() => (bits as i32).into(),
            Operand::Imm(bits) => f32::from_bits(bits as u32).into(),
            operand => element::value(sum, Field { operand, ..result }.read(self.state), true, chip),
        };
        if self.setting(Setting::Negations) & 4 == 0 { value } else { -value }
    }

    fn encode(&self, value: f64) -> u64 {
        match Float::of(self.matrix.sum, self.state.subtarget.chip) {
            Some(float) => float.encode(value, None, Overflow::Special),
            None if self.matrix.sum == Element::Double => value.to_bits(),
            None if self.inst.mods.has(ModifierFlags::CLAMP) => (value as i32).cast_unsigned().into(),
            None => (value as i64 as u32).into(),
        }
    }
}

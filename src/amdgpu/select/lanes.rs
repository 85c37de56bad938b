//! The intrinsics that move data between the lanes of a row or of a wave: DPP and permlanes.

use super::Selector;
use super::integer::Alu;
use super::wide::constant_pair;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Dpp, Generation, Modifiers, Setting, WaveSize};
use crate::amdgpu::machine::{MaskOp, Src, Word, Words};
use crate::mir::{Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Permutation {
    /// `[old,] source, pattern, rows, banks, reads zero`
    Dpp,
    /// `source, lanes`
    Dpp8,
    /// `old, source, lanes…, fetch inactive, reads zero`
    Rows(Opcode),
    /// `source`
    Halves,
}

/// `row_bcast:15` and `row_bcast:31`
const ROW_BROADCASTS: [u16; 2] = [0x142, 0x143];

impl Selector<'_> {
    pub(super) fn permute(&mut self, permutation: Permutation, args: &[Value]) -> Option<Words> {
        let (f, chip) = (self.f, self.e.subtarget.chip);
        let (opcode, mods, old, source, selectors) = match (permutation, args) {
            (Permutation::Dpp, &[ref old @ .., source, pattern, rows, banks, reads_zero]) => {
                let mut dpp = Dpp {
                    pattern: u16::try_from(f.as_bits(pattern)?).ok().filter(|&pattern| pattern < 0x200)?,
                    rows: f.as_bits(rows)? as u8 & 15,
                    banks: f.as_bits(banks)? as u8 & 15,
                    reads_zero: f.as_bits(reads_zero)? == 1,
                    fetch_inactive: false,
                };
                // A lane without a source then gets its zero from the instruction.
                dpp.reads_zero |= old.iter().any(|&old| f.is_undef(old) || f.as_bits(old) == Some(0));
                if ROW_BROADCASTS.contains(&dpp.pattern) && chip.generation > Generation::Gfx9 {
                    return self.broadcast_to_rows(dpp, *old.first().unwrap_or(&source), source);
                }
                (V_MOV_B32_DPP, Modifiers::dpp(dpp), *old.first().unwrap_or(&source), source, &[][..])
            }
            (Permutation::Dpp8, &[source, lanes]) => {
                (V_MOV_B32_DPP, Modifiers::dpp8(f.as_bits(lanes)? as u32, false), source, source, &[][..])
            }
            (Permutation::Rows(opcode), &[old, source, ref lanes @ .., inactive, zero]) => {
                let opsel = (f.as_bits(inactive)? & 1 | (f.as_bits(zero)? & 1) << 1) as u8;
                (opcode, Modifiers { opsel, ..Modifiers::default() }, old, source, lanes)
            }
            (Permutation::Halves, &[source]) if self.e.subtarget.wave == WaveSize::Wave32 => {
                return Some(self.words(source));
            }
            (Permutation::Halves, &[source]) => {
                (V_PERMLANE64_B32, Modifiers::default(), source, source, &[][..])
            }
            _ => return None,
        };
        let exists = mods.extension().map_or(opcode.exists_on(chip), |dpp| dpp.exists_on(chip));
        if !exists || f.ty(old) != f.ty(source) || f.ty(source) == Type::I1 {
            return None;
        }
        let selectors: Vec<Src> = selectors.iter().map(|&lanes| self.word(lanes).into()).collect();
        let words = self.words(source).into_iter().zip(self.words(old));
        let permuted = |(source, old): (Word, Word)| {
            let old = opcode.info().tied().map(|_| old.into());
            let srcs: Vec<Src> = [source.into()].into_iter().chain(selectors.clone()).chain(old).collect();
            self.e.op_with(opcode, mods, &srcs)[0]
        };
        Some(words.map(permuted).collect())
    }

    /// RDNA lacks these two patterns, but libraries that do not know a chip take it for gfx9.
    fn broadcast_to_rows(&mut self, dpp: Dpp, old: Value, source: Value) -> Option<Words> {
        let (wave, mut olds) = (self.e.subtarget.wave, self.words(old).into_iter());
        let banks: u64 = (0..4).filter(|bank| dpp.banks >> bank & 1 == 1).map(|bank| 15 << (4 * bank)).sum();
        self.each_word(source, |this, word| {
            let mut result = olds.next().unwrap_or(Word::Undef);
            for row in (0..wave.lanes() / 16).filter(|row| dpp.rows >> row & 1 == 1) {
                let lanes = &constant_pair(banks << (16 * row))[..wave.mask_dwords().into()];
                if dpp.reads_zero {
                    result = this.e.word(V_CNDMASK_B32, &[result.into(), 0.into(), lanes.into()]);
                }
                let is_from_last_row = dpp.pattern == ROW_BROADCASTS[0];
                let from =
                    if is_from_last_row { (16 * row).checked_sub(1) } else { (row >= 2).then_some(31) };
                let Some(from) = from else { continue };
                let value = this.e.word(V_READLANE_B32, &[word.into(), from.into()]);
                let (active, none) = (this.exec()[from as usize / 32], this.mask_of(false));
                this.e.op(S_BITCMP1_B32, &[active.into(), (from % 32).into()]);
                let written = this.e.op(MaskOp::SELECT.opcode(wave), &[lanes.into(), none.into()]);
                result = this.e.word(V_CNDMASK_B32, &[result.into(), value.into(), written.into()]);
            }
            result
        })
    }

    /// `first, second, fetch inactive, reads zero`
    pub(super) fn swap_rows(&mut self, opcode: Opcode, args: &[Value]) -> Option<Words> {
        let &[first, second, inactive, zero] = args else { return None };
        let mods = Setting::FetchInactive.set(Modifiers::default(), self.f.as_bits(inactive)? as u8);
        let mods = Setting::BoundControl.set(mods, self.f.as_bits(zero)? as u8);
        let srcs = [first, second].map(|operand| Src::from(self.word(operand)));
        opcode.exists_on(self.e.subtarget.chip).then(|| self.e.op_with(opcode, mods, &srcs))
    }

    pub(super) fn shuffle(&mut self, x: Value, lane: Value) -> Option<Words> {
        let subtarget = self.e.subtarget;
        // There, a permute stays in its half of the wave.
        if subtarget.wave == WaveSize::Wave64
            && matches!(subtarget.chip.generation, Generation::Gfx10 | Generation::Gfx11)
        {
            return None;
        }
        let lane = self.word(lane);
        let address = self.alu(Alu::Shl, lane, 2);
        self.each_word(x, |this, word| this.e.word(DS_BPERMUTE_B32, &[address.into(), word.into()]))
    }
}

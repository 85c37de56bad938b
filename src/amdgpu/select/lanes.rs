//! The intrinsics that move data between the lanes of a row or of a wave: DPP and permlanes.

use super::Selector;
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Dpp, Modifiers, WaveSize};
use crate::amdgpu::machine::{Src, Word, Words};
use crate::mir::{Type, Value};

#[derive(Clone, Copy)]
pub(super) enum Permutation {
    /// `[old,] source, pattern, rows, banks, reads zero`
    Dpp,
    /// `source, lanes`
    Dpp8,
    /// `old, source, low lanes, high lanes, fetch inactive, reads zero`
    WithinRows,
    AcrossRows,
    /// `source`
    Halves,
}

impl Selector<'_> {
    pub(super) fn permute(&mut self, permutation: Permutation, args: &[Value]) -> Option<Words> {
        let (f, chip) = (self.f, self.e.subtarget.chip);
        let (opcode, mods, old, source, selectors) = match (permutation, args) {
            (Permutation::Dpp, &[ref old @ .., source, pattern, rows, banks, reads_zero]) => {
                let dpp = Dpp {
                    pattern: u16::try_from(f.as_bits(pattern)?).ok().filter(|&pattern| pattern < 0x200)?,
                    rows: f.as_bits(rows)? as u8 & 15,
                    banks: f.as_bits(banks)? as u8 & 15,
                    reads_zero: f.as_bits(reads_zero)? == 1,
                    fetch_inactive: false,
                };
                (V_MOV_B32_DPP, Modifiers::dpp(dpp), *old.first().unwrap_or(&source), source, &[][..])
            }
            (Permutation::Dpp8, &[source, lanes]) => {
                (V_MOV_B32_DPP, Modifiers::dpp8(f.as_bits(lanes)? as u32), source, source, &[][..])
            }
            (Permutation::WithinRows | Permutation::AcrossRows, &[old, source, _, _, inactive, zero]) => {
                let opcode = if let Permutation::WithinRows = permutation {
                    V_PERMLANE16_B32
                } else {
                    V_PERMLANEX16_B32
                };
                let opsel = (f.as_bits(inactive)? & 1 | (f.as_bits(zero)? & 1) << 1) as u8;
                (opcode, Modifiers { opsel, ..Modifiers::default() }, old, source, &args[2..4])
            }
            (Permutation::Halves, &[source]) if self.e.subtarget.wave == WaveSize::Wave32 => {
                return Some(self.words(source));
            }
            (Permutation::Halves, &[source]) => {
                (V_PERMLANE64_B32, Modifiers::default(), source, source, &[][..])
            }
            _ => return None,
        };
        let exists = mods.extension().map_or(opcode.exists_on(chip), |dpp| dpp.exists_on(chip.generation));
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
}

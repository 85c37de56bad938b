//! How many registers of each file a kernel descriptor grants, and an instruction needs.

use super::Result;
use crate::amdgpu::isa::{Generation, Reg, Subtarget};
use crate::amdgpu::object::descriptor::{Descriptor, SGPR_BLOCKS};
use crate::run::ErrorKind;

/// Each file's letter and first register.
const FILES: [(char, Reg); 3] = [('s', Reg::sgpr(0)), ('v', Reg::vgpr(0)), ('a', Reg::from_number(512))];

#[derive(Clone, Copy, Default)]
pub(super) struct Counts([u32; FILES.len()]);

impl Counts {
    pub(super) fn granted(descriptor: &Descriptor, subtarget: Subtarget) -> Self {
        let [vgprs, agprs] = descriptor.vector_registers(subtarget);
        let is_counted = subtarget.chip.generation == Generation::Gfx9;
        let sgprs = if is_counted { 8 * (descriptor.get(SGPR_BLOCKS) + 1) } else { u32::MAX };
        Self([sgprs.min(subtarget.chip.sgprs.into()), vgprs, agprs.min(256)])
    }

    /// The least that include these registers, if each is `shift` places further on.
    pub(super) fn covering(regs: impl Iterator<Item = Reg>, shift: u32, subtarget: Subtarget) -> Self {
        let mut counts = Self::default();
        for reg in regs.filter(|reg| reg.is_vgpr() || reg.number() < subtarget.chip.sgprs) {
            let file = usize::from(reg.is_vgpr()) + usize::from(reg.is_agpr());
            let needed = shift.saturating_add(u32::from(reg.number() - FILES[file].1.number()) + 1);
            counts.0[file] = counts.0[file].max(needed);
        }
        counts
    }

    /// How many vector registers there are from `v0` to the last one granted.
    pub(super) fn vector_span(self) -> usize {
        let Self([_, vgprs, agprs]) = self;
        (if agprs == 0 { vgprs } else { 256 + agprs }) as usize
    }

    #[inline]
    pub(super) fn grant(self, needed: Self) -> Result {
        let Some(file) = (0..FILES.len()).find(|&file| needed.0[file] > self.0[file]) else { return Ok(()) };
        let (letter, index, granted) = (FILES[file].0, needed.0[file] - 1, self.0[file]);
        Err(ErrorKind::Register
            .because(format!("{letter}{index} is beyond the {granted} that the descriptor grants")))
    }
}

//! A chip together with the modes that code runs in on it.

use std::fmt;

use super::{Chip, Features, Generation, Opcode, Reg};

/// The number of lanes in a wave.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum WaveSize {
    Wave32,
    Wave64,
}

impl WaveSize {
    pub(crate) const fn lanes(self) -> u32 {
        32 * self.mask_dwords() as u32
    }

    /// The SGPRs that hold one bit for each lane.
    pub(crate) const fn mask_dwords(self) -> u8 {
        match self {
            Self::Wave32 => 1,
            Self::Wave64 => 2,
        }
    }
}

/// A chip, and the mode that code runs in on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Subtarget {
    pub(crate) chip: &'static Chip,
    pub(crate) wave: WaveSize,
    /// Whether the waves of a work-group may be on compute units with different first-level caches.
    pub(crate) spreads_groups: bool,
    /// Whether these are on, for code that runs only one way. Only a chip that has the feature has a say.
    pub(crate) xnack: Option<bool>,
    pub(crate) sram_ecc: Option<bool>,
    /// `+enable-flat-scratch`: whether the code of other objects is known to have lanec's kind of stack.
    pub(crate) flat_scratch: bool,
    /// `+real-true16`: whether assembly names the halves of VGPRs, and every 16-bit operand can be either.
    pub(crate) names_halves: bool,
}

impl Subtarget {
    pub(crate) const fn new(chip: &'static Chip, wave: WaveSize) -> Self {
        Self {
            chip,
            wave,
            spreads_groups: chip.usually_spreads_groups(),
            xnack: None,
            sram_ecc: None,
            flat_scratch: false,
            names_halves: matches!(chip.generation, Generation::Gfx11),
        }
    }

    /// Each wave size that each chip has, the usual one first.
    #[cfg(test)]
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let sizes = |chip| [WaveSize::Wave32, WaveSize::Wave64].map(|wave| Self::new(chip, wave));
        (Chip::ALL.iter().copied().flat_map(sizes))
            .filter(|it| it.wave == WaveSize::Wave64 || it.has(Features::WAVE32))
    }

    /// How many SIMDs hold the waves of a work-group.
    pub(crate) fn simds(self) -> u32 {
        if self.chip.usually_spreads_groups() && !self.spreads_groups { 2 } else { 4 }
    }

    /// The flags of the ELF header.
    pub(crate) fn elf_flags(self) -> u32 {
        let mode = |feature, setting: Option<bool>| {
            u32::from(self.has(feature)) * setting.map_or(1, |is_on| 2 + u32::from(is_on))
        };
        u32::from(self.chip.elf_mach)
            | mode(Features::XNACK, self.xnack) << 8
            | mode(Features::SRAM_ECC, self.sram_ecc) << 10
            // The version of a generic target.
            | u32::from(self.has(Features::GENERIC)) << 24
    }

    /// The inverse of [`Self::elf_flags`].
    pub(crate) fn from_elf_flags(flags: u32, wave: WaveSize) -> Option<Self> {
        let chip = Chip::ALL.iter().find(|chip| chip.elf_mach == flags as u8)?;
        let [xnack, sram_ecc] = [8, 10].map(|low| (flags >> low & 2 != 0).then_some(flags >> low & 1 != 0));
        // The bytes may name halves, whatever the assembly did.
        let names_halves = chip.generation >= Generation::Gfx11;
        Some(Self { xnack, sram_ecc, names_halves, ..Self::new(chip, wave) })
    }

    /// Such as `gfx90a:sramecc+:xnack-`.
    pub(crate) fn target_id(self) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            f.write_str(self.chip.name)?;
            [("sramecc", self.sram_ecc), ("xnack", self.xnack)].into_iter().try_for_each(|(name, setting)| {
                setting.map_or(Ok(()), |is_on| write!(f, ":{name}{}", if is_on { '+' } else { '-' }))
            })
        })
    }

    /// What the first register of a tuple of VGPRs must be a multiple of.
    pub(crate) fn vgpr_alignment(self) -> u16 {
        1 + u16::from(self.has(Features::CDNA2))
    }

    pub(crate) fn has(self, features: Features) -> bool {
        self.chip.has(features)
    }

    /// Whether a write to an SGPR may need a wait before the next read.
    pub(crate) fn has_sgpr_write_hazard(self) -> bool {
        self.has(Features::SGPR_WRITE_HAZARD)
            || self.has(Features::MASK_WRITE_HAZARD) && self.wave == WaveSize::Wave64
    }

    /// How many VGPRs above the result of a gather of halves must exist. gfx9 counts a register for each half.
    pub(crate) fn gather_overhang(self) -> u8 {
        let is_gfx9 = self.chip.generation == Generation::Gfx9;
        if is_gfx9 && Opcode::IMAGE_GATHER4_LZ.exists_on(self.chip) { 2 } else { 0 }
    }

    /// Whether the code must be able to run with XNACK on.
    pub(crate) fn may_replay(self) -> bool {
        self.has(Features::XNACK) && self.xnack != Some(false)
    }

    /// Whether a load can fill half a register. With ECC, it writes both.
    pub(crate) fn loads_keep_other_half(self) -> bool {
        !self.has(Features::SRAM_ECC) || self.sram_ecc == Some(false)
    }

    /// What so many VGPRs and AGPRs take of a SIMD's registers. Before CDNA 2, each kind has a file of its own.
    pub(crate) fn vector_registers(self, vgprs: u16, agprs: u16) -> u16 {
        if self.has(Features::CDNA2) && agprs > 0 {
            vgprs.next_multiple_of(4) + agprs
        } else {
            vgprs.max(agprs)
        }
    }

    /// For code that takes `vgprs`, as [`Self::vector_registers`] counts them.
    pub(crate) fn vgprs_to_allocate(self, vgprs: u16) -> u16 {
        (vgprs + u16::from(self.has(Features::LAST_VGPR_SHIFT_BUG) && vgprs < Reg::VGPRS)).max(1)
    }

    /// How many waves fit on a SIMD if each has `vgprs` VGPRs.
    pub(crate) fn occupancy(self, vgprs: u16) -> u16 {
        let in_wave32_units = self.vgprs_to_allocate(vgprs) * u16::from(self.wave.mask_dwords());
        let allocated = in_wave32_units.next_multiple_of(self.chip.vgpr_granule);
        (self.chip.vgpr_file / allocated).min(self.chip.max_waves)
    }

    /// The inverse: with how many VGPRs each so many `waves` still fit.
    pub(crate) fn most_vgprs(self, waves: u16) -> u16 {
        if waves > self.chip.max_waves {
            return 0;
        }
        let granules = self.chip.vgpr_file / waves.max(1) / self.chip.vgpr_granule;
        let most = granules * self.chip.vgpr_granule / u16::from(self.wave.mask_dwords());
        most - u16::from(self.vgprs_to_allocate(most) > most)
    }
}

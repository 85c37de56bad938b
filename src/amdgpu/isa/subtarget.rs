//! Chips and wave sizes.

/// A family of chips that share their encodings. Indexes the columns of the opcode table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Generation {
    Gfx11,
}

impl Generation {
    pub(super) const ALL: [Self; 1] = [Self::Gfx11];
}

bitflags::bitflags! {
    /// What sets a chip apart from others. Passes test these, never a chip's name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        /// In wave32, user and system SGPRs are only initialised if there are at least 16.
        const USER_SGPR_INIT16_BUG = 1 << 0;
        /// A VALU instruction may read a transcendental's result before it is written.
        const TRANS_USE_HAZARD = 1 << 1;
        /// A permlane right after `v_cmpx` may see the old exec mask.
        const CMPX_PERMLANE_HAZARD = 1 << 2;
        /// The result of `v_mad_u64_u32` and `v_mad_i64_i32` must not overlap a source.
        const MAD_INTRA_FORWARDING_BUG = 1 << 3;
        /// In wave64, a lane mask that is rewritten after a VALU read it is slow to settle.
        const MASK_WRITE_HAZARD = 1 << 4;
        /// So is any SGPR that a VALU has read, in either wave size.
        const SGPR_WRITE_HAZARD = 1 << 5;
        /// In wave64, results from before and after a change of EXEC are not forwarded together.
        const PARTIAL_FORWARDING_HAZARD = 1 << 6;
        /// The hardware does not check some dependences; code must leave time for them.
        const MANUAL_WAIT_STATES = 1 << 7;
        /// VALU instructions overlap, so there are more of those.
        const VALU_COEXECUTION = 1 << 8;
        /// Memory instructions must have finished before a barrier.
        const BARRIER_NEEDS_IDLE_MEMORY = 1 << 9;
        /// A flat access may finish before earlier ones.
        const FLAT_IN_ANY_ORDER = 1 << 10;
        /// Loads are counted in order, but a later one may write its registers first.
        const LOADS_WRITE_IN_ANY_ORDER = 1 << 11;
        /// A sample that needs no filtering may write its registers before an earlier one.
        const POINT_SAMPLING_SHORTCUT = 1 << 12;
        /// Can replay memory instructions after a page fault.
        const XNACK = 1 << 13;
    }
}

/// One processor, as `-mcpu` names it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Chip {
    pub(crate) name: &'static str,
    pub(crate) generation: Generation,
    pub(crate) features: Features,
    /// `EF_AMDGPU_MACH` in the ELF header's flags.
    pub(crate) elf_mach: u8,
    /// The SGPRs that code can name, not counting VCC.
    pub(crate) sgprs: u16,
    /// The VGPRs that code can name.
    pub(crate) vgprs: u16,
    /// The VGPRs that the waves on one SIMD share, and the unit they get them in, for wave32.
    vgpr_file: u16,
    vgpr_granule: u16,
    /// The most waves that one SIMD holds.
    max_waves: u16,
    /// The most LDS that a work-group can have.
    pub(crate) lds_bytes: u32,
    /// How many different scalar registers and literals one vector instruction can read.
    pub(crate) constant_bus: usize,
}

impl Chip {
    pub(crate) const GFX1100: &Self = &Self {
        name: "gfx1100",
        generation: Generation::Gfx11,
        features: Features::from_bits_retain(0b101_1111),
        elf_mach: 0x41,
        sgprs: 106,
        vgprs: 256,
        vgpr_file: 1536,
        vgpr_granule: 24,
        max_waves: 16,
        lds_bytes: 64 << 10,
        constant_bus: 2,
    };

    pub(crate) const ALL: &[&Self] = &[Self::GFX1100];

    pub(crate) fn from_name(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|chip| chip.name == name)
    }
}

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
}

impl Subtarget {
    pub(crate) fn has(self, features: Features) -> bool {
        self.chip.features.contains(features)
    }

    /// Whether a write to an SGPR may need a wait before the next read.
    pub(crate) fn has_sgpr_write_hazard(self) -> bool {
        self.has(Features::SGPR_WRITE_HAZARD)
            || self.has(Features::MASK_WRITE_HAZARD) && self.wave == WaveSize::Wave64
    }

    /// Whether the code must be able to run with XNACK on.
    pub(crate) fn may_replay(self) -> bool {
        self.has(Features::XNACK)
    }

    /// How many waves fit on a SIMD if each has `vgprs` VGPRs.
    pub(crate) fn occupancy(self, vgprs: u16) -> u16 {
        let in_wave32_units = vgprs.max(1) * u16::from(self.wave.mask_dwords());
        let allocated = in_wave32_units.next_multiple_of(self.chip.vgpr_granule);
        (self.chip.vgpr_file / allocated).min(self.chip.max_waves)
    }
}

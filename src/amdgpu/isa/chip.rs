//! The chips, and what sets each apart.

use super::WaveSize;

/// A family of chips that share their encodings. Indexes the columns of the opcode table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Generation {
    Gfx9,
    /// Its second family, gfx10.3, only.
    Gfx10,
    Gfx11,
    Gfx12,
}

impl Generation {
    pub(super) const ALL: [Self; 4] = [Self::Gfx9, Self::Gfx10, Self::Gfx11, Self::Gfx12];
}

bitflags::bitflags! {
    /// What sets a chip apart from others. Passes test these, never a chip's name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u64 {
        // Faults, and dependences that the hardware leaves to the code.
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
        /// A 64-bit shift goes wrong if its amount is in the wave's last VGPR.
        const LAST_VGPR_SHIFT_BUG = 1 << 13;
        /// The message that gives a wave's VGPRs back must follow an `s_nop`.
        const PAUSE_BEFORE_RELEASE = 1 << 14;
        /// `s_trap` does nothing in the privileged mode that ROCm runs waves in.
        const TRAP_IS_SKIPPED = 1 << 15;
        /// Moves to and from AGPRs run in the matrix unit, which checks no dependence.
        const AGPR_MOVE_HAZARDS = 1 << 20;

        // Modes.
        /// Can replay memory instructions after a page fault.
        const XNACK = 1 << 16;
        /// Can protect its registers and caches with error-correcting codes.
        const SRAM_ECC = 1 << 17;
        const WAVE32 = 1 << 18;
        /// It stands for a family: its code runs on each chip of that.
        const GENERIC = 1 << 19;

        // How a wave starts.
        /// The work-item ids share `v0`, ten bits each. Otherwise they are in `v0`, `v1` and `v2`.
        const PACKED_ITEM_IDS = 1 << 24;
        /// The hardware points scratch instructions at the wave's memory. Otherwise the code must.
        const ARCHITECTED_SCRATCH = 1 << 25;
        /// The work-group id in x is in `ttmp9`; those in y and z are the halves of `ttmp7`.
        const GROUP_IDS_IN_TTMPS = 1 << 26;

        // Operands.
        /// `null` discards a result.
        const NULL_REGISTER = 1 << 32;
        /// The long VALU encodings can have a literal.
        const LONG_LITERALS = 1 << 33;
        /// A scratch address may have no register at all.
        const CONSTANT_SCRATCH_ADDRESSES = 1 << 34;

        // Instructions.
        /// Dot products, and fused multiply-adds of more kinds.
        const DOT_PRODUCTS = 1 << 40;
        /// MFMA and AGPRs.
        const MATRIX_CORES = 1 << 41;
        /// Packed floats and atomics on doubles. AGPRs share the file of the VGPRs, and serve wherever data is
        /// loaded or stored. Tuples start at even numbers.
        const CDNA2 = 1 << 46;
        /// The additions of CDNA 3. Its cache bits name scopes.
        const CDNA3 = 1 << 42;
        const CDNA4 = 1 << 47;
        /// Conversions and products of 8-bit floats. Before CDNA 4, those have no infinity and one zero.
        const BYTE_FLOATS = 1 << 48;
        /// Products of floats that are cut to ten bits of fraction.
        const XF32 = 1 << 49;
        /// Multiply-adds of floats and halves that round twice.
        const MAD_MIX = 1 << 50;
        const SCALAR_FLOATS = 1 << 43;
        const IMAGES = 1 << 44;
        const WMMA = 1 << 45;

        // Atomics.
        /// Below system scope, every atomic operation works on memory that the host shares.
        const ATOMICS_ON_SHARED_MEMORY = 1 << 56;
        /// An atomic sum of `float`s in global memory flushes denormals in every mode.
        const ATOMIC_SUMS_FLUSH = 1 << 57;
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
    /// The VGPRs that code can use.
    pub(crate) vgprs: u16,
    /// The VGPRs that the waves on one SIMD share, and the unit they get them in, for 32 lanes.
    pub(super) vgpr_file: u16,
    pub(super) vgpr_granule: u16,
    /// The most waves that one SIMD holds.
    pub(super) max_waves: u16,
    /// The most LDS that a work-group can have.
    pub(crate) lds_bytes: u32,
    /// The bytes that LDS is handed out in.
    pub(super) lds_granule: u32,
    /// How many different scalar registers and literals one vector instruction can read.
    pub(crate) constant_bus: usize,
}

macro_rules! features {
    ($($feature:ident)*) => { Features::empty()$(.union(Features::$feature))* };
}

const VEGA: Chip = Chip {
    name: "",
    generation: Generation::Gfx9,
    features: features!(MANUAL_WAIT_STATES FLAT_IN_ANY_ORDER XNACK),
    elf_mach: 0,
    sgprs: 102,
    vgprs: 256,
    vgpr_file: 512,
    vgpr_granule: 8,
    max_waves: 10,
    lds_bytes: 64 << 10,
    lds_granule: 512,
    constant_bus: 1,
};

const GCN5: Chip = VEGA.with(features!(BARRIER_NEEDS_IDLE_MEMORY IMAGES));

const CDNA2: Chip = Chip { vgpr_file: 1024, vgpr_granule: 16, max_waves: 8, ..VEGA }
    .with(features!(SRAM_ECC PACKED_ITEM_IDS DOT_PRODUCTS MATRIX_CORES CDNA2));

const CDNA3: Chip = CDNA2
    .with(features!(VALU_COEXECUTION ARCHITECTED_SCRATCH CONSTANT_SCRATCH_ADDRESSES CDNA3))
    .with(features!(ATOMICS_ON_SHARED_MEMORY));

const RDNA2: Chip = Chip {
    generation: Generation::Gfx10,
    features: features!(WAVE32 NULL_REGISTER LONG_LITERALS CONSTANT_SCRATCH_ADDRESSES DOT_PRODUCTS IMAGES),
    sgprs: 106,
    max_waves: 16,
    constant_bus: 2,
    ..CDNA2
};

const SINCE_RDNA3: Features =
    features!(CMPX_PERMLANE_HAZARD PAUSE_BEFORE_RELEASE PACKED_ITEM_IDS ARCHITECTED_SCRATCH WMMA);

const GFX11: Chip = Chip { generation: Generation::Gfx11, ..RDNA2 }
    .with(SINCE_RDNA3)
    .with(features!(MASK_WRITE_HAZARD PARTIAL_FORWARDING_HAZARD));

const RDNA3: Chip = GFX11.with(features!(TRANS_USE_HAZARD MAD_INTRA_FORWARDING_BUG TRAP_IS_SKIPPED));

const RDNA3_5: Chip = GFX11.with(features!(POINT_SAMPLING_SHORTCUT SCALAR_FLOATS));

const RDNA4: Chip = Chip { generation: Generation::Gfx12, ..RDNA2 }
    .with(SINCE_RDNA3)
    .with(features!(SGPR_WRITE_HAZARD LOADS_WRITE_IN_ANY_ORDER GROUP_IDS_IN_TTMPS SCALAR_FLOATS))
    .with(features!(ATOMICS_ON_SHARED_MEMORY))
    .with_more_vgprs();

impl Chip {
    pub(crate) const GFX1100: &Self =
        &RDNA3.named("gfx1100", 0x41).with(features!(USER_SGPR_INIT16_BUG)).with_more_vgprs();

    pub(crate) const ALL: &[&Self] = &[
        &GCN5.named("gfx900", 0x2c).with(features!(MAD_MIX)),
        &GCN5.named("gfx906", 0x2f).with(features!(SRAM_ECC DOT_PRODUCTS)),
        &GCN5
            .named("gfx908", 0x30)
            .with(features!(SRAM_ECC DOT_PRODUCTS MATRIX_CORES))
            .with(features!(AGPR_MOVE_HAZARDS ATOMIC_SUMS_FLUSH)),
        &Self { vgprs: 255, ..CDNA2 }
            .named("gfx90a", 0x3f)
            .with(features!(LAST_VGPR_SHIFT_BUG IMAGES ATOMIC_SUMS_FLUSH)),
        &CDNA3.named("gfx942", 0x4c).with(features!(BYTE_FLOATS XF32)),
        &Self { lds_bytes: 160 << 10, lds_granule: 1280, ..CDNA3 }
            .named("gfx950", 0x4f)
            .with(features!(BYTE_FLOATS CDNA4)),
        &RDNA2.named("gfx1030", 0x36),
        &RDNA2.named("gfx1031", 0x37),
        &RDNA2.named("gfx1032", 0x38),
        &RDNA2.named("gfx1033", 0x39),
        &RDNA2.named("gfx1034", 0x3e),
        &RDNA2.named("gfx1035", 0x3d),
        &RDNA2.named("gfx1036", 0x45),
        Self::GFX1100,
        &RDNA3.named("gfx1101", 0x46).with_more_vgprs(),
        &RDNA3.named("gfx1102", 0x47).with(features!(USER_SGPR_INIT16_BUG)),
        &RDNA3.named("gfx1103", 0x44),
        &RDNA3_5.named("gfx1150", 0x43),
        &RDNA3_5.named("gfx1151", 0x4a).with_more_vgprs(),
        &RDNA3_5.named("gfx1152", 0x55),
        &GFX11.named("gfx1153", 0x58).with(features!(SCALAR_FLOATS)),
        &RDNA4.named("gfx1200", 0x48),
        &RDNA4.named("gfx1201", 0x4e),
        // A family has the instructions that all its chips have, and the faults of each.
        &GCN5.family("gfx9-generic", 0x51),
        &CDNA3.family("gfx9-4-generic", 0x5f),
        &RDNA2.family("gfx10-3-generic", 0x53),
        &RDNA3.family("gfx11-generic", 0x54).with(features!(USER_SGPR_INIT16_BUG POINT_SAMPLING_SHORTCUT)),
        &RDNA4.family("gfx12-generic", 0x59),
    ];

    /// The other chips that LLVM knows.
    pub(crate) const LACKING: &str = "gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 \
        gfx802 gfx803 gfx805 gfx810 gfx902 gfx904 gfx909 gfx90c gfx940 gfx941 gfx1010 gfx1011 gfx1012 gfx1013 \
        gfx10-1-generic gfx1170 gfx1171 gfx1172 gfx1250 gfx1251 gfx12-5-generic gfx1310";

    pub(crate) fn from_name(name: &str) -> Option<&'static Self> {
        Self::ALL.iter().copied().find(|chip| chip.name == name)
    }

    pub(crate) const fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub(crate) const fn usual_wave(&self) -> WaveSize {
        if self.has(Features::WAVE32) { WaveSize::Wave32 } else { WaveSize::Wave64 }
    }

    /// From gfx10 on, compute units come in pairs, which share their work-groups unless told otherwise.
    pub(crate) const fn usually_spreads_groups(&self) -> bool {
        !matches!(self.generation, Generation::Gfx9)
    }

    const fn named(self, name: &'static str, elf_mach: u8) -> Self {
        Self { name, elf_mach, ..self }
    }

    const fn family(self, name: &'static str, elf_mach: u8) -> Self {
        self.named(name, elf_mach).with(Features::GENERIC)
    }

    const fn with(self, features: Features) -> Self {
        Self { features: self.features.union(features), ..self }
    }

    const fn with_more_vgprs(self) -> Self {
        Self { vgpr_file: 1536, vgpr_granule: 24, ..self }
    }
}

//! What a list of target features, such as `+wavefrontsize64,-xnack`, chooses.

use crate::amdgpu::isa::{Chip, Features, Generation, WaveSize};
use crate::vocabulary::{Verdict, Vocabulary, harmless, honoured, refused};

#[derive(Clone, Copy)]
pub(crate) enum Feature {
    Wave(WaveSize),
    CuMode,
    SplitGroups,
    Xnack,
    SramEcc,
    FlatScratch,
    NamedHalves,
    /// lanec's code counts on it.
    Required,
}

const WAVE: &str = "The wave size of a kernel, and of what it calls.";
const TARGET_ID: &str = "Part of the target id, on a chip that has it. All functions must agree.";

pub(crate) static FEATURES: Vocabulary<Feature> = Vocabulary::new(&[
    honoured("wavefrontsize32", Feature::Wave(WaveSize::Wave32), WAVE),
    honoured("wavefrontsize64", Feature::Wave(WaveSize::Wave64), WAVE),
    honoured("cumode", Feature::CuMode, "From gfx10 on, keeps a work-group on one compute unit."),
    honoured(
        "tgsplit",
        Feature::SplitGroups,
        "From gfx90a on in CDNA, lets a work-group spread over several.",
    ),
    honoured("xnack", Feature::Xnack, TARGET_ID),
    honoured("sramecc", Feature::SramEcc, TARGET_ID),
    honoured(
        "enable-flat-scratch",
        Feature::FlatScratch,
        "Says that other objects have lanec's kind of stack.",
    ),
    honoured(
        "real-true16",
        Feature::NamedHalves,
        "From gfx11 on, whether assembly names the halves of registers. As in LLVM 22, only gfx11 does unasked.",
    ),
    honoured(
        "unaligned-access-mode unaligned-buffer-access unaligned-ds-access unaligned-scratch-access \
         trap-handler",
        Feature::Required,
        "Always on, as under ROCm. Turning it off is refused.",
    ),
    harmless(
        "DumpCode dumpcode assembler-permissive-wavesize block-vgpr-csr enable-ds128 enable-prt-strict-null \
         flat-for-global load-store-opt precise-memory promote-alloca relaxed-buffer-oob-mode \
         safe-cu-prefetch safe-smem-prefetch si-scheduler unsafe-ds-offset-folding \
         max-private-element-size-*",
        "Only tunes LLVM's code, or concerns debuggers.",
    ),
    harmless(
        "*-insts *-inst *-bug *-hazard atomic-* addressablelocalmemorysize* localmemorysize* ldsbankcount* \
         max-hard-clause-length-* gfx* dpp* sdwa* flat-* scalar-* *-islands shader-cycles-* *-encoding \
         1024-addressable-vgprs 45-bit-num-records-buffer-resource 64-bit-literals a16 \
         agent-scope-fine-grained-remote-memory-atomics allocate1_5xvgprs aperture-regs \
         architected-flat-scratch architected-sgprs auto-waitcnt-before-barrier back-off-barrier clusters \
         d16-write-vgpr32 default-component-broadcast default-component-zero emulated-system-scope-atomics \
         fast-denormal-f32 fast-fmaf fmaf fp64 full-rate-64-ops g16 gds globally-addressable-scratch gws \
         half-rate-64-ops inv-2pi-inline-imm kernarg-preload lds-barrier-arrive-atomic \
         memory-atomic-fadd-f32-denormal-support mimg-r128 min3-max3-pkf16 minimum3-maximum3-f16 \
         minimum3-maximum3-f32 minimum3-maximum3-pkf16 movrel no-sdst-cmpx packed-fp32-ops packed-tid \
         permlane16-swap permlane32-swap point-sample-accel pseudo-scalar-trans r128-a16 \
         required-export-priority requires-cov6 restricted-soffset s-memrealtime salu-float \
         setreg-vgpr-msb-fixup sramecc-support trig-reduced-range true16 unpacked-d16-vmem vgpr-align2 \
         vgpr-index-mode vmem-write-vgpr-in-order vop3-literal vop3p vopd vscnt wait-xcnt \
         waits-before-system-scope-stores xnack-support force-store-sc0-sc1 vgpr-singleuse-hint",
        "Describes the chip, which `-mcpu` settles. An intrinsic that the chip lacks is an error.",
    ),
    refused("wavefrontsize16", "No chip has it."),
]);

/// What is `None` is left to a list of lower rank, or to the chip.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Choices {
    pub(crate) wave: Option<WaveSize>,
    spreads_groups: Option<bool>,
    pub(super) xnack: Option<bool>,
    pub(super) sram_ecc: Option<bool>,
    pub(super) flat_scratch: Option<bool>,
    pub(super) names_halves: Option<bool>,
}

impl Choices {
    /// As in LLVM, a later item wins, and a mode that the chip lacks is passed over. On failure, names the item.
    pub(crate) fn parse(list: &str, chip: &Chip) -> Result<Self, String> {
        let mut choices = Self::default();
        for item in list.split(',').map(str::trim).filter(|item| !item.is_empty()) {
            let (is_on, name) = (!item.starts_with('-'), item.strip_prefix(['+', '-']).unwrap_or(item));
            match FEATURES.verdict(name.as_bytes()) {
                Some(Verdict::Harmless) => {}
                None | Some(Verdict::Refused) if !is_on => {}
                Some(Verdict::Honoured(Feature::Required)) if is_on => {}
                None | Some(Verdict::Refused | Verdict::Honoured(Feature::Required)) => {
                    return Err(format!("the target feature `{item}`"));
                }
                Some(Verdict::Honoured(feature)) => choices.set(feature, is_on, chip),
            }
        }
        Ok(choices)
    }

    /// What follows the chip in a target id, such as `:sramecc+:xnack-`.
    pub(crate) fn of_target_id(settings: &str, chip: &Chip) -> Result<Self, String> {
        let mut choices = Self::default();
        for setting in settings.split(':').skip(1) {
            let choice = match setting.strip_suffix(['+', '-']) {
                Some("xnack") if chip.has(Features::XNACK) => &mut choices.xnack,
                Some("sramecc") if chip.has(Features::SRAM_ECC) => &mut choices.sram_ecc,
                _ => return Err(format!("a target id for {} cannot have `:{setting}`", chip.name)),
            };
            if choice.replace(setting.ends_with('+')).is_some() {
                return Err(format!("the target id has `:{setting}` after another choice for it"));
            }
        }
        Ok(choices)
    }

    fn set(&mut self, feature: Feature, is_on: bool, chip: &Chip) {
        match feature {
            Feature::Wave(wave) if is_on => self.wave = Some(wave),
            Feature::Wave(WaveSize::Wave32) => self.wave = Some(WaveSize::Wave64),
            Feature::Wave(WaveSize::Wave64) => self.wave = Some(chip.usual_wave()),
            Feature::CuMode if chip.generation > Generation::Gfx9 => self.spreads_groups = Some(!is_on),
            Feature::SplitGroups if chip.has(Features::CDNA2) => self.spreads_groups = Some(is_on),
            Feature::Xnack if chip.has(Features::XNACK) => self.xnack = Some(is_on),
            Feature::SramEcc if chip.has(Features::SRAM_ECC) => self.sram_ecc = Some(is_on),
            Feature::FlatScratch => self.flat_scratch = Some(is_on),
            Feature::NamedHalves if chip.generation >= Generation::Gfx11 => self.names_halves = Some(is_on),
            Feature::CuMode
            | Feature::NamedHalves
            | Feature::SplitGroups
            | Feature::Xnack
            | Feature::SramEcc
            | Feature::Required => {}
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            wave: self.wave.or(other.wave),
            spreads_groups: self.spreads_groups.or(other.spreads_groups),
            xnack: self.xnack.or(other.xnack),
            sram_ecc: self.sram_ecc.or(other.sram_ecc),
            flat_scratch: self.flat_scratch.or(other.flat_scratch),
            names_halves: self.names_halves.or(other.names_halves),
        }
    }

    /// A feature that a code object has only once, and in which the two disagree.
    pub(crate) fn conflict_for_object(self, other: Self) -> Option<&'static str> {
        let pairs = [
            ("xnack", self.xnack, other.xnack),
            ("sramecc", self.sram_ecc, other.sram_ecc),
            ("enable-flat-scratch", self.flat_scratch, other.flat_scratch),
        ];
        pairs.into_iter().find(|&(_, a, b)| a.zip(b).is_some_and(|(a, b)| a != b)).map(|pair| pair.0)
    }

    pub(super) fn spreads_groups(self, chip: &Chip) -> bool {
        self.spreads_groups.unwrap_or(chip.usually_spreads_groups())
    }
}

//! What a function's quoted attributes ask for, such as `"target-cpu"="gfx1100"`.

use super::{Fault, Flags, Loc};
use crate::vocabulary::{Verdict, Vocabulary, harmless, honoured, refused};

/// Functions with the same attributes share one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Settings {
    /// Only for writing the module out again.
    written: Vec<(String, String)>,
    pub(crate) cpu: Option<String>,
    /// As `-mattr` takes them. What they mean is up to the target.
    pub(crate) features: String,
    denormals: Option<Denormals>,
    f32_denormals: Option<Denormals>,
    /// The fast-math flags that the whole function takes.
    pub(crate) liberties: Flags,
    /// The most work-items in a work-group that runs it.
    pub(crate) largest_group: Option<u32>,
    /// The fewest waves that should fit one SIMD, and the most that need to.
    pub(crate) least_waves: u16,
    pub(crate) most_waves: Option<u16>,
    /// Whether the grid is always made of whole work-groups.
    pub(crate) has_whole_groups: bool,
    /// What neither it nor its callees need.
    pub(crate) waived: Services,
    pub(crate) needs_no_agprs: bool,
    leaves_ieee_mode: bool,
}

/// What arithmetic does with denormal numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Denormals {
    #[default]
    Keep,
    Flush,
    /// As the caller has it.
    Dynamic,
}

bitflags::bitflags! {
    /// What a runtime sets up only for a kernel that asks.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Services: u8 {
        const PRINTF = 1 << 0;
        const HOSTCALL = 1 << 1;
        const MULTIGRID_SYNC = 1 << 2;
        const HEAP = 1 << 3;
        const DEFAULT_QUEUE = 1 << 4;
        const COMPLETION_ACTION = 1 << 5;
        const DYNAMIC_LDS_SIZE = 1 << 6;
        const QUEUE = 1 << 7;
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Setting {
    Cpu,
    Features,
    Denormals,
    F32Denormals,
    Liberty(Flags),
    GroupSizes,
    Waves,
    WholeGroups,
    Waiver(Services),
    Agprs,
    IeeeMode,
}

const LIBERTY: &str = "Chooses among ROCm's device libraries. Each instruction has its own flags.";
const WAIVER: &str = "The runtime is not asked for it, even if the code might read its hidden argument.";

pub(crate) static QUOTED_ATTRIBUTES: Vocabulary<Setting> = Vocabulary::new(&[
    honoured("target-cpu", Setting::Cpu, "The chip, unless `-mcpu` names one. All kernels must agree."),
    honoured("target-features", Setting::Features, "The function's own features. `-mattr` overrides them."),
    honoured("denormal-fp-math", Setting::Denormals, DENORMALS),
    honoured("denormal-fp-math-f32", Setting::F32Denormals, DENORMALS),
    honoured("no-nans-fp-math", Setting::Liberty(Flags::NNAN), LIBERTY),
    honoured("no-infs-fp-math", Setting::Liberty(Flags::NINF), LIBERTY),
    honoured("unsafe-fp-math", Setting::Liberty(Flags::REASSOC.union(Flags::AFN)), LIBERTY),
    honoured("amdgpu-flat-work-group-size", Setting::GroupSizes, "Bounds ids and registers."),
    honoured(
        "amdgpu-waves-per-eu",
        Setting::Waves,
        "The first number bounds registers. Beyond the second, none are saved.",
    ),
    honoured("uniform-work-group-size", Setting::WholeGroups, "No work-group is partial."),
    honoured("amdgpu-no-hostcall-ptr", Setting::Waiver(Services::HOSTCALL), WAIVER),
    honoured("amdgpu-no-multigrid-sync-arg", Setting::Waiver(Services::MULTIGRID_SYNC), WAIVER),
    honoured("amdgpu-no-heap-ptr", Setting::Waiver(Services::HEAP), WAIVER),
    honoured("amdgpu-no-default-queue", Setting::Waiver(Services::DEFAULT_QUEUE), WAIVER),
    honoured("amdgpu-no-completion-action", Setting::Waiver(Services::COMPLETION_ACTION), WAIVER),
    honoured("amdgpu-no-queue-ptr", Setting::Waiver(Services::QUEUE), WAIVER),
    honoured(
        "amdgpu-agpr-alloc amdgpu-no-agpr",
        Setting::Agprs,
        "A kernel sets no AGPRs aside for another object's function that needs none.",
    ),
    honoured(
        "amdgpu-ieee",
        Setting::IeeeMode,
        "Code runs in IEEE mode, which only NaNs can tell. `false` is refused without `no-nans-fp-math`.",
    ),
    harmless(
        "amdgpu-no-* amdgpu-implicitarg-num-bytes calls-enqueue-kernel",
        "lanec works out from the code what it needs.",
    ),
    harmless(
        "no-signed-zeros-fp-math approx-func-fp-math less-precise-fpmad no-trapping-math amdgpu-unsafe-fp-atomics \
         amdgpu-max-num-workgroups",
        "A permission or a promise that is not used.",
    ),
    harmless(
        "amdgpu-num-sgpr amdgpu-num-vgpr amdgpu-sched-strategy amdgpu-memory-bound \
         amdgpu-wave-limiter amdgpu-wave-priority-threshold amdgpu-unroll-threshold amdgpu-max-memory-cluster-dwords \
         amdgpu-promote-alloca-* amdgpu-sgpr-hazard-* amdgpu-expert-scheduling-mode no-jump-tables no-builtin* \
         profile-sample-accurate use-sample-profile tune-cpu",
        "Only tunes the code.",
    ),
    harmless("amdgpu-dx10-clamp", "No operation of the IR depends on that mode."),
    harmless(
        "amdgpu-cluster-dims amdgpu-32bit-address-high-bits amdgpu-git-ptr-high amdgpu-color-export \
         amdgpu-depth-export amdgpu-dynamic-vgpr-block-size",
        "Concerns a chip, an address space or a kind of shader that is refused itself.",
    ),
    harmless(
        "frame-pointer stack-protector-buffer-size no-inline-line-tables min-legal-vector-width loader-replaceable \
         marked_for_windows_hot_patching allow_direct_access_in_hot_patch_function",
        "Concerns debuggers or CPUs.",
    ),
    refused(
        "amdgpu-lds-size amdgpu-gds-size amdgpu-hidden-argument",
        "LLVM's back end has laid out memory or arguments already.",
    ),
    refused(
        "device-init device-fini enqueued-block runtime-handle",
        "The runtime would have to be told to launch the kernel itself.",
    ),
    refused("instrument-function-* trap-func-name", "Asks for calls that lanec does not add."),
]);

const DENORMALS: &str =
    "`ieee`, `preserve-sign`, `positive-zero` or `dynamic`. Flushing operands but not results is refused.";

impl Denormals {
    /// `results,operands`. Flushing results is only a permission, but flushing operands is a duty.
    fn parse(text: &str) -> Option<Self> {
        let one = |word| match word {
            "ieee" | "" => Some(Self::Keep),
            "preserve-sign" | "positive-zero" => Some(Self::Flush),
            "dynamic" => Some(Self::Dynamic),
            _ => None,
        };
        let (results, operands) = text.split_once(',').unwrap_or((text, text));
        match (one(results)?, one(operands)?) {
            (Self::Dynamic, _) => Some(Self::Dynamic),
            (Self::Keep, Self::Flush) => None,
            (_, operands) => Some(operands),
        }
    }

    pub(crate) fn attribute(self) -> &'static str {
        match self {
            Self::Keep => "ieee,ieee",
            Self::Flush => "preserve-sign,preserve-sign",
            Self::Dynamic => "dynamic,dynamic",
        }
    }
}

impl Settings {
    /// An attribute that is not known is taken for a hint. Of two with one key, the later counts.
    pub(crate) fn parse(written: Vec<(String, String)>, loc: Loc) -> Result<Self, Fault> {
        let refusal = |key: &str, value: &str| {
            let value = if value.is_empty() { String::new() } else { format!("={value:?}") };
            Fault::unsupported(format_args!("the attribute `{key:?}{value}`"), loc)
        };
        let mut settings = Self::default();
        for (key, value) in &written {
            match QUOTED_ATTRIBUTES.verdict(key.as_bytes()) {
                Some(Verdict::Honoured(setting)) => {
                    settings.set(setting, value).ok_or_else(|| refusal(key, value))?
                }
                Some(Verdict::Refused) => return Err(refusal(key, value)),
                Some(Verdict::Harmless) | None => {}
            }
        }
        if settings.leaves_ieee_mode && !settings.liberties.contains(Flags::NNAN) {
            return Err(refusal("amdgpu-ieee", "false"));
        }
        Ok(Self { written, ..settings })
    }

    fn set(&mut self, setting: Setting, value: &str) -> Option<()> {
        match setting {
            Setting::Cpu => self.cpu = Some(value.to_owned()).filter(|cpu| !cpu.is_empty()),
            Setting::Features => self.features = value.to_owned(),
            Setting::Denormals => self.denormals = Some(Denormals::parse(value)?),
            Setting::F32Denormals => self.f32_denormals = Some(Denormals::parse(value)?),
            Setting::Liberty(flags) => self.liberties.set(flags, value == "true"),
            Setting::GroupSizes => self.largest_group = Some(value.split_once(',')?.1.trim().parse().ok()?),
            Setting::Waves => {
                // It is only a hint, so one that makes no sense is none.
                let mut numbers =
                    value.split(',').map(|it| it.trim().parse().ok().filter(|&waves| waves > 0));
                self.least_waves = numbers.next().flatten().unwrap_or_default();
                self.most_waves = numbers.next().flatten();
            }
            Setting::WholeGroups => self.has_whole_groups = value != "false",
            Setting::Waiver(service) => self.waived |= service,
            Setting::Agprs => self.needs_no_agprs = matches!(value.split(',').next(), Some("" | "0")),
            Setting::IeeeMode => self.leaves_ieee_mode = value == "false",
        }
        Some(())
    }

    pub(crate) fn written(&self) -> &[(String, String)] {
        &self.written
    }

    /// For every type but `float`.
    pub(crate) fn denormals(&self) -> Denormals {
        self.denormals.unwrap_or_default()
    }

    pub(crate) fn f32_denormals(&self) -> Denormals {
        self.f32_denormals.unwrap_or(self.denormals())
    }
}

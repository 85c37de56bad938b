//! Chooses the target from the options and, where they are silent, from the module.

use super::Halt;
#[cfg(feature = "amdgpu")]
use crate::amdgpu::isa::{Chip, Features, WaveSize};
#[cfg(feature = "amdgpu")]
use crate::amdgpu::modes::Choices;
use crate::job::Options;
use crate::mir::{Context, Platform};
#[cfg(feature = "spirv")]
use crate::spirv;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Architecture {
    Spirv32,
    Spirv64,
    Amdgcn,
}

/// The triple of the options, of the chip that they name, or else of the module.
pub(crate) fn triple<'a>(options: &'a Options, of_module: Option<&'a str>) -> Option<&'a str> {
    let of_chip = options.cpu.as_ref().filter(|cpu| cpu.starts_with("gfx")).map(|_| "amdgcn-amd-amdhsa");
    let of_module = of_module.filter(|triple| of_chip.is_none() || is_amdgpu(triple));
    options.triple.as_deref().or(of_module).or(of_chip)
}

/// From LLVM 23 on, the architecture is `amdgpu`, with or without a chip's version.
pub(crate) fn is_amdgpu(triple: &str) -> bool {
    let architecture = triple.split('-').next().unwrap_or_default();
    let is_version = |text: &str| text.chars().all(|it| it.is_ascii_hexdigit() || it == '.');
    architecture == "amdgcn" || architecture.strip_prefix("amdgpu").is_some_and(is_version)
}

impl Architecture {
    pub(crate) fn of(triple: Option<&str>) -> Result<Self, Halt> {
        const CHOICES: &str = "choose spirv64, spirv32, spirv-unknown-vulkan1.3-compute, spirv-unknown-vulkan1.1-compute or amdgcn-amd-amdhsa with -mtriple";
        let triple = triple.ok_or_else(|| Halt::Usage(format!("the input names no target; {CHOICES}")))?;
        match triple {
            #[cfg(feature = "spirv")]
            _ if let Some(target) = spirv::Target::from_triple(triple) => {
                Ok(if target.pointer_bits == 32 { Self::Spirv32 } else { Self::Spirv64 })
            }
            _ if is_amdgpu(triple) && !triple.contains("amdpal") && !triple.contains("mesa3d") => {
                Ok(Self::Amdgcn)
            }
            _ => Err(Halt::Usage(format!("lanec has no target `{triple}`; {CHOICES}"))),
        }
    }

    pub(crate) fn data_layout(self) -> &'static str {
        macro_rules! with_vectors {
            ($before:literal, $after:literal) => {
                concat!(
                    $before,
                    "-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-",
                    $after
                )
            };
        }
        match self {
            Self::Spirv32 => with_vectors!("e-p:32:32", "n8:16:32:64-G1"),
            Self::Spirv64 => with_vectors!("e", "n8:16:32:64-G1"),
            Self::Amdgcn => with_vectors!(
                "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-\
                 p8:128:128:128:48-p9:192:256:256:32",
                "v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
            ),
        }
    }
}

/// What passes may assume about the machine that the module's triple names.
pub(crate) fn platform(cx: &Context) -> Platform {
    match Architecture::of(cx.triple.as_deref()) {
        #[cfg(feature = "amdgpu")]
        Ok(Architecture::Amdgcn) => crate::amdgpu::platform::describe(cx),
        #[cfg(feature = "spirv")]
        Ok(Architecture::Spirv32 | Architecture::Spirv64) => spirv::PLATFORM,
        #[cfg(feature = "amdgpu")]
        _ if cx.triple.is_none() => crate::amdgpu::platform::describe_intrinsics(cx),
        _ => Platform::default(),
    }
}

/// The kind of SPIR-V that the triple and the options ask for.
#[cfg(feature = "spirv")]
pub(crate) fn spirv(options: &Options, cx: &Context) -> Result<spirv::Target, Halt> {
    let target = cx.triple.as_deref().and_then(spirv::Target::from_triple);
    let mut target = target.expect("the architecture was read from this triple");
    target.allow_extensions(&options.spirv_extensions).map_err(|item| {
        Halt::Usage(format!("-spirv-ext takes +SPV_name, -SPV_name, all and khr, not `{item}`"))
    })?;
    if let Some(json) = options.vulkan_profile.as_ref().filter(|_| target.is_vulkan()) {
        target.profile = spirv::vulkan::Profile::parse(json)
            .map_err(|problem| Halt::Usage(format!("cannot read the Vulkan profile: {problem}")))?;
    }
    Ok(target)
}

/// The chip that the options or the module's kernels ask for, and what `-mattr` chooses on it.
#[cfg(feature = "amdgpu")]
pub(crate) fn chip(options: &Options, cx: &Context) -> Result<(&'static Chip, Choices), Halt> {
    let known = || Chip::ALL.iter().map(|chip| chip.name).collect::<Vec<_>>().join(", ");
    let of_triple = chip_of_triple(cx);
    let id = match &options.cpu {
        Some(id) => Some(id.as_str()),
        None => chip_of_module(cx)?.or(of_triple.as_deref()),
    };
    let id =
        id.ok_or_else(|| Halt::Usage(format!("the input names no chip; give -mcpu one of {}", known())))?;
    let (name, settings) = id.split_at(id.find(':').unwrap_or(id.len()));
    let chip = Chip::from_name(name).ok_or_else(|| Halt::Usage(why_unknown(name)))?;
    let of_id = Choices::of_target_id(settings, chip).map_err(Halt::Usage)?;

    let flags = Choices::parse(&options.features, chip)
        .map_err(|construct| Halt::Usage(format!("{construct} is not supported")))?;
    if flags.wave == Some(WaveSize::Wave32) && !chip.has(Features::WAVE32) {
        return Err(Halt::Usage(format!("-mattr asks for wave32, which {name} lacks")));
    }
    if let Some(feature) = flags.conflict_for_object(of_id) {
        return Err(Halt::Usage(format!("-mattr and `{id}` differ in `{feature}`")));
    }
    Ok((chip, flags.or(of_id)))
}

#[cfg(feature = "amdgpu")]
fn why_unknown(name: &str) -> String {
    if Chip::LACKING.split_ascii_whitespace().any(|lacking| lacking == name) {
        return format!("lanec does not support the chip {name}; -mcpu=help lists those that it does");
    }
    let nearest = Chip::ALL.iter().map(|chip| chip.name).min_by_key(|known| strsim::levenshtein(known, name));
    let nearest = nearest.unwrap_or_default();
    format!("lanec has no chip `{name}`; the nearest is {nearest}, and -mcpu=help lists them all")
}

/// `amdgpu9.42` names gfx942, and `amdgpu9.4` its family.
pub(crate) fn chip_of_triple(cx: &Context) -> Option<String> {
    let version = cx.triple.as_deref()?.split('-').next()?.strip_prefix("amdgpu")?;
    match version.split_once('.') {
        _ if version.is_empty() => None,
        Some((major, chip)) if chip.len() > 1 => Some(format!("gfx{major}{chip}")),
        _ => Some(format!("gfx{}-generic", version.replace('.', "-"))),
    }
}

/// That of its kernels or, if none names one, of any function.
#[cfg(feature = "amdgpu")]
fn chip_of_module(cx: &Context) -> Result<Option<&str>, Halt> {
    let named = || {
        cx.symbols
            .iter()
            .filter_map(|(symbol, data)| Some((symbol, data.as_function()?.settings.cpu.as_deref()?)))
    };
    let mut kernels = named().filter(|&(symbol, _)| cx.is_kernel(symbol));
    let Some((_, first)) = kernels.next().or_else(|| named().next()) else { return Ok(None) };
    match kernels.find(|&(_, other)| other != first) {
        None => Ok(Some(first)),
        Some((kernel, other)) => {
            let message =
                format_args!("this kernel is for {other} and an earlier one for {first}; choose with -mcpu");
            Err(crate::mir::Fault::invalid(message, cx.symbols[kernel].loc).into())
        }
    }
}

//! Chooses the target from the options and, where they are silent, from the module.

use super::Halt;
#[cfg(feature = "amdgpu")]
use crate::amdgpu::isa::{Chip, Features, Subtarget, WaveSize};
use crate::api::Options;
use crate::mir::Context;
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
    let of_module = of_module.filter(|triple| of_chip.is_none() || triple.starts_with("amdgcn"));
    options.triple.as_deref().or(of_module).or(of_chip)
}

impl Architecture {
    pub(crate) fn of(triple: Option<&str>) -> Result<Self, Halt> {
        const CHOICES: &str = "choose spirv64, spirv32 or amdgcn-amd-amdhsa with -mtriple";
        let triple = triple.ok_or_else(|| Halt::Usage(format!("the input names no target; {CHOICES}")))?;
        let (architecture, rest) = triple.split_once('-').unwrap_or((triple, ""));
        match architecture {
            #[cfg(feature = "spirv")]
            _ if let Some(target) = spirv::Target::from_triple(triple) => {
                Ok(if target.pointer_bits == 32 { Self::Spirv32 } else { Self::Spirv64 })
            }
            "amdgcn" if !rest.contains("amdpal") && !rest.contains("mesa3d") => Ok(Self::Amdgcn),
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

/// The kind of SPIR-V that the triple and the options ask for.
#[cfg(feature = "spirv")]
pub(crate) fn spirv(options: &Options, cx: &Context) -> Result<spirv::Target, Halt> {
    let target = cx.triple.as_deref().and_then(spirv::Target::from_triple);
    let mut target = target.expect("the architecture was read from this triple");
    target.allow_extensions(&options.spirv_extensions).map_err(|item| {
        Halt::Usage(format!("-spirv-ext takes +SPV_name, -SPV_name, all and khr, not `{item}`"))
    })?;
    Ok(target)
}

/// The chip and wave size that the options or the module's functions ask for.
#[cfg(feature = "amdgpu")]
pub(crate) fn subtarget(options: &Options, cx: &Context) -> Result<Subtarget, Halt> {
    let attribute = |key| cx.symbols.values().find_map(|symbol| symbol.as_function()?.string_attr(key));
    let known = || Chip::ALL.iter().map(|chip| chip.name).collect::<Vec<_>>().join(", ");
    let name = options.cpu.as_deref().or_else(|| attribute("target-cpu"));
    let name =
        name.ok_or_else(|| Halt::Usage(format!("the input names no chip; give -mcpu one of {}", known())))?;
    let chip = Chip::from_name(name).ok_or_else(|| {
        let nearest =
            Chip::ALL.iter().map(|chip| chip.name).min_by_key(|known| strsim::levenshtein(known, name));
        let nearest = nearest.unwrap_or_default();
        Halt::Usage(format!(
            "lanec has no chip `{name}`; the nearest is {nearest}, and -mcpu=help lists them all"
        ))
    })?;

    let lists = [attribute("target-features").unwrap_or_default(), &options.features];
    let settings =
        || lists.iter().flat_map(|list| list.split(',')).filter_map(|it| it.split_at_checked(1)).rev();
    let mode =
        |name, feature| settings().find(|it| it.1 == name && chip.has(feature)).map(|(sign, _)| sign == "+");
    let wave = settings().find_map(|setting| match setting {
        ("+", "wavefrontsize32") => Some(WaveSize::Wave32),
        ("+", "wavefrontsize64") => Some(WaveSize::Wave64),
        _ => None,
    });
    let wave = match wave {
        Some(WaveSize::Wave64) => WaveSize::Wave64,
        _ if chip.has(Features::WAVE32) => WaveSize::Wave32,
        Some(_) => {
            return Err(Halt::Usage(format!("the input or -mattr asks for wave32, which {name} lacks")));
        }
        None => WaveSize::Wave64,
    };
    Ok(Subtarget {
        chip,
        wave,
        xnack: mode("xnack", Features::XNACK),
        sram_ecc: mode("sramecc", Features::SRAM_ECC),
        flat_scratch: mode("enable-flat-scratch", Features::empty()) == Some(true),
    })
}

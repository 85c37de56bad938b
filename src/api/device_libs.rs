//! ROCm's device libraries, chosen as clang chooses them.
//!
//! The libraries branch on constants, each defined by a tiny file of its own. The optimiser folds
//! those branches at every level.

use std::path::Path;
use std::{fs, io};

use super::{Options, Source};
use crate::amdgpu::isa::WaveSize;
use crate::amdgpu::modes;
use crate::llvm::Unlinked;
use crate::mir::settings::Denormals;
use crate::mir::{Flags, Module, Op, Settings};
use crate::pipeline::Halt;
use crate::pipeline::target::{self, Architecture};

/// The device libraries to link: none, unless the options name their folder and the module has a use for them.
pub(super) fn choose(unlinked: &mut Unlinked, options: &Options) -> Result<Vec<String>, Halt> {
    let is_wanted = options.device_libs.is_some() && unlinked.needs_libraries();
    let module = unlinked.module();
    match Architecture::of(module.context.triple.as_deref()) {
        Ok(Architecture::Amdgcn) if is_wanted => names(options, module),
        _ => Ok(Vec::new()),
    }
}

/// The library's `native_sin` and `native_cos` mean the chip's instructions, but lack the `afn` that says so.
pub(super) fn approximate_native_sines(mut module: Module) -> Module {
    let symbols = &module.context.symbols;
    for f in module.functions.iter_mut().filter(|f| symbols[f.symbol].name.starts_with("__ocml_native_")) {
        let sines: Vec<_> = f.all_insts().filter(|&inst| matches!(f.op(inst), Op::FSin | Op::FCos)).collect();
        for inst in sines {
            f.set_flags(inst, f.flags(inst) | Flags::AFN);
        }
    }
    module
}

/// Those for the chip and settings that the options and the module ask for.
fn names(options: &Options, module: &Module) -> Result<Vec<String>, Halt> {
    let cx = &module.context;
    let (chip, flags) = target::chip(options, cx)?;
    let only_wave = modes::only_wave(module, chip, flags)?;
    let kernels =
        || cx.symbols.keys().filter(|&symbol| cx.is_kernel(symbol)).map(|kernel| &*cx.decl(kernel).settings);
    // One setting serves the whole module, so a liberty counts only if every kernel takes it.
    let all = |takes: &dyn Fn(&Settings) -> bool| kernels().next().is_some() && kernels().all(takes);
    let all_take = |flags| all(&|settings| settings.liberties.contains(flags));
    let setting = |name, is_on| format!("oclc_{name}_{}", if is_on { "on" } else { "off" });
    let mut names = vec![
        "ocml".to_owned(),
        "ockl".to_owned(),
        setting("unsafe_math", all_take(Flags::REASSOC | Flags::AFN)),
        setting("finite_only", all_take(Flags::NNAN | Flags::NINF)),
        format!("oclc_isa_version_{}", chip.name.trim_start_matches("gfx")),
    ];
    // Where kernels differ, no value is right. A library function that asks then fails to link.
    names.extend(only_wave.map(|wave| setting("wavefrontsize64", wave == WaveSize::Wave64)));
    names.extend([
        "opencl".to_owned(),
        setting("daz_opt", all(&|settings| settings.f32_denormals() == Denormals::Flush)),
        setting("correctly_rounded_sqrt", options.float.exact_sqrt || cx.opencl_version.is_none()),
        format!("oclc_abi_version_{}", cx.flag("amdhsa_code_object_version").unwrap_or(600)),
    ]);
    Ok(names)
}

pub(super) fn read(folder: &Path, names: &[String]) -> Result<Vec<Source>, Halt> {
    /// Not every release of ROCm has these.
    const OPTIONAL: [&str; 4] = ["opencl", "oclc_daz_opt", "oclc_correctly_rounded_sqrt", "oclc_abi_version"];
    let mut sources = Vec::new();
    for name in names {
        let is_optional = OPTIONAL.iter().any(|prefix| name.starts_with(prefix));
        let path = folder.join(format!("{name}.bc"));
        match fs::read(&path) {
            Ok(bytes) => sources.push(Source::new(path.display().to_string(), bytes)),
            Err(error) if error.kind() == io::ErrorKind::NotFound && is_optional => {}
            Err(error) => {
                return Err(Halt::Usage(format!(
                    "cannot read the device library {}: {error}",
                    path.display()
                )));
            }
        }
    }
    Ok(sources)
}

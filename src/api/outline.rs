//! What `lanec run` needs to know of a module before it compiles it.

use super::{Error, Options, Output, Shelves, Source, drive, read};
use crate::mir::{CallConv, FloatKind, Scalar, Type};
use crate::pipeline::target::{Architecture, chip_of_triple};

/// Each kernel's name, and the OpenCL C spelling of those parameters that are numbers or vectors.
pub(crate) type ParameterTypes = Vec<(String, Vec<Option<String>>)>;

#[derive(Default)]
pub(crate) struct Outline {
    /// By its triple, or else by its kernels' calling convention.
    pub(crate) is_for_spirv: bool,
    pub(crate) is_for_vulkan: bool,
    /// The triple, if it is that of a target of lanec's.
    pub(crate) triple: Option<String>,
    pub(crate) names_chip: bool,
    pub(crate) kernels: ParameterTypes,
}

pub(crate) fn outline(source: &Source, options: &Options) -> Result<Outline, Error> {
    let mut outline = Outline::default();
    drive(source, options, |run, sources| {
        let cx = read(run, sources, &Shelves::default(), |triple| Ok(Architecture::of(triple).ok()))?.context;
        for (symbol, decl) in cx.symbols.values().filter_map(|symbol| Some((symbol, symbol.as_function()?))) {
            let signature = cx.signature(decl.signature);
            outline.names_chip |= decl.settings.cpu.is_some();
            outline.is_for_spirv |= signature.conv == CallConv::SpirKernel;
            if signature.conv.is_kernel() {
                let types = signature.params.iter().map(|param| spelling(param.ty));
                outline.kernels.push((symbol.name.clone(), types.collect()));
            }
        }
        outline.names_chip |= chip_of_triple(&cx).is_some();
        if let Ok(architecture) = Architecture::of(cx.triple.as_deref()) {
            outline.triple = cx.triple.clone();
            outline.is_for_spirv = architecture != Architecture::Amdgcn;
        }
        outline.is_for_vulkan = cx.triple.is_some_and(|triple| triple.contains("vulkan"));
        Ok(Output::new(Vec::new(), ""))
    })?;
    Ok(outline)
}

fn spelling(ty: Type) -> Option<String> {
    let name = match ty {
        Type::Vector(lane @ (Scalar::Int(_) | Scalar::Float(_)), lanes) => {
            return Some(format!("{}{lanes}", spelling(lane.into())?));
        }
        Type::Int(8) => "char",
        Type::Int(16) => "short",
        Type::Int(32) => "int",
        Type::Int(64) => "long",
        Type::Float(kind) => FloatKind::keyword(kind),
        _ => return None,
    };
    Some(name.to_owned())
}

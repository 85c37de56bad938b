//! Collects a module's variables and finished kernels into one code object.

use cranelift_entity::SecondaryMap;

use rayon::prelude::*;

use super::emit;
use super::isa::Subtarget;
use super::kernel::{CONSTANT, FLAT, GLOBAL};
use super::machine::Machine;
use super::object::{self, Address, CodeObjectVersion, Contents, Global, Kernel, Program};
use crate::api::{FileType, KernelStats, Output};
use crate::llvm::Lines;
use crate::mir::{
    Context, Fault, Initializer, Linkage, Loc, Module, Symbol, SymbolData, Variable, Visibility,
};

/// The variables that the code object holds, numbered.
pub(super) struct Globals(SecondaryMap<Symbol, Option<usize>>);

fn variables(cx: &Context) -> impl Iterator<Item = (Symbol, &SymbolData, &Variable, &Initializer)> {
    cx.symbols.iter().filter_map(|(symbol, data)| {
        // An appending variable such as `llvm.used` only speaks to the compiler.
        let is_data = matches!(data.space, FLAT | GLOBAL | CONSTANT) && data.linkage != Linkage::Appending;
        let variable = data.as_variable().filter(|_| is_data)?;
        Some((symbol, data, variable, variable.initializer.as_ref()?))
    })
}

impl Globals {
    pub(crate) fn new(cx: &Context) -> Self {
        let mut indices = SecondaryMap::new();
        variables(cx).enumerate().for_each(|(index, (symbol, ..))| indices[symbol] = Some(index));
        Self(indices)
    }

    pub(crate) fn symbol(&self, symbol: Symbol) -> Option<object::Symbol> {
        self.0[symbol].map(object::Symbol::Global)
    }

    fn contents(
        &self,
        cx: &Context,
        data: &SymbolData,
        size: u64,
        initializer: &Initializer,
    ) -> Result<Contents, Fault> {
        let Initializer::Bytes { bytes, relocations } = initializer else { return Ok(Contents::Zeros(size)) };
        let pointers = relocations.iter().map(|relocation| match self.symbol(relocation.symbol) {
            Some(symbol) if cx.layout.pointer_bits(relocation.space) == 64 => {
                Ok((relocation.position, Address { symbol, offset: relocation.offset }))
            }
            _ => {
                let target = &cx.symbols[relocation.symbol].name;
                Err(Fault::unsupported(
                    format_args!("the address of `@{target}` in `@{}`", data.name),
                    data.loc,
                ))
            }
        });
        Ok(Contents::Bytes { bytes: bytes.clone(), pointers: pointers.collect::<Result<_, _>>()? })
    }
}

/// With `lines`, the kernels get their annotations.
pub(crate) fn assemble(
    module: &Module<Machine>,
    subtarget: Subtarget,
    lines: Option<&Lines>,
) -> Result<Program, Fault> {
    let (cx, globals) = (&module.context, &Globals::new(&module.context));
    let kernels: Vec<_> =
        module.functions.par_iter().map(|f| emit::kernel(cx, f, subtarget, globals, lines)).collect();
    let kernels = kernels.into_iter().collect::<Result<_, _>>()?;
    let version = match cx.flag("amdhsa_code_object_version") {
        None | Some(600) => CodeObjectVersion::V6,
        Some(500) => CodeObjectVersion::V5,
        Some(other) => {
            return Err(Fault::unsupported(
                format_args!("code object version {}", other / 100),
                Loc::default(),
            ));
        }
    };
    let global = |(symbol, data, variable, initializer): (Symbol, &SymbolData, &Variable, _)| {
        Ok(Global {
            name: if data.name.is_empty() {
                format!("__unnamed_{}", symbol.as_u32())
            } else {
                data.name.clone()
            },
            linkage: linkage(data),
            is_constant: variable.is_constant,
            align: variable.align.bytes(),
            contents: globals.contents(cx, data, cx.layout.size_of(variable.ty), initializer)?,
        })
    };
    let globals = variables(cx).map(global).collect::<Result<_, Fault>>()?;
    Ok(Program { subtarget, version, opencl_version: cx.opencl_version, kernels, globals })
}

fn linkage(data: &SymbolData) -> object::Linkage {
    let weak = data.linkage != Linkage::External;
    match data.visibility {
        _ if data.linkage.is_local() => object::Linkage::Local,
        Visibility::Hidden => object::Linkage::Hidden { weak },
        Visibility::Default | Visibility::Protected => object::Linkage::Exported { weak },
    }
}

/// The file that the options ask for, and what each kernel takes of the chip.
pub(crate) fn write(program: &Program, file_type: FileType) -> Result<Output, Fault> {
    let (bytes, extension) = match file_type {
        FileType::Assembly => (program.assembly().map(String::into_bytes), "s"),
        FileType::Object => (program.relocatable(), "o"),
        FileType::Loadable => (program.loadable(), "hsaco"),
    };
    let stats = |Kernel { name, code, resources, .. }: &Kernel| KernelStats {
        name: name.clone(),
        code_bytes: Some(code.size() as u64),
        sgprs: Some(resources.sgprs.into()),
        vgprs: Some(resources.vgprs.into()),
        local_bytes: Some(resources.lds_bytes),
        scratch_bytes: Some(resources.scratch_bytes),
        occupancy: Some(program.subtarget.occupancy(resources.vgprs).into()),
    };
    let output = Output::new(bytes.map_err(|error| Fault::invalid(error, Loc::default()))?, extension);
    Ok(Output { kernels: program.kernels.iter().map(stats).collect(), ..output })
}

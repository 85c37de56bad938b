//! Collects a module's variables and finished functions into one code object.

use cranelift_entity::SecondaryMap;

use super::calls::flat_scratch_name;
use super::emit::Emitted;
use super::frame::{Budget, check_private_bytes, keeps_stack_descriptor};
use super::isa::{Features, Subtarget};
use super::kernel::{self, CONSTANT, FLAT, GLOBAL};
use super::machine::Info;
use super::modes::FloatMode;
use super::object::{
    self, Address, Arguments, Callee, CodeObjectVersion, Contents, Global, Kernel, PlainName, Program,
    Resources,
};
use super::platform::LAUNCH;
use crate::cfg::Graph;
use crate::job::{FileType, KernelStats, Options, Output};
use crate::mir::settings::Services;
use crate::mir::{Context, Fault, Initializer, Linkage, Loc, Symbol, SymbolData, Variable, Visibility};

/// The symbols of the code object.
struct Symbols {
    /// Whether functions that other objects see go by their [`flat_scratch_name`].
    marks_stack: bool,
    of: SecondaryMap<Symbol, Option<object::Symbol>>,
    externals: Vec<String>,
}

fn variables(cx: &Context) -> impl Iterator<Item = (Symbol, &SymbolData, &Variable, &Initializer)> {
    cx.symbols.iter().filter_map(|(symbol, data)| {
        // An appending variable such as `llvm.used` only speaks to the compiler.
        let is_data = matches!(data.space, FLAT | GLOBAL | CONSTANT) && data.linkage != Linkage::Appending;
        let variable = data.as_variable().filter(|_| is_data)?;
        Some((symbol, data, variable, variable.initializer.as_ref()?))
    })
}

impl Symbols {
    fn new(
        cx: &Context,
        functions: &[Emitted],
        subtarget: Subtarget,
        is_loadable: bool,
    ) -> Result<Self, Fault> {
        let marks_stack =
            !(is_loadable || subtarget.flat_scratch || subtarget.has(Features::ARCHITECTED_SCRATCH));
        let mut of = SecondaryMap::new();
        let (callees, kernels): (Vec<_>, Vec<_>) = functions.iter().partition(|f| f.info.is_callee);
        kernels.iter().enumerate().for_each(|(index, f)| of[f.symbol] = Some(object::Symbol::Kernel(index)));
        callees.iter().enumerate().for_each(|(index, f)| of[f.symbol] = Some(object::Symbol::Callee(index)));
        variables(cx)
            .enumerate()
            .for_each(|(index, (symbol, ..))| of[symbol] = Some(object::Symbol::Global(index)));

        let in_code = functions.iter().flat_map(|f| f.addresses.iter().copied());
        let in_data = variables(cx).flat_map(|(_, data, variable, _)| {
            variable.relocations().iter().map(|relocation| (relocation.symbol, data.loc))
        });
        let (mut externals, mut first_uses) = (Vec::new(), Vec::new());
        for (symbol, loc) in in_code.chain(in_data) {
            if of[symbol].is_none() && matches!(cx.symbols[symbol].space, FLAT | GLOBAL | CONSTANT) {
                of[symbol] = Some(object::Symbol::External(externals.len()));
                let (name, is_marked) = (name(cx, symbol), marks_stack && is_callee(cx, symbol));
                externals.push(if is_marked { flat_scratch_name(&name) } else { name });
                first_uses.push(loc);
            }
        }
        if is_loadable {
            refuse_undefined(&externals, &first_uses)?;
        }
        Ok(Self { marks_stack, of, externals })
    }

    /// Makes the addresses in the code of `f` name symbols of the object.
    fn resolve(&self, cx: &Context, f: &mut Emitted) -> Result<(), Fault> {
        for named in f.code.symbols_mut() {
            let object::Symbol::External(index) = *named else { continue };
            let (symbol, loc) = f.addresses[index];
            let missing =
                || Fault::invalid(format_args!("`@{}` has no address in the object", name(cx, symbol)), loc);
            *named = self.of[symbol].ok_or_else(missing)?;
        }
        Ok(())
    }

    fn contents(
        &self,
        cx: &Context,
        data: &SymbolData,
        size: u64,
        initializer: &Initializer,
    ) -> Result<Contents, Fault> {
        let Initializer::Bytes { bytes, relocations } = initializer else { return Ok(Contents::Zeros(size)) };
        let pointers = relocations.iter().map(|relocation| match self.of[relocation.symbol] {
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

/// Refuses the symbols of other objects, which only a linker could supply.
fn refuse_undefined(names: &[String], uses: &[Loc]) -> Result<(), Fault> {
    /// Finding a place takes a walk through the input, so any further names share one error.
    const MOST_PLACES: usize = 100;
    let mut faults = Vec::new();
    for (name, &loc) in names.iter().zip(uses).take(MOST_PLACES) {
        let advice = if faults.is_empty() { "; --link and --rocm-device-lib-path add libraries" } else { "" };
        faults.push(Fault::invalid(format_args!("`@{name}` is used, but not defined{advice}"), loc));
    }
    if let Some(&loc) = uses.get(MOST_PLACES) {
        let rest = names[MOST_PLACES..].join("`, `@");
        faults.push(Fault::invalid(format_args!("also used, but not defined: `@{rest}`"), loc));
    }
    Fault::unless_none(faults)
}

/// A module that `is_loadable` must define all that it uses.
pub(crate) fn assemble(
    cx: &Context,
    mut functions: Vec<Emitted>,
    subtarget: Subtarget,
    is_loadable: bool,
) -> Result<Program, Fault> {
    let symbols = Symbols::new(cx, &functions, subtarget, is_loadable)?;
    functions.iter_mut().try_for_each(|f| symbols.resolve(cx, f))?;
    include_callees(cx, &symbols, subtarget, &mut functions)?;
    let (mut kernels, mut callees) = (Vec::with_capacity(functions.len()), Vec::new());
    for Emitted { symbol, info, code, annotations, resources, .. } in functions {
        let (name, decl) = (name(cx, symbol), cx.decl(symbol));
        if info.is_callee {
            let linkage = linkage(&cx.symbols[symbol]);
            let suits_any_stack =
                keeps_stack_descriptor(&info, code.subtarget) && resources.scratch_bytes == 0;
            let (name, plain_name) = if !symbols.marks_stack || linkage == object::Linkage::Local {
                (name, None)
            } else if suits_any_stack {
                (flat_scratch_name(&name), Some(PlainName::Alias(name)))
            } else {
                (flat_scratch_name(&name), Some(PlainName::Withheld(name)))
            };
            callees.push(Callee { name, plain_name, linkage, code, annotations });
            continue;
        }
        kernels.push(Kernel {
            name,
            code,
            annotations,
            inputs: info.inputs,
            preloaded: info.preloaded,
            resources,
            mode: FloatMode::at_launch(&decl.settings),
            arguments: Arguments {
                has_hidden: info.reads_hidden_arguments,
                services: services(cx, symbol, &info),
                ..kernel::described_arguments(cx, symbol)?
            },
            max_flat_workgroup_size: LAUNCH.largest_group_of(decl),
            required_workgroup_size: decl.reqd_work_group_size,
            uniform_workgroup_size: decl.settings.has_whole_groups,
        });
    }
    let version = match cx.flag("amdhsa_code_object_version") {
        None | Some(600) => CodeObjectVersion::V6,
        Some(500) if subtarget.has(Features::GENERIC) => {
            let message = format_args!("{} needs code object version 6", subtarget.chip.name);
            return Err(Fault::invalid(message, Loc::default()));
        }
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
            name: name(cx, symbol),
            linkage: linkage(data),
            is_constant: variable.is_constant,
            align: variable.align.bytes(),
            contents: symbols.contents(cx, data, cx.layout.size_of(variable.ty), initializer)?,
        })
    };
    let globals = variables(cx).map(global).collect::<Result<_, Fault>>()?;
    Ok(Program {
        subtarget,
        version,
        opencl_version: cx.opencl_version,
        printf_formats: cx.printf_formats.clone(),
        kernels,
        callees,
        globals,
        externals: symbols.externals,
    })
}

fn services(cx: &Context, kernel: Symbol, info: &Info) -> Services {
    let mut services = !info.unused_services - cx.decl(kernel).settings.waived;
    if cx.printf_formats.is_empty() {
        services -= Services::PRINTF;
    }
    services
}

/// Adds to the resources of each function those of the functions that it may call.
fn include_callees(
    cx: &Context,
    symbols: &Symbols,
    subtarget: Subtarget,
    functions: &mut [Emitted],
) -> Result<(), Fault> {
    // Indirect calls lead to the root, which is never finished before a function.
    let root = cx.symbols.next_key();
    let (mut graph, mut indices) = (Graph::new(root), SecondaryMap::new());
    graph.set_succs(root, functions.iter().map(|f| f.symbol));
    for (index, f) in functions.iter().enumerate() {
        indices[f.symbol] = Some(index);
        graph.set_succs(f.symbol, f.callees.iter().map(|callee| callee.unwrap_or(root)));
    }
    let mut finished = SecondaryMap::<Symbol, Option<Resources>>::new();
    let callees = functions.iter().filter(|f| f.info.is_callee);
    let (most_vgprs, most_agprs) = callees
        .fold((0, 0), |(vgprs, agprs), it| (it.resources.vgprs.max(vgprs), it.resources.agprs.max(agprs)));
    // A pointer to a function may come with any symbol of another object.
    let calls_outside = !symbols.externals.is_empty();
    for symbol in graph.post_order() {
        let Some(index) = indices[symbol] else { continue };
        // Code of another object may use whatever the work-group's size allows.
        let info = &functions[index].info;
        let budget = Budget::new(cx.decl(symbol), info.subtarget(subtarget));
        let (vgprs, agprs) = match calls_outside {
            true => (budget.vgprs_for(info).max(most_vgprs), budget.agprs_for(info).max(most_agprs)),
            false => (most_vgprs, most_agprs),
        };
        let unknown = Resources {
            sgprs: subtarget.chip.sgprs,
            vgprs,
            agprs,
            uses_vcc: true,
            has_dynamic_stack: true,
            ..Resources::default()
        };
        let resources = &mut functions[index].resources;
        let mut stack = 0;
        for callee in graph.succs(symbol).iter().map(|&callee| finished[callee].unwrap_or(unknown)) {
            (resources.sgprs, resources.vgprs) =
                (resources.sgprs.max(callee.sgprs), resources.vgprs.max(callee.vgprs));
            resources.agprs = resources.agprs.max(callee.agprs);
            resources.uses_vcc |= callee.uses_vcc;
            resources.has_dynamic_stack |= callee.has_dynamic_stack;
            stack = stack.max(callee.scratch_bytes);
        }
        resources.scratch_bytes =
            check_private_bytes((resources.scratch_bytes + stack).into(), cx.symbols[symbol].loc)?;
        finished[symbol] = Some(*resources);
    }
    Ok(())
}

fn name(cx: &Context, symbol: Symbol) -> String {
    let name = &cx.symbols[symbol].name;
    if name.is_empty() { format!("__unnamed_{}", symbol.as_u32()) } else { name.clone() }
}

fn is_callee(cx: &Context, symbol: Symbol) -> bool {
    cx.symbols[symbol].as_function().is_some() && !cx.is_kernel(symbol)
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
pub(crate) fn write(program: &Program, options: &Options) -> Result<Output, Fault> {
    let (bytes, extension) = match options.file_type {
        FileType::Assembly => (program.assembly().map(String::into_bytes), "s"),
        FileType::Object => (program.relocatable(), "o"),
        FileType::Loadable => (program.loadable(), "hsaco"),
    };
    let stats = |kernel: &Kernel| KernelStats {
        name: kernel.name.clone(),
        code_bytes: Some(kernel.code.size() as u64),
        sgprs: Some(kernel.resources.sgprs.into()),
        vgprs: Some(kernel.vector_registers().into()),
        local_bytes: Some(kernel.resources.lds_bytes),
        scratch_bytes: Some(kernel.resources.scratch_bytes),
        occupancy: Some(kernel.code.subtarget.occupancy(kernel.vector_registers()).into()),
    };
    let invalid = |error| Fault::invalid(error, Loc::default());
    Ok(Output {
        kernels: program.kernels.iter().map(stats).collect(),
        listing: options.has_listing.then(|| program.assembly()).transpose().map_err(invalid)?,
        ..Output::new(bytes.map_err(invalid)?, extension)
    })
}

//! The passes of the two kinds of SPIR-V, in order.

use super::{Chain, Halt, Runner, clean_up, target};
use crate::job::{FileType, KernelStats, OptLevel, Options, Output};
use crate::lower::{legalize, structurize, switch};
use crate::mir::{Fault, Function, Module};
use crate::opt::{self, Goal, Inline};
use crate::spirv::vulkan::reflection::Reflection;
use crate::spirv::{self, vulkan};

pub(super) fn compile(run: &mut Runner, m: Module) -> Result<Output, Halt> {
    let target = target::spirv(run.options, &m.context)?;
    if target.is_vulkan() { vulkan(run, m, &target) } else { opencl(run, m, &target) }
}

fn opencl(run: &mut Runner, mut m: Module, target: &spirv::Target) -> Result<Output, Halt> {
    let optimise = run.options.level > OptLevel::O0;

    run.module("spirv-builtins", &mut m, |m| spirv::builtins::run(m, target))?;
    run.module("optimise", &mut m, |m| {
        spirv::traps::expose(m);
        opt::optimise_for_driver(m, optimise)
    })?;
    run.module("spirv-boolean-parameters", &mut m, spirv::boolean_parameters::run)?;
    run.chain(&mut m, for_drivers())?;
    run.module("legalize-signatures", &mut m, |m| legalize::signatures(m, target))?;
    let lowering = Chain::new()
        .then("legalize", |cx, f| legalize::run(cx, f, target))
        .then("lower-switch", |_, f| switch::to_marked_chains(f, spirv::MOST_CASES))
        .then("spirv-prelegalizer", |_, f| spirv::prelegalizer::run(f))
        .then("spirv-shared-cases", |_, f| spirv::shared_cases::run(f));
    run.chain(&mut m, lowering)?;
    let options = run.options;
    run.finish("emit", &m, |m| output_of(m, &spirv::emit::run(m, target, None)?, options))
}

fn vulkan(run: &mut Runner, mut m: Module, target: &spirv::Target) -> Result<Output, Halt> {
    let inline = Inline::AllButFormulas(if target.is_portable() { 32 } else { 64 });
    let goal = Goal { optimise: run.options.level > OptLevel::O0, inline };
    let reflection = &mut Reflection::default();

    run.module("spirv-builtins", &mut m, |m| spirv::builtins::run(m, target))?;
    run.module("optimise", &mut m, |m| opt::optimise(m, goal))?;
    run.chain(&mut m, for_drivers())?;
    m.context.refuse_execution_modes()?;
    run.module("vulkan-ordering", &mut m, vulkan::ordering::run)?;
    run.module("vulkan-printf", &mut m, vulkan::printf::run)?;
    run.module("vulkan-arguments", &mut m, |m| vulkan::arguments::run(m, target, reflection))?;
    run.module("vulkan-builtins", &mut m, |m| vulkan::builtins::run(m, target))?;
    run.each("legalize", &mut m, |cx, f| legalize::run(cx, f, target))?;
    run.module("vulkan-memory", &mut m, |m| vulkan::memory::run(m, target, reflection))?;
    let tidying = clean_up(Chain::new(), m.context.platform);
    run.chain(&mut m, tidying)?;
    let target = &vulkan::with_fewest_integers(&m, target);
    let lowering = Chain::new()
        .then("legalize-again", |cx, f| legalize::run(cx, f, target))
        .then("lower-switch", |_, f| switch::to_marked_chains(f, vulkan::merges::MOST_CASES))
        .then("structurizecfg", structurize::run);
    run.chain(&mut m, lowering)?;
    run.module("vulkan-merges", &mut m, vulkan::merges::run)?;
    let options = run.options;
    run.finish("emit", &m, |m| {
        let output = output_of(m, &spirv::emit::run(m, target, Some(reflection))?, options)?;
        Ok(Output { reflection: serde_json::to_string_pretty(reflection).ok(), ..output })
    })
}

/// The passes that stand in for what LLVM IR has and SPIR-V lacks.
fn for_drivers<'p>() -> Chain<'p, Function> {
    Chain::new().then("spirv-traps", spirv::traps::lower).then("spirv-freezes", spirv::freezes::run)
}

fn output_of(m: &Module, binary: &spirv::emit::Binary, options: &Options) -> Result<Output, Fault> {
    let output = match options.file_type {
        FileType::Assembly => Output::new(binary.to_text()?, "spvasm"),
        FileType::Object | FileType::Loadable => Output::new(binary.to_bytes(), "spv"),
    };
    let kernels = m.functions.iter().filter(|f| m.context.is_kernel(f.symbol));
    let stats = |f: &Function| KernelStats::named(&m.context.symbols[f.symbol].name);
    let listing = options.has_listing.then(|| binary.to_text()).transpose()?;
    Ok(Output { kernels: kernels.map(stats).collect(), listing, ..output })
}

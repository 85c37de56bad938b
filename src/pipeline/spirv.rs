//! The passes of the two kinds of SPIR-V, in order.

use super::{Halt, Runner, target};
use crate::api::{FileType, KernelStats, OptLevel, Output};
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
    run.module("optimise", &mut m, |m| opt::optimise_for_driver(m, optimise))?;
    run.module("legalize-signatures", &mut m, |m| legalize::signatures(m, target))?;
    run.each("legalize", &mut m, |cx, f| legalize::run(cx, f, target))?;
    run.each("lower-switch", &mut m, |_, f| switch::to_marked_chains(f, spirv::MOST_CASES))?;
    run.each("spirv-prelegalizer", &mut m, |_, f| spirv::prelegalizer::run(f))?;
    let file_type = run.options.file_type;
    run.finish("emit", &m, |m| output_of(m, &spirv::emit::run(m, target, None)?, file_type))
}

fn vulkan(run: &mut Runner, mut m: Module, target: &spirv::Target) -> Result<Output, Halt> {
    let goal = Goal { optimise: run.options.level > OptLevel::O0, inline: Inline::Everything };
    let reflection = &mut Reflection::default();

    run.module("spirv-builtins", &mut m, |m| spirv::builtins::run(m, target))?;
    run.module("optimise", &mut m, |m| opt::optimise(m, goal))?;
    run.module("vulkan-arguments", &mut m, |m| vulkan::arguments::run(m, reflection))?;
    run.module("vulkan-builtins", &mut m, |m| vulkan::builtins::run(m, target))?;
    run.each("legalize", &mut m, |cx, f| legalize::run(cx, f, target))?;
    run.module("vulkan-memory", &mut m, |m| vulkan::memory::run(m, target, reflection))?;
    run.each("clean-up", &mut m, opt::clean_up)?;
    run.each("legalize-again", &mut m, |cx, f| legalize::run(cx, f, target))?;
    run.each("lower-switch", &mut m, |_, f| switch::to_marked_chains(f, vulkan::merges::MOST_CASES))?;
    run.each("structurizecfg", &mut m, structurize::run)?;
    run.module("vulkan-merges", &mut m, vulkan::merges::run)?;
    let file_type = run.options.file_type;
    run.finish("emit", &m, |m| {
        let output = output_of(m, &spirv::emit::run(m, target, Some(reflection))?, file_type)?;
        Ok(Output { reflection: serde_json::to_string_pretty(reflection).ok(), ..output })
    })
}

fn output_of(m: &Module, binary: &spirv::emit::Binary, file_type: FileType) -> Result<Output, Fault> {
    let output = match file_type {
        FileType::Assembly => Output::new(binary.to_text()?, "spvasm"),
        FileType::Object | FileType::Loadable => Output::new(binary.to_bytes(), "spv"),
    };
    let kernels = m.functions.iter().filter(|f| m.context.is_kernel(f.symbol));
    let stats =
        |f: &Function| KernelStats { name: m.context.symbols[f.symbol].name.clone(), ..Default::default() };
    Ok(Output { kernels: kernels.map(stats).collect(), ..output })
}

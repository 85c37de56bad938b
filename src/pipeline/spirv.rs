//! The passes of the two kinds of SPIR-V, in order.

use super::{Halt, Runner, target};
use crate::api::{FileType, KernelStats, OptLevel, Output};
use crate::lower::{legalize, switch};
use crate::mir::{Fault, Function, Module};
use crate::opt::{self, Goal, Inline};
use crate::spirv;

pub(super) fn compile(run: &mut Runner, m: Module) -> Result<Output, Halt> {
    let target = target::spirv(run.options, &m.context)?;
    opencl(run, m, &target)
}

fn opencl(run: &mut Runner, mut m: Module, target: &spirv::Target) -> Result<Output, Halt> {
    let goal = Goal { optimise: run.options.level > OptLevel::O0, inline: Inline::Selected };

    run.module("spirv-builtins", &mut m, |m| spirv::builtins::run(m, target))?;
    run.module("optimise", &mut m, |m| opt::optimise(m, goal))?;
    run.module("legalize-signatures", &mut m, |m| legalize::signatures(m, target))?;
    run.each("legalize", &mut m, |cx, f| legalize::run(cx, f, target))?;
    run.each("lower-switch", &mut m, |_, f| switch::to_marked_chains(f, spirv::MOST_CASES))?;
    run.each("spirv-prelegalizer", &mut m, |_, f| spirv::prelegalizer::run(f))?;
    let file_type = run.options.file_type;
    run.finish("emit", &m, |m| spirv_output(m, &spirv::emit::run(m, target)?, file_type))
}

fn spirv_output(m: &Module, binary: &spirv::emit::Binary, file_type: FileType) -> Result<Output, Fault> {
    let output = match file_type {
        FileType::Assembly => Output::new(binary.to_text()?, "spvasm"),
        FileType::Object | FileType::Loadable => Output::new(binary.to_bytes(), "spv"),
    };
    let kernels = m.functions.iter().filter(|f| m.context.is_kernel(f.symbol));
    let stats =
        |f: &Function| KernelStats { name: m.context.symbols[f.symbol].name.clone(), ..Default::default() };
    Ok(Output { kernels: kernels.map(stats).collect(), ..output })
}

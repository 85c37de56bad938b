//! Each target's passes, in order.

mod runner;
#[cfg(feature = "spirv")]
mod spirv;
pub(crate) mod target;

pub(crate) use runner::{Halt, Runner, Stage, Watcher};

use self::target::Architecture;
#[cfg(feature = "amdgpu")]
use crate::amdgpu::{
    accumulators, branches, calls, combine, control_flow, dce, expand, numbering, program, regalloc,
    schedule, select, waterfall,
};
use crate::api::{FileType, OptLevel, Output};
use crate::lower::{structurize, switch};
use crate::mir::Module;
use crate::opt::{self, Goal, Inline};

pub(crate) fn compile(run: &mut Runner, module: Module, architecture: Architecture) -> Result<Output, Halt> {
    match architecture {
        #[cfg(feature = "spirv")]
        Architecture::Spirv32 | Architecture::Spirv64 => spirv::compile(run, module),
        #[cfg(feature = "amdgpu")]
        Architecture::Amdgcn => amdgpu(run, module),
        #[cfg(not(all(feature = "amdgpu", feature = "spirv")))]
        _ => Err(Halt::Usage("this build of lanec leaves out that target".to_owned())),
    }
}

#[cfg(feature = "amdgpu")]
fn amdgpu(run: &mut Runner, mut m: Module) -> Result<Output, Halt> {
    let (subtarget, options) = (target::subtarget(run.options, &m.context)?, run.options);
    let goal = Goal { optimise: options.level > OptLevel::O0, inline: Inline::Eager };

    run.module("optimise", &mut m, |m| opt::optimise(m, goal))?;
    run.each("lower-switch", &mut m, |_, f| switch::to_trees(f))?;
    run.module("lower-signatures", &mut m, calls::signatures::run)?;
    let intrinsics = expand::Intrinsics::declare(&mut m.context);
    run.each("legalize", &mut m, |cx, f| expand::run(cx, f, subtarget, &intrinsics))?;
    run.each("clean-up", &mut m, opt::clean_up)?;
    run.each("structurizecfg", &mut m, structurize::run)?;
    run.each("waterfall", &mut m, |cx, f| waterfall::run(cx, f, &intrinsics))?;

    let needs = calls::Needs::of(&m);
    let mut m = run.convert("select", m, |cx, f| select::run(cx, f, &needs, subtarget))?;
    run.each("machine-cse", &mut m, |_, f| numbering::run(f))?;
    run.each("machine-dce", &mut m, |_, f| dce::run(f))?;
    if goal.optimise {
        run.each("machine-combine", &mut m, |_, f| combine::run(f, subtarget))?;
        run.each("accumulators", &mut m, |cx, f| accumulators::run(cx, f, subtarget))?;
        run.each("machine-scheduler", &mut m, |cx, f| schedule::run(cx, f, subtarget))?;
    }
    run.each("regalloc", &mut m, |cx, f| regalloc::run(cx, f, subtarget, options.verify))?;
    run.each("si-lower-control-flow", &mut m, |_, f| control_flow::run(f, options.verify))?;
    run.each("simplify-branches", &mut m, |_, f| branches::run(f))?;
    if options.file_type == FileType::Loadable {
        program::require_definitions(&m)?;
    }
    let lines = run.lines.take();
    let program =
        run.finish("emit", &m, |m| program::assemble(m, subtarget, goal.optimise, lines.as_ref()))?;
    run.show("write", Stage::Program(&program));
    Ok(run.timed("write", || program::write(&program, options.file_type))?)
}

/// What `lanec opt` runs for one name in `-passes`.
pub(crate) fn run_named<'a>(run: &mut Runner<'a>, m: &mut Module, name: &'a str) -> Result<(), Halt> {
    let is_amdgpu = matches!(Architecture::of(m.context.triple.as_deref()), Ok(Architecture::Amdgcn));
    let inline = if is_amdgpu { Inline::Eager } else { Inline::Selected };
    match name {
        "default<O0>" => run.module(name, m, |m| opt::optimise(m, Goal { optimise: false, inline })),
        "default<O1>" | "default<O2>" | "default<O3>" => {
            run.module(name, m, |m| opt::optimise(m, Goal { optimise: true, inline }))
        }
        "lower-switch" => run.each(name, m, |_, f| switch::to_trees(f)),
        "structurizecfg" => run.each(name, m, |cx, f| {
            switch::to_trees(f);
            structurize::run(cx, f)
        }),
        _ if let Some(pass) = opt::PASSES.iter().find(|pass| pass.name == name) => {
            run.module(name, m, |m| pass.run(m))
        }
        _ => {
            let others = ["lower-switch", "structurizecfg", "default<O0>", "default<O2>"];
            let known = opt::PASSES.iter().map(|pass| pass.name).chain(others).collect::<Vec<_>>().join(", ");
            Err(Halt::Usage(format!("there is no pass `{name}`; the passes are {known}")))
        }
    }
}

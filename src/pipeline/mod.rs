//! Each target's passes, in order.

mod chain;
mod runner;
#[cfg(feature = "spirv")]
mod spirv;
pub(crate) mod target;

pub(crate) use runner::{Halt, Runner, Stage, Watcher};

use self::chain::Chain;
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
    let lowering = Chain::new()
        .then("legalize", |cx, f| expand::run(cx, f, subtarget, &intrinsics))
        .then("clean-up", opt::clean_up)
        .then("structurizecfg", structurize::run)
        .then("waterfall", |cx, f| waterfall::run(cx, f, &intrinsics));
    run.chain(&mut m, lowering)?;

    let is_loadable = options.file_type == FileType::Loadable;
    let needs = calls::Needs::of(&m, is_loadable);
    let machine = Chain::new()
        .then("machine-cse", |_, f| numbering::run(f))
        .then("machine-dce", |_, f| dce::run(f))
        .then_if(goal.optimise, "machine-combine", |_, f| combine::run(f, subtarget))
        .then_if(goal.optimise, "accumulators", |cx, f| accumulators::run(cx, f, subtarget))
        .then_if(goal.optimise, "machine-scheduler", |cx, f| schedule::run(cx, f, subtarget))
        .then("regalloc", |cx, f| regalloc::run(cx, f, subtarget, options.verify))
        .then("si-lower-control-flow", |_, f| control_flow::run(f, options.verify))
        .then("simplify-branches", |_, f| branches::run(f));
    let m = run.convert("select", m, |cx, f| select::run(cx, &f, &needs, subtarget), machine)?;
    let lines = run.lines.take();
    let program = run.finish("emit", &m, |m| {
        program::assemble(m, subtarget, goal.optimise, is_loadable, lines.as_ref())
    })?;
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

//! Each target's passes, in order.

#[cfg(feature = "amdgpu")]
mod amdgpu;
mod chain;
mod runner;
#[cfg(feature = "spirv")]
mod spirv;
pub(crate) mod target;

pub(crate) use runner::{Halt, Runner, Stage, Watcher};

use self::chain::Chain;
use self::target::Architecture;
use crate::job::Output;
use crate::lower::{structurize, switch};
use crate::mir::{Function, Module, Platform};
use crate::opt::{
    self, Goal, Inline, dce, gvn, instcombine, merge_accesses, narrow, noclobber, sink, split_offsets,
    strength_reduce,
};

pub(crate) fn compile(
    run: &mut Runner,
    mut module: Module,
    architecture: Architecture,
) -> Result<Output, Halt> {
    module.context.platform = target::platform(&module.context);
    match architecture {
        #[cfg(feature = "spirv")]
        Architecture::Spirv32 | Architecture::Spirv64 => spirv::compile(run, module),
        #[cfg(feature = "amdgpu")]
        Architecture::Amdgcn => amdgpu::compile(run, module),
        #[cfg(not(all(feature = "amdgpu", feature = "spirv")))]
        _ => Err(Halt::Usage("this build of lanec leaves out that target".to_owned())),
    }
}

/// Adds the passes that tidy a function which legalization has finished with. They keep it legal.
fn clean_up<'p>(chain: Chain<'p, Function>, platform: Platform) -> Chain<'p, Function> {
    let mut chain = chain
        .then("instcombine", |cx, f| instcombine::run(cx, f, opt::Stage::Legal))
        .then("split-offsets", split_offsets::run)
        // The old addresses would count as readers of upper halves.
        .after_changes(&["split-offsets"], "dce", dce::run)
        .then("narrow", narrow::run)
        .after_changes(&["split-offsets", "narrow"], "instcombine", instcombine::revisit)
        .then("gvn", |cx, f| gvn::run(cx, f, opt::Stage::Legal))
        .then("mark-noclobber", noclobber::run)
        .then("merge-accesses", merge_accesses::run)
        .after_changes(&["gvn", "merge-accesses"], "instcombine", instcombine::revisit)
        .then("dce", dce::run);
    if !platform.has_driver {
        chain = chain
            .then("loop-reduce", strength_reduce::run)
            .after_changes(&["loop-reduce"], "instcombine", instcombine::revisit)
            .after_changes(&["loop-reduce"], "dce", dce::run);
    }
    chain.then("sink", sink::run)
}

/// What `lanec opt` runs for one name in `-passes`.
pub(crate) fn run_named<'a>(run: &mut Runner<'a>, m: &mut Module, name: &'a str) -> Result<(), Halt> {
    m.context.platform = target::platform(&m.context);
    let is_amdgpu = matches!(Architecture::of(m.context.triple.as_deref()), Ok(Architecture::Amdgcn));
    let inline = if is_amdgpu { Inline::Eager } else { Inline::Selected };
    match name {
        "default<O0>" => run.module(name, m, |m| opt::optimise(m, Goal { optimise: false, inline })),
        "default<O1>" | "default<O2>" | "default<O3>" => {
            run.module(name, m, |m| opt::optimise(m, Goal { optimise: true, inline }))
        }
        "clean-up" => run.chain(m, clean_up(Chain::new(), m.context.platform)),
        "lower-switch" => run.each(name, m, |_, f| switch::to_trees(f)),
        "structurizecfg" => run.each(name, m, |cx, f| {
            switch::to_trees(f);
            structurize::run(cx, f)
        }),
        _ if let Some(pass) = opt::PASSES.iter().find(|pass| pass.name == name) => {
            run.module(name, m, |m| pass.run(m))
        }
        _ => {
            let others = ["clean-up", "lower-switch", "structurizecfg", "default<O0>", "default<O2>"];
            let known = opt::PASSES.iter().map(|pass| pass.name).chain(others).collect::<Vec<_>>().join(", ");
            Err(Halt::Usage(format!("there is no pass `{name}`; the passes are {known}")))
        }
    }
}

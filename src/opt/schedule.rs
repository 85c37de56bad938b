//! Which passes there are, and the order in which they run.

use rayon::prelude::*;

use super::globaldce::{self, Entries};
use super::{Inline, dce, fold, inline};
use crate::mir::{Context, Fault, Function, Module};

/// A pass that can be asked for by name.
pub(crate) struct Pass {
    pub(crate) name: &'static str,
    body: Body,
}

enum Body {
    Function(fn(&Context, &mut Function) -> bool),
    Module(fn(&mut Module) -> Result<(), Fault>),
}

const fn function_pass(name: &'static str, run: fn(&Context, &mut Function) -> bool) -> Pass {
    Pass { name, body: Body::Function(run) }
}

const fn module_pass(name: &'static str, run: fn(&mut Module) -> Result<(), Fault>) -> Pass {
    Pass { name, body: Body::Module(run) }
}

pub(crate) const PASSES: &[Pass] = &[
    function_pass("dce", dce::run),
    function_pass("fold", fold::run),
    module_pass("globaldce", |module| {
        globaldce::run(module, Entries::Exported);
        Ok(())
    }),
    module_pass("inline", |module| {
        inline(module, Goal { optimise: true, inline: Inline::Selected }, |_, _| {})
    }),
    module_pass("inline-all", |module| {
        inline(module, Goal { optimise: true, inline: Inline::Everything }, |_, _| {})
    }),
];

impl Pass {
    pub(crate) fn run(&self, module: &mut Module) -> Result<(), Fault> {
        match self.body {
            Body::Function(run) => module.functions.par_iter_mut().for_each(|f| _ = run(&module.context, f)),
            Body::Module(run) => run(module)?,
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Goal {
    /// Whether to do more than the back ends need.
    pub(crate) optimise: bool,
    pub(crate) inline: Inline,
}

/// All that happens to a module before it is lowered.
pub(crate) fn optimise(module: &mut Module, goal: Goal) -> Result<(), Fault> {
    inline(module, goal, |cx, f| _ = fold::run(cx, f))
}

/// Inlines, between two removals of what nothing reaches.
fn inline(
    module: &mut Module,
    goal: Goal,
    simplify: impl Fn(&Context, &mut Function) + Sync,
) -> Result<(), Fault> {
    let entries = if goal.inline == Inline::Everything { Entries::Kernels } else { Entries::Exported };
    globaldce::run(module, entries);
    inline::run(module, goal, simplify)?;
    globaldce::run(module, entries);
    Ok(())
}

/// Tidies a function that legalization has finished with, and keeps it legal.
pub(crate) fn clean_up(cx: &Context, f: &mut Function) {
    fold::run(cx, f);
    dce::run(cx, f);
}

//! Which passes there are, and the order in which they run.

use rayon::prelude::*;

use super::globaldce::{self, Entries};
use super::sroa::Indexed;
use super::{
    Inline, Stage, dce, dse, edges, fold, gvn, infer_spaces, inline, instcombine, licm, merge_accesses,
    variadics,
};
use super::{narrow, noclobber, rotate, simplifycfg, sink, split_offsets, sroa, strength_reduce, unroll};
use crate::mir::{Context, Fault, FnAttrs, Function, Module, Op};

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
    function_pass("dse", dse::run),
    function_pass("fold", fold::run),
    function_pass("gvn", |cx, f| gvn::run(cx, f, Stage::Generic)),
    function_pass("infer-address-spaces", infer_spaces::run),
    function_pass("instcombine", |cx, f| instcombine::run(cx, f, Stage::Generic)),
    function_pass("licm", licm::run),
    function_pass("loop-reduce", strength_reduce::run),
    function_pass("loop-rotate", rotate::run),
    function_pass("loop-unroll", unroll::run),
    function_pass("loop-unroll-partially", unroll::partial::run),
    function_pass("mark-noclobber", noclobber::run),
    function_pass("merge-accesses", merge_accesses::run),
    function_pass("narrow", narrow::run),
    function_pass("simplifycfg", simplifycfg::run),
    function_pass("sink", sink::run),
    function_pass("split-offsets", split_offsets::run),
    function_pass("sroa", |cx, f| sroa::run(cx, f, Indexed::Select)),
    module_pass("expand-variadics", variadics::run),
    module_pass("globaldce", |module| {
        globaldce::run(module, Entries::Exported);
        Ok(())
    }),
    module_pass("inline", |module| {
        inline(module, Goal { optimise: true, inline: Inline::Selected }, |_, _, _| false)
    }),
    module_pass("inline-all", |module| {
        inline(module, Goal { optimise: true, inline: Inline::Everything }, |_, _, _| false)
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
    optimise_with(module, goal, false)
}

/// As [`optimise`], for a pipeline that runs the peepholes again after legalization. They cost the most,
/// and most input has had them, so a kernel gets them here only after a step that gives them new work.
pub(crate) fn optimise_before_clean_up(module: &mut Module, goal: Goal) -> Result<(), Fault> {
    optimise_with(module, goal, true)
}

fn optimise_with(module: &mut Module, goal: Goal, cleans_up: bool) -> Result<(), Fault> {
    variadics::run(module)?;
    inline(module, goal, |cx, f, has_inlined| {
        // Its callers will be simplified with it inside, unless they pass the limit, which is to show quickly.
        let is_huge_part = f.inst_count() > inline::LARGE_CALLER
            && !cx.is_kernel(f.symbol)
            && (goal.inline.flattens() || cx.decl(f.symbol).attrs.contains(FnAttrs::ALWAYS_INLINE));
        if !goal.optimise || is_huge_part {
            return fold::run(cx, f);
        }
        simplify(cx, f, cleans_up && cx.is_kernel(f.symbol) && !has_inlined)
    })
}

/// As [`optimise`], for code that a driver will inline and optimise itself. Calls stay calls. Only a
/// function that keeps its variables in stack slots, as unoptimised input does, is worked on.
pub(crate) fn optimise_for_driver(module: &mut Module, optimise: bool) -> Result<(), Fault> {
    inline(module, Goal { optimise: false, inline: Inline::Selected }, |cx, f, _| {
        optimise && sroa::run(cx, f, Indexed::Keep) && simplify(cx, f, false)
    })
}

/// How deep a nest of loops is unrolled.
const UNROLL_ROUNDS: usize = 4;

/// Optimises a function whose calls are inlined. A step that only tidies up after another runs only
/// if that one changed something, so input that is optimised already costs little.
fn simplify(cx: &Context, f: &mut Function, peepholes_can_wait: bool) -> bool {
    let tidy = |f: &mut Function| {
        instcombine::run(cx, f, Stage::Generic);
        let has_new_selects = simplifycfg::run(cx, f);
        if gvn::run(cx, f, Stage::Generic) | has_new_selects && instcombine::run(cx, f, Stage::Generic) {
            simplifycfg::run(cx, f);
        }
    };
    if sroa::run(cx, f, Indexed::Keep) | infer_spaces::run(cx, f) || !peepholes_can_wait {
        tidy(f);
    } else {
        if fold::has_work(f) {
            fold::run(cx, f);
        }
        simplifycfg::run(cx, f);
        // Without loops and variables, nothing below has work that clean-up does not do.
        if !edges::has_loops(f) && !f.has_notable(|inst| matches!(f.op(inst), Op::Alloca { .. })) {
            dse::run(cx, f);
            return true;
        }
    }
    if sroa::run(cx, f, Indexed::Keep) | rotate::run(cx, f) | infer_spaces::run(cx, f) {
        tidy(f);
    }
    for _ in 0..UNROLL_ROUNDS {
        if !unroll::run(cx, f) {
            break;
        }
        sroa::run(cx, f, Indexed::Keep);
        tidy(f);
    }
    // A driver knows better whether its device can index registers.
    if !cx.platform.has_driver && sroa::run(cx, f, Indexed::Select) {
        tidy(f);
    }
    licm::run(cx, f);
    if unroll::partial::run(cx, f) {
        tidy(f);
    }
    dse::run(cx, f);
    dce::run(cx, f);
    true
}

/// Inlines, between two removals of what nothing reaches.
fn inline(
    module: &mut Module,
    goal: Goal,
    simplify: impl Fn(&Context, &mut Function, bool) -> bool + Sync,
) -> Result<(), Fault> {
    let entries = if goal.inline.flattens() { Entries::Kernels } else { Entries::Exported };
    globaldce::run(module, entries);
    if inline::run(module, goal, simplify)? {
        globaldce::run(module, entries);
    }
    Ok(())
}

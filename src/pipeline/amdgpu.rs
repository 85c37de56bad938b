//! The passes for AMDGPU, in order.

use super::runner::BackEnd;
use super::{Chain, Halt, Runner, Stage, clean_up, target};
use crate::amdgpu::emit::{Listing, Notes};
use crate::amdgpu::machine::Function;
use crate::amdgpu::modes::Modes;
use crate::amdgpu::{
    accumulators, branches, calls, combine, constants, control_flow, dce, expand, lane_pairs, lds_pairs,
    numbering, program, refills, regalloc, schedule, select, shared_phis, transfers, waterfall, wave_atomics,
};
use crate::job::{FileType, OptLevel, Output};
use crate::lower::{structurize, switch};
use crate::mir::{self, Context, Module};
use crate::opt::{self, Goal, Inline};

pub(super) fn compile(run: &mut Runner, mut m: Module) -> Result<Output, Halt> {
    let options = run.options;
    let (optimise, is_loadable) = (options.level > OptLevel::O0, options.file_type == FileType::Loadable);
    let (chip, flags) = target::chip(options, &m.context)?;

    run.module("optimise", &mut m, |m| {
        opt::optimise_before_clean_up(m, Goal { optimise, inline: Inline::Eager })
    })?;
    m.context.refuse_execution_modes()?;
    let modes = Modes::new(&m, chip, flags)?;
    run.each("lower-switch", &mut m, |_, f| switch::to_trees(f))?;
    run.module("lower-signatures", &mut m, calls::signatures::run)?;
    let legalization = Chain::new().then("legalize", |cx, f| expand::run(cx, f, modes.of(f.symbol)));
    let lowering = clean_up(legalization, m.context.platform)
        .then_if(optimise, "pair-lanes", |cx, f| lane_pairs::run(cx, f, modes.of(f.symbol).subtarget))
        .after_changes(&["pair-lanes"], "dce", opt::dce::run)
        .then("structurizecfg", structurize::run)
        .then_if(optimise, "share-phis", shared_phis::run)
        .then("waterfall", waterfall::run)
        .then_if(optimise, "wave-atomics", |cx, f| {
            wave_atomics::run(cx, f, modes.of(f.symbol).subtarget.wave)
        });
    run.chain(&mut m, lowering)?;

    let needs = calls::Needs::of(&mut m, is_loadable);
    let subtarget = |f: &Function| f.info.subtarget(modes.common);
    let machine = Chain::new()
        .then("machine-cse", |_, f| numbering::run(f))
        .then("machine-dce", |_, f| dce::run(f))
        .then_if(optimise, "machine-combine", |_, f| combine::run(f, subtarget(f)))
        .then_if(optimise, "share-constants", |_, f| constants::run(f, subtarget(f)))
        .then_if(optimise, "relieve-pressure", |cx, f| schedule::relieve_pressure(cx, f, subtarget(f)))
        .then_if(optimise, "pair-lds", |_, f| lds_pairs::run(f))
        .then_if(optimise || accumulators::is_required(modes.common), "accumulators", |cx, f| {
            accumulators::run(cx, f, subtarget(f))
        })
        .then_if(optimise, "machine-scheduler", |cx, f| schedule::hide_latency(cx, f, subtarget(f)))
        .then("regalloc", |cx, f| regalloc::run(cx, f, subtarget(f), options.verify))
        .then_if(optimise, "drop-refills", |cx, f| refills::run(cx, f, subtarget(f)))
        .then("si-lower-control-flow", |_, f| control_flow::run(f, options.verify))
        .then("simplify-branches", |_, f| branches::run(f))
        .then_if(optimise, "widen-transfers", |cx, f| transfers::run(cx, f, subtarget(f)));

    let lines = run.lines.take();
    let doubt = options.verify || options.start.is_some() || cfg!(debug_assertions);
    let notes = lines.as_ref().map(|lines| Notes {
        lines,
        has_comments: run.annotates,
        has_line_table: options.line_info,
    });
    let emission = Chain::<Listing>::new()
        .then("emit", |cx, listing| listing.start(cx))
        .then("waits", |_, listing| listing.insert_waits())
        .then_if(optimise, "dual-issue", |_, listing| listing.pair())
        .then("hazards", |_, listing| listing.close_hazards())
        .then("hints", |_, listing| listing.insert_hints())
        .then("encode", |cx, listing| listing.check(doubt).and_then(|()| listing.encode(cx, notes)));
    let select = |cx: &Context, f: &mir::Function| select::run(cx, f, &needs, modes.of(f.symbol));
    let (cx, emitted) = run.generate(m, BackEnd { select, machine, subtarget: modes.common, emission })?;
    let program = program::assemble(&cx, emitted, modes.common, is_loadable)?;
    run.show("write", Stage::Program(&program));
    Ok(run.timed("write", || program::write(&program, options))?)
}

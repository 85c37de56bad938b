//! Runs passes, and does between them what the debugging options ask for.
//!
//! A pipeline is a plain function that hands the [`Runner`] its passes in order. Functions go through
//! them in parallel, and the first function's fault wins, so threads change no result.

use std::time::Instant;

use indexmap::IndexSet;
use rayon::prelude::*;

use super::chain::{Chain, Idle, Outcome};
#[cfg(feature = "amdgpu")]
use crate::amdgpu::emit::{Emitted, Listing};
#[cfg(feature = "amdgpu")]
use crate::amdgpu::isa::Subtarget;
#[cfg(feature = "amdgpu")]
use crate::amdgpu::machine::{self, Machine};
#[cfg(feature = "amdgpu")]
use crate::amdgpu::object::Program;
use crate::job::{Boundary, Options, PassTime};
use crate::llvm::Lines;
use crate::mir::text::{self, Syntax};
use crate::mir::{self, Context, Fault, Function, Generic, Module, Symbol, in_order};

/// An instruction set that passes work on.
pub(crate) trait Phase: Syntax<Op: Send + Sync, Type: Send + Sync, Info: Send + Sync> {
    /// What `-verify-machineinstrs` checks after each pass, and what MIR text must pass to be run.
    fn verify(_cx: &Context, f: &Function<Self>) -> Result<(), Fault> {
        mir::verify(f)
    }

    fn stage(module: &Module<Self>) -> Stage<'_>;
}

impl Phase for Generic {
    fn verify(cx: &Context, f: &Function) -> Result<(), Fault> {
        mir::verify_generic(cx, f)
    }

    fn stage(module: &Module) -> Stage<'_> {
        Stage::Generic(module)
    }
}

#[cfg(feature = "amdgpu")]
impl Phase for Machine {
    fn verify(_cx: &Context, f: &Function<Self>) -> Result<(), Fault> {
        machine::verify(f)
    }

    fn stage(module: &Module<Self>) -> Stage<'_> {
        Stage::Machine(module)
    }
}

/// The code between two passes.
#[derive(Clone, Copy)]
pub(crate) enum Stage<'m> {
    Generic(&'m Module),
    #[cfg(feature = "amdgpu")]
    Machine(&'m Module<Machine>),
    #[cfg(feature = "amdgpu")]
    Program(&'m Program),
}

/// What leads from a generic function to its code.
#[cfg(feature = "amdgpu")]
pub(super) struct BackEnd<'p, Select> {
    pub(super) select: Select,
    pub(super) machine: Chain<'p, machine::Function>,
    pub(super) subtarget: Subtarget,
    pub(super) emission: Chain<'p, Listing>,
}

/// Takes the name of a pass, and what that is about to work on.
pub(crate) type Watcher<'a> = &'a mut dyn FnMut(&str, Stage);

/// Why a pipeline ends before its last pass.
pub(crate) enum Halt {
    Fault(Fault),
    /// The options ask for something that cannot be done.
    Usage(String),
    /// The options ask to stop here. This is the module's MIR text.
    Stop(String),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) struct Runner<'a> {
    pub(crate) options: &'a Options,
    /// Input in a target's instruction set. The pipeline runs on an empty module until it gets there.
    waiting: Option<&'a str>,
    has_started: bool,
    /// The names of the passes so far, whether they ran or not.
    passed: Vec<&'a str>,
    pub(crate) times: Vec<PassTime>,
    /// The input's text, if the output is to refer to it.
    pub(crate) lines: Option<Lines<'a>>,
    /// Whether machine code gets comments.
    pub(crate) annotates: bool,
    pub(crate) watcher: Option<Watcher<'a>>,
}

impl<'a> Runner<'a> {
    pub(crate) fn new(options: &'a Options) -> Self {
        Self {
            options,
            waiting: None,
            has_started: options.start.is_none(),
            passed: Vec::new(),
            times: Vec::new(),
            lines: None,
            annotates: false,
            watcher: None,
        }
    }

    /// Takes MIR text as the input, and returns the module that the pipeline starts with.
    pub(crate) fn load_mir(&mut self, source: &'a str) -> Result<Module, Fault> {
        self.waiting = Some(source);
        self.take_waiting().unwrap_or_else(|| Ok(Module::default()))
    }

    fn take_waiting<I: Phase>(&mut self) -> Option<Result<Module<I>, Fault>> {
        let source = self.waiting.take_if(|source| text::instruction_set(source) == Some(I::NAME))?;
        Some(text::parse(source).and_then(|(context, functions)| {
            functions.iter().try_for_each(|f| I::verify(&context, f))?;
            Ok(Module { context, functions })
        }))
    }

    /// Runs a pass on the whole module.
    pub(crate) fn module<I: Phase, R: Outcome>(
        &mut self,
        name: &'a str,
        module: &mut Module<I>,
        pass: impl FnOnce(&mut Module<I>) -> R,
    ) -> Result<(), Halt> {
        let runs = self.before(name, module)?;
        if runs {
            self.timed(name, || pass(module)).into_result()?;
        }
        self.after(name, runs, module)
    }

    /// Runs a pass on each function.
    pub(crate) fn each<I: Phase, R: Outcome>(
        &mut self,
        name: &'a str,
        module: &mut Module<I>,
        pass: impl Fn(&Context, &mut Function<I>) -> R + Sync,
    ) -> Result<(), Halt> {
        let work = |cx: &Context, f: &mut _| pass(cx, f).into_result().map(drop);
        self.module(name, module, |module| {
            on_each(&module.context, &mut module.functions, |f| f.symbol, work)
        })
    }

    /// Runs several passes on each function.
    pub(super) fn chain<I: Phase>(
        &mut self,
        module: &mut Module<I>,
        chain: Chain<Function<I>>,
    ) -> Result<(), Halt> {
        if !self.looks_between_passes() {
            return Ok(on_each(
                &module.context,
                &mut module.functions,
                |f| f.symbol,
                |cx, f| chain.run(cx, f),
            )?);
        }
        let mut idle = vec![Idle::default(); module.functions.len()];
        chain.steps.iter().try_for_each(|step| {
            self.module(step.name, module, |Module { context, functions }| {
                let mut pairs: Vec<_> = functions.iter_mut().zip(&mut idle).collect();
                on_each(context, &mut pairs, |(f, _)| f.symbol, |cx, (f, idle)| step.run(cx, f, idle))
            })
        })
    }

    /// Runs `select`, the passes on machine code, and those on listings. The last can be timed and printed, but not left out.
    #[cfg(feature = "amdgpu")]
    pub(super) fn generate(
        &mut self,
        Module { context, functions }: Module,
        BackEnd { select, machine, subtarget, emission }: BackEnd<
            impl Fn(&Context, &Function) -> Result<machine::Function, Fault> + Sync,
        >,
    ) -> Result<(Context, Vec<Emitted>), Halt> {
        if !self.looks_between_passes() {
            let emitted = map_each(&context, functions, |cx, generic| {
                let mut f = select(cx, &generic)?;
                drop(generic);
                machine.run(cx, &mut f)?;
                let mut listing = Listing::new(f, subtarget);
                emission.run(cx, &mut listing).map(|()| listing.finish())
            })?;
            return Ok((context, emitted));
        }
        let mut module = self.convert("select", Module { context, functions }, select)?;
        self.chain(&mut module, machine)?;
        self.leave_mir("emit", &module)?;
        let Module { context: cx, functions } = module;
        let mut listings: Vec<Listing> = functions.into_iter().map(|f| Listing::new(f, subtarget)).collect();
        for step in &emission.steps {
            let work = |cx: &Context, listing: &mut _| step.run(cx, listing, &mut Idle::default());
            self.timed(step.name, || on_each(&cx, &mut listings, |it| it.f.symbol, work))?;
            if let Some(trace) = &self.options.trace {
                let text = |listing: &Listing| format!("{}:\n{listing}", cx.symbols[listing.f.symbol].name);
                listings.iter().for_each(|listing| (trace.0)(step.name, &text(listing)));
            }
        }
        Ok((cx, listings.into_iter().map(Listing::finish).collect()))
    }

    /// Runs a pass that turns each function into one of another instruction set.
    #[cfg(feature = "amdgpu")]
    fn convert<J: Phase>(
        &mut self,
        name: &'a str,
        module: Module,
        pass: impl Fn(&Context, &Function) -> Result<Function<J>, Fault> + Sync,
    ) -> Result<Module<J>, Halt> {
        let runs = self.before(name, &module)?;
        let Module { context, functions } = module;
        let converted = if runs {
            Module {
                functions: self.timed(name, || map_each(&context, functions, |cx, f| pass(cx, &f)))?,
                context,
            }
        } else if functions.is_empty() {
            self.take_waiting().unwrap_or(Ok(Module { context, functions: Vec::new() }))?
        } else {
            self.waiting = Some("");
            Module { context, functions: Vec::new() }
        };
        self.after(name, runs, &converted)?;
        Ok(converted)
    }

    /// Ends the passes on MIR, and runs `emit` on their result.
    pub(crate) fn finish<I: Phase, T>(
        &mut self,
        name: &'a str,
        module: &Module<I>,
        emit: impl FnOnce(&Module<I>) -> Result<T, Fault>,
    ) -> Result<T, Halt> {
        self.leave_mir(name, module)?;
        Ok(self.timed(name, || emit(module))?)
    }

    /// Ends the passes on MIR, before the one called `name`.
    fn leave_mir<I: Phase>(&mut self, name: &'a str, module: &Module<I>) -> Result<(), Halt> {
        self.before(name, module)?;
        let options = self.options;
        let mut named =
            options.start.iter().chain(&options.stop).map(Boundary::pass).chain(options.only_passes());
        if let Some(unknown) = named.find(|&wanted| wanted == name || !self.passed.contains(&wanted)) {
            let known: IndexSet<&str> = self.passed[..self.passed.len() - 1].iter().copied().collect();
            let known = Vec::from_iter(known).join(", ");
            return Err(Halt::Usage(format!(
                "this target has no pass `{unknown}` to start or stop at; its passes are {known}"
            )));
        }
        self.check_input(name)
    }

    pub(crate) fn timed<T>(&mut self, name: &str, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = work();
        self.times.push(PassTime::new(name, start.elapsed()));
        result
    }

    pub(crate) fn show(&mut self, next_pass: &str, stage: Stage) {
        self.watcher.iter_mut().for_each(|watcher| watcher(next_pass, stage));
    }

    fn looks_between_passes(&self) -> bool {
        self.options.looks_between_passes() || self.watcher.is_some() || self.waiting.is_some()
    }

    fn check_input(&self, pass: &str) -> Result<(), Halt> {
        match self.waiting {
            Some(_) => {
                Err(Halt::Usage(format!("the input is not in the instruction set that `{pass}` works on")))
            }
            None => Ok(()),
        }
    }

    fn stop<I: Phase>(&self, pass: &str, module: &Module<I>) -> Result<(), Halt> {
        self.check_input(pass)?;
        Err(Halt::Stop(text::print(&module.context, &module.functions)))
    }

    /// Returns whether the pass is to run.
    fn before<I: Phase>(&mut self, name: &'a str, module: &Module<I>) -> Result<bool, Halt> {
        let is_here =
            |boundary: &Option<Boundary>| matches!(boundary, Some(Boundary::Before(pass)) if pass == name);
        self.passed.push(name);
        self.show(name, I::stage(module));
        self.has_started |= is_here(&self.options.start);
        if is_here(&self.options.stop) {
            self.stop(name, module)?;
        }
        let is_chosen = self.options.only_passes().any(|pass| pass == name);
        if is_chosen {
            self.check_input(name)?;
        }
        Ok(is_chosen || self.has_started && self.waiting.is_none() && self.options.only.is_empty())
    }

    fn after<I: Phase>(&mut self, name: &str, has_run: bool, module: &Module<I>) -> Result<(), Halt> {
        let Module { context, functions } = module;
        if let Some(trace) = self.options.trace.as_ref().filter(|_| has_run) {
            functions.iter().for_each(|f| (trace.0)(name, &text::print_function(context, f)));
        }
        if has_run && self.options.verify {
            let blame = |fault: Fault| Fault::internal(format_args!("after `{name}`: {fault}"), fault.loc());
            let check = |f| I::verify(context, f).map_err(|fault| place(blame(fault), context, f.symbol));
            self.timed("verify", || in_order(functions.par_iter().map(check)))?;
        }
        let is_here =
            |boundary: &Option<Boundary>| matches!(boundary, Some(Boundary::After(pass)) if pass == name);
        self.has_started |= is_here(&self.options.start);
        let was_last = !self.options.only.is_empty()
            && self.options.only_passes().all(|pass| self.passed.contains(&pass));
        if was_last || is_here(&self.options.stop) { self.stop(name, module) } else { Ok(()) }
    }
}

fn on_each<T: Send>(
    cx: &Context,
    functions: &mut [T],
    symbol: impl Fn(&T) -> Symbol + Sync,
    work: impl Fn(&Context, &mut T) -> Result<(), Fault> + Sync,
) -> Result<(), Fault> {
    let run = |f: &mut T| work(cx, f).map_err(|fault| place(fault, cx, symbol(f)));
    in_order(functions.par_iter_mut().map(run)).map(drop)
}

#[cfg(feature = "amdgpu")]
fn map_each<T: Send>(
    cx: &Context,
    functions: Vec<Function>,
    work: impl Fn(&Context, Function) -> Result<T, Fault> + Sync,
) -> Result<Vec<T>, Fault> {
    let run = |f: Function| {
        let symbol = f.symbol;
        work(cx, f).map_err(|fault| place(fault, cx, symbol))
    };
    in_order(functions.into_par_iter().map(run))
}

/// Gives a fault without a location that of the function.
fn place(fault: Fault, cx: &Context, function: Symbol) -> Fault {
    fault.or_at(cx.symbols[function].loc)
}

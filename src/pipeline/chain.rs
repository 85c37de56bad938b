//! A row of passes that each work on one function.
//!
//! Unless the options look between them, a function goes through the whole row before the next one
//! starts. It then stays in one core's cache, and the next one reuses the memory that it frees.

use crate::mir::{Context, Fault};

/// What a pass may return. A boolean says whether it changed anything; any other pass is taken to.
pub(crate) trait Outcome: Send {
    fn into_result(self) -> Result<bool, Fault>;
}

impl Outcome for () {
    fn into_result(self) -> Result<bool, Fault> {
        Ok(true)
    }
}

impl Outcome for bool {
    fn into_result(self) -> Result<bool, Fault> {
        Ok(self)
    }
}

impl Outcome for Result<(), Fault> {
    fn into_result(self) -> Result<bool, Fault> {
        self.map(|()| true)
    }
}

type Pass<'p, T> = Box<dyn Fn(&Context, &mut T) -> Result<bool, Fault> + Sync + 'p>;

/// The steps that have left one function as it was, with a bit for each.
#[derive(Clone, Copy, Default)]
pub(super) struct Idle(u64);

pub(super) struct Step<'p, T> {
    pub(super) name: &'static str,
    pass: Pass<'p, T>,
    bit: u64,
    /// If there are any, the steps after whose changes it tidies up.
    causes: u64,
}

impl<T> Step<'_, T> {
    pub(super) fn run(&self, cx: &Context, f: &mut T, idle: &mut Idle) -> Result<(), Fault> {
        let is_needed = self.causes == 0 || self.causes & !idle.0 != 0;
        if !(is_needed && (self.pass)(cx, f)?) {
            idle.0 |= self.bit;
        }
        Ok(())
    }
}

pub(super) struct Chain<'p, T> {
    pub(super) steps: Vec<Step<'p, T>>,
}

impl<'p, T> Chain<'p, T> {
    pub(super) fn new() -> Self {
        Self { steps: Vec::new() }
    }

    pub(super) fn then<R: Outcome>(
        self,
        name: &'static str,
        pass: impl Fn(&Context, &mut T) -> R + Sync + 'p,
    ) -> Self {
        self.after_changes(&[], name, pass)
    }

    pub(super) fn then_if<R: Outcome>(
        self,
        is_wanted: bool,
        name: &'static str,
        pass: impl Fn(&Context, &mut T) -> R + Sync + 'p,
    ) -> Self {
        if is_wanted { self.then(name, pass) } else { self }
    }

    /// A pass that runs only on a function which one of the `causes` has changed.
    pub(super) fn after_changes<R: Outcome>(
        mut self,
        causes: &[&str],
        name: &'static str,
        pass: impl Fn(&Context, &mut T) -> R + Sync + 'p,
    ) -> Self {
        let causes = self.steps.iter().filter(|step| causes.contains(&step.name)).map(|step| step.bit).sum();
        let pass = Box::new(move |cx: &Context, f: &mut T| pass(cx, f).into_result());
        self.steps.push(Step { name, pass, bit: 1 << self.steps.len(), causes });
        self
    }

    pub(super) fn run(&self, cx: &Context, f: &mut T) -> Result<(), Fault> {
        let mut idle = Idle::default();
        self.steps.iter().try_for_each(|step| step.run(cx, f, &mut idle))
    }
}

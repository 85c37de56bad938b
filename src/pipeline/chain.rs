//! A row of passes that each work on one function.
//!
//! Unless the options look between them, a function goes through the whole row before the next one
//! starts. It then stays in one core's cache, and the next one reuses the memory that it frees.

use crate::mir::{Context, Fault, Function, InstSet};

/// What a pass may return.
pub(crate) trait Outcome: Send {
    fn into_result(self) -> Result<(), Fault>;
}

impl Outcome for () {
    fn into_result(self) -> Result<(), Fault> {
        Ok(())
    }
}

impl Outcome for Result<(), Fault> {
    fn into_result(self) -> Self {
        self
    }
}

type Pass<'p, I> = Box<dyn Fn(&Context, &mut Function<I>) -> Result<(), Fault> + Sync + 'p>;

pub(super) struct Chain<'p, I: InstSet> {
    pub(super) passes: Vec<(&'static str, Pass<'p, I>)>,
}

impl<'p, I: InstSet> Chain<'p, I> {
    pub(super) fn new() -> Self {
        Self { passes: Vec::new() }
    }

    pub(super) fn then<R: Outcome>(
        self,
        name: &'static str,
        pass: impl Fn(&Context, &mut Function<I>) -> R + Sync + 'p,
    ) -> Self {
        self.then_if(true, name, pass)
    }

    pub(super) fn then_if<R: Outcome>(
        mut self,
        is_wanted: bool,
        name: &'static str,
        pass: impl Fn(&Context, &mut Function<I>) -> R + Sync + 'p,
    ) -> Self {
        if is_wanted {
            self.passes.push((name, Box::new(move |cx, f| pass(cx, f).into_result())));
        }
        self
    }

    pub(super) fn run(&self, cx: &Context, f: &mut Function<I>) -> Result<(), Fault> {
        self.passes.iter().try_for_each(|(_, pass)| pass(cx, f))
    }
}

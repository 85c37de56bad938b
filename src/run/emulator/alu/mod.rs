//! Arithmetic that works on each lane by itself.
//!
//! An [`Operation`] runs in three stages, and only the middle one knows opcodes. Each [`Source`] is fetched
//! with its modifiers applied, floats of every width as doubles. Then [`integer`], [`float`] or a
//! [`Compare`] maps a plain function over the lanes. Last, the [`Target`] rounds and stores.

mod compare;
mod conversion;
mod dpp;
mod element;
mod float;
mod integer;
mod matrix;
mod operation;
mod precision;
mod source;
mod target;
mod work;

use self::compare::Compare;
pub(super) use self::conversion::convert;
pub(super) use self::integer::four_distances;
pub(super) use self::matrix::multiply;
use self::operation::Function;
pub(super) use self::operation::{Operation, has_floats};
use self::source::Source;
use self::target::Target;
use self::work::Work;
use super::Result;
use super::code::unsupported;
use super::state::State;

pub(super) struct Alu(Box<[Work; 2]>);

impl Alu {
    pub(super) fn new() -> Self {
        Self(Box::new([Work::new(), Work::new()]))
    }

    pub(super) fn run(&mut self, operations: &[Operation], state: &mut State) -> Result {
        for (operation, work) in operations.iter().zip(&mut *self.0) {
            compute(operation, state, work)?;
        }
        for (operation, work) in operations.iter().zip(&*self.0) {
            if let Some(target) = &operation.target {
                target.store(&work.results, work.enabled, state);
            }
            operation.masks.into_iter().for_each(|mask| state.set_scalar(mask, work.mask & work.enabled));
        }
        Ok(())
    }
}

#[inline]
fn compute(operation: &Operation, state: &State, work: &mut Work) -> Result {
    work.begin(operation, state)?;
    for (index, (source, lanes)) in operation.sources.iter().zip(&mut work.sources).enumerate() {
        let lanes = &mut lanes[..work.lanes];
        source.read(state, lanes);
        if let (0, Some(dpp)) = (index, operation.dpp) {
            work.enabled = dpp::shuffle(dpp, work.enabled, lanes);
        }
        source.convert(work.mode, lanes);
    }
    match operation.function {
        Function::Compare(compare) => compare.run(work),
        Function::Integer(opcode) => integer::run(opcode, work).ok_or_else(unsupported)?,
        Function::Float(opcode) => float::run(opcode, work).ok_or_else(unsupported)?,
    }
    if let Some(target) = &operation.target {
        target.finish(work.mode, &mut work.results[..work.lanes]);
    }
    Ok(())
}

#[inline]
fn update(lanes: &mut [u64], change: impl Fn(u64) -> u64) {
    for lane in lanes {
        *lane = change(*lane);
    }
}

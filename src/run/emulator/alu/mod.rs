//! Arithmetic that works on each lane by itself.
//!
//! An [`Operation`] runs in three stages, and only the middle one knows opcodes. The sources are fetched
//! with their modifiers applied, floats of every width as doubles. Then [`integer`], [`float`] or a
//! [`Compare`] maps a plain function over the lanes. Last, the result is rounded, modified and stored.

mod compare;
mod float;
mod integer;
mod operation;
mod precision;
mod work;

use self::compare::Compare;
pub(super) use self::operation::Operation;
use self::operation::{Function, Source, Target};
use self::work::Work;
use super::Result;
use super::code::unsupported;
use super::scalar::{ones, sign_extend};
use super::state::{Mode, PerLane, State, is_vector};
use crate::amdgpu::isa::{Operand, OperandType, Reg};

pub(super) struct Alu(Box<[Work; 2]>);

impl Alu {
    pub(super) fn new() -> Self {
        Self(Box::new([Work::new(), Work::new()]))
    }

    pub(super) fn run(&mut self, operations: &[Operation], state: &mut State) -> Result {
        for (operation, work) in operations.iter().zip(&mut *self.0) {
            work.begin(operation, state)?;
            for (source, lanes) in operation.sources.iter().zip(&mut work.sources) {
                source.fetch(state, operation.mode(state.mode), &mut lanes[..work.lanes]);
            }
            match operation.function {
                Function::Compare(compare) => compare.run(work),
                Function::Integer(opcode) => integer::run(opcode, work).ok_or_else(unsupported)?,
                Function::Float(opcode) => float::run(opcode, work).ok_or_else(unsupported)?,
            }
        }
        let exec = state.exec();
        for (operation, work) in operations.iter().zip(&mut *self.0) {
            if let Some(target) = &operation.target {
                target.finish(operation, state.mode, &mut work.results[..work.lanes]);
                target.store(&work.results, exec, state);
            }
            if operation.mask != Operand::Off {
                state.set_scalar(operation.mask, work.mask & exec);
            }
            if operation.writes_exec {
                state.set_scalar(state.mask(Reg::EXEC_LO), work.mask & exec);
            }
        }
        Ok(())
    }
}

impl Source {
    fn fetch(&self, state: &State, mode: Mode, lanes: &mut [u64]) {
        match self.operand {
            Operand::Reg { first, count } if is_vector(first) => {
                lanes.iter_mut().zip(state.vector(first)).for_each(|(lane, &low)| *lane = low.into());
                if count > 1 {
                    let high = state.vector(first.offset(1));
                    lanes.iter_mut().zip(high).for_each(|(lane, &high)| *lane |= u64::from(high) << 32);
                }
                self.convert(mode, lanes);
            }
            mask if self.ty == OperandType::LaneMask => {
                let mask = state.scalar(mask);
                lanes.iter_mut().enumerate().for_each(|(index, lane)| *lane = mask >> index & 1);
            }
            scalar => {
                let mut value = [state.scalar(scalar)];
                self.convert(mode, &mut value);
                lanes.fill(value[0]);
            }
        }
    }

    #[inline]
    fn convert(&self, mode: Mode, lanes: &mut [u64]) {
        if let Some(part) = self.part {
            let (shift, width) = (part.shift, u64::from(part.width));
            match part.is_signed {
                true => update(lanes, |bits| sign_extend(bits >> shift, width) & ones(32)),
                false => update(lanes, |bits| bits >> shift & ones(width)),
            }
        }
        if self.cleared | self.flipped != 0 {
            update(lanes, |bits| bits & !self.cleared ^ self.flipped);
        }
        if let Some(precision) = self.precision {
            if mode.flushes_inputs(precision) {
                update(lanes, |bits| precision.flush(bits));
            }
            precision.widen_all(lanes);
        }
    }
}

impl Target {
    /// Turns doubles into the bits of the result.
    fn finish(&self, operation: &Operation, mode: Mode, lanes: &mut [u64]) {
        let Some(precision) = self.precision else { return };
        let mode = operation.mode(mode);
        if operation.scale != 1.0 && mode.applies_output_scale(precision) {
            update(lanes, |bits| (f64::from_bits(bits) * operation.scale + 0.0).to_bits());
        }
        if operation.clamps {
            update(lanes, |bits| match f64::from_bits(bits) {
                nan if nan.is_nan() && mode.clamps_nan() => 0,
                value => value.clamp(0.0, 1.0).to_bits(),
            });
        }
        precision.narrow_all(lanes, mode.rounding(precision));
        if mode.flushes_results(precision) {
            update(lanes, |bits| precision.flush(bits));
        }
    }

    fn store(&self, results: &PerLane<u64>, exec: u64, state: &mut State) {
        let lanes = state.lanes();
        let is_plain = self.changed == !0 && self.value_bits == !0 && exec == ones(lanes as u64);
        for (reg, dword_shift) in self.operand.regs().zip([0, 32]) {
            let pairs = state.vector_mut(reg)[..lanes].iter_mut().zip(results);
            if is_plain {
                pairs.for_each(|(old, new)| *old = (new >> dword_shift) as u32);
                continue;
            }
            for (lane, (old, new)) in pairs.enumerate() {
                let changed = if exec >> lane & 1 == 1 { self.changed } else { 0 };
                *old =
                    *old & !changed | ((new >> dword_shift) as u32 & self.value_bits) << self.shift & changed;
            }
        }
    }
}

#[inline]
fn update(lanes: &mut [u64], change: impl Fn(u64) -> u64) {
    for lane in lanes {
        *lane = change(*lane);
    }
}

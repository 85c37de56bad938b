//! Checks the path that a wave takes against the chip's hazard rules.
//!
//! The rules are those of [`Hazards`], which is too slow to ask at every step. Waves repeat each
//! other's paths, so each state of it gets a number and each transition is computed once.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Result;
use super::code::Code;
use crate::amdgpu::hazards::Hazards;
use crate::amdgpu::isa::Decoded;
use crate::run::ErrorKind;

const MOST_TRANSITIONS: usize = 1 << 18;

/// A state of [`Hazards`], by its number. It is valid until the next [`Histories::resume`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct History(usize);

#[derive(Default)]
pub(super) struct Histories {
    states: IndexSet<Hazards, FxBuildHasher>,
    /// By the state before, and the instruction's address.
    transitions: FxHashMap<(History, u64), History>,
}

impl Histories {
    pub(super) fn resume(&mut self, hazards: &Hazards) -> History {
        if self.transitions.len() > MOST_TRANSITIONS {
            *self = Self::default();
        }
        History(self.states.insert_full(hazards.clone()).0)
    }

    pub(super) fn hazards(&self, history: History) -> &Hazards {
        &self.states[history.0]
    }

    /// The history after the instruction at `address`, unless that meets a hazard.
    #[inline]
    pub(super) fn after(&mut self, history: History, address: u64, code: &Code) -> Result<History> {
        if let Some(&next) = self.transitions.get(&(history, address)) {
            return Ok(next);
        }
        let next = advance(self.hazards(history).clone(), code.decode(address)?)?;
        let next = History(self.states.insert_full(next).0);
        self.transitions.insert((history, address), next);
        Ok(next)
    }
}

#[cold]
fn advance(mut hazards: Hazards, Decoded { instruction, dual, .. }: Decoded) -> Result<Hazards> {
    if let Some(name) = hazards.missed(&instruction).or_else(|| hazards.missed(dual.as_ref()?)) {
        return Err(ErrorKind::Hazard.because(format!("a missed hazard: {name}")));
    }
    std::iter::once(instruction).chain(dual).for_each(|half| hazards.advance(&half));
    Ok(hazards)
}

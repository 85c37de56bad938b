//! Finds out whether a value that was read past the end of memory matters.
//!
//! Compilers widen and speculate loads, so such a read is no fault in itself. When the first one happens,
//! the wave splits into two worlds in which the missing bytes have opposite bits, and from then on each
//! instruction runs in both. If the worlds ever disagree on a store, an address or a branch, the missing
//! bytes decided it. That is exact to the bit without a rule for each opcode, and never a false alarm.

use super::state::State;
use super::{JUNK, Result};
use crate::run::{Error, ErrorKind};

pub(super) struct Worlds {
    /// The one whose stores reach shared memory.
    pub(super) first: State,
    pub(super) second: Option<Box<State>>,
}

impl Worlds {
    /// What missing bytes read as in each world.
    pub(super) const FILLS: [u8; 2] = [JUNK, !JUNK];

    /// Runs an instruction that touches no memory.
    #[inline]
    pub(super) fn step(&mut self, mut run: impl FnMut(&mut State) -> Result) -> Result {
        run(&mut self.first)?;
        let Some(second) = &mut self.second else { return Ok(()) };
        run(second)?;
        match self.first.exec() ^ second.exec() {
            _ if self.first.pc != second.pc => Err(decides("a branch")),
            0 => Ok(()),
            lanes => Err(decides("a branch").in_lane(lanes.trailing_zeros() as usize)),
        }
    }

    pub(super) fn split(&mut self) {
        self.second.get_or_insert_with(|| Box::new(self.first.clone()));
    }
}

pub(super) fn decides(what: &str) -> Error {
    ErrorKind::Uninitialised.because(format!("a value that was read past the end of memory decides {what}"))
}

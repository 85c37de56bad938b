//! Calls and returns, whose operands have fixed registers, and across which only some registers survive.

use super::colour::Colouring;
use super::edits::{Location, Move, Site};
use super::file::{Index, SIZE, Set, index_of, register};
use crate::amdgpu::calls::is_preserved;
use crate::amdgpu::machine::Bank;
use crate::mir::{Inst, Position, Value};

/// The registers of `bank` that a call overwrites.
pub(super) fn clobbered(bank: Bank) -> Set {
    (0..SIZE as Index).filter(|&index| !is_preserved(register(bank, index))).collect()
}

impl Colouring<'_> {
    /// One parallel copy puts the operands in their places and the survivors out of harm's way.
    pub(super) fn colour_call(&mut self, inst: Inst) {
        let op = self.f.op(inst);
        let mut moves = Vec::new();
        for position in 0..self.f.args(inst).len() {
            let value = self.f.args(inst)[position];
            if let Some(reg) = op.fixed_source(position).filter(|_| self.is_ours(value)) {
                moves.push(Move::new(Location::Register(index_of(reg)), self.location(value)));
                self.note_written(index_of(reg));
                self.f.args_mut(inst)[position] = self.f.physical(reg);
            }
        }

        let mut survivors = Vec::from_iter(self.file.residents());
        survivors.retain(|&(_, value)| self.is_live(value));
        self.file.reset(&survivors);
        survivors.retain(|&(index, _)| self.clobbered.contains(index));
        survivors.sort_by_cached_key(|&(_, value)| self.next_use(value));
        for (index, value) in survivors {
            let is_constant = self.constants[value].is_some();
            while !is_constant && self.free(self.clobbered).len() == 0 && self.raise_bound() {}
            match self.free(self.clobbered).iter().next().filter(|_| !is_constant) {
                Some(refuge) => {
                    moves.push(Move::new(Location::Register(refuge), Location::Register(index)));
                    self.file.release(index);
                    self.occupy(refuge, value);
                }
                None => self.evict(index),
            }
        }
        self.edits.add(Site::At(Position::Before(inst)), moves);
        self.file.forget_copies();

        if self.bank == Bank::Vector {
            (0..self.f.defs(inst).len()).for_each(|position| self.define(inst, position, position as Index));
        }
    }

    /// Whether a call lies between the definition of `value` and its last use.
    pub(super) fn outlives_call(&self, value: Value) -> bool {
        let span = self.liveness.values[value];
        let next = self.liveness.calls.partition_point(|&call| call <= span.start);
        self.liveness.calls.get(next).is_some_and(|&call| call < span.end)
    }
}

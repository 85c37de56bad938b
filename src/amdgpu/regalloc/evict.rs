//! Sends values to memory.
//!
//! A value is stored once, at a point that dominates every reload. The dwords of a tuple go together, so that
//! wide accesses can move them.

use std::ops::Range;

use smallvec::SmallVec;

use super::colour::Colouring;
use super::edits::{Location, Move};
use super::file::{Index, SIZE, Set};
use super::slots::Tenant;
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::Bank;
use crate::mir::Value;

/// In a full bank, a value that is not needed for so many instructions is evicted rather than moved.
pub(super) const DISTANT: Point = 8;

impl Colouring<'_> {
    /// Whether moving values out of the way of an operand would only put off their eviction.
    pub(super) fn is_full(&self, width: u16, excluded: Set) -> bool {
        self.bank != Bank::Scalar
            && self.free(excluded).len() < if self.must_spill { 2 * width } else { width }
    }

    pub(super) fn is_saved(&self, value: Value) -> bool {
        self.stored.contains(value) || self.constants[value].is_some()
    }

    pub(super) fn distance(&mut self, value: Value) -> Point {
        self.next_use(value) - self.point
    }

    /// The value among `candidates` that is needed last. One that needs no store counts as further off.
    pub(super) fn coldest(&mut self, candidates: Set) -> Option<(Index, Value)> {
        let residents = candidates.iter().filter_map(|index| Some((index, self.file.occupant(index)?)));
        let coldness =
            |this: &mut Self, value| u64::from(this.distance(value)) << u8::from(this.is_saved(value));
        residents.collect::<Vec<_>>().into_iter().max_by_key(|&(_, value)| coldness(self, value))
    }

    pub(super) fn evict_distant(&mut self, window: Range<Index>) {
        for index in window {
            if self.file.occupant(index).is_some_and(|value| self.distance(value) >= DISTANT) {
                self.evict_tuple(index);
            }
        }
    }

    /// Evicts the value in this register, and those of its tuple that are needed at the same time.
    pub(super) fn evict_tuple(&mut self, index: Index) {
        let (mut start, mut end) = (index, index + 1);
        while start > 0 && self.go_together(start - 1) {
            start -= 1;
        }
        while usize::from(end) < SIZE && self.go_together(end - 1) {
            end += 1;
        }
        (start..end).for_each(|index| self.evict(index));
    }

    /// Of the values in this register and the next.
    fn go_together(&mut self, index: Index) -> bool {
        let (Some(low), Some(high)) = (self.file.occupant(index), self.file.occupant(index + 1)) else {
            return false;
        };
        self.bank != Bank::Scalar
            && self.distance(low) >= DISTANT
            && self.next_use(low) == self.next_use(high)
            && self.affinities.are_neighbours(low, high)
    }

    pub(super) fn evict(&mut self, index: Index) {
        let Some(value) = self.file.occupant(index) else { return };
        self.file.release(index);
        self.drop_from_loop(value);
        if self.is_saved(value) {
            return;
        }
        self.add_slot(value, SmallVec::new());
        if self.liveness.values[value].start >= self.liveness.blocks[self.block].start {
            self.insert_move(Move::new(Location::Slot(value), Location::Register(index)));
        } else {
            self.edits.store_at_definition.push(value);
        }
    }

    pub(super) fn add_slot(&mut self, value: Value, writes: SmallVec<[(Point, Value); 2]>) {
        self.stored.insert(value);
        // A scalar slot is shared by the lanes of both arms, and is never part of a wide access.
        let (cluster, offset) =
            if self.bank == Bank::Scalar { (value, 0) } else { self.affinities.place(value) };
        self.edits.tenants.push(Tenant { value, span: self.liveness.values[value], writes, cluster, offset });
    }
}

//! Where one value must be reloaded, reloads those of the next instructions too, so that one wait serves for all.

use smallvec::SmallVec;

use super::colour::Colouring;
use super::edits::{Location, Move};
use super::file::Index;
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::Op;
use crate::mir::{Inst, Value};

/// How many instructions are looked at, and how many of their values are reloaded.
const LOOKAHEAD: Point = 64;
const MOST: usize = 16;

impl Colouring<'_> {
    pub(super) fn is_in_memory(&self, value: Value) -> bool {
        self.stored.contains(value) && self.file.home(value).is_none()
    }

    pub(super) fn reload_ahead(&mut self, inst: Inst) {
        for (value, needed) in self.wanted_after(inst) {
            let Some(index) = self.room_for(value, needed) else { return };
            self.insert_move(Move::new(Location::Register(index), Location::Slot(value)));
            self.occupy(index, value);
        }
    }

    /// Values in memory, and when each is needed. One that is a part of a tuple could land in the wrong place.
    fn wanted_after(&self, inst: Inst) -> SmallVec<[(Value, Point); MOST]> {
        let f = &*self.f;
        let keeps_lanes = |inst: Inst| matches!(f.op(inst), Op::Native(_)) && !f.writes_exec(inst);
        let following =
            std::iter::successors(Some(inst), |&inst| f.next_inst(inst)).take_while(|&it| keeps_lanes(it));
        let mut wanted = SmallVec::<[(Value, Point); MOST]>::new();
        for (later, point) in following.zip(self.point..self.point + LOOKAHEAD).skip(1) {
            for range in f.widths(later).src_ranges().into_iter().filter(|range| range.len() == 1) {
                let value = f.args(later)[range.start];
                if self.is_in_memory(value) && wanted.len() < MOST && wanted.iter().all(|it| it.0 != value) {
                    wanted.push((value, point));
                }
            }
        }
        wanted
    }

    /// A free register, or that of a value which is needed much later.
    fn room_for(&mut self, value: Value, needed: Point) -> Option<Index> {
        let free = self.free(self.pinned);
        if let Some(index) = self.wished_window(value, 1, free).or_else(|| self.any_window(free, 1)) {
            return Some(index);
        }
        let (index, victim) = self.coldest(self.allowed.without(self.pinned))?;
        (self.next_use(victim) > needed + LOOKAHEAD).then(|| self.evict_tuple(index))?;
        Some(index)
    }
}

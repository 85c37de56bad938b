//! Chooses registers, and makes room when there are none.

use std::ops::Range;

use smallvec::SmallVec;

use super::colour::Colouring;
use super::edits::{Location, Move};
use super::file::{Index, SIZE, Set, alignment};
use crate::amdgpu::liveness::Point;
use crate::mir::Value;

/// From this width on, an operand is worth a step of occupancy.
const MATRIX: u8 = 8;

impl Colouring<'_> {
    /// The registers below the bound that are neither a value's home nor `excluded`.
    pub(super) fn free(&self, excluded: Set) -> Set {
        self.allowed().without(self.file.occupied()).without(excluded)
    }

    pub(super) fn allowed(&self) -> Set {
        Set::below(self.bound()).without(self.set_aside)
    }

    fn bound(&self) -> Index {
        self.bounds[0]
    }

    /// Allows more registers, at the price of occupancy. Returns false if there are no more.
    pub(super) fn raise_bound(&mut self) -> bool {
        let has_next = self.bounds.len() > 1;
        self.bounds = &self.bounds[usize::from(has_next)..];
        has_next
    }

    /// The lowest window in `free` that no cluster is waiting for, whose register at `aligned` is a
    /// multiple of `align`.
    fn quiet_window(&self, free: Set, width: u16, align: u16, aligned: i16) -> Option<Index> {
        let is_quiet = |index: Index| free.contains(index) && self.reserved[usize::from(index)] < self.point;
        free.iter().find(|&start| {
            start.wrapping_add_signed(aligned) % align.max(1) == 0 && (start..start + width).all(is_quiet)
        })
    }

    pub(super) fn any_window(&self, free: Set, width: u16) -> Option<Index> {
        let align = alignment(self.bank, width, self.affinities.subtarget);
        let fits = |&start: &Index| start % align == 0 && free.contains_all(start..start + width);
        self.quiet_window(free, width, align, 0).or_else(|| free.iter().find(fits))
    }

    /// Where the cluster of `first` wants an operand that starts with it, if that is in `free`.
    pub(super) fn wished_window(&mut self, first: Value, width: u16, free: Set) -> Option<Index> {
        let (cluster, offset) = self.affinities.cluster(first);
        let start = Index::try_from(cluster.base? + offset).ok()?;
        (start % alignment(self.bank, width, self.affinities.subtarget) == 0
            && free.contains_all(start..start + width))
        .then_some(start)
    }

    /// A window in `free` for an operand that starts with `first`, with room for the rest of its cluster.
    pub(super) fn free_window(&mut self, first: Value, width: u16, mut free: Set) -> Option<Index> {
        if self.outlives_call(first) && self.any_window(free.without(self.clobbered), width).is_some() {
            free = free.without(self.clobbered);
        }
        if let Some(start) = self.wished_window(first, width, free) {
            return Some(start);
        }
        let (&mut cluster, offset) = self.affinities.cluster(first);
        // The parts of a matrix would each be moved again if they did not find their place at once.
        while cluster.widest_operand >= MATRIX
            && self
                .quiet_window(free, cluster.width(), cluster.align, cluster.aligned - cluster.lowest)
                .is_none()
        {
            let before = self.allowed();
            if !self.raise_bound() {
                break;
            }
            free = free.union(self.allowed().without(before));
        }
        let roomy = (cluster.width() > width || cluster.align > 1)
            .then(|| {
                self.quiet_window(free, cluster.width(), cluster.align, cluster.aligned - cluster.lowest)
            })
            .flatten()
            .map(|lowest| lowest + (offset - cluster.lowest) as u16)
            .filter(|&start| {
                start % alignment(self.bank, width, self.affinities.subtarget) == 0
                    && free.contains_all(start..start + width)
            });
        let start = roomy.or_else(|| self.any_window(free, width))?;
        if cluster.base.is_none() || roomy.is_some() {
            self.anchor(first, start);
        }
        Some(start)
    }

    /// Tells the cluster of `value` that it is at `index`, and keeps strangers off the members' registers.
    pub(super) fn anchor(&mut self, value: Value, index: Index) {
        let (cluster, offset) = self.affinities.cluster(value);
        let base = index as i16 - offset;
        cluster.base = Some(base);
        for member in base + cluster.lowest..=base + cluster.highest {
            if let Some(until) = usize::try_from(member).ok().and_then(|member| self.reserved.get_mut(member))
            {
                *until = cluster.last_def.max(*until);
            }
        }
    }

    /// The window outside `excluded` that is cheapest to fill with `values`, or to empty if there are none.
    pub(super) fn cheapest_window(
        &mut self,
        width: u16,
        excluded: Set,
        values: &[Value],
        is_tied: bool,
    ) -> Index {
        const COPY: u64 = 1 << 39;
        while self.free(excluded).len() < width && self.raise_bound() {}
        loop {
            let (allowed, mut costs) = (self.allowed().without(excluded), [0; SIZE]);
            for index in allowed.iter() {
                let is_reserved = !values.is_empty() && self.reserved[usize::from(index)] >= self.point;
                costs[usize::from(index)] = COPY + self.cost_to_vacate(index) + u64::from(is_reserved);
            }
            let is_free: SmallVec<[bool; 16]> =
                values.iter().map(|&it| !is_tied && self.f.is_undef(it)).collect();
            let cost = |&start: &Index| {
                let whole: u64 = costs[start.into()..][..width.into()].iter().sum();
                let there = values
                    .iter()
                    .zip(&is_free)
                    .zip(start..)
                    .filter(|&((&value, &is_free), index)| is_free || self.file.holds(index, value));
                whole - there.map(|(_, index)| costs[usize::from(index)]).sum::<u64>()
            };
            let starts =
                (0..self.bound()).step_by(alignment(self.bank, width, self.affinities.subtarget).into());
            match starts.filter(|&start| allowed.contains_all(start..start + width)).min_by_key(cost) {
                Some(start) => return start,
                None if self.raise_bound() => {}
                None => {
                    self.is_overfull = true;
                    return 0;
                }
            }
        }
    }

    /// What it costs to empty a register: more, the sooner its value is needed.
    fn cost_to_vacate(&mut self, index: Index) -> u64 {
        const MOVE: u64 = 1 << 40;
        let moves = if self.awaited.contains(index) { 16 } else { 1 };
        self.file.occupant(index).map_or(0, |value| moves * MOVE - u64::from(self.next_use(value)))
    }

    /// The next use of `value`, counting the current instruction.
    pub(super) fn next_use(&mut self, value: Value) -> Point {
        match self.operands.contains(&value) {
            true => self.point,
            false => self.liveness.next_use(value, self.point),
        }
    }

    /// The value among `candidates` that is needed last. One that needs no store counts as further off.
    pub(super) fn coldest(&mut self, candidates: Set) -> Option<(Index, Value)> {
        let residents = candidates.iter().filter_map(|index| Some((index, self.file.occupant(index)?)));
        residents.collect::<Vec<_>>().into_iter().max_by_key(|&(_, value)| {
            let is_saved = self.stored.contains(value) || self.constants[value].is_some();
            u64::from(self.next_use(value) - self.point) << u8::from(is_saved)
        })
    }

    /// Pins `window` for the current instruction.
    pub(super) fn pin(&mut self, window: Range<Index>) {
        window.for_each(|index| self.pinned.insert(index));
    }

    /// Moves the value at home in a pinned register elsewhere: to a free register, to that of a colder
    /// value, or to memory.
    pub(super) fn vacate(&mut self, index: Index) {
        let Some(value) = self.file.occupant(index) else { return };
        while self.free(self.pinned).len() == 0 && self.raise_bound() {}
        let free = self.free(self.pinned);
        let target = self.wished_window(value, 1, free).or_else(|| self.any_window(free, 1)).or_else(|| {
            let mut candidates = self.allowed().without(self.pinned);
            candidates.insert(index);
            let (coldest, victim) = self.coldest(candidates)?;
            self.evict(coldest, victim);
            (coldest != index).then_some(coldest)
        });
        if let Some(target) = target {
            self.insert_move(Move { to: Location::Register(target), from: Location::Register(index) });
            self.file.release(index);
            self.occupy(target, value);
        }
    }

    /// Takes `value` out of its home. It is stored once, at a point that dominates every reload.
    pub(super) fn evict(&mut self, index: Index, value: Value) {
        if self.constants[value].is_none() && self.stored.insert(value) {
            self.edits.slots.push((value, self.liveness.values[value]));
            if self.liveness.values[value].start >= self.liveness.blocks[self.block].start {
                self.insert_move(Move { to: Location::Slot(value), from: Location::Register(index) });
            } else {
                self.edits.store_at_definition.push(value);
            }
        }
        self.file.release(index);
    }
}

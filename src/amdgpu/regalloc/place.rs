//! Chooses registers, and makes room when there are none.

use std::ops::Range;

use super::colour::Colouring;
use super::edits::{Location, Move};
use super::evict::DISTANT;
use super::file::{Index, SIZE, Set, alignment};
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::Bank;
use crate::mir::Value;

/// From this width on, an operand is worth a step of occupancy.
const MATRIX: u8 = 8;

impl Colouring<'_> {
    /// The registers below the bound that are neither a value's home nor `excluded`.
    pub(super) fn free(&self, excluded: Set) -> Set {
        self.allowed.without(self.file.occupied()).without(excluded)
    }

    fn bound(&self) -> Index {
        self.bounds[0]
    }

    /// Allows more registers, at the price of occupancy. Returns false if there are no more.
    pub(super) fn raise_bound(&mut self) -> bool {
        let has_next = self.bounds.len() > 1;
        self.bounds = &self.bounds[usize::from(has_next)..];
        self.allowed = Set::below(self.bound()).without(self.set_aside);
        has_next
    }

    /// Whether no cluster is waiting for a register.
    pub(super) fn is_quiet(&self, index: Index) -> bool {
        self.reserved[usize::from(index)] < self.point
    }

    /// The lowest window in `free` that no cluster is waiting for, whose register at `aligned` is a
    /// multiple of `align`.
    fn quiet_window(&self, free: Set, width: u16, align: u16, aligned: i16) -> Option<Index> {
        // An unread part of a scalar load is still awaited before its register is written again.
        let free = if self.bank == Bank::Scalar { free.without(self.awaited) } else { free };
        let is_quiet = |index| self.is_quiet(index);
        free.iter().find(|&start| {
            is_quiet(start)
                && start.wrapping_add_signed(aligned) & align.saturating_sub(1) == 0
                && (start + 1..start + width).all(|index| free.contains(index) && is_quiet(index))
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
        if width == 1 && self.affinities.is_alone(first) {
            return self.any_window(free, 1).inspect(|&index| self.anchor(first, index));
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
            let before = self.allowed;
            if !self.raise_bound() {
                break;
            }
            free = free.union(self.allowed.without(before));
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

    /// Where registers are short, the first part of a wide operand clears the room for all of it.
    #[inline]
    pub(super) fn window_in_new_tuple(&mut self, first: Value, width: u16, excluded: Set) -> Option<Index> {
        let (&mut cluster, offset) = self.must_spill.then(|| self.affinities.cluster(first))?;
        let is_part = cluster.width() == u16::from(cluster.widest_operand) && cluster.width() > width.max(2);
        let has_room = self.any_window(self.free(excluded), cluster.width()).is_some();
        (is_part && cluster.base.is_none() && !has_room).then_some(())?;
        let lowest = self.cheapest_window(cluster.width(), excluded, &[], false);
        self.pin(lowest..lowest + cluster.width());
        (lowest..lowest + cluster.width()).for_each(|index| self.vacate(index));
        let start = lowest + (offset - cluster.lowest) as u16;
        self.anchor(first, start);
        start.is_multiple_of(alignment(self.bank, width, self.affinities.subtarget)).then_some(start)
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
        const FORBIDDEN: u64 = 1 << 55;
        while self.free(excluded).len() < width && self.raise_bound() {}
        loop {
            let (allowed, mut costs) = (self.allowed.without(excluded), [FORBIDDEN; SIZE]);
            let evicts = width > 1 && self.is_full(width, excluded);
            for index in allowed.iter() {
                let is_reserved = !values.is_empty() && self.reserved[usize::from(index)] >= self.point;
                costs[usize::from(index)] =
                    COPY + self.cost_to_vacate(index, evicts) + u64::from(is_reserved);
            }
            // By its start, what each window costs to empty, less the registers that can stay as they are.
            let (size, align) = (usize::from(width), alignment(self.bank, width, self.affinities.subtarget));
            let costs = &costs[..self.bound().into()];
            let mut prices = vec![0; (costs.len() + 1).saturating_sub(size)];
            for position in 0..size.min(costs.len()) {
                prices.iter_mut().zip(&costs[position..]).for_each(|(price, cost)| *price += cost);
            }
            for (position, &value) in values.iter().enumerate() {
                let is_free = !is_tied && self.f.is_undef(value);
                for index in
                    if is_free { allowed } else { self.file.holders(value).intersection(allowed) }.iter()
                {
                    if let Some(price) = prices.get_mut(usize::from(index).wrapping_sub(position)) {
                        *price -= costs[usize::from(index)];
                    }
                }
            }
            let windows = (0..).zip(prices).step_by(align.into()).filter(|&(_, price)| price < FORBIDDEN);
            match windows.min_by_key(|&(_, price)| price).map(|(start, _)| start) {
                Some(start) => {
                    if evicts {
                        self.evict_distant(start..start + width);
                    }
                    return start;
                }
                None if self.raise_bound() => {}
                None => {
                    self.is_overfull = true;
                    return 0;
                }
            }
        }
    }

    /// What it costs to empty a register: more, the sooner its value is needed.
    fn cost_to_vacate(&mut self, index: Index, evicts: bool) -> u64 {
        const MOVE: u64 = 1 << 40;
        let Some(value) = self.file.occupant(index) else { return 0 };
        let once = if self.awaited.contains(index) { 16 * MOVE } else { MOVE };
        let (next_use, distance) = (self.next_use(value), self.distance(value));
        match evicts {
            true if distance >= DISTANT => {
                (once * u64::from(DISTANT) / u64::from(distance)) << u8::from(!self.is_saved(value))
            }
            // Another value must then go for it, and a part of a tuple must come back.
            true => once * if self.affinities.cluster(value).0.width() > 1 { 4 } else { 2 },
            false => once - u64::from(next_use),
        }
    }

    /// The next use of `value`, counting the current instruction.
    pub(super) fn next_use(&mut self, value: Value) -> Point {
        match self.operands.contains(&value) {
            true => self.point,
            false => self.liveness.next_use(value, self.point),
        }
    }

    /// Pins `window` for the current instruction.
    pub(super) fn pin(&mut self, window: Range<Index>) {
        window.for_each(|index| self.pinned.insert(index));
    }

    /// Moves the value at home in a pinned register elsewhere: to a free register, to that of a colder
    /// value, or to memory.
    #[inline]
    pub(super) fn vacate(&mut self, index: Index) {
        if let Some(value) = self.file.occupant(index) {
            self.move_away(value, index);
        }
    }

    fn move_away(&mut self, value: Value, index: Index) {
        while self.free(self.pinned).len() == 0 && self.raise_bound() {}
        let free = self.free(self.pinned);
        let target = self.wished_window(value, 1, free).or_else(|| self.any_window(free, 1)).or_else(|| {
            let mut candidates = self.allowed.without(self.pinned);
            candidates.insert(index);
            let (coldest, _) = self.coldest(candidates)?;
            self.evict_tuple(coldest);
            self.file.home(value).map(|_| coldest)
        });
        if let Some(target) = target {
            self.insert_move(Move::new(Location::Register(target), Location::Register(index)));
            self.file.release(index);
            self.occupy(target, value);
        }
    }
}

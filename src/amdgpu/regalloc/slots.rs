//! Gives the values that go to memory their slots.
//!
//! Slots follow the [affinities](super::affinity) as registers do. The dwords of a tuple get a *row* of slots, so
//! that one access moves them, and a phi shares its slot with its inputs, so that nothing is copied between slots.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::amdgpu::liveness::{Point, Span};
use crate::mir::Value;

/// The dwords of the widest access.
pub(super) const ROW: usize = 4;
/// Bounds on the search: the values that share a slot, and the rows that are tried for one.
const MOST_SHARERS: usize = 16;
const MOST_TRIED: usize = 4;

/// A value that needs a slot.
pub(super) struct Tenant {
    pub(super) value: Value,
    pub(super) span: Span,
    /// For a phi that has no register: the end of each predecessor, and the value that is stored there.
    pub(super) writes: SmallVec<[(Point, Value); 2]>,
    /// Its cluster, and its place in that.
    pub(super) cluster: Value,
    pub(super) offset: usize,
}

impl Tenant {
    /// A write precedes the predecessor's terminator, and so do that terminator's reloads.
    fn extent(&self) -> Span {
        let widen = |Span { start, end }, &(at, _): &(Point, Value)| Span {
            start: start.min(at - 1),
            end: end.max(at),
        };
        self.writes.iter().fold(self.span, widen)
    }

    fn overwrites(&self, other: &Self) -> bool {
        let is_live_at = |at: Point| other.span.start < at && at - 1 <= other.span.end;
        let is_also_written =
            |at: Point, input| other.writes.iter().any(|&write| write.0 == at && write.1 != input);
        self.writes
            .iter()
            .any(|&(at, input)| input != other.value && is_live_at(at) || is_also_written(at, input))
    }

    fn can_share_with(&self, other: &Self) -> bool {
        let are_apart = self.span.end <= other.span.start || other.span.end <= self.span.start;
        are_apart && !self.overwrites(other) && !other.overwrites(self)
    }
}

type Sharers<'t> = SmallVec<[&'t Tenant; 2]>;

struct Row<'t> {
    slots: [Sharers<'t>; ROW],
    span: Span,
}

impl Row<'_> {
    fn takes(&self, tenant: &Tenant) -> bool {
        let sharers = &self.slots[tenant.offset % ROW];
        tenant.extent().start <= self.span.end
            && sharers.len() < MOST_SHARERS
            && sharers.iter().all(|other| tenant.can_share_with(other))
    }
}

/// Where rows whose spans do not meet lie in turn.
#[derive(Default)]
struct Place<'t> {
    rows: Vec<SmallVec<[Sharers<'t>; ROW]>>,
    traffic: u64,
}

/// Numbers the slots from `first` on, and returns where they end. Those with most `traffic` come first, as
/// they may be AGPRs.
pub(super) fn number(
    tenants: &mut [Tenant],
    traffic: &SecondaryMap<Value, u32>,
    first: u32,
    numbers: &mut SecondaryMap<Value, u32>,
) -> u32 {
    tenants.sort_by_key(|tenant| tenant.extent().start);
    // For each width, the places and until when they are taken.
    let mut taken: [BinaryHeap<Reverse<(Point, usize)>>; ROW] = Default::default();
    let mut places = Vec::<Place>::new();
    for Row { slots, span } in rows(tenants) {
        let slots: SmallVec<[_; ROW]> = slots.into_iter().filter(|sharers| !sharers.is_empty()).collect();
        let taken = &mut taken[slots.len() - 1];
        let is_reusable = taken.peek().is_some_and(|&Reverse((until, _))| until + 1 < span.start);
        let reused = if is_reusable { taken.pop() } else { None };
        let place = reused.map_or(places.len(), |Reverse((_, place))| place);
        taken.push(Reverse((span.end, place)));
        places.resize_with(places.len().max(place + 1), Place::default);
        let total: u64 = slots.iter().flatten().map(|tenant| u64::from(traffic[tenant.value])).sum();
        places[place].traffic += total / slots.len() as u64;
        places[place].rows.push(slots);
    }
    places.sort_by_key(|place| Reverse(place.traffic));
    places.into_iter().fold(first, |start, place| {
        for (sharers, number) in place.rows.iter().flat_map(|row| row.iter().zip(start..)) {
            sharers.iter().for_each(|tenant| numbers[tenant.value] = number);
        }
        start + place.rows[0].len() as u32
    })
}

fn rows(tenants: &[Tenant]) -> Vec<Row<'_>> {
    let (mut rows, mut by_place) = (Vec::<Row>::new(), FxHashMap::<(Value, usize), Vec<usize>>::default());
    for tenant in tenants {
        let (span, candidates) =
            (tenant.extent(), by_place.entry((tenant.cluster, tenant.offset / ROW)).or_default());
        let found = candidates.iter().rev().take(MOST_TRIED).copied().find(|&row| rows[row].takes(tenant));
        let row = found.unwrap_or(rows.len());
        if found.is_none() {
            candidates.push(row);
            rows.push(Row { slots: Default::default(), span });
        }
        rows[row].slots[tenant.offset % ROW].push(tenant);
        rows[row].span.end = rows[row].span.end.max(span.end);
    }
    rows
}

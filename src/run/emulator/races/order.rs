//! Which accesses of other waves a wave can count on being over.
//!
//! Within a work-group these are vector clocks, which barriers and atomics pass on. What a wave passes on of its own
//! accesses is only what it has waited for, so a missing fence shows.
//!
//! Earlier work-groups have ended. Their accesses count if they were passed on to an atomic in global memory, and if
//! the running group has read any such atomic. That takes constant time, however many waves there have been.

use std::ops::{Index, IndexMut};

use super::ledger::Event;
use super::role::{CacheCommand, Kind, Reach};
use crate::amdgpu::isa::{Counter, Features, Subtarget};
use crate::run::emulator::scoreboard::Scoreboard;

/// Accesses that are over in the order of their issue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Track {
    /// All of them, finished or not.
    Issue,
    Lds,
    LoadToLds,
    Scalar,
    Load,
    Store,
    /// Stores that have also left the second cache, of which CDNA 3 has one on each die.
    WrittenBack,
}

const COUNTERS: [(Track, Counter); 5] = [
    (Track::Lds, Counter::Lds),
    (Track::LoadToLds, Counter::Load),
    (Track::Scalar, Counter::Scalar),
    (Track::Load, Counter::Load),
    (Track::Store, Counter::Store),
];

/// For each track of one wave, the time before which its accesses are over.
#[derive(Clone, Copy, Default)]
struct Marks([u64; Track::WrittenBack as usize + 1]);

impl Index<Track> for Marks {
    type Output = u64;

    fn index(&self, track: Track) -> &u64 {
        &self.0[track as usize]
    }
}

impl IndexMut<Track> for Marks {
    fn index_mut(&mut self, track: Track) -> &mut u64 {
        &mut self.0[track as usize]
    }
}

impl Marks {
    fn join(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, theirs)| *own = theirs.max(*own));
    }

    fn gap(&self, event: &Event, track: Track) -> Option<Gap> {
        if event.time >= self[Track::Issue] {
            return Some(Gap::Unordered);
        }
        (event.time >= self[track]).then_some(Gap::Unfinished)
    }
}

/// What is missing between two accesses.
#[derive(Clone, Copy)]
pub(super) enum Gap {
    Unordered,
    /// A wait, or a write-back, before the barrier or the atomic.
    Unfinished,
    /// An invalidation after it.
    Stale,
}

/// What is known of the accesses that earlier work-groups have passed on.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Outside {
    #[default]
    Unknown,
    Over,
    Visible,
}

#[derive(Clone, Default)]
struct Knowledge {
    /// For each wave of the work-group.
    waves: Vec<Marks>,
    outside: Outside,
}

impl Knowledge {
    fn join(&mut self, other: &Self) {
        self.waves.iter_mut().zip(&other.waves).for_each(|(own, theirs)| own.join(theirs));
        self.outside = self.outside.max(other.outside);
    }
}

pub(in super::super) struct Order {
    subtarget: Subtarget,
    /// The number of the first wave of each work-group so far, and its id. Waves are numbered through the launch.
    groups: Vec<(usize, [u32; 3])>,
    /// For each wave so far, what has reached an atomic in global memory.
    published: Vec<Marks>,
    /// That of the first wave of the running group.
    first: usize,
    /// For each of its waves: what it knows, and what it knew at its last invalidation.
    known: Vec<Knowledge>,
    visible: Vec<Knowledge>,
    /// What has been passed on to atomics, and to barriers.
    flags: Knowledge,
    signalled: Knowledge,
    /// What had been when a barrier last had all its signals, and how often that has happened.
    completed: (Knowledge, u64),
}

impl Order {
    pub(super) fn new(subtarget: Subtarget) -> Self {
        let (groups, published, first, known, visible, flags, signalled, completed) = Default::default();
        Self { subtarget, groups, published, first, known, visible, flags, signalled, completed }
    }

    pub(super) fn start_group(&mut self, group: [u32; 3], waves: usize) {
        self.first = self.published.len();
        self.groups.push((self.first, group));
        self.published.resize(self.first + waves, Marks::default());
        let nothing = Knowledge { waves: vec![Marks::default(); waves], outside: Outside::Unknown };
        (self.known, self.visible) = (vec![nothing.clone(); waves], vec![nothing.clone(); waves]);
        (self.flags, self.signalled, self.completed) = (nothing.clone(), nothing.clone(), (nothing, 0));
    }

    pub(super) fn number_of(&self, wave: usize) -> usize {
        self.first + wave
    }

    /// Its work-group, and its index there.
    pub(super) fn wave_numbered(&self, number: usize) -> ([u32; 3], usize) {
        let (first, group) = self.groups[self.groups.partition_point(|group| group.0 <= number) - 1];
        (group, number - first)
    }

    /// What is missing between `earlier` and the running access of `wave`, which may `read_cache`.
    #[inline]
    pub(super) fn gap(&self, earlier: &Event, wave: usize, reads_cache: bool) -> Option<Gap> {
        let may_be_stale = reads_cache && earlier.kind != Kind::Load;
        let known = &self.known[wave];
        let Some(other) = earlier.wave.checked_sub(self.first) else {
            let needs_write_back = earlier.track == Track::Store && self.subtarget.has(Features::CDNA3);
            let track = if needs_write_back { Track::WrittenBack } else { earlier.track };
            let gap = self.published[earlier.wave].gap(earlier, track);
            return match known.outside {
                Outside::Unknown => Some(Gap::Unordered),
                Outside::Over if may_be_stale => gap.or(Some(Gap::Stale)),
                Outside::Over | Outside::Visible => gap,
            };
        };
        if other == wave {
            return None;
        }
        let is_stale = || self.visible[wave].waves[other].gap(earlier, Track::Issue).is_some();
        let gap = known.waves[other].gap(earlier, earlier.track);
        gap.or_else(|| (may_be_stale && self.subtarget.spreads_groups && is_stale()).then_some(Gap::Stale))
    }

    /// Brings what a wave knows of itself up to date, and returns what its work-group can count on.
    fn own_marks(&mut self, wave: usize, scoreboard: &Scoreboard) -> Marks {
        let (now, mut own) = (scoreboard.clock + 1, Marks::default());
        own[Track::Issue] = now;
        for (track, counter) in COUNTERS {
            own[track] = scoreboard.finished_before(counter);
        }
        self.known[wave].waves[wave].join(&own);
        let mut for_group = own;
        if !self.subtarget.spreads_groups {
            // The waves share one vector cache, which keeps their accesses in order.
            (for_group[Track::Load], for_group[Track::Store]) = (now, now);
        }
        for_group
    }

    pub(in super::super) fn signal(&mut self, wave: usize, scoreboard: &Scoreboard) {
        let own = self.own_marks(wave, scoreboard);
        self.signalled.join(&self.known[wave]);
        self.signalled.waves[wave].join(&own);
    }

    /// Barriers have had all their signals so many times.
    pub(in super::super) fn count_rounds(&mut self, rounds: u64) {
        if std::mem::replace(&mut self.completed.1, rounds) != rounds {
            self.completed.0.join(&self.signalled);
        }
    }

    pub(in super::super) fn pass_barrier(&mut self, wave: usize) {
        self.known[wave].join(&self.completed.0);
    }

    pub(super) fn release(&mut self, wave: usize, scoreboard: &Scoreboard, is_global: bool) {
        let mut own = self.own_marks(wave, scoreboard);
        if is_global {
            let published = self.published[self.first..].iter_mut();
            published.zip(&self.known[wave].waves).for_each(|(marks, known)| marks.join(known));
        } else {
            // LDS takes a wave's accesses in order.
            own[Track::Lds] = own[Track::Issue];
        }
        self.flags.join(&self.known[wave]);
        self.flags.waves[wave].join(&own);
    }

    pub(super) fn acquire(&mut self, wave: usize, is_global: bool) {
        let known = &mut self.known[wave];
        known.join(&self.flags);
        if is_global {
            known.outside = known.outside.max(Outside::Over);
        }
    }

    pub(in super::super) fn command(&mut self, wave: usize, scoreboard: &Scoreboard, command: CacheCommand) {
        let known = &mut self.known[wave];
        if command.writes_back {
            for marks in &mut known.waves {
                marks[Track::WrittenBack] = marks[Track::Store].max(marks[Track::WrittenBack]);
            }
            // It cannot overtake the wave's own stores.
            known.waves[wave][Track::WrittenBack] = scoreboard.clock;
        }
        if command.invalidates == Some(Reach::Device) && known.outside == Outside::Over {
            known.outside = Outside::Visible;
        }
        if command.invalidates.is_some() {
            self.visible[wave].join(known);
        }
    }
}

//! The race detector: two waves touch one byte of LDS or global memory, one changes it, and nothing orders them.
//!
//! The [`ledger`] remembers who last touched each byte, and [`order`] what each wave knows to be over. A report is
//! never a guess, as long as [`role`] can tell which accesses are atomic. Some races are missed, since the ledger keeps
//! only two loads of a byte, and all atomics count as one flag.

mod ledger;
mod order;
mod role;

use std::fmt;

use self::ledger::{Clash, Event, Ledger};
pub(super) use self::order::Order;
use self::order::{Gap, Track};
use self::role::Kind;
pub(super) use self::role::{CacheCommand, Role};
use super::Result;
use super::access::Footprint;
use super::memory::{Place, Stored};
use super::scoreboard::Scoreboard;
use super::state::lanes_in;
use crate::amdgpu::isa::Subtarget;

pub(super) struct Races {
    pub(super) order: Order,
    lds: Ledger,
    global: Ledger,
}

/// What the running access has met.
pub(super) struct Race {
    pub(super) place: Place,
    pub(super) lane: usize,
    /// The address of the earlier instruction.
    pub(super) earlier: u64,
    /// Its work-group, and its wave there.
    pub(super) wave: ([u32; 3], usize),
    kinds: [Kind; 2],
    gap: Gap,
}

impl Races {
    pub(super) fn new(subtarget: Subtarget) -> Self {
        Self { order: Order::new(subtarget), lds: Ledger::default(), global: Ledger::default() }
    }

    pub(super) fn start_group(&mut self, group: [u32; 3], waves: usize) {
        self.order.start_group(group, waves);
        self.lds = Ledger::default();
    }

    /// For the access at `pc`, which `wave` has just run.
    pub(super) fn check(
        &mut self,
        (wave, scoreboard): (usize, &Scoreboard),
        (pc, role): (u64, Role),
        footprint: Footprint,
        stores: &[Stored],
    ) -> Result<Option<Race>> {
        let number = self.order.number_of(wave);
        let event = |kind, track| Event { pc, time: scoreboard.clock, wave: number, kind, track };
        if role.checks_load {
            self.lds.begin(event(Kind::Load, Track::Lds));
            self.global.begin(event(Kind::Load, role.load_track));
            for places in footprint.pieces {
                for lane in lanes_in(footprint.lanes) {
                    let touched = Stored { place: places[lane], lane, size: footprint.bytes, changed: 0 };
                    if let Some(race) = self.touch(wave, touched)? {
                        return Ok(Some(race));
                    }
                }
            }
        }
        if let Some(kind) = role.store {
            // An atomic is ordered by the very location that it works on.
            let track = |plain| if kind == Kind::Store { plain } else { Track::Issue };
            self.lds.begin(event(kind, track(if role.checks_load { Track::LoadToLds } else { Track::Lds })));
            self.global.begin(event(kind, track(Track::Store)));
            for &stored in stores {
                if let Some(race) = self.touch(wave, stored)? {
                    return Ok(Some(race));
                }
            }
        }
        let Some(lane) = lanes_in(footprint.lanes).next() else { return Ok(None) };
        let is_global = match footprint.pieces[0][lane] {
            Place::Scratch(_) => return Ok(None),
            Place::Lds(_) => false,
            Place::Global(_) | Place::Nowhere => true,
        };
        if role.releases || role.may_release && is_global {
            self.order.release(wave, scoreboard, is_global);
        }
        if role.acquires {
            self.order.acquire(wave, is_global);
        }
        Ok(None)
    }

    #[inline]
    fn touch(&mut self, wave: usize, Stored { place, lane, size, changed }: Stored) -> Result<Option<Race>> {
        let (ledger, address, is_global) = match place {
            Place::Lds(offset) => (&mut self.lds, offset, false),
            Place::Global(address) => (&mut self.global, address, true),
            Place::Scratch(_) | Place::Nowhere => return Ok(None),
        };
        let gap = |earlier: &Event, kind| self.order.gap(earlier, wave, is_global && kind == Kind::Load);
        let Some(Clash { earlier, kind, gap }) = ledger.touch(address, size, changed, gap)? else {
            return Ok(None);
        };
        let wave = self.order.wave_numbered(earlier.wave);
        Ok(Some(Race { place, lane, earlier: earlier.pc, wave, kinds: [earlier.kind, kind], gap }))
    }
}

impl Race {
    pub(super) fn earlier_kind(&self) -> impl fmt::Display {
        self.kinds[0]
    }
}

impl fmt::Display for Race {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [earlier, own] = self.kinds;
        match self.gap {
            Gap::Unordered => {
                write!(f, "no barrier or atomic orders this {own} after another wave's {earlier}")
            }
            Gap::Unfinished => write!(f, "no fence lets another wave's {earlier} finish before this {own}"),
            Gap::Stale => write!(
                f,
                "no fence keeps this {own} from a copy in the cache that misses another wave's {earlier}"
            ),
        }
    }
}

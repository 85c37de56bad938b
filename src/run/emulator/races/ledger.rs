//! Who last touched each byte of one address space.

use rustc_hash::FxHashMap;

use super::order::{Gap, Track};
use super::role::Kind;
use crate::run::emulator::Result;
use crate::run::{Error, ErrorKind};

const PAGE_BYTES: u64 = 1024;

/// One run of an instruction.
#[derive(Clone, Copy)]
pub(super) struct Event {
    pub(super) pc: u64,
    /// On its wave's clock.
    pub(super) time: u64,
    pub(super) wave: usize,
    pub(super) kind: Kind,
    pub(super) track: Track,
}

pub(super) struct Clash {
    pub(super) earlier: Event,
    /// Of the running access.
    pub(super) kind: Kind,
    pub(super) gap: Gap,
}

/// One more than an index into the events, or zero for none.
type Id = u32;

/// Set in the id of a store if several waves have stored that value. Each may read it back.
const AGREED: Id = 1 << 31;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Cell {
    store: Id,
    atomic: Id,
    /// Two that nothing orders.
    loads: [Id; 2],
}

/// A cell stands for as many bytes, up to four, as all accesses to the page have kept together.
struct Page {
    shift: u32,
    cells: Vec<Cell>,
}

#[derive(Default)]
pub(super) struct Ledger {
    events: Vec<Event>,
    /// The running access, until it has touched something and so joined the events.
    starting: Option<Event>,
    pages: Vec<Page>,
    /// The index of each page by its number, and the last that was looked up.
    indices: FxHashMap<u64, usize>,
    recent: Option<(u64, usize)>,
    /// A cell and whether the running access changed its bytes, and the cell that came of that.
    /// Neighbours mostly have the same history.
    last_step: Option<((Cell, bool), Cell)>,
}

impl Ledger {
    pub(super) fn begin(&mut self, event: Event) {
        (self.starting, self.last_step) = (Some(event), None);
    }

    /// `changed` has a bit for each byte. `gap` says what is missing between an event and an access of a kind.
    #[inline]
    pub(super) fn touch(
        &mut self,
        mut address: u64,
        size: usize,
        mut changed: u64,
        gap: impl Fn(&Event, Kind) -> Option<Gap>,
    ) -> Result<Option<Clash>> {
        if let Some(event) = self.starting.take() {
            self.events
                .try_reserve(1)
                .ok()
                .filter(|()| self.events.len() + 1 < AGREED as usize)
                .ok_or_else(too_large)?;
            self.events.push(event);
        }
        let end = address.saturating_add(size as u64);
        while address < end {
            let index = self.page(address / PAGE_BYTES, (address | end).trailing_zeros())?;
            let Page { shift, cells } = &mut self.pages[index];
            let (offset, step) = (address % PAGE_BYTES, 1 << *shift);
            let bytes = (end - address).min(PAGE_BYTES - offset);
            for cell in &mut cells[(offset >> *shift) as usize..][..(bytes >> *shift) as usize] {
                let key = (*cell, changed & ((1 << step) - 1) != 0);
                *cell = match self.last_step {
                    Some((known, next)) if known == key => next,
                    _ => match advance(key, &self.events, &gap) {
                        Ok(next) => self.last_step.insert((key, next)).1,
                        Err(clash) => return Ok(Some(clash)),
                    },
                };
                changed >>= step;
            }
            address += bytes;
        }
        Ok(None)
    }

    /// The index of a page whose cells have no more than `1 << shift` bytes.
    #[inline]
    fn page(&mut self, number: u64, shift: u32) -> Result<usize> {
        let index = match self.recent {
            Some((recent, index)) if recent == number => index,
            _ => *self.indices.entry(number).or_insert(self.pages.len()),
        };
        self.recent = Some((number, index));
        if self.pages.get(index).is_none_or(|page| page.shift > shift) {
            self.refine(index, shift.min(2))?;
        }
        Ok(index)
    }

    #[cold]
    fn refine(&mut self, index: usize, shift: u32) -> Result {
        let (count, mut cells) = ((PAGE_BYTES >> shift) as usize, Vec::new());
        cells
            .try_reserve_exact(count)
            .and(self.pages.try_reserve(1))
            .and(self.indices.try_reserve(1))
            .map_err(|_| too_large())?;
        match self.pages.get_mut(index) {
            Some(page) => {
                cells.extend((0..count).map(|cell| page.cells[cell >> (page.shift - shift)]));
                *page = Page { shift, cells };
            }
            None => {
                cells.resize(count, Cell::default());
                self.pages.push(Page { shift, cells });
            }
        }
        Ok(())
    }
}

fn too_large() -> Error {
    ErrorKind::Launch.because("the launch touches too much memory to be checked for races")
}

/// The cell after the last of `events`, which `changes` its bytes or not.
#[inline]
fn advance(
    (mut cell, changes): (Cell, bool),
    events: &[Event],
    gap: impl Fn(&Event, Kind) -> Option<Gap>,
) -> std::result::Result<Cell, Clash> {
    let (own, kind) = (events.len() as Id, events[events.len() - 1].kind);
    let event = |id: Id| events.get(((id & !AGREED) as usize).wrapping_sub(1));
    let follow = |id: Id| match event(id).and_then(|earlier| Some((earlier, gap(earlier, kind)?))) {
        Some((&earlier, gap)) => Err(Clash { earlier, kind, gap }),
        None => Ok(()),
    };
    match kind {
        Kind::Load => {
            if cell.store & AGREED == 0 {
                follow(cell.store)?;
            }
            if event(cell.atomic).is_some_and(|atomic| atomic.kind == Kind::Atomic) {
                follow(cell.atomic)?;
            }
            if let Some(slot) = cell.loads.iter_mut().find(|load| follow(**load).is_ok()) {
                *slot = own;
            }
        }
        Kind::Store if changes => {
            [cell.store, cell.atomic, cell.loads[0], cell.loads[1]].into_iter().try_for_each(follow)?;
            cell = Cell { store: own, ..Cell::default() };
        }
        Kind::Store if cell.store & AGREED != 0 || follow(cell.store).is_err() => cell.store = own | AGREED,
        Kind::Store => cell.store = own,
        Kind::Atomic | Kind::CompareSwap if changes => {
            follow(cell.store)?;
            if kind == Kind::Atomic {
                cell.loads.into_iter().try_for_each(follow)?;
            }
            cell.atomic = own;
        }
        Kind::Atomic | Kind::CompareSwap => {}
    }
    Ok(cell)
}

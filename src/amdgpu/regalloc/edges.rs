//! Carries the allocation from block to block, and turns phis into moves.
//!
//! A block starts as its *primary* predecessor ended, and the other one makes up the difference. The
//! primary is the one that has a second successor, if there is one. It then only has to set the phis,
//! which it does before its branch, in registers that the other successor does not need. So no forward
//! edge is ever split.

use smallvec::SmallVec;

use super::colour::Colouring;
use super::edits::{Location, Move, Site};
use super::file::{Index, Set, Snapshot};
use crate::amdgpu::liveness::Point;
use crate::mir::{Block, Inst, Value};

/// One for each phi of a block.
type Locations = SmallVec<[Location; 8]>;

/// The registers at the end of a block.
#[derive(Clone, Default)]
pub(super) struct Boundary {
    file: Snapshot,
    /// What a move before the block's terminators must not overwrite.
    busy: Set,
}

/// What a loop's latch must restore.
pub(super) struct LoopStart {
    preheader: Block,
    header: Block,
    /// The values from outside that are in registers, and the first use of each.
    residents: Vec<(Index, Value, Point)>,
    phis: Vec<Carried>,
}

/// A phi of a loop's header.
struct Carried {
    phi: Inst,
    result: Value,
    home: Location,
    first_use: Point,
}

impl Colouring<'_> {
    fn is_behind(&self, block: Block) -> bool {
        self.liveness.blocks[block].start < self.liveness.blocks[self.block].start
    }

    pub(super) fn enter_block(&mut self) {
        let preds = self.graph.preds(self.block);
        let latch = preds.iter().copied().find(|&pred| !self.is_behind(pred));
        let mut forward = preds.iter().copied().filter(|&pred| self.is_behind(pred));
        let (primary, secondary) = match (forward.next(), forward.next()) {
            (None, _) => return,
            (Some(first), Some(second)) if self.graph.succs(second).len() > 1 => (second, Some(first)),
            (Some(first), second) => (first, second),
        };
        let mut phis = SmallVec::<[Inst; 16]>::new();
        for phi in self.f.phis(self.block).filter(|&phi| self.f.ty(self.f.result(phi)) == self.bank) {
            phis.push(phi);
        }

        // What the secondary has must be asked first: it usually is the block that has just ended.
        let mut from_secondary = SmallVec::<[_; 16]>::new();
        let secondary_sources = secondary.map(|secondary| {
            let sources = self.sources_at_end_of(secondary, &phis);
            for (index, value) in self.ends[primary].file.residents(&self.snapshots) {
                if self.file.occupant(index) != Some(value) {
                    from_secondary.push((index, value, self.file.home(value)));
                }
            }
            sources
        });
        let primary_sources = self.sources_at_end_of(primary, &phis);
        from_secondary.iter().filter(|it| it.2.is_none()).for_each(|it| self.file.release(it.0));
        for (index, value) in self.ends[primary].file.residents(&self.snapshots) {
            if !self.liveness.reaches(value, self.rank, self.point) {
                self.file.release(index);
            }
        }
        self.file.forget_copies();
        if phis.is_empty() && from_secondary.is_empty() && latch.is_none() {
            return;
        }
        let from_outside = latch.map(|_| Vec::from_iter(self.file.residents()));

        let busy = (self.graph.succs(primary).len() > 1).then(|| self.ends[primary].busy);
        let homes = self.place_phis(&phis, &primary_sources, secondary_sources.as_deref(), busy, latch);
        let set_phis = |sources: Locations| {
            phis.iter().zip(&homes).zip(sources).map(|((&phi, &to), from)| Move::new(to, from).setting(phi))
        };
        self.edits.add(Site::At(self.f.before_terminators(primary)), set_phis(primary_sources));
        if let (Some(secondary), Some(sources)) = (secondary, secondary_sources) {
            let kept = from_secondary.into_iter().filter(|&(_, value, _)| self.file.home(value).is_some());
            let restore = kept.filter_map(|(to, _, from)| {
                Some(Move::new(Location::Register(to), Location::Register(from?)))
            });
            self.edits.add(Site::At(self.f.before_terminators(secondary)), restore.chain(set_phis(sources)));
        }
        if let Some(mut residents) = from_outside {
            residents.retain(|&(_, value)| self.file.home(value).is_some());
            let residents =
                residents.into_iter().map(|(index, value)| (index, value, self.next_use(value))).collect();
            let carried = |(phi, home)| {
                let result = self.f.result(phi);
                Carried { phi, result, home, first_use: self.next_use(result) }
            };
            let phis = phis.into_iter().zip(homes).map(carried).collect();
            self.loop_starts.push(LoopStart { preheader: primary, header: self.block, residents, phis });
        }
    }

    /// If a loop evicts `value` before anything has read it, no round needs to start with it in a register.
    pub(super) fn drop_from_loop(&mut self, value: Value) {
        let Some(start) = self.loop_starts.last_mut().filter(|start| start.header == self.block) else {
            return;
        };
        if let Some(position) = start.residents.iter().position(|it| it.1 == value && it.2 > self.point) {
            start.residents.remove(position);
            self.file.forget(value);
        } else if let Some(carried) =
            start.phis.iter_mut().find(|it| it.result == value && it.first_use > self.point)
            && let from @ Location::Register(_) = carried.home
        {
            carried.home = Location::Slot(value);
            let (phi, preheader) = (carried.phi, start.preheader);
            let to = self.phi_in_memory(phi);
            self.edits
                .add(Site::At(self.f.before_terminators(preheader)), [Move::new(to, from).setting(phi)]);
            self.edits.births[value] = Some(to);
            self.file.forget(value);
        }
    }

    /// Sets the register file to the end of `pred`, and finds the inputs of `phis` there.
    fn sources_at_end_of(&mut self, pred: Block, phis: &[Inst]) -> Locations {
        if self.loaded.replace(pred) != Some(pred) {
            self.file.restore(self.ends[pred].file, &self.snapshots);
        }
        let mut sources = Locations::new();
        phis.iter().for_each(|&phi| sources.push(self.source(phi, pred)));
        sources
    }

    fn source(&self, phi: Inst, pred: Block) -> Location {
        let input = self.f.phi_input(phi, pred).expect("a phi has an input for each predecessor");
        if self.f.is_undef(input) { Location::Anywhere } else { self.location(input) }
    }

    /// Gives each phi a register, or failing that a slot. Only the registers outside `busy` can be set
    /// on the primary edge.
    fn place_phis(
        &mut self,
        phis: &[Inst],
        primary: &[Location],
        secondary: Option<&[Location]>,
        busy: Option<Set>,
        latch: Option<Block>,
    ) -> Locations {
        let results: SmallVec<[Value; 16]> = phis.iter().map(|&phi| self.f.result(phi)).collect();
        for (&result, &source) in results.iter().zip(primary) {
            // A move before a loop is cheaper than gathering an operand in every iteration.
            let follows_cluster = latch.is_some() && self.affinities.cluster(result).0.width() > 1;
            if let Location::Register(index) = source
                && self.file.occupant(index).is_none()
                && !follows_cluster
            {
                self.occupy(index, result);
                self.anchor(result, index);
            }
        }
        let mut homes = Locations::with_capacity(phis.len());
        for (position, &result) in results.iter().enumerate() {
            let excluded = busy.filter(|_| primary[position] != Location::Anywhere).unwrap_or_default();
            let index = self.file.home(result).or_else(|| {
                while self.free(excluded).len() == 0 && self.raise_bound() {}
                let free = self.free(excluded);
                let index = match secondary.map(|sources| sources[position]) {
                    Some(Location::Register(index)) if free.contains(index) => index,
                    _ => self
                        .free_window(result, 1, free)
                        .or_else(|| self.displace_for_phi(result, excluded))?,
                };
                self.occupy(index, result);
                self.anchor(result, index);
                Some(index)
            });
            homes.push(index.map_or_else(|| self.phi_in_memory(phis[position]), Location::Register));
            self.edits.births[result] = homes.last().copied();
        }
        for result in results {
            if let Some(index) = self.file.home(result).filter(|_| !self.is_live(result)) {
                self.file.release(index);
            }
        }
        homes
    }

    /// Evicts a value from an earlier block that is needed later than the phi.
    fn displace_for_phi(&mut self, result: Value, excluded: Set) -> Option<Index> {
        let mut candidates = Set::default();
        let older =
            self.file.residents().filter(|&(_, value)| self.liveness.values[value].start < self.point);
        older.for_each(|(index, _)| candidates.insert(index));
        let (index, victim) = self.coldest(candidates.without(excluded))?;
        (self.next_use(victim) > self.next_use(result)).then(|| self.evict(index))?;
        Some(index)
    }

    fn phi_in_memory(&mut self, phi: Inst) -> Location {
        let (result, preds) = (self.f.result(phi), self.graph.preds(self.block));
        let write = |&pred: &Block| Some((self.liveness.blocks[pred].end, self.f.phi_input(phi, pred)?));
        self.add_slot(result, preds.iter().filter_map(write).collect());
        Location::Slot(result)
    }

    pub(super) fn leave_block(&mut self, read_by_branch: Set) {
        let (latch, succs) = (self.block, self.graph.succs(self.block));
        self.loaded = Some(latch);
        let (file, busy) = (self.file.save(&mut self.snapshots), self.file.occupied().union(read_by_branch));
        self.ends[latch] = Boundary { file, busy };
        let Some(start) = self.loop_starts.pop_if(|start| succs.contains(&start.header)) else { return };

        // A value that the loop only carries along may stay in memory once it is there.
        let end = self.liveness.blocks[latch].end;
        let residents = start.residents.iter().filter_map(|&(index, value, first_use)| {
            let is_needed = first_use <= end || self.file.home(value).is_some();
            is_needed.then(|| Move::new(Location::Register(index), self.location(value)))
        });
        let phis = start.phis.iter().map(|it| Move::new(it.home, self.source(it.phi, latch)).setting(it.phi));
        let moves: Vec<Move> = residents.chain(phis).filter(|step| !step.is_idle()).collect();

        let mut outlives_loop = |value| self.liveness.is_live_after(value, self.bank, latch, end);
        let would_clobber = moves.iter().any(|step| match step.to {
            Location::Register(index) => {
                read_by_branch.contains(index) || self.file.occupant(index).is_some_and(&mut outlives_loop)
            }
            Location::Slot(value) => outlives_loop(value),
            Location::Constant(_) | Location::Anywhere => false,
        });
        let site = match would_clobber {
            true => Site::BackEdge { latch, header: start.header },
            false => Site::At(self.f.before_terminators(latch)),
        };
        self.edits.add(site, moves);
    }
}

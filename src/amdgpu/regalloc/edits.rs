//! The moves, spills and reloads that an allocation needs, and their insertion.
//!
//! They wait until both banks are coloured: only then is it known which values can share a slot, and
//! which registers are left over to serve as temporaries.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashMap;

use super::file::{Index, register};
use super::slots::{self, Tenant};
use crate::amdgpu::isa::Reg;
use crate::amdgpu::machine::{Bank, Builder, Function, Op};
use crate::mir::{Block, Inst, Loc, Position, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Location {
    Register(Index),
    /// The slot of this value.
    Slot(Value),
    Constant(Value),
    /// Where an undefined value is.
    Anywhere,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Move {
    pub(super) to: Location,
    pub(super) from: Location,
    /// The phi that it sets, and whose line it gets.
    phi: PackedOption<Inst>,
}

impl Move {
    pub(super) fn new(to: Location, from: Location) -> Self {
        Self { to, from, phi: None.into() }
    }

    pub(super) fn setting(self, phi: Inst) -> Self {
        Self { phi: phi.into(), ..self }
    }

    pub(super) fn is_idle(&self) -> bool {
        self.from == self.to || self.from == Location::Anywhere
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Site {
    At(Position),
    /// In a block of its own, which only the lanes that stay in the loop run.
    BackEdge {
        latch: Block,
        header: Block,
    },
}

/// A location, once slots are numbered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Register(Reg),
    Slot(u32),
    Constant(Value),
}

#[derive(Default)]
pub(super) struct Edits {
    /// Each is a range of `moves` that happen at once.
    copies: Vec<(Site, Range<usize>)>,
    moves: Vec<Move>,
    pub(super) store_at_definition: Vec<Value>,
    /// Where each value is defined.
    pub(super) births: SecondaryMap<Value, Option<Location>>,
    pub(super) tenants: Vec<Tenant>,
    slot_numbers: SecondaryMap<Value, u32>,
    /// One more than the highest register in use.
    pub(super) registers: Index,
}

impl Edits {
    pub(super) fn new(f: &Function) -> Self {
        Self { births: f.value_table(), ..Self::default() }
    }

    pub(super) fn add(&mut self, site: Site, moves: impl IntoIterator<Item = Move>) {
        let start = self.moves.len();
        self.moves.extend(moves.into_iter().filter(|step| !step.is_idle()));
        if self.moves.len() > start {
            self.copies.push((site, start..self.moves.len()));
        }
    }

    /// From `first` on. Returns where the slots end.
    pub(super) fn number_slots(&mut self, f: &Function, first: u32) -> u32 {
        const IN_LOOP: u32 = 16;
        if self.tenants.is_empty() {
            return first;
        }
        let (preheaders, mut traffic) = (f.preheaders(), f.value_table::<u32>());
        for (site, range) in &self.copies {
            let block = match *site {
                Site::At(Position::Before(inst)) => f.block_of(inst),
                Site::At(Position::End(block)) | Site::BackEdge { latch: block, .. } => block,
            };
            for location in self.moves[range.clone()].iter().flat_map(|step| [step.to, step.from]) {
                if let Location::Slot(value) = location {
                    traffic[value] += if preheaders[block].is_some() { IN_LOOP } else { 1 };
                }
            }
        }
        slots::number(&mut self.tenants, &traffic, first, &mut self.slot_numbers)
    }

    pub(super) fn cell(&self, bank: Bank, location: Location) -> Cell {
        match location {
            Location::Register(index) => Cell::Register(register(bank, index)),
            Location::Slot(value) => Cell::Slot(self.slot_numbers[value]),
            Location::Constant(value) => Cell::Constant(value),
            Location::Anywhere => unreachable!("idle moves are dropped"),
        }
    }

    /// `back_edges` has the block on each latch's back edge, once there is one. The two `temporaries`
    /// hold no value.
    pub(super) fn insert(
        &self,
        f: &mut Function,
        bank: Bank,
        temporaries: [Reg; 2],
        back_edges: &mut SecondaryMap<Block, PackedOption<Block>>,
    ) {
        for &value in &self.store_at_definition {
            let (position, from) = self.after_definition(f, bank, value);
            let loc = f.loc(f.def_inst(value).expect("only results are spilled"));
            let to = Cell::Slot(self.slot_numbers[value]);
            Copier { builder: Builder::new(f, position, loc), temporaries }.copy(to, from, loc);
        }
        for (site, range) in &self.copies {
            let position = match *site {
                Site::At(position) => position,
                Site::BackEdge { latch, header } => {
                    let block = back_edges[latch].expand().unwrap_or_else(|| f.split_edge(latch, header));
                    back_edges[latch] = block.into();
                    f.before_terminators(block)
                }
            };
            let loc = loc_at(f, position);
            let resolve = |step: &Move| {
                let loc = step.phi.expand().map_or(loc, |phi| f.loc(phi));
                (self.cell(bank, step.to), self.cell(bank, step.from), loc)
            };
            let moves = self.moves[range.clone()].iter().map(resolve).collect();
            Copier { builder: Builder::new(f, position, loc), temporaries }.copy_all(moves);
        }
    }

    /// The first point at which `value` can be stored, and where it is then.
    fn after_definition(&self, f: &Function, bank: Bank, value: Value) -> (Position, Cell) {
        let inst = f.def_inst(value).expect("only results are spilled");
        let birth = self.cell(bank, self.births[value].expect("a result has been placed"));
        match f.op(inst) {
            // Nothing can follow it in its block, but its result is known before.
            Op::If => {
                let half = f
                    .defs(inst)
                    .iter()
                    .position(|&def| f.as_physical(def).map(Cell::Register) == Some(birth));
                (Position::Before(inst), Cell::Register(Reg::EXEC_LO.offset(half.unwrap_or_default() as u16)))
            }
            Op::Phi => {
                let block = f.block_of(inst);
                let restore = f.insts(block).find(|&inst| !f.is_phi(inst) && !is_scalar_edit(f, inst));
                let restore = restore.filter(|&inst| f.op(inst) == Op::EndCf && bank != Bank::Scalar);
                (restore.map_or(f.after_phis(block), |restore| f.after(restore)), birth)
            }
            _ => (f.after(inst), birth),
        }
    }
}

fn is_scalar_edit(f: &Function, inst: Inst) -> bool {
    let op = f.op(inst);
    let is_edit =
        matches!(op, Op::Spill(_) | Op::Reload(_)) || op.opcode() == Some(Bank::Scalar.move_opcode());
    is_edit && f.operands(inst).iter().all(|&value| f.ty(value) == Bank::Scalar)
}

fn loc_at(f: &Function, position: Position) -> Loc {
    match position {
        Position::Before(inst) => f.loc(inst),
        Position::End(block) => f.last_loc(block),
    }
}

/// Writes moves as instructions, none of which touches SCC.
struct Copier<'f> {
    builder: Builder<'f>,
    /// One breaks cycles, and the other carries a value from slot to slot.
    temporaries: [Reg; 2],
}

impl Copier<'_> {
    /// Makes each `(to, from, _)` as if all happened at once.
    fn copy_all(&mut self, mut moves: Vec<(Cell, Cell, Loc)>) {
        if let [(to, from, loc)] = *moves {
            return self.copy(to, from, loc);
        }
        moves.retain(|(to, from, _)| to != from);
        let mut sources: FxHashMap<Cell, (Cell, Loc)> =
            moves.iter().map(|&(to, from, loc)| (to, (from, loc))).collect();
        let mut readers = FxHashMap::<Cell, u32>::default();
        moves.iter().for_each(|&(_, from, _)| *readers.entry(from).or_default() += 1);
        // A cell that nothing reads can be written, which may free its source in turn.
        for &(mut to, ..) in &moves {
            while readers.get(&to).is_none_or(|&count| count == 0)
                && let Some((from, loc)) = sources.remove(&to)
            {
                self.copy(to, from, loc);
                readers.entry(from).and_modify(|count| *count -= 1);
                to = from;
            }
        }
        // Only cycles remain.
        let saved = Cell::Register(self.temporaries[0]);
        for &(first, _, loc) in &moves {
            if sources.contains_key(&first) {
                self.copy(saved, first, loc);
            }
            let mut to = first;
            while let Some((from, loc)) = sources.remove(&to) {
                self.copy(to, if from == first { saved } else { from }, loc);
                to = from;
            }
        }
    }

    fn copy(&mut self, to: Cell, from: Cell, loc: Loc) {
        self.builder.loc = loc;
        let f = &mut *self.builder.f;
        let moves = |to, source| Op::copy(Bank::of(to), source);
        let (op, def, arg) = match (to, from) {
            _ if to == from => return,
            (Cell::Register(to), Cell::Register(from)) => {
                (moves(to, Bank::of(from)), Some(f.physical(to)), Some(f.physical(from)))
            }
            // An AGPR takes no literal.
            (Cell::Register(to), Cell::Constant(bits)) if !to.is_agpr() || f.as_bits(bits) == Some(0) => {
                (moves(to, Bank::Scalar), Some(f.physical(to)), Some(bits))
            }
            (Cell::Register(to), Cell::Slot(slot)) => (Op::Reload(slot), Some(f.physical(to)), None),
            (Cell::Slot(slot), Cell::Register(from)) => (Op::Spill(slot), None, Some(f.physical(from))),
            _ => {
                let carrier = Cell::Register(self.temporaries[1]);
                self.copy(carrier, from, loc);
                return self.copy(to, carrier, loc);
            }
        };
        self.builder.inst(op, def.as_slice(), arg.as_slice());
    }
}

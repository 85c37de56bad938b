//! Gives the operands of each instruction their registers, in one walk over the layout.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::affinity::Affinities;
use super::edges::Boundary;
use super::edits::{Edits, Location, Move, Site};
use super::file::{File, Index, SIZE, Set, VCC, alignment, index_of, register};
use crate::amdgpu::isa::{Flags, OperandType};
use crate::amdgpu::liveness::{Liveness, Point, Rank};
use crate::amdgpu::machine::{Bank, Demand, Demands, Function, Op, Widths};
use crate::ids::IdSet;
use crate::mir::{Block, Cfg, Fault, Inst, Position, Value};

/// A lane mask gets VCC, which makes encodings shorter, if it lives for at most so many instructions.
const VCC_LEASE: Point = 24;

/// The registers that a bank may use. The fields are those of [`Colouring`].
pub(super) struct Room<'a> {
    pub(super) bounds: &'a [Index],
    pub(super) set_aside: Set,
    pub(super) must_spill: bool,
}

/// The allocation of one bank.
pub(super) struct Colouring<'a> {
    pub(super) f: &'a mut Function,
    pub(super) bank: Bank,
    pub(super) graph: &'a Cfg,
    pub(super) liveness: &'a mut Liveness,
    pub(super) affinities: &'a mut Affinities,
    /// How many registers may be used now, and then each step up from there.
    pub(super) bounds: &'a [Index],
    /// Those below the first bound that are not set aside.
    pub(super) allowed: Set,
    /// The registers that no value may have, and those that do not survive a call.
    pub(super) set_aside: Set,
    pub(super) clobbered: Set,
    /// Whether some point has more live values than there are registers.
    pub(super) must_spill: bool,
    pub(super) edits: Edits,

    pub(super) file: File,
    /// Until when some cluster hopes to get each register.
    pub(super) reserved: [Point; SIZE],
    /// The registers that a load has written, and nothing has read since. Moving such a value means waiting for it.
    pub(super) awaited: Set,
    /// The values that have a slot.
    pub(super) stored: IdSet<Value>,
    /// The values that are constants, which are made again instead of being stored.
    pub(super) constants: SecondaryMap<Value, PackedOption<Value>>,
    /// The state at the end of each block, and at the start of each loop.
    pub(super) ends: SecondaryMap<Block, Boundary>,
    pub(super) snapshots: Vec<PackedOption<Value>>,
    /// Between two blocks, the one whose end `file` stands for.
    pub(super) loaded: Option<Block>,
    pub(super) loop_starts: Vec<super::edges::LoopStart>,

    pub(super) block: Block,
    pub(super) rank: Rank,
    pub(super) point: Point,
    position: Position,
    /// The sources of the current instruction that are still to be read.
    pub(super) operands: Vec<Value>,
    /// The registers that the current instruction reads or writes.
    pub(super) pinned: Set,
    /// Those of them that it may write before it has read all its sources.
    written_early: Set,
    /// Whether its operands have found no room, as those of inline assembly may not.
    pub(super) is_overfull: bool,
}

impl<'a> Colouring<'a> {
    pub(super) fn run(
        f: &'a mut Function,
        bank: Bank,
        graph: &'a Cfg,
        liveness: &'a mut Liveness,
        affinities: &'a mut Affinities,
        Room { bounds, set_aside, must_spill }: Room<'a>,
    ) -> Result<Edits, Fault> {
        let clobbered = if f.info.uses_stack { super::calls::clobbered(bank) } else { Set::default() };
        let (block, file, ends) = (f.entry(), File::new(f.value_count()), f.block_table());
        let (edits, snapshots) = (Edits::new(f), Vec::with_capacity(32 * f.block_count()));
        let mut this = Self {
            f,
            bank,
            graph,
            liveness,
            affinities,
            bounds,
            allowed: Set::below(bounds[0]).without(set_aside),
            set_aside,
            clobbered,
            must_spill,
            edits,
            file,
            reserved: [0; SIZE],
            awaited: Set::default(),
            stored: IdSet::new(),
            constants: SecondaryMap::new(),
            ends,
            snapshots,
            loaded: None,
            loop_starts: Vec::new(),
            block,
            rank: Rank::default(),
            point: 0,
            position: Position::End(block),
            operands: Vec::with_capacity(32),
            pinned: Set::default(),
            written_early: Set::default(),
            is_overfull: false,
        };
        let mut next_block = Some(block);
        while let Some(block) = next_block {
            this.colour_block(block)?;
            next_block = this.f.next_block(block);
        }
        Ok(this.edits)
    }

    fn colour_block(&mut self, block: Block) -> Result<(), Fault> {
        (self.block, self.point, self.pinned) = (block, self.liveness.blocks[block].start, Set::default());
        self.rank = self.liveness.rank(self.bank, block);
        self.enter_block();
        let mut read_by_branch = Set::default();
        let mut next = self.f.insts(block).find(|&inst| !self.f.is_phi(inst));
        while let Some(inst) = next {
            self.point += 1;
            next = self.f.next_inst(inst);
            if self.concerns(inst) {
                self.position = Position::Before(inst);
                self.colour_inst(inst)?;
                if self.f.is_terminator(inst) {
                    read_by_branch = read_by_branch.union(self.pinned);
                }
            }
        }
        self.position = Position::End(block);
        self.leave_block(read_by_branch);
        Ok(())
    }

    pub(super) fn is_ours(&self, value: Value) -> bool {
        self.f.ty(value) == self.bank && self.f.def_inst(value).is_some()
    }

    /// A call concerns every bank, whatever its operands.
    fn concerns(&self, inst: Inst) -> bool {
        self.f.operands(inst).iter().any(|&value| self.is_ours(value))
            || matches!(self.f.op(inst), Op::Call(_) | Op::Return)
    }

    fn colour_inst(&mut self, inst: Inst) -> Result<(), Fault> {
        (self.pinned, self.written_early) = Default::default();
        if let Op::Call(_) | Op::Return = self.f.op(inst) {
            self.colour_call(inst);
            return Ok(());
        }
        for &arg in self.f.args(inst) {
            if self.is_ours(arg) {
                self.operands.push(arg);
            }
        }
        let has_defs = self.f.defs(inst).iter().any(|&def| self.is_ours(def));
        match self.f.op(inst).native() {
            Some(native)
                if native.makes_no_demands(self.affinities.subtarget)
                    && self.are_in_place(inst, native.widths) =>
            {
                self.colour_plainly(inst, native.widths, has_defs)
            }
            _ => self.colour_by_demands(inst, has_defs)?,
        }
        if self.is_overfull {
            let what = "an instruction whose operands take more registers than the function may have";
            return Err(Fault::unsupported(what, self.f.loc(inst)));
        }
        Ok(())
    }

    /// Whether each source of this bank is at home, with its dwords in a row.
    fn are_in_place(&self, inst: Inst, widths: Widths) -> bool {
        if widths.are_sources_single() {
            return self.operands.iter().all(|&value| self.file.home(value).is_some());
        }
        widths.src_ranges().into_iter().all(|range| {
            let values = &self.f.args(inst)[range];
            let is_row = |start: Index| {
                start.is_multiple_of(alignment(self.bank, values.len() as u16, self.affinities.subtarget))
                    && values.iter().zip(start..).all(|(&value, index)| self.file.home(value) == Some(index))
            };
            !values.iter().any(|&value| self.is_ours(value)) || self.file.home(values[0]).is_some_and(is_row)
        })
    }

    /// What [`Self::colour_by_demands`] comes to for most instructions: no source has to move.
    fn colour_plainly(&mut self, inst: Inst, widths: Widths, has_defs: bool) {
        if !self.operands.is_empty() {
            self.f.assign_args(inst, self.bank, |arg| {
                let index = self.file.home(arg)?;
                self.pinned.insert(index);
                Some(register(self.bank, index).into())
            });
            self.release_sources();
        }
        match widths.defs {
            _ if !has_defs => {}
            [width, 0] => {
                let first = self.f.result(inst);
                let start = match width {
                    1 if let Some(index) = self.lone_register(first) => index,
                    _ => self.clear_window(inst, 0, Demand { width, ..Demand::default() }, Set::default()),
                };
                self.note_constant(first);
                (0..width).for_each(|dword| self.define(inst, dword.into(), start + Index::from(dword)));
            }
            _ => self.colour_results(inst, &self.f.demands(inst, false).defs),
        }
    }

    /// What [`Self::clear_window`] comes to for a vector value that has no wishes, while there is room.
    #[inline]
    fn lone_register(&mut self, value: Value) -> Option<Index> {
        if self.bank != Bank::Vector || self.f.info.uses_stack || !self.affinities.is_alone(value) {
            return None;
        }
        let index = self.free(Set::default()).iter().find(|&index| self.is_quiet(index))?;
        self.affinities.cluster(value).0.base = Some(index as i16);
        self.pinned.insert(index);
        Some(index)
    }

    #[inline(always)]
    fn release_sources(&mut self) {
        self.awaited = self.awaited.without(self.pinned);
        while let Some(value) = self.operands.pop() {
            self.release_if_dead(value);
        }
    }

    fn colour_by_demands(&mut self, inst: Inst, has_defs: bool) -> Result<(), Fault> {
        let mut demands = self.f.demands(inst, self.affinities.subtarget.may_replay());
        if let Op::Assembly { .. } = self.f.op(inst) {
            self.clear_named_registers(inst, &demands)?;
        }
        let reloads = self.bank == Bank::Vector
            && !self.stored.is_empty()
            && self.operands.iter().any(|&it| self.is_in_memory(it));
        self.colour_sources(inst, &mut demands);
        if reloads {
            self.reload_ahead(inst);
        }
        self.release_sources();
        if has_defs {
            self.colour_results(inst, &demands.defs);
        }
        Ok(())
    }

    /// Empties the registers that inline assembly says it writes, so that no source is looked for there.
    fn clear_named_registers(&mut self, inst: Inst, demands: &Demands) -> Result<(), Fault> {
        let bank = self.bank;
        let named = |demand: &Demand| {
            let first = demand.fixed.filter(|&reg| Bank::of(reg) == bank).map(index_of);
            first.map_or(0..0, |first| first..first + u16::from(demand.width))
        };
        let usable = Set::below(self.bounds[self.bounds.len() - 1]).without(self.set_aside);
        let is_usable =
            |index: &Index| usable.contains(*index) || bank == Bank::Scalar && (VCC..VCC + 2).contains(index);
        if let Some(index) =
            demands.defs.iter().chain(&demands.srcs).flat_map(named).find(|index| !is_usable(index))
        {
            let what =
                format_args!("in this function, `{}` as an operand or a clobber", register(bank, index));
            return Err(Fault::unsupported(what, self.f.loc(inst)));
        }
        self.pinned = demands.defs.iter().flat_map(named).collect();
        self.written_early = self.pinned;
        self.written_early.iter().collect::<Vec<_>>().into_iter().for_each(|index| self.vacate(index));
        Ok(())
    }

    /// A result that is tied to a source gets that source's registers as its fixed ones.
    fn colour_sources(&mut self, inst: Inst, Demands { defs, srcs }: &mut Demands) {
        // A tuple that is read twice is gathered once: `v_div_scale` and the constant bus count on that.
        let mut gathered = SmallVec::<[(SmallVec<[Value; 8]>, Index); 4]>::new();
        // The sources that are hardest to place choose first.
        srcs.reverse();
        srcs.sort_by_key(|src| (src.fixed.is_none(), src.width == 1 && src.tie.is_none()));
        for src in srcs.iter() {
            let (values, is_tied) = (&self.f.args(inst)[src.range()], src.tie.is_some());
            if !values.iter().any(|&it| self.is_ours(it)) {
                continue;
            }
            let values = SmallVec::<[Value; 8]>::from_slice(values);
            let start = match (src.fixed, gathered.iter().find(|earlier| earlier.0 == values)) {
                (Some(reg), _) => index_of(reg),
                (None, Some(&(_, start))) if !is_tied => start,
                _ => self.source_window(&values, is_tied),
            };
            self.fill(start, &values, is_tied);
            for (position, index) in src.range().zip(start..) {
                self.f.args_mut(inst)[position] = self.f.physical(register(self.bank, index));
            }
            if let Some(def) = src.tie.map(|def| &mut defs[usize::from(def)]) {
                def.fixed = Some(register(self.bank, start));
                (start..start + u16::from(src.width))
                    .filter(|_| def.is_early)
                    .for_each(|index| self.written_early.insert(index));
            } else if values.len() > 1 && src.fixed.is_none() {
                gathered.push((values, start));
            }
        }
    }

    /// Where a source is, or can be gathered with the fewest moves.
    fn source_window(&mut self, values: &[Value], is_tied: bool) -> Index {
        let width = values.len() as u16;
        let is_there = |this: &Self, value, index: Index| match this.f.is_undef(value) {
            true => !is_tied && this.allowed.contains(index),
            false => usize::from(index) < SIZE && this.file.holds(index, value),
        };
        let taken = if is_tied { self.pinned } else { self.written_early };
        if let Some(start) = self.file.home(values[0])
            && start % alignment(self.bank, width, self.affinities.subtarget) == 0
            && values.iter().zip(start..).all(|(&value, index)| is_there(self, value, index))
            && !(start..start + width).any(|index| taken.contains(index))
        {
            return start;
        }
        if let [value] = *values
            && let Some(index) = self.free_window(value, 1, self.free(self.pinned))
        {
            return index;
        }
        self.cheapest_window(width, self.pinned, values, is_tied)
    }

    /// Brings `values` into the registers from `start`. Those of a tied source will be overwritten.
    fn fill(&mut self, start: Index, values: &[Value], is_tied: bool) {
        self.pin(start..start + values.len() as u16);
        for (&value, index) in values.iter().zip(start..) {
            let must_go = |this: &mut Self, occupant| match occupant == value {
                true => is_tied && this.is_live(value),
                false => is_tied || !this.f.is_undef(value),
            };
            if self.file.occupant(index).is_some_and(|occupant| must_go(self, occupant)) {
                self.vacate(index);
            }
        }
        for (&value, index) in values.iter().zip(start..) {
            self.note_written(index);
            if self.f.is_undef(value) {
                continue;
            }
            if !self.file.holds(index, value) {
                self.insert_move(Move::new(Location::Register(index), self.location(value)));
                self.file.note_copy(index, value);
            }
            if self.file.home(value).is_none() && !is_tied {
                self.occupy(index, value);
            }
        }
    }

    fn colour_results(&mut self, inst: Inst, demands: &[Demand]) {
        let (mut placed, mut taken) = (SmallVec::<[(Demand, Index); 2]>::new(), Set::default());
        for is_fixed in [true, false] {
            for (result, &def) in demands.iter().enumerate() {
                if def.fixed.is_some() == is_fixed && self.is_ours(self.f.defs(inst)[def.range().start]) {
                    let start = self.clear_window(inst, result, def, taken);
                    (start..start + u16::from(def.width)).for_each(|index| taken.insert(index));
                    placed.push((def, start));
                }
            }
        }
        self.note_constant(self.f.result(inst));
        for (def, start) in placed {
            def.range().zip(start..).for_each(|(position, index)| self.define(inst, position, index));
        }
    }

    /// Chooses and empties the registers for one result of `inst`, whose others have `taken` theirs.
    #[inline]
    fn clear_window(&mut self, inst: Inst, result: usize, def: Demand, taken: Set) -> Index {
        let (first, width) = (self.f.defs(inst)[def.range().start], u16::from(def.width));
        let (fixed, excluded) = (def.fixed.map(index_of), if def.is_early { self.pinned } else { taken });
        fixed.inspect(|&start| self.anchor(first, start));
        let start = fixed
            .or_else(|| self.vcc_for(inst, result, first, width))
            .or_else(|| self.window_in_new_tuple(first, width, excluded))
            .or_else(|| self.free_window(first, width, self.free(excluded)))
            .unwrap_or_else(|| self.crowded_window(first, width, excluded));
        self.pin(start..start + width);
        (start..start + width).for_each(|index| self.vacate(index));
        start
    }

    #[inline]
    fn note_constant(&mut self, result: Value) {
        if let Some(constant) = self.f.moved_constant(result) {
            self.constants[result] = constant.into();
        }
    }

    /// Puts the result of `inst` at `position` in a register.
    #[inline(always)]
    pub(super) fn define(&mut self, inst: Inst, position: usize, index: Index) {
        let value = self.f.defs(inst)[position];
        self.occupy(index, value);
        if self.f.op(inst).flags().contains(Flags::LOAD) {
            self.awaited.insert(index);
        }
        if !self.is_live(value) {
            self.file.release(index);
        }
        self.edits.births[value] = Some(Location::Register(index));
        self.f.defs_mut(inst)[position] = self.f.reg(self.bank, register(self.bank, index).into());
    }

    fn vcc_for(&mut self, inst: Inst, result: usize, first: Value, width: u16) -> Option<Index> {
        if self.bank != Bank::Scalar
            || self.f.op(inst).opcode()?.info().defs()[result].ty != OperandType::LaneMask
        {
            return None;
        }
        let is_brief = self.liveness.values[first].end - self.point <= VCC_LEASE;
        let is_free = (VCC..VCC + width).all(|index| self.file.occupant(index).is_none());
        let has_ties = self.affinities.cluster(first).0.last_def > self.point;
        (is_brief && is_free && !has_ties).then_some(VCC)
    }

    /// A window for a result that does not fit as things are.
    fn crowded_window(&mut self, first: Value, width: u16, excluded: Set) -> Index {
        if self.free(excluded).len() < width
            && self.raise_bound()
            && let Some(start) = self.free_window(first, width, self.free(excluded))
        {
            return start;
        }
        self.cheapest_window(width, excluded, &[], false)
    }

    pub(super) fn is_live(&mut self, value: Value) -> bool {
        self.liveness.reaches(value, self.rank, self.point)
    }

    #[inline]
    fn release_if_dead(&mut self, value: Value) {
        if let Some(index) = self.file.home(value)
            && !self.is_live(value)
        {
            self.file.release(index);
        }
    }

    pub(super) fn occupy(&mut self, index: Index, value: Value) {
        self.note_written(index);
        self.awaited.remove(index);
        self.file.occupy(index, value);
    }

    pub(super) fn note_written(&mut self, index: Index) {
        if self.bank != Bank::Scalar || index < VCC {
            self.edits.registers = self.edits.registers.max(index + 1);
        }
    }

    /// Where `value` can be read now.
    pub(super) fn location(&self, value: Value) -> Location {
        match self.file.home(value) {
            Some(index) => Location::Register(index),
            None if self.f.is_const(value) => Location::Constant(value),
            None => self.constants[value].expand().map_or(Location::Slot(value), Location::Constant),
        }
    }

    /// Adds a move before the current instruction.
    pub(super) fn insert_move(&mut self, step: Move) {
        self.edits.add(Site::At(self.position), [step]);
    }
}

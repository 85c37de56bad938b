//! The function container: values, instructions and blocks.
//!
//! There are no use lists. [`Function::replace_value`] leaves an alias behind, which
//! [`Function::resolve`] follows, and a pass that made aliases ends with
//! [`Function::resolve_aliases`]. Edges are not stored either: they are read off the terminators.

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;

use super::order::{Links, List};
use super::{Block, Const, Flags, Flow, Generic, Inst, InstSet, Loc, Position, Reg, RegSet, Symbol, Value};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueDef {
    /// Nothing yet, such as a forward reference.
    Pending,
    Inst(Inst),
    /// The function's parameter of this index.
    Param(u32),
    /// See [`Function::as_const`].
    Const(u32),
    /// A physical register. Any number of instructions may write it.
    Reg(Reg),
    Alias(Value),
}

#[derive(Clone, Copy, Debug)]
struct ValueData<T> {
    ty: T,
    def: ValueDef,
}

#[derive(Clone, Debug)]
struct InstData<O> {
    op: O,
    def_count: u8,
    flags: Flags,
    loc: Loc,
    block: PackedOption<Block>,
    /// The results, then the operands.
    values: EntityList<Value>,
    targets: EntityList<Block>,
}

#[derive(Clone, Debug, Default)]
struct BlockData {
    insts: List<Inst>,
    name: Name,
}

/// A range of [`Function::names`]; empty for no name.
#[derive(Clone, Copy, Debug, Default)]
struct Name(u32, u32);

/// A function body in the instruction set `I`. The first block is the entry and has no predecessor.
#[derive(Clone, Debug)]
pub(crate) struct Function<I: InstSet = Generic> {
    pub(crate) symbol: Symbol,
    pub(crate) info: I::Info,
    /// The physical registers live on entry to each block, once registers are allocated.
    pub(crate) live_ins: SecondaryMap<Block, RegSet>,

    params: Vec<Value>,
    values: PrimaryMap<Value, ValueData<I::Type>>,
    has_aliases: bool,
    constants: Vec<Const>,
    constant_values: FxHashMap<(I::Type, Const), Value>,
    reg_values: Vec<PackedOption<Value>>,

    insts: PrimaryMap<Inst, InstData<I::Op>>,
    inst_links: Links<Inst>,
    value_pool: ListPool<Value>,
    target_pool: ListPool<Block>,

    blocks: PrimaryMap<Block, BlockData>,
    block_links: Links<Block>,
    layout: List<Block>,

    names: String,
    value_names: SecondaryMap<Value, Name>,
}

impl<I: InstSet> Function<I> {
    /// A function without blocks or parameters.
    pub(crate) fn new(symbol: Symbol) -> Self {
        Self {
            symbol,
            info: I::Info::default(),
            live_ins: SecondaryMap::new(),
            params: Vec::new(),
            values: PrimaryMap::new(),
            has_aliases: false,
            constants: Vec::new(),
            constant_values: FxHashMap::default(),
            reg_values: Vec::new(),
            insts: PrimaryMap::new(),
            inst_links: Links::new(),
            value_pool: ListPool::new(),
            target_pool: ListPool::new(),
            blocks: PrimaryMap::new(),
            block_links: Links::new(),
            layout: List::default(),
            names: String::new(),
            value_names: SecondaryMap::new(),
        }
    }

    fn store_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name(start, self.names.len() as u32)
    }

    fn name(&self, Name(start, end): Name) -> Option<&str> {
        (start < end).then(|| &self.names[start as usize..end as usize])
    }
}

/// Values.
impl<I: InstSet> Function<I> {
    /// One more than the highest value id, for sizing side tables.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// A value for an instruction to define later.
    pub(crate) fn new_value(&mut self, ty: I::Type) -> Value {
        self.values.push(ValueData { ty, def: ValueDef::Pending })
    }

    pub(crate) fn add_param(&mut self, ty: I::Type) -> Value {
        let param = self.values.push(ValueData { ty, def: ValueDef::Param(self.params.len() as u32) });
        self.params.push(param);
        param
    }

    /// Leaves the function without parameters. The caller replaces the old ones, which are returned.
    pub(crate) fn take_params(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.params)
    }

    pub(crate) fn params(&self) -> &[Value] {
        &self.params
    }

    pub(crate) fn constant(&mut self, ty: I::Type, constant: Const) -> Value {
        *self.constant_values.entry((ty, constant)).or_insert_with_key(|(_, constant)| {
            self.constants.push(constant.clone());
            self.values.push(ValueData { ty, def: ValueDef::Const(self.constants.len() as u32 - 1) })
        })
    }

    /// Every constant that was ever made for this function, whether or not it is still used.
    pub(crate) fn constants(&self) -> &[Const] {
        &self.constants
    }

    pub(crate) fn undef(&mut self, ty: I::Type) -> Value {
        self.constant(ty, Const::Undef)
    }

    /// The value that stands for a physical register, which always has the same type.
    pub(crate) fn reg(&mut self, ty: I::Type, reg: Reg) -> Value {
        let index = usize::from(reg.0);
        if self.reg_values.len() <= index {
            self.reg_values.resize(index + 1, None.into());
        }
        self.reg_values[index].expand().unwrap_or_else(|| {
            let value = self.values.push(ValueData { ty, def: ValueDef::Reg(reg) });
            self.reg_values[index] = value.into();
            value
        })
    }

    pub(crate) fn ty(&self, value: Value) -> I::Type {
        self.values[value].ty
    }

    /// Changes the type of a result or a parameter.
    pub(crate) fn set_type(&mut self, value: Value, ty: I::Type) {
        self.values[value].ty = ty;
    }

    pub(crate) fn value_def(&self, value: Value) -> ValueDef {
        self.values[value].def
    }

    pub(crate) fn def_inst(&self, value: Value) -> Option<Inst> {
        if let ValueDef::Inst(inst) = self.value_def(value) { Some(inst) } else { None }
    }

    pub(crate) fn def_block(&self, value: Value) -> Option<Block> {
        self.insts[self.def_inst(value)?].block.expand()
    }

    pub(crate) fn as_const(&self, value: Value) -> Option<&Const> {
        if let ValueDef::Const(index) = self.value_def(value) {
            Some(&self.constants[index as usize])
        } else {
            None
        }
    }

    /// The bits of a scalar constant.
    pub(crate) fn as_bits(&self, value: Value) -> Option<u64> {
        if let Some(&Const::Bits(bits)) = self.as_const(value) { Some(bits) } else { None }
    }

    pub(crate) fn as_reg(&self, value: Value) -> Option<Reg> {
        if let ValueDef::Reg(reg) = self.value_def(value) { Some(reg) } else { None }
    }

    pub(crate) fn is_undef(&self, value: Value) -> bool {
        self.as_const(value) == Some(&Const::Undef)
    }

    /// Makes every use of `old` mean `new`. The instruction that defined `old` is the caller's to remove.
    pub(crate) fn replace_value(&mut self, old: Value, new: Value) {
        let new = self.resolve(new);
        if new != old {
            self.values[old].def = ValueDef::Alias(new);
            self.has_aliases = true;
        }
    }

    /// What `value` was last replaced with, or itself.
    pub(crate) fn resolve(&self, mut value: Value) -> Value {
        while let ValueDef::Alias(next) = self.value_def(value) {
            value = next;
        }
        value
    }

    /// Resolves the operands of one instruction.
    pub(crate) fn resolve_args(&mut self, inst: Inst) {
        if !self.has_aliases {
            return;
        }
        let InstData { values, def_count, .. } = &mut self.insts[inst];
        for arg in &mut values.as_mut_slice(&mut self.value_pool)[usize::from(*def_count)..] {
            let mut step = *arg;
            while let ValueDef::Alias(next) = self.values[*arg].def {
                *arg = next;
            }
            // Shorten the chain, so that its other users do not walk it again.
            while let ValueDef::Alias(next) = &mut self.values[step].def {
                step = std::mem::replace(next, *arg);
            }
        }
    }

    /// Resolves every operand. Costs nothing if no value was replaced since the last call.
    pub(crate) fn resolve_aliases(&mut self) {
        if self.has_aliases {
            self.insts.keys().for_each(|inst| self.resolve_args(inst));
            self.has_aliases = false;
        }
    }

    /// The name that the input gave a value. Names need not be unique.
    pub(crate) fn value_name(&self, value: Value) -> Option<&str> {
        self.name(self.value_names[value])
    }

    /// Gives `to` the name of `from`.
    pub(crate) fn share_name(&mut self, from: Value, to: Value) {
        if self.value_name(from).is_some() {
            self.value_names[to] = self.value_names[from];
        }
    }

    pub(crate) fn set_value_name(&mut self, value: Value, name: &str) {
        self.value_names[value] = self.store_name(name);
    }
}

/// The content of instructions.
impl<I: InstSet> Function<I> {
    /// One more than the highest instruction id, for sizing side tables.
    pub(crate) fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// An instruction that is in no block yet. It becomes the definition of `defs`.
    pub(crate) fn new_inst(&mut self, op: I::Op, defs: &[Value], args: &[Value], loc: Loc) -> Inst {
        let inst = self.insts.push(InstData {
            op,
            def_count: 0,
            flags: Flags::empty(),
            loc,
            block: None.into(),
            values: EntityList::new(),
            targets: EntityList::new(),
        });
        self.set_operands(inst, defs, args);
        inst
    }

    /// Gives `inst` new results and operands.
    pub(crate) fn set_operands(&mut self, inst: Inst, defs: &[Value], args: &[Value]) {
        for &def in defs {
            if self.as_reg(def).is_none() {
                self.values[def].def = ValueDef::Inst(inst);
            }
        }
        let data = &mut self.insts[inst];
        data.def_count = u8::try_from(defs.len()).expect("no instruction has 256 results");
        data.values.clear(&mut self.value_pool);
        data.values.extend(defs.iter().chain(args).copied(), &mut self.value_pool);
    }

    /// Makes `inst` compute its results in another way.
    pub(crate) fn rewrite(&mut self, inst: Inst, op: I::Op, args: &[Value]) {
        let data = &mut self.insts[inst];
        data.op = op;
        data.values.truncate(data.def_count.into(), &mut self.value_pool);
        data.values.extend(args.iter().copied(), &mut self.value_pool);
    }

    pub(crate) fn op(&self, inst: Inst) -> I::Op {
        self.insts[inst].op
    }

    pub(crate) fn set_op(&mut self, inst: Inst, op: I::Op) {
        self.insts[inst].op = op;
    }

    pub(crate) fn flow(&self, inst: Inst) -> Flow {
        I::flow(self.op(inst))
    }

    pub(crate) fn is_phi(&self, inst: Inst) -> bool {
        self.flow(inst) == Flow::Phi
    }

    pub(crate) fn is_terminator(&self, inst: Inst) -> bool {
        matches!(self.flow(inst), Flow::Conditional | Flow::Final)
    }

    pub(crate) fn flags(&self, inst: Inst) -> Flags {
        self.insts[inst].flags
    }

    pub(crate) fn set_flags(&mut self, inst: Inst, flags: Flags) {
        self.insts[inst].flags = flags;
    }

    pub(crate) fn loc(&self, inst: Inst) -> Loc {
        self.insts[inst].loc
    }

    pub(crate) fn set_loc(&mut self, inst: Inst, loc: Loc) {
        self.insts[inst].loc = loc;
    }

    pub(crate) fn defs(&self, inst: Inst) -> &[Value] {
        let data = &self.insts[inst];
        &data.values.as_slice(&self.value_pool)[..data.def_count.into()]
    }

    /// For replacing results with physical registers.
    pub(crate) fn defs_mut(&mut self, inst: Inst) -> &mut [Value] {
        let data = &mut self.insts[inst];
        &mut data.values.as_mut_slice(&mut self.value_pool)[..data.def_count.into()]
    }

    /// The first result of an instruction that has one.
    pub(crate) fn result(&self, inst: Inst) -> Value {
        self.defs(inst)[0]
    }

    pub(crate) fn args(&self, inst: Inst) -> &[Value] {
        let data = &self.insts[inst];
        &data.values.as_slice(&self.value_pool)[data.def_count.into()..]
    }

    /// The first `N` operands, copied out: `let [a, b] = f.first_args(add)`.
    pub(crate) fn first_args<const N: usize>(&self, inst: Inst) -> [Value; N] {
        *self.args(inst).first_chunk().expect("the opcode fixes the number of operands")
    }

    pub(crate) fn args_mut(&mut self, inst: Inst) -> &mut [Value] {
        let data = &mut self.insts[inst];
        &mut data.values.as_mut_slice(&mut self.value_pool)[data.def_count.into()..]
    }

    /// The blocks that an instruction names: a terminator's destinations or a phi's predecessors.
    pub(crate) fn targets(&self, inst: Inst) -> &[Block] {
        self.insts[inst].targets.as_slice(&self.target_pool)
    }

    pub(crate) fn targets_mut(&mut self, inst: Inst) -> &mut [Block] {
        self.insts[inst].targets.as_mut_slice(&mut self.target_pool)
    }

    pub(crate) fn set_targets(&mut self, inst: Inst, targets: &[Block]) {
        self.insts[inst].targets.clear(&mut self.target_pool);
        self.insts[inst].targets = EntityList::from_slice(targets, &mut self.target_pool);
    }

    pub(crate) fn add_phi_input(&mut self, phi: Inst, pred: Block, value: Value) {
        self.insts[phi].values.push(value, &mut self.value_pool);
        self.insts[phi].targets.push(pred, &mut self.target_pool);
    }

    /// Removes and returns what `phi` takes from `pred`.
    pub(crate) fn remove_phi_input(&mut self, phi: Inst, pred: Block) -> Option<Value> {
        let index = self.targets(phi).iter().position(|&block| block == pred)?;
        let value = self.args(phi)[index];
        let data = &mut self.insts[phi];
        data.values.remove(usize::from(data.def_count) + index, &mut self.value_pool);
        data.targets.remove(index, &mut self.target_pool);
        Some(value)
    }

    pub(crate) fn phi_inputs(&self, phi: Inst) -> impl Iterator<Item = (Block, Value)> {
        self.targets(phi).iter().copied().zip(self.args(phi).iter().copied())
    }

    pub(crate) fn phi_input(&self, phi: Inst, pred: Block) -> Option<Value> {
        self.phi_inputs(phi).find_map(|(block, value)| (block == pred).then_some(value))
    }
}

/// The order of instructions.
impl<I: InstSet> Function<I> {
    pub(crate) fn insts(&self, block: Block) -> impl DoubleEndedIterator<Item = Inst> + Clone {
        self.inst_links.iter(self.blocks[block].insts)
    }

    /// Every instruction, in layout order.
    pub(crate) fn all_insts(&self) -> impl DoubleEndedIterator<Item = Inst> {
        self.blocks().flat_map(|block| self.insts(block))
    }

    pub(crate) fn phis(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.insts(block).take_while(|&inst| self.is_phi(inst))
    }

    pub(crate) fn terminators(&self, block: Block) -> impl Iterator<Item = Inst> {
        let first = self.insts(block).rev().take_while(|&inst| self.is_terminator(inst)).last();
        std::iter::successors(first, |&inst| self.next_inst(inst))
    }

    pub(crate) fn first_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.first.expand()
    }

    pub(crate) fn last_inst(&self, block: Block) -> Option<Inst> {
        self.blocks[block].insts.last.expand()
    }

    pub(crate) fn next_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_links.next(inst)
    }

    pub(crate) fn prev_inst(&self, inst: Inst) -> Option<Inst> {
        self.inst_links.prev(inst)
    }

    /// Whether `inst` is in a block: neither removed nor still to be placed.
    pub(crate) fn is_placed(&self, inst: Inst) -> bool {
        self.insts[inst].block.is_some()
    }

    pub(crate) fn block_of(&self, inst: Inst) -> Block {
        self.insts[inst].block.expect("the instruction is in a block")
    }

    /// Puts `inst` at `position`, taking it out of the block that it was in.
    pub(crate) fn place(&mut self, inst: Inst, position: Position) {
        self.remove_inst(inst);
        let (block, next) = match position {
            Position::Before(next) => (self.block_of(next), Some(next)),
            Position::End(block) => (block, None),
        };
        self.insts[inst].block = block.into();
        self.inst_links.insert(&mut self.blocks[block].insts, inst, next);
    }

    /// Takes `inst` out of its block, if it is in one. Its content stays readable.
    pub(crate) fn remove_inst(&mut self, inst: Inst) {
        if let Some(block) = self.insts[inst].block.take() {
            self.inst_links.remove(&mut self.blocks[block].insts, inst);
        }
    }
}

/// Blocks and their order.
impl<I: InstSet> Function<I> {
    /// One more than the highest block id, for sizing side tables.
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }

    /// A block that is not in the layout yet.
    pub(crate) fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    /// A new block at the end of the layout.
    pub(crate) fn append_block(&mut self) -> Block {
        self.insert_block(None)
    }

    /// A new block that follows `prev` in the layout.
    pub(crate) fn insert_block_after(&mut self, prev: Block) -> Block {
        self.insert_block(self.next_block(prev))
    }

    fn insert_block(&mut self, next: Option<Block>) -> Block {
        let block = self.new_block();
        self.place_block(block, next);
        block
    }

    /// Puts `block` before `next`, or last, taking it from where it was.
    pub(crate) fn place_block(&mut self, block: Block, next: Option<Block>) {
        if self.has_block(block) {
            self.block_links.remove(&mut self.layout, block);
        }
        self.block_links.insert(&mut self.layout, block, next);
    }

    /// Takes a block and its instructions out of the function. Whatever names it is the caller's
    /// to repair; [`Self::erase_block`] and [`Self::remove_unreachable_blocks`] do that too.
    pub(crate) fn remove_block(&mut self, block: Block) {
        while let Some(inst) = self.first_inst(block) {
            self.remove_inst(inst);
        }
        self.block_links.remove(&mut self.layout, block);
    }

    /// Whether `block` is in the layout.
    pub(crate) fn has_block(&self, block: Block) -> bool {
        self.prev_block(block).is_some() || self.layout.first.expand() == Some(block)
    }

    pub(crate) fn entry(&self) -> Block {
        self.layout.first.expect("a function has a block")
    }

    pub(crate) fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + Clone {
        self.block_links.iter(self.layout)
    }

    pub(crate) fn next_block(&self, block: Block) -> Option<Block> {
        self.block_links.next(block)
    }

    pub(crate) fn prev_block(&self, block: Block) -> Option<Block> {
        self.block_links.prev(block)
    }

    /// The name that the input gave a block. Names need not be unique.
    pub(crate) fn block_name(&self, block: Block) -> Option<&str> {
        self.name(self.blocks[block].name)
    }

    /// Gives `to` the name of `from`.
    pub(crate) fn share_block_name(&mut self, from: Block, to: Block) {
        self.blocks[to].name = self.blocks[from].name;
    }

    pub(crate) fn set_block_name(&mut self, block: Block, name: &str) {
        self.blocks[block].name = self.store_name(name);
    }
}

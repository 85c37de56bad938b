//! The function container: values, instructions and blocks.
//!
//! There are no use lists. [`Function::replace_value`] leaves an alias behind, which
//! [`Function::resolve`] follows, and a pass that made aliases ends with
//! [`Function::resolve_aliases`]. Edges are read off the terminators, and [`Function::cfg`] keeps them
//! until a terminator or the layout changes.

mod insts;
mod layout;
mod links;
mod notable;
mod operands;
mod origins;
mod values;

use std::sync::OnceLock;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::links::{Linked, List};
use self::operands::{Operands, Pool};
use super::{Block, Cfg, Const, Flags, Flow, Generic, Inst, InstSet, Loc, Reg, RegSet, Symbol, Value};
use crate::ids::table;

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
pub(crate) struct InstData<O> {
    op: O,
    /// That of `op`.
    flow: Flow,
    flags: Flags,
    /// See [`Function::settle`].
    is_settled: bool,
    loc: Loc,
    block: PackedOption<Block>,
    operands: Operands,
    targets: EntityList<Block>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct BlockData {
    insts: List<Inst>,
    name: Name,
    /// For people. Unlike the id, it stays the same through selection.
    number: u32,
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
    /// The values of constants. Nearly all are plain bits, which are quicker to look up by themselves.
    numbers: FxHashMap<(I::Type, u64), Value>,
    other_constants: FxHashMap<(I::Type, Const), Value>,
    reg_values: Vec<PackedOption<Value>>,

    insts: Linked<Inst, InstData<I::Op>>,
    /// Each instruction that has had an opcode which [`InstSet::is_notable`].
    notable: Vec<Inst>,
    operand_pool: Pool,
    target_pool: ListPool<Block>,
    /// The locations of the instructions whose work another has taken over.
    absorbed: FxHashMap<Inst, SmallVec<[Loc; 2]>>,

    blocks: Linked<Block, BlockData>,
    next_block_number: u32,
    layout: List<Block>,
    pub(super) known_cfg: OnceLock<Cfg>,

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
            numbers: FxHashMap::default(),
            other_constants: FxHashMap::default(),
            reg_values: Vec::new(),
            insts: Linked::new(),
            notable: Vec::new(),
            operand_pool: Pool::default(),
            target_pool: ListPool::new(),
            absorbed: FxHashMap::default(),
            blocks: Linked::new(),
            next_block_number: 0,
            layout: List::default(),
            known_cfg: OnceLock::new(),
            names: String::new(),
            value_names: SecondaryMap::new(),
        }
    }

    /// Makes room for about so many more instructions, with their values.
    pub(crate) fn reserve(&mut self, insts: usize) {
        self.insts.reserve(insts);
        self.notable.reserve(8 + insts / 16);
        self.blocks.reserve(8 + insts / 16);
        self.values.reserve(insts + insts / 4);
        self.operand_pool.reserve(4 * insts);
        if self.target_pool.capacity() == 0 {
            self.target_pool = ListPool::with_capacity(64 + insts / 2);
        }
        let constants = (insts / 8).clamp(12, 256);
        self.constants.reserve(constants);
        self.numbers.reserve(constants);
    }

    /// A side table that need not grow for the values that there are now.
    pub(crate) fn value_table<T: Clone + Default>(&self) -> SecondaryMap<Value, T> {
        table(self.values.len())
    }

    pub(crate) fn inst_table<T: Clone + Default>(&self) -> SecondaryMap<Inst, T> {
        table(self.insts.len())
    }

    pub(crate) fn block_table<T: Clone + Default>(&self) -> SecondaryMap<Block, T> {
        table(self.blocks.len())
    }

    /// To be called when `inst` comes, goes or changes.
    #[inline]
    fn touch_edges(&mut self, inst: Inst) {
        if self.is_terminator(inst) {
            self.forget_cfg();
        }
    }

    #[inline(never)]
    fn forget_cfg(&mut self) {
        self.known_cfg.take();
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

//! A function's block: the numbering of its values and blocks, and the blocks within it.
//!
//! Values are numbered in one sequence: the globals, the module's constants, the parameters, the
//! function's constants, and the results of instructions.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Decoder;
use super::codes::{block, inst, name};
use super::index::read_constants;
use super::metadata::Metadata;
use super::stream::{Entry, Record, Span, Table, text};
use crate::llvm::translate::Nested;
use crate::mir::{Block, Fault, Inst, Symbol, Type, Value};

#[derive(Default)]
pub(super) struct Locals<'s> {
    constants: Rc<Table>,
    /// The results of instructions, each with whether its instruction computes it, and not an earlier one.
    results: Vec<(Value, bool)>,
    /// The stand-ins for values that were used before their definition.
    forward: FxHashMap<u64, Value>,
    /// The constants that have been decoded and needed no instruction.
    decoded: FxHashMap<u64, Value>,
    blocks: FxHashMap<u64, Block>,
    /// How many blocks have been started, and whether the last of them is still open.
    started: u64,
    is_in_block: bool,
    /// For each LLVM instruction, the last MIR instruction that it became.
    pub(super) insts: Vec<Option<Inst>>,
    /// The token of the `funclet` bundle for the next call.
    pub(super) funclet: Option<Operand>,
    pub(super) unread_metadata: Vec<Span>,
    pub(super) metadata: Option<Rc<Metadata<'s>>>,
}

/// A value's number, with its type if it is not defined yet.
#[derive(Clone, Copy)]
pub(super) struct Operand {
    pub(super) id: u64,
    pub(super) ty: Option<Type>,
}

/// What a value's number stands for.
pub(super) enum Slot<'t> {
    Global(usize),
    Constant(u64, &'t [u64]),
    Value(Value, bool),
    Future,
}

impl<'d, 's> Decoder<'d, 's> {
    pub(super) fn body(&mut self, symbol: Symbol, span: &Span) -> Result<(), Fault> {
        self.out.start_function(symbol);
        self.locals.blocks.insert(0, self.out.f.entry());
        let stream = &self.index.stream;
        let (mut cursor, mut record) = (stream.open(span), Record::default());
        while let Some(entry) = cursor.next(&mut record)? {
            self.out.loc = record.loc;
            match entry {
                Entry::Record => self.statement(record.code, &record.operands)?,
                Entry::Block(inner) => match inner.id {
                    block::CONSTANTS => {
                        let mut constants = Table::default();
                        read_constants(stream, &inner, &mut constants)?;
                        self.locals.constants = constants.into();
                    }
                    block::METADATA => self.locals.unread_metadata.push(inner),
                    block::ATTACHMENTS => {
                        let own = self.own_metadata()?;
                        stream.for_each(&inner, |record| self.attach(&own, &record.operands))?;
                    }
                    block::NAMES => stream.for_each(&inner, |record| self.name(record))?,
                    _ => {}
                },
            }
        }
        Ok(())
    }

    fn statement(&mut self, code: u64, operands: &[u64]) -> Result<(), Fault> {
        match code {
            inst::DECLARE_BLOCKS | inst::DEBUG_LOC | inst::SAME_DEBUG_LOC | inst::BLOCK_ADDRESS_USERS => {
                return Ok(());
            }
            inst::FIRST_DEBUG_RECORD..=inst::LAST_DEBUG_RECORD => return Ok(()),
            inst::OPERAND_BUNDLE => return self.operand_bundle(operands),
            _ => self.out.check_size()?,
        }
        if !self.locals.is_in_block {
            let block = self.block(self.locals.started);
            self.out.start_block(block);
            self.locals.started += 1;
        }
        let known = self.out.f.inst_count();
        if let Some(value) = self.instruction(code, operands)? {
            if let Some(placeholder) = self.locals.forward.remove(&self.next_id()) {
                self.out.resolve_forward(placeholder, value)?;
            }
            self.locals.results.push((value, self.out.is_fresh(value, known)));
        }
        let last = self.out.newest_inst(known);
        self.locals.insts.push(last);
        self.locals.is_in_block = !last.is_some_and(|last| self.out.f.is_terminator(last));
        Ok(())
    }

    fn name(&mut self, record: &Record) -> Result<(), Fault> {
        let (&id, name) = self.require(record.operands.split_first())?;
        match (record.code, self.slot(id, &Table::default()), self.locals.blocks.get(&id)) {
            (name::VALUE, Slot::Value(value, true), _) => self.out.f.set_value_name(value, &text(name)),
            (name::BLOCK, _, Some(&block)) => self.out.f.set_block_name(block, &text(name)),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn block(&mut self, number: u64) -> Block {
        *self.locals.blocks.entry(number).or_insert_with(|| self.out.f.new_block())
    }

    fn next_id(&self) -> u64 {
        let of_module = self.index.globals.len() as u64 + self.index.constants.len();
        of_module
            + (self.out.f.params().len() + self.locals.results.len()) as u64
            + self.locals.constants.len()
    }

    pub(super) fn own_constants(&self) -> Rc<Table> {
        self.locals.constants.clone()
    }

    /// `own` holds the function's constants, apart from `self` so that a caller can decode one.
    pub(super) fn slot<'t>(&self, id: u64, own: &'t Table) -> Slot<'t>
    where
        'd: 't,
    {
        let (index, params) = (self.index, self.out.f.params());
        let constant = |table: &'t Table, row| {
            table.get(row).map_or(Slot::Future, |(code, rest)| Slot::Constant(code, rest))
        };
        let Some(row) = id.checked_sub(index.globals.len() as u64) else { return Slot::Global(id as usize) };
        let Some(param) = row.checked_sub(index.constants.len()) else {
            return constant(&index.constants, row);
        };
        let Some(row) = param.checked_sub(params.len() as u64) else {
            return Slot::Value(params[param as usize], true);
        };
        let Some(result) = row.checked_sub(self.locals.constants.len()) else { return constant(own, row) };
        self.locals
            .results
            .get(result as usize)
            .map_or(Slot::Future, |&(value, is_fresh)| Slot::Value(value, is_fresh))
    }

    /// A value that is given by its number, and so is defined already.
    pub(super) fn absolute(&mut self, id: u64) -> Result<Value, Fault> {
        self.value(Operand { id, ty: None })
    }

    pub(super) fn value(&mut self, Operand { id, ty }: Operand) -> Result<Value, Fault> {
        match self.slot(id, &self.own_constants()) {
            Slot::Value(value, _) => Ok(value),
            Slot::Global(global) => {
                let (symbol, offset) = self.global_address(global)?;
                Ok(self.out.symbol_address(symbol, offset))
            }
            Slot::Constant(..) if let Some(&known) = self.locals.decoded.get(&id) => Ok(known),
            Slot::Constant(code, operands) => {
                let value = self.nested(|decoder| decoder.constant(code, operands))?;
                if self.out.f.is_const(value) {
                    self.locals.decoded.insert(id, value);
                }
                Ok(value)
            }
            Slot::Future => {
                let ty = self.require(ty)?;
                Ok(*self.locals.forward.entry(id).or_insert_with(|| self.out.f.new_value(ty)))
            }
        }
    }

    /// Instructions count their operands back from their own result.
    pub(super) fn relative(&self, distance: u64, ty: Type) -> Operand {
        Operand { id: (self.next_id() as u32).wrapping_sub(distance as u32).into(), ty: Some(ty) }
    }

    /// Takes an operand whose type follows it if it is not defined yet.
    pub(super) fn typed_operand(&mut self, operands: &mut &[u64]) -> Result<Operand, Fault> {
        let id = self.relative(self.take::<1>(operands)?[0], Type::Void).id;
        let ty =
            if id < self.next_id() { None } else { Some(self.value_type(self.take::<1>(operands)?[0])?) };
        Ok(Operand { id, ty })
    }

    pub(super) fn typed_value(&mut self, operands: &mut &[u64]) -> Result<Value, Fault> {
        let operand = self.typed_operand(operands)?;
        self.value(operand)
    }

    /// Takes an operand that the instruction knows to be of type `ty`.
    pub(super) fn value_of(&mut self, ty: Type, operands: &mut &[u64]) -> Result<Value, Fault> {
        let [distance] = self.take(operands)?;
        self.value(self.relative(distance, ty))
    }
}

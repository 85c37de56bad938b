//! A function's blocks, and the spelling of its operands.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::names::Names;
use super::{Printer, commas};
use crate::mir::{Block, Const, Function, Type, Value};

pub(super) struct BodyPrinter<'p> {
    pub(super) module: &'p Printer<'p>,
    pub(super) f: &'p Function,
    /// How many edges lead from one block to another. LLVM's phis have an input for each.
    pub(super) edges: FxHashMap<(Block, Block), usize>,
    names: Names,
    values: SecondaryMap<Value, String>,
    blocks: SecondaryMap<Block, String>,
    text: String,
}

pub(super) fn print(module: &Printer, f: &Function) -> String {
    let mut printer = BodyPrinter::new(module, f);
    let params: Vec<String> = f.params().iter().map(|&param| printer.value(param)).collect();
    printer.text = format!("define {} {{", module.prototype(f.symbol, Some(&params)));
    for block in f.blocks() {
        printer.text += &format!("\n{}:\n", printer.blocks[block]);
        f.insts(block).for_each(|inst| printer.instruction(inst));
    }
    printer.text + "}\n"
}

impl<'p> BodyPrinter<'p> {
    fn new(module: &'p Printer, f: &'p Function) -> Self {
        let (mut names, mut edges) = (Names::default(), FxHashMap::default());
        let (mut values, mut blocks) = (SecondaryMap::new(), SecondaryMap::new());
        for &param in f.params() {
            values[param] = names.next(f.value_name(param));
        }
        for block in f.blocks() {
            blocks[block] = names.next(f.block_name(block));
            for &value in f.insts(block).flat_map(|inst| f.defs(inst)) {
                values[value] = names.next(f.value_name(value));
            }
            f.successors(block).for_each(|succ| *edges.entry((block, succ)).or_default() += 1);
        }
        Self { module, f, edges, names, values, blocks, text: String::new() }
    }

    /// Writes an instruction, with the name of its result if it has one.
    pub(super) fn line(&mut self, result: Option<Value>, instruction: &str) {
        let name = result.map(|result| format!("{} = ", self.value(result))).unwrap_or_default();
        self.text += &format!("  {name}{instruction}\n");
    }

    /// Writes an instruction that is a step towards a result, and returns its name.
    pub(super) fn temporary(&mut self, instruction: &str) -> String {
        let name = format!("%{}", self.names.unique("tmp"));
        self.text += &format!("  {name} = {instruction}\n");
        name
    }

    pub(super) fn block(&self, block: Block) -> String {
        format!("%{}", self.blocks[block])
    }

    pub(super) fn label(&self, block: Block) -> String {
        format!("label {}", self.block(block))
    }

    pub(super) fn type_of(&self, value: Value) -> String {
        self.module.ty(self.f.ty(value))
    }

    pub(super) fn typed(&self, value: Value) -> String {
        format!("{} {}", self.type_of(value), self.value(value))
    }

    pub(super) fn typed_list(&self, values: &[Value]) -> String {
        commas(values.iter().map(|&value| self.typed(value)))
    }

    pub(super) fn value(&self, value: Value) -> String {
        let (f, module, ty) = (self.f, self.module, self.f.ty(value));
        let Some(constant) = f.as_const(value) else { return format!("%{}", self.values[value]) };
        match constant {
            Const::Undef => "undef".to_owned(),
            Const::Zero if ty == Type::Token => "none".to_owned(),
            Const::Zero => "zeroinitializer".to_owned(),
            &Const::Bits(bits) => module.scalar(ty, &[bits]),
            Const::Composite(limbs) if matches!(ty, Type::Int(_)) => {
                module.scalar(ty, &limbs.iter().map(|&limb| f.as_bits(limb).unwrap_or(0)).collect::<Vec<_>>())
            }
            Const::Composite(parts) => module.bracketed(ty, &self.typed_list(parts)),
            &Const::Address { symbol, offset } => module.address(symbol, offset),
            &Const::BlockAddress(block) if f.has_block(block) => {
                format!("blockaddress({}, {})", module.symbol(f.symbol), self.block(block))
            }
            // Nothing can jump to a block that was removed, but its address is still not null.
            Const::BlockAddress(_) => module.scalar(ty, &[1]),
        }
    }
}

//! Copies of code, within a function or from another one.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use crate::mir::{Block, Const, Function, Inst, Position, Value};

/// What stands for each value and block in the copy. Whatever has no entry stands for itself.
#[derive(Default)]
pub(super) struct Copier {
    values: SecondaryMap<Value, PackedOption<Value>>,
    blocks: SecondaryMap<Block, PackedOption<Block>>,
}

impl Copier {
    pub(super) fn value(&self, original: Value) -> Value {
        self.values[original].expand().unwrap_or(original)
    }

    pub(super) fn block(&self, original: Block) -> Block {
        self.blocks[original].expand().unwrap_or(original)
    }

    pub(super) fn map_value(&mut self, original: Value, copy: Value) {
        self.values[original] = copy.into();
    }

    pub(super) fn map_block(&mut self, original: Block, copy: Block) {
        self.blocks[original] = copy.into();
    }

    /// Copies an [`instruction`], whose operands and targets stay the original ones until
    /// [`Self::translate`], as they may not be copied yet.
    pub(super) fn copy(
        &mut self,
        f: &mut Function,
        source: Option<&Function>,
        inst: Inst,
        position: Position,
    ) -> Inst {
        let copy = instruction(f, source, inst, position);
        for (&original, &result) in source.unwrap_or(f).defs(inst).iter().zip(f.defs(copy)) {
            self.map_value(original, result);
        }
        copy
    }

    /// Makes `blocks` and their values stand for themselves again.
    pub(super) fn forget(&mut self, f: &Function, blocks: &[Block]) {
        for &block in blocks {
            self.blocks[block] = None.into();
            f.insts(block).flat_map(|inst| f.defs(inst)).for_each(|&def| self.values[def] = None.into());
        }
    }

    /// Makes `inst` name copies where it named originals.
    pub(super) fn translate(&self, f: &mut Function, inst: Inst) {
        f.equal_args_mut(inst).iter_mut().for_each(|arg| *arg = self.value(*arg));
        f.targets_mut(inst).iter_mut().for_each(|target| *target = self.block(*target));
    }

    /// Makes in `f` the constants that `inst`, of `source`, uses.
    pub(super) fn import_constants(&mut self, f: &mut Function, source: &Function, inst: Inst) {
        source.args(inst).iter().for_each(|&arg| self.import(f, source, arg));
    }

    /// Recurses only as deep as types nest.
    fn import(&mut self, f: &mut Function, source: &Function, value: Value) {
        let constant = match source.as_const(value) {
            Some(_) if self.values[value].is_some() => return,
            Some(Const::Composite(parts)) => {
                parts.iter().for_each(|&part| self.import(f, source, part));
                Const::Composite(parts.iter().map(|&part| self.value(part)).collect())
            }
            Some(constant) => constant.clone(),
            None => return,
        };
        self.map_value(value, f.constant(source.ty(value), constant));
    }
}

/// Copies `inst`, with new results, to `position` in `f`: from `source`, or else from `f` itself.
pub(super) fn instruction(
    f: &mut Function,
    source: Option<&Function>,
    inst: Inst,
    position: Position,
) -> Inst {
    let from = source.unwrap_or(f);
    let (op, flags, loc) = (from.op(inst), from.flags(inst), from.loc(inst));
    let args = SmallVec::<[Value; 8]>::from_slice(from.args(inst));
    let targets = SmallVec::<[Block; 4]>::from_slice(from.targets(inst));
    let mut defs = SmallVec::<[Value; 2]>::from_slice(from.defs(inst));
    for def in &mut defs {
        let original = *def;
        *def = f.new_value(source.unwrap_or(f).ty(original));
        if source.is_none() {
            f.share_name(original, *def);
        }
    }
    let copy = f.new_inst(op, &defs, &args, loc);
    f.set_flags(copy, flags);
    f.set_targets(copy, &targets);
    f.place(copy, position);
    copy
}

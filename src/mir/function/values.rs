//! A function's values: their types, definitions, aliases and names.

use super::{Function, ValueData, ValueDef};
use crate::ids::table;
use crate::mir::{Block, Const, Inst, InstSet, Reg, Value};

impl<I: InstSet> Function<I> {
    /// One more than the highest value id, for sizing side tables.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// Every value that was ever made, whether or not it is still used.
    pub(crate) fn values(&self) -> impl Iterator<Item = Value> + use<I> {
        self.values.keys()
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

    #[inline]
    pub(crate) fn constant(&mut self, ty: I::Type, constant: Const) -> Value {
        match constant {
            Const::Bits(bits) => self.number(ty, bits),
            _ => self.other_constant(ty, constant),
        }
    }

    fn number(&mut self, ty: I::Type, bits: u64) -> Value {
        *self.numbers.entry((ty, bits)).or_insert_with(|| {
            self.constants.push(Const::Bits(bits));
            self.values.push(ValueData { ty, def: ValueDef::Const(self.constants.len() as u32 - 1) })
        })
    }

    fn other_constant(&mut self, ty: I::Type, constant: Const) -> Value {
        *self.other_constants.entry((ty, constant)).or_insert_with_key(|(_, constant)| {
            self.constants.push(constant.clone());
            self.values.push(ValueData { ty, def: ValueDef::Const(self.constants.len() as u32 - 1) })
        })
    }

    /// Every constant that was ever made for this function, whether or not it is still used.
    pub(crate) fn constants(&self) -> &[Const] {
        &self.constants
    }

    /// Whether an operand may be an address. Few kernels have one, so this spares a search.
    pub(crate) fn may_name_symbols(&self) -> bool {
        self.constants.iter().any(|constant| matches!(constant, Const::Address { .. }))
    }

    pub(crate) fn undef(&mut self, ty: I::Type) -> Value {
        self.constant(ty, Const::Undef)
    }

    /// The value that stands for a physical register, which always has the same type.
    #[inline]
    pub(crate) fn reg(&mut self, ty: I::Type, reg: Reg) -> Value {
        let known = self.reg_values.get(usize::from(reg.0)).and_then(|value| value.expand());
        known.unwrap_or_else(|| self.add_reg(ty, reg))
    }

    /// Replaces the operands of `inst` for which `choose` has a register, whose type is `ty`.
    #[inline]
    pub(crate) fn assign_args(
        &mut self,
        inst: Inst,
        ty: I::Type,
        mut choose: impl FnMut(Value) -> Option<Reg>,
    ) {
        for at in self.insts[inst].operands.args() {
            if let Some(reg) = choose(self.operand_pool[at]) {
                self.operand_pool[at] = self.reg(ty, reg);
            }
        }
    }

    #[cold]
    fn add_reg(&mut self, ty: I::Type, reg: Reg) -> Value {
        let index = usize::from(reg.0);
        if self.reg_values.len() <= index {
            self.reg_values.resize((index + 1).next_multiple_of(128), None.into());
        }

        let value = self.values.push(ValueData { ty, def: ValueDef::Reg(reg) });
        self.reg_values[index] = value.into();
        value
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

    pub(crate) fn is_const(&self, value: Value) -> bool {
        matches!(self.value_def(value), ValueDef::Const(_))
    }

    /// The bits of a scalar constant.
    pub(crate) fn as_bits(&self, value: Value) -> Option<u64> {
        if let Some(&Const::Bits(bits)) = self.as_const(value) { Some(bits) } else { None }
    }

    pub(crate) fn as_reg(&self, value: Value) -> Option<Reg> {
        if let ValueDef::Reg(reg) = self.value_def(value) { Some(reg) } else { None }
    }

    pub(crate) fn is_undef(&self, value: Value) -> bool {
        matches!(self.as_const(value), Some(Const::Undef))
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
    #[inline]
    pub(crate) fn resolve_args(&mut self, inst: Inst) {
        let is_alias = |&arg: &Value| matches!(self.values[arg].def, ValueDef::Alias(_));
        if self.has_aliases && self.args(inst).iter().any(is_alias) {
            self.follow_aliases(inst);
        }
    }

    #[inline(never)]
    fn follow_aliases(&mut self, inst: Inst) {
        self.insts[inst].is_settled = false;
        for arg in &mut self.operand_pool[self.insts[inst].operands.args()] {
            let ValueDef::Alias(_) = self.values[*arg].def else { continue };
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

    /// Resolves the operands of all that is in a block. Costs nothing if no value was replaced since the last call.
    pub(crate) fn resolve_aliases(&mut self) {
        if self.has_aliases {
            for inst in self.insts.ids() {
                if self.is_placed(inst) {
                    self.resolve_args(inst);
                }
            }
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

    /// Makes room for the names of so many values.
    pub(crate) fn reserve_names(&mut self, values: usize) {
        if self.value_names.is_empty() {
            self.value_names = table(values);
            self.names.reserve(8 * values);
        }
    }
}

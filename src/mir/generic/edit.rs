//! Edits of generic instructions that know which promises survive them.

use super::{Access, Op};
use crate::mir::{Function, Inst};

impl Function {
    /// Exchanges the first two operands, if an opcode then gives the same.
    pub(crate) fn commute(&mut self, inst: Inst) {
        let Some(swapped) = self.op(inst).with_operands_swapped() else { return };
        let flags = self.flags(inst);
        self.set_op(inst, swapped);
        self.args_mut(inst).swap(0, 1);
        self.set_flags(inst, flags);
    }

    /// Gives the results of `kept` to the users of an equal instruction, and removes that. What only one of them
    /// promises about the result goes.
    pub(crate) fn merge(&mut self, kept: Inst, removed: Inst) {
        self.set_flags(kept, self.flags(kept) & self.flags(removed));
        for index in 0..self.defs(removed).len() {
            self.replace_value(self.defs(removed)[index], self.defs(kept)[index]);
        }
        self.remove_inst(removed);
    }

    /// For an instruction that is to run also where only an equal `other` did: it assumes no more than that.
    pub(crate) fn assume_as_little_as(&mut self, inst: Inst, other: Inst) {
        if let (Op::Load(own), Op::Load(theirs)) = (self.op(inst), self.op(other)) {
            let flags = self.flags(inst);
            self.set_op(inst, Op::Load(Access { align: own.align.min(theirs.align), ..own }));
            self.set_flags(inst, flags);
        }
    }
}

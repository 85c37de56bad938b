//! The content of instructions.
//!
//! Flags such as `nsw` are promises about an opcode and its operands. Whatever changes either takes them away,
//! unless the caller asks to keep them through [`Function::equal_args_mut`], or sets them again.

use cranelift_entity::EntityList;

use super::{Function, InstData, ValueDef};
use crate::mir::{Block, Flags, Flow, Inst, InstSet, Loc, Value};

impl<I: InstSet> Function<I> {
    /// One more than the highest instruction id, for sizing side tables.
    pub(crate) fn inst_count(&self) -> usize {
        self.insts.len()
    }

    /// An instruction that is in no block yet. It becomes the definition of `defs`.
    #[inline(always)]
    pub(crate) fn new_inst(&mut self, op: I::Op, defs: &[Value], args: &[Value], loc: Loc) -> Inst {
        let (flow, operands) = (I::flow(op), self.operand_pool.add(defs, args));
        let (flags, block, targets) = (Flags::empty(), None.into(), EntityList::new());
        let inst =
            self.insts.push(InstData { op, flow, flags, is_settled: false, loc, block, operands, targets });
        self.claim(inst, defs);
        if I::is_notable(op) {
            self.notable.push(inst);
        }
        inst
    }

    #[inline]
    fn claim(&mut self, inst: Inst, defs: &[Value]) {
        for &def in defs {
            let def = &mut self.values[def].def;
            if !matches!(def, ValueDef::Reg(_)) {
                *def = ValueDef::Inst(inst);
            }
        }
    }

    /// Gives `inst` new results and operands.
    pub(crate) fn set_operands(&mut self, inst: Inst, defs: &[Value], args: &[Value]) {
        self.claim(inst, defs);
        self.insts[inst].operands = self.operand_pool.add(defs, args);
        self.drop_promises(inst);
    }

    /// Makes `inst` compute its results in another way.
    pub(crate) fn rewrite(&mut self, inst: Inst, op: I::Op, args: &[Value]) {
        self.set_op(inst, op);
        self.operand_pool.set_args(&mut self.insts[inst].operands, args);
    }

    pub(crate) fn op(&self, inst: Inst) -> I::Op {
        self.insts[inst].op
    }

    pub(crate) fn set_op(&mut self, inst: Inst, op: I::Op) {
        self.touch_edges(inst);
        if I::is_notable(op) && !I::is_notable(self.op(inst)) {
            self.notable.push(inst);
        }
        (self.insts[inst].op, self.insts[inst].flow) = (op, I::flow(op));
        self.touch_edges(inst);
        self.drop_promises(inst);
    }

    pub(crate) fn flow(&self, inst: Inst) -> Flow {
        self.insts[inst].flow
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

    /// Also for an instruction whose operand stays, but is about to get other bits.
    pub(crate) fn drop_promises(&mut self, inst: Inst) {
        self.insts[inst].flags -= I::PROMISES;
        self.insts[inst].is_settled = false;
    }

    /// Notes that the peepholes have seen `inst`. That holds until its opcode or an operand changes.
    pub(crate) fn settle(&mut self, inst: Inst) {
        self.insts[inst].is_settled = true;
    }

    pub(crate) fn is_settled(&self, inst: Inst) -> bool {
        self.insts[inst].is_settled
    }

    pub(crate) fn loc(&self, inst: Inst) -> Loc {
        self.insts[inst].loc
    }

    pub(crate) fn set_loc(&mut self, inst: Inst, loc: Loc) {
        self.insts[inst].loc = loc;
    }

    pub(crate) fn defs(&self, inst: Inst) -> &[Value] {
        &self.operand_pool[self.insts[inst].operands.defs()]
    }

    /// For replacing results with physical registers.
    pub(crate) fn defs_mut(&mut self, inst: Inst) -> &mut [Value] {
        &mut self.operand_pool[self.insts[inst].operands.defs()]
    }

    /// The first result of an instruction that has one.
    pub(crate) fn result(&self, inst: Inst) -> Value {
        self.defs(inst)[0]
    }

    pub(crate) fn args(&self, inst: Inst) -> &[Value] {
        &self.operand_pool[self.insts[inst].operands.args()]
    }

    /// The results, and then the arguments.
    pub(crate) fn operands(&self, inst: Inst) -> &[Value] {
        &self.operand_pool[self.insts[inst].operands.all()]
    }

    /// The first `N` operands, copied out: `let [a, b] = f.first_args(add)`.
    pub(crate) fn first_args<const N: usize>(&self, inst: Inst) -> [Value; N] {
        *self.args(inst).first_chunk().expect("the opcode fixes the number of operands")
    }

    pub(crate) fn args_mut(&mut self, inst: Inst) -> &mut [Value] {
        self.drop_promises(inst);
        self.equal_args_mut(inst)
    }

    /// For replacing operands with values that equal them, of which all promises hold too.
    pub(crate) fn equal_args_mut(&mut self, inst: Inst) -> &mut [Value] {
        self.insts[inst].is_settled = false;
        &mut self.operand_pool[self.insts[inst].operands.args()]
    }

    /// The blocks that an instruction names: a terminator's destinations or a phi's predecessors.
    pub(crate) fn targets(&self, inst: Inst) -> &[Block] {
        self.insts[inst].targets.as_slice(&self.target_pool)
    }

    pub(crate) fn targets_mut(&mut self, inst: Inst) -> &mut [Block] {
        self.touch_edges(inst);
        self.insts[inst].targets.as_mut_slice(&mut self.target_pool)
    }

    pub(crate) fn set_targets(&mut self, inst: Inst, targets: &[Block]) {
        self.touch_edges(inst);
        self.insts[inst].targets.clear(&mut self.target_pool);
        self.insts[inst].targets = EntityList::from_slice(targets, &mut self.target_pool);
    }

    pub(crate) fn add_phi_input(&mut self, phi: Inst, pred: Block, value: Value) {
        self.operand_pool.push_arg(&mut self.insts[phi].operands, value);
        self.insts[phi].targets.push(pred, &mut self.target_pool);
    }

    /// Removes and returns what `phi` takes from `pred`.
    pub(crate) fn remove_phi_input(&mut self, phi: Inst, pred: Block) -> Option<Value> {
        let index = self.targets(phi).iter().position(|&block| block == pred)?;
        let value = self.args(phi)[index];
        let data = &mut self.insts[phi];
        self.operand_pool.remove_arg(&mut data.operands, index);
        data.is_settled = false;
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

//! Proves an allocation right, knowing nothing of how it was found.
//!
//! It runs the allocated code symbolically, one bank at a time on that bank's graph, and tracks which
//! value of the original code each register and slot holds. A move passes a value on, an original
//! instruction puts its results in their registers, and where paths meet, a cell keeps its value only
//! if they agree. Every original instruction must find its own operands in the registers that it reads.
//! Knowledge only shrinks from round to round, so the rounds end, and a failure in any is a real one.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::edits::{Cell, Edits};
use crate::amdgpu::calls::is_preserved;
use crate::amdgpu::isa::Reg;
use crate::amdgpu::machine::{Bank, Function, Op};
use crate::mir::{Block, Fault, Inst, Value};

type State = FxHashMap<Cell, Value>;

/// `allocated` is `original` with registers for values, the `edits` inserted and no phis.
pub(super) fn check(
    original: &Function,
    allocated: &Function,
    bank: Bank,
    edits: &Edits,
) -> Result<(), Fault> {
    let checker = Checker { original, allocated, bank, edits };
    let graph = allocated.graph_of(bank);
    let mut starts = SecondaryMap::<Block, Option<State>>::new();
    starts[allocated.entry()] = Some(State::default());
    let mut stale = SecondaryMap::<Block, bool>::with_default(true);
    while allocated.blocks().any(|block| stale[block]) {
        for block in allocated.blocks() {
            let is_stale = std::mem::take(&mut stale[block]);
            let Some(mut state) = starts[block].as_ref().filter(|_| is_stale).cloned() else { continue };
            allocated.insts(block).try_for_each(|inst| checker.step(inst, &mut state))?;
            // A block on a back edge stands for its latch.
            let pred = if original.has_block(block) { block } else { graph.preds(block)[0] };
            for &succ in graph.succs(block) {
                let arriving = checker.pass_phis(pred, succ, &state)?;
                let known = starts[succ].get_or_insert_with(|| arriving.clone());
                let count = known.len();
                known.retain(|cell, value| arriving.get(cell) == Some(value));
                stale[succ] |= known.len() < count;
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    original: &'a Function,
    allocated: &'a Function,
    bank: Bank,
    edits: &'a Edits,
}

impl Checker<'_> {
    /// A copy of a constant is the same thing as that constant.
    fn identity(&self, value: Value) -> Value {
        self.original.moved_constant(value).unwrap_or(value)
    }

    fn cell(&self, value: Value) -> Option<Cell> {
        self.allocated
            .as_physical(value)
            .filter(|&reg| Bank::of(reg).main() == self.bank.main())
            .map(Cell::Register)
    }

    fn expect(&self, state: &State, cell: Option<Cell>, value: Value, user: Inst) -> Result<(), Fault> {
        if cell.and_then(|cell| state.get(&cell)) == Some(&self.identity(value)) {
            return Ok(());
        }
        let message = format!("the register allocator lost {value}: {user} does not find it in {cell:?}");
        Err(Fault::internal(message, self.original.loc(user)))
    }

    fn step(&self, inst: Inst, state: &mut State) -> Result<(), Fault> {
        let (original, allocated) = (self.original, self.allocated);
        if inst.index() >= original.inst_count() {
            self.step_move(inst, state);
            return Ok(());
        }
        let is_ours = |value: Value| original.def_inst(value).is_some() && original.ty(value) == self.bank;
        for (&value, &reg) in original.args(inst).iter().zip(allocated.args(inst)) {
            if is_ours(value) {
                self.expect(state, self.cell(reg), value, inst)?;
            }
        }
        if let Op::Call(_) = original.op(inst) {
            state.retain(|cell, _| !matches!(*cell, Cell::Register(reg) if !is_preserved(reg)));
        }
        for (&value, &reg) in original.defs(inst).iter().zip(allocated.defs(inst)) {
            state.extend(self.cell(reg).map(|cell| (cell, self.identity(value))));
        }
        Ok(())
    }

    fn step_move(&self, inst: Inst, state: &mut State) {
        let f = self.allocated;
        let (to, source) = match (f.op(inst), f.defs(inst), f.args(inst)) {
            (Op::Reload(slot), &[def], _) => (self.cell(def), state.get(&Cell::Slot(slot)).copied()),
            (Op::Spill(slot), _, &[arg]) => {
                (self.cell(arg).and(Some(Cell::Slot(slot))), self.read(inst, arg, state))
            }
            (_, &[def], &[arg]) => (self.cell(def), self.read(inst, arg, state)),
            _ => return,
        };
        match (to, source) {
            (Some(to), Some(value)) => state.insert(to, value),
            (Some(to), None) => state.remove(&to),
            (None, _) => None,
        };
    }

    fn read(&self, inst: Inst, arg: Value, state: &State) -> Option<Value> {
        match self.allocated.as_physical(arg) {
            // Before `SI_IF`, exec is what that will return.
            Some(reg @ (Reg::EXEC_LO | Reg::EXEC_HI)) => {
                let branch = self.original.last_inst(self.allocated.block_of(inst))?;
                let saved = self.original.defs(branch).get(usize::from(reg == Reg::EXEC_HI));
                saved.copied().filter(|_| self.original.op(branch) == Op::If)
            }
            Some(reg) => state.get(&Cell::Register(reg)).copied(),
            None => Some(arg),
        }
    }

    /// What is known at the start of `succ`, coming from `pred`.
    fn pass_phis(&self, pred: Block, succ: Block, state: &State) -> Result<State, Fault> {
        let f = self.original;
        let mut arriving = state.clone();
        for phi in f
            .has_block(succ)
            .then(|| f.phis(succ))
            .into_iter()
            .flatten()
            .filter(|&phi| f.ty(f.result(phi)) == self.bank)
        {
            let result = f.result(phi);
            let home = self.edits.births[result].map(|location| self.edits.cell(self.bank, location));
            if let Some(input) = f.phi_input(phi, pred).filter(|&input| !f.is_undef(input)) {
                self.expect(state, home, input, phi)?;
            }
            arriving.extend(home.map(|home| (home, result)));
        }
        Ok(arriving)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::amdgpu::machine::Machine;
    use crate::mir::text;

    /// Checks a hand-made allocation of one scalar that only the `else` reads and one that `then` writes.
    fn verdict(kept: u16, temporary: u16) -> Result<(), Fault> {
        let source = "lanec-mir 1 amdgpu
            @k = function void ()
            body @k() wave32 {
            bb.entry:
              %kept: s = INPUT(s0)
              %saved: s = SI_IF %kept, bb.turn
            bb.then:
              %temporary: s = S_NOT_B32 s 1
            bb.turn:
              SI_ELSE %saved, bb.join
            bb.else:
              S_CMP_EQ_U32 %kept, s 0
            bb.join:
              S_ENDPGM
            }";
        let original = text::parse::<Machine>(source).unwrap().1.remove(0);
        let mut allocated = original.clone();
        for inst in original.all_insts() {
            let mut register = |value: Value| match original.value_name(value) {
                Some("kept") => allocated.physical(Reg::sgpr(kept)),
                Some("temporary") => allocated.physical(Reg::sgpr(temporary)),
                Some(_) => allocated.physical(Reg::sgpr(9)),
                None => value,
            };
            let [defs, args] = [original.defs(inst), original.args(inst)]
                .map(|values| values.iter().map(|&value| register(value)).collect::<Vec<_>>());
            allocated.set_operands(inst, &defs, &args);
        }
        check(&original, &allocated, Bank::Scalar, &Edits::default())
    }

    #[test]
    fn a_scalar_for_the_else_must_survive_the_then() {
        assert_eq!(verdict(0, 1), Ok(()));
        assert_eq!(verdict(0, 0).unwrap_err().kind(), crate::mir::FaultKind::Internal);
    }
}

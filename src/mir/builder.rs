//! A cursor that inserts instructions. Each instruction set adds its own shorthands to it.

use super::{Block, Flags, Function, Generic, Inst, InstSet, Loc, Value};

/// A gap between instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Before(Inst),
    End(Block),
}

impl<I: InstSet> Function<I> {
    pub(crate) fn start_of(&self, block: Block) -> Position {
        self.first_inst(block).map_or(Position::End(block), Position::Before)
    }

    pub(crate) fn after(&self, inst: Inst) -> Position {
        self.next_inst(inst).map_or(Position::End(self.block_of(inst)), Position::Before)
    }

    pub(crate) fn after_phis(&self, block: Block) -> Position {
        self.insts(block).find(|&inst| !self.is_phi(inst)).map_or(Position::End(block), Position::Before)
    }

    pub(crate) fn before_terminators(&self, block: Block) -> Position {
        self.first_terminator(block).map_or(Position::End(block), Position::Before)
    }
}

/// Inserts instructions at one position, in the order of the calls.
pub(crate) struct Builder<'f, I: InstSet = Generic> {
    pub(crate) f: &'f mut Function<I>,
    pub(crate) position: Position,
    /// The location that new instructions get.
    pub(crate) loc: Loc,
    /// The flags that new instructions get.
    pub(crate) flags: Flags,
}

impl<'f, I: InstSet> Builder<'f, I> {
    pub(crate) fn new(f: &'f mut Function<I>, position: Position, loc: Loc) -> Self {
        Self { f, position, loc, flags: Flags::empty() }
    }

    /// A builder for code that stands before `inst` and takes its location.
    pub(crate) fn before(f: &'f mut Function<I>, inst: Inst) -> Self {
        let loc = f.loc(inst);
        Self::new(f, Position::Before(inst), loc)
    }

    /// A builder at the same position whose instructions get `flags`.
    pub(crate) fn with(&mut self, flags: Flags) -> Builder<'_, I> {
        Builder { f: self.f, position: self.position, loc: self.loc, flags }
    }

    pub(crate) fn block(&self) -> Block {
        match self.position {
            Position::Before(inst) => self.f.block_of(inst),
            Position::End(block) => block,
        }
    }

    /// Inserts an instruction that defines `defs`.
    #[inline(never)]
    pub(crate) fn inst(&mut self, op: I::Op, defs: &[Value], args: &[Value]) -> Inst {
        let inst = self.f.new_inst(op, defs, args, self.loc);
        self.f.set_flags(inst, self.flags);
        self.f.place_new(inst, self.position);
        inst
    }

    /// Inserts an instruction with one result, and returns the result.
    pub(crate) fn value(&mut self, op: I::Op, ty: I::Type, args: &[Value]) -> Value {
        let result = self.f.new_value(ty);
        self.inst(op, &[result], args);
        result
    }

    /// Inserts an instruction that names blocks and has no result.
    pub(crate) fn branch(&mut self, op: I::Op, args: &[Value], targets: &[Block]) -> Inst {
        let inst = self.inst(op, &[], args);
        self.f.set_targets(inst, targets);
        inst
    }

    pub(crate) fn jump(&mut self, target: Block) -> Inst {
        self.branch(I::JUMP, &[], &[target])
    }

    /// Inserts a phi. More inputs can follow through [`Function::add_phi_input`].
    pub(crate) fn phi(&mut self, ty: I::Type, inputs: &[(Block, Value)]) -> Value {
        let result = self.f.new_value(ty);
        let phi = self.inst(I::PHI, &[result], &[]);
        for &(pred, value) in inputs {
            self.f.add_phi_input(phi, pred, value);
        }
        result
    }
}

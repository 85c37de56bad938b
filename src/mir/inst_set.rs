//! What the container needs to know about an instruction set.

use std::fmt::Debug;
use std::hash::Hash;

use super::{Cfg, Flags, Function, Inst, RegSet, Value};

/// What an instruction does to control flow.
///
/// A block is its phis, then plain instructions, then a run of terminators. Its successors are
/// the blocks that those terminators name and, unless the last is [`Flow::Final`], the next block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Flow {
    /// A phi: operand `i` arrives from block `i`. Each predecessor is named once.
    Phi,
    Plain,
    /// A terminator that may let control pass on, such as a conditional branch.
    Conditional,
    /// A terminator that never does, such as a jump or a return.
    Final,
}

/// A set of opcodes and the types of the values they compute.
pub(crate) trait InstSet: Clone + Debug + Sized {
    /// An opcode together with its immediate fields.
    type Op: Copy + Eq + Hash + Debug;
    type Type: Copy + Eq + Hash + Debug;
    /// Facts about a whole function.
    type Info: Clone + Debug + Default;

    const PHI: Self::Op;
    /// The unconditional branch.
    const JUMP: Self::Op;
    /// Whether a block may run into the next one without a jump.
    const FALLS_THROUGH: bool;
    /// The flags that an edit takes away.
    const PROMISES: Flags = Flags::empty();

    fn flow(op: Self::Op) -> Flow;

    /// Whether a function lists the instructions with this opcode, for [`Function::find_notable`].
    fn is_notable(op: Self::Op) -> bool;

    /// Turns sets of physical registers that are live after `inst` into those live before it.
    fn step_back<const N: usize>(_f: &Function<Self>, _inst: Inst, _sets: &mut [RegSet; N]) {}

    /// A second graph over the same blocks, for sets in which some values travel along other
    /// edges than control does.
    fn logical_cfg(_f: &Function<Self>) -> Option<Cfg> {
        None
    }

    /// Whether the phis and the dominance of `value` follow [`Self::logical_cfg`].
    fn is_logical(_f: &Function<Self>, _value: Value) -> bool {
        false
    }
}

//! Questions about edges, and edits of them, that several passes need.

use smallvec::SmallVec;

use crate::mir::{Block, Builder, Const, Function, Inst, Op, Position, Value};

/// Whether control only follows branches and switches. The edges of exceptions and of computed
/// jumps cannot be redirected or copied freely, so most passes leave such functions' graphs alone.
pub(super) fn are_plain(f: &Function) -> bool {
    let is_plain = |last| matches!(f.op(last), Op::Br | Op::Switch | Op::Ret | Op::Unreachable);
    f.blocks().all(|block| f.last_inst(block).is_some_and(is_plain))
        && !f.constants().iter().any(|constant| matches!(constant, Const::BlockAddress(_)))
}

pub(super) fn has_loops(f: &Function) -> bool {
    f.cfg().loops().loops().next().is_some()
}

/// The branch or switch that chooses where `block` leads, and the value that it tests.
pub(super) fn choice(f: &Function, block: Block) -> Option<(Inst, Value)> {
    let first = f.first_terminator(block).filter(|&first| matches!(f.op(first), Op::BrCond | Op::Switch))?;
    Some((first, f.args(first)[0]))
}

/// Where the [`choice`] of `block` leads if it tests `value`, which must be a constant to tell.
pub(super) fn destination_for(f: &Function, block: Block, value: Value) -> Option<Block> {
    if !matches!(f.as_const(value)?, Const::Bits(_) | Const::Composite(_) | Const::Undef) {
        return None;
    }
    if let Some(branch) = f.branch(block) {
        return Some(if f.as_bits(value) == Some(1) { branch.if_true } else { branch.if_false });
    }
    let (switch, _) = choice(f, block)?;
    let case = f.args(switch)[1..].iter().position(|&case| case == value);
    Some(f.targets(switch)[case.map_or(0, |case| case + 1)])
}

/// Where a block that tests a constant leads.
pub(super) fn constant_destination(f: &Function, block: Block) -> Option<Block> {
    destination_for(f, block, choice(f, block)?.1)
}

/// Removes the terminators of `block`, and returns a builder for new ones. Phis are left alone.
pub(super) fn reopen(f: &mut Function, block: Block) -> Builder<'_> {
    let loc = f.last_loc(block);
    f.terminators(block).collect::<SmallVec<[Inst; 2]>>().into_iter().for_each(|inst| f.remove_inst(inst));
    Builder::new(f, Position::End(block), loc)
}

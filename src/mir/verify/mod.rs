//! The verifier.
//!
//! [`verify`] checks what holds in every instruction set: the shape of blocks, phis against
//! predecessors, and SSA form. [`verify_generic`] adds the type rule of each generic opcode. The
//! reader runs it on every input, so its messages are for people who wrote LLVM IR.

mod ssa;
mod types;

use super::{Block, Context, Fault, Flow, Function, Inst, InstSet, Loc};

/// Checks the structure of a function. Unreachable code is legal, and exempt from dominance.
pub(crate) fn verify<I: InstSet>(f: &Function<I>) -> Result<(), Fault> {
    if f.blocks().next().is_none() {
        return Err(Fault::invalid("a function body needs at least one block", Loc::default()));
    }
    f.blocks().try_for_each(|block| check_shape(f, block))?;
    if f.known_cfg.get().is_some_and(|known| !known.agrees_with(&f.fresh_cfg())) {
        return Err(Fault::internal("the graph or its dominator tree is stale", Loc::default()));
    }
    ssa::check(f)
}

/// Checks the structure and the types of a generic function.
pub(crate) fn verify_generic(cx: &Context, f: &Function) -> Result<(), Fault> {
    verify(f)?;
    types::check(cx, f)
}

/// Phis, then plain instructions, then terminators that lead to blocks of this function.
fn check_shape<I: InstSet>(f: &Function<I>, block: Block) -> Result<(), Fault> {
    let mut previous = Flow::Phi;
    for inst in f.insts(block) {
        let flow = f.flow(inst);
        match (previous, flow) {
            (Flow::Final, _) | (Flow::Conditional, Flow::Phi | Flow::Plain) => {
                return Err(Fault::invalid("this instruction follows its block's terminator", f.loc(inst)));
            }
            (Flow::Plain, Flow::Phi) => {
                return Err(Fault::invalid("phis must stand at the start of their block", f.loc(inst)));
            }
            _ => previous = flow,
        }
        check_targets(f, inst)?;
    }
    if previous != Flow::Final && !(I::FALLS_THROUGH && f.next_block(block).is_some()) {
        let message = format!("{} does not end in a terminator", describe_block(f, block));
        return Err(Fault::invalid(message, f.last_loc(block)));
    }
    Ok(())
}

fn check_targets<I: InstSet>(f: &Function<I>, inst: Inst) -> Result<(), Fault> {
    for &target in f.targets(inst) {
        if !f.has_block(target) {
            let message = format!("{} is not in this function", describe_block(f, target));
            return Err(Fault::invalid(message, f.loc(inst)));
        }
        if target == f.entry() && f.is_terminator(inst) {
            return Err(Fault::invalid("nothing may branch to the entry block", f.loc(inst)));
        }
    }
    Ok(())
}

fn describe_block<I: InstSet>(f: &Function<I>, block: Block) -> String {
    f.block_name(block).map_or_else(|| format!("block {block}"), |name| format!("block `%{name}`"))
}

//! Branches and loops in the middle of a block. New blocks follow the old one in the layout.

use crate::mir::generic::Branch;
use crate::mir::{Block, Builder, Function, Inst, Position, Value};

/// Ends the block at `b`, which goes on in a new one. Returns the two; the first has no terminator.
fn cut(b: &mut Builder) -> (Block, Block) {
    let Position::Before(next) = b.position else { unreachable!("expansions stand before an instruction") };
    let head = b.block();
    shorten(b.f, next);
    let tail = b.f.split_at(next);
    let jump = b.f.last_inst(head).expect("a split leaves a jump");
    b.f.remove_inst(jump);
    (head, tail)
}

/// A cut moves all that follows it. So that many cuts in one block take linear time, the first one
/// leaves the rest of a long block in short ones.
fn shorten(f: &mut Function, from: Inst) {
    const LONGEST: usize = 1024;
    let rest = std::iter::successors(Some(from), |&inst| f.next_inst(inst))
        .take_while(|&inst| !f.is_terminator(inst));
    let starts: Vec<Inst> = rest.step_by(LONGEST).skip(1).collect();
    starts.into_iter().rev().for_each(|start| _ = f.split_at(start));
}

/// Fills a new block that follows `prev` and leads to `next`. Returns what `fill` does, and the block
/// that it ends in, which has no terminator.
fn build_block<T>(
    b: &mut Builder,
    prev: Block,
    next: Block,
    fill: impl FnOnce(&mut Builder) -> T,
) -> (Block, Block, T) {
    let first = b.f.insert_block_after(prev);
    let end = at_end(b, first).jump(next);
    let result = fill(&mut Builder::before(b.f, end));
    let last = b.f.block_of(end);
    b.f.remove_inst(end);
    (first, last, result)
}

fn at_end<'b>(b: &'b mut Builder, block: Block) -> Builder<'b> {
    Builder::new(b.f, Position::End(block), b.loc)
}

/// `if condition { then() } else { otherwise }`
pub(crate) fn when<const N: usize>(
    b: &mut Builder,
    condition: Value,
    otherwise: [Value; N],
    then: impl FnOnce(&mut Builder) -> [Value; N],
) -> [Value; N] {
    let (head, join) = cut(b);
    let (first, last, results) = build_block(b, head, join, then);
    at_end(b, head).branch_on(Branch { condition, if_true: first, if_false: join });
    at_end(b, last).jump(join);
    std::array::from_fn(|at| b.phi(b.f.ty(results[at]), &[(head, otherwise[at]), (last, results[at])]))
}

/// `if condition { then() } else { otherwise() }`
#[cfg(feature = "amdgpu")]
pub(crate) fn either(
    b: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder) -> super::Results,
    otherwise: impl FnOnce(&mut Builder) -> super::Results,
) -> super::Results {
    let (head, join) = cut(b);
    let (if_true, then_end, firsts) = build_block(b, head, join, then);
    let (if_false, otherwise_end, seconds) = build_block(b, then_end, join, otherwise);
    at_end(b, head).branch_on(Branch { condition, if_true, if_false });
    at_end(b, then_end).jump(join);
    at_end(b, otherwise_end).jump(join);
    let merge = |(first, second)| b.phi(b.f.ty(first), &[(then_end, first), (otherwise_end, second)]);
    firsts.into_iter().zip(seconds).map(merge).collect()
}

/// A loop that runs at least once. `body` gives the next state and whether to go round again.
/// Returns the last state.
pub(crate) fn repeat<const N: usize>(
    b: &mut Builder,
    initial: [Value; N],
    body: impl FnOnce(&mut Builder, [Value; N]) -> ([Value; N], Value),
) -> [Value; N] {
    let (head, exit) = cut(b);
    let (header, latch, (state, (next, again))) = build_block(b, head, exit, |b| {
        let state = initial.map(|value| b.phi(b.f.ty(value), &[(head, value)]));
        (state, body(b, state))
    });
    at_end(b, head).jump(header);
    at_end(b, latch).branch_on(Branch { condition: again, if_true: header, if_false: exit });
    for (value, next) in state.into_iter().zip(next) {
        b.f.add_phi_input(b.f.def_inst(value).expect("a phi"), latch, next);
    }
    next
}

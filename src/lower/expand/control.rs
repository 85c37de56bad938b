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

fn at_end<'b>(b: &'b mut Builder, block: Block) -> Builder<'b> {
    Builder::new(b.f, Position::End(block), b.loc)
}

/// New blocks between the two parts of one that was cut. They are closed as an arm or as a loop.
pub(crate) struct Detour {
    head: Block,
    first: Block,
    tail: Block,
    /// Stands at the end of the new blocks while they are filled.
    end: Inst,
    resume: Position,
}

impl Detour {
    /// Moves `b` into the first new block.
    pub(crate) fn open(b: &mut Builder) -> Self {
        let (head, tail) = cut(b);
        let first = b.f.insert_block_after(head);
        let end = at_end(b, first).jump(tail);
        Self { head, first, tail, end, resume: std::mem::replace(&mut b.position, Position::Before(end)) }
    }

    /// Makes the new blocks run if `condition` holds. Returns their `results` then, and else `otherwise`.
    pub(crate) fn close_arm<const N: usize>(
        self,
        b: &mut Builder,
        condition: Value,
        otherwise: [Value; N],
        results: [Value; N],
    ) -> [Value; N] {
        let last = b.f.block_of(self.end);
        at_end(b, self.head).branch_on(Branch { condition, if_true: self.first, if_false: self.tail });
        b.position = self.resume;
        std::array::from_fn(|at| {
            b.phi(b.f.ty(results[at]), &[(self.head, otherwise[at]), (last, results[at])])
        })
    }

    /// The variables of a loop, which are the first thing to be built in it.
    pub(crate) fn state<const N: usize>(&self, b: &mut Builder, initial: [Value; N]) -> [Value; N] {
        initial.map(|value| b.phi(b.f.ty(value), &[(self.head, value)]))
    }

    /// Makes the new blocks run once, and then with `next` as their `state` while `again` holds.
    pub(crate) fn close_loop(self, b: &mut Builder, state: &[Value], next: &[Value], again: Value) {
        let latch = b.f.block_of(self.end);
        b.f.remove_inst(self.end);
        at_end(b, self.head).jump(self.first);
        at_end(b, latch).branch_on(Branch { condition: again, if_true: self.first, if_false: self.tail });
        for (&value, &next) in state.iter().zip(next) {
            b.f.add_phi_input(b.f.def_inst(value).expect("a phi"), latch, next);
        }
        b.position = self.resume;
    }
}

/// `if condition { then() } else { otherwise }`
pub(crate) fn when<const N: usize>(
    b: &mut Builder,
    condition: Value,
    otherwise: [Value; N],
    then: impl FnOnce(&mut Builder) -> [Value; N],
) -> [Value; N] {
    let arm = Detour::open(b);
    let results = then(b);
    arm.close_arm(b, condition, otherwise, results)
}

/// `if condition { then() } else { otherwise() }`
#[cfg(feature = "amdgpu")]
pub(crate) fn either(
    b: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder) -> super::Results,
    otherwise: impl FnOnce(&mut Builder) -> super::Results,
) -> super::Results {
    let Detour { head, first: if_true, tail, end, resume } = Detour::open(b);
    let firsts = then(b);
    let then_end = b.f.block_of(end);
    let if_false = b.f.insert_block_after(then_end);
    let end = at_end(b, if_false).jump(tail);
    b.position = Position::Before(end);
    let seconds = otherwise(b);
    let otherwise_end = b.f.block_of(end);
    at_end(b, head).branch_on(Branch { condition, if_true, if_false });
    b.position = resume;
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
    let detour = Detour::open(b);
    let state = detour.state(b, initial);
    let (next, again) = body(b, state);
    detour.close_loop(b, &state, &next, again);
    next
}

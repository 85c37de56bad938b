//! Makes descriptors and the targets of indirect calls uniform, as the hardware needs them.
//!
//! Needs: a structured function. Guarantees: the same, with no divergent descriptor. A call that had one
//! runs in a loop, each time for the lanes that agree with the first that is left.
//!
//! ```text
//!                            loop:   %first = readfirstlane %descriptor
//!                                    %agrees = %first == %descriptor
//! %x = call f(%descriptor) →         if %agrees { %x = call f(%first) }
//!                                    br %agrees, exit, loop
//! ```

use smallvec::SmallVec;

use super::buffers::{from_dwords, to_dwords};
use super::platform::READ_FIRST_LANE;
use super::select::{self, divergence, uniform_operands};
use crate::lower::structure::Structure;
use crate::mir::generic::{Branch, IntCond};
use crate::mir::{Builder, Context, Divergence, Fault, Function, Inst, Op, Position, Users, Value, ValueDef};

pub(crate) fn run(cx: &Context, f: &mut Function) -> Result<(), Fault> {
    let is_doubtful =
        |inst| !uniform_operands(f, inst).iter().all(|&index| is_plainly_uniform(cx, f, f.args(inst)[index]));
    let calls = f.find_notable(is_doubtful);
    if calls.is_empty() {
        return Ok(());
    }
    let uniformity = select::uniformity(cx, f, &Structure::of(f)?, &Users::new(f));
    // From the end, so that each split moves only what the last one left behind.
    for call in calls.into_iter().rev() {
        let mut operands = uniform_operands(f, call);
        operands.retain(|index| uniformity.is_divergent(f.args(call)[*index]));
        if !operands.is_empty() {
            wrap(cx, f, call, &operands);
        }
    }
    f.resolve_aliases();
    Ok(())
}

/// Most descriptors are a few steps away from a kernel's parameters, which spares the whole analysis.
fn is_plainly_uniform(cx: &Context, f: &Function, value: Value) -> bool {
    const MOST_STEPS: usize = 32;
    let mut pending = SmallVec::<[Value; 16]>::from_slice(&[value]);
    for _ in 0..MOST_STEPS {
        match pending.pop().map(|value| f.value_def(value)) {
            None => return true,
            Some(ValueDef::Const(_)) => {}
            Some(ValueDef::Param(_)) if cx.is_kernel(f.symbol) => {}
            Some(ValueDef::Inst(inst)) if !f.is_phi(inst) && divergence(f, inst) != Divergence::Divergent => {
                pending.extend_from_slice(f.args(inst));
            }
            Some(_) => break,
        }
    }
    false
}

fn wrap(cx: &Context, f: &mut Function, call: Inst, operands: &[usize]) {
    let exit = f.split_at(f.next_inst(call).expect("a terminator follows"));
    let latch = f.split_at(f.next_inst(call).expect("splitting leaves a jump"));
    let (body, loc) = (f.split_at(call), f.loc(call));
    let jump = f.prev_block(body).and_then(|before| f.last_inst(before)).expect("splitting leaves a jump");
    let header = f.split_at(jump);

    let mut b = Builder::before(f, jump);
    let mut agrees = b.f.bool(true);
    for &index in operands {
        let descriptor = b.f.args(call)[index];
        let ty = b.f.ty(descriptor);
        let own = to_dwords(cx, &mut b, descriptor);
        let dwords = b.f.ty(own);
        let mut firsts = SmallVec::<[Value; 8]>::new();
        for lane in 0..dwords.lanes() {
            let word = b.extract_lane(own, lane);
            let first = b.unary(READ_FIRST_LANE, word);
            let is_same = b.icmp(IntCond::Eq, first, word);
            agrees = b.binary(Op::And, agrees, is_same);
            firsts.push(first);
        }
        let first = b.value(Op::BuildVector, dwords, &firsts);
        b.f.equal_args_mut(call)[index] = from_dwords(cx, &mut b, ty, first);
    }
    for (block, if_true, if_false) in [(header, body, latch), (latch, exit, header)] {
        f.remove_inst(f.last_inst(block).expect("splitting leaves a jump"));
        Builder::new(f, Position::End(block), loc).branch_on(Branch { condition: agrees, if_true, if_false });
    }

    let &[old] = f.defs(call) else { return };
    let (ty, args) = (f.ty(old), f.args(call).to_vec());
    let (result, undefined) = (f.new_value(ty), f.undef(ty));
    f.set_operands(call, &[result], &args);
    let joined = Builder::new(f, f.start_of(latch), loc).phi(ty, &[(body, result), (header, undefined)]);
    let leaving = Builder::new(f, f.start_of(exit), loc).phi(ty, &[(latch, joined)]);
    f.replace_value(old, leaving);
}

//! Puts several rounds of a loop into one, so that their loads wait together.
//!
//! It takes loops of one block whose count is constant, and a multiple of the rounds that are joined.
//!
//! ```text
//!   loop: %i = phi 0, %next                    loop: %i = phi 0, %next
//!         load (ptradd %p, %i)                       load (ptradd %p, %i)
//!         %next = add %i, 1             =>           load (ptradd %p, (add %i, 1))
//!         br (%next < 512), %loop, %exit             %next = add %i, 2
//!                                                    br (%next < 512), %loop, %exit
//! ```

use crate::mir::generic::IntCond;
use crate::mir::{Block, Context, Flags, Function, Inst, Op, Position, Value};
use crate::opt::copy::Copier;
use crate::opt::duplicate::may_copy;
use crate::opt::{cost, edges};

/// What the joined rounds may cost, unless the input asks for them.
const BUDGET: u32 = 128;
const BUDGET_ON_REQUEST: u32 = 4000;

pub(in crate::opt) fn run(cx: &Context, f: &mut Function) -> bool {
    let plan: Vec<(Block, u32)> =
        f.blocks().filter_map(|block| Some((block, rounds_to_join(cx, f, block)?))).collect();
    if plan.is_empty() || !edges::are_plain(f) {
        return false;
    }
    plan.into_iter().for_each(|(block, rounds)| join_rounds(f, block, rounds));
    f.resolve_aliases();
    true
}

fn rounds_to_join(cx: &Context, f: &Function, block: Block) -> Option<u32> {
    let trips = trips(f, block)?;
    let wishes: Flags = f.terminators(block).map(|branch| f.flags(branch)).collect();
    let asked =
        [(Flags::UNROLL_BY_2, 2), (Flags::UNROLL_BY_4, 4)].into_iter().filter(|it| wishes.contains(it.0));
    let loads = f.insts(block).any(|inst| matches!(f.op(inst), Op::Load(_)));
    let (most, budget) = match asked.map(|it| it.1).product() {
        _ if wishes.contains(Flags::NO_UNROLL) || !f.insts(block).all(|inst| may_copy(cx, f, inst)) => {
            return None;
        }
        1 if loads && !cx.platform.has_driver => (8, BUDGET),
        asked => (asked, BUDGET_ON_REQUEST),
    };
    let cost = f.insts(block).map(|inst| cost::of(cx, f, inst)).fold(0, u32::saturating_add);
    [8, 4, 2].into_iter().find(|&rounds| rounds <= most && trips % rounds == 0 && cost <= budget / rounds)
}

/// How often `block` runs, if it is a loop that counts up from a constant to a constant.
fn trips(f: &Function, block: Block) -> Option<u32> {
    let branch = f.branch(block).filter(|it| (it.if_true == block) != (it.if_false == block))?;
    let (Op::ICmp(cond), &[next, limit]) = f.def_op(branch.condition)? else { return None };
    let (Op::Add, &[counter, step]) = f.def_op(next)? else { return None };
    let phi = f
        .def_inst(counter)
        .filter(|&phi| f.is_phi(phi) && f.block_of(phi) == block && f.args(phi).len() == 2)?;
    let (_, start) =
        f.phi_inputs(phi).find(|&(pred, _)| pred != block && f.phi_input(phi, block) == Some(next))?;
    let small = |value| u32::try_from(f.as_signed(value)?).ok();
    let (distance, step) = (small(limit)?.checked_sub(small(start)?)?, small(step).filter(|&step| step > 0)?);
    let repeats_while = if branch.if_true == block { cond } else { cond.inverted() };
    // The counter then ends at the limit, and so cannot wrap.
    let is_exact = distance > 0 && distance % step == 0;
    (is_exact && matches!(repeats_while, IntCond::Ne | IntCond::Ult | IntCond::Slt))
        .then_some(distance / step)
}

/// The copies come first, so that code after the loop still reads the last round's values.
fn join_rounds(f: &mut Function, block: Block, rounds: u32) {
    let body: Vec<Inst> = f.insts(block).filter(|&inst| !f.is_phi(inst) && !f.is_terminator(inst)).collect();
    let (mut copier, position) = (Copier::default(), Position::Before(body[0]));
    let mut variables = Vec::<(Value, Value)>::new();
    for phi in f.phis(block).collect::<Vec<Inst>>() {
        let (old, inputs) = (f.result(phi), f.args(phi).to_vec());
        let new = f.new_value(f.ty(old));
        f.set_operands(phi, &[new], &inputs);
        copier.map_value(old, new);
        variables.push((old, f.phi_input(phi, block).expect("a phi names each predecessor")));
    }
    for _ in 1..rounds {
        for &inst in &body {
            let copy = copier.copy(f, None, inst, position);
            copier.translate(f, copy);
        }
        let next: Vec<Value> = variables.iter().map(|&(_, next)| copier.value(next)).collect();
        variables.iter().zip(next).for_each(|(&(old, _), next)| copier.map_value(old, next));
    }
    variables.into_iter().for_each(|(old, _)| f.replace_value(old, copier.value(old)));
    f.terminators(block)
        .collect::<Vec<Inst>>()
        .into_iter()
        .for_each(|branch| f.set_flags(branch, Flags::NO_UNROLL));
}

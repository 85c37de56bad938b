//! Lets a load stay under way across branches, by putting off what reads it.
//!
//! The arithmetic that would wait moves from the end of its block to the join of that block's `if`, which the same
//! lanes reach. From there it may move again, until the load has arrived or the registers run out.
//!
//! ```text
//! %x = GLOBAL_LOAD_B32 %p             %x = GLOBAL_LOAD_B32 %p
//! %sum = V_ADD_F32 %old, %x      →    SI_IF … SI_END_CF
//! SI_IF … SI_END_CF                   %sum = V_ADD_F32 %old, %x
//! ```

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::order::{Effects, is_arithmetic};
use super::region::Counts;
use super::survey::Survey;
use crate::amdgpu::isa::{Subtarget, Unit};
use crate::amdgpu::liveness::Point;
use crate::amdgpu::machine::{Bank, Function, Op};
use crate::amdgpu::timing::Timing;
use crate::mir::{Block, Cfg, Inst, Users, Value};

/// The most instructions that move at once, and the most that they pass.
const MOST_MOVED: usize = 96;
const LONGEST_IF: Point = 256;

/// When values are there, if that is after the end of their blocks.
struct Arrivals {
    of: SecondaryMap<Value, Point>,
    last: Point,
}

/// Returns whether anything moved.
pub(super) fn run(f: &mut Function, survey: &Survey, subtarget: Subtarget, limits: Counts) -> bool {
    let mut arrivals = Arrivals { of: f.value_table(), last: 0 };
    let (mut facts, mut waiting, mut has_moved) = (None, Vec::new(), false);
    for block in f.blocks().collect::<Vec<_>>() {
        if f.next_block(block).is_none() {
            break;
        }
        note_arrivals(f, block, survey, subtarget, &mut arrivals, &mut waiting);
        let branches = f.terminators(block).any(|inst| matches!(f.op(inst), Op::If | Op::Branch(_)));
        if branches
            && (1..=MOST_MOVED).contains(&waiting.len())
            && waiting.iter().all(|&inst| is_arithmetic(f, inst, subtarget))
        {
            let (cfg, users) = facts.get_or_insert_with(|| (f.graph_of(Bank::Vector), Users::new(f)));
            if let Some(join) = join_of(f, cfg, survey, block, subtarget)
                && waiting.iter().all(|&inst| is_unread_before(f, users, survey, inst, join))
                && fits(f, survey, &waiting, [block, join], limits)
            {
                let restore =
                    f.insts(join).find(|&inst| !f.is_phi(inst)).filter(|&inst| f.op(inst) == Op::EndCf);
                let position = restore.map_or(f.after_phis(join), |restore| f.after(restore));
                waiting.iter().for_each(|&inst| f.place(inst, position));
                has_moved = true;
            }
        }
    }
    has_moved
}

/// Finds the instructions of `block` whose operands arrive only after its end. Time is the place in the layout.
fn note_arrivals(
    f: &Function,
    block: Block,
    survey: &Survey,
    subtarget: Subtarget,
    arrivals: &mut Arrivals,
    waiting: &mut Vec<Inst>,
) {
    let span = survey.spans.blocks[block];
    waiting.clear();
    for (inst, now) in f.insts(block).zip(span.start..) {
        let mut arrival = 0;
        if arrivals.last > span.end {
            f.args(inst).iter().for_each(|&arg| arrival = arrival.max(arrivals.of[arg]));
        }
        if arrival > span.end && !f.is_phi(inst) {
            waiting.push(inst);
        }
        if let Some(load) = f.op(inst).native().filter(|it| it.opcode.info().unit() == Unit::Vmem) {
            arrival = now.min(span.end) + Point::from(Timing::of(load, subtarget).latency);
        }
        if arrival > span.end {
            f.defs(inst).iter().for_each(|&def| arrivals.of[def] = arrival);
            arrivals.last = arrivals.last.max(arrival);
        }
    }
}

/// Where the lanes that leave `block` meet again, unless a loop or what no arithmetic may cross lies on the way.
fn join_of(f: &Function, cfg: &Cfg, survey: &Survey, block: Block, subtarget: Subtarget) -> Option<Block> {
    let spans = &survey.spans.blocks;
    let may_cross = |inst: Inst| {
        matches!(f.op(inst), Op::Phi | Op::If | Op::Else | Op::EndCf | Op::Jump | Op::Branch(_))
            || Effects::of(f, inst, subtarget.chip.generation)
                .is_some_and(|effects| effects.lets_arithmetic_pass())
    };
    let (mut current, mut furthest) = (block, 0);
    loop {
        for &succ in cfg.succs(current) {
            (spans[succ].start > spans[current].start).then_some(())?;
            furthest = furthest.max(spans[succ].start);
        }
        (furthest <= spans[block].end + LONGEST_IF && f.insts(current).all(may_cross)).then_some(())?;
        current = f.next_block(current)?;
        if spans[current].start >= furthest {
            return Some(current);
        }
    }
}

/// Apart from the instructions of its own block, which move with it.
fn is_unread_before(f: &Function, users: &Users, survey: &Survey, inst: Inst, join: Block) -> bool {
    let is_late = |block: Block| survey.spans.blocks[block].start >= survey.spans.blocks[join].start;
    f.defs(inst).iter().all(|&def| {
        users.of(def).iter().all(|&user| match f.is_phi(user) {
            true => f.phi_inputs(user).all(|(pred, input)| input != def || is_late(pred)),
            false => f.block_of(user) == f.block_of(inst) || is_late(f.block_of(user)),
        })
    })
}

/// Whether there are registers for the operands of `moved` all the way.
fn fits(f: &Function, survey: &Survey, moved: &[Inst], [block, join]: [Block; 2], limits: Counts) -> bool {
    let [start, end] = [block, join].map(|block| survey.spans.blocks[block].start);
    let outlives = |value: Value| survey.spans.values[value].end >= end;
    let mut needs = super::peak(&survey.pressure[start as usize..=end as usize]);
    let mut seen = FxHashSet::with_capacity_and_hasher(3 * moved.len(), Default::default());
    for &inst in moved {
        for &arg in f.args(inst) {
            needs[f.ty(arg) as usize] +=
                i32::from(f.def_inst(arg).is_some() && !outlives(arg) && seen.insert(arg));
        }
        for &def in f.defs(inst) {
            needs[f.ty(def) as usize] -= i32::from(outlives(def));
            seen.insert(def);
        }
    }
    needs.iter().zip(limits).all(|(&need, limit)| need <= limit)
}

//! Unrolls completely the loops that run a small, constant number of times.
//!
//! The count comes from running the instructions that decide an exit. That many iterations are
//! peeled off, which is right whatever the count is, and folding removes the tests and what is left
//! of the loop. A loop may grow much more if that fixes its indices into a private array, which can
//! then live in registers, or if the input asks for it. [`partial`] is for longer loops.
//!
//! ```text
//!   loop: %i = phi [0, ...], [%next, %loop]
//!         store %i, (ptradd %p, %i)                  store 0, %p
//!         %next = add %i, 1                   =>     store 1, (ptradd %p, 1)
//!         br (%next < 2), %loop, %exit
//! ```

pub(super) mod partial;

use std::sync::Arc;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use super::analysis::underlying;
use super::duplicate::{Duplicator, may_copy};
use super::{cost, edges, fold};
use crate::cfg::{DomTree, Loop, LoopForest};
use crate::ids::IdSet;
use crate::mir::generic::Shape;
use crate::mir::{Block, Cfg, Context, Flags, Function, Inst, Op, Type, Value};

/// What the unrolled code may cost.
const BUDGET: u32 = 200;
/// The same, where unrolling fixes indices into a private array.
const BUDGET_WITH_PRIVATE_ARRAY: u32 = 2500;
/// The same, where the input asks for it.
const BUDGET_ON_REQUEST: u32 = 16_000;
const MOST_TRIPS: u32 = 256;
/// How many instructions one loop may turn into, free ones included.
const LARGEST_RESULT: usize = 16_000;
/// The same for all the loops of one run.
const LARGEST_GROWTH: usize = 250_000;

/// Unrolls loops that do not contain each other, inner ones first. A further run may find more.
pub(super) fn run(cx: &Context, f: &mut Function) -> bool {
    let mut cfg = f.cfg();
    let forest = cfg.loops();
    if forest.loops().next().is_none() || !edges::are_plain(f) {
        return false;
    }
    let mut judge = Judge {
        cx,
        f,
        cfg: &cfg,
        tree: cfg.dominators(),
        forest: &forest,
        values: SecondaryMap::new(),
        growth: 0,
    };
    let (mut plan, mut has_unrolled_inside) = (Vec::new(), IdSet::new());
    for of in forest.loops().rev() {
        let trips = if has_unrolled_inside.contains(of) { None } else { judge.trips_worth_unrolling(of) };
        plan.extend(trips.map(|trips| (of, trips)));
        if trips.is_some() || has_unrolled_inside.contains(of) {
            has_unrolled_inside.extend(forest.parent(of));
        }
    }
    if plan.is_empty() {
        return false;
    }
    let mut duplicator = Duplicator::default();
    for (of, trips) in plan {
        let body = forest.nodes(of);
        // The copies become part of the loop around this one.
        let branches: Vec<Inst> = body
            .iter()
            .filter(|&&it| forest.innermost(it) == Some(of))
            .flat_map(|&it| f.terminators(it))
            .collect();
        branches.into_iter().for_each(|branch| f.set_flags(branch, Flags::empty()));
        for _ in 0..trips {
            let entrances: Vec<Block> =
                cfg.preds(body[0]).iter().copied().filter(|&pred| !forest.contains(of, pred)).collect();
            duplicator.copy_for(f, &mut cfg, body, &entrances);
        }
    }
    duplicator.finish(f, &cfg);
    fold::run(cx, f);
    true
}

/// What the input says about unrolling a loop.
fn wishes(f: &Function, forest: &LoopForest<Block>, of: Loop) -> Flags {
    let own = forest.nodes(of).iter().filter(|&&block| forest.innermost(block) == Some(of));
    own.flat_map(|&block| f.terminators(block)).map(|branch| f.flags(branch)).collect()
}

struct Judge<'a> {
    cx: &'a Context,
    f: &'a Function,
    cfg: &'a Cfg,
    tree: Arc<DomTree<Block>>,
    forest: &'a LoopForest<Block>,
    /// The bits of each value that is known in the iteration being run.
    values: SecondaryMap<Value, Option<u64>>,
    growth: usize,
}

/// A phi of the header that starts as a constant.
struct Counter {
    phi: Value,
    start: u64,
    next: Value,
}

impl Judge<'_> {
    fn trips_worth_unrolling(&mut self, of: Loop) -> Option<u32> {
        let (f, forest) = (self.f, self.forest);
        let ((header, entrance, latch), blocks) = (forest.simple_edges(self.cfg, of)?, forest.nodes(of));
        let counter = |phi| {
            let start = f.as_bits(f.phi_input(phi, entrance)?)?;
            Some(Counter { phi: f.result(phi), start, next: f.phi_input(phi, latch)? })
        };
        let counters: Vec<Counter> = f.phis(header).filter_map(counter).collect();
        let insts = blocks.iter().flat_map(|&block| f.insts(block)).take(LARGEST_RESULT + 1);
        let insts: Vec<Inst> = Some(insts).filter(|_| !counters.is_empty())?.collect();
        if blocks[0] != header
            || insts.len() > LARGEST_RESULT
            || wishes(f, forest, of).contains(Flags::NO_UNROLL)
            || !insts.iter().all(|&inst| may_copy(self.cx, f, inst))
        {
            return None;
        }
        let tests: Vec<Block> =
            blocks.iter().copied().filter(|&block| self.tree.dominates(block, latch)).collect();
        let trips =
            self.run_loop(of, &counters, &insts, &tests).filter(|&trips| self.is_worth_it(of, &insts, trips));
        insts.iter().flat_map(|&inst| f.defs(inst)).for_each(|&def| self.values[def] = None);
        self.growth += trips? as usize * insts.len();
        trips.filter(|_| self.growth <= LARGEST_GROWTH)
    }

    fn value(&self, value: Value) -> Option<u64> {
        self.values[value].or_else(|| self.f.as_bits(value))
    }

    /// How often the header runs until one of the `tests`, which every iteration passes, leaves the loop.
    fn run_loop(&mut self, of: Loop, counters: &[Counter], insts: &[Inst], tests: &[Block]) -> Option<u32> {
        let f = self.f;
        counters.iter().for_each(|counter| self.values[counter.phi] = Some(counter.start));
        let known: Vec<Inst> = insts.iter().copied().filter(|&inst| self.evaluate(inst)).collect();
        let is_exit = |block: &Block| !self.forest.contains(of, *block);
        let branches = tests.iter().filter_map(|&block| f.branch(block));
        let exits: Vec<_> = branches
            .filter(|branch| {
                self.value(branch.condition).is_some()
                    && [branch.if_true, branch.if_false].iter().any(is_exit)
            })
            .collect();
        let most_trips =
            if exits.is_empty() { 0 } else { MOST_TRIPS.min((LARGEST_RESULT / insts.len()) as u32) };
        for trip in 1..=most_trips {
            for exit in &exits {
                if is_exit(if self.value(exit.condition)? == 1 { &exit.if_true } else { &exit.if_false }) {
                    return Some(trip);
                }
            }
            let next: SmallVec<[_; 8]> = counters.iter().map(|counter| self.value(counter.next)).collect();
            counters.iter().zip(next).for_each(|(counter, next)| self.values[counter.phi] = next);
            known.iter().for_each(|&inst| _ = self.evaluate(inst));
        }
        None
    }

    /// Returns whether the result of `inst` is known.
    fn evaluate(&mut self, inst: Inst) -> bool {
        let (f, op) = (self.f, self.f.op(inst));
        let (&[result], false) = (f.defs(inst), op.info().shape == Shape::Special) else { return false };
        let mut args = SmallVec::<[(Type, u64); 3]>::new();
        let are_known = f
            .args(inst)
            .iter()
            .all(|&arg| self.value(arg).map(|bits| args.push((f.ty(arg), bits))).is_some());
        self.values[result] = match op {
            _ if !are_known => None,
            Op::Select => Some(args[if args[0].1 == 1 { 1 } else { 2 }].1),
            _ => fold::evaluate(op, f.ty(result), &args),
        };
        self.values[result].is_some()
    }

    /// Needs the values of the last iteration, which tell what folds away.
    fn is_worth_it(&self, of: Loop, insts: &[Inst], trips: u32) -> bool {
        let f = self.f;
        let (mut cost, mut budget) = (0u32, BUDGET);
        for &inst in insts {
            let is_known = |&value: &Value| self.value(value).is_some();
            let is_private =
                |pointer| matches!(f.def_op(underlying(f, pointer)), Some((Op::Alloca { .. }, _)));
            let is_free = match (f.op(inst), f.args(inst)) {
                (Op::PtrAdd, &[pointer, offset])
                    if is_private(pointer) && self.follows_counter(of, offset, 4) =>
                {
                    budget = BUDGET_WITH_PRIVATE_ARRAY;
                    true
                }
                (Op::Load(_) | Op::Store(_), &[.., pointer]) => is_private(pointer),
                (Op::PtrAdd | Op::BrCond, [.., last]) => is_known(last),
                _ => f.defs(inst).first().is_some_and(is_known),
            };
            cost = cost.saturating_add(if is_free { 0 } else { cost::of(self.cx, f, inst) });
        }
        if wishes(f, self.forest, of).contains(Flags::UNROLL) {
            budget = BUDGET_ON_REQUEST;
        }
        trips == 1 || cost.saturating_mul(trips) <= budget
    }

    /// Whether `value` is computed, in at most `depth` steps, from a counter of the loop.
    fn follows_counter(&self, of: Loop, value: Value, depth: u32) -> bool {
        let Some(def) = self.f.def_inst(value).filter(|&def| self.forest.contains(of, self.f.block_of(def)))
        else {
            return false;
        };
        let is_arithmetic = self.f.is_phi(def) || self.f.op(def).info().shape != Shape::Special;
        self.values[value].is_some()
            || depth > 0
                && is_arithmetic
                && self.f.args(def).iter().take(3).any(|&arg| self.follows_counter(of, arg, depth - 1))
    }
}

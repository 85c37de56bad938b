//! Global value numbering.
//!
//! An instruction is replaced by an equal one that dominates it. A load is equal to an earlier one,
//! or to part of an earlier store, if no write between them can touch its bytes. A condition is
//! known where only one side of a branch on it leads. What both sides of a branch compute moves
//! before it. Convergent calls are merged only within a block, where the same lanes run both.
//!
//! ```text
//!   store %x, %p
//!   store %y, %q        ; noalias       =>     store %x, %p
//!   %a = load %p                               store %y, %q
//!   %b = add %a, 1                             %b = add %x, 1
//!   %c = add 1, %x
//! ```

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use smallvec::SmallVec;

use super::analysis::{Base, MemoryStates, State, split_address};
use super::{Stage, reinterpret};
use crate::cfg::DomTree;
use crate::ids::Latest;
use crate::mir::generic::{Access, Effects};
use crate::mir::{Align, Block, Builder, Cfg, Context, Flags, Function, Inst, Op, Type, Value};

/// How many instructions one may pass on its way before a branch. Its result is held all that way.
const LONGEST_HOIST: usize = 32;

pub(crate) fn run(cx: &Context, f: &mut Function, stage: Stage) -> bool {
    let cfg = f.cfg();
    let tree = cfg.dominators();
    let mut numbering = Numbering {
        cx,
        stage,
        cfg: &cfg,
        tree: &tree,
        memory: MemoryStates::new(cx, f, &cfg, &tree),
        leaders: Latest::new(f.inst_count()),
        states: f.inst_table(),
        conditions: f.value_table(),
        changed: false,
    };
    for block in tree.pre_order() {
        numbering.learn_condition(f, block);
        let mut next = f.first_inst(block);
        while let Some(inst) = next {
            next = f.next_inst(inst);
            numbering.visit(f, inst, block);
        }
    }
    f.resolve_aliases();
    numbering.changed
}

/// All that decides an instruction's results.
#[derive(PartialEq, Eq, Hash)]
struct Expression<'f> {
    op: Op,
    ty: Type,
    operands: Operands<'f>,
    /// The state of the memory that it reads.
    memory: Option<State>,
    /// Where it runs, if the other lanes count.
    block: Option<Block>,
}

#[derive(PartialEq, Eq, Hash)]
enum Operands<'f> {
    One(Value),
    Two(Value, Value),
    /// The first two, which may have changed places, and the others.
    More(Value, Value, &'f [Value]),
    None,
    Address(Base, i64),
    Phi(Block, SmallVec<[(Block, Value); 2]>),
}

impl<'f> Expression<'f> {
    #[inline(always)]
    fn of(f: &'f Function, inst: Inst, memory: Option<State>, is_convergent: bool) -> Self {
        let (mut op, ty) = (f.op(inst), f.ty(f.result(inst)));
        let operands = match op {
            Op::Load(_) => {
                op = Op::Load(Access::plain(Align::BYTE));
                let (base, offset) = split_address(f, f.args(inst)[0]);
                Operands::Address(base, offset)
            }
            Op::Phi => {
                let mut inputs: SmallVec<_> = f.phi_inputs(inst).collect();
                inputs.sort_unstable();
                Operands::Phi(f.block_of(inst), inputs)
            }
            _ => match *f.args(inst) {
                [] => Operands::None,
                [only] => Operands::One(only),
                [mut a, mut b, ref others @ ..] => {
                    if a > b
                        && let Some(swapped) = op.with_operands_swapped()
                    {
                        (a, b, op) = (b, a, swapped);
                    }
                    if others.is_empty() { Operands::Two(a, b) } else { Operands::More(a, b, others) }
                }
            },
        };
        Self { op, ty, operands, memory, block: is_convergent.then(|| f.block_of(inst)) }
    }
}

struct Numbering<'a> {
    cx: &'a Context,
    stage: Stage,
    cfg: &'a Cfg,
    tree: &'a DomTree<Block>,
    memory: MemoryStates<'a>,
    /// The latest instruction for each hash of an expression. In pre-order, one that does not
    /// dominate the current block dominates no later one either, so the table needs no scopes.
    leaders: Latest<Inst>,
    /// The state of the memory that each of those reads.
    states: SecondaryMap<Inst, PackedOption<State>>,
    /// For a condition, a block in whose subtree it has a known value.
    conditions: SecondaryMap<Value, Option<(Block, bool)>>,
    changed: bool,
}

impl Numbering<'_> {
    fn learn_condition(&mut self, f: &Function, block: Block) {
        if let &[pred] = self.cfg.preds(block)
            && let Some(branch) = f.branch(pred).filter(|branch| branch.if_true != branch.if_false)
            && !f.is_const(branch.condition)
        {
            self.conditions[branch.condition] = Some((block, block == branch.if_true));
        }
    }

    fn visit(&mut self, f: &mut Function, inst: Inst, block: Block) {
        f.resolve_args(inst);
        if !f.is_phi(inst)
            && let Some(&first) = f.args(inst).first()
            && let Some((within, outcome)) = self.conditions[first]
            && self.tree.dominates(within, block)
        {
            f.equal_args_mut(inst)[0] = f.bool(outcome);
            self.changed = true;
        }
        let effects = f.effects(self.cx, inst);
        let has_identity = match f.op(inst) {
            Op::Alloca { .. } => true,
            Op::Load(access) => access.is_atomic(),
            _ => false,
        };
        let is_convergent = effects == Effects::CONVERGENT;
        if has_identity || f.defs(inst).is_empty() || !is_convergent && !Effects::READS.contains(effects) {
            return;
        }
        let state = if effects == Effects::READS { self.memory.last_change(f, inst) } else { None };
        if let Some(stored) = state.and_then(|state| self.stored_value(f, inst, self.memory.writer(state)?)) {
            f.replace_value(f.result(inst), stored);
            f.remove_inst(inst);
        } else if let Some(leader) = self.leader(f, inst, state, is_convergent) {
            f.merge(leader, inst);
        } else {
            return;
        }
        self.changed = true;
    }

    /// An equal instruction that dominates `inst`, or now does. If there is none, `inst` leads from now on.
    fn leader(
        &mut self,
        f: &mut Function,
        inst: Inst,
        state: Option<State>,
        is_convergent: bool,
    ) -> Option<Inst> {
        let expression = Expression::of(f, inst, state, is_convergent);
        let latest = self.leaders.entry(&expression);
        self.states[inst] = state.into();
        let leader = std::mem::replace(latest, inst.into()).expand()?;
        let types_of = |inst| f.defs(inst).iter().map(|&def| f.ty(def));
        if Expression::of(f, leader, self.states[leader].expand(), is_convergent) != expression
            || types_of(leader).ne(types_of(inst))
        {
            return None;
        }
        drop(expression);
        if !self.tree.dominates(f.block_of(leader), f.block_of(inst)) {
            let head = common_head(self.cx, self.cfg, f, leader, inst)?;
            f.assume_as_little_as(leader, inst);
            f.place(leader, f.before_terminators(head));
        }
        *latest = leader.into();
        Some(leader)
    }

    /// What `load` reads, if `writer` wrote all of it.
    fn stored_value(&self, f: &mut Function, load: Inst, writer: Inst) -> Option<Value> {
        let (Op::Load(_), Op::Store(access)) = (f.op(load), f.op(writer)) else { return None };
        if access.is_atomic() || f.flags(writer).contains(Flags::VOLATILE) {
            return None;
        }
        let (aliases, layout) = (&self.memory.aliases, &self.cx.layout);
        let position = aliases.accessed(f, writer)?.position_of(aliases.accessed(f, load)?)?;
        let (stored, ty) = (f.resolve(f.args(writer)[0]), f.ty(f.result(load)));
        let can_convert = self.stage == Stage::Generic
            && [f.ty(stored), ty].iter().all(|&ty| reinterpret::takes(layout, ty));
        (f.ty(stored) == ty || can_convert)
            .then(|| reinterpret::extract(layout, &mut Builder::before(f, load), stored, position.into(), ty))
    }
}

/// The block whose branch leads to one or the other of two equal instructions, if they can run there.
fn common_head(cx: &Context, cfg: &Cfg, f: &Function, first: Inst, second: Inst) -> Option<Block> {
    let (&[head], &[other]) = (cfg.preds(f.block_of(first)), cfg.preds(f.block_of(second))) else {
        return None;
    };
    let always_runs = |inst| {
        let mut earlier = std::iter::successors(f.prev_inst(inst), |&inst| f.prev_inst(inst)).enumerate();
        earlier.all(|(distance, inst)| {
            distance < LONGEST_HOIST && !f.effects(cx, inst).contains(Effects::CONTROL)
        })
    };
    // Equal addresses can be made in two ways, of which the first need not be at hand or promise the same.
    let has_operands =
        !matches!(f.op(first), Op::Load(_)) || f.resolve(f.args(first)[0]) == f.args(second)[0];
    (head == other && has_operands && f.branch(head).is_some() && always_runs(first) && always_runs(second))
        .then_some(head)
}

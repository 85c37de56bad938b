//! Which values may differ between the lanes that compute them together.
//!
//! Needs a structured function in which values leave loops through phis. Divergence then spreads
//! in three ways: from an operand to a result; from an `if`'s condition to the phis of its join,
//! unless all their defined inputs are one value; and from a latch's condition to the phis of its
//! exit, since lanes leave in different iterations.

use cranelift_entity::EntitySet;

use super::structure::{Branch, Structure};
use crate::mir::{Block, Context, Function, Inst, Op, Users, Value};

/// What a target knows about the results of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Source {
    Divergent,
    Uniform,
    /// Divergent if an operand is.
    AsOperands,
}

/// The divergent values and branches of one function.
#[derive(Clone, Debug)]
pub(crate) struct Uniformity {
    values: EntitySet<Value>,
    branches: EntitySet<Block>,
}

impl Uniformity {
    /// A kernel's parameters are uniform, and those of any other function divergent.
    pub(crate) fn of(
        cx: &Context,
        f: &Function,
        structure: &Structure,
        source: impl Fn(Inst) -> Source,
    ) -> Self {
        let mut found =
            Self { values: EntitySet::with_capacity(f.value_count()), branches: EntitySet::new() };
        let mut pending = if cx.is_kernel(f.symbol) { Vec::new() } else { f.params().to_vec() };
        // The instructions whose results are uniform so far, but need not stay so.
        let mut undecided = EntitySet::with_capacity(f.inst_count());
        for inst in f.all_insts() {
            match source(inst) {
                Source::Divergent => pending.extend(f.defs(inst)),
                Source::Uniform => {}
                Source::AsOperands => _ = undecided.insert(inst),
            }
        }
        let users = Users::new(f);
        while let Some(value) = pending.pop() {
            if !found.values.insert(value) {
                continue;
            }
            for &user in users.of(value) {
                if f.op(user) == Op::BrCond {
                    let block = f.block_of(user);
                    found.branches.insert(block);
                    pending.extend(phis_decided_by(f, structure.branch(block)));
                } else if undecided.remove(user) {
                    pending.extend(f.defs(user));
                }
            }
        }
        found
    }

    pub(crate) fn is_divergent(&self, value: Value) -> bool {
        self.values.contains(value)
    }

    /// Whether lanes may part at the end of `block`.
    pub(crate) fn is_divergent_branch(&self, block: Block) -> bool {
        self.branches.contains(block)
    }
}

/// The phis whose value depends on which way `branch` goes.
fn phis_decided_by(f: &Function, branch: Branch) -> impl Iterator<Item = Value> {
    let (meeting, is_exit) = match branch {
        Branch::If { join, .. } => (join, false),
        Branch::Latch { exit, .. } => (exit, true),
        Branch::Jump | Branch::Return => unreachable!("a block with a condition is a header or a latch"),
    };
    let chooses = move |&[a, b]: &[Value; 2]| a != b && !f.is_undef(a) && !f.is_undef(b);
    f.phis(meeting).filter(move |&phi| is_exit || chooses(&f.first_args(phi))).map(|phi| f.result(phi))
}

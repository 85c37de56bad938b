//! Which values may differ between the lanes that compute them together.
//!
//! Needs a structured function in which values leave loops through phis. Divergence then spreads
//! in three ways: from an operand to a result; from an `if`'s condition to the phis of its join,
//! unless all their defined inputs are one value; and from a latch's condition to the phis of its
//! exit, since lanes leave in different iterations.

use super::structure::{Branch, Structure};
use crate::ids::IdSet;
use crate::mir::{Block, Context, Divergence, Function, Inst, Op, Users, Value};

/// The divergent values and branches of one function.
#[derive(Clone, Debug)]
pub(crate) struct Uniformity {
    values: IdSet<Value>,
    branches: IdSet<Block>,
    causes: Vec<(Value, Option<Value>)>,
}

impl Uniformity {
    /// A kernel's parameters are uniform, and those of any other function divergent.
    pub(crate) fn of(
        cx: &Context,
        f: &Function,
        structure: &Structure,
        users: &Users,
        source: impl Fn(Inst) -> Divergence,
    ) -> Self {
        let values = IdSet::with_capacity(f.value_count());
        let mut found = Self { values, branches: IdSet::new(), causes: Vec::with_capacity(f.value_count()) };
        if !cx.is_kernel(f.symbol) {
            found.add(f.params().iter().copied(), None);
        }
        // The instructions whose results are uniform so far, but need not stay so.
        let mut undecided = IdSet::with_capacity(f.inst_count());
        for inst in f.all_insts() {
            match source(inst) {
                Divergence::Divergent => found.add(f.defs(inst).iter().copied(), None),
                Divergence::Uniform => {}
                Divergence::AsOperands => _ = undecided.insert(inst),
            }
        }
        let mut visited = 0;
        while let Some(&(value, _)) = found.causes.get(visited) {
            visited += 1;
            for &user in users.of(value) {
                if matches!(f.op(user), Op::BrCond) {
                    let block = f.block_of(user);
                    found.branches.insert(block);
                    found.add(phis_decided_by(f, structure.branch(block)), Some(value));
                } else if undecided.remove(user) {
                    found.add(f.defs(user).iter().copied(), Some(value));
                }
            }
        }
        found
    }

    fn add(&mut self, values: impl Iterator<Item = Value>, cause: Option<Value>) {
        values.filter(|&value| self.values.insert(value)).for_each(|value| self.causes.push((value, cause)));
    }

    /// Each divergent value, with the operand or the condition that makes it so, unless it is so by itself.
    /// A cause comes before what it causes, and lies on a shortest way to a value that has none.
    pub(crate) fn causes(&self) -> &[(Value, Option<Value>)] {
        &self.causes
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

//! Who uses a value: snapshots that a pass builds when it needs one.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Function, Inst, InstSet, Value};

impl<I: InstSet> Function<I> {
    /// How many operands name each value.
    pub(crate) fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = self.value_table();
        self.all_insts().flat_map(|inst| self.args(inst)).for_each(|&arg| counts[arg] += 1);
        counts
    }
}

/// The instructions that used each value when the index was built.
#[derive(Clone, Debug)]
pub(crate) struct Users {
    /// Value `v`'s users are `users[starts[v]..starts[v + 1]]`.
    starts: Vec<u32>,
    users: Vec<Inst>,
}

impl Users {
    pub(crate) fn new<I: InstSet>(f: &Function<I>) -> Self {
        let mut total = 0;
        let ends = f.use_counts();
        let mut starts: Vec<u32> = (ends.values().chain([&0]))
            .map(|count| {
                total += count;
                total
            })
            .collect();
        let mut users = vec![Inst::new(0); total as usize];
        for inst in f.all_insts().rev() {
            for arg in f.args(inst) {
                starts[arg.index()] -= 1;
                users[starts[arg.index()] as usize] = inst;
            }
        }
        Self { starts, users }
    }

    /// The users in layout order, once for each operand. A value newer than the index has none.
    pub(crate) fn of(&self, value: Value) -> &[Inst] {
        match self.starts.get(value.index()..value.index() + 2) {
            Some(&[start, end]) => &self.users[start as usize..end as usize],
            _ => &[],
        }
    }
}

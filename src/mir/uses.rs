//! Who uses a value: snapshots that a pass builds when it needs one.

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Const, Function, Inst, InstSet, Symbol, Value};
use crate::ids::IdSet;

impl<I: InstSet> Function<I> {
    /// How many operands name each value.
    pub(crate) fn use_counts(&self) -> SecondaryMap<Value, u32> {
        let mut counts = self.value_table();
        for inst in self.all_insts() {
            self.args(inst).iter().for_each(|&arg| counts[arg] += 1);
        }
        counts
    }

    /// The symbols whose addresses are operands, or parts of operands. Some may be listed twice.
    pub(crate) fn named_symbols(&self) -> Vec<Symbol> {
        if !self.may_name_symbols() {
            return Vec::new();
        }
        let (mut constants, mut seen) =
            (Vec::with_capacity(self.constants().len()), IdSet::with_capacity(self.value_count()));
        for inst in self.all_insts() {
            for &arg in self.args(inst) {
                if self.is_const(arg) && seen.insert(arg) {
                    constants.push(arg);
                }
            }
        }
        let mut symbols = Vec::new();
        while let Some(constant) = constants.pop() {
            match self.as_const(constant) {
                Some(&Const::Address { symbol, .. }) => symbols.push(symbol),
                Some(Const::Composite(parts)) => {
                    constants.extend(parts.iter().filter(|&&part| seen.insert(part)))
                }
                _ => {}
            }
        }
        symbols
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
        // Each entry serves first to count, and then as the place for the next user.
        let mut starts = vec![0; f.value_count() + 2];
        let mut uses = Vec::with_capacity(2 * f.inst_count());
        for inst in f.all_insts() {
            for &arg in f.args(inst) {
                starts[arg.index() + 2] += 1;
                uses.push((arg, inst));
            }
        }
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        let mut users = vec![Inst::new(0); total as usize];
        for (arg, inst) in uses {
            let next = &mut starts[arg.index() + 1];
            users[*next as usize] = inst;
            *next += 1;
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

//! The results and arguments of all instructions of a function, in one array.
//!
//! Every pass reads these for every instruction, so an instruction holds their place and number itself.

use std::ops::{Index, IndexMut, Range};
use std::slice::SliceIndex;

use cranelift_entity::packed_option::ReservedValue;

use crate::mir::Value;

/// A run of the [`Pool`]: the results, and then the arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Operands {
    start: u32,
    defs: u32,
    args: u32,
}

impl Operands {
    pub(super) fn defs(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.defs as usize
    }

    pub(super) fn args(self) -> Range<usize> {
        self.defs().end..self.defs().end + self.args as usize
    }

    pub(super) fn all(self) -> Range<usize> {
        self.defs().start..self.args().end
    }
}

/// A run that outgrows its place moves to the end. The reserved value marks room that is free to grow into.
#[derive(Clone, Debug, Default)]
pub(super) struct Pool(Vec<Value>);

impl Pool {
    pub(super) fn reserve(&mut self, values: usize) {
        self.0.reserve(values);
    }

    fn end(&self) -> u32 {
        self.0.len() as u32
    }

    #[inline]
    pub(super) fn add(&mut self, defs: &[Value], args: &[Value]) -> Operands {
        let start = self.end();
        // For so few values, a loop is faster than a call of `memcpy`.
        for values in [defs, args] {
            values.iter().for_each(|&value| self.0.push(value));
        }
        Operands { start, defs: defs.len() as u32, args: args.len() as u32 }
    }

    pub(super) fn set_args(&mut self, operands: &mut Operands, args: &[Value]) {
        self[operands.args()].fill(Value::reserved_value());
        operands.args = 0;
        args.iter().for_each(|&arg| self.push_arg(operands, arg));
    }

    pub(super) fn push_arg(&mut self, operands: &mut Operands, arg: Value) {
        match self.0.get_mut(operands.all().end) {
            None => self.0.push(arg),
            Some(next) if next.is_reserved_value() => *next = arg,
            Some(_) => {
                let old = operands.all();
                operands.start = self.end();
                self.0.extend_from_within(old.clone());
                self.0.push(arg);
                self.0.extend(old.map(|_| Value::reserved_value()));
            }
        }
        operands.args += 1;
    }

    pub(super) fn remove_arg(&mut self, operands: &mut Operands, index: usize) {
        let rest = &mut self[operands.args()][index..];
        rest[0] = Value::reserved_value();
        rest.rotate_left(1);
        operands.args -= 1;
    }
}

impl<At: SliceIndex<[Value]>> Index<At> for Pool {
    type Output = At::Output;

    fn index(&self, at: At) -> &At::Output {
        &self.0[at]
    }
}

impl<At: SliceIndex<[Value]>> IndexMut<At> for Pool {
    fn index_mut(&mut self, at: At) -> &mut At::Output {
        &mut self.0[at]
    }
}

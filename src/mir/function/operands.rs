//! The results and arguments of all instructions of a function, in one array.
//!
//! Every pass reads these for every instruction, so an instruction holds their place and number itself.

use std::ops::{Index, IndexMut, Range};

use cranelift_entity::packed_option::ReservedValue;

use crate::mir::Value;

/// A run of the [`Pool`]: the results, and then the arguments.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Operands {
    start: u32,
    first_arg: u32,
    end: u32,
}

impl Operands {
    pub(super) fn defs(self) -> Range<u32> {
        self.start..self.first_arg
    }

    pub(super) fn all(self) -> Range<u32> {
        self.start..self.end
    }

    pub(super) fn args(self) -> Range<u32> {
        self.first_arg..self.end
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

    pub(super) fn add(&mut self, defs: &[Value], args: &[Value]) -> Operands {
        let start = self.end();
        // For so few values, a loop is faster than a call of `memcpy`.
        for values in [defs, args] {
            values.iter().for_each(|&value| self.0.push(value));
        }
        Operands { start, first_arg: start + defs.len() as u32, end: self.end() }
    }

    pub(super) fn set_args(&mut self, operands: &mut Operands, args: &[Value]) {
        self[operands.args()].fill(Value::reserved_value());
        operands.end = operands.first_arg;
        args.iter().for_each(|&arg| self.push_arg(operands, arg));
    }

    pub(super) fn push_arg(&mut self, operands: &mut Operands, arg: Value) {
        match self.0.get_mut(operands.end as usize) {
            None => self.0.push(arg),
            Some(next) if next.is_reserved_value() => *next = arg,
            Some(_) => {
                let Operands { start, first_arg, end } = *operands;
                let shift = self.end() - start;
                self.0.extend_from_within(start as usize..end as usize);
                self.0.push(arg);
                self.0.extend((start..end).map(|_| Value::reserved_value()));
                *operands = Operands { start: start + shift, first_arg: first_arg + shift, end: end + shift };
            }
        }
        operands.end += 1;
    }

    pub(super) fn remove_arg(&mut self, operands: &mut Operands, index: usize) {
        let rest = &mut self[operands.args()][index..];
        rest[0] = Value::reserved_value();
        rest.rotate_left(1);
        operands.end -= 1;
    }
}

impl Index<Range<u32>> for Pool {
    type Output = [Value];

    fn index(&self, range: Range<u32>) -> &[Value] {
        &self.0[range.start as usize..range.end as usize]
    }
}

impl IndexMut<Range<u32>> for Pool {
    fn index_mut(&mut self, range: Range<u32>) -> &mut [Value] {
        &mut self.0[range.start as usize..range.end as usize]
    }
}

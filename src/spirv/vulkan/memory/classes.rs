//! Which pointers may point to the same objects: a flow-insensitive partition of a function's values.

use cranelift_entity::{EntityRef, SecondaryMap};
use rustc_hash::FxHashMap;

use super::space_tag;
use crate::mir::{Const, Function, Inst, Op, Type, Value};
use crate::spirv::target::GENERIC;

/// A union-find forest. Every pointer that went through memory or through an integer is in one class,
/// with all that are device addresses.
pub(super) struct Classes {
    parents: SecondaryMap<Value, Option<Value>>,
    unknown: Value,
}

impl Classes {
    pub(super) fn of(f: &Function, insts: &[Inst], has_addresses: bool) -> Self {
        let mut classes = Self { parents: SecondaryMap::new(), unknown: Value::new(f.value_count()) };
        let mut first_addresses = FxHashMap::default();
        for &inst in insts {
            let (args, result) = (f.args(inst), f.defs(inst).first().copied());
            for &value in args.iter().chain(&result) {
                let Type::Ptr(space) = f.ty(value) else { continue };
                let link = match (f.as_const(value), f.op(inst)) {
                    (Some(&Const::Address { symbol, .. }), _) => {
                        classes.join(value, *first_addresses.entry(symbol).or_insert(value));
                        true
                    }
                    // A null pointer reaches nothing, so it links nothing.
                    (Some(_), _) => false,
                    _ => true,
                };
                let escapes = match f.op(inst) {
                    Op::Load(_) | Op::IntToPtr => Some(value) == result,
                    Op::Store(_) | Op::PtrToInt => value == args[0],
                    Op::PtrAdd | Op::Phi | Op::Select | Op::Freeze | Op::Bitcast | Op::AddrSpaceCast => {
                        result.filter(|_| link).into_iter().for_each(|result| classes.join(value, result));
                        false
                    }
                    _ => false,
                };
                if link && (escapes || has_addresses && space != GENERIC && space_tag(space).is_none()) {
                    classes.join(value, classes.unknown);
                }
            }
        }
        // From here on, every value is a root or a root's child.
        (0..=classes.unknown.index()).for_each(|index| _ = classes.compress(Value::new(index)));
        classes
    }

    /// The value that stands for the class of `pointer`.
    pub(super) fn root(&self, pointer: Value) -> Value {
        self.parents[pointer].unwrap_or(pointer)
    }

    pub(super) fn is_unknown(&self, pointer: Value) -> bool {
        self.root(pointer) == self.root(self.unknown)
    }

    fn compress(&mut self, mut value: Value) -> Value {
        let mut root = value;
        while let Some(parent) = self.parents[root] {
            root = parent;
        }
        while value != root {
            value = self.parents[value].replace(root).expect("only a root has no parent");
        }
        root
    }

    fn join(&mut self, a: Value, b: Value) {
        let (a, b) = (self.compress(a), self.compress(b));
        if a != b {
            self.parents[a.max(b)] = Some(a.min(b));
        }
    }
}

//! Reads the offset of an address as sums and products, also through extensions.

use crate::mir::{Builder, Flags, Function, Op, Type, Value};

/// How many operations within an offset are looked through.
const DEEPEST: usize = 6;

/// Part of an offset: `value`, brought to the offset's width by `extension`.
#[derive(Clone, Copy)]
pub(in crate::opt) struct Term {
    pub(in crate::opt) value: Value,
    pub(in crate::opt) extension: Option<Op>,
    pub(in crate::opt) depth: usize,
}

pub(in crate::opt) enum Form {
    Constant(i64),
    /// `G_ADD` or `G_SUB`.
    Sum(Op, Term, Term),
    Scaled(Term, i64),
    /// Of two variables.
    Product(Term, Term),
    Opaque,
}

impl Term {
    pub(in crate::opt) fn new(value: Value) -> Self {
        Self { value, extension: None, depth: 0 }
    }

    /// Its value in the offset's type, `ty`.
    pub(in crate::opt) fn extended(self, b: &mut Builder, ty: Type) -> Value {
        self.extension.map_or(self.value, |op| b.cast(op, ty, self.value))
    }

    #[inline]
    pub(in crate::opt) fn constant(self, f: &Function) -> Option<i64> {
        match self.extension {
            Some(Op::ZExt) => f.as_bits(self.value).map(|bits| bits as i64),
            _ => f.as_signed(self.value),
        }
    }

    /// An extension passes into the operands of an operation that does not wrap in its sense.
    pub(in crate::opt) fn form(self, f: &Function) -> Form {
        let is_unsigned = self.extension == Some(Op::ZExt);
        if let Some(constant) = self.constant(f) {
            return Form::Constant(constant);
        }
        let Some(def) = f.def_inst(self.value).filter(|_| self.depth < DEEPEST) else { return Form::Opaque };
        let (flags, inner) = (f.flags(def), |value| Self { value, depth: self.depth + 1, ..self });
        let is_exact =
            self.extension.is_none() || flags.contains(if is_unsigned { Flags::NUW } else { Flags::NSW });
        match (f.op(def), f.args(def)) {
            (Op::Or, &[a, b]) if flags.contains(Flags::DISJOINT) => Form::Sum(Op::Add, inner(a), inner(b)),
            (op @ (Op::Add | Op::Sub), &[a, b]) if is_exact => Form::Sum(op, inner(a), inner(b)),
            (Op::Mul, &[a, b]) if is_exact => match inner(b).constant(f) {
                Some(factor) => Form::Scaled(inner(a), factor),
                None => Form::Product(inner(a), inner(b)),
            },
            (Op::Shl, &[a, b]) if is_exact && let Some(amount @ ..31) = f.as_bits(b) => {
                Form::Scaled(inner(a), 1 << amount)
            }
            (op @ (Op::SExt | Op::ZExt), &[narrow]) if self.extension.is_none() => {
                let promises = f.def_inst(narrow).map_or(Flags::empty(), |def| f.flags(def));
                let is_better_signed =
                    flags.contains(Flags::NNEG) && promises & (Flags::NSW | Flags::NUW) == Flags::NSW;
                Form::Scaled(
                    Self { extension: Some(if is_better_signed { Op::SExt } else { op }), ..inner(narrow) },
                    1,
                )
            }
            _ => Form::Opaque,
        }
    }
}

//! Makes addresses end in `ptradd(base, constant)`, by drawing the constants out of their offsets.
//! A memory instruction adds the constant for free, and neighbouring accesses then share a base.
//!
//! ```text
//!   %j = add nsw i32 %i, 1                        %q = ptradd %a, (shl (sext %i), 2)
//!   %p = ptradd %a, (shl (sext %j), 2)     =>     %p = ptradd %q, 4
//! ```

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::mir::{Builder, Context, Flags, Function, Inst, Op, Type, Value};

/// How many additions to a pointer, and how many operations within an offset, are looked through.
const DEEPEST: usize = 5;
/// Larger constants fit no instruction's offset field.
const LARGEST_OFFSET: u64 = 1 << 16;

pub(super) fn run(_: &Context, f: &mut Function) -> bool {
    let address_of = |inst| match f.op(inst) {
        Op::Load(_) | Op::AtomicRmw(..) | Op::CmpXchg { .. } => Some((inst, 0)),
        Op::Store(_) => Some((inst, 1)),
        _ => None,
    };
    let accesses: Vec<(Inst, usize)> = f.all_insts().filter_map(address_of).collect();
    let mut rebuilt = SecondaryMap::<Value, Option<Value>>::new();
    let mut changed = false;
    for (inst, index) in accesses {
        let old = f.args(inst)[index];
        let new = *rebuilt[old].get_or_insert_with(|| split(f, old).unwrap_or(old));
        f.args_mut(inst)[index] = new;
        changed |= new != old;
    }
    changed
}

fn split(f: &mut Function, address: Value) -> Option<Value> {
    let (mut base, mut terms) = (address, SmallVec::<[Term; DEEPEST]>::new());
    while let Some((Op::PtrAdd, &[pointer, offset])) = f.def_op(base)
        && terms.len() < DEEPEST
    {
        terms.push(Term { value: offset, extension: None, depth: 0 });
        base = pointer;
    }
    // What lies below the last constant can stay as it is.
    let mut constants: SmallVec<[i64; DEEPEST]> = terms.iter().map(|term| term.constant(f)).collect();
    constants.truncate(constants.iter().rposition(|&constant| constant != 0)? + 1);
    let (ty, total) =
        (f.ty(terms[0].value), constants.iter().fold(0i64, |sum, &constant| sum.wrapping_add(constant)));
    let total = f.int(ty, total);
    if constants.len() == 1 && total == terms[0].value || f.as_signed(total)?.unsigned_abs() >= LARGEST_OFFSET
    {
        return None;
    }
    let kept = (0..constants.len()).try_fold(address, |pointer, _| Some(f.def_op(pointer)?.1[0]))?;
    let mut b = Builder::before(f, f.def_inst(address)?);
    let base = terms[..constants.len()].iter().rev().fold(kept, |pointer, term| {
        term.rest(&mut b, ty).map_or(pointer, |offset| b.binary(Op::PtrAdd, pointer, offset))
    });
    Some(b.binary(Op::PtrAdd, base, total))
}

/// Part of an offset: `value`, brought to the offset's width by `extension`.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    extension: Option<Op>,
    depth: usize,
}

enum Form {
    Constant(i64),
    /// `G_ADD` or `G_SUB`.
    Sum(Op, Term, Term),
    Scaled(Term, i64),
    Opaque,
}

impl Term {
    /// An extension passes into the operands of an operation that does not wrap in its sense.
    fn form(self, f: &Function) -> Form {
        let read = |value| {
            if self.extension == Some(Op::ZExt) {
                f.as_bits(value).map(|bits| bits as i64)
            } else {
                f.as_signed(value)
            }
        };
        if let Some(constant) = read(self.value) {
            return Form::Constant(constant);
        }
        let Some(def) = f.def_inst(self.value).filter(|_| self.depth < DEEPEST) else { return Form::Opaque };
        let (flags, inner) = (f.flags(def), |value| Self { value, depth: self.depth + 1, ..self });
        let is_exact = self
            .extension
            .is_none_or(|op| flags.contains(if op == Op::SExt { Flags::NSW } else { Flags::NUW }));
        match (f.op(def), f.args(def)) {
            (Op::Or, &[a, b]) if flags.contains(Flags::DISJOINT) => Form::Sum(Op::Add, inner(a), inner(b)),
            (op @ (Op::Add | Op::Sub), &[a, b]) if is_exact => Form::Sum(op, inner(a), inner(b)),
            (Op::Mul, &[a, b]) if is_exact => {
                read(b).map_or(Form::Opaque, |factor| Form::Scaled(inner(a), factor))
            }
            (Op::Shl, &[a, b]) if is_exact => f
                .as_bits(b)
                .filter(|&amount| amount < 31)
                .map_or(Form::Opaque, |amount| Form::Scaled(inner(a), 1 << amount)),
            (op @ (Op::SExt | Op::ZExt), &[narrow]) if self.extension.is_none() => {
                let unsigned = Self { extension: Some(op), ..inner(narrow) };
                let signed = Self { extension: Some(Op::SExt), ..unsigned };
                let is_either = flags.contains(Flags::NNEG) && unsigned.constant(f) == 0;
                Form::Scaled(if is_either { signed } else { unsigned }, 1)
            }
            _ => Form::Opaque,
        }
    }

    fn constant(self, f: &Function) -> i64 {
        match self.form(f) {
            Form::Constant(constant) => constant,
            Form::Sum(Op::Sub, a, b) => a.constant(f).wrapping_sub(b.constant(f)),
            Form::Sum(_, a, b) => a.constant(f).wrapping_add(b.constant(f)),
            Form::Scaled(term, factor) => term.constant(f).wrapping_mul(factor),
            Form::Opaque => 0,
        }
    }

    /// Builds, in type `ty`, the term less its constant, unless nothing is left.
    fn rest(self, b: &mut Builder, ty: Type) -> Option<Value> {
        match self.form(b.f) {
            Form::Constant(_) => None,
            Form::Sum(op, x, y) if self.constant(b.f) != 0 => match (x.rest(b, ty), y.rest(b, ty)) {
                (only, None) => only,
                (None, only) if op == Op::Add => only,
                (x, Some(y)) => {
                    let x = x.unwrap_or_else(|| b.f.zero(ty));
                    Some(b.binary(op, x, y))
                }
            },
            Form::Scaled(term, factor) if self.constant(b.f) != 0 => {
                term.rest(b, ty).map(|rest| b.binary_imm(Op::Mul, rest, factor))
            }
            _ => Some(self.extension.map_or(self.value, |op| b.cast(op, ty, self.value))),
        }
    }
}

//! Makes addresses end in `ptradd(base, constant)`, by drawing the constants out of their offsets.
//! A memory instruction adds the constant for free, and neighbouring accesses then share a base.
//!
//! ```text
//!   %j = add nsw i32 %i, 1                        %q = ptradd %a, (shl (sext %i), 2)
//!   %p = ptradd %a, (shl (sext %j), 2)     =>     %p = ptradd %q, 4
//! ```
//!
//! `sext((a + 1) + b)` is harder, since `a + b` may overflow where the whole does not. If an access
//! nearby has the index `a + b`, it cannot. Otherwise both are extended before they are added,
//! which pays only if several addresses share that sum.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::analysis::{Form, Term};
use crate::mir::generic::Effects;
use crate::mir::{Builder, Context, Function, Op, Type, Value};

/// How many additions to a pointer are looked through.
const DEEPEST: usize = 6;
/// Larger constants fit no instruction's offset field, and are only drawn out of a variable that so many
/// addresses share.
const LARGEST_OFFSET: u64 = 1 << 16;
const FEWEST_SHARERS: u32 = 4;

pub(crate) fn run(cx: &Context, f: &mut Function) -> bool {
    let mut stretches = f.inst_table::<u32>();
    let (mut stretch, mut accesses) = (0, Vec::new());
    for inst in f.all_insts() {
        stretches[inst] = stretch;
        match f.op(inst).address_position() {
            Some(position) => accesses.push((inst, position)),
            None => stretch += u32::from(f.effects(cx, inst).contains(Effects::CONTROL)),
        }
    }
    let mut splitter = Splitter { sharers: f.value_table(), ..Splitter::default() };
    for &(inst, index) in &accesses {
        splitter.stretch = stretches[inst];
        for term in offsets(f, f.args(inst)[index]) {
            splitter.note_sums(f, term);
            splitter.sharers[term.variable(f)] += 1;
        }
    }

    let mut rebuilt = f.value_table::<Option<Value>>();
    let mut changed = false;
    for (inst, index) in accesses {
        let old = f.args(inst)[index];
        let Some(def) = f.def_inst(old) else { continue };
        splitter.stretch = stretches[def];
        let new = *rebuilt[old]
            .get_or_insert_with(|| splitter.split(&mut Builder::before(f, def), old).unwrap_or(old));
        f.equal_args_mut(inst)[index] = new;
        changed |= new != old;
    }
    changed
}

/// What is added to make `address`, from the last addition back.
fn offsets(f: &Function, mut address: Value) -> SmallVec<[Term; DEEPEST]> {
    let next = || {
        let (Op::PtrAdd, &[pointer, offset]) = f.def_op(address)? else { return None };
        address = pointer;
        Some(Term::new(offset))
    };
    std::iter::from_fn(next).take(DEEPEST).collect()
}

impl Term {
    /// The value without the constants that are added to it last, and their sum.
    fn peeled(mut self, f: &Function) -> (Self, i64) {
        let mut sum = 0_i64;
        while let Form::Sum(op, rest, last) = self.form(f)
            && let Some(constant) = last.constant(f)
        {
            sum = if op == Op::Sub { sum.wrapping_sub(constant) } else { sum.wrapping_add(constant) };
            self = rest;
        }
        (self, sum)
    }

    fn core(self, f: &Function) -> Self {
        self.peeled(f).0
    }

    /// The value without the constants that it is added to and multiplied by.
    fn variable(self, f: &Function) -> Value {
        let core = self.core(f);
        if let Form::Scaled(term, _) = core.form(f) { term.variable(f) } else { core.value }
    }
}

/// A sum of two variables under an extension, in one stretch of code that runs as a whole.
#[derive(PartialEq, Eq, Hash)]
struct Sum {
    stretch: u32,
    op: Op,
    extension: Op,
    operands: [Value; 2],
}

#[derive(Clone, Copy, Default)]
struct Sightings {
    /// Whether it is in an address just so, which shows that it does not overflow.
    is_safe: bool,
    count: u32,
}

#[derive(Default)]
struct Splitter {
    sums: FxHashMap<Sum, Sightings>,
    /// In how many addresses each [`Term::variable`] is.
    sharers: SecondaryMap<Value, u32>,
    stretch: u32,
}

impl Splitter {
    fn sum(&self, f: &Function, op: Op, a: Term, b: Term) -> Option<Sum> {
        let extension = a.extension?;
        let mut operands = [a, b].map(|term| term.core(f).value);
        if op == Op::Add {
            operands.sort_unstable();
        }
        let sum = Sum { stretch: self.stretch, op, extension, operands };
        operands.iter().all(|&operand| !f.is_const(operand)).then_some(sum)
    }

    fn note_sums(&mut self, f: &Function, term: Term) {
        match term.form(f) {
            Form::Sum(op, a, b) => {
                if let Some(sum) = self.sum(f, op, a, b) {
                    let sightings = self.sums.entry(sum).or_default();
                    sightings.is_safe |= [a, b].iter().all(|term| term.core(f).value == term.value);
                    sightings.count += 1;
                }
                [a, b].into_iter().for_each(|term| self.note_sums(f, term));
            }
            Form::Scaled(term, _) => self.note_sums(f, term),
            Form::Constant(_) | Form::Product(..) | Form::Opaque => {}
        }
    }

    fn sightings(&self, f: &Function, op: Op, a: Term, b: Term) -> Option<Sightings> {
        self.sum(f, op, a, b).map(|sum| self.sums.get(&sum).copied().unwrap_or_default())
    }

    fn split(&self, b: &mut Builder, address: Value) -> Option<Value> {
        let mut terms = offsets(b.f, address);
        let constants: SmallVec<[i64; DEEPEST]> =
            terms.iter().map(|&term| self.constant(b.f, term)).collect();
        // What lies below the last constant can stay as it is.
        terms.truncate(constants.iter().rposition(|&constant| constant != 0)? + 1);
        let ty = b.f.ty(terms[0].value);
        let total = b.f.int(ty, constants.into_iter().fold(0, i64::wrapping_add));
        let is_shared = terms.iter().all(|term| self.sharers[term.variable(b.f)] >= FEWEST_SHARERS);
        if terms.len() == 1 && total == terms[0].value
            || b.f.as_signed(total)?.unsigned_abs() >= LARGEST_OFFSET && !is_shared
        {
            return None;
        }
        let kept = terms.iter().try_fold(address, |pointer, _| Some(b.f.def_op(pointer)?.1[0]))?;
        let base = terms.iter().rev().fold(kept, |pointer, &term| {
            self.rest(b, term, ty).map_or(pointer, |offset| b.binary(Op::PtrAdd, pointer, offset))
        });
        Some(b.binary(Op::PtrAdd, base, total))
    }

    /// The constant to draw out of `term`.
    fn constant(&self, f: &Function, term: Term) -> i64 {
        match term.form(f) {
            Form::Constant(constant) => constant,
            Form::Sum(op, a, b) => {
                let [a, b] = match self.sightings(f, op, a, b) {
                    Some(Sightings { is_safe: true, .. }) => [a, b].map(|term| term.peeled(f).1),
                    Some(Sightings { count: ..2, .. }) => [0, 0],
                    _ => [a, b].map(|term| self.constant(f, term)),
                };
                if op == Op::Sub { a.wrapping_sub(b) } else { a.wrapping_add(b) }
            }
            Form::Scaled(term, factor) => self.constant(f, term).wrapping_mul(factor),
            Form::Product(..) | Form::Opaque => 0,
        }
    }

    /// Builds, in type `ty`, `term` less its [`Self::constant`], unless nothing is left.
    fn rest(&self, b: &mut Builder, term: Term, ty: Type) -> Option<Value> {
        let value = match term.form(b.f) {
            Form::Constant(_) => return None,
            _ if self.constant(b.f, term) == 0 => term.value,
            Form::Sum(op, x, y) if self.sightings(b.f, op, x, y).is_some_and(|seen| seen.is_safe) => {
                let [x, y] = [x, y].map(|term| term.core(b.f).value);
                b.binary(op, x, y)
            }
            Form::Sum(op, x, y) => {
                let [x, y] = [x, y].map(|term| self.rest(b, term, ty).unwrap_or_else(|| b.f.zero(ty)));
                return Some(b.binary(op, x, y));
            }
            Form::Scaled(term, factor) => {
                return self.rest(b, term, ty).map(|rest| b.binary(Op::Mul, rest, factor));
            }
            Form::Product(..) | Form::Opaque => term.value,
        };
        Some(Term { value, ..term }.extended(b, ty))
    }
}

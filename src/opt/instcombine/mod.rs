//! Peephole simplification.
//!
//! Each rule looks at one instruction, the definitions of its operands and their known bits, and
//! builds something cheaper or more canonical: constants stand on the right, a constant is added
//! rather than subtracted, and a vector is built from its lanes at once.
//!
//! ```text
//!   %wide = zext i8 %x to i32
//!   %low = and i32 %wide, 255        =>     %wide = zext i8 %x to i32
//!   %y = mul i32 %low, 8                    %y = shl i32 %wide, 3
//! ```

mod arithmetic;
mod bitwise;
mod cast;
mod compare;
mod float;
mod memory;
mod select;
mod shift;
mod vector;

use std::ops::{Deref, DerefMut};

use super::Stage;
use super::analysis::{Bits, KnownBits, mask, narrow_width};
use super::rewrite::{self, Replacement, Rewriter};
use crate::mir::generic::Shape;
use crate::mir::{Builder, Context, Flags, Function, Inst, Op, Type, Value};

/// How many definitions deep the rules look, with few exceptions.
const PATTERN_DEPTH: u8 = 3;

pub(crate) fn run(cx: &Context, f: &mut Function, stage: Stage) -> bool {
    combine_where(cx, f, stage, |_, _| true)
}

/// As [`run`] on legal code, but only near what has changed since the last run.
pub(crate) fn revisit(cx: &Context, f: &mut Function) -> bool {
    // How many users further on a change may still complete a pattern.
    let mut reaches = f.value_table::<u8>();
    combine_where(cx, f, Stage::Legal, |f, inst| {
        let reach = match f.is_settled(inst) {
            true => f.args(inst).iter().map(|&arg| reaches[arg]).max().unwrap_or_default(),
            false => PATTERN_DEPTH + 1,
        };
        f.defs(inst).iter().filter(|_| reach > 1).for_each(|&def| reaches[def] = reach - 1);
        reach > 0 || f.is_phi(inst)
    })
}

fn combine_where(
    cx: &Context,
    f: &mut Function,
    stage: Stage,
    mut is_due: impl FnMut(&Function, Inst) -> bool,
) -> bool {
    let mut known = KnownBits::new(f);
    rewrite::run(cx, f, |sweep, inst| {
        known.learn(cx, sweep.b.f, inst);
        if !is_due(sweep.b.f, inst) {
            return None;
        }
        let replacement = Combiner { sweep, known: &known, stage, inst }.combine();
        sweep.b.f.settle(inst);
        replacement
    })
}

/// The rules' view of one instruction. It dereferences to a builder that stands before it.
struct Combiner<'c, 'a> {
    sweep: &'c mut Rewriter<'a>,
    known: &'c KnownBits,
    stage: Stage,
    inst: Inst,
}

/// An operation on two integers of at most 64 bits, or on vectors of them.
#[derive(Clone, Copy)]
struct Binary {
    op: Op,
    a: Value,
    b: Value,
    /// The value of `b`, if it is a constant.
    imm: Option<u64>,
    ty: Type,
    width: u32,
    flags: Flags,
}

impl<'a> Deref for Combiner<'_, 'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.sweep.b
    }
}

impl DerefMut for Combiner<'_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.sweep.b
    }
}

impl Combiner<'_, '_> {
    fn combine(&mut self) -> Option<Replacement> {
        // This may change the opcode, so it comes first.
        self.put_constant_last();
        let (inst, op) = (self.inst, self.f.op(self.inst));
        let &[result] = self.f.defs(inst) else { return self.statement(op) };
        let ty = self.f.ty(result);
        if narrow_width(ty).is_some()
            && let Some(bits) = self.bits(result).as_constant()
            && !self.f.has_side_effects(self.sweep.cx, inst)
        {
            return Some(Replacement::Value(self.constant(ty, bits)));
        }
        let value = match (op, op.info().shape) {
            (_, Shape::Int(2)) | (Op::ICmp(_), _) => self.integer_pair(),
            (Op::FShl | Op::FShr, _) => self.funnel_shift(op),
            (_, Shape::Int(1)) => self.integer_unary(op),
            (_, Shape::Float(_)) | (Op::FCmp(_), _) => self.float(op),
            (_, Shape::Convert) | (Op::Bitcast, _) => self.conversion(op, ty),
            (Op::Select, _) => self.simplify_select(ty),
            (Op::Phi, _) => self.phi_with_undef().or_else(|| self.steady_phi()),
            (Op::Intrinsic(it), _) if Some(it) == self.sweep.cx.platform.reciprocal => {
                self.reciprocal_of_constant(ty)
            }
            (Op::PtrAdd, _) => self.address(),
            _ => self.composite(op, ty),
        };
        value.map(Replacement::Value)
    }

    fn put_constant_last(&mut self) {
        let inst = self.inst;
        if let [a, b, ..] = *self.f.args(inst)
            && self.f.is_const(a)
            && !self.f.is_const(b)
        {
            self.f.commute(inst);
        }
    }

    fn integer_pair(&mut self) -> Option<Value> {
        let (op, [a, b]) = (self.f.op(self.inst), self.operands());
        let ty = self.f.ty(a);
        let flags = self.f.flags(self.inst);
        let it = Binary { op, a, b, imm: self.f.as_splat(b), ty, width: narrow_width(ty)?, flags };
        match op {
            Op::Add => self.add(it),
            Op::Sub => self.sub(it),
            Op::Mul => self.mul(it),
            Op::UDiv | Op::SDiv | Op::URem | Op::SRem => self.divide(it),
            Op::UMin | Op::UMax | Op::SMin | Op::SMax => self.min_max(it),
            Op::And => self.and(it),
            Op::Or => self.or(it),
            Op::Xor => self.xor(it),
            Op::Shl | Op::LShr | Op::AShr => self.shift(it),
            Op::ICmp(cond) => self.compare(cond, it),
            _ => None,
        }
    }
}

/// Matching.
impl Combiner<'_, '_> {
    fn operands<const N: usize>(&self) -> [Value; N] {
        self.f.first_args(self.inst)
    }

    fn bits(&self, value: Value) -> Bits {
        self.known.get(self.f, value)
    }

    fn has_one_use(&self, value: Value) -> bool {
        self.sweep.has_one_use(value)
    }

    /// The operands of `value`, if `op` defines it.
    #[inline(always)]
    fn made_by<const N: usize>(&self, op: Op, value: Value) -> Option<[Value; N]> {
        let def = self.f.def_inst(value).filter(|&def| self.f.op(def) == op)?;
        self.f.args(def).try_into().ok()
    }

    /// `x` and `c`, if `value` is `op x, c`.
    fn with_imm(&self, op: Op, value: Value) -> Option<(Value, u64)> {
        let [x, constant] = self.made_by(op, value)?;
        Some((x, self.f.as_splat(constant)?))
    }

    /// `x`, if `value` is `xor x, -1`.
    fn inverse_of(&self, value: Value) -> Option<Value> {
        let (x, bits) = self.with_imm(Op::Xor, value)?;
        (bits == mask(narrow_width(self.f.ty(x))?)).then_some(x)
    }

    /// The operand of the commutative `op` that defines `value` beside `known`.
    fn beside(&self, op: Op, value: Value, known: Value) -> Option<Value> {
        let [x, y] = self.made_by(op, value)?;
        [(x, y), (y, x)].into_iter().find_map(|(this, other)| (this == known).then_some(other))
    }

    fn flags_of(&self, value: Value) -> Flags {
        self.f.def_inst(value).map_or(Flags::empty(), |inst| self.f.flags(inst))
    }
}

/// Building.
impl Combiner<'_, '_> {
    fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.f.int(ty, bits as i64)
    }

    fn build_imm(&mut self, op: Op, x: Value, imm: u64) -> Value {
        self.binary_imm(op, x, imm as i64)
    }

    /// Adds promises that the known bits prove to the instruction.
    fn promise(&mut self, flags: Flags, holds: bool) {
        let (inst, old) = (self.inst, self.f.flags(self.inst));
        if holds {
            self.f.set_flags(inst, old | flags);
        }
    }
}

impl Binary {
    /// The operands, in both orders.
    fn either_way(self) -> [(Value, Value); 2] {
        [(self.a, self.b), (self.b, self.a)]
    }

    fn all_ones(self) -> u64 {
        mask(self.width)
    }
}

//! What a target takes: the description that [`super::legalize`] works from.
//!
//! Every target takes the scalars `i1`, `i32`, `half`, `float`, `double`, pointers and opaque types.
//! Targets differ in their other integers, their vectors and their operations.

use super::expand::Results;
use super::maths::Primitives;
use crate::mir::{Builder, Flags, FloatKind, Function, Inst, Op, Scalar, Type, Value};

/// How far a target takes a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Support {
    /// Not at all.
    Split,
    /// A vector that is loaded, stored, bitcast, built from lanes and read at constant indices.
    Carried,
    /// It also passes through phis, and through whatever [`Legality::takes`].
    Computed,
}

/// An instruction, reduced to what decides whether a target has it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation {
    pub(crate) op: Op,
    /// The first result's type; without a result, the first operand's.
    pub(crate) ty: Type,
    /// The first operand's type; for a store, its address's.
    pub(crate) source: Type,
    pub(crate) flags: Flags,
    /// Whether the first two operands are one value, which makes a funnel shift a rotation.
    pub(crate) repeats_operand: bool,
}

impl Operation {
    /// An operation on values of one type.
    pub(crate) fn uniform(op: Op, ty: Type) -> Self {
        Self { op, ty, source: ty, flags: Flags::empty(), repeats_operand: false }
    }

    #[inline(always)]
    pub(crate) fn of(f: &Function, inst: Inst) -> Self {
        let (op, args) = (f.op(inst), f.args(inst));
        let type_of = |value: Option<&Value>| value.map_or(Type::Void, |&value| f.ty(value));
        Self {
            op,
            ty: type_of(f.defs(inst).first().or(args.first())),
            source: type_of(args.get(op.address_position().unwrap_or(0))),
            flags: f.flags(inst),
            repeats_operand: matches!(args, [a, b, ..] if a == b),
        }
    }
}

pub(crate) trait Legality {
    /// Asked only about lanes that every target takes as scalars.
    fn vector(&self, lane: Scalar, lanes: u16) -> Support;

    /// Whether the target has an operation on types that it takes. If not, a vector operation is
    /// done lane by lane, and a scalar one goes to [`Self::expand`], and failing that is built from
    /// other generic operations.
    ///
    /// Not asked about phis, calls, allocas, plain loads and stores, bitcasts, `G_BUILD_VECTOR`,
    /// lanes read at constant indices, or terminators other than `G_SWITCH`. Exponents are `i32`.
    fn takes(&self, operation: Operation) -> bool;

    /// Whether it has this `G_ATOMICRMW` or `G_FPTRUNC`, even though it does not compute with the types.
    fn takes_whole(&self, _operation: Operation) -> bool {
        false
    }

    /// The target's own way to compute the results of `inst`, built at `b`. The new code is legalized
    /// in its turn.
    fn expand(&self, _b: &mut Builder, _inst: Inst) -> Option<Results> {
        None
    }

    /// What the formulas of [`super::maths`] may build on.
    fn primitives(&self) -> Primitives;

    /// Whether a wide access pays even at an address that is not aligned for it.
    fn takes_unaligned_accesses(&self) -> bool {
        false
    }

    /// Asked about 8, 16 and 64 bits. A function that has an integer in memory, or as an address, needs it.
    fn has_integers(&self, _bits: u16) -> bool {
        true
    }

    fn support(&self, ty: Type) -> Support {
        match ty {
            Type::Int(1 | 32) => Support::Computed,
            Type::Int(bits @ (8 | 16 | 64)) if self.has_integers(bits) => Support::Computed,
            Type::Int(_) | Type::Float(FloatKind::BFloat) | Type::Aggregate(_) => Support::Split,
            Type::Vector(lane, lanes) => match self.support(lane.into()) {
                Support::Computed => self.vector(lane, lanes),
                _ => Support::Split,
            },
            _ => Support::Computed,
        }
    }
}

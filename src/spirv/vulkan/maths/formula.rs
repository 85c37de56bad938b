//! Generic MIR written as Rust expressions: `(x * 2.0).unless(x.is_nan(), 0.0)` builds a
//! multiplication, a comparison and a select. Operators pick the float or the integer opcode by type.

use std::cell::RefCell;
use std::ops;

use crate::lower::expand::control;
use crate::mir::generic::{FloatCond, IntCond, Operand};
use crate::mir::{Builder, Flags, FloatKind, Function, Op, Position, Scalar, Type, Value};

/// The builder that the terms of a formula share.
pub(super) struct Formula<'f>(RefCell<Builder<'f>>);

/// A scalar or a vector. Every operation works lane by lane.
#[derive(Clone, Copy)]
pub(super) struct Term<'f> {
    formula: &'f Formula<'f>,
    pub(super) value: Value,
}

impl Operand for Term<'_> {
    fn to_value(self, _: &mut Function, _: Type) -> Value {
        self.value
    }
}

impl<'f> Formula<'f> {
    pub(super) fn at(b: &'f mut Builder) -> Self {
        Self(RefCell::new(b.with(Flags::empty())))
    }

    pub(super) fn term(&'f self, value: Value) -> Term<'f> {
        Term { formula: self, value }
    }
}

macro_rules! unary {
    ($($name:ident = $op:ident),*) => {
        $(pub(super) fn $name(self) -> Self {
            self.apply(Op::$op, &[])
        })*
    };
}

macro_rules! binary {
    ($($name:ident = $float:expr, $int:expr;)*) => {
        $(pub(super) fn $name(self, other: impl Operand) -> Self {
            self.binary($float, $int, other)
        })*
    };
}

impl<'f> Term<'f> {
    pub(super) fn build(self, build: impl FnOnce(&mut Builder) -> Value) -> Self {
        let value = build(&mut self.formula.0.borrow_mut());
        self.formula.term(value)
    }

    pub(super) fn ty(self) -> Type {
        self.formula.0.borrow().f.ty(self.value)
    }

    /// A constant of this term's type, or the given term.
    pub(super) fn like(self, other: impl Operand) -> Self {
        let ty = self.ty();
        self.build(|b| other.to_value(b.f, ty))
    }

    pub(super) fn apply(self, op: Op, others: &[Self]) -> Self {
        let args: Vec<Value> = [self].iter().chain(others).map(|term| term.value).collect();
        let ty =
            if let Op::ICmp(_) | Op::FCmp(_) = op { self.ty().with_lane(Scalar::Int(1)) } else { self.ty() };
        self.build(|b| b.value(op, ty, &args))
    }

    fn binary(self, for_floats: Op, for_ints: Op, other: impl Operand) -> Self {
        self.apply(if self.ty().float_kind().is_some() { for_floats } else { for_ints }, &[self.like(other)])
    }

    unary!(abs = FAbs, floor = FFloor, ceil = FCeil, trunc = FTrunc, rint = FRint);

    // Integers are signed here. Only `ne` holds for a NaN.
    binary! {
        lt = Op::FCmp(FloatCond::Olt), Op::ICmp(IntCond::Slt);
        le = Op::FCmp(FloatCond::Ole), Op::ICmp(IntCond::Sle);
        gt = Op::FCmp(FloatCond::Ogt), Op::ICmp(IntCond::Sgt);
        ge = Op::FCmp(FloatCond::Oge), Op::ICmp(IntCond::Sge);
        eq = Op::FCmp(FloatCond::Oeq), Op::ICmp(IntCond::Eq);
        ne = Op::FCmp(FloatCond::Une), Op::ICmp(IntCond::Ne);
        min = Op::FMinNum, Op::SMin;
        max = Op::FMaxNum, Op::SMax;
    }

    /// `self × factor + addend`, fused or not.
    pub(super) fn mad(self, factor: impl Operand, addend: impl Operand) -> Self {
        self.apply(Op::FMulAdd, &[self.like(factor), self.like(addend)])
    }

    /// The polynomial with these coefficients, from the constant one up.
    pub(super) fn polynomial(self, coefficients: impl Iterator<Item = f64>) -> Self {
        let coefficients: Vec<Self> = coefficients.map(|coefficient| self.like(coefficient)).collect();
        coefficients
            .into_iter()
            .rev()
            .reduce(|sum, next| sum.mad(self, next))
            .expect("a polynomial has a term")
    }

    /// What the device computes for `op`, to its own accuracy.
    pub(super) fn rough(self, op: Op) -> Self {
        self.build(|b| b.with(Flags::AFN).unary(op, self.value))
    }

    /// `other` where `condition` holds, and else this.
    pub(super) fn unless(self, condition: Self, other: impl Operand) -> Self {
        let other = self.like(other);
        self.build(|b| b.select(condition.value, other.value, self.value))
    }

    /// Brings a float into `-bound..=bound`. A NaN stays.
    pub(super) fn limit(self, bound: f64) -> Self {
        self.unless(self.gt(bound), bound).unless(self.lt(-bound), -bound)
    }

    /// A conversion to other lanes.
    pub(super) fn to(self, op: Op, lane: Type) -> Self {
        let ty = self.ty().with_lane(lane.scalar().expect("a number"));
        self.build(|b| {
            if lane.int_bits().is_some() && matches!(op, Op::ZExt | Op::SExt) {
                b.resize(op, ty, self.value)
            } else {
                b.cast(op, ty, self.value)
            }
        })
    }

    /// A whole float as an `i32`.
    pub(super) fn to_word(self) -> Self {
        self.to(Op::FpToSi, Type::I32)
    }

    /// A signed integer as the floats that `model` has.
    pub(super) fn to_float(self, model: Self) -> Self {
        self.to(Op::SiToFp, model.ty())
    }

    pub(super) fn format(self) -> Format {
        Format::of(self.ty().float_kind().expect("a float"))
    }

    pub(super) fn bits(self) -> Self {
        self.to(Op::Bitcast, Type::Int(self.format().kind.bits()))
    }

    /// The bits without the sign. Unlike those of [`Self::abs`], they lack it for a NaN too.
    pub(super) fn magnitude(self) -> Self {
        self.bits() & i64::MAX >> (64 - self.format().kind.bits())
    }

    /// These bits as the floats that `model` has.
    pub(super) fn as_float(self, model: Self) -> Self {
        self.to(Op::Bitcast, model.ty())
    }

    pub(super) fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub(super) fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    pub(super) fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    /// Whether the sign bit is set.
    pub(super) fn is_negative(self) -> Self {
        self.bits().lt(0)
    }

    /// Whether an integer has any bit of `mask`.
    pub(super) fn has(self, mask: i64) -> Self {
        (self & mask).ne(0)
    }

    pub(super) fn negate_if(self, condition: Self) -> Self {
        self.unless(condition, -self)
    }

    pub(super) fn copysign(self, sign: Self) -> Self {
        self.apply(Op::FCopySign, &[sign])
    }

    pub(super) fn lanes(self) -> impl Iterator<Item = Self> {
        let ty = self.ty();
        (0..ty.lanes()).map(move |lane| {
            if ty.is_vector() { self.build(|b| b.extract_lane(self.value, lane)) } else { self }
        })
    }

    /// The lane that a term names.
    pub(super) fn lane(self, index: Self) -> Self {
        let ty = self.ty().lane();
        self.build(|b| b.value(Op::ExtractElement, ty, &[self.value, index.value]))
    }

    /// `lanes` in the shape of `self`, in which a scalar and a vector of one differ.
    pub(super) fn with_lanes(self, lanes: impl IntoIterator<Item = Self>) -> Self {
        let whole = Self::gather(lanes);
        match (self.ty(), whole.ty().scalar()) {
            (Type::Vector(_, 1), Some(lane)) => {
                whole.build(|b| b.value(Op::BuildVector, Type::Vector(lane, 1), &[whole.value]))
            }
            _ => whole,
        }
    }

    /// The vector of `lanes`, or the only one.
    pub(super) fn gather(lanes: impl IntoIterator<Item = Self>) -> Self {
        let lanes: Vec<Self> = lanes.into_iter().collect();
        let values: Vec<Value> = lanes.iter().map(|lane| lane.value).collect();
        match lanes[0].ty().scalar() {
            Some(lane) if lanes.len() > 1 => {
                lanes[0].build(|b| b.value(Op::BuildVector, Type::Vector(lane, values.len() as u16), &values))
            }
            _ => lanes[0],
        }
    }

    /// `if self { then() } else { otherwise }`, for a scalar condition and a costly `then`.
    pub(super) fn when<const N: usize>(
        self,
        otherwise: [Self; N],
        then: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let mut holes = [self.value; N];
        let results = control::when(
            &mut self.formula.0.borrow_mut(),
            self.value,
            otherwise.map(|term| term.value),
            |b| {
                holes = otherwise.map(|term| b.unary(Op::Freeze, term.value));
                holes
            },
        );
        self.fill(&holes, || then().to_vec());
        results.map(|value| self.formula.term(value))
    }

    /// A loop that runs at least once. `body` gives the next state and whether to go round again.
    pub(super) fn repeat<const N: usize>(
        initial: [Self; N],
        body: impl FnOnce([Self; N]) -> ([Self; N], Self),
    ) -> [Self; N] {
        let (formula, mut state, mut holes) = (initial[0].formula, initial, Vec::new());
        let results =
            control::repeat(&mut formula.0.borrow_mut(), initial.map(|term| term.value), |b, current| {
                state = current.map(|value| formula.term(value));
                let (next, never) = (current.map(|value| b.unary(Op::Freeze, value)), b.f.bool(false));
                holes.extend(next.into_iter().chain([b.unary(Op::Freeze, never)]));
                (next, holes[N])
            });
        initial[0].fill(&holes, || {
            let (next, again) = body(state);
            [&next[..], &[again]].concat()
        });
        results.map(|value| formula.term(value))
    }

    /// Builds the operands of the placeholders `holes`, just before them.
    fn fill(self, holes: &[Value], build: impl FnOnce() -> Vec<Self>) {
        let builder = || self.formula.0.borrow_mut();
        let inst_of = |hole| builder().f.def_inst(hole).expect("a placeholder is an instruction");
        let inside = Position::Before(inst_of(holes[0]));
        let outside = std::mem::replace(&mut builder().position, inside);
        for (&hole, term) in holes.iter().zip(build()) {
            let inst = inst_of(hole);
            builder().f.args_mut(inst)[0] = term.value;
        }
        builder().position = outside;
    }
}

macro_rules! operators {
    ($($name:ident $method:ident = $float:ident, $int:ident;)*) => {$(
        impl<R: Operand> ops::$name<R> for Term<'_> {
            type Output = Self;

            fn $method(self, other: R) -> Self {
                self.binary(Op::$float, Op::$int, other)
            }
        }

        impl<'f> ops::$name<Term<'f>> for f64 {
            type Output = Term<'f>;

            fn $method(self, other: Term<'f>) -> Term<'f> {
                other.like(self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add = FAdd, Add;
    Sub sub = FSub, Sub;
    Mul mul = FMul, Mul;
    Div div = FDiv, UDiv;
    BitAnd bitand = And, And;
    BitOr bitor = Or, Or;
    BitXor bitxor = Xor, Xor;
    Shl shl = Shl, Shl;
    Shr shr = LShr, LShr;
}

impl ops::Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        if self.ty().float_kind().is_some() { self.apply(Op::FNeg, &[]) } else { self.like(0) - self }
    }
}

impl ops::Not for Term<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1
    }
}

/// The shape of an IEEE 754 binary format.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub(super) kind: FloatKind,
    /// The bits of the fraction field, one fewer than the precision.
    pub(super) fraction: i64,
    pub(super) bias: i64,
    /// The bits of infinity.
    pub(super) infinity: i64,
}

impl Format {
    pub(super) fn of(kind: FloatKind) -> Self {
        let infinity = kind.encode(f64::INFINITY) as i64;
        let fraction = infinity.trailing_zeros().into();
        Self { kind, fraction, bias: infinity >> (fraction + 1), infinity }
    }

    /// One of two things, for `float` and for `double`.
    pub(super) fn pick<T>(self, single: T, double: T) -> T {
        if self.kind == FloatKind::Double { double } else { single }
    }
}

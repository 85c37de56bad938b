//! Generic MIR written as Rust expressions: `(x * 2.0).unless(x.is_nan(), 0.0)` builds a
//! multiplication, a comparison and a select. Operators pick the float or the integer opcode by type.

use std::cell::RefCell;
use std::ops;

use smallvec::SmallVec;

use super::{Primitives, magnitude};
use crate::lower::expand::control::Detour;
use crate::mir::generic::{FloatCond, IntCond, Operand};
use crate::mir::{Builder, Flags, FloatKind, Function, Op, Scalar, Type, Value};

/// What the terms of a formula share.
pub(crate) struct Formula<'f> {
    builder: RefCell<Builder<'f>>,
    primitives: Primitives,
}

/// A scalar or a vector. Every operation works lane by lane.
#[derive(Clone, Copy)]
pub(crate) struct Term<'f> {
    formula: &'f Formula<'f>,
    pub(crate) value: Value,
}

impl Operand for Term<'_> {
    fn to_value(self, _: &mut Function, _: Type) -> Value {
        self.value
    }
}

impl<'f> Formula<'f> {
    pub(crate) fn at(b: &'f mut Builder, primitives: Primitives) -> Self {
        Self { builder: RefCell::new(b.with(Flags::empty())), primitives }
    }

    pub(crate) fn term(&'f self, value: Value) -> Term<'f> {
        Term { formula: self, value }
    }
}

macro_rules! unary {
    ($($name:ident = $op:ident),*) => {
        $(pub(crate) fn $name(self) -> Self {
            self.apply(Op::$op, &[])
        })*
    };
}

macro_rules! binary {
    ($($name:ident = $float:expr, $int:expr;)*) => {
        $(pub(crate) fn $name(self, other: impl Operand) -> Self {
            self.binary($float, $int, other)
        })*
    };
}

impl<'f> Term<'f> {
    pub(crate) fn build(self, build: impl FnOnce(&mut Builder) -> Value) -> Self {
        self.build_all(|b| [build(b)])[0]
    }

    pub(crate) fn build_all<const N: usize>(
        self,
        build: impl FnOnce(&mut Builder) -> [Value; N],
    ) -> [Self; N] {
        build(&mut self.formula.builder.borrow_mut()).map(|value| self.formula.term(value))
    }

    pub(crate) fn ty(self) -> Type {
        self.formula.builder.borrow().f.ty(self.value)
    }

    /// Whether the code that makes this float shows it to be a NaN or well below `limit` in size.
    pub(crate) fn is_surely_below(self, limit: f64) -> bool {
        magnitude::bound(self.formula.builder.borrow().f, self.value).is_some_and(|bound| 2.0 * bound < limit)
    }

    /// A constant of this term's type, or the given term.
    pub(crate) fn like(self, other: impl Operand) -> Self {
        let ty = self.ty();
        self.build(|b| other.to_value(b.f, ty))
    }

    pub(crate) fn apply(self, op: Op, others: &[Self]) -> Self {
        let mut args = SmallVec::<[Value; 4]>::from_slice(&[self.value]);
        others.iter().for_each(|term| args.push(term.value));
        let ty =
            if let Op::ICmp(_) | Op::FCmp(_) = op { self.ty().with_lane(Scalar::Int(1)) } else { self.ty() };
        // The formulas need no better, and a loose target then keeps its own division.
        let is_loose = op == Op::FDiv && !self.target_has(Primitives::DIVISION_AND_ROOT);
        let flags = if is_loose { Flags::ULP_1 | Flags::ULP_2_5 } else { Flags::empty() };
        self.build(|b| b.with(flags).value(op, ty, &args))
    }

    fn binary(self, for_floats: Op, for_ints: Op, other: impl Operand) -> Self {
        self.apply(if self.ty().float_kind().is_some() { for_floats } else { for_ints }, &[self.like(other)])
    }

    unary!(abs = FAbs, trunc = FTrunc, rint = FRint);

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

    pub(crate) fn target_has(self, primitive: Primitives) -> bool {
        self.formula.primitives.contains(primitive)
    }

    pub(crate) fn fuses(self) -> bool {
        self.target_has(Primitives::FMA)
    }

    /// `self × factor + addend`, which is rounded once if the target [fuses](Self::fuses), and else may be.
    pub(crate) fn mad(self, factor: impl Operand, addend: impl Operand) -> Self {
        self.apply(if self.fuses() { Op::Fma } else { Op::FMulAdd }, &[self.like(factor), self.like(addend)])
    }

    /// The polynomial with these coefficients, from the constant one up.
    pub(crate) fn polynomial(self, coefficients: &[f64]) -> Self {
        let (&leading, lower) = coefficients.split_last().expect("a polynomial has a term");
        lower.iter().rfold(self.like(leading), |sum, &next| self.mad(sum, next))
    }

    /// The whole number nearest to `self × factor`, as a float and as an `i32`, if it is below 2²² for a
    /// `float` and 2³¹ for a `double`. Adding a large number rounds, and leaves it in the low bits.
    pub(crate) fn nearest_whole(self, factor: f64) -> [Self; 2] {
        let large = self.like((3u64 << (self.format().fraction - 1)) as f64);
        let sum = self.mad(factor, large);
        let [low_bits, offset] = [sum, large].map(|number| number.bits().to(Op::ZExt, Type::I32));
        [sum - large, low_bits - offset]
    }

    /// What the device computes for `op`, to its own accuracy.
    pub(crate) fn rough(self, op: Op) -> Self {
        self.build(|b| b.with(Flags::AFN).unary(op, self.value))
    }

    /// The quotient to 2.5 ulp, for a divisor that is far from zero and from infinity.
    pub(crate) fn over(self, divisor: Self) -> Self {
        self.build(|b| b.with(Flags::AFN).binary(Op::FDiv, self.value, divisor.value))
    }

    /// The quotient to 2.5 ulp, for any divisor. A device's reciprocal of the largest numbers may be zero, and of
    /// denormals infinite. A dividend that the scaling takes out of range has such a quotient anyway.
    pub(crate) fn over_any(self, divisor: Self) -> Self {
        let (size, bound) = (divisor.abs(), 2f64.powi(self.format().bias as i32 - 1));
        let scale = self.like(1.0).unless(size.gt(bound), 0.25).unless(size.lt(1.0 / bound), 2f64.powi(64));
        self * scale / (divisor * scale)
    }

    /// `other` where `condition` holds, and else this.
    pub(crate) fn unless(self, condition: Self, other: impl Operand) -> Self {
        let other = self.like(other);
        self.build(|b| b.select(condition.value, other.value, self.value))
    }

    /// Brings a float into `-bound..=bound`. A NaN stays.
    pub(crate) fn limit(self, bound: f64) -> Self {
        self.unless(self.gt(bound), bound).unless(self.lt(-bound), -bound)
    }

    /// A conversion to other lanes.
    pub(crate) fn to(self, op: Op, lane: Type) -> Self {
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
    pub(crate) fn to_word(self) -> Self {
        self.to(Op::FpToSi, Type::I32)
    }

    /// A signed integer as the floats that `model` has.
    pub(crate) fn to_float(self, model: Self) -> Self {
        self.to(Op::SiToFp, model.ty())
    }

    pub(crate) fn format(self) -> Format {
        Format::of(self.ty().float_kind().expect("a float"))
    }

    /// The format that this float was widened from, or else its own.
    pub(crate) fn origin(self) -> Format {
        match self.formula.builder.borrow().f.def_op(self.value) {
            Some((Op::FpExt, &[narrow])) => self.formula.term(narrow).format(),
            _ => self.format(),
        }
    }

    pub(crate) fn bits(self) -> Self {
        self.to(Op::Bitcast, Type::Int(self.format().kind.bits()))
    }

    /// The bits without the sign. Unlike those of [`Self::abs`], they lack it for a NaN too.
    pub(crate) fn magnitude(self) -> Self {
        self.bits() & i64::MAX >> (64 - self.format().kind.bits())
    }

    /// These bits as the floats that `model` has.
    pub(crate) fn as_float(self, model: Self) -> Self {
        self.to(Op::Bitcast, model.ty())
    }

    pub(crate) fn is_nan(self) -> Self {
        self.ne(self)
    }

    pub(crate) fn is_infinite(self) -> Self {
        self.abs().eq(f64::INFINITY)
    }

    pub(crate) fn is_finite(self) -> Self {
        self.abs().lt(f64::INFINITY)
    }

    /// Whether the sign bit is set.
    pub(crate) fn is_negative(self) -> Self {
        self.bits().lt(0)
    }

    /// Whether a float is less than zero, with a denormal taken as `frexp` takes it. For a NaN it may be either.
    pub(crate) fn is_below_zero(self) -> Self {
        if self.target_has(Primitives::EXPONENTS) {
            self.lt(0.0)
        } else {
            self.is_negative() & self.magnitude().ne(0)
        }
    }

    /// Whether an integer has any bit of `mask`.
    pub(crate) fn has(self, mask: i64) -> Self {
        (self & mask).ne(0)
    }

    pub(crate) fn negate_if(self, condition: Self) -> Self {
        self.unless(condition, -self)
    }

    /// Negates a float where the top bit is set in `other`, a number of its width.
    pub(crate) fn times_sign_of(self, other: Self) -> Self {
        let bits = self.bits();
        (bits ^ other.to(Op::Bitcast, bits.ty()) & 1 << (self.format().kind.bits() - 1)).as_float(self)
    }

    pub(crate) fn copysign(self, sign: Self) -> Self {
        self.apply(Op::FCopySign, &[sign])
    }

    /// `if self { then() } else { otherwise }`, for a scalar condition and a costly `then`.
    pub(crate) fn when<const N: usize>(
        self,
        otherwise: [Self; N],
        then: impl FnOnce() -> [Self; N],
    ) -> [Self; N] {
        let arm = Detour::open(&mut self.formula.builder.borrow_mut());
        let results = then();
        let b = &mut self.formula.builder.borrow_mut();
        arm.close_arm(b, self.value, values(otherwise), values(results)).map(|value| self.formula.term(value))
    }

    /// A loop that runs at least once. `body` gives the next state and whether to go round again.
    pub(crate) fn repeat<const N: usize>(
        initial: [Self; N],
        body: impl FnOnce([Self; N]) -> ([Self; N], Self),
    ) -> [Self; N] {
        let formula = initial[0].formula;
        let detour = Detour::open(&mut formula.builder.borrow_mut());
        let state = detour.state(&mut formula.builder.borrow_mut(), values(initial));
        let (next, again) = body(state.map(|value| formula.term(value)));
        detour.close_loop(&mut formula.builder.borrow_mut(), &state, &values(next), again.value);
        next
    }
}

fn values<const N: usize>(terms: [Term; N]) -> [Value; N] {
    terms.map(|term| term.value)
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
pub(crate) struct Format {
    pub(crate) kind: FloatKind,
    /// The bits of the fraction field, one fewer than the precision.
    pub(crate) fraction: i64,
    pub(crate) bias: i64,
    /// The bits of infinity.
    pub(crate) infinity: i64,
}

impl Format {
    pub(crate) fn of(kind: FloatKind) -> Self {
        let infinity = kind.encode(f64::INFINITY) as i64;
        let fraction = infinity.trailing_zeros().into();
        Self { kind, fraction, bias: infinity >> (fraction + 1), infinity }
    }

    /// One of two things, for `float` and for `double`.
    pub(crate) fn pick<T>(self, single: T, double: T) -> T {
        if self.kind == FloatKind::Double { double } else { single }
    }
}

//! Shorthands for writing formulas, in which a constant operand is a Rust literal.

use super::Op;
use crate::mir::{Builder, Function, Type, Value};

/// A value, or a number that becomes a constant of the type that its place needs.
pub(crate) trait Operand: Copy {
    fn to_value(self, f: &mut Function, ty: Type) -> Value;
}

impl Operand for Value {
    fn to_value(self, _: &mut Function, _: Type) -> Value {
        self
    }
}

impl Operand for i64 {
    fn to_value(self, f: &mut Function, ty: Type) -> Value {
        f.int(ty, self)
    }
}

impl Operand for f64 {
    fn to_value(self, f: &mut Function, ty: Type) -> Value {
        f.float(ty, self)
    }
}

macro_rules! binary_shorthands {
    ($($name:ident = $op:ident,)*) => {
        $(pub(crate) fn $name(&mut self, a: Value, b: impl Operand) -> Value {
            self.binary(Op::$op, a, b)
        })*
    };
}

impl Builder<'_> {
    binary_shorthands! {
        add = Add, sub = Sub, mul = Mul, and = And, or = Or, xor = Xor, shl = Shl, lshr = LShr, ashr = AShr,
        fadd = FAdd, fsub = FSub, fmul = FMul,
    }

    /// `a - b`, for a constant `a`.
    pub(crate) fn sub_from(&mut self, a: i64, b: Value) -> Value {
        let a = self.f.int(self.f.ty(b), a);
        self.sub(a, b)
    }

    pub(crate) fn neg(&mut self, x: Value) -> Value {
        self.sub_from(0, x)
    }

    /// All ones if `x` is negative, else zero.
    pub(crate) fn sign_mask(&mut self, x: Value) -> Value {
        let bits = self.f.ty(x).int_bits().expect("an integer");
        self.ashr(x, i64::from(bits) - 1)
    }

    /// `-x` if `mask` is all ones, and `x` if it is zero.
    pub(crate) fn negate_if(&mut self, mask: Value, x: Value) -> Value {
        let flipped = self.xor(x, mask);
        self.sub(flipped, mask)
    }

    pub(crate) fn fma(&mut self, a: Value, b: impl Operand, c: impl Operand) -> Value {
        let ty = self.f.ty(a);
        let args = [a, b.to_value(self.f, ty), c.to_value(self.f, ty)];
        self.value(Op::Fma, ty, &args)
    }

    /// `x` × 2^`exponent`, the exponent being an `i32`.
    pub(crate) fn ldexp(&mut self, x: Value, exponent: impl Operand) -> Value {
        let exponent = exponent.to_value(self.f, Type::I32);
        self.binary(Op::FLdexp, x, exponent)
    }

    /// A select whose arms may be constants.
    pub(crate) fn choose(&mut self, ty: Type, condition: Value, a: impl Operand, b: impl Operand) -> Value {
        let (a, b) = (a.to_value(self.f, ty), b.to_value(self.f, ty));
        self.select(condition, a, b)
    }

    pub(crate) fn bitcast(&mut self, ty: Type, x: Value) -> Value {
        self.cast(Op::Bitcast, ty, x)
    }
}

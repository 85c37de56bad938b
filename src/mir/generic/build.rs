//! Shorthands for making generic constants and instructions.

use super::{Access, Branch, FloatCond, IntCond, Op, Operand};
use crate::mir::{AddrSpace, Align, Builder, Const, Function, Inst, Scalar, Type, Value};

impl Function {
    /// The vector of type `ty` whose lanes are the constant `lane`; for a scalar type, `lane`.
    pub(crate) fn splat(&mut self, ty: Type, lane: Value) -> Value {
        match ty {
            Type::Vector(..) if self.is_undef(lane) => self.undef(ty),
            Type::Vector(_, lanes) => self.constant(ty, Const::Composite(vec![lane; lanes.into()].into())),
            _ => lane,
        }
    }

    /// An integer or a splat of one: `value`, sign-extended or truncated to the width of `ty`.
    pub(crate) fn int(&mut self, ty: Type, value: i64) -> Value {
        let bits = ty.int_bits().expect("an integer type");
        let limb = |index: u16| {
            let limb = if index == 0 { value } else { value >> 63 };
            Const::Bits(limb as u64 & u64::MAX >> (64 - (bits - 64 * index).min(64)))
        };
        let constant = match bits {
            ..=64 => limb(0),
            _ => Const::Composite(
                (0..bits.div_ceil(64)).map(|index| self.constant(Type::I64, limb(index))).collect(),
            ),
        };
        let lane = self.constant(ty.lane(), constant);
        self.splat(ty, lane)
    }

    pub(crate) fn bool(&mut self, value: bool) -> Value {
        self.constant(Type::I1, Const::Bits(value.into()))
    }

    /// The float of type `ty` nearest to `value`, or a splat of it.
    pub(crate) fn float(&mut self, ty: Type, value: f64) -> Value {
        let bits = ty.float_kind().expect("a float type").encode(value);
        let lane = self.constant(ty.lane(), Const::Bits(bits));
        self.splat(ty, lane)
    }

    /// The constant of any type whose bits are all zero.
    pub(crate) fn zero(&mut self, ty: Type) -> Value {
        match ty.scalar() {
            Some(Scalar::Int(_)) => self.int(ty, 0),
            Some(lane) => {
                let lane = self.constant(lane.into(), Const::Bits(0));
                self.splat(ty, lane)
            }
            None => self.constant(ty, Const::Zero),
        }
    }
}

impl Builder<'_> {
    /// An operation whose result has the type of its first operand.
    pub(crate) fn apply(&mut self, op: Op, args: &[Value]) -> Value {
        self.value(op, self.f.ty(args[0]), args)
    }

    pub(crate) fn unary(&mut self, op: Op, x: Value) -> Value {
        self.apply(op, &[x])
    }

    pub(crate) fn binary(&mut self, op: Op, a: Value, b: impl Operand) -> Value {
        let b = b.to_value(self.f, self.f.ty(a));
        self.apply(op, &[a, b])
    }

    /// An integer operation whose second operand is a constant.
    pub(crate) fn binary_imm(&mut self, op: Op, a: Value, imm: i64) -> Value {
        let b = self.f.int(self.f.ty(a), imm);
        self.binary(op, a, b)
    }

    pub(crate) fn not(&mut self, x: Value) -> Value {
        self.binary_imm(Op::Xor, x, -1)
    }

    /// A conversion or a bitcast, unless `x` already has type `ty`.
    pub(crate) fn cast(&mut self, op: Op, ty: Type, x: Value) -> Value {
        if self.f.ty(x) == ty { x } else { self.value(op, ty, &[x]) }
    }

    /// Truncates the integer `x` to `ty`, or extends it with `extend`.
    pub(crate) fn resize(&mut self, extend: Op, ty: Type, x: Value) -> Value {
        let op = if ty.int_bits() < self.f.ty(x).int_bits() { Op::Trunc } else { extend };
        self.cast(op, ty, x)
    }

    pub(crate) fn icmp(&mut self, cond: IntCond, a: Value, b: impl Operand) -> Value {
        let b = b.to_value(self.f, self.f.ty(a));
        self.value(Op::ICmp(cond), self.f.ty(a).with_lane(Scalar::Int(1)), &[a, b])
    }

    pub(crate) fn icmp_imm(&mut self, cond: IntCond, a: Value, imm: i64) -> Value {
        let b = self.f.int(self.f.ty(a), imm);
        self.icmp(cond, a, b)
    }

    pub(crate) fn fcmp(&mut self, cond: FloatCond, a: Value, b: impl Operand) -> Value {
        let b = b.to_value(self.f, self.f.ty(a));
        self.value(Op::FCmp(cond), self.f.ty(a).with_lane(Scalar::Int(1)), &[a, b])
    }

    pub(crate) fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(Op::Select, self.f.ty(if_true), &[condition, if_true, if_false])
    }

    pub(crate) fn extract_lane(&mut self, vector: Value, lane: u16) -> Value {
        let index = self.f.int(Type::I32, lane.into());
        self.value(Op::ExtractElement, self.f.ty(vector).lane(), &[vector, index])
    }

    /// An aggregate of type `ty` with these fields.
    pub(crate) fn aggregate(&mut self, ty: Type, fields: &[Value]) -> Value {
        let mut whole = self.f.undef(ty);
        for (at, &field) in (0..).zip(fields) {
            whole = self.value(Op::InsertValue(at), ty, &[whole, field]);
        }
        whole
    }

    /// The address of a new variable. Its `alloca` stands in the entry block, and so runs once.
    pub(crate) fn variable(&mut self, ty: Type, align: Align, space: AddrSpace) -> Value {
        let (one, start) = (self.f.int(Type::I32, 1), self.f.start_of(self.f.entry()));
        Builder::new(self.f, start, self.loc).value(Op::Alloca { ty, align }, Type::Ptr(space), &[one])
    }

    pub(crate) fn load(&mut self, ty: Type, address: Value, align: Align) -> Value {
        self.value(Op::Load(Access::plain(align)), ty, &[address])
    }

    pub(crate) fn store(&mut self, value: Value, address: Value, align: Align) -> Inst {
        self.inst(Op::Store(Access::plain(align)), &[], &[value, address])
    }

    pub(crate) fn branch_on(&mut self, Branch { condition, if_true, if_false }: Branch) {
        self.branch(Op::BrCond, &[condition], &[if_true]);
        self.jump(if_false);
    }
}

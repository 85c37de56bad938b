//! Floating-point expressions. Only those are used whose result IEEE 754 fixes to the bit, NaNs aside.

use super::twinned::fma;
use super::values::name_last_line;
use super::{Generator, Variety};
use crate::program::Expression;
use crate::types::{Float, I1, I32, Type};

/// The constant of the scalar type `ty` that is nearest to `value`.
pub(super) fn spell(ty: &Type, value: f64) -> String {
    match ty {
        Type::Float(Float::Half) => format!("0xH{:04X}", half::f16::from_f64(value).to_bits()),
        Type::Float(Float::Brain) => format!("0xR{:04X}", half::bf16::from_f64(value).to_bits()),
        Type::Float(Float::Single) => format!("0x{:016X}", f64::from(value as f32).to_bits()),
        _ => format!("0x{:016X}", value.to_bits()),
    }
}

/// Code that gives `value`, with any NaN replaced: a NaN's bits are up to the machine.
/// `label` makes its names unique.
pub(super) fn settled(ty: &Type, value: &str, label: &str) -> String {
    if !matches!(ty.lane(), Type::Float(_)) {
        return format!("bitcast {ty} {value} to {ty}");
    }
    let (flags, stand_in) = (ty.with_lane(I1), ty.splat(spell(ty.lane(), 7.0)));
    format!(
        "%.{label}.nan = fcmp uno {ty} {value}, {value}
         select {flags} %.{label}.nan, {ty} {stand_in}, {ty} {value}"
    )
}

impl Generator {
    pub(super) fn float_constant(&mut self, kind: Float) -> String {
        let value = match self.rng.u32(..4) {
            0 => {
                self.pick(&[0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 4.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN])
            }
            1 => f64::from(self.rng.i32(-40..40)) / 4.0,
            _ => (self.rng.f64() - 0.5) * 2f64.powi(self.rng.i32(-30..40)),
        };
        spell(&Type::Float(kind), value)
    }

    pub(super) fn float(&mut self, ty: &Type, kind: Float, variety: Variety, depth: u32) -> Expression {
        let suffix = ty.suffix();
        let (text, count) = match self.rng.u32(..17) {
            14 => return self.fenced(ty, variety, depth),
            15 | 16 => return self.tested_float(ty, kind, variety, depth),
            0..=3 => (format!("{} {ty} $0, $1", self.word("fadd fsub fmul fdiv fadd fmul")), 2),
            4 if self.one_in(3) => (format!("frem {ty} $0, $1"), 2),
            4 => (format!("fneg {ty} $0"), 1),
            5 => (fma(ty, kind), 3),
            // A short root is the chip's own.
            6 if kind != Float::Half => (format!("call {ty} @llvm.sqrt.{suffix}({ty} $0)"), 1),
            7 => (
                format!(
                    "call {ty} @llvm.{}.{suffix}({ty} $0)",
                    self.word("fabs floor ceil trunc rint round")
                ),
                1,
            ),
            8 => match self.word("minnum maxnum minimum maximum minimumnum maximumnum copysign") {
                "copysign" => {
                    let sign = name_last_line(&settled(ty, "$1", "sign"), "%.sign");
                    (format!("{sign}call {ty} @llvm.copysign.{suffix}({ty} $0, {ty} %.sign)"), 2)
                }
                // Either zero may win.
                op @ ("minnum" | "maxnum") => (
                    format!(
                        "%.extreme = call {ty} @llvm.{op}.{suffix}({ty} $0, {ty} $1)
                         fadd {ty} %.extreme, zeroinitializer"
                    ),
                    2,
                ),
                op => (format!("call {ty} @llvm.{op}.{suffix}({ty} $0, {ty} $1)"), 2),
            },
            9 if kind != Float::Brain => {
                let exponent = ty.with_lane(I32);
                let text = format!(
                    "%.by = ashr {exponent} $1, {}
                     call {ty} @llvm.ldexp.{suffix}.{}({ty} $0, {exponent} %.by)",
                    exponent.splat(self.rng.u32(20..30)),
                    exponent.suffix()
                );
                return Expression::code(
                    ty,
                    text,
                    [ty, &exponent].map(|ty| self.expression(ty, variety, depth)),
                );
            }
            10 | 11 => {
                let other = self.float_kind();
                let from = ty.with_lane(Type::Float(other));
                let op = if other.bits() < kind.bits() { "fpext" } else { "fptrunc" };
                if other.bits() == kind.bits() {
                    return self.expression(ty, variety, depth);
                }
                return Expression::code(
                    ty,
                    format!("{op} {from} $0 to {ty}"),
                    [self.expression(&from, variety, depth)],
                );
            }
            _ => {
                // The host rounds twice on the way to `bfloat`, and has no exact way from wider integers.
                let (from, bits) = self.related_int(ty);
                let from = if bits > if kind == Float::Brain { 24 } else { 128 } {
                    ty.with_lane(Type::Int(16))
                } else {
                    from
                };
                let text = format!("{} {from} $0 to {ty}", self.word("sitofp uitofp"));
                return Expression::code(ty, text, [self.expression(&from, variety, depth)]);
            }
        };
        self.on_own_type(ty, text, count, variety, depth)
    }
}

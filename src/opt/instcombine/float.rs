//! Floating-point arithmetic. Each rule gives the same bits as before, NaN payloads aside, unless
//! the instruction's flags allow more.

use super::Combiner;
use crate::mir::generic::FloatCond;
use crate::mir::settings::Denormals;
use crate::mir::{Flags, Op, Type, Value};
use crate::opt::fold;

impl Combiner<'_, '_> {
    pub(super) fn as_float(&self, value: Value) -> Option<f64> {
        Some(self.f.ty(value).float_kind()?.decode(self.f.as_splat(value)?))
    }

    fn negation_of(&self, value: Value) -> Option<Value> {
        self.made_by(Op::FNeg, value).map(|[x]| x)
    }

    pub(super) fn float(&mut self, op: Op) -> Option<Value> {
        self.flags = self.f.flags(self.inst);
        match (op, self.f.args(self.inst)) {
            (Op::FNeg, &[x]) => self.negation_of(x),
            (Op::FAbs, &[x]) => match self.f.def_op(x)? {
                (Op::FAbs, _) => Some(x),
                (Op::FNeg | Op::FCopySign, &[magnitude, ..]) => Some(self.unary(op, magnitude)),
                _ => None,
            },
            (Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint | Op::FRound, &[x]) => {
                let is_whole = |op| {
                    matches!(op, Op::SiToFp | Op::UiToFp | Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint)
                };
                is_whole(self.f.def_op(x)?.0).then_some(x)
            }
            // The device library asks so whether subnormals are flushed.
            (Op::FCanonicalize, &[x]) => {
                (!self.as_float(x)?.is_nan() && self.keeps_subnormals()).then_some(x)
            }
            (Op::FAdd, &[a, b]) => self.float_add(a, b),
            (Op::FSub, &[a, b]) => self.float_sub(a, b),
            (Op::FMul, &[a, b]) => self.float_mul(a, b),
            (Op::FDiv, &[a, b]) => self.float_div(a, b),
            (Op::Fma | Op::FMulAdd, &[a, b, c]) => self.multiply_add(op, a, b, c),
            (Op::FCmp(cond), &[a, b]) => self.float_compare(cond, a, b),
            _ => None,
        }
    }

    fn keeps_subnormals(&self) -> bool {
        let (cx, settings) = (self.sweep.cx, &self.sweep.cx.decl(self.f.symbol).settings);
        !cx.platform.has_driver && [settings.denormals(), settings.f32_denormals()] == [Denormals::Keep; 2]
    }

    /// Of the machine's own approximation.
    pub(super) fn reciprocal_of_constant(&mut self, ty: Type) -> Option<Value> {
        let [x] = self.operands();
        let divisor = self.as_float(x).filter(|&divisor| is_power_of_two(divisor))?;
        self.reciprocal(ty, divisor)
    }

    fn reciprocal(&mut self, ty: Type, divisor: f64) -> Option<Value> {
        let kind = ty.float_kind()?;
        let operands = [1.0, divisor].map(|x| (ty.lane(), kind.encode(x)));
        let reciprocal = kind.decode(fold::evaluate(Op::FDiv, ty.lane(), &operands)?);
        reciprocal.is_normal().then(|| self.f.float(ty, reciprocal))
    }

    /// Whether adding `addend` changes nothing. Adding +0 turns -0 into +0.
    fn is_neutral_addend(&self, addend: Option<f64>) -> bool {
        addend.is_some_and(|zero| zero == 0.0 && (zero.is_sign_negative() || self.flags.contains(Flags::NSZ)))
    }

    fn float_add(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is_neutral_addend(self.as_float(b)) {
            return Some(a);
        }
        let (x, y) = [(a, b), (b, a)].into_iter().find_map(|(x, y)| Some((x, self.negation_of(y)?)))?;
        Some(self.binary(Op::FSub, x, y))
    }

    fn float_sub(&mut self, a: Value, b: Value) -> Option<Value> {
        if self.is_neutral_addend(self.as_float(b).map(|subtrahend| -subtrahend)) {
            return Some(a);
        }
        if self.is_neutral_addend(self.as_float(a)) {
            return Some(self.unary(Op::FNeg, b));
        }
        self.negation_of(b).map(|y| self.binary(Op::FAdd, a, y))
    }

    fn float_mul(&mut self, a: Value, b: Value) -> Option<Value> {
        match self.as_float(b) {
            Some(1.0) => Some(a),
            Some(-1.0) => Some(self.unary(Op::FNeg, a)),
            Some(0.0) if self.flags.contains(Flags::NNAN | Flags::NSZ) => Some(b),
            _ => {
                let (x, y) = (self.negation_of(a)?, self.negation_of(b)?);
                Some(self.binary(Op::FMul, x, y))
            }
        }
    }

    fn float_div(&mut self, a: Value, b: Value) -> Option<Value> {
        let divisor = self
            .as_float(b)
            .filter(|&divisor| is_power_of_two(divisor) || self.flags.contains(Flags::ARCP))?;
        let reciprocal = self.reciprocal(self.f.ty(a), divisor)?;
        self.flags &= Flags::FAST_MATH;
        Some(self.binary(Op::FMul, a, reciprocal))
    }

    fn multiply_add(&mut self, op: Op, a: Value, b: Value, c: Value) -> Option<Value> {
        match (self.as_float(a), self.as_float(b)) {
            (_, Some(1.0)) => Some(self.binary(Op::FAdd, a, c)),
            (Some(_), Some(_)) if op == Op::FMulAdd => {
                let product = self.binary(Op::FMul, a, b);
                Some(self.binary(Op::FAdd, product, c))
            }
            _ => self.is_neutral_addend(self.as_float(c)).then(|| self.binary(Op::FMul, a, b)),
        }
    }

    fn float_compare(&mut self, cond: FloatCond, a: Value, b: Value) -> Option<Value> {
        if matches!(cond, FloatCond::False | FloatCond::True) {
            let ty = self.f.ty(self.f.result(self.inst));
            return Some(self.constant(ty, (cond == FloatCond::True).into()));
        }
        let (a, b) = (self.as_single(a)?, self.as_single(b)?);
        Some(self.fcmp(cond, a, b))
    }
}

fn is_power_of_two(number: f64) -> bool {
    number.is_normal() && number.to_bits() << 12 == 0
}

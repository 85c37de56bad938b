//! How large a float can be, by the instructions that make it.
//!
//! Random angles are `2π × uitofp(bits >> 8) × 2⁻²⁴`. Their sines need no code for huge operands.

use crate::mir::{Const, Function, Op, Value};

/// The most values that one question visits.
const BUDGET: u32 = 48;

/// No lane of `value` is further from zero, but for rounding errors. NaNs do not count.
pub(super) fn bound(f: &Function, value: Value) -> Option<f64> {
    Search { f, budget: BUDGET }.of(value)
}

struct Search<'f> {
    f: &'f Function,
    budget: u32,
}

impl Search<'_> {
    fn of(&mut self, value: Value) -> Option<f64> {
        self.budget = self.budget.checked_sub(1)?;
        let (f, value) = (self.f, self.f.resolve(value));
        let kind = f.ty(value).float_kind()?;
        let bound = match (f.as_const(value), f.def_op(value)) {
            (Some(&Const::Bits(bits)), _) => kind.decode(bits).abs(),
            (Some(Const::Undef | Const::Zero), _) => 0.0,
            (Some(Const::Composite(lanes)), _) => self.largest(lanes)?,
            (_, Some((Op::BuildVector, lanes))) => self.largest(lanes)?,
            (_, Some((Op::Select, args))) => self.largest(&args[1..])?,
            (_, Some((Op::FNeg | Op::FAbs | Op::FCopySign | Op::FpExt | Op::FpTrunc, args))) => {
                self.of(args[0])?
            }
            (_, Some((Op::ExtractElement, &[vector, _]))) => self.of(vector)?,
            (_, Some((Op::FAdd | Op::FSub, &[a, b]))) => self.of(a)? + self.of(b)?,
            (_, Some((Op::FMul, &[a, b]))) => self.of(a)? * self.of(b)?,
            (_, Some((Op::Fma | Op::FMulAdd, &[a, b, c]))) => self.of(a)? * self.of(b)? + self.of(c)?,
            (_, Some((Op::UiToFp, &[integer]))) => 2f64.powi(self.digits(integer)?.into()),
            (_, Some((Op::SiToFp, &[integer]))) => 2f64.powi(f.ty(integer).int_bits()?.into()),
            _ => return None,
        };
        // No later step makes an infinity small again, and the least denormals are rounded coarsely.
        let is_finite = kind.decode(kind.encode(2.0 * bound)).is_finite();
        is_finite.then(|| bound.max(kind.decode(1 << 10)))
    }

    fn largest(&mut self, values: &[Value]) -> Option<f64> {
        values.iter().try_fold(0.0, |largest, &value| Some(self.of(value)?.max(largest)))
    }

    /// How many binary digits an unsigned integer has at most.
    fn digits(&self, integer: Value) -> Option<u16> {
        let (f, integer) = (self.f, self.f.resolve(integer));
        let width = f.ty(integer).int_bits()?;
        Some(match f.def_op(integer) {
            Some((Op::LShr, &[_, amount])) if let Some(amount) = f.as_bits(amount) => {
                width.checked_sub(amount.try_into().ok()?)?
            }
            Some((Op::ZExt, &[narrow])) => f.ty(narrow).int_bits()?,
            _ => width,
        })
    }
}

//! The elementary functions of `float` and `double`, at OpenCL's accuracy, for targets that lack them.
//!
//! Every target must round additions, multiplications and conversions correctly, and divide to 2.5 ulp.
//! It names what else it has as [`Primitives`], and the formulas are shorter for each. They build generic
//! MIR, which is legalized in its turn.

mod angles;
pub(crate) mod exact;
pub(crate) mod exponential;
pub(crate) mod formula;
mod magnitude;
pub(crate) mod pair;
pub(crate) mod power;
pub(crate) mod quotient;
pub(crate) mod series;
pub(crate) mod trigonometric;

use self::formula::{Formula, Term};
use crate::mir::{Builder, Op, Value};

bitflags::bitflags! {
    /// The generic operations that a target computes by itself, on `float` and `double`.
    #[derive(Clone, Copy)]
    pub(crate) struct Primitives: u8 {
        const FMA = 1 << 0;
        /// `G_FLDEXP` and `G_FFREXP`.
        const EXPONENTS = 1 << 1;
        /// `G_FDIV` and `G_FSQRT`, correctly rounded for all operands.
        const DIVISION_AND_ROOT = 1 << 2;
        /// `G_FEXP2` of a `float` to 1 ulp, even with `afn`, where the result is normal.
        const FLOAT_EXP2 = 1 << 3;
    }
}

/// A function of scalars.
pub(crate) type Body = for<'f> fn(&[Term<'f>]) -> Term<'f>;

/// The formula for a generic operation.
pub(crate) fn function(op: Op) -> Option<Body> {
    use {exponential as exp, trigonometric as trig};
    Some(match op {
        Op::FRem => |x| exact::fmod(x[0], x[1]),
        Op::FDiv => |x| quotient::divide(x[0], x[1]),
        Op::FSqrt => |x| quotient::root(x[0]),
        Op::FExp => |x| exp::exp(x[0]),
        Op::FExp2 => |x| exp::exp2(x[0]),
        Op::FExp10 => |x| exp::exp10(x[0]),
        Op::FLog => |x| exp::log(x[0]),
        Op::FLog2 => |x| exp::log2(x[0]),
        Op::FLog10 => |x| exp::log10(x[0]),
        Op::FSinh => |x| exp::sinh(x[0]),
        Op::FCosh => |x| exp::cosh(x[0]),
        Op::FTanh => |x| exp::tanh(x[0]),
        Op::FPow => |x| power::pow(x[0], x[1]),
        Op::FPowI => |x| power::pown(x[0], x[1]),
        Op::FSin => |x| trig::sin(x[0]),
        Op::FCos => |x| trig::cos(x[0]),
        Op::FTan => |x| trig::tan(x[0]),
        Op::FAsin => |x| trig::asin(x[0]),
        Op::FAcos => |x| trig::acos(x[0]),
        Op::FAtan => |x| trig::atan2(x[0], x[0].like(1.0)),
        Op::FAtan2 => |x| trig::atan2(x[0], x[1]),
        _ => return None,
    })
}

/// Builds a formula of some values at `b`.
pub(crate) fn compute(
    b: &mut Builder,
    primitives: Primitives,
    args: &[Value],
    body: impl for<'f> FnOnce(&[Term<'f>]) -> Term<'f>,
) -> Value {
    let formula = Formula::at(b, primitives);
    body(&args.iter().map(|&arg| formula.term(arg)).collect::<Vec<_>>()).value
}

//! The functions, their bounds in OpenCL C for `float` and `double`, and their references.

use std::f64::consts::PI;

use self::Operands::{One, Power, Product, Tie, Two, WithInteger};
use self::Spelling::{Builtin, Code, Instruction, Intrinsic};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Instruction,
    Intrinsic,
    /// Instructions that give `%r`, in which `TYPE` stands for the type.
    Code(&'static str),
    /// Only OpenCL has it.
    Builtin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operands {
    One,
    Two,
    /// A base and an exponent.
    Power,
    /// The second is an `i32`.
    WithInteger,
    /// Two factors and an addend.
    Product,
    /// A `double` at or next to a tie of the type.
    Tie,
}

/// A bound of 0 asks for the correctly rounded result.
pub(super) type Function = (&'static str, Spelling, Operands, f64, fn(f64, f64, f64) -> f64);

const FREXP: &str = "%both = call {TYPE, i32} @llvm.frexp(TYPE %x0)
                     %r = extractvalue {TYPE, i32} %both, 0";
const FROM_LONG: &str = "%long = call i64 @llvm.fptosi.sat(double %x0)
                         %r = sitofp i64 %long to TYPE";

#[rustfmt::skip]
pub(super) const FUNCTIONS: &[Function] = &[
    ("fadd", Instruction, Two, 0.0, |x, y, _| x + y),
    ("fsub", Instruction, Two, 0.0, |x, y, _| x - y),
    ("fmul", Instruction, Two, 0.0, |x, y, _| x * y),
    ("fdiv", Instruction, Two, 0.0, |x, y, _| x / y),
    ("frem", Instruction, Two, 0.0, |x, y, _| libm::fmod(x, y)),
    ("fneg", Instruction, One, 0.0, |x, _, _| -x),
    ("fabs", Intrinsic, One, 0.0, |x, _, _| x.abs()),
    ("copysign", Intrinsic, Two, 0.0, |x, y, _| x.copysign(y)),
    ("canonicalize", Intrinsic, One, 0.0, |x, _, _| x),
    ("fma", Intrinsic, Product, 0.0, libm::fma),
    ("minnum", Intrinsic, Two, 0.0, |x, y, _| libm::fminimum_num(x, y)),
    ("maxnum", Intrinsic, Two, 0.0, |x, y, _| libm::fmaximum_num(x, y)),
    ("minimum", Intrinsic, Two, 0.0, |x, y, _| libm::fminimum(x, y)),
    ("maximum", Intrinsic, Two, 0.0, |x, y, _| libm::fmaximum(x, y)),
    ("minimumnum", Intrinsic, Two, 0.0, |x, y, _| libm::fminimum_num(x, y)),
    ("maximumnum", Intrinsic, Two, 0.0, |x, y, _| libm::fmaximum_num(x, y)),
    ("floor", Intrinsic, One, 0.0, |x, _, _| x.floor()),
    ("ceil", Intrinsic, One, 0.0, |x, _, _| x.ceil()),
    ("trunc", Intrinsic, One, 0.0, |x, _, _| x.trunc()),
    ("rint", Intrinsic, One, 0.0, |x, _, _| x.round_ties_even()),
    ("round", Intrinsic, One, 0.0, |x, _, _| x.round()),
    ("ldexp", Intrinsic, WithInteger, 0.0, |x, n, _| libm::ldexp(x, n as i32)),
    ("frexp", Code(FREXP), One, 0.0, |x, _, _| libm::frexp(x).0),
    ("fptrunc", Code("%r = fptrunc double %x0 to TYPE"), Tie, 0.0, |x, _, _| x),
    ("sitofp", Code(FROM_LONG), Tie, 0.0, |x, _, _| x as i64 as f64),
    ("sqrt", Intrinsic, One, 0.0, |x, _, _| x.sqrt()),
    ("exp", Intrinsic, One, 3.0, |x, _, _| libm::exp(x)),
    ("exp2", Intrinsic, One, 3.0, |x, _, _| libm::exp2(x)),
    ("exp10", Intrinsic, One, 3.0, |x, _, _| libm::pow(10.0, x)),
    ("log", Intrinsic, One, 3.0, |x, _, _| libm::log(x)),
    ("log2", Intrinsic, One, 3.0, |x, _, _| libm::log2(x)),
    ("log10", Intrinsic, One, 3.0, |x, _, _| libm::log10(x)),
    ("pow", Intrinsic, Power, 16.0, |x, y, _| x.powf(y)),
    ("powi", Intrinsic, WithInteger, 16.0, |x, n, _| x.powf(n)),
    ("powi 16", Code("%r = call TYPE @llvm.powi(TYPE %x0, i32 16)"), One, 16.0, |x, _, _| x.powf(16.0)),
    ("powi -8", Code("%r = call TYPE @llvm.powi(TYPE %x0, i32 -8)"), One, 16.0, |x, _, _| x.powf(-8.0)),
    ("sin", Intrinsic, One, 4.0, |x, _, _| libm::sin(x)),
    ("cos", Intrinsic, One, 4.0, |x, _, _| libm::cos(x)),
    ("tan", Intrinsic, One, 5.0, |x, _, _| libm::tan(x)),
    ("asin", Intrinsic, One, 4.0, |x, _, _| libm::asin(x)),
    ("acos", Intrinsic, One, 4.0, |x, _, _| libm::acos(x)),
    ("atan", Intrinsic, One, 5.0, |x, _, _| libm::atan(x)),
    ("atan2", Intrinsic, Two, 6.0, |y, x, _| y.atan2(x)),
    ("sinh", Intrinsic, One, 4.0, |x, _, _| libm::sinh(x)),
    ("cosh", Intrinsic, One, 4.0, |x, _, _| libm::cosh(x)),
    ("tanh", Intrinsic, One, 5.0, |x, _, _| libm::tanh(x)),
    ("rsqrt", Builtin, One, 2.0, |x, _, _| 1.0 / x.sqrt()),
    ("cbrt", Builtin, One, 2.0, |x, _, _| libm::cbrt(x)),
    ("hypot", Builtin, Two, 4.0, |x, y, _| libm::hypot(x, y)),
    ("remainder", Builtin, Two, 0.0, |x, y, _| libm::remainder(x, y)),
    ("expm1", Builtin, One, 3.0, |x, _, _| libm::expm1(x)),
    ("log1p", Builtin, One, 2.0, |x, _, _| libm::log1p(x)),
    ("pown", Builtin, WithInteger, 16.0, |x, n, _| x.powf(n)),
    ("powr", Builtin, Power, 16.0, |x, y, _| if (x.ln() * y).is_nan() { f64::NAN } else { x.abs().powf(y) }),
    ("rootn", Builtin, WithInteger, 16.0, |x, n, _| root(x, n)),
    ("asinh", Builtin, One, 4.0, |x, _, _| libm::asinh(x)),
    ("acosh", Builtin, One, 4.0, |x, _, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    ("atanh", Builtin, One, 5.0, |x, _, _| libm::atanh(x)),
    ("sinpi", Builtin, One, 4.0, |x, _, _| sinpi(x, 0.0)),
    ("cospi", Builtin, One, 4.0, |x, _, _| sinpi(x, 1.0)),
    ("asinpi", Builtin, One, 5.0, |x, _, _| libm::asin(x) / PI),
    ("acospi", Builtin, One, 5.0, |x, _, _| libm::acos(x) / PI),
    ("atanpi", Builtin, One, 5.0, |x, _, _| libm::atan(x) / PI),
    ("atan2pi", Builtin, Two, 6.0, |y, x, _| y.atan2(x) / PI),
    ("erf", Builtin, One, 16.0, |x, _, _| libm::erf(x)),
    ("erfc", Builtin, One, 16.0, |x, _, _| libm::erfc(x)),
    ("tgamma", Builtin, One, 16.0, |x, _, _| libm::tgamma(x)),
    ("lgamma", Builtin, One, 16.0, |x, _, _| libm::lgamma(x)),
];

/// `sin(πx + quarter_turns × π/2)`, reduced exactly.
fn sinpi(x: f64, quarter_turns: f64) -> f64 {
    let within = x % 2.0;
    let n = (2.0 * within).round();
    let rest = (within - n / 2.0) * PI;
    [rest.sin(), rest.cos(), -rest.sin(), -rest.cos()][(n + quarter_turns).rem_euclid(4.0) as usize]
}

/// The exponent's whole multiples of `n` are taken out first, so that the error of `1 / n` stays small.
fn root(x: f64, n: f64) -> f64 {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || x < 0.0 && !is_odd {
        return f64::NAN;
    }
    let whole = libm::frexp(x).1 / n as i32;
    let size = libm::ldexp(libm::ldexp(x.abs(), -whole * n as i32).powf(n.recip()), whole);
    if is_odd { size.copysign(x) } else { size }
}

/// `x × y + z` for operands of up to 26 digits. Where that is inexact, its last digit is odd, so that
/// rounding it further gives what rounding once does.
pub(super) fn odd_fma(x: f64, y: f64, z: f64) -> f64 {
    let (product, sum) = (x * y, x * y + z);
    let lost = if product.abs() < z.abs() { product - (sum - z) } else { z - (sum - product) };
    match sum.to_bits() % 2 {
        0 if lost > 0.0 => sum.next_up(),
        0 if lost < 0.0 => sum.next_down(),
        _ => sum,
    }
}

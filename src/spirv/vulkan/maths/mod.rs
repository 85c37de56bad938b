//! OpenCL's maths for Vulkan, at OpenCL's accuracy.
//!
//! `GLSL.std.450` promises little: its sine is good to 2⁻¹¹ between -π and π, and its `fma` need not
//! fuse. So the functions come from [`crate::lower::maths`], with none of its primitives, and those that
//! only OpenCL has are built on it here. A long one becomes a function of scalars, which the module
//! holds once.

mod exact;
mod gamma;
mod lanes;
mod rounding;
mod simple;
mod special;

use std::f64::consts::FRAC_1_PI;
use std::ops::RangeInclusive;

use rspirv::spirv::{FPRoundingMode, Op as Spv, OpenclStd100Op as Ocl};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::declare;
use crate::lower::expand::Results;
use crate::lower::maths::exact::{fma, frexp, ldexp, short_fma};
use crate::lower::maths::formula::{Formula, Term};
use crate::lower::maths::power::with_special_cases;
use crate::lower::maths::{self, Body, Primitives, exponential, trigonometric as trig};
use crate::mir::generic::CallSite;
use crate::mir::{
    Builder, CallConv, Context, Fault, Flags, FloatKind, Function, FunctionDecl, Inst, Loc, Op, Position,
    Signature, Symbol, SymbolKind, Type, Value,
};
use crate::spirv::native::{self, PURE};
use crate::spirv::select::generic_equivalent;
use crate::spirv::target::Target;

/// What every device has.
const PRIMITIVES: Primitives = Primitives::empty();

/// A function of the library: its result, and what it stores through its pointer.
fn entry(op: Ocl) -> Option<(Body, Option<Body>)> {
    let generic = |op| Some((maths::function(op)?, None));
    let body: Body = match op {
        Ocl::sincos => return Some((maths::function(Op::FSin)?, maths::function(Op::FCos))),
        Ocl::remquo => {
            return Some((|x| exact::remquo(x[0], x[1])[0], Some(|x| exact::remquo(x[0], x[1])[1])));
        }
        Ocl::lgamma_r => {
            return Some((|x| gamma::lgamma(x[0])[0], Some(|x| gamma::lgamma(x[0])[1])));
        }
        Ocl::half_log => return generic(Op::FLog),
        Ocl::half_log2 => return generic(Op::FLog2),
        Ocl::half_log10 => return generic(Op::FLog10),
        Ocl::half_sin => return generic(Op::FSin),
        Ocl::half_cos => return generic(Op::FCos),
        Ocl::half_tan => return generic(Op::FTan),
        Ocl::pown => return generic(Op::FPowI),
        Ocl::rsqrt => |x| exact::rsqrt(x[0]),
        Ocl::hypot => |x| exact::length(x),
        Ocl::fma => |x| fma(x[0], x[1], x[2]),
        Ocl::remainder => |x| exact::remquo(x[0], x[1])[0],
        Ocl::ldexp => |x| ldexp(x[0], x[1]),
        Ocl::expm1 => |x| exponential::expm1(x[0]),
        Ocl::log1p => |x| special::log1p(x[0]),
        Ocl::powr | Ocl::half_powr => |x| special::powr(x[0], x[1]),
        Ocl::rootn => |x| special::rootn(x[0], x[1]),
        Ocl::sinpi => |x| special::sinpi(x[0]),
        Ocl::cospi => |x| special::cospi(x[0]),
        Ocl::tanpi => |x| special::tanpi(x[0]),
        Ocl::asinpi => |x| trig::asin(x[0]) * FRAC_1_PI,
        Ocl::acospi => |x| trig::acos(x[0]) * FRAC_1_PI,
        Ocl::atanpi => |x| trig::atan2(x[0], x[0].like(1.0)) * FRAC_1_PI,
        Ocl::atan2pi => |x| trig::atan2(x[0], x[1]) * FRAC_1_PI,
        Ocl::asinh => |x| special::asinh(x[0]),
        Ocl::acosh => |x| special::acosh(x[0]),
        Ocl::atanh => |x| special::atanh(x[0]),
        Ocl::cbrt => |x| special::cbrt(x[0]),
        Ocl::lgamma => |x| gamma::lgamma(x[0])[0],
        Ocl::erf => |x| gamma::erf(x[0]),
        Ocl::erfc => |x| gamma::erfc(x[0]),
        Ocl::tgamma => |x| gamma::tgamma(x[0]),
        _ => return generic(generic_equivalent(op)?),
    };
    Some((body, None))
}

pub(super) fn is_in_library(op: Ocl) -> bool {
    entry(op).is_some()
}

/// The functions that a module has called so far.
pub(super) struct Library<'t> {
    target: &'t Target,
    /// By instruction, by whether it is the stored result, and by the type of the first operand.
    known: FxHashMap<(Ocl, bool, Type), (Symbol, CallSite)>,
    functions: Vec<Function>,
}

impl<'t> Library<'t> {
    pub(super) fn new(target: &'t Target) -> Self {
        Self { target, known: FxHashMap::default(), functions: Vec::new() }
    }

    pub(super) fn into_functions(self) -> Vec<Function> {
        self.functions
    }

    /// Builds the instruction `op`, whose result is a `ty`.
    pub(super) fn build(
        &mut self,
        cx: &mut Context,
        b: &mut Builder,
        op: Ocl,
        ty: Type,
        args: &[Value],
    ) -> Result<Value, Fault> {
        let (loc, formula) = (b.loc, Formula::at(b, PRIMITIVES));
        let mut args: Vec<Term> = args.iter().map(|&arg| formula.term(arg)).collect();
        let refuse = |cx: &Context| {
            let construct = format_args!("on Vulkan, `{op:?}` that gives `{}`", cx.types.display(ty));
            Fault::unsupported(construct, loc)
        };
        let pointer = args.pop_if(|last| last.ty().addr_space().is_some());
        let &x = args.first().ok_or_else(|| refuse(cx))?;
        let is_short = ty.float_kind().is_some_and(|kind| kind.bits() == 16);
        let (result, stored) = match (op, entry(op)) {
            (Ocl::fma, _) if is_short => (short_fma(x, args[1], args[2]), None),
            (Ocl::frexp, _) => pair(frexp(x)),
            (Ocl::fract, _) => pair(exact::fract(x)),
            (Ocl::modf, _) => pair(exact::modf(x)),
            (_, Some((body, stored_body))) => {
                for arg in args.iter_mut().filter(|arg| is_short && arg.ty() == ty) {
                    *arg = arg.to(Op::FpExt, Type::F32);
                }
                let mut call = |body, is_stored| {
                    let result = self.call(cx, (op, is_stored), body, &args, loc);
                    if result.ty().float_kind().is_some() { result.to(Op::FpTrunc, ty) } else { result }
                };
                (call(body, false), stored_body.map(|body| call(body, true)))
            }
            _ => (simple::build(op, ty, &args).ok_or_else(|| refuse(cx))?, None),
        };
        if let (Some(pointer), Some(stored)) = (pointer, stored) {
            let align = cx.layout.align_of(stored.ty());
            stored.build(|b| {
                b.store(stored.value, pointer.value, align);
                stored.value
            });
        }
        Ok(result.value)
    }

    /// Calls a function for each lane.
    fn call<'f>(
        &mut self,
        cx: &mut Context,
        which: (Ocl, bool),
        body: Body,
        args: &[Term<'f>],
        loc: Loc,
    ) -> Term<'f> {
        let params: Vec<Type> = args.iter().map(|arg| arg.ty().lane()).collect();
        let primitives = if self.target.has_fma(params[0]) { Primitives::FMA } else { PRIMITIVES };
        let (symbol, site) = *self.known.entry((which.0, which.1, params[0])).or_insert_with(|| {
            let name = format!(
                "lanec.{:?}{}.{}",
                which.0,
                if which.1 { ".stored" } else { "" },
                cx.types.display(params[0])
            );
            let (function, site) = define(cx, name, &params, primitives, body, loc);
            self.functions.push(function);
            (self.functions[self.functions.len() - 1].symbol, site)
        });
        let lanes: Vec<Vec<Term>> = args.iter().map(|arg| arg.lanes().collect()).collect();
        args[0].with_lanes((0..lanes[0].len()).map(|lane| {
            let operands: Vec<Value> = lanes.iter().map(|arg| arg[lane].value).collect();
            args[0].build(|b| native::call(b, cx, symbol, site, &operands))
        }))
    }
}

fn pair([result, stored]: [Term; 2]) -> (Term, Option<Term>) {
    (result, Some(stored))
}

fn define(
    cx: &mut Context,
    name: String,
    params: &[Type],
    primitives: Primitives,
    body: Body,
    loc: Loc,
) -> (Function, CallSite) {
    let symbol = declare(cx, name, Default::default(), loc, SymbolKind::Removed);
    let mut f = Function::new(symbol);
    let (values, block): (Vec<Value>, _) =
        (params.iter().map(|&ty| f.add_param(ty)).collect(), f.append_block());
    let ret = Builder::new(&mut f, Position::End(block), loc).inst(Op::Ret, &[], &[]);

    let result = maths::compute(&mut Builder::before(&mut f, ret), primitives, &values, body);
    f.rewrite(ret, Op::Ret, &[result]);

    let params = params.iter().map(|&ty| ty.into()).collect();
    let signature = cx.intern_signature(Signature {
        conv: CallConv::SpirFunc,
        result: f.ty(result).into(),
        params,
        variadic: false,
    });
    cx.symbols[symbol].kind = SymbolKind::Function(FunctionDecl::new(signature));
    (f, CallSite { signature, attrs: PURE, in_funclet: false })
}

/// Builds a formula of some values.
fn compute<const N: usize>(
    b: &mut Builder,
    args: [Value; N],
    body: impl for<'f> FnOnce([Term<'f>; N]) -> Term<'f>,
) -> Value {
    maths::compute(b, PRIMITIVES, &args, |terms| body(std::array::from_fn(|at| terms[at])))
}

/// Vulkan's division of `float`s is good to 2.5 ulp only for these divisors.
pub(super) fn divide(b: &mut Builder, inst: Inst) -> Option<Value> {
    const DIVISORS: RangeInclusive<f64> = f32::MIN_POSITIVE as f64..=(1u128 << 126) as f64;
    let args @ [_, y] = b.f.first_args(inst);
    let is_safe =
        b.f.as_splat(y).is_some_and(|bits| DIVISORS.contains(&FloatKind::Single.decode(bits).abs()));
    (b.f.ty(y).lane() == Type::F32 && b.f.flags(inst).contains(Flags::ULP_2_5) && !is_safe)
        .then(|| compute(b, args, |[x, y]| x.over_any(y)))
}

/// `pow` as relaxed maths defines it. The device's own takes no negative base.
pub(super) fn rough_power(b: &mut Builder, inst: Inst) -> Value {
    let args = b.f.first_args(inst);
    compute(b, args, |[x, y]| with_special_cases((x.abs().rough(Op::FLog2) * y).rough(Op::FExp2), x, y))
}

/// A conversion to the floats of `ty` that rounds in a given direction.
pub(super) fn convert(b: &mut Builder, op: Spv, mode: FPRoundingMode, ty: Type, x: Value) -> Value {
    let kind = ty.float_kind().expect("only conversions to floats keep a rounding mode");
    compute(b, [x], |[x]| match op {
        Spv::FConvert => rounding::narrow(x, kind, mode).to(Op::Bitcast, ty),
        _ => rounding::round_integer(x, op == Spv::ConvertSToF, ty.lane(), mode),
    })
}

pub(super) fn widen_half(b: &mut Builder, bits: Value, ty: Type) -> Value {
    compute(b, [bits], |[bits]| rounding::widen_half(bits).to(Op::FpExt, ty))
}

pub(super) fn narrow_to_half(b: &mut Builder, x: Value, mode: FPRoundingMode) -> Value {
    compute(b, [x], |[x]| rounding::narrow(x, FloatKind::Half, mode))
}

/// The scalar operations that Vulkan lacks and that legalization itself may build.
pub(in crate::spirv) fn expand(b: &mut Builder, inst: Inst) -> Option<Results> {
    let (op, args) = (b.f.op(inst), Results::from_slice(b.f.args(inst)));
    let exponent = b.f.defs(inst).get(1).map(|&def| b.f.ty(def));
    let constant = args.last().and_then(|&last| b.f.as_signed(last));
    let formula = Formula::at(b, PRIMITIVES);
    let [x, y] = [args.first()?, args.last()?].map(|&arg| formula.term(arg));
    let is_wide_float = matches!(x.ty(), Type::F32 | Type::F64);
    Some(match op {
        // Converting an `i64` in words comes here, and the general way converts one.
        Op::FLdexp if is_wide_float && let Some(exponent @ -126..=127) = constant => {
            smallvec![(x * 2f64.powi(exponent as i32)).value]
        }
        Op::FLdexp if is_wide_float && y.ty() == Type::I32 => smallvec![ldexp(x, y).value],
        Op::FFrexp if is_wide_float && exponent == Some(Type::I32) => {
            frexp(x).iter().map(|term| term.value).collect()
        }
        Op::FTrunc if x.ty() == Type::F64 => smallvec![exact::floor(x.abs()).copysign(x).value],
        Op::FRint if x.ty() == Type::F64 => smallvec![exact::rint(x).value],
        Op::FFloor | Op::FCeil | Op::FTrunc | Op::FRint if is_wide_float => {
            smallvec![exact::round(op, x).value]
        }
        Op::FMinNum | Op::FMaxNum if is_wide_float => {
            let (less, more) = if op == Op::FMinNum { (y, x) } else { (x, y) };
            // -0 is less than +0.
            let is_better = less.lt(more) | less.eq(more) & less.is_negative();
            smallvec![x.unless(is_better | x.magnitude().gt(x.format().infinity), y).value]
        }
        Op::SRem if x.ty() != Type::I1 => smallvec![(x - x.apply(Op::SDiv, &[y]) * y).value],
        _ => return None,
    })
}

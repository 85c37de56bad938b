//! The builtins that are a few operations, and so are built in place.

use std::f64::consts::{LOG2_10, LOG10_2, PI};

use rspirv::spirv::OpenclStd100Op::{self as Ocl, *};

use super::exact;
use crate::lower::maths::formula::Term;
use crate::mir::{Op, Type};

/// The result of `op`, of type `ty`, if it is one of those.
pub(super) fn build<'f>(op: Ocl, ty: Type, args: &[Term<'f>]) -> Option<Term<'f>> {
    let [x, y, z] = [0, 1, 2].map(|index| args[index.min(args.len() - 1)]);
    let parts = |vector: Term<'f>| vector.lanes().collect::<Vec<_>>();
    Some(match op {
        fclamp => x.max(y).min(z),
        fmax_common => x.max(y),
        fmin_common => x.min(y),
        degrees => x * (180.0 / PI),
        radians => x * (PI / 180.0),
        mix => (y - x).mad(z, x),
        step => x.like(1.0).unless(y.lt(x), 0.0),
        smoothstep => {
            let t = ((z - x) / (y - x)).max(0.0).min(1.0);
            t * t * (3.0 - t * 2.0)
        }
        sign => x.unless(x.gt(0.0), 1.0).unless(x.lt(0.0), -1.0).unless(x.is_nan(), 0.0),
        fdim => (x - y).unless(x.le(y), 0.0),
        maxmag => x.max(y).unless(x.abs().gt(y.abs()), x).unless(y.abs().gt(x.abs()), y),
        minmag => x.min(y).unless(x.abs().lt(y.abs()), x).unless(y.abs().lt(x.abs()), y),
        nan => x.build(|b| b.f.float(ty, f64::NAN)),
        ilogb => exact::ilogb(x),
        logb => exact::logb(x),
        nextafter => exact::nextafter(x, y),

        native_cos => x.rough(Op::FCos),
        native_sin => x.rough(Op::FSin),
        native_tan => x.rough(Op::FTan),
        native_exp | half_exp => x.rough(Op::FExp),
        native_exp2 | half_exp2 => x.rough(Op::FExp2),
        native_exp10 | half_exp10 => (x * LOG2_10).rough(Op::FExp2),
        native_log => x.rough(Op::FLog),
        native_log2 => x.rough(Op::FLog2),
        native_log10 => x.rough(Op::FLog2) * LOG10_2,
        native_powr => (y * x.rough(Op::FLog2)).rough(Op::FExp2),
        native_sqrt | half_sqrt => x.rough(Op::FSqrt),
        native_rsqrt | half_rsqrt => 1.0 / x.rough(Op::FSqrt),
        native_recip | half_recip => 1.0 / x,
        native_divide | half_divide => x / y,

        length => exact::length(&parts(x)),
        distance => exact::length(&parts(x - y)),
        normalize => exact::normalize(&parts(x)),
        fast_length => exact::sum_of_squares(&parts(x)).rough(Op::FSqrt),
        fast_distance => exact::sum_of_squares(&parts(x - y)).rough(Op::FSqrt),
        fast_normalize => {
            let squares = exact::sum_of_squares(&parts(x));
            let factor = (1.0 / squares.rough(Op::FSqrt)).unless(squares.eq(0.0), 1.0);
            Term::gather(x.lanes().map(|part| part * factor))
        }
        cross if ty.lanes() >= 3 => {
            let (a, b) = (parts(x), parts(y));
            let part = |i: usize| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
            Term::gather((0..a.len()).map(|i| if i < 3 { part(i) } else { a[0].like(0.0) }))
        }
        shuffle | shuffle2 => {
            let source = Term::gather(args[..args.len() - 1].iter().flat_map(|vector| vector.lanes()));
            let last = i64::from(source.ty().lanes()) - 1;
            Term::gather(z.lanes().map(|index| source.lane(index & last)))
        }
        _ => return integer(op, ty, [x, y, z]),
    })
}

fn integer<'f>(op: Ocl, ty: Type, [x, y, z]: [Term<'f>; 3]) -> Option<Term<'f>> {
    let bits = x.ty().int_bits()?;
    let is_signed = matches!(op, s_abs_diff | s_hadd | s_rhadd | s_clamp | s_mad_hi | s_mad_sat);
    let pick = |signed: Op, unsigned: Op| if is_signed { signed } else { unsigned };
    let (least, greatest) = (pick(Op::SMin, Op::UMin), pick(Op::SMax, Op::UMax));
    let half_difference = || (x ^ y).apply(pick(Op::AShr, Op::LShr), &[x.like(1)]);
    Some(match op {
        s_abs_diff | u_abs_diff => x.apply(greatest, &[y]) - x.apply(least, &[y]),
        s_hadd | u_hadd => (x & y) + half_difference(),
        s_rhadd | u_rhadd => (x | y) - half_difference(),
        s_clamp | u_clamp => x.apply(greatest, &[y]).apply(least, &[z]),
        s_mad_hi | u_mad_hi => x.apply(pick(Op::SMulH, Op::UMulH), &[y]) + z,
        s_mul24 | u_mul24 => x * y,
        s_mad24 | u_mad24 => x * y + z,
        s_upsample | u_upsample => x.to(Op::ZExt, ty) << i64::from(bits) | y.to(Op::ZExt, ty),
        s_mad_sat | u_mad_sat if bits <= 64 => {
            let extend = |term: Term<'f>| term.to(pick(Op::SExt, Op::ZExt), Type::Int(2 * bits));
            let wide = extend(x) * extend(y) + extend(z);
            let narrow = wide.to(Op::ZExt, ty);
            let top = if is_signed { x.like(-1) >> 1 } else { x.like(-1) };
            let bound = if is_signed { top.unless(wide.lt(0), !top) } else { top };
            narrow.unless(wide.ne(extend(narrow)), bound)
        }
        _ => return None,
    })
}

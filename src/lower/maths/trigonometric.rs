//! Sines, tangents and their inverses.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use super::Primitives;
use super::angles::{Reduced, reduce};
use super::exact::sqrt;
use super::formula::Term;
use super::series::{alternating, factorial};
use crate::mir::{Op, Type};

/// The sine and the cosine of a reduced angle's rest, which the error of the count can take past π/4.
fn small_sin_cos(r: Term) -> [Term; 2] {
    let (square, range) = (r * r, 0.0..=r.format().pick(0.7, 0.62));
    let sine = square.series(range.clone(), [3, 6], |n| -alternating(n) / factorial(2 * n + 3));
    let cosine = square.series(range, [3, 6], |n| alternating(n) / factorial(2 * n + 4));
    [r.mad(square * sine, r), square.mad(square.mad(cosine, -0.5), 1.0)]
}

pub(crate) fn sine_of([count, rest]: Reduced) -> Term {
    let [sine, cosine] = small_sin_cos(rest);
    let width = rest.format().kind.bits();
    let half_turns = count.to(Op::ZExt, Type::Int(width)) << i64::from(width - 2);
    sine.unless(count.has(1), cosine).times_sign_of(half_turns)
}

pub(super) fn sin(x: Term) -> Term {
    sine_of(reduce(x)).times_sign_of(x)
}

pub(super) fn cos(x: Term) -> Term {
    let [count, rest] = reduce(x);
    sine_of([count + 1, rest])
}

pub(super) fn tan(x: Term) -> Term {
    let [count, rest] = reduce(x);
    let [sine, cosine] = small_sin_cos(rest);
    (sine.unless(count.has(1), -cosine) / cosine.unless(count.has(1), sine)).times_sign_of(x)
}

pub(crate) fn atan2<'f>(y: Term<'f>, x: Term<'f>) -> Term<'f> {
    let is_steep = y.abs().gt(x.abs());
    let (short, long) = (y.abs().unless(is_steep, x.abs()), x.abs().unless(is_steep, y.abs()));
    let slope = if x.target_has(Primitives::DIVISION_AND_ROOT) { short / long } else { short.over_any(long) };
    let slope = slope.unless(short.is_infinite(), 1.0).unless(long.eq(0.0), 0.0);
    // Past an eighth of a half turn, measure from the diagonal.
    let is_near_diagonal = slope.gt(SQRT_2 - 1.0);
    let t = slope.unless(is_near_diagonal, (slope - 1.0).over(slope + 1.0));
    let series = (t * t).series(0.0..=0.172, [5, 11], |n| -alternating(n) / f64::from(2 * n + 3));
    let angle = t.mad(t * t * series, t);
    let angle = angle.unless(is_near_diagonal, angle + FRAC_PI_4);
    let angle = angle.unless(is_steep, FRAC_PI_2 - angle);
    angle.unless(x.is_negative(), PI - angle).copysign(y).unless(x.is_nan() | y.is_nan(), f64::NAN)
}

/// Whether `|x|` is past a half. If not, `asin |x|`; and if so, half of `acos |x|`, whose sine is small.
fn small_asin(x: Term) -> [Term; 2] {
    let is_steep = x.abs().gt(0.5);
    let square = (x * x).unless(is_steep, x.abs().mad(-0.5, 0.5));
    let sine = x.abs().unless(is_steep, sqrt(square));
    let series = square.series(0.0..=0.25, [5, 12], |n| {
        (1..=n + 1).map(|k| 1.0 - 0.5 / f64::from(k)).product::<f64>() / f64::from(2 * n + 3)
    });
    [is_steep, sine.mad(square * series, sine)]
}

pub(crate) fn asin(x: Term) -> Term {
    let [is_steep, angle] = small_asin(x);
    angle.unless(is_steep, angle.mad(-2.0, FRAC_PI_2)).copysign(x)
}

pub(crate) fn acos(x: Term) -> Term {
    let [is_steep, angle] = small_asin(x);
    let steep = (angle * 2.0).unless(x.lt(0.0), angle.mad(-2.0, PI));
    (FRAC_PI_2 - angle.copysign(x)).unless(is_steep, steep)
}

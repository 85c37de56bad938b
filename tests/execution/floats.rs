//! The accuracy of floating-point expansions on gfx1100, against Rust's `f64`.

use fastrand::Rng;
use half::{bf16, f16};

use crate::target::{Target, evaluate, evaluate_on};

const FLUSH: &str = r#""denormal-fp-math-f32"="preserve-sign,preserve-sign""#;

/// Pairs of every size and class, and a good share of modest ones.
fn singles() -> Vec<[f32; 2]> {
    let mut rng = Rng::with_seed(3);
    let specials = [
        0.0,
        -0.0,
        1.0,
        -1.0,
        2.0,
        -3.0,
        0.5,
        1e-45,
        1e-39,
        f32::MAX,
        f32::INFINITY,
        f32::NEG_INFINITY,
        f32::NAN,
    ];
    let mut any = || match rng.u32(..4) {
        0 => (rng.f32() - 0.5) * 320.0,
        1 => rng.f32() * 4.0,
        _ => f32::from_bits(rng.u32(..)),
    };
    specials.iter().flat_map(|&x| specials.map(|y| [x, y])).chain((0..3000).map(|_| [any(), any()])).collect()
}

/// Checks that `%r = instruction` is within `ulps` of `exact`, on the pairs that `applies` to.
fn check_where(
    instruction: &str,
    attributes: &str,
    ulps: f64,
    exact: fn(f64, f64) -> f64,
    applies: fn(f32, f32) -> bool,
) {
    let pairs: Vec<[f32; 2]> = singles().into_iter().filter(|&[x, y]| applies(x, y)).collect();
    let bits: Vec<[u128; 2]> = pairs.iter().map(|pair| pair.map(|x| x.to_bits().into())).collect();
    for (result, [x, y]) in
        evaluate(["float"; 2], &format!("%r = {instruction}"), attributes, &bits).into_iter().zip(pairs)
    {
        let (result, exact) = (f32::from_bits(result as u32), exact(x.into(), y.into()));
        let nearest = exact as f32;
        let ulp = f64::from(nearest.abs()) - f64::from(nearest.abs().next_down());
        let is_nearest = result.to_bits() == nearest.to_bits() || result.is_nan() && nearest.is_nan();
        let is_close =
            nearest.is_finite() && result != nearest && (f64::from(result) - exact).abs() <= ulps * ulp;
        assert!(is_nearest || is_close, "{instruction}, on {x:e} and {y:e}: {result:e} for {exact:e}");
    }
}

fn check(instruction: &str, ulps: f64, exact: fn(f64, f64) -> f64) {
    check_where(instruction, "", ulps, exact, |_, _| true);
}

#[test]
fn division() {
    check("fdiv float %x, %y", 0.0, |x, y| x / y);
    check("fdiv float %x, %y, !fpmath !1", 1.0, |x, y| x / y);
    check("fdiv float %x, %y, !fpmath !2", 2.5, |x, y| x / y);
    check("fdiv float -1.0, %y, !fpmath !1", 1.0, |_, y| -1.0 / y);
    check("fdiv float %x, 3.0, !fpmath !2", 2.5, |x, _| x / 3.0);
    check_where(
        "fdiv float %x, %y, !fpmath !2",
        FLUSH,
        2.5,
        |x, y| x / y,
        |x, y| [x, y, x / y].iter().all(|x| x.is_normal()),
    );
}

#[test]
fn roots() {
    check("call float @llvm.sqrt.f32(float %x)", 0.0, |x, _| x.sqrt());
    check("call float @llvm.sqrt.f32(float %x), !fpmath !2", 1.0, |x, _| x.sqrt());
    check_where("call float @llvm.sqrt.f32(float %x)", FLUSH, 0.0, |x, _| x.sqrt(), |x, _| !x.is_subnormal());
}

#[test]
fn exponentials_and_logarithms() {
    check("call float @llvm.exp2.f32(float %x)", 1.0, |x, _| x.exp2());
    check("call float @llvm.exp.f32(float %x)", 2.0, |x, _| x.exp());
    check("call float @llvm.exp10.f32(float %x)", 2.0, |x, _| 10f64.powf(x));
    check("call float @llvm.log2.f32(float %x)", 1.0, |x, _| x.log2());
    check("call float @llvm.log.f32(float %x)", 2.0, |x, _| x.ln());
    check("call float @llvm.log10.f32(float %x)", 2.0, |x, _| x.log10());
}

#[test]
fn small_integer_powers_are_exact() {
    let code = "%n = fptosi float %y to i16\n%r = call float @llvm.powi.f32.i16(float %x, i16 %n)";
    let pairs = [[3.0, 5.0], [-2.0, -3.0], [7.0, 0.0]].map(|pair| pair.map(|x: f32| x.to_bits().into()));
    assert_eq!(
        evaluate(["float"; 2], code, "", &pairs),
        [243.0, -0.125, 1.0].map(|x: f32| u128::from(x.to_bits()))
    );
}

#[test]
fn approximate_sines_have_a_small_absolute_error() {
    let angles: Vec<f32> = (-100..100).map(|step| step as f32 / 16.0).collect();
    let pairs: Vec<[u128; 2]> = angles.iter().map(|angle| [angle.to_bits().into(), 0]).collect();
    for (name, exact) in [("sin", f32::sin as fn(f32) -> f32), ("cos", f32::cos)] {
        let results =
            evaluate(["float"; 2], &format!("%r = call afn float @llvm.{name}.f32(float %x)"), "", &pairs);
        for (result, &angle) in results.into_iter().zip(&angles) {
            assert!((f32::from_bits(result as u32) - exact(angle)).abs() < 1e-6, "{name} of {angle}");
        }
    }
}

/// Checks that `%r = instruction` has the bits of `exact`, unless that is `None` for a NaN.
fn check_bits(
    types: [&str; 2],
    instruction: &str,
    operand: fn(&mut Rng) -> u128,
    exact: fn(u128, u128) -> Option<u128>,
) {
    let mut rng = Rng::with_seed(4);
    let pairs: Vec<[u128; 2]> = (0..3000).map(|_| [0; 2].map(|_| operand(&mut rng))).collect();
    for (result, [x, y]) in evaluate(types, &format!("%r = {instruction}"), "", &pairs).into_iter().zip(pairs)
    {
        assert_eq!(result, exact(x, y).unwrap_or(result), "{instruction}, on {x:#x} and {y:#x}");
    }
}

fn double(bits: u128) -> f64 {
    f64::from_bits(bits as u64)
}

fn double_bits(x: f64) -> Option<u128> {
    (!x.is_nan()).then(|| x.to_bits().into())
}

#[test]
fn doubles_and_halves_are_correctly_rounded() {
    let any_double = |rng: &mut Rng| (rng.u64(..) >> (rng.u32(..8) / 7 * 12)).into();
    check_bits(["double"; 2], "call double @llvm.sqrt.f64(double %x)", any_double, |x, _| {
        double_bits(double(x).sqrt())
    });
    check_bits(["double"; 2], "frem double %x, %y", any_double, |x, y| double_bits(double(x) % double(y)));
    check_bits(
        ["half"; 2],
        "fdiv half %x, %y",
        |rng| rng.u16(..).into(),
        |x, y| {
            let quotient = f16::from_bits(x as u16) / f16::from_bits(y as u16);
            (!quotient.is_nan()).then(|| quotient.to_bits().into())
        },
    );
}

/// A number of up to `bits` bits that is a tie when rounded to `digits`, or differs from one in one bit.
fn near_tie(rng: &mut Rng, bits: u32, digits: u32) -> u128 {
    let below = rng.u32(1..bits - digits);
    ((rng.u128(1 << digits..2 << digits) | 1) << below) + (u128::from(rng.bool()) << rng.u32(..below))
}

/// The nearest number with `digits` significant bits.
fn round(x: u128, digits: u32) -> f64 {
    let dropped = x.ilog2() + 1 - digits;
    let (kept, rest) = (x >> dropped, x & ((1 << dropped) - 1));
    (kept + u128::from(rest + (kept & 1) > 1 << (dropped - 1))) as f64 * 2f64.powi(dropped as i32)
}

#[test]
fn conversions_round_once() {
    check_bits(
        ["i64", "float"],
        "uitofp i64 %x to float",
        |rng| near_tie(rng, 64, 24),
        |x, _| Some((x as f32).to_bits().into()),
    );
    check_bits(
        ["i128", "double"],
        "sitofp i128 %x to double",
        |rng| near_tie(rng, 127, 53).wrapping_neg(),
        |x, _| double_bits(x.cast_signed() as f64),
    );
    check_bits(
        ["i64", "bfloat"],
        "uitofp i64 %x to bfloat",
        |rng| near_tie(rng, 64, 8),
        |x, _| Some(bf16::from_f64(round(x, 8)).to_bits().into()),
    );
    let near_half_tie = |rng: &mut Rng| (near_tie(rng, 50, 11) as f64).to_bits().into();
    let code = "%small = fmul double %x, 0x3DB0000000000000\n%r = fptrunc double %small to half";
    let mut rng = Rng::with_seed(5);
    let pairs: Vec<[u128; 2]> =
        (0..500).map(|_| [near_half_tie(&mut rng), 0]).filter(|&[x, _]| double(x) > 1e7).collect();
    for (result, [x, _]) in evaluate(["double", "half"], code, "", &pairs).into_iter().zip(pairs) {
        assert_eq!(result as u16, f16::from_f64(round(double(x) as u128, 11) / 2f64.powi(36)).to_bits());
    }
}

#[test]
fn a_constant_is_compared_with_an_extended_float_from_either_side() {
    let operands = [-1.0, 0.5, 2.0, f32::NAN];
    let pairs = operands.map(|x| [x.to_bits().into(), 0]);
    type Test = fn(&f32, &f32) -> bool;
    let conditions: [(&str, Test); 4] =
        [("olt", f32::lt), ("ole", f32::le), ("ogt", f32::gt), ("oge", f32::ge)];
    for (name, holds) in conditions {
        for (sides, is_first) in [("0.5, %wide", true), ("%wide, 0.5", false)] {
            let code = format!(
                "%wide = fpext float %x to double
                 %holds = fcmp {name} double {sides}
                 %r = zext i1 %holds to i32"
            );
            let wanted =
                operands.map(|x| u128::from(if is_first { holds(&0.5, &x) } else { holds(&x, &0.5) }));
            assert_eq!(evaluate(["float", "i32"], &code, "", &pairs), wanted, "{code}");
        }
    }
}

#[test]
fn drivers_round_each_conversion_once() {
    let there_and_back = "%narrow = fptrunc double %x to float\n%r = fpext float %narrow to double";
    // Only the last digit breaks the tie, and a `double` has no room for it.
    let past_tie: u64 = 1 << 62 | 1 << 38 | 1;
    for target in [Target::Vulkan, Target::Radv] {
        let rounded = evaluate_on(target, ["double"; 2], there_and_back, "", &[[0.1f64.to_bits().into(), 0]]);
        assert_eq!(rounded, [f64::from(0.1f32).to_bits().into()], "{target:?}");
        let rounded =
            evaluate_on(target, ["i64", "float"], "%r = uitofp i64 %x to float", "", &[[past_tie.into(), 0]]);
        assert_eq!(rounded, [(past_tie as f32).to_bits().into()], "{target:?}");
    }
}

#[test]
fn a_loose_quotient_takes_any_divisor_on_radv() {
    let pairs = [[1e-40f32, 2e-40], [1e38, 2e38]].map(|pair| pair.map(|x| x.to_bits().into()));
    for bits in evaluate_on(Target::Radv, ["float"; 2], "%r = fdiv float %x, %y, !fpmath !2", "", &pairs) {
        assert!((f32::from_bits(bits as u32) - 0.5).abs() < 1e-5, "{bits:#x}");
    }
}

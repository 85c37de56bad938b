//! The maths that lanec brings to Vulkan keeps OpenCL's accuracy. The reference is `libm` in
//! `double`, whose own error is granted to `double` results as one more ulp.

use std::f64::consts::{FRAC_PI_2, PI};

use lanec::OptLevel;
use lanec::run::{Argument, Launch};

use crate::target::Target;

const SAMPLES: usize = 1 << 14;

/// A builtin, its number of operands, its bound in ulps, whether it takes `double`s, and its reference.
type Row = (&'static str, usize, f64, bool, fn(f64, f64, f64) -> f64);

/// `sin(πx + quarter_turns × π/2)`, reduced exactly.
fn sinpi(x: f64, quarter_turns: f64) -> f64 {
    let within = x % 2.0;
    let n = (2.0 * within).round();
    let rest = (within - n / 2.0) * PI;
    [rest.sin(), rest.cos(), -rest.sin(), -rest.cos()][(n + quarter_turns).rem_euclid(4.0) as usize]
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("sqrt", 1, 1.0, true, |x, _, _| x.sqrt()),
    ("rsqrt", 1, 2.0, true, |x, _, _| 1.0 / x.sqrt()),
    ("cbrt", 1, 2.0, true, |x, _, _| libm::cbrt(x)),
    ("hypot", 2, 4.0, true, |x, y, _| libm::hypot(x, y)),
    ("fma", 3, 0.5, true, libm::fma),
    ("fmod", 2, 0.0, true, |x, y, _| libm::fmod(x, y)),
    ("remainder", 2, 0.0, true, |x, y, _| libm::remainder(x, y)),
    ("exp", 1, 3.0, true, |x, _, _| libm::exp(x)),
    ("exp2", 1, 3.0, true, |x, _, _| libm::exp2(x)),
    ("exp10", 1, 3.0, true, |x, _, _| libm::pow(10.0, x)),
    ("expm1", 1, 3.0, true, |x, _, _| libm::expm1(x)),
    ("log", 1, 3.0, true, |x, _, _| libm::log(x)),
    ("log2", 1, 3.0, true, |x, _, _| libm::log2(x)),
    ("log10", 1, 3.0, true, |x, _, _| libm::log10(x)),
    ("log1p", 1, 2.0, true, |x, _, _| libm::log1p(x)),
    ("pow", 2, 16.0, false, |x, y, _| libm::pow(x, y)),
    ("sinh", 1, 4.0, true, |x, _, _| libm::sinh(x)),
    ("cosh", 1, 4.0, true, |x, _, _| libm::cosh(x)),
    ("tanh", 1, 5.0, true, |x, _, _| libm::tanh(x)),
    ("asinh", 1, 4.0, true, |x, _, _| libm::asinh(x)),
    ("acosh", 1, 4.0, true, |x, _, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    ("atanh", 1, 5.0, true, |x, _, _| libm::atanh(x)),
    ("sin", 1, 4.0, true, |x, _, _| libm::sin(x)),
    ("cos", 1, 4.0, true, |x, _, _| libm::cos(x)),
    ("tan", 1, 5.0, true, |x, _, _| libm::tan(x)),
    ("sinpi", 1, 4.0, true, |x, _, _| sinpi(x, 0.0)),
    ("cospi", 1, 4.0, true, |x, _, _| sinpi(x, 1.0)),
    ("asin", 1, 4.0, true, |x, _, _| libm::asin(x)),
    ("acos", 1, 4.0, true, |x, _, _| libm::acos(x)),
    ("atan", 1, 5.0, true, |x, _, _| libm::atan(x)),
    ("atan2", 2, 6.0, true, |y, x, _| libm::atan2(y, x)),
    ("atan2pi", 2, 6.0, true, |y, x, _| libm::atan2(y, x) / PI),
    ("erf", 1, 16.0, false, |x, _, _| libm::erf(x)),
    ("erfc", 1, 16.0, false, |x, _, _| libm::erfc(x)),
    ("tgamma", 1, 16.0, false, |x, _, _| libm::tgamma(x)),
    ("lgamma", 1, 16.0, false, |x, _, _| libm::lgamma(x)),
];

#[derive(Clone, Copy)]
struct Format {
    name: &'static str,
    mangling: &'static str,
    digits: i32,
    least_normal: f64,
    greatest_exponent: i32,
    round: fn(f64) -> f64,
}

const FLOAT: Format = Format {
    name: "float",
    mangling: "f",
    digits: 24,
    least_normal: f32::MIN_POSITIVE as f64,
    greatest_exponent: 127,
    round: |x| f64::from(x as f32),
};
const DOUBLE: Format = Format {
    name: "double",
    mangling: "d",
    digits: 53,
    least_normal: f64::MIN_POSITIVE,
    greatest_exponent: 1023,
    round: |x| x,
};

/// Special values, near misses of right angles and of one, and numbers of every size.
fn sample(rng: &mut fastrand::Rng, format: Format) -> f64 {
    let (digits, most) = (1.0 + rng.f64(), format.greatest_exponent);
    let size = match rng.u8(..16) {
        0 => [0.0, 1.0, 2.0, 3.0, 0.5, f64::INFINITY, f64::NAN][rng.usize(..7)],
        1 => FRAC_PI_2 * f64::from(rng.u32(1..400)),
        2 => 1.0 + libm::ldexp(digits - 1.5, -rng.i32(0..format.digits)),
        3..6 => libm::ldexp(digits, rng.i32(2 - most..most)),
        _ => libm::ldexp(digits, rng.i32(-6..10)),
    };
    (format.round)(if rng.bool() { size } else { -size })
}

fn error_in_ulps(got: f64, exact: f64, format: Format) -> f64 {
    // Vulkan lets a device flush denormals.
    if got.is_nan() && exact.is_nan()
        || got == (format.round)(exact) && got.is_infinite()
        || exact.abs() < format.least_normal && got.abs() <= format.least_normal
    {
        return 0.0;
    }
    let error = (got - exact).abs() / libm::ldexp(1.0, libm::frexp(exact).1 - format.digits);
    if error.is_nan() { f64::INFINITY } else { error }
}

fn check(format: Format, slack: f64) {
    let (ty, mut failures) = (format.name, Vec::new());
    let [narrow, widen] = if format.digits == 24 { ["fptrunc", "fpext"] } else { ["bitcast"; 2] };
    for &(name, count, bound, _, reference) in ROWS.iter().filter(|row| row.3 || format.digits == 24) {
        let callee = format!("{ty} @_Z{}{name}{}", name.len(), format.mangling.repeat(count));
        let operands: Vec<String> = (0..count).map(|index| format!("{ty} %x{index}")).collect();
        let operands = operands.join(", ");
        let load = |index| {
            format!(
                "%at{index} = getelementptr [3 x double], ptr addrspace(1) %in, i64 %id, i32 {index}
                 %wide{index} = load double, ptr addrspace(1) %at{index}
                 %x{index} = {narrow} double %wide{index} to {ty}\n"
            )
        };
        let text = format!(
            "declare spir_func i64 @_Z13get_global_idj(i32)
             declare spir_func {callee}({operands})
             define spir_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {{
               %id = call spir_func i64 @_Z13get_global_idj(i32 0)
               {}
               %r = call spir_func {callee}({operands})
               %wide = {widen} {ty} %r to double
               %to = getelementptr double, ptr addrspace(1) %out, i64 %id
               store double %wide, ptr addrspace(1) %to
               ret void
             }}",
            (0..count).map(load).collect::<String>()
        );
        let rng = &mut fastrand::Rng::with_seed(7);
        let mut samples: Vec<[f64; 3]> =
            (0..SAMPLES).map(|_| [(); 3].map(|()| sample(rng, format))).collect();
        // Sums that cancel, for `fma`.
        samples.iter_mut().step_by(4).for_each(|[x, y, z]| {
            *z = Some((format.round)(-*x * *y)).filter(|z| z.abs() > format.least_normal).unwrap_or(1.0)
        });
        let mut input: Vec<u8> = samples.iter().flatten().flat_map(|x| x.to_le_bytes()).collect();
        let mut out = vec![0; 8 * SAMPLES];
        let arguments = &mut [Argument::Buffer(&mut out), Argument::Buffer(&mut input)];
        Target::Vulkan.load(&text, OptLevel::O2).run(Launch::new("k", &[SAMPLES as u32]), arguments).unwrap();

        let errors = samples.iter().zip(out.as_chunks().0).map(|(&[x, y, z], &got)| {
            let (got, exact) = (f64::from_le_bytes(got), reference(x, y, z));
            (
                error_in_ulps(got, exact, format),
                format!("{name}({:?}) = {got:e}, not {exact:e}", &[x, y, z][..count]),
            )
        });
        let (worst, example) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        println!("{ty} {name}: {worst:.2} ulp");
        if worst > bound + if bound < 1.0 { 0.0 } else { slack } {
            failures.push(format!("{worst:.2} ulp: {example}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn floats() {
    check(FLOAT, 0.0);
}

#[test]
fn doubles() {
    check(DOUBLE, 1.0);
}

//! Every float operation keeps OpenCL's accuracy, on AMDGPU and on Vulkan. The reference is the host's
//! `double`, whose own error is granted to `double` results as one more ulp.
//!
//! `LANEC_SAMPLES` sets the number of random operands, and `--nocapture` shows the worst errors.

mod format;
mod functions;
mod quotients;

use fastrand::Rng;
use lanec::OptLevel;

use self::format::{BFLOAT, DOUBLE, FLOAT, Format, HALF};
use self::functions::{FUNCTIONS, Function, Operands, Spelling, odd_fma};
use crate::target::{Target, run};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Denormals {
    Kept,
    Flushed,
}

/// All pairs of special values, and then random ones.
fn samples(format: Format, operands: Operands, count: usize) -> Vec<[f64; 3]> {
    let count = std::env::var("LANEC_SAMPLES").map_or(count, |count| count.parse().unwrap());
    let (rng, specials) = (&mut Rng::with_seed(7), format.specials());
    let mut samples = Vec::new();
    for &x in &specials {
        let seconds = if operands == Operands::One { &specials[..1] } else { &specials };
        samples.extend(seconds.iter().map(|&y| [x, y, *rng.choice(&specials).unwrap()]));
    }
    for index in 0..count {
        let [x, y, z] = [(); 3].map(|()| format.sample(rng));
        let sample = match (operands, index % 4) {
            // Powers that are in range, however near one the base is.
            (Operands::Power, 0) => [x.abs(), format.round(format.any_exponent(rng) / x.abs().log2()), z],
            (Operands::WithInteger, 0) => [x, format.any_exponent(rng) / x.abs().log2(), z],
            (Operands::WithInteger, 1) => [x, format.any_exponent(rng), z],
            // Sums that cancel, and ties that only a far smaller addend breaks.
            (Operands::Product, 0) => [x, y, format.round(-x * y)],
            (Operands::Product, 1) => {
                [x, 1.5, format.round(libm::ldexp(x * (rng.f64() - 0.5), -rng.i32(20..60)))]
            }
            (Operands::Tie, _) => [format.near_tie(x, rng), y, z],
            _ => [x, y, z],
        };
        samples.push(sample);
    }
    if operands == Operands::WithInteger {
        samples.iter_mut().for_each(|sample| sample[1] = f64::from(sample[1] as i32));
    }
    samples
}

/// A kernel that computes `%r` from `%x0`, `%x1` and `%x2`, each of which has a 64-bit slot.
fn kernel(
    &(name, spelling, operands, ..): &Function,
    format: Format,
    denormals: Denormals,
    count: usize,
) -> String {
    let (ty, bits) = (format.name, format.bits);
    let types = match operands {
        Operands::One => vec![ty],
        Operands::Two | Operands::Power => vec![ty; 2],
        Operands::WithInteger => vec![ty, "i32"],
        Operands::Product => vec![ty; 3],
        Operands::Tie => vec!["double"],
    };
    let list = (0..).zip(&types).map(|(at, ty)| format!("{ty} %x{at}")).collect::<Vec<_>>().join(", ");
    let mangle = |&ty: &&str| if ty == "half" { "Dh".to_owned() } else { ty[..1].to_owned() };
    let builtin =
        format!("{ty} @_Z{}{name}{}({list})", name.len(), types.iter().map(mangle).collect::<String>());
    let (declaration, code) = match spelling {
        Spelling::Instruction => {
            (String::new(), format!("%r = {name} {}", list.replace(&format!(", {ty}"), ",")))
        }
        Spelling::Intrinsic => (String::new(), format!("%r = call {ty} @llvm.{name}({list})")),
        Spelling::Code(code) => (String::new(), code.replace("TYPE", ty)),
        _ => (format!("declare spir_func {builtin}"), format!("%r = call spir_func {builtin}")),
    };
    let load = |(at, ty)| {
        format!(
            "%at{at} = getelementptr [3 x i64], ptr addrspace(1) %in, i32 %id, i32 {at}
             %x{at} = load {ty}, ptr addrspace(1) %at{at}, align 8\n"
        )
    };
    let mode = if denormals == Denormals::Kept { "ieee,ieee" } else { "preserve-sign,preserve-sign" };
    format!(
        r#"declare i32 @LANE_ID()
           {declaration}
           define KERNEL_CC void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) "denormal-fp-math"="{mode}" {{
           entry:
             %lane = call i32 @LANE_ID()
             br label %next
           next:
             %id = phi i32 [%lane, %entry], [%later, %next]
             {}
             {code}
             %bits = bitcast {ty} %r to i{bits}
             %to = getelementptr i64, ptr addrspace(1) %out, i32 %id
             store i{bits} %bits, ptr addrspace(1) %to, align 8
             %later = add i32 %id, {LANES}
             %goes_on = icmp ult i32 %later, {count}
             br i1 %goes_on, label %next, label %end
           end:
             ret void
           }}"#,
        (0..).zip(types).map(load).collect::<String>()
    )
}

const LANES: usize = 64;

fn results(target: Target, text: &str, operands: &[[u64; 3]]) -> Vec<u64> {
    let mut program = target.load(text, OptLevel::O2);
    let count = operands.len().next_multiple_of(LANES);
    let mut input: Vec<u8> =
        operands.iter().cycle().take(count).flatten().flat_map(|x| x.to_le_bytes()).collect();
    let mut out = vec![0; 8 * count];
    run(&mut program, LANES as u32, &mut out, &mut input);
    out.as_chunks().0.iter().take(operands.len()).map(|&bytes| u64::from_le_bytes(bytes)).collect()
}

/// The greatest error of a function, and where it has it.
fn worst_error(target: Target, function: &Function, format: Format, denormals: Denormals) -> (f64, String) {
    let &(name, _, operands, _, reference) = function;
    let reference = if name == "fma" && format != DOUBLE { odd_fma } else { reference };
    let is_vulkan = matches!(target, Target::Vulkan | Target::Radv);
    let is_fast = matches!(target, Target::Vulkan);
    let mut samples = samples(format, operands, if is_fast { 1 << 13 } else { 1 << 10 });
    // The last digit of such a quotient depends on how the chip's estimate errs; see docs/legalization.md.
    samples.retain(|[_, y, _]| name != "fdiv" || y.to_bits().trailing_ones() < 52);
    let encode = |&[x, y, z]: &[f64; 3]| {
        let y = if operands == Operands::WithInteger { y as i32 as u64 } else { format.encode(y) };
        [if operands == Operands::Tie { x.to_bits() } else { format.encode(x) }, y, format.encode(z)]
    };
    let encoded: Vec<[u64; 3]> = samples.iter().map(encode).collect();
    let results = results(target, &kernel(function, format, denormals, encoded.len()), &encoded);

    let is_denormal = |x: f64| x.abs() < format.least_normal();
    let error = |got: f64, [x, y, z]: [f64; 3]| match reference(x, y, z) {
        // Vulkan does not promise the sign of zero.
        exact if is_vulkan && exact == 0.0 && got == 0.0 => 0.0,
        // A result that counts as zero may also be written as one.
        exact
            if denormals == Denormals::Flushed
                && exact.abs() <= format.least_normal()
                && (got == 0.0 || exact == 0.0 && is_denormal(got)) =>
        {
            0.0
        }
        // OpenCL sets it no bound. Near its zeros, the error counts beside 1.
        exact if name == "lgamma" && exact.abs() < 1.0 => format.error_in_ulps(got - exact + 1.0, 1.0),
        exact => format.error_in_ulps(got, exact),
    };
    let errors = samples.into_iter().zip(results).map(|(sample, bits)| {
        // Each denormal operand may or may not count as zero.
        let flush = |which: usize| {
            std::array::from_fn(|at| {
                if which >> at & 1 == 1 && is_denormal(sample[at]) { sample[at] * 0.0 } else { sample[at] }
            })
        };
        let choices =
            if denormals == Denormals::Flushed && sample.into_iter().any(is_denormal) { 8 } else { 1 };
        let got = format.decode(bits);
        ((0..choices).map(|which| error(got, flush(which))).fold(f64::INFINITY, f64::min), sample, got)
    });
    let (worst, [x, y, z], got) = errors.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
    (worst, format!("{name}({x:e}, {y:e}, {z:e}) = {got:e}, not {:e}", reference(x, y, z)))
}

fn check(target: Target, format: Format, denormals: Denormals, applies: impl Fn(&Function) -> bool) {
    let mut failures = Vec::new();
    for function @ &(name, _, operands, bound, _) in FUNCTIONS {
        if !applies(function) || operands == Operands::Tie && format == DOUBLE {
            continue;
        }
        let bound = match format.bits {
            _ if bound == 0.0 => bound,
            64 => bound + 1.0,
            16 => 1.0,
            _ => bound,
        };
        let (worst, example) = worst_error(target, function, format, denormals);
        println!("{target:?} {} {name}: {worst:.2} ulp", format.name);
        if worst > bound {
            failures.push(format!("{} {example}: {worst:.2} ulp", format.name));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn is_of_llvm(function: &Function) -> bool {
    matches!(function.1, Spelling::Instruction | Spelling::Intrinsic | Spelling::Code(_))
}

#[test]
fn amdgpu_with_denormals() {
    for format in [HALF, BFLOAT, FLOAT, DOUBLE] {
        check(Target::GFX1100, format, Denormals::Kept, is_of_llvm);
    }
}

#[test]
fn amdgpu_without_denormals() {
    for format in [HALF, BFLOAT, FLOAT, DOUBLE] {
        check(Target::Amdgpu("gfx900", ""), format, Denormals::Flushed, is_of_llvm);
    }
}

// Vulkan lets a device flush denormals.

#[test]
fn vulkan_floats() {
    check(Target::Vulkan, FLOAT, Denormals::Flushed, |_| true);
}

#[test]
fn vulkan_doubles() {
    check(Target::Vulkan, DOUBLE, Denormals::Flushed, |_| true);
}

#[test]
fn radv_floats() {
    check(Target::Radv, FLOAT, Denormals::Kept, |_| true);
    check(Target::Radv, FLOAT, Denormals::Flushed, |_| true);
}

#[test]
fn radv_doubles() {
    check(Target::Radv, DOUBLE, Denormals::Kept, |_| true);
}

#[test]
fn radv_halves() {
    check(Target::Radv, HALF, Denormals::Kept, |_| true);
}

#[test]
fn spirv_rounds_short_floats_once() {
    let is_exact =
        |function: &Function| ["fma", "ldexp", "fadd", "fmul", "fptrunc", "sitofp"].contains(&function.0);
    check(Target::Vulkan, HALF, Denormals::Flushed, is_exact);
    check(Target::Vulkan, BFLOAT, Denormals::Flushed, is_exact);
    // PoCL has no functions of `half`.
    check(Target::Spirv64, HALF, Denormals::Kept, |function| {
        is_exact(function) && function.1 != Spelling::Intrinsic
    });
    check(Target::Spirv64, BFLOAT, Denormals::Kept, is_exact);
}

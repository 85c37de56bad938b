//! llc's sequences for operations that IEEE 754 defines exactly must give the host's results.

use lanec::run::{Argument, Launch};

use crate::{llc, load};

const ITEMS: usize = 2048;

/// Bits of a float, with the extreme exponents and the sparse fractions far more often than by chance.
fn sample(random: &mut fastrand::Rng, exponent_bits: u32, fraction_bits: u32) -> u64 {
    let largest = (1 << exponent_bits) - 1;
    let exponent = match random.u8(..5) {
        0 => random.u64(..3),
        1 => largest - random.u64(..4),
        2 => largest / 2 - 4 + random.u64(..8),
        _ => random.u64(..=largest),
    };
    let fraction = match random.u8(..4) {
        0 => random.u64(..3),
        1 => random.u64(..) << random.u32(..fraction_bits),
        _ => random.u64(..),
    };
    (random.u64(..2) << exponent_bits | exponent) << fraction_bits | fraction & ((1 << fraction_bits) - 1)
}

/// `operation` makes `%result` from `%a` and `%b`. Each stands in the low bits of a 64-bit element.
fn check(ty: &str, operation: &str, host: fn(u64, u64) -> u64) {
    let (exponent_bits, fraction_bits) = if ty == "float" { (8, 23) } else { (11, 52) };
    let ir = format!(
        "define amdgpu_kernel void @test(ptr addrspace(1) %data) {{
           %group = call i32 @llvm.amdgcn.workgroup.id.x()
           %item = call i32 @llvm.amdgcn.workitem.id.x()
           %first = getelementptr [256 x [2 x i64]], ptr addrspace(1) %data, i32 %group, i32 %item
           %second = getelementptr i64, ptr addrspace(1) %first, i32 1
           %a = load {ty}, ptr addrspace(1) %first
           %b = load {ty}, ptr addrspace(1) %second
           {operation}
           store {ty} %result, ptr addrspace(1) %first
           ret void
         }}"
    );
    let mut random = fastrand::Rng::with_seed(3);
    let inputs: Vec<_> = (0..2 * ITEMS).map(|_| sample(&mut random, exponent_bits, fraction_bits)).collect();
    let is_nan = |bits: u64| bits << (64 - exponent_bits - fraction_bits) > !0 << (64 - exponent_bits);
    for target in crate::launches::TARGETS {
        let mut bytes: Vec<u8> = inputs.iter().flat_map(|bits| bits.to_le_bytes()).collect();
        let launch = Launch::new("test", &[ITEMS as u32]).group(&[256]);
        load(&llc(target, &ir)).run(launch, &mut [Argument::Buffer(&mut bytes)]).expect(target);
        for (&[a, b], result) in inputs.as_chunks().0.iter().zip(bytes.as_chunks().0.iter().step_by(2)) {
            let (got, wanted) = (u64::from_le_bytes(*result), host(a, b));
            let is_right = got == wanted || is_nan(got) && is_nan(wanted);
            assert!(is_right, "{target}: {operation} of {a:#x} and {b:#x} is {got:#x}, not {wanted:#x}");
        }
    }
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}

#[test]
fn division() {
    check("float", "%result = fdiv float %a, %b", |a, b| (single(a) / single(b)).to_bits().into());
    check("double", "%result = fdiv double %a, %b", |a, b| (f64::from_bits(a) / f64::from_bits(b)).to_bits());
}

#[test]
fn square_root() {
    check("float", "%result = call float @llvm.sqrt(float %a)", |a, _| single(a).sqrt().to_bits().into());
    check("double", "%result = call double @llvm.sqrt(double %a)", |a, _| f64::from_bits(a).sqrt().to_bits());
}

#[test]
fn fused_multiply_add() {
    let operation = "%result = call float @llvm.fma(float %a, float %a, float %b)";
    check("float", operation, |a, b| single(a).mul_add(single(a), single(b)).to_bits().into());
}

#[test]
fn rounding_to_half() {
    let operation = "%half = fptrunc float %a to half\n%result = fpext half %half to float";
    check("float", operation, |a, _| half::f16::from_f32(single(a)).to_f32().to_bits().into());
}

#[test]
fn wide_integers() {
    let operation = "%x = bitcast double %a to i64
        %y = bitcast double %b to i64
        %shifted = lshr i64 %y, 27
        %divisor = or i64 %shifted, 1
        %quotient = sdiv i64 %x, %divisor
        %result = sitofp i64 %quotient to double";
    check("double", operation, |a, b| ((a as i64 / (b >> 27 | 1) as i64) as f64).to_bits());
}

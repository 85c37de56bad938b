//! Without `!fpmath` or a flag, a quotient and a root are correctly rounded on SPIR-V, denormals included.

use fastrand::Rng;

use super::format::{BFLOAT, DOUBLE, FLOAT, Format, HALF};
use crate::target::{Target, evaluate_on};

fn operands(format: Format) -> Vec<[f64; 2]> {
    let (rng, specials) = (&mut Rng::with_seed(1), format.specials());
    let mut pairs: Vec<[f64; 2]> =
        specials.iter().flat_map(|&x| specials.iter().map(move |&y| [x, y])).collect();
    for _ in 0..2500 {
        let [x, y] = [(); 2].map(|()| format.decode(rng.u64(..) >> (64 - format.bits)));
        let small = f64::from(rng.u8(1..));
        // Any bits; results that are exact or nearly so; and those around the least normal number.
        let tiny = format.least_normal() * rng.f64();
        pairs.extend([[x, y], [x * y, y], [y * y, y], [small * small, small], [tiny, small], [tiny * y, y]]);
    }
    pairs.into_iter().map(|pair| pair.map(|x| format.round(x))).collect()
}

fn check(target: Target, format: Format) {
    let (ty, pairs) = (format.name, operands(format));
    let bits: Vec<[u128; 2]> = pairs.iter().map(|pair| pair.map(|x| format.encode(x).into())).collect();
    let quotient: fn([f64; 2]) -> f64 = |[x, y]| x / y;
    let operations = [
        (format!("%r = fdiv {ty} %x, %y"), quotient),
        (format!("%r = call {ty} @llvm.sqrt({ty} %x)"), |[x, _]| x.sqrt()),
    ];
    for (code, exact) in operations {
        for (&pair, got) in pairs.iter().zip(evaluate_on(target, [ty; 2], &code, "", &bits)) {
            // A `double` has over twice the digits of the other types, so rounding it again is harmless.
            let (got, wanted) = (format.decode(got as u64), format.round(exact(pair)));
            let is_right = got.to_bits() == wanted.to_bits() || got.is_nan() && wanted.is_nan();
            assert!(is_right, "{code} of {pair:?} gives {got:e}, not {wanted:e}");
        }
    }
}

#[test]
fn on_vulkan() {
    [HALF, BFLOAT, FLOAT, DOUBLE].into_iter().for_each(|format| check(Target::Vulkan, format));
}

#[test]
fn on_radv() {
    [HALF, BFLOAT, FLOAT, DOUBLE].into_iter().for_each(|format| check(Target::Radv, format));
}

#[test]
fn on_opencl() {
    [BFLOAT, FLOAT, DOUBLE].into_iter().for_each(|format| check(Target::Spirv64, format));
}

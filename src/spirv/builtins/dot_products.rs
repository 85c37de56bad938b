//! The integer dot products of `cl_khr_integer_dot_product`, and SPIR-V's instructions for them.
//!
//! They become plain arithmetic, which needs no extension, and in which drivers find their own instruction again.

use super::Call;
use crate::mir::{Op, Scalar, Type, Value};

/// Whether the lanes of each factor are signed.
type Signs = [bool; 2];

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let (signs, accumulates) = of_opencl(call).or_else(|| of_spirv(call))?;
    let (Type::Int(bits @ ..=64), &[x, y, ref rest @ ..]) = (call.ty, &call.args[..]) else { return None };
    let (factor, sum) = (call.type_of(x), rest.first().copied().filter(|_| accumulates));
    let has_sum = sum.map(|sum| call.type_of(sum)) == accumulates.then_some(call.ty);
    let is_packed = factor == Type::I32;
    if !has_sum
        || factor != call.type_of(y)
        || !(is_packed || factor.is_vector() && factor.int_bits()? <= bits)
    {
        return None;
    }

    // Only the last addition saturates, and a product that overflows before it is undefined.
    let (ty, b) = (call.ty, &mut call.b);
    let [x, y] =
        [x, y].map(|word| if is_packed { b.bitcast(Type::Vector(Scalar::Int(8), 4), word) } else { word });
    let mut products = Vec::new();
    for lane in 0..b.f.ty(x).lanes() {
        let [x, y] = [(x, signs[0]), (y, signs[1])].map(|(vector, is_signed)| {
            let lane = b.extract_lane(vector, lane);
            b.resize(if is_signed { Op::SExt } else { Op::ZExt }, ty, lane)
        });
        products.push(b.mul(x, y));
    }
    let dot = products.into_iter().reduce(|dot, product| b.add(dot, product))?;
    let add = if signs == [false; 2] { Op::UAddSat } else { Op::SAddSat };
    Some(sum.map_or(dot, |sum| b.binary(add, dot, sum)))
}

/// `dot`, `dot_acc_sat`, and those with `_4x8packed_us_int` or its like after them.
fn of_opencl(call: &Call) -> Option<(Signs, bool)> {
    let rest = call.name.strip_prefix("dot")?;
    let (rest, accumulates) = rest.strip_prefix("_acc_sat").map_or((rest, false), |rest| (rest, true));
    let signs = match (rest.strip_prefix("_4x8packed_").map(str::as_bytes), call.mangled) {
        (Some(&[first, second, b'_', ..]), _) => [first, second].map(|letter| letter == b's'),
        // The second is a substitution if it has the type of the first.
        (None, [first, others @ ..]) if rest.is_empty() => {
            [first, others.first().unwrap_or(first)].map(|factor| factor.is_signed)
        }
        _ => return None,
    };
    Some((signs, accumulates))
}

fn of_spirv(call: &Call) -> Option<(Signs, bool)> {
    let (signs, rest) = call.spirv_name()?.trim_end_matches("KHR").split_once("Dot")?;
    let signs = match signs {
        "S" => [true, true],
        "U" => [false, false],
        "SU" => [true, false],
        _ => return None,
    };
    matches!(rest, "" | "AccSat").then_some((signs, rest == "AccSat"))
}

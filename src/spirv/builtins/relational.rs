//! Comparisons, tests and selections. True is 1 in a scalar and all ones in a vector's lane.

use super::Call;
use crate::mir::generic::{FloatCond, IntCond};
use crate::mir::{Op, Scalar, Value};
use crate::spirv::select::{FINITE, INFINITE, NAN, NORMAL};

/// Each test with its names in OpenCL C and in SPIR-V.
const TESTS: [(Op, &str, &str); 13] = [
    (Op::FCmp(FloatCond::Oeq), "isequal", "FOrdEqual"),
    (Op::FCmp(FloatCond::Une), "isnotequal", "FUnordNotEqual"),
    (Op::FCmp(FloatCond::Ogt), "isgreater", "FOrdGreaterThan"),
    (Op::FCmp(FloatCond::Oge), "isgreaterequal", "FOrdGreaterThanEqual"),
    (Op::FCmp(FloatCond::Olt), "isless", "FOrdLessThan"),
    (Op::FCmp(FloatCond::Ole), "islessequal", "FOrdLessThanEqual"),
    (Op::FCmp(FloatCond::One), "islessgreater", "FOrdNotEqual"),
    (Op::FCmp(FloatCond::Ord), "isordered", "Ordered"),
    (Op::FCmp(FloatCond::Uno), "isunordered", "Unordered"),
    (Op::IsFpClass(NAN), "isnan", "IsNan"),
    (Op::IsFpClass(INFINITE), "isinf", "IsInf"),
    (Op::IsFpClass(NORMAL), "isnormal", "IsNormal"),
    (Op::IsFpClass(FINITE), "isfinite", "IsFinite"),
];

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let spirv_name = call.spirv_name();
    let holds = match (call.opencl_name(), spirv_name) {
        ("select", _) => return select(call),
        ("bitselect", _) => return bitselect(call),
        ("any", _) => reduce(call, Op::Or, IntCond::Slt)?,
        ("all", _) => reduce(call, Op::And, IntCond::Slt)?,
        (_, Some("Any")) => reduce(call, Op::Or, IntCond::Ne)?,
        (_, Some("All")) => reduce(call, Op::And, IntCond::Ne)?,
        ("signbit", _) | (_, Some("SignBitSet")) => {
            let [x] = call.operands("if")?;
            let bits = as_int(call, x);
            call.b.icmp(IntCond::Slt, bits, 0)
        }
        (name, _) => {
            let &(op, ..) = TESTS.iter().find(|row| row.1 == name || Some(row.2) == spirv_name)?;
            call.fits(if let Op::FCmp(_) = op { "iff" } else { "if" }).then_some(())?;
            call.b.value(op, call.ty.with_lane(Scalar::Int(1)), &call.args)
        }
    };
    Some(call.b.cast(if call.ty.is_vector() { Op::SExt } else { Op::ZExt }, call.ty, holds))
}

fn as_int(call: &mut Call, x: Value) -> Value {
    let ty = call.type_of(x);
    let bits = call.natives.cx.layout.bits_of(ty.lane()) as u16;
    call.b.bitcast(ty.with_lane(Scalar::Int(bits)), x)
}

/// Compares each lane with zero, and joins the answers with `op`.
fn reduce(call: &mut Call, op: Op, cond: IntCond) -> Option<Value> {
    let [x] = call.operands("si")?;
    let (ty, b) = (call.type_of(x), &mut call.b);
    let holds = b.icmp(cond, x, 0);
    if !ty.is_vector() {
        return Some(holds);
    }
    let lanes: Vec<Value> = (0..ty.lanes()).map(|lane| b.extract_lane(holds, lane)).collect();
    lanes.into_iter().reduce(|so_far, lane| b.binary(op, so_far, lane))
}

fn select(call: &mut Call) -> Option<Value> {
    let [if_false, if_true, choice] = call.operands("nnni")?;
    let condition = call.b.icmp(if call.ty.is_vector() { IntCond::Slt } else { IntCond::Ne }, choice, 0);
    Some(call.b.select(condition, if_true, if_false))
}

fn bitselect(call: &mut Call) -> Option<Value> {
    let [if_clear, if_set, mask] = call.operands("nnnn")?.map(|operand| as_int(call, operand));
    let b = &mut call.b;
    let differing = b.xor(if_clear, if_set);
    let flipped = b.and(differing, mask);
    let bits = b.xor(if_clear, flipped);
    Some(b.bitcast(call.ty, bits))
}

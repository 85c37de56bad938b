//! `convert_T[_sat][_rounding]`, and the casts between address spaces.

use rspirv::spirv::{FPRoundingMode, Op as Spv, StorageClass};

use super::Call;
use crate::mir::{Op, Scalar, Value};
use crate::spirv::native::{Native, strip_rounding};

/// SPIR-V's conversions, with whether the operand and the result are signed.
const CONVERSIONS: [(&str, bool, bool); 9] = [
    ("ConvertFToU", true, false),
    ("ConvertFToS", true, true),
    ("ConvertSToF", true, true),
    ("ConvertUToF", false, true),
    ("UConvert", false, false),
    ("SConvert", true, true),
    ("FConvert", true, true),
    ("SatConvertSToU", true, false),
    ("SatConvertUToS", false, true),
];

pub(super) fn lower(call: &mut Call) -> Option<Value> {
    let (name, rounding) = strip_rounding(call.name);
    let (from_signed, to_signed) = match name.strip_prefix("convert_") {
        Some(to) => (call.is_signed(), !to.starts_with('u')),
        None => {
            let instruction = call.spirv_name().map(|name| strip_rounding(name).0);
            match CONVERSIONS.iter().find(|row| Some(row.0) == instruction) {
                Some(&(_, from_signed, to_signed)) => (from_signed, to_signed),
                None => return checked_cast(call),
            }
        }
    };
    let saturates = name.ends_with("_sat") || name.starts_with("__spirv_Sat");
    let [x] = call.operands("__").filter(|&[x]| call.type_of(x).lanes() == call.ty.lanes())?;
    let (from, ty, b) = (call.type_of(x), call.ty, &mut call.b);
    let directed = rounding.filter(|&mode| mode != FPRoundingMode::RTE);
    let (op, instruction) = match (from.scalar()?, ty.scalar()?) {
        (Scalar::Int(from_bits), Scalar::Int(to_bits)) => {
            let x =
                if saturates { clamp(call, x, (from_bits, from_signed), (to_bits, to_signed))? } else { x };
            return Some(call.b.resize(if from_signed { Op::SExt } else { Op::ZExt }, ty, x));
        }
        (Scalar::Float(_), Scalar::Int(_)) => {
            let whole = match rounding {
                Some(FPRoundingMode::RTE) => b.unary(Op::FRint, x),
                Some(FPRoundingMode::RTP) => b.unary(Op::FCeil, x),
                Some(FPRoundingMode::RTN) => b.unary(Op::FFloor, x),
                Some(FPRoundingMode::RTZ) | None => x,
            };
            let op = [[Op::FpToUi, Op::FpToSi], [Op::FpToUiSat, Op::FpToSiSat]];
            return Some(b.cast(op[usize::from(saturates)][usize::from(to_signed)], ty, whole));
        }
        (Scalar::Float(from), Scalar::Float(to)) if from == to || from.bits() < to.bits() => {
            return Some(b.cast(Op::FpExt, ty, x));
        }
        (Scalar::Float(from), Scalar::Float(to)) if from.bits() > to.bits() => (Op::FpTrunc, Spv::FConvert),
        (Scalar::Int(_), _) if from_signed => (Op::SiToFp, Spv::ConvertSToF),
        (Scalar::Int(_), _) => (Op::UiToFp, Spv::ConvertUToF),
        _ => return None,
    };
    Some(match directed {
        Some(mode) => call.natives.compute(b, Native::Rounded(instruction, mode), ty, &[x]),
        None => b.cast(op, ty, x),
    })
}

/// Brings `x` into the range of another integer type. A type is a width and whether it is signed.
fn clamp(call: &mut Call, mut x: Value, from: (u16, bool), to: (u16, bool)) -> Option<Value> {
    let range = |(bits, is_signed): (u16, bool)| {
        let end = 1i128 << Some(bits - u16::from(is_signed)).filter(|&bits| bits <= 64)?;
        Some((if is_signed { -end } else { 0 }, end - 1))
    };
    let (had, wanted) = (range(from)?, range(to)?);
    if had.0 < wanted.0 {
        x = call.b.binary(Op::SMax, x, wanted.0 as i64);
    }
    if had.1 > wanted.1 {
        x = call.b.binary(if from.1 { Op::SMin } else { Op::UMin }, x, wanted.1 as i64);
    }
    Some(x)
}

/// `to_global` and its like, and `get_fence`.
fn checked_cast(call: &mut Call) -> Option<Value> {
    if call.name == "get_fence" {
        let [pointer] = call.operands("wp")?;
        let semantics = call.core(Spv::GenericPtrMemSemantics, call.ty, &[pointer]);
        // `WorkgroupMemory` and `CrossWorkgroupMemory`, moved to where `cl_mem_fence_flags` has them.
        return Some(call.b.lshr(semantics, 8));
    }
    ["__to_global", "__to_local", "__to_private"].contains(&call.name).then(|| cast_if_in_space(call))?
}

/// Gives null unless the generic pointer points into the result's address space.
pub(super) fn cast_if_in_space(call: &mut Call) -> Option<Value> {
    let [pointer] = call.operands("pp")?;
    let class: StorageClass = call.target.storage_class(call.ty.addr_space()?)?;
    let class = call.word(class as u32);
    Some(call.core(Spv::GenericCastToPtrExplicit, call.ty, &[pointer, class]))
}

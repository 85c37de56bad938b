//! Evaluates one operation on scalar constants of at most 64 bits.
//!
//! Nothing is evaluated whose result depends on the machine or its modes: no arithmetic on NaNs or
//! subnormals, and no transcendental function. Nor is an operation whose result is undefined.

use crate::mir::generic::IntCond;
use crate::mir::{FloatKind, Op, Type};
use crate::opt::analysis::{mask, narrow_width, signed};

/// The result, of type `ty`, of `op` on operands that are given as type and bits.
pub(crate) fn evaluate(op: Op, ty: Type, args: &[(Type, u64)]) -> Option<u64> {
    let &(source, _) = args.first()?;
    let bits = match (source.float_kind(), ty.float_kind()) {
        (None, None) => integer(op, narrow_width(source)?, args)?,
        (None, Some(kind)) => from_integer(op, kind, narrow_width(source)?, args[0].1)?,
        (Some(kind), None) => inspect_float(op, kind, narrow_width(ty)?, args)?,
        (Some(from), Some(to)) => change_sign(op, from, args).or_else(|| float(op, from, to, args))?,
    };
    Some(bits & mask(narrow_width(ty).unwrap_or(64)))
}

pub(in crate::opt) fn compare(cond: IntCond, width: u32, a: u64, b: u64) -> bool {
    use IntCond::*;
    let order = if cond.is_signed() { signed(a, width).cmp(&signed(b, width)) } else { a.cmp(&b) };
    match cond {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
    }
}

fn integer(op: Op, width: u32, args: &[(Type, u64)]) -> Option<u64> {
    let [a, b, c] = [0, 1, 2].map(|index| args.get(index).map_or(0, |arg| arg.1));
    let (sa, sb) = (i128::from(signed(a, width)), i128::from(signed(b, width)));
    let amount = (b < width.into()).then_some(b as u32);
    let clamp = |value: i128| value.clamp(-1 << (width - 1), (1 << (width - 1)) - 1) as u64;
    let pair = u128::from(a) << width | u128::from(b);
    Some(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::URem => a.checked_rem(b)?,
        Op::SDiv => sa.checked_div(sb)? as u64,
        Op::SRem => sa.checked_rem(sb)? as u64,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << amount?,
        Op::LShr => a >> amount?,
        Op::AShr => (sa >> amount?) as u64,
        Op::UMulH => ((u128::from(a) * u128::from(b)) >> width) as u64,
        Op::SMulH => ((sa * sb) >> width) as u64,
        Op::UMin => a.min(b),
        Op::UMax => a.max(b),
        Op::SMin => sa.min(sb) as u64,
        Op::SMax => sa.max(sb) as u64,
        Op::UAddSat => a.saturating_add(b).min(mask(width)),
        Op::USubSat => a.saturating_sub(b),
        Op::SAddSat => clamp(sa + sb),
        Op::SSubSat => clamp(sa - sb),
        Op::FShl => (pair << (c % u64::from(width)) >> width) as u64,
        Op::FShr => (pair >> (c % u64::from(width))) as u64,
        Op::Abs => sa.unsigned_abs() as u64,
        Op::Ctlz => (a.leading_zeros() - (64 - width)).into(),
        Op::Cttz => a.trailing_zeros().min(width).into(),
        Op::Ctpop => a.count_ones().into(),
        Op::BSwap => a.swap_bytes() >> (64 - width),
        Op::BitReverse => a.reverse_bits() >> (64 - width),
        Op::UCmp => a.cmp(&b) as u64,
        Op::SCmp => sa.cmp(&sb) as u64,
        Op::ICmp(cond) => compare(cond, width, a, b).into(),
        Op::Trunc | Op::ZExt => a,
        Op::SExt => sa as u64,
        _ => return None,
    })
}

/// Whether a float is zero, normal or infinite.
fn is_ordinary(kind: FloatKind, bits: u64) -> bool {
    const NAN_OR_SUBNORMAL: u16 = 0b00_1001_0011;
    class(kind, bits) & NAN_OR_SUBNORMAL == 0
}

/// The bit for a float in the mask of `llvm.is.fpclass`.
fn class(kind: FloatKind, bits: u64) -> u16 {
    let (infinity, sign) = (kind.encode(f64::INFINITY), kind.encode(-0.0));
    let least_normal = 1 << infinity.trailing_zeros();
    let distance_from_zero = match bits & !sign {
        nan if nan > infinity => return if nan & least_normal >> 1 == 0 { 1 } else { 2 },
        0 => 0,
        small if small < least_normal => 1,
        finite if finite < infinity => 2,
        _ => 3,
    };
    1 << if bits & sign == 0 { 6 + distance_from_zero } else { 5 - distance_from_zero }
}

fn from_integer(op: Op, kind: FloatKind, width: u32, bits: u64) -> Option<u64> {
    let value: i128 = match op {
        Op::UiToFp => bits.into(),
        Op::SiToFp => signed(bits, width).into(),
        _ => return None,
    };
    match kind {
        FloatKind::Single => Some((value as f32).to_bits().into()),
        FloatKind::BFloat if value as f64 as i128 != value => None,
        _ => Some(kind.encode(value as f64)),
    }
}

/// Operations that take floats and give an integer of `width` bits.
fn inspect_float(op: Op, kind: FloatKind, width: u32, args: &[(Type, u64)]) -> Option<u64> {
    let read = |index: usize| {
        let (bits, value) = (args[index].1, kind.decode(args[index].1));
        (value.is_nan() || is_ordinary(kind, bits)).then_some(value)
    };
    let range = match op {
        Op::IsFpClass(classes) => return Some((class(kind, args[0].1) & classes != 0).into()),
        Op::FCmp(cond) => {
            let outcome =
                read(0)?.partial_cmp(&read(1)?).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
            return Some((cond as u8 & outcome != 0).into());
        }
        Op::FpToUi | Op::FpToUiSat => 0..=i128::from(mask(width)),
        Op::FpToSi | Op::FpToSiSat => -1 << (width - 1)..=(1 << (width - 1)) - 1,
        _ => return None,
    };
    let value = read(0)?;
    let saturates = matches!(op, Op::FpToUiSat | Op::FpToSiSat);
    (saturates || value.is_finite() && range.contains(&(value as i128)))
        .then(|| (value as i128).clamp(*range.start(), *range.end()) as u64)
}

fn change_sign(op: Op, kind: FloatKind, args: &[(Type, u64)]) -> Option<u64> {
    let sign = kind.encode(-0.0);
    match op {
        Op::FNeg => Some(args[0].1 ^ sign),
        Op::FAbs => Some(args[0].1 & !sign),
        Op::FCopySign => Some(args[0].1 & !sign | args[1].1 & sign),
        _ => None,
    }
}

/// A double has over twice the digits of each narrower float, so that computing in it and rounding
/// again gives the correctly rounded sum, product, quotient and root.
fn float(op: Op, from: FloatKind, to: FloatKind, args: &[(Type, u64)]) -> Option<u64> {
    let read = |index: usize| is_ordinary(from, args[index].1).then(|| from.decode(args[index].1));
    let a = read(0)?;
    let value = match op {
        Op::FAdd => a + read(1)?,
        Op::FSub => a - read(1)?,
        Op::FMul => a * read(1)?,
        Op::FDiv => a / read(1)?,
        Op::FSqrt => a.sqrt(),
        Op::Fma | Op::FMulAdd => match from {
            FloatKind::Single => (a as f32).mul_add(read(1)? as f32, read(2)? as f32).into(),
            FloatKind::Double => a.mul_add(read(1)?, read(2)?),
            FloatKind::Half | FloatKind::BFloat => return None,
        },
        Op::FMinNum | Op::FMinimum | Op::FMinimumNum => std::cmp::min_by(a, read(1)?, f64::total_cmp),
        Op::FMaxNum | Op::FMaximum | Op::FMaximumNum => std::cmp::max_by(a, read(1)?, f64::total_cmp),
        Op::FFloor => a.floor(),
        Op::FCeil => a.ceil(),
        Op::FTrunc => a.trunc(),
        Op::FRint => a.round_ties_even(),
        Op::FRound => a.round(),
        Op::FLdexp => match signed(args[1].1, narrow_width(args[1].0)?) {
            exponent @ -1022..=1023 => a * f64::from_bits(((exponent + 1023) as u64) << 52),
            _ => return None,
        },
        Op::FpExt | Op::FpTrunc | Op::FCanonicalize => a,
        _ => return None,
    };
    Some(to.encode(value)).filter(|&bits| is_ordinary(to, bits))
}

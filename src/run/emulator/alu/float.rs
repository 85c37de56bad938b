//! What the float opcodes compute in each lane. Every float is a double here, whatever its width.
//!
//! The approximate instructions are correctly rounded, which is within what the guides promise.
//! Those on doubles keep only as many bits as the guides promise, so that a missing refinement shows.

use std::f64::consts::TAU;

use super::element::{Float, Overflow};
use super::precision::{Precision, Rounding, is_signalling, odd_sum, quiet};
use super::work::Work;
use crate::amdgpu::isa::Opcode::{self, *};

pub(super) fn run(opcode: Opcode, work: &mut Work) -> Option<()> {
    arithmetic(opcode, work)
        .or_else(|| ordering(opcode, work))
        .or_else(|| conversion(opcode, work))
        .or_else(|| approximation(opcode, work))
}

fn arithmetic(opcode: Opcode, work: &mut Work) -> Option<()> {
    let precision = work.precision;
    // A sum that cancels is a negative zero only when rounding down.
    let sign = if work.mode.rounding(precision) == Rounding::Down { -1.0 } else { 1.0 };
    let add = |a: f64, b: f64| sign * odd_sum(sign * a, sign * b);
    let single = |value: f64| f64::from(value as f32);
    let half = |bits: u16| Precision::Half.widen(bits.into());
    let flushed = |value: f64, to: Precision| to.widen(to.flush(to.narrow(value, Rounding::Nearest)));
    let legacy_product = |a: f64, b: f64| if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
    let dot_of_bfloats = |a: [u16; 2], b: [u16; 2]| bfloat(a[0]) * bfloat(b[0]) + bfloat(a[1]) * bfloat(b[1]);
    match opcode {
        V_ADD_F16 | V_ADD_F32 => work.map(add),
        V_SUB_F16 | V_SUB_F32 => work.map(|a: f64, b: f64| add(a, -b)),
        V_SUBREV_F16 | V_SUBREV_F32 => work.map(|a: f64, b: f64| add(b, -a)),
        V_ADD_F64 => work.map(|a: f64, b: f64| a + b),
        V_MUL_F16 | V_MUL_F32 | V_MUL_F64 => work.map(|a: f64, b: f64| a * b),
        V_FMA_F16 | V_FMAC_F16 | V_FMAMK_F16 | V_FMAAK_F16 | V_FMA_F32 | V_FMAC_F32 | V_FMAMK_F32
        | V_FMAAK_F32 | V_FMA_MIX_F32 => work.map(|a: f64, b: f64, c: f64| add(a * b, c)),
        V_FMA_MIXLO_F16 | V_FMA_MIXHI_F16 => work.map(|a: f64, b: f64, c: f64| single(add(a * b, c))),
        V_FMA_F64 | V_FMAC_F64 => work.map(f64::mul_add),
        V_MAD_F32 | V_MAC_F32 | V_MADMK_F32 | V_MADAK_F32 | V_MAD_MIX_F32 | V_MAD_F16 | V_MAC_F16
        | V_MADMK_F16 | V_MADAK_F16 | V_MAD_LEGACY_F16 => {
            work.map(|a: f64, b: f64, c: f64| add(flushed(a * b, precision), c))
        }
        V_MAD_MIXLO_F16 | V_MAD_MIXHI_F16 => {
            work.map(|a: f64, b: f64, c: f64| single(add(flushed(a * b, Precision::Single), c)));
        }
        V_MAD_LEGACY_F32 => {
            work.map(|a: f64, b: f64, c: f64| add(flushed(legacy_product(a, b), precision), c))
        }
        V_MUL_DX9_ZERO_F32 | V_MUL_LEGACY_F32 => work.map(legacy_product),
        V_FMA_DX9_ZERO_F32 | V_FMAC_DX9_ZERO_F32 => {
            work.map(|a: f64, b: f64, c: f64| if a == 0.0 || b == 0.0 { c } else { add(a * b, c) });
        }
        V_DOT2_F32_F16 | V_DOT2ACC_F32_F16 | V_DOT2_F16_F16 => {
            work.map(|a: [u16; 2], b: [u16; 2], c: f64| {
                add(half(a[0]) * half(b[0]) + half(a[1]) * half(b[1]), c)
            })
        }
        V_DOT2_F32_BF16 | V_DOT2C_F32_BF16 => {
            work.map(|a: [u16; 2], b: [u16; 2], c: f64| add(dot_of_bfloats(a, b), c))
        }
        V_DOT2_BF16_BF16 => {
            work.map(|a: [u16; 2], b: [u16; 2], c: u16| to_bfloat(add(dot_of_bfloats(a, b), bfloat(c))))
        }
        V_DOT4_F32_FP8_FP8 | V_DOT4_F32_FP8_BF8 | V_DOT4_F32_BF8_FP8 | V_DOT4_F32_BF8_BF8 => {
            let format = |is_fp8| if is_fp8 { Float::OPEN_FP8 } else { Float::OPEN_BF8 };
            let first = format(matches!(opcode, V_DOT4_F32_FP8_FP8 | V_DOT4_F32_FP8_BF8));
            let second = format(matches!(opcode, V_DOT4_F32_FP8_FP8 | V_DOT4_F32_BF8_FP8));
            work.map(|a: [u8; 4], b: [u8; 4], c: f64| {
                add(
                    a.into_iter().zip(b).map(|(a, b)| first.decode(a.into()) * second.decode(b.into())).sum(),
                    c,
                )
            });
        }
        V_TRUNC_F16 | V_TRUNC_F32 | V_TRUNC_F64 => work.map(f64::trunc),
        V_FLOOR_F16 | V_FLOOR_F32 | V_FLOOR_F64 => work.map(f64::floor),
        V_CEIL_F16 | V_CEIL_F32 | V_CEIL_F64 => work.map(f64::ceil),
        V_RNDNE_F16 | V_RNDNE_F32 | V_RNDNE_F64 => work.map(f64::round_ties_even),
        V_FRACT_F16 | V_FRACT_F32 | V_FRACT_F64 => {
            let below_one = 1.0 - libm::scalbn(0.5, -precision.fields().1);
            work.map(|a: f64| (a - a.floor()).clamp(0.0, below_one));
        }
        V_LDEXP_F64 => work.map(libm::scalbn),
        V_LDEXP_F32 => work.map(|a: f64, exponent: i32| libm::scalbn(a, exponent.clamp(-512, 512))),
        V_LDEXP_F16 => work.map(|a: f64, exponent: i16| libm::scalbn(a, exponent.clamp(-512, 512).into())),
        V_FREXP_MANT_F16 | V_FREXP_MANT_F32 | V_FREXP_MANT_F64 => work.map(|a: f64| libm::frexp(a).0),
        V_FREXP_EXP_I16_F16 | V_FREXP_EXP_I32_F32 | V_FREXP_EXP_I32_F64 => {
            work.map(|a: f64| libm::frexp(a).1)
        }
        V_DIV_SCALE_F32 | V_DIV_SCALE_F64 => {
            work.map_with_mask(|a: f64, divisor: f64, dividend: f64| {
                division_scale(a, divisor, dividend, precision)
            });
        }
        V_DIV_FMAS_F32 => work.map(|a: f64, b: f64, c: f64, was_scaled: bool| {
            libm::scalbn(add(a * b, c), i32::from(was_scaled) * if c.abs() >= 2.0 { 64 } else { -64 })
        }),
        V_DIV_FMAS_F64 => work.map(division_fma),
        V_DIV_FIXUP_F16 | V_DIV_FIXUP_F32 | V_DIV_FIXUP_F64 => {
            work.map(|quotient: f64, divisor: f64, dividend: f64| {
                division_fixup(quotient, divisor, dividend, precision)
            });
        }
        V_TRIG_PREOP_F64 => work.map(two_over_pi_segment),
        _ => return None,
    }
    Some(())
}

fn bfloat(bits: u16) -> f64 {
    Float::BFLOAT.decode(bits.into())
}

fn to_bfloat(value: f64) -> u16 {
    Float::BFLOAT.encode(value, None, Overflow::Special) as u16
}

fn ordering(opcode: Opcode, work: &mut Work) -> Option<()> {
    let is_ieee = work.mode.is_ieee();
    let pick = |a: f64, b: f64, is_first: bool| match (a.is_nan(), b.is_nan()) {
        (false, false) => {
            if is_first {
                a
            } else {
                b
            }
        }
        _ if is_ieee && is_signalling(a) => quiet(a),
        _ if is_ieee && is_signalling(b) => quiet(b),
        (true, true) => quiet(a),
        (false, true) => a,
        (true, false) => b,
    };
    let min = |a: f64, b: f64| pick(a, b, a.total_cmp(&b).is_lt());
    let max = |a: f64, b: f64| pick(a, b, a.total_cmp(&b).is_gt());
    let minimum = |a: f64, b: f64| if a.is_nan() || b.is_nan() { a + b } else { min(a, b) };
    let maximum = |a: f64, b: f64| if a.is_nan() || b.is_nan() { a + b } else { max(a, b) };
    match opcode {
        V_MIN_F16 | V_MIN_F32 | V_MIN_F64 => work.map(min),
        V_MAX_F16 | V_MAX_F32 | V_MAX_F64 => work.map(max),
        V_MINIMUM_F16 | V_MINIMUM_F32 | V_MINIMUM_F64 => work.map(minimum),
        V_MAXIMUM_F16 | V_MAXIMUM_F32 | V_MAXIMUM_F64 => work.map(maximum),
        V_MINIMUM3_F16 | V_MINIMUM3_F32 => work.map(|a: f64, b: f64, c: f64| minimum(minimum(a, b), c)),
        V_MAXIMUM3_F16 | V_MAXIMUM3_F32 => work.map(|a: f64, b: f64, c: f64| maximum(maximum(a, b), c)),
        V_MINIMUMMAXIMUM_F16 | V_MINIMUMMAXIMUM_F32 => {
            work.map(|a: f64, b: f64, c: f64| maximum(minimum(a, b), c))
        }
        V_MAXIMUMMINIMUM_F16 | V_MAXIMUMMINIMUM_F32 => {
            work.map(|a: f64, b: f64, c: f64| minimum(maximum(a, b), c))
        }
        V_MIN3_F16 | V_MIN3_F32 => work.map(|a: f64, b: f64, c: f64| min(min(a, b), c)),
        V_MAX3_F16 | V_MAX3_F32 => work.map(|a: f64, b: f64, c: f64| max(max(a, b), c)),
        V_MAXMIN_F16 | V_MAXMIN_F32 => work.map(|a: f64, b: f64, c: f64| min(max(a, b), c)),
        V_MINMAX_F16 | V_MINMAX_F32 => work.map(|a: f64, b: f64, c: f64| max(min(a, b), c)),
        V_MED3_F16 | V_MED3_F32 => work.map(|a: f64, b: f64, c: f64| match max(max(a, b), c) {
            _ if a.is_nan() || b.is_nan() || c.is_nan() => min(min(a, b), c),
            largest if largest == a => max(b, c),
            largest if largest == b => max(a, c),
            _ => max(a, b),
        }),
        V_CUBEID_F32 | V_CUBESC_F32 | V_CUBETC_F32 | V_CUBEMA_F32 => {
            let part = [V_CUBEID_F32, V_CUBESC_F32, V_CUBETC_F32, V_CUBEMA_F32]
                .iter()
                .position(|&it| it == opcode)?;
            work.map(|x: f64, y: f64, z: f64| cube_face(x, y, z)[part]);
        }
        _ => return None,
    }
    Some(())
}

/// Like the hardware's, Rust's conversions to integers saturate and take a NaN to zero.
fn conversion(opcode: Opcode, work: &mut Work) -> Option<()> {
    let (flushes_halves, rounding) =
        (work.mode.flushes_results(Precision::Half), work.mode.rounding(Precision::Half));
    let half = |bits: u64| if flushes_halves { Precision::Half.flush(bits) } else { bits } as u16;
    let normalised =
        |a: f64, least: f64, scale: f64| (a.clamp(least, 1.0) * scale).round_ties_even() as i32 as u16;
    match opcode {
        V_CVT_F16_F32 | V_CVT_F32_F16 | V_CVT_F32_F64 | V_CVT_F64_F32 => {
            work.map(|a: f64| if a.is_nan() { quiet(a) } else { a });
        }
        V_CVT_F16_U16 | V_CVT_F32_U32 | V_CVT_F64_U32 => work.map(|a: u32| f64::from(a)),
        V_CVT_F32_I32 | V_CVT_F64_I32 => work.map(|a: i32| f64::from(a)),
        V_CVT_F16_I16 => work.map(|a: i16| f64::from(a)),
        V_CVT_F32_UBYTE0 => work.map(|a: [u8; 4]| f64::from(a[0])),
        V_CVT_F32_UBYTE1 => work.map(|a: [u8; 4]| f64::from(a[1])),
        V_CVT_F32_UBYTE2 => work.map(|a: [u8; 4]| f64::from(a[2])),
        V_CVT_F32_UBYTE3 => work.map(|a: [u8; 4]| f64::from(a[3])),
        V_CVT_OFF_F32_I4 => work.map(|a: i32| f64::from(a << 28 >> 28) / 16.0),
        V_CVT_U32_F32 | V_CVT_U32_F64 => work.map(|a: f64| a as u32),
        V_CVT_I32_F32 | V_CVT_I32_F64 => work.map(|a: f64| a as i32),
        V_CVT_U16_F16 => work.map(|a: f64| a as u16),
        V_CVT_I16_F16 => work.map(|a: f64| a as i16),
        V_CVT_FLOOR_I32_F32 => work.map(|a: f64| a.floor() as i32),
        V_CVT_NEAREST_I32_F32 => work.map(|a: f64| (a + 0.5).floor() as i32),
        V_CVT_PK_U16_F32 => work.map(|a: f64, b: f64| [a as u16, b as u16]),
        V_CVT_PK_I16_F32 => work.map(|a: f64, b: f64| [a, b].map(|it| (it as i16).cast_unsigned())),
        V_CVT_NORM_U16_F16 => work.map(|a: f64| normalised(a, 0.0, 65535.0)),
        V_CVT_NORM_I16_F16 => work.map(|a: f64| normalised(a, -1.0, 32767.0)),
        V_CVT_PK_NORM_U16_F32 | V_CVT_PK_NORM_U16_F16 => {
            work.map(|a: f64, b: f64| [a, b].map(|it| normalised(it, 0.0, 65535.0)))
        }
        V_CVT_PK_NORM_I16_F32 | V_CVT_PK_NORM_I16_F16 => {
            work.map(|a: f64, b: f64| [a, b].map(|it| normalised(it, -1.0, 32767.0)))
        }
        V_CVT_PK_RTZ_F16_F32 => {
            work.map(|a: f64, b: f64| {
                [a, b].map(|it| half(Precision::Half.narrow(it, Rounding::TowardZero)))
            });
        }
        V_CVT_PK_F16_F32 => {
            work.map(|a: f64, b: f64| [a, b].map(|it| half(Precision::Half.narrow(it, rounding))))
        }
        V_CVT_PK_BF16_F32 => work.map(|a: f64, b: f64| [a, b].map(to_bfloat)),
        V_CVT_F32_BF16 => work.map(bfloat),
        V_CVT_PK_U8_F32 => work.map(|a: f64, index: u32, mut bytes: [u8; 4]| {
            bytes[index as usize & 3] = a.round_ties_even() as u8;
            bytes
        }),
        V_PACK_B32_F16 => work.map(|a: u64, b: u64| [a, b].map(half)),
        _ => return None,
    }
    Some(())
}

fn approximation(opcode: Opcode, work: &mut Work) -> Option<()> {
    let coarse = |a: f64| {
        let (fraction, exponent) = libm::frexp(a);
        libm::scalbn((fraction as f32).into(), exponent)
    };
    match opcode {
        V_RCP_F16 | V_RCP_F32 | V_RCP_IFLAG_F32 => work.map(f64::recip),
        V_SQRT_F16 | V_SQRT_F32 => work.map(f64::sqrt),
        V_RSQ_F16 | V_RSQ_F32 => work.map(|a: f64| a.sqrt().recip()),
        V_RCP_F64 => work.map(|a: f64| coarse(a.recip())),
        V_SQRT_F64 => work.map(|a: f64| coarse(a.sqrt())),
        V_RSQ_F64 => work.map(|a: f64| coarse(a.sqrt().recip())),
        V_EXP_F16 | V_EXP_F32 => work.map(libm::exp2),
        V_LOG_F16 | V_LOG_F32 => work.map(libm::log2),
        V_SIN_F16 | V_SIN_F32 => {
            work.map(|turns: f64| if turns == 0.0 { turns } else { sine(turns - turns.round()) })
        }
        V_COS_F16 | V_COS_F32 => work.map(|turns: f64| sine(0.25 - (turns - turns.round()).abs())),
        _ => return None,
    }
    Some(())
}

/// Of up to half a turn either way.
fn sine(turns: f64) -> f64 {
    libm::sin(TAU * if turns.abs() > 0.25 { 0.5f64.copysign(turns) - turns } else { turns })
}

/// The face's id, its two coordinates, and twice the major axis.
fn cube_face(x: f64, y: f64, z: f64) -> [f64; 4] {
    let side = |axis: f64| if axis < 0.0 { (1.0, -1.0) } else { (0.0, 1.0) };
    if z.abs() >= x.abs() && z.abs() >= y.abs() {
        [4.0 + side(z).0, side(z).1 * x, -y, 2.0 * z]
    } else if y.abs() >= x.abs() {
        [2.0 + side(y).0, x, side(y).1 * z, 2.0 * y]
    } else {
        [side(x).0, -side(x).1 * z, -y, 2.0 * x]
    }
}

/// What the exponent field of this value holds.
fn exponent_field(value: f64, precision: Precision) -> i32 {
    let of_double = (value.to_bits() >> 52 & 0x7ff) as i32;
    (of_double - Precision::Double.bias() + precision.bias()).clamp(0, 2 * precision.bias() + 1)
}

/// Scales `operand`, which is the divisor or the dividend, so that refining the quotient meets no
/// denormals. The flag says that only one of the two was scaled, which `v_div_fmas` then undoes.
fn division_scale(operand: f64, divisor: f64, dividend: f64, precision: Precision) -> (f64, bool) {
    let (step, huge_gap, tiny_dividend) =
        if precision == Precision::Single { (64, 96, 23) } else { (128, 768, 53) };
    let is_denormal = |value: f64| value.abs() < precision.least_normal();
    let exponent = |value| exponent_field(value, precision);
    let only = |which: f64, step: i32| (if operand == which { step } else { 0 }, true);
    let (scale, is_one_sided) = match (is_denormal(divisor.recip()), is_denormal(dividend / divisor)) {
        _ if divisor == 0.0 || dividend == 0.0 => return (f64::NAN, false),
        _ if exponent(dividend) - exponent(divisor) >= huge_gap => only(divisor, step),
        _ if is_denormal(divisor) => (step, false),
        // The guides scale up here, which would overflow.
        (true, true) => only(divisor, -step),
        (true, false) => (-step, false),
        (false, true) => only(dividend, step),
        _ => (if exponent(dividend) <= tiny_dividend { step } else { 0 }, false),
    };
    (libm::scalbn(operand, scale), is_one_sided)
}

/// The last step of refining a quotient `c` of doubles, which undoes the scaling before it rounds.
fn division_fma(a: f64, b: f64, c: f64, was_scaled: bool) -> f64 {
    let sum = a.mul_add(b, c);
    if !was_scaled || c.abs() >= 2.0 {
        return libm::scalbn(sum, 128 * i32::from(was_scaled));
    }
    // Rounding twice goes wrong only where the first time makes a tie.
    let half_step = libm::scalbn(1.0, 128 - 1075);
    let is_tie = (sum - libm::scalbn(libm::scalbn(sum, -128), 128)).abs() == half_step;
    let lost = libm::scalbn(a, 256).mul_add(b, libm::scalbn(c - sum, 256));
    libm::scalbn(if is_tie && lost != 0.0 { sum + half_step.copysign(lost) } else { sum }, -128)
}

fn division_fixup(quotient: f64, divisor: f64, dividend: f64, precision: Precision) -> f64 {
    let is_ordinary = |value: f64| value.is_finite() && value != 0.0;
    let gap = exponent_field(dividend, precision) - exponent_field(divisor, precision);
    let size = match quotient {
        _ if dividend.is_nan() => return quiet(dividend),
        _ if !is_ordinary(divisor) || !is_ordinary(dividend) => return dividend / divisor,
        _ if gap < -precision.bias() - precision.fields().1 => 0.0,
        // The refinement overflowed.
        _ if quotient.is_nan() => f64::INFINITY,
        _ => quotient,
    };
    size.copysign(dividend.signum() * divisor.signum())
}

/// The first 1,216 bits of 2/π.
#[rustfmt::skip]
const TWO_OVER_PI: [u64; 19] = [
    0xa2f9_836e_4e44_1529, 0xfc27_57d1_f534_ddc0, 0xdb62_9599_3c43_9041, 0xfe51_63ab_debb_c561,
    0xb724_6e3a_424d_d2e0, 0x0649_2eea_09d1_921c, 0xfe1d_eb1c_b129_a73e, 0xe882_35f5_2ebb_4484,
    0xe99c_7026_b45f_7e41, 0x3991_d639_8353_39f4, 0x9c84_5f8b_bdf9_283b, 0x1ff8_97ff_de05_980f,
    0xef2f_118b_5a0a_6d1f, 0x6d36_7ecf_27cb_09b7, 0x4f46_3f66_9e5f_ea2d, 0x7527_bac7_ebe5_f17b,
    0x3d07_39f7_8a52_92ea, 0x6bfb_5fb1_1f8d_5d08, 0x5603_3046_fc7b_6bab,
];

/// The `index`th 53 bits of 2/π, of those that matter when reducing `angle`.
fn two_over_pi_segment(angle: f64, index: u32) -> f64 {
    let exponent = exponent_field(angle, Precision::Double);
    let skipped = 53 * (index as usize & 31) + (exponent - 1077).max(0) as usize;
    let word = |index: usize| u128::from(TWO_OVER_PI.get(index).copied().unwrap_or(0));
    let segment = (word(skipped / 64) << 64 | word(skipped / 64 + 1)) << (skipped % 64) >> (128 - 53);
    libm::scalbn(segment as f64, if exponent >= 1968 { 128 } else { 0 } - 53 - skipped as i32)
}

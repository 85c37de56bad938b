//! What the integer opcodes compute in each lane.

use super::super::Result;
use super::super::scalar::{ones, sign_extend};
use super::super::state::{State, lanes_in};
use super::work::Work;
use crate::amdgpu::isa::Opcode::{self, *};
use crate::amdgpu::isa::{Instruction, ModifierFlags};

const U16: (i64, i64) = (0, u16::MAX as i64);
const I16: (i64, i64) = (i16::MIN as i64, i16::MAX as i64);
const U32: (i64, i64) = (0, u32::MAX as i64);
const I32: (i64, i64) = (i32::MIN as i64, i32::MAX as i64);

/// Sources arrive zero-extended, so reading one as `u64` or `i64` serves every unsigned width.
pub(super) fn run(opcode: Opcode, work: &mut Work) -> Option<()> {
    bitwise(opcode, work)
        .or_else(|| arithmetic(opcode, work))
        .or_else(|| ordering(opcode, work))
        .or_else(|| bytewise(opcode, work))
}

fn bitwise(opcode: Opcode, work: &mut Work) -> Option<()> {
    let position = |count: u32| if count < 32 { count } else { u32::MAX };
    match opcode {
        V_MOV_B32 | V_MOV_B16 | V_MOV_B64 | V_CVT_U32_U16 => work.map(|a: u64| a),
        V_ACCVGPR_READ_B32 | V_ACCVGPR_WRITE_B32 | V_ACCVGPR_MOV_B32 => work.map(|a: u64| a),
        V_CVT_I32_I16 => work.map(|a: i16| a),
        V_CNDMASK_B32 | V_CNDMASK_B16 => {
            work.map(|a: u64, b: u64, is_second: bool| if is_second { b } else { a })
        }
        V_NOT_B32 | V_NOT_B16 => work.map(|a: u64| !a),
        V_AND_B32 | V_AND_B16 => work.map(|a: u64, b: u64| a & b),
        V_OR_B32 | V_OR_B16 => work.map(|a: u64, b: u64| a | b),
        V_XOR_B32 | V_XOR_B16 => work.map(|a: u64, b: u64| a ^ b),
        V_XNOR_B32 => work.map(|a: u64, b: u64| !(a ^ b)),
        V_OR3_B32 => work.map(|a: u64, b: u64, c: u64| a | b | c),
        V_XOR3_B32 => work.map(|a: u64, b: u64, c: u64| a ^ b ^ c),
        V_AND_OR_B32 => work.map(|a: u64, b: u64, c: u64| a & b | c),
        V_BFI_B32 => work.map(|mask: u64, a: u64, b: u64| mask & a | !mask & b),
        V_BITOP3_B32 | V_BITOP3_B16 => {
            let rows = lanes_in(work.setting.into()).collect::<Vec<_>>();
            let literal = |bits: u32, is_set: usize| if is_set == 0 { !bits } else { bits };
            work.map(|a: u32, b: u32, c: u32| {
                rows.iter()
                    .fold(0, |sum, row| sum | literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1))
            });
        }
        V_PRNG_B32 => work.map(next_random),
        V_LSHLREV_B16 => work.map(|shift: u32, a: u16| a.wrapping_shl(shift)),
        V_LSHRREV_B16 => work.map(|shift: u32, a: u16| a.wrapping_shr(shift)),
        V_ASHRREV_I16 => work.map(|shift: u32, a: i16| a.wrapping_shr(shift)),
        V_LSHLREV_B32 => work.map(|shift: u32, a: u32| a.wrapping_shl(shift)),
        V_LSHRREV_B32 => work.map(|shift: u32, a: u32| a.wrapping_shr(shift)),
        V_ASHRREV_I32 => work.map(|shift: u32, a: i32| a.wrapping_shr(shift)),
        V_LSHLREV_B64 => work.map(|shift: u32, a: u64| a.wrapping_shl(shift)),
        V_LSHRREV_B64 => work.map(|shift: u32, a: u64| a.wrapping_shr(shift)),
        V_ASHRREV_I64 => work.map(|shift: u32, a: i64| a.wrapping_shr(shift)),
        V_LSHL_OR_B32 => work.map(|a: u32, shift: u32, b: u32| a.wrapping_shl(shift) | b),
        V_ALIGNBIT_B32 => work.map(|high: u64, low: u64, shift: u32| (high << 32 | low) >> (shift & 31)),
        V_ALIGNBYTE_B32 => {
            work.map(|high: u64, low: u64, shift: u32| (high << 32 | low) >> (8 * (shift & 3)))
        }
        V_BFE_U32 => work.map(|a: u64, start: u64, width: u64| a >> (start & 31) & ones(width & 31)),
        V_BFE_I32 => {
            work.map(|a: i32, start: u32, width: u64| sign_extend(a.wrapping_shr(start) as u64, width & 31))
        }
        V_BFM_B32 => work.map(|width: u64, start: u64| ones(width & 31) << (start & 31)),
        V_BFREV_B32 => work.map(u32::reverse_bits),
        V_CLZ_I32_U32 => work.map(|a: u32| position(a.leading_zeros())),
        V_CTZ_I32_B32 => work.map(|a: u32| position(a.trailing_zeros())),
        V_CLS_I32 => work.map(|a: i32| position((a ^ a >> 31).leading_zeros())),
        V_BCNT_U32_B32 => work.map(|a: u32, b: u32| a.count_ones().wrapping_add(b)),
        V_MBCNT_LO_U32_B32 | V_MBCNT_HI_U32_B32 => {
            let shift = if opcode == V_MBCNT_HI_U32_B32 { 32 } else { 0 };
            work.sources[2] = std::array::from_fn(|lane| ones(lane as u64) >> shift);
            work.map(|a: u32, b: u32, lower_lanes: u32| (a & lower_lanes).count_ones().wrapping_add(b));
        }
        _ => return None,
    }
    Some(())
}

fn arithmetic(opcode: Opcode, work: &mut Work) -> Option<()> {
    let u24 = |a: i64| a & 0xff_ffff;
    let i24 = |a: i64| a << 40 >> 40;
    let clamps = work.clamps;
    match opcode {
        V_ADD_NC_U32 if !clamps => work.map(u64::wrapping_add),
        V_ADD_NC_U32 | V_ADD_CO_U32 => work.map_exact(U32, |a: i64, b: i64| a + b),
        V_SUB_NC_U32 | V_SUB_CO_U32 => work.map_exact(U32, |a: i64, b: i64| a - b),
        V_SUBREV_NC_U32 | V_SUBREV_CO_U32 => work.map_exact(U32, |a: i64, b: i64| b - a),
        V_ADD_CO_CI_U32 => work.map_exact(U32, |a: i64, b: i64, carry: i64| a + b + carry),
        V_SUB_CO_CI_U32 => work.map_exact(U32, |a: i64, b: i64, borrow: i64| a - b - borrow),
        V_SUBREV_CO_CI_U32 => work.map_exact(U32, |a: i64, b: i64, borrow: i64| b - a - borrow),
        V_ADD_NC_I32 => work.map_exact(I32, |a: i32, b: i32| wide(a) + wide(b)),
        V_SUB_NC_I32 => work.map_exact(I32, |a: i32, b: i32| wide(a) - wide(b)),
        V_ADD_NC_U16 => work.map_exact(U16, |a: i64, b: i64| a + b),
        V_SUB_NC_U16 => work.map_exact(U16, |a: i64, b: i64| a - b),
        V_SUBREV_NC_U16 => work.map_exact(U16, |a: i64, b: i64| b - a),
        V_ADD_NC_I16 => work.map_exact(I16, |a: i16, b: i16| wide(a) + wide(b)),
        V_SUB_NC_I16 => work.map_exact(I16, |a: i16, b: i16| wide(a) - wide(b)),
        V_ADD3_U32 => work.map(|a: u64, b: u64, c: u64| a + b + c),
        V_XAD_U32 => work.map(|a: u64, b: u64, c: u64| (a ^ b) + c),
        V_ADD_LSHL_U32 => work.map(|a: u64, b: u64, shift: u64| (a + b) << (shift & 31)),
        V_LSHL_ADD_U32 => work.map(|a: u64, shift: u64, b: u64| (a << (shift & 31)) + b),
        V_LSHL_ADD_U64 => work.map(|a: u64, shift: u64, b: u64| (a << (shift & 7)).wrapping_add(b)),
        V_MUL_LO_U32 | V_MUL_LO_U16 => work.map(u32::wrapping_mul),
        V_MUL_HI_U32 => work.map(|a: u64, b: u64| (a * b) >> 32),
        V_MUL_HI_I32 => work.map(|a: i32, b: i32| (wide(a) * wide(b)) >> 32),
        V_MUL_U32_U24 => work.map_exact(U32, |a: i64, b: i64| u24(a) * u24(b)),
        V_MUL_I32_I24 => work.map_exact(I32, |a: i64, b: i64| i24(a) * i24(b)),
        V_MUL_HI_U32_U24 => work.map(|a: i64, b: i64| (u24(a) * u24(b)) >> 32),
        V_MUL_HI_I32_I24 => work.map(|a: i64, b: i64| (i24(a) * i24(b)) >> 32),
        V_MAD_U32_U24 | V_MAD_U32_U16 => work.map_exact(U32, |a: i64, b: i64, c: i64| u24(a) * u24(b) + c),
        V_MAD_I32_I24 => work.map_exact(I32, |a: i64, b: i64, c: i32| i24(a) * i24(b) + wide(c)),
        V_MAD_I32_I16 => work.map_exact(I32, |a: i16, b: i16, c: i32| wide(a) * wide(b) + wide(c)),
        V_MAD_U16 | V_MAD_LEGACY_U16 => work.map_exact(U16, |a: i64, b: i64, c: i64| a * b + c),
        V_MAD_I16 => work.map_exact(I16, |a: i16, b: i16, c: i16| wide(a) * wide(b) + wide(c)),
        V_MAD_U64_U32 => work.map_with_mask(|a: u64, b: u64, c: u64| {
            let (sum, carries) = (a * b).overflowing_add(c);
            (if clamps && carries { u64::MAX } else { sum }, carries)
        }),
        V_MAD_I64_I32 => work.map_with_mask(|a: i32, b: i32, c: i64| {
            let product = wide(a) * wide(b);
            let sum = if clamps { product.saturating_add(c) } else { product.wrapping_add(c) };
            (sum, product.saturating_add(c) < 0)
        }),
        _ => return None,
    }
    Some(())
}

fn ordering(opcode: Opcode, work: &mut Work) -> Option<()> {
    fn median<T: Ord + Copy>(a: T, b: T, c: T) -> T {
        a.min(b).max(a.max(b).min(c))
    }
    match opcode {
        V_MIN_U32 | V_MIN_U16 => work.map(u32::min),
        V_MAX_U32 | V_MAX_U16 => work.map(u32::max),
        V_MIN_I32 => work.map(i32::min),
        V_MAX_I32 => work.map(i32::max),
        V_MIN_I16 => work.map(i16::min),
        V_MAX_I16 => work.map(i16::max),
        V_MIN3_U32 | V_MIN3_U16 => work.map(|a: u32, b: u32, c: u32| a.min(b).min(c)),
        V_MAX3_U32 | V_MAX3_U16 => work.map(|a: u32, b: u32, c: u32| a.max(b).max(c)),
        V_MIN3_I32 => work.map(|a: i32, b: i32, c: i32| a.min(b).min(c)),
        V_MAX3_I32 => work.map(|a: i32, b: i32, c: i32| a.max(b).max(c)),
        V_MIN3_I16 => work.map(|a: i16, b: i16, c: i16| a.min(b).min(c)),
        V_MAX3_I16 => work.map(|a: i16, b: i16, c: i16| a.max(b).max(c)),
        V_MED3_U32 | V_MED3_U16 => work.map(median::<u32>),
        V_MED3_I32 => work.map(median::<i32>),
        V_MED3_I16 => work.map(median::<i16>),
        V_MAXMIN_U32 => work.map(|a: u32, b: u32, c: u32| a.max(b).min(c)),
        V_MINMAX_U32 => work.map(|a: u32, b: u32, c: u32| a.min(b).max(c)),
        V_MAXMIN_I32 => work.map(|a: i32, b: i32, c: i32| a.max(b).min(c)),
        V_MINMAX_I32 => work.map(|a: i32, b: i32, c: i32| a.min(b).max(c)),
        V_CVT_PK_U16_U32 => work.map(|a: u32, b: u32| [a, b].map(|it| it.min(0xffff) as u16)),
        V_CVT_PK_I16_I32 => work.map(|a: i32, b: i32| [a, b].map(|it| it.clamp(-0x8000, 0x7fff) as u16)),
        V_ASHR_PK_I8_I32 | V_ASHR_PK_U8_I32 => {
            let least = if opcode == V_ASHR_PK_I8_I32 { -128 } else { 0 };
            work.map(|a: i32, b: i32, shift: u32| {
                u16::from_le_bytes([a, b].map(|it| it.wrapping_shr(shift).clamp(least, least + 255) as u8))
            });
        }
        V_SAT_PK_U8_I16 => {
            work.map(|a: [u16; 2]| u16::from_le_bytes(a.map(|it| it.cast_signed().clamp(0, 255) as u8)))
        }
        _ => return None,
    }
    Some(())
}

/// The opcodes that see a dword as several small numbers.
fn bytewise(opcode: Opcode, work: &mut Work) -> Option<()> {
    const BOTH_SIGNED: u8 = 3;
    let distance = |a: u64, b: u64, width| pairs(a, b, width, 0).map(|(a, b)| (a - b).abs()).sum::<i64>();
    let dot = |a: u64, b: u64, width, signs| pairs(a, b, width, signs).map(|(a, b)| a * b).sum::<i64>();
    let (signs, clamps) = (work.setting, work.clamps);
    match opcode {
        V_PERM_B32 => work.map(|high: u64, low: u64, selectors: [u8; 4]| {
            selectors.map(|it| pick_byte(high << 32 | low, it))
        }),
        V_LERP_U8 => work.map(|a: [u8; 4], b: [u8; 4], up: [u8; 4]| {
            [0, 1, 2, 3].map(|i| a[i].midpoint(b[i]) + ((a[i] ^ b[i]) & up[i] & 1))
        }),
        V_SAD_U8 => work.map_exact(U32, |a: u64, b: u64, c: i64| distance(a, b, 8) + c),
        V_SAD_HI_U8 => work.map_exact(U32, |a: u64, b: u64, c: i64| (distance(a, b, 8) << 16) + c),
        V_SAD_U16 => work.map_exact(U32, |a: u64, b: u64, c: i64| distance(a, b, 16) + c),
        V_SAD_U32 => work.map_exact(U32, |a: u64, b: u64, c: i64| distance(a, b, 32) + c),
        V_MSAD_U8 => work.map_exact(U32, |a: u64, b: u64, c: i64| masked_distance(a, b) + c),
        V_QSAD_PK_U16_U8 | V_MQSAD_PK_U16_U8 => work.map(|window: u64, b: u64, sums: u64| {
            let sum = |at: u64| {
                let a = window >> (8 * at);
                let distance =
                    if opcode == V_QSAD_PK_U16_U8 { distance(a, b, 8) } else { masked_distance(a, b) };
                let sum = distance.cast_unsigned() + (sums >> (16 * at) & 0xffff);
                (if clamps { sum.min(0xffff) } else { sum & 0xffff }) << (16 * at)
            };
            (0..4).map(sum).sum::<u64>()
        }),
        V_DOT2_U32_U16 => work.map_exact(U32, |a: u64, b: u64, c: i64| dot(a, b, 16, 0) + c),
        V_DOT2_I32_I16 | V_DOT2C_I32_I16 => {
            work.map_exact(I32, |a: u64, b: u64, c: i32| dot(a, b, 16, BOTH_SIGNED) + wide(c))
        }
        V_DOT4_I32_I8 | V_DOT4C_I32_I8 => {
            work.map_exact(I32, |a: u64, b: u64, c: i32| dot(a, b, 8, BOTH_SIGNED) + wide(c))
        }
        V_DOT8_I32_I4 | V_DOT8C_I32_I4 => {
            work.map_exact(I32, |a: u64, b: u64, c: i32| dot(a, b, 4, BOTH_SIGNED) + wide(c))
        }
        V_DOT4_U32_U8 => work.map_exact(U32, |a: u64, b: u64, c: i64| dot(a, b, 8, 0) + c),
        V_DOT8_U32_U4 => work.map_exact(U32, |a: u64, b: u64, c: i64| dot(a, b, 4, 0) + c),
        V_DOT4_I32_IU8 => work.map_exact(I32, |a: u64, b: u64, c: i32| dot(a, b, 8, signs) + wide(c)),
        V_DOT8_I32_IU4 => work.map_exact(I32, |a: u64, b: u64, c: i32| dot(a, b, 4, signs) + wide(c)),
        _ => return None,
    }
    Some(())
}

fn masked_distance(a: u64, b: u64) -> i64 {
    pairs(a, b, 8, 0).filter(|&(_, b)| b != 0).map(|(a, b)| (a - b).abs()).sum()
}

/// `v_mqsad_u32_u8`, whose operands are too wide for a [`Work`].
pub(in super::super) fn four_distances(inst: &Instruction, state: &mut State) -> Result {
    for lane in lanes_in(state.exec()) {
        let [window, b] = [0, 1].map(|index| state.value(inst.srcs[index], lane));
        for (at, (result, sum)) in inst.defs[0].regs().zip(inst.srcs[2].regs()).enumerate() {
            let (distance, sum) = (masked_distance(window >> (8 * at), b) as u32, state.dword(sum, lane));
            let clamps = inst.mods.has(ModifierFlags::CLAMP);
            state.set_dword(
                result,
                lane,
                if clamps { sum.saturating_add(distance) } else { sum.wrapping_add(distance) },
            );
        }
    }
    Ok(())
}

pub(super) fn next_random(seed: u32) -> u32 {
    seed << 1 ^ (197 * (seed >> 31))
}

#[inline]
fn wide(value: impl Into<i64>) -> i64 {
    value.into()
}

/// The fields of two dwords side by side. The bits of `signs` say which dword's are signed.
fn pairs(a: u64, b: u64, width: u64, signs: u8) -> impl Iterator<Item = (i64, i64)> {
    let field =
        move |bits, is_signed| if is_signed { sign_extend(bits, width) } else { bits & ones(width) } as i64;
    (0..32)
        .step_by(width as usize)
        .map(move |at| (field(a >> at, signs & 1 != 0), field(b >> at, signs & 2 != 0)))
}

fn pick_byte(bytes: u64, selector: u8) -> u8 {
    match selector {
        0..8 => (bytes >> (8 * selector)) as u8,
        8..12 => 0xff * (bytes >> (16 * (selector - 8) + 15) & 1) as u8,
        12 => 0,
        _ => 0xff,
    }
}

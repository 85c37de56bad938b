//! Scalar arithmetic, branches and the mode register.

use super::Result;
use super::code::unsupported;
use super::state::{Mode, State};
use crate::amdgpu::isa::Opcode::*;
use crate::amdgpu::isa::{Flags, Format, Instruction, Opcode, Operand, Reg};

pub(super) fn run(inst: &Instruction, state: &mut State) -> Result {
    let flags = inst.opcode.info().flags;
    let [a, b] = [state.scalar(inst.srcs[0]), state.scalar(inst.srcs[1])];
    if flags.contains(Flags::BRANCH) {
        branch(inst, a, state)
    } else if flags.contains(Flags::SIDE_EFFECTS) {
        special(inst, a, b, state)
    } else if flags.contains(Flags::WRITES_EXEC) {
        change_exec(inst, a, state)
    } else if inst.defs[0] == Operand::Off {
        state.set_scc(compare(inst.opcode, a, b).ok_or_else(unsupported)?);
        Ok(())
    } else {
        let (value, scc) = match with_own_scc(inst.opcode, a as u32, b as u32, state.scc()) {
            Some((value, scc)) => (value.into(), Some(scc)),
            None => (arithmetic(inst.opcode, a, b, state.scc()).ok_or_else(unsupported)?, None),
        };
        state.set_scalar(inst.defs[0], value);
        if flags.contains(Flags::WRITES_SCC) {
            state.set_scc(scc.unwrap_or(truncate(value, inst.defs[0]) != 0));
        }
        Ok(())
    }
}

fn truncate(value: u64, def: Operand) -> u64 {
    if let Operand::Reg { count: 1, .. } = def { u64::from(value as u32) } else { value }
}

fn branch(inst: &Instruction, operand: u64, state: &mut State) -> Result {
    let vcc = state.scalar(state.mask(Reg::VCC_LO));
    let is_taken = match inst.opcode {
        S_BRANCH | S_CALL_B64 | S_SETPC_B64 | S_SWAPPC_B64 => true,
        S_CBRANCH_SCC0 => !state.scc(),
        S_CBRANCH_SCC1 => state.scc(),
        S_CBRANCH_VCCZ => vcc == 0,
        S_CBRANCH_VCCNZ => vcc != 0,
        S_CBRANCH_EXECZ => state.exec() == 0,
        S_CBRANCH_EXECNZ => state.exec() != 0,
        _ => return Err(unsupported()),
    };
    state.set_scalar(inst.defs[0], state.pc);
    if inst.opcode.info().format == Format::Sop1 {
        state.pc = operand;
    } else if is_taken {
        state.pc = state.pc.wrapping_add_signed(4 * i64::from(operand as i16));
    }
    Ok(())
}

fn special(inst: &Instruction, a: u64, b: u64, state: &mut State) -> Result {
    const GET_REALTIME: u64 = 0x83;
    const MODE: u64 = 1;
    const EXCEPTIONS: u64 = 3;
    /// These say where the wave runs. The emulator is the first of everything.
    const PLACES: [u64; 4] = [4, 20, 23, 24];
    const FLAT_SCRATCH_LO: u64 = 20;
    const FLAT_SCRATCH_HI: u64 = 21;
    const CYCLES_LO: u64 = 29;
    const CYCLES_HI: u64 = 30;
    // The bit field that `s_getreg` and `s_setreg` name.
    let (register, shift, width) = (a & 63, a >> 6 & 31, (a >> 11 & 31) + 1);
    let mode = u64::from(state.mode.0);
    let replace = |old: u64, shift: u64, width: u64, new: u64| {
        old & !(ones(width) << shift) | (new & ones(width)) << shift
    };
    match (inst.opcode, register) {
        (S_GETPC_B64, _) => state.set_scalar(inst.defs[0], state.pc),
        (S_MEMTIME | S_MEMREALTIME | S_SENDMSG_RTN_B32 | S_SENDMSG_RTN_B64, _)
            if [0, GET_REALTIME].contains(&a) =>
        {
            state.clock += 1;
            state.set_scalar(inst.defs[0], state.clock);
        }
        (S_ROUND_MODE, _) => state.mode.0 = replace(mode, 0, 4, a) as u32,
        (S_DENORM_MODE, _) => state.mode.0 = replace(mode, 4, 4, a) as u32,
        (S_SET_GPR_IDX_ON, _) => {
            state.mode.0 |= Mode::INDEXING;
            let m0 = replace(state.scalar(Reg::M0.into()), 0, 8, a);
            state.set_scalar(Reg::M0.into(), replace(m0, 12, 4, b));
        }
        (S_SET_GPR_IDX_OFF, _) => state.mode.0 &= !Mode::INDEXING,
        (S_GETREG_B32, MODE) => state.set_scalar(inst.defs[0], mode >> shift & ones(width)),
        (S_GETREG_B32, EXCEPTIONS) => {
            state.set_scalar(inst.defs[0], u64::from(state.exceptions) >> shift & ones(width))
        }
        (S_SETREG_B32 | S_SETREG_IMM32_B32, EXCEPTIONS) => {
            state.exceptions = replace(state.exceptions.into(), shift, width, b) as u32;
        }
        (S_GETREG_B32, _) if PLACES.contains(&register) => state.set_scalar(inst.defs[0], 0),
        (S_GETREG_B32, CYCLES_LO | CYCLES_HI) => {
            state.clock += 1;
            state
                .set_scalar(inst.defs[0], state.clock >> (32 * (register - CYCLES_LO) + shift) & ones(width));
        }
        (S_SETREG_B32 | S_SETREG_IMM32_B32, MODE) => state.mode.0 = replace(mode, shift, width, b) as u32,
        (S_SETREG_B32 | S_SETREG_IMM32_B32, FLAT_SCRATCH_LO | FLAT_SCRATCH_HI) => {
            state.scratch_base =
                replace(state.scratch_base, 32 * (register - FLAT_SCRATCH_LO) + shift, width, b);
        }
        _ => return Err(unsupported()),
    }
    Ok(())
}

fn change_exec(inst: &Instruction, a: u64, state: &mut State) -> Result {
    let Operand::Reg { count, .. } = inst.defs[0] else { return Err(unsupported()) };
    let exec = Operand::tuple(Reg::EXEC_LO, count);
    let old = state.scalar(exec);
    let new = match inst.opcode {
        S_AND_SAVEEXEC_B32 | S_AND_SAVEEXEC_B64 => a & old,
        S_OR_SAVEEXEC_B32 | S_OR_SAVEEXEC_B64 => a | old,
        S_XOR_SAVEEXEC_B32 | S_XOR_SAVEEXEC_B64 => a ^ old,
        S_NAND_SAVEEXEC_B32 | S_NAND_SAVEEXEC_B64 => !(a & old),
        S_NOR_SAVEEXEC_B32 | S_NOR_SAVEEXEC_B64 => !(a | old),
        S_XNOR_SAVEEXEC_B32 | S_XNOR_SAVEEXEC_B64 => !(a ^ old),
        S_AND_NOT0_SAVEEXEC_B32 | S_AND_NOT0_SAVEEXEC_B64 | S_AND_NOT0_WREXEC_B32 | S_AND_NOT0_WREXEC_B64 => {
            !a & old
        }
        S_AND_NOT1_SAVEEXEC_B32 | S_AND_NOT1_SAVEEXEC_B64 | S_AND_NOT1_WREXEC_B32 | S_AND_NOT1_WREXEC_B64 => {
            a & !old
        }
        S_OR_NOT0_SAVEEXEC_B32 | S_OR_NOT0_SAVEEXEC_B64 => !a | old,
        S_OR_NOT1_SAVEEXEC_B32 | S_OR_NOT1_SAVEEXEC_B64 => a | !old,
        _ => return Err(unsupported()),
    };
    let returns_new = matches!(
        inst.opcode,
        S_AND_NOT0_WREXEC_B32 | S_AND_NOT0_WREXEC_B64 | S_AND_NOT1_WREXEC_B32 | S_AND_NOT1_WREXEC_B64
    );
    state.set_scalar(inst.defs[0], if returns_new { new } else { old });
    state.set_scalar(exec, new);
    state.set_scc(truncate(new, exec) != 0);
    Ok(())
}

fn compare(opcode: Opcode, a: u64, b: u64) -> Option<bool> {
    let signed = (a as i32).cmp(&(b as i32));
    Some(match opcode {
        S_CMP_EQ_I32 | S_CMPK_EQ_I32 | S_CMP_EQ_U32 | S_CMPK_EQ_U32 | S_CMP_EQ_U64 => a == b,
        S_CMP_LG_I32 | S_CMPK_LG_I32 | S_CMP_LG_U32 | S_CMPK_LG_U32 | S_CMP_LG_U64 => a != b,
        S_CMP_GT_I32 | S_CMPK_GT_I32 => signed.is_gt(),
        S_CMP_GE_I32 | S_CMPK_GE_I32 => signed.is_ge(),
        S_CMP_LT_I32 | S_CMPK_LT_I32 => signed.is_lt(),
        S_CMP_LE_I32 | S_CMPK_LE_I32 => signed.is_le(),
        S_CMP_GT_U32 | S_CMPK_GT_U32 => a > b,
        S_CMP_GE_U32 | S_CMPK_GE_U32 => a >= b,
        S_CMP_LT_U32 | S_CMPK_LT_U32 => a < b,
        S_CMP_LE_U32 | S_CMPK_LE_U32 => a <= b,
        S_BITCMP0_B32 => a >> (b & 31) & 1 == 0,
        S_BITCMP1_B32 => a >> (b & 31) & 1 == 1,
        S_BITCMP0_B64 => a >> (b & 63) & 1 == 0,
        S_BITCMP1_B64 => a >> (b & 63) & 1 == 1,
        _ => return None,
    })
}

/// The operations whose SCC is something else than "the result is not zero".
fn with_own_scc(opcode: Opcode, a: u32, b: u32, scc: bool) -> Option<(u32, bool)> {
    let (signed_a, signed_b) = (a.cast_signed(), b.cast_signed());
    let unsigned = |(value, overflows): (i32, bool)| (value.cast_unsigned(), overflows);
    let pick = |is_first| (if is_first { a } else { b }, is_first);
    let shift_add = |shift: u32| {
        let sum = (u64::from(a) << shift) + u64::from(b);
        (sum as u32, sum >> 32 != 0)
    };
    Some(match opcode {
        S_ADD_U32 => a.overflowing_add(b),
        S_SUB_U32 => a.overflowing_sub(b),
        S_ADDC_U32 => a.carrying_add(b, scc),
        S_SUBB_U32 => a.borrowing_sub(b, scc),
        S_ADD_I32 | S_ADDK_I32 => unsigned(signed_a.overflowing_add(signed_b)),
        S_SUB_I32 => unsigned(signed_a.overflowing_sub(signed_b)),
        S_MIN_I32 => pick(signed_a < signed_b),
        S_MIN_U32 => pick(a < b),
        S_MAX_I32 => pick(signed_a >= signed_b),
        S_MAX_U32 => pick(a >= b),
        S_LSHL1_ADD_U32 => shift_add(1),
        S_LSHL2_ADD_U32 => shift_add(2),
        S_LSHL3_ADD_U32 => shift_add(3),
        S_LSHL4_ADD_U32 => shift_add(4),
        _ => return None,
    })
}

/// 32-bit operands arrive zero-extended, and a 32-bit result is the low half. A tied operand is `b`.
fn arithmetic(opcode: Opcode, a: u64, b: u64, scc: bool) -> Option<u64> {
    let (signed_a, signed_b) = (i64::from(a as i32), i64::from(b as i32));
    let field_width = b >> 16 & 127;
    let position = |count: u32, width| if count < width { count.into() } else { u64::MAX };
    let nibbles = || (0..16).filter(|nibble| a >> (4 * nibble) & 15 != 0);
    Some(match opcode {
        S_MOV_B32 | S_MOV_B64 | S_MOVK_I32 => a,
        S_CSELECT_B32 | S_CSELECT_B64 | S_CMOV_B32 | S_CMOV_B64 | S_CMOVK_I32 => {
            if scc {
                a
            } else {
                b
            }
        }
        S_AND_B32 | S_AND_B64 => a & b,
        S_OR_B32 | S_OR_B64 => a | b,
        S_XOR_B32 | S_XOR_B64 => a ^ b,
        S_NAND_B32 | S_NAND_B64 => !(a & b),
        S_NOR_B32 | S_NOR_B64 => !(a | b),
        S_XNOR_B32 | S_XNOR_B64 => !(a ^ b),
        S_AND_NOT1_B32 | S_AND_NOT1_B64 => a & !b,
        S_OR_NOT1_B32 | S_OR_NOT1_B64 => a | !b,
        S_NOT_B32 | S_NOT_B64 => !a,
        S_LSHL_B32 => a << (b & 31),
        S_LSHL_B64 => a << (b & 63),
        S_LSHR_B32 => a >> (b & 31),
        S_LSHR_B64 => a >> (b & 63),
        S_ASHR_I32 => (signed_a >> (b & 31)).cast_unsigned(),
        S_ASHR_I64 => (a.cast_signed() >> (b & 63)).cast_unsigned(),
        S_ADD_NC_U64 => a.wrapping_add(b),
        S_SUB_NC_U64 => a.wrapping_sub(b),
        S_MUL_I32 | S_MULK_I32 | S_MUL_U64 => a.wrapping_mul(b),
        S_MUL_HI_U32 => (a * b) >> 32,
        S_MUL_HI_I32 => (signed_a * signed_b).cast_unsigned() >> 32,
        S_ABS_I32 => signed_a.unsigned_abs(),
        S_ABSDIFF_I32 => (a.wrapping_sub(b) as i32).unsigned_abs().into(),
        S_BFE_U32 => a >> (b & 31) & ones(field_width),
        S_BFE_U64 => a >> (b & 63) & ones(field_width),
        S_BFE_I32 => sign_extend((signed_a >> (b & 31)).cast_unsigned(), field_width),
        S_BFE_I64 => sign_extend((a.cast_signed() >> (b & 63)).cast_unsigned(), field_width),
        S_BFM_B32 => ones(a & 31) << (b & 31),
        S_BFM_B64 => ones(a & 63) << (b & 63),
        S_SEXT_I32_I8 => sign_extend(a, 8),
        S_SEXT_I32_I16 => sign_extend(a, 16),
        S_PACK_LL_B32_B16 => a & 0xffff | b << 16,
        S_PACK_LH_B32_B16 => a & 0xffff | b & !0xffff,
        S_PACK_HL_B32_B16 => a >> 16 | b << 16,
        S_PACK_HH_B32_B16 => a >> 16 | b & !0xffff,
        S_BREV_B32 => a.reverse_bits() >> 32,
        S_BREV_B64 => a.reverse_bits(),
        S_CTZ_I32_B32 | S_CTZ_I32_B64 => position(a.trailing_zeros(), 64),
        S_CLZ_I32_U32 => position((a as u32).leading_zeros(), 32),
        S_CLZ_I32_U64 => position(a.leading_zeros(), 64),
        S_CLS_I32 => position(((signed_a ^ signed_a >> 63) as u32).leading_zeros(), 32),
        S_CLS_I32_I64 => position((a.cast_signed() ^ a.cast_signed() >> 63).leading_zeros(), 64),
        S_BCNT1_I32_B32 | S_BCNT1_I32_B64 => a.count_ones().into(),
        S_BCNT0_I32_B32 => (a as u32).count_zeros().into(),
        S_BCNT0_I32_B64 => a.count_zeros().into(),
        S_BITSET0_B32 => b & !(1 << (a & 31)),
        S_BITSET0_B64 => b & !(1 << (a & 63)),
        S_BITSET1_B32 => b | 1 << (a & 31),
        S_BITSET1_B64 => b | 1 << (a & 63),
        S_BITREPLICATE_B64_B32 => (0..32).map(|bit| (3 * (a >> bit & 1)) << (2 * bit)).sum(),
        S_QUADMASK_B32 | S_QUADMASK_B64 => nibbles().map(|nibble| 1 << nibble).sum(),
        S_WQM_B32 | S_WQM_B64 => nibbles().map(|nibble| 15 << (4 * nibble)).sum(),
        _ => return None,
    })
}

#[inline]
pub(super) fn ones(width: u64) -> u64 {
    if width < 64 { (1 << width) - 1 } else { u64::MAX }
}

/// A field of no bits is zero.
#[inline]
pub(super) fn sign_extend(value: u64, width: u64) -> u64 {
    let unused = 64 - width.min(64);
    if width == 0 { 0 } else { ((value << unused).cast_signed() >> unused).cast_unsigned() }
}

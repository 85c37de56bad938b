//! Every opcode: its format, operands and flags, and its numbers in gfx9, gfx10, gfx11 and gfx12.
//!
//! `_` is a generation that lacks the opcode, and columns that are left out repeat the last. A VALU
//! number from 256 up is that of the `Vop3` form, and tells by its range whether there is a short one.
//! Opcodes that only some chips of a generation have are listed in [`super::availability`].

use super::Coordinates::*;
use super::OperandType::*;
use super::opcode::{lower_case, opcodes};
use super::profile::*;
use super::{Flags, Format, Info};

opcodes! {
    // Scalar arithmetic.
    Sop2, salu(B32, &[B32, B32]), [WRITES_SCC COMMUTES] =>
        S_ADD_U32[0] S_ADD_I32[2] S_ABSDIFF_I32[42 44 6] S_MIN_I32[6 6 18] S_MIN_U32[7 7 19] S_MAX_I32[8 8 20]
        S_MAX_U32[9 9 21] S_AND_B32[12 14 22] S_OR_B32[14 16 24] S_XOR_B32[16 18 26] S_NAND_B32[22 24 28]
        S_NOR_B32[24 26 30] S_XNOR_B32[26 28 32];
    Sop2, salu(B32, &[B32, B32]), [WRITES_SCC] =>
        S_SUB_U32[1] S_SUB_I32[3] S_LSHL_B32[28 30 8] S_LSHR_B32[30 32 10] S_ASHR_I32[32 34 12]
        S_LSHL1_ADD_U32[46 46 14] S_LSHL2_ADD_U32[47 47 15] S_LSHL3_ADD_U32[48 48 16]
        S_LSHL4_ADD_U32[49 49 17] S_AND_NOT1_B32[18 20 34] S_OR_NOT1_B32[20 22 36] S_BFE_U32[37 39 38]
        S_BFE_I32[38 40 39];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC WRITES_SCC COMMUTES] => S_ADDC_U32[4];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC WRITES_SCC] => S_SUBB_U32[5];
    Sop2, salu(B32, &[B32, B32]), [COMMUTES] =>
        S_MUL_I32[36 38 44] S_MUL_HI_U32[44 53 45] S_MUL_HI_I32[45 54 46];
    Sop2, salu(B32, &[B32, B32]), [] =>
        S_BFM_B32[34 36 42] S_PACK_LL_B32_B16[50] S_PACK_LH_B32_B16[51] S_PACK_HH_B32_B16[52]
        S_PACK_HL_B32_B16[_ _ 53];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC] => S_CSELECT_B32[10 10 48];
    Sop2, salu(B64, &[B64, B64]), [WRITES_SCC COMMUTES] =>
        S_AND_B64[13 15 23] S_OR_B64[15 17 25] S_XOR_B64[17 19 27] S_NAND_B64[23 25 29] S_NOR_B64[25 27 31]
        S_XNOR_B64[27 29 33];
    Sop2, salu(B64, &[B64, B64]), [WRITES_SCC] => S_AND_NOT1_B64[19 21 35] S_OR_NOT1_B64[21 23 37];
    Sop2, salu(B64, &[B64, B64]), [READS_SCC] => S_CSELECT_B64[11 11 49];
    Sop2, salu(B64, &[B64, B32]), [WRITES_SCC] =>
        S_LSHL_B64[29 31 9] S_LSHR_B64[31 33 11] S_BFE_U64[39 41 40];
    Sop2, salu(I64, &[I64, B32]), [WRITES_SCC] => S_ASHR_I64[33 35 13] S_BFE_I64[40 42 41];
    Sop2, salu(B64, &[B32, B32]), [] => S_BFM_B64[35 37 43];
    Sop1, salu(B32, &[B32]), [] =>
        S_MOV_B32[0 3 0] S_BREV_B32[8 11 4] S_CTZ_I32_B32[16 19 8] S_CLZ_I32_U32[18 21 10] S_CLS_I32[20 23 12]
        S_SEXT_I32_I8[22 25 14] S_SEXT_I32_I16[23 26 15];
    Sop1, salu(B32, &[B32]), [WRITES_SCC] =>
        S_ABS_I32[48 52 21] S_BCNT0_I32_B32[10 13 22] S_BCNT1_I32_B32[12 15 24] S_QUADMASK_B32[40 44 26]
        S_WQM_B32[6 9 28] S_NOT_B32[4 7 30];
    Sop1, salu(B64, &[B64]), [] => S_MOV_B64[1 4 1] S_BREV_B64[9 12 5];
    Sop1, salu(B64, &[B64]), [WRITES_SCC] => S_QUADMASK_B64[41 45 27] S_WQM_B64[7 10 29] S_NOT_B64[5 8 31];
    Sop1, salu(B32, &[B64]), [] => S_CTZ_I32_B64[17 20 9] S_CLZ_I32_U64[19 22 11];
    Sop1, salu(B32, &[I64]), [] => S_CLS_I32_I64[21 24 13];
    Sop1, salu(B32, &[B64]), [WRITES_SCC] => S_BCNT0_I32_B64[11 14 23] S_BCNT1_I32_B64[13 16 25];
    Sop1, salu(B64, &[B32]), [] => S_BITREPLICATE_B64_B32[55 59 20];
    Sop1, salu(B32, &[B32]).tied(), [] => S_BITSET0_B32[24 27 16] S_BITSET1_B32[26 29 18];
    Sop1, salu(B64, &[B32]).tied(), [] => S_BITSET0_B64[25 28 17] S_BITSET1_B64[27 30 19];
    Sop1, salu(B32, &[B32]).tied(), [READS_SCC] => S_CMOV_B32[2 5 2];
    Sop1, salu(B64, &[B64]).tied(), [READS_SCC] => S_CMOV_B64[3 6 3];
    Sop1, salu(B32, &[B32]), [READS_EXEC WRITES_EXEC WRITES_SCC] =>
        S_AND_SAVEEXEC_B32[_ 60 32] S_OR_SAVEEXEC_B32[_ 61 34] S_XOR_SAVEEXEC_B32[_ 62 36]
        S_NAND_SAVEEXEC_B32[_ 65 38] S_NOR_SAVEEXEC_B32[_ 66 40] S_XNOR_SAVEEXEC_B32[_ 67 42]
        S_AND_NOT0_SAVEEXEC_B32[_ 68 44] S_OR_NOT0_SAVEEXEC_B32[_ 69 46] S_AND_NOT1_SAVEEXEC_B32[_ 63 48]
        S_OR_NOT1_SAVEEXEC_B32[_ 64 50] S_AND_NOT0_WREXEC_B32[_ 70 52] S_AND_NOT1_WREXEC_B32[_ 71 54];
    Sop1, salu(B64, &[B64]), [READS_EXEC WRITES_EXEC WRITES_SCC] =>
        S_AND_SAVEEXEC_B64[32 36 33] S_OR_SAVEEXEC_B64[33 37 35] S_XOR_SAVEEXEC_B64[34 38 37]
        S_NAND_SAVEEXEC_B64[37 41 39] S_NOR_SAVEEXEC_B64[38 42 41] S_XNOR_SAVEEXEC_B64[39 43]
        S_AND_NOT0_SAVEEXEC_B64[51 55 45] S_OR_NOT0_SAVEEXEC_B64[52 56 47] S_AND_NOT1_SAVEEXEC_B64[35 39 49]
        S_OR_NOT1_SAVEEXEC_B64[36 40 51] S_AND_NOT0_WREXEC_B64[53 57 53] S_AND_NOT1_WREXEC_B64[54 58 55];
    Sopk, salu(B32, &[]).imm(SignedImm16), [] => S_MOVK_I32[0];
    Sopk, salu(B32, &[]).imm(SignedImm16).tied(), [READS_SCC] => S_CMOVK_I32[1 2];
    Sopk, salu(B32, &[]).imm(SignedImm16).tied(), [WRITES_SCC] => S_ADDK_I32[14 15];
    Sopk, salu(B32, &[]).imm(SignedImm16).tied(), [] => S_MULK_I32[15 16];
    Sop2, salu(B64, &[B64, B64]), [COMMUTES] => S_ADD_NC_U64[_ _ _ 83] S_MUL_U64[_ _ _ 85];
    Sop2, salu(B64, &[B64, B64]), [] => S_SUB_NC_U64[_ _ _ 84];

    // Scalar arithmetic on floats. A half is the low half of its operand, and zeroes the rest of a result.
    Sop2, salu(F32, &[F32, F32]), [COMMUTES] =>
        S_ADD_F32[_ _ 64] S_MUL_F32[_ _ 68] S_MIN_F32[_ _ 66] S_MAX_F32[_ _ 67] S_MINIMUM_F32[_ _ _ 79]
        S_MAXIMUM_F32[_ _ _ 80];
    Sop2, salu(F32, &[F32, F32]), [] => S_SUB_F32[_ _ 65];
    Sop2, salu(F32, &[F32, F32]).tied(), [COMMUTES] => S_FMAC_F32[_ _ 71];
    Sop2, salu(F32, &[F32, F32]).with(Slot::Literal, F32, K), [] => S_FMAAK_F32[_ _ 69];
    Sop2, salu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, SCALAR), [] =>
        S_FMAMK_F32[_ _ 70];
    Sop1, salu(F32, &[F32]), [] =>
        S_CEIL_F32[_ _ 96] S_FLOOR_F32[_ _ 97] S_TRUNC_F32[_ _ 98] S_RNDNE_F32[_ _ 99];
    Sop1, salu(F32, &[B32]), [] => S_CVT_F32_I32[_ _ 100] S_CVT_F32_U32[_ _ 101] S_CVT_HI_F32_F16[_ _ 106];
    Sop1, salu(B32, &[F32]), [] => S_CVT_I32_F32[_ _ 102] S_CVT_U32_F32[_ _ 103];
    Sop1, salu(F16, &[F32]), [] => S_CVT_F16_F32[_ _ 104];
    Sop1, salu(F32, &[F16]), [] => S_CVT_F32_F16[_ _ 105];
    Sop2, salu(V2F16, &[F32, F32]), [] => S_CVT_PK_RTZ_F16_F32[_ _ 72];
    Sop2, salu(F16, &[F16, F16]), [COMMUTES] =>
        S_ADD_F16[_ _ 73] S_MUL_F16[_ _ 77] S_MIN_F16[_ _ 75] S_MAX_F16[_ _ 76];
    Sop2, salu(F16, &[F16, F16]), [] => S_SUB_F16[_ _ 74];
    Sop2, salu(F16, &[F16, F16]).tied(), [COMMUTES] => S_FMAC_F16[_ _ 78];
    Sop1, salu(F16, &[F16]), [] =>
        S_CEIL_F16[_ _ 107] S_FLOOR_F16[_ _ 108] S_TRUNC_F16[_ _ 109] S_RNDNE_F16[_ _ 110];
    Vop3, NOTHING.def(F32, S).src(F32, SCALAR), [CLAMP OMOD TRANSCENDENTAL] =>
        V_S_EXP_F32[_ _ _ 640] V_S_LOG_F32[_ _ _ 642] V_S_RCP_F32[_ _ _ 644] V_S_RSQ_F32[_ _ _ 646]
        V_S_SQRT_F32[_ _ _ 648];

    // Scalar compares.
    Sopc, NOTHING.srcs_from(&[B32, B32], SCALAR), [WRITES_SCC COMMUTES] =>
        S_CMP_EQ_I32[0] S_CMP_LG_I32[1] S_CMP_GT_I32[2] S_CMP_GE_I32[3] S_CMP_LT_I32[4] S_CMP_LE_I32[5]
        S_CMP_EQ_U32[6] S_CMP_LG_U32[7] S_CMP_GT_U32[8] S_CMP_GE_U32[9] S_CMP_LT_U32[10] S_CMP_LE_U32[11];
    Sopc, NOTHING.srcs_from(&[B64, B64], SCALAR), [WRITES_SCC COMMUTES] =>
        S_CMP_EQ_U64[18 18 16] S_CMP_LG_U64[19 19 17];
    Sopc, NOTHING.srcs_from(&[B32, B32], SCALAR), [WRITES_SCC] => S_BITCMP0_B32[12] S_BITCMP1_B32[13];
    Sopc, NOTHING.srcs_from(&[B64, B32], SCALAR), [WRITES_SCC] => S_BITCMP0_B64[14] S_BITCMP1_B64[15];
    Sopk, NOTHING.src(B32, SREG).imm(SignedImm16), [WRITES_SCC] =>
        S_CMPK_EQ_I32[2 3 3 _] S_CMPK_LG_I32[3 4 4 _] S_CMPK_GT_I32[4 5 5 _] S_CMPK_GE_I32[5 6 6 _]
        S_CMPK_LT_I32[6 7 7 _] S_CMPK_LE_I32[7 8 8 _];
    Sopk, NOTHING.src(B32, SREG).imm(Imm16), [WRITES_SCC] =>
        S_CMPK_EQ_U32[8 9 9 _] S_CMPK_LG_U32[9 10 10 _] S_CMPK_GT_U32[10 11 11 _] S_CMPK_GE_U32[11 12 12 _]
        S_CMPK_LT_U32[12 13 13 _] S_CMPK_LE_U32[13 14 14 _];
    Sopc, NOTHING.srcs_from(&[F32, F32], SCALAR), [WRITES_SCC COMMUTES] =>
        S_CMP_LT_F32[_ _ 65] S_CMP_EQ_F32[_ _ 66] S_CMP_LE_F32[_ _ 67] S_CMP_GT_F32[_ _ 68]
        S_CMP_LG_F32[_ _ 69] S_CMP_GE_F32[_ _ 70] S_CMP_O_F32[_ _ 71] S_CMP_U_F32[_ _ 72]
        S_CMP_NGE_F32[_ _ 73] S_CMP_NLG_F32[_ _ 74] S_CMP_NGT_F32[_ _ 75] S_CMP_NLE_F32[_ _ 76]
        S_CMP_NEQ_F32[_ _ 77] S_CMP_NLT_F32[_ _ 78];
    Sopc, NOTHING.srcs_from(&[F16, F16], SCALAR), [WRITES_SCC COMMUTES] =>
        S_CMP_LT_F16[_ _ 81] S_CMP_EQ_F16[_ _ 82] S_CMP_LE_F16[_ _ 83] S_CMP_GT_F16[_ _ 84]
        S_CMP_LG_F16[_ _ 85] S_CMP_GE_F16[_ _ 86] S_CMP_O_F16[_ _ 87] S_CMP_U_F16[_ _ 88]
        S_CMP_NGE_F16[_ _ 89] S_CMP_NLG_F16[_ _ 90] S_CMP_NGT_F16[_ _ 91] S_CMP_NLE_F16[_ _ 92]
        S_CMP_NEQ_F16[_ _ 93] S_CMP_NLT_F16[_ _ 94];

    // Moves whose register is M0 places further on than the operand says.
    Sop1, salu(B32, &[]).src(B32, S), [READS_M0 SIDE_EFFECTS] => S_MOVRELS_B32[42 46 64];
    Sop1, salu(B32, &[B32]), [READS_M0 SIDE_EFFECTS] => S_MOVRELD_B32[44 48 66];
    Sop1, salu(B64, &[]).src(B64, S), [READS_M0 SIDE_EFFECTS] => S_MOVRELS_B64[43 47 65];
    Sop1, salu(B64, &[B64]), [READS_M0 SIDE_EFFECTS] => S_MOVRELD_B64[45 49 67];
    Vop1, valu(B32, &[B32]), [READS_M0 SIDE_EFFECTS] => V_MOVRELD_B32[_ 66];
    Vop1, valu(B32, &[]).src(B32, V), [READS_M0 SIDE_EFFECTS] => V_MOVRELS_B32[_ 67] V_MOVRELSD_B32[_ 68];
    Sopc, NOTHING.src(B32, SREG).with(Slot::Imm, Imm16, K), [SIDE_EFFECTS] => S_SET_GPR_IDX_ON[17 _];
    Sopp, NOTHING, [SIDE_EFFECTS] => S_SET_GPR_IDX_OFF[28 _];

    // Control. A branch's operand is its distance in dwords from the next instruction.
    Sopp, NOTHING.imm(Imm16), [BRANCH] => S_BRANCH[2 2 32];
    Sopp, NOTHING.imm(Imm16), [BRANCH READS_SCC] => S_CBRANCH_SCC0[4 4 33] S_CBRANCH_SCC1[5 5 34];
    Sopp, NOTHING.imm(Imm16), [BRANCH READS_VCC] => S_CBRANCH_VCCZ[6 6 35] S_CBRANCH_VCCNZ[7 7 36];
    Sopp, NOTHING.imm(Imm16), [BRANCH READS_EXEC] => S_CBRANCH_EXECZ[8 8 37] S_CBRANCH_EXECNZ[9 9 38];
    Sop1, salu(B64, &[]), [SIDE_EFFECTS] => S_GETPC_B64[28 31 71];
    Sop1, NOTHING.src(B64, S), [BRANCH] => S_SETPC_B64[29 32 72];
    Sop1, salu(B64, &[]).src(B64, S), [BRANCH] => S_SWAPPC_B64[30 33 73];
    Sopk, salu(B64, &[]).imm(Imm16), [BRANCH] => S_CALL_B64[21 22 20];
    Sopp, NOTHING, [BRANCH SIDE_EFFECTS] => S_ENDPGM[1 1 48];
    Sopp, NOTHING, [SIDE_EFFECTS] =>
        S_WAIT_IDLE[_ 34 10] S_CODE_END[_ 31] S_ICACHE_INV[19 19 60] S_BARRIER[10 10 61 _];
    Sopp, NOTHING.imm(Imm16), [SIDE_EFFECTS] =>
        S_NOP[0] S_SETHALT[13 13 2] S_SLEEP[14 14 3] S_SET_INST_PREFETCH_DISTANCE[_ 32 4 _] S_CLAUSE[_ 33 5]
        S_DELAY_ALU[_ _ 7] S_WAITCNT_DEPCTR[_ 35 8] S_WAITCNT[12 12 9 _] S_TRAP[18 18 16]
        S_ROUND_MODE[_ 36 17] S_DENORM_MODE[_ 37 18] S_SETPRIO[15 15 53] S_SENDMSG[16 16 54];
    Sopk, NOTHING.src(B32, Banks::NULL).imm(Imm16), [SIDE_EFFECTS] =>
        S_WAITCNT_VSCNT[_ 23 24 _] S_WAITCNT_VMCNT[_ 24 25 _] S_WAITCNT_EXPCNT[_ 25 26 _]
        S_WAITCNT_LGKMCNT[_ 26 27 _];
    Sopp, NOTHING.imm(Imm16), [SIDE_EFFECTS] =>
        S_WAIT_LOADCNT[_ _ _ 64] S_WAIT_STORECNT[_ _ _ 65] S_WAIT_SAMPLECNT[_ _ _ 66] S_WAIT_BVHCNT[_ _ _ 67]
        S_WAIT_EXPCNT[_ _ _ 68] S_WAIT_DSCNT[_ _ _ 70] S_WAIT_KMCNT[_ _ _ 71] S_WAIT_LOADCNT_DSCNT[_ _ _ 72]
        S_WAIT_STORECNT_DSCNT[_ _ _ 73] S_BARRIER_WAIT[_ _ _ 20];
    Sop1, NOTHING.src(B32, Banks::M0.union(Banks::INLINE)), [SIDE_EFFECTS] => S_BARRIER_SIGNAL[_ _ _ 78];
    Sopk, salu(B32, &[]).imm(Imm16), [SIDE_EFFECTS] => S_GETREG_B32[17 18 17];
    Sopk, NOTHING.imm(Imm16).with(Slot::Src0, B32, SREG), [SIDE_EFFECTS] => S_SETREG_B32[18 19 18];
    Sopk, NOTHING.imm(Imm16).with(Slot::Literal, B32, K), [SIDE_EFFECTS] => S_SETREG_IMM32_B32[20 21 19];
    Vop1, NOTHING, [SIDE_EFFECTS] => V_NOP[0];

    // Vector integer arithmetic.
    Vop1, valu(B32, &[B32]), [] =>
        V_MOV_B32[1] V_NOT_B32[43 55] V_BFREV_B32[44 56] V_CLZ_I32_U32[45 57] V_CTZ_I32_B32[46 58]
        V_CLS_I32[47 59];
    Vop2, valu(B32, &[B32, B32]), [COMMUTES CLAMP] =>
        V_MUL_I32_I24[6 9] V_MUL_U32_U24[8 11] V_ADD_NC_U32[52 37] V_SUB_NC_U32[53 38] V_SUBREV_NC_U32[54 39];
    Vop2, valu(B32, &[B32, B32]), [COMMUTES] =>
        V_MUL_HI_I32_I24[7 10] V_MUL_HI_U32_U24[9 12] V_MIN_I32[12 17] V_MAX_I32[13 18] V_MIN_U32[14 19]
        V_MAX_U32[15 20] V_AND_B32[19 27] V_OR_B32[20 28] V_XOR_B32[21 29] V_XNOR_B32[61 30];
    Vop2, valu(B32, &[B32, B32]), [] =>
        V_LSHLREV_B32[18 26 24] V_LSHRREV_B32[16 22 25] V_ASHRREV_I32[17 24 26];
    Vop2, valu(B32, &[B32, B32]).mask_in(), [SIGN_MODIFIERS] => V_CNDMASK_B32[0 1];
    Vop2, valu(B32, &[B32, B32]).carry_out().mask_in(), [COMMUTES CLAMP] =>
        V_ADD_CO_CI_U32[28 40 32] V_SUB_CO_CI_U32[29 41 33] V_SUBREV_CO_CI_U32[30 42 34];
    Vop3, valu(B32, &[B32, B32]).carry_out(), [COMMUTES CLAMP] =>
        V_ADD_CO_U32[281 783 768] V_SUB_CO_U32[282 784 769] V_SUBREV_CO_U32[283 793 770];
    Vop3, valu(B32, &[B32, B32]), [COMMUTES CLAMP] => V_ADD_NC_I32[668 895 806];
    Vop3, valu(B32, &[B32, B32]), [CLAMP] => V_SUB_NC_I32[669 886 805];
    Vop3, valu(B32, &[B32, B32]), [COMMUTES QUARTER_RATE] =>
        V_MUL_LO_U32[645 361 812] V_MUL_HI_U32[646 362 813] V_MUL_HI_I32[647 364 814];
    Vop3, valu(B32, &[B32, B32]), [] =>
        V_BFM_B32[659 867 797] V_BCNT_U32_B32[651 868 798] V_CVT_PK_U16_U32[663 874 803]
        V_CVT_PK_I16_I32[664 875 804];
    Vop3, valu(B32, &[B32, B32]), [CROSS_LANE] =>
        V_MBCNT_LO_U32_B32[652 869 799] V_MBCNT_HI_U32_B32[653 870 800];
    Vop3, valu(B32, &[B32, B32, B32]), [COMMUTES CLAMP] =>
        V_MAD_I32_I24[450 322 522] V_MAD_U32_U24[451 323 523] V_SAD_U8[473 346 546] V_SAD_HI_U8[474 347 547]
        V_SAD_U16[475 348 548] V_SAD_U32[476 349 549];
    Vop3, valu(B32, &[B32, B32, B32]), [CLAMP] => V_MSAD_U8[484 369 569];
    Vop3, valu(B64, &[B64, B32, B64]), [CLAMP EARLY_CLOBBER] =>
        V_QSAD_PK_U16_U8[485 370 570] V_MQSAD_PK_U16_U8[486 371 571];
    Vop3, valu(B32, &[B32, B32, B32]), [COMMUTES] =>
        V_LERP_U8[461 333 533] V_MIN3_I32[465 338 538] V_MIN3_U32[466 339 539] V_MAX3_I32[468 341 541]
        V_MAX3_U32[469 342 542] V_MED3_I32[471 344 544] V_MED3_U32[472 345 545] V_XOR3_B32[_ 376 576]
        V_XAD_U32[499 837 581] V_ADD_LSHL_U32[510 839 583] V_ADD3_U32[511 877 597] V_AND_OR_B32[513 881 599]
        V_OR3_B32[514 882 600] V_MAXMIN_U32[_ _ 610] V_MINMAX_U32[_ _ 611] V_MAXMIN_I32[_ _ 612]
        V_MINMAX_I32[_ _ 613];
    Vop3, valu(B32, &[B32, B32, B32]), [] =>
        V_BFE_U32[456 328 528] V_BFE_I32[457 329 529] V_BFI_B32[458 330 530] V_PERM_B32[493 836 580]
        V_LSHL_ADD_U32[509 838 582] V_LSHL_OR_B32[512 879 598];
    Vop3, valu(B32, &[B32, B32, B16]), [] => V_ALIGNBIT_B32[462 334 534] V_ALIGNBYTE_B32[463 335 535];
    Vop3, valu(B64, &[B32, B64]), [ONE_SCALAR] => V_LSHLREV_B64[655 767 828 287] V_LSHRREV_B64[656 768 829];
    Vop3, valu(I64, &[B32, I64]), [ONE_SCALAR] => V_ASHRREV_I64[657 769 830];
    Vop3, valu(B64, &[B32, B32, B64]).carry_out(), [COMMUTES CLAMP QUARTER_RATE EARLY_CLOBBER] =>
        V_MAD_U64_U32[488 374 766];
    Vop3, valu(I64, &[B32, B32, I64]).carry_out(), [COMMUTES CLAMP QUARTER_RATE EARLY_CLOBBER] =>
        V_MAD_I64_I32[489 375 767];
    Vop1, valu(B64, &[B64]), [] => V_MOV_B64[56 _];
    Vop3, valu(B64, &[B64, B32, B64]), [] => V_LSHL_ADD_U64[520 _];
    Vop1, valu(B32, &[]).src(B32, V).tied(), [SHORT_ONLY WRITES_SOURCE] => V_SWAP_B32[81 101];

    // Vector arithmetic on 16-bit integers.
    Vop1, valu(B16, &[B16]), [] => V_MOV_B16[_ _ 28 _] V_NOT_B16[_ _ 105];
    Vop1, valu(B32, &[B16]), [] => V_CVT_I32_I16[_ _ 106] V_CVT_U32_U16[_ _ 107];
    Vop1, valu(B16, &[B32]), [] => V_SAT_PK_U8_I16[79 98];
    Vop3, valu(B16, &[B16, B16]), [COMMUTES CLAMP] => V_ADD_NC_U16[294 771] V_ADD_NC_I16[670 781];
    Vop3, valu(B16, &[B16, B16]), [CLAMP] => V_SUB_NC_U16[295 772] V_SUB_NC_I16[671 782];
    Vop3, valu(B16, &[B16, B16]), [COMMUTES] =>
        V_MUL_LO_U16[297 773] V_MAX_U16[303 777] V_MAX_I16[304 778] V_MIN_U16[305 779] V_MIN_I16[306 780]
        V_AND_B16[_ _ 866] V_OR_B16[_ _ 867] V_XOR_B16[_ _ 868];
    Vop3, valu(B16, &[B16, B16]), [] =>
        V_LSHLREV_B16[298 788 824] V_LSHRREV_B16[299 775 825] V_ASHRREV_I16[300 776 826];
    Vop3, valu(B16, &[B16, B16, B16]), [COMMUTES CLAMP] =>
        V_MAD_U16[516 832 577] V_MIN3_I16[501 850 586] V_MIN3_U16[502 851 587] V_MAX3_I16[504 853 589]
        V_MAX3_U16[505 854 590] V_MED3_I16[507 856 592] V_MED3_U16[508 857 593] V_MAD_I16[517 862 595];
    Vop3, valu(B32, &[B16, B16, B32]), [COMMUTES CLAMP] =>
        V_MAD_U32_U16[497 883 601] V_MAD_I32_I16[498 885 602];
    Vop3, valu(B16, &[B16, B16]).mask_in(), [SIGN_MODIFIERS] => V_CNDMASK_B16[_ _ 605];
    Vop3, valu(B16, &[B16, B16, B16]), [COMMUTES CLAMP] => V_MAD_LEGACY_U16[491 _];
    Vop2, valu(B16, &[B16, B16]), [CLAMP] => V_SUBREV_NC_U16[40 _];

    // Vector arithmetic on halves.
    Vop1, valu(F16, &[F16]), [CLAMP OMOD] =>
        V_FREXP_MANT_F16[66 89] V_FLOOR_F16[68 91] V_CEIL_F16[69 92] V_TRUNC_F16[70 93] V_RNDNE_F16[71 94]
        V_FRACT_F16[72 95];
    Vop1, valu(F16, &[F16]), [CLAMP OMOD TRANSCENDENTAL] =>
        V_RCP_F16[61 84] V_SQRT_F16[62 85] V_RSQ_F16[63 86] V_LOG_F16[64 87] V_EXP_F16[65 88] V_SIN_F16[73 96]
        V_COS_F16[74 97];
    Vop2, valu(F16, &[F16, F16]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F16[31 50] V_SUB_F16[32 51] V_SUBREV_F16[33 52] V_MUL_F16[34 53] V_MAX_F16[45 57 57 49]
        V_MIN_F16[46 58 58 48];
    Vop2, valu(F16, &[F16, F16]).tied(), [COMMUTES CLAMP OMOD] => V_FMAC_F16[_ 54];
    Vop2, valu(F16, &[F16]).with(Slot::Literal, F16, K).with(Slot::Src1, F16, V), [SHORT_ONLY] =>
        V_FMAMK_F16[_ 55];
    Vop2, valu(F16, &[F16]).src(F16, V).with(Slot::Literal, F16, K), [SHORT_ONLY] => V_FMAAK_F16[_ 56];
    Vop3, valu(F16, &[F16, F16, F16]), [COMMUTES CLAMP OMOD] =>
        V_FMA_F16[518 843 584] V_MIN3_F16[500 849 585 555] V_MAX3_F16[503 852 588 556]
        V_MED3_F16[506 855 591 562] V_MAXMIN_F16[_ _ 608 619] V_MINMAX_F16[_ _ 609 618];
    Vop3, valu(F16, &[F16, F16, F16]), [CLAMP OMOD] => V_DIV_FIXUP_F16[519 863 596];
    Vop2, valu(F16, &[F16, B16]), [CLAMP OMOD] => V_LDEXP_F16[51 59];

    // Vector arithmetic on floats.
    Vop1, valu(F32, &[F32]), [CLAMP OMOD] =>
        V_FRACT_F32[27 32] V_TRUNC_F32[28 33] V_CEIL_F32[29 34] V_RNDNE_F32[30 35] V_FLOOR_F32[31 36]
        V_FREXP_MANT_F32[52 64];
    Vop1, valu(F32, &[F32]), [CLAMP OMOD TRANSCENDENTAL] =>
        V_EXP_F32[32 37] V_LOG_F32[33 39] V_RCP_F32[34 42] V_RCP_IFLAG_F32[35 43] V_RSQ_F32[36 46]
        V_SQRT_F32[39 51] V_SIN_F32[41 53] V_COS_F32[42 54];
    Vop2, valu(F32, &[F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F32[1 3] V_SUB_F32[2 4] V_SUBREV_F32[3 5] V_MUL_DX9_ZERO_F32[_ 7] V_MUL_F32[5 8]
        V_MIN_F32[10 15 15 21] V_MAX_F32[11 16 16 22];
    Vop2, valu(F32, &[F32, F32]).tied(), [COMMUTES CLAMP OMOD] =>
        V_FMAC_DX9_ZERO_F32[_ 6 6 _] V_FMAC_F32[59 43];
    Vop2, valu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, V), [SHORT_ONLY] =>
        V_FMAMK_F32[23 44];
    Vop2, valu(F32, &[F32]).src(F32, V).with(Slot::Literal, F32, K), [SHORT_ONLY] => V_FMAAK_F32[24 45];
    Vop3, valu(F32, &[F32, F32, F32]), [COMMUTES CLAMP OMOD] =>
        V_FMA_DX9_ZERO_F32[_ 320 521] V_FMA_F32[459 331 531] V_MIN3_F32[464 337 537 553]
        V_MAX3_F32[467 340 540 554] V_MED3_F32[470 343 543 561] V_MAXMIN_F32[_ _ 606 617]
        V_MINMAX_F32[_ _ 607 616];
    Vop3, valu(F32, &[F32, F32, F32]), [CLAMP OMOD] =>
        V_CUBEID_F32[452 324 524] V_CUBESC_F32[453 325 525] V_CUBETC_F32[454 326 526]
        V_CUBEMA_F32[455 327 527] V_DIV_FIXUP_F32[478 351 551];
    Vop3, valu(F32, &[F32, F32, F32]).carry_out(), [CLAMP OMOD] => V_DIV_SCALE_F32[480 365 764];
    Vop3, valu(F32, &[F32, F32, F32]), [CLAMP OMOD READS_VCC] => V_DIV_FMAS_F32[482 367 567];
    Vop3, valu(F32, &[F32, B32]), [CLAMP OMOD] => V_LDEXP_F32[648 866 796];
    Vop3, valu(F32, &[F32, F32]), [COMMUTES CLAMP OMOD] => V_MINIMUM_F32[_ _ _ 869] V_MAXIMUM_F32[_ _ _ 870];

    // Multiply-adds that round twice and flush denormals.
    Vop3, valu(F32, &[F32, F32, F32]), [COMMUTES CLAMP OMOD] => V_MAD_F32[449 _];
    Vop2, valu(F32, &[F32, F32]).tied(), [COMMUTES CLAMP OMOD] => V_MAC_F32[22 _];
    Vop2, valu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, V), [SHORT_ONLY] =>
        V_MADMK_F32[23 _];
    Vop2, valu(F32, &[F32]).src(F32, V).with(Slot::Literal, F32, K), [SHORT_ONLY] => V_MADAK_F32[24 _];

    // Vector arithmetic on doubles.
    Vop1, valu(F64, &[F64]), [CLAMP OMOD] =>
        V_TRUNC_F64[23] V_CEIL_F64[24] V_RNDNE_F64[25] V_FLOOR_F64[26] V_FREXP_MANT_F64[49 61]
        V_FRACT_F64[50 62];
    Vop1, valu(F64, &[F64]), [CLAMP OMOD TRANSCENDENTAL] =>
        V_RCP_F64[37 47] V_RSQ_F64[38 49] V_SQRT_F64[40 52];
    Vop3, valu(F64, &[F64, F64]), [COMMUTES CLAMP OMOD] =>
        V_ADD_F64[640 356 807 258] V_MUL_F64[641 357 808 262] V_MIN_F64[642 358 809 269]
        V_MAX_F64[643 359 810 270];
    Vop3, valu(F64, &[F64, F64, F64]), [COMMUTES CLAMP OMOD] => V_FMA_F64[460 332 532];
    Vop3, valu(F64, &[F64, F64, F64]), [CLAMP OMOD] => V_DIV_FIXUP_F64[479 352 552];
    Vop3, valu(F64, &[F64, F64, F64]).carry_out(), [CLAMP OMOD] => V_DIV_SCALE_F64[481 366 765];
    Vop3, valu(F64, &[F64, F64, F64]), [CLAMP OMOD READS_VCC] => V_DIV_FMAS_F64[483 368 568];
    Vop3, valu(F64, &[F64, B32]), [CLAMP OMOD] => V_LDEXP_F64[644 360 811] V_TRIG_PREOP_F64[658 372 815];
    Vop2, valu(F64, &[F64, F64]).tied(), [COMMUTES CLAMP OMOD] => V_FMAC_F64[4 _];

    // Conversions.
    Vop1, valu(B32, &[F64]), [CLAMP] => V_CVT_I32_F64[3] V_CVT_U32_F64[21] V_FREXP_EXP_I32_F64[48 60];
    Vop1, valu(F64, &[B32]), [CLAMP OMOD] => V_CVT_F64_I32[4] V_CVT_F64_U32[22];
    Vop1, valu(F32, &[B32]), [CLAMP OMOD] =>
        V_CVT_F32_I32[5] V_CVT_F32_U32[6] V_CVT_OFF_F32_I4[14] V_CVT_F32_UBYTE0[17] V_CVT_F32_UBYTE1[18]
        V_CVT_F32_UBYTE2[19] V_CVT_F32_UBYTE3[20];
    Vop1, valu(B32, &[F32]), [CLAMP] =>
        V_CVT_U32_F32[7] V_CVT_I32_F32[8] V_CVT_NEAREST_I32_F32[12] V_CVT_FLOOR_I32_F32[13]
        V_FREXP_EXP_I32_F32[51 63];
    Vop1, valu(F16, &[F32]), [CLAMP OMOD] => V_CVT_F16_F32[10];
    Vop1, valu(F32, &[F16]), [CLAMP OMOD] => V_CVT_F32_F16[11];
    Vop1, valu(F32, &[F64]), [CLAMP OMOD] => V_CVT_F32_F64[15];
    Vop1, valu(F64, &[F32]), [CLAMP OMOD] => V_CVT_F64_F32[16];
    Vop1, valu(F16, &[B16]), [CLAMP OMOD] => V_CVT_F16_U16[57 80] V_CVT_F16_I16[58 81];
    Vop1, valu(B16, &[F16]), [CLAMP] => V_CVT_U16_F16[59 82] V_CVT_I16_F16[60 83] V_FREXP_EXP_I16_F16[67 90];
    Vop2, valu(V2F16, &[F32, F32]), [CLAMP] => V_CVT_PK_RTZ_F16_F32[662 47];
    Vop3, valu(V2B16, &[F32, F32]), [CLAMP] =>
        V_CVT_PK_I16_F32[_ _ 774] V_CVT_PK_U16_F32[_ _ 775] V_CVT_PK_NORM_I16_F32[660 872 801]
        V_CVT_PK_NORM_U16_F32[661 873 802];
    Vop3, valu(V2F16, &[F16, F16]), [CLAMP] => V_PACK_B32_F16[672 785];
    Vop3, valu(B32, &[F32, B32, B32]), [CLAMP] => V_CVT_PK_U8_F32[477 350 550];

    // Packed and mixed-precision arithmetic.
    Vop3p, valu(V2B16, &[V2B16, V2B16]), [COMMUTES CLAMP] =>
        V_PK_MUL_LO_U16[1] V_PK_ADD_I16[2] V_PK_MAX_I16[7] V_PK_MIN_I16[8] V_PK_ADD_U16[10] V_PK_MAX_U16[12]
        V_PK_MIN_U16[13];
    Vop3p, valu(V2B16, &[V2B16, V2B16]), [CLAMP] =>
        V_PK_SUB_I16[3] V_PK_LSHLREV_B16[4] V_PK_LSHRREV_B16[5] V_PK_ASHRREV_I16[6] V_PK_SUB_U16[11];
    Vop3p, valu(V2B16, &[V2B16, V2B16, V2B16]), [COMMUTES CLAMP] => V_PK_MAD_I16[0] V_PK_MAD_U16[9];
    Vop3p, valu(V2F16, &[V2F16, V2F16]), [COMMUTES CLAMP] =>
        V_PK_ADD_F16[15] V_PK_MUL_F16[16] V_PK_MIN_F16[17 17 17 27] V_PK_MAX_F16[18 18 18 28];
    Vop3p, valu(V2F16, &[V2F16, V2F16, V2F16]), [COMMUTES CLAMP] => V_PK_FMA_F16[14];
    Vop2, valu(V2F16, &[]).srcs_from(&[V2F16; 2], V).tied(), [SHORT_ONLY] => V_PK_FMAC_F16[60];
    Vop2, valu(F32, &[V2F16]).src(V2F16, V).tied(), [SHORT_ONLY] => V_DOT2ACC_F32_F16[55 2 2 _];
    Vop2, valu(B32, &[B32]).src(B32, V).tied(), [SHORT_ONLY] =>
        V_DOT2C_I32_I16[56 _] V_DOT4C_I32_I8[57 13 _] V_DOT8C_I32_I4[58 _];
    Vop3p, valu(F32, &[V2F16, V2F16, F32]), [COMMUTES CLAMP] => V_DOT2_F32_F16[35 19];
    Vop3p, valu(F32, &[V2BF16, V2BF16, F32]), [COMMUTES CLAMP] => V_DOT2_F32_BF16[_ _ 26];
    Vop3p, valu(B32, &[B32, B32, B32]), [COMMUTES CLAMP] => V_DOT4_U32_U8[41 23] V_DOT8_U32_U4[43 25];
    Vop3p, valu(B32, &[B32, B32, B32]), [COMMUTES CLAMP SIGN_MODIFIERS] =>
        V_DOT4_I32_IU8[_ _ 22] V_DOT8_I32_IU4[_ _ 24];
    Vop3p, valu(F32, &[]).srcs_from(&[Mixed; 3], NO_LITERAL), [COMMUTES CLAMP] => V_FMA_MIX_F32[32];
    Vop3p, valu(V2F16, &[]).srcs_from(&[Mixed; 3], NO_LITERAL).tied(), [COMMUTES CLAMP] =>
        V_FMA_MIXLO_F16[33] V_FMA_MIXHI_F16[34];
    Vop3p, valu(B32, &[B32, B32, B32]), [COMMUTES CLAMP] => V_DOT4_I32_I8[40 22 _] V_DOT8_I32_I4[42 24 _];
    Vop3p, valu(B32, &[V2B16, V2B16, B32]), [COMMUTES CLAMP] =>
        V_DOT2_I32_I16[38 20 _] V_DOT2_U32_U16[39 21 _];
    Vop3p, valu(V2F32, &[V2F32, V2F32]), [COMMUTES CLAMP] => V_PK_MUL_F32[49 _] V_PK_ADD_F32[50 _];
    Vop3p, valu(V2F32, &[V2F32, V2F32, V2F32]), [COMMUTES CLAMP] => V_PK_FMA_F32[48 _];
    Vop3p, valu(V2F32, &[V2F32, V2F32]), [] => V_PK_MOV_B32[51 _];

    // Matrix products: `a × b + c`, each spread over the lanes of the wave.
    Vop3p, wmma(Tuple(8), 8), [MATRIX CROSS_LANE EARLY_CLOBBER] =>
        V_WMMA_F32_16X16X16_F16[_ _ 64 _] V_WMMA_F32_16X16X16_BF16[_ _ 65 _] V_WMMA_F16_16X16X16_F16[_ _ 66 _]
        V_WMMA_BF16_16X16X16_BF16[_ _ 67 _];
    Vop3p, wmma(Tuple(4), 8), [MATRIX CROSS_LANE EARLY_CLOBBER CLAMP SIGN_MODIFIERS] =>
        V_WMMA_I32_16X16X16_IU8[_ _ 68 _];
    Vop3p, wmma(B64, 8), [MATRIX CROSS_LANE EARLY_CLOBBER CLAMP SIGN_MODIFIERS] =>
        V_WMMA_I32_16X16X16_IU4[_ _ 69 _];
    Vop3p, wmma(Spread(4), 8), [MATRIX CROSS_LANE EARLY_CLOBBER] =>
        V_WMMA_F32_16X16X16_F16_GFX12[_ _ _ 64] V_WMMA_F32_16X16X16_BF16_GFX12[_ _ _ 65];
    Vop3p, wmma(Spread(4), 4), [MATRIX CROSS_LANE EARLY_CLOBBER] =>
        V_WMMA_F16_16X16X16_F16_GFX12[_ _ _ 66] V_WMMA_BF16_16X16X16_BF16_GFX12[_ _ _ 67];
    Vop3p, wmma(Spread(2), 8), [MATRIX CROSS_LANE EARLY_CLOBBER CLAMP SIGN_MODIFIERS] =>
        V_WMMA_I32_16X16X16_IU8_GFX12[_ _ _ 68];
    Vop3p, mfma(1, 4), [MATRIX CROSS_LANE] => V_MFMA_F32_16X16X4_F32[69 _] V_MFMA_I32_16X16X16_I8[85 _];
    Vop3p, mfma(1, 16), [MATRIX CROSS_LANE EARLY_CLOBBER] =>
        V_MFMA_F32_32X32X2_F32[68 _] V_MFMA_I32_32X32X8_I8[84 _];
    Vop3p, mfma(2, 4), [MATRIX CROSS_LANE] =>
        V_MFMA_F32_16X16X16_F16[77 _] V_MFMA_F32_16X16X16_BF16[97 _] V_MFMA_F32_16X16X16_BF16_1K[103 _]
        V_MFMA_I32_16X16X32_I8[87 _];
    Vop3p, mfma(2, 8), [MATRIX CROSS_LANE EARLY_CLOBBER] => V_MFMA_F64_16X16X4_F64[110 _];
    Vop3p, mfma(2, 16), [MATRIX CROSS_LANE EARLY_CLOBBER] =>
        V_MFMA_F32_32X32X8_F16[76 _] V_MFMA_F32_32X32X8_BF16[96 _] V_MFMA_F32_32X32X8_BF16_1K[102 _]
        V_MFMA_I32_32X32X16_I8[86 _];
    Vop3p, NOTHING.def(B32, V).src(B32, A), [] => V_ACCVGPR_READ_B32[88 _];
    Vop3p, NOTHING.def(B32, A).src(B32, NO_LITERAL), [] => V_ACCVGPR_WRITE_B32[89 _];
    Vop1, NOTHING.def(B32, A).src(B32, A), [SHORT_ONLY] => V_ACCVGPR_MOV_B32[82 _];

    // Moves between lanes. The first is `v_mov_b32` with DPP and with the old result as a source, until it is emitted.
    Vop1, valu(B32, &[]).src(B32, V).tied(), [CROSS_LANE] => V_MOV_B32_DPP[_];
    Vop1, NOTHING.def(B32, MASK).src(B32, V), [CROSS_LANE SHORT_ONLY] => V_READFIRSTLANE_B32[2];
    Vop3, NOTHING.def(B32, MASK).src(B32, V).src(B32, SCALAR.difference(K)), [CROSS_LANE IGNORES_EXEC] =>
        V_READLANE_B32[649 864];
    Vop3, valu(B32, &[]).src(B32, SCALAR).src(B32, SCALAR.difference(K)).tied(), [CROSS_LANE IGNORES_EXEC] =>
        V_WRITELANE_B32[650 865];
    Vop3, valu(B32, &[]).src(B32, V).srcs_from(&[B32, B32], SCALAR).tied(), [CROSS_LANE OPSEL_OPTIONS] =>
        V_PERMLANE16_B32[_ 887 603] V_PERMLANEX16_B32[_ 888 604];
    Vop1, valu(B32, &[]).src(B32, V), [CROSS_LANE SHORT_ONLY] => V_PERMLANE64_B32[_ _ 103];
    Ds, ds(0, 0).returns(1), [CROSS_LANE] => DS_SWIZZLE_B32[61 53];
    Ds, ds(1, 0).returns(1), [CROSS_LANE] => DS_PERMUTE_B32[62 178] DS_BPERMUTE_B32[63 179];

    // Vector compares.
    Vopc, compare(F16, B16), [] => V_CMP_CLASS_F16[20 143 125];
    Vopc, compare(F32, B32), [] => V_CMP_CLASS_F32[16 136 126];
    Vopc, compare(F64, B32), [] => V_CMP_CLASS_F64[18 168 127];
    Vopc, compare(F16, F16), [COMMUTES] =>
        V_CMP_LT_F16[33 201 1] V_CMP_EQ_F16[34 202 2] V_CMP_LE_F16[35 203 3] V_CMP_GT_F16[36 204 4]
        V_CMP_LG_F16[37 205 5] V_CMP_GE_F16[38 206 6] V_CMP_O_F16[39 207 7] V_CMP_U_F16[40 232 8]
        V_CMP_NGE_F16[41 233 9] V_CMP_NLG_F16[42 234 10] V_CMP_NGT_F16[43 235 11] V_CMP_NLE_F16[44 236 12]
        V_CMP_NEQ_F16[45 237 13] V_CMP_NLT_F16[46 238 14];
    Vopc, compare(F32, F32), [COMMUTES] =>
        V_CMP_LT_F32[65 1 17] V_CMP_EQ_F32[66 2 18] V_CMP_LE_F32[67 3 19] V_CMP_GT_F32[68 4 20]
        V_CMP_LG_F32[69 5 21] V_CMP_GE_F32[70 6 22] V_CMP_O_F32[71 7 23] V_CMP_U_F32[72 8 24]
        V_CMP_NGE_F32[73 9 25] V_CMP_NLG_F32[74 10 26] V_CMP_NGT_F32[75 11 27] V_CMP_NLE_F32[76 12 28]
        V_CMP_NEQ_F32[77 13 29] V_CMP_NLT_F32[78 14 30];
    Vopc, compare(F64, F64), [COMMUTES] =>
        V_CMP_LT_F64[97 33] V_CMP_EQ_F64[98 34] V_CMP_LE_F64[99 35] V_CMP_GT_F64[100 36] V_CMP_LG_F64[101 37]
        V_CMP_GE_F64[102 38] V_CMP_O_F64[103 39] V_CMP_U_F64[104 40] V_CMP_NGE_F64[105 41]
        V_CMP_NLG_F64[106 42] V_CMP_NGT_F64[107 43] V_CMP_NLE_F64[108 44] V_CMP_NEQ_F64[109 45]
        V_CMP_NLT_F64[110 46];
    Vopc, compare(B16, B16), [COMMUTES] =>
        V_CMP_LT_I16[161 137 49] V_CMP_EQ_I16[162 138 50] V_CMP_LE_I16[163 139 51] V_CMP_GT_I16[164 140 52]
        V_CMP_NE_I16[165 141 53] V_CMP_GE_I16[166 142 54] V_CMP_LT_U16[169 169 57] V_CMP_EQ_U16[170 170 58]
        V_CMP_LE_U16[171 171 59] V_CMP_GT_U16[172 172 60] V_CMP_NE_U16[173 173 61] V_CMP_GE_U16[174 174 62];
    Vopc, compare(B32, B32), [COMMUTES] =>
        V_CMP_LT_I32[193 129 65] V_CMP_EQ_I32[194 130 66] V_CMP_LE_I32[195 131 67] V_CMP_GT_I32[196 132 68]
        V_CMP_NE_I32[197 133 69] V_CMP_GE_I32[198 134 70] V_CMP_LT_U32[201 193 73] V_CMP_EQ_U32[202 194 74]
        V_CMP_LE_U32[203 195 75] V_CMP_GT_U32[204 196 76] V_CMP_NE_U32[205 197 77] V_CMP_GE_U32[206 198 78];
    Vopc, compare(I64, I64), [COMMUTES] =>
        V_CMP_LT_I64[225 161 81] V_CMP_EQ_I64[226 162 82] V_CMP_LE_I64[227 163 83] V_CMP_GT_I64[228 164 84]
        V_CMP_NE_I64[229 165 85] V_CMP_GE_I64[230 166 86];
    Vopc, compare(B64, B64), [COMMUTES] =>
        V_CMP_LT_U64[233 225 89] V_CMP_EQ_U64[234 226 90] V_CMP_LE_U64[235 227 91] V_CMP_GT_U64[236 228 92]
        V_CMP_NE_U64[237 229 93] V_CMP_GE_U64[238 230 94];

    // Vector compares that narrow the exec mask.
    Vopc, NOTHING.srcs_from(&[F16, B16], ANY), [WRITES_EXEC] => V_CMPX_CLASS_F16[_ 159 253];
    Vopc, NOTHING.srcs_from(&[F32, B32], ANY), [WRITES_EXEC] => V_CMPX_CLASS_F32[_ 152 254];
    Vopc, NOTHING.srcs_from(&[F64, B32], ANY), [WRITES_EXEC] => V_CMPX_CLASS_F64[_ 184 255];
    Vopc, NOTHING.srcs_from(&[F16, F16], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_F16[_ 217 129] V_CMPX_EQ_F16[_ 218 130] V_CMPX_LE_F16[_ 219 131] V_CMPX_GT_F16[_ 220 132]
        V_CMPX_LG_F16[_ 221 133] V_CMPX_GE_F16[_ 222 134] V_CMPX_O_F16[_ 223 135] V_CMPX_U_F16[_ 248 136]
        V_CMPX_NGE_F16[_ 249 137] V_CMPX_NLG_F16[_ 250 138] V_CMPX_NGT_F16[_ 251 139]
        V_CMPX_NLE_F16[_ 252 140] V_CMPX_NEQ_F16[_ 253 141] V_CMPX_NLT_F16[_ 254 142];
    Vopc, NOTHING.srcs_from(&[F32, F32], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_F32[_ 17 145] V_CMPX_EQ_F32[_ 18 146] V_CMPX_LE_F32[_ 19 147] V_CMPX_GT_F32[_ 20 148]
        V_CMPX_LG_F32[_ 21 149] V_CMPX_GE_F32[_ 22 150] V_CMPX_O_F32[_ 23 151] V_CMPX_U_F32[_ 24 152]
        V_CMPX_NGE_F32[_ 25 153] V_CMPX_NLG_F32[_ 26 154] V_CMPX_NGT_F32[_ 27 155] V_CMPX_NLE_F32[_ 28 156]
        V_CMPX_NEQ_F32[_ 29 157] V_CMPX_NLT_F32[_ 30 158];
    Vopc, NOTHING.srcs_from(&[F64, F64], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_F64[_ 49 161] V_CMPX_EQ_F64[_ 50 162] V_CMPX_LE_F64[_ 51 163] V_CMPX_GT_F64[_ 52 164]
        V_CMPX_LG_F64[_ 53 165] V_CMPX_GE_F64[_ 54 166] V_CMPX_O_F64[_ 55 167] V_CMPX_U_F64[_ 56 168]
        V_CMPX_NGE_F64[_ 57 169] V_CMPX_NLG_F64[_ 58 170] V_CMPX_NGT_F64[_ 59 171] V_CMPX_NLE_F64[_ 60 172]
        V_CMPX_NEQ_F64[_ 61 173] V_CMPX_NLT_F64[_ 62 174];
    Vopc, NOTHING.srcs_from(&[B16, B16], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_I16[_ 153 177] V_CMPX_EQ_I16[_ 154 178] V_CMPX_LE_I16[_ 155 179] V_CMPX_GT_I16[_ 156 180]
        V_CMPX_NE_I16[_ 157 181] V_CMPX_GE_I16[_ 158 182] V_CMPX_LT_U16[_ 185] V_CMPX_EQ_U16[_ 186]
        V_CMPX_LE_U16[_ 187] V_CMPX_GT_U16[_ 188] V_CMPX_NE_U16[_ 189] V_CMPX_GE_U16[_ 190];
    Vopc, NOTHING.srcs_from(&[B32, B32], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_I32[_ 145 193] V_CMPX_EQ_I32[_ 146 194] V_CMPX_LE_I32[_ 147 195] V_CMPX_GT_I32[_ 148 196]
        V_CMPX_NE_I32[_ 149 197] V_CMPX_GE_I32[_ 150 198] V_CMPX_LT_U32[_ 209 201] V_CMPX_EQ_U32[_ 210 202]
        V_CMPX_LE_U32[_ 211 203] V_CMPX_GT_U32[_ 212 204] V_CMPX_NE_U32[_ 213 205] V_CMPX_GE_U32[_ 214 206];
    Vopc, NOTHING.srcs_from(&[I64, I64], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_I64[_ 177 209] V_CMPX_EQ_I64[_ 178 210] V_CMPX_LE_I64[_ 179 211] V_CMPX_GT_I64[_ 180 212]
        V_CMPX_NE_I64[_ 181 213] V_CMPX_GE_I64[_ 182 214];
    Vopc, NOTHING.srcs_from(&[B64, B64], ANY), [COMMUTES WRITES_EXEC] =>
        V_CMPX_LT_U64[_ 241 217] V_CMPX_EQ_U64[_ 242 218] V_CMPX_LE_U64[_ 243 219] V_CMPX_GT_U64[_ 244 220]
        V_CMPX_NE_U64[_ 245 221] V_CMPX_GE_U64[_ 246 222];

    // Scalar memory.
    Smem, smem(1, 2), [LOAD] => S_LOAD_B32[0];
    Smem, smem(2, 2), [LOAD] => S_LOAD_B64[1];
    Smem, smem(4, 2), [LOAD] => S_LOAD_B128[2];
    Smem, smem(8, 2), [LOAD] => S_LOAD_B256[3];
    Smem, smem(16, 2), [LOAD] => S_LOAD_B512[4];
    Smem, smem(1, 4), [LOAD] => S_BUFFER_LOAD_B32[8 8 8 16];
    Smem, smem(2, 4), [LOAD] => S_BUFFER_LOAD_B64[9 9 9 17];
    Smem, smem(4, 4), [LOAD] => S_BUFFER_LOAD_B128[10 10 10 18];
    Smem, smem(8, 4), [LOAD] => S_BUFFER_LOAD_B256[11 11 11 19];
    Smem, smem(16, 4), [LOAD] => S_BUFFER_LOAD_B512[12 12 12 20];
    Smem, smem(3, 2), [LOAD] => S_LOAD_B96[_ _ _ 5];
    Smem, smem(1, 2), [LOAD] =>
        S_LOAD_I8[_ _ _ 8] S_LOAD_U8[_ _ _ 9] S_LOAD_I16[_ _ _ 10] S_LOAD_U16[_ _ _ 11];
    Smem, NOTHING.def(B64, S), [SIDE_EFFECTS] => S_MEMTIME[36 36 _] S_MEMREALTIME[37 37 _];
    Sop1, NOTHING.def(B32, S).imm(Imm16), [SIDE_EFFECTS] => S_SENDMSG_RTN_B32[_ _ 76];
    Sop1, NOTHING.def(B64, S).imm(Imm16), [SIDE_EFFECTS] => S_SENDMSG_RTN_B64[_ _ 77];

    // Invalidation and write-back of caches.
    Smem, NOTHING, [SIDE_EFFECTS] => S_GL1_INV[_ 31 32 _] S_DCACHE_INV[32 32 33];
    Mubuf, NOTHING, [SIDE_EFFECTS IGNORES_EXEC] => BUFFER_GL0_INV[_ 113 43 _] BUFFER_GL1_INV[_ 114 44 _];
    Mubuf, NOTHING, [SIDE_EFFECTS IGNORES_EXEC] =>
        BUFFER_WBINVL1[62 _] BUFFER_WBINVL1_VOL[63 _] BUFFER_INVL2[41 _];
    Mubuf, NOTHING, [SIDE_EFFECTS IGNORES_EXEC WRITES_BACK] => BUFFER_WBL2[40 _];
    Mubuf, NOTHING, [SIDE_EFFECTS IGNORES_EXEC] => BUFFER_INV[41 _];
    Global, NOTHING, [SIDE_EFFECTS IGNORES_EXEC] => GLOBAL_INV[_ _ _ 43];
    Global, NOTHING, [SIDE_EFFECTS IGNORES_EXEC WRITES_BACK] => GLOBAL_WB[_ _ _ 44];

    // LDS.
    Ds, ds(0, 0).returns(1), [LOAD] =>
        DS_LOAD_B32[54] DS_LOAD_I8[57] DS_LOAD_U8[58] DS_LOAD_I16[59] DS_LOAD_U16[60];
    Ds, ds(0, 0).returns(1).tied(), [LOAD] =>
        DS_LOAD_U8_D16[86 162] DS_LOAD_U8_D16_HI[87 163] DS_LOAD_I8_D16[88 164] DS_LOAD_I8_D16_HI[89 165]
        DS_LOAD_U16_D16[90 166] DS_LOAD_U16_D16_HI[91 167];
    Ds, ds(1, 0), [STORE] =>
        DS_STORE_B32[13] DS_STORE_B8[30] DS_STORE_B16[31] DS_STORE_B8_D16_HI[84 160]
        DS_STORE_B16_D16_HI[85 161];
    Ds, ds(0, 0).returns(2), [LOAD] => DS_LOAD_B64[118];
    Ds, ds(2, 0), [STORE] => DS_STORE_B64[77];
    Ds, ds(0, 0).returns(3), [LOAD] => DS_LOAD_B96[254];
    Ds, ds(3, 0), [STORE] => DS_STORE_B96[222];
    Ds, ds(0, 0).returns(4), [LOAD] => DS_LOAD_B128[255];
    Ds, ds(4, 0), [STORE] => DS_STORE_B128[223];
    Ds, ds(0, 0).returns(2), [LOAD TWO_OFFSETS] => DS_LOAD_2ADDR_B32[55] DS_LOAD_2ADDR_STRIDE64_B32[56];
    Ds, ds(1, 1), [STORE TWO_OFFSETS] => DS_STORE_2ADDR_B32[14] DS_STORE_2ADDR_STRIDE64_B32[15];
    Ds, ds(1, 0), [ATOMIC] =>
        DS_ADD_U32[0] DS_SUB_U32[1] DS_RSUB_U32[2] DS_INC_U32[3] DS_DEC_U32[4] DS_MIN_I32[5] DS_MAX_I32[6]
        DS_MIN_U32[7] DS_MAX_U32[8] DS_AND_B32[9] DS_OR_B32[10] DS_XOR_B32[11] DS_MIN_F32[18] DS_MAX_F32[19]
        DS_ADD_F32[21];
    Ds, ds(1, 1), [ATOMIC] => DS_MSKOR_B32[12] DS_CMPSTORE_B32[16];
    Ds, ds(1, 0).returns(1), [ATOMIC] =>
        DS_ADD_RTN_U32[32] DS_SUB_RTN_U32[33] DS_RSUB_RTN_U32[34] DS_INC_RTN_U32[35] DS_DEC_RTN_U32[36]
        DS_MIN_RTN_I32[37] DS_MAX_RTN_I32[38] DS_MIN_RTN_U32[39] DS_MAX_RTN_U32[40] DS_AND_RTN_B32[41]
        DS_OR_RTN_B32[42] DS_XOR_RTN_B32[43] DS_STOREXCHG_RTN_B32[45] DS_MIN_RTN_F32[50] DS_MAX_RTN_F32[51]
        DS_ADD_RTN_F32[53 85 121];
    Ds, ds(1, 1).returns(1), [ATOMIC] => DS_MSKOR_RTN_B32[44] DS_CMPSTORE_RTN_B32[48];
    Ds, ds(0, 0).returns(4), [LOAD TWO_OFFSETS] => DS_LOAD_2ADDR_B64[119] DS_LOAD_2ADDR_STRIDE64_B64[120];
    Ds, ds(2, 2), [STORE TWO_OFFSETS] => DS_STORE_2ADDR_B64[78] DS_STORE_2ADDR_STRIDE64_B64[79];
    Ds, ds(2, 0), [ATOMIC] =>
        DS_ADD_U64[64] DS_SUB_U64[65] DS_RSUB_U64[66] DS_INC_U64[67] DS_DEC_U64[68] DS_MIN_I64[69]
        DS_MAX_I64[70] DS_MIN_U64[71] DS_MAX_U64[72] DS_AND_B64[73] DS_OR_B64[74] DS_XOR_B64[75]
        DS_MIN_F64[82] DS_MAX_F64[83] DS_ADD_F64[92 _];
    Ds, ds(2, 2), [ATOMIC] => DS_MSKOR_B64[76] DS_CMPSTORE_B64[80];
    Ds, ds(2, 0).returns(2), [ATOMIC] =>
        DS_ADD_RTN_U64[96] DS_SUB_RTN_U64[97] DS_RSUB_RTN_U64[98] DS_INC_RTN_U64[99] DS_DEC_RTN_U64[100]
        DS_MIN_RTN_I64[101] DS_MAX_RTN_I64[102] DS_MIN_RTN_U64[103] DS_MAX_RTN_U64[104] DS_AND_RTN_B64[105]
        DS_OR_RTN_B64[106] DS_XOR_RTN_B64[107] DS_STOREXCHG_RTN_B64[109] DS_MIN_RTN_F64[114]
        DS_MAX_RTN_F64[115] DS_ADD_RTN_F64[124 _];
    Ds, ds(2, 2).returns(2), [ATOMIC] => DS_MSKOR_RTN_B64[108] DS_CMPSTORE_RTN_B64[112];
    Ds, ds(0, 0), [STORE SIDE_EFFECTS READS_M0 WAVE_SYNC] => DS_GWS_INIT[153 25 25 _] DS_GWS_BARRIER[157 29 29 _];

    // Global memory.
    Global, global(0).returns(1), [LOAD] =>
        GLOBAL_LOAD_U8[16 8 16] GLOBAL_LOAD_I8[17 9 17] GLOBAL_LOAD_U16[18 10 18] GLOBAL_LOAD_I16[19 11 19]
        GLOBAL_LOAD_B32[20 12 20];
    Global, global(0).returns(1).tied(), [LOAD] =>
        GLOBAL_LOAD_D16_U8[32 32 30] GLOBAL_LOAD_D16_I8[34 34 31] GLOBAL_LOAD_D16_B16[36 36 32]
        GLOBAL_LOAD_D16_HI_U8[33] GLOBAL_LOAD_D16_HI_I8[35 35 34] GLOBAL_LOAD_D16_HI_B16[37 37 35];
    Global, global(1), [STORE] =>
        GLOBAL_STORE_B8[24] GLOBAL_STORE_B16[26 26 25] GLOBAL_STORE_B32[28 28 26]
        GLOBAL_STORE_D16_HI_B8[25 25 36] GLOBAL_STORE_D16_HI_B16[27 27 37];
    Global, global(0).returns(2), [LOAD] => GLOBAL_LOAD_B64[21 13 21];
    Global, global(2), [STORE] => GLOBAL_STORE_B64[29 29 27];
    Global, global(0).returns(3), [LOAD] => GLOBAL_LOAD_B96[22 15 22];
    Global, global(3), [STORE] => GLOBAL_STORE_B96[30 31 28];
    Global, global(0).returns(4), [LOAD] => GLOBAL_LOAD_B128[23 14 23];
    Global, global(4), [STORE] => GLOBAL_STORE_B128[31 30 29];
    Global, global(2).may_return(1), [ATOMIC] => GLOBAL_ATOMIC_CMPSWAP_B32[65 49 52];
    Global, global(1).may_return(1), [ATOMIC] =>
        GLOBAL_ATOMIC_SWAP_B32[64 48 51] GLOBAL_ATOMIC_ADD_U32[66 50 53] GLOBAL_ATOMIC_SUB_U32[67 51 54]
        GLOBAL_ATOMIC_MIN_I32[68 53 56] GLOBAL_ATOMIC_MIN_U32[69 54 57] GLOBAL_ATOMIC_MAX_I32[70 55 58]
        GLOBAL_ATOMIC_MAX_U32[71 56 59] GLOBAL_ATOMIC_AND_B32[72 57 60] GLOBAL_ATOMIC_OR_B32[73 58 61]
        GLOBAL_ATOMIC_XOR_B32[74 59 62] GLOBAL_ATOMIC_INC_U32[75 60 63] GLOBAL_ATOMIC_DEC_U32[76 61 64]
        GLOBAL_ATOMIC_MIN_F32[_ 63 81] GLOBAL_ATOMIC_MAX_F32[_ 64 82] GLOBAL_ATOMIC_ADD_F32[77 _ 86];
    Global, global(4).may_return(2), [ATOMIC] => GLOBAL_ATOMIC_CMPSWAP_B64[97 81 66];
    Global, global(2).may_return(2), [ATOMIC] =>
        GLOBAL_ATOMIC_SWAP_B64[96 80 65] GLOBAL_ATOMIC_ADD_U64[98 82 67] GLOBAL_ATOMIC_SUB_U64[99 83 68]
        GLOBAL_ATOMIC_MIN_I64[100 85 69] GLOBAL_ATOMIC_MIN_U64[101 86 70] GLOBAL_ATOMIC_MAX_I64[102 87 71]
        GLOBAL_ATOMIC_MAX_U64[103 88 72] GLOBAL_ATOMIC_AND_B64[104 89 73] GLOBAL_ATOMIC_OR_B64[105 90 74]
        GLOBAL_ATOMIC_XOR_B64[106 91 75] GLOBAL_ATOMIC_INC_U64[107 92 76] GLOBAL_ATOMIC_DEC_U64[108 93 77]
        GLOBAL_ATOMIC_ADD_F64[79 _];

    // Memory of any kind, told apart by its address.
    Flat, flat(0).returns(1), [LOAD] =>
        FLAT_LOAD_U8[16 8 16] FLAT_LOAD_I8[17 9 17] FLAT_LOAD_U16[18 10 18] FLAT_LOAD_I16[19 11 19]
        FLAT_LOAD_B32[20 12 20];
    Flat, flat(0).returns(1).tied(), [LOAD] =>
        FLAT_LOAD_D16_U8[32 32 30] FLAT_LOAD_D16_I8[34 34 31] FLAT_LOAD_D16_B16[36 36 32]
        FLAT_LOAD_D16_HI_U8[33] FLAT_LOAD_D16_HI_I8[35 35 34] FLAT_LOAD_D16_HI_B16[37 37 35];
    Flat, flat(1), [STORE] =>
        FLAT_STORE_B8[24] FLAT_STORE_B16[26 26 25] FLAT_STORE_B32[28 28 26] FLAT_STORE_D16_HI_B8[25 25 36]
        FLAT_STORE_D16_HI_B16[27 27 37];
    Flat, flat(0).returns(2), [LOAD] => FLAT_LOAD_B64[21 13 21];
    Flat, flat(2), [STORE] => FLAT_STORE_B64[29 29 27];
    Flat, flat(0).returns(3), [LOAD] => FLAT_LOAD_B96[22 15 22];
    Flat, flat(3), [STORE] => FLAT_STORE_B96[30 31 28];
    Flat, flat(0).returns(4), [LOAD] => FLAT_LOAD_B128[23 14 23];
    Flat, flat(4), [STORE] => FLAT_STORE_B128[31 30 29];
    Flat, flat(2).may_return(1), [ATOMIC] => FLAT_ATOMIC_CMPSWAP_B32[65 49 52];
    Flat, flat(1).may_return(1), [ATOMIC] =>
        FLAT_ATOMIC_SWAP_B32[64 48 51] FLAT_ATOMIC_ADD_U32[66 50 53] FLAT_ATOMIC_SUB_U32[67 51 54]
        FLAT_ATOMIC_MIN_I32[68 53 56] FLAT_ATOMIC_MIN_U32[69 54 57] FLAT_ATOMIC_MAX_I32[70 55 58]
        FLAT_ATOMIC_MAX_U32[71 56 59] FLAT_ATOMIC_AND_B32[72 57 60] FLAT_ATOMIC_OR_B32[73 58 61]
        FLAT_ATOMIC_XOR_B32[74 59 62] FLAT_ATOMIC_INC_U32[75 60 63] FLAT_ATOMIC_DEC_U32[76 61 64]
        FLAT_ATOMIC_MIN_F32[_ 63 81] FLAT_ATOMIC_MAX_F32[_ 64 82] FLAT_ATOMIC_ADD_F32[77 _ 86];
    Flat, flat(4).may_return(2), [ATOMIC] => FLAT_ATOMIC_CMPSWAP_B64[97 81 66];
    Flat, flat(2).may_return(2), [ATOMIC] =>
        FLAT_ATOMIC_SWAP_B64[96 80 65] FLAT_ATOMIC_ADD_U64[98 82 67] FLAT_ATOMIC_SUB_U64[99 83 68]
        FLAT_ATOMIC_MIN_I64[100 85 69] FLAT_ATOMIC_MIN_U64[101 86 70] FLAT_ATOMIC_MAX_I64[102 87 71]
        FLAT_ATOMIC_MAX_U64[103 88 72] FLAT_ATOMIC_AND_B64[104 89 73] FLAT_ATOMIC_OR_B64[105 90 74]
        FLAT_ATOMIC_XOR_B64[106 91 75] FLAT_ATOMIC_INC_U64[107 92 76] FLAT_ATOMIC_DEC_U64[108 93 77]
        FLAT_ATOMIC_ADD_F64[79 _];

    // Private memory.
    Scratch, scratch(0).returns(1), [LOAD] =>
        SCRATCH_LOAD_U8[16 8 16] SCRATCH_LOAD_I8[17 9 17] SCRATCH_LOAD_U16[18 10 18]
        SCRATCH_LOAD_I16[19 11 19] SCRATCH_LOAD_B32[20 12 20];
    Scratch, scratch(0).returns(1).tied(), [LOAD] =>
        SCRATCH_LOAD_D16_U8[32 32 30] SCRATCH_LOAD_D16_I8[34 34 31] SCRATCH_LOAD_D16_B16[36 36 32]
        SCRATCH_LOAD_D16_HI_U8[33] SCRATCH_LOAD_D16_HI_I8[35 35 34] SCRATCH_LOAD_D16_HI_B16[37 37 35];
    Scratch, scratch(1), [STORE] =>
        SCRATCH_STORE_B8[24] SCRATCH_STORE_B16[26 26 25] SCRATCH_STORE_B32[28 28 26]
        SCRATCH_STORE_D16_HI_B8[25 25 36] SCRATCH_STORE_D16_HI_B16[27 27 37];
    Scratch, scratch(0).returns(2), [LOAD] => SCRATCH_LOAD_B64[21 13 21];
    Scratch, scratch(2), [STORE] => SCRATCH_STORE_B64[29 29 27];
    Scratch, scratch(0).returns(3), [LOAD] => SCRATCH_LOAD_B96[22 15 22];
    Scratch, scratch(3), [STORE] => SCRATCH_STORE_B96[30 31 28];
    Scratch, scratch(0).returns(4), [LOAD] => SCRATCH_LOAD_B128[23 14 23];
    Scratch, scratch(4), [STORE] => SCRATCH_STORE_B128[31 30 29];

    // Memory behind a buffer descriptor.
    Mubuf, buffer(0).returns(1), [LOAD] =>
        BUFFER_LOAD_FORMAT_X[0] BUFFER_LOAD_U8[16 8 16] BUFFER_LOAD_I8[17 9 17] BUFFER_LOAD_U16[18 10 18]
        BUFFER_LOAD_I16[19 11 19] BUFFER_LOAD_B32[20 12 20];
    Mubuf, buffer(0).returns(1).tied(), [LOAD] =>
        BUFFER_LOAD_D16_U8[32 32 30] BUFFER_LOAD_D16_I8[34 34 31] BUFFER_LOAD_D16_B16[36 36 32]
        BUFFER_LOAD_D16_HI_U8[33] BUFFER_LOAD_D16_HI_I8[35 35 34] BUFFER_LOAD_D16_HI_B16[37 37 35];
    Mubuf, buffer(1), [STORE] =>
        BUFFER_STORE_FORMAT_X[4] BUFFER_STORE_B8[24] BUFFER_STORE_B16[26 26 25] BUFFER_STORE_B32[28 28 26]
        BUFFER_STORE_D16_HI_B8[25 25 36] BUFFER_STORE_D16_HI_B16[27 27 37];
    Mubuf, buffer(0).returns(2), [LOAD] => BUFFER_LOAD_FORMAT_XY[1] BUFFER_LOAD_B64[21 13 21];
    Mubuf, buffer(2), [STORE] => BUFFER_STORE_FORMAT_XY[5] BUFFER_STORE_B64[29 29 27];
    Mubuf, buffer(0).returns(3), [LOAD] => BUFFER_LOAD_FORMAT_XYZ[2] BUFFER_LOAD_B96[22 15 22];
    Mubuf, buffer(3), [STORE] => BUFFER_STORE_FORMAT_XYZ[6] BUFFER_STORE_B96[30 31 28];
    Mubuf, buffer(0).returns(4), [LOAD] => BUFFER_LOAD_FORMAT_XYZW[3] BUFFER_LOAD_B128[23 14 23];
    Mubuf, buffer(4), [STORE] => BUFFER_STORE_FORMAT_XYZW[7] BUFFER_STORE_B128[31 30 29];
    Mubuf, buffer(1).may_return(1), [ATOMIC] =>
        BUFFER_ATOMIC_SWAP_B32[64 48 51] BUFFER_ATOMIC_ADD_U32[66 50 53] BUFFER_ATOMIC_SUB_U32[67 51 54]
        BUFFER_ATOMIC_MIN_I32[68 53 56] BUFFER_ATOMIC_MIN_U32[69 54 57] BUFFER_ATOMIC_MAX_I32[70 55 58]
        BUFFER_ATOMIC_MAX_U32[71 56 59] BUFFER_ATOMIC_AND_B32[72 57 60] BUFFER_ATOMIC_OR_B32[73 58 61]
        BUFFER_ATOMIC_XOR_B32[74 59 62] BUFFER_ATOMIC_INC_U32[75 60 63] BUFFER_ATOMIC_DEC_U32[76 61 64]
        BUFFER_ATOMIC_ADD_F32[77 _ 86] BUFFER_ATOMIC_CSUB_U32[_ 52 55];
    Mubuf, buffer(2).may_return(2), [ATOMIC] =>
        BUFFER_ATOMIC_CMPSWAP_B32[65 49 52] BUFFER_ATOMIC_SWAP_B64[96 80 65] BUFFER_ATOMIC_ADD_U64[98 82 67]
        BUFFER_ATOMIC_SUB_U64[99 83 68] BUFFER_ATOMIC_MIN_I64[100 85 69] BUFFER_ATOMIC_MIN_U64[101 86 70]
        BUFFER_ATOMIC_MAX_I64[102 87 71] BUFFER_ATOMIC_MAX_U64[103 88 72] BUFFER_ATOMIC_AND_B64[104 89 73]
        BUFFER_ATOMIC_OR_B64[105 90 74] BUFFER_ATOMIC_XOR_B64[106 91 75] BUFFER_ATOMIC_INC_U64[107 92 76]
        BUFFER_ATOMIC_DEC_U64[108 93 77];
    Mubuf, buffer(4).may_return(4), [ATOMIC] => BUFFER_ATOMIC_CMPSWAP_B64[97 81 66];
    Mubuf, buffer(0).returns(2), [LOAD] => BUFFER_LOAD_D16_FORMAT_XYZW[11 _ 11];
    Mubuf, buffer(2), [STORE] => BUFFER_STORE_D16_FORMAT_XYZW[15 _ 15];

    // Images.
    Mimg, image_read(ImageAddress(Plain)), [LOAD] => IMAGE_LOAD[0];
    Mimg, image_read(ImageAddress(WithLevel)), [LOAD] => IMAGE_LOAD_MIP[1];
    Mimg, image_write(ImageAddress(Plain)), [STORE] => IMAGE_STORE[8 8 6];
    Mimg, image_write(ImageAddress(WithLevel)), [STORE] => IMAGE_STORE_MIP[9 9 7];
    Mimg, image_read(B32), [] => IMAGE_GET_RESINFO[14 14 23];
    Mimg, image_sample(ImageAddress(Plain)), [LOAD] =>
        IMAGE_SAMPLE[32 32 27] IMAGE_SAMPLE_LZ[39 39 31];
    Mimg, image_sample(ImageAddress(WithLevel)), [LOAD] => IMAGE_SAMPLE_L[36 36 29];
    Mimg, image_sample(ImageAddress(WithGradients)), [LOAD] => IMAGE_SAMPLE_D[34 34 28];
    Mimg, image_sample(ImageAddress(Plain)), [LOAD] => IMAGE_GATHER4_LZ[71 71 50];
}

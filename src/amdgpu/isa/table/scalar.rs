//! The scalar unit, and control.

macro_rules! rows { ($($earlier:tt)*) => { vector::rows! { $($earlier)*
    // Scalar arithmetic.
    Sop2, salu(B32, &[B32, B32]), [WRITES_SCC COMMUTES] =>
        S_ADD_U32[0] S_ADD_I32[2] S_ABSDIFF_I32[42 44 6] S_MIN_I32[6 6 18] S_MIN_U32[7 7 19] S_MAX_I32[8 8 20]
        S_MAX_U32[9 9 21] S_AND_B32[12 14 22] S_OR_B32[14 16 24] S_XOR_B32[16 18 26] S_NAND_B32[22 24 28]
        S_NOR_B32[24 26 30] S_XNOR_B32[26 28 32];
    Sop2, salu(B32, &[B32, B32]), [WRITES_SCC] =>
        S_SUB_U32[1] S_SUB_I32[3] S_LSHL_B32[28 30 8] S_LSHR_B32[30 32 10] S_ASHR_I32[32 34 12]
        S_LSHL1_ADD_U32[46 46 14] S_LSHL2_ADD_U32[47 47 15] S_LSHL3_ADD_U32[48 48 16] S_LSHL4_ADD_U32[49 49 17]
        S_AND_NOT1_B32[18 20 34] S_OR_NOT1_B32[20 22 36] S_BFE_U32[37 39 38] S_BFE_I32[38 40 39];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC WRITES_SCC COMMUTES] => S_ADDC_U32[4];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC WRITES_SCC] => S_SUBB_U32[5];
    Sop2, salu(B32, &[B32, B32]), [COMMUTES] => S_MUL_I32[36 38 44] S_MUL_HI_U32[44 53 45] S_MUL_HI_I32[45 54 46];
    Sop2, salu(B32, &[B32, B32]), [] =>
        S_BFM_B32[34 36 42] S_PACK_LL_B32_B16[50] S_PACK_LH_B32_B16[51] S_PACK_HH_B32_B16[52]
        S_PACK_HL_B32_B16[_ _ 53];
    Sop2, salu(B32, &[B32, B32]), [READS_SCC] => S_CSELECT_B32[10 10 48];
    Sop2, salu(B64, &[B64, B64]), [WRITES_SCC COMMUTES] =>
        S_AND_B64[13 15 23] S_OR_B64[15 17 25] S_XOR_B64[17 19 27] S_NAND_B64[23 25 29] S_NOR_B64[25 27 31]
        S_XNOR_B64[27 29 33];
    Sop2, salu(B64, &[B64, B64]), [WRITES_SCC] => S_AND_NOT1_B64[19 21 35] S_OR_NOT1_B64[21 23 37];
    Sop2, salu(B64, &[B64, B64]), [READS_SCC] => S_CSELECT_B64[11 11 49];
    Sop2, salu(B64, &[B64, B32]), [WRITES_SCC] => S_LSHL_B64[29 31 9] S_LSHR_B64[31 33 11] S_BFE_U64[39 41 40];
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
    Sop2, salu(F32, &[F32]).with(Slot::Literal, F32, K).with(Slot::Src1, F32, SCALAR), [] => S_FMAMK_F32[_ _ 70];
    Sop1, salu(F32, &[F32]), [] => S_CEIL_F32[_ _ 96] S_FLOOR_F32[_ _ 97] S_TRUNC_F32[_ _ 98] S_RNDNE_F32[_ _ 99];
    Sop1, salu(F32, &[B32]), [] => S_CVT_F32_I32[_ _ 100] S_CVT_F32_U32[_ _ 101] S_CVT_HI_F32_F16[_ _ 106];
    Sop1, salu(B32, &[F32]), [] => S_CVT_I32_F32[_ _ 102] S_CVT_U32_F32[_ _ 103];
    Sop1, salu(F16, &[F32]), [] => S_CVT_F16_F32[_ _ 104];
    Sop1, salu(F32, &[F16]), [] => S_CVT_F32_F16[_ _ 105];
    Sop2, salu(V2F16, &[F32, F32]), [] => S_CVT_PK_RTZ_F16_F32[_ _ 72];
    Sop2, salu(F16, &[F16, F16]), [COMMUTES] =>
        S_ADD_F16[_ _ 73] S_MUL_F16[_ _ 77] S_MIN_F16[_ _ 75] S_MAX_F16[_ _ 76] S_MINIMUM_F16[_ _ _ 81]
        S_MAXIMUM_F16[_ _ _ 82];
    Sop2, salu(F16, &[F16, F16]), [] => S_SUB_F16[_ _ 74];
    Sop2, salu(F16, &[F16, F16]).tied(), [COMMUTES] => S_FMAC_F16[_ _ 78];
    Sop1, salu(F16, &[F16]), [] =>
        S_CEIL_F16[_ _ 107] S_FLOOR_F16[_ _ 108] S_TRUNC_F16[_ _ 109] S_RNDNE_F16[_ _ 110];
    Vop3, NOTHING.def(F32, S).src(F32, SCALAR), [CLAMP OMOD TRANSCENDENTAL] =>
        V_S_EXP_F32[_ _ _ 640] V_S_LOG_F32[_ _ _ 642] V_S_RCP_F32[_ _ _ 644] V_S_RSQ_F32[_ _ _ 646]
        V_S_SQRT_F32[_ _ _ 648];
    Vop3, NOTHING.def(F16, S).src(F16, SCALAR), [CLAMP OMOD TRANSCENDENTAL] =>
        V_S_EXP_F16[_ _ _ 641] V_S_LOG_F16[_ _ _ 643] V_S_RCP_F16[_ _ _ 645] V_S_RSQ_F16[_ _ _ 647]
        V_S_SQRT_F16[_ _ _ 649];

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
        S_CMP_LT_F32[_ _ 65] S_CMP_EQ_F32[_ _ 66] S_CMP_LE_F32[_ _ 67] S_CMP_GT_F32[_ _ 68] S_CMP_LG_F32[_ _ 69]
        S_CMP_GE_F32[_ _ 70] S_CMP_O_F32[_ _ 71] S_CMP_U_F32[_ _ 72] S_CMP_NGE_F32[_ _ 73] S_CMP_NLG_F32[_ _ 74]
        S_CMP_NGT_F32[_ _ 75] S_CMP_NLE_F32[_ _ 76] S_CMP_NEQ_F32[_ _ 77] S_CMP_NLT_F32[_ _ 78];
    Sopc, NOTHING.srcs_from(&[F16, F16], SCALAR), [WRITES_SCC COMMUTES] =>
        S_CMP_LT_F16[_ _ 81] S_CMP_EQ_F16[_ _ 82] S_CMP_LE_F16[_ _ 83] S_CMP_GT_F16[_ _ 84] S_CMP_LG_F16[_ _ 85]
        S_CMP_GE_F16[_ _ 86] S_CMP_O_F16[_ _ 87] S_CMP_U_F16[_ _ 88] S_CMP_NGE_F16[_ _ 89] S_CMP_NLG_F16[_ _ 90]
        S_CMP_NGT_F16[_ _ 91] S_CMP_NLE_F16[_ _ 92] S_CMP_NEQ_F16[_ _ 93] S_CMP_NLT_F16[_ _ 94];

    // Moves whose register is M0 places further on than the operand says.
    Sop1, salu(B32, &[]).src(B32, S), [INDEXED READS_M0 SIDE_EFFECTS] => S_MOVRELS_B32[42 46 64];
    Sop1, salu(B32, &[B32]), [INDEXED READS_M0 SIDE_EFFECTS] => S_MOVRELD_B32[44 48 66];
    Sop1, salu(B64, &[]).src(B64, S), [INDEXED READS_M0 SIDE_EFFECTS] => S_MOVRELS_B64[43 47 65];
    Sop1, salu(B64, &[B64]), [INDEXED READS_M0 SIDE_EFFECTS] => S_MOVRELD_B64[45 49 67];
    Vop1, valu(B32, &[B32]), [INDEXED READS_M0 SIDE_EFFECTS] => V_MOVRELD_B32[_ 66];
    Vop1, valu(B32, &[]).src(B32, V), [INDEXED READS_M0 SIDE_EFFECTS] => V_MOVRELS_B32[_ 67] V_MOVRELSD_B32[_ 68];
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
        S_WAIT_IDLE[_ 34 10] S_CODE_END[_ 31] S_ICACHE_INV[19 19 60] S_BARRIER[10 10 61 _] S_WAKEUP[3 3 52];
    Sopp, NOTHING.imm(Imm16), [SIDE_EFFECTS] =>
        S_NOP[0] S_SETHALT[13 13 2] S_SLEEP[14 14 3] S_SET_INST_PREFETCH_DISTANCE[_ 32 4 _] S_CLAUSE[_ 33 5]
        S_DELAY_ALU[_ _ 7] S_WAITCNT_DEPCTR[_ 35 8] S_WAITCNT[12 12 9] S_TRAP[18 18 16] S_ROUND_MODE[_ 36 17]
        S_DENORM_MODE[_ 37 18] S_SETPRIO[15 15 53] S_SENDMSG[16 16 54] S_SENDMSGHALT[17 17 55]
        S_INCPERFLEVEL[20 20 56] S_DECPERFLEVEL[21 21 57] S_TTRACEDATA_IMM[_ 40 59] S_WAIT_EVENT[_ _ 11];
    Sopp, NOTHING, [SIDE_EFFECTS READS_M0] => S_TTRACEDATA[22 22 58];
    Sop1, NOTHING.src(B32, SCALAR), [SIDE_EFFECTS] => S_SLEEP_VAR[_ _ _ 88];
    Sopk, NOTHING.src(B32, Banks::NULL).imm(Imm16), [SIDE_EFFECTS] =>
        S_WAITCNT_VSCNT[_ 23 24 _] S_WAITCNT_VMCNT[_ 24 25 _] S_WAITCNT_EXPCNT[_ 25 26 _]
        S_WAITCNT_LGKMCNT[_ 26 27 _];
    Sopp, NOTHING.imm(Imm16), [SIDE_EFFECTS] =>
        S_WAIT_LOADCNT[_ _ _ 64] S_WAIT_STORECNT[_ _ _ 65] S_WAIT_SAMPLECNT[_ _ _ 66] S_WAIT_BVHCNT[_ _ _ 67]
        S_WAIT_EXPCNT[_ _ _ 68] S_WAIT_DSCNT[_ _ _ 70] S_WAIT_KMCNT[_ _ _ 71] S_WAIT_LOADCNT_DSCNT[_ _ _ 72]
        S_WAIT_STORECNT_DSCNT[_ _ _ 73] S_BARRIER_WAIT[_ _ _ 20];
    Sop1, NOTHING.src(B32, BARRIER), [SIDE_EFFECTS] =>
        S_BARRIER_SIGNAL[_ _ _ 78] S_BARRIER_INIT[_ _ _ 81] S_BARRIER_JOIN[_ _ _ 82];
    Sop1, NOTHING.src(B32, BARRIER), [SIDE_EFFECTS READS_SCC WRITES_SCC] => S_BARRIER_SIGNAL_ISFIRST[_ _ _ 79];
    Sop1, NOTHING.def(B32, S).src(B32, BARRIER), [SIDE_EFFECTS] => S_GET_BARRIER_STATE[_ _ _ 80];
    Sopp, NOTHING, [SIDE_EFFECTS WRITES_SCC] => S_BARRIER_LEAVE[_ _ _ 21];
    Sopk, salu(B32, &[]).imm(Imm16), [SIDE_EFFECTS] => S_GETREG_B32[17 18 17];
    Sopk, NOTHING.imm(Imm16).with(Slot::Src0, B32, SREG), [SIDE_EFFECTS] => S_SETREG_B32[18 19 18];
    Sopk, NOTHING.imm(Imm16).with(Slot::Literal, B32, K), [SIDE_EFFECTS] => S_SETREG_IMM32_B32[20 21 19];
    Vop1, NOTHING, [SIDE_EFFECTS] => V_NOP[0];

    // Notes about loads to LDS, for the pass that places waits. No chip has them.
    Sopp, NOTHING, [SIDE_EFFECTS] => S_NOTE_LDS_LOAD[_] S_ASYNC_MARK[_];
    Sopp, NOTHING.imm(Imm16), [SIDE_EFFECTS] => S_WAIT_ASYNC_MARK[_];
} } }
pub(super) use rows;

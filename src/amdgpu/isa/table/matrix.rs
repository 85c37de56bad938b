//! Matrix products.

macro_rules! rows { ($($earlier:tt)*) => { memory::rows! { $($earlier)*
    // MFMA, from CDNA 1 on.
    Vop3p, mfma(Single, 32, 1, Single).blocks(2).operands(), [] => V_MFMA_F32_32X32X1_2B_F32[64 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 16, 1, Single).blocks(4).operands(), [] => V_MFMA_F32_16X16X1_4B_F32[65 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 4, 1, Single).blocks(16).operands(), [] => V_MFMA_F32_4X4X1_16B_F32[66 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 32, 2, Single).operands(), [] => V_MFMA_F32_32X32X2_F32[68 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 16, 4, Single).operands(), [] => V_MFMA_F32_16X16X4_F32[69 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 32, 4, Half).blocks(2).operands(), [] => V_MFMA_F32_32X32X4_2B_F16[72 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 16, 4, Half).blocks(4).operands(), [] => V_MFMA_F32_16X16X4_4B_F16[73 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 4, 4, Half).blocks(16).operands(), [] => V_MFMA_F32_4X4X4_16B_F16[74 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 32, 8, Half).operands(), [] => V_MFMA_F32_32X32X8_F16[76 _]{MATRIX_CORES};
    Vop3p, mfma(Single, 16, 16, Half).operands(), [] => V_MFMA_F32_16X16X16_F16[77 _]{MATRIX_CORES};
    Vop3p, mfma(I32, 32, 4, I8).blocks(2).operands(), [] => V_MFMA_I32_32X32X4_2B_I8[80 _]{MATRIX_CORES};
    Vop3p, mfma(I32, 16, 4, I8).blocks(4).operands(), [] => V_MFMA_I32_16X16X4_4B_I8[81 _]{MATRIX_CORES};
    Vop3p, mfma(I32, 4, 4, I8).blocks(16).operands(), [] => V_MFMA_I32_4X4X4_16B_I8[82 _]{MATRIX_CORES};
    Vop3p, mfma(I32, 32, 8, I8).operands(), [] => V_MFMA_I32_32X32X8_I8[84 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(I32, 16, 16, I8).operands(), [] => V_MFMA_I32_16X16X16_I8[85 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(Single, 32, 2, BFloat).blocks(2).operands(), [] =>
        V_MFMA_F32_32X32X2_2B_BF16[104 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(Single, 16, 2, BFloat).blocks(4).operands(), [] =>
        V_MFMA_F32_16X16X2_4B_BF16[105 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(Single, 4, 2, BFloat).blocks(16).operands(), [] =>
        V_MFMA_F32_4X4X2_16B_BF16[107 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(Single, 32, 4, BFloat).operands(), [] => V_MFMA_F32_32X32X4_BF16[108 _]{MATRIX_CORES !CDNA3};
    Vop3p, mfma(Single, 16, 8, BFloat).operands(), [] => V_MFMA_F32_16X16X8_BF16[109 _]{MATRIX_CORES !CDNA3};

    // From CDNA 2 on.
    Vop3p, mfma(Single, 32, 4, BFloat).blocks(2).operands(), [] =>
        V_MFMA_F32_32X32X4_2B_BF16_1K[99 _]{CDNA2 !CDNA3};
    Vop3p, mfma(Single, 16, 4, BFloat).blocks(4).operands(), [] =>
        V_MFMA_F32_16X16X4_4B_BF16_1K[100 _]{CDNA2 !CDNA3};
    Vop3p, mfma(Single, 4, 4, BFloat).blocks(16).operands(), [] =>
        V_MFMA_F32_4X4X4_16B_BF16_1K[101 _]{CDNA2 !CDNA3};
    Vop3p, mfma(Single, 32, 8, BFloat).operands(), [] => V_MFMA_F32_32X32X8_BF16_1K[102 _]{CDNA2 !CDNA3};
    Vop3p, mfma(Single, 16, 16, BFloat).operands(), [] => V_MFMA_F32_16X16X16_BF16_1K[103 _]{CDNA2 !CDNA3};
    Vop3p, mfma(Double, 16, 4, Double).operands(), [] => V_MFMA_F64_16X16X4_F64[110 _]{CDNA2};
    Vop3p, mfma(Double, 4, 4, Double).blocks(4).operands(), [] => V_MFMA_F64_4X4X4_4B_F64[111 _]{CDNA2};

    // From CDNA 3 on.
    Vop3p, mfma(Single, 16, 8, Xf32).operands(), [] => V_MFMA_F32_16X16X8_XF32[62 _]{XF32};
    Vop3p, mfma(Single, 32, 4, Xf32).operands(), [] => V_MFMA_F32_32X32X4_XF32[63 _]{XF32};
    Vop3p, mfma(I32, 32, 16, I8).operands(), [] => V_MFMA_I32_32X32X16_I8[86 _]{CDNA3};
    Vop3p, mfma(I32, 16, 32, I8).operands(), [] => V_MFMA_I32_16X16X32_I8[87 _]{CDNA3};
    Vop3p, mfma(Single, 32, 4, BFloat).blocks(2).operands(), [] => V_MFMA_F32_32X32X4_2B_BF16[93 _]{CDNA3};
    Vop3p, mfma(Single, 16, 4, BFloat).blocks(4).operands(), [] => V_MFMA_F32_16X16X4_4B_BF16[94 _]{CDNA3};
    Vop3p, mfma(Single, 4, 4, BFloat).blocks(16).operands(), [] => V_MFMA_F32_4X4X4_16B_BF16[95 _]{CDNA3};
    Vop3p, mfma(Single, 32, 8, BFloat).operands(), [] => V_MFMA_F32_32X32X8_BF16[96 _]{CDNA3};
    Vop3p, mfma(Single, 16, 16, BFloat).operands(), [] => V_MFMA_F32_16X16X16_BF16[97 _]{CDNA3};
    Vop3p, mfma(Single, 16, 32, Bf8).operands(), [] => V_MFMA_F32_16X16X32_BF8_BF8[112 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 32, Bf8).by(Fp8).operands(), [] => V_MFMA_F32_16X16X32_BF8_FP8[113 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 32, Fp8).by(Bf8).operands(), [] => V_MFMA_F32_16X16X32_FP8_BF8[114 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 32, Fp8).operands(), [] => V_MFMA_F32_16X16X32_FP8_FP8[115 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 16, Bf8).operands(), [] => V_MFMA_F32_32X32X16_BF8_BF8[116 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 16, Bf8).by(Fp8).operands(), [] => V_MFMA_F32_32X32X16_BF8_FP8[117 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 16, Fp8).by(Bf8).operands(), [] => V_MFMA_F32_32X32X16_FP8_BF8[118 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 16, Fp8).operands(), [] => V_MFMA_F32_32X32X16_FP8_FP8[119 _]{BYTE_FLOATS};

    // From CDNA 4 on. A number from 256 up has the scales in a prefix.
    Vop3p, mfma(Single, 16, 128, Chosen).operands(), [] => V_MFMA_F32_16X16X128_F8F6F4[45 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Chosen).operands(), [] => V_MFMA_F32_32X32X64_F8F6F4[46 _]{CDNA4};
    Vop3p, mfma(Single, 16, 32, BFloat).operands(), [] => V_MFMA_F32_16X16X32_BF16[53 _]{CDNA4};
    Vop3p, mfma(I32, 16, 64, I8).operands(), [] => V_MFMA_I32_16X16X64_I8[54 _]{CDNA4};
    Vop3p, mfma(Single, 32, 16, BFloat).operands(), [] => V_MFMA_F32_32X32X16_BF16[55 _]{CDNA4};
    Vop3p, mfma(I32, 32, 32, I8).operands(), [] => V_MFMA_I32_32X32X32_I8[56 _]{CDNA4};
    Vop3p, mfma(Single, 16, 32, Half).operands(), [] => V_MFMA_F32_16X16X32_F16[84 _]{CDNA4};
    Vop3p, mfma(Single, 32, 16, Half).operands(), [] => V_MFMA_F32_32X32X16_F16[85 _]{CDNA4};
    Vop3p, mfma(Single, 16, 128, Chosen).scaled().operands(), [] => V_MFMA_SCALE_F32_16X16X128_F8F6F4[301 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Chosen).scaled().operands(), [] => V_MFMA_SCALE_F32_32X32X64_F8F6F4[302 _]{CDNA4};

    // Sparse MFMA.
    Vop3p, mfma(Single, 16, 32, Half).sparse().operands(), [] => V_SMFMAC_F32_16X16X32_F16[98 _]{CDNA3};
    Vop3p, mfma(Single, 32, 16, Half).sparse().operands(), [] => V_SMFMAC_F32_32X32X16_F16[100 _]{CDNA3};
    Vop3p, mfma(Single, 16, 32, BFloat).sparse().operands(), [] => V_SMFMAC_F32_16X16X32_BF16[102 _]{CDNA3};
    Vop3p, mfma(Single, 32, 16, BFloat).sparse().operands(), [] => V_SMFMAC_F32_32X32X16_BF16[104 _]{CDNA3};
    Vop3p, mfma(I32, 16, 64, I8).sparse().operands(), [] => V_SMFMAC_I32_16X16X64_I8[106 _]{CDNA3};
    Vop3p, mfma(I32, 32, 32, I8).sparse().operands(), [] => V_SMFMAC_I32_32X32X32_I8[108 _]{CDNA3};
    Vop3p, mfma(Single, 16, 64, Bf8).sparse().operands(), [] => V_SMFMAC_F32_16X16X64_BF8_BF8[120 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 64, Bf8).by(Fp8).sparse().operands(), [] =>
        V_SMFMAC_F32_16X16X64_BF8_FP8[121 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 64, Fp8).by(Bf8).sparse().operands(), [] =>
        V_SMFMAC_F32_16X16X64_FP8_BF8[122 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 64, Fp8).sparse().operands(), [] => V_SMFMAC_F32_16X16X64_FP8_FP8[123 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 32, Bf8).sparse().operands(), [] => V_SMFMAC_F32_32X32X32_BF8_BF8[124 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 32, Bf8).by(Fp8).sparse().operands(), [] =>
        V_SMFMAC_F32_32X32X32_BF8_FP8[125 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 32, Fp8).by(Bf8).sparse().operands(), [] =>
        V_SMFMAC_F32_32X32X32_FP8_BF8[126 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 32, 32, Fp8).sparse().operands(), [] => V_SMFMAC_F32_32X32X32_FP8_FP8[127 _]{BYTE_FLOATS};
    Vop3p, mfma(Single, 16, 64, BFloat).sparse().operands(), [] => V_SMFMAC_F32_16X16X64_BF16[57 _]{CDNA4};
    Vop3p, mfma(I32, 16, 128, I8).sparse().operands(), [] => V_SMFMAC_I32_16X16X128_I8[58 _]{CDNA4};
    Vop3p, mfma(Single, 16, 128, Bf8).sparse().operands(), [] => V_SMFMAC_F32_16X16X128_BF8_BF8[59 _]{CDNA4};
    Vop3p, mfma(Single, 16, 128, Bf8).by(Fp8).sparse().operands(), [] =>
        V_SMFMAC_F32_16X16X128_BF8_FP8[60 _]{CDNA4};
    Vop3p, mfma(Single, 16, 128, Fp8).by(Bf8).sparse().operands(), [] =>
        V_SMFMAC_F32_16X16X128_FP8_BF8[61 _]{CDNA4};
    Vop3p, mfma(Single, 16, 128, Fp8).sparse().operands(), [] => V_SMFMAC_F32_16X16X128_FP8_FP8[67 _]{CDNA4};
    Vop3p, mfma(Single, 32, 32, BFloat).sparse().operands(), [] => V_SMFMAC_F32_32X32X32_BF16[70 _]{CDNA4};
    Vop3p, mfma(I32, 32, 64, I8).sparse().operands(), [] => V_SMFMAC_I32_32X32X64_I8[71 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Bf8).sparse().operands(), [] => V_SMFMAC_F32_32X32X64_BF8_BF8[75 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Bf8).by(Fp8).sparse().operands(), [] => V_SMFMAC_F32_32X32X64_BF8_FP8[78 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Fp8).by(Bf8).sparse().operands(), [] => V_SMFMAC_F32_32X32X64_FP8_BF8[79 _]{CDNA4};
    Vop3p, mfma(Single, 32, 64, Fp8).sparse().operands(), [] => V_SMFMAC_F32_32X32X64_FP8_FP8[83 _]{CDNA4};
    Vop3p, mfma(Single, 16, 64, Half).sparse().operands(), [] => V_SMFMAC_F32_16X16X64_F16[90 _]{CDNA4};
    Vop3p, mfma(Single, 32, 32, Half).sparse().operands(), [] => V_SMFMAC_F32_32X32X32_F16[91 _]{CDNA4};

    // WMMA of gfx11.
    Vop3p, wmma_rdna3(Single, Half).operands(), [] => V_WMMA_F32_16X16X16_F16[_ _ 64 _];
    Vop3p, wmma_rdna3(Single, BFloat).operands(), [] => V_WMMA_F32_16X16X16_BF16[_ _ 65 _];
    Vop3p, wmma_rdna3(Half, Half).operands(), [] => V_WMMA_F16_16X16X16_F16[_ _ 66 _];
    Vop3p, wmma_rdna3(BFloat, BFloat).operands(), [] => V_WMMA_BF16_16X16X16_BF16[_ _ 67 _];
    Vop3p, wmma_rdna3(I32, Iu8).operands(), [CLAMP SIGN_MODIFIERS] => V_WMMA_I32_16X16X16_IU8[_ _ 68 _];
    Vop3p, wmma_rdna3(I32, Iu4).operands(), [CLAMP SIGN_MODIFIERS] => V_WMMA_I32_16X16X16_IU4[_ _ 69 _];

    // WMMA of gfx12, dense and sparse.
    Vop3p, wmma(Single, 16, Half).operands(), [] => V_WMMA_F32_16X16X16_F16_GFX12[_ _ _ 64];
    Vop3p, wmma(Single, 16, BFloat).operands(), [] => V_WMMA_F32_16X16X16_BF16_GFX12[_ _ _ 65];
    Vop3p, wmma(Half, 16, Half).operands(), [] => V_WMMA_F16_16X16X16_F16_GFX12[_ _ _ 66];
    Vop3p, wmma(BFloat, 16, BFloat).operands(), [] => V_WMMA_BF16_16X16X16_BF16_GFX12[_ _ _ 67];
    Vop3p, wmma(I32, 16, Iu8).operands(), [CLAMP SIGN_MODIFIERS] => V_WMMA_I32_16X16X16_IU8_GFX12[_ _ _ 68];
    Vop3p, wmma(I32, 16, Iu4).operands(), [CLAMP SIGN_MODIFIERS] => V_WMMA_I32_16X16X16_IU4_GFX12[_ _ _ 69];
    Vop3p, wmma(Single, 16, Fp8).operands(), [] => V_WMMA_F32_16X16X16_FP8_FP8[_ _ _ 70];
    Vop3p, wmma(Single, 16, Fp8).by(Bf8).operands(), [] => V_WMMA_F32_16X16X16_FP8_BF8[_ _ _ 71];
    Vop3p, wmma(Single, 16, Bf8).by(Fp8).operands(), [] => V_WMMA_F32_16X16X16_BF8_FP8[_ _ _ 72];
    Vop3p, wmma(Single, 16, Bf8).operands(), [] => V_WMMA_F32_16X16X16_BF8_BF8[_ _ _ 73];
    Vop3p, wmma(I32, 32, Iu4).operands(), [CLAMP SIGN_MODIFIERS] => V_WMMA_I32_16X16X32_IU4[_ _ _ 74];
    Vop3p, wmma(Single, 32, Half).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_F16[_ _ _ 80];
    Vop3p, wmma(Single, 32, BFloat).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_BF16[_ _ _ 81];
    Vop3p, wmma(Half, 32, Half).sparse().operands(), [] => V_SWMMAC_F16_16X16X32_F16[_ _ _ 82];
    Vop3p, wmma(BFloat, 32, BFloat).sparse().operands(), [] => V_SWMMAC_BF16_16X16X32_BF16[_ _ _ 83];
    Vop3p, wmma(I32, 32, Iu8).sparse().operands(), [CLAMP SIGN_MODIFIERS] => V_SWMMAC_I32_16X16X32_IU8[_ _ _ 84];
    Vop3p, wmma(I32, 32, Iu4).sparse().operands(), [CLAMP SIGN_MODIFIERS] => V_SWMMAC_I32_16X16X32_IU4[_ _ _ 85];
    Vop3p, wmma(I32, 64, Iu4).sparse().operands(), [CLAMP SIGN_MODIFIERS] => V_SWMMAC_I32_16X16X64_IU4[_ _ _ 86];
    Vop3p, wmma(Single, 32, Fp8).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_FP8_FP8[_ _ _ 87];
    Vop3p, wmma(Single, 32, Fp8).by(Bf8).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_FP8_BF8[_ _ _ 88];
    Vop3p, wmma(Single, 32, Bf8).by(Fp8).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_BF8_FP8[_ _ _ 89];
    Vop3p, wmma(Single, 32, Bf8).sparse().operands(), [] => V_SWMMAC_F32_16X16X32_BF8_BF8[_ _ _ 90];
} } }
pub(super) use rows;

//! Dot products and matrix products.

macro_rules! rows { ($expand:ident $($earlier:tt)*) => { $crate::mir::intrinsic::table::memory::rows! { $expand $($earlier)*
    // Dot products.
    [V2F16, V2F16, F32, FLAG] -> [F32], PURE { "amdgcn.fdot2" => Product(Clamp, &[V_DOT2_F32_F16]) }
    [V2BF16, V2BF16, F32, FLAG] -> [F32], PURE {
        "amdgcn.fdot2.f32.bf16" => Product(Clamp, &[V_DOT2_F32_BF16]),
    }
    [V2I16, V2I16, I32, FLAG] -> [I32], PURE {
        "amdgcn.udot2" => Product(Clamp, &[V_DOT2_U32_U16]),
        "amdgcn.sdot2" => Product(Clamp, &[V_DOT2_I32_I16]),
    }
    [I32, I32, I32, FLAG] -> [I32], PURE {
        "amdgcn.udot4" => Product(Clamp, &[V_DOT4_U32_U8]),
        "amdgcn.udot8" => Product(Clamp, &[V_DOT8_U32_U4]),
        "amdgcn.sdot4" => Product(SignedClamp, &[V_DOT4_I32_I8, V_DOT4_I32_IU8]),
        "amdgcn.sdot8" => Product(SignedClamp, &[V_DOT8_I32_I4, V_DOT8_I32_IU4]),
    }
    [FLAG, I32, FLAG, I32, I32, FLAG] -> [I32], PURE {
        "amdgcn.sudot4" => Product(Signs, &[V_DOT4_I32_IU8]),
        "amdgcn.sudot8" => Product(Signs, &[V_DOT8_I32_IU4]),
    }
    [I32, I32, F32] -> [F32], PURE {
        "amdgcn.dot4.f32.fp8.fp8" => Product(Plain, &[V_DOT4_F32_FP8_FP8]),
        "amdgcn.dot4.f32.fp8.bf8" => Product(Plain, &[V_DOT4_F32_FP8_BF8]),
        "amdgcn.dot4.f32.bf8.fp8" => Product(Plain, &[V_DOT4_F32_BF8_FP8]),
        "amdgcn.dot4.f32.bf8.bf8" => Product(Plain, &[V_DOT4_F32_BF8_BF8]),
    }
    [V2F16, V2F16, F16] -> [F16], PURE { "amdgcn.fdot2.f16.f16" => Product(Plain, &[V_DOT2_F16_F16]) }
    [V2BF16, V2BF16, BF16] -> [BF16], PURE { "amdgcn.fdot2.bf16.bf16" => Product(Plain, &[V_DOT2_BF16_BF16]) }
    [V2BF16, V2BF16, F32, FLAG] -> [F32], PURE { "amdgcn.fdot2c.f32.bf16" => Product(Clamp, &[V_DOT2_F32_BF16]) }

    // WMMA, dense and sparse.
    [FLOAT, U, T] -> [FLOAT], EXCHANGES {
        "amdgcn.wmma.f32.16x16x16.f16" =>
            Product(Plain, &[V_WMMA_F32_16X16X16_F16, V_WMMA_F32_16X16X16_F16_GFX12]),
    }
    [INT, U, T] -> [FLOAT], EXCHANGES {
        "amdgcn.wmma.f32.16x16x16.bf16" =>
            Product(Plain, &[V_WMMA_F32_16X16X16_BF16, V_WMMA_F32_16X16X16_BF16_GFX12]),
    }
    [FLOAT, U, T, FLAG] -> [FLOAT], EXCHANGES {
        "amdgcn.wmma.f16.16x16x16.f16" =>
            Product(Half, &[V_WMMA_F16_16X16X16_F16, V_WMMA_F16_16X16X16_F16_GFX12]),
        "amdgcn.wmma.f16.16x16x16.f16.tied" => Product(TiedHalf, &[V_WMMA_F16_16X16X16_F16]),
    }
    [INT, U, T, FLAG] -> [INT], EXCHANGES {
        "amdgcn.wmma.bf16.16x16x16.bf16" =>
            Product(Half, &[V_WMMA_BF16_16X16X16_BF16, V_WMMA_BF16_16X16X16_BF16_GFX12]),
        "amdgcn.wmma.bf16.16x16x16.bf16.tied" => Product(TiedHalf, &[V_WMMA_BF16_16X16X16_BF16]),
    }
    [FLAG, INT, FLAG, U, T, FLAG] -> [INT], EXCHANGES {
        "amdgcn.wmma.i32.16x16x16.iu8" =>
            Product(Signs, &[V_WMMA_I32_16X16X16_IU8, V_WMMA_I32_16X16X16_IU8_GFX12]),
        "amdgcn.wmma.i32.16x16x16.iu4" => Product(Signs, &[V_WMMA_I32_16X16X16_IU4, V_WMMA_I32_16X16X16_IU4_GFX12]),
        "amdgcn.wmma.i32.16x16x32.iu4" => Product(Signs, &[V_WMMA_I32_16X16X32_IU4]),
    }
    [INT, U, T] -> [FLOAT], EXCHANGES {
        "amdgcn.wmma.f32.16x16x16.fp8.fp8" => Product(Plain, &[V_WMMA_F32_16X16X16_FP8_FP8]),
        "amdgcn.wmma.f32.16x16x16.fp8.bf8" => Product(Plain, &[V_WMMA_F32_16X16X16_FP8_BF8]),
        "amdgcn.wmma.f32.16x16x16.bf8.fp8" => Product(Plain, &[V_WMMA_F32_16X16X16_BF8_FP8]),
        "amdgcn.wmma.f32.16x16x16.bf8.bf8" => Product(Plain, &[V_WMMA_F32_16X16X16_BF8_BF8]),
    }
    [FLOAT, FLOAT, T, INT] -> [FLOAT], EXCHANGES {
        "amdgcn.swmmac.f32.16x16x32.f16" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_F16]),
        "amdgcn.swmmac.f16.16x16x32.f16" => Product(Sparse, &[V_SWMMAC_F16_16X16X32_F16]),
    }
    [INT, INT, T, INT] -> [FLOAT], EXCHANGES {
        "amdgcn.swmmac.f32.16x16x32.bf16" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_BF16]),
        "amdgcn.swmmac.f32.16x16x32.fp8.fp8" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_FP8_FP8]),
        "amdgcn.swmmac.f32.16x16x32.fp8.bf8" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_FP8_BF8]),
        "amdgcn.swmmac.f32.16x16x32.bf8.fp8" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_BF8_FP8]),
        "amdgcn.swmmac.f32.16x16x32.bf8.bf8" => Product(Sparse, &[V_SWMMAC_F32_16X16X32_BF8_BF8]),
    }
    [INT, INT, T, INT] -> [INT], EXCHANGES {
        "amdgcn.swmmac.bf16.16x16x32.bf16" => Product(Sparse, &[V_SWMMAC_BF16_16X16X32_BF16]),
    }
    [FLAG, INT, FLAG, INT, T, INT, FLAG] -> [INT], EXCHANGES {
        "amdgcn.swmmac.i32.16x16x32.iu8" => Product(Signs, &[V_SWMMAC_I32_16X16X32_IU8]),
        "amdgcn.swmmac.i32.16x16x32.iu4" => Product(Signs, &[V_SWMMAC_I32_16X16X32_IU4]),
        "amdgcn.swmmac.i32.16x16x64.iu4" => Product(Signs, &[V_SWMMAC_I32_16X16X64_IU4]),
    }

    // MFMA.
    [V4I16, V4I16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x16bf16.1k" =>
            Product(Broadcasts, &[V_MFMA_F32_16X16X16_BF16_1K, V_MFMA_F32_16X16X16_BF16]),
        "amdgcn.mfma.f32.4x4x4bf16.1k" =>
            Product(Broadcasts, &[V_MFMA_F32_4X4X4_16B_BF16_1K, V_MFMA_F32_4X4X4_16B_BF16]),
    }
    [V4F16, V4F16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x16f16" => Product(Broadcasts, &[V_MFMA_F32_16X16X16_F16]),
        "amdgcn.mfma.f32.4x4x4f16" => Product(Broadcasts, &[V_MFMA_F32_4X4X4_16B_F16]),
    }
    [F32, F32, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x1f32" => Product(Broadcasts, &[V_MFMA_F32_16X16X1_4B_F32]),
        "amdgcn.mfma.f32.32x32x2f32" => Product(Broadcasts, &[V_MFMA_F32_32X32X2_F32]),
    }
    [V8BF16, V8BF16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x32.bf16" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_BF16]),
    }
    [I64, I64, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x32.bf8.bf8" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_BF8_BF8]),
        "amdgcn.mfma.f32.16x16x32.bf8.fp8" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_BF8_FP8]),
        "amdgcn.mfma.f32.16x16x32.fp8.bf8" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_FP8_BF8]),
        "amdgcn.mfma.f32.16x16x32.fp8.fp8" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_FP8_FP8]),
    }
    [V8F16, V8F16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x32.f16" => Product(Broadcasts, &[V_MFMA_F32_16X16X32_F16]),
    }
    [V4I16, V4I16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x4bf16.1k" =>
            Product(Broadcasts, &[V_MFMA_F32_16X16X4_4B_BF16_1K, V_MFMA_F32_16X16X4_4B_BF16]),
        "amdgcn.mfma.f32.32x32x8bf16.1k" =>
            Product(Broadcasts, &[V_MFMA_F32_32X32X8_BF16_1K, V_MFMA_F32_32X32X8_BF16]),
    }
    [V4F16, V4F16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x4f16" => Product(Broadcasts, &[V_MFMA_F32_16X16X4_4B_F16]),
        "amdgcn.mfma.f32.32x32x8f16" => Product(Broadcasts, &[V_MFMA_F32_32X32X8_F16]),
    }
    [F32, F32, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x4f32" => Product(Broadcasts, &[V_MFMA_F32_16X16X4_F32]),
        "amdgcn.mfma.f32.4x4x1f32" => Product(Broadcasts, &[V_MFMA_F32_4X4X1_16B_F32]),
    }
    [V2F32, V2F32, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x8.xf32" => Product(Broadcasts, &[V_MFMA_F32_16X16X8_XF32]),
    }
    [V8BF16, V8BF16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x16.bf16" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_BF16]),
    }
    [I64, I64, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x16.bf8.bf8" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_BF8_BF8]),
        "amdgcn.mfma.f32.32x32x16.bf8.fp8" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_BF8_FP8]),
        "amdgcn.mfma.f32.32x32x16.fp8.bf8" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_FP8_BF8]),
        "amdgcn.mfma.f32.32x32x16.fp8.fp8" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_FP8_FP8]),
    }
    [V8F16, V8F16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x16.f16" => Product(Broadcasts, &[V_MFMA_F32_32X32X16_F16]),
    }
    [F32, F32, V32F32, IMM, IMM, IMM] -> [V32F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x1f32" => Product(Broadcasts, &[V_MFMA_F32_32X32X1_2B_F32]),
    }
    [V2F32, V2F32, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x4.xf32" => Product(Broadcasts, &[V_MFMA_F32_32X32X4_XF32]),
    }
    [V4I16, V4I16, V32F32, IMM, IMM, IMM] -> [V32F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x4bf16.1k" =>
            Product(Broadcasts, &[V_MFMA_F32_32X32X4_2B_BF16_1K, V_MFMA_F32_32X32X4_2B_BF16]),
    }
    [V4F16, V4F16, V32F32, IMM, IMM, IMM] -> [V32F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x4f16" => Product(Broadcasts, &[V_MFMA_F32_32X32X4_2B_F16]),
    }
    [F64, F64, V4F64, IMM, IMM, IMM] -> [V4F64], EXCHANGES {
        "amdgcn.mfma.f64.16x16x4f64" => Product(Broadcasts, &[V_MFMA_F64_16X16X4_F64]),
    }
    [F64, F64, F64, IMM, IMM, IMM] -> [F64], EXCHANGES {
        "amdgcn.mfma.f64.4x4x4f64" => Product(Broadcasts, &[V_MFMA_F64_4X4X4_4B_F64]),
    }
    [I64, I64, V4I32, IMM, IMM, IMM] -> [V4I32], EXCHANGES {
        "amdgcn.mfma.i32.16x16x32.i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X32_I8]),
    }
    [I32, I32, V16I32, IMM, IMM, IMM] -> [V16I32], EXCHANGES {
        "amdgcn.mfma.i32.16x16x4i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X4_4B_I8]),
        "amdgcn.mfma.i32.32x32x8i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X8_I8]),
    }
    [V4I32, V4I32, V4I32, IMM, IMM, IMM] -> [V4I32], EXCHANGES {
        "amdgcn.mfma.i32.16x16x64.i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X64_I8]),
    }
    [I64, I64, V16I32, IMM, IMM, IMM] -> [V16I32], EXCHANGES {
        "amdgcn.mfma.i32.32x32x16.i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X16_I8]),
    }
    [V4I32, V4I32, V16I32, IMM, IMM, IMM] -> [V16I32], EXCHANGES {
        "amdgcn.mfma.i32.32x32x32.i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X32_I8]),
    }
    [I32, I32, V32I32, IMM, IMM, IMM] -> [V32I32], EXCHANGES {
        "amdgcn.mfma.i32.32x32x4i8" => Product(Broadcasts, &[V_MFMA_I32_32X32X4_2B_I8]),
    }
    [I32, I32, V4I32, IMM, IMM, IMM] -> [V4I32], EXCHANGES {
        "amdgcn.mfma.i32.4x4x4i8" => Product(Broadcasts, &[V_MFMA_I32_4X4X4_16B_I8]),
        "amdgcn.mfma.i32.16x16x16i8" => Product(Broadcasts, &[V_MFMA_I32_16X16X16_I8]),
    }
    [V2I16, V2I16, V32F32, IMM, IMM, IMM] -> [V32F32], EXCHANGES {
        "amdgcn.mfma.f32.32x32x2bf16" => Product(Broadcasts, &[V_MFMA_F32_32X32X2_2B_BF16]),
    }
    [V2I16, V2I16, V16F32, IMM, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.f32.16x16x2bf16" => Product(Broadcasts, &[V_MFMA_F32_16X16X2_4B_BF16]),
        "amdgcn.mfma.f32.32x32x4bf16" => Product(Broadcasts, &[V_MFMA_F32_32X32X4_BF16]),
    }
    [V2I16, V2I16, V4F32, IMM, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.f32.4x4x2bf16" => Product(Broadcasts, &[V_MFMA_F32_4X4X2_16B_BF16]),
        "amdgcn.mfma.f32.16x16x8bf16" => Product(Broadcasts, &[V_MFMA_F32_16X16X8_BF16]),
    }
    [FACTOR, FACTOR, V4F32, IMM, IMM, IMM, I32, IMM, I32] -> [V4F32], EXCHANGES {
        "amdgcn.mfma.scale.f32.16x16x128.f8f6f4" =>
            Product(Scaled, &[V_MFMA_F32_16X16X128_F8F6F4, V_MFMA_SCALE_F32_16X16X128_F8F6F4]),
    }
    [FACTOR, FACTOR, V16F32, IMM, IMM, IMM, I32, IMM, I32] -> [V16F32], EXCHANGES {
        "amdgcn.mfma.scale.f32.32x32x64.f8f6f4" =>
            Product(Scaled, &[V_MFMA_F32_32X32X64_F8F6F4, V_MFMA_SCALE_F32_32X32X64_F8F6F4]),
    }

    // Sparse MFMA.
    [V4I32, V8I32, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x128.bf8.bf8" => Product(Sparse, &[V_SMFMAC_F32_16X16X128_BF8_BF8]),
        "amdgcn.smfmac.f32.16x16x128.bf8.fp8" => Product(Sparse, &[V_SMFMAC_F32_16X16X128_BF8_FP8]),
        "amdgcn.smfmac.f32.16x16x128.fp8.bf8" => Product(Sparse, &[V_SMFMAC_F32_16X16X128_FP8_BF8]),
        "amdgcn.smfmac.f32.16x16x128.fp8.fp8" => Product(Sparse, &[V_SMFMAC_F32_16X16X128_FP8_FP8]),
    }
    [V4I16, V8I16, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x32.bf16" => Product(Sparse, &[V_SMFMAC_F32_16X16X32_BF16]),
    }
    [V4F16, V8F16, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x32.f16" => Product(Sparse, &[V_SMFMAC_F32_16X16X32_F16]),
    }
    [V8BF16, V16BF16, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x64.bf16" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_BF16]),
    }
    [V2I32, V4I32, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x64.bf8.bf8" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_BF8_BF8]),
        "amdgcn.smfmac.f32.16x16x64.bf8.fp8" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_BF8_FP8]),
        "amdgcn.smfmac.f32.16x16x64.fp8.bf8" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_FP8_BF8]),
        "amdgcn.smfmac.f32.16x16x64.fp8.fp8" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_FP8_FP8]),
    }
    [V8F16, V16F16, V4F32, I32, IMM, IMM] -> [V4F32], EXCHANGES {
        "amdgcn.smfmac.f32.16x16x64.f16" => Product(Sparse, &[V_SMFMAC_F32_16X16X64_F16]),
    }
    [V4I16, V8I16, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x16.bf16" => Product(Sparse, &[V_SMFMAC_F32_32X32X16_BF16]),
    }
    [V4F16, V8F16, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x16.f16" => Product(Sparse, &[V_SMFMAC_F32_32X32X16_F16]),
    }
    [V8BF16, V16BF16, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x32.bf16" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_BF16]),
    }
    [V2I32, V4I32, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x32.bf8.bf8" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_BF8_BF8]),
        "amdgcn.smfmac.f32.32x32x32.bf8.fp8" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_BF8_FP8]),
        "amdgcn.smfmac.f32.32x32x32.fp8.bf8" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_FP8_BF8]),
        "amdgcn.smfmac.f32.32x32x32.fp8.fp8" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_FP8_FP8]),
    }
    [V8F16, V16F16, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x32.f16" => Product(Sparse, &[V_SMFMAC_F32_32X32X32_F16]),
    }
    [V4I32, V8I32, V16F32, I32, IMM, IMM] -> [V16F32], EXCHANGES {
        "amdgcn.smfmac.f32.32x32x64.bf8.bf8" => Product(Sparse, &[V_SMFMAC_F32_32X32X64_BF8_BF8]),
        "amdgcn.smfmac.f32.32x32x64.bf8.fp8" => Product(Sparse, &[V_SMFMAC_F32_32X32X64_BF8_FP8]),
        "amdgcn.smfmac.f32.32x32x64.fp8.bf8" => Product(Sparse, &[V_SMFMAC_F32_32X32X64_FP8_BF8]),
        "amdgcn.smfmac.f32.32x32x64.fp8.fp8" => Product(Sparse, &[V_SMFMAC_F32_32X32X64_FP8_FP8]),
    }
    [V4I32, V8I32, V4I32, I32, IMM, IMM] -> [V4I32], EXCHANGES {
        "amdgcn.smfmac.i32.16x16x128.i8" => Product(Sparse, &[V_SMFMAC_I32_16X16X128_I8]),
    }
    [V2I32, V4I32, V4I32, I32, IMM, IMM] -> [V4I32], EXCHANGES {
        "amdgcn.smfmac.i32.16x16x64.i8" => Product(Sparse, &[V_SMFMAC_I32_16X16X64_I8]),
    }
    [V2I32, V4I32, V16I32, I32, IMM, IMM] -> [V16I32], EXCHANGES {
        "amdgcn.smfmac.i32.32x32x32.i8" => Product(Sparse, &[V_SMFMAC_I32_32X32X32_I8]),
    }
    [V4I32, V8I32, V16I32, I32, IMM, IMM] -> [V16I32], EXCHANGES {
        "amdgcn.smfmac.i32.32x32x64.i8" => Product(Sparse, &[V_SMFMAC_I32_32X32X64_I8]),
    }
} } }
pub(crate) use rows;

//! Arithmetic and conversions.

macro_rules! rows { ($expand:ident $($earlier:tt)*) => { $crate::mir::intrinsic::table::products::rows! { $expand $($earlier)*
    // Floats.
    [T] -> [FLOAT], PURE {
        "amdgcn.rcp" => Float(&float::RCP),
        "amdgcn.rsq" => Float(&[V_RSQ_F16, V_RSQ_F32, V_RSQ_F64]),
        "amdgcn.rsq.clamp" => ClampedRsq,
        "amdgcn.sqrt" => Float(&[V_SQRT_F16, V_SQRT_F32, V_SQRT_F64]),
        "amdgcn.exp2" => Float(&[V_EXP_F16, V_EXP_F32]),
        "amdgcn.log" => Float(&[V_LOG_F16, V_LOG_F32]),
        "amdgcn.sin" => Float(&[V_SIN_F16, V_SIN_F32]),
        "amdgcn.cos" => Float(&[V_COS_F16, V_COS_F32]),
        "amdgcn.fract" => Float(&[V_FRACT_F16, V_FRACT_F32, V_FRACT_F64]),
        "amdgcn.frexp.mant" => Float(&float::FREXP_MANT),
    }
    [T, T, T] -> [FLOAT], PURE {
        "amdgcn.fmed3" => Float(&[V_MED3_F16, V_MED3_F32]),
        "amdgcn.fmad.ftz" => FlushingMad,
        "amdgcn.div.fixup" => Float(&float::DIV_FIXUP),
    }
    [T, T, FLAG] -> [FLOAT, I1], PURE { "amdgcn.div.scale" => DivisionScale }
    [T, T, T, I1] -> [FLOAT], PURE { "amdgcn.div.fmas" => DivisionFma }
    [FLOAT] -> [INT], PURE { "amdgcn.frexp.exp" => Float(&float::FREXP_EXP) }
    [FLOAT, I32] -> [I1], PURE { "amdgcn.class" => Float(&float::CLASS) }
    [T, I32] -> [FLOAT], PURE { "amdgcn.trig.preop" => Direct(V_TRIG_PREOP_F64) }
    [F32, F32] -> [F32], PURE {
        "amdgcn.fmul.legacy" => FirstOf(&[V_MUL_DX9_ZERO_F32, V_MUL_LEGACY_F32]),
        "amdgcn.fdiv.fast" => FastDivision,
    }
    [F32, F32, F32] -> [F32], PURE {
        "amdgcn.fma.legacy" => Direct(V_FMA_DX9_ZERO_F32),
        "amdgcn.cubeid" => Direct(V_CUBEID_F32),
        "amdgcn.cubema" => Direct(V_CUBEMA_F32),
        "amdgcn.cubesc" => Direct(V_CUBESC_F32),
        "amdgcn.cubetc" => Direct(V_CUBETC_F32),
    }
    [T, T] -> [FLOAT], CONSTRAINED {
        "experimental.constrained.fadd" => Strict(float::ADD),
        "experimental.constrained.fsub" => StrictDifference,
        "experimental.constrained.fmul" => Strict(float::MUL),
    }
    [T, T, T] -> [FLOAT], CONSTRAINED { "experimental.constrained.fma" => Strict(float::FMA) }

    // Integers.
    [T] -> [INT], PURE { "amdgcn.sffbh" => Direct(V_CLS_I32) }
    [T, I32, I32] -> [INT], PURE {
        "amdgcn.ubfe" => Direct(V_BFE_U32),
        "amdgcn.sbfe" => Direct(V_BFE_I32),
    }
    [I32, I32] -> [INT], PURE {
        "amdgcn.mul.u24" => Direct(V_MUL_U32_U24),
        "amdgcn.mul.i24" => Direct(V_MUL_I32_I24),
    }
    [I32, I32] -> [I32], PURE {
        "amdgcn.mulhi.u24" => Direct(V_MUL_HI_U32_U24),
        "amdgcn.mulhi.i24" => Direct(V_MUL_HI_I32_I24),
    }
    [I32, I32, I32] -> [I32], PURE {
        "amdgcn.perm" => Direct(V_PERM_B32),
        "amdgcn.alignbyte" => Direct(V_ALIGNBYTE_B32),
        "amdgcn.lerp" => Direct(V_LERP_U8),
        "amdgcn.sad.u8" => Direct(V_SAD_U8),
        "amdgcn.sad.hi.u8" => Direct(V_SAD_HI_U8),
        "amdgcn.sad.u16" => Direct(V_SAD_U16),
        "amdgcn.msad.u8" => Direct(V_MSAD_U8),
    }
    [I32, I32, I32] -> [I16], PURE {
        "amdgcn.ashr.pk.i8.i32" => Direct(V_ASHR_PK_I8_I32),
        "amdgcn.ashr.pk.u8.i32" => Direct(V_ASHR_PK_U8_I32),
    }
    [T, T, T, IMM] -> [INT], PURE { "amdgcn.bitop3" => TruthTable }
    [I32] -> [I32], PURE { "amdgcn.prng.b32" => Direct(V_PRNG_B32) }
    [I64, I32, V4I32] -> [V4I32], PURE { "amdgcn.mqsad.u32.u8" => Product(Plain, &[V_MQSAD_U32_U8]) }
    [I64, I32, I64] -> [I64], PURE {
        "amdgcn.qsad.pk.u16.u8" => Direct(V_QSAD_PK_U16_U8),
        "amdgcn.mqsad.pk.u16.u8" => Direct(V_MQSAD_PK_U16_U8),
    }

    // Conversions.
    [F32, F32] -> [V2F16], PURE { "amdgcn.cvt.pkrtz" => Direct(V_CVT_PK_RTZ_F16_F32) }
    [F32, F32] -> [V2I16], PURE {
        "amdgcn.cvt.pknorm.i16" => Direct(V_CVT_PK_NORM_I16_F32),
        "amdgcn.cvt.pknorm.u16" => Direct(V_CVT_PK_NORM_U16_F32),
    }
    [I32, I32] -> [V2I16], PURE {
        "amdgcn.cvt.pk.i16" => Direct(V_CVT_PK_I16_I32),
        "amdgcn.cvt.pk.u16" => Direct(V_CVT_PK_U16_U32),
    }
    [I32] -> [F32], PURE { "amdgcn.cvt.off.f32.i4" => Direct(V_CVT_OFF_F32_I4) }
    [F32, I32, I32] -> [I32], PURE { "amdgcn.cvt.pk.u8.f32" => Direct(V_CVT_PK_U8_F32) }

    // Conversions of small floats.
    [I32, IMM] -> [F32], PURE {
        "amdgcn.cvt.f32.bf8" => Convert(V_CVT_F32_BF8),
        "amdgcn.cvt.f32.fp8" => Convert(V_CVT_F32_FP8),
    }
    [F32, F32, I32, FLAG] -> [I32], PURE {
        "amdgcn.cvt.pk.bf8.f32" => Convert(V_CVT_PK_BF8_F32),
        "amdgcn.cvt.pk.fp8.f32" => Convert(V_CVT_PK_FP8_F32),
    }
    [I32, FLAG] -> [V2F32], PURE {
        "amdgcn.cvt.pk.f32.bf8" => Convert(V_CVT_PK_F32_BF8),
        "amdgcn.cvt.pk.f32.fp8" => Convert(V_CVT_PK_F32_FP8),
    }
    [V16F32, V16F32, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.2xpk16.bf6.f32" => Convert(V_CVT_SCALEF32_2XPK16_BF6_F32),
        "amdgcn.cvt.scalef32.2xpk16.fp6.f32" => Convert(V_CVT_SCALEF32_2XPK16_FP6_F32),
    }
    [V2F16, I32, F32, IMM, FLAG] -> [V2F16], PURE {
        "amdgcn.cvt.scalef32.f16.bf8" => Convert(V_CVT_SCALEF32_F16_BF8),
        "amdgcn.cvt.scalef32.f16.fp8" => Convert(V_CVT_SCALEF32_F16_FP8),
    }
    [I32, F32, IMM] -> [F32], PURE {
        "amdgcn.cvt.scalef32.f32.bf8" => Convert(V_CVT_SCALEF32_F32_BF8),
        "amdgcn.cvt.scalef32.f32.fp8" => Convert(V_CVT_SCALEF32_F32_FP8),
    }
    [V6I32, F32] -> [V32BF16], PURE {
        "amdgcn.cvt.scalef32.pk32.bf16.bf6" => Convert(V_CVT_SCALEF32_PK32_BF16_BF6),
        "amdgcn.cvt.scalef32.pk32.bf16.fp6" => Convert(V_CVT_SCALEF32_PK32_BF16_FP6),
    }
    [V32BF16, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.pk32.bf6.bf16" => Convert(V_CVT_SCALEF32_PK32_BF6_BF16),
        "amdgcn.cvt.scalef32.pk32.fp6.bf16" => Convert(V_CVT_SCALEF32_PK32_FP6_BF16),
    }
    [V32F16, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.pk32.bf6.f16" => Convert(V_CVT_SCALEF32_PK32_BF6_F16),
        "amdgcn.cvt.scalef32.pk32.fp6.f16" => Convert(V_CVT_SCALEF32_PK32_FP6_F16),
    }
    [V6I32, F32] -> [V32F16], PURE {
        "amdgcn.cvt.scalef32.pk32.f16.bf6" => Convert(V_CVT_SCALEF32_PK32_F16_BF6),
        "amdgcn.cvt.scalef32.pk32.f16.fp6" => Convert(V_CVT_SCALEF32_PK32_F16_FP6),
    }
    [V6I32, F32] -> [V32F32], PURE {
        "amdgcn.cvt.scalef32.pk32.f32.bf6" => Convert(V_CVT_SCALEF32_PK32_F32_BF6),
        "amdgcn.cvt.scalef32.pk32.f32.fp6" => Convert(V_CVT_SCALEF32_PK32_F32_FP6),
    }
    [I32, F32, FLAG] -> [V2BF16], PURE {
        "amdgcn.cvt.scalef32.pk.bf16.bf8" => Convert(V_CVT_SCALEF32_PK_BF16_BF8),
        "amdgcn.cvt.scalef32.pk.bf16.fp8" => Convert(V_CVT_SCALEF32_PK_BF16_FP8),
    }
    [I32, F32, IMM] -> [V2BF16], PURE { "amdgcn.cvt.scalef32.pk.bf16.fp4" => Convert(V_CVT_SCALEF32_PK_BF16_FP4) }
    [V2I16, V2BF16, F32, FLAG] -> [V2I16], PURE {
        "amdgcn.cvt.scalef32.pk.bf8.bf16" => Convert(V_CVT_SCALEF32_PK_BF8_BF16),
        "amdgcn.cvt.scalef32.pk.fp8.bf16" => Convert(V_CVT_SCALEF32_PK_FP8_BF16),
    }
    [V2I16, V2F16, F32, FLAG] -> [V2I16], PURE {
        "amdgcn.cvt.scalef32.pk.bf8.f16" => Convert(V_CVT_SCALEF32_PK_BF8_F16),
        "amdgcn.cvt.scalef32.pk.fp8.f16" => Convert(V_CVT_SCALEF32_PK_FP8_F16),
    }
    [V2I16, F32, F32, F32, FLAG] -> [V2I16], PURE {
        "amdgcn.cvt.scalef32.pk.bf8.f32" => Convert(V_CVT_SCALEF32_PK_BF8_F32),
        "amdgcn.cvt.scalef32.pk.fp8.f32" => Convert(V_CVT_SCALEF32_PK_FP8_F32),
    }
    [I32, F32, FLAG] -> [V2F16], PURE {
        "amdgcn.cvt.scalef32.pk.f16.bf8" => Convert(V_CVT_SCALEF32_PK_F16_BF8),
        "amdgcn.cvt.scalef32.pk.f16.fp8" => Convert(V_CVT_SCALEF32_PK_F16_FP8),
    }
    [I32, F32, IMM] -> [V2F16], PURE { "amdgcn.cvt.scalef32.pk.f16.fp4" => Convert(V_CVT_SCALEF32_PK_F16_FP4) }
    [I32, F32, FLAG] -> [V2F32], PURE {
        "amdgcn.cvt.scalef32.pk.f32.bf8" => Convert(V_CVT_SCALEF32_PK_F32_BF8),
        "amdgcn.cvt.scalef32.pk.f32.fp8" => Convert(V_CVT_SCALEF32_PK_F32_FP8),
    }
    [I32, F32, IMM] -> [V2F32], PURE { "amdgcn.cvt.scalef32.pk.f32.fp4" => Convert(V_CVT_SCALEF32_PK_F32_FP4) }
    [I32, V2BF16, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.pk.fp4.bf16" => Convert(V_CVT_SCALEF32_PK_FP4_BF16),
    }
    [I32, V2F16, F32, IMM] -> [I32], PURE { "amdgcn.cvt.scalef32.pk.fp4.f16" => Convert(V_CVT_SCALEF32_PK_FP4_F16) }
    [I32, F32, F32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.pk.fp4.f32" => Convert(V_CVT_SCALEF32_PK_FP4_F32),
    }
    [I32, BF16, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.bf8.bf16" => Convert(V_CVT_SCALEF32_SR_BF8_BF16),
        "amdgcn.cvt.scalef32.sr.fp8.bf16" => Convert(V_CVT_SCALEF32_SR_FP8_BF16),
    }
    [I32, F16, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.bf8.f16" => Convert(V_CVT_SCALEF32_SR_BF8_F16),
        "amdgcn.cvt.scalef32.sr.fp8.f16" => Convert(V_CVT_SCALEF32_SR_FP8_F16),
    }
    [I32, F32, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.bf8.f32" => Convert(V_CVT_SCALEF32_SR_BF8_F32),
        "amdgcn.cvt.scalef32.sr.fp8.f32" => Convert(V_CVT_SCALEF32_SR_FP8_F32),
    }
    [V32BF16, I32, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk32.bf6.bf16" => Convert(V_CVT_SCALEF32_SR_PK32_BF6_BF16),
        "amdgcn.cvt.scalef32.sr.pk32.fp6.bf16" => Convert(V_CVT_SCALEF32_SR_PK32_FP6_BF16),
    }
    [V32F16, I32, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk32.bf6.f16" => Convert(V_CVT_SCALEF32_SR_PK32_BF6_F16),
        "amdgcn.cvt.scalef32.sr.pk32.fp6.f16" => Convert(V_CVT_SCALEF32_SR_PK32_FP6_F16),
    }
    [V32F32, I32, F32] -> [V6I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk32.bf6.f32" => Convert(V_CVT_SCALEF32_SR_PK32_BF6_F32),
        "amdgcn.cvt.scalef32.sr.pk32.fp6.f32" => Convert(V_CVT_SCALEF32_SR_PK32_FP6_F32),
    }
    [I32, V2BF16, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk.fp4.bf16" => Convert(V_CVT_SCALEF32_SR_PK_FP4_BF16),
    }
    [I32, V2F16, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk.fp4.f16" => Convert(V_CVT_SCALEF32_SR_PK_FP4_F16),
    }
    [I32, V2F32, I32, F32, IMM] -> [I32], PURE {
        "amdgcn.cvt.scalef32.sr.pk.fp4.f32" => Convert(V_CVT_SCALEF32_SR_PK_FP4_F32),
    }
    [V2BF16, F32, I32, FLAG] -> [V2BF16], PURE { "amdgcn.cvt.sr.bf16.f32" => Convert(V_CVT_SR_BF16_F32) }
    [F32, I32, I32, IMM] -> [I32], PURE {
        "amdgcn.cvt.sr.bf8.f32" => Convert(V_CVT_SR_BF8_F32),
        "amdgcn.cvt.sr.fp8.f32" => Convert(V_CVT_SR_FP8_F32),
    }
    [V2F16, F32, I32, FLAG] -> [V2F16], PURE { "amdgcn.cvt.sr.f16.f32" => Convert(V_CVT_SR_F16_F32) }
} } }
pub(crate) use rows;

//! Conversions to and from small floats.

macro_rules! rows { ($($earlier:tt)*) => { matrix::rows! { $($earlier)*
    // Without a scale.
    Vop1, convert(1, Fp8, Single).operands(), [] => V_CVT_F32_FP8[84 _ _ 108]{BYTE_FLOATS};
    Vop1, convert(1, Bf8, Single).operands(), [] => V_CVT_F32_BF8[85 _ _ 109]{BYTE_FLOATS};
    Vop1, convert(2, Fp8, Single).operands(), [] => V_CVT_PK_F32_FP8[86 _ _ 110]{BYTE_FLOATS};
    Vop1, convert(2, Bf8, Single).operands(), [] => V_CVT_PK_F32_BF8[87 _ _ 111]{BYTE_FLOATS};
    Vop3, convert(2, Single, Fp8).of_two().operands(), [] => V_CVT_PK_FP8_F32[674 _ _ 873]{BYTE_FLOATS};
    Vop3, convert(2, Single, Bf8).of_two().operands(), [] => V_CVT_PK_BF8_F32[675 _ _ 874]{BYTE_FLOATS};
    Vop3, convert(1, Single, Fp8).stochastic().operands(), [] => V_CVT_SR_FP8_F32[676 _ _ 875]{BYTE_FLOATS};
    Vop3, convert(1, Single, Bf8).stochastic().operands(), [] => V_CVT_SR_BF8_F32[677 _ _ 876]{BYTE_FLOATS};
    Vop3, convert(1, Single, Half).stochastic().operands(), [] => V_CVT_SR_F16_F32[678 _]{CDNA4};
    Vop3, convert(1, Single, BFloat).stochastic().operands(), [] => V_CVT_SR_BF16_F32[679 _]{CDNA4};

    // With a scale, of one or two numbers.
    Vop3, convert(2, Single, Fp8).of_two().scaled().operands(), [] => V_CVT_SCALEF32_PK_FP8_F32[565 _]{CDNA4};
    Vop3, convert(2, Single, Bf8).of_two().scaled().operands(), [] => V_CVT_SCALEF32_PK_BF8_F32[566 _]{CDNA4};
    Vop3, convert(1, Single, Fp8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_FP8_F32[567 _]{CDNA4};
    Vop3, convert(1, Single, Bf8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_BF8_F32[568 _]{CDNA4};
    Vop3, convert(2, Fp8, Single).scaled().operands(), [] => V_CVT_SCALEF32_PK_F32_FP8[569 _]{CDNA4};
    Vop3, convert(2, Bf8, Single).scaled().operands(), [] => V_CVT_SCALEF32_PK_F32_BF8[570 _]{CDNA4};
    Vop3, convert(1, Fp8, Single).scaled().operands(), [] => V_CVT_SCALEF32_F32_FP8[571 _]{CDNA4};
    Vop3, convert(1, Bf8, Single).scaled().operands(), [] => V_CVT_SCALEF32_F32_BF8[572 _]{CDNA4};
    Vop3, convert(2, Single, Fp4).of_two().scaled().operands(), [] => V_CVT_SCALEF32_PK_FP4_F32[573 _]{CDNA4};
    Vop3, convert(2, Single, Fp4).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK_FP4_F32[574 _]{CDNA4};
    Vop3, convert(2, Fp4, Single).scaled().operands(), [] => V_CVT_SCALEF32_PK_F32_FP4[575 _]{CDNA4};
    Vop3, convert(2, Half, Fp8).scaled().operands(), [] => V_CVT_SCALEF32_PK_FP8_F16[576 _]{CDNA4};
    Vop3, convert(2, Half, Bf8).scaled().operands(), [] => V_CVT_SCALEF32_PK_BF8_F16[577 _]{CDNA4};
    Vop3, convert(1, Half, Fp8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_FP8_F16[578 _]{CDNA4};
    Vop3, convert(1, Half, Bf8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_BF8_F16[579 _]{CDNA4};
    Vop3, convert(2, BFloat, Fp8).scaled().operands(), [] => V_CVT_SCALEF32_PK_FP8_BF16[580 _]{CDNA4};
    Vop3, convert(2, BFloat, Bf8).scaled().operands(), [] => V_CVT_SCALEF32_PK_BF8_BF16[581 _]{CDNA4};
    Vop3, convert(1, BFloat, Fp8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_FP8_BF16[582 _]{CDNA4};
    Vop3, convert(1, BFloat, Bf8).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_BF8_BF16[583 _]{CDNA4};
    Vop3, convert(2, Fp8, Half).scaled().operands(), [] => V_CVT_SCALEF32_PK_F16_FP8[584 _]{CDNA4};
    Vop3, convert(2, Bf8, Half).scaled().operands(), [] => V_CVT_SCALEF32_PK_F16_BF8[585 _]{CDNA4};
    Vop3, convert(1, Fp8, Half).scaled().operands(), [] => V_CVT_SCALEF32_F16_FP8[586 _]{CDNA4};
    Vop3, convert(1, Bf8, Half).scaled().operands(), [] => V_CVT_SCALEF32_F16_BF8[587 _]{CDNA4};
    Vop3, convert(2, Half, Fp4).scaled().operands(), [] => V_CVT_SCALEF32_PK_FP4_F16[588 _]{CDNA4};
    Vop3, convert(2, BFloat, Fp4).scaled().operands(), [] => V_CVT_SCALEF32_PK_FP4_BF16[589 _]{CDNA4};
    Vop3, convert(2, Half, Fp4).stochastic().scaled().operands(), [] => V_CVT_SCALEF32_SR_PK_FP4_F16[590 _]{CDNA4};
    Vop3, convert(2, BFloat, Fp4).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK_FP4_BF16[591 _]{CDNA4};
    Vop3, convert(2, Fp4, Half).scaled().operands(), [] => V_CVT_SCALEF32_PK_F16_FP4[592 _]{CDNA4};
    Vop3, convert(2, Fp4, BFloat).scaled().operands(), [] => V_CVT_SCALEF32_PK_BF16_FP4[593 _]{CDNA4};
    Vop3, convert(2, Fp8, BFloat).scaled().operands(), [] => V_CVT_SCALEF32_PK_BF16_FP8[617 _]{CDNA4};
    Vop3, convert(2, Bf8, BFloat).scaled().operands(), [] => V_CVT_SCALEF32_PK_BF16_BF8[618 _]{CDNA4};

    // With a scale, of 32 numbers.
    Vop3, convert(32, Single, Fp6).of_two().scaled().operands(), [] => V_CVT_SCALEF32_2XPK16_FP6_F32[594 _]{CDNA4};
    Vop3, convert(32, Single, Bf6).of_two().scaled().operands(), [] => V_CVT_SCALEF32_2XPK16_BF6_F32[595 _]{CDNA4};
    Vop3, convert(32, Single, Fp6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_FP6_F32[596 _]{CDNA4};
    Vop3, convert(32, Single, Bf6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_BF6_F32[597 _]{CDNA4};
    Vop3, convert(32, Fp6, Single).scaled().operands(), [] => V_CVT_SCALEF32_PK32_F32_FP6[598 _]{CDNA4};
    Vop3, convert(32, Bf6, Single).scaled().operands(), [] => V_CVT_SCALEF32_PK32_F32_BF6[599 _]{CDNA4};
    Vop3, convert(32, Half, Fp6).scaled().operands(), [] => V_CVT_SCALEF32_PK32_FP6_F16[600 _]{CDNA4};
    Vop3, convert(32, BFloat, Fp6).scaled().operands(), [] => V_CVT_SCALEF32_PK32_FP6_BF16[601 _]{CDNA4};
    Vop3, convert(32, Half, Bf6).scaled().operands(), [] => V_CVT_SCALEF32_PK32_BF6_F16[602 _]{CDNA4};
    Vop3, convert(32, BFloat, Bf6).scaled().operands(), [] => V_CVT_SCALEF32_PK32_BF6_BF16[603 _]{CDNA4};
    Vop3, convert(32, Half, Fp6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_FP6_F16[604 _]{CDNA4};
    Vop3, convert(32, BFloat, Fp6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_FP6_BF16[605 _]{CDNA4};
    Vop3, convert(32, Half, Bf6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_BF6_F16[606 _]{CDNA4};
    Vop3, convert(32, BFloat, Bf6).stochastic().scaled().operands(), [] =>
        V_CVT_SCALEF32_SR_PK32_BF6_BF16[607 _]{CDNA4};
    Vop3, convert(32, Fp6, Half).scaled().operands(), [] => V_CVT_SCALEF32_PK32_F16_FP6[608 _]{CDNA4};
    Vop3, convert(32, Fp6, BFloat).scaled().operands(), [] => V_CVT_SCALEF32_PK32_BF16_FP6[609 _]{CDNA4};
    Vop3, convert(32, Bf6, Half).scaled().operands(), [] => V_CVT_SCALEF32_PK32_F16_BF6[610 _]{CDNA4};
    Vop3, convert(32, Bf6, BFloat).scaled().operands(), [] => V_CVT_SCALEF32_PK32_BF16_BF6[611 _]{CDNA4};
} } }
pub(super) use rows;

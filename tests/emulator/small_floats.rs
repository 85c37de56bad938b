//! Floats of a byte or less: their values, from the definitions of the formats.

use crate::launches::check_body;

const OPEN: &[&str] = &["gfx950", "gfx1201"];

fn of_float(call: &str) -> String {
    format!("%x = call float @llvm.amdgcn.{call}\n %result = call i32 @llvm.fptosi.sat.i32.f32(float %x)")
}

/// The value of a byte with three bits of fraction, in 1024ths.
fn in_1024ths(byte: u32, bias: u32) -> u32 {
    let (exponent, fraction) = (byte >> 3 & 15, byte & 7);
    let size = (fraction + 8 * u32::from(exponent > 0)) << (exponent.max(1) + 7 - bias);
    if byte < 128 { size } else { size.wrapping_neg() }
}

#[test]
fn each_byte_has_its_value() {
    let body = "%bytes = shl i32 %id, 16
        %x = call float @llvm.amdgcn.cvt.f32.fp8(i32 %bytes, i32 2)
        %scaled = fmul float %x, 1024.0
        %whole = fptosi float %scaled to i32
        %is.nan = fcmp uno float %x, 0.0
        %result = select i1 %is.nan, i32 77, i32 %whole";
    check_body(OPEN, body, 256, |byte| if byte & 127 == 127 { 77 } else { in_1024ths(byte, 7) });
    check_body(&["gfx942"], body, 256, |byte| if byte == 128 { 77 } else { in_1024ths(byte, 8) });
}

#[test]
fn a_conversion_rounds_to_even_and_keeps_the_other_half() {
    let body = "%n = add i32 %id, 16
        %x = uitofp i32 %n to float
        %result = call i32 @llvm.amdgcn.cvt.pk.fp8.f32(float %x, float -1000.0, i32 %id, i1 true)";
    let steps = |id: u32| (id + id / 2 % 2) / 2;
    check_body(OPEN, body, 16, |id| 0xff << 24 | (0x58 + steps(id)) << 16 | id);
    check_body(&["gfx942"], body, 16, |id| 0x80 << 24 | (0x60 + steps(id)) << 16 | id);
}

#[test]
fn chance_decides_between_the_neighbours() {
    let body = "%seed = shl i32 %id, 28
        %result = call i32 @llvm.amdgcn.cvt.sr.bf8.f32(float 4.25, i32 %seed, i32 -1, i32 1)";
    check_body(OPEN, body, 16, |id| 0xffff_00ff | (0x44 + u32::from(id >= 12)) << 8);
}

#[test]
fn only_the_exponent_of_a_scale_counts() {
    check_body(&["gfx950"], &of_float("cvt.scalef32.f32.bf8(i32 u0x4500, float 12.0, i32 1)"), 1, |_| 40);
    let down = "%result = call i32 @llvm.amdgcn.cvt.scalef32.pk.fp4.f32(i32 -1, float 12.0, float -100.0, float 5.0, i32 2)";
    check_body(&["gfx950"], down, 1, |_| 0xfff5_ffff);
}

#[test]
fn six_bit_floats_cross_dwords() {
    let body = "%x = uitofp i32 %id to float
        %odd = insertelement <16 x float> splat (float 1.0), float %x, i32 2
        %packed = call <6 x i32> @llvm.amdgcn.cvt.scalef32.2xpk16.fp6.f32(<16 x float> splat (float 2.0), <16 x float> %odd, float 2.0)
        %all = call <32 x float> @llvm.amdgcn.cvt.scalef32.pk32.f32.fp6(<6 x i32> %packed, float 4.0)
        %fifth = extractelement <32 x float> %all, i32 5
        %result = fptoui float %fifth to i32";
    check_body(&["gfx950"], body, 20, |id| 2 * id.min(15));
}

#[test]
fn a_dot_product_of_bytes() {
    check_body(
        &["gfx1201"],
        &of_float("dot4.f32.fp8.bf8(i32 u0x40383838, i32 u0x4544403c, float 100.0)"),
        1,
        |_| 117,
    );
}

//! Matrix products with blocks, broadcasts, gaps and scales. The expected values follow the layouts in AMD's guides.

use crate::launches::{check_body, check_on, kernel};

/// `%x` is the lane's number as a float. The result is one element of the product.
fn element(sum: &str, call: &str, index: u32) -> String {
    format!(
        "%x = uitofp i32 %id to float
         %product = call {sum} @llvm.amdgcn.{}
         %element = extractelement {sum} %product, i32 {index}
         %result = fptoui float %element to i32",
        call.replace("ZERO", &format!("{sum} zeroinitializer"))
    )
}

const CDNA: &[&str] = &["gfx908", "gfx90a", "gfx942", "gfx950", "gfx9-4-generic"];

#[test]
fn blocks_are_products_of_their_own() {
    let small = element("<4 x float>", "mfma.f32.4x4x1f32(float %x, float %x, ZERO, i32 0, i32 0, i32 0)", 3);
    check_body(CDNA, &small, 64, |id| (id | 3) * id);
    // The second block's row 1, or 5 in the upper lanes.
    let large =
        element("<32 x float>", "mfma.f32.32x32x1f32(float %x, float %x, ZERO, i32 0, i32 0, i32 0)", 17);
    check_body(CDNA, &large, 64, |id| (33 + id / 32 * 4) * (32 + id % 32));
}

#[test]
fn blocks_and_lanes_can_be_broadcast() {
    let shared =
        element("<4 x float>", "mfma.f32.4x4x1f32(float %x, float %x, ZERO, i32 2, i32 1, i32 3)", 2);
    check_body(CDNA, &shared, 64, |id| (id / 16 * 16 + 4 + 2) * ((id + 16) % 64));
}

#[test]
fn indices_choose_the_terms_of_a_sparse_product() {
    let halves =
        |count: u32| (0..count).map(|n| format!("half {}.0", 1 << (n % 8))).collect::<Vec<_>>().join(", ");
    // Each pair of indices is 1 and 3 in the second byte, and 0 and 1 in the first.
    let mfma = |set| {
        format!(
            "smfmac.f32.16x16x32.f16(<4 x half> splat (half 1.0), <8 x half> <{}>, ZERO, i32 u0xdd44, i32 0, i32 {set})",
            halves(8)
        )
    };
    check_body(&CDNA[2..], &element("<4 x float>", &mfma(0), 0), 64, |_| 4 * 0b0011_0011);
    check_body(&CDNA[2..], &element("<4 x float>", &mfma(1), 0), 64, |_| 4 * 0b1010_1010);
    let wmma = format!(
        "swmmac.f32.16x16x32.f16(<8 x half> splat (half 1.0), <16 x half> <{}>, ZERO, i16 u0x44dd)",
        halves(16)
    );
    check_body(&["gfx1201"], &element("<8 x float>", &wmma, 0), 32, |_| 2 * (0b0011_0011 + 0b1010_1010));
}

#[test]
fn each_32_terms_have_their_scale() {
    // Four-bit ones times eight-bit twos. The lanes of each group have another exponent in their second byte.
    let call = "mfma.scale.f32.16x16x128.f8f6f4(<4 x i32> splat (i32 u0x22222222), <8 x i32> splat (i32 u0x40404040), ZERO,
        i32 4, i32 0, i32 1, i32 %scales, i32 0, i32 128)";
    let scales =
        "%group = lshr i32 %id, 4\n %exponent = add i32 %group, 127\n %scales = shl i32 %exponent, 8\n";
    check_body(&["gfx950"], &(scales.to_owned() + &element("<4 x float>", call, 0)), 64, |_| 32 * 2 * 2 * 15);
}

/// On gfx908 the sums are in AGPRs wherever they are: round a loop, in a callee and across a call.
#[test]
fn sums_survive_loops_and_calls() {
    let step = "call <16 x float> @llvm.amdgcn.mfma.f32.32x32x2f32(float 1.0, float %x, <16 x float> %sum, i32 0, i32 0, i32 0)";
    let body = format!(
        "%x = uitofp i32 %id to float
         br label %loop
       loop:
         %sum = phi <16 x float> [ splat (float 100.0), %0 ], [ %next, %loop ]
         %round = phi i32 [ 0, %0 ], [ %following, %loop ]
         %here = {step}
         %there = call <16 x float> @step(float %x, <16 x float> %sum)
         %next = fadd <16 x float> %here, %there
         %following = add i32 %round, 1
         %again = icmp ult i32 %following, 3
         br i1 %again, label %loop, label %exit
       exit:
         %element = extractelement <16 x float> %next, i32 9
         %result = fptoui float %element to i32"
    );
    let callee = format!(
        "define internal <16 x float> @step(float %x, <16 x float> %sum) noinline convergent {{\n%next = {step}\n ret <16 x float> %next }}"
    );
    check_on(CDNA, &(kernel(&body) + &callee), 64, |id| 800 + 14 * (2 * (id % 32) + 32));
}

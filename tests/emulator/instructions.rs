//! What single instructions compute, at the edges that compiled code rarely reaches.

use crate::{assemble, launch, load};

/// Each case leaves a value in `v2`, which is compared with what the function gives for each lane.
fn check(cases: &[(&str, &dyn Fn(u32) -> u32)]) {
    let store = |(index, (body, _)): (usize, &(&str, _))| {
        let store = format!(
            "s_mov_b32 s8, {}; v_add_nc_u32 v15, s8, v1; global_store_b32 v15, v2, s[0:1]",
            128 * index
        );
        format!(
            "v_mov_b32 v2, 0; {body}; s_waitcnt 0; s_mov_b32 exec_lo, -1; s_waitcnt_depctr 0xfff; {store};"
        )
    };
    let mut results = vec![0; 32 * cases.len()];
    launch(&mut load(&assemble(&cases.iter().enumerate().map(store).collect::<String>())), 32, &mut results)
        .unwrap();
    for ((body, expected), results) in cases.iter().zip(results.chunks(32)) {
        assert!(results.iter().copied().eq((0..32).map(expected)), "{body}: {results:x?}");
    }
}

fn check_uniform(cases: &[(&str, u32)]) {
    let functions: Vec<_> = cases.iter().map(|&(_, value)| move |_| value).collect();
    check(&cases.iter().zip(&functions).map(|(case, function)| (case.0, function as _)).collect::<Vec<_>>());
}

#[test]
fn integers() {
    check_uniform(&[
        ("v_add_nc_u32 v2, -2, 5 clamp", u32::MAX),
        ("v_sub_nc_i32 v2, 0x80000000, 1 clamp", 0x8000_0000),
        ("v_mad_i32_i24 v2, 0x1ffffff, 3, 1", -2i32 as u32),
        ("v_bfe_i32 v2, 0x80000000, 28, 8", -8i32 as u32),
        ("v_bfe_u32 v2, -1, 0, 32", 0),
        ("v_cls_i32 v2, -1", u32::MAX),
        ("v_cls_i32 v2, 0xffff0000", 16),
        ("s_mov_b32 s4, 0x80332211; v_perm_b32 v2, s4, 7, 0x0d0c0b05", 0xff00_ff22),
        ("s_mov_b32 s4, 0x01ff0305; v_lerp_u8 v2, s4, 0x02ff0000, 1", 0x01ff_0103),
        ("s_mov_b32 s4, 0x01020304; v_msad_u8 v2, s4, 0x00000901, 1", 10),
        ("s_mov_b32 s4, 0xff02; v_dot4_i32_iu8 v2, s4, 0xff03, 1 neg_lo:[1,0,0]", -248i32 as u32),
        ("v_mov_b32 v2, -1; v_add_nc_u16 v2.h, 1, 2", 0x0003_ffff),
        ("v_mov_b32 v3, 0x00050002; v_pk_sub_u16 v2, v3, v3 op_sel:[0,1] op_sel_hi:[1,0] clamp", 0x0003_0000),
    ]);
}

#[test]
fn scalars() {
    let with_scc =
        |body: &str| format!("{body}; s_cselect_b32 s5, 0x100, 0; s_xor_b32 s4, s4, s5; v_mov_b32 v2, s4");
    check_uniform(&[
        (&with_scc("s_add_i32 s4, 0x7fffffff, 1"), 0x8000_0100),
        (&with_scc("s_add_u32 s4, 0x7fffffff, 1"), 0x8000_0000),
        (&with_scc("s_sub_u32 s4, 0, 1; s_subb_u32 s4, 1, 1"), 0xffff_feff),
        (&with_scc("s_lshl_b32 s4, 0x80000000, 1"), 0),
        (&with_scc("s_lshl2_add_u32 s4, 0x40000001, 1"), 0x105),
        (&with_scc("s_bfe_i32 s4, 48, 0x20004"), 0xffff_feff),
        (&with_scc("s_wqm_b32 s4, 0x1002"), 0xf10f),
        (&with_scc("s_and_not1_saveexec_b32 s4, -1; s_mov_b32 exec_lo, s4"), u32::MAX),
    ]);
}

#[test]
fn floats() {
    check_uniform(&[
        // A product that is a tie, and an addend too small for a double.
        ("s_mov_b32 s4, 0x3f800800; v_fma_f32 v2, s4, s4, 1", 0x3f80_1001),
        ("v_min_f32_e64 v2, 0, 0x80000000", 0x8000_0000),
        ("v_max_f32_e64 v2, 0x7fc00000, 1.0", 0x3f80_0000),
        ("v_max_f32_e64 v2, 0x7f800001, 1.0", 0x7fc0_0001),
        ("v_add_f32_e64 v2, 0x7fc00000, 1.0 clamp", 0),
        ("v_fract_f32 v2, 0x80000001", 0x3f7f_ffff),
        ("v_rcp_f32 v2, 1", 0x7f80_0000),
        ("v_exp_f32 v2, 0xc3020000", 0),
        ("v_cos_f32 v2, 0.5", 0xbf80_0000),
        ("v_cvt_u32_f32 v2, -1.0", 0),
        ("v_frexp_exp_i32_f32 v2, 1", -148i32 as u32),
        ("v_cvt_pk_rtz_f16_f32_e64 v2, 0x3f803fff, -2.0", 0xc000_3c01),
        (
            "v_mov_b32 v3, 0x40003c00; v_fma_mix_f32 v2, v3, -v3, 0 op_sel:[0,1,0] op_sel_hi:[1,1,0]",
            0xc000_0000,
        ),
        ("v_cmp_class_f32_e64 s4, 0x80000001, 16; v_mov_b32 v2, s4", u32::MAX),
        ("s_denorm_mode 12; v_mul_f32_e64 v2, 1, 1.0; s_denorm_mode 15", 0),
        ("s_round_mode 1; v_add_f32_e64 v2, 1.0, 1; s_round_mode 0", 0x3f80_0001),
        ("s_round_mode 2; v_sub_f32_e64 v2, 1.0, 1.0; s_round_mode 0", 0x8000_0000),
    ]);
}

#[test]
fn lanes() {
    check(&[
        ("v_mbcnt_lo_u32_b32 v2, 0x55555555, 0", &|lane| lane.div_ceil(2)),
        ("s_mov_b32 exec_lo, 0xf0; v_readfirstlane_b32 s4, v0; v_writelane_b32 v2, s4, 33", &|lane| {
            4 * u32::from(lane == 1)
        }),
        ("s_mov_b32 exec_lo, 0xf; v_cmp_ne_u32 s4, 1, v0; s_mov_b32 exec_lo, -1; v_mov_b32 v2, s4", &|_| 13),
        ("ds_bpermute_b32 v2, v1, v0 offset:8", &|lane| (lane + 2) % 32),
        ("ds_permute_b32 v2, v1, v0 offset:8", &|lane| (lane + 30) % 32),
        ("ds_swizzle_b32 v2, v0 offset:swizzle(SWAP,4)", &|lane| lane ^ 4),
        ("ds_swizzle_b32 v2, v0 offset:swizzle(QUAD_PERM,3,3,0,1)", &|lane| {
            lane & !3 | [3, 3, 0, 1][lane as usize % 4]
        }),
        ("s_mov_b32 s4, 0x89abcdef; v_permlanex16_b32 v2, v0, s4, 0x01234567", &|lane| lane ^ 31),
        ("v_mov_b32 v3, 7; v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v3, v2; v_add_nc_u32 v2, v2, v3", &|_| 7),
    ]);
}

#[test]
fn memory() {
    let buffer = "s_mov_b32 s4, s0; s_and_b32 s5, s1, 0xffff; s_mov_b32 s6, 16; s_mov_b32 s7, 0x31016000";
    let flat = "s_mov_b64 s[4:5], src_shared_base; v_mov_b32 v4, v1; v_mov_b32 v5, s5";
    check(&[
        ("ds_store_2addr_b32 v1, v1, v0 offset1:32; ds_load_b32 v2, v1 offset:128", &|lane| lane),
        (&format!("{flat}; flat_load_b32 v2, v[4:5]"), &|lane| 4 * lane),
        (&format!("{buffer}; buffer_load_b32 v2, v1, s[4:7], 0 offen"), &|lane| {
            if lane < 4 { lane } else { 0 }
        }),
        ("v_mov_b32 v3, 0x80; ds_store_b8 v1, v3; ds_load_i8_d16_hi v2, v1", &|_| 0xff80_0000),
        ("v_mov_b32 v3, 2; v_mov_b32 v4, 0; ds_store_b32 v4, v4; ds_inc_rtn_u32 v2, v4, v3", &|lane| {
            lane % 3
        }),
    ]);
}

#[test]
fn a_wave_may_spin_until_another_has_run() {
    let body = "v_mov_b32 v1, 0; v_cmp_gt_u32 32, v0; s_cbranch_vccz set;
        spin: global_load_b32 v2, v1, s[0:1] glc; s_waitcnt vmcnt(0); v_cmp_eq_u32 0, v2; s_cbranch_vccnz spin;
        set: global_atomic_add_u32 v1, v0, s[0:1]";
    let mut sum = [0];
    launch(&mut load(&assemble(body)), 64, &mut sum).unwrap();
    assert_eq!(sum, [(0..64).sum::<u32>()]);
}

#[test]
fn the_summary_counts_lanes_and_stalls() {
    let body = "s_mov_b32 exec_lo, 3; global_load_b32 v2, v1, s[0:1]; s_nop 0; s_waitcnt vmcnt(0)";
    let summary = launch(&mut load(&assemble(body)), 32, &mut [0; 2]).unwrap();
    assert_eq!((summary.waves, summary.instructions, summary.vector_instructions), (1, 8, 2));
    assert_eq!((summary.active_lanes, summary.stall_cycles), (32 + 2, (20 - 2) + (320 - 2)));
}

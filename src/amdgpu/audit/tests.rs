//! Waits and hazards, both ways. In each case a line that starts with `+` is one that the passes must
//! insert and whose absence the checker must find; one that starts with `-` they must drop.

use object::{Object, ObjectSection};

use super::Listing;
use crate::amdgpu::isa::{Chip, Subtarget, WaveSize};
use crate::amdgpu::object::Item;
use crate::amdgpu::object::tests::convert;
use crate::amdgpu::{hazards, waits};

fn listing<'a>(subtarget: Subtarget, lines: impl Iterator<Item = &'a str>) -> Listing {
    let text: Vec<&str> = lines.map(|line| line.trim_start_matches(['+', '-'])).chain(["s_endpgm"]).collect();
    let (chip, lanes) = (subtarget.chip.name, subtarget.wave.lanes());
    let command = format!(
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu={chip} -mattr=+wavefrontsize{lanes} -filetype=obj"
    );
    let elf = convert(&command, text.join("\n"));
    let file = object::File::parse(&*elf).unwrap();
    let listing = Listing::new(file.section_by_name(".text").unwrap().data().unwrap(), subtarget);
    assert!(listing.unknown.is_empty());
    listing
}

fn check_on(subtarget: Subtarget, case: &str) {
    let lines = || case.split(['\n', ';']).map(str::trim);
    let without = |sign| listing(subtarget, lines().filter(|line| !line.starts_with(sign)));
    let spelled = |items: &[Item]| {
        let spell = |item: &Item| match item {
            Item::Instruction(inst) => inst.assembly(subtarget).to_string(),
            _ => "…".to_owned(),
        };
        items.iter().map(spell).collect::<Vec<_>>()
    };
    let (mut actual, expected) = (without('+').items, without('-'));
    waits::insert(&mut actual, subtarget);
    hazards::insert(&mut actual, subtarget, false);
    assert_eq!(spelled(&actual), spelled(&expected.items), "{case}");
    assert!(expected.findings().is_empty(), "{case}: {:?}", expected.findings());
    for (gap, _) in lines().enumerate().filter(|(_, line)| line.starts_with('+')) {
        let rest = lines().enumerate().filter(|&(index, line)| index != gap && !line.starts_with('-'));
        assert!(!listing(subtarget, rest.map(|(_, line)| line)).findings().is_empty(), "{case}: line {gap}");
    }
}

fn subtarget(chip: &str) -> Subtarget {
    Subtarget::all().find(|it| it.chip.name == chip).unwrap()
}

fn check(chip: &str, cases: &[&str]) {
    cases.iter().for_each(|case| check_on(subtarget(chip), case));
}

#[test]
fn loads_are_awaited_as_late_and_as_little_as_possible() {
    check(
        "gfx1100",
        &[
            "global_load_b32 v0, v9, s[0:1]; global_load_b64 v[1:2], v9, s[0:1]; global_store_b32 v9, v9, s[0:1]
             +s_waitcnt vmcnt(1); v_not_b32 v0, v0; +s_waitcnt vmcnt(0); v_mov_b32 v2, 0",
            // Scalar loads overtake each other and LDS.
            "ds_load_b32 v0, v9; ds_load_b32 v1, v9; +s_waitcnt lgkmcnt(1); v_not_b32 v0, v0
             s_load_b32 s4, s[0:1]; ds_load_b32 v2, v9; +s_waitcnt lgkmcnt(0); v_add_f32 v1, s4, v1",
            "flat_load_b32 v0, v[8:9]; +s_waitcnt vmcnt(0) lgkmcnt(0); v_not_b32 v0, v0",
            // Only a load of the same kind may overwrite another's result.
            "global_load_b32 v0, v9, s[0:1]; scratch_load_b32 v0, v9, off; +s_waitcnt vmcnt(0)
             image_sample_lz v0, v9, s[0:7], s[8:11] dmask:1 dim:1D",
            "global_load_u16 v0, v9, s[0:1]; global_load_d16_hi_b16 v0, v9, s[0:1]; +s_waitcnt vmcnt(0); v_not_b32 v0, v0",
            "global_load_b32 v3, v9, s[0:1]; +s_waitcnt vmcnt(0); image_load v0, [v1, v3], s[0:7] dmask:1 dim:2D",
        ],
    );
}

#[test]
fn waits_follow_every_path() {
    check(
        "gfx1100",
        &[
            "global_load_b32 v0, v9, s[0:1]; s_cbranch_scc0 skip; global_load_b32 v1, v9, s[0:1]
             skip:; global_load_b32 v2, v9, s[0:1]; +s_waitcnt vmcnt(1); v_not_b32 v0, v0",
            "again:; +s_waitcnt vmcnt(1); v_not_b32 v3, v0; global_load_b32 v0, v9, s[0:1]
             global_load_b32 v1, v9, s[0:1]; s_cbranch_scc0 again",
        ],
    );
}

#[test]
fn given_waits_are_merged_or_dropped() {
    check(
        "gfx1100",
        &[
            "-s_waitcnt vmcnt(0) lgkmcnt(0); global_store_b32 v9, v9, s[0:1]; s_waitcnt_vscnt null, 0
             s_barrier; -s_waitcnt_vscnt null, 0",
            "ds_store_b32 v9, v9; global_load_b32 v0, v9, s[0:1]; -s_waitcnt lgkmcnt(0)
             +s_waitcnt vmcnt(0) lgkmcnt(0); v_not_b32 v0, v0",
        ],
    );
}

#[test]
fn each_generation_counts_in_its_own_way() {
    check(
        "gfx900",
        &[
            "global_load_dword v0, v9, s[0:1]; v_nop; global_store_dword v9, v9, s[0:1]; +s_waitcnt vmcnt(1)
             v_not_b32 v0, v0; +s_waitcnt vmcnt(0); s_barrier",
            "flat_load_dword v0, v[8:9]; flat_load_dword v1, v[8:9]; +s_waitcnt vmcnt(0) lgkmcnt(0); v_not_b32 v0, v0",
        ],
    );
    check(
        "gfx1201",
        &[
            "s_load_b32 s4, s[0:1], 0; ds_load_b32 v0, v9; ds_load_b32 v1, v9; global_load_b32 v2, v9, s[0:1]
             +s_wait_loadcnt_dscnt 1; v_add_f32 v0, v0, v2; +s_wait_kmcnt 0; s_not_b32 s4, s4",
            "global_load_b32 v0, v9, s[0:1]; +s_wait_loadcnt 0; global_load_b32 v0, v9, s[0:1]",
        ],
    );
}

#[test]
fn rdna3_hazards() {
    check(
        "gfx1100",
        &[
            "v_rcp_f32 v0, v1; v_nop; v_nop; v_nop; v_nop; v_nop; +s_waitcnt_depctr 0xf9f; v_not_b32 v2, v0",
            "v_rcp_f32 v0, v1; v_nop; v_nop; v_nop; v_nop; v_nop; v_nop; v_not_b32 v2, v0",
            "v_rcp_f32 v0, v1; v_rcp_f32 v3, v1; v_rcp_f32 v4, v1; v_not_b32 v2, v0; ds_store_b32 v9, v9; v_not_b32 v2, v4",
            "again:; +s_waitcnt_depctr 0xf9f; v_not_b32 v2, v0; v_rcp_f32 v0, v1; s_cbranch_scc0 again",
            "v_nop; +s_nop 0; s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
            "v_cmpx_eq_u32 v0, v1; v_nop; +v_mov_b32 v1, v1; v_permlane64_b32 v0, v1",
            "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]; v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]
             +v_nop; v_wmma_f16_16x16x16_f16 v[16:23], v[8:15], v[0:7], v[16:23]",
        ],
    );
    check("gfx1151", &["v_rcp_f32 v0, v1; v_not_b32 v2, v0"]);
    for case in [
        "v_mov_b32 v0, 0; s_mov_b64 exec, -1; v_mov_b32 v1, 0; +s_waitcnt_depctr 0xf9f; v_add_f32 v2, v0, v1",
        "v_mov_b32 v0, 0; v_nop; v_nop; s_mov_b64 exec, -1; v_nop; v_mov_b32 v1, 0; v_add_f32 v2, v0, v1",
        "v_cndmask_b32 v0, v1, v2, s[2:3]; s_mov_b64 s[2:3], 0; +s_waitcnt_depctr 0xff9e; s_not_b64 s[2:3], s[2:3]
         s_not_b64 s[4:5], s[2:3]",
    ] {
        check_on(Subtarget::new(Chip::GFX1100, WaveSize::Wave64), case);
    }
}

#[test]
fn lanec_is_more_cautious_than_the_checker() {
    let stores = (0..6).map(|index| format!("global_store_dword v9, v{index}, s[0:1];")).collect::<String>();
    let clause = stores + "global_load_dword v7, v9, s[0:1]; global_load_dword v0, v9, s[0:1]";
    let forwarding = "v_mov_b32 v0, 0; v_nop; v_nop; s_mov_b64 exec, -1; v_mov_b32 v1, 0; v_mov_b32 v2, 0;
        v_fma_f32 v3, v0, v1, v2";
    let wave64 = Subtarget::new(Chip::GFX1100, WaveSize::Wave64);
    for (subtarget, case) in [(subtarget("gfx900"), clause.as_str()), (wave64, forwarding)] {
        let given = listing(subtarget, case.split(';'));
        assert!(given.findings().is_empty(), "{case}");
        let mut items = given.items.clone();
        hazards::insert(&mut items, subtarget, false);
        assert_eq!(items.len(), given.items.len() + 1, "{case}");
    }
}

#[test]
fn dpp_reads_the_result_that_it_keeps() {
    check("gfx1100", &["v_rcp_f32 v0, v2; +s_waitcnt_depctr 0xf9f; v_mov_b32_dpp v0, v1 row_shr:1"]);
}

#[test]
fn a_full_wait_follows_gws() {
    let case = "ds_gws_barrier v0 gds; +s_waitcnt 0; -s_waitcnt lgkmcnt(0); v_mov_b32 v1, 0";
    ["gfx900", "gfx90a", "gfx1030", "gfx1100"].into_iter().for_each(|chip| check(chip, &[case]));
}

#[test]
fn loads_finish_before_their_cache_is_invalidated() {
    let load = "global_load_dword v0, v9, s[0:1]; +s_waitcnt vmcnt(0)";
    check("gfx1030", &[&format!("{load}; buffer_gl1_inv; buffer_gl0_inv")]);
    check("gfx900", &[&format!("{load}; buffer_wbinvl1_vol")]);
}

#[test]
fn rdna4_hazards() {
    check(
        "gfx1201",
        &[
            "s_mov_b32 s3, 0; v_mov_b32 v0, s3; s_mov_b32 s2, 0; +s_wait_alu 0xff9e; s_not_b32 s4, s2",
            "v_mov_b32 v0, s3; s_mov_b32 s3, 0; s_load_b32 s8, s[0:1], 0; s_not_b32 s4, s3",
            "v_cndmask_b32 v0, s3, v1, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v1; v_readfirstlane_b32 s3, v0
             +s_wait_alu 0xf19d; v_cndmask_b32 v0, s3, v1, vcc_lo",
        ],
    );
}

#[test]
fn gfx9_hazards() {
    let clause = "s_load_dword s4, s[0:1], 0; +s_nop 0; s_load_dwordx2 s[0:1], s[0:1], 8";
    check(
        "gfx900",
        &[
            "v_readfirstlane_b32 s0, v0; s_mov_b32 s1, 0; +s_nop 3; global_load_dword v0, v9, s[0:1]",
            "v_cmp_eq_u32 vcc, v0, v1; +s_nop 3; v_div_fmas_f32 v0, v1, v2, v3",
            "v_readfirstlane_b32 s0, v0; +s_nop 3; v_readlane_b32 s1, v0, s0",
            "global_store_dwordx3 v9, v[0:2], s[0:1]; +s_nop 0; v_mov_b32 v2, 0",
            "v_mov_b32 v1, 0; +s_nop 1; v_mov_b32_dpp v0, v1 row_shr:1",
            clause,
        ],
    );
    check_on(Subtarget { xnack: Some(false), ..subtarget("gfx900") }, &clause.replace("+s_nop 0;", ""));
    check(
        "gfx942",
        &[
            "v_rcp_f32 v0, v1; +s_nop 0; v_cmp_eq_u32 vcc, v0, v1; +s_nop 1; v_cndmask_b32 v0, v0, v1, vcc
             +s_nop 0; v_readfirstlane_b32 s0, v0",
            "v_dot2_f32_f16 v0, v1, v2, v0; +s_nop 0; v_dot2_f32_f16 v0, v2, v2, v0",
            "v_dot4_i32_i8 v0, v1, v2, v0; v_dot4_i32_i8 v0, v2, v2, v0",
            "v_fma_mix_f32 v0, v1, v2, v3 op_sel_hi:[1,0,0]; +s_nop 0; v_mul_f32 v0, v0, v0",
            "v_fma_mix_f32 v0, v1, v2, v3 op_sel_hi:[0,1,1]; v_mul_f32 v0, v0, v0",
            "v_pk_add_f32 v[0:1], v[0:1], v[2:3]; +s_nop 0; v_add_f32 v0, v0, v1",
            "v_mov_b32 v8, 0; +s_nop 1; v_mfma_f32_16x16x16_f16 v[0:3], v[8:9], v[8:9], v[4:7]
             v_mfma_f32_16x16x16_f16 v[0:3], v[8:9], v[8:9], v[0:3]; +s_nop 6; v_mov_b32 v8, v3",
        ],
    );
    check(
        "gfx90a",
        &[
            "v_mfma_f32_16x16x16f16 v[0:3], v[8:9], v[8:9], v[4:7]; +s_nop 6; v_mov_b32 v4, 0; +s_nop 2; v_mov_b32 v0, 0",
        ],
    );
}

#[test]
fn the_checker_lets_code_read_the_half_that_a_transcendental_leaves_alone() {
    let findings =
        |read| listing(subtarget("gfx1100"), ["v_exp_f16 v1.h, v4.l", read].into_iter()).findings();
    assert!(
        findings("v_not_b16 v0.l, v1.l").is_empty() && findings("v_fma_mixlo_f16 v1, v2, v2, 0").is_empty()
    );
    assert!(!findings("v_not_b16 v0.l, v1.h").is_empty() && !findings("v_not_b32 v0, v1").is_empty());
}

//! Each strict check fires on a broken kernel, and stays quiet on its mended twin.

use lanec::run::{Error, ErrorKind, Summary};

use crate::{assemble, launch, load};

const ITEMS: u32 = 64;

fn run(body: &str) -> Result<Summary, Error> {
    launch(&mut load(&assemble(body)), ITEMS, &mut [0; ITEMS as usize])
}

/// `body` marks what differs as `<broken|mended>`.
#[track_caller]
fn check(kind: ErrorKind, message: &str, body: &str) {
    let (before, rest) = body.split_once('<').unwrap();
    let (variants, after) = rest.split_once('>').unwrap();
    let (broken, mended) = variants.split_once('|').unwrap();
    run(&format!("{before}{mended}{after}")).unwrap();
    let error = run(&format!("{before}{broken}{after}")).unwrap_err();
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(message), "{error}");
}

#[test]
fn a_read_needs_its_wait() {
    let kind = ErrorKind::MissingWait;
    check(kind, "v2 is read", "global_load_b32 v2, v1, s[0:1]; <|s_waitcnt vmcnt(0)>; v_not_b32 v3, v2");
    check(kind, "v2 is read", "ds_load_b32 v2, v1; s_waitcnt <vmcnt|lgkmcnt>(0); v_not_b32 v3, v2");
    check(kind, "s5 is read", "s_load_b64 s[4:5], s[0:1], 0; <|s_waitcnt lgkmcnt(0)>; s_not_b32 s6, s5");
}

#[test]
fn a_wait_covers_only_the_oldest_loads() {
    let loads = "global_load_b32 v2, v1, s[0:1]; global_load_b32 v3, v1, s[0:1]";
    check(
        ErrorKind::MissingWait,
        "v3 is read",
        &format!("{loads}; s_waitcnt vmcnt(1); v_not_b32 v4, <v3|v2>"),
    );
    let then = "<global_store_b32 v1, v0, s[0:1]|global_load_b32 v4, v1, s[0:1]>; s_waitcnt vmcnt(1)";
    check(ErrorKind::MissingWait, "v3 is read", &format!("{loads}; {then}; v_not_b32 v5, v3"));
}

#[test]
fn scalar_loads_return_in_any_order() {
    let loads = "s_load_b32 s4, s[0:1], 0; s_load_b32 s5, s[0:1], 4";
    check(
        ErrorKind::MissingWait,
        "s4 is read",
        &format!("{loads}; s_waitcnt lgkmcnt(<1|0>); s_not_b32 s6, s4"),
    );
    let body = "ds_load_b32 v2, v1; <s_load_b32 s4, s[0:1], 0|ds_load_b32 v3, v1>; s_waitcnt lgkmcnt(1)";
    check(ErrorKind::MissingWait, "v2 is read", &format!("{body}; v_not_b32 v4, v2"));
}

#[test]
fn a_flat_load_needs_both_waits() {
    let body = "v_mov_b32 v2, s0; v_mov_b32 v3, s1; flat_load_b32 v4, v[2:3]";
    check(
        ErrorKind::MissingWait,
        "LDS",
        &format!("{body}; s_waitcnt vmcnt(0) <|lgkmcnt(0)>; v_not_b32 v4, v4"),
    );
}

#[test]
fn only_a_load_of_the_same_kind_may_overwrite_a_pending_one() {
    for writer in ["v_mov_b32 v2, 0", "ds_load_b32 v2, v1"] {
        let body = format!("global_load_b32 v2, v1, s[0:1]; <{writer}|scratch_load_b32 v2, off, off>");
        check(ErrorKind::MissingWait, "v2 is overwritten", &body);
    }
    check(
        ErrorKind::MissingWait,
        "s4 is overwritten",
        "s_load_b32 s4, s[0:1], 0; s_load_b32 <s4|s5>, s[0:1], 4",
    );
}

#[test]
fn hazards_need_their_remedies() {
    check(ErrorKind::Hazard, "v_not_b32", "v_rcp_f32 v2, v0; <|s_waitcnt_depctr 0xfff>; v_not_b32 v3, v2");
    let body = "v_cmpx_eq_u32 v0, v0; <|v_mov_b32 v2, v2>; v_permlane16_b32 v3, v0, s0, s1";
    check(ErrorKind::Hazard, "v_permlane16_b32", body);
}

#[test]
fn a_store_stays_inside_its_memory() {
    let kind = ErrorKind::Memory;
    check(
        kind,
        "offset 256 of argument 1, which has 256 bytes",
        "global_store_b32 v1, v0, s[0:1] <offset:4|>",
    );
    check(kind, "offset -4 of argument 1", "global_store_b32 v1, v0, s[0:1] <offset:-4|>");
    check(kind, "offset 256 of LDS", "ds_store_b32 v1, v0 <offset:4|>");
    check(kind, "offset 13 of scratch", "scratch_store_b32 off, v0, off offset:<13|12>");
    check(kind, "read-only", "<s_getpc_b64 s[0:1]|>; global_store_b32 v1, v0, s[0:1]");
    check(kind, "nothing is allocated", "<s_mov_b64 s[0:1], 0|>; global_load_b32 v2, v1, s[0:1]");
}

#[test]
fn a_lost_carry_leaves_the_buffer() {
    let high = "<v_mov_b32 v3, s1|v_add_co_ci_u32 v3, null, s1, 0, vcc_lo>";
    let body =
        format!("v_add_co_u32 v2, vcc_lo, s0, 256; {high}; global_store_b32 v[2:3], v0, off offset:-4");
    check(ErrorKind::Memory, "argument 1", &body);
}

#[test]
fn atomics_and_scalar_loads_are_aligned() {
    check(ErrorKind::Memory, "misaligned", "v_mov_b32 v2, <2|4>; ds_add_u32 v2, v0");
    check(ErrorKind::Memory, "misaligned", "s_load_b32 s4, s[0:1], <2|4>");
}

#[test]
fn a_jump_stays_in_the_code() {
    check(ErrorKind::Memory, "not code", "<s_setpc_b64 s[0:1]|>");
}

/// Its low half is the end of the buffer.
const HALF_MISSING: &str = "v_mov_b32 v2, 254; global_load_b32 v2, v2, s[0:1]; s_waitcnt vmcnt(0)";

#[test]
fn a_read_past_the_end_must_decide_nothing() {
    for (decided, user) in [
        ("a store", "global_store_b32 v1, v2, s[0:1]"),
        ("a store", "ds_add_u32 v1, v2"),
        ("an address", "ds_load_b32 v3, v2"),
        ("a branch", "v_cmpx_le_i32 0, v2"),
        ("a branch", "v_cmp_le_i32 0, v2; s_cbranch_vccz 1; s_nop 0"),
    ] {
        let body = format!("{HALF_MISSING}; <|v_and_b32 v2, 0xffff, v2>; {user}");
        check(ErrorKind::Uninitialised, decided, &body);
    }
}

#[test]
fn a_spill_keeps_a_value_uninitialised() {
    let spill =
        "scratch_store_b32 off, v2, off; scratch_load_u16 v3, off, off <offset:2|>; s_waitcnt vmcnt(0)";
    check(ErrorKind::Uninitialised, "a store", &format!("{HALF_MISSING}; {spill}; ds_store_b32 v1, v3"));
}

#[test]
fn reads_past_lds_and_scratch_are_uninitialised() {
    for load in ["ds_load_b32 v2, v1 <offset:4|>", "scratch_load_b32 v2, off, off offset:<16|12>"] {
        check(
            ErrorKind::Uninitialised,
            "a store",
            &format!("{load}; s_waitcnt 0; global_store_b32 v1, v2, s[0:1]"),
        );
    }
}

#[test]
fn registers_stay_within_the_descriptor() {
    check(ErrorKind::Register, "v16 is beyond the 16", "v_mov_b32 <v16|v15>, 0");
    check(ErrorKind::Register, "v16 is beyond the 16", "ds_load_b64 <v[15:16]|v[14:15]>, v1");
    check(ErrorKind::Register, "v16 is beyond the 16", "s_mov_b32 m0, <12|11>; v_movrels_b32 v2, v4");
}

#[test]
fn every_wave_reaches_a_barrier() {
    let body = "v_cmp_gt_u32 <32|64>, v0; s_cbranch_vccz 1; s_barrier";
    check(ErrorKind::Barrier, "wave 1 ended without reaching", body);
}

#[test]
fn an_endless_loop_meets_the_step_limit() {
    let mut program = load(&assemble("s_branch -1"));
    assert_eq!(launch(&mut program, 1, &mut [0]).unwrap_err().kind(), ErrorKind::StepLimit);
}

#[test]
fn a_trap_stops_the_launch() {
    check(ErrorKind::Trap, "s_trap", "<s_trap 2|>");
}

#[test]
fn an_error_names_the_instruction_the_wave_and_the_lane() {
    assert_eq!(
        run("ds_store_b32 v1, v0 offset:8").unwrap_err().to_string(),
        "a 4-byte store at offset 256 of LDS, which has 256 bytes\n  \
         at `ds_store_b32 v1, v0 offset:8` (test+0x010) in work-group [0, 0, 0], wave 1, lane 30"
    );
}

#[test]
fn a_load_into_half_a_register_leaves_the_other_free() {
    let load = "global_load_d16_hi_b16 v2, v1, s[0:1]";
    check(ErrorKind::MissingWait, "v2 is read", &format!("{load}; v_cvt_f32_f16 v3, <v2.h|v2.l>"));
    check(
        ErrorKind::MissingWait,
        "v2 is overwritten",
        &format!("{load}; <ds_load_u16_d16_hi|ds_load_u16_d16> v2, v1"),
    );
}

#[test]
fn a_load_leaves_the_inactive_lanes_free() {
    let body =
        "s_mov_b32 exec_lo, 1; global_load_b32 v2, v1, s[0:1]; s_mov_b32 exec_lo, <3|2>; v_mov_b32 v2, 0";
    check(ErrorKind::MissingWait, "v2 is overwritten", body);
}

#[test]
fn an_instruction_that_is_left_out_is_named() {
    check(ErrorKind::Unsupported, "`v_mullit_f32`", "<v_mullit_f32|v_fma_f32> v2, v0, v0, v0");
}

//! Inline assembly: each kind of constraint, labels, and what later passes owe its instructions.

use crate::launches::{SOME, TARGETS, check_body, check_on, check_ours, kernel};

#[test]
fn operands_in_each_bank() {
    let body = r#"%s = call i32 asm "s_lshl_b32 $0, $1, $2", "=s,s,i,~{scc}"(i32 5, i32 4)
        %long = zext i32 %id to i64
        %wide = call i64 asm "v_lshlrev_b64 $0, ${2:r}, $1", "=v,v,I"(i64 %long, i32 33)
        %high = lshr i64 %wide, 32
        %low = trunc i64 %high to i32
        %result = call i32 asm "v_or_b32 $0, $1, $2 ; a comment with $$ in it", "=v,s,v"(i32 %s, i32 %low)"#;
    check_body(TARGETS, body, 64, |id| 80 | (2 * id));
    let accumulators = r#"%a = call i32 asm "v_accvgpr_write_b32 $0, $1", "=a,v"(i32 %id)
        %b = add i32 %a, 1000
        %result = call i32 asm "v_accvgpr_read_b32 $0, $1", "=v,a"(i32 %b)"#;
    check_ours(&["gfx908", "gfx90a", "gfx950"], &kernel(accumulators), 64, |id| id + 1000);
}

#[test]
fn a_tied_source_stays_alive_and_an_early_result_overlaps_none() {
    let body = r#"%pair = call {i32, i32} asm "v_not_b32 $1, $2\0Av_lshlrev_b32 $0, 4, $0\0Av_or_b32 $0, $0, $3", "=&v,=&v,v,v,0"(i32 %id, i32 %id, i32 %id)
        %first = extractvalue {i32, i32} %pair, 0
        %second = extractvalue {i32, i32} %pair, 1
        %both = sub i32 %first, %second
        %result = add i32 %both, %id"#;
    check_body(TARGETS, body, 64, |id| (id << 4 | id) + 2 * id + 1);
}

#[test]
fn named_registers_and_clobbers_displace_other_values() {
    let body = r#"%kept = mul i32 %id, 3
        %moved = call i32 asm sideeffect "v_mov_b32 v0, 7\0Av_mov_b32 v2, 0\0Av_mov_b32 v3, 0\0As_mov_b64 s[0:1], 0\0As_mov_b32 vcc_lo, 0\0Av_mul_u32_u24 v20, v0, v1",
            "={v20},{v1},~{v0},~{v[2:3]},~{s0},~{s1},~{vcc}"(i32 %id)
        %result = add i32 %moved, %kept"#;
    check_body(TARGETS, body, 64, |id| 10 * id);
    let special = r#"%m0 = call i32 asm sideeffect "s_lshl_b32 $0, $1, 1", "={m0},{m0}"(i32 21)
        %scc = call i32 asm "s_cmp_eq_u32 $1, 42", "={scc},s"(i32 %m0)
        %result = add i32 %m0, %scc"#;
    check_ours(SOME, &kernel(special), 1, |_| 43);
}

#[test]
fn a_callee_saves_what_its_assembly_clobbers() {
    let callee = r#"define void @clobber() noinline {
          call void asm sideeffect "s_mov_b32 s34, 0\0As_mov_b32 s35, 0\0Av_mov_b32 v41, 0\0Av_mov_b32 v42, 0", "~{s34},~{s35},~{v41},~{v42}"()
          ret void
        }"#;
    check_on(SOME, &(kernel("call void @clobber()\n %result = add i32 %id, 1") + callee), 64, |id| id + 1);
}

#[test]
fn labels_are_local_to_each_piece() {
    let piece = |from: &str, to: &str| {
        format!(
            r#"%{to}.pair = call {{i32, i32}} asm "s_mov_b32 $1, 3\0A1: v_lshlrev_b32 $0, 1, $0\0As_sub_u32 $1, $1, 1\0As_cmp_eq_u32 $1, 0\0As_cbranch_scc1 done${{:uid}}\0As_branch 1b\0Adone${{:uid}}:", "=v,=&s,0,~{{scc}}"(i32 %{from})
               %{to} = extractvalue {{i32, i32}} %{to}.pair, 0
            "#
        )
    };
    check_body(SOME, &(piece("id", "once") + &piece("once", "result")), 64, |id| id << 6);
}

/// With llc, the author has to wait for the load and to keep the DPP away from the write before it.
#[test]
fn assembly_gets_its_waits_and_pauses() {
    let body = r#"%loaded = call i32 asm sideeffect "global_load_dword $0, $1, off offset:4", "=v,v"(ptr addrspace(1) %at)
        %result = call i32 asm "v_not_b32 $0, $1\0Av_not_b32_dpp $0, $0 quad_perm:[1,0,3,2]", "=v,v"(i32 %loaded)"#;
    check_ours(TARGETS, &kernel(body), 32, |id| (id ^ 1) + 1);
}

#[test]
fn an_instruction_may_be_given_as_its_bytes() {
    let body = r#"%result = call i32 asm ".long 0x7e0a02ff, 0x1234", "={v5}"()"#;
    check_body(SOME, body, 1, |_| 0x1234);
}

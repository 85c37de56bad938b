//! What a wave does as a whole: reductions, whole-wave mode, swaps of rows, barriers and its float mode.

use crate::launches::{SOME, TARGETS, check_body, check_on, check_ours, kernel};

/// `inside` makes `%inner` in the lanes whose number is no multiple of three. The others have ten times that number.
fn in_some_lanes(inside: &str) -> String {
    format!(
        "%other = mul i32 %id, 10
         %rest = urem i32 %id, 3
         %skips = icmp eq i32 %rest, 0
         br i1 %skips, label %join, label %some
       some:
         {inside}
         br label %join
       join:
         %result = phi i32 [ %other, %0 ], [ %inner, %some ]"
    )
}

fn expecting(inner: impl Fn(u32) -> u32) -> impl Fn(u32) -> u32 {
    move |id| if id % 3 == 0 { 10 * id } else { inner(id) }
}

#[test]
fn a_reduction_takes_the_active_lanes() {
    let active = || (0..30_u32).filter(|id| id % 3 != 0);
    let sum: u32 = active().sum();
    let cases = [
        ("add", sum),
        ("sub", sum.wrapping_neg()),
        ("umin", 1),
        ("max", 29),
        ("xor", active().fold(0, |a, b| a ^ b)),
    ];
    for (name, value) in cases {
        let inside = format!("%inner = call i32 @llvm.amdgcn.wave.reduce.{name}(i32 %id, i32 0)");
        check_body(SOME, &in_some_lanes(&inside), 30, expecting(|_| value));
    }
    let wide = "%long = zext i32 %id to i64
        %high = shl i64 %long, 31
        %sum = call i64 @llvm.amdgcn.wave.reduce.add(i64 %high, i32 0)
        %back = lshr i64 %sum, 31
        %inner = trunc i64 %back to i32";
    check_body(SOME, &in_some_lanes(wide), 30, expecting(|_| sum));
}

/// A prefix sum over each row of 16 lanes, which passes through the inactive ones.
fn scan() -> String {
    let step = |n: u32| {
        format!(
            "%moved{n} = call i32 @llvm.amdgcn.update.dpp(i32 0, i32 %sum{n}, i32 {}, i32 15, i32 15, i1 false)
             %sum{} = add i32 %sum{n}, %moved{n}\n",
            0x110 + (1 << n),
            n + 1
        )
    };
    let steps: String = (0..4).map(step).collect();
    format!(
        "%sum0 = call i32 @llvm.amdgcn.set.inactive(i32 %id, i32 1000)\n {steps} %inner = call i32 @llvm.amdgcn.strict.wwm(i32 %sum4)"
    )
}

#[test]
fn whole_wave_mode_leaves_the_inactive_lanes_their_values() {
    let prefix = |id: u32| (id & !15..=id).map(|lane| if lane % 3 == 0 { 1000 } else { lane }).sum();
    check_body(TARGETS, &in_some_lanes(&scan()), 64, expecting(prefix));
    let callee = format!("define i32 @scan(i32 %id) noinline convergent {{\n {}\n ret i32 %inner }}", scan());
    check_on(
        SOME,
        &(kernel(&in_some_lanes("%inner = call i32 @scan(i32 %id)")) + &callee),
        64,
        expecting(prefix),
    );
}

#[test]
fn a_row_is_broadcast_on_rdna_as_on_gfx9() {
    let targets = ["gfx900", "gfx1100 -mattr=+wavefrontsize64"];
    let broadcast = |controls| {
        kernel(&in_some_lanes(&format!(
            "%inner = call i32 @llvm.amdgcn.update.dpp(i32 999, i32 %id, {controls})"
        )))
    };
    // Lane 15 is inactive.
    check_ours(
        &targets,
        &broadcast("i32 322, i32 15, i32 15, i1 false"),
        64,
        expecting(|id| if id < 32 { 999 } else { id / 16 * 16 - 1 }),
    );
    check_ours(
        &targets,
        &broadcast("i32 323, i32 5, i32 3, i1 true"),
        64,
        expecting(|id| if id & 24 == 0 { id / 32 * 31 } else { 999 }),
    );
}

#[test]
fn rows_change_places() {
    for rows in [16, 32] {
        let body = format!(
            "%other = add i32 %id, 100
             %pair = call {{i32, i32}} @llvm.amdgcn.permlane{rows}.swap(i32 %id, i32 %other, i1 false, i1 false)
             %first = extractvalue {{i32, i32}} %pair, 0
             %second = extractvalue {{i32, i32}} %pair, 1
             %high = shl i32 %first, 16
             %both = or i32 %high, %second
             %result = add i32 %both, %other"
        );
        check_body(&["gfx950"], &body, 64, |id| {
            100 + id
                + if id & rows == 0 { id << 16 | (id + rows) } else { (100 + id - rows) << 16 | (100 + id) }
        });
    }
    let shuffle =
        "%from = xor i32 %id, 21\n %result = call i32 @llvm.amdgcn.wave.shuffle(i32 %id, i32 %from)";
    check_body(SOME, shuffle, 64, |id| id ^ 21);
}

#[test]
fn a_wave_knows_its_number_and_whether_it_is_first() {
    check_body(&["gfx1201"], "%result = call i32 @llvm.amdgcn.wave.id()", 128, |id| id / 32);
    let first = "%first = call i1 @llvm.amdgcn.s.barrier.signal.isfirst(i32 -1)
        call void @llvm.amdgcn.s.barrier.wait(i16 -1)
        %result = zext i1 %first to i32";
    check_body(&["gfx1201"], first, 96, |id| (id < 32).into());
}

/// Each wave reads what the other has written before the barrier.
#[test]
fn a_named_barrier_holds_its_members() {
    let body = "%barrier = inttoptr i32 48 to ptr addrspace(3)
        call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) %barrier, i32 2)
        call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) %barrier)
        call void @llvm.amdgcn.s.barrier()
        %own = getelementptr i32, ptr addrspace(1) %at, i32 64
        store volatile i32 %id, ptr addrspace(1) %own
        call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) %barrier, i32 2)
        call void @llvm.amdgcn.s.barrier.wait(i16 3)
        %index = xor i32 %id, 96
        %theirs = getelementptr i32, ptr addrspace(1) %data, i32 %index
        %value = load volatile i32, ptr addrspace(1) %theirs
        %state = call i32 @llvm.amdgcn.s.get.named.barrier.state(ptr addrspace(3) %barrier)
        %high = shl i32 %state, 8
        %result = or i32 %high, %value";
    check_ours(&["gfx1201"], &kernel(body), 64, |id| 0x2100 | id ^ 32);
}

/// They are numbered from 1.
#[test]
fn variables_name_barriers() {
    let variables = "@first = addrspace(3) global target(\"amdgcn.named.barrier\", 0) poison
        @second = addrspace(3) global { target(\"amdgcn.named.barrier\", 0) } poison";
    let body = "call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) @first, i32 5)
        call void @llvm.amdgcn.s.barrier.init(ptr addrspace(3) @second, i32 1)
        call void @llvm.amdgcn.s.barrier.join(ptr addrspace(3) @second)
        %both = add i32 %id, ptrtoint (ptr addrspace(3) @first to i32)
        call void @llvm.amdgcn.s.barrier.signal.var(ptr addrspace(3) @second, i32 1)
        %result = add i32 %both, ptrtoint (ptr addrspace(3) @second to i32)
        call void @llvm.amdgcn.s.barrier.wait(i16 2)";
    check_ours(&["gfx1201"], &(kernel(body) + variables), 32, |id| id + 0x80_2010 + 0x80_2020);
}

#[test]
fn the_rounding_mode_reads_back_and_is_obeyed() {
    for mode in [0, 1, 2, 3, 8, 13, 19] {
        let body = format!(
            "%mode = load volatile i32, ptr addrspace(1) %data
             %wanted = or i32 %mode, {mode}
             %saved = call i64 @llvm.get.fpenv.i64()
             call void @llvm.set.rounding(i32 %wanted)
             %found = call i32 @llvm.get.rounding()
             %sum = call float @llvm.experimental.constrained.fadd.f32(float 16777216.0, float 1.0, metadata !\"round.dynamic\", metadata !\"fpexcept.strict\")
             call void @llvm.set.fpenv.i64(i64 %saved)
             %usual = call i32 @llvm.get.rounding()
             %whole = fptoui float %sum to i32
             %modes = mul i32 %found, %usual
             %shifted = shl i32 %modes, 8
             %result = add i32 %whole, %shifted"
        );
        check_ours(SOME, &kernel(&body), 1, |_| {
            (1 << 24) + (mode << 8) + 2 * u32::from(mode == 2 || mode == 13)
        });
    }
}

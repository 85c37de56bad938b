//! The race detector fires on a kernel that lacks something, and is silent on its mended twin.

use lanec::run::{Argument, Error, ErrorKind, Launch};

use crate::{assemble, lanec, llc, load};

const CHIPS: [&str; 4] = ["gfx906", "gfx942", "gfx1100", "gfx1201"];
const ITEMS: u32 = 256;
const BARRIER: &str = r#"fence syncscope("workgroup") release
    call void @llvm.amdgcn.s.barrier()
    fence syncscope("workgroup") acquire"#;

fn run(object: &[u8], items: u32, group: u32) -> Result<(), Error> {
    let mut data: Vec<u8> = (0..1024_u32).flat_map(u32::to_le_bytes).collect();
    let (grid, group) = ([items], [group]);
    let launch = Launch::new("test", &grid).group(&group).step_limit(1_000_000).detect_races(true);
    load(object).run(launch, &mut [Argument::Buffer(&mut data)]).map(drop)
}

/// The body has `%data`, `@tile`, `%id` and `%group`, and `%own` and `%mirrored` point into the tile.
fn kernel(body: &str) -> String {
    format!(
        "target triple = \"amdgcn-amd-amdhsa\"
        @tile = addrspace(3) global [512 x i32] poison
        define amdgpu_kernel void @test(ptr addrspace(1) %data) {{
        entry:
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %group = call i32 @llvm.amdgcn.workgroup.id.x()
          %other = sub i32 255, %id
          %own = getelementptr i32, ptr addrspace(3) @tile, i32 %id
          %mirrored = getelementptr i32, ptr addrspace(3) @tile, i32 %other
          %slot = getelementptr i32, ptr addrspace(1) %data, i32 %id
          {}
          ret void
        }}",
        body.replace("BARRIER", BARRIER)
    )
}

/// What each compiler's code does on each chip, in `groups` work-groups.
fn outcomes(body: &str, groups: u32) -> Vec<(String, Result<(), Error>)> {
    let ir = kernel(body);
    let objects = CHIPS.into_iter().flat_map(|chip| {
        [(format!("llc on {chip}"), llc(chip, &ir)), (format!("lanec on {chip}"), lanec(chip, &ir))]
    });
    objects.map(|(name, object)| (name, run(&object, groups * ITEMS, ITEMS))).collect()
}

#[track_caller]
fn is_silent(body: &str, groups: u32) {
    for (name, outcome) in outcomes(body, groups) {
        outcome.unwrap_or_else(|error| panic!("{name}: {error}"));
    }
}

#[track_caller]
fn races(body: &str, groups: u32, message: &str) {
    for (name, outcome) in outcomes(body, groups) {
        let error = outcome.expect_err(&format!("{name} has no race in\n{body}"));
        assert_eq!(error.kind(), ErrorKind::Race, "{name}: {error}");
        assert!(error.to_string().contains(message), "{name}: {error}");
    }
}

#[track_caller]
fn needs_each_barrier(body: &str) {
    is_silent(body, 1);
    for (start, _) in body.match_indices("BARRIER") {
        let (before, after) = body.split_at(start);
        races(&format!("{before}{}", after.replacen("BARRIER", "", 1)), 1, "no barrier or atomic orders");
    }
}

#[test]
fn a_tiled_product_needs_each_barrier() {
    needs_each_barrier(
        "br label %round
        round:
          %start = phi i32 [ 0, %entry ], [ %next, %round ]
          %sum = phi i32 [ 0, %entry ], [ %more, %round ]
          %source = getelementptr i32, ptr addrspace(1) %slot, i32 %start
          %element = load i32, ptr addrspace(1) %source
          store i32 %element, ptr addrspace(3) %own
          BARRIER
          %in.row = xor i32 %id, 15
          %row = getelementptr i32, ptr addrspace(3) @tile, i32 %in.row
          %a = load i32, ptr addrspace(3) %row
          %b = load i32, ptr addrspace(3) %mirrored
          %product = mul i32 %a, %b
          %more = add i32 %sum, %product
          BARRIER
          %next = add i32 %start, 256
          %goes.on = icmp ult i32 %next, 1024
          br i1 %goes.on, label %round, label %done
        done:
          store i32 %more, ptr addrspace(1) %slot",
    );
}

#[test]
fn a_reduction_needs_each_barrier() {
    needs_each_barrier(
        "%first = load i32, ptr addrspace(1) %slot
          store i32 %first, ptr addrspace(3) %own
          BARRIER
          br label %round
        round:
          %half = phi i32 [ 128, %entry ], [ %next, %join ]
          %adds = icmp ult i32 %id, %half
          br i1 %adds, label %add, label %join
        add:
          %partner = getelementptr i32, ptr addrspace(3) %own, i32 %half
          %a = load i32, ptr addrspace(3) %own
          %b = load i32, ptr addrspace(3) %partner
          %sum = add i32 %a, %b
          store i32 %sum, ptr addrspace(3) %own
          br label %join
        join:
          BARRIER
          %next = lshr i32 %half, 1
          %ends = icmp eq i32 %next, 0
          br i1 %ends, label %done, label %round
        done:
          %total = load i32, ptr addrspace(3) @tile
          store i32 %total, ptr addrspace(1) %slot",
    );
}

#[test]
fn a_scan_needs_each_barrier() {
    needs_each_barrier(
        "%first = load i32, ptr addrspace(1) %slot
          br label %round
        round:
          %step = phi i32 [ 1, %entry ], [ %next, %round ]
          %value = phi i32 [ %first, %entry ], [ %sum, %round ]
          store i32 %value, ptr addrspace(3) %own
          BARRIER
          %index = call i32 @llvm.usub.sat.i32(i32 %id, i32 %step)
          %before = getelementptr i32, ptr addrspace(3) @tile, i32 %index
          %earlier = load i32, ptr addrspace(3) %before
          %sum = add i32 %value, %earlier
          BARRIER
          %next = shl i32 %step, 1
          %goes.on = icmp ult i32 %next, 256
          br i1 %goes.on, label %round, label %done
        done:
          store i32 %sum, ptr addrspace(1) %slot",
    );
}

#[test]
fn stores_of_one_value_are_no_race() {
    is_silent("store i32 7, ptr addrspace(1) %slot", 3);
    races("store i32 %group, ptr addrspace(1) %slot", 3, "this store after another wave's store");
}

#[test]
fn neighbouring_bytes_are_no_race() {
    is_silent(
        "%index = mul i32 %id, 4
          %row = getelementptr i8, ptr addrspace(1) %data, i32 %index
          %byte = getelementptr i8, ptr addrspace(1) %row, i32 %group
          store i8 -1, ptr addrspace(1) %byte",
        4,
    );
}

#[test]
fn atomics_race_only_with_plain_accesses() {
    let count = "%old = atomicrmw add ptr addrspace(1) %slot, i32 1 monotonic";
    is_silent(count, 3);
    races(&format!("{count}\n store i32 %group, ptr addrspace(1) %slot"), 3, "another wave's");
}

/// Group 0 hands a row to group 1 through a flag.
fn hand_over(release: &str, acquire: &str) -> String {
    format!(
        r#"%flag = getelementptr i32, ptr addrspace(1) %slot, i32 512
          %sends = icmp eq i32 %group, 0
          br i1 %sends, label %send, label %receive
        send:
          store i32 -1, ptr addrspace(1) %slot
          %unused = atomicrmw xchg ptr addrspace(1) %flag, i32 0 syncscope("agent") {release}
          br label %done
        receive:
          %seen = atomicrmw add ptr addrspace(1) %flag, i32 1 syncscope("agent") {acquire}
          %is.sent = icmp eq i32 %seen, 0
          br i1 %is.sent, label %read, label %done
        read:
          %sent = load i32, ptr addrspace(1) %slot
          %copy = getelementptr i32, ptr addrspace(1) %slot, i32 256
          store i32 %sent, ptr addrspace(1) %copy
          br label %done
        done:"#
    )
}

#[test]
fn a_flag_between_groups_needs_both_fences() {
    is_silent(&hand_over("release", "acquire"), 2);
    races(&hand_over("monotonic", "acquire"), 2, "no fence lets another wave's store finish");
    races(&hand_over("release", "monotonic"), 2, "a copy in the cache");
}

#[test]
fn a_barrier_orders_only_what_was_waited_for() {
    let exchange = |wait| {
        let load = "v_xor_b32 v2, 128, v1; ds_load_b32 v3, v2; s_waitcnt lgkmcnt(0)";
        run(&assemble(&format!("ds_store_b32 v1, v0; {wait}; s_barrier; {load}")), 64, 64)
    };
    exchange("s_waitcnt lgkmcnt(0)").unwrap();
    let message = exchange("").unwrap_err().to_string();
    for part in ["no fence lets", "ds_store_b32 v1, v0", "ds_load_b32 v3, v2"] {
        assert!(message.contains(part), "{message}");
    }
}

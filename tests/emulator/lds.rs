//! Loads to LDS and the waits that follow them, transposed loads, and counters.

use lanec::run::ErrorKind;

use crate::launches::{SOME, check_on, check_ours, kernel};
use crate::{lanec, launch, llc, load};

const TILE: &str = "@tile = addrspace(3) global [1024 x i32] poison, align 16\n";

/// Reads the dword of `@tile` that `%index` names.
const READ: &str = "%from = getelementptr i32, ptr addrspace(3) @tile, i32 %index
    %result = load i32, ptr addrspace(3) %from";

#[test]
fn a_reader_waits_for_a_load_to_lds() {
    let global = "call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %at, ptr addrspace(3) @tile, i32 4, i32 0, i32 0)";
    let buffer = "%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 256, i32 822243328)
        %offset = shl i32 %id, 2
        call void @llvm.amdgcn.raw.ptr.buffer.load.lds(ptr addrspace(8) %buffer, ptr addrspace(3) @tile, i32 4, i32 %offset, i32 0, i32 0, i32 0)";
    for load in [global, buffer] {
        let ir = kernel(&format!("{load}\n %index = xor i32 %id, 5\n {READ}")) + TILE;
        check_on(&["gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030"], &ir, 32, |id| id ^ 5);
    }
}

/// Two loads of 16 bytes a lane, each with its mark, and a read of the one at `tile`.
fn pipelined(unfinished: u32, tile: u32) -> String {
    let load = |from: u32, to: u32| {
        format!(
            "%source{from} = getelementptr [4 x i32], ptr addrspace(1) %data, i32 %id, i32 {from}
             call void @llvm.amdgcn.global.load.async.lds(ptr addrspace(1) %source{from},
                 ptr addrspace(3) getelementptr (i32, ptr addrspace(3) @tile, i32 {to}), i32 16, i32 0, i32 0)
             call void @llvm.amdgcn.asyncmark()\n"
        )
    };
    let wait =
        format!("call void @llvm.amdgcn.wait.asyncmark(i16 {unfinished})\n %index = add i32 %id, {tile}\n");
    kernel(&[&load(256, 0), &load(512, 256), &wait, READ].concat()) + TILE
}

#[test]
fn a_mark_waits_for_its_loads_and_no_others() {
    check_ours(&["gfx950"], &pipelined(1, 0), 64, |id| 256 + id);
    check_ours(&["gfx950"], &pipelined(0, 256), 64, |id| 512 + id);
    let error = launch(&mut load(&lanec("gfx950", &pipelined(1, 256))), 64, &mut [0; 1024]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::MissingWait, "{error}");
}

#[test]
fn a_transposed_load_gives_each_lane_a_column() {
    let body = "%own = getelementptr <4 x i16>, ptr addrspace(3) @tile, i32 %id
        %first = shl i32 %id, 2
        %narrow = trunc i32 %first to i16
        %one = insertelement <4 x i16> poison, i16 %narrow, i32 0
        %all = shufflevector <4 x i16> %one, <4 x i16> poison, <4 x i32> zeroinitializer
        %numbers = add <4 x i16> %all, <i16 0, i16 1, i16 2, i16 3>
        store <4 x i16> %numbers, ptr addrspace(3) %own
        %column = call <4 x i16> @llvm.amdgcn.ds.read.tr16.b64(ptr addrspace(3) %own)
        %third = extractelement <4 x i16> %column, i32 2
        %result = zext i16 %third to i32";
    check_on(&["gfx950"], &(kernel(body) + TILE), 64, |id| id / 16 * 64 + 32 + id % 16);
}

#[test]
fn a_counter_counts_lanes() {
    let body = "store i32 100, ptr addrspace(3) @tile
        %before = call i32 @llvm.amdgcn.ds.append(ptr addrspace(3) @tile, i1 false)
        %after = call i32 @llvm.amdgcn.ds.consume(ptr addrspace(3) @tile, i1 false)
        %result = add i32 %before, %after";
    check_on(SOME, &(kernel(body) + TILE), 20, |_| 220);
}

/// Its dword reaches past the end of the variable.
#[test]
fn an_atomic_on_the_last_byte() {
    let body = "%last = getelementptr i8, ptr addrspace(1) @bytes, i32 4
        %old = atomicrmw add ptr addrspace(1) %last, i8 3 monotonic
        %new = load atomic i8, ptr addrspace(1) %last monotonic, align 1
        %result = zext i8 %new to i32";
    for target in SOME {
        let ir = kernel(body) + r#"@bytes = addrspace(1) global [5 x i8] c"\01\02\03\04\05", align 4"#;
        for object in [llc(target, &ir), lanec(target, &ir)] {
            let mut data = [0; 4];
            launch(&mut load(&object), 4, &mut data).expect(target);
            assert_eq!(data, [17; 4], "{target}");
        }
    }
}

#[test]
fn atomic_sums_of_pairs_and_of_doubles() {
    for (ty, one, expected) in
        [("<2 x half>", "splat (half 1.0)", 0x4400_4400), ("<2 x bfloat>", "splat (bfloat 1.0)", 0x4080_4080)]
    {
        let body = format!(
            "%old = atomicrmw fadd ptr addrspace(1) %data, {ty} {one} syncscope(\"agent\") monotonic, !amdgpu.no.fine.grained.memory !{{}}
             %result = load volatile i32, ptr addrspace(1) %data"
        );
        check_on(&["gfx908", "gfx90a", "gfx942", "gfx1201"], &kernel(&body), 4, |_| expected);
    }
    let body = "store double 0.5, ptr addrspace(3) @tile
        %old = atomicrmw fadd ptr addrspace(3) @tile, double 2.0 monotonic
        %sum = load volatile double, ptr addrspace(3) @tile
        %result = fptoui double %sum to i32";
    check_on(&["gfx90a", "gfx942", "gfx1100"], &(kernel(body) + TILE), 7, |_| 14);
}

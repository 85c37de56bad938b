//! Lanes that work together: reductions through DPP, permutes, and matrix products.

use half::f16;
use lanec::run::{Argument, Launch};

use crate::launches::{SOME, TARGETS, check, check_body, check_on, kernel};
use crate::{lanec, launch, llc, load};

/// llc turns this atomic into a scan over the wave, with a different DPP sequence for each generation.
#[test]
fn a_scan_through_dpp() {
    let ir = kernel(
        "%total = getelementptr i32, ptr addrspace(1) %data, i32 64
         %skips = icmp eq i32 %id, 5
         br i1 %skips, label %join, label %add
       add:
         %old = atomicrmw add ptr addrspace(1) %total, i32 %id syncscope(\"agent\") monotonic
         br label %join
       join:
         %result = phi i32 [ 0, %0 ], [ %old, %add ]",
    );
    for target in TARGETS {
        let mut data = [0; 65];
        let object = llc(&format!("{target} -amdgpu-atomic-optimizer-strategy=DPP"), &ir);
        launch(&mut load(&object), 64, &mut data).unwrap_or_else(|error| panic!("{target}: {error}"));
        let sum_below = |id| if id == 5 { 0 } else { (0..id).filter(|&other| other != 5).sum() };
        assert_eq!(data.to_vec(), (0..65).map(sum_below).collect::<Vec<u32>>(), "{target}");
    }
}

#[test]
fn dpp_patterns() {
    const OLD: u32 = 999;
    type Source = fn(u32) -> u32;
    let patterns: [(&str, Source); 5] = [
        ("i32 27, i32 15, i32 15, i1 false", |id| id ^ 3),
        ("i32 258, i32 15, i32 15, i1 false", |id| if id % 16 < 14 { id + 2 } else { OLD }),
        ("i32 275, i32 15, i32 15, i1 true", |id| if id % 16 >= 3 { id - 3 } else { 0 }),
        (
            "i32 289, i32 15, i32 5, i1 false",
            |id| if id & 4 == 0 { id & !15 | ((id + 15) % 16) } else { OLD },
        ),
        ("i32 320, i32 5, i32 15, i1 false", |id| if id & 16 == 0 { id ^ 15 } else { OLD }),
    ];
    for (controls, expected) in patterns {
        check(
            &kernel(&format!("%result = call i32 @llvm.amdgcn.update.dpp(i32 {OLD}, i32 %id, {controls})")),
            64,
            expected,
        );
    }
}

#[test]
fn permutes() {
    let rdna = &TARGETS[3..];
    let reversed = "(i32 999, i32 %id, i32 u0x89abcdef, i32 u0x01234567, i1 false, i1 false)";
    check_on(rdna, &kernel(&format!("%result = call i32 @llvm.amdgcn.permlane16{reversed}")), 64, |id| {
        id ^ 15
    });
    check_on(rdna, &kernel(&format!("%result = call i32 @llvm.amdgcn.permlanex16{reversed}")), 64, |id| {
        id ^ 31
    });
    let rotated = format!("%result = call i32 @llvm.amdgcn.mov.dpp8(i32 %id, i32 {})", 0o0765_4321);
    check_on(rdna, &kernel(&rotated), 64, |id| id & !7 | ((id + 1) % 8));
    let halves = kernel("%result = call i32 @llvm.amdgcn.permlane64(i32 %id)");
    check_on(&["gfx1100 -mattr=+wavefrontsize64"], &halves, 64, |id| id ^ 32);
}

#[test]
fn dot_products() {
    let dot = |name: &str| {
        kernel(&format!(
            "%result = call i32 @llvm.amdgcn.{name}(i32 %id, i32 u0x010203fe, i32 1000, i1 false)"
        ))
    };
    check_on(&TARGETS[1..], &dot("udot4"), 200, |id| 1000 + 254 * id);
    check_on(&TARGETS[1..], &dot("sdot4"), 200, |id| (1000 - 2 * i32::from(id as i8)) as u32);
    let mixed =
        "%result = call i32 @llvm.amdgcn.sudot4(i1 false, i32 %id, i1 true, i32 254, i32 1000, i1 false)";
    check_on(&TARGETS[5..], &kernel(mixed), 200, |id| 1000 - 2 * id);
}

#[test]
fn each_lane_may_have_its_own_buffer() {
    let body = "%resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %at, i16 0, i64 4, i32 822243328)
        %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.cmpswap.i32(i32 50, i32 3, ptr addrspace(8) %resource, i32 0, i32 0, i32 0)
        call void @llvm.amdgcn.raw.ptr.buffer.store.i8(i8 1, ptr addrspace(8) %resource, i32 1, i32 0, i32 0)
        %new = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %resource, i32 0, i32 0, i32 0)
        %result = add i32 %old, %new";
    check(&kernel(body), 20, |id| 256 + id + if id == 3 { 50 } else { id });
}

#[test]
fn a_vector_indexed_by_each_lane() {
    let body = "%wide = load volatile <32 x i32>, ptr addrspace(1) %data
        call void @llvm.amdgcn.s.barrier()
        %other = xor i32 %id, 31
        %changed = insertelement <32 x i32> %wide, i32 77, i32 %id
        %mine = extractelement <32 x i32> %changed, i32 %id
        %theirs = extractelement <32 x i32> %changed, i32 %other
        %result = add i32 %mine, %theirs";
    check(&kernel(body), 32, |id| 77 + (id ^ 31));
}

#[test]
fn a_raw_buffer_has_a_range() {
    let body = "%resource = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1(ptr addrspace(1) %data, i16 0, i64 40, i32 822243328)
        %offset = shl i32 %id, 2
        %old = call i32 @llvm.amdgcn.raw.ptr.buffer.atomic.add.i32(i32 100, ptr addrspace(8) %resource, i32 %offset, i32 0, i32 0)
        %new = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %resource, i32 %offset, i32 0, i32 0)
        %result = add i32 %old, %new";
    check(&kernel(body), 20, |id| if id < 10 { 2 * id + 100 } else { 0 });
}

/// Where the `index`th element of a lane is: `(lane, index)` to `k` for the factors, and to the row for the sums.
type Layout = fn(usize, usize) -> usize;

/// Multiplies `size × depth` halves by `depth × size` halves into floats, with the layouts of AMD's guides.
fn check_product(
    target: &str,
    intrinsic: &str,
    [size, depth, lanes, each]: [usize; 4],
    [k, row]: [Layout; 2],
) {
    let sums = size * size / lanes;
    let (factor, sum) = (format!("<{each} x half>"), format!("<{sums} x float>"));
    let options = if intrinsic.starts_with("mfma") { ", i32 0, i32 0, i32 0" } else { "" };
    let ir = format!(
        "define amdgpu_kernel void @test(ptr addrspace(1) %a, ptr addrspace(1) %b, ptr addrspace(1) %c) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %a.at = getelementptr {factor}, ptr addrspace(1) %a, i32 %id
           %b.at = getelementptr {factor}, ptr addrspace(1) %b, i32 %id
           %c.at = getelementptr {sum}, ptr addrspace(1) %c, i32 %id
           %a.part = load {factor}, ptr addrspace(1) %a.at
           %b.part = load {factor}, ptr addrspace(1) %b.at
           %c.part = load {sum}, ptr addrspace(1) %c.at
           %d = call {sum} @llvm.amdgcn.{intrinsic}({factor} %a.part, {factor} %b.part, {sum} %c.part{options})
           store {sum} %d, ptr addrspace(1) %c.at
           ret void
         }}"
    );
    let a = |row: usize, k: usize| ((row * 7 + k * k) % 23) as f32 - 9.0;
    let b = |column: usize, k: usize| ((column * column + k * 5) % 19) as f32 - 4.0;
    let c = |row: usize, column: usize| (100 * row + column) as f32;
    let cells = |count| (0..lanes).flat_map(move |lane| (0..count).map(move |index| (lane, index)));
    let factors = |value: &dyn Fn(usize, usize) -> f32| -> Vec<u8> {
        cells(each)
            .flat_map(|(lane, index)| f16::from_f32(value(lane % size, k(lane, index))).to_le_bytes())
            .collect()
    };
    let results = |depth| -> Vec<u8> {
        let entry = |row, column| c(row, column) + (0..depth).map(|k| a(row, k) * b(column, k)).sum::<f32>();
        cells(sums).flat_map(|(lane, index)| entry(row(lane, index), lane % size).to_le_bytes()).collect()
    };
    for compile in [llc, lanec] {
        let mut buffers = [factors(&a), factors(&b), results(0)];
        let arguments = &mut buffers.each_mut().map(|bytes| Argument::Buffer(bytes));
        load(&compile(target, &ir)).run(Launch::new("test", &[lanes as u32]), arguments).expect(target);
        assert!(buffers[2] == results(depth), "{target}: {intrinsic}");
    }
}

#[test]
fn matrix_products() {
    let wmma = "wmma.f32.16x16x16.f16";
    check_product("gfx1100", wmma, [16, 16, 32, 16], [|_, i| i, |lane, i| 2 * i + lane / 16]);
    check_product(
        "gfx1100 -mattr=+wavefrontsize64",
        wmma,
        [16, 16, 64, 16],
        [|_, i| i, |lane, i| 4 * i + lane / 16],
    );
    let k = |lane, i| i / 4 * 8 + lane / 16 * 4 + i % 4;
    check_product("gfx1201", wmma, [16, 16, 32, 8], [k, |lane, i| lane / 16 * 8 + i]);
    for target in ["gfx90a", "gfx942"] {
        let quarter = |lane, i| lane / 16 * 4 + i;
        check_product(target, "mfma.f32.16x16x16f16", [16, 16, 64, 4], [quarter, quarter]);
        let row = |lane, i| i / 4 * 8 + lane / 32 * 4 + i % 4;
        check_product(target, "mfma.f32.32x32x8f16", [32, 8, 64, 4], [|lane, i| lane / 32 * 4 + i, row]);
    }
}

const GFX11: &[&str] = &["gfx1100", "gfx1201 -mattr=+wavefrontsize64"];

#[test]
fn dpp_leaves_its_operands_alive() {
    let body = "%wide = zext i32 %id to i64
        %value = mul i64 %wide, 4294967297
        %moved = call i64 @llvm.amdgcn.update.dpp(i64 %value, i64 %value, i32 273, i32 15, i32 15, i1 false)
        %sum = add i64 %moved, %value
        %high = lshr i64 %sum, 32
        %result = trunc i64 %high to i32";
    check_body(SOME, body, 64, |id| 2 * id - u32::from(id % 16 != 0));
}

#[test]
fn sums_of_differences() {
    for (name, unmasked) in [("qsad", 7), ("mqsad", 0)] {
        let body = format!(
            "%sums = call i64 @llvm.amdgcn.{name}.pk.u16.u8(i64 u0x0700000000, i32 %id, i64 u0x50001)
             %result = trunc i64 %sums to i32"
        );
        check_body(SOME, &body, 8, |id| (5 + id + unmasked) << 16 | (1 + id));
    }
}

#[test]
fn a_division_by_its_steps() {
    let body = "%divisor = uitofp i32 %id to float
        %scaled = call {float, i1} @llvm.amdgcn.div.scale.f32(float 0x3810000000000000, float %divisor, i1 true)
        %dividend = extractvalue {float, i1} %scaled, 0
        %was_scaled = extractvalue {float, i1} %scaled, 1
        %quotient = call float @llvm.amdgcn.div.fmas.f32(float 0.0, float 0.0, float %dividend, i1 %was_scaled)
        %is_zero = icmp eq i32 %id, 0
        %bits = bitcast float %quotient to i32
        %result = select i1 %is_zero, i32 0, i32 %bits";
    // Only a denormal quotient has its dividend scaled alone, which the last step undoes.
    check_body(SOME, body, 4, |id| [0, 65 << 23, 1 << 23, 1 << 23][id as usize]);
}

#[test]
fn the_clock_advances() {
    for (targets, call) in [(&SOME[..3], "s.memrealtime()"), (GFX11, "s.sendmsg.rtn.i64(i32 131)")] {
        let body = format!(
            "%before = call i64 @llvm.amdgcn.{call}
             %after = call i64 @llvm.amdgcn.{call}
             %is_later = icmp ugt i64 %after, %before
             %result = zext i1 %is_later to i32"
        );
        check_body(targets, &body, 1, |_| 1);
    }
}

/// A descriptor of `%base` whose range check is that for raw buffers, or else that for indices.
fn descriptor(stride: u32, records: u32) -> String {
    let flags = if stride == 0 { 0x3101_6000 } else { 0x1101_6000 };
    let operands = format!("ptr addrspace(1) %base, i16 {stride}, i64 {records}, i32 {flags}");
    format!("%buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1({operands})")
}

#[test]
fn a_descriptor_may_be_a_vector() {
    let body = "%address = ptrtoint ptr addrspace(1) %data to i64
        %fields = insertelement <2 x i64> <i64 0, i64 u0x3101600000000400>, i64 %address, i32 0
        %buffer = bitcast <2 x i64> %fields to <4 x i32>
        %offset = shl i32 %id, 2
        call void @llvm.amdgcn.raw.buffer.store.i16(i16 7, <4 x i32> %buffer, i32 %offset, i32 402, i32 0)
        %stored = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 %offset, i32 400, i32 0)
        %constant = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %buffer, i32 800, i32 0, i32 0)
        %result = add i32 %stored, %constant";
    check_body(SOME, body, 8, |id| 7 << 16 | (100 + id + 200));
}

#[test]
fn a_structured_buffer_has_a_stride() {
    let body = format!(
        "%third = urem i32 %id, 3
         %base = getelementptr [50 x i32], ptr addrspace(1) %data, i32 %third, i32 100
         {}
         %pair = call <2 x i32> @llvm.amdgcn.struct.ptr.buffer.load.v2i32(ptr addrspace(8) %buffer, i32 %id, i32 4, i32 0, i32 0)
         %result = extractelement <2 x i32> %pair, i32 1",
        descriptor(12, 7)
    );
    check_body(SOME, &body, 9, |id| if id < 7 { 100 + 50 * (id % 3) + 3 * id + 2 } else { 0 });
}

/// Where all elements of a matrix are equal, the layout does not matter.
#[test]
fn matrix_products_of_other_types() {
    let product = |sum: &str, call: &str, conversion: &str| {
        let element = sum.trim_end_matches('>').rsplit(' ').next().unwrap();
        format!(
            "%product = call {sum} @llvm.amdgcn.{}
             %element = extractelement {sum} %product, i32 1
             %result = {conversion} {element} %element to i32",
            call.replace("SUM", sum)
        )
    };
    let bytes = "wmma.i32.16x16x16.iu8(i1 true, <4 x i32> splat (i32 -1), i1 false, <4 x i32> splat (i32 -1), SUM splat (i32 -1), i1 false)";
    check_body(&["gfx1100"], &product("<8 x i32>", bytes, "bitcast"), 32, |_| (-16 * 255 - 1i32) as u32);
    let halves =
        "wmma.f16.16x16x16.f16(SUM splat (half 2.0), SUM splat (half 2.0), SUM splat (half 2.0), i1 true)";
    check_body(&["gfx1100"], &product("<16 x half>", halves, "fptoui"), 32, |_| 66);
    let bfloats = "wmma.f32.16x16x16.bf16(<8 x i16> splat (i16 16384), <8 x i16> splat (i16 16448), SUM zeroinitializer)";
    check_body(&["gfx1201"], &product("<8 x float>", bfloats, "fptoui"), 32, |_| 96);
    let cdna = &["gfx90a", "gfx942"];
    let doubles = "mfma.f64.16x16x4f64(double 1.5, double 4.0, SUM splat (double 1.0), i32 0, i32 0, i32 0)";
    check_body(cdna, &product("<4 x double>", doubles, "fptoui"), 64, |_| 25);
    let floats = "mfma.f32.32x32x2f32(float 3.0, float 4.0, SUM zeroinitializer, i32 0, i32 0, i32 0)";
    check_body(cdna, &product("<16 x float>", floats, "fptoui"), 64, |_| 24);
}

#[test]
fn comparisons_as_ballots() {
    let body = "%small = call i64 @llvm.amdgcn.icmp.i64.i32(i32 %id, i32 5, i32 36)
        %real = uitofp i32 %id to float
        %large = call i64 @llvm.amdgcn.fcmp.i64.f32(float %real, float 17.0, i32 2)
        %both = or i64 %small, %large
        %shifted = lshr i64 %both, 1
        %chosen = call i1 @llvm.amdgcn.inverse.ballot.i64(i64 %shifted)
        %result = zext i1 %chosen to i32";
    let wide = ["gfx900", "gfx942", "gfx1100 -mattr=+wavefrontsize64"];
    check_body(&wide, body, 20, |id| u32::from(id < 4 || id == 17 || id == 18));
}

#[test]
fn a_scalar_buffer_load_may_have_an_offset_for_each_lane() {
    let body = "%address = ptrtoint ptr addrspace(1) %data to i64
        %fields = insertelement <2 x i64> <i64 0, i64 u0x3101600000000400>, i64 %address, i32 0
        %buffer = bitcast <2 x i64> %fields to <4 x i32>
        %scaled = shl i32 %id, 2
        %offset = add i32 %scaled, 400
        %own = call <8 x i32> @llvm.amdgcn.s.buffer.load.v8i32(<4 x i32> %buffer, i32 %offset, i32 0)
        %shared = call <2 x i32> @llvm.amdgcn.s.buffer.load.v2i32(<4 x i32> %buffer, i32 800, i32 0)
        %seventh = extractelement <8 x i32> %own, i32 6
        %second = extractelement <2 x i32> %shared, i32 1
        %result = add i32 %seventh, %second";
    check_body(SOME, body, 8, |id| 106 + id + 201);
}

#[test]
fn the_general_counters_advance() {
    for name in ["readcyclecounter", "readsteadycounter"] {
        let body = format!(
            "%before = call i64 @llvm.{name}()
             %after = call i64 @llvm.{name}()
             %is_later = icmp ugt i64 %after, %before
             %result = zext i1 %is_later to i32"
        );
        check_body(SOME, &body, 1, |_| 1);
    }
}

#[test]
fn constrained_arithmetic_is_not_fused() {
    let modes = "metadata !\"round.dynamic\", metadata !\"fpexcept.strict\"";
    let body = format!(
        "%odd = add i32 %id, 4097
         %x = uitofp i32 %odd to float
         %square = call float @llvm.experimental.constrained.fmul.f32(float %x, float %x, {modes})
         %negated = call float @llvm.experimental.constrained.fsub.f32(float 0.0, float %square, {modes})
         %error = call float @llvm.experimental.constrained.fma.f32(float %x, float %x, float %negated, {modes})
         %raised = call float @llvm.experimental.constrained.fadd.f32(float %error, float 2.0, {modes})
         %result = fptoui float %raised to i32"
    );
    check_body(SOME, &body, 8, |id| 2 + (id + 1) % 2);
}

/// The sums alone would fill the VGPRs.
#[test]
fn many_sums_live_in_agprs() {
    const SUMS: u32 = 64;
    let each = |line: &dyn Fn(u32) -> String| (0..SUMS).map(line).collect::<Vec<_>>().join("\n");
    let phis =
        each(&|n| format!("%sum{n} = phi <4 x float> [ splat (float {n}.0), %0 ], [ %next{n}, %loop ]"));
    let products = each(&|n| {
        let operands = format!("float %factor, float 1.0, <4 x float> %sum{n}, i32 0, i32 0, i32 0");
        format!("%next{n} = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32({operands})")
    });
    let totals = each(&|n| format!("%total{} = fadd <4 x float> %total{n}, %next{n}", n + 1));
    let body = format!(
        "%limit.at = getelementptr i32, ptr addrspace(1) %data, i32 3
         %limit = load i32, ptr addrspace(1) %limit.at
         br label %loop
       loop:
         %step = phi i32 [ 1, %0 ], [ %later, %loop ]
         {phis}
         %factor = uitofp i32 %step to float
         {products}
         %later = add i32 %step, 1
         %again = icmp ult i32 %step, %limit
         br i1 %again, label %loop, label %exit
       exit:
         %total0 = freeze <4 x float> zeroinitializer
         {totals}
         %reduced = call float @llvm.vector.reduce.fadd(float 0.0, <4 x float> %total{SUMS})
         %result = fptoui float %reduced to i32"
    );
    let ir = kernel(&body).replacen(" {", " \"amdgpu-flat-work-group-size\"=\"1,64\" {", 1);
    check_on(&["gfx90a", "gfx942"], &ir, 64, |_| 4 * (SUMS * (SUMS - 1) / 2 + SUMS * 4 * (1 + 2 + 3)));
    let options = lanec::Options::new().cpu("gfx942").file_type(lanec::FileType::Assembly);
    let output = lanec::compile(&lanec::Source::new("test.ll", ir), &options).unwrap();
    let assembly = String::from_utf8_lossy(output.bytes());
    assert!(assembly.contains("v_mfma_f32_16x16x4_f32 a[") && !assembly.contains("scratch_"), "{assembly}");
}

//! Whole launches of llc's code: loading, the kernel ABI, calls, and what a launch refuses.

use lanec::run::{Argument, Device, ErrorKind, Launch, Program};

use crate::{assemble, convert, lanec, launch, llc, load};

/// One chip of each kind, and each wave size of each generation.
pub(crate) const TARGETS: &[&str] = &[
    "gfx900",
    "gfx90a",
    "gfx942",
    "gfx1030",
    "gfx1030 -mattr=+wavefrontsize64",
    "gfx1100",
    "gfx1100 -mattr=+wavefrontsize64",
    "gfx1151",
    "gfx1201",
    "gfx1201 -mattr=+wavefrontsize64",
];

/// Runs the kernel `test` on every target, from the relocatable and the linked object.
pub(crate) fn check(ir: &str, items: u32, expected: impl Fn(u32) -> u32) {
    check_on(TARGETS, ir, items, expected);
}

pub(crate) fn check_on(targets: &[&str], ir: &str, items: u32, expected: impl Fn(u32) -> u32) {
    for target in targets {
        let object = llc(target, ir);
        for object in [convert("ld.lld-22 -shared", &object), object, lanec(target, ir)] {
            let mut data: Vec<u32> = (0..items).collect();
            launch(&mut load(&object), items, &mut data).unwrap_or_else(|error| panic!("{target}: {error}"));
            assert_eq!(data, (0..items).map(&expected).collect::<Vec<_>>(), "{target}");
        }
    }
}

pub(crate) const SOME: &[&str] =
    &["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201 -mattr=+wavefrontsize64"];

/// `body` makes `%result` from `%id`, and finds 256 dwords that count from zero at `%data`.
#[track_caller]
pub(crate) fn check_body(targets: &[&str], body: &str, items: u32, expected: impl Fn(u32) -> u32) {
    for target in targets {
        for (name, compile) in [("llc", llc as fn(&str, &str) -> Vec<u8>), ("lanec", lanec)] {
            let mut data: Vec<u32> = (0..256).collect();
            let outcome = launch(&mut load(&compile(target, &kernel(body))), items, &mut data);
            outcome.unwrap_or_else(|error| panic!("{name} for {target}: {error}"));
            assert_eq!(
                data[..items as usize],
                (0..items).map(&expected).collect::<Vec<_>>(),
                "{name} for {target}"
            );
        }
    }
}

/// A kernel whose `body` makes `%result` from `%id`.
pub(crate) fn kernel(body: &str) -> String {
    format!(
        "define amdgpu_kernel void @test(ptr addrspace(1) %data) {{
           %id = call i32 @llvm.amdgcn.workitem.id.x()
           %at = getelementptr i32, ptr addrspace(1) %data, i32 %id
           {body}
           store i32 %result, ptr addrspace(1) %at
           ret void
         }}\n"
    )
}

#[test]
fn recursion_and_function_pointers() {
    let functions = "
        @table = addrspace(1) global [2 x ptr] [ptr @triangle, ptr @double]
        define i32 @double(i32 %n) {
          %twice = shl i32 %n, 1
          ret i32 %twice
        }
        define i32 @triangle(i32 %n) noinline {
          %is_zero = icmp eq i32 %n, 0
          br i1 %is_zero, label %base, label %step
        base:
          ret i32 0
        step:
          %less = sub i32 %n, 1
          %rest = call i32 @triangle(i32 %less)
          %sum = add i32 %rest, %n
          ret i32 %sum
        }";
    let body = "%odd = and i32 %id, 1
        %entry = getelementptr ptr, ptr addrspace(1) @table, i32 %odd
        %callee = load ptr, ptr addrspace(1) %entry
        %result = call i32 %callee(i32 %id)";
    check(&(kernel(body) + functions), 70, |id| if id % 2 == 1 { 2 * id } else { id * (id + 1) / 2 });
}

#[test]
fn a_flat_pointer_reaches_each_memory() {
    let body = "%slot = alloca i32, addrspace(5)
        %private = addrspacecast ptr addrspace(5) %slot to ptr
        %element = getelementptr i32, ptr addrspace(3) @tile, i32 %id
        %shared = addrspacecast ptr addrspace(3) %element to ptr
        %global = addrspacecast ptr addrspace(1) %at to ptr
        store volatile i32 1000, ptr addrspace(5) %slot
        store i32 2000, ptr addrspace(3) %element
        %is_first = icmp ult i32 %id, 20
        %is_second = icmp ult i32 %id, 50
        %other = select i1 %is_second, ptr %shared, ptr %global
        %chosen = select i1 %is_first, ptr %private, ptr %other
        %result = load volatile i32, ptr %chosen";
    let ir = kernel(body) + "@tile = addrspace(3) global [128 x i32] poison";
    check(&ir, 100, |id| [(20, 1000), (50, 2000), (100, id)].iter().find(|it| id < it.0).unwrap().1);
}

#[test]
fn waves_meet_at_a_barrier() {
    let body = "%mine = getelementptr i32, ptr addrspace(3) @tile, i32 %id
        store i32 %id, ptr addrspace(3) %mine
        fence syncscope(\"workgroup\") release
        call void @llvm.amdgcn.s.barrier()
        fence syncscope(\"workgroup\") acquire
        %mirror = sub i32 199, %id
        %theirs = getelementptr i32, ptr addrspace(3) @tile, i32 %mirror
        %result = load i32, ptr addrspace(3) %theirs";
    check(&(kernel(body) + "@tile = addrspace(3) global [200 x i32] poison"), 200, |id| 199 - id);
}

#[test]
fn globals_keep_their_values_between_launches() {
    let ir = kernel("%result = atomicrmw add ptr addrspace(1) @count, i32 5 monotonic");
    let mut program = load(&llc("gfx1100", &(ir + "@count = addrspace(1) global i32 0")));
    for expected in [0, 5, 10] {
        let mut data = [99];
        launch(&mut program, 1, &mut data).unwrap();
        assert_eq!(data, [expected]);
    }
}

#[test]
fn each_item_of_a_ragged_grid_runs_once() {
    let mut ir = "define amdgpu_kernel void @test(ptr addrspace(1) %data) {
        %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()"
        .to_owned();
    for (axis, offset) in [("x", 12), ("y", 14), ("z", 16)] {
        ir += &format!(
            "
            %group.{axis} = call i32 @llvm.amdgcn.workgroup.id.{axis}()
            %item.{axis} = call i32 @llvm.amdgcn.workitem.id.{axis}()
            %field.{axis} = getelementptr i8, ptr addrspace(4) %hidden, i32 {offset}
            %short.{axis} = load i16, ptr addrspace(4) %field.{axis}
            %size.{axis} = zext i16 %short.{axis} to i32
            %first.{axis} = mul i32 %group.{axis}, %size.{axis}
            %{axis} = add i32 %first.{axis}, %item.{axis}"
        );
    }
    ir += "
        %at = getelementptr [7 x [11 x i32]], ptr addrspace(1) %data, i32 %z, i32 %y, i32 %x
        atomicrmw add ptr addrspace(1) %at, i32 1 monotonic
        ret void
    }";
    for target in TARGETS {
        let mut counts = [0; 4 * 11 * 7 * 5];
        let launch = Launch::new("test", &[11, 7, 5]).group(&[8, 4, 3]);
        load(&llc(target, &ir)).run(launch, &mut [Argument::Buffer(&mut counts)]).expect(target);
        assert!(counts.chunks(4).all(|count| count == [1, 0, 0, 0]), "{target}");
    }
}

#[test]
fn a_wrong_launch_shows_the_signature() {
    let ir = r#"
        define amdgpu_kernel void @scale(ptr addrspace(1) %data, float %by) #0 { ret void }
        attributes #0 = { "amdgpu-flat-work-group-size"="1,64" "uniform-work-group-size"="true" }"#;
    let mut program = load(&llc("gfx1100", ir));
    let mut refusal = |launch, arguments: &mut [Argument]| {
        let error = program.run(launch, arguments).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Launch);
        assert!(error.to_string().ends_with("scale(global void* data, byte[4] by)"), "{error}");
        error.to_string().lines().next().unwrap().to_owned()
    };
    let good = || [Argument::Null, Argument::Value(&[0; 4])];
    let scale = |grid| Launch::new("scale", grid);
    assert_eq!(refusal(scale(&[1]), &mut []), "expected 2 arguments, got 0");
    let wide = &mut [Argument::Null, Argument::Value(&[0; 8])];
    assert_eq!(refusal(scale(&[1]), wide), "argument 2 is a value of 8 bytes, not a value of 4 bytes");
    assert!(refusal(scale(&[0]), &mut good()).contains("at least 1"));
    assert!(refusal(scale(&[65]).group(&[65]), &mut good()).contains("more than 64"));
    assert!(refusal(scale(&[65]).group(&[2]), &mut good()).contains("must divide"));
    assert!(refusal(Launch::new("scales", &[1]), &mut good()).contains("no kernel `scales`"));
}

#[test]
fn a_damaged_object_gives_an_error_or_runs() {
    let object = assemble("global_store_b32 v1, v0, s[0:1]; ds_store_b32 v1, v0; v_add_f32 v2, v0, v1");
    let mut random = fastrand::Rng::with_seed(1);
    let (mut refused, mut ran) = (0, 0);
    for _ in 0..3000 {
        let mut damaged = object.clone();
        damaged[random.usize(..object.len())] ^= 1 << random.u8(..8);
        let run = |mut program: Program| {
            program.run(Launch::new("test", &[2]).step_limit(100), &mut [Argument::Buffer(&mut [0; 8])])
        };
        *if Program::load(Device::Emulator, &damaged).and_then(run).is_ok() {
            &mut ran
        } else {
            &mut refused
        } += 1;
    }
    assert!(refused > 100 && ran > 100, "{refused} were refused, and {ran} ran");
}

/// For what only lanec compiles.
#[track_caller]
pub(crate) fn check_ours(targets: &[&str], ir: &str, items: u32, expected: impl Fn(u32) -> u32) {
    for target in targets {
        let mut data: Vec<u32> = (0..1024).collect();
        launch(&mut load(&lanec(target, ir)), items, &mut data)
            .unwrap_or_else(|error| panic!("{target}: {error}"));
        assert_eq!(data[..items as usize], (0..items).map(&expected).collect::<Vec<_>>(), "{target}");
    }
}

/// The scratch's base and the dispatch packet take room from the arguments, so that not all are preloaded.
#[test]
fn preloaded_arguments() {
    let numbers: String = (0..12).map(|n| format!(", i32 inreg %n{n}")).collect();
    let ir = format!(
        "define amdgpu_kernel void @test(ptr addrspace(1) inreg %data{numbers}, i32 %late) {{
           %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
           %header = load volatile i32, ptr addrspace(4) %packet
           %group = call i32 @llvm.amdgcn.workgroup.id.x()
           %at = getelementptr <4 x i32>, ptr addrspace(1) %data, i32 %group
           %a = insertelement <4 x i32> poison, i32 %n0, i32 0
           %b = insertelement <4 x i32> %a, i32 %n7, i32 1
           %c = insertelement <4 x i32> %b, i32 %n11, i32 2
           %d = insertelement <4 x i32> %c, i32 %late, i32 3
           store <4 x i32> %d, ptr addrspace(1) %at
           ret void
         }}"
    );
    for (target, compile) in
        ["gfx908", "gfx90a", "gfx950"].into_iter().flat_map(|it| [llc, lanec].map(|compile| (it, compile)))
    {
        let (mut data, numbers) = ([0; 32], Vec::from_iter((100..113_u32).map(u32::to_le_bytes)));
        let mut arguments = vec![Argument::Buffer(&mut data)];
        arguments.extend(numbers.iter().map(|bytes| Argument::Value(bytes)));
        load(&compile(target, &ir)).run(Launch::new("test", &[2]).group(&[1]), &mut arguments).expect(target);
        assert_eq!(
            data.iter().step_by(4).copied().collect::<Vec<u8>>(),
            [100, 107, 111, 112].repeat(2),
            "{target}"
        );
    }
}

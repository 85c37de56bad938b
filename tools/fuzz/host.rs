//! Runs the host's twins of kernels under `lli`, with one thread for each lane.

use std::env::consts::ARCH;
use std::fmt::Write;
use std::fs;
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use crate::command::pipe;
use crate::program::{INPUT_BYTES, LANES, OUTPUT_BYTES, Program, SCALARS};

/// What the harness offers a module.
pub(crate) const IMPORTS: &str =
    "declare i32 @lane() memory(none) nounwind willreturn\ndeclare void @barrier() convergent\n";

pub(crate) fn triple() -> String {
    format!("{ARCH}-unknown-linux-gnu")
}

/// The host's triple and data layout, which an optimiser must know.
pub(crate) fn header() -> Result<&'static str> {
    static HEADER: OnceLock<String> = OnceLock::new();
    if let Some(header) = HEADER.get() {
        return Ok(header);
    }
    let header = String::from_utf8(pipe(&format!("opt-22 -S -mtriple={}", triple()), &[], b"")?)?;
    Ok(HEADER.get_or_init(|| header))
}

/// What every kernel reads: words of every size, many of them also floats of a modest one.
pub(crate) fn input() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    let word = |_| match rng.u32(..8) {
        0 => rng.i32(-3..9).cast_unsigned(),
        1 => rng.choice([0, u32::MAX, 1 << 31, u32::MAX >> 1, 0x7f80_0000, 0x8000, 0xff]).unwrap_or(0),
        2 | 3 => ((rng.f32() - 0.5) * 2f32.powi(rng.i32(-2..36))).to_bits(),
        4 => (((rng.f64() - 0.5) * 2f64.powi(rng.i32(-2..70))).to_bits() >> 32) as u32,
        5 => rng.u32(..) >> rng.u32(..32),
        _ => rng.u32(..),
    };
    (0..INPUT_BYTES / 4).map(word).flat_map(u32::to_le_bytes).collect()
}

/// The outputs, end to end, of `programs`, whose twins `module` defines.
pub(crate) fn run(programs: &[Program], module: &[u8]) -> Result<Vec<u8>> {
    let twins = tempfile::NamedTempFile::new()?;
    fs::write(&twins, module)?;
    let outputs =
        pipe("lli-22 -O0 -extra-module", &[twins.path().as_os_str()], harness(programs).as_bytes())?;
    ensure!(outputs.len() == programs.len() * OUTPUT_BYTES, "lli wrote {} bytes", outputs.len());
    Ok(outputs)
}

/// The main module. Since it names a triple, `lli` compiles for the architecture's baseline and not for
/// this processor, whose extensions may compute other values: AVX-512 flushes `bfloat` denormals.
pub(crate) fn harness(programs: &[Program]) -> String {
    let triple = triple();
    let input: String = input().iter().map(|byte| format!("\\{byte:02X}")).collect();
    let (size, (a, b)) = (OUTPUT_BYTES * programs.len(), SCALARS);
    let (mut declarations, mut calls) = (String::new(), String::new());
    for (at, Program { seed, .. }) in programs.iter().enumerate() {
        _ = writeln!(declarations, "declare void @k{seed}(ptr addrspace(1), ptr addrspace(1), i32, i64)");
        let out = format!("getelementptr (i8, ptr addrspace(1) @out, i64 {})", at * OUTPUT_BYTES);
        _ = writeln!(
            calls,
            "call void @k{seed}(ptr addrspace(1) {out}, ptr addrspace(1) @in, i32 {a}, i64 {b})"
        );
    }
    format!(
        r#"target triple = "{triple}"
        @in = addrspace(1) global [{INPUT_BYTES} x i8] c"{input}", align 64
        @out = addrspace(1) global [{size} x i8] zeroinitializer, align 64
        @meeting = global [16 x i64] zeroinitializer
        @lane_key = global i32 0
        @threads = global [{LANES} x i64] zeroinitializer
        {declarations}
        declare i32 @pthread_barrier_init(ptr, ptr, i32)
        declare i32 @pthread_barrier_wait(ptr)
        declare i32 @pthread_create(ptr, ptr, ptr, ptr)
        declare i32 @pthread_key_create(ptr, ptr)
        declare ptr @pthread_getspecific(i32)
        declare i32 @pthread_setspecific(i32, ptr)
        declare i32 @pthread_join(i64, ptr)
        declare i64 @write(i32, ptr addrspace(1), i64)

        ; Older C runtimes lack these two, which round to bfloat.
        define bfloat @__truncdfbf2(double %x) {{
          %split = call {{double, i32}} @llvm.frexp.f64.i32(double %x)
          %exponent = extractvalue {{double, i32}} %split, 1
          %normal = call i32 @llvm.smax.i32(i32 %exponent, i32 -125)
          %up = sub i32 8, %normal
          %down = sub i32 0, %up
          %digits = call double @llvm.ldexp.f64.i32(double %x, i32 %up)
          %whole = call double @llvm.rint.f64(double %digits)
          %rounded = call double @llvm.ldexp.f64.i32(double %whole, i32 %down)
          %single = fptrunc double %rounded to float
          %halves = bitcast float %single to <2 x i16>
          %high = extractelement <2 x i16> %halves, i32 1
          %result = bitcast i16 %high to bfloat
          ret bfloat %result
        }}

        define bfloat @__truncsfbf2(float %x) {{
          %double = fpext float %x to double
          %result = call bfloat @__truncdfbf2(double %double)
          ret bfloat %result
        }}

        define void @barrier() {{
          call i32 @pthread_barrier_wait(ptr @meeting)
          ret void
        }}

        define i32 @lane() {{
          %key = load i32, ptr @lane_key
          %slot = call ptr @pthread_getspecific(i32 %key)
          %lane = ptrtoint ptr %slot to i32
          ret i32 %lane
        }}

        define ptr @work(ptr %lane) {{
          %key = load i32, ptr @lane_key
          call i32 @pthread_setspecific(i32 %key, ptr %lane)
          {calls}
          ret ptr null
        }}

        define void @start(i32 %lane) {{
        entry:
          %slot = getelementptr i64, ptr @threads, i32 %lane
          %argument = inttoptr i32 %lane to ptr
          call i32 @pthread_create(ptr %slot, ptr null, ptr @work, ptr %argument)
          %next = add i32 %lane, 1
          %is_last = icmp eq i32 %next, {LANES}
          br i1 %is_last, label %join, label %others
        others:
          call void @start(i32 %next)
          br label %join
        join:
          %thread = load i64, ptr %slot
          call i32 @pthread_join(i64 %thread, ptr null)
          ret void
        }}

        define i32 @main() {{
          call i32 @pthread_barrier_init(ptr @meeting, ptr null, i32 {LANES})
          call i32 @pthread_key_create(ptr @lane_key, ptr null)
          call void @start(i32 0)
          call i64 @write(i32 1, ptr addrspace(1) @out, i64 {size})
          ret i32 0
        }}"#
    )
}

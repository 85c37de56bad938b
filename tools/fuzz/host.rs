//! Runs the host's twins of kernels under `lli`, in `harness.c`.

use std::env::consts::ARCH;
use std::fmt::Write;
use std::fs;
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use crate::command::pipe;
use crate::program::{INPUT, INPUT_BYTES, LANES, OUTPUT_BYTES, Program, SCALARS, WaveSize};

pub(crate) const HARNESS: &str = include_str!("harness.c");

/// What the harness offers any module.
pub(crate) const IMPORTS: &str =
    "declare i32 @lane() memory(none) nounwind willreturn\ndeclare void @barrier() convergent\n";

/// The harness's lane intrinsics, which are named as AMDGPU's without the `llvm.`.
pub(crate) fn wave_imports() -> String {
    let mut text = String::from(
        "declare void @converge(i32)
         declare i32 @amdgcn.mbcnt.lo(i32, i32)
         declare i32 @amdgcn.mbcnt.hi(i32, i32)
         declare i32 @amdgcn.ds.bpermute(i32, i32)
         declare i32 @amdgcn.ds.swizzle(i32, i32)
         declare i32 @amdgcn.permlane16.i32(i32, i32, i32, i32, i1 zeroext, i1 zeroext)
         declare i32 @amdgcn.permlanex16.i32(i32, i32, i32, i32, i1 zeroext, i1 zeroext)
         declare ptr addrspace(1) @amdgcn.readfirstlane.p1(ptr addrspace(1))
         declare ptr addrspace(2) @amdgcn.readfirstlane.p2(ptr addrspace(2))\n",
    );
    for ty in ["i32", "i64"] {
        _ = writeln!(text, "declare {ty} @amdgcn.ballot.{ty}(i1 zeroext)");
        _ = writeln!(text, "declare i1 @amdgcn.inverse.ballot.{ty}({ty})");
    }
    for ty in ["i16", "i32", "i64"] {
        _ = writeln!(
            text,
            "declare {ty} @amdgcn.readfirstlane.{ty}({ty} zeroext)
             declare {ty} @amdgcn.readlane.{ty}({ty} zeroext, i32)
             declare {ty} @amdgcn.writelane.{ty}({ty} zeroext, i32, {ty} zeroext)
             declare {ty} @amdgcn.update.dpp.{ty}({ty} zeroext, {ty} zeroext, i32, i32, i32, i1 zeroext)"
        );
    }
    text
}

pub(crate) fn triple() -> String {
    format!("{ARCH}-unknown-linux-gnu")
}

/// The host's triple and data layout, with which every twin starts. Given a triple, `lli` compiles for
/// the architecture's baseline and not for this processor, whose extensions may compute other values:
/// AVX-512 flushes `bfloat` denormals.
pub(crate) fn header() -> Result<&'static str> {
    static HEADER: OnceLock<String> = OnceLock::new();
    if let Some(header) = HEADER.get() {
        return Ok(header);
    }
    let header = String::from_utf8(pipe(&format!("opt-22 -S -mtriple={}", triple()), &[], b"")?)?;
    Ok(HEADER.get_or_init(|| header))
}

fn harness_object() -> Result<&'static [u8]> {
    static OBJECT: OnceLock<Vec<u8>> = OnceLock::new();
    if let Some(object) = OBJECT.get() {
        return Ok(object);
    }
    let (a, b) = SCALARS;
    let command = format!(
        "clang-22 -std=gnu23 -O1 -fPIC -Wall -Wextra -Werror -DLANES={LANES} -DOUTPUT_BYTES={OUTPUT_BYTES} \
         -DSCALAR_A={a} -DSCALAR_B={b} -c -x c - -o -"
    );
    let object = pipe(&command, &[], HARNESS.as_bytes())?;
    Ok(OBJECT.get_or_init(|| object))
}

/// The output of each of `programs`, whose twins `module` defines.
pub(crate) fn run(programs: &[Program], module: &str, wave: Option<WaveSize>) -> Result<Vec<Vec<u8>>> {
    let input: String = INPUT.iter().map(|byte| format!("\\{byte:02X}")).collect();
    let kernels: String = programs.iter().map(|program| format!("ptr @k{}, ", program.seed)).collect();
    let module = format!(
        "{module}
         @kernels = constant [{} x ptr] [{kernels}ptr null]
         @input = constant [{INPUT_BYTES} x i8] c\"{input}\", align 64
         @wave_size = constant i32 {}",
        programs.len() + 1,
        wave.map_or(0, |wave| wave as u32)
    );
    let harness = tempfile::NamedTempFile::new()?;
    fs::write(&harness, harness_object()?)?;
    let outputs = pipe("lli-22 -O0 -extra-object", &[harness.path().as_os_str()], module.as_bytes())?;
    ensure!(outputs.len() == programs.len() * OUTPUT_BYTES, "lli wrote {} bytes", outputs.len());
    Ok(outputs.chunks(OUTPUT_BYTES).map(<[u8]>::to_vec).collect())
}

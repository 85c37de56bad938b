//! The emulator, on code that lanec had no part in: assembly through llvm-mc, and IR through llc.
//! Where a test knows what its IR must compute, lanec's code for every target has to pass it too.

mod addresses;
mod arithmetic;
mod assembly;
mod checks;
mod instructions;
mod intrinsics;
mod launches;
mod lds;
mod packed;
mod products;
mod races;
mod schedules;
mod small_floats;
mod speed;
mod stack;
mod waves;

use std::process::Command;

use lanec::run::{Argument, Device, Error, Launch, Program, Summary};
use lanec::{FileType, Options, Source};

/// Runs an LLVM tool that turns one file into another.
fn convert(command: &str, input: impl AsRef<[u8]>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let [source, result] = ["in", "out"].map(|name| folder.path().join(name));
    std::fs::write(&source, input).unwrap();
    let mut words = command.split_whitespace();
    let mut tool = Command::new(words.next().unwrap());
    let output = tool.args(words).arg(source).arg("-o").arg(&result).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    std::fs::read(result).unwrap()
}

/// `target` is a chip, and perhaps more flags.
fn llc(target: &str, ir: &str) -> Vec<u8> {
    convert(&format!("llc-22 -mtriple=amdgcn-amd-amdhsa -filetype=obj -mcpu={target}"), ir)
}

/// As [`llc`].
fn lanec(target: &str, ir: &str) -> Vec<u8> {
    let (chip, features) = target.split_once(" -mattr=").unwrap_or((target, ""));
    let options = Options::new().cpu(chip).features(features).file_type(FileType::Object).verify(true);
    let output = lanec::compile(&Source::new("test.ll", ir), &options);
    output.unwrap_or_else(|error| panic!("{target}: {error}")).bytes().to_vec()
}

fn load(object: &[u8]) -> Program {
    Program::load(Device::Emulator, object).unwrap()
}

/// A gfx1100 kernel `test` in wave32, with 16 VGPRs, 256 bytes of LDS and 16 of scratch.
///
/// The body finds its one buffer's address in `s[0:1]`, the work-item id in `v0` and four times that in `v1`.
/// Its instructions may be separated by semicolons.
fn assemble(body: &str) -> Vec<u8> {
    let body = body.replace(';', "\n");
    let source = format!(
        "
        .text
        .globl test
        .p2align 8
        .type test,@function
        test:
          s_load_b64 s[0:1], s[0:1], 0
          v_lshlrev_b32 v1, 2, v0
          s_waitcnt lgkmcnt(0)
          {body}
          s_endpgm
        .rodata
        .p2align 6
        .amdhsa_kernel test
          .amdhsa_next_free_vgpr 16
          .amdhsa_next_free_sgpr 16
          .amdhsa_wavefront_size32 1
          .amdhsa_float_denorm_mode_32 3
          .amdhsa_user_sgpr_kernarg_segment_ptr 1
          .amdhsa_group_segment_fixed_size 256
          .amdhsa_private_segment_fixed_size 16
          .amdhsa_enable_private_segment 1
        .end_amdhsa_kernel
        .amdgpu_metadata
        amdhsa.version: [1, 2]
        amdhsa.kernels:
          - {{.name: test, .symbol: test.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
             .group_segment_fixed_size: 256, .private_segment_fixed_size: 16, .wavefront_size: 32,
             .sgpr_count: 16, .vgpr_count: 16, .max_flat_workgroup_size: 1024,
             .args: [{{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}}]}}
        .end_amdgpu_metadata
        "
    );
    convert("llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -filetype=obj", source)
}

/// Runs `test` as one work-group on a buffer of dwords.
fn launch(program: &mut Program, items: u32, data: &mut [u32]) -> Result<Summary, Error> {
    let mut bytes: Vec<u8> = data.iter().flat_map(|dword| dword.to_le_bytes()).collect();
    let sizes = [items];
    let launch = Launch::new("test", &sizes).group(&sizes).step_limit(1_000_000);
    let summary = program.run(launch, &mut [Argument::Buffer(&mut bytes)])?;
    data.iter_mut().zip(bytes.as_chunks().0).for_each(|(dword, &bytes)| *dword = u32::from_le_bytes(bytes));
    Ok(summary.unwrap())
}

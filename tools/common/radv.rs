//! Runs Vulkan kernels as Mesa's RADV compiles them for gfx1030, on the emulator.
//!
//! With `RADV_FORCE_FAMILY` the driver builds pipelines and shows their code, though it has no GPU to run them on. Each
//! kernel's words go into a code object, behind instructions that set up what the driver would. A launch must have one
//! work-group of at most 64 work-items, and no `local` arguments. The listings are read as Mesa 22.3 prints them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result, ensure};
use lanec::run::{Device, Program};
use serde_json::{Value, json};

use crate::command::pipe;

const DRIVER: &str =
    "VK_ICD_FILENAMES=/usr/share/vulkan/icd.d/radeon_icd.x86_64.json RADV_FORCE_FAMILY=navi21";
/// RADV takes all memory for some kernels.
const MOST_BYTES: u64 = 1 << 30;
const LANES: u64 = 64;
const S_CODE_END: u32 = 0xbf9f_0000;

/// Compiles `ir` with `lanec`, which is a command, and then with RADV.
pub(crate) fn load(lanec: &str, flags: &str, ir: &[u8]) -> Result<Program> {
    let folder = tempfile::tempdir()?;
    let module = folder.path().join("module.spv");
    let compile = format!("{lanec} -mtriple=spirv-unknown-vulkan {flags} --reflect - - -o");
    let reflection: Value = serde_json::from_slice(&pipe(&compile, &[module.as_os_str()], ir)?)?;
    let keeps_denormals = list(&reflection["properties"]).contains(&json!("shaderDenormPreserveFloat32"));

    let (mut assembly, mut kernels) = (String::new(), Vec::new());
    for kernel in list(&reflection["kernels"]) {
        let name = kernel["name"].as_str().context("a kernel has no name")?;
        let build = format!(
            "env {DRIVER} prlimit --as={MOST_BYTES} {lanec} run --build-only --group {LANES} --kernel {name}"
        );
        let report = String::from_utf8(pipe(&build, &[module.as_os_str()], &[])?)?;
        let (lds, scratch) = (figure(&report, "LDS size")?, figure(&report, "Scratch size")? / LANES);
        writeln!(assembly, ".text\n.globl {name}\n.p2align 8\n{name}:\n{}", prologue(kernel, &report)?)?;
        machine_code(&report)?.iter().try_for_each(|word| writeln!(assembly, ".long {word}"))?;
        writeln!(
            assembly,
            ".rodata
             .p2align 6
             .amdhsa_kernel {name}
             .amdhsa_user_sgpr_kernarg_segment_ptr 1
             .amdhsa_user_sgpr_flat_scratch_init 1
             .amdhsa_system_sgpr_workgroup_id_x 0
             .amdhsa_system_sgpr_private_segment_wavefront_offset 1
             .amdhsa_system_vgpr_workitem_id 2
             .amdhsa_next_free_vgpr 256
             .amdhsa_next_free_sgpr 106
             .amdhsa_wavefront_size32 0
             .amdhsa_ieee_mode 0
             .amdhsa_float_denorm_mode_32 {}
             .amdhsa_group_segment_fixed_size {lds}
             .amdhsa_private_segment_fixed_size {scratch}
             .end_amdhsa_kernel",
            if keeps_denormals { 3 } else { 0 }
        )?;
        kernels.push(metadata(name, kernel)?);
    }
    let metadata = json!({"amdhsa.version": [1, 2], "amdhsa.kernels": kernels});
    writeln!(
        assembly,
        "{}\n.amdgpu_metadata\n{metadata:#}\n.end_amdgpu_metadata",
        module_data(&reflection["module_data"])?
    )?;
    let assemble = "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=gfx1030 -mattr=+wavefrontsize64 -filetype=obj";
    Ok(Program::load(Device::Emulator, &pipe(assemble, &[], assembly.as_bytes())?)?)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn figure(report: &str, name: &str) -> Result<u64> {
    Ok(between(report, &format!("  {name}: "), "\n")
        .with_context(|| format!("RADV gives no {name}"))?
        .parse()?)
}

/// The offsets of the dwords of push constants that the kernel reads, by its NIR.
fn pushed_dwords(report: &str) -> Option<BTreeSet<u64>> {
    let (mut constants, mut offsets) = (BTreeMap::new(), BTreeSet::new());
    for line in report.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, "32", _, name, "=", "load_const", bits, ..] => {
                constants.insert(name, u64::from_str_radix(bits.get(3..11)?, 16).ok()?);
            }
            [lanes, bits, _, _, "=", "intrinsic", "load_push_constant", offset, ..] => {
                let size = lanes.strip_prefix("vec")?.parse::<u64>().ok()? * bits.parse::<u64>().ok()? / 8;
                let base: u64 = between(line, "base=", ",")?.parse().ok()?;
                let start = base + constants.get(between(offset, "(", ")")?)?;
                offsets.extend((start..start + size).step_by(4));
            }
            _ => {}
        }
    }
    Some(offsets)
}

/// RADV's code expects its scratch in s[0:1], with a descriptor's bits on top, and then the push constants that it
/// reads. The ids of the work-group and of the wave come next, and are zero.
fn prologue(kernel: &Value, report: &str) -> Result<String> {
    ensure!(kernel["argument_buffer"].is_null(), "the arguments do not fit the push constants");
    let mut code = "s_mov_b64 s[100:101], s[0:1]
        s_add_u32 s0, s2, s4
        s_addc_u32 s1, s3, 0x80010000
        s_getpc_b64 s[102:103]
        s_add_u32 s102, s102, data@rel32@lo+4
        s_addc_u32 s103, s103, data@rel32@hi+12\n"
        .to_owned();
    (2..40).try_for_each(|number| writeln!(code, "s_mov_b32 s{number}, 0"))?;
    let data = kernel["module_data_offset"].as_u64();
    for (number, offset) in (2..).zip(pushed_dwords(report).context("cannot read RADV's NIR")?) {
        match data.and_then(|data| offset.checked_sub(data)) {
            Some(part) => writeln!(code, "s_mov_b32 s{number}, s{}", 102 + part / 4)?,
            None => writeln!(code, "s_load_dword s{number}, s[100:101], {offset}")?,
        }
    }
    Ok(code + "s_waitcnt lgkmcnt(0)")
}

/// The words in the listing's comments, and then its constants where the code looks for them.
fn machine_code(report: &str) -> Result<Vec<u32>> {
    let listing = report.split_once("\n# Assembly\n").context("RADV shows no assembly")?.1;
    let (code, constants) = listing.split_once("/* constant data */").unwrap_or((listing, ""));
    let parse = |text: &str| text.split_whitespace().map(|word| u32::from_str_radix(word, 16)).collect();
    let (mut words, mut last) = (Vec::new(), Ok(Vec::new()));
    for line in code.lines() {
        if let Some(count) = between(line, "(then repeated ", " times)") {
            words.extend(last.clone()?.repeat(count.parse()?));
        } else if let Some((_, encoding)) = line.rsplit_once(';') {
            last = parse(encoding);
            words.extend(last.clone()?);
        }
    }
    ensure!(4 * words.len() as u64 == figure(report, "Code size")?, "RADV's listing is not whole");
    words.resize((words.len() + 48).next_multiple_of(16), S_CODE_END);
    for (_, row) in constants.lines().filter_map(|line| line.split_once(']')) {
        words.extend(parse(row)?);
    }
    Ok(words)
}

fn module_data(data: &Value) -> Result<String> {
    let mut bytes = hex::decode(data["bytes"].as_str().unwrap_or(""))?;
    bytes.resize(data["size"].as_u64().unwrap_or(0).next_multiple_of(8) as usize, 0);
    let (mut text, mut at) = (".data\n.p2align 8\ndata:\n".to_owned(), 0);
    while at < bytes.len() {
        if list(&data["relocations"]).contains(&json!(at)) {
            writeln!(text, ".quad data + {}", i64::from_le_bytes(bytes[at..at + 8].try_into()?))?;
            at += 8;
        } else {
            writeln!(text, ".byte {}", bytes[at])?;
            at += 1;
        }
    }
    Ok(text)
}

/// The kernarg segment is laid out as the push constants are.
fn metadata(name: &str, kernel: &Value) -> Result<Value> {
    let mut arguments = Vec::new();
    for argument in list(&kernel["arguments"]) {
        ensure!(argument["kind"] != "local", "the kernel has a `local` argument");
        let (kind, size) = argument["size"].as_u64().map_or(("global_buffer", 8), |size| ("by_value", size));
        arguments.push(json!({".value_kind": kind, ".offset": argument["offset"], ".size": size}));
    }
    Ok(json!({
        ".name": name, ".symbol": format!("{name}.kd"), ".args": arguments,
        ".kernarg_segment_size": kernel["push_constant_size"], ".kernarg_segment_align": 16,
        ".group_segment_fixed_size": 0, ".private_segment_fixed_size": 0, ".sgpr_count": 106, ".vgpr_count": 256,
        ".wavefront_size": LANES, ".max_flat_workgroup_size": LANES,
    }))
}

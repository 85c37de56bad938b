//! Code objects as the input: llc's, and lanec's own.

use std::path::{Path, PathBuf};
use std::process::Command;

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use serde_json::Value;
use tempfile::TempDir;

use crate::{CHIPS, input, lanec, list, report};

const INPUTS: [&str; 5] = ["nest.ll", "crowded.ll", "causes.ll", "limits.ll", "recursion.ll"];

/// Runs a tool that turns one file into another.
pub(crate) fn convert(command: &str, input: &Path, folder: &TempDir) -> PathBuf {
    let mut words = command.split_whitespace();
    let tool = words.next().unwrap();
    let result = folder.path().join(format!("from {tool}"));
    let program = if tool == "lanec" { env!("CARGO_BIN_EXE_lanec") } else { tool };
    let output = Command::new(program).args(words).arg(input).arg("-o").arg(&result).output().expect(command);
    assert!(output.status.success(), "{command}: {}", String::from_utf8_lossy(&output.stderr));
    result
}

/// The bytes of each function, by name.
fn functions(file: &Path) -> Vec<(String, Vec<u8>)> {
    let bytes = std::fs::read(file).unwrap();
    let elf = object::File::parse(&bytes[..]).unwrap();
    let text = elf.section_by_name(".text").unwrap();
    let symbols = elf.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let code = |symbol: object::Symbol<'_, '_>| {
        let code = text.data_range(symbol.address(), symbol.size()).unwrap().unwrap();
        (symbol.name().unwrap().to_owned(), code.to_vec())
    };
    symbols.map(code).collect()
}

fn kernels(report: &Value) -> &[Value] {
    list(&report["targets"][0]["kernels"])
}

#[test]
fn the_listing_of_llcs_code_assembles_to_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for (file, chip) in INPUTS.iter().flat_map(|file| CHIPS.map(|chip| (file, chip))) {
        let flags = format!("-mtriple=amdgcn-amd-amdhsa -mcpu={chip} -filetype=obj");
        let object = convert(&format!("llc-22 {flags}"), &input(file), &folder);
        let listing = folder.path().join("listing.s");
        std::fs::write(&listing, lanec(&["inspect", "--listing"], &object, &[])).unwrap();
        let again = convert(&format!("llvm-mc-22 {}", flags.replace("mtriple", "triple")), &listing, &folder);
        let again = std::fs::read(again).unwrap();
        let again = object::File::parse(&again[..]).unwrap();
        let text = again.section_by_name(".text").unwrap();
        for (name, code) in functions(&object) {
            let start = again.symbol_by_name(&name).unwrap().address();
            let found = text.data_range(start, code.len() as u64).unwrap();
            assert!(found == Some(&code[..]), "{name} in {file} on {chip}");
        }
    }
}

#[test]
fn an_object_tells_what_its_source_does() {
    let folder = tempfile::tempdir().unwrap();
    let same = [
        "name",
        "sgprs",
        "vgprs",
        "vgpr_spills",
        "lds_bytes",
        "scratch_bytes",
        "waves_per_simd",
        "code_bytes",
    ];
    for (file, chip) in INPUTS.iter().flat_map(|file| CHIPS.map(|chip| (input(file), chip))) {
        let object = convert(&format!("lanec -mcpu={chip} -filetype=hsaco"), &file, &folder);
        let (from_source, from_object) = (report(&file, &["-mcpu", chip]), report(&object, &[]));
        assert_eq!(kernels(&from_source).len(), kernels(&from_object).len());
        for (expected, found) in kernels(&from_source).iter().zip(kernels(&from_object)) {
            for field in same.into_iter().chain(["instructions", "divergent_branches", "calls"]) {
                assert!(!expected[field].is_null(), "{field}");
                assert_eq!(found[field], expected[field], "{field} in {} on {chip}", file.display());
            }
            assert_eq!(list(&found["loops"]).len(), list(&expected["loops"]).len());
        }
    }
}

#[test]
fn damaged_objects_are_reported_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let object = convert("lanec -g -mcpu=gfx1100 -filetype=hsaco", &input("recursion.ll"), &folder);
    let (whole, page) = (std::fs::read(&object).unwrap(), folder.path().join("page.html"));
    let mut random = fastrand::Rng::with_seed(1);
    let mut refusals = 0;
    for round in 0..200 {
        let mut bytes = whole.clone();
        let filled: Vec<usize> = (4..bytes.len()).filter(|&index| bytes[index] != 0).collect();
        for _ in 0..3 {
            bytes[*random.choice(&filled).unwrap()] = random.u8(..);
        }
        std::fs::write(&object, bytes).unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_lanec"));
        let output = command.arg("inspect").arg(&object).arg("--html").arg(&page).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(matches!(output.status.code(), Some(0 | 1)), "round {round}: {message}");
        assert!(!message.contains("internal"), "round {round}: {message}");
        refusals += usize::from(!output.status.success());
    }
    assert!((1..200).contains(&refusals), "{refusals}");
}

//! Fetches piglit and turns its programs into LLVM IR. Both are kept in the cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::Options;
use crate::piglit::Program;

const FOLDERS: [&str; 2] = ["tests/cl/program/execute", "generated_tests/cl"];
const DEVICE_LIBRARIES: &str = "rocm-device-libs=6.4.3";

/// Runs a command, and fails with what it printed.
pub(crate) fn call(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start {name}"))?;
    let printed = [output.stderr, output.stdout].concat();
    ensure!(
        output.status.success(),
        "{} ({name}: {})",
        String::from_utf8_lossy(&printed).trim(),
        output.status
    );
    Ok(())
}

/// Fetches what the cache lacks.
pub(crate) fn fetch(options: &Options) -> Result<()> {
    fs::create_dir_all(&options.cache)?;
    let piglit = options.cache.join("piglit");
    if !piglit.exists() {
        eprintln!("Fetching Debian's piglit package");
        let folder = tempfile::tempdir_in(&options.cache)?;
        call(Command::new("apt-get").args(["download", "-qq", "piglit"]).current_dir(&folder))?;
        let package = fs::read_dir(&folder)?.next().context("apt-get fetched nothing")??.path();
        let unpacked = folder.path().join("unpacked");
        call(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&unpacked))?;
        let root = matching(&unpacked, "usr/lib/*/piglit")?.pop().context("the package has no tests")?;
        fs::rename(root, piglit)?;
    }
    if options.is_amdgpu() && !device_libraries(options).exists() {
        eprintln!("Fetching {DEVICE_LIBRARIES} from conda-forge");
        let flags = ["create", "--quiet", "--yes", "--no-deps", "--channel=conda-forge", DEVICE_LIBRARIES];
        let prefix = std::path::absolute(options.cache.join("rocm"))?;
        call(Command::new("micromamba").args(flags).arg("--prefix").arg(prefix))?;
    }
    Ok(())
}

fn device_libraries(options: &Options) -> PathBuf {
    options.device_libs.clone().unwrap_or_else(|| options.cache.join("rocm/lib/amdgcn/bitcode"))
}

fn matching(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let folder = glob::Pattern::escape(folder.to_str().context("the cache's path is not UTF-8")?);
    Ok(glob::glob(&format!("{folder}/{pattern}"))?.collect::<Result<_, _>>()?)
}

/// The selected test files, in a fixed order. No two have the same name.
pub(crate) fn files(options: &Options) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in FOLDERS {
        files.extend(matching(&options.cache.join("piglit").join(folder), "**/*")?);
    }
    files.retain(|file| file.extension().is_some_and(|it| it == "cl" || it == "program_test"));
    files.retain(|file| options.only.matches(&name(file)));
    Ok(files.into_iter().step_by(options.stride.get()).collect())
}

pub(crate) fn name(file: &Path) -> String {
    file.file_name().unwrap_or_default().display().to_string()
}

/// The path of a test's program as LLVM IR.
pub(crate) fn ir(name: &str, program: &Program, options: &Options) -> Result<PathBuf> {
    let folder = options.cache.join("ir").join(options.variant());
    let path = folder.join(format!("{name}.ll"));
    if path.exists() {
        return Ok(path);
    }
    let mut clang = Command::new("clang-22");
    clang.args(["-x", "cl", "-S", "-emit-llvm", "-w", &format!("--target={}", options.triple())]);
    // Some tests pass pointers of the wrong type, which clang 22 would refuse.
    clang.args(["-Wno-error=incompatible-pointer-types", &format!("-O{}", options.clang_level)]);
    if options.is_amdgpu() {
        clang.arg(format!("-mcpu={}", options.target)).args(options.wave64.then_some("-mwavefrontsize64"));
        clang.arg(format!("--rocm-device-lib-path={}", device_libraries(options).display()));
    }
    fs::create_dir_all(&folder)?;
    let unfinished = tempfile::NamedTempFile::new_in(&folder)?.into_temp_path();
    call(clang.args(&program.options).arg(&program.source).arg("-o").arg(&unfinished))?;
    unfinished.persist(&path)?;
    Ok(path)
}

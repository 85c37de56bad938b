//! Runs other programs.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// The standard output of `command`, which is words, with more `arguments`, on `input`. A program
/// that hangs is stopped.
pub(crate) fn pipe(command: &str, arguments: &[&OsStr], input: &[u8]) -> Result<Vec<u8>> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    let output = Command::new("timeout")
        .arg("300")
        .args(command.split_whitespace())
        .args(arguments)
        .env("LLVM_DISABLE_SYMBOLIZATION", "1")
        .stdin(file)
        .output()
        .with_context(|| format!("cannot run `{command}`"))?;
    let message = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}\n`{command}`: {}", message.trim(), output.status);
    Ok(output.stdout)
}

/// A command is words, so the compiler is named by a path without the repository's own.
#[cfg(test)]
pub(crate) fn lanec() -> String {
    let path = std::path::Path::new(env!("CARGO_BIN_EXE_lanec"));
    path.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap_or(path).display().to_string()
}

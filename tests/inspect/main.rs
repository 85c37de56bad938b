//! `lanec inspect`, as a user runs it. What it prints for a terminal is in `tests/filetests/inspect`.

mod browser;
mod explanations;
mod figures;
mod navigation;
mod objects;
mod page;

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

const CHIPS: [&str; 5] = ["gfx900", "gfx942", "gfx1030", "gfx1100", "gfx1201"];

fn input(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests/inspect/inputs").join(name)
}

/// What `lanec BEFORE… FILE AFTER…` prints. It must succeed.
fn lanec(before: &[&str], file: &Path, after: &[&str]) -> Vec<u8> {
    let output =
        Command::new(env!("CARGO_BIN_EXE_lanec")).args(before).arg(file).args(after).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn report(file: &Path, flags: &[&str]) -> Value {
    serde_json::from_slice(&lanec(&["inspect", "--json"], file, flags)).unwrap()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

//! Runs every `.ll`, `.mir`, `.cl` and `.test` file below this folder as a test, in the style of
//! LLVM's `lit`.
//!
//! Each `RUN:` line is a bash command that must succeed; a `\` at its end continues it on the next
//! `RUN:` line. In a command, `%s` is the test file, `%S` its folder, `%R` the repository and `%t`
//! a path in an empty scratch folder. `lanec` and LLVM 22's tools, such as `FileCheck`, `not`,
//! `split-file`, `opt` and `llvm-mc`, are on the path. Folders named `inputs` hold no tests.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::{env, fs};

use libtest_mimic::{Arguments, Trial};
use walkdir::WalkDir;

const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

fn main() -> ExitCode {
    let root = Path::new(REPOSITORY).join("tests/filetests");
    let files = WalkDir::new(&root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.file_name() != "inputs");
    let trials =
        files.map(|entry| entry.expect("the tests are readable").into_path()).filter(|path| is_test(path));
    let trials = trials.map(|path| {
        let name = path.strip_prefix(&root).expect("it was found there").display().to_string();
        Trial::test(name, move || Ok(run(&path)?))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.collect()).exit_code()
}

fn is_test(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| ["ll", "mir", "cl", "test"].iter().any(|known| extension == *known))
}

fn commands(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim())).collect();
    lines.join("\n").replace("\\\n", " ").lines().map(str::to_owned).collect()
}

fn run(test: &Path) -> Result<(), Box<dyn Error>> {
    let commands = commands(&String::from_utf8_lossy(&fs::read(test)?));
    if commands.is_empty() {
        return Err("the file has no RUN: line".into());
    }
    let scratch = tempfile::tempdir()?;
    let lanec = Path::new(env!("CARGO_BIN_EXE_lanec")).with_file_name("");
    let llvm = env::var_os("LLVM_BIN").map_or("/usr/lib/llvm-22/bin".into(), PathBuf::from);
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([lanec, llvm].into_iter().chain(env::split_paths(&inherited)))?;

    for command in commands {
        // Paths go in through variables, so that no character in them means anything to bash.
        let script = ["s", "S", "R", "t"].iter().fold(command.clone(), |script, name| {
            script.replace(&format!("%{name}"), &format!("\"$TEST_{name}\""))
        });
        // `grep -q` stops reading at its first match, which would fail the writer now and then.
        let script = script.replace("| grep -q", "| grep > /dev/null -c");
        let output = Command::new("bash")
            .args(["-o", "pipefail", "-c", &script])
            .envs([("TEST_s", test), ("TEST_S", &test.with_file_name("")), ("TEST_R", Path::new(REPOSITORY))])
            .env("TEST_t", scratch.path().join("t"))
            .env("PATH", &path)
            .current_dir(&scratch)
            .stdin(Stdio::null())
            .output()?;
        if !output.status.success() {
            let printed = [output.stdout, output.stderr].concat();
            return Err(format!("{}: {command}\n{}", output.status, String::from_utf8_lossy(&printed)).into());
        }
    }
    Ok(())
}
